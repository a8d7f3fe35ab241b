import type { Opening } from "../code/benchmark.js";
import type { ControlFindings } from "../code/controls.js";
import { type CodeOutput, type Expected, type Generation, resultOf } from "../code/task.js";
import { groupBy, sum, tally } from "../core/collections.js";
import type { Trial } from "../core/task.js";
import { counted, someOf } from "../core/wording.js";
import type { MetricDefinitions } from "../report/metrics.js";
import type { Description } from "../report/summary.js";
import { passAtK } from "../stats/pass-at-k.js";
import type { Run } from "../store/run.js";
import type { StoredModel } from "./model-options.js";

export interface CodeShape {
  settings: {
    /** The benchmark whose rules the problems follow. */
    benchmark: string;
    problems: string;
    samples?: string;
    model?: StoredModel & Generation;
    k: number[];
    timeoutSeconds: number;
    python: string;
    workers?: number;
    sandbox: boolean;
  };
  facts: ControlFindings & { title: string; taskCount: number };
  input: Opening;
  expected: Expected;
  output: CodeOutput;
}

const CUT_OFF_SHARE_WORTH_A_WARNING = 0.05;

/** A task that faults left with fewer than k scored samples has no pass@k. */
export function passMetrics(
  ks: readonly number[],
  excluded: ReadonlySet<string> = new Set(),
  prefix = "",
): MetricDefinitions {
  const definitions: MetricDefinitions = {};
  for (const k of ks) {
    definitions[`${prefix}pass@${k}`] = {
      value: "passed",
      reduce: (values, taskId) =>
        excluded.has(taskId) || values.length < k ? undefined : passAtK(values.length, sum(values), k),
    };
  }
  return definitions;
}

function titleOf({ header: { settings, facts }, cases, trials }: Run<CodeShape>): string {
  const tasks =
    cases.size < facts.taskCount ? `a subset: ${cases.size} of ${facts.taskCount} tasks` : counted(cases.size, "task");
  const sizes = [...groupBy(trials, ({ caseId }) => caseId).values()].map(({ length }) => length).sort((a, b) => a - b);
  const [fewest = 0, most = 0] = [sizes[0], sizes.at(-1)];
  const samples = `${fewest < most ? `${fewest} to ` : ""}${counted(most, "sample")} each`;
  return `${facts.title} (${tasks}), ${settings.model?.name ?? settings.samples}, ${samples}`;
}

function cutOffWarning(trials: readonly Trial<CodeOutput>[]): string[] {
  const finishes = trials.flatMap(({ output }) => (output && "finish" in output ? output.finish : []));
  const share = finishes.filter((finish) => finish === "length").length / finishes.length;
  if (!(share > CUT_OFF_SHARE_WORTH_A_WARNING)) return [];
  return [
    `${Math.round(100 * share)}% of the replies were cut off at the token limit. A higher --max-output-tokens may raise the score.`,
  ];
}

function missingModulesNote(run: Run<CodeShape>): string[] {
  const modules = Object.entries(
    tally(run.trials.flatMap(({ scores }) => (scores.tests?.detail?.missingModule as string | undefined) ?? [])),
  );
  if (modules.length === 0) return [];
  const names = someOf(modules.map(([name, count]) => `${name} (${count})`));
  return [
    `Samples could not import ${names}. To allow a package, install it for ${run.header.settings.python}, or choose --python.`,
  ];
}

export function describeCodeRun(run: Run<CodeShape>): Description {
  const { settings, facts } = run.header;
  const excluded = new Set(Object.keys(facts.excluded));
  const sampledGreedily = settings.model?.temperature === 0 && run.trials.length > run.cases.size;
  return {
    title: titleOf(run),
    metrics: {
      ...passMetrics(settings.k, excluded),
      ...(excluded.size > 0 ? passMetrics(settings.k, undefined, "all-") : {}),
    },
    counts: { tasks: run.cases.size, excluded: excluded.size },
    warnings: [
      ...cutOffWarning(run.trials),
      ...(sampledGreedily
        ? ["At temperature 0 a task's samples are all alike, so pass@k tells no more than pass@1."]
        : []),
      ...Object.entries(facts.unsound).map(([taskId, reason]) => `${taskId} proves nothing: ${reason}.`),
    ],
    notes: [
      ...Object.entries(facts.excluded).map(
        ([taskId, reason]) =>
          `${taskId} is left out, since its reference or its tests fail on this machine: ${reason}.`,
      ),
      ...missingModulesNote(run),
      ...(settings.sandbox ? [] : ["The samples ran without the sandbox."]),
    ],
  };
}

/** human-eval's results layout. A trial that has no verdict has `passed: null`, never `false`. */
export function* codeRows(run: Run<CodeShape>): Generator<Record<string, unknown>> {
  for (const { caseId, output, scores, fault } of run.trials) {
    const fields = !output
      ? { task_id: caseId }
      : "row" in output
        ? output.row
        : {
            task_id: caseId,
            completion: output.completion ?? "",
            reply: output.reply,
            solution: output.solution ?? "",
          };
    const result = scores.tests ? resultOf(scores.tests) : `not scored${fault ? `: ${fault}` : ""}`;
    yield { ...fields, result, passed: scores.tests ? scores.tests.values.passed === 1 : null };
  }
}
