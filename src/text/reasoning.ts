/** Tells a model's reasoning from its answer, for whatever reads a reply. */
import { fencesOf } from "./markdown.js";

/** The marks that model families put around each part of a reply. */
const PAIRS = {
  reasoning: [
    ...["think", "thinking", "thought", "reasoning", "seed:think"].map((name) => [`<${name}>`, `</${name}>`]),
    ["[THINK]", "[/THINK]"],
    ["◁think▷", "◁/think▷"],
    ["<|begin_of_thought|>", "<|end_of_thought|>"],
    ["<|START_THINKING|>", "<|END_THINKING|>"],
    ["<|channel>thought", "<channel|>"],
    // Harmony's channels: all is reasoning up to the final one.
    ["<|channel|>analysis<|message|>", "<|channel|>final<|message|>"],
  ],
  answer: [
    ["<answer>", "</answer>"],
    ["<final_answer>", "</final_answer>"],
    ["<|begin_of_solution|>", "<|end_of_solution|>"],
    ["<|START_RESPONSE|>", "<|END_RESPONSE|>"],
  ],
};
/** Where a server lets these through, what follows is another turn. */
const ENDS_OF_TURN = ["<|im_end|>", "<|endoftext|>", "<|eot_id|>", "<|end|>", "<|EOT|>", "<|return|>", "<end_of_turn>"];

interface Mark {
  part: keyof typeof PAIRS | "turn";
  opens: boolean;
  start: number;
  end: number;
  /** It is the text's own: in a fenced block, a string or inline code. */
  quoted: boolean;
}

const ROLES = new Map<string, Pick<Mark, "part" | "opens">>([
  ...(["reasoning", "answer"] as const).flatMap((part) =>
    PAIRS[part].flatMap((pair) => pair.map((mark, side) => [mark.toLowerCase(), { part, opens: side === 0 }] as const)),
  ),
  ...ENDS_OF_TURN.map((mark) => [mark.toLowerCase(), { part: "turn", opens: false }] as const),
]);
const MARK = new RegExp([...ROLES.keys()].map((mark) => mark.replace(/[|[\]]/g, "\\$&")).join("|"), "gi");
/** Most replies have not even the first character of a mark, nor the name of Harmony's first channel. */
const MAY_BE_MARKED = /[<[◁]|^analysis/;

/** Whether each character of a line is in a string or in inline code. A quote that never closes is only a character. */
function quotedIn(line: string): Uint8Array {
  const quoted = new Uint8Array(line.length);
  let open: { quote: string; index: number } | undefined;
  for (const { 0: quote, index } of line.matchAll(/\\.|`+|["']/g)) {
    if (open?.quote === quote) {
      quoted.fill(1, open.index, index);
      open = undefined;
    } else if (!open && !quote.startsWith("\\") && quote.length < 3 && !/[\p{L}\p{N}]/u.test(line.charAt(index - 1))) {
      open = { quote, index };
    }
  }
  return quoted;
}

function marksOf(text: string): Mark[] {
  if (text.search(MARK) < 0) return [];
  const lines = text.split("\n");
  const inFence = new Uint8Array(lines.length);
  for (const { first, last, closed } of fencesOf(text)) if (closed) inFence.fill(1, first + 1, last);
  let offset = 0;
  return lines.flatMap((line, number) => {
    const [lineStart, found] = [offset, [...line.matchAll(MARK)]];
    offset += line.length + 1;
    const quoted = found.length > 0 ? quotedIn(line) : [];
    return found.flatMap(({ 0: mark, index }) => {
      const [role, start] = [ROLES.get(mark.toLowerCase()), lineStart + index];
      const isQuoted = inFence[number] === 1 || quoted[index] === 1;
      return role ? { ...role, start, end: start + mark.length, quoted: isQuoted } : [];
    });
  });
}

/** Harmony's channels as the marks above. A server that drops special tokens leaves only the channels' names. */
function withPlainChannels(reply: string): string {
  const bare = /^analysis(?=\p{Lu})/u.test(reply) || (reply.startsWith("analysis") && reply.includes("assistantfinal"));
  if (bare) return `<think>${reply.replace("assistantfinal", "</think>")}`;
  const text = reply.replace(/^\s*<\|start\|>assistant/, "");
  if (!text.includes("<|channel|>")) return text;
  return text
    .replace(/^\s*<\|channel\|>commentary/, "<think>")
    .replace(/<\|channel\|>final ?<\|constrain\|>\w+<\|message\|>/, "<|channel|>final<|message|>");
}

/** What follows the reasoning that a reply begins with. Some chat templates open it in the prompt. */
function afterLeadingReasoning(text: string): string {
  const marks = marksOf(text).filter(({ part }) => part === "reasoning");
  const [first] = marks;
  if (!first?.opens || text.slice(0, first.start).trim() !== "") {
    const leading = marks.find(({ quoted }) => !quoted);
    return leading && !leading.opens ? text.slice(leading.end) : text;
  }
  // Reasoning that leaves a quote or a fence open makes its own end look quoted.
  const ends = marks.filter(({ opens }) => !opens);
  const isAlone = ({ start, end }: Mark) => text[start - 1] === "\n" && /^[\r\n]?$/.test(text.charAt(end));
  const end = ends.find((mark) => !mark.quoted || isAlone(mark)) ?? ends[0];
  return end ? text.slice(end.end) : "";
}

/** "In <think> tags": a word of a sentence. */
const isMention = (text: string, { start, end }: Mark): boolean =>
  /\S $/.test(text.slice(Math.max(0, start - 2), start)) && /^[ .,;:]/.test(text.charAt(end));

/** A reply without its reasoning, and without what follows the end of its turn. Empty if it was cut off while reasoning. */
export function withoutReasoning(reply: string): string {
  const text = afterLeadingReasoning(withPlainChannels(reply));
  const marks = marksOf(text).filter(({ part, quoted }) => part !== "answer" && !quoted);
  const lastEnd = marks.findLast(({ part, opens }) => part === "reasoning" && !opens)?.start ?? -1;
  const length = text.trimEnd().length;
  let [kept, from, reasoning] = ["", 0, false];
  for (const mark of marks) {
    if (mark.part === "turn") {
      // One of Harmony's channels ends in the same way.
      if (reasoning || isMention(text, mark) || text.startsWith("<|start|>assistant", mark.end)) continue;
      return kept + text.slice(from, mark.start);
    }
    if (mark.opens) {
      if (reasoning || (mark.start > lastEnd && isMention(text, mark))) continue;
      kept += text.slice(from, mark.start);
    } else if (!reasoning) {
      // An end with no beginning: all so far was reasoning, unless nothing follows.
      kept = mark.end < length ? "" : kept + text.slice(from, mark.start);
    }
    [from, reasoning] = [mark.end, mark.opens];
  }
  const rest = text.slice(from);
  return reasoning ? "" : kept + (rest.trimEnd().endsWith("</s>") ? rest.slice(0, rest.lastIndexOf("</s>")) : rest);
}

/**
 * What a reply settles on: its text without reasoning, or, where it has `<answer>` tags, the inside of the last ones, even if
 * they were cut off. Tags in the middle of a sentence only stress a part of it, and are dropped.
 */
export function finalAnswer(reply: string): string {
  if (!MAY_BE_MARKED.test(reply)) return reply;
  const text = withoutReasoning(reply);
  const marks = marksOf(text).filter(({ part, quoted }) => part === "answer" && !quoted);
  let [answer, plain, from] = [undefined as string | undefined, "", 0];
  for (const [index, mark] of marks.entries()) {
    const close = marks[index + 1]?.opens === false ? marks[index + 1] : undefined;
    if (mark.opens && !close && (index < marks.length - 1 || isMention(text, mark))) continue;
    plain += text.slice(from, mark.start);
    from = mark.end;
    if (!mark.opens) continue;
    const inside = text.slice(mark.end, close?.start);
    const startsLine =
      text
        .slice(marks[index - 1]?.start, mark.start)
        .split("\n")
        .at(-1)
        ?.trim() === "";
    const endsReply = !close || (close === marks.at(-1) && !/[\p{L}\p{N}]/u.test(text.slice(close.end)));
    if (endsReply || (inside.trim() !== "" && (startsLine || inside.includes("\n")))) answer = inside;
  }
  return answer ?? plain + text.slice(from);
}
