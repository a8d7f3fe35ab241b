import { LINE_END_HYPHEN } from "./geometry.js";

/** The alphabets that break words with a hyphen: Latin, Greek and Cyrillic. `\p{L}` is several times slower. */
const LETTERS = "A-Za-z\u00c0-\u024f\u0370-\u052f\u1e00-\u1fff";
const BROKEN_WORD = new RegExp(`${LINE_END_HYPHEN}(?<=([${LETTERS}-]*).)(?=([${LETTERS}]*)(-?))`, "g");
const WORD = new RegExp(`[${LETTERS}${LINE_END_HYPHEN}-]+`, "g");

const COMPOUND_START = /^(self|well|high|low|long|short|large|small|real|open|cross|half|full|fine)$/i;

/**
 * Returns a function that settles each hyphen at a line's end: "effi-cient" loses it and "well-known" keeps it. The
 * evidence is how the document spells the word elsewhere, and whether it breaks words at all.
 */
export function hyphenMender(whole: string): (text: string) => string {
  if (!whole.includes(LINE_END_HYPHEN)) return (text) => text;
  const lowerCase = whole.toLowerCase();
  // A broken word is one entry, so that its halves are not taken for words.
  const words = new Set(lowerCase.match(WORD));
  const spelled = (before: string, joint: string, after: string) => words.has((before + joint + after).toLowerCase());
  const breaks = [...lowerCase.matchAll(BROKEN_WORD)];
  const seenWith = (joint: string) =>
    breaks.filter(([, before = "", after = ""]) => spelled(before, joint, after)).length;
  const breaksWords = seenWith("") >= seenWith("-");

  return (text) =>
    text.replace(BROKEN_WORD, (_, before: string, after: string, nextHyphen: string) => {
      if (!before || !after || spelled(before, "-", after)) return "-";
      if (spelled(before, "", after)) return "";
      const isNewWord = !/^\p{Ll}/u.test(after) && !/\p{Lu}{3}$/u.test(before);
      const areWords =
        (COMPOUND_START.test(before) && after.length > 4) ||
        [before, after].every((half) => half.length > 3 && words.has(half.toLowerCase()));
      return !breaksWords || isNewWord || areWords || nextHyphen || before.includes("-") ? "-" : "";
    });
}
