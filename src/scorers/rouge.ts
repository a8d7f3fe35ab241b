import { itemAt } from "../core/collections.js";
import { unitsOf } from "../text/words.js";
import { lcsLength, lcsPositions } from "./lcs.js";
import { bagOverlap, type Overlap, overlapOf, sharedCount } from "./overlap.js";
import { porterStem } from "./porter.js";

export type RougeVariant = "rouge-1" | "rouge-2" | "rouge-l" | "rouge-lsum";

export interface RougeOptions {
  /** The default is `rouge-l`. */
  variant?: RougeVariant;
  /** Compares the Porter stems of English words. */
  stem?: boolean;
}

type Split = (text: string) => string[];

/** As in rouge-score, words of three letters or fewer stay. No English word is anywhere near the upper bound. */
const stemsOf: Split = (text) =>
  unitsOf(text).map((word) => (/^[a-z0-9]{4,1000}$/.test(word) ? porterStem(word) : word));

const bigramsOf = (words: string[]) => words.slice(1).map((word, index) => `${words[index]} ${word}`);

function sequenceOverlap(candidate: string[], reference: string[]): Overlap {
  return overlapOf(lcsLength(reference, candidate), candidate.length, reference.length);
}

/** Lin (2004), section 3.2: each line of the reference against every line of the candidate, no word counted twice. */
function summaryOverlap(candidate: string, reference: string, split: Split): Overlap {
  const linesOf = (text: string) => text.split("\n").map(split);
  const [candidateLines, referenceLines] = [linesOf(candidate), linesOf(reference)];
  const covered = referenceLines.flatMap((line) => {
    const positions = new Set(candidateLines.flatMap((other) => lcsPositions(line, other)));
    return [...positions].map((position) => itemAt(line, position));
  });
  const candidateWords = candidateLines.flat();
  return overlapOf(sharedCount(covered, candidateWords), candidateWords.length, referenceLines.flat().length);
}

const VARIANTS: Record<RougeVariant, (candidate: string, reference: string, split: Split) => Overlap> = {
  "rouge-1": (candidate, reference, split) => bagOverlap(split(candidate), split(reference)),
  "rouge-2": (candidate, reference, split) => bagOverlap(bigramsOf(split(candidate)), bigramsOf(split(reference))),
  "rouge-l": (candidate, reference, split) => sequenceOverlap(split(candidate), split(reference)),
  "rouge-lsum": summaryOverlap,
};

/** ROUGE in any script, equal to Google's rouge-score on ASCII. Of several references, the one with the best F1 counts. */
export function rouge(
  candidate: string,
  references: string | readonly string[],
  { variant = "rouge-l", stem = false }: RougeOptions = {},
): Overlap {
  let best = overlapOf(0, 0, 0);
  for (const reference of typeof references === "string" ? [references] : references) {
    const overlap = VARIANTS[variant](candidate, reference, stem ? stemsOf : unitsOf);
    if (overlap.f1 > best.f1) best = overlap;
  }
  return best;
}
