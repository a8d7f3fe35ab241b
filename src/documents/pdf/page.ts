import { sum } from "../../core/collections.js";
import { fragmentsOf } from "./fragments.js";
import { type Box, heightOf, overlapX, overlapY, type Page, widthOf } from "./geometry.js";
import { type Glyph, glyphsOf } from "./glyphs.js";
import type { OpenPdf, Pdfium } from "./pdfium.js";
import { type Placer, placerFor, resultBox } from "./placing.js";

const PATH = 2;
const TEXT = 1;
const SUBTYPE_KEY = Buffer.from("Subtype\0");
const MAX_RULE_WIDTH = 3;
/** A page with fewer characters may be a scan under a stamp or a page number. */
const FEW_GLYPHS = 200;

/** Word and Acrobat mark headers, footers and watermarks as artifacts with a subtype, which other marks lack. */
function isPagination({ call, memory, scratch }: Pdfium, object: number): boolean {
  for (let index = call.FPDFPageObj_CountMarks(object) - 1; index >= 0; index--) {
    memory.HEAPU8.set(SUBTYPE_KEY, scratch);
    if (call.FPDFPageObjMark_GetParamValueType(call.FPDFPageObj_GetMark(object, index), scratch) > 0) return true;
  }
  return false;
}

function objectsOf(pdfium: Pdfium, page: number, place: Placer) {
  const { call, scratch } = pdfium;
  const objects = { paths: [] as Box[], pictures: [] as Box[], pagination: new Set<number>() };
  for (let index = call.FPDFPage_CountObjects(page) - 1; index >= 0; index--) {
    const object = call.FPDFPage_GetObject(page, index);
    const type = call.FPDFPageObj_GetType(object);
    if (type === TEXT) {
      if (isPagination(pdfium, object)) objects.pagination.add(object);
    } else if (call.FPDFPageObj_GetBounds(object, scratch, scratch + 12, scratch + 8, scratch + 4)) {
      objects[type === PATH ? "paths" : "pictures"].push(resultBox(pdfium, place));
    }
  }
  return objects;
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
  const { paths, pictures, pagination } = objectsOf(pdfium, page, place);
  const { glyphs, unmappedShare } = glyphsOf(pdf, page, place, pagination);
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
