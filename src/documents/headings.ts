// Most formats do not say which lines are headings, so they are known by how they stand in the text.

import { itemAt } from "../core/collections.js";
import { widthOf } from "../text/sentences.js";
import { isCaption, isCredit } from "./captions.js";
import type { Document, Span } from "./document.js";
import { FENCE } from "./plain-text.js";

/** In columns, of which a Chinese character takes two. */
const WIDEST_LINE = 100;
/** More short lines in a row are a list or a table of contents. */
const MOST_LINES = 4;

/** Markdown's levels are 1 to 6. A heading that opens a page stands over those further down on it. */
const LEVEL = { opensPage: 7, plain: 8, caption: 9 };

/** In characters. What is only taken for a heading may be a label in a chart, and must not stand over the rest of a book. */
const PLAIN_REACH = 5000;

export const MARKDOWN_HEADING = /^(#{1,6})[ \t]+(?=\S)/;
const ENDS_PLAINLY = /[\p{L}\p{N}\p{M})）》」]$/u;
const IS_ROW_OR_ITEM = /[\t|，。；]|^[-*•·]/;

interface Heading {
  start: number;
  text: string;
  level: number;
  /** Where it lapses, unless a later heading ends it sooner. */
  end: number;
}

export const looksLikeHeading = (line: string) =>
  widthOf(line) <= WIDEST_LINE && ENDS_PLAINLY.test(line) && /\p{L}/u.test(line) && !IS_ROW_OR_ITEM.test(line);

function markedHeadings(text: string): Heading[] {
  const headings: Heading[] = [];
  let inCode = false;
  for (const { 0: line, index: start } of text.matchAll(/.+/g)) {
    if (FENCE.test(line)) inCode = !inCode;
    const marks = inCode ? null : MARKDOWN_HEADING.exec(line);
    if (!marks?.[1] || widthOf(line) > 2 * WIDEST_LINE) continue;
    headings.push({ start, text: line.slice(marks[0].length).trim(), level: marks[1].length, end: Infinity });
  }
  return headings;
}

/** Short paragraphs that are no sentences. Those that follow each other are one heading. A caption heads only its table. */
function* plainHeadings({ text, tables }: Document, part: Document["parts"][number]): Generator<Heading> {
  const isPaged = (part.page ?? part.slide ?? part.sheet) !== undefined;
  let [start, run] = [part.start, [] as string[]];
  function* finish() {
    const level = isPaged && start === part.start ? LEVEL.opensPage : LEVEL.plain;
    if (run.length > 0) yield { start, text: run.slice(0, MOST_LINES).join(" "), level, end: start + PLAIN_REACH };
    run = [];
  }
  let from = part.start;
  for (const paragraph of text.slice(part.start, part.end).split("\n\n")) {
    const lines = paragraph.split("\n", MOST_LINES + 1).map((line) => line.trim());
    if (isCaption(itemAt(lines, 0))) {
      yield* finish();
      const table = tables.find((table) => table.start > from && table.start < part.end);
      const between = text.slice(from + paragraph.length, table?.start ?? from).trim();
      // Only its unit, or the rest of its title, parts a caption from its table.
      const isNext =
        table &&
        !between.includes("\n") &&
        (!between || isCredit(between) || (looksLikeHeading(between) && !isCaption(between)));
      if (isNext && !isCredit(paragraph))
        yield { start: from, text: lines.join(" "), level: LEVEL.caption, end: table.end };
    } else if (lines.length <= MOST_LINES && !/^\p{Ll}/u.test(paragraph) && lines.every(looksLikeHeading)) {
      if (run.length === 0) start = from;
      run.push(...lines);
    } else yield* finish();
    from += paragraph.length + 2;
  }
  yield* finish();
}

/** In order. Where a text marks its headings as Markdown does, it has no others. */
function headingsOf(document: Document): Heading[] {
  const { text, parts } = document;
  const marked = parts.length === 1 ? markedHeadings(text) : [];
  return marked.length > 0 ? marked : parts.flatMap((part) => [...plainHeadings(document, part)]);
}

/** The headings that each stretch starts under, outermost first. The stretches are in order. */
export function headingsOver(document: Document, stretches: readonly Span[]): string[][] {
  const headings = headingsOf(document);
  let [next, open] = [0, [] as Heading[]];
  return stretches.map(({ start }) => {
    for (let heading = headings[next]; heading && heading.start <= start; heading = headings[++next]) {
      const { level } = heading;
      open = [...open.filter((outer) => outer.level < level), heading];
    }
    open = open.filter(({ end }) => start <= end);
    return open.map(({ text }) => text);
  });
}
