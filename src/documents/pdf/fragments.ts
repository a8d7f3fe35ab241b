import { firstCharacter, isUnspaced, lastCharacter, raised } from "../characters.js";
import { withAccentsPlaced } from "./accents.js";
import {
  type Box,
  type Fragment,
  heightOf,
  onOneLine,
  overlapX,
  overlapY,
  type Page,
  type Piece,
  turned,
  widthOf,
} from "./geometry.js";

/** In line heights. A wider gap parts columns or cells, and a narrower one is too narrow for a rule. */
export const GAPS = { widest: 0.9, narrowest: 0.1 };

/** A fragment while it grows. */
interface Run {
  fragment: Fragment;
  last: Piece;
  /** Before its last glyph. */
  lastGap: number;
  sideways: boolean;
}

function flowOf(pieces: Piece[]): Page["flow"] {
  const steps = { across: 0, down: 0, up: 0 };
  let previous = pieces[0];
  for (const piece of pieces) {
    const x = piece.left - (previous?.left ?? 0);
    const y = piece.top - (previous?.top ?? 0);
    steps.across += piece.text.length - 1;
    if (Math.abs(x) >= Math.abs(y) || piece.text.length > 1) steps.across += Number(x !== 0);
    else if (y > 0) steps.down++;
    else steps.up++;
    previous = piece;
  }
  if (steps.across >= Math.max(steps.down, steps.up)) return "across";
  return steps.down > steps.up ? "down" : "up";
}

function continues(previous: Box, next: Box, rules: Box[]): boolean {
  if (!onOneLine(previous, next)) return false;
  const gap = -overlapX(previous, next) / Math.max(heightOf(previous), heightOf(next));
  if (gap > GAPS.widest) return false;
  if (gap < GAPS.narrowest) return true;
  return !rules.some((rule) => rule.right > previous.right && rule.left < next.left && onOneLine(rule, next));
}

/** Chinese lines are justified by gaps between characters, and Latin in them is set off by thin ones. Neither is a space. */
function isSpace({ fragment, last, lastGap }: Run, next: Piece): boolean {
  if (next.gap === "none") return false;
  const before = isUnspaced(lastCharacter(last.text));
  const after = isUnspaced(firstCharacter(next.text));
  if (!before && !after) return true;
  const gap = next.left - last.right;
  if (next.gap === "typed" && before !== after) return gap > 0.15 * heightOf(next) || !onOneLine(last, next);
  return fragment.text.length > 1 && gap > 0.35 * heightOf(next) && gap > 3 * Math.abs(lastGap);
}

/** Text that runs up or down a page of text that runs across, such as a label on an axis. */
function isSideways({ fragment, last, sideways }: Run, next: Piece): boolean {
  if (next.text.length > 1 || (!sideways && fragment.text.length > 1)) return false;
  if (Math.abs(last.left - next.left) > 0.5 || Math.abs(last.right - next.right) > 0.5) return false;
  const gap = -overlapY(last, next);
  return sideways ? gap < widthOf(next) / 2 : Math.abs(gap) < 1 && widthOf(next) > heightOf(next);
}

function joins(run: Run, piece: Piece, flow: Page["flow"], rules: Box[]): boolean {
  const { last } = run;
  if (flow !== "across") {
    // The headers of a vertical page still run across.
    const touches = onOneLine(last, piece) && piece.left > last.left && piece.left - last.right < 0.3 * heightOf(piece);
    return touches || continues(turned(last, flow), turned(piece, flow), []);
  }
  if (!isSideways(run, piece)) return !run.sideways && continues(last, piece, rules);
  run.sideways = true;
  return true;
}

function extend(run: Run, piece: Piece, flow: Page["flow"]): void {
  const { fragment, last } = run;
  const height = heightOf(fragment);
  const isLevel = flow === "across" && !run.sideways;
  const isRaised = isLevel && heightOf(piece) < 0.85 * height && piece.bottom < fragment.bottom - 0.2 * height;
  if (isSpace(run, piece)) fragment.text += " ";
  fragment.text += isRaised && /\d$/.test(last.text) ? piece.text.replace(/^[-−]?\d+/, raised) : piece.text;
  fragment.left = Math.min(fragment.left, piece.left);
  fragment.right = Math.max(fragment.right, piece.right);
  run.lastGap = piece.text.length > 1 ? 0 : piece.left - last.right;
  run.last = piece;
  if (flow !== "across") {
    fragment.top = Math.min(fragment.top, piece.top);
    fragment.bottom = Math.max(fragment.bottom, piece.bottom);
  } else if (isLevel) {
    // An average keeps one tall symbol from setting the fragment's size.
    const share = piece.text.length / fragment.text.length;
    fragment.top += (piece.top - fragment.top) * share;
    fragment.bottom += (piece.bottom - fragment.bottom) * share;
  }
}

/** PDFium sorts what starts at one height from left to right, which turns the lines of a vertical page around. */
function rightToLeft(fragments: Fragment[]): Fragment[] {
  const runs: Fragment[][] = [];
  for (const fragment of fragments) {
    const run = runs.at(-1) ?? [];
    const last = run.at(-1);
    if (last && fragment.left > last.left && Math.abs(fragment.top - last.top) < widthOf(last)) run.push(fragment);
    else runs.push([fragment]);
  }
  return runs.flatMap((run) => run.reverse());
}

/** Joins pieces into fragments. `rules` are upright lines, which part cells however close these stand. */
export function fragmentsOf(pieces: Piece[], rules: Box[]): Pick<Page, "fragments" | "flow"> {
  const flow = flowOf(pieces);
  const fragments: Fragment[] = [];
  let run: Run | undefined;
  for (const piece of withAccentsPlaced(pieces)) {
    const { left, top, right, bottom, text } = piece;
    if (text.trim() === "" && text.startsWith(" ")) {
      // A typed space can have any height, but its width is no part of the gap after it.
      if (run && flow === "across" && continues(run.last, piece, rules))
        run.last.right = Math.max(run.last.right, right);
      if (run) run.fragment.text += " ";
    } else if (run && joins(run, piece, flow, rules)) extend(run, piece, flow);
    else {
      run = { fragment: { left, top, right, bottom, text }, last: piece, lastGap: 0, sideways: false };
      fragments.push(run.fragment);
    }
  }
  for (const fragment of fragments) fragment.text = fragment.text.replace(/^ +| +(?= |$)/g, "");
  return { fragments: flow === "down" ? rightToLeft(fragments) : fragments, flow };
}
