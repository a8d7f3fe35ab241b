import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { halt } from "../core/errors.js";
import type { Model } from "../core/model.js";
import type { Scorer, Task } from "../core/task.js";
import { usageOf } from "../core/usage.js";
import { createRun, openRun } from "../store/catalog.js";
import { fillRun } from "./loop.js";

function newRun(size: number) {
  const cases = Array.from({ length: size }, (_, index) => ({ id: `c${index}`, input: index, expected: index }));
  return createRun({
    kind: "test",
    settings: {},
    facts: {},
    cases,
    trials: cases.map(({ id }) => ({ caseId: id, sample: 0 })),
  });
}

const equal: Scorer = {
  name: "equal",
  score: async ({ output, expected }) => ({ values: { equal: output === expected ? 1 : 0 } }),
};

test("scores while it still solves, within the concurrency", async () => {
  const run = newRun(12);
  const events: string[] = [];
  let [active, most] = [0, 0];
  const solve = async (input: unknown) => {
    most = Math.max(most, ++active);
    await sleep(1);
    active--;
    return input;
  };
  await fillRun(
    run,
    { solve, scorers: [equal], concurrency: { solve: 3 } },
    { observer: { progress: (stage, done) => events.push(`${stage} ${done}`) } },
  );
  run.close();
  expect(most).toBe(3);
  expect(events.indexOf("Scoring 1")).toBeLessThan(events.indexOf("Generating 12"));
  expect(run.trials.map(({ scores }) => scores.equal?.values.equal)).toEqual(Array(12).fill(1));
});

test("a fault is no score, and a second pass repeats only what is missing", async () => {
  const first = newRun(2);
  const asked: unknown[] = [];
  const model: Model = {
    name: "counting",
    async generate({ prompt }) {
      asked.push(prompt);
      return { text: "\0\ud800", finish: "stop", inputTokens: 1, outputTokens: 2 };
    },
  };
  const failingOnce = (context: { earlierFaults: number }, fails: boolean) => {
    if (fails && context.earlierFaults === 0) throw new Error("broke");
  };
  const task: Task = {
    async solve(input, context) {
      const { text } = await context.ask(model, { prompt: `${input}` });
      failingOnce(context, input === 0);
      return text;
    },
    scorers: ["flaky", "paid"].map((name) => ({
      name,
      async score(trial, context) {
        failingOnce(context, name === "flaky");
        if (name === "paid") asked.push("scorer");
        return equal.score(trial, context);
      },
    })),
  };
  await fillRun(first, task);
  first.close();
  expect(first.trials).toMatchObject([
    { scored: false, fault: "broke" },
    { scored: false, fault: "broke" },
  ]);

  const second = openRun(first.header.id, "write");
  await fillRun(second, task);
  expect(second.trials).toMatchObject(Array(2).fill({ scored: true, fault: undefined, output: "\0\ud800" }));
  expect(asked).toEqual(["0", "1", "scorer", "scorer"]);
  expect(usageOf(second.receipts())).toEqual({ calls: 2, inputTokens: 2, outputTokens: 4, cached: 0 });
  second.close();
});

test("a halt starts nothing new, and keeps what was in flight", async () => {
  const run = newRun(10);
  const stop = halt("out of quota");
  const solve = async (input: unknown) => {
    if (input === 1) throw stop;
    return sleep(5, input);
  };
  expect(await fillRun(run, { solve, scorers: [equal], concurrency: { solve: 2 } })).toBe(stop);
  run.close();
  expect(run.trials.filter(({ output }) => output !== undefined)).toMatchObject([{ output: 0, scored: true }]);
  expect(run.trials.filter(({ fault }) => fault)).toEqual([]);
});

test("what has faulted is tried last", async () => {
  const run = newRun(4);
  const tried: unknown[] = [];
  const solve = async (input: unknown) => {
    tried.push(input);
    throw input === 2 ? halt("gone") : new Error("broke");
  };
  for (const _ of [1, 2]) await fillRun(run, { solve, scorers: [equal], concurrency: { solve: 1 } });
  run.close();
  expect(tried).toEqual([0, 1, 2, 2]);
});
