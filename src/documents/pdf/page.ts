import { sum } from "../../core/collections.js";
import { fragmentsOf, type Glyph } from "./fragments.js";
import { type Box, heightOf, overlapX, overlapY, type Page, widthOf } from "./geometry.js";
import type { OpenPdf, Pdfium } from "./pdfium.js";

const PATH = 2;
const TEXT = 1;
const MAX_RULE_WIDTH = 3;
/** A page with fewer characters may be a scan under a stamp or a page number. */
const FEW_GLYPHS = 200;
/** Asking for each character would cost more than all the rest. */
const MAPPING_SAMPLE_STEP = 8;

type Placer = (left: number, top: number, right: number, bottom: number) => Box;

/** From the file's coordinates to the page as it is shown, for each quarter turn. */
function placerFor(page: Box, quarterTurns: number): Placer {
  const { left: x0, top: y1, right: x1, bottom: y0 } = page;
  if (quarterTurns === 1) return (l, t, r, b) => ({ left: b - y0, top: l - x0, right: t - y0, bottom: r - x0 });
  if (quarterTurns === 2) return (l, t, r, b) => ({ left: x1 - r, top: b - y0, right: x1 - l, bottom: t - y0 });
  if (quarterTurns === 3) return (l, t, r, b) => ({ left: y1 - t, top: x1 - r, right: y1 - b, bottom: x1 - l });
  return (l, t, r, b) => ({ left: l - x0, top: y1 - t, right: r - x0, bottom: y1 - b });
}

function resultBox({ memory: { HEAPF32 }, scratch }: Pdfium, place: Placer): Box {
  const at = scratch >> 2;
  return place(HEAPF32[at] ?? 0, HEAPF32[at + 1] ?? 0, HEAPF32[at + 2] ?? 0, HEAPF32[at + 3] ?? 0);
}

function glyphsOf(pdfium: Pdfium, page: number, place: Placer): { glyphs: Glyph[]; unmappedShare: number } {
  const { call, scratch } = pdfium;
  const text = call.FPDFText_LoadPage(page);
  const count = call.FPDFText_CountChars(text);
  const glyphs: Glyph[] = [];
  let unmapped = 0;
  let afterGap = false;
  for (let index = 0; index < count; index++) {
    let code = call.FPDFText_GetUnicode(text, index);
    if (code <= 32 && call.FPDFText_IsGenerated(text, index) === 1) {
      afterGap ||= code === 32;
      continue;
    }
    if (code > 0x10ffff || (code === 2 && call.FPDFText_IsHyphen(text, index) !== 1)) code = 0xfffd;
    if (glyphs.length % MAPPING_SAMPLE_STEP === 0 && call.FPDFText_HasUnicodeMapError(text, index) === 1) unmapped++;
    call.FPDFText_GetLooseCharBox(text, index, scratch);
    const { left, top, right, bottom } = resultBox(pdfium, place);
    glyphs.push({ left, top, right, bottom, code, afterGap });
    afterGap = false;
  }
  call.FPDFText_ClosePage(text);
  return { glyphs, unmappedShare: (unmapped * MAPPING_SAMPLE_STEP) / glyphs.length };
}

/** Everything on the page but its text. */
function drawingsOf(pdfium: Pdfium, page: number, place: Placer): { paths: Box[]; pictures: Box[] } {
  const { call, scratch } = pdfium;
  const drawings = { paths: [] as Box[], pictures: [] as Box[] };
  for (let index = call.FPDFPage_CountObjects(page) - 1; index >= 0; index--) {
    const object = call.FPDFPage_GetObject(page, index);
    const type = call.FPDFPageObj_GetType(object);
    if (type === TEXT || !call.FPDFPageObj_GetBounds(object, scratch, scratch + 12, scratch + 8, scratch + 4)) continue;
    drawings[type === PATH ? "paths" : "pictures"].push(resultBox(pdfium, place));
  }
  return drawings;
}

/** A font that does not say what its glyphs mean gives their numbers. In old TeX files those happen to be ASCII. */
function isGarbled(glyphs: Glyph[], unmappedShare: number): boolean {
  let [visible, unreadable, lowerCase, latin1] = [0, 0, 0, 0];
  for (const { code } of glyphs) {
    if (code === 32) continue;
    visible++;
    if (code >= 97 && code <= 122) lowerCase++;
    else if (code >= 0xa1 && code <= 0xff && code !== 0xb7) latin1++;
    else if (code < 32 || (code >= 0x7f && code < 0xa0) || (code >= 0xe000 && code <= 0xf8ff) || code === 0xfffd)
      unreadable++;
  }
  if (visible < 10) return false;
  return unreadable + latin1 > visible / 2 || (unmappedShare > 0.5 && lowerCase < visible / 2);
}

function loadPage({ pdfium: { call }, handle }: OpenPdf, index: number): number {
  const page = call.FPDF_LoadPage(handle, index);
  // What was typed into a form's fields becomes text only when the page is flattened and loaded again.
  if (!page || !call.FPDF_GetFormType(handle) || call.FPDFPage_Flatten(page, 0) !== 1) return page;
  call.FPDF_ClosePage(page);
  return call.FPDF_LoadPage(handle, index);
}

export function readPage(pdf: OpenPdf, index: number): Page {
  const { pdfium } = pdf;
  const { call, scratch } = pdfium;
  const page = loadPage(pdf, index);
  if (!page) return { height: 0, fragments: [], flow: "across", pictureShare: 0, problem: "damaged" };
  call.FPDF_GetPageBoundingBox(page, scratch);
  const bounds = resultBox(pdfium, (left, top, right, bottom) => ({ left, top, right, bottom }));
  const place = placerFor(bounds, call.FPDFPage_GetRotation(page));
  const shown = resultBox(pdfium, place);
  const { glyphs, unmappedShare } = glyphsOf(pdfium, page, place);
  const { paths, pictures } = drawingsOf(pdfium, page, place);
  call.FPDF_ClosePage(page);

  const height = heightOf(shown);
  if (isGarbled(glyphs, unmappedShare))
    return { height, fragments: [], flow: "across", pictureShare: 0, problem: "garbled" };
  // Letters that were turned into outlines are a picture too.
  const drawn = glyphs.length === 0 && paths.length > 100 ? [shown] : pictures;
  const areas = drawn.map((box) => Math.max(0, overlapX(box, shown)) * Math.max(0, overlapY(box, shown)));
  const pictureShare = glyphs.length < FEW_GLYPHS ? sum(areas) / (widthOf(shown) * height) : 0;
  const rules = paths.filter((path) => widthOf(path) < MAX_RULE_WIDTH && heightOf(path) > 2 * MAX_RULE_WIDTH);
  return { height, pictureShare, ...fragmentsOf(glyphs, rules) };
}
