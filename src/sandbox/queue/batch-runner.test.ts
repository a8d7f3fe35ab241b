import { expect, test } from "vitest";
import { sha256 } from "../../core/hash.js";
import type { Job } from "../sandbox.js";
import { batchRunner } from "./batch-runner.js";

const WRITER = JSON.stringify({ program: "p", tests: "t" });
const project = { name: "a", programPath: "src/A b.java", testsPath: "测试.java", others: {}, coverage: false };

async function send(changes: object) {
  const received: Job[] = [];
  const run = async (job: Job) => {
    received.push(job);
    return { outcome: "passed" as const };
  };
  const runBatch = batchRunner({ hget: async () => WRITER }, "run", { run, close: async () => {} });
  const [result] = await runBatch({ tests: ["t"], jobs: [{ program: "p", tests: 0, timeoutSeconds: 1, ...changes }] });
  return { result, received };
}

test("a job reaches the sandbox with its tests and its attachment, and nothing else that it holds", async () => {
  const file = { path: "elsewhere", access: "write" };
  const { received } = await send({ project, writer: sha256(WRITER), file, attachment: file, sandbox: false });
  const attachment = { digest: sha256(WRITER), writer: expect.any(Function) };
  expect(received).toEqual([{ program: "p", tests: "t", timeoutSeconds: 1, project, attachment }]);
});

test.each([
  { project: { ...project, programPath: "../A.java" } },
  { project: { ...project, testsPath: "/A.java" } },
  { project: { ...project, others: { "a/../../A.java": "" } } },
  { project: { ...project, others: { "-verbose": "" } } },
  { project: { ...project, programPath: "A.java\t-verbose" } },
  { preload: ["this"] },
  { limits: { memoryBytes: 2 ** 40 } },
  { language: "sh" },
  { tests: 1 },
  { writer: sha256("another text") },
])("%j is a fault, and does not run", async (changes) => {
  expect(await send(changes)).toEqual({ result: { fault: expect.any(String) }, received: [] });
});
