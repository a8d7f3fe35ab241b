import type { Box } from "./geometry.js";
import type { Pdfium } from "./pdfium.js";

export type Placer = (left: number, top: number, right: number, bottom: number) => Box;

/** From the file's coordinates to the page as it is shown, for each quarter turn. */
export function placerFor(page: Box, quarterTurns: number): Placer {
  const { left: x0, top: y1, right: x1, bottom: y0 } = page;
  if (quarterTurns === 1) return (l, t, r, b) => ({ left: b - y0, top: l - x0, right: t - y0, bottom: r - x0 });
  if (quarterTurns === 2) return (l, t, r, b) => ({ left: x1 - r, top: b - y0, right: x1 - l, bottom: t - y0 });
  if (quarterTurns === 3) return (l, t, r, b) => ({ left: y1 - t, top: x1 - r, right: y1 - b, bottom: x1 - l });
  return (l, t, r, b) => ({ left: l - x0, top: y1 - t, right: r - x0, bottom: y1 - b });
}

/** The rectangle that the last call left in the scratch space. */
export function resultBox({ memory: { HEAPF32 }, scratch }: Pdfium, place: Placer): Box {
  const at = scratch >> 2;
  return place(HEAPF32[at] ?? 0, HEAPF32[at + 1] ?? 0, HEAPF32[at + 2] ?? 0, HEAPF32[at + 3] ?? 0);
}
