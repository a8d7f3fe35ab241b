// Which questions each metric of a `qa` run measures, and what counts as the system's miss.

import type { Trial } from "../../core/task.js";
import { comparableText } from "../../core/wording.js";
import { type MetricDefinition, type MetricDefinitions, trialValue } from "../../report/metrics.js";
import { type Judged, METRICS, metricsIn, needing } from "../../scorers/metrics.js";
import type { Run } from "../../store/run.js";
import { answerMetrics } from "../answers/figures.js";
import type { QaCase } from "./cases.js";
import { isStale, RECALL_METRICS, whyLeftOut } from "./recall.js";
import { isInScope, isKnownAnswerable, WRONGLY_REFUSED } from "./scorers.js";
import type { QaShape } from "./shape.js";
import { surveyOutputs } from "./survey.js";
import { refusalMetric } from "./undecided.js";

export function qaMetrics(run: Run<QaShape>, survey = surveyOutputs(run)): MetricDefinitions {
  const { scoring } = run.header.settings;
  const { withoutPassages, withoutContext, empty, hidesPassages } = survey;
  const caseOf = (caseId: string) => run.caseOf({ caseId });
  // A system that follows the changed documents would be marked wrong on a stale question.
  const measuring = (applies: (asked: QaCase) => unknown, definition: MetricDefinition): MetricDefinition => ({
    ...definition,
    leftOut(caseId) {
      const asked = caseOf(caseId);
      if (!applies(asked)) return "inapplicable";
      return isStale(asked.expected) ? "stale" : undefined;
    },
  });

  const recall = measuring(({ id, expected }) => !hidesPassages(id) && (!whyLeftOut(expected) || isStale(expected)), {
    scorer: "retrieval",
    isMiss: (trial) => withoutPassages.has(trial),
    markedAgainst: (caseId) => caseOf(caseId).expected.evidence.map(({ quote }) => comparableText(quote)),
  });
  // A run from before a retrieval metric was added has no values of it, and its misses alone would make a figure.
  const ranked = run.trials.map(({ scores }) => scores.retrieval).find((score) => score?.detail?.ranks)?.values;
  const held = RECALL_METRICS.filter((name) => !ranked || name in ranked);
  const retrieval = Object.fromEntries(held.map((name) => [name, { ...METRICS[name], ...recall }]));
  if (!scoring) return retrieval;

  const isKeyed = ({ input, expected }: QaCase) =>
    input.options && (expected.type !== "irrelevant" || expected.decliningOption === expected.rightOption);
  const inScope = (metric: Pick<Judged, "scope">) => (asked: QaCase) => isInScope(asked.input, asked.expected, metric);
  const text = Object.entries(answerMetrics(scoring)).map(([name, metric]) => [
    name,
    measuring(inScope(metric), metric),
  ]);
  // No passage supports an answer that was made from none. One that declines claims nothing.
  const lacksGrounds = (trial: Trial) =>
    empty.has(trial) ||
    (withoutContext.has(trial) &&
      !run.caseOf(trial).input.summarize &&
      trial.scores.stance?.detail?.declined === false);
  const isUncited = ({ scores }: Trial) =>
    scores.citations?.detail?.uncited === true && scores.stance?.detail?.declined !== true;
  const isMissedWithout = {
    passages: (trial: Trial) => withoutContext.has(trial),
    "an answer from passages": lacksGrounds,
    "a citation": (trial: Trial) => lacksGrounds(trial) || isUncited(trial),
  };
  const isGiven = (name: string) => run.trials.some((trial) => trialValue(trial, name) !== undefined);
  const ofPassages = needing(metricsIn(scoring), "judge and passages").map(([name, metric]) => [
    name,
    measuring((asked) => inScope(metric)(asked) && (asked.input.summarize || !hidesPassages(asked.id)), {
      ...metric,
      scorer: name,
      isMiss:
        metric.missedWithout && (!metric.optional || isGiven(name)) ? isMissedWithout[metric.missedWithout] : undefined,
    }),
  ]);
  return {
    accuracy: measuring(isKeyed, { ...METRICS.accuracy, scorer: "stance" }),
    ...Object.fromEntries([...text, ...ofPassages]),
    abstention: measuring(({ expected }) => expected.type === "irrelevant", refusalMetric(run.trials, "abstention")),
    [WRONGLY_REFUSED]: measuring(
      ({ input, expected }) => isKnownAnswerable(input, expected),
      refusalMetric(run.trials, WRONGLY_REFUSED, empty),
    ),
    ...retrieval,
  };
}
