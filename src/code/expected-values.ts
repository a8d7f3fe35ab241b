import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { fault } from "../core/errors.js";
import { digestOf, sha256 } from "../core/hash.js";
import type { Score } from "../core/task.js";
import { cachePath, packagePath } from "../files/places.js";
import type { Execution, Job, Sandbox } from "../sandbox/sandbox.js";
import type { Problem, Testing } from "./benchmark.js";

export type Suite = "base_input" | "plus_input";

export interface PlusDetails {
  /** The task's row as it stands in the file. JavaScript would round its large integers and turn 1.0 into 1. */
  line: string;
  digest: string;
  /** The whole program that gives the expected values. */
  solution: string;
  tolerance: number;
  inputCounts: Record<Suite, number>;
}

type PlusProblem = Problem<PlusDetails>;

const GIGABYTE = 2 ** 30;
/** EvalPlus's own. */
const SUITE_LIMITS = { seconds: 60, graceSeconds: 2, memoryBytes: 4 * GIGABYTE };
const RECORDING_SECONDS = 600;
const DRIVER = "plus_tests";
const UNREADABLE = "ExpectedValuesUnreadable";

let driverDigest: string | undefined;

/** JSON's strings and numbers are Python's too. */
const driverCall = (name: string, ...values: unknown[]) =>
  `__import__("${DRIVER}").${name}(__import__("builtins").globals(), ${values.map((value) => JSON.stringify(value)).join(", ")})`;

function pathOf({ details }: PlusProblem, suite: Suite, { sandbox }: Testing): string {
  driverDigest ??= sha256(readFileSync(packagePath("assets", "python", `${DRIVER}.py`)));
  return cachePath("expected", digestOf(details.digest, suite, sandbox.python.version, driverDigest));
}

function checkJob(
  program: string,
  { taskId, entryPoint, details }: PlusProblem,
  suite: Suite,
  path: string,
  leastSeconds: number,
): Job {
  const allowedSeconds = Math.min(
    Math.max(SUITE_LIMITS.seconds, leastSeconds),
    leastSeconds * details.inputCounts[suite],
  );
  return {
    program,
    tests: driverCall("check", taskId, entryPoint, details.tolerance, leastSeconds),
    timeoutSeconds: allowedSeconds + SUITE_LIMITS.graceSeconds,
    limits: { memoryBytes: SUITE_LIMITS.memoryBytes },
    preload: [DRIVER],
    attachment: { path, access: "read" },
  };
}

async function record(problem: PlusProblem, suite: Suite, path: string, { sandbox }: Testing): Promise<Execution> {
  // The size is noted last, so a file that was cut short or never finished is made again.
  const size = () =>
    stat(path).then(
      ({ size }) => `${size}`,
      () => "none",
    );
  if ((await readFile(`${path}.size`, "utf8").catch(() => "")) === (await size())) return { outcome: "passed" };
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  await mkdir(dirname(path), { recursive: true });
  try {
    const execution = await sandbox.run({
      program: problem.details.solution,
      tests: driverCall("record", problem.details.line, suite),
      timeoutSeconds: RECORDING_SECONDS,
      limits: { memoryBytes: SUITE_LIMITS.memoryBytes, diskBytes: 4 * GIGABYTE },
      preload: [DRIVER],
      attachment: { path: partial, access: "write" },
    });
    if (execution.error === "OSError") throw fault(`Cannot write ${partial}: ${execution.message}.`);
    if (execution.outcome !== "passed") return execution;
    await rename(partial, path);
    await writeFile(`${path}.size`, await size());
    return execution;
  } finally {
    await rm(partial, { force: true });
  }
}

const recordings = new WeakMap<Sandbox, Map<string, Promise<Execution>>>();

/** Runs a program on one suite, whose expected values are computed first if the cache lacks them. */
export async function checkSuite(
  program: string,
  problem: PlusProblem,
  suite: Suite,
  testing: Testing,
): Promise<Execution> {
  const path = pathOf(problem, suite, testing);
  const known = recordings.get(testing.sandbox) ?? new Map<string, Promise<Execution>>();
  const recording = known.get(path) ?? record(problem, suite, path, testing);
  recordings.set(testing.sandbox, known.set(path, recording));
  const { outcome, error } = await recording;
  if (outcome !== "passed")
    return { outcome: "exception", message: `the reference gives no expected values (${error ?? outcome})` };

  // The line of the tests is only the call of the driver, so it tells the user nothing.
  const job = checkJob(program, problem, suite, path, testing.timeoutSeconds);
  const { failedTest: _, ...execution } = await testing.sandbox.run(job);
  if (execution.error === UNREADABLE)
    throw fault(`The expected values of ${problem.taskId} cannot be read from ${path}.`);
  return execution;
}

/** Judging the references takes longer than judging most samples, so a pass is remembered beside the expected values. */
export async function referenceOnce(
  problem: PlusProblem,
  testing: Testing,
  judge: () => Promise<Score>,
): Promise<Score> {
  const marker = `${pathOf(problem, "plus_input", testing)}.passed-in-${testing.timeoutSeconds}s`;
  if (existsSync(marker)) return { values: { passed: 1 } };
  const score = await judge();
  if (score.values.passed) await writeFile(marker, "");
  return score;
}
