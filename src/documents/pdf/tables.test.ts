import { describe, expect, it } from "vitest";
import { drawn, drawnLines, pdfOf, readOne } from "../../../test/support/documents.js";

const textOf = async (...pages: string[]) => (await readOne("a.pdf", pdfOf(pages))).text;
const xOf = (column: number) => 72 + 150 * column;

/** Line by line across the page, each line at its own height. */
const lines = (rows: [number, ...string[]][]) =>
  rows.flatMap(([y, ...cells]) => cells.map((cell, column) => (cell ? drawn(cell, xOf(column), y) : ""))).join("");
const floor = (y: number, from = 68, to = 518) => `${from} ${792 - y} m ${to} ${792 - y} l S\n`;
const floors = (heights: number[]) => heights.map((y) => floor(y)).join("");
const walls = (top: number, bottom: number) =>
  [68, 218, 368, 518].map((x) => `${x} ${792 - top} m ${x} ${792 - bottom} l S\n`).join("");

describe("cells of two lines", () => {
  const cells = lines([
    [200, "Port", "Opening", "Boats"],
    [212, "", "Hours"],
    [230, "Hale", "From Monday", "7"],
    [242, "Quay", "To Friday"],
    [260, "Ness", "Daily", "9"],
  ]);
  const table = "Port\tOpening Hours\tBoats\nHale Quay\tFrom Monday To Friday\t7\nNess\tDaily\t9";
  const boxes = [188, 218, 248]
    .flatMap((top) => [68, 218, 368].map((left) => `${left} ${792 - top - 30} 150 30 re S\n`))
    .join("");

  it.each([
    ["a grid", floors([188, 218, 248, 266]) + walls(188, 266)],
    ["a box around each cell", boxes],
    ["a grid and an underlined word", floors([188, 218, 248, 266]) + walls(188, 266) + floor(232, 68, 96)],
    ["level rules alone", floors([188, 218, 248, 266])],
  ])("are one row within %s", async (_, rules) => {
    expect(await textOf(cells + rules)).toBe(table);
  });

  it("are one row without rules, where the sentence goes on", async () => {
    const rows = lines([
      [200, "Port", "Rule", "Fine"],
      [212, "Hale", "No boat may land", "70"],
      [224, "", "after dark"],
      [236, "Boats that fish off the"],
      [248, "north shore", "Nets", "90"],
      [260, "Ness", "Keep to the", "20"],
      [272, "", "marked channel"],
    ]);
    expect((await textOf(rows)).split("\n").slice(1)).toEqual([
      "Hale\tNo boat may land after dark\t70",
      "Boats that fish off the north shore\tNets\t90",
      "Ness\tKeep to the marked channel\t20",
    ]);
  });
});

describe("rows that no rule parts", () => {
  it.each([
    ["figures", ["7", "9", "4", "2"]],
    ["figures with the marks of notes", ["74cd", "68", "47d", "37"]],
    ["words", ["Cod", "Ling", "Hake", "Sole"]],
  ])("stay rows when they hold %s", async (_, values) => {
    const rows = ["Hale", "Ness", "Wick", "Yell"].map((port, row): [number, string, string] => [
      230 + 12 * row,
      port,
      values[row] ?? "",
    ]);
    const cells = lines([[200, "Port", "Catch"], ...rows]);
    const table = ["Port\tCatch", ...rows.map(([, ...own]) => own.join("\t"))].join("\n");
    expect(await textOf(cells + floors([188, 218, 272]))).toBe(table);
    expect(await textOf(cells + floors([188, 218, 272]) + walls(188, 272))).toBe(table);
  });

  it("keep a label apart from the row under it, where the other cells are empty", async () => {
    const cells = lines([
      [200, "Port", "Boats", "Nets"],
      [212, "Hale", "7", "3"],
      [224, "Islands"],
      [236, "Yell", "9", "4"],
    ]);
    expect(await textOf(cells)).toBe("Port\tBoats\tNets\nHale\t7\t3\nIslands\nYell\t9\t4");
  });
});

it("gives no header to a table that starts low on the next page", async () => {
  const table = (y: number, ...names: string[]) => lines(names.map((name, row) => [y + 12 * row, name, name]));
  expect(await textOf(table(200, "Port", "Hale"), table(600, "Phone", "Fax"))).toBe(
    "Port\tPort\nHale\tHale\n\nPhone\tPhone\nFax\tFax",
  );
});

describe("a contents page", () => {
  const entries = ["Boats", "Nets and lines", "Tides"];
  const [titles, numbers] = [drawnLines(entries), drawnLines(["2", "3", "9"], 500)];

  it.each([
    ["before", numbers + titles],
    ["after", titles + numbers],
  ])("has each number after its entry, when the numbers are drawn %s the entries", async (_, page) => {
    expect(await textOf(page)).toBe("Boats\t2\nNets and lines\t3\nTides\t9");
  });

  it("is not seen in a chart's scale beside some text", async () => {
    expect(await textOf(drawnLines(["9", "5", "0"], 500) + titles)).toBe("9\n5\n0\n\nBoats\nNets and lines\nTides");
  });
});

it.each([
  ["no rules", ""],
  ["rules around its header and at its foot", floors([188, 204, 242])],
])("keeps apart the rows of a table in lower case with %s", async (_, rules) => {
  const rows = [
    ["Option", "Type"],
    ["timeout", "integer"],
    ["retries", "integer"],
    ["verbose", "boolean"],
  ];
  const cells = lines(rows.map((row, at) => [200 + 13 * at, ...row]));
  expect(await textOf(cells + rules)).toBe(rows.map((row) => row.join("\t")).join("\n"));
});
