/** Two texts with a number for each word. The words of `columns` that `rows` lacks are all 0, and so match nothing. */
export interface Numbered {
  rows: number[];
  columns: number[];
  /** One more than the highest number. */
  count: number;
}

export function numberWords(rows: readonly string[], columns: readonly string[]): Numbered {
  const numbers = new Map<string, number>();
  return {
    rows: rows.map((word) => numbers.get(word) ?? numbers.set(word, numbers.size + 1).size),
    columns: columns.map((word) => numbers.get(word) ?? 0),
    count: numbers.size + 1,
  };
}

/** Two texts of this length hold at most a quarter as many words as the table has slots. */
const SHORT_BYTES = 2048;
const SLOTS = 4096;
const bytes = Buffer.alloc(SHORT_BYTES + 8);
const numberInSlot = new Uint16Array(SLOTS);
/** For each byte that belongs in a word, its lower case. */
const FOLDED = Uint8Array.from({ length: 128 }, (_, byte) =>
  /[a-z0-9]/i.test(String.fromCharCode(byte)) ? byte | 0x20 : 0,
);

const letterAt = (offset: number) => FOLDED[bytes[offset] as number] as number;

function sameWord(start: number, otherStart: number): boolean {
  let length = 0;
  while (letterAt(start + length) !== 0 && letterAt(start + length) === letterAt(otherStart + length)) length++;
  return letterAt(start + length) === letterAt(otherStart + length);
}

/**
 * `numberWords` of the words of two short ASCII texts, and nothing for other texts. It makes no strings: on a large
 * file of short answers, making and hashing them would take most of ROUGE-L's time.
 */
export function numberAsciiWords(rowText: string, columnText: string): Numbered | undefined {
  const text = `${rowText} ${columnText} `;
  if (text.length > SHORT_BYTES || bytes.write(text) !== text.length) return undefined;
  const rows: number[] = [];
  const columns: number[] = [];
  const starts = [0];
  const taken: number[] = [];
  for (let offset = 0; offset < text.length; offset++) {
    const start = offset;
    let hash = 0;
    for (let letter = letterAt(offset); letter !== 0; letter = letterAt(++offset))
      hash = (hash * 31 + letter) & (SLOTS - 1);
    if (offset === start) continue;
    let slot = hash;
    while (numberInSlot[slot] && !sameWord(start, starts[numberInSlot[slot] as number] as number)) {
      slot = (slot + 1) % SLOTS;
    }
    const inRows = start < rowText.length;
    if (inRows && !numberInSlot[slot]) {
      numberInSlot[slot] = starts.push(start) - 1;
      taken.push(slot);
    }
    (inRows ? rows : columns).push(numberInSlot[slot] as number);
  }
  for (const slot of taken) numberInSlot[slot] = 0;
  return { rows, columns, count: starts.length };
}
