// The statements are LiveCodeBench's, but the tests are only their examples and those that publishers' logs show.

import { expect, test } from "vitest";
import { evaluateCode } from "../../src/index.js";
import { FULL_CONFORMANCE, outFile, outsideData, readJsonLines } from "../support/files.js";
import { rowsFile } from "../support/problems.js";
import { queueFor, rowsOf } from "../support/queue.js";

const problems = outsideData("benchmarks", "older", "livecodebench-stand-in.jsonl.gz");

interface Row {
  task_id: string;
  reply: string;
  passed: boolean;
}

/** One in `step`, without those that need NumPy. */
const published = (model: string, step: number) =>
  readJsonLines<Row>(outsideData("samples", `livecodebench-${model}.jsonl.gz`)).filter(
    ({ reply }, index) => index % step === 0 && !reply.includes("numpy"),
  );

test.each([
  // These work in a thread, whose output the official grader does not wait for.
  ["o1-mini", ["abc368_f", "abc382_c"]],
  // The official grader's `readlines` gives an empty line at the end.
  ["qwen2.5-7b", ["abc344_b"]],
])("the verdicts on %s's replies are the publisher's, but for right programs that it fails", async (model, right) => {
  const [rows, out] = [published(model, FULL_CONFORMANCE ? 1 : 9), outFile()];
  await evaluateCode({ benchmark: "livecodebench", problems, samples: rowsFile(rows), out });
  expect(readJsonLines<Row>(out).map(({ task_id, passed }) => [task_id, passed])).toEqual(
    rows.map(({ task_id, passed }) => [task_id, passed || right.includes(task_id)]),
  );
});

test("a queue's workers, which have no files, give the same rows", async (context) => {
  const queue = await queueFor(context);
  await queue.startWorker();
  const command = ["code", "livecodebench", "--problems", problems, "--samples", rowsFile(published("qwen2.5-7b", 50))];
  expect(await rowsOf([...command, "--queue", queue.url])).toEqual(await rowsOf(command));
});
