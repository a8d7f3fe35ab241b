import { usageError } from "../core/errors.js";
import { type FileRecord, plainName } from "./table.js";

/** Excel's, Google Sheets' and LibreOffice's. A text that starts with "-" or "=" becomes one when a CSV file is opened. */
const SHEET_ERROR = /^(?:#(?:NAME\?|REF!|VALUE!|DIV\/0!|NUM!|N\/A|SPILL!|ERROR!)|Err:5\d\d)$/;
/** What a code page leaves of a text in a script that it lacks. */
const isLost = (cell: unknown) => typeof cell === "string" && cell.includes("???") && !/\p{L}/u.test(cell);

/** Stops at text that a spreadsheet has destroyed, which would otherwise be scored as the model's or the reference. */
export function refuseSpoiltCells(records: readonly FileRecord[], columns: readonly string[]): void {
  const wanted = new Set(columns.map(plainName));
  for (const { fields, where } of records) {
    const cells = Object.entries(fields).filter(([name]) => wanted.has(plainName(name)));
    for (const [name, cell] of cells) {
      if (!SHEET_ERROR.test(String(cell))) continue;
      throw usageError(
        `${where}: "${name}" is ${cell}, a spreadsheet's error. Put the text back or, if this is the text, add a space after it.`,
      );
    }
    // A model may answer "???", but not in a row where another cell says the same.
    if (cells.filter(([, cell]) => isLost(cell)).length > 1) {
      throw usageError(
        `${where}: the text has turned into question marks, since the file was saved in an encoding that lacks its script. Save the original as "CSV UTF-8" or XLSX.`,
      );
    }
  }
}
