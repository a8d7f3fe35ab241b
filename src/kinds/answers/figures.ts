import { mean, sum } from "../../core/collections.js";
import type { Trial } from "../../core/task.js";
import { counted } from "../../core/wording.js";
import { bareName } from "../../models/names.js";
import type { Description } from "../../report/description.js";
import { type MetricDefinition, trialValue } from "../../report/metrics.js";
import { floorName } from "../../scorers/answer.js";
import { type Judged, metricsIn, needing, referenceFree } from "../../scorers/metrics.js";
import type { AnswerFacts, AnswerSettings } from "./settings.js";
import { countUnsupported } from "./support.js";

/** A judged metric has a scorer of its own name, so that a fault in it costs no other's score. */
export function answerMetrics(settings: AnswerSettings): Record<string, MetricDefinition & Pick<Judged, "scope">> {
  const metrics = needing(metricsIn(settings), "references", "encoder", "judge");
  return Object.fromEntries(
    metrics.map(([name, metric]) => [
      name,
      { ...metric, scorer: { references: "words", encoder: "bertscore", judge: name }[metric.needs] },
    ]),
  );
}

/** Gives a trial's part of an `--out` row. What it has no score for is there as undefined, to cover a stale column. */
export function answerColumns(settings: AnswerSettings): (trial: Trial) => Record<string, unknown> {
  const metrics = metricsIn(settings);
  const parts = needing(metrics, "encoder").length > 0 ? ["bertscore-precision", "bertscore-recall"] : [];
  const [names, judged] = [[...Object.keys(answerMetrics(settings)), ...parts], needing(metrics, "judge")];
  return (trial) => {
    const columns: Record<string, unknown> = {};
    for (const name of names) columns[name] = trialValue(trial, name);
    for (const [name] of judged) {
      columns[`${name}-verdict`] = trial.scores[name]?.detail?.verdict;
      columns[`${name}-reason`] = trial.scores[name]?.detail?.reason;
    }
    return columns;
  };
}

const SCRIPT_NAMES = { traditional: ["Traditional", "Simplified"], simplified: ["Simplified", "Traditional"] };

export type AnswerDescription = { metrics: ReturnType<typeof answerMetrics> } & Required<
  Pick<Description, "floors" | "instruments" | "conditions" | "counts" | "warnings" | "notes">
>;

/** The answer scorers' part of a summary. `authors` are the names of the models that wrote the answers. */
export function describeAnswers(
  trials: readonly Trial[],
  settings: AnswerSettings,
  facts: AnswerFacts,
  authors: readonly string[] = [],
): AnswerDescription {
  const { script, bertscore } = facts;
  const metrics = metricsIn(settings);
  const valuesOf = (name: string) =>
    trials.map((trial) => trialValue(trial, name)).filter((value) => value !== undefined);
  const support = countUnsupported(trials, metrics);
  const description: AnswerDescription = {
    metrics: answerMetrics(settings),
    floors: {},
    instruments: {},
    conditions: { judge: facts.judge, bertscore },
    counts: support.counts,
    warnings: [],
    notes: support.notes,
  };
  const { floors, instruments, counts, warnings, notes } = description;
  for (const name of Object.keys(description.metrics)) {
    const mismatched = valuesOf(floorName(name));
    if (mismatched.length > 0) floors[name] = mean(mismatched);
    if (name.startsWith("rouge")) instruments[name] = settings.stem ? "stems" : "whole words";
  }
  if (Object.keys(floors).length > 0) notes.push("The floor is what the answers score against other rows' references.");
  if (bertscore) {
    const { model, layer, language } = bertscore;
    const idf = settings.bertscoreIdf ? ", with idf" : "";
    notes.push(`BERTScore: ${model}, layer ${layer}, language ${language}${idf}.`);
    for (const [name] of needing(metrics, "encoder")) instruments[name] = `${model}, layer ${layer}${idf}`;
  }
  const judge = facts.judge?.name;
  if (judge) {
    notes.push(`Judge: ${judge}.`);
    const judgeName = bareName(judge).toLowerCase();
    for (const [name, { method }] of needing(metrics, "judge", "judge and passages"))
      instruments[name] = method ? `${judgeName} ${method}` : judgeName;
    // Two functions without names need not be the same one.
    if (judge !== "function" && authors.some((author) => bareName(author).toLowerCase() === judgeName)) {
      warnings.push(`The model judged itself (${judge}), which tends to flatter it. Name another with --judge.`);
    }
  }
  for (const [name, { comesWithJudge }] of referenceFree(metrics)) {
    if (
      !comesWithJudge &&
      trials.length > 0 &&
      trials.every(({ scores }) => scores[name]) &&
      valuesOf(name).length === 0
    )
      notes.push(`${name} applies to none of the answers, and cost no call.`);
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
