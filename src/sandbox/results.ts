import { fault } from "../core/errors.js";
import { type Execution, inMegabytes, type Job, LIMITS, type Outcome } from "./sandbox.js";

const EXCEEDED = {
  cpu: { outcome: "timeout" },
  idle: { outcome: "timeout", message: "it slept or waited for too long" },
  memory: { outcome: "memory", message: `it used over ${inMegabytes(LIMITS.memoryBytes)} of memory` },
  threads: { outcome: "resource limit", message: `it started over ${LIMITS.threads} threads` },
  disk: {
    outcome: "resource limit",
    message: `it wrote over ${inMegabytes(LIMITS.diskBytes)} or ${LIMITS.files} files`,
  },
} satisfies Record<string, Execution>;

/** How assets/python/worker.py says that a job ended. */
export type WorkerResult =
  | { passed: true }
  | { failed: [outcome: string, error: string, testLine: string, missingModule: string, message: string] }
  | { exceeded: keyof typeof EXCEEDED }
  | { exitStatus: number }
  | { signal: number }
  | { fault: string };

// A sample can write a failure report of its own, so one is believed only as far as it says that the sample failed.
const REPORTED_OUTCOMES: readonly Outcome[] = ["wrong answer", "exception", "syntax error", "memory"];
const MAX_TEST_CHARACTERS = 500;

export function executionOf(result: WorkerResult, job: Job): Execution {
  if ("passed" in result) return { outcome: "passed" };
  if ("fault" in result) throw fault(`The sandbox failed: ${result.fault}.`);
  if ("exceeded" in result) return EXCEEDED[result.exceeded];
  if ("failed" in result) {
    const [reported, error, testLine, missingModule, message] = result.failed;
    return {
      outcome: REPORTED_OUTCOMES.find((outcome) => outcome === reported) ?? "exception",
      error,
      message,
      failedTest: job.tests
        .split(/\r\n?|\n/)
        [Number(testLine) - 1]?.trim()
        .slice(0, MAX_TEST_CHARACTERS),
      missingModule: missingModule || undefined,
    };
  }
  const how = "signal" in result ? `was ended by signal ${result.signal}` : `exited with status ${result.exitStatus}`;
  return { outcome: "exception", message: `the program ${how} before its tests ended` };
}
