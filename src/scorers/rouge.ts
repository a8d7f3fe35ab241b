import { unitsOf } from "../text/words.js";
import { lcsLength, lcsPositions } from "./lcs.js";
import { bagOverlap, noOverlap, type Overlap, overlapOf, sharedCount } from "./overlap.js";
import { porterStem } from "./porter.js";
import { numberAsciiWords, numberWords } from "./word-numbers.js";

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

function sequenceOverlap(candidate: string, reference: string, split: Split): Overlap {
  const quickly = split === unitsOf ? numberAsciiWords(reference, candidate) : undefined;
  const numbered = quickly ?? numberWords(split(reference), split(candidate));
  return overlapOf(lcsLength(numbered), numbered.columns.length, numbered.rows.length);
}

function inLinesLike(lines: readonly string[][], words: number[]): number[][] {
  let end = 0;
  return lines.map(({ length }) => {
    end += length;
    return words.slice(end - length, end);
  });
}

/** Lin (2004), section 3.2: each line of the reference against every line of the candidate, no word counted twice. */
function summaryOverlap(candidate: string, reference: string, split: Split): Overlap {
  const linesOf = (text: string) =>
    text
      .split("\n")
      .map(split)
      .filter((line) => line.length > 0);
  const [candidateLines, referenceLines] = [linesOf(candidate), linesOf(reference)];
  if (candidateLines.length <= 1 && referenceLines.length <= 1) return sequenceOverlap(candidate, reference, split);
  const numbered = numberWords(referenceLines.flat(), candidateLines.flat());
  const { rows: referenceWords, columns: candidateWords, count } = numbered;
  const others = inLinesLike(candidateLines, candidateWords);
  const covered = inLinesLike(referenceLines, referenceWords).flatMap((rows) => {
    const inSome = new Uint8Array(rows.length);
    for (const columns of others) for (const row of lcsPositions({ rows, columns, count })) inSome[row] = 1;
    return rows.filter((_, row) => inSome[row]);
  });
  return overlapOf(sharedCount(covered, candidateWords), candidateWords.length, referenceWords.length);
}

const VARIANTS: Record<RougeVariant, (candidate: string, reference: string, split: Split) => Overlap> = {
  "rouge-1": (candidate, reference, split) => bagOverlap(split(candidate), split(reference)),
  "rouge-2": (candidate, reference, split) => bagOverlap(bigramsOf(split(candidate)), bigramsOf(split(reference))),
  "rouge-l": sequenceOverlap,
  "rouge-lsum": summaryOverlap,
};

/** ROUGE in any script, equal to Google's rouge-score on ASCII. Of several references, the one with the best F1 counts. */
export function rouge(
  candidate: string,
  references: string | readonly string[],
  { variant = "rouge-l", stem = false }: RougeOptions = {},
): Overlap {
  let best = noOverlap();
  for (const reference of typeof references === "string" ? [references] : references) {
    const overlap = VARIANTS[variant](candidate, reference, stem ? stemsOf : unitsOf);
    if (overlap.f1 > best.f1) best = overlap;
  }
  return best;
}
