import { stringify } from "csv-stringify/sync";
import { guarded } from "./formula-guard.js";

/** A table's lines, with a byte order mark, by which Excel knows UTF-8, and with no text that it would run as a formula. */
export function* csvLines(
  table: Iterable<readonly (string | number)[]>,
  { delimiter }: { delimiter: string },
): Generator<string> {
  yield "\ufeff";
  for (const row of table) {
    const cells = row.map((cell) => (typeof cell === "string" ? guarded(cell, { mayRun: true }) : cell));
    // Every usual separator is quoted, since a spreadsheet splits by its locale's.
    yield stringify([cells], { delimiter, record_delimiter: "windows", quoted_match: /[\r\n\t;,|]/ });
  }
}

/** The most that one cell of a spreadsheet holds. */
export const LONGEST_CELL = 32_767;
