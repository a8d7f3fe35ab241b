import { median } from "../../core/collections.js";
import {
  type Box,
  boundsOf,
  type Fragment,
  heightOf,
  overlapX,
  type Row,
  type Stack,
  stackOf,
  widthOf,
} from "./geometry.js";
import { isFigure, startsAfresh, startsMidSentence } from "./wrapping.js";

/** In line heights. In a narrower column, every word fills its line. */
const MIN_WRAPPING_WIDTH = 6;

const gapBetween = (above: Row, row: Row) => boundsOf(row).top - boundsOf(above).bottom;

/** For each cell of `row`, the cell above that it goes on with, if the row is only the rest of the row above. */
function continued(above: Row, row: Row, columns: Box[], usualGap: number): Stack[] | undefined {
  if (above.some(({ grid }) => grid) || row.some(({ grid }) => grid) || row.length > above.length) return undefined;
  const owners = row.flatMap((cell) => above.filter((other) => overlapX(other, cell) > 0));
  if (owners.length !== row.length || new Set(owners).size !== row.length) return undefined;
  // Lines of mostly one word did not all run out of room, so what starts in lower case under them is a row.
  const phrases = owners.filter(({ lines }) => lines.at(-1)?.text.includes(" ")).length;
  if (row.length === above.length && row.length > 1 && phrases < row.length / 2) return undefined;
  const gap = gapBetween(above, row);
  const goesOn = row.every((cell, index) => {
    const owner = owners[index] as Stack;
    const [start, last, line] = [owner.lines[0], owner.lines.at(-1), cell.lines[0]] as [Fragment, Fragment, Fragment];
    const size = heightOf(line);
    if (line.top - last.bottom > 0.5 * size || isFigure(line.text) || isFigure(last.text)) return false;
    if (line.top < last.top) return false;
    if (startsMidSentence(line.text) && !startsMidSentence(start.text)) return true;
    if (row.length === above.length || above.length < 2) return false;
    // It starts beside the other cells, which are centred on the two lines.
    if (gap < -0.3 * size && gap < usualGap - 0.3 * size) return true;
    const room = widthOf(columns.find((column) => overlapX(column, last) > 0) ?? last);
    const isWrapped = room > MIN_WRAPPING_WIDTH * size && !startsAfresh(last, line, room + size);
    return isWrapped && gap < usualGap - 0.15 * size;
  });
  return goesOn ? owners : undefined;
}

/**
 * Some files draw a table line by line, so that the second lines of a row's cells look like a row of their own.
 * This folds such a row into the one above. `next` is what follows the table, and is taken only if it folds.
 */
export function foldedRows(rows: Row[], next: Row | undefined, columns: Box[]): { rows: Row[]; takesNext: boolean } {
  const fullest = Math.max(...rows.map((row) => row.length));
  const gaps = rows.flatMap((row, index) =>
    index > 0 && row.length === fullest ? gapBetween(rows[index - 1] as Row, row) : [],
  );
  const usualGap = gaps.length > 0 ? median(gaps) : -Infinity;
  const folded: Row[] = [];
  const fold = (row: Row): boolean => {
    const above = folded.at(-1) ?? [];
    const owners = continued(above, row, columns, usualGap);
    const withRest = (cell: Stack) => stackOf([...cell.lines, ...(row[owners?.indexOf(cell) ?? -1]?.lines ?? [])]);
    if (owners) folded[folded.length - 1] = above.map(withRest);
    return owners !== undefined;
  };
  for (const row of rows) if (!fold(row)) folded.push(row);
  return { rows: folded, takesNext: next?.every(({ lines }) => lines.length <= 2) === true && fold(next) };
}
