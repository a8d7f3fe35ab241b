import { itemAt, mean } from "../core/collections.js";
import type { Comparison, Difference, RunLabel, Verdict } from "../core/comparison.js";
import { usageError } from "../core/errors.js";
import { counted, someOf } from "../core/wording.js";
import { allowingForChance, estimateDifference, FEWEST_TELLING_CHANGES, type PairedEstimate } from "../stats/paired.js";
import { leadingMetric, observationsOf } from "./metrics.js";
import { identityOf, pairCases } from "./pairing.js";
import { differingSettings } from "./settings.js";
import type { Measured } from "./summary.js";

interface PairedValue {
  /** In B. */
  caseId: string;
  cluster?: string;
  a: number;
  b: number;
}

export interface ComparisonScope {
  /** The default is all that both runs have. */
  metrics?: readonly string[];
  /** Among how many runs these two were picked. */
  contenders?: number;
}

export const runLabelOf = ({ run: { header }, description }: Measured): RunLabel => ({
  run: header.id,
  name: header.name,
  title: description.title,
});

function pairedValues(a: Measured, b: Measured, pairs: ReadonlyMap<string, string>, name: string): PairedValue[] {
  const observed = ({ run, description: { metrics } }: Measured) =>
    Object.hasOwn(metrics, name) ? observationsOf(run, run.trials, name, metrics[name]) : [];
  const inA = new Map(observed(a).map(({ caseId, part = "", value }) => [`${caseId}\0${part}`, value]));
  return observed(b).flatMap(({ caseId, part = "", cluster, value }) => {
    const partner = pairs.has(caseId) ? inA.get(`${pairs.get(caseId)}\0${part}`) : undefined;
    return partner === undefined ? [] : { caseId, cluster, a: partner, b: value };
  });
}

/** `direction` is -1 where lower is better. */
function differenceOf(values: readonly PairedValue[], estimate: PairedEstimate, direction: number): Difference {
  const { difference, low, high, n, casesNeeded } = estimate;
  const verdict: Verdict = low <= 0 && high >= 0 ? "unclear" : direction * difference > 0 ? "better" : "worse";
  const gains = new Map<string, number>();
  for (const { caseId, a, b } of values) gains.set(caseId, (gains.get(caseId) ?? 0) + direction * (b - a));
  const changed = [...gains].filter(([, gain]) => Math.abs(gain) > 1e-9);
  changed.sort(([, one], [, other]) => Math.abs(other) - Math.abs(one));
  return {
    a: mean(values.map(({ a }) => a)),
    b: mean(values.map(({ b }) => b)),
    ...{ difference, low, high, n, verdict },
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
    `${label} has ${unscored} of ${run.trials.length} without a score, which are left out. To fill them in: fairmark resume ${run.header.id}`,
  ];
}

function warningsOn(a: Measured, b: Measured, pairs: ReadonlyMap<string, string>, unlike: readonly string[]): string[] {
  const keyOf = (side: Measured, caseId: string) => JSON.stringify(identityOf(side, side.run.caseOf({ caseId })).key);
  const rekeyed = [...pairs].flatMap(([inB, inA]) => (keyOf(a, inA) === keyOf(b, inB) ? [] : inB));
  const [onlyA, onlyB] = [a.run.cases.size - pairs.size, b.run.cases.size - pairs.size];
  return [
    a.run.header.id === b.run.header.id && "A and B are the same run.",
    ...unfinishedWarning(a, "A"),
    ...unfinishedWarning(b, "B"),
    onlyA + onlyB > 0 && `Left out: ${counted(onlyA, "case")} that only A has, and ${onlyB} that only B has.`,
    pairs.size < FEWEST_TELLING_CHANGES && `No verdict can come from fewer than ${FEWEST_TELLING_CHANGES} cases.`,
    rekeyed.length > 0 &&
      `The runs mark ${counted(rekeyed.length, "case")} against different tests or references: ${someOf(rekeyed, 5)}.`,
    ...unlike.map(
      (name) =>
        `${name} was measured by ${a.description.instruments?.[name]} in A and ${b.description.instruments?.[name]} in B, ` +
        `so it gets no verdict. "fairmark rescore" can measure both alike.`,
    ),
  ].filter((warning) => warning !== false);
}

/** B against A on each metric. `pairs` are their cases in common. */
export function differencesOf(
  a: Measured,
  b: Measured,
  pairs: ReadonlyMap<string, string>,
  scope: ComparisonScope,
): Record<string, Difference> {
  const both = `Runs ${a.run.header.id} and ${b.run.header.id}`;
  if (pairs.size === 0) {
    throw usageError(`${both} have no cases in common.\nA: ${a.description.title}\nB: ${b.description.title}`);
  }
  const shared = new Map(
    Object.keys(b.description.metrics)
      .map((name) => [name, pairedValues(a, b, pairs, name)] as const)
      .filter(([, values]) => values.length > 0),
  );
  if (shared.size === 0) throw usageError(`${both} have no case that both scored by the same metric.`);
  const lacking = scope.metrics?.find((name) => !shared.has(name));
  if (lacking !== undefined)
    throw usageError(`${both} do not share "${lacking}". They share ${[...shared.keys()].join(", ")}.`);

  const { metrics: names = [...shared.keys()], contenders = 2 } = scope;
  const unlike = unlikeMetrics([a, b], names);
  const valuesOf = (name: string) => shared.get(name) ?? [];
  const estimates = allowingForChance(
    names.map((name) => {
      const estimate = estimateDifference(valuesOf(name).map(({ cluster, a, b }) => ({ cluster, value: b - a })));
      return unlike.includes(name) ? { ...estimate, chance: 1, changes: 0, casesNeeded: undefined } : estimate;
    }),
    (contenders * (contenders - 1)) / 2,
  );
  return Object.fromEntries(
    names.map((name, index) => {
      const direction = b.description.metrics[name]?.lowerIsBetter ? -1 : 1;
      return [name, differenceOf(valuesOf(name), itemAt(estimates, index), direction)];
    }),
  );
}

/** B against A, case by case. */
export function compareMeasured(a: Measured, b: Measured, scope: ComparisonScope = {}): Comparison {
  const pairs = pairCases(a, b);
  const metrics = differencesOf(a, b, pairs, scope);
  const names = Object.keys(metrics);
  const unlike = unlikeMetrics([a, b], names);
  const metric = scope.metrics?.[0] ?? leadingMetric(metrics, unlike) ?? itemAt(names, 0);
  return {
    a: runLabelOf(a),
    b: runLabelOf(b),
    metric,
    verdict: metrics[metric]?.verdict ?? "unclear",
    metrics,
    cases: { common: pairs.size, onlyA: a.run.cases.size - pairs.size, onlyB: b.run.cases.size - pairs.size },
    settings: differingSettings(a.run, b.run),
    warnings: warningsOn(a, b, pairs, unlike),
  };
}
