import { stripVTControlCharacters } from "node:util";
import type { Score } from "../../core/task.js";
import type { Execution } from "../../sandbox/sandbox.js";

export function scoreOf({ outcome, ...detail }: Execution, further: Score["values"] = {}): Score {
  return { values: { passed: outcome === "passed" ? 1 : 0, ...further }, label: outcome, detail };
}

/** What the sandbox said of a failure. */
export const detailOf = (score?: Score): Omit<Execution, "outcome"> => score?.detail ?? {};

/** Tests that cannot be counted one by one are one test. */
export function testCounts(score: Score): { tests_passed: number; tests_total: number } {
  const { passed, total } = detailOf(score).tests ?? { passed: score.values.passed ?? 0, total: 1 };
  return { tests_passed: passed, tests_total: total };
}

/** human-eval's wording of a result. */
export function resultOf(score: Score): string {
  if (score.values.passed === 1) return "passed";
  return score.label === "timeout" ? "timed out" : `failed: ${detailOf(score).message ?? score.label}`;
}

const MAX_CAUSE_CHARACTERS = 200;

export function describeFailure(score: Score): string {
  const { error, message = "", failedTest } = detailOf(score);
  const lines = stripVTControlCharacters(message).trim().split("\n");
  // Some libraries, such as NLTK, frame a message with lines of stars.
  const headline = lines.find((line) => /[\p{L}\p{N}]/u.test(line)) ?? lines[0];
  const cause = [error ?? score.label, headline?.trim().slice(0, MAX_CAUSE_CHARACTERS)].filter(Boolean).join(": ");
  return failedTest ? `${cause}, at "${failedTest}"` : cause;
}
