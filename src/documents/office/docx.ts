import { childOf, childrenOf, type Element, findAll, prefixedAttribute, textOf } from "../../files/markup.js";
import type { OfficePart } from "../../files/office.js";
import { raised, wrapJoint } from "../characters.js";
import { type Block, type Content, spanningTableBlocks } from "../content.js";
import { labeller, settingOf } from "./docx-numbering.js";
import { contentOf, drawingBlocks } from "./drawing.js";

/** Tracked deletions, phonetic guides and properties, whose tab stops would read as tabs. */
const LEFT_OUT = new Set(["del", "moveFrom", "rt", "pPr", "rPr", "sdtPr"]);
const CHARACTERS = new Map([
  ["tab", "\t"],
  ["ptab", "\t"],
  ["br", "\n"],
  ["cr", "\n"],
  ["noBreakHyphen", "-"],
]);

interface WordFile {
  main: OfficePart;
  /** By the name of the element that refers to one, and its id. A note leaves once it is placed. */
  notes: Map<string, Element>;
  labelOf: ReturnType<typeof labeller>;
  warnings: Set<string>;
}

const isHidden = (run: Element) => {
  const vanish = childOf(run, "rPr", "vanish");
  return vanish !== undefined && !/^(0|false|off)$/.test(prefixedAttribute(vanish, "val") ?? "");
};

/** The paragraph, then its text boxes, charts and footnotes, so that these stay near what they are about. */
function paragraphBlocks(paragraph: Element, file: WordFile): Block[] {
  const attached: Block[] = [];
  function inlineText(element: Element): string {
    const { name } = element;
    if (name === "t") return textOf(element);
    if (LEFT_OUT.has(name) || (name === "r" && isHidden(element))) return "";
    if (name === "txbxContent") attached.push(...blocksOf(element, file));
    else if (name === "chart" || name === "relIds") attached.push(...drawingBlocks(element, file.main));
    else if (name === "footnoteReference" || name === "endnoteReference") {
      const key = `${name} ${prefixedAttribute(element, "id")}`;
      const note = file.notes.get(key);
      file.notes.delete(key);
      if (note) attached.push(...blocksOf(note, file));
    } else {
      const parts = contentOf(element).map(inlineText);
      if (name === "sup" || (name === "r" && settingOf(element, "rPr", "vertAlign") === "superscript"))
        return raised(parts.join(""));
      // The two halves of a fraction would otherwise run together as one number.
      return CHARACTERS.get(name) ?? (name === "f" ? parts.filter(Boolean).join("/") : parts.join(""));
    }
    return "";
  }
  const properties = childOf(paragraph, "pPr");
  const text = inlineText(paragraph).trim();
  const label = !text && childOf(properties, "rPr", "del") ? "" : file.labelOf(properties);
  if (!text) return attached;
  return [label ? label + (/\p{P}$/u.test(label) ? wrapJoint(label, "") : " ") + text : text, ...attached];
}

function tableOf(table: Element, file: WordFile): Block[] {
  const rows = findAll(table, "tr").filter((row) => !childOf(row, "trPr", "del"));
  return spanningTableBlocks(
    rows.map((row) => {
      const cells = findAll(row, "tc").map((cell) => ({
        blocks: blocksOf(cell, file),
        columns: Number(settingOf(cell, "tcPr", "gridSpan") ?? 1),
        continues: !!childOf(cell, "tcPr", "vMerge") && settingOf(cell, "tcPr", "vMerge") !== "restart",
      }));
      const indent = Number(settingOf(row, "trPr", "gridBefore"));
      return indent > 0 ? [{ blocks: [], columns: indent }, ...cells] : cells;
    }),
  );
}

function blocksOf(parent: Element, file: WordFile): Block[] {
  return contentOf(parent).flatMap((element) => {
    if (element.name === "p") return paragraphBlocks(element, file);
    if (element.name === "tbl") return tableOf(element, file);
    if (element.name === "altChunk")
      file.warnings.add("an inserted file was left out; save the document again in Word");
    return LEFT_OUT.has(element.name) ? [] : blocksOf(element, file);
  });
}

/** The text as it reads with all changes accepted. Headers, footers and comments are parts of their own, and not read. */
export function readDocx(main: OfficePart): Content {
  const notes = ["footnotes", "endnotes"]
    .flatMap((kind) => childrenOf(main.linked(kind)?.parse()))
    .map((note) => [`${note.name}Reference ${prefixedAttribute(note, "id")}`, note] as const);
  const numbering = main.linked("numbering")?.parse();
  const labelOf = labeller(numbering, numbering && main.linked("styles")?.parse());
  const file: WordFile = { main, notes: new Map(notes), labelOf, warnings: new Set() };
  const body = childOf(main.parse(), "body");
  if (!body) throw new Error("it is damaged (its text is missing)");
  const blocks = blocksOf(body, file);
  return { sections: [{ blocks }], warnings: [...file.warnings] };
}
