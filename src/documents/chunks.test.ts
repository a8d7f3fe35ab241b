import fc from "fast-check";
import { expect, it } from "vitest";
import { hardText } from "../../test/support/texts.js";
import { chunksOf } from "./chunks.js";
import { type Block, documentOf, type Section } from "./content.js";

const documentWith = (...sections: Section[]) => documentOf("a", "hash", { sections });
const textsOf = (size: number, ...blocks: Block[]) => chunksOf(documentWith({ blocks }), size).map(({ text }) => text);

it("ends chunks where sentences end", () => {
  expect(textsOf(45, "Dr. Lin keeps 3.5 kg of tea. It is stored in tins. They are sealed.")).toEqual([
    "Dr. Lin keeps 3.5 kg of tea.",
    "It is stored in tins. They are sealed.",
  ]);
  expect(textsOf(20, "烏龍茶是半發酵茶。沖泡水溫約九十五度。茶葉應存放在陰涼處。")).toEqual([
    "烏龍茶是半發酵茶。沖泡水溫約九十五度。",
    "茶葉應存放在陰涼處。",
  ]);
});

it("prefers the end of a paragraph, and keeps a heading with what follows it", () => {
  expect(
    textsOf(70, "The ferry leaves the harbour at noon.", "Fares", "Adults pay six. Children ride free all year."),
  ).toEqual(["The ferry leaves the harbour at noon.", "Fares\n\nAdults pay six. Children ride free all year."]);
});

it("cuts an overlong sentence at a clause, then at a word, and never inside a character", () => {
  expect(textsOf(26, "When fog closes in, the ferry waits in the harbour all day")).toEqual([
    "When fog closes in,",
    "the ferry waits in the",
    "harbour all day",
  ]);
  expect(textsOf(11, "𠮷".repeat(8))).toEqual(["𠮷".repeat(5), "𠮷".repeat(3)]);
});

it("keeps each chunk on its page, slide or sheet", () => {
  const document = documentWith(
    { page: 1, blocks: ["One."] },
    { slide: 2, blocks: ["Two."] },
    { sheet: "C", blocks: ["Three."] },
  );
  expect(chunksOf(document, 1000)).toEqual([
    { page: 1, start: 0, end: 4, text: "One." },
    { slide: 2, start: 6, end: 10, text: "Two." },
    { sheet: "C", start: 12, end: 18, text: "Three." },
  ]);
});

it("shows a table's rows whole and under their header", () => {
  const table = [
    ["Tea", "Note"],
    ["Green", "Mild. Cheap."],
    ["", "Rare. Dear."],
    ["Black", "Strong."],
  ];
  expect(textsOf(28, table)).toEqual([
    "Tea\tNote\nGreen\tMild. Cheap.",
    "Tea\tNote\n\tRare. Dear.",
    "Tea\tNote\nBlack\tStrong.",
  ]);
});

it("loses no text, repeats none and keeps to the size", () => {
  const prose = hardText(["Dr.", ". ", "。", ", ", "x".repeat(40), "茶".repeat(30), "\u0301".repeat(12)], 30);
  const block = fc.oneof(prose, fc.array(fc.array(prose, { maxLength: 3 }), { maxLength: 4 }));
  const sections = fc.array(fc.record({ blocks: fc.array(block, { maxLength: 4 }) }), { maxLength: 3 });
  fc.assert(
    fc.property(sections, fc.integer({ min: 10, max: 200 }), (generated, size) => {
      const document = documentWith(...generated);
      let reached = 0;
      for (const { start, end, text } of chunksOf(document, size)) {
        expect(start).toBeGreaterThanOrEqual(reached);
        expect(document.text.slice(reached, start).trim()).toBe("");
        const own = document.text.slice(start, end);
        expect(own.trim()).not.toBe("");
        expect(own.length).toBeLessThanOrEqual(size);
        expect(own).not.toMatch(/\p{Surrogate}/u);
        const table = document.tables.find((found) => start > found.start + found.header.length && start < found.end);
        expect(text).toBe(table ? `${table.header}\n${own}` : own);
        expect(document.parts.some((part) => part.start <= start && end <= part.end)).toBe(true);
        reached = end;
      }
      expect(document.text.slice(reached).trim()).toBe("");
    }),
    { numRuns: 300 },
  );
});
