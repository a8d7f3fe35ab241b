import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { homeFolder } from "../src/files/places.js";
import { evaluateAnswers } from "../src/kinds/qa/evaluate.js";
import { scorePairs } from "../src/kinds/score/evaluate.js";
import { compareRuns, type GatedComparison } from "../src/runs/compare.js";
import type { RankedModels } from "../src/runs/models.js";
import { listRuns, resumeRun, showRun } from "../src/runs/runs.js";
import { fairmark, fairmarkJson } from "./support/command.js";
import { outFile, readJsonLines, scratchFolder } from "./support/files.js";
import { judgeReply, setFile } from "./support/harbour.js";
import { type Scripted, serveModel } from "./support/model-server.js";
import { problemsFile, rightBody, rowsFile } from "./support/problems.js";

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

/** A run of pairs in which the rows that `isRight` picks match their reference. */
async function pairsRun(rows: number[], isRight: (row: number) => boolean, options: object = {}): Promise<string> {
  const pairs = rows.map((row) => ({
    question: `Q${row}?`,
    reference: `r${row}`,
    candidate: isRight(row) ? `r${row}` : "no",
  }));
  return (await scorePairs({ pairs, metrics: ["exact-match"], ...options })).run;
}

describe("two code runs", () => {
  const problems = () => problemsFile(30);
  const codeRun = (name: string, solves: (task: number) => boolean, ...flags: string[]) => {
    const rows = upTo(30).map((task) => ({
      task_id: `add/${task}`,
      completion: `    return x + ${solves(task) ? task : 0}\n`,
    }));
    return fairmarkJson(["code", problems(), "--samples", rowsFile(rows), "--name", name, ...flags]);
  };
  beforeAll(async () => {
    await codeRun("old", (task) => task <= 10);
    await codeRun("新的", (task) => task > 1 && task <= 22, "--timeout", "5");
  });

  test("are paired, and the verdict is said of B", async () => {
    const comparison = await fairmarkJson<GatedComparison>(["compare", "old", "新的"]);
    const row = comparison.metrics["pass@1"];
    expect(row).toMatchObject({ difference: expect.closeTo(11 / 30, 10), verdict: "better", n: 30, lost: ["add/1"] });
    expect(row?.gained).toHaveLength(12);
    expect(row?.low).toBeGreaterThan(0);
    expect(comparison.settings).toEqual({ timeoutSeconds: { a: 3, b: 5 } });
    expect((await compareRuns("新的", "old")).metrics["pass@1"]).toMatchObject({
      verdict: "worse",
      high: -(row?.low ?? 0),
    });
  });

  test("make a gate", async () => {
    const statusOf = async (...args: string[]) => (await fairmark(["compare", ...args])).status;
    expect(await fairmark(["compare", "新的", "old", "--fail-if-worse"])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("B is worse than A on pass@1."),
      stderr: expect.stringContaining("Gate failed"),
    });
    expect(await statusOf("新的", "old")).toBe(0);
    expect(await statusOf("--fail-if-worse", "old", "新的", "--min", "pass@1=0.7")).toBe(0);
    expect(await statusOf("old", "新的", "--min", "pass@1=0.71")).toBe(1);
    expect(await statusOf("old", "新的", "--min", "pass@9=0.1")).toBe(2);
    expect(await statusOf("old", "新的", "--min", "pass@1=70")).toBe(2);
  });
});

test("an unclear difference says how many cases would settle it", async () => {
  const [a, b] = [
    await pairsRun(upTo(40), (row) => row <= 20),
    await pairsRun(upTo(40), (row) => row > 2 && row <= 25),
  ];
  const { verdict, metrics } = await compareRuns(a, b);
  expect(verdict).toBe("unclear");
  expect(metrics["exact-match"]?.casesNeeded).toBeGreaterThan(200);
  expect((await fairmark(["compare", a, b, "--fail-if-worse"])).stdout).toMatch(/would take about \d+ cases/);
});

test("cases are matched by what they ask, not by their row numbers", async () => {
  const isEven = (row: number) => row % 2 === 0;
  const a = await pairsRun(upTo(20), isEven);
  const sorted = await compareRuns(a, await pairsRun(upTo(25).slice(3).reverse(), isEven));
  expect(sorted.cases).toEqual({ common: 17, onlyA: 3, onlyB: 5 });
  expect(sorted.metrics["exact-match"]).toMatchObject({ difference: 0, gained: [], lost: [] });
  expect(await fairmark(["compare", a, await pairsRun(upTo(40).slice(20), isEven)])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no cases in common"),
  });
});

test("more wrong refusals are worse, and a fault is not a loss", async () => {
  const set = setFile(...upTo(20).map((row) => ({ question: `What is item ${row}?`, answer: `thing ${row}` })));
  const runOf = async (system: (question: string) => Promise<string>) =>
    (await evaluateAnswers({ set, system, metrics: ["rouge-l"] })).run;
  const answering = async (question: string) => question.replace(/What is item (\d+)\?/, "thing $1");
  const good = await runOf(answering);
  const shy = await compareRuns(good, await runOf(async () => "I don't know."));
  expect(shy.metrics["wrongly-refused"]).toMatchObject({ difference: 1, verdict: "worse", gained: [] });

  const broken = await runOf(async (question) =>
    /item 1/.test(question) ? Promise.reject(new Error("down")) : answering(question),
  );
  expect((await compareRuns(good, broken)).metrics["rouge-l"]).toMatchObject({ difference: 0, n: 9 });
  expect((await fairmark(["compare", good, broken, "--fail-if-worse"])).status).toBe(3);
});

test("two judges' figures get no verdict", async () => {
  const lenient = async () => "Verdict: correct";
  const strict = async (prompt: string) => judgeReply({ prompt }) ?? "";
  const [a, b] = [
    await pairsRun(upTo(20), () => false, { judge: lenient }),
    await pairsRun(upTo(20), () => false, { judge: strict }),
  ];
  const comparison = await compareRuns(a, b);
  expect(comparison).toMatchObject({
    metric: "exact-match",
    metrics: { judge: { difference: -1, verdict: "unclear" } },
  });
  expect(comparison.settings["judge.name"]).toEqual({ a: "function:lenient", b: "function:strict" });
});

test("a gate refuses a candidate that lacks the baseline's metric", async () => {
  const baseline = await pairsRun(upTo(20), () => true, { metrics: ["f1", "rouge-1"] });
  const other = await pairsRun(upTo(20), () => true, { metrics: ["rouge-1"] });
  await expect(compareRuns(baseline, other, { failIfWorse: true })).rejects.toThrow(/cannot judge f1/);
  expect((await compareRuns(baseline, other, { failIfWorse: true, metrics: ["rouge-1"] })).gateFailures).toEqual([]);
});

test("a run's file can be named by its path, wherever it was copied", async () => {
  const run = await pairsRun(upTo(20), () => true);
  const copy = join(scratchFolder(), "baseline.db");
  copyFileSync(join(homeFolder(), "runs", `${run}.db`), copy);
  expect(await compareRuns(copy, await pairsRun(upTo(20), () => false))).toMatchObject({
    a: { run },
    verdict: "worse",
  });
  await expect(resumeRun(copy)).rejects.toThrow(/Copy it/);
});

test("a name means its newest run, wherever a run is named", async () => {
  await pairsRun(upTo(2), () => true, { name: "nightly" });
  const newest = await pairsRun(upTo(3), () => true, { name: "nightly" });
  expect(await showRun("nightly")).toMatchObject({ run: newest, name: "nightly" });
  expect(await resumeRun("nightly")).toMatchObject({ run: newest, name: "nightly" });
  expect((await listRuns())[0]?.name).toBe("nightly");
  await expect(pairsRun(upTo(2), () => true, { name: "latest" })).rejects.toThrow(/--name/);
});

describe("runs of models", () => {
  async function served(reply: (prompt: string, model: string) => Scripted) {
    const server = await serveModel(({ prompt, body }) => reply(prompt, String(body.model)));
    onTestFinished(server.close);
    const code = (...args: string[]) => [
      "code",
      problemsFile(12),
      "--prompt-style",
      "completion",
      "--no-cache",
      ...args,
    ];
    return { ...server, code, named: (name: string) => `remote:${server.url}@${name}` };
  }

  test("several give a run each and a ranking, with latency and cost", async () => {
    const { code, named } = await served((prompt, model) => (model === "good" ? rightBody(prompt) : "    return 0\n"));
    const out = outFile();
    const args = code(
      "-m",
      named("poor"),
      "-m",
      named("good"),
      "--price",
      "good=1000000,2000000",
      "--name",
      "try",
      "--out",
      out,
    );
    const { runs, ranking } = await fairmarkJson<RankedModels>(args);
    expect(ranking?.runs).toMatchObject([
      { rank: 1, label: "try-good", estimate: { value: 1 } },
      { rank: 2, label: "try-poor", againstBest: { verdict: "worse", difference: -1 } },
    ]);
    const { usage, models = {} } = runs[1] ?? expect.fail("No second run.");
    expect(Object.values(models)).toMatchObject([
      { calls: 12, cost: usage.inputTokens + 2 * usage.outputTokens, latencyMs: { median: expect.any(Number) } },
    ]);
    expect(readJsonLines(out.replace("out.", "out-good."))[0]).toMatchObject({ passed: true });
    expect(existsSync(out.replace("out.", "out-poor."))).toBe(true);
    expect((await fairmark(args)).stdout).toMatch(/Rank.*Median.*Cost.*\n.*95th pct/);
  });

  test("a fault in the last one's set-up stops before the first spends", async () => {
    const { code, named, calls } = await served(rightBody);
    const ended = await fairmark(code("-m", named("good"), "-m", "openai:gpt-4o"), {
      env: { OPENAI_API_KEY: "", OPENAI_BASE_URL: "" },
    });
    expect(ended).toMatchObject({ status: 2, stderr: expect.stringContaining("OPENAI_API_KEY") });
    expect(calls).toEqual([]);
  });

  test("--min fails a low figure, refuses an unknown metric unspent, and leaves an incomplete run to status 3", async () => {
    const { code, named, calls } = await served(() => "    return 0\n");
    expect((await fairmark(code("-m", named("poor"), "--min", "pass@2=0.5"))).status).toBe(2);
    expect(calls).toEqual([]);
    expect((await fairmark(code("-m", named("poor"), "--min", "pass@1=0.5", "--max-calls", "3"))).status).toBe(3);
    expect(await fairmark(["resume", "latest"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("below the --min"),
    });
  });
});
