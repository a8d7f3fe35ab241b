// Longest common subsequences, 32 table cells a step (Crochemore, Iliopoulos, Pinzon and Reid, 2001).
// The table is walked in strips of 32 rows, so memory is linear and two texts of 100,000 words take about a second.

const STRIP = 32;

function countOnes(bits: number): number {
  let count = 0;
  for (let rest = bits; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/** Words as small numbers. Those of `columns` that `rows` lacks are all 0, and so match nothing. */
function numbered(rows: readonly string[], columns: readonly string[]) {
  const numbers = new Map<string, number>();
  const rowIds = rows.map((word) => numbers.get(word) ?? numbers.set(word, numbers.size + 1).size);
  return { rowIds, columnIds: columns.map((word) => numbers.get(word) ?? 0), count: numbers.size + 1 };
}

/**
 * The length of the subsequence. `steps`, if given, receives each strip's bits for each column: a bit is 0 where the
 * table's value is one more than in the row above.
 */
export function lcsLength(rows: readonly string[], columns: readonly string[], steps?: Int32Array): number {
  const { rowIds, columnIds, count } = numbered(rows, columns);
  const matches: number[] = new Array(count).fill(0);
  const carries: number[] = new Array(columns.length).fill(0);
  let length = 0;
  for (let top = 0; top < rows.length; top += STRIP) {
    const strip = rowIds.slice(top, top + STRIP);
    strip.forEach((id, row) => {
      matches[id] = (matches[id] as number) | (1 << row);
    });
    let bits = -1;
    for (let column = 0; column < columnIds.length; column++) {
      const matched = bits & (matches[columnIds[column] as number] as number);
      const total = (bits + matched + (carries[column] as number)) | 0;
      carries[column] = (matched | (bits & ~total)) >>> 31;
      bits = total | (bits & ~matched);
      if (steps) steps[(top / STRIP) * columnIds.length + column] = bits;
    }
    length += countOnes(~bits);
    for (const id of strip) matches[id] = 0;
  }
  return length;
}

/** Which words of `rows` are in the subsequence. Among equals it picks the one that rouge-score picks. */
export function lcsPositions(rows: readonly string[], columns: readonly string[]): number[] {
  const steps = new Int32Array(Math.ceil(rows.length / STRIP) * columns.length);
  const length = lcsLength(rows, columns, steps);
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
