import type { Document, Place } from "./document.js";

/** The first row is the header. */
export type Table = string[][];

/** A paragraph or a table. */
export type Block = string | Table;

export interface Section extends Place {
  blocks: Block[];
}

/** What the reader of a format returns. */
export interface Content {
  sections: Section[];
  title?: string;
  warnings?: string[];
}

const RADICALS_AND_LIGATURES = /[\u2f00-\u2fd5\ufb00-\ufb06]/g;

function clean(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(RADICALS_AND_LIGATURES, (character) => character.normalize("NFKC"))
    .normalize("NFC");
}

const rowText = (cells: string[]) => clean(cells.map((cell) => cell.trim().replace(/\s+/g, " ")).join("\t")).trimEnd();

/** Lays the blocks out as one text. Each is cleaned before it is placed, so the offsets hold. */
export function documentOf(source: string, hash: string, { sections, title, warnings = [] }: Content): Document {
  const document: Document = { source, hash, text: "", parts: [], tables: [], warnings };
  for (const { blocks, ...place } of sections) {
    let sectionStart: number | undefined;
    for (const block of blocks) {
      const lines = typeof block === "string" ? [clean(block).trimEnd()] : block.map(rowText);
      const [header, ...rows] = lines.filter(Boolean);
      if (header === undefined) continue;
      if (document.text) document.text += "\n\n";
      const start = document.text.length;
      sectionStart ??= start;
      document.text += [header, ...rows].join("\n");
      if (rows.length > 0) document.tables.push({ start, end: document.text.length, header });
    }
    if (sectionStart !== undefined) document.parts.push({ start: sectionStart, end: document.text.length, ...place });
  }
  if (title?.trim()) document.title = clean(title.trim());
  return document;
}
