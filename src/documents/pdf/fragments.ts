import { isUnspaced, raised } from "../characters.js";
import {
  type Box,
  type Fragment,
  heightOf,
  onOneLine,
  overlapX,
  overlapY,
  type Page,
  turned,
  widthOf,
} from "./geometry.js";
import type { Glyph } from "./glyphs.js";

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
    if (glyphs[index + 1] === base) base.gap = glyph.gap;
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

const isUnspacedGlyph = ({ code }: Glyph) => code > 0xdff && isUnspaced(String.fromCodePoint(code));
const isDigit = ({ code }: Glyph) => code >= 48 && code <= 57;

/** Chinese lines are justified by gaps between characters, and Latin in them is set off by thin ones. Neither is a space. */
function isSpace({ last: previous, count, lastGap }: Run, next: Glyph): boolean {
  if (next.gap === "none") return false;
  const [before, after] = [isUnspacedGlyph(previous), isUnspacedGlyph(next)];
  if (!before && !after) return true;
  const gap = next.left - previous.right;
  if (next.gap === "typed" && before !== after) return gap > 0.15 * heightOf(next) || !onOneLine(previous, next);
  return count > 1 && gap > 0.35 * heightOf(next) && gap > 3 * Math.abs(lastGap);
}

/** Text that runs up or down a page of text that runs across, such as a label on an axis. */
function isSideways(previous: Glyph, next: Glyph, established: boolean): boolean {
  if (Math.abs(previous.left - next.left) > 0.5 || Math.abs(previous.right - next.right) > 0.5) return false;
  const gap = -overlapY(previous, next);
  return established ? gap < widthOf(next) / 2 : Math.abs(gap) < 1 && widthOf(next) > heightOf(next);
}

/** A fragment while it grows. */
interface Run {
  fragment: Fragment;
  last: Glyph;
  /** Before its last glyph. */
  lastGap: number;
  count: number;
  sideways: boolean;
}

function extend(run: Run, glyph: Glyph, text: string, flow: Page["flow"]): void {
  const { fragment, last } = run;
  const height = heightOf(fragment);
  const isRaised =
    isDigit(glyph) && isDigit(last) && heightOf(glyph) < 0.85 * height && glyph.bottom < fragment.bottom - 0.2 * height;
  fragment.text += isRaised && flow === "across" && !run.sideways ? raised(text) : text;
  fragment.left = Math.min(fragment.left, glyph.left);
  fragment.right = Math.max(fragment.right, glyph.right);
  run.lastGap = glyph.left - last.right;
  run.last = glyph;
  if (flow !== "across") {
    fragment.top = Math.min(fragment.top, glyph.top);
    fragment.bottom = Math.max(fragment.bottom, glyph.bottom);
  } else if (!run.sideways && !isRaised) {
    // An average keeps one tall symbol from setting the fragment's size.
    run.count++;
    fragment.top += (glyph.top - fragment.top) / run.count;
    fragment.bottom += (glyph.bottom - fragment.bottom) / run.count;
  }
}

function joins(run: Run, glyph: Glyph, flow: Page["flow"], rules: Box[]): boolean {
  const { last } = run;
  if (flow !== "across") {
    // The headers of a vertical page still run across.
    const touches = onOneLine(last, glyph) && glyph.left > last.left && glyph.left - last.right < 0.3 * heightOf(glyph);
    return touches || continues(turned(last, flow), turned(glyph, flow), []);
  }
  if (run.count > 1) return continues(last, glyph, rules);
  if (!isSideways(last, glyph, run.sideways)) return !run.sideways && continues(last, glyph, rules);
  run.sideways = true;
  return true;
}

/** Groups glyphs into fragments. `rules` are upright lines, which part cells however close these stand. */
export function fragmentsOf(drawn: Glyph[], rules: Box[]): Pick<Page, "fragments" | "flow"> {
  const flow = flowOf(drawn);
  const fragments: Fragment[] = [];
  let run: Run | undefined;
  let spaced = false;
  for (const glyph of withAccentsPlaced(drawn)) {
    const { left, top, right, bottom, code } = glyph;
    if (code === 32 || code === 9 || code === 0xa0) {
      // A typed space has a width of its own, which is no part of the gap after it.
      if (run && !run.sideways && flow === "across" && continues(run.last, glyph, rules)) {
        run.last.right = Math.max(run.last.right, right);
      }
      spaced = true;
      continue;
    }
    const text = String.fromCodePoint(code) + (glyph.accent ?? "");
    if (run && joins(run, glyph, flow, rules)) {
      extend(run, glyph, spaced || isSpace(run, glyph) ? ` ${text}` : text, flow);
    } else {
      run = { fragment: { left, top, right, bottom, text }, last: glyph, lastGap: 0, count: 1, sideways: false };
      fragments.push(run.fragment);
    }
    spaced = false;
  }
  return { fragments, flow };
}
