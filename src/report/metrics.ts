import { groupBy, mean } from "../core/collections.js";
import type { Estimate } from "../core/summary.js";
import type { Trial } from "../core/task.js";
import { estimateMean, type Observation } from "../stats/interval.js";
import type { Run } from "../store/run.js";

/** A metric is data: which of the scorers' values it reads, and how a case's samples become one number. */
export interface MetricDefinition {
  /** The name in `Score.values`. The default is the metric's own name. */
  value?: string;
  /** Each value whose name starts with `value` is reduced by itself and counts as a case would, clustered by case. */
  inParts?: boolean;
  lowerIsBetter?: boolean;
  /** The default is the mean. A case for which it gives nothing is left out. */
  reduce?(values: readonly number[], caseId: string): number | undefined;
}

export type MetricDefinitions = Record<string, MetricDefinition>;

export function trialValue(trial: Trial, name: string): number | undefined {
  for (const scorer in trial.scores) {
    const value = trial.scores[scorer]?.values[name];
    if (value !== undefined) return value;
  }
  return undefined;
}

/** The metric's value for each case that has one. */
export function caseValues(
  trials: readonly Trial[],
  name: string,
  { value = name, reduce = mean }: MetricDefinition = {},
): Map<string, number> {
  const byCase = new Map<string, number>();
  const valued = trials.filter((trial) => trialValue(trial, value) !== undefined);
  for (const [caseId, samples] of groupBy(valued, (trial) => trial.caseId)) {
    const reduced = reduce(
      samples.map((trial) => trialValue(trial, value) as number),
      caseId,
    );
    if (reduced !== undefined) byCase.set(caseId, reduced);
  }
  return byCase;
}

export function observationsOf(
  run: Run,
  trials: readonly Trial[],
  name: string,
  definition: MetricDefinition = {},
): (Observation & { caseId: string; part?: string })[] {
  if (!definition.inParts) {
    return Array.from(caseValues(trials, name, definition), ([caseId, value]) => ({
      caseId,
      value,
      cluster: run.caseOf({ caseId }).cluster,
    }));
  }
  return [...groupBy(trials, ({ caseId }) => caseId)].flatMap(([caseId, samples]) => {
    const names = new Set(
      samples.flatMap(({ scores }) => Object.values(scores).flatMap(({ values }) => Object.keys(values))),
    );
    return [...names]
      .filter((part) => part.startsWith(definition.value ?? name))
      .flatMap((part) => {
        const value = caseValues(samples, name, { ...definition, value: part }).get(caseId);
        return value === undefined ? [] : { caseId, part, value, cluster: caseId };
      });
  });
}

/** These say whether an answer is right, where the others say how like the reference it is. */
const VERDICT_METRICS = ["judge", "accuracy"];

/** The metric that speaks for a run: a verdict if there is one, or else the first. */
export function leadingMetric(
  metrics: Record<string, { n: number }>,
  unfit: readonly string[] = [],
): string | undefined {
  const names = Object.keys(metrics).filter((name) => !unfit.includes(name));
  const verdicts = names.filter((name) => VERDICT_METRICS.includes(name));
  return verdicts.sort((a, b) => (metrics[b]?.n ?? 0) - (metrics[a]?.n ?? 0))[0] ?? names[0];
}

/** Samples are reduced within a case, then cases are averaged. A metric that no case has is left out. */
export function estimateMetrics(
  run: Run,
  definitions: MetricDefinitions,
  trials: readonly Trial[] = run.trials,
): Record<string, Estimate> {
  const estimates: Record<string, Estimate> = {};
  for (const [name, definition] of Object.entries(definitions)) {
    const observations = observationsOf(run, trials, name, definition);
    if (observations.length > 0) estimates[name] = estimateMean(observations);
  }
  return estimates;
}
