// Longest common subsequences, 32 table cells a step (Crochemore, Iliopoulos, Pinzon and Reid, 2001).
// The table is walked in strips of 32 rows, so memory is linear and two texts of 100,000 words take a second or two.

import type { Numbered } from "./word-numbers.js";

const STRIP = 32;

/** For each word, the rows of the current strip that hold it. It is all 0 between calls, which saves making it anew. */
let matchesByWord = new Int32Array(0);

function countOnes(bits: number): number {
  let count = 0;
  for (let rest = bits; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/**
 * The length of the subsequence. `steps`, if given, receives each strip's bits for each column: a bit is 0 where the
 * table's value is one more than in the row above.
 */
export function lcsLength({ rows, columns, count }: Numbered, steps?: number[] | Int32Array): number {
  if (matchesByWord.length < count) matchesByWord = new Int32Array(2 * count);
  const matches = matchesByWord;
  const carries = columns.map(() => 0);
  let length = 0;
  for (let top = 0; top < rows.length; top += STRIP) {
    const bottom = Math.min(rows.length, top + STRIP);
    for (let row = top; row < bottom; row++) {
      const word = rows[row] as number;
      matches[word] = (matches[word] as number) | (1 << (row - top));
    }
    let bits = -1;
    for (let column = 0; column < columns.length; column++) {
      const matched = bits & (matches[columns[column] as number] as number);
      const total = (bits + matched + (carries[column] as number)) | 0;
      carries[column] = (matched | (bits & ~total)) >>> 31;
      bits = total | (bits & ~matched);
      if (steps) steps[(top / STRIP) * columns.length + column] = bits;
    }
    length += countOnes(~bits);
    for (let row = top; row < bottom; row++) matches[rows[row] as number] = 0;
  }
  return length;
}

/** Which of the `rows` are in the subsequence, last first. Among equals it picks the one that rouge-score picks. */
export function lcsPositions(numbered: Numbered): number[] {
  const { rows, columns } = numbered;
  const size = Math.ceil(rows.length / STRIP) * columns.length;
  // A typed array is slow to make, and a plain one cannot be very long.
  const steps = size < 1024 ? new Array<number>(size) : new Int32Array(size);
  const length = lcsLength(numbered, steps);
  const positions: number[] = [];
  let row = rows.length - 1;
  let column = columns.length - 1;
  while (positions.length < length) {
    if (rows[row] === columns[column]) {
      positions.push(row--);
      column--;
    } else if (((steps[Math.floor(row / STRIP) * columns.length + column] as number) >>> (row % STRIP)) & 1) {
      row--;
    } else {
      column--;
    }
  }
  return positions;
}
