import { itemAt } from "../../core/collections.js";
import { fault, usageError } from "../../core/errors.js";
import type { Scorer } from "../../core/task.js";
import { estimateMetrics } from "../../report/metrics.js";
import { type Control, fillRun } from "../../run/loop.js";
import type { Outcome } from "../../sandbox/sandbox.js";
import { createRun } from "../../store/catalog.js";
import type { RunShape } from "../../store/run.js";
import { brokenTests } from "./broken-tests.js";
import { defectIn, findingsOf, refuseTasks } from "./controls.js";
import { stubFunction } from "./extract/prompt.js";
import { identifiers } from "./extract/statements.js";
import { passMetrics } from "./metrics.js";
import { checkTestOptions, type TestOptions } from "./options.js";
import { checkEnoughSamples } from "./plan.js";
import { withCodeResources } from "./resources.js";
import { resultOf, scoreOf, testCounts } from "./test-score.js";

export interface CodeEvalOptions extends TestOptions, Control {
  /** For each problem, its candidates: whole programs, prompt included. */
  predictions: readonly (readonly string[])[];
  /** For each problem, tests that run after a candidate. */
  references: readonly string[];
}

/** The snake-case names are those of Hugging Face's `code_eval`. */
export interface CandidateResult {
  task_id: number;
  completion_id: number;
  passed: boolean;
  /** "passed", "timed out", or "failed: " and the exception's message. */
  result: string;
  outcome: Outcome;
  tests_passed: number;
  tests_total: number;
}

export interface CodeEvalResult {
  passAtK: Record<`pass@${number}`, number>;
  /** In the shape of `predictions`. */
  results: CandidateResult[][];
}

interface Shape extends RunShape {
  expected: string;
  output: string;
}

const isTextList = (value: unknown): boolean => Array.isArray(value) && value.every((item) => typeof item === "string");

function checkShapes({ predictions, references }: CodeEvalOptions): void {
  if (!isTextList(references) || references.length === 0)
    throw usageError("references must be a list with the tests of each problem, as text.");
  if (!Array.isArray(predictions) || predictions.length !== references.length) {
    throw usageError(`predictions must hold one list of programs for each of the ${references.length} references.`);
  }
  const bad = predictions.findIndex((candidates) => !isTextList(candidates) || candidates.length === 0);
  if (bad >= 0) throw usageError(`predictions[${bad}] must be a list of one or more programs, as text.`);
}

/** No entry point is named, so the stub holds each function that a candidate defines and the tests mention. */
function stubFor(candidates: readonly string[], reference: string): string {
  const mentioned = new Set(identifiers(reference));
  const defined = new Set(candidates.flatMap((program) => program.match(/(?<=^def )[\p{L}_][\p{L}\p{N}_]*/gmu) ?? []));
  return [...defined]
    .filter((name) => mentioned.has(name))
    .map(stubFunction)
    .join("");
}

/** pass@k of programs that exist, in the manner of Hugging Face's `code_eval`. It stores no run. */
export async function codeEval(options: CodeEvalOptions): Promise<CodeEvalResult> {
  checkShapes(options);
  const ks = checkTestOptions(options);
  const { predictions, references } = options;
  const cases = references.map((expected, index) => ({ id: `problem ${index}`, input: null, expected }));
  const trials = cases.flatMap(({ id }, index) =>
    itemAt(predictions, index).map((output, sample) => ({ caseId: id, sample, output })),
  );
  checkEnoughSamples(trials, ks);

  return withCodeResources({ benchmark: "humaneval" }, options, async ({ benchmark, sandboxFor, own }) => {
    const { timeoutSeconds = benchmark.tester.timeoutSeconds } = options;
    const sandbox = await sandboxFor([]);
    const test = async (program: string, tests: string) =>
      scoreOf(await sandbox.run({ program, tests, timeoutSeconds, runAll: options.allTests ?? false }));
    const controls = cases.map(async ({ id, expected }, index) => {
      const stub = stubFor(itemAt(predictions, index), expected);
      const [stubScore, noCode] = await Promise.all([test(stub, expected), test("", expected)]);
      // With no prompt, any name in the tests may be the program's to define.
      const suspect = { tests: expected, asked: expected, stub, stubScore };
      const defect = defectIn({ stub: stubScore, noCode });
      return [id, defect ?? (stub ? await brokenTests(suspect, test) : undefined)] as const;
    });
    const { unsound, excluded } = findingsOf(await Promise.all(controls));
    refuseTasks("These references would give a false score.", unsound);
    refuseTasks("These references cannot run on this machine.", excluded);

    const run = own(createRun<Shape>({ kind: "code", settings: {}, facts: {}, cases, trials, transient: true }));
    const tests: Scorer<unknown, string, string> = {
      name: "tests",
      score: ({ output, expected }) => test(output, expected),
    };
    const stoppedBy = await fillRun(
      run,
      { scorers: [tests], concurrency: { score: sandbox.capacity }, stages: { score: "Testing" } },
      options,
    );
    if (stoppedBy !== undefined) throw stoppedBy;

    let position = 0;
    const results = predictions.map((candidates, task_id) =>
      candidates.map((_, completion_id): CandidateResult => {
        const { scores, fault: reason } = itemAt(run.trials, position++);
        if (!scores.tests) throw fault(`predictions[${task_id}][${completion_id}] could not be tested. ${reason}`);
        const outcome = scores.tests.label as Outcome;
        const verdict = { passed: outcome === "passed", result: resultOf(scores.tests), outcome };
        return { task_id, completion_id, ...verdict, ...testCounts(scores.tests) };
      }),
    );
    const estimates = Object.entries(estimateMetrics(run, passMetrics(ks, { name: "", value: "passed" })));
    return { passAtK: Object.fromEntries(estimates.map(([name, { value }]) => [name, value])), results };
  });
}
