// JavaScript reads the JSON number 3.10 as 3.1, and rounds an id of 19 digits. So such a number is made a marked
// string before the text is parsed, and its spelling is kept beside the row. So are Python's NaN and Infinity.

import { attempt } from "../core/errors.js";
import type { FileRecord } from "./table.js";

/** A noncharacter, which no text holds. */
const MARK = "\ufdd0";
const MAY_LOSE_SPELLING = /[\d.]{16}|\d[eE][+-]?\d|\.\d{0,20}0(?!\d)|\.0{6}|-0\b|NaN|Infinity/;
const STRING_OR_NUMBER =
  /"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"?|(?<=[\s:,[])(?:NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)(?=[\s,}\]])/g;
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");

/** A data frame writes NaN for a value that is missing. */
const PYTHON_WORDS = new Map([
  ["NaN", null],
  ["Infinity", Infinity],
  ["-Infinity", -Infinity],
]);

export const markedNumber = (spelling: string): string => MARK + spelling;

export function markNumbers(json: string): string {
  if (!MAY_LOSE_SPELLING.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') || (String(Number(token)) === token && !PYTHON_WORDS.has(token))
      ? token
      : `"${MARK}${token}"`,
  );
}

function holdsMark(value: unknown): boolean {
  if (typeof value === "string") return value.startsWith(MARK);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsMark);
}

/** A marked value, with each marked number made into what `convert` gives for its spelling. */
function converted(value: unknown, convert: (spelling: string) => unknown): unknown {
  if (!holdsMark(value)) return value;
  if (typeof value === "string") {
    const spelling = value.slice(1);
    return PYTHON_WORDS.has(spelling) ? PYTHON_WORDS.get(spelling) : convert(spelling);
  }
  if (Array.isArray(value)) return value.map((item) => converted(item, convert));
  return Object.fromEntries(Object.entries(value as object).map(([name, item]) => [name, converted(item, convert)]));
}

/** Parses JSON, with Python's NaN and Infinity. */
export const parsePythonJson = (json: string): unknown => converted(JSON.parse(markNumbers(json)), Number);

/** Parses JSON. A number that JavaScript would spell otherwise is given as text. */
export const parseAsSpelt = (json: string): unknown => converted(JSON.parse(markNumbers(json)), String);

/** For a row of marked JSON whose numbers are all read as text. */
export const withNumbersAsText = ({ fields, where }: FileRecord): FileRecord => ({
  fields: converted(fields, String) as FileRecord["fields"],
  where,
});

/** For a row of marked JSON: its numbers are numbers again. */
export function withNumbers(record: FileRecord): FileRecord {
  if (!holdsMark(record.fields)) return record;
  const marked = Object.entries(record.fields).filter(([, value]) => holdsMark(value));
  const asWritten = Object.fromEntries(
    marked.map(([name, value]) => [name, JSON.stringify(value).replace(MARKED, "$1")]),
  );
  return { ...record, fields: converted(record.fields, Number) as FileRecord["fields"], asWritten };
}

/** A row from `withNumbers`, to be read as text. */
export function asSpelt(record: FileRecord): FileRecord {
  if (!record.asWritten) return record;
  const marked = Object.entries(record.asWritten).map(([name, json]) => [name, JSON.parse(markNumbers(` ${json} `))]);
  return withNumbersAsText({ ...record, fields: { ...record.fields, ...Object.fromEntries(marked) } });
}

const spellings = new WeakMap<object, Record<string, string>>();

/** Has `row` written with the spellings of the file that it came from, in the fields that it has not changed. */
export function keepSpellings<Row extends Record<string, unknown>>(row: Row, asWritten: FileRecord["asWritten"]): Row {
  const isUnchanged = ([name, json]: [string, string]) =>
    JSON.stringify(row[name]) === attempt(() => JSON.stringify(JSON.parse(json)));
  if (asWritten) spellings.set(row, Object.fromEntries(Object.entries(asWritten).filter(isUnchanged)));
  return row;
}

/** A field's JSON, where `JSON.stringify` would spell it otherwise. */
export function spellingOf(row: object, name: string): string | undefined {
  const asWritten = spellings.get(row);
  return asWritten && Object.hasOwn(asWritten, name) ? asWritten[name] : undefined;
}

export function rowAsJson(row: object): string {
  if (!spellings.has(row)) return JSON.stringify(row);
  const fields = Object.entries(row).flatMap(([name, value]) =>
    value === undefined ? [] : `${JSON.stringify(name)}:${spellingOf(row, name) ?? JSON.stringify(value)}`,
  );
  return `{${fields.join(",")}}`;
}
