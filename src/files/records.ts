import { messageOf, usageError } from "../core/errors.js";
import { readBytes } from "./read.js";
import { containerOf } from "./signature.js";
import { countLineBreaks, plainName } from "./table.js";
import { csvRecords, xlsxRecords } from "./table-records.js";

/** One row of a user's file. */
export interface FileRecord {
  fields: Record<string, unknown>;
  /** For messages: "samples.jsonl, line 3". */
  where: string;
}

/** JSON lines, one JSON array of objects, or objects that are each printed over several lines. */
export function parseJsonRecords(text: string, name: string): FileRecord[] {
  const record = (value: unknown, where: string): FileRecord => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) {
      throw usageError(`${where}: expected a JSON object, such as {"name": "value"}.`);
    }
    return { fields: value as Record<string, unknown>, where };
  };
  const parse = (json: string, where: string): unknown => {
    try {
      return JSON.parse(json);
    } catch (error) {
      throw usageError(`${where}: not valid JSON (${messageOf(error)}).`, error);
    }
  };
  if (/^\s*\[/.test(text)) {
    return (parse(text, name) as unknown[]).map((value, index) => record(value, `${name}, item ${index + 1}`));
  }
  // Inside one JSON value, no "{" ever follows a "}".
  const isPrinted = /^\s*\{\s*[\r\n]/.test(text);
  const pieces = isPrinted ? text.split(/(?<=\})(?=\s*[\r\n]\s*\{)/) : text.split(/\r\n?|\n/);
  let line = 1;
  return pieces.flatMap((piece) => {
    const where = `${name}, line ${line + countLineBreaks(/^\s*/.exec(piece)?.[0] ?? "")}`;
    line += isPrinted ? countLineBreaks(piece) : 1;
    return piece.trim() === "" ? [] : [record(parse(piece, where), where)];
  });
}

async function parseRecords(bytes: Buffer, path: string, columns: readonly string[]): Promise<FileRecord[]> {
  if (containerOf(bytes)) return xlsxRecords(bytes, path, columns);
  const { decodeText } = await import("./text.js");
  const text = decodeText(bytes, path);
  const isJson = /\.(json|jsonl|ndjson)(\.gz)?$/i.test(path) || /^\s*(\[\s*)?\{\s*"/.test(text);
  return isJson ? parseJsonRecords(text, path) : csvRecords(text, path, columns);
}

/**
 * The rows of a user's JSON, CSV, TSV or XLSX file. An empty file is an error. A table's cells are text, and an empty
 * one is "". `columns` are names that the header may have: they tell it from title rows, and its sheet from others.
 */
export async function readRecords(path: string, columns: readonly string[] = []): Promise<FileRecord[]> {
  const records = await parseRecords(await readBytes(path), path, columns);
  if (records.length === 0) throw usageError(`${path} has no rows.`);
  return records;
}

/** The first of `names` that the row has, however it is cased or spaced: `task_id` finds "Task ID". */
export function fieldOf({ fields }: FileRecord, ...names: string[]): unknown {
  for (const name of names) {
    const key = Object.hasOwn(fields, name)
      ? name
      : Object.keys(fields).find((own) => plainName(own) === plainName(name));
    if (key !== undefined && fields[key] != null) return fields[key];
  }
  return undefined;
}

/** Like `fieldOf`, for text. A number is taken as its digits. */
export function optionalText(record: FileRecord, ...names: string[]): string | undefined {
  const value = fieldOf(record, ...names);
  if (typeof value === "object") throw usageError(`${record.where}: "${names[0]}" must be text.`);
  return value === undefined ? undefined : String(value);
}

export function requiredText(record: FileRecord, ...names: string[]): string {
  const text = optionalText(record, ...names);
  if (text === undefined) {
    throw usageError(
      `${record.where}: "${names[0]}" is missing. The row has: ${Object.keys(record.fields).join(", ")}.`,
    );
  }
  return text;
}
