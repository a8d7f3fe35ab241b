import { itemAt } from "../../../core/collections.js";
import { isCaption } from "../../../documents/captions.js";
import type { Span } from "../../../documents/document.js";
import { looksLikeHeading, MARKDOWN_HEADING } from "../../../documents/headings.js";
import type { Chunk } from "../../../retrieval/corpus.js";
import type { DocumentIndex } from "../../../retrieval/document-index.js";
import { sentenceSpans, widthOf } from "../../../text/sentences.js";
import { unitsOf } from "../../../text/words.js";
import type { Excerpt } from "./candidate.js";
import { nameOf } from "./naming.js";

/** How much a question is written on. Widths are in columns, of which a Chinese character takes two. */
export interface Cut {
  /** An excerpt grows until it is this wide. */
  least: number;
  /** It ends only where a paragraph or a row does. */
  paragraphs: boolean;
}

/** A sentence that leans on the one before it stays with it, up to this width. */
const WIDEST_RUN = 450;
const FEWEST_WORDS = 3;

const LEANS_BACK =
  /^(?:(?:It|Its|He|She|They|His|Her|Their|This|These|That|Those|Such|However|Thus|Therefore|Nó|Họ|Ông|Bà|Đây|Điều này|Tuy nhiên)[\s,]|[他她它其該该此這这]|因此|然而|但)/u;
const TABLE_ROW = /\S\t|^\s*\|/;
/** A table's rule, a line of a table of contents, a fence. */
const FURNITURE = /^[\s|:=*_-]*$|(?:\. ?){4}\.\s*\d+$|^```/;

/** A sentence, a heading or a table's row, with the heading and the table's header that it stands under. */
export interface Line extends Span, Pick<Excerpt, "heading" | "header"> {
  text: string;
  /** It is itself a heading or a table's header. */
  introduces: boolean;
  opensParagraph: boolean;
}

/** A chunk's text may start with its table's header, which lies outside its offsets. */
const stretchOf = ({ text, start, end }: Chunk) => text.slice(text.length - (end - start));

function isHeading(text: string, { start, end }: Span): boolean {
  const line = text.slice(start, end);
  if (MARKDOWN_HEADING.test(line)) return true;
  const standsApart =
    /(?:^|\n\s{0,8}\n)\s{0,8}$/.test(text.slice(Math.max(0, start - 8), start)) && /^\s*\n/.test(text.slice(end));
  // "Price: 40" is a fact to ask about.
  return standsApart && looksLikeHeading(line) && !isCaption(line) && !/[:：]/.test(line);
}

/** Sentences, but a table's row is one whatever stops it holds. */
function unitsIn(text: string): Span[] {
  const rows = [...text.matchAll(/.+/g)]
    .filter(([line]) => TABLE_ROW.test(line))
    .map(({ 0: line, index: start }) => ({ start, end: start + line.length }));
  const prose = sentenceSpans(text).filter(({ start }) => !rows.some((row) => row.start <= start && start < row.end));
  return [...prose, ...rows].sort((a, b) => a.start - b.start);
}

/** The offsets are into the excerpt's text. */
export function linesOf({ text: whole, heading, header }: Excerpt): Line[] {
  const units = unitsIn(whole);
  return units.flatMap((span, at) => {
    const text = whole.slice(span.start, span.end);
    if (FURNITURE.test(text)) return [];
    const [isRow, isTitle] = [TABLE_ROW.test(text), isHeading(whole, span)];
    const opensTable = isRow && header === undefined && at < units.length - 1;
    if (isTitle) heading = text.replace(/^#+\s*/, "");
    if (isTitle || !isRow) header = undefined;
    const opensParagraph = whole.slice(units[at - 1]?.end, span.start).includes("\n");
    const line = { ...span, text, heading, header, introduces: isTitle || opensTable, opensParagraph };
    if (opensTable) header = text;
    return [line];
  });
}

/** The lines of each excerpt, numbered through from 1, for a model to cite. */
export function numberedLines(excerpts: readonly Excerpt[]) {
  let count = 0;
  return excerpts.map((excerpt) => ({
    excerpt,
    lines: linesOf(excerpt).map((line) => ({ ...line, number: ++count })),
  }));
}

/** The part of an excerpt from the first of these lines to the last. */
export function spanning(excerpt: Excerpt, lines: readonly Line[]): Excerpt {
  const [{ start, heading, header }, { end }] = [itemAt(lines, 0), itemAt(lines, lines.length - 1)];
  return {
    ...excerpt,
    start: excerpt.start + start,
    end: excerpt.start + end,
    text: excerpt.text.slice(start, end),
    heading: heading === excerpt.name ? undefined : heading,
    header,
  };
}

function runsOf(lines: readonly Line[], { least, paragraphs }: Cut): Line[][] {
  const runs: Line[][] = [];
  for (const [at, line] of lines.entries()) {
    if (line.introduces) continue;
    const [run, before] = [runs.at(-1) ?? [], lines[at - 1]];
    const width = widthOf(run.map(({ text }) => text).join(" "));
    const leans = LEANS_BACK.test(line.text) && width + widthOf(line.text) <= WIDEST_RUN;
    const joins = width < least || (paragraphs ? !line.opensParagraph : leans);
    if (before && !before.introduces && before.header === line.header && joins) run.push(line);
    else runs.push([line]);
  }
  return runs;
}

function wholeChunk(index: DocumentIndex, id: number): Excerpt {
  const chunk = index.chunk(id);
  const { source, hash, page, slide, sheet, start, end } = chunk;
  const [text, name] = [stretchOf(chunk), nameOf(index, index.documentOf(id))];
  const header = chunk.text.slice(0, chunk.text.length - text.length).trimEnd() || undefined;
  const heading = chunk.headings.at(-1);
  return { source, hash, page, slide, sheet, start, end, text, name, heading, header, chunk: id };
}

/** The stretches of one chunk that a question can be written on: without a cut, the chunk as a whole. */
export function excerptsOf(index: DocumentIndex, chunkId: number, cut?: Cut): Excerpt[] {
  const whole = wholeChunk(index, chunkId);
  const excerpts = cut ? runsOf(linesOf(whole), cut).map((run) => spanning(whole, run)) : [whole];
  return excerpts.filter((one) => unitsOf(one.text).length >= FEWEST_WORDS && linesOf(one).length > 0);
}

/** The next chunk, if the excerpt's last section goes on there. */
export function sequelOf(index: DocumentIndex, { chunk }: Excerpt): Excerpt[] {
  const { firstChunk, chunkCount } = index.documentOf(chunk);
  if (chunk + 1 === firstChunk + chunkCount) return [];
  return excerptsOf(index, chunk + 1).filter((next) => !linesOf(next)[0]?.introduces);
}
