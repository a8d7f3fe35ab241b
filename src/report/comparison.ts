import { itemAt, mean } from "../core/collections.js";
import type { Comparison, Difference, RunLabel, Verdict } from "../core/comparison.js";
import { usageError } from "../core/errors.js";
import { counted, someOf } from "../core/wording.js";
import { allowingForChance, estimateDifference, FEWEST_TELLING_CHANGES, type PairedEstimate } from "../stats/paired.js";
import type { Measured } from "./description.js";
import { fewClustersWarning, leadingMetric, missingCases, observationsOf } from "./metrics.js";
import { type CommonCases, commonCases, whyNotComparable } from "./pairing.js";
import { differingSettings } from "./settings.js";

export interface PairedValue {
  /** In B. */
  caseId: string;
  cluster?: string;
  a: number;
  b: number;
}

/** One metric of two runs. */
export interface PairedMetric {
  name: string;
  /** -1 where lower is better. */
  direction: number;
  values: PairedValue[];
  /** The ids in B of the cases in common that either run could not score. */
  missing: string[];
  /** Different models measured it, such as two judges. */
  unlike: boolean;
}

export const runLabelOf = ({ run: { header }, description }: Measured): RunLabel => ({
  run: header.id,
  name: header.name,
  title: description.title,
});

/** Nothing unless some case has the metric in both. `pairs` are the runs' cases in common. */
export function pairMetric(
  a: Measured,
  b: Measured,
  pairs: CommonCases["pairs"],
  name: string,
): PairedMetric | undefined {
  if (![a, b].every(({ description }) => Object.hasOwn(description.metrics, name))) return undefined;
  const [ofA = {}, ofB = {}] = [a.description.metrics[name], b.description.metrics[name]];
  const markedAlike = (inA: string, inB: string) =>
    JSON.stringify(ofA.markedAgainst?.(inA)) === JSON.stringify(ofB.markedAgainst?.(inB));
  const inA = new Map(
    observationsOf(a.run, a.run.trials, name, ofA).map(({ caseId, part = "", value }) => [`${caseId}\0${part}`, value]),
  );
  const values = observationsOf(b.run, b.run.trials, name, ofB).flatMap(({ caseId, part = "", cluster, value }) => {
    const partnerId = pairs.get(caseId);
    const partner = partnerId !== undefined && markedAlike(partnerId, caseId) && inA.get(`${partnerId}\0${part}`);
    return typeof partner === "number" ? { caseId, cluster, a: partner, b: value } : [];
  });
  if (values.length === 0) return undefined;
  const [lacksA, lacksB] = [missingCases(a.run.trials, name, ofA), missingCases(b.run.trials, name, ofB)];
  // As where B's file of answers lacks passages that A's recorded.
  const isDropped = (idA: string, idB: string) => inA.has(`${idA}\0`) && ofB.leftOut?.(idB) !== undefined;
  const missing = [...pairs].flatMap(([idB, idA]) =>
    lacksA.has(idA) || lacksB.has(idB) || isDropped(idA, idB) || !markedAlike(idA, idB) ? idB : [],
  );
  const unlike = unlikeMetrics([a, b], [name]).length > 0;
  return { name, direction: ofB.lowerIsBetter ? -1 : 1, values, missing, unlike };
}

function differenceOf({ values, direction, missing }: PairedMetric, estimate: PairedEstimate): Difference {
  const { difference, low, high, n, clusters, casesNeeded } = estimate;
  const verdict: Verdict = low <= 0 && high >= 0 ? "unclear" : direction * difference > 0 ? "better" : "worse";
  const gains = new Map<string, number>();
  for (const { caseId, a, b } of values) gains.set(caseId, (gains.get(caseId) ?? 0) + direction * (b - a));
  const changed = [...gains].filter(([, gain]) => Math.abs(gain) > 1e-9);
  changed.sort(([, one], [, other]) => Math.abs(other) - Math.abs(one));
  return {
    a: mean(values.map(({ a }) => a)),
    b: mean(values.map(({ b }) => b)),
    ...{ difference, low, high, n, clusters: clusters < n ? clusters : undefined, missing: missing.length, verdict },
    gained: changed.flatMap(([caseId, gain]) => (gain > 0 ? caseId : [])),
    lost: changed.flatMap(([caseId, gain]) => (gain < 0 ? caseId : [])),
    casesNeeded:
      verdict === "unclear" && casesNeeded !== undefined ? roundedUp(Math.max(casesNeeded, n + 1)) : undefined,
  };
}

/** To two figures, which is more than the estimate is good for. */
function roundedUp(count: number): number {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(count)) - 1);
  return Math.ceil(count / unit) * unit;
}

/** The metrics that different models measured, such as two judges. Their figures are on different scales. */
export const unlikeMetrics = (runs: readonly Measured[], names: readonly string[]): string[] =>
  names.filter((name) => new Set(runs.flatMap(({ description }) => description.instruments?.[name] ?? [])).size > 1);

export function unfinishedWarning({ run }: Measured, label: string): string[] {
  const unscored = run.trials.filter(({ scored }) => !scored).length;
  if (unscored === 0) return [];
  return [
    `${label} has ${unscored} of ${run.trials.length} without all their scores. To fill them in: fairmark resume ${run.header.id}`,
  ];
}

/** B against A on each metric. `contenders` is among how many runs these two were picked. */
export function differencesOf(metrics: readonly PairedMetric[], contenders = 2): Record<string, Difference> {
  const estimates = allowingForChance(
    metrics.map(({ values, unlike, direction }) => {
      const estimate = estimateDifference(values.map(({ cluster, a, b }) => ({ cluster, value: b - a })));
      return unlike ? { ...estimate, chance: 1, changes: 0, casesNeeded: undefined } : { ...estimate, direction };
    }),
    (contenders * (contenders - 1)) / 2,
  );
  return Object.fromEntries(metrics.map((metric, at) => [metric.name, differenceOf(metric, itemAt(estimates, at))]));
}

/** The metrics of B that some of the `pairs` have in both runs. */
export const sharedMetrics = (a: Measured, b: Measured, pairs: CommonCases["pairs"]): PairedMetric[] =>
  Object.keys(b.description.metrics).flatMap((name) => pairMetric(a, b, pairs, name) ?? []);

export interface PairedRuns extends CommonCases {
  a: Measured;
  b: Measured;
  metrics: PairedMetric[];
}

/** Fails where the runs cannot be compared. The default `names` are all the metrics that both have. */
export function pairRuns(a: Measured, b: Measured, names?: readonly string[]): PairedRuns {
  const both = `Runs ${a.run.header.id} and ${b.run.header.id}`;
  const common = commonCases(a, b);
  const reason = whyNotComparable(a, b);
  if (reason) throw usageError(`${both} ${reason}.\nA: ${a.description.title}\nB: ${b.description.title}`);
  const shared = sharedMetrics(a, b, common.pairs);
  if (shared.length === 0) throw usageError(`${both} have no case that both scored by the same metric.`);
  const named = names?.map((name) => {
    const metric = shared.find((candidate) => candidate.name === name);
    if (metric) return metric;
    throw usageError(`${both} do not share "${name}". They share ${shared.map((each) => each.name).join(", ")}.`);
  });
  return { a, b, ...common, metrics: named ?? shared };
}

function warningsOn(
  { a, b, metrics, otherTests }: PairedRuns,
  { common, onlyA, onlyB }: Comparison["cases"],
  [first = "A", second = "B"]: readonly string[],
) {
  return [
    a.run.header.id === b.run.header.id && `${first} and ${second} are the same run.`,
    ...unfinishedWarning(a, first),
    ...unfinishedWarning(b, second),
    onlyA + onlyB > 0 &&
      `Left out: ${counted(onlyA, "case")} that only ${first} has, and ${onlyB} that only ${second} has.`,
    common < FEWEST_TELLING_CHANGES && `No verdict can come from fewer than ${FEWEST_TELLING_CHANGES} cases.`,
    otherTests.length > 0 &&
      `Left out: ${counted(otherTests.length, "case")} that the runs mark against different tests or references: ${someOf(otherTests, 5)}.`,
    ...metrics.map(
      ({ name, unlike }) =>
        unlike &&
        `${name} was measured by ${a.description.instruments?.[name]} in ${first} and ${b.description.instruments?.[name]} in ${second}, ` +
          `so it gets no verdict. "fairmark rescore" can measure both alike.`,
    ),
  ].filter((warning) => warning !== false);
}

/**
 * B against A, case by case. The overall verdict is on `lead`, or else on the leading metric. The warnings call the
 * runs by `letters`.
 */
export function comparePaired(paired: PairedRuns, lead?: string, letters: readonly string[] = []): Comparison {
  const { a, b, pairs, otherTests } = paired;
  const metrics = differencesOf(paired.metrics);
  const unlike = paired.metrics.flatMap(({ name, unlike }) => (unlike ? name : []));
  const metric = lead ?? leadingMetric(metrics, b.description.metrics, unlike) ?? itemAt(paired.metrics, 0).name;
  const onlyIn = ({ run }: Measured) => run.cases.size - pairs.size - otherTests.length;
  const cases = { common: pairs.size, onlyA: onlyIn(a), onlyB: onlyIn(b), otherTests: otherTests.length || undefined };
  return {
    a: runLabelOf(a),
    b: runLabelOf(b),
    metric,
    verdict: metrics[metric]?.verdict ?? "unclear",
    metrics,
    cases,
    settings: differingSettings(a, b),
    warnings: [...warningsOn(paired, cases, letters), ...fewClustersWarning(Object.values(metrics))],
  };
}
