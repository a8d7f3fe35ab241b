import { termsOf } from "./terms.js";

/** This bounds the memory that indexing takes, however large one document is. */
const TERMS_PER_BLOCK = 1_000_000;

/**
 * Turns texts into an inverted index. Each text takes the next slot. A term's postings are the steps from one slot
 * that holds it to the next, so a step of 0 is a repeat within a text.
 */
export class PostingsWriter {
  /** Each a JSON object from term to postings, themselves JSON, for a run of slots. */
  readonly #blocks: string[] = [];
  #open = new Map<string, { last: number; steps: number[] }>();
  #termCount = 0;
  slotCount = 0;

  /** Gives the text's length in words. */
  add(text: string): number {
    const { terms, length } = termsOf(text);
    const slot = this.slotCount++;
    for (const term of terms) {
      const postings = this.#open.get(term);
      if (postings) {
        postings.steps.push(slot - postings.last);
        postings.last = slot;
      } else {
        this.#open.set(term, { last: slot, steps: [slot] });
      }
    }
    this.#termCount += terms.length;
    if (this.#termCount >= 1.5 * TERMS_PER_BLOCK) this.finish();
    return length;
  }

  /** It is time to store what there is. Only a document that goes on well past this point needs a second block. */
  get isFull(): boolean {
    return this.#blocks.length > 0 || this.#termCount >= TERMS_PER_BLOCK;
  }

  finish(): readonly string[] {
    // In order, since SQLite appends several times faster than it inserts.
    const entries = [...this.#open.keys()]
      .sort()
      .map((term) => `${JSON.stringify(term)}:"${JSON.stringify(this.#open.get(term)?.steps)}"`);
    this.#blocks.push(`{${entries.join(",")}}`);
    this.#open = new Map();
    this.#termCount = 0;
    return this.#blocks;
  }
}

/** Calls `visit` for each slot in one block's postings of a term. */
export function readPostings(postings: string, visit: (slot: number, count: number) => void): void {
  const steps: number[] = JSON.parse(postings);
  let slot = 0;
  for (let at = 0; at < steps.length; ) {
    const first = at;
    slot += steps[at++] as number;
    while (steps[at] === 0) at++;
    visit(slot, at - first);
  }
}
