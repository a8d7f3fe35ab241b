import { sum } from "../../core/collections.js";
import { fragmentsOf, GAPS } from "./fragments.js";
import { type Box, heightOf, overlapX, overlapY, type Page, widthOf } from "./geometry.js";
import type { OpenPdf, Pdfium } from "./pdfium.js";
import { piecesOf } from "./pieces.js";
import { type Placer, placerFor, resultBox } from "./placing.js";

const PATH = 2;
const TEXT = 1;
const SUBTYPE_KEY = Buffer.from("Subtype\0");
const MAX_RULE_WIDTH = 3;
/** All but control characters, private use, and Latin-1, of which misread bytes give more than any language has. */
const READABLE = /[!-~·\u0100-\udfff\uf900-\ufffc]+/g;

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
function isGarbled(text: string, unmappedShare: number): boolean {
  const visible = text.replaceAll(" ", "");
  const shareWithout = (characters: RegExp) => visible.replace(characters, "").length / visible.length;
  if (visible.length < 10) return false;
  return shareWithout(READABLE) > 0.5 || (unmappedShare > 0.5 && shareWithout(/[a-z]+/g) > 0.5);
}

function loadPage({ pdfium: { call }, handle }: OpenPdf, index: number): number {
  const page = call.FPDF_LoadPage(handle, index);
  // What was typed into a form's fields becomes text only when the page is flattened and loaded again.
  if (!page || !call.FPDF_GetFormType(handle) || call.FPDFPage_Flatten(page, 0) !== 1) return page;
  call.FPDF_ClosePage(page);
  return call.FPDF_LoadPage(handle, index);
}

const unreadPage = (problem: Page["problem"]): Page => ({
  height: 0,
  fragments: [],
  flow: "across",
  pictureShare: 0,
  problem,
});

export function readPage(pdf: OpenPdf, index: number): Page {
  const { pdfium } = pdf;
  const { call, scratch } = pdfium;
  const page = loadPage(pdf, index);
  if (!page) return unreadPage("damaged");
  call.FPDF_GetPageBoundingBox(page, scratch);
  const bounds = resultBox(pdfium, (left, top, right, bottom) => ({ left, top, right, bottom }));
  const quarterTurns = call.FPDFPage_GetRotation(page);
  const place = placerFor(bounds, quarterTurns);
  const shown = resultBox(pdfium, place);
  const { paths, pictures, pagination } = objectsOf(pdfium, page, place);
  const rules = paths.filter((path) => widthOf(path) < MAX_RULE_WIDTH && heightOf(path) > 2 * MAX_RULE_WIDTH);
  const plainGap = rules.length > 0 ? GAPS.narrowest : GAPS.widest / 2;
  const maxGap = quarterTurns === 0 ? plainGap : -1;
  const { pieces, unmappedShare } = piecesOf(pdf, page, { place, leftOut: pagination, maxGap });
  call.FPDF_ClosePage(page);

  const text = pieces.map((piece) => piece.text).join("");
  if (isGarbled(text, unmappedShare)) return unreadPage("garbled");
  // Letters that were turned into outlines are a picture too.
  const drawn = text === "" && paths.length > 100 ? [shown] : pictures;
  const areas = drawn.map((box) => Math.max(0, overlapX(box, shown)) * Math.max(0, overlapY(box, shown)));
  const height = heightOf(shown);
  return { height, pictureShare: sum(areas) / (widthOf(shown) * height), ...fragmentsOf(pieces, rules) };
}
