import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sheetRow, xlsxOf } from "../../test/support/documents.js";
import { scratchFile } from "../../test/support/files.js";
import { readRecords } from "./records.js";
import { csvLines } from "./write-csv.js";

const COLUMNS = ["question", "response"];
const read = (name: string, content: string | Buffer, columns = COLUMNS) =>
  readRecords(scratchFile(name, content), columns);
const fieldsOf = async (...args: Parameters<typeof read>) => (await read(...args)).map(({ fields }) => fields);

describe("CSV", () => {
  it.each([
    ["commas", 'question,response\nWhy,"1,5"\n'],
    ["semicolons and decimal commas", "question;response\r\nWhy;1,5\r\n"],
    ["a sep= line", "sep=|\nquestion|response\nWhy|1,5"],
    ["UTF-16 and tabs", Buffer.from("\ufeffquestion\tresponse\nWhy\t1,5", "utf16le")],
    ["a title, and empty rows and columns", ";Answers, May;;\n;;;\n;question;;response\n\n;Why;;1,5\n;;;"],
    ["spaces after the separator", 'question, response\nWhy, "1,5"'],
    ["a data frame's index and a repeated header", ',question,response\n0,Why,"1,5"\n,question,response'],
  ])("reads a file with %s, with or without the expected columns", async (_, content) => {
    for (const columns of [COLUMNS, []]) {
      expect(await fieldsOf("A.CSV", content, columns)).toEqual([{ question: "Why", response: "1,5" }]);
    }
  });

  it("keeps any cell exactly", async () => {
    const cell = fc.string({ unit: fc.constantFrom("a", " ", '"', ",", ";", "\t", "|", "\n", "\r\n") });
    await fc.assert(
      fc.asyncProperty(fc.array(cell, { minLength: 1 }), fc.constantFrom(",", ";", "\t"), async (cells, separator) => {
        const lines = cells.map((text) => `q${separator}"${text.replaceAll('"', '""')}"`);
        const fields = await fieldsOf("a.csv", [COLUMNS.join(separator), ...lines].join("\r\n"));
        expect(fields.map(({ response }) => response)).toEqual(cells);
      }),
      { numRuns: 40 },
    );
  });

  it("reads back any text that was guarded against running as a formula", async () => {
    const unit = fc.constantFrom(..."'=-@＋\t\n \u2060a5", "'s");
    await fc.assert(
      fc.asyncProperty(fc.array(fc.string({ unit, maxLength: 6 }), { minLength: 50 }), async (texts) => {
        const lines = csvLines([COLUMNS, ...texts.map((text) => ["q", text])], { delimiter: "," });
        expect((await fieldsOf("a.csv", [...lines].join(""))).map(({ response }) => response)).toEqual(texts);
      }),
      { numRuns: 40 },
    );
  });

  it.each([
    "'-'.join(x)",
    "'-'.join(x)  # the users' names",
    "'+' adds",
    "'--force' doesn't ask",
    "'-5 degrees' is cold",
    "' - '.join(x)",
    "'' + name",
    "'tis",
  ])("keeps the user's own opening quote in %s", async (response) => {
    expect(await fieldsOf("a.csv", `question,response\nWhy,${response}`)).toEqual([{ question: "Why", response }]);
  });

  it("leaves out a row of totals", async () => {
    expect(await read("a.csv", "question,response,seconds\nWhy,So,2\nTotal,,2")).toHaveLength(1);
  });

  it("counts the lines inside quotes, and takes a bare quote as text", async () => {
    const records = await read("a.csv", 'question,response\r\nOne,"a\r\nb"\r\n\r\nTwo,a 5" nail');
    expect(records.map(({ where }) => where.split(", ").at(-1))).toEqual(["line 2", "line 5"]);
    expect(records[1]?.fields.response).toBe('a 5" nail');
  });

  it.each([
    ["question,response\nWhy,a\nHow,b,c", /line 3: the row has 3 cells, but the header has 2/],
    ["question,response,Response\nWhy,a,b", /line 1: columns 2 and 3 are both "Response"/],
    ['question,response\nWhy,a\nHow,"b\nWho,c', /line 3: a quote opens/],
    ['question,response\nHow,"b\nWho,"c"\n', /line 2: a quote opens/],
    ["question,response\n", /has no rows/],
  ])("names the fault in %j", async (content, message) => {
    await expect(read("a.csv", content)).rejects.toThrow(message);
  });
});

describe("XLSX", () => {
  const answers = sheetRow(1, "Answers") + sheetRow(3, "Question", "Response") + sheetRow(4, "  a_x000D_\nb", "");

  it("finds the sheet and the header by the expected columns", async () => {
    const [record] = await read(
      "a.XLSX",
      xlsxOf({ Notes: sheetRow(1, "a", "b") + sheetRow(2, "c", "d"), Data: answers }),
    );
    expect(record).toEqual({
      fields: { Question: "  a\r\nb", Response: "" },
      where: expect.stringMatching(/sheet "Data", row 4$/),
    });
  });

  it("does not choose between two sheets that both fit", async () => {
    await expect(read("a.xlsx", xlsxOf({ May: answers, June: answers }))).rejects.toThrow(/"May", "June"/);
  });

  it("does not take a formula without a result for an empty answer", async () => {
    const sheet = `${answers}<row r="5"><c r="B5"><f>A4</f></c></row>`;
    await expect(read("a.xlsx", xlsxOf({ Data: sheet }))).rejects.toThrow(/formula in B5/);
  });
});

it("reads JSON objects that are printed over several lines", async () => {
  const rows = [{ question: "}\n{", list: [{ a: 1 }, { a: 2 }] }, { question: "b" }];
  const records = await read("a.json", rows.map((row) => JSON.stringify(row, null, 2)).join("\n\n"));
  expect(records.map(({ fields }) => fields)).toEqual(rows);
  expect(records[1]?.where).toMatch(/line 13$/);
});
