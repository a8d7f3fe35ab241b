import { basename } from "node:path";
import { groupBy, mean, tally } from "../../core/collections.js";
import { comparableText, counted, someOf } from "../../core/wording.js";
import type { Description } from "../../report/description.js";
import { type MetricDefinition, metricValue, trialValue } from "../../report/metrics.js";
import type { Run } from "../../store/run.js";
import { describeAnswers } from "../answers/figures.js";
import { embeddingCaveat } from "../corpus/retriever.js";
import { conversationKey, type QaCase } from "./cases.js";
import { answerFindings, breakdown, diagnosisFindings, type Findings } from "./findings.js";
import { qaMetrics } from "./metrics.js";
import { DEPTH, type LeftOut, whyLeftOut } from "./recall.js";
import { outcomeOf } from "./rows.js";
import type { QaShape } from "./shape.js";
import { surveyOutputs } from "./survey.js";
import { callsUserSystem, systemName } from "./systems/all.js";
import { streamTimes } from "./timing.js";

const searches = ({ system, search }: QaShape["settings"]) =>
  search !== undefined && (!system || system.kind === "model");

function titleOf({ header: { settings, facts }, cases }: Run<QaShape>): string {
  return [
    `${basename(settings.set)} (${counted(cases.size, "question")})`,
    ...(settings.system ? [systemName(settings.system)] : []),
    ...(searches(settings) ? [`${settings.search} search of ${counted(facts.passages ?? 0, "passage")}`] : []),
  ].join(", ");
}

function retrievalFindings(run: Run<QaShape>, mrr: MetricDefinition, idsOf: (reason: LeftOut) => string[]): Findings {
  const { settings, facts } = run.header;
  const measured = run.trials.some(
    (trial) => !mrr.leftOut?.(trial.caseId) && metricValue(trial, "mrr", mrr) !== undefined,
  );
  function leftOut(reason: LeftOut, why: string, named = false): string[] {
    const ids = idsOf(reason);
    if (ids.length === 0 || !(measured || reason === "stale")) return [];
    const subject = reason === "stale" ? "The figures leave" : "Recall leaves";
    return [`${subject} out ${counted(ids.length, "question")} ${why}${named ? `: ${someOf(ids)}` : ""}.`];
  }
  const skipped = (facts.skipped ?? []).map(({ source }) => source);
  const models = [settings.embeddings, settings.reranker].filter(Boolean).join(", ");
  return {
    warnings: [
      ...leftOut("stale", "whose evidence is not in the documents (stale)", true),
      ...leftOut("no evidence", "with no evidence", true),
      ...(skipped.length > 0
        ? [`The search left out ${counted(skipped.length, "skipped file")}: ${someOf(skipped, 5)}.`]
        : []),
    ],
    notes: [
      ...(models && searches(settings) ? [`Retrieval used ${models}.`] : []),
      ...leftOut("unanswerable", "that the documents cannot answer"),
      ...leftOut("summary", "of the type summary, which uses no retrieval"),
      ...(measured ? [`mrr looks at the first ${DEPTH} passages.`] : []),
      ...(!measured && idsOf("no evidence").length > 0 ? ["Recall needs evidence, which the set does not give."] : []),
    ],
  };
}

const namesWarning = (name: string) =>
  `The passages are file names or ids, such as "${name.slice(0, 80)}", so the metrics that need passages have no figure. Have the system give each passage's text.`;

export function describeQa(run: Run<QaShape>): Description {
  const { settings, facts } = run.header;
  const { system, scoring, rescored } = settings;
  const byReason = groupBy(run.cases.values(), ({ expected }) => whyLeftOut(expected));
  const idsOf = (reason: LeftOut) => (byReason.get(reason) ?? []).map(({ id }) => id);
  const stale = new Set(idsOf("stale"));
  const trials = run.trials.filter(({ caseId }) => !stale.has(caseId));
  const survey = surveyOutputs(run);
  const metrics = qaMetrics(run, survey);

  const authors = system?.kind === "model" && system.model ? [system.model.name] : [];
  const answers = scoring && describeAnswers(trials, scoring, facts, authors);
  const textMetrics = Object.keys(answers?.metrics ?? {});
  const chances = trials.flatMap((trial) => trialValue(trial, "accuracy-floor") ?? []);
  const lead = ["judge", "rouge-l", ...textMetrics].find((name) => textMetrics.includes(name)) ?? "judge";
  const shown = scoring ? ["accuracy", lead, "abstention", "recall@5"] : ["recall@1", "recall@5", "mrr"];
  const columns = Object.fromEntries(shown.map((name) => [name, metrics[name] ?? {}]));

  const findings: Findings[] = [
    breakdown(run, "type", columns),
    breakdown(run, "document", columns),
    ...(answers ? [diagnosisFindings(run, trials), answerFindings(run, trials, metrics, survey), answers] : []),
    { notes: chances.length > 0 ? ["The floor of accuracy is chance."] : [] },
    { warnings: survey.nameGivenAsPassage ? [namesWarning(survey.nameGivenAsPassage)] : [] },
    retrievalFindings(run, metrics.mrr ?? {}, idsOf),
    streamTimes(run),
    { notes: rescored ? [`The outputs are those of run ${rescored}.`] : [] },
  ];
  return {
    title: titleOf(run),
    metrics,
    instruments: answers?.instruments,
    conditions: { ...answers?.conditions, documents: facts.corpusDigest?.slice(0, 12) },
    identify: ({ input, expected }: QaCase) => ({
      asked: [...conversationKey(input), input.question, ...(input.options ?? []).toSorted()].map(comparableText),
      key: expected.answers.map(comparableText).sort(),
    }),
    caveats: [
      ...(callsUserSystem(system) && !rescored
        ? [`Your system would be asked ${counted(run.cases.size, "question")}.`]
        : []),
      ...embeddingCaveat(settings),
    ],
    floors: { ...answers?.floors, ...(chances.length > 0 && { accuracy: mean(chances) }) },
    counts: {
      scored: trials.filter(({ scored }) => scored).length,
      ...(facts.documents !== undefined && { documents: facts.documents, passages: facts.passages ?? 0 }),
      unanswerable: idsOf("unanswerable").length,
      withoutEvidence: idsOf("no evidence").length,
      stale: stale.size,
      ...answers?.counts,
    },
    outcomes: tally(
      run.trials.flatMap((trial) => (trial.scored && (stale.has(trial.caseId) ? "stale" : outcomeOf(trial))) || []),
    ),
    tables: Object.assign({}, ...findings.map(({ tables }) => tables)),
    warnings: findings.flatMap(({ warnings = [] }) => warnings),
    notes: findings.flatMap(({ notes = [] }) => notes),
  };
}
