import { widthOf } from "../text/sentences.js";
import { endsSentence, firstCharacter, isUnspaced, lastCharacter } from "./characters.js";
import type { Block, Content } from "./content.js";

const MIN_WRAPPED_WIDTH = 30;
const FRONT_MATTER = /^(---|\+\+\+)[ \t]*\n(?=[\w"'-]+\s*[:=])(.*?)\n\1[ \t]*(?:\n|$)/s;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
export const FENCE = /^\s*(```|~~~)/;

/** Joins the lines of Chinese or Japanese prose that was wrapped at a fixed width. Lists and verse keep their lines. */
function paragraphOf(lines: string[]): string {
  if (!lines.some((line) => isUnspaced(line) && endsSentence(line))) return lines.join("\n");
  const widest = lines.reduce((width, line) => Math.max(width, widthOf(line)), 0);
  const joined = lines.map((line, index) => {
    const next = lines[index + 1] ?? "";
    const wraps =
      widthOf(line) >= Math.max(MIN_WRAPPED_WIDTH, 0.7 * widest) &&
      isUnspaced(lastCharacter(line)) &&
      isUnspaced(firstCharacter(next).trim()) &&
      !endsSentence(line) &&
      !/^#|\t/.test(line) &&
      !/^(（.{1,3}）|.{1,2}、)/.test(next);
    return wraps ? line : `${line}\n`;
  });
  return joined.join("");
}

/** Paragraphs, and tables in Markdown's syntax, which keep their pipes. Fenced code is left as it is. */
function blocksOf(text: string): Block[] {
  const lines = text.split("\n");
  const blocks: Block[] = [];
  for (let start = 0, end = 0; start < lines.length; start = end) {
    const runUntil = (stops: (line: string, index: number) => boolean) => {
      end = start + 1;
      while (end < lines.length && !stops(lines[end] ?? "", end)) end++;
      return lines.slice(start, end);
    };
    const startsTable = (index: number) => lines[index]?.includes("|") && TABLE_RULE.test(lines[index + 1] ?? "");
    const fence = FENCE.exec(lines[start] ?? "")?.[1];
    if (!lines[start]?.trim()) end = start + 1;
    else if (fence) {
      blocks.push([...runUntil((line) => FENCE.exec(line)?.[1] === fence), lines[end++] ?? ""].join("\n"));
    } else if (startsTable(start)) blocks.push(runUntil((line) => !line.includes("|")).map((line) => [line]));
    else blocks.push(paragraphOf(runUntil((line, index) => !line.trim() || FENCE.test(line) || !!startsTable(index))));
  }
  return blocks;
}

export function readPlainText(text: string): Content {
  return { sections: [{ blocks: blocksOf(text.replace(/\r\n?/g, "\n")) }] };
}

/** The markup stays, since models read it well. Front matter and pictures written out as base64 go. */
export function readMarkdown(source: string): Content {
  const text = source.replace(/\r\n?/g, "\n");
  const [frontMatter = "", , settings = ""] = FRONT_MATTER.exec(text) ?? [];
  const setting = (name: string) =>
    new RegExp(`^${name}[ \\t]*[:=] *([^|>\\s].*)`, "m")
      .exec(settings)?.[1]
      ?.trimEnd()
      .replace(/^(["'])(.*)\1$/, "$2");
  const body = text.slice(frontMatter.length).replace(/data:[\w/+.-]+;base64,[\w+/=]{100}[\w+/=]*/g, "");
  const opening = [setting("title"), setting("description")].filter((line) => line && !body.includes(line));
  return {
    ...readPlainText([...opening, body].join("\n\n")),
    title: setting("title") ?? /^\s*# +(.+)/.exec(body)?.[1],
  };
}
