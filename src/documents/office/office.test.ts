import { describe, expect, it } from "vitest";
import { linksOf, officeFile, readOne, sheetRow, xlsxOf, zipOf } from "../../../test/support/documents.js";

const run = (text: string, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
const paragraph = (text: string) => `<w:p>${run(text)}</w:p>`;
const docx = async (body: string, parts?: Record<string, string>) =>
  (await readOne("a.docx", officeFile("word", `<w:document><w:body>${body}</w:body></w:document>`, parts))).text;

describe("DOCX", () => {
  it("reads as with changes accepted, without hidden text or field codes", async () => {
    const changes = `<w:del><w:r><w:delText>ten</w:delText></w:r></w:del><w:ins>${run("10")}</w:ins>`;
    const unseen = `<w:moveFrom>${run("moved")}</w:moveFrom>${run("secret", "<w:vanish/>")}<w:r><w:instrText>SEQ</w:instrText></w:r>`;
    expect(
      await docx(`<w:p>${run("Pay ")}${changes}${run("6", '<w:vertAlign w:val="superscript"/>')}${unseen}</w:p>`),
    ).toBe("Pay 10⁶");
  });

  it("puts a text box, once, and a footnote after their paragraph", async () => {
    const box = `<w:txbxContent>${paragraph("Box")}</w:txbxContent>`;
    const both = `<mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent>`;
    const body = `<w:p>${run("One")}${both}<w:footnoteReference w:id="2"/>${run(" two")}</w:p>${paragraph("End")}`;
    const footnotes = `<w:footnotes><w:footnote w:id="2">${paragraph("Note")}</w:footnote></w:footnotes>`;
    expect(await docx(body, { footnotes })).toBe("One two\n\nBox\n\nNote\n\nEnd");
  });

  it("computes the labels of numbered paragraphs", async () => {
    const level = (depth: number, style: string, label: string) =>
      `<w:lvl w:ilvl="${depth}"><w:numFmt w:val="${style}"/><w:lvlText w:val="${label}"/></w:lvl>`;
    const levels = level(0, "taiwaneseCountingThousand", "第%1條") + level(1, "lowerLetter", "(%2)");
    const numbering = `<w:numbering><w:abstractNum w:abstractNumId="0">${levels}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`;
    const item = (depth: number) =>
      `<w:p><w:pPr><w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>${run("x")}</w:p>`;
    const labels = (await docx([0, 1, 1, 0, 1, ...Array(10).fill(0)].map(item).join(""), { numbering })).split(/ x\s*/);
    expect([...labels.slice(0, 5), ...labels.slice(-4, -1)].join()).toBe(
      "第一條,(a),(b),第二條,(a),第十條,第十一條,第十二條",
    );
  });

  it("repeats a cell that is merged downwards", async () => {
    const cell = (text: string, merge = "") => `<w:tc><w:tcPr>${merge}</w:tcPr>${paragraph(text)}</w:tc>`;
    const rows = [
      cell("Port") + cell("Boat"),
      cell("Hale", '<w:vMerge w:val="restart"/>') + cell("Tern"),
      cell("", "<w:vMerge/>") + cell("Skua"),
    ];
    expect(await docx(`<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join("")}</w:tbl>`)).toBe(
      "Port\tBoat\nHale\tTern\nHale\tSkua",
    );
  });
});

it("reads slides in the order of the show, title first, with notes and charts and without footers", async () => {
  const shape = (type: string, text: string) =>
    `<p:sp><p:nvSpPr><p:nvPr><p:ph type="${type}"/></p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`;
  const slide = (shapes: string) => `<p:sld><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:sld>`;
  const point = (name: string, value: string) => `<c:${name}><c:pt idx="0"><c:v>${value}</c:v></c:pt></c:${name}>`;
  const file = officeFile(
    "ppt",
    '<p:presentation><p:sldIdLst><p:sldId id="7" r:id="b"/><p:sldId id="8" r:id="a"/></p:sldIdLst></p:presentation>',
    {
      a: slide(`${shape("body", "Last")}<p:graphicFrame><c:chart r:id="chart"/></p:graphicFrame>`),
      b: slide(shape("body", "Body") + shape("ftr", "Footer") + shape("title", "Title")),
      notes: slide(shape("body", "Say this") + shape("sldNum", "2")),
      chart: `<c:chartSpace><c:ser>${point("tx", "Boats")}${point("cat", "May")}${point("val", "4")}</c:ser></c:chartSpace>`,
    },
    { "ppt/_rels/a.xml.rels": linksOf({ notesSlide: "notes.xml", chart: "chart.xml" }) },
  );
  const { text, parts } = await readOne("a.pptx", file);
  expect(parts.map(({ slide, start, end }) => [slide, text.slice(start, end)])).toEqual([
    [1, "Title\n\nBody"],
    [2, "Last\n\n\tBoats\nMay\t4\n\nSay this"],
  ]);
});

describe("XLSX", () => {
  it("shows dates, percentages and formulas as the sheet does, without phonetic guides", async () => {
    const styles = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts><cellXfs>${[0, 14, 9, 164].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`;
    const sharedStrings = "<sst><si><t>豊田</t><rPh><t>トヨタ</t></rPh></si></sst>";
    const cells =
      '<c t="s"><v>0</v></c><c s="1"><v>45352</v></c><c s="2"><v>0.15</v></c><c s="3"><v>7</v></c><c><f>0.1+0.2</f><v>0.30000000000000004</v></c>';
    const { text, parts } = await readOne(
      "a.xlsx",
      xlsxOf({ Sales: `<row>${cells}</row>` }, { styles, sharedStrings }),
    );
    expect(text).toBe("豊田\t2024-03-01\t15%\t007\t0.3");
    expect(parts[0]?.sheet).toBe("Sales");
  });

  it("finds each table's header, fills merged cells, and reports a hidden sheet", async () => {
    const rows = [["Fleet"], [], ["Port", "Boats"], ["Hale", "4"], ["", "5"], [], ["Month", "Catch"], ["May", "70"]];
    const sheet = `${rows.map((cells, index) => sheetRow(index + 1, ...cells)).join("")}<mergeCell ref="A4:A5"/>`;
    const { text, tables, warnings } = await readOne("a.xlsx", xlsxOf({ Shown: sheet, Hidden: sheetRow(1, "secret") }));
    expect(text).toBe("Fleet\n\nPort\tBoats\nHale\t4\nHale\t5\n\nMonth\tCatch\nMay\t70");
    expect(tables.map(({ header }) => header)).toEqual(["Port\tBoats", "Month\tCatch"]);
    expect(warnings).toEqual(['the hidden sheet "Hidden" was left out']);
  });
});

const compound = (name: string) =>
  Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.from(name, "utf16le")]);

it.each([
  ["locked", compound("EncryptedPackage"), /needs a password/],
  ["old", compound("WordDocument"), /old binary Office format/],
  ["cut short", officeFile("word", paragraph("x")).subarray(0, 200), /damaged/],
  ["some other archive", zipOf({ "a.xml": "<a/>" }), /holds no DOCX/],
  ["huge once unzipped", zipOf({ "word/a.xml": "<a/>" }, 2 ** 30), /unzipped, it is over the limit/],
  ["larger than it says", zipOf({ "word/a.xml": " ".repeat(2 ** 20) }, 10), /damaged/],
])("refuses a file that is %s", async (_, bytes, reason) => {
  await expect(readOne("a.docx", bytes)).rejects.toThrow(reason);
});
