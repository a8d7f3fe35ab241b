import type { Language } from "../../sandbox/sandbox.js";

/** A top-level declaration or statement of a language with braces. */
export interface Item {
  text: string;
  /** Without its comments and the insides of its literals. */
  code: string;
}

const COMMENTS = [/\/\/.*/, /\/\*[\s\S]*?(?:\*\/|$)/];
const STRING = /"(?:\\[\s\S]|[^"\\\n])*"/;
// Not a Rust lifetime, nor the digit separator of C++.
const CHARACTER = /(?<!\d)'(?:\\.[^'\n]*|[^'\\\n])'/u;
const SCRIPT_LITERALS = [
  STRING,
  /'(?:\\.|[^'\\\n])*'/,
  /`(?:\\[\s\S]|[^`\\])*`/,
  /(?<=(?:[(,=:[!&|?{;>]|\breturn)\s{0,8})\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\//,
];
const LITERALS: Record<Language, RegExp[]> = {
  js: SCRIPT_LITERALS,
  ts: SCRIPT_LITERALS,
  go: [STRING, CHARACTER, /`[^`]*`/],
  java: [/"""[\s\S]*?"""/, STRING, CHARACTER],
  cpp: [/\bR"\([\s\S]*?\)"/, STRING, CHARACTER],
  rs: [/\br#"[\s\S]*?"#/, /\br"[^"]*"/, /"(?:\\[\s\S]|[^"\\])*"/, CHARACTER],
};

/** The same length as `source`, with comments blank and each literal as quotes around blanks. */
export function masked(source: string, language: Language): string {
  const pattern = new RegExp([...COMMENTS, ...LITERALS[language]].map((part) => part.source).join("|"), "gu");
  return source.replace(pattern, (found) =>
    /^\/[/*]/.test(found) ? " ".repeat(found.length) : `"${" ".repeat(found.length - 2)}"`,
  );
}

/** How many braces masked code leaves open. */
export const openBraces = (code: string): number => code.split("{").length - code.split("}").length;

/** Where the first brace from `start` on is closed in masked code, or -1. */
export function closingBrace(code: string, start: number): number {
  let depth = 0;
  for (let at = start; at < code.length; at++) {
    if (code[at] === "{") depth++;
    if (code[at] === "}" && --depth === 0) return at;
  }
  return -1;
}

const GOES_ON = /^\s*(?:[{.?:=|&+]|(?:else|catch|finally|where|throws)\b)/;
const ENDED = /[;}]\s*$|^\s*#[ a-z].*(?<!\\)$/;
const ENDED_WITHOUT_SEMICOLON = /(?:[^\s=,+\-*/&|?:<>.]|[^=]>|\+\+|--)\s*$/;

/** A comment goes with the item that follows it. */
export function itemsOf(source: string, language: Language): Item[] {
  const code = masked(source, language);
  const ended = ["js", "ts", "go"].includes(language) ? ENDED_WITHOUT_SEMICOLON : ENDED;
  const items: Item[] = [];
  const lines = [...code.matchAll(/^.*\S.*$/gm)];
  let [start, depth] = [0, 0];
  for (const [index, { 0: line, index: at }] of lines.entries()) {
    depth += line.split(/[{([]/).length - line.split(/[})\]]/).length;
    const next = lines[index + 1]?.[0];
    if (next !== undefined && (depth > 0 || !ended.test(line) || GOES_ON.test(next))) continue;
    const end = at + line.length;
    items.push({ text: source.slice(start, end).replace(/^\s*\n/, ""), code: code.slice(start, end).trim() });
    [start, depth] = [end, 0];
  }
  return items;
}
