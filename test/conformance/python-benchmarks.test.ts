import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { type CodeOptions, doctor, evaluateCode, loadBenchmark } from "../../src/index.js";
import { FULL_CONFORMANCE, outFile, outsideData, readJsonLines } from "../support/files.js";
import { rowsFile } from "../support/problems.js";

process.env.FAIRMARK_DATA = outsideData("benchmarks");

interface Row {
  task_id: string | number;
  passed: boolean;
  base_passed?: boolean;
}

/** Scores a file of published samples, or its first `share` rows, against the version that its verdicts belong to. */
async function score(
  benchmark: string,
  name: string,
  share: number,
  version?: string,
  options: Partial<CodeOptions> = {},
) {
  const path = outsideData("samples", `${name}.jsonl`);
  const published = readJsonLines<Row>(existsSync(path) ? path : `${path}.gz`).slice(
    0,
    FULL_CONFORMANCE ? undefined : share,
  );
  const out = outFile();
  const problems = version && outsideData("benchmarks", "older", version);
  const summary = await evaluateCode({ benchmark, problems, samples: rowsFile(published), out, ...options });
  const differing = readJsonLines<Row>(out).filter(
    ({ passed, base_passed }, index) =>
      passed !== published[index]?.passed || base_passed !== published[index]?.base_passed,
  );
  const ids = differing.map(({ task_id }) => task_id);
  // The figures of docs/checks.md.
  if (FULL_CONFORMANCE) console.info(name, summary.counts, summary.outcomes, "differing:", ids.join(" "));
  return { summary, published, differing: ids };
}

test.each([
  ["mbpp", 500],
  ["mbpp-sanitized", 257],
  ["humaneval+", 164],
  ["mbpp+", 378],
  ["classeval", 100],
  ["cruxeval-i", 800],
])("%s has %d tasks", async (name, count) => {
  expect(await loadBenchmark(name)).toHaveLength(count);
});

test.each(["mbpp", "mbpp-sanitized"])("every reference of %s passes, taken from a chat reply", async (benchmark) => {
  const problems = await loadBenchmark(benchmark);
  const rows = problems.map(({ taskId, canonicalSolution }) => ({
    task_id: taskId,
    reply: `\`\`\`python\n${canonicalSolution}\n\`\`\``,
  }));
  const summary = await evaluateCode({ benchmark, samples: rowsFile(rows) });
  expect(summary).toMatchObject({ outcomes: { passed: problems.length }, counts: { excluded: 0 } });
});

test("the verdicts on Qwen3's MBPP samples are the publisher's", async () => {
  expect((await score("mbpp", "mbpp-qwen3-0.6b-base-n10", 200)).differing).toEqual([]);
});

test("the verdicts on Qwen2.5-Coder's HumanEval+ samples are the publisher's", async () => {
  const { differing } = await score(
    "humaneval+",
    "humaneval-plus-qwen2.5-coder-1.5b",
    15,
    "HumanEvalPlus-v0.1.9.jsonl.gz",
  );
  expect(differing).toEqual([]);
});

test("on MBPP+ they differ only where EvalPlus has since come to compare results as sets", async () => {
  const { published, differing } = await score("mbpp+", "mbpp-plus-qwen2.5-coder-1.5b", 30, "MbppPlus-v0.1.0.jsonl.gz");
  const bySets = ["Mbpp/2", "Mbpp/232", "Mbpp/249", "Mbpp/579"];
  // Its sample is right, and so slow that the processor decides whether it ends in time.
  const atTheLimit = "Mbpp/123";
  expect(differing.filter((id) => id !== atTheLimit)).toEqual(
    published.map(({ task_id }) => `${task_id}`).filter((id) => bySets.includes(id)),
  );
});

// Its packages and its 3,000 test classes take several minutes.
test.runIf(FULL_CONFORMANCE).each([
  ["classeval-gpt-4-turbo", { 1: 0.38 }],
  ["classeval-gpt-3.5-n5", { 1: 0.262, 3: 0.329, 5: 0.36 }],
])("ClassEval's figures for %s are within 2 points of the published ones", async (name, published) => {
  await doctor({ install: "classeval" });
  const { summary } = await score("classeval", name, 0, "ClassEval_data-7c66d13.json", {
    k: Object.keys(published).map(Number),
  });
  for (const [k, figure] of Object.entries(published)) {
    expect(Math.abs(Number(summary.metrics[`all-pass@${k}`]?.value) - figure)).toBeLessThanOrEqual(0.0201);
  }
});

test.each([
  ["cruxeval-i", "cruxeval-input-codellama-7b-n10"],
  ["cruxeval-o", "cruxeval-output-codellama-7b-n10"],
])("the verdicts on Code Llama's %s samples are the publisher's", async (benchmark, name) => {
  const { summary, differing } = await score(benchmark, name, 400);
  expect([differing, summary.counts.excluded]).toEqual([[], 0]);
});

// Its packages take 3 GB.
test.runIf(FULL_CONFORMANCE)(
  "96% of BigCodeBench's references pass, and 97% of its verdicts are the publisher's",
  async () => {
    await doctor({ install: "bigcodebench" });
    const version = "BigCodeBench-2024-06.jsonl.gz";
    const { summary, published, differing } = await score(
      "bigcodebench",
      "bigcodebench-qwen2.5-coder-1.5b",
      0,
      version,
      // By the benchmark's own limit, each reference that is too slow for the machine would take four minutes.
      { timeoutSeconds: 30 },
    );
    expect(summary.counts.excluded).toBeLessThanOrEqual(0.04 * published.length);
    expect(differing.length).toBeLessThanOrEqual(0.03 * published.length);
  },
  3_600_000,
);
