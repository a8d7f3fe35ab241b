import { expect, test } from "vitest";
import { Pool } from "./pool.js";
import type { Worker } from "./worker.js";

const PASSED = { passed: true };
const KILLED = { signal: 9 };
const FAULT = { fault: "the disk is full" };

/** Runs one job, whose attempts end as listed. */
async function runWith(endings: object[]) {
  let workers = 0;
  const remaining = [...endings];
  function startWorker(): Worker {
    workers++;
    return {
      ready: Promise.resolve({ isolation: "", packages: [] }),
      run: async <Result>() => [remaining.shift() as Result],
      stop: async () => {},
    };
  }
  const result = await new Pool(1, startWorker, { largest: 1, message: (jobs) => jobs }).run("job");
  return { result, workers };
}

test.each([
  ["tests that are killed", KILLED],
  ["a whole program that is killed", { failure: KILLED }],
])("three kills in a row cost no pass: %s", async (_, killed) => {
  expect(await runWith([killed, killed, killed, PASSED])).toEqual({ result: PASSED, workers: 4 });
});

test("a program that is killed every time has failed", async () => {
  expect(await runWith([KILLED, KILLED, KILLED, KILLED, PASSED])).toEqual({ result: KILLED, workers: 4 });
});

test("a fault is reported when it comes again", async () => {
  expect(await runWith([FAULT, FAULT, PASSED])).toEqual({ result: FAULT, workers: 2 });
});
