import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { type RougeVariant, rouge } from "../../src/scorers/rouge.js";
import { fairmarkJson } from "../support/command.js";
import { outsideData, readJsonLines, scratchFolder } from "../support/files.js";

type Figures = { precision: number; recall: number; f: number };
type Texts = { target: string; prediction: string };
type Published = Texts & Figures & { type: string; stemmer: boolean; tolerance: number };
type Computed = Texts & Record<"rouge1" | "rouge2" | "rougeL" | "rougeL_stemmed", Figures>;

const COMPUTED = outsideData("metrics", "rouge", "computed.jsonl");
const variantOf = (type: string) => type.toLowerCase().replace(/rouge([^_]+).*/, "rouge-$1") as RougeVariant;

/** rouge-score reads any other character as a space, so this is the text that it really scored. */
const asAscii = (text: string) => text.toLowerCase().replace(/[^\0-\x7f]/g, " ");

function largestGap(texts: Texts, expected: Figures, type: string, stem: boolean): number {
  const ours = rouge(asAscii(texts.prediction), asAscii(texts.target), { variant: variantOf(type), stem });
  const gaps = [ours.precision - expected.precision, ours.recall - expected.recall, ours.f1 - expected.f];
  return Math.max(...gaps.map(Math.abs));
}

it("gives the values in Google's tests", () => {
  const cases: Published[] = JSON.parse(readFileSync(outsideData("metrics", "rouge", "published.json"), "utf8"));
  expect(cases).toHaveLength(23);
  expect(cases.filter((row) => !(largestGap(row, row, row.type, row.stemmer) <= row.tolerance))).toEqual([]);
});

it.each(["rouge1", "rouge2", "rougeL", "rougeL_stemmed"] as const)(
  "equals rouge-score's %s on real answers",
  (type) => {
    const rows = readJsonLines<Computed>(COMPUTED);
    expect(rows).toHaveLength(500);
    expect(rows.filter((row) => !(largestGap(row, row[type], type, type.endsWith("stemmed")) < 1e-12))).toEqual([]);
  },
);

it("equals it through the command, on the file as it is, wherever the letters are ASCII", async () => {
  const out = join(scratchFolder(), "scores.jsonl");
  await fairmarkJson(["score", COMPUTED, "--metrics", "rouge-1,rouge-2,rouge-l", "--out", out]);
  const rows = readJsonLines<Computed & Record<RougeVariant, number>>(out).filter(
    ({ target, prediction }) => !/(?![\0-\x7f])[\p{L}\p{N}\p{M}]/u.test(target + prediction),
  );
  expect(rows.length).toBeGreaterThan(400);
  for (const type of ["rouge1", "rouge2", "rougeL"] as const) {
    expect(rows.filter((row) => !(Math.abs(row[variantOf(type)] - row[type].f) < 1e-12))).toEqual([]);
  }
});
