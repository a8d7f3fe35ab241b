// A spreadsheet runs a CSV cell that starts like a formula, so such a text is written after an apostrophe. Users' own
// texts start with one too, as '-'.join(x) does, so reading takes off only an apostrophe that opens no quotation.

import type { FileRecord } from "./table.js";

/** Spreadsheets may skip leading space, and East Asian ones take the full-width signs too. */
const FORMULA_START = String.raw`(?:[\t\r]|\s*[=+\-@＝＋－＠])`;
const FORMULA = new RegExp(`^${FORMULA_START}`);
const AFTER_APOSTROPHES = new RegExp(`^'+${FORMULA_START}`);
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?$/;

/** With an invisible word joiner. It guards a text such as -f'(x), whose own apostrophe would seem to close a plain one. */
const MARKED_GUARD = "'\u2060";
/** Question sets of format 1 may have a plain guard before any text that starts so, whatever follows. */
const GUARDED_IN_SETS = /^'+[=+\-@\t\r]/;

const QUOTED_SIGNS = /^'[^'\p{L}\p{N}]+'(?![\p{L}\p{N}])/u;
const CONTRACTION = /(?<=\p{L})'(?:s|t|d|m|ll|re|ve)\b/giu;

function opensQuotation(cell: string, isSavedSet: boolean): boolean {
  const quoteCount = cell.replace(CONTRACTION, "").match(/'/g)?.length ?? 0;
  const arePaired = quoteCount % 2 === 0;
  if (isSavedSet && GUARDED_IN_SETS.test(cell)) return arePaired && QUOTED_SIGNS.test(cell);
  return arePaired || QUOTED_SIGNS.test(cell);
}

function unguarded(cell: string, isSavedSet: boolean): string {
  if (!cell.startsWith("'")) return cell;
  if (cell.startsWith(MARKED_GUARD)) return cell.slice(MARKED_GUARD.length);
  return AFTER_APOSTROPHES.test(cell) && !opensQuotation(cell, isSavedSet) ? cell.slice(1) : cell;
}

const readsAs = (cell: string, text: string) => unguarded(cell, false) === text && unguarded(cell, true) === text;

/** The cell that reads as `text` again. A cell of a workbook is typed as text, so it `mayRun` only in a CSV file. */
export function guarded(text: string, { mayRun }: { mayRun: boolean }): string {
  const wouldRun = mayRun && FORMULA.test(text) && !NEGATIVE_NUMBER.test(text);
  if (!wouldRun && readsAs(text, text)) return text;
  return readsAs(`'${text}`, text) ? `'${text}` : MARKED_GUARD + text;
}

/** Takes the guards off a table's cells, in place. */
export function removeGuards(records: readonly FileRecord[], { isSavedSet = false } = {}): void {
  for (const { fields } of records) {
    for (const name in fields) fields[name] = unguarded(String(fields[name]), isSavedSet);
  }
}
