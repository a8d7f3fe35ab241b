import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openIndex } from "../../src/index.js";
import { fairmarkJson } from "../support/command.js";
import { FULL_CONFORMANCE, outsideData, scratchFolder } from "../support/files.js";

it.for([
  ["xquad.en.json", 1190],
  ["xquad.vi.json", 1190],
  ["DRCD_dev.json", 3524],
] as const)("finds the right paragraph of %s with default settings", async ([name, questions], { skip }) => {
  skip(name.startsWith("DRCD") && !FULL_CONFORMANCE, "Embedding it takes over a minute.");
  const { metrics, counts } = await fairmarkJson(["qa", outsideData("qa", name), "--retrieval-only"]);
  expect([counts.faults, metrics["recall@1"]?.n]).toEqual([0, questions]);
  expect(metrics["recall@1"]?.value).toBeGreaterThanOrEqual(0.94);
  expect(metrics["recall@5"]?.value).toBeGreaterThanOrEqual(0.99);
});

it("finds a Chinese passage by its meaning with the default models, also from English", async () => {
  const folder = scratchFolder();
  const texts = ["渡輪每天中午十二點從港口出發。", "烏龍茶要用九十五度的熱水沖泡。", "員工每年有十四天的特別休假。"];
  for (const [number, text] of texts.entries()) writeFileSync(join(folder, `${number}.txt`), text);
  const index = await openIndex(folder);
  onTestFinished(() => index.close());
  for (const search of ["vector", "hybrid", "mmr", "rerank"] as const) {
    for (const query of ["泡茶的水溫是多少？", "How hot should the water for oolong tea be?"]) {
      expect((await index.search(query, { search }))[0]?.text, `${search}: ${query}`).toBe(texts[1]);
    }
  }
});
