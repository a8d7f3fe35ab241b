// Porter's stemmer (1980) with the departures that NLTK makes from it. rouge-score uses NLTK's, and the stemmers
// published for JavaScript follow the paper, so they give other scores.

type Rule = [from: string, to: string];

const pairs = (list: string) =>
  list.split(" ").map((pair): Rule => [pair.replace(/>.*/, ""), pair.split(">")[1] ?? ""]);

const IRREGULAR = new Map(
  pairs(
    "sky>sky skies>sky dying>die lying>lie tying>tie news>news inning>inning innings>inning outing>outing " +
      "outings>outing canning>canning cannings>canning howe>howe proceed>proceed exceed>exceed succeed>succeed",
  ),
);
const DOUBLE_SUFFIXES = pairs(
  "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e ousli>ous ization>ize " +
    "ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive biliti>ble fulli>ful",
);
const DERIVING_SUFFIXES = pairs("icate>ic ative alize>al iciti>ic ical>ic ful ness");
const LAST_SUFFIXES = pairs("al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize");

/** A word as consonants and vowels: "toy" is "cvc". */
function shapeOf(word: string): string {
  let shape = "";
  for (const letter of word) shape += "aeiou".includes(letter) || (letter === "y" && shape.endsWith("c")) ? "v" : "c";
  return shape;
}

/** Porter's m: roughly, the syllables after the first. */
const measureOf = (stem: string) => shapeOf(stem).split("vc").length - 1;

const endsShort = (stem: string) => shapeOf(stem) === "vc" || (shapeOf(stem).endsWith("cvc") && !/[wxy]$/.test(stem));

/** Only the first suffix that fits is tried. */
function replaceSuffix(word: string, rules: Rule[], leastMeasure: number): string {
  const [suffix, replacement = ""] = rules.find(([ending]) => word.endsWith(ending)) ?? [];
  if (!suffix) return word;
  const stem = word.slice(0, -suffix.length);
  return measureOf(stem) >= leastMeasure ? stem + replacement : word;
}

function singular(word: string): string {
  if (/^.ies$/.test(word)) return word.slice(0, -1);
  return /(?:ss|i)es$/.test(word) ? word.slice(0, -2) : word.replace(/(?<!s)s$/, "");
}

function withoutTense(word: string): string {
  if (word.endsWith("ied")) return word.slice(0, word.length === 4 ? -1 : -2);
  if (word.endsWith("eed")) return replaceSuffix(word, [["eed", "ee"]], 1);
  const stem = word.replace(/(?:ed|ing)$/, "");
  if (stem === word || !shapeOf(stem).includes("v")) return word;
  if (/(?:at|bl|iz)$/.test(stem)) return `${stem}e`;
  if (/(.)\1$/.test(stem) && shapeOf(stem).endsWith("c")) return /[lsz]$/.test(stem) ? stem : stem.slice(0, -1);
  return measureOf(stem) === 1 && endsShort(stem) ? `${stem}e` : stem;
}

const withFinalI = (word: string) =>
  word.length > 2 && /y$/.test(word) && /c.$/.test(shapeOf(word)) ? `${word.slice(0, -1)}i` : word;

function withoutDoubleSuffix(word: string): string {
  if (word.endsWith("logi")) return replaceSuffix(word, [["ogi", "og"]], 1);
  const shorter = replaceSuffix(word, DOUBLE_SUFFIXES, 1);
  return shorter !== word && word.endsWith("alli") ? withoutDoubleSuffix(shorter) : shorter;
}

function tidied(word: string): string {
  const stem = word.slice(0, -1);
  const silentE = word.endsWith("e") && (measureOf(stem) > 1 || (measureOf(stem) === 1 && !endsShort(stem)));
  const bare = silentE ? stem : word;
  return bare.endsWith("ll") && measureOf(bare) > 1 ? bare.slice(0, -1) : bare;
}

/** The stem of a lower-case English word. */
export function porterStem(word: string): string {
  const plain = withoutDoubleSuffix(withFinalI(withoutTense(singular(word))));
  const root = replaceSuffix(plain, DERIVING_SUFFIXES, 1);
  return IRREGULAR.get(word) ?? tidied(replaceSuffix(root, /[st]ion$/.test(root) ? [["ion", ""]] : LAST_SUFFIXES, 2));
}
