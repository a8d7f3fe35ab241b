import { itemAt } from "../core/collections.js";
import type { Matcher } from "../local/encoder/matcher.js";
import { type Overlap, withF1 } from "./overlap.js";

/** A text's windows, each with its tokens and a unit vector for each of them. */
export type EncodedText = readonly { ids: readonly number[]; vectors: Float32Array }[];

/** How much each token counts, by its id. */
export type Weighing = (id: number) => number;

/** Rare tokens count more: ln((M + 1) / (df + 1)) over the M references. */
export function idfWeighing(references: readonly string[], idsOf: (text: string) => number[]): Weighing {
  const frequencies = new Map<number, number>();
  for (const reference of references) {
    for (const id of new Set(idsOf(reference))) frequencies.set(id, (frequencies.get(id) ?? 0) + 1);
  }
  return (id) => Math.log((references.length + 1) / ((frequencies.get(id) ?? 0) + 1));
}

/** By the first weighing that gives the text any weight. */
function weightedMean(text: EncodedText, best: readonly Float32Array[], weighings: readonly Weighing[]): number {
  for (const weigh of weighings) {
    let [total, weights] = [0, 0];
    for (const [window, { ids }] of text.entries()) {
      for (const [place, id] of ids.entries()) {
        total += weigh(id) * itemAt(itemAt(best, window), place);
        weights += weigh(id);
      }
    }
    // Rounding can take a vector's cosine with itself past 1.
    if (weights > 0) return Math.min(1, total / weights);
  }
  return 0;
}

function raise(best: Float32Array, found: Float32Array): void {
  for (const [place, cosine] of found.entries()) best[place] = Math.max(itemAt(best, place), cosine);
}

/** Each token is matched with the nearest token in any window of the other text (Zhang et al., ICLR 2020). */
export async function matchTexts(
  candidate: EncodedText,
  reference: EncodedText,
  matcher: Matcher,
  weighings: readonly Weighing[],
): Promise<Overlap> {
  const unmatched = (text: EncodedText) => text.map(({ ids }) => new Float32Array(ids.length).fill(-1));
  const [candidateBest, referenceBest] = [unmatched(candidate), unmatched(reference)];
  for (const [row, left] of candidate.entries()) {
    for (const [column, right] of reference.entries()) {
      const [leftBest, rightBest] = await matcher.match(left.vectors, right.vectors);
      raise(itemAt(candidateBest, row), leftBest);
      raise(itemAt(referenceBest, column), rightBest);
    }
  }
  const precision = weightedMean(candidate, candidateBest, weighings);
  const recall = weightedMean(reference, referenceBest, weighings);
  return withF1(precision, recall);
}

/** Against several references, each figure takes its own best. */
export function bestOf(matches: readonly Overlap[]): Overlap {
  const best = (figure: keyof Overlap) => Math.max(...matches.map((match) => match[figure]));
  return { precision: best("precision"), recall: best("recall"), f1: best("f1") };
}
