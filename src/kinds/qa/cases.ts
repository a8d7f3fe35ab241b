import { tally } from "../../core/collections.js";
import { digestOf } from "../../core/hash.js";
import type { Case } from "../../core/task.js";
import { comparableText } from "../../core/wording.js";
import { type Location, locateEvidence } from "../../question-sets/locate.js";
import type { Question } from "../../question-sets/question-set.js";
import type { DocumentIndex } from "../../retrieval/document-index.js";
import { mismatchesFor } from "../../scorers/answer.js";
import { declines } from "../../scorers/refusal.js";

/** What the system under test is given. Nothing in it tells whether the documents hold an answer. */
export interface QaInput extends Pick<Question, "question" | "history" | "options"> {
  /** The question is a text to summarize. */
  summarize?: true;
}

export interface QaExpected extends Pick<Question, "type" | "answers" | "rightOption" | "evidence"> {
  /** For each piece of evidence, everywhere that it stands in the documents. Absent where those were not given. */
  locations?: Location[][];
  /** The option that says "the documents don't say". */
  decliningOption?: number;
  /** Another question's answers, for the floor of the text metrics. */
  mismatch?: readonly string[];
}

export type QaCase = Case<QaInput, QaExpected>;

/** What tells a follow-up from the same words in another conversation. Empty for a question that stands alone. */
export const conversationKey = ({ history = [] }: Pick<QaInput, "history">): string[] =>
  history.map(({ role, content }) => `${role}: ${comparableText(content)}`);

const NONE_OF_THESE = /^(?:none of (?:the above|these)|以上皆非|以上都不|không có đáp án)/i;

/** In any language, an option that is the key of several unanswerable questions must be the one that declines. */
function decliningOptionFinder(questions: readonly Question[]): (question: Question) => number | undefined {
  const keys = tally(
    questions.flatMap(({ type, options, answers }) => (type === "irrelevant" && options ? answers : [])),
  );
  return ({ type, options = [], rightOption }) => {
    const found = options.findIndex((option, index) => {
      const isKey = index === rightOption;
      if (isKey && type !== "irrelevant") return false;
      return declines(option) || (keys[option] ?? 0) > 1 || (isKey && NONE_OF_THESE.test(option));
    });
    return found < 0 ? undefined : found;
  };
}

/** A SQuAD file's paragraphs count under their article. */
const documentOf = ({ evidence: [first], passage }: Question) =>
  passage === undefined ? first?.source : first?.source.replace(/#\d+$/, "");

/** One case for each question, with its evidence looked up in the documents if there are any. */
export async function casesOf(questions: readonly Question[], index?: DocumentIndex): Promise<QaCase[]> {
  const allEvidence = questions.flatMap(({ evidence }) => evidence);
  const located = index && (await locateEvidence(index, allEvidence));
  const decliningOptionOf = decliningOptionFinder(questions);
  const mismatches = mismatchesFor(
    questions.map(({ question, type, options, answers }) => ({
      question,
      references: options || type === "irrelevant" ? [] : answers.filter(Boolean),
    })),
  );
  return questions.map((asked, position) => {
    const { id, question, history, options, type, answers, rightOption, passage } = asked;
    // Where another tool's passage is not found, that says nothing of whether the question is stale.
    const isLost = located && asked.evidence.some((piece) => piece.isForeign && !located.get(piece)?.length);
    const evidence = isLost ? [] : asked.evidence;
    const locations = located && evidence.map((piece) => located.get(piece) ?? []);
    const byQuote = asked.evidence[0] && digestOf(asked.evidence[0].source, asked.evidence[0].quote).slice(0, 12);
    const document = documentOf(asked);
    const further = { decliningOption: decliningOptionOf(asked), mismatch: mismatches[position] };
    return {
      id,
      input: { question, history, options, summarize: type === "summary" || undefined },
      expected: { type, answers, rightOption, evidence, locations, ...further },
      // From the set alone, so that the documents and their chunks change no interval.
      cluster: passage ?? byQuote,
      tags: { type, ...(document && { document }) },
    };
  });
}
