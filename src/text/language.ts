import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { tally } from "../core/collections.js";
import { isJapanese } from "./script.js";

type Detector = typeof import("eld/extrasmall").eld;

const SAMPLE_TEXTS = 400;
const SAMPLE_CHARACTERS = 40_000;
/** The detector reads only the start of a longer text. */
const PIECE = /.{1,300}/gu;
/** Letters of no other language, but for the dotted e and o that Yoruba shares. */
const VIETNAMESE_LETTER = /[ơư\u1ea0-\u1eb7\u1eba-\u1ecb\u1ece-\u1ef9]/giu;

let detector: Detector | undefined;

function detect(piece: string): string {
  // The package has an entry only for `import`, which cannot be both lazy and synchronous.
  detector ??= createRequire(import.meta.url)(fileURLToPath(import.meta.resolve("eld/extrasmall"))).eld as Detector;
  const result = detector.detect(piece);
  const scores = result.getScores();
  // Names and numbers look a little like every language in Latin letters. Another must clearly beat English.
  const clear = (scores.en ?? 0) < 0.85 * (scores[result.language] ?? 0);
  const commonWords = piece.match(/(?<!\S)\p{Ll}{2,}/gu)?.length ?? 0;
  const otherScript = /^[^a-z]*$/i.test(piece);
  return result.language && (otherScript || (clear && commonWords >= 3)) ? result.language : "en";
}

/** Texts from all over the set, and the start of each. */
export function evenSample(texts: readonly string[]): string {
  const stride = Math.ceil(texts.length / SAMPLE_TEXTS);
  const chosen = texts.filter((_, index) => index % stride === 0);
  return chosen
    .map((text) => text.slice(0, SAMPLE_CHARACTERS / chosen.length))
    .join("\n")
    .normalize("NFKC")
    .replace(/https?:\/\/\S+/g, " ");
}

/** The language of a set of texts as a whole, as an ISO 639-1 code. Where nothing tells, as with numbers, it is English. */
export function languageOf(texts: readonly string[]): string {
  const sample = evenSample(texts);
  const count = (pattern: RegExp) => sample.match(pattern)?.length ?? 0;
  // English terms are common in other scripts, and the reverse is rare, so the other script needs no majority.
  const latinWords = count(/\p{sc=Latin}+/gu);
  const ideographic = count(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu);
  const otherLetters = count(/[^\P{L}\p{sc=Latin}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu);
  if (ideographic > latinWords / 2 && ideographic > otherLetters) return isJapanese(sample) ? "ja" : "zh";
  if (count(VIETNAMESE_LETTER) > latinWords / 10) return "vi";
  const telling = otherLetters > latinWords * 2 ? sample.replace(/\p{sc=Latin}+/gu, " ") : sample;
  const pieces =
    telling
      .replace(/[^\p{L}\p{M}'’]+/gu, " ")
      .trim()
      .match(PIECE) ?? [];
  return Object.keys(tally(pieces.map(detect)))[0] ?? "en";
}
