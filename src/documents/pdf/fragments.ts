import { isUnspaced } from "../characters.js";
import { type Box, type Fragment, heightOf, onOneLine, overlapX, type Page, turned, widthOf } from "./geometry.js";

export interface Glyph extends Box {
  code: number;
  /** PDFium saw a word's gap before it, where the file has no space character. */
  afterGap: boolean;
  /** A combining accent that was drawn on its own. */
  accent?: string;
}

/** In line heights. A wider gap parts columns or cells. */
const MAX_WORD_GAP = 0.9;
const ACCENT_REACH = 12;
const ACCENTS = new Map(
  [..."´`¨ˆ˜¯˘˙˚˝ˇ¸"].map((accent, index) => [
    accent.charCodeAt(0),
    "\u0301\u0300\u0308\u0302\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327".charAt(index),
  ]),
);

function flowOf(glyphs: Glyph[]): Page["flow"] {
  const steps = { across: 0, down: 0, up: 0 };
  let previous = glyphs[0];
  for (const glyph of glyphs) {
    const [x, y] = [glyph.left - (previous?.left ?? 0), glyph.top - (previous?.top ?? 0)];
    if (Math.abs(x) >= Math.abs(y)) steps.across += Number(x !== 0);
    else if (y > 0) steps.down++;
    else steps.up++;
    previous = glyph;
  }
  if (steps.across >= Math.max(steps.down, steps.up)) return "across";
  return steps.down > steps.up ? "down" : "up";
}

/** TeX draws é as an accent over an e. This gives each such accent to the letter under it. */
function withAccentsPlaced(glyphs: Glyph[]): Glyph[] {
  return glyphs.filter((glyph, index) => {
    const accent = glyph.code >= 0x60 && glyph.code <= 0x2dd && ACCENTS.get(glyph.code);
    if (!accent) return true;
    const base = glyphs
      .slice(Math.max(0, index - ACCENT_REACH), index + ACCENT_REACH)
      .find(
        (other) =>
          other !== glyph && other.code > 64 && overlapX(other, glyph) > widthOf(glyph) / 2 && onOneLine(other, glyph),
      );
    if (!base) return true;
    base.accent = accent;
    if (base.code === 0x131) base.code = 0x69;
    if (glyphs[index + 1] === base) base.afterGap ||= glyph.afterGap;
    return false;
  });
}

function continues(previous: Box, next: Box, rules: Box[]): boolean {
  if (!onOneLine(previous, next)) return false;
  const gap = -overlapX(previous, next);
  const size = Math.max(heightOf(previous), heightOf(next));
  if (gap > MAX_WORD_GAP * size) return false;
  if (gap < 0.1 * size) return true;
  return !rules.some((rule) => rule.right > previous.right && rule.left < next.left && onOneLine(rule, next));
}

/** A letter-spaced Chinese line has gaps that are no spaces. */
const isSpacing = (before: number, after: number) =>
  before > 0xdff &&
  after > 0xdff &&
  isUnspaced(String.fromCodePoint(before)) &&
  isUnspaced(String.fromCodePoint(after));

/** Groups glyphs into fragments. `rules` are upright lines, which part cells however close these stand. */
export function fragmentsOf(drawn: Glyph[], rules: Box[]): Pick<Page, "fragments" | "flow"> {
  const flow = flowOf(drawn);
  const fragments: Fragment[] = [];
  let fragment: Fragment | undefined;
  let previous: Glyph | undefined;
  let count = 0;
  let spaced = false;
  for (const glyph of withAccentsPlaced(drawn)) {
    const { left, top, right, bottom, code } = glyph;
    const joins =
      previous !== undefined &&
      (flow === "across"
        ? continues(previous, glyph, rules)
        : continues(turned(previous, flow), turned(glyph, flow), []) ||
          (onOneLine(previous, glyph) && Math.abs(left - previous.right) < 0.5));
    if (code === 32 || code === 9 || code === 0xa0) {
      // A typed space has a width of its own, which is no part of the gap after it.
      if (joins && previous) previous = { ...previous, right: Math.max(previous.right, right) };
      spaced = true;
      continue;
    }
    const text = String.fromCodePoint(code) + (glyph.accent ?? "");
    if (fragment && previous && joins) {
      fragment.text += spaced || (glyph.afterGap && !isSpacing(previous.code, code)) ? ` ${text}` : text;
      count++;
      // Across the line, an average keeps one tall symbol from setting the fragment's size.
      if (flow === "across") {
        fragment.top += (top - fragment.top) / count;
        fragment.bottom += (bottom - fragment.bottom) / count;
      } else {
        fragment.top = Math.min(fragment.top, top);
        fragment.bottom = Math.max(fragment.bottom, bottom);
      }
      fragment.left = Math.min(fragment.left, left);
      fragment.right = Math.max(fragment.right, right);
    } else {
      fragment = { left, top, right, bottom, text };
      fragments.push(fragment);
      count = 1;
    }
    previous = glyph;
    spaced = false;
  }
  return { fragments, flow };
}
