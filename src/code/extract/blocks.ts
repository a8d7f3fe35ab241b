import { shieldedAnswer, unshielded } from "./shield.js";

/** A stretch of a chat reply: the inside of a fence, or the text between fences. */
export interface Block {
  text: string;
  fenced: boolean;
  /** In lower case, or empty. */
  language: string;
  /** The reply ended inside it. */
  open: boolean;
}

const FENCE = /^([ \t]*)(`{3,}|~{3,})[ \t]*([\w+#-]*)[^`]*$/;
const END_OF_TURN = /<\|(?:im_end|endoftext|eot_id|end|EOT)\|>|<end_of_turn>|<\/s>\s*$/;

/** Puts each fence on a line of its own, and turns the tags that some models write into fences. */
function withPlainFences(reply: string): string {
  return reply
    .replace(/^[ \t]*(?:\[PYTHON\]|<code>)[ \t]*$/gim, "```python")
    .replace(/^[ \t]*(?:\[\/PYTHON\]|<\/code>)[ \t]*$/gim, "```")
    .replace(/^```(python3?|py)?[ \t]*((?:def|import|from|return) .*)$/gm, "```$1\n$2")
    .replace(/^([^`\n]*[^`\s])[ \t]*(```[\w+#-]*)[ \t]*$/gm, "$1\n$2");
}

/** The reply's blocks in order, without its `<think>` text. */
export function blocksOf(reply: string): Block[] {
  const [answer = ""] = shieldedAnswer(reply.replace(/\r\n?/g, "\n")).split(END_OF_TURN);
  const blocks: Block[] = [];
  let fence: { margin: string; mark: string; language: string } | undefined;
  let lines: string[] = [];
  const endBlock = (open: boolean) => {
    blocks.push({
      text: unshielded(lines.join("\n")),
      fenced: fence !== undefined,
      language: fence?.language ?? "",
      open,
    });
    lines = [];
  };
  for (const line of withPlainFences(answer).split("\n")) {
    const [, margin = "", mark, language = ""] = FENCE.exec(line) ?? [];
    // A fence that is indented further than the one that opened the block lies in a docstring.
    const counts =
      mark !== undefined && (!fence || (mark.startsWith(fence.mark) && margin.length < fence.margin.length + 4));
    if (counts) {
      endBlock(false);
      fence = fence && language === "" ? undefined : { margin, mark, language: language.toLowerCase() };
    } else {
      lines.push(fence && line.startsWith(fence.margin) ? line.slice(fence.margin.length) : line);
    }
  }
  endBlock(true);
  return blocks.filter(({ text }) => text.trim() !== "");
}
