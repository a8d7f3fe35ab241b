import { checkChoice } from "../../core/checks.js";
import { definedFields } from "../../core/collections.js";
import { usageError } from "../../core/errors.js";
import { checkOptions, type SettingsOf, settingsOf } from "../../core/options.js";
import { nameToReopen } from "../../models/names.js";
import type { StoredModel } from "../../runner/model-options.js";
import { CALL_OPTIONS } from "../../runner/options.js";
import type { AnswerTools } from "../../scorers/answer.js";
import { ANSWER_METRICS, metricNamed, wantsJudge } from "../../scorers/metrics.js";
import type { Label } from "../../store/run.js";
import { ANSWER_OPTIONS, type AnswerOptions, BERTSCORE_OPTIONS } from "./options.js";
import { readRubrics } from "./rubrics.js";

const OPTIONS = { ...ANSWER_OPTIONS, ...CALL_OPTIONS };

/** The options as a run stores them. */
export interface AnswerSettings extends SettingsOf<typeof OPTIONS> {
  metrics: string[];
  /** Each text by its name. */
  rubrics?: Record<string, string>;
}

/** What opening the scorers found out. */
export interface AnswerFacts extends Pick<AnswerTools, "script"> {
  judge?: StoredModel;
  bertscore?: { model: string; layer: number; language: string };
}

/** Checks the options. `defaults` are the metrics where none is named, and `further` the caller's own. */
export async function answerSettings(
  options: AnswerOptions,
  defaults: readonly string[],
  further: readonly string[] = [],
): Promise<AnswerSettings> {
  checkOptions(OPTIONS, options);
  if (typeof options.metrics === "string") throw usageError(`metrics must be a list, such as ["${options.metrics}"].`);
  const metrics = new Set<string>();
  const rubrics = await readRubrics(options);
  const own = Object.keys(rubrics ?? {});
  const named = (options.metrics ?? defaults).filter((name) => !own.includes(name)).map(metricNamed);
  for (const name of named) {
    checkChoice("--metrics", name, [...ANSWER_METRICS, ...further, ...own]);
    if (!further.includes(name)) metrics.add(name);
  }
  if (Object.values(settingsOf(BERTSCORE_OPTIONS, options)).some((value) => value || value === 0))
    metrics.add("bertscore");
  if (options.judge !== undefined) metrics.add("judge");
  const judged = options.judge === undefined && (own[0] ?? named.find((name) => wantsJudge({ metrics: [name] })));
  if (judged) throw usageError(`The metric ${judged} needs a model. Name one with --judge.`);
  if (metrics.size + named.length === 0)
    throw usageError(`--metrics names no metric. There are: ${ANSWER_METRICS.join(", ")}.`);
  return { metrics: [...metrics], rubrics, ...settingsOf(OPTIONS, options) };
}

/** The options for scoring a run again: the `given` ones, and for the rest the run's own. */
export async function rescoringOptions(
  earlier: Omit<AnswerOptions, "judge" | "rubrics"> & Pick<AnswerSettings, "rubrics">,
  earlierJudge: StoredModel | undefined,
  given: AnswerOptions,
): Promise<AnswerOptions> {
  if (given.judge === undefined && earlierJudge && !earlierJudge.byName) {
    throw usageError(`This run's judge (${earlierJudge.name}) was an object or a function. Give a judge again.`);
  }
  const judge = given.judge ?? (earlierJudge && nameToReopen(earlierJudge.name, undefined, "judge"));
  const kept = { metrics: earlier.metrics, ...settingsOf(OPTIONS, { ...earlier, cache: undefined }) };
  // BERTScore's options would bring the metric back, and a layer is chosen for its model.
  const keepsBertScore = given.metrics?.map(metricNamed).includes("bertscore") ?? true;
  const dropped = keepsBertScore ? (given.bertscoreModel ? ["bertscoreLayer"] : []) : Object.keys(BERTSCORE_OPTIONS);
  const keptRubrics = Object.entries(earlier.rubrics ?? {}).filter(([name]) => given.metrics?.includes(name) ?? true);
  return {
    judge,
    ...Object.fromEntries(Object.entries(kept).filter(([name]) => !dropped.includes(name))),
    ...definedFields(given),
    rubrics: { ...Object.fromEntries(keptRubrics), ...(await readRubrics(given)) },
  };
}

/** People's labels hold for the same answers under any judge, but not under a reworded rubric. */
export const labelsStillHolding = (
  labels: Label[] | undefined,
  before?: Pick<AnswerSettings, "rubrics">,
  after?: Pick<AnswerSettings, "rubrics">,
) => labels?.filter(({ metric }) => before?.rubrics?.[metric] === after?.rubrics?.[metric]);
