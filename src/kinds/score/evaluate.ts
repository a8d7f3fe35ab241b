import { basename } from "node:path";
import { usageError } from "../../core/errors.js";
import { checkOptions } from "../../core/options.js";
import { spreadSample } from "../../core/random.js";
import type { Summary } from "../../core/summary.js";
import type { Case } from "../../core/task.js";
import { asSpelt } from "../../files/json-numbers.js";
import { type FileRecord, readRecords } from "../../files/records.js";
import { storableName } from "../../models/names.js";
import type { TaskOf } from "../../run/loop.js";
import { completeRun, type Own, withResources } from "../../runner/complete.js";
import { checkRunOptions } from "../../runner/run-options.js";
import { type RunState, startRun, stateOf } from "../../runner/start.js";
import {
  type AnswerPair,
  answerScorers,
  furtherJudgeScorers,
  gradedText,
  mismatchesFor,
} from "../../scorers/answer.js";
import { standInVerdict } from "../../scorers/judge-call.js";
import { metricNamed, metricsIn, referenceFree, wantsJudge } from "../../scorers/metrics.js";
import type { RunPlan } from "../../store/catalog.js";
import type { Run } from "../../store/run.js";
import { ANSWER_OPTIONS } from "../answers/options.js";
import { type AnswerSettings, answerSettings, labelsStillHolding, rescoringOptions } from "../answers/settings.js";
import { type GivenTools, openAnswerTools } from "../answers/tools.js";
import type { RescoreOptions, RunKind } from "../kind.js";
import { type Columns, findColumns, headerNames, pairOf } from "./columns.js";
import { SCORE_OPTIONS, type ScoreOptions } from "./options.js";
import { describeScores, type ScoreShape, scoreRows } from "./summary.js";

export interface ScoreResult extends Summary {
  /** What `out` gets: each row's own fields, and a number under each metric's name. */
  rows: Record<string, unknown>[];
}

type ScoreCase = Case<ScoreShape["input"], ScoreShape["expected"]>;
type ScoreTrial = Pick<ScoreShape, "input" | "expected" | "output">;

const DEFAULT_METRICS = ["rouge-l", "f1", "exact-match"];

/** `judge` comes with any judge, and passes over a row that has no reference. */
function needsNoReferences(settings: AnswerSettings): boolean {
  const metrics = metricsIn(settings);
  const free = referenceFree(metrics).length;
  return free > 0 && free === Object.keys(metrics).filter((name) => name !== "judge").length;
}

function checkColumnsFor(
  settings: AnswerSettings,
  { candidate, references, question, label }: Columns,
  source: string,
) {
  if (references.length === 0 && !needsNoReferences(settings))
    throw usageError(`${source} has no "reference" column, so only rubrics and answer-relevance can score it.`);
  if (question === undefined && settings.metrics.includes("answer-relevance"))
    throw usageError(
      `${source} has no "question" column, which answer-relevance needs. Name it with --question-column.`,
    );
  const taken = [candidate, ...references, question, label].find(
    (name) => name && Object.hasOwn(settings.rubrics ?? {}, name),
  );
  if (taken) throw usageError(`"${taken}" is a column of ${source}. Give the rubric another name.`);
}

async function recordsOf({ pairs, ...options }: ScoreOptions): Promise<FileRecord[]> {
  if (typeof pairs === "string") return readRecords(pairs, headerNames(options), options.encoding);
  if (!Array.isArray(pairs) || pairs.length === 0) throw usageError("pairs must be a file's path or a list of rows.");
  return pairs.map((row, index) => ({ fields: { ...row }, where: `pairs[${index}]` }));
}

/** The file's own ids where they tell the rows apart, or else the rows' numbers. */
function idsOf(records: readonly FileRecord[], column?: string): string[] {
  const own = column === undefined ? [] : records.map((record) => String(asSpelt(record).fields[column] ?? ""));
  return new Set(own).size === records.length && !own.includes("") ? own : records.map((_, index) => String(index + 1));
}

function planOf(all: readonly FileRecord[], columns: Columns, { limit, referenceSeparator }: ScoreOptions) {
  const [records, ids] = [spreadSample(all, limit), spreadSample(idsOf(all, columns.id), limit)];
  const pairs = records.map((record) => pairOf(asSpelt(record), columns, referenceSeparator));
  const mismatches = mismatchesFor(pairs);
  const firstToAsk = new Map<string, ScoreCase>();
  const cases = pairs.map(({ candidate, references, question, label }, index) => {
    // What can be put back from the case is not stored twice.
    const { fields, asWritten } = records[index] as FileRecord;
    let rest: Record<string, unknown> | undefined;
    for (const name in fields) {
      const value = fields[name];
      if (name === columns.candidate && value === candidate) continue;
      if (name === columns.question && value === question) continue;
      if (name === columns.references[0] && references.length === 1 && value === references[0]) continue;
      rest ??= {};
      rest[name] = value;
    }
    const added: ScoreCase = {
      id: ids[index] as string,
      input: { question, fields: rest, asWritten },
      expected: { references, label, mismatch: mismatches[index] },
    };
    // Answers to one question rise and fall together.
    const first = question ? firstToAsk.get(question) : undefined;
    if (first) first.cluster = added.cluster = first.id;
    else if (question) firstToAsk.set(question, added);
    return added;
  });
  const trials = pairs.map(({ candidate }, index) => ({ caseId: ids[index] as string, sample: 0, output: candidate }));
  return { cases, trials };
}

async function openScoreTask({ settings, facts, cases }: RunState<ScoreShape>, options: GivenTools, own: Own) {
  const references: string[] = [];
  for (const { expected } of cases) for (const reference of expected.references) references.push(reference);
  const tools = own(await openAnswerTools(settings, references, options, facts));
  const judgedOf = ({ input, expected, output }: ScoreTrial): AnswerPair => ({
    question: input.question,
    answer: output,
    references: expected.references,
    mismatch: expected.mismatch,
  });
  const scorers = answerScorers(tools, judgedOf, furtherJudgeScorers(tools, judgedOf));
  const task: TaskOf<ScoreShape> = {
    scorers,
    concurrency: { score: tools.concurrency },
    async rehearse({ output = "", ...sides }, replying) {
      const context = replying((request) => standInVerdict(request) ?? "");
      for (const scorer of scorers) await scorer.score({ ...sides, output }, context);
    },
  };
  return { task, facts: { ...facts, ...tools.facts } };
}

/** Scores the pairs as a stored run, and gives `result` the run while it is still open. */
export function scoreInto<Result>(
  options: ScoreOptions,
  result: (summary: Summary, run: Run<ScoreShape>) => Result,
): Promise<Result> {
  return withResources(async (own) => {
    checkOptions(SCORE_OPTIONS, options);
    const file = typeof options.pairs === "string" ? options.pairs : undefined;
    const asked = await answerSettings(options, DEFAULT_METRICS);
    const shared = await checkRunOptions(options, [file]);
    const records = await recordsOf(options);
    // Given only rubrics, the default metrics are measured where the file allows them.
    const metrics = asked.metrics.filter(
      (name) => options.metrics || !asked.rubrics || !DEFAULT_METRICS.includes(name),
    );
    const isReferenceFree =
      needsNoReferences({ ...asked, metrics }) && !options.metrics?.map(metricNamed).includes("judge");
    const columns = findColumns(records, file ?? "pairs", options, isReferenceFree);
    const scoring = columns.references.length > 0 ? asked : { ...asked, metrics };
    checkColumnsFor(scoring, columns, file ?? "pairs");
    const pairs = planOf(records, columns, options);
    if (!isReferenceFree && pairs.cases.every(({ expected }) => expected.references.length === 0)) {
      throw usageError(`${file ?? "pairs"}: every "${columns.references[0]}" is empty.`);
    }
    const model = options.model?.startsWith("remote:") ? storableName(options.model) : options.model;
    const settings = { ...scoring, file: file && basename(file), model, limit: options.limit };
    const plan: RunPlan<ScoreShape> = { ...shared, ...pairs, kind: "score", settings, facts: { columns } };
    const { run, task } = await startRun(plan, own, (state) => openScoreTask(state, options, own));
    return result(await completeRun(run, scoreKind, task, options), run);
  });
}

/** Scores answers that already exist against their references, as `fairmark score` does. */
export const scorePairs = (options: ScoreOptions): Promise<ScoreResult> =>
  scoreInto(options, (summary, run) => ({ ...summary, rows: [...scoreRows(run)] }));

export const scoreKind: RunKind<ScoreShape> = {
  describe: describeScores,
  rows: scoreRows,
  present: async (run) => (await import("./presenter.js")).scorePresenter(run),
  shownAnswer(run, { caseId, output = "" }) {
    const { input, expected } = run.caseOf({ caseId });
    return { question: input.question, references: expected.references, answer: gradedText(output) };
  },
  rescore: { takes: ANSWER_OPTIONS, start: (run, options) => rescorePairs(run, options) },
  resume: (run, options) =>
    withResources(async (own) => {
      const { task } = await openScoreTask(stateOf(run), options, own);
      return completeRun(run, scoreKind, task, options);
    }),
};

const rescorePairs = (run: Run<ScoreShape>, options: RescoreOptions): Promise<Summary> =>
  withResources(async (own) => {
    const { settings: earlier, facts, seed } = run.header;
    const asked = await rescoringOptions(earlier, wantsJudge(options) ? facts.judge : undefined, options);
    const settings = { ...earlier, ...(await answerSettings(asked, [])) };
    checkColumnsFor(settings, facts.columns, earlier.file ?? "pairs");
    const plan: RunPlan<ScoreShape> = {
      ...(await checkRunOptions(options, run.header.inputs)),
      kind: "score",
      seed,
      settings,
      facts: { ...facts, judge: undefined },
      labels: labelsStillHolding(run.header.labels, earlier, settings),
      cases: [...run.cases.values()],
      trials: run.trials,
    };
    const rescored = await startRun(plan, own, (state) => openScoreTask(state, asked, own));
    return completeRun(rescored.run, scoreKind, rescored.task, options);
  });
