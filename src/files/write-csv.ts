import { stringify } from "csv-stringify/sync";

/** Spreadsheets may skip leading space, and East Asian ones take the full-width signs too. A bare number is no formula. */
const FORMULA = /^(?!-\d+(?:\.\d+)?$)(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

export interface CsvOptions {
  delimiter: string;
  /** The texts that are written after an apostrophe, for a reader that takes it off again. */
  guarded?: RegExp;
}

/** A table's lines, with a byte order mark, by which Excel knows UTF-8, and with no text that it would run as a formula. */
export function* csvLines(
  table: Iterable<readonly (string | number)[]>,
  { delimiter, guarded = FORMULA }: CsvOptions,
): Generator<string> {
  yield "\ufeff";
  for (const row of table) {
    const cells = row.map((cell) => (typeof cell === "string" && guarded.test(cell) ? `'${cell}` : cell));
    // Every usual separator is quoted, since a spreadsheet splits by its locale's.
    yield stringify([cells], { delimiter, record_delimiter: "windows", quoted_match: /[\r\n\t;,|]/ });
  }
}

/** The most that one cell of a spreadsheet holds. */
export const LONGEST_CELL = 32_767;
