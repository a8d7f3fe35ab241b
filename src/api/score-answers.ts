// Scoring answers against references, from the options to the summary, for every kind of run that does it.

import { mean, sum } from "../core/collections.js";
import { usageError } from "../core/errors.js";
import type { Model, ModelSource } from "../core/model.js";
import type { Observer } from "../core/progress.js";
import type { Trial } from "../core/task.js";
import { counted } from "../core/wording.js";
import { trialValue } from "../report/metrics.js";
import type { Description } from "../report/summary.js";
import { ANSWER_METRICS, type AnswerMetric, type AnswerTools, floorName } from "../scorers/answer.js";
import { evenSample, languageOf } from "../text/language.js";
import { chineseScriptOf } from "../text/script.js";
import { type CallOptions, openRunModel, reopenModel, type StoredModel, storedModel } from "./model-options.js";
import { COUNT, checkChoice, checkNumber } from "./options.js";

export interface AnswerOptions extends CallOptions {
  /** Of rouge-1, rouge-2, rouge-l, rouge-lsum, exact-match, f1, bertscore and judge. */
  metrics?: readonly string[];
  /** Naming one adds the metric `judge`. */
  judge?: ModelSource;
  /** ROUGE compares the stems of English words. */
  stem?: boolean;
  /** The references' language, such as `zh`. By default it is found from them. */
  language?: string;
  /** `hf:NAME`. This option and the next three each add the metric `bertscore`. */
  bertscoreModel?: string;
  bertscoreLayer?: number;
  bertscoreIdf?: boolean;
  /** Adds `bertscore-rescaled` beside the raw score. */
  bertscoreRescale?: boolean;
}

/** The options as a run stores them. */
export interface AnswerSettings extends Omit<AnswerOptions, "metrics" | "judge"> {
  metrics: AnswerMetric[];
}

/** What opening the scorers found out. */
export interface AnswerFacts extends Pick<AnswerTools, "script"> {
  judge?: StoredModel;
  bertscore?: { model: string; layer: number; language: string };
}

const plain = (name: string) => name.toLowerCase().replace(/[\s_-]+/g, "");

const METRIC_NAMES = new Map<string, AnswerMetric>([
  ...ANSWER_METRICS.map((metric) => [plain(metric), metric] as const),
  ["rouge", "rouge-l"],
  ["em", "exact-match"],
  ["tokenf1", "f1"],
  ["bert", "bertscore"],
  ["llmscore", "judge"],
]);

export const metricNamed = (written: string): string => METRIC_NAMES.get(plain(written)) ?? written.toLowerCase();

/** BERTScore makes its batches from the trials that are waiting for it. */
const BERTSCORE_TRIALS = 256;

/** Checks the options. `defaults` are the metrics where none is named, and `further` the caller's own. */
export function answerSettings(
  options: AnswerOptions,
  defaults: readonly AnswerMetric[],
  further: readonly string[] = [],
): AnswerSettings {
  const { judge, stem, language, concurrency, cache, device } = options;
  const { bertscoreModel, bertscoreLayer, bertscoreIdf, bertscoreRescale } = options;
  checkNumber("--concurrency", concurrency, COUNT);
  checkNumber("--bertscore-layer", bertscoreLayer, { whole: true, min: 0 });
  const metrics = new Set<AnswerMetric>();
  const named = (options.metrics ?? defaults).map(metricNamed);
  for (const name of named) {
    checkChoice("--metrics", name, [...ANSWER_METRICS, ...further]);
    if (!further.includes(name)) metrics.add(name as AnswerMetric);
  }
  if (bertscoreModel || bertscoreLayer !== undefined || bertscoreIdf || bertscoreRescale) metrics.add("bertscore");
  if (judge !== undefined) metrics.add("judge");
  else if (metrics.has("judge")) throw usageError("The metric judge needs a model. Name one with --judge.");
  if (metrics.size + named.length === 0)
    throw usageError(`--metrics names no metric. There are: ${ANSWER_METRICS.join(", ")}.`);
  return {
    metrics: [...metrics],
    ...{ stem, language, concurrency, cache, device },
    ...{ bertscoreModel, bertscoreLayer, bertscoreIdf, bertscoreRescale },
  };
}

/** The options for scoring a run again: the `given` ones, and for the rest the run's own. */
export function rescoringOptions(
  earlier: Omit<AnswerOptions, "judge">,
  earlierJudge: StoredModel | undefined,
  given: AnswerOptions,
): AnswerOptions {
  const { metrics, stem, language, concurrency, device } = earlier;
  const keeps = (metric: AnswerMetric) => given.metrics?.map(metricNamed).includes(metric) ?? true;
  const { bertscoreModel, bertscoreLayer, bertscoreIdf, bertscoreRescale } = keeps("bertscore") ? earlier : given;
  if (given.judge === undefined && earlierJudge && !earlierJudge.byName) {
    throw usageError(`This run's judge (${earlierJudge.name}) was an object or a function. Give a judge again.`);
  }
  return {
    ...{ metrics, stem, language, concurrency, device, judge: earlierJudge?.name },
    // A layer is chosen for its model.
    ...{
      bertscoreModel,
      bertscoreLayer: given.bertscoreModel ? undefined : bertscoreLayer,
      bertscoreIdf,
      bertscoreRescale,
    },
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  };
}

/** Articles are dropped from ASCII text whatever its language, as SQuAD's own script would. */
const isEnglish = (references: readonly string[], language?: string) =>
  language
    ? /^en\b/i.test(language)
    : !references.some((text) => /[^\0-\x7f]/.test(text)) || languageOf(references) === "en";

interface GivenTools {
  judge?: ModelSource;
  /** The judge, where the caller has it open already and will close it. */
  openJudge?: Model;
  /** The answers are still to come, so BERTScore's weights can load meanwhile. */
  defers?: boolean;
  /** BERTScore costs no call, so it is not loaded. */
  dryRun?: boolean;
  concurrency?: number;
  observer?: Observer;
}

export interface OpenAnswerTools extends AnswerTools {
  facts: AnswerFacts;
  /** How many trials to score at once. */
  concurrency: number;
  close(): Promise<void>;
}

/**
 * Opens the models for `answerScorers`. `references` are those of the whole set. `given` are the caller's options,
 * and `earlier` the stored facts of a run that is being resumed.
 */
export async function openAnswerTools(
  settings: AnswerSettings,
  references: readonly string[],
  given: GivenTools,
  earlier?: AnswerFacts,
): Promise<OpenAnswerTools> {
  const { metrics, stem, language, concurrency, cache, device } = settings;
  const { observer, judge: source } = given;
  // Picked one by one: the settings may be stored together with those of the model under test.
  const calls: CallOptions = { concurrency, cache, device };
  const wants = (metric: AnswerMetric) => metrics.includes(metric);
  const english = (wants("exact-match") || wants("f1")) && isEnglish(references, language);
  const script = chineseScriptOf(evenSample(references));

  async function openJudge() {
    if (earlier?.judge) return reopenModel(earlier.judge, { ...given, source }, "judge");
    return source === undefined || !wants("judge") ? undefined : openRunModel(source, calls, observer);
  }

  async function openEncoder() {
    const open = given.defers
      ? (await import("../scorers/bertscore-deferred.js")).deferBertScore
      : (await import("../scorers/bertscore.js")).openBertScore;
    const { bertscoreModel: model, bertscoreLayer: layer, bertscoreIdf: idf, bertscoreRescale: rescale } = settings;
    return open({ references, model, layer, language, idf, rescale, device, observer });
  }

  // The judge first: a missing key should not come to light after a long download.
  const ownJudge = given.openJudge ? undefined : await openJudge();
  const judge = given.openJudge ?? (ownJudge && (await import("../models/halting.js")).withHalting(ownJudge));
  try {
    const bertScore = wants("bertscore") && !given.dryRun ? await openEncoder() : undefined;
    const bertscore = bertScore && { model: bertScore.model, layer: bertScore.layer, language: bertScore.language };
    return {
      ...{ metrics, stem, english, script, judge, bertScore },
      facts: { script, judge: judge && source ? storedModel(source, judge, calls) : earlier?.judge, bertscore },
      concurrency: (bertScore ? BERTSCORE_TRIALS : 0) + (judge ? (judge.concurrency ?? 8) : 1),
      async close() {
        await Promise.all([ownJudge?.close?.(), bertScore?.close()]);
      },
    };
  } catch (error) {
    await ownJudge?.close?.();
    throw error;
  }
}

/** The names under which the summary and the rows show figures. */
export const shownMetrics = ({ metrics, bertscoreRescale }: AnswerSettings): string[] =>
  metrics.flatMap((metric) => (metric === "bertscore" && bertscoreRescale ? [metric, "bertscore-rescaled"] : metric));

/** A trial's part of an `--out` row. What it has no score for is there as undefined, to cover a stale column. */
export function answerColumns(trial: Trial, settings: AnswerSettings): Record<string, unknown> {
  const parts = settings.metrics.includes("bertscore") ? ["bertscore-precision", "bertscore-recall"] : [];
  const columns: Record<string, unknown> = {};
  for (const name of [...shownMetrics(settings), ...parts]) columns[name] = trialValue(trial, name);
  if (settings.metrics.includes("judge")) {
    columns["judge-verdict"] = trial.scores.judge?.detail?.verdict;
    columns["judge-reason"] = trial.scores.judge?.detail?.reason;
  }
  return columns;
}

/** Without its provider, address or owner: one model is served under many of those. */
const bareName = (model: string) =>
  model.toLowerCase().replace(/^(?:.*[@/]|(?:openai|azure|anthropic|gemini|ollama|hf):)/, "");

const SCRIPT_NAMES = { traditional: ["Traditional", "Simplified"], simplified: ["Simplified", "Traditional"] };

export type AnswerDescription = Required<
  Pick<Description, "metrics" | "floors" | "instruments" | "counts" | "warnings" | "notes">
>;

/** The answer scorers' part of a summary. `authors` are the names of the models that wrote the answers. */
export function describeAnswers(
  trials: readonly Trial[],
  settings: AnswerSettings,
  facts: AnswerFacts,
  authors: readonly string[] = [],
): AnswerDescription {
  const { script, bertscore } = facts;
  const valuesOf = (name: string) =>
    trials.map((trial) => trialValue(trial, name)).filter((value) => value !== undefined);
  const description: AnswerDescription = {
    metrics: {},
    floors: {},
    instruments: {},
    counts: {},
    warnings: [],
    notes: [],
  };
  const { metrics, floors, instruments, counts, warnings, notes } = description;
  for (const name of shownMetrics(settings)) {
    metrics[name] = {};
    const mismatched = valuesOf(floorName(name));
    if (mismatched.length > 0) floors[name] = mean(mismatched);
  }
  if (Object.keys(floors).length > 0) notes.push("The floor is what the answers score against other rows' references.");
  if (bertscore) {
    const { model, layer, language } = bertscore;
    const idf = settings.bertscoreIdf ? ", with idf" : "";
    notes.push(`BERTScore: ${model}, layer ${layer}, language ${language}${idf}.`);
    instruments.bertscore = instruments["bertscore-rescaled"] = `${model}, layer ${layer}${idf}`;
  }
  const judge = facts.judge?.name;
  if (judge) {
    notes.push(`Judge: ${judge}.`);
    instruments.judge = instruments.faithfulness = bareName(judge);
  }
  // Two functions without names need not be the same one.
  if (judge && judge !== "function" && authors.some((author) => bareName(author) === bareName(judge))) {
    warnings.push(`The model judged itself (${judge}), which tends to flatter it. Name another with --judge.`);
  }
  const scripts = script ? valuesOf("other-script") : [];
  if (script && scripts.length > 0) {
    const [own, other] = SCRIPT_NAMES[script];
    counts.chinese = scripts.length;
    counts.otherScript = sum(scripts);
    (counts.otherScript > 0 ? warnings : notes).push(
      `${Number((100 * mean(scripts)).toFixed(1))}% in ${other} Chinese: ${counts.otherScript} of ` +
        `${counted(scripts.length, "answer")} whose script shows. The references are ${own}.`,
    );
  }
  return description;
}
