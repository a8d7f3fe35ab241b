import { chineseScriptOf, isJapanese } from "../text/script.js";

/**
 * Each CJK supplement radical that a font may put in place of an ideograph, followed by that ideograph, after Unicode's
 * Equivalent_Unified_Ideograph. No normal form maps these. The last is a Kangxi radical that NFKC maps to a rare form.
 */
const RADICAL_PAIRS =
  "⺁厂⺂乛⺃乚⺄乙⺅亻⺆冂⺈刀⺉刂⺊卜⺋㔾⺌小⺍小⺎兀⺏尣⺐尢⺒巳⺓幺⺔彑⺕彐⺖忄⺗心⺘扌⺙攵⺛旡⺜冃⺝月⺞歺⺟母⺠民⺡氵⺢氺" +
  "⺣灬⺤爫⺥爫⺦丬⺧牛⺨犭⺩王⺫目⺬示⺭礻⺯糹⺰纟⺱罓⺲罒⺶羊⺹耂⺺肀⺻聿⺼肉⺾艹⺿艹⻀艹⻁虎⻂衤⻃覀⻄西⻅见⻆角⻈讠⻉贝⻋车" +
  "⻌辶⻍辶⻎辶⻏阝⻐钅⻑長⻒镸⻓长⻔门⻖阝⻗雨⻘青⻙韦⻚页⻛风⻜飞⻝食⻟飠⻠饣⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫斉⻬齐⻭歯" +
  "⻮齿⻯竜⻰龙⻱龜⻲亀⻳龟⾭青";

/** Radicals, Latin ligatures and the punctuation of vertical text. NFKC on all of a text would also turn ， into a comma. */
const STAND_INS = /[\u2e80-\u2fd5\ufb00-\ufb06\ufe10-\ufe19\ufe30-\ufe48]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const INVISIBLE = /[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u200b\u2060\ufeff]/g;
const FULL_WIDTH_OFFSET = 0xfee0;

function originalOf(standIn: string, context: string): string {
  // One radical stands for "door" in all three of its spellings.
  if (standIn === "⼾") return isJapanese(context) ? "戸" : chineseScriptOf(context) === "simplified" ? "户" : "戶";
  if (standIn === "︙") return "…";
  const index = RADICAL_PAIRS.indexOf(standIn);
  if (index >= 0) return RADICAL_PAIRS.charAt(index + 1);
  return standIn
    .normalize("NFKC")
    .replace(/^[!-~]$/, (mark) => String.fromCharCode(mark.charCodeAt(0) + FULL_WIDTH_OFFSET));
}

/** The characters that the author typed, in NFC. */
export function cleanText(text: string): string {
  return text
    .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n")
    .replace(INVISIBLE, "")
    .replace(/[\u00a0\u202f]/g, " ")
    .replace(STAND_INS, (standIn, at) => originalOf(standIn, text.slice(Math.max(0, at - 200), at + 200)))
    .normalize("NFC");
}

/** Chinese, Japanese, Thai, Lao and Khmer, with their punctuation. Korean has spaces. */
const UNSPACED =
  /[\u0e00-\u0eff\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\ufe10-\ufe6f\uff01-\uff9f\u{20000}-\u{3ffff}]/u;

/** Whether the text has a character of a script that puts no spaces between words. */
export const isUnspaced = (text: string): boolean => UNSPACED.test(text);

export const lastCharacter = (text: string): string =>
  text.slice((text.codePointAt(text.length - 2) ?? 0) > 0xffff ? -2 : -1);
export const firstCharacter = (text: string): string => text.slice(0, (text.codePointAt(0) ?? 0) > 0xffff ? 2 : 1);

/** What a line break that only wraps the text stands for. */
export const wrapJoint = (before: string, after: string): string =>
  isUnspaced(lastCharacter(before) + firstCharacter(after)) ? "" : " ";

/** Text on one line, with single spaces. */
export const unwrapped = (text: string): string =>
  text
    .trim()
    .replace(/[ \t\r\n]+/g, (space, at, whole) =>
      space.includes("\n") ? wrapJoint(whole.slice(Math.max(0, at - 2), at), whole.slice(at + space.length)) : " ",
    );

export const endsSentence = (text: string): boolean => /[.!?:。！？：；…︒][\p{Pe}\p{Pf}"']*$/u.test(text.slice(-4));

/** A raised number keeps its height, or 10⁶ and a figure with a footnote mark would read as other numbers. */
export const raised = (text: string): string =>
  /^[-−]?\d+$/.test(text) ? text.replace(/./g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)] ?? "⁻") : text;
