import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { groupBy, itemAt, mean } from "../../src/core/collections.js";
import { type BertScoreOptions, type BertScoreResult, openBertScore } from "../../src/scorers/bertscore.js";
import { baselineOf, chooseModel } from "../../src/scorers/bertscore-models.js";
import { fairmarkJson } from "../support/command.js";
import {
  FULL_CONFORMANCE,
  jsonLines,
  outsideData,
  readJsonLines,
  scratchFile,
  scratchFolder,
} from "../support/files.js";

type Three<Value> = Record<"P" | "R" | "F", Value>;
interface Published {
  models: Record<string, { layer: number; baseline: Record<string, Three<number>> }>;
  tests: {
    cands: string[];
    refs: string[];
    cases: (Three<number[]> & { idf: boolean; rescale: boolean; fastTokenizer: boolean })[];
  };
  example: { mean: Three<number>; meanRescaled: Three<number>; perLineF: number[]; perLineFRescaled: number[] };
  multiReference: { candidate: string; references: string[]; rescaledF: number };
}
type Computed = Record<"model" | "candidate" | "reference", string> & Record<"layer" | "p" | "r" | "f", number>;

const TOLERANCE = 1e-4;
const dataPath = (file: string) => outsideData("metrics", "bertscore", file);
const published: Published = JSON.parse(readFileSync(dataPath("published.json"), "utf8"));

function expectNear(ours: unknown[], theirs: number[]): void {
  expect(ours).toHaveLength(theirs.length);
  expect(Math.max(...theirs.map((value, index) => Math.abs(value - Number(ours[index]))))).toBeLessThan(TOLERANCE);
}

async function scoreAll(candidates: string[], references: string[][], options: Partial<BertScoreOptions>) {
  const scorer = await openBertScore({ references: references.flat(), ...options });
  const results = await Promise.all(candidates.map((text, index) => scorer.score(text, itemAt(references, index))));
  await scorer.close();
  return results;
}

function columnsOf(results: BertScoreResult[], rescaled = false): number[][] {
  const names = ["precision", "recall", "f1"] as const;
  return names.map((name) => results.map((result) => Number((rescaled ? result.rescaled : result)?.[name])));
}

it.each([...groupBy(readJsonLines<Computed>(dataPath("computed.jsonl")), (row) => row.model)])(
  "picks %s from the references, and gives bert-score's values through the command",
  async (model, all) => {
    const rows = FULL_CONFORMANCE ? all : all.filter((_, index) => index % 4 === 0);
    const pairs = scratchFile(
      "pairs.jsonl",
      jsonLines(rows.map(({ candidate, reference }) => ({ candidate, reference }))),
    );
    const out = join(scratchFolder(), "scores.jsonl");
    const summary = await fairmarkJson(["score", pairs, "--metrics", "bertscore", "--out", out]);
    expect(JSON.stringify(summary)).toContain(`${model}, layer ${rows[0]?.layer}`);
    expectNear(
      readJsonLines(out).flatMap((row) => [row["bertscore-precision"], row["bertscore-recall"], row.bertscore]),
      rows.flatMap(({ p, r, f }) => [p, r, f]),
    );
  },
);

it.each([false, true])("gives the values in bert-score's tests, raw and rescaled, with idf %s", async (idf) => {
  const { cands, refs, cases } = published.tests;
  const results = await scoreAll(
    cands,
    refs.map((text) => [text]),
    { idf, rescale: true },
  );
  const wanted = cases.filter((test) => test.idf === idf && !test.fastTokenizer);
  expect(wanted).toHaveLength(2);
  for (const { rescale, P, R, F } of wanted) expectNear(columnsOf(results, rescale).flat(), [...P, ...R, ...F]);
});

it("gives the values of bert-score's examples", async () => {
  const { example, multiReference } = published;
  const linesOf = (file: string) =>
    readFileSync(dataPath(`example/${file}`), "utf8")
      .trim()
      .split("\n");
  const [several, ...results] = await scoreAll(
    [multiReference.candidate, ...linesOf("hyps.txt")],
    [multiReference.references, ...linesOf("refs.txt").map((text) => [text])],
    { rescale: true },
  );
  expectNear([several?.rescaled?.f1], [multiReference.rescaledF]);
  expectNear(columnsOf(results).map(mean), Object.values(example.mean));
  expectNear(columnsOf(results, true).map(mean), Object.values(example.meanRescaled));
  expectNear(itemAt(columnsOf(results), 2), example.perLineF);
  expectNear(itemAt(columnsOf(results, true), 2), example.perLineFRescaled);
});

it("has bert-score's layers and baselines", () => {
  for (const [model, { layer, baseline }] of Object.entries(published.models)) {
    const chosen = chooseModel("en", model);
    expect(chosen.layer).toBe(layer);
    for (const [language, { P, R, F }] of Object.entries(baseline)) {
      expect(baselineOf(chosen.name, layer, language)).toEqual([P, R, F]);
    }
  }
});

// These figures are bert-score 0.3.13's, on transformers 4.57.6.
it.each([
  ["distilbert-base-uncased", [0.831222, 0.920789]],
  ["xlm-roberta-base", [0.885943, 0.874882]],
])("gives bert-score's values with %s", async (model, values) => {
  const results = await scoreAll(
    ["The boat sails at twelve if the weather is clear.", "船在十二點開航。"],
    [
      ["The ferry leaves the harbour at noon, unless fog closes the channel."],
      ["渡輪中午離開港口，除非濃霧封閉航道。"],
    ],
    { model },
  );
  expectNear(itemAt(columnsOf(results), 2), values);
});

it("scores Vietnamese alike in either Unicode form, and a blank answer 0 even when rescaled", async () => {
  const text = "Phà rời bến lúc giữa trưa, trừ khi sương mù che kín luồng lạch.";
  const [decomposed, blank] = await scoreAll([text.normalize("NFD"), ""], [[text], [text]], {
    model: "bert-base-multilingual-cased",
    language: "en",
    rescale: true,
  });
  expectNear([decomposed?.f1, blank?.f1, blank?.rescaled?.f1], [1, 0, 0]);
});
