import { type Span, sentenceSpans } from "../text/sentences.js";

const NAMED = String.raw`(?:\^|(?:doc|document|source|passage|id|ref|citation)s?[ :_]{0,2})`;
/** RAGFlow's `##0$$`, OpenAI's `【4:0†source】`, and `[doc1]`, `[ID:0]`, `[Source 1, Source 2]`, `[^1]` or `[1](url)`. */
const MARKER = new RegExp(
  String.raw` ?(?:##\d{1,3}\$\$|【\d{1,3}(?::\d{1,3})?†[^】]{0,200}】|\[${NAMED}\d{1,3}(?:[,;] ?${NAMED}?\d{1,3}){0,9}\]|\[\[?\d{1,3}\]\]?\([^()\s]{1,500}\))`,
  "gi",
);
/** `[1]`, `[1, 2]` or `[1-3]`, which may also be a list or an index. */
const NUMBERED = / ?[[【]\[?\d{1,3}(?: ?[,，、–-] ?\d{1,3}){0,9}\]?[\]】]/g;
/** Every citation has one of these, and they are much quicker to look for. */
const MAY_CITE = /[#[【]/;

/** A text without the markers that can only be citations. */
export const withoutMarkers = (text: string): string => (MAY_CITE.test(text) ? text.replace(MARKER, "") : text);

/** An answer without its citations. Numbers in brackets stay where they are all of it, or a reference has such. */
export function withoutCitations(answer: string, references: readonly string[] = []): string {
  if (!MAY_CITE.test(answer)) return answer.trim();
  const unmarked = withoutMarkers(answer);
  const bare = unmarked.replace(NUMBERED, "");
  const isText =
    bare === unmarked || !/[\p{L}\p{N}]/u.test(bare) || references.some((text) => text.search(NUMBERED) >= 0);
  return (isText ? unmarked : bare).trim();
}

/** One passage named for one sentence. The span is the marker's. */
export interface Citation extends Span {
  /** Its place among the passages, from 0. */
  passage: number;
  sentence: string;
}

const ANY_MARKER = new RegExp(`${MARKER.source}|${NUMBERED.source}`, "gi");
/** RAGFlow's markers count from 0. */
const FROM_ZERO = /^(?:##|\[id)/i;

const blanked = (text: string) => " ".repeat(text.length);

/** `[1, 3-5]` names 1, 3, 4 and 5. */
const numbersIn = (marker: string): number[] =>
  [...(marker.split("(")[0] ?? "").matchAll(/(\d{1,3})(?: ?[–-] ?(\d{1,3}))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, step) => Number(first) + step),
  );

/** An answer's citations, each once for its sentence. Code, and a list of sources such as "[1] The manual", hold none. */
export function citationsIn(answer: string): Citation[] {
  const prose = answer.replace(/`[^`]*`/g, blanked);
  const sentences = sentenceSpans(answer.replace(ANY_MARKER, blanked));
  const markers = [...prose.matchAll(ANY_MARKER)].flatMap(({ 0: spaced, index }) => {
    const [text, end] = [spaced.trim(), index + spaced.length];
    const [numbers, start] = [numbersIn(text), end - text.length];
    // A marker after a full stop belongs to the sentence before it.
    const sentence = sentences.findLast((span) => span.start <= start) ?? sentences[0];
    const line = answer.slice(answer.lastIndexOf("\n", start) + 1, start);
    const listsSource =
      start > line.length && /^[\s*>-]*$/.test(line) && /^:? ?[^\s[]/.test(answer.slice(end, end + 3));
    // `row[0]` is an index and `[0, 1]` a range. OpenAI's markers number its own results, and not the passages.
    const isOther =
      text.includes("†") ||
      (numbers.includes(0) && !FROM_ZERO.test(text) && (numbers.length > 1 || /\w/.test(answer.charAt(start - 1))));
    return sentence && !listsSource && !isOther ? { text, start, end, numbers, sentence } : [];
  });
  const first = markers.some(({ text, numbers }) => FROM_ZERO.test(text) || numbers.includes(0)) ? 0 : 1;
  const citations = new Map<string, Citation>();
  for (const { start, end, numbers, sentence: span } of markers) {
    const sentence = withoutCitations(answer.slice(span.start, span.end));
    for (const number of numbers)
      citations.set(`${span.start} ${number}`, { start, end, passage: number - first, sentence });
  }
  return [...citations.values()];
}
