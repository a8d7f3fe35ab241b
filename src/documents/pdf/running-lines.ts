import { groupBy, itemAt, median } from "../../core/collections.js";
import { type Box, boundsOf, type Fragment, heightOf, onOneLine, overlapX, type Page, widthOf } from "./geometry.js";
import { stampsOf } from "./stamps.js";
import { heldUpright } from "./turning.js";
import { startsMidSentence } from "./wrapping.js";

/** The parts of a page's height in which a header or a footer can stand. */
const MARGINS = { top: 0.13, bottom: 0.2 };
/** In points. Small pages keep the margins of large ones. */
const MIN_MARGIN = 100;
/** In points. Only a printer's or browser's stamp stands this near the edge. */
const STAMP_MARGIN = 32;
const MAX_RUNNING_LINES = 3;
const PAGE_NUMBER =
  /^[-–—\s]*(?:(?:page|trang|p\.|第)\s*)?(?:\d{1,3}|[ivx]{1,6})(?:\s*[頁页])?(?:\s*(?:of|\/|／|(?:[，,]\s*)?共)\s*\d{1,4}(?:\s*[頁页])?)?[-–—\s]*$/i;

/** Of the pages before the first chapter. */
const ROMAN_NUMBER = /^[ivxl]{1,7}$/;

/** Sentences, and headings such as "Step 3", can count along with the pages by chance. */
const NUMBERED_CONTENT =
  /\p{L}[.!?。！？]$|^(chapter|section|part|step|question|lesson|article|day|week|exercise|invoice(?: number| no\.?)?:?|ngày|chương|điều|bài|câu|phần)\s*\d+\b[^\d]*$|^第\s*\d+\s*[^\s\d頁页/][^\d]*$/iu;

/** The fragments at one height near a page's edge. */
interface Band extends Box {
  page: number;
  fragments: Fragment[];
  /** What it would share with its like on other pages. */
  keys: string[];
}

/** Its text, and its text with each number in turn taken as one that counts the pages. */
function keysOf(fragments: Fragment[], page: number): string[] {
  // Sorted, since left and right pages mirror each other.
  const texts = fragments.map(({ text }) => text.replace(/\s+/g, "").replace(ROMAN_NUMBER, "i"));
  const text = texts.toSorted().join("|");
  const mayCount = fragments.length > 1 || !NUMBERED_CONTENT.test(fragments[0]?.text ?? "");
  const counted = [...text.matchAll(/\d+/g)]
    .filter(([digits]) => mayCount && Number(digits) <= page + 2)
    .map(
      ({ 0: digits, index }) => `${text.slice(0, index)}#${Number(digits) - page}#${text.slice(index + digits.length)}`,
    );
  // A chapter's title changes, but the page number at one end of its line goes on counting.
  const numbers = [texts[0], texts.at(-1)].filter((end) => /^\d+$/.test(end ?? ""));
  return [...new Set([text, ...counted, ...numbers.map((digits) => `#${Number(digits) - page}`)])];
}

/** From the edge inwards, with one band more than could be running. */
function bandsOf({ fragments, height }: Page, page: number, edge: "top" | "bottom"): Band[] {
  const depthOf = (box: Box) => (edge === "top" ? box.top : height - box.bottom);
  const groups: Fragment[][] = [];
  for (const fragment of fragments.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    const group = groups.at(-1);
    if (group?.[0] && onOneLine(group[0], fragment) && heightOf(fragment) < 3 * heightOf(group[0]))
      group.push(fragment);
    else if (groups.length > MAX_RUNNING_LINES) break;
    else groups.push([fragment]);
  }
  return groups.map((group) => {
    group.sort((a, b) => a.left - b.left);
    return { ...boundsOf(group), page, fragments: group, keys: keysOf(group, page) };
  });
}

const gapBetween = (a: Box, b: Box | undefined) => (b ? Math.max(a.top - b.bottom, b.top - a.bottom) : Infinity);

/** A table's header is repeated at the top of each page too, but the next line has its columns. */
function isTableRow(band: Band, next: Band | undefined, drawn: Fragment[]): boolean {
  if (!next || gapBetween(band, next) > 1.5 * heightOf(band)) return false;
  // Under a header of two parts, two columns of text would match too, but they are drawn far apart.
  const positions = next.fragments.map((fragment) => drawn.indexOf(fragment));
  if (Math.max(...positions) - Math.min(...positions) > 6 * positions.length) return false;
  if (next.fragments.length === band.fragments.length && band.fragments.length > 2) return true;
  const matched = band.fragments.map((cell) => next.fragments.findIndex((other) => overlapX(cell, other) > 0));
  return new Set(matched.filter((index) => index >= 0)).size >= Math.max(2, band.fragments.length - 1);
}

/** Whether the band is one line that goes on with the sentence just above it. */
function endsParagraph({ fragments: [line, other] }: Band, above: Band | undefined): boolean {
  if (!line || other || !startsMidSentence(line.text) || !line.text.includes(" ")) return false;
  const isOver = (box: Box) => Math.abs(box.left - line.left) < 1 && line.top - box.bottom < heightOf(line) / 2;
  return above?.fragments.some(isOver) === true;
}

/** What is known for a running line without a second page: a page number, or the time of printing. */
function showsItself({ fragments, page }: Band, depth: number): boolean {
  const isAlone = fragments.length === 1;
  return fragments.some(({ text }) => {
    if (depth < STAMP_MARGIN && /\d:\d\d/.test(text)) return true;
    return PAGE_NUMBER.test(text) && (isAlone || !/^\w+$/.test(text) || (page > 1 && text === String(page)));
  });
}

function runningAt(pages: Page[], edge: "top" | "bottom", bodySize: number): Band[] {
  const bandsByPage = pages.map((page, index) => bandsOf(page, index + 1, edge));
  const placed = bandsByPage.flat().flatMap((band) => band.keys.map((key) => ({ key, band })));
  const byKey = groupBy(placed, ({ key }) => key);
  const depthOf = (band: Band) => (edge === "top" ? band.bottom : (pages[band.page - 1]?.height ?? 0) - band.top);
  const level = (a: Band, b: Band) => Math.abs(depthOf(a) - depthOf(b)) < 3;
  // Counted in nearby pages: two of five are enough for a header that only left pages have.
  const repeats = (band: Band) =>
    band.keys.some((key) => {
      const likes = byKey.get(key) ?? [];
      const isNear = (other: Band) => other !== band && Math.abs(other.page - band.page) <= 2 && level(band, other);
      return likes.length >= Math.min(3, Math.ceil(pages.length / 2)) && likes.some((like) => isNear(like.band));
    });

  // Large type is a slide's or a chapter's title, unless nearly every page has the very same.
  const isConstant = (band: Band) => (byKey.get(band.keys[0] ?? "")?.length ?? 0) >= Math.max(2, 0.8 * pages.length);

  return bandsByPage.flatMap((bands, index) => {
    const margin = Math.max(MIN_MARGIN, MARGINS[edge] * (pages[index]?.height ?? 0));
    const standsApart = (at: number) =>
      bands[at] !== undefined && gapBetween(bands[at], bands[at + 1]) > 0.7 * bodySize;
    let count = bands.findIndex((band, at) => {
      const isHeading = edge === "top" && depthOf(band) > STAMP_MARGIN && heightOf(band) > 1.3 * bodySize;
      const isBody =
        depthOf(band) > margin ||
        isTableRow(band, bands[at + 1], pages[index]?.fragments ?? []) ||
        (isHeading && !isConstant(band));
      return (
        isBody ||
        at === MAX_RUNNING_LINES ||
        !(repeats(band) || (at === 0 && standsApart(at) && showsItself(band, depthOf(band))))
      );
    });
    if (count < 0) count = bands.length;
    // Where the body repeats as well, as in a batch of forms, only a gap shows where the header ends.
    const next = bands[count];
    if (next && repeats(next) && next.fragments.length === 1) while (count > 0 && !standsApart(count - 1)) count--;
    // A line that is nearer to the body than to the header is the body's.
    const [outer, inner] = [bands[count - 2], bands[count - 1]];
    if (outer && inner && gapBetween(inner, bands[count]) < gapBetween(outer, inner) && !standsApart(count - 1))
      count--;
    // Footnotes can end alike on several pages.
    while (edge === "bottom" && count > 0 && endsParagraph(itemAt(bands, count - 1), bands[count])) count--;
    return bands.slice(0, count);
  });
}

/** The pages without their running headers, footers and page numbers. */
function withoutBands(pages: Page[], bodySize: number): Page[] {
  const bands = (["top", "bottom"] as const).flatMap((edge) => runningAt(pages, edge, bodySize));
  return without(pages, new Set(bands.flatMap(({ fragments }) => fragments)));
}

const without = (pages: Page[], running: Set<Fragment>): Page[] =>
  pages.map((page) => ({ ...page, fragments: page.fragments.filter((fragment) => !running.has(fragment)) }));

/** What is left of each page without its running text, held upright. */
export function bodiesOf(pages: Page[]): Page[] {
  const bodySize = median(
    pages.flatMap(({ fragments }) => fragments.map((box) => Math.min(heightOf(box), widthOf(box)))),
  );
  const shown = withoutBands(without(pages, stampsOf(pages, bodySize)), bodySize);
  // A header may stay where it is on a page that is turned, or be turned with it.
  const held = shown.map(heldUpright);
  const turnedOnly = held.map((page, index) => (page === shown[index] ? { ...page, fragments: [] } : page));
  const bodies = withoutBands(turnedOnly, bodySize).map((page, index) =>
    held[index] === shown[index] ? itemAt(held, index) : page,
  );
  // Labels or tickets can have nothing but one such line, and then it is their content.
  return bodies.some(({ fragments, pictureShare }) => fragments.length > 0 || pictureShare > 0.5)
    ? bodies
    : pages.map(heldUpright);
}
