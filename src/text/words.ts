import { foldChinese } from "./script.js";

const NOT_ASCII = /[^\0-\x7f]/;
const ASCII_WORD = /[a-z0-9]+/g;

/** For use inside a character class. */
export const IDEOGRAPHIC = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー`;
export const SOUTHEAST_ASIAN = String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const UNSPACED = new RegExp(`[${IDEOGRAPHIC}${SOUTHEAST_ASIAN}]`, "u");
const SPACED_WORD = String.raw`[[\p{L}\p{N}]--[${IDEOGRAPHIC}${SOUTHEAST_ASIAN}]][[\p{L}\p{N}\p{M}]--[${IDEOGRAPHIC}${SOUTHEAST_ASIAN}]]*`;

// The segmenter's time grows with the square of its input, so it gets a stretch of at most 400 characters at a time.
const stretchOf = (scripts: string) => String.raw`[[${scripts}]&&[\p{L}\p{N}\p{M}]]{1,400}`;
const BY_WORD = new RegExp(`${SPACED_WORD}|${stretchOf(IDEOGRAPHIC + SOUTHEAST_ASIAN)}`, "gv");
const BY_CHARACTER = new RegExp(`${SPACED_WORD}|[${IDEOGRAPHIC}]|${stretchOf(SOUTHEAST_ASIAN)}`, "gv");

/** Soft hyphens, joiners and variation selectors, and the dot that lower-casing İ leaves behind. */
const INVISIBLE = /(?!\u200b)\p{Default_Ignorable_Code_Point}|(?<=i)\u0307/gu;

/** Vietnamese has two accepted places for the tone mark of oa, oe and uy: hòa and hoà are one word. */
const EARLY_TONE = /([òóỏõọ][ae]|[ùúủũụ]y)(?!\p{L})/gu;
const withLateTone = (vowels: string) =>
  vowels
    .normalize("NFD")
    .replace(/(\p{M})(.)/u, "$2$1")
    .normalize("NFC");

/** One form for text that differs only in case, width, Unicode form or Chinese script. Accents stay: bàn is not bán. */
export function foldText(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  const plain = text
    .replace(/[™℠]/g, " ")
    .normalize("NFKC")
    .toLowerCase()
    .replace(INVISIBLE, "")
    .replaceAll("ß", "ss")
    .replaceAll("ς", "σ")
    // NFKC splits the vowel am of Thai and Lao, which the segmenter's dictionaries hold whole.
    .replaceAll("\u0e4d\u0e32", "\u0e33")
    .replaceAll("\u0ecd\u0eb2", "\u0eb3")
    .replace(EARLY_TONE, withLateTone);
  return foldChinese(plain);
}

/** Whether any of it is in a script that puts no space between words. */
export const hasUnspacedScript = (text: string): boolean => UNSPACED.test(text);

let segmenter: Intl.Segmenter | undefined;

function split(text: string, pattern: RegExp): string[] {
  if (!NOT_ASCII.test(text)) return text.toLowerCase().match(ASCII_WORD) ?? [];
  const words: string[] = [];
  for (const stretch of foldText(text).match(pattern) ?? []) {
    if (stretch.length > 1 && UNSPACED.test(stretch)) {
      segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
      for (const { segment } of segmenter.segment(stretch)) words.push(segment);
    } else {
      words.push(stretch);
    }
  }
  return words;
}

/** The folded words of text in any script. On ASCII they are runs of letters and digits, as in Google's rouge-score. */
export const wordsOf = (text: string): string[] => split(text, BY_WORD);

/**
 * Like `wordsOf`, but each Chinese or Japanese character stands alone. Overlap is counted in these, since where a
 * dictionary cuts depends on the neighbours: 台北 is no word of 台北市.
 */
export const unitsOf = (text: string): string[] => split(text, BY_CHARACTER);
