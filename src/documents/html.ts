import { childrenOf, type Element, findAll, parseMarkup, textOf } from "../files/markup.js";
import { raised, unwrapped } from "./characters.js";
import { type Block, type Content, MAX_SPAN, type SpanningCell, spanningTableBlocks } from "./content.js";
import { withoutClutter } from "./html-clutter.js";

const BLOCKS =
  /^(address|article|aside|blockquote|body|caption|center|dd|details|div|dl|dt|fieldset|figcaption|figure|footer|form|h[1-6]|header|hr|legend|li|main|ol|p|section|summary|td|th|tr|ul)$/;

/** Stands for <br> until the source's own line breaks are collapsed. */
const BREAK = "\u2028";

function tableOf(table: Element): Block[] {
  const rowsLeft: number[] = [];
  const rows = findAll(table, "tr").map((row) => {
    const cells: SpanningCell[] = [];
    let column = 0;
    const skipMerged = () => {
      for (let left = rowsLeft[column]; left; left = rowsLeft[++column]) {
        cells.push({ blocks: [], continues: true });
        rowsLeft[column] = left - 1;
      }
    };
    for (const cell of findAll(row, ({ name }) => name === "td" || name === "th")) {
      skipMerged();
      const span = (name: string) =>
        Math.min(MAX_SPAN, Math.max(1, Number.parseInt(cell.attributes[name] ?? "", 10) || 1));
      cells.push({ blocks: blocksOf([cell]), columns: span("colspan") });
      for (let index = 0; index < span("colspan"); index++) rowsLeft[column++] = span("rowspan") - 1;
    }
    skipMerged();
    return cells;
  });
  return [...blocksOf(childrenOf(table, "caption")), ...spanningTableBlocks(rows)];
}

const preformatted = (node: Element | string): string => {
  if (typeof node === "string") return node;
  return node.name === "br" ? "\n" : node.children.map(preformatted).join("");
};

function blocksOf(elements: Element[]): Block[] {
  const blocks: Block[] = [];
  let paragraph = "";
  let marker = "";
  const endParagraph = () => {
    const text = paragraph.split(BREAK).map(unwrapped).join("\n").trim();
    paragraph = "";
    if (!text) return;
    blocks.push(marker + text);
    marker = "";
  };
  const visit = (node: Element | string) => {
    if (typeof node === "string") paragraph += node;
    else if (node.name === "br") paragraph += BREAK;
    else if (node.name === "sup") paragraph += raised(textOf(node));
    else if (node.name === "pre" || (node.name === "table" && findAll(node, "tr").length > 0)) {
      endParagraph();
      for (const block of node.name === "pre" ? [preformatted(node)] : tableOf(node)) blocks.push(block);
    } else {
      const isBlock = BLOCKS.test(node.name);
      if (isBlock) endParagraph();
      let number = Number(node.attributes.start) || 1;
      for (const child of node.children) {
        if (node.name === "ol" && typeof child !== "string" && child.name === "li") marker = `${number++}. `;
        visit(child);
      }
      if (node.name === "ol") marker = "";
      if (node.name === "button" || node.name === "label") paragraph += " ";
      if (isBlock) endParagraph();
    }
  };
  elements.forEach(visit);
  endParagraph();
  return blocks;
}

export function readHtml(html: string): Content {
  const root = parseMarkup(html, "html");
  const title = textOf(
    findAll(root, ({ name }) => name === "title" || name === "svg").find(({ name }) => name === "title"),
  );
  const hasScripts = findAll(root, "script").length > 0;
  const blocks = blocksOf(withoutClutter(root));
  if (blocks.length === 0 && hasScripts) {
    throw new Error("the page has no text until its scripts run; save it from a browser as PDF");
  }
  return { sections: [{ blocks }], title };
}
