// No figure, gate or ranking is flattered by what it left out.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { kindOf } from "../src/core/errors.js";
import type { Summary } from "../src/core/summary.js";
import { evaluateCode, renderReport, runTask } from "../src/index.js";
import { evaluateAnswers } from "../src/kinds/qa/evaluate.js";
import type { QaOptions } from "../src/kinds/qa/options.js";
import type { SystemReply } from "../src/kinds/qa/output.js";
import { scorePairs } from "../src/kinds/score/evaluate.js";
import { rankMeasured } from "../src/report/ranking.js";
import { formatSummary } from "../src/report/terminal.js";
import { compareRuns, readingRuns } from "../src/runs/compare.js";
import { showRun } from "../src/runs/runs.js";
import { fairmark } from "./support/command.js";
import { outFile, readJsonLines, scratchFolder } from "./support/files.js";
import { judgeReply, setFile } from "./support/harbour.js";
import { problem, problemsFile, rowsFile } from "./support/problems.js";

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);
const factOf = (bay: number) => `Bay ${bay} holds ${500 + bay} crates.`;
const bayIn = (question: string) => Number(/\d+/.exec(question)?.[0]);
const right = (bay: number) => ({ answer: `${500 + bay} crates`, passages: [factOf(bay)] });
const judge = async (prompt: string) => judgeReply({ prompt }) ?? "";

const bays = (count: number) =>
  setFile(
    ...upTo(count).map((bay) => ({
      question: `What does bay ${bay} hold?`,
      answer: right(bay).answer,
      evidence: [{ source: "bays.md", quote: factOf(bay) }],
    })),
  );

function docsOf(count: number): string {
  const folder = scratchFolder();
  writeFileSync(join(folder, "bays.md"), upTo(count).map(factOf).join("\n\n"));
  return folder;
}

const asking = (count: number, reply: (bay: number) => SystemReply, options: Partial<QaOptions> = {}) =>
  evaluateAnswers({ set: bays(count), system: (question) => reply(bayIn(question)), metrics: ["f1"], ...options });

const gated = (a: Summary, b: Summary) => compareRuns(a.run, b.run, { failIfWorse: true });

function down(): never {
  throw new Error("down");
}

describe("what the system failed to give is a miss", () => {
  test.each([
    ["an empty list", { passages: [] }],
    ["no list", { passages: undefined }],
  ])("where most answers come with %s of passages", async (_, bare) => {
    const out = outFile();
    const options = { judge, metrics: ["faithfulness"], min: { "recall@5": 0.85 }, out };
    const poor = await asking(20, (bay) => ({ ...right(bay), ...(bay >= 2 && bare) }), options);
    const tenth = { value: 0.1, n: 20, missing: 0 };
    expect(poor.metrics).toMatchObject({ "recall@5": tenth, faithfulness: tenth });
    expect(poor).toMatchObject({ gateFailures: [expect.stringContaining("0.1000")], shortfall: undefined });
    expect(readJsonLines(out).at(-1)).toMatchObject({ "recall@5": 0, faithfulness: 0 });
    expect((await gated(await asking(20, right, options), poor)).gateFailures).toContain("B is worse than A on mrr.");
  });

  test.each([{ answer: "" }, { passages: [] }])("in citations, where a system that cites gives %j", async (loss) => {
    const options = { judge, metrics: ["citations"] };
    const citing = (marker: string) =>
      asking(4, (bay) => ({ ...right(bay), answer: right(bay).answer + marker, ...(bay > 0 && loss) }), options);
    expect((await citing(" [1]")).metrics.citations).toMatchObject({ value: 0.25, n: 4 });
    expect((await citing("")).metrics).not.toHaveProperty("citations");
  });

  test("unless it never reports passages, and then a baseline's recall cannot be kept", async () => {
    const silent = await asking(20, (bay) => right(bay).answer);
    expect(silent.metrics).not.toHaveProperty("mrr");
    await expect(gated(await asking(20, right), silent)).rejects.toThrow(/cannot judge recall@1/);
    expect((await asking(20, (bay) => ({ ...right(bay), passages: [] }))).metrics.mrr).toMatchObject({ value: 0 });
  });
});

describe("what we could not score", () => {
  test("is counted for the metric that lacks it, and for no other", async () => {
    const flaky = async (prompt: string) => (/bay 1\d/.test(prompt) ? down() : judge(prompt));
    const summary = await asking(20, right, { judge: flaky, metrics: ["f1", "judge"] });
    expect(summary.metrics).toMatchObject({ f1: { n: 20, missing: 0 }, judge: { n: 10, missing: 10 } });
    expect(formatSummary(summary)).toMatch(/Missing[\s\S]*judge.* 10 +│ 10 /);
    const dead = await asking(4, right, { judge: async () => down(), metrics: ["f1", "judge"] });
    expect(dead.withoutFigure).toMatchObject({ judge: 4 });
  });

  test("passes no gate, where evidence has left the documents", async () => {
    const options = { docs: docsOf(10), min: { "recall@5": 0.5 } };
    const stale = await asking(20, right, options);
    expect(stale.metrics["recall@5"]).toMatchObject({ value: 1, n: 10, missing: 10 });
    expect(stale).toMatchObject({
      counts: { planned: 20, scored: 10, stale: 10 },
      gateFailures: [expect.stringContaining("missing 10 cases")],
      shortfall: expect.any(String),
    });
    expect((await gated(stale, await asking(20, right, options))).shortfall).toBeDefined();
  });

  test("passes no bound, where a samples file leaves out tasks", async () => {
    const samples = rowsFile([{ task_id: "add/1", completion: "    return x + 1\n" }]);
    const summary = await evaluateCode({ benchmark: problemsFile(3), samples, min: { "pass@1": 0.5 } });
    expect(summary).toMatchObject({
      metrics: { "pass@1": { value: 1, n: 1, missing: 2 } },
      shortfall: expect.any(String),
    });
  });

  test("lets a bound pass beside an excluded row only if it holds however that row went", async () => {
    const pairs = upTo(10).map((row) => ({ candidate: "a", reference: row === 0 ? "" : "a" }));
    const failuresAt = async (f1: number) => (await scorePairs({ pairs, min: { f1 } })).gateFailures;
    expect(await failuresAt(0.9)).toEqual([]);
    expect(await failuresAt(0.91)).toEqual([expect.stringContaining("missing 1 case")]);
  });
});

describe("with no judge to read the refusals", () => {
  const hedging = (count: number) =>
    asking(40, (bay) => `${right(bay).answer}${bay < count ? ", not barrels" : ", in rows"}`);

  test("two runs of one system pass, though only one has a figure", async () => {
    const [few, more] = [await hedging(1), await hedging(2)];
    expect([few, more].map(({ metrics }) => "wrongly-refused" in metrics)).toEqual([true, false]);
    expect((await gated(few, more)).gateFailures).toEqual([]);
  });

  test("a run that may refuse far more does not pass", async () => {
    expect(await gated(await hedging(4), await hedging(30))).toMatchObject({
      gateFailures: [expect.stringContaining("may be worse than A on wrongly-refused")],
      shortfall: expect.any(String),
    });
  });

  test("nor does one that stops declining", async () => {
    const unanswerable = upTo(10).map((at) => ({ question: `Who owns bay ${100 + at}?`, type: "irrelevant" }));
    const set = rowsFile([...upTo(20).map((bay) => ({ question: `Bay ${bay}?`, ...right(bay) })), ...unanswerable]);
    const saying = (reply: string) => asking(0, (bay) => (bay < 100 ? right(bay).answer : reply), { set });
    const [careful, inventive] = [await saying("Nothing that I found names an owner."), await saying("The mayor.")];
    expect((await gated(careful, inventive)).gateFailures).toEqual([expect.stringContaining("on abstention")]);
  });
});

test("a file with its own answers passes no gate without passages that the baseline's had", async () => {
  const recording = (count: number) => {
    const rows = upTo(20).map((bay) => ({
      question: `What does bay ${bay} hold?`,
      reference: right(bay).answer,
      response: right(bay).answer,
      passages: bay < count ? right(bay).passages : undefined,
    }));
    return evaluateAnswers({ set: rowsFile(rows), judge, metrics: ["faithfulness"] });
  };
  const [whole, part] = [await recording(20), await recording(8)];
  expect((await gated(whole, part)).gateFailures).toContainEqual(expect.stringContaining("faithfulness is missing 12"));
  expect((await gated(part, whole)).gateFailures).toEqual([]);
});

describe("a gate that could not have failed is refused", () => {
  test("as a bound at the end of the scale, which a task's own scale does not have", async () => {
    await expect(asking(2, right, { min: { f1: 0 } })).rejects.toThrow(/could never fail/);
    await expect(asking(2, right, { min: { f1: 80 } })).rejects.toThrow(/could never pass/);
    const scorers = [{ name: "stars", score: async () => ({ values: { "judge-stars": 4.5 } }) }];
    const cases = [{ id: "1", input: 1, expected: 1 }];
    const task = { solve: async () => 1, scorers };
    expect((await runTask({ title: "Stars", cases, task, min: { "judge-stars": 4 } })).gateFailures).toEqual([]);
  });

  test("on five cases, on few clusters, or on a baseline with nothing to lose", async () => {
    const wrong = (bay: number) => ({ ...right(bay), answer: "sand" });
    await expect(gated(await asking(5, right), await asking(5, wrong))).rejects.toThrow(/could not have failed/);
    const hopeless = await asking(30, wrong);
    await expect(gated(hopeless, await asking(30, wrong))).rejects.toThrow(/on 0 of 30 cases/);
    expect((await gated(hopeless, await asking(30, right))).gateFailures).toEqual([]);

    const answering = (candidate: string) =>
      scorePairs({ pairs: upTo(30).map((row) => ({ question: `Q${row % 3}`, reference: "a", candidate })) });
    const [good, bad] = [await answering("a"), await answering("b")];
    expect(good.warnings).toEqual([expect.stringContaining("only 3 clusters")]);
    await expect(gated(good, bad)).rejects.toThrow(/in 3 clusters/);
  });

  test("on one run, or on `latest` after the candidate's command stored nothing", async () => {
    const [baseline] = [await asking(20, right), await asking(20, right)];
    const gate = async (a: string) => fairmark(["compare", a, "latest", "--fail-if-worse"]);
    expect((await gate(baseline.run)).status).toBe(0);
    expect(await gate("latest")).toMatchObject({ status: 2, stderr: expect.stringContaining("both run") });
    expect((await fairmark(["score", "no-such-file.jsonl"])).status).toBe(2);
    expect(await gate(baseline.run)).toMatchObject({ status: 2, stderr: expect.stringContaining("stored no run") });
    await expect(renderReport([baseline.run, "latest"], { format: "markdown" })).rejects.toThrow("stored no run");
  });

  test("on a name whose last command stored nothing, or on ROUGE with and without stems", async () => {
    const pairs = upTo(30).map((row) => ({ reference: `walked ${row}`, candidate: `walking ${row}` }));
    const { run } = await scorePairs({ pairs, metrics: ["rouge-l"] });
    await scorePairs({ pairs, metrics: ["rouge-l"], stem: true, name: "stemmed" });
    expect((await compareRuns(run, "stemmed")).verdict).toBe("unclear");
    await scorePairs({ pairs, metrics: ["rouge-l"], name: "candidate" });
    await fairmark(["score", "no-such-file.jsonl", "--name", "candidate"]);
    await scorePairs({ pairs });
    await expect(compareRuns(run, "candidate", { failIfWorse: true })).rejects.toThrow("stored no run");
  });

  test("in JUnit, on one run or on runs with nothing in common", async () => {
    const scoring = async (reference: string) => (await scorePairs({ pairs: [{ reference, candidate: "a" }] })).run;
    const [a, b] = [await scoring("a"), await scoring("b")];
    await expect(renderReport([a, b], { format: "junit" })).rejects.toThrow("no cases in common");
    await expect(renderReport([b, "latest"], { format: "junit" })).rejects.toThrow("are both run");
  });
});

test("a run cannot escape the gate by failing a case outright", async () => {
  const cases = upTo(30).map((id) => ({ id: String(id), input: id, expected: null }));
  const scoring = (scoreOf: (id: number) => number) =>
    runTask({
      title: "Graded",
      cases,
      task: {
        solve: async (id) => scoreOf(id),
        scorers: [{ name: "s", score: async ({ output }) => ({ values: { s: output } }) }],
      },
    });
  const comparison = await gated(await scoring(() => 1), await scoring((id) => (id === 0 ? 0 : 0.99)));
  expect(comparison).toMatchObject({ verdict: "unclear", gateFailures: [expect.stringContaining("largest losses")] });
});

test("`latest` is the run that was made last, whatever the clock said", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 86_400_000 });
  await asking(2, right).finally(vi.useRealTimers);
  const { run } = await asking(2, right);
  expect((await showRun("latest")).run).toBe(run);
});

test("the documents and their chunks change no verdict", async () => {
  const options = { docs: docsOf(40), chunkSize: 2000 };
  const [good, bad] = [await asking(40, right, options), await asking(40, () => "sand", options)];
  expect((await compareRuns(good.run, bad.run)).metrics.f1).toMatchObject({ verdict: "worse", clusters: undefined });
});

test("runs are compared only where the tests are the same", async () => {
  const testing = (stricter: number) =>
    evaluateCode({
      benchmark: rowsFile(
        upTo(3).map((at) => {
          const { test: tests, ...rest } = problem(at + 1);
          return { ...rest, test: at < stricter ? `${tests}    assert candidate(0) == ${at + 1}\n` : tests };
        }),
      ),
      samples: rowsFile(upTo(3).map((at) => ({ task_id: `add/${at + 1}`, completion: `    return ${at + 2}\n` }))),
    });
  const [lenient, mixed, strict] = [await testing(0), await testing(1), await testing(3)];
  await expect(compareRuns(lenient.run, strict.run)).rejects.toThrow(/other tests/);
  expect(await gated(lenient, mixed)).toMatchObject({
    cases: { common: 2, otherTests: 1 },
    metrics: { "pass@1": { difference: 0 } },
    shortfall: expect.any(String),
  });
});

test("a partial run is ranked on the cases that it shares, and hides no verdict between complete ones", async () => {
  const solving = (most: number) => (bay: number) => (bay < most ? right(bay).answer : "sand");
  const partly = (most: number) => asking(60, (bay) => (bay < 18 ? solving(most)(bay) : down()));
  const [strong, weak] = [await asking(60, solving(45)), await asking(60, solving(16))];
  const rank = (partial: Summary) => readingRuns([partial.run, weak.run, strong.run], rankMeasured);

  const middling = await partly(17);
  expect(middling.metrics.f1?.value).toBeGreaterThan(0.9);
  expect((await rank(middling)).runs).toMatchObject([
    { run: strong.run, rank: 1 },
    { run: middling.run, rank: 2, estimate: { missing: 42 }, againstBest: { n: 18 } },
    { run: weak.run, rank: 3, againstBest: { n: 60, verdict: "worse" } },
  ]);
});

test("--limit takes the same spread of cases for any seed, under their own ids", async () => {
  const pairs = upTo(100).map((row) => ({ candidate: row < 25 ? "a" : "b", reference: "a", row }));
  const [one, other] = [await scorePairs({ pairs, limit: 20 }), await scorePairs({ pairs, limit: 20, seed: 7 })];
  expect(one.metrics.f1?.value).toBeCloseTo(0.25, 1);
  expect(other.rows).toEqual(one.rows);
});

test("taking cases away from a system, or faulting them, never turns a failed gate into a passed one", async () => {
  const COUNT = 16;
  const REPLIES = {
    right,
    wrong: () => ({ answer: "sand", passages: ["The tide is out."] }),
    partly: (bay: number) => ({ ...right(bay), answer: "some crates" }),
    declined: (bay: number) => ({ ...right(bay), answer: "I don't know." }),
  };
  const LOSSES = {
    none: (reply: { answer: string }) => reply,
    fault: down,
    "empty answer": (reply: { answer: string }) => ({ ...reply, answer: "" }),
    "empty passages": (reply: { answer: string }) => ({ ...reply, passages: [] }),
    "no passages": ({ answer }: { answer: string }) => answer,
  };
  const options = { judge, metrics: ["f1", "judge", "faithfulness"] };
  const baseline = await asking(COUNT, right, options);
  const gates = [
    { failIfWorse: true },
    ...["f1", "judge", "recall@5", "faithfulness"].map((name) => ({ min: { [name]: 0.75 } })),
    { max: { "wrongly-refused": 0.1 } },
  ];
  const passes = ({ run }: Summary, gate: (typeof gates)[number]) =>
    compareRuns(baseline.run, run, gate).then(
      ({ gateFailures, shortfall }) => gateFailures?.length === 0 && shortfall === undefined,
      (error) => (kindOf(error) === "usage" ? false : Promise.reject(error)),
    );
  for (const gate of gates) expect(await passes(await asking(COUNT, right, options), gate)).toBe(true);

  const replies = fc.array(fc.constantFrom(...Object.values(REPLIES), right), { minLength: COUNT, maxLength: COUNT });
  const loss = fc.constantFrom(...Object.values(LOSSES));
  const taking = fc.record({ loss, limit: fc.option(fc.integer({ min: 1, max: COUNT }), { nil: undefined, freq: 2 }) });
  let failed = 0;
  await fc.assert(
    fc.asyncProperty(replies, taking, async (given, { loss: lose, limit }) => {
      const replyTo = (bay: number) => (given[bay] ?? right)(bay);
      const whole = await asking(COUNT, replyTo, options);
      // The worst that can happen to a gate: exactly the bad cases go.
      const less = await asking(COUNT, (bay) => (given[bay] === right ? right(bay) : lose(replyTo(bay))), {
        ...options,
        limit,
      });
      // A bound on a run with --limit is about that sample, which the system cannot choose.
      for (const gate of limit === undefined ? gates : gates.slice(0, 1)) {
        if (await passes(whole, gate)) continue;
        failed++;
        expect(await passes(less, gate), JSON.stringify(gate)).toBe(false);
      }
    }),
    { numRuns: 30 },
  );
  expect(failed).toBeGreaterThan(30);
});
