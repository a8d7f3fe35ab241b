/** Keeps a fence or a tag that stands in a string of fenced code from being taken for part of the reply's layout. */
import { withoutThinking } from "../../core/model.js";

const MARK_STARTS = "`~<[";
/** Unicode's noncharacters, which are meant for this. */
const STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3";

const OPENING = /^[ \t]*(?:`{3,}|~{3,})[ \t]*[\w+#-]*[ \t]*\n/gm;
const TOKEN = new RegExp(
  [
    String.raw`(?<=\n)[ \t]*(?<fence>\x60{3,}|~{3,})(?<label>[^\n]*)|#[^\n]*`,
    String.raw`(?<string>(?<triple>"""|''')(?:\\.|[^\\])*?\k<triple>|"(?!"")(?:\\.|[^"\\\n])*"|'(?!'')(?:\\.|[^'\\\n])*')`,
    String.raw`(?<unclosed>"""|''')|["'][^\n]*`,
  ].join("|"),
  "gs",
);

const swapped = (text: string, from: string, to: string) =>
  text.replace(new RegExp(`[${from}]`, "g"), (character) => to.charAt(from.indexOf(character)));

/** The code from `start` through its closing fence. Nothing unless it has one, and each of its strings closes. */
function shieldedBlock(reply: string, start: number): string | undefined {
  let code = "";
  TOKEN.lastIndex = start;
  for (let token = TOKEN.exec(reply); token; token = TOKEN.exec(reply)) {
    const { fence, label, string, unclosed } = token.groups ?? {};
    if (unclosed || label?.trim()) return undefined;
    code +=
      reply.slice(start + code.length, token.index) + (string ? swapped(string, MARK_STARTS, STAND_INS) : token[0]);
    if (fence) return code;
  }
  return undefined;
}

function shielded(reply: string): string {
  let done = "";
  for (const { 0: opening, index } of reply.matchAll(OPENING)) {
    if (index < done.length) continue;
    const start = index + opening.length;
    done += reply.slice(done.length, start) + (shieldedBlock(reply, start) ?? "");
  }
  return done + reply.slice(done.length);
}

/** The reply without its `<think>` text, and still shielded. */
export const shieldedAnswer = (reply: string): string => withoutThinking(shielded(reply));

export const unshielded = (text: string): string => swapped(text, STAND_INS, MARK_STARTS);
