import { mean } from "../../core/collections.js";
import { usageError } from "../../core/errors.js";
import { checkOutputPath, writeOutput } from "../../files/output.js";
import { checkEncoding, type TextOptions } from "../../files/text.js";
import { overlapOf } from "../../question-sets/overlap.js";
import type { Evidence, Question } from "../../question-sets/question-set.js";
import { readQuestionSet } from "../../question-sets/read-set.js";
import { checkSetName, encodeSet } from "../../question-sets/save-set.js";
import type { Control } from "../../run/loop.js";
import { locateInDocuments } from "../corpus/locate.js";
import type { DataSource } from "../corpus/retriever.js";

export interface ConvertOptions extends Control, TextOptions {
  /** A question set in any layout that is read. */
  from: string;
  /** JSON, or by its extension JSONL, CSV, TSV or XLSX. Without it the set is only checked. */
  out?: string;
  /** Where to look for each question's evidence. */
  docs?: DataSource;
}

export interface StaleQuestion extends Pick<Question, "id" | "question">, Pick<Evidence, "source" | "quote"> {}

export interface ConvertedQuestions {
  questions: Question[];
  path?: string;
  /** The mean share of a question's words that stand in its evidence. Absent where none has any. */
  overlap?: number;
  /** Those whose evidence has left the documents, each with a quote that was not found. Absent without `docs`. */
  stale?: StaleQuestion[];
}

async function findStale(
  questions: readonly Question[],
  docs: DataSource,
  options: ConvertOptions,
): Promise<StaleQuestion[]> {
  const quotes = questions.flatMap(({ evidence }) => evidence);
  const located = await locateInDocuments(quotes, { ...options, docs });
  return questions.flatMap(({ id, question, evidence }) => {
    const lost = evidence.find((piece) => !piece.isForeign && located.get(piece)?.length === 0);
    return lost ? [{ id, question, source: lost.source, quote: lost.quote }] : [];
  });
}

/** Reads a set, checks it and saves it in another format, as `fairmark questions --from` does. */
export async function convertQuestions(options: ConvertOptions): Promise<ConvertedQuestions> {
  const { from, out, docs, observer } = options;
  if (typeof from !== "string") throw usageError("from must be the path of a question set.");
  if (out !== undefined) {
    checkSetName(out);
    await checkOutputPath(out, [from]);
  }
  await checkEncoding(options.encoding);
  const set = await readQuestionSet(from, undefined, options.encoding);
  const stale = docs === undefined ? undefined : await findStale(set.questions, docs, options);
  if (out !== undefined) {
    const keyless = set.questions.find(({ answers, type }) => answers.length === 0 && type !== "irrelevant");
    if (keyless) {
      const advice = set.hasResponses
        ? ` A system's responses are no part of a set. If they are the right answers, name their column "reference".`
        : "";
      throw usageError(`${from}: question ${keyless.id} has no reference answer, which a saved set needs.${advice}`);
    }
    if (set.hasResponses) observer?.notice?.(`${out} keeps the references, but not the responses of ${from}.`);
    if (set.passages) observer?.notice?.(`${out} keeps each question's evidence, but not the paragraphs of ${from}.`);
    await writeOutput(out, await encodeSet(set, out));
  }
  const overlaps = set.questions.flatMap((question) => overlapOf(question) ?? []);
  return { questions: set.questions, path: out, overlap: overlaps.length > 0 ? mean(overlaps) : undefined, stale };
}
