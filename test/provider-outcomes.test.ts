import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { TrialContext } from "../src/core/task.js";
import { evaluateCode } from "../src/kinds/code/evaluate.js";
import { evaluateAnswers } from "../src/kinds/qa/evaluate.js";
import { writeQuestions } from "../src/kinds/questions/evaluate.js";
import { runTask } from "../src/kinds/task/run.js";
import { openModel } from "../src/kinds/task/tools.js";
import { errorOfResponse } from "../src/models/call-error.js";
import { resumeRun, showRun } from "../src/runs/runs.js";
import { scratchFolder } from "./support/files.js";
import { judgeReply, setFile } from "./support/harbour.js";
import type { Scripted } from "./support/model-server.js";
import { problemsFile, rightBody } from "./support/problems.js";
import { writeManuals } from "./support/question-writer.js";
import { modelServer } from "./support/test-servers.js";

const BLOCKED = { text: "", finish: "content_filter" } as const;
const HEADLINE = expect.stringContaining("filter blocked");

const code = () => ({ benchmark: problemsFile(2), promptStyle: "completion", workers: 1 }) as const;
const WEIGHT = { question: "What does the lid weigh?", answer: "1000 grams" };
const qa = (...more: Parameters<typeof setFile>) =>
  ({ set: setFile(WEIGHT, ...more), docs: writeManuals(scratchFolder(), 1), search: "keyword" }) as const;

async function askingTask(name: string) {
  const model = await openModel(name);
  onTestFinished(model.close);
  const score = async (_: unknown, { ask }: TrialContext) => {
    const { text } = await ask(model, { prompt: "Judge." });
    return { values: { right: Number(text === "yes") }, label: "judged" };
  };
  const solve = async (prompt: string, { ask }: TrialContext) => (await ask(model, { prompt })).text;
  const cases = ["a", "b"].map((id) => ({ id, input: id, expected: null }));
  return { title: "Asking", cases, task: { solve, scorers: [{ name: "judge", score }] } };
}

describe("a reply that the provider's filter blocks", () => {
  test("is an outcome of its own in code", async () => {
    const { model } = await modelServer(({ index, prompt }) => (index === 0 ? BLOCKED : rightBody(prompt)));
    const { metrics, outcomes, warnings } = await evaluateCode({ ...code(), model });
    expect([metrics["pass@1"]?.value, outcomes]).toEqual([0.5, { passed: 1, filtered: 1 }]);
    expect(warnings).toContainEqual(HEADLINE);
  });

  test("is a miss in qa, and no abstention", async () => {
    const { model } = await modelServer(() => BLOCKED);
    const unanswerable = { question: "Who made the moon?", answer: "", type: "irrelevant" };
    const summary = await evaluateAnswers({ ...qa(unanswerable), model, metrics: ["judge"] });
    expect(summary).toMatchObject({ metrics: { judge: { value: 0 }, abstention: { value: 0 } } });
    expect(summary.outcomes).toEqual({ filtered: 2 });
    expect(summary.warnings).toContainEqual(HEADLINE);
  });

  test("is not blamed on the documents when questions are written", async () => {
    const { model } = await modelServer(() => BLOCKED);
    const out = join(scratchFolder(), "set.json");
    const { summary } = await writeQuestions({ docs: writeManuals(scratchFolder(), 1), model, n: 1, out });
    expect(Object.keys(summary.outcomes)).toEqual(["filtered"]);
    expect(summary.warnings).toContainEqual(HEADLINE);
  });

  test("is named in a user's task", async () => {
    const { model } = await modelServer(({ prompt }) => (prompt === "a" ? BLOCKED : "yes"));
    const { outcomes, warnings } = await runTask(await askingTask(model));
    expect(outcomes).toEqual({ filtered: 1, judged: 1 });
    expect(warnings).toContainEqual(HEADLINE);
  });

  test("is a fault where it was a judge's, and is asked for again on resuming", async () => {
    let verdict: Scripted = BLOCKED;
    const { model } = await modelServer(({ prompt }) => (prompt === "Judge." ? verdict : "an answer"));
    const options = await askingTask(model);
    const { run, counts, metrics } = await runTask(options);
    expect([counts.faults, metrics]).toEqual([2, {}]);
    verdict = "yes";
    expect(await resumeRun(run, options)).toMatchObject({ metrics: { right: { value: 1 } }, outcomes: { judged: 2 } });
  });
});

test("a model that judges itself answers anew, and keeps its verdicts", async () => {
  const { model } = await modelServer((call) => judgeReply(call) ?? "It weighs 1000 grams.");
  const options = { ...qa(), model, metrics: ["judge"] };
  await evaluateAnswers(options);
  expect((await evaluateAnswers(options)).usage).toMatchObject({ calls: 1, cached: 1 });
  expect((await evaluateAnswers({ ...options, cache: true })).usage).toMatchObject({ calls: 0, cached: 2 });
});

test("a run does not record a temperature that the model refused", async () => {
  const refusal = { status: 400, message: "`temperature` is deprecated for this model." };
  const { model } = await modelServer(({ body, prompt }) => ("temperature" in body ? refusal : rightBody(prompt)));
  const options = { ...code(), model, n: 2, temperature: 0, topP: 0.9, cache: true };
  // The second run has only the cache to tell it.
  for (const cached of [0, 4]) {
    const { settings, warnings, usage } = await showRun((await evaluateCode(options)).run);
    expect(usage.cached).toBe(cached);
    expect(settings).toMatchObject({ model: { topP: 0.9 } });
    expect(settings).not.toHaveProperty("model.temperature");
    expect(warnings).toContainEqual(expect.stringContaining("does not take temperature"));
    expect(warnings.join()).not.toContain("alike");
  }
});

test("a proxy's page that speaks of a content filter is no reply of the model", () => {
  const page = "<html>This site is blocked by your network content filter.</html>";
  expect(errorOfResponse(403, {}, page, undefined).trouble).toBe("key");
});
