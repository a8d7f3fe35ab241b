import { groupBy, itemAt } from "../../core/collections.js";
import { getOrInsert } from "../../core/memo.js";
import {
  type Box,
  boundsOf,
  type Fragment,
  heightOf,
  onOneLine,
  overlapY,
  type Row,
  type Stack,
  stackOf,
  widthOf,
} from "./geometry.js";
import { type Grid, gridsOf } from "./grids.js";
import { isFigure, startsAfresh, startsMidSentence } from "./wrapping.js";

const LEAST_LISTED_WORDS = 3;
/** A ruled area with more lines than this frames part of a page, and is no cell. */
const MAX_CELL_LINES = { walled: 60, open: 10 };

/** How many times the lines of a row's cells may start anew side by side. */
const MOST_STARTS = { header: 3, cell: 2 };
/** In points. It keeps a cell clear of the next column. */
const INSET = 1;
/** In points. */
const MIN_COLUMN_WIDTH = 10;

const middleX = (box: Box) => (box.left + box.right) / 2;
const middleY = (box: Box) => (box.top + box.bottom) / 2;
const holds = (box: Box, x: number, y: number) => box.left < x && x < box.right && box.top < y && y < box.bottom;

/** The grid's ruled areas that hold text. */
function areasOf(grid: Grid, fragments: Fragment[]): Stack[] {
  const firstLevel = middleY(itemAt(grid.floors, 0));
  const areasByTop = new Map<number, Stack[]>();
  for (const fragment of fragments) {
    const [x, y] = [middleX(fragment), middleY(fragment)];
    let { left, right, bottom } = grid;
    let top = y > firstLevel ? firstLevel : grid.top;
    for (const floor of grid.floors) {
      if (x < floor.left || floor.right < x) continue;
      if (floor.top < y) top = middleY(floor);
      else bottom = Math.min(bottom, middleY(floor));
    }
    for (const wall of grid.walls) {
      if (y < wall.top || wall.bottom < y) continue;
      if (wall.left < x) left = middleX(wall);
      else right = Math.min(right, middleX(wall));
    }
    const beside = getOrInsert(areasByTop, top, () => []);
    const area = beside.find((other) => other.left === left && other.right === right);
    if (area) area.lines.push(fragment);
    else beside.push({ left, top, right, bottom, lines: [fragment] });
  }
  return [...areasByTop.values()].flat();
}

/** An area that spans rows holds one text, or a label for each row where the rules stop short of its column. */
function cutAtRows(area: Stack, levels: number[], all: Fragment[]): Stack[] {
  if (area.lines.length === 1) return [area];
  const levelOf = (box: Box) => levels.findLast((level) => level < middleY(box)) ?? area.top;
  const filledRows = new Set(area.lines.map(levelOf)).size;
  const spannedRows = levels.filter((level) => area.top <= level && level < area.bottom).length;
  if (filledRows === 1 || filledRows <= spannedRows / 2) return [area];
  const standsInRow = (line: Fragment) =>
    all.some((other) => other !== line && Math.abs(other.bottom - line.bottom) < 1);
  // A label that is set vertically has short lines, which can be level with the rows by chance.
  const isWide = area.lines.some((line) => widthOf(line) > 4 * heightOf(line));
  const areLabels = isWide && filledRows > 2 && area.lines.every(standsInRow);
  const startsRow = (above: Fragment, line: Fragment) =>
    levelOf(line) > levelOf(above) &&
    (startsAfresh(above, line, widthOf(area)) || (areLabels && !startsMidSentence(line.text)));
  const texts: Fragment[][] = [];
  for (const line of area.lines) {
    const above = texts.at(-1)?.at(-1);
    if (above && !startsRow(above, line)) texts.at(-1)?.push(line);
    else texts.push([line]);
  }
  return texts.length === 1 ? [area] : texts.map((lines) => ({ ...area, top: levelOf(itemAt(lines, 0)), lines }));
}

/** Parts an area where white space runs through it from top to bottom. */
function cutAtGaps(area: Stack): Stack[] {
  const columns: Box[] = [];
  for (const line of area.lines.toSorted((a, b) => a.left - b.left)) {
    const last = columns.at(-1);
    if (last && line.left < last.right) last.right = Math.max(last.right, line.right);
    else columns.push(boundsOf([line]));
  }
  return columns.map((box) =>
    stackOf(area.lines.filter(({ left }) => box.left <= left && (left < box.right || left === box.left))),
  );
}

const pairsOf = ({ lines }: Stack) => lines.slice(1).map((line, index) => [itemAt(lines, index), line] as const);

/** The lines of a cell that could each start a row, but for its first. */
const laterStarts = (cell: Stack, room: number) =>
  pairsOf(cell).flatMap(([above, line]) => (!onOneLine(above, line) && startsAfresh(above, line, room) ? [line] : []));

/** Many tables are ruled only under the header and between groups of rows. Then several cells start anew at one height. */
function holdsSeveralRows(cells: Stack[], rooms: number[], mostStarts: number): boolean {
  const starts = cells.map((cell, index) => laterStarts(cell, itemAt(rooms, index)));
  const isShared = (line: Fragment, own: number) =>
    starts.some((others, index) => index !== own && others.some((other) => onOneLine(line, other)));
  return cells.some((cell, index) => {
    const own = itemAt(starts, index);
    const figures = cell.lines.filter(({ text }) => isFigure(text));
    const standsInRow = (line: Fragment) =>
      cells.some((other) => other !== cell && other.lines.slice(1).some((beside) => onOneLine(line, beside)));
    const hasRowOfFigures = own.some(
      (line) => isFigure(line.text) && figures.some(({ bottom }) => bottom < middleY(line)) && standsInRow(line),
    );
    return hasRowOfFigures || (index < 2 && own.filter((line) => isShared(line, index)).length > mostStarts);
  });
}

/** A column of single words, each with a line beside it in every other column, is no wrapped text, whatever its case. */
function listsWords([first, ...others]: Stack[]): boolean {
  if (!first || others.length === 0 || first.lines.length < LEAST_LISTED_WORDS) return false;
  const startsRow = (line: Fragment) => others.every(({ lines }) => lines.some((beside) => onOneLine(line, beside)));
  return first.lines.every((line) => /^[!-~]+$/.test(line.text) && startsRow(line));
}

/** Where there are walls, white space parts only figures: words are spread by justifying. */
function cellsIn(area: Stack, isWalled: boolean): Stack[] {
  if (isWalled && area.lines.length === 1) return [area];
  const parts = cutAtGaps(area);
  return isWalled && parts.filter(({ lines }) => lines.some(({ text }) => isFigure(text))).length < 2 ? [area] : parts;
}

/** Whether the cells between two level lines are one row, though some have several lines. */
function areOneRow(cells: Stack[], grid: Grid, isWalled: boolean, isFirst: boolean): boolean {
  if (cells.some(({ lines }) => lines.length > MAX_CELL_LINES[isWalled ? "walled" : "open"])) return false;
  // Under a heading of several columns, the white space between them does not run through.
  const areColumns = (a: Fragment, b: Fragment) =>
    a !== b && onOneLine(a, b) && (!isWalled || (isFigure(a.text) && isFigure(b.text)));
  if (cells.some(({ lines }) => lines.some((a) => lines.some((b) => areColumns(a, b))))) return false;
  const rooms = cells.map(
    (cell, index) => (isWalled ? cell.right : (cells[index + 1]?.left ?? grid.right)) - cell.left,
  );
  const loneFigure = cells.find(({ lines }) => lines.length === 1 && isFigure(itemAt(lines, 0).text));
  if (loneFigure && !isWalled) {
    // The figure's own label starts beside it, under a title or the name of a group.
    if (laterStarts(itemAt(cells, 0), itemAt(rooms, 0)).some((line) => onOneLine(line, loneFigure))) return false;
  }
  if (!isWalled && listsWords(cells)) return false;
  const mostStarts = isFirst ? MOST_STARTS.header : isWalled || loneFigure ? MOST_STARTS.cell : 0;
  return !holdsSeveralRows(cells, rooms, mostStarts);
}

/** The areas between the level lines `top` and `bottom` as a row, if they are one. */
function rowOf(areas: Stack[], grid: Grid, top: number, bottom: number, isFirst: boolean): Row | undefined {
  const isWalled = areas.some((area) => widthOf(area) < widthOf(grid) - MIN_COLUMN_WIDTH);
  const cells = areas.sort((a, b) => a.left - b.left).flatMap((area) => cellsIn(area, isWalled));
  if (cells.some((cell, index) => cell.right > (cells[index + 1]?.left ?? Infinity))) return undefined;
  if (!isWalled) {
    const tallest = cells.reduce((a, b) => (heightOf(b) > heightOf(a) ? b : a));
    if (cells.length < 2 || cells.some((cell) => overlapY(cell, tallest) <= 0)) return undefined;
  }
  if (cells.some(({ lines }) => lines.length > 1) && !areOneRow(cells, grid, isWalled, isFirst)) return undefined;
  return cells.map(({ left, right, lines }) => ({
    left: left + INSET,
    top,
    right: right - INSET,
    bottom,
    lines,
    grid,
  }));
}

/** The grid's rows, in runs that follow each other. No row holds any of `foreign`. */
function runsIn(grid: Grid, fragments: Fragment[], foreign: Set<Fragment>): Row[][] {
  const levels = [...new Set(grid.floors.map(middleY))];
  const cells = areasOf(grid, fragments).flatMap((area) => cutAtRows(area, levels, fragments));
  const bands = [...groupBy(cells, ({ top }) => top)].sort(([a], [b]) => a - b);
  const runs: Row[][] = [[]];
  for (const [index, [top, areas]] of bands.entries()) {
    const bottom = levels.find((level) => level > top) ?? grid.bottom;
    const row = areas.some(({ lines }) => lines.some((line) => foreign.has(line)))
      ? undefined
      : rowOf(areas, grid, top, bottom, index === 0);
    if (row) runs.at(-1)?.push(row);
    else runs.push([]);
  }
  return runs.filter((run) => run.some((row) => row.length > 1) && bands.length > 1);
}

/**
 * The rows that a page's rules mark out, in runs that follow each other. Rules show which lines make one cell, where
 * neither spacing nor the order of drawing can.
 */
export function ruledRowsOf(fragments: Fragment[], rules: Box[]): Row[][] {
  const taken = new Set<Fragment>();
  // A table inside another's cell comes first.
  const grids = gridsOf(rules).sort((a, b) => widthOf(a) * heightOf(a) - widthOf(b) * heightOf(b));
  return grids.flatMap((grid) => {
    const areInside = fragments.map((box) => holds(grid, middleX(box), middleY(box)));
    const isDrawnOn = (fragment: Fragment, at: number) =>
      areInside[at] === false && onOneLine(itemAt(fragments, at), fragment);
    // A line that is drawn on past the grid's side is a row of something wider.
    const foreign = fragments.filter(
      (fragment, at) =>
        areInside[at] && (taken.has(fragment) || isDrawnOn(fragment, at - 1) || isDrawnOn(fragment, at + 1)),
    );
    const runs = runsIn(
      grid,
      fragments.filter((_, at) => areInside[at]),
      new Set(foreign),
    );
    for (const { lines } of runs.flat(2)) for (const line of lines) taken.add(line);
    return runs;
  });
}
