import { crc32, deflateRawSync } from "node:zlib";
import type { Document } from "../../src/documents/document.js";
import { readDocuments } from "../../src/documents/read.js";
import { scratchFile } from "./files.js";

/** The document that a file of this name and content gives. */
export const readOne = async (name: string, content: string | Uint8Array): Promise<Document> =>
  (await readDocuments(scratchFile(name, content))).documents[0] as Document;

/** `statedSize` stands in the archive in place of each file's true size. */
export function zipOf(files: Record<string, string>, statedSize?: number): Buffer {
  const word = (value: number, bytes: 2 | 4) => Buffer.from(new Uint32Array([value]).buffer, 0, bytes);
  let body = Buffer.alloc(0);
  let directory = Buffer.alloc(0);
  for (const [path, text] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(text)];
    const packed = deflateRawSync(data);
    const sizes = [crc32(data), packed.length, statedSize ?? data.length].map((value) => word(value, 4));
    const header = Buffer.concat([word(20, 4), word(8, 2), word(0, 4), ...sizes, word(name.length, 4)]);
    const entry = [word(0x02014b50, 4), word(20, 2), header, Buffer.alloc(10), word(body.length, 4), name];
    directory = Buffer.concat([directory, ...entry]);
    body = Buffer.concat([body, word(0x04034b50, 4), header, name, packed]);
  }
  const count = word(Object.keys(files).length, 2);
  const end = [word(0x06054b50, 4), word(0, 4), count, count, word(directory.length, 4), word(body.length, 4)];
  return Buffer.concat([body, directory, ...end, word(0, 2)]);
}

/** Each key serves as both the link's id and its kind. */
export function linksOf(targets: Record<string, string>): string {
  const links = Object.entries(targets).map(([id, to]) => `<Relationship Id="${id}" Type="x/${id}" Target="${to}"/>`);
  return `<Relationships>${links.join("")}</Relationships>`;
}

/** An Office file whose main part, in `folder`, links to each of `parts` by its key. */
export function officeFile(folder: string, main: string, parts: Record<string, string> = {}, others = {}): Buffer {
  const names = Object.keys(parts);
  return zipOf({
    "_rels/.rels": linksOf({ officeDocument: `${folder}/main.xml` }),
    [`${folder}/main.xml`]: main,
    [`${folder}/_rels/main.xml.rels`]: linksOf(Object.fromEntries(names.map((name) => [name, `${name}.xml`]))),
    ...Object.fromEntries(names.map((name) => [`${folder}/${name}.xml`, parts[name]])),
    ...others,
  });
}

/** A row of cells that hold text. An empty text leaves its cell out. */
export function sheetRow(number: number, ...texts: string[]): string {
  const cells = texts.map(
    (text, column) => text && `<c r="${"ABCDEF"[column]}${number}" t="inlineStr"><is><t>${text}</t></is></c>`,
  );
  return `<row r="${number}">${cells.join("")}</row>`;
}

/** `sheets` maps names to what their `worksheet` element holds. One named "Hidden" is hidden. */
export function xlsxOf(sheets: Record<string, string>, parts: Record<string, string> = {}): Buffer {
  const names = Object.keys(sheets);
  const entries = names.map(
    (name) => `<sheet name="${name}" r:id="${name}" state="${name === "Hidden" ? "hidden" : "visible"}"/>`,
  );
  const worksheets = Object.fromEntries(names.map((name) => [name, `<worksheet>${sheets[name]}</worksheet>`]));
  return officeFile("xl", `<workbook><sheets>${entries.join("")}</sheets></workbook>`, { ...worksheets, ...parts });
}

/** Draws 10-point Courier, 6 points to a character, at `y` points from the top of a Letter page. */
export const drawn = (text: string, x: number, y: number): string =>
  `BT /Mono 10 Tf ${x} ${792 - y} Td (${text}) Tj ET\n`;

export const drawnLines = (lines: string[], x = 72, y = 200): string =>
  lines.map((line, index) => drawn(line, x, y + 12 * index)).join("");

/** A PDF from its pages' content streams. PDFium rebuilds the table of offsets that it lacks. */
export function pdfOf(pages: string[], pageEntries = ""): Buffer {
  const unmapped =
    "/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/X>>]";
  const resources = `/Resources<</Font<</Mono<</Type/Font/Subtype/Type1/BaseFont/Courier>>/Unmapped<</Type/Font${unmapped}>>>>>>`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${3 + 2 * index} 0 R`).join(" ")}]>>`,
    ...pages.flatMap((content, index) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]${resources}/Contents ${4 + 2 * index} 0 R${pageEntries}>>`,
      `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    ]),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`, "latin1");
}
