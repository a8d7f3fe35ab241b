import { readdir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { usageError } from "../../core/errors.js";
import { readText } from "../../files/read.js";
import { streamRecords } from "../../files/record-stream.js";
import { type FileRecord, hasField, optionalText } from "../../files/records.js";
import { GENERATIONS } from "./harnesses/bigcode.js";

const TEXT_FIELDS = ["solution", "completion", "reply"] as const;

/** What the `result` of a row with no verdict starts with. */
export const NOT_SCORED = "not scored";

/** Not the hidden "._0.py" that macOS leaves beside each file. */
const PROGRAM = /^[^/.][^/]*\/[^/.][^/]*\.py$/i;

/** EvalPlus's other layout: `HumanEval_0/0.py` is a whole program for the task `HumanEval/0`. */
async function readSampleFolder(folder: string, encoding?: string): Promise<FileRecord[]> {
  const programs = (await readdir(folder, { recursive: true })).filter((name) => PROGRAM.test(name));
  if (programs.length === 0) throw usageError(`${folder} holds no programs such as HumanEval_0/0.py.`);
  const records: FileRecord[] = [];
  for (const name of programs.sort(new Intl.Collator("en", { numeric: true }).compare)) {
    const where = join(folder, name);
    records.push({
      where,
      fields: { task_id: dirname(name).replace("_", "/"), solution: await readText(where, encoding) },
    });
  }
  return records;
}

/** The file's rows, some at a time. */
export async function* readSamples(path: string, encoding?: string): AsyncGenerator<FileRecord[]> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  if (isFolder) yield await readSampleFolder(path, encoding);
  else yield* streamRecords(path, ["task_id", ...TEXT_FIELDS], { encoding, listField: GENERATIONS });
}

export const hasSampleText = (record: FileRecord): boolean => TEXT_FIELDS.some((form) => optionalText(record, form));

/** Which of a row's fields holds its code. A table's empty cell, or an API's `null`, counts only if no other does. */
export function sampleText(record: FileRecord): { form: (typeof TEXT_FIELDS)[number]; text: string } {
  let empty: (typeof TEXT_FIELDS)[number] | undefined;
  for (const form of TEXT_FIELDS) {
    const text = optionalText(record, form);
    if (text) return { form, text };
    if (hasField(record, form)) empty = form;
  }
  if (empty) return { form: empty, text: "" };
  throw usageError(
    `${record.where}: there is no "solution", "completion" or "reply". The row has: ${Object.keys(record.fields).join(", ")}.`,
  );
}
