import { filledCount, type Row, type Sheet } from "../files/table.js";
import { type Content, tableBlocks } from "./content.js";

const hasNumber = (row: Row | undefined) => row?.cells.some((cell) => /^\W*\d[\d\W]*$/.test(cell)) ?? false;

/** An empty row alone does not end a table. What follows it must be a title over a header, or a header over numbers. */
function startsTable(rows: Row[], index: number): boolean {
  const [previous, row, next] = [rows[index - 1], rows[index], rows[index + 1]];
  if (!previous || !row || !next || row.number === previous.number + 1) return false;
  if (hasNumber(row) || !hasNumber(previous)) return false;
  return filledCount(row.cells) === 1 ? !hasNumber(next) : hasNumber(next);
}

function tablesOf({ name, rows }: Sheet): string[][][] {
  const tables: string[][][] = [[]];
  for (const [index, { cells }] of rows.entries()) {
    if (name !== undefined && startsTable(rows, index)) tables.push([]);
    tables.at(-1)?.push(cells);
  }
  return tables;
}

/** The content of a workbook or a CSV file. */
export function sheetContent(sheets: Sheet[]): Content {
  const filled = sheets.filter(({ rows, uncomputed }) => rows.length > 0 || uncomputed?.length);
  const warnings = filled.flatMap(({ name, hidden, uncomputed = [] }) => {
    if (hidden) return [`the hidden sheet "${name}" was left out`];
    if (uncomputed.length === 0) return [];
    return [
      `formulas in the sheet "${name}", such as ${uncomputed[0]}, have no saved result; open the file and save it`,
    ];
  });
  const shown = filled.filter(({ hidden }) => !hidden);
  const sections = shown.map((sheet) => {
    const blocks = tablesOf(sheet).flatMap(tableBlocks);
    if (sheet.name === undefined) return { blocks };
    // Among several sheets, the name is often all that says what a table is about.
    return { sheet: sheet.name, blocks: shown.length > 1 ? [sheet.name, ...blocks] : blocks };
  });
  return { sections, warnings };
}
