import { foldText } from "../text/words.js";
import { CONTRAST, COURTESY, GUESS, HEDGE, REFUSAL, REPORT, SCOPE } from "./refusal-phrases.js";

/**
 * `declined`: it says that it has no answer, and nothing more of substance. `mostly declined`: it goes on, with what
 * looks like background. `answered`: anything else, an answer with a caveat included.
 */
export type Stance = "declined" | "mostly declined" | "answered";

interface Clause {
  text: string;
  /** It follows a "but". */
  contrasts: boolean;
  /** It goes on with the sentence of the clause before. */
  continues: boolean;
}

/** A reply that declines does so early. */
const CHARACTERS_READ = 2000;

function clausesOf(reply: string): Clause[] {
  const text = foldText(reply.slice(0, CHARACTERS_READ))
    .replace(/[’‘]/g, "'")
    .replace(/[*"“”「」`[\]()]/g, "")
    .replace(/[^\S\n]+/g, " ");
  return text.split(/[.!?;](?=\s|$)|[。!?;\n]/).flatMap((sentence) =>
    sentence.split(CONTRAST).flatMap((part, turn) =>
      part
        .split(/,(?!\d{3})| [-–—] |—/)
        .map((piece) => piece.trim())
        .filter((piece) => /[\p{L}\p{N}]/u.test(piece))
        .map((piece, at) => ({ text: piece, contrasts: turn > 0 && at === 0, continues: at > 0 })),
    ),
  );
}

/** Whether a reply says "the documents don't say", in English, Chinese or Vietnamese. */
export function stanceOf(reply: string): Stance {
  const clauses = clausesOf(reply);
  const first = clauses.findIndex(({ text }) => REFUSAL.test(text));
  const refusal = clauses[first];
  if (!refusal) return "answered";
  let inScope = false;
  for (const { text, continues } of clauses.slice(0, first)) {
    inScope = SCOPE.test(text) || (inScope && continues);
    if (!inScope && !COURTESY.test(text)) return "answered";
  }
  const rest = clauses.slice(first + 1).filter(({ text }) => !REFUSAL.test(text) && !COURTESY.test(text));
  const hedged = HEDGE.test(refusal.text);
  const answers = ({ text, contrasts }: Clause) => {
    if (SCOPE.test(text)) return false;
    if (GUESS.test(text)) return true;
    return REPORT.test(text) ? hedged : contrasts || hedged || /^(?:it(?:'s| is| was)) \S+(?: \S+)?$/.test(text);
  };
  if (rest.some(answers)) return "answered";
  const saysMore = rest.length > 0 || clauses.some(({ text }) => SCOPE.test(text));
  return saysMore ? "mostly declined" : "declined";
}

export const declines = (reply: string): boolean => stanceOf(reply) !== "answered";
