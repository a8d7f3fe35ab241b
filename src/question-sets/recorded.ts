// The passages and answers that a row brings with it, as Ragas, DeepEval and a service's logs have them.

import { usageError } from "../core/errors.js";
import { listIn } from "../files/list-cell.js";
import { type FileRecord, fieldOf, hasField, optionalText } from "../files/records.js";
import { plainText } from "../files/text.js";
import type { Columns } from "./columns.js";
import type { Exchange } from "./conversation.js";
import type { Evidence, RecordedReply } from "./question-set.js";

/** DeepEval joins passages with a bar in CSV and JSON lines. The bars of a Markdown table stand beside spaces or dashes. */
const DEEPEVAL_JOINT = /(?<![ :-])\|(?![ :-])/;
/** What DeepEval puts before a passage whose source it knows, and Ragas before those of a question that needs several. */
const TOOL_PREFIX = /^(?:deepeval_source=.*?,deepeval_context=|<\d+-hop>\s*)/;

const withoutPrefix = (passage: unknown) => (typeof passage === "string" ? passage.replace(TOOL_PREFIX, "") : passage);

function passagesIn(record: FileRecord, columns: readonly string[]): unknown {
  const cell = fieldOf(record, ...columns);
  const items = listIn(cell);
  // "[1]" is a passage, and no list of them.
  if (items && (items === cell || !items.some((item) => typeof item === "number"))) return items.map(withoutPrefix);
  const isDeepEval =
    hasField(record, "input") && ["actual_output", "expected_output"].some((name) => hasField(record, name));
  return isDeepEval && typeof cell === "string" && cell !== "" ? cell.split(DEEPEVAL_JOINT).map(withoutPrefix) : cell;
}

/** As `--out` writes it. A table has an empty cell for the answer that never came. */
export const faultIn = (record: FileRecord): string => String(fieldOf(record, "fault") ?? "").trim();

/** Nothing where the row has no response. An empty cell is an empty one, except beside a fault. */
export function recordedReplyOf(record: FileRecord, columns: Columns, { reply }: Exchange): RecordedReply | undefined {
  const answer = (columns.response === undefined ? undefined : optionalText(record, columns.response)) ?? reply?.answer;
  if (answer === undefined || (answer === "" && faultIn(record))) return undefined;
  return {
    answer: plainText(answer),
    passages: passagesIn(record, columns.passages) ?? reply?.passages,
    where: record.where,
  };
}

/** Whole passages that are known to hold the answer. */
export function referenceContextsOf(record: FileRecord, columns: Columns): Evidence[] {
  const quotes = [passagesIn(record, columns.evidence) ?? []].flat();
  if (quotes.some((quote) => typeof quote !== "string")) {
    throw usageError(`${record.where}: "${columns.evidence[0]}" must be text, or a list of texts.`);
  }
  const source = optionalText(record, "source_file") ?? "";
  return quotes
    .map((quote) => ({ source, quote: plainText(String(quote)).trim(), isForeign: true }))
    .filter(({ quote }) => quote);
}
