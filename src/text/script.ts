import { createRequire } from "node:module";
import { TextDecoder } from "node:util";

export type ChineseScript = "traditional" | "simplified";

const HAN = /\p{sc=Han}/gu;
const KANA = /[\p{sc=Hiragana}\p{sc=Katakana}]/gu;

/** One of OpenCC's tables. Its converters would first build tries of every phrase, which takes far longer. */
function table(name: string): [string, string][] {
  const entries: string = createRequire(import.meta.url)(`opencc-js/dict/${name}`).default;
  return entries.split("|").map((entry) => entry.split(" ") as [string, string]);
}

function loadFolding(): (text: string) => string {
  const simplified = new Map(table("TSCharacters"));
  const standard = new Map([...table("TWVariantsRev"), ...table("HKVariantsRev")]);
  const step = (character: string) => {
    const usual = standard.get(character) ?? character;
    return simplified.get(usual) ?? usual;
  };
  // Twice, since a Simplified character can itself be a regional form of another (麼, 么, 幺).
  const folded = new Map([...simplified.keys(), ...standard.keys()].map((key) => [key, step(step(key))]));
  const byCharacter = (text: string) => text.replace(HAN, (character) => folded.get(character) ?? character);
  // Only the phrases that folding by character gets wrong, such as 計畫 for 计划.
  const phrases = new Map(table("TSPhrases").filter(([from, to]) => byCharacter(from) !== byCharacter(to)));
  const phrase = new RegExp([...phrases.keys()].sort((a, b) => b.length - a.length).join("|"), "g");
  return (text) => byCharacter(text.replace(phrase, (found) => phrases.get(found) ?? found));
}

let fold: ReturnType<typeof loadFolding> | undefined;

/** Gives the Simplified and Traditional spellings of a word one form. It is for matching, never for showing. */
export function foldChinese(text: string): string {
  if (text.search(HAN) < 0) return text;
  fold ??= loadFolding();
  return fold(text);
}

/** The characters between two codes of a two-byte character set. */
function charactersOf(encoding: string, first: number, last: number, lowestTrail: number): Set<string> {
  const bytes: number[] = [];
  for (let code = first; code <= last; code++) {
    const trail = code & 0xff;
    if (trail >= lowestTrail && trail < 0xff && (trail < 0x7f || trail > 0xa0)) bytes.push(code >> 8, trail);
  }
  return new Set(new TextDecoder(encoding).decode(Uint8Array.from(bytes)));
}

/** 后, 台 and 里 have Traditional counterparts, yet Traditional text uses them too: everyday characters prove nothing. */
function loadEvidence(): Map<string, ChineseScript> {
  const only = (script: ChineseScript, name: string, everydayInOther: Set<string>) =>
    table(name)
      .filter(([from, to]) => from !== to && !everydayInOther.has(from))
      .map(([from]) => [from, script] as const);
  return new Map([
    ...only("simplified", "STCharacters", charactersOf("big5", 0xa440, 0xc67e, 0x40)),
    ...only("traditional", "TSCharacters", charactersOf("gbk", 0xb0a1, 0xf7fe, 0xa1)),
  ]);
}

let evidence: Map<string, ChineseScript> | undefined;

/** Kana make up well over a fifth of Japanese prose, and far less of Chinese that quotes a Japanese name. */
export const isJapanese = (text: string): boolean =>
  (text.match(KANA)?.length ?? 0) > (text.match(HAN)?.length ?? 0) / 5;

/** The script that most of the telling characters belong to. Nothing for text that reads the same in both. */
export function chineseScriptOf(text: string): ChineseScript | undefined {
  const characters = text.match(HAN);
  if (!characters || isJapanese(text)) return undefined;
  evidence ??= loadEvidence();
  const votes = { traditional: 0, simplified: 0 };
  for (const character of characters) {
    const script = evidence.get(character);
    if (script) votes[script]++;
  }
  if (votes.traditional === votes.simplified) return undefined;
  return votes.traditional > votes.simplified ? "traditional" : "simplified";
}
