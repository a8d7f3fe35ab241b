import { crc32 } from "node:zlib";
import { memoized } from "../core/memo.js";
import { IDEOGRAPHIC, SOUTHEAST_ASIAN, unitsOf } from "../text/words.js";

/** The first character of a term tells its kind, so that the piece "ring" of "during" is not the word "ring". */
const KIND = { whole: "=", piece: "~", phrase: "+" };

/** Pieces and phrases repeat much of what their words say, so they count for half. */
export const weightOf = (term: string): number => (term.startsWith(KIND.whole) ? 1 : 0.5);

/** BM25's inverse document frequency. */
export const rarityOf = (holders: number, all: number): number => Math.log(1 + (all - holders + 0.5) / (holders + 0.5));

const STARTS_IDEOGRAPHIC = new RegExp(`^[${IDEOGRAPHIC}]`, "u");
const STARTS_SOUTHEAST_ASIAN = new RegExp(`^[${SOUTHEAST_ASIAN}]`, "u");
const HANGUL = /\p{sc=Hangul}/u;
/** Past this it is a checksum or encoded data, which nobody looks for by its pieces. */
const LONGEST_WORD = 64;
const WORDS_REMEMBERED = 50_000;
/** More of them found no more reworded copies, in English, Chinese or Vietnamese. */
const KEY_TERMS = 64;

/** Accents, and the vowel signs of Arabic and Hebrew, which people leave out when they type. */
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f\u0670]|\u0640/g;

const withoutAccents = (word: string) =>
  word.normalize("NFD").replace(OPTIONAL_MARKS, "").normalize("NFC").replaceAll("đ", "d").replaceAll("ı", "i");

function gramsOf(text: string, length: number, kind: string): string[] {
  const characters = [...text];
  const count = Math.max(1, characters.length - length + 1);
  return Array.from({ length: count }, (_, start) => kind + characters.slice(start, start + length).join(""));
}

interface Unit {
  script: "ideographic" | "southeast asian" | "spaced";
  word: string;
  /** Without accents. */
  bare: string;
  terms: string[];
}

function analyse(word: string): Unit {
  const whole = KIND.whole + word;
  if (STARTS_IDEOGRAPHIC.test(word)) return { script: "ideographic", word, bare: word, terms: [whole] };
  if (STARTS_SOUTHEAST_ASIAN.test(word)) return { script: "southeast asian", word, bare: word, terms: [whole] };
  const bare = withoutAccents(word);
  // Four letters do the work of a stemmer and a decompounder in any language (McNamee and Mayfield, 2004).
  // A Hangul syllable is two or three letters.
  const pieces = HANGUL.test(word) ? gramsOf(`_${bare}`, 2, KIND.piece) : gramsOf(`_${bare}_`, 4, KIND.piece);
  return { script: "spaced", word, bare, terms: word.length > LONGEST_WORD ? [whole] : [whole, ...pieces] };
}

const unitOf = memoized(analyse, WORDS_REMEMBERED);

/**
 * What keyword search matches, with repeats, and the text's length in words. No language needs to be known: each
 * script gets what suits it. Chinese and Japanese have characters and their pairs; Thai, Lao, Khmer and Burmese have
 * words and triples of characters; the rest have words, pieces of words and pairs of words.
 */
export function termsOf(text: string): { terms: string[]; length: number } {
  const words = unitsOf(text);
  const terms: string[] = [];
  let previous: Unit | undefined;
  for (const word of words) {
    const unit = unitOf(word);
    for (const term of unit.terms) terms.push(term);
    if (unit.script === "southeast asian") {
      // Triples run across the words, since the dictionary cuts names and loan words at random.
      const joined = (previous?.script === unit.script ? previous.bare.slice(-2) : "") + word;
      if (joined.length >= 3) terms.push(...gramsOf(joined, 3, KIND.whole));
    } else if (previous) {
      const kind = previous.script === "ideographic" || unit.script === "ideographic" ? KIND.whole : KIND.phrase;
      terms.push(`${kind}${previous.bare} ${unit.bare}`);
      // Most Vietnamese words are two syllables, and only their accents tell them apart.
      if (previous.word !== previous.bare || word !== unit.bare) terms.push(`${kind}${previous.word} ${word}`);
    }
    previous = unit;
  }
  return { terms, length: words.length };
}

/** The terms of its whole words, each once. */
export const wordTermsOf = (text: string): string[] => [...new Set(unitsOf(text))].map((word) => KIND.whole + word);

/**
 * A few terms that stand for a whole passage, which has about a thousand. They are its longest words or pairs of
 * characters, since those are the rarest. Ties go by a hash, so that they come from all over it.
 */
export const keyTermsOf = (passage: string): string[] =>
  [...new Set(termsOf(passage).terms)]
    .filter((term) => term.startsWith(KIND.whole))
    .sort((a, b) => b.length - a.length || crc32(a) - crc32(b))
    .slice(0, KEY_TERMS);

const BETWEEN_LETTER_AND_DIGIT = /(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/gu;

/** What names are matched by. They run words and numbers together as they like: FY2023, 2023Q2, 10K. */
export const nameTermsOf = (text: string): Set<string> =>
  new Set([text, text.replace(BETWEEN_LETTER_AND_DIGIT, " ")].flatMap((form) => termsOf(form).terms));
