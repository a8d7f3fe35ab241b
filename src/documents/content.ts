import { filledCount, findHeader, isFilled } from "../files/table.js";
import { cleanText, unwrapped } from "./characters.js";
import type { Document, Place } from "./document.js";

/** The first row is the header. */
export type Table = string[][];

/** A paragraph or a table. */
export type Block = string | Table;

export interface Section extends Place {
  blocks: Block[];
  /** What stands before it in place of a blank line, when it starts in the middle of a sentence. */
  joint?: string;
}

/** What the reader of a format returns. */
export interface Content {
  sections: Section[];
  title?: string;
  warnings?: string[];
}

/** The indentation of its first line stays. */
const paragraphText = (paragraph: string) =>
  cleanText(paragraph)
    .trimEnd()
    .replace(/^\s*\n/, "");

const rowText = (cells: string[]) =>
  cells
    .map((cell) => unwrapped(cleanText(cell)))
    .join("\t")
    .trimEnd();

/** A grid without its empty rows and columns. Titles above its header become paragraphs, as does a lone column. */
export function tableBlocks(grid: string[][]): Block[] {
  const rows = grid.filter((cells) => cells.some(isFilled));
  const titles = rows.splice(0, titleCount(rows)).map((cells) => cells.filter(isFilled).join(" "));
  const used = new Set<number>();
  for (const cells of rows) for (const [column, cell] of cells.entries()) if (isFilled(cell)) used.add(column);
  if (used.size < 2) return [...titles, ...rows.map((cells) => cells.join(""))];
  return [...titles, rows.map((cells) => cells.filter((_, column) => used.has(column)))];
}

/** A title is a row of one cell, or a row that names groups of the columns under it. */
function titleCount(rows: string[][]): number {
  const { index } = findHeader(rows);
  const lastTitle = rows.slice(0, index).findLastIndex((cells) => filledCount(cells) === 1);
  const [first = [], second = [], third] = rows.slice(lastTitle + 1, lastTitle + 4);
  // An empty corner is no gap: many headers have one.
  const hasGaps = filledCount(first.slice(1)) < second.length - 1;
  const namesGroups = hasGaps && third && second.slice(1).every((cell) => /^\p{L}/u.test(cell));
  return lastTitle + (namesGroups ? 2 : 1);
}

/** A cell of a table that has merged cells. */
export interface SpanningCell {
  blocks: Block[];
  columns?: number;
  /** It is the lower part of the cell above it. */
  continues?: boolean;
}

/** The most rows or columns that one cell is taken to cover. */
export const MAX_SPAN = 100;

const blockText = (block: Block) => (typeof block === "string" ? block : block.flat().join(" "));

/** A cell that holds a whole text or a long table is a part of a page's layout. */
const holdsPage = ({ blocks }: SpanningCell) =>
  blocks.length > 20 || blocks.some((block) => typeof block !== "string" && block.length > 5);

/** A cell merged downwards is repeated in each of its rows. A table that only lays out a page gives its contents. */
export function spanningTableBlocks(rows: SpanningCell[][]): Block[] {
  const isLayout = rows.length < 2 || rows.every((cells) => cells.length < 2) || rows.flat().some(holdsPage);
  if (isLayout) return rows.flat().flatMap(({ blocks }) => blocks);
  const grid: string[][] = [];
  for (const cells of rows) {
    const row: string[] = [];
    for (const { blocks, columns = 1, continues } of cells) {
      row.push(continues ? (grid.at(-1)?.[row.length] ?? "") : blocks.map(blockText).join(" "));
      for (let span = 1; span < Math.min(columns, MAX_SPAN); span++) row.push("");
    }
    grid.push(row);
  }
  return tableBlocks(grid);
}

/** Lays the blocks out as one text. Each is cleaned before it is placed, so the offsets hold. */
export function documentOf(source: string, hash: string, { sections, title, warnings = [] }: Content): Document {
  const document: Document = { source, hash, text: "", parts: [], tables: [], warnings };
  for (const { blocks, joint = "\n\n", ...place } of sections) {
    let sectionStart: number | undefined;
    for (const block of blocks) {
      const lines = typeof block === "string" ? [paragraphText(block)] : block.map(rowText);
      const [header, ...rows] = lines.filter(Boolean);
      if (header === undefined) continue;
      if (document.text) document.text += sectionStart === undefined ? joint : "\n\n";
      const start = document.text.length;
      sectionStart ??= start;
      document.text += [header, ...rows].join("\n");
      if (rows.length > 0) document.tables.push({ start, end: document.text.length, header });
    }
    if (sectionStart !== undefined) document.parts.push({ start: sectionStart, end: document.text.length, ...place });
  }
  if (title?.trim()) document.title = unwrapped(cleanText(title));
  return document;
}
