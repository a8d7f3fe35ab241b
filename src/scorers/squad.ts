import { foldText, hasUnspacedScript, unitsOf } from "../text/words.js";
import { bagOverlap } from "./overlap.js";

/** SQuAD deletes ASCII's punctuation and symbols. The punctuation of other scripts goes the same way. */
const PUNCTUATION = /[\p{P}$+<=>^`|~]/gu;
/** These carry their own space, so they part the words on either side. */
const WIDE_PUNCTUATION = /[、。，；：！？（）「」『』《》]/g;
const ARTICLE = /(?<![\p{L}\p{N}])(?:a|an|the)(?![\p{L}\p{N}])/gu;

function tokensOf(text: string, english: boolean): string[] {
  const bare = foldText(text.replace(WIDE_PUNCTUATION, " ")).replace(PUNCTUATION, "");
  const tokens = (english ? bare.replace(ARTICLE, " ") : bare).match(/\S+/g) ?? [];
  return hasUnspacedScript(bare) ? tokens.flatMap(unitsOf) : tokens;
}

/**
 * Exact match and token F1 as SQuAD defines them, each at its best reference, by character for Chinese and Japanese.
 * Articles are dropped only from `english` text: the An of Nghệ An is none.
 */
export function squadScores(candidate: string, references: readonly string[], english = true) {
  const given = tokensOf(candidate, english);
  const best = { exactMatch: 0, f1: 0 };
  for (const reference of references) {
    const wanted = tokensOf(reference, english);
    // Nothing is left of a reference such as "A" or "%", and SQuAD's rule would let an empty answer match it.
    const same = wanted.length > 0 ? given.join(" ") === wanted.join(" ") : sameBareText(candidate, reference);
    best.exactMatch = Math.max(best.exactMatch, Number(same));
    best.f1 = Math.max(best.f1, same ? 1 : bagOverlap(given, wanted).f1);
  }
  return best;
}

function sameBareText(candidate: string, reference: string): boolean {
  const bare = (text: string) => tokensOf(text, false).join(" ") || foldText(text).trim();
  return bare(candidate) === bare(reference);
}
