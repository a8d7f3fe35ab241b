import { messageOf, usageError } from "../core/errors.js";
import { readText } from "./read.js";

/** One row of a user's file. */
export interface FileRecord {
  fields: Record<string, unknown>;
  /** For messages: "samples.jsonl, line 3". */
  where: string;
}

/** JSON lines, or one JSON array of objects. */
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
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const where = `${name}, line ${index + 1}`;
    return line.trim() === "" ? [] : [record(parse(line, where), where)];
  });
}

/** The rows of a user's file. An empty file is an error. */
export async function readRecords(path: string, _columns: readonly string[] = []): Promise<FileRecord[]> {
  const records = parseJsonRecords(await readText(path), path);
  if (records.length === 0) throw usageError(`${path} has no rows.`);
  return records;
}

const plainName = (name: string) => name.toLowerCase().replace(/[\s_-]+/g, "");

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
