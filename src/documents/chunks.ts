import { itemAt } from "../core/collections.js";
import { sentenceSpans, trimmedSpan } from "../text/sentences.js";
import type { Document, Place, Span } from "./document.js";

/** A header is repeated in every chunk of its table, so a freak one is cut. Its own chunk still has it whole. */
const LONGEST_HEADER = 2000;

/** A stretch of a document. The offsets are into the document's text. */
export interface DocumentChunk extends Span, Place {
  /** The stretch, under its table's header if it starts among the rows. */
  text: string;
}

/** What is never cut: a sentence, a row, or a piece of one that is longer than a chunk. */
interface Unit extends Span {
  /** What a chunk that starts here must show first. */
  header: string;
}

/** How much of the document fits under a header. A wide header takes at most half, and the chunk runs over. */
const roomUnder = (header: string, size: number) => Math.max(size - header.length, Math.ceil(size / 2));

/** Up to the last end of a clause or, failing that, of a word. */
const UP_TO_PAUSE = /^(?:.*(?:[，、；：\t]|[,;:](?=\s))|.*\s)/s;
const MID_CHARACTER = /^(?:\p{M}|\u200d|[\udc00-\udfff])/u;

/** The best place to cut in the second half of the `room` after `start`. */
function cutWithin(text: string, start: number, room: number): number {
  const middle = start + Math.ceil(room / 2);
  const half = text.slice(middle, start + room);
  const before = UP_TO_PAUSE.exec(half);
  if (before) return middle + before[0].length;
  let cut = start + room;
  while (cut > middle && MID_CHARACTER.test(text.charAt(cut))) cut--;
  return /[\udc00-\udfff]/.test(text.charAt(cut)) ? cut + 1 : cut;
}

/** The sentences of a stretch, with any that is longer than `room` in pieces. */
function* sentencesOf(text: string, { start, end }: Span, room: number): Generator<Span> {
  for (const sentence of sentenceSpans(text.slice(start, end))) {
    let from = start + sentence.start;
    const to = start + sentence.end;
    while (to - from > room) {
      const cut = cutWithin(text, from, room);
      yield* trimmedSpan(text, from, cut);
      from = cut;
    }
    yield* trimmedSpan(text, from, to);
  }
}

function* rowsOf(text: string, table: Document["tables"][number], size: number): Generator<Unit> {
  for (const { 0: line, index } of text.slice(table.start, table.end).matchAll(/[^\n]+/g)) {
    const header = index === 0 ? "" : `${table.header.slice(0, LONGEST_HEADER)}\n`;
    // Tabs at the start of a row are its empty cells, which keep the rest under their columns.
    const row = { start: table.start + index, end: table.start + index + line.length };
    const room = roomUnder(header, size);
    if (line.trim() === "") continue;
    for (const span of line.length <= room ? [row] : sentencesOf(text, row, room)) yield { ...span, header };
  }
}

function* unitsIn({ text, tables }: Document, part: Span, size: number): Generator<Unit> {
  function* prose(start: number, end: number) {
    for (const span of sentencesOf(text, { start, end }, size)) yield { ...span, header: "" };
  }
  let from = part.start;
  for (const table of tables) {
    if (table.start < from || table.start >= part.end) continue;
    yield* prose(from, table.start);
    yield* rowsOf(text, table, size);
    from = table.end;
  }
  yield* prose(from, part.end);
}

/** A heading, a caption or a lead-in, which belongs with what follows it. */
const INTRODUCES = /[\p{L}\p{N}\p{M}:：]$/u;
const LONGEST_HEADING = 80;

/** The last unit of the chunk that starts at `first`: the end of a paragraph, if one lies in its second half. */
function lastUnitOf(text: string, units: readonly Unit[], first: number, size: number): number {
  const { start, header } = itemAt(units, first);
  const room = roomUnder(header, size);
  let paragraphEnd: number | undefined;
  for (let last = first; last < units.length - 1; last++) {
    const [unit, next] = [itemAt(units, last), itemAt(units, last + 1)];
    if (unit.end - start >= room / 2 && /\n\s*\n/.test(text.slice(unit.end, next.start))) {
      const short = unit.header === "" && unit.end - unit.start <= LONGEST_HEADING;
      if (!(short && INTRODUCES.test(text.slice(unit.start, unit.end)))) paragraphEnd = last;
    }
    if (next.end - start > room) return paragraphEnd ?? last;
  }
  return units.length - 1;
}

/**
 * Chunks of at most `size` characters that end where a sentence or a row does, and stay on one page, slide or sheet.
 * They do not overlap, and only white space lies between them.
 */
export function chunksOf(document: Document, size: number): DocumentChunk[] {
  const chunks: DocumentChunk[] = [];
  for (const part of document.parts) {
    const units = [...unitsIn(document, part, size)];
    for (let first = 0; first < units.length; ) {
      const last = lastUnitOf(document.text, units, first, size);
      const { start, header } = itemAt(units, first);
      const { end } = itemAt(units, last);
      chunks.push({ ...part, start, end, text: header + document.text.slice(start, end) });
      first = last + 1;
    }
  }
  return chunks;
}
