import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { unitsOf } from "../text/words.js";
import { lcsLength, lcsPositions } from "./lcs.js";
import { porterStem } from "./porter.js";
import { rouge } from "./rouge.js";
import { squadScores } from "./squad.js";
import { numberAsciiWords, numberWords } from "./word-numbers.js";

function lcsByTable(rows: string[], columns: string[]): number {
  let above = new Array<number>(columns.length + 1).fill(0);
  for (const word of rows) {
    const row = [0];
    for (const [at, other] of columns.entries()) {
      row.push(word === other ? (above[at] ?? 0) + 1 : Math.max(above[at + 1] ?? 0, row[at] ?? 0));
    }
    above = row;
  }
  return above.at(-1) ?? 0;
}

describe("ROUGE", () => {
  it("finds the subsequence that the plain table finds, across strips", () => {
    const words = fc.array(fc.constantFrom("a", "b", "c", "d"), { maxLength: 140, size: "max" });
    const property = fc.property(words, words, (rows, columns) => {
      const length = lcsByTable(rows, columns);
      const common = lcsPositions(numberWords(rows, columns)).map((position) => rows[position] as string);
      expect(lcsLength(numberWords(rows, columns))).toBe(length);
      expect([common.length, lcsByTable(common.reverse(), columns)]).toEqual([length, length]);
    });
    fc.assert(property);
  });

  it("numbers ASCII words the same by the quick way, and leaves other text to the slow one", () => {
    // "an" and "c0" share a hash.
    const piece = fc.oneof(
      fc.constantFrom("an", "c0", "AN", " ", " ", " "),
      fc.string({ unit: "binary-ascii", maxLength: 3 }),
    );
    const text = fc.array(piece, { maxLength: 300, size: "max" }).map((pieces) => pieces.join(""));
    const property = fc.property(text, text, (one, other) => {
      expect(numberAsciiWords(one, other)).toEqual(numberWords(unitsOf(one), unitsOf(other)));
    });
    fc.assert(property);
    for (let length = 2040; length < 2060; length++) expect(numberAsciiWords("a".repeat(length), "😀")).toBeUndefined();
  });

  it("counts words, pairs, order and lines", () => {
    const [candidate, reference] = ["the lid opens\nthe red pump stops", "the pump stops\nthe lid"];
    expect(rouge(candidate, reference, { variant: "rouge-1" })).toMatchObject({ precision: 5 / 7, recall: 1 });
    expect(rouge(candidate, reference, { variant: "rouge-2" })).toMatchObject({ precision: 2 / 6, recall: 2 / 4 });
    expect(rouge(candidate, reference)).toMatchObject({ precision: 3 / 7, recall: 3 / 5 });
    expect(rouge(candidate, reference, { variant: "rouge-lsum" })).toMatchObject({ precision: 5 / 7, recall: 1 });
  });

  it.each([
    ["Paris", "paris", 1],
    ["It is Paris, France", "Paris", 0.4],
    ["5.3", "3.5", 0.5],
    ["yes yes yes yes", "yes", 0.4],
    ["", "Paris", 0],
    ["bàn", "bán", 0],
    ["Hà Nội".normalize("NFD"), "hà nội", 1],
    ["台湾的乌龙茶", "臺灣的烏龍茶。", 1],
    ["烏龍茶很好", "烏龍茶很好喝", 10 / 11],
    ["東京へ行きます", "東京に行きます", 6 / 7],
    ["ฉันชอบแมว", "ฉันชอบหมา", 2 / 3],
  ])("gives %j against %j its due", (candidate, reference, f1) => {
    expect(rouge(candidate, reference).f1).toBeCloseTo(f1, 10);
  });

  it("takes the best of several references", () => {
    expect(rouge("red pump", ["blue pump", "red pump", "lid"]).f1).toBe(1);
  });

  it("stems only on request, and as NLTK does", () => {
    expect([rouge("pumps", "pumping").f1, rouge("pumps", "pumping", { stem: true }).f1]).toEqual([0, 1]);
    const words = "dying ties days hoping hopping generalizations geology hopefully controlling".split(" ");
    expect(words.map(porterStem).join(" ")).toBe("die tie day hope hop gener geolog hope control");
  });

  it("scores two texts of 100,000 words", () => {
    const words = Array.from({ length: 100_000 }, (_, index) => `w${(index * index) % 1009}`);
    const changed = words.map((word, index) => (index % 10 === 0 ? "other" : word));
    expect(rouge(changed.join(" "), words.join(" ")).f1).toBeCloseTo(0.9, 10);
  });
});

describe("exact match and F1", () => {
  it.each([
    ["The U.S. Army!", ["us army"], 1, 1],
    ["a well-known pump", ["well known pump"], 0, 0.4],
    ["in Lyon", ["Paris", "Lyon"], 0, 2 / 3],
    ["约九十五度。", ["約九十五度"], 1, 1],
    ["台北市", ["臺北"], 0, 0.8],
    ["Python、Java", ["python, java"], 1, 1],
    ["", ["A"], 0, 0],
    ["the", ["A"], 0, 0],
    ["a.", ["A"], 1, 1],
  ])("score %j against %j", (candidate, references, exactMatch, f1) => {
    expect(squadScores(candidate, references)).toEqual({ exactMatch, f1: expect.closeTo(f1, 10) });
  });

  it("keep what only looks like an English article", () => {
    expect(squadScores("Nghệ", ["Nghệ An"], false).exactMatch).toBe(0);
  });
});
