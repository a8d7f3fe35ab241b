import { groupBy, tally } from "../../core/collections.js";
import type { Case, Score, Trial } from "../../core/task.js";
import { counted, someOf } from "../../core/wording.js";
import { keepSpellings } from "../../files/json-numbers.js";
import type { Description } from "../../report/description.js";
import { estimateMetrics, type MetricDefinitions } from "../../report/metrics.js";
import type { Run } from "../../store/run.js";
import type { ProblemInput } from "./benchmark.js";
import { codeMetrics, isPassAtK } from "./metrics.js";
import { benchmarkNamed } from "./problems.js";
import { NOT_SCORED } from "./samples.js";
import { programIn } from "./scorer.js";
import type { CodeOutput, CodeShape, Expected } from "./stored.js";
import { detailOf, resultOf, testCounts } from "./test-score.js";

const CUT_OFF_SHARE_WORTH_A_WARNING = 0.05;

function titleOf({ header: { settings, facts }, cases, trials }: Run<CodeShape>): string {
  const tasks =
    cases.size < facts.taskCount ? `a subset: ${cases.size} of ${facts.taskCount} tasks` : counted(cases.size, "task");
  const sizes = [...groupBy(trials, ({ caseId }) => caseId).values()].map(({ length }) => length).sort((a, b) => a - b);
  const [fewest = 0, most = 0] = [sizes[0], sizes.at(-1)];
  const samples = `${fewest < most ? `${fewest} to ` : ""}${counted(most, "sample")} each`;
  return `${facts.title} (${tasks}), ${settings.model?.name ?? settings.samples}, ${samples}`;
}

function cutOffWarning({ header, trials }: Run<CodeShape>): string[] {
  const { model } = header.settings;
  // Imported outputs may be gigabytes, so their outcomes are counted instead.
  const replied = trials.filter((trial) => (model ? "output" in trial : trial.scored));
  const isCutOff = (trial: Trial<CodeOutput>) =>
    model ? trial.output?.finish === "length" : trial.scores.tests?.label === "cut off";
  const share = replied.filter(isCutOff).length / replied.length;
  if (!(share > CUT_OFF_SHARE_WORTH_A_WARNING)) return [];
  return [
    `${Math.round(100 * share)}% of the replies were cut off at the token limit. A higher ${model ? "--max-output-tokens" : "limit"} may raise the score.`,
  ];
}

function emptyBodiesWarning(run: Run<CodeShape>): string[] {
  const { promptStyle, stripPrompt } = run.header.settings.model ?? {};
  if (promptStyle !== "completion" || stripPrompt) return [];
  const replies = run.trials.flatMap((trial) => {
    const endsInsideBlock = /\n[ \t]+\S.*\n$/.test(run.caseOf(trial).input.prompt);
    return endsInsideBlock && trial.output && "reply" in trial.output ? trial.output.reply : [];
  });
  const empty = replies.filter((reply) => !/^\s*[ \t]\S/.test(reply)).length;
  if (2 * empty <= replies.length) return [];
  return [
    `${empty} of ${replies.length} completions left the function empty. The prompt's last line break can cause that, and this run kept it (--no-strip-prompt).`,
  ];
}

function forbiddenNote({ trials }: Run<CodeShape>): string[] {
  const tasks = trials.flatMap(({ caseId, scores }) => (scores.tests?.label === "forbidden" ? caseId : []));
  if (tasks.length === 0) return [];
  return [
    `The sandbox stopped ${counted(tasks.length, "sample")} from using the network, another process or a file outside its folder ` +
      `(${someOf([...new Set(tasks)], 3)}). Such a sample does not pass, though it may be right.`,
  ];
}

function sharedProcessNote({ trials }: Run<CodeShape>): string[] {
  const tasks = [
    ...new Set(trials.filter(({ scores }) => scores.tests?.detail?.sharedProcess).map(({ caseId }) => caseId)),
  ];
  if (tasks.length === 0) return [];
  return [
    `The tests of ${someOf(tasks)} ran in the sample's own process, as mocks and some modules need. A sample written to attack them could forge a pass.`,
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

/** Where they are all that is unscored, resuming the run would not help. */
function failedImports({ trials }: Run<CodeShape>): string | undefined {
  const unscored = trials.filter(({ scored }) => !scored);
  if (unscored.length === 0 || !unscored.every(({ output }) => output && "failure" in output)) return undefined;
  return `The file has no reply for ${unscored.length} of its ${trials.length} samples. Each figure says how many cases it is missing.`;
}

function errataWarning({ header, cases }: Run<CodeShape>): string[] {
  const kinds = Object.entries(benchmarkNamed(header.settings.benchmark).dataset.errata ?? {}).flatMap(
    ([fault, ids]) => {
      const here = ids.filter((id) => cases.has(id));
      return here.length > 0 ? `${here.join(", ")} (${fault})` : [];
    },
  );
  if (kinds.length === 0) return [];
  return [
    `By the benchmark's own errata, a right program can fail ${kinds.join("; ")}. They count, as in published figures.`,
  ];
}

/** A table for each of the problems' tags. */
function breakdowns(run: Run<CodeShape>, metrics: MetricDefinitions): Description["tables"] {
  const tags = new Set([...run.cases.values()].flatMap(({ tags }) => Object.keys(tags ?? {})));
  // The tasks that a samples file lacks belong to no row.
  const definitions = Object.fromEntries(Object.entries(metrics).map(([name, each]) => [name, { ...each, absent: 0 }]));
  const tables = [...tags].map((tag) => {
    const rows = [...groupBy(run.trials, (trial) => run.caseOf(trial).tags?.[tag] ?? "none")].map(([name, trials]) => {
      const tasks = new Set(trials.map(({ caseId }) => caseId)).size;
      return [name, { tasks, ...estimateMetrics(run, definitions, trials) }] as const;
    });
    const rank = (name: string) => ["easy", "medium", "hard"].indexOf(name);
    return [`By ${tag}`, Object.fromEntries(rows.sort(([a], [b]) => rank(a) - rank(b) || a.localeCompare(b, "en")))];
  });
  return tables.length > 0 ? Object.fromEntries(tables) : undefined;
}

export function describeCodeRun(run: Run<CodeShape>): Description {
  const { settings, facts } = run.header;
  const sampledGreedily = settings.model?.temperature === 0 && run.trials.length > run.cases.size;
  const metrics = codeMetrics(settings, facts);
  return {
    title: titleOf(run),
    metrics,
    tables: breakdowns(run, metrics),
    // A plus benchmark words some prompts anew, and its tasks are still the base benchmark's.
    identify: ({ id, input, expected }: Case<ProblemInput, Expected>) => ({
      asked: [id, input.entryPoint],
      // Its further inputs are known by their digest.
      key: [
        expected.reference.replaceAll("\r\n", "\n").trim(),
        (expected.details as { digest?: string } | undefined)?.digest,
      ],
    }),
    shortfall: failedImports(run),
    counts: { tasks: run.cases.size, excluded: Object.keys(facts.excluded).length },
    warnings: [
      ...cutOffWarning(run),
      ...emptyBodiesWarning(run),
      ...errataWarning(run),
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
      ...(facts.importNotes ?? []),
      ...missingModulesNote(run),
      ...sharedProcessNote(run),
      ...forbiddenNote(run),
      ...(facts.workers
        ? [`Tested through a queue by ${counted(facts.workers.length, "worker")}: ${someOf(facts.workers, 3)}.`]
        : []),
      ...(settings.sandbox ? [] : ["The samples ran without the sandbox."]),
    ],
  };
}

function fieldsOf({ caseId: task_id, output }: Trial<CodeOutput>, solution = ""): Record<string, unknown> {
  if (!output) return { task_id };
  if ("row" in output) return { ...output.row, solution };
  // human-eval needs a completion in every row, also where the reply held no code.
  const { reply, completion = solution === "" ? "" : undefined } = output;
  return { task_id, completion, reply, solution };
}

/** A run of an earlier release did not count its tests. */
function countsOf(score?: Score) {
  if (!score) return { tests_passed: null, tests_total: null };
  return detailOf(score).tests && testCounts(score);
}

/** human-eval's results layout. A trial that was not scored has `passed: null`, never `false`. */
export function* codeRows(run: Run<CodeShape>): Generator<Record<string, unknown>> {
  const { metrics = [] } = benchmarkNamed(run.header.settings.benchmark).tester;
  for (const trial of run.trials) {
    const { scores, fault } = trial;
    const result = scores.tests ? resultOf(scores.tests) : NOT_SCORED + (fault ? `: ${fault}` : "");
    const further = metrics.flatMap((metric) => {
      const value = scores.tests?.values[metric.value];
      return metric.field ? [[metric.field, value === undefined ? null : isPassAtK(metric) ? value === 1 : value]] : [];
    });
    const row = {
      ...fieldsOf(trial, programIn(run, trial)),
      result,
      ...Object.fromEntries(further),
      ...countsOf(scores.tests),
      passed: scores.tests ? scores.tests.values.passed === 1 : null,
    };
    yield keepSpellings(row, trial.output && "row" in trial.output ? trial.output.asWritten : undefined);
  }
}
