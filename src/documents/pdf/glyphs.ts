import type { Box } from "./geometry.js";
import type { OpenPdf, Pdfium } from "./pdfium.js";
import type { Placer } from "./placing.js";

export interface Glyph extends Box {
  code: number;
  /** Where the file has no space character, PDFium saw a word's gap before it. "typed": it stands for one. */
  gap: "none" | "seen" | "typed";
  /** A combining accent that was drawn on its own. */
  accent?: string;
}

/** Asking for each character would cost more than all the rest. */
const MAPPING_SAMPLE_STEP = 8;
/** In font sizes from the baseline. */
const ASCENT = 0.9;
const DESCENT = 0.25;

/**
 * Sets the height of the glyph's box, in the scratch space, from its font size. PDFium takes it from the font's largest
 * glyph, which in Noto Serif CJK is three lines high. Returns whether the glyph is upright.
 */
function fitToFontSize({ call, memory, scratch }: Pdfium, text: number, index: number): boolean {
  call.FPDFText_GetMatrix(text, index, scratch + 16);
  call.FPDFText_GetCharOrigin(text, index, scratch + 48, scratch + 56);
  const nominalSize = call.FPDFText_GetFontSize(text, index);
  const floats = memory.HEAPF32.subarray(scratch >> 2, (scratch >> 2) + 8);
  const [left = 0, top = 0, right = 0, bottom = 0, a = 0, b = 0, c = 0, d = 0] = floats;
  const [x = 0, y = 0] = memory.HEAPF64.subarray((scratch + 48) >> 3, (scratch + 64) >> 3);
  const isUpright = Math.abs(a) >= Math.abs(b);
  const size = Math.abs(nominalSize * (isUpright ? d : c));
  // Bitmap fonts can have any nominal size.
  if (size < (isUpright ? top - bottom : right - left) / 5 || size > 500) return isUpright;
  const above = ((isUpright ? a : -b) * nominalSize > 0 ? ASCENT : DESCENT) * size;
  const below = (ASCENT + DESCENT) * size - above;
  floats.set(isUpright ? [left, y + above, right, y - below] : [x - below, top, x + above, bottom]);
  return isUpright;
}

/** The characters of a page, but for those of the text objects in `leftOut`. */
export function glyphsOf({ pdfium, producer }: OpenPdf, page: number, place: Placer, leftOut: Set<number>) {
  const { call, memory, scratch } = pdfium;
  const at = scratch >> 2;
  const text = call.FPDFText_LoadPage(page);
  const count = call.FPDFText_CountChars(text);
  // Chromium leaves only a gap for a typed space. Word processors write the space, and add gaps of their own.
  const seenGap = producer.startsWith("Skia") ? "typed" : "seen";
  const glyphs: Glyph[] = [];
  // Glyphs whose boxes are level share a font and a line, so only the first of them is fitted.
  const line = { looseTop: Number.NaN, looseBottom: Number.NaN, top: 0, bottom: 0 };
  let unmapped = 0;
  let gap: Glyph["gap"] = "none";
  for (let index = 0; index < count; index++) {
    let code = call.FPDFText_GetUnicode(text, index);
    if (code <= 32 && call.FPDFText_IsGenerated(text, index) === 1) {
      if (code === 32) gap = seenGap;
      continue;
    }
    if (leftOut.size > 0 && leftOut.has(call.FPDFText_GetTextObject(text, index))) continue;
    if (code > 0x10ffff || (code === 2 && call.FPDFText_IsHyphen(text, index) !== 1)) code = 0xfffd;
    if (glyphs.length % MAPPING_SAMPLE_STEP === 0 && call.FPDFText_HasUnicodeMapError(text, index) === 1) unmapped++;
    call.FPDFText_GetLooseCharBox(text, index, scratch);
    const floats = memory.HEAPF32;
    if (floats[at + 1] !== line.looseTop || floats[at + 3] !== line.looseBottom) {
      line.looseTop = floats[at + 1] ?? 0;
      line.looseBottom = floats[at + 3] ?? 0;
      if (!fitToFontSize(pdfium, text, index)) line.looseTop = Number.NaN;
      line.top = floats[at + 1] ?? 0;
      line.bottom = floats[at + 3] ?? 0;
    }
    const { left, top, right, bottom } = place(floats[at] ?? 0, line.top, floats[at + 2] ?? 0, line.bottom);
    glyphs.push({ left, top, right, bottom, code, gap });
    gap = "none";
  }
  call.FPDFText_ClosePage(text);
  return { glyphs, unmappedShare: (unmapped * MAPPING_SAMPLE_STEP) / glyphs.length };
}
