import { itemAt, mean } from "../core/collections.js";
import type { RankedRun, Ranking } from "../core/comparison.js";
import type { Metric } from "../core/summary.js";
import {
  differencesOf,
  pairMetric,
  runLabelOf,
  sharedMetrics,
  unfinishedWarning,
  unlikeMetrics,
} from "./comparison.js";
import type { Measured } from "./description.js";
import { estimateMetrics, leadingMetric, type MetricDefinitions } from "./metrics.js";
import { commonCases, whyNotComparable } from "./pairing.js";

const ROUNDING = 1e-12;

interface Entry {
  measured: Measured;
  label: string;
  estimate?: Metric;
}

/** Each run's name, or else the parts of its title that the others lack. */
function labelsOf(runs: readonly Measured[]): string[] {
  const titles = runs.map(({ description }) => description.title.split(/, (?![^(]*\))/));
  const labels = runs.map(
    ({ run }, index) =>
      run.header.name ??
      itemAt(titles, index)
        .filter((part) => !titles.every((title) => title.includes(part)))
        .join(", "),
  );
  // A provider and owner that all of them start with tells nothing.
  const [start = ""] = /^[^,]*[/@]/.exec(labels[0] ?? "") ?? [];
  const allStartSo = runs.every(({ run }, index) => !run.header.name && labels[index]?.startsWith(start));
  return labels.map((whole, index) => {
    const label = allStartSo ? whole.slice(start.length) : whole;
    const isShared = labels.indexOf(whole) !== labels.lastIndexOf(whole);
    return label === "" || isShared ? `${label} ${itemAt(runs, index).run.header.id}`.trim() : label;
  });
}

/** The leading metric among those that every run has, measured alike. */
function rankingMetric(
  estimates: readonly Record<string, Metric>[],
  definitions: MetricDefinitions,
  unlike: readonly string[],
): string {
  const scored = estimates.filter((figures) => Object.keys(figures).length > 0);
  const names = Object.keys(scored[0] ?? {});
  const unshared = names.filter((name) => scored.some((figures) => !figures[name]));
  return leadingMetric(scored[0] ?? {}, definitions, [...unlike, ...unshared]) ?? names[0] ?? "";
}

const fullestFirst = ({ estimate: a }: Entry, { estimate: b }: Entry) => (b?.n ?? 0) - (a?.n ?? 0);

/** By how much `entry` beats `other` on the cases that both scored, if there are any. */
function leadOver(entry: Entry, other: Entry, metric: string): number | undefined {
  const { pairs } = commonCases(other.measured, entry.measured);
  const paired = pairMetric(other.measured, entry.measured, pairs, metric);
  return paired && paired.direction * mean(paired.values.map(({ a, b }) => b - a));
}

/**
 * Tiers of equal runs, best first. Each run goes below those that it does not beat on the cases that they share. The
 * fullest runs are placed first and heeded first, so a partial one cannot disturb their order.
 */
function tiersOf(entries: readonly Entry[], metric: string): Entry[][] {
  const tiers: Entry[][] = [];
  for (const entry of entries.filter(({ estimate }) => estimate).sort(fullestFirst)) {
    const rivals = tiers.flatMap(([rival], place) => {
      const lead = rival && leadOver(entry, rival, metric);
      return rival && lead !== undefined ? { rival, place, lead } : [];
    });
    if (tiers.length > 0 && rivals.length === 0) continue;
    let [highest, lowest] = [0, tiers.length];
    for (const { place, lead } of rivals.reverse().sort((a, b) => fullestFirst(a.rival, b.rival))) {
      if (place < highest || place >= lowest) continue;
      if (lead > ROUNDING) lowest = place;
      else highest = place + 1;
    }
    const above = rivals.find(({ place }) => place === highest - 1);
    if (above && Math.abs(above.lead) <= ROUNDING && fullestFirst(entry, above.rival) === 0)
      tiers[above.place]?.push(entry);
    else tiers.splice(highest, 0, [entry]);
  }
  return tiers;
}

/** Orders runs by the leading metric that they share, and holds each against the best of the fullest. */
export function rankMeasured(runs: readonly Measured[]): Ranking {
  const labels = labelsOf(runs);
  const estimates = runs.map(({ run, description }) => estimateMetrics(run, description.metrics));
  const unlike = unlikeMetrics(runs, [...new Set(estimates.flatMap(Object.keys))]);
  const metric = rankingMetric(
    estimates,
    Object.assign({}, ...runs.map(({ description }) => description.metrics)),
    unlike,
  );
  const entries = runs.map(
    (measured, at): Entry => ({ measured, label: itemAt(labels, at), estimate: estimates[at]?.[metric] }),
  );
  const tiers = tiersOf(entries, metric);
  const ranked = tiers.flat();
  const [best] = ranked.toSorted(fullestFirst);
  const warnings = entries.flatMap(({ measured, label }) => unfinishedWarning(measured, label));
  if (unlike.length > 0) {
    warnings.push(
      `The runs measured ${unlike.join(" and ")} differently, as with two judges, so that cannot rank them. "fairmark rescore" can measure all alike.`,
    );
  }

  function againstBest({ measured, label, estimate }: Entry): RankedRun["againstBest"] {
    if (!best || !estimate || best.measured === measured) return undefined;
    const paired = sharedMetrics(best.measured, measured, commonCases(best.measured, measured).pairs);
    // The best was picked for being the best, so any two of the runs could have been these.
    const difference = differencesOf(paired, Math.max(2, ranked.length))[metric];
    const both = `${label} and ${best.label}`;
    if (!difference) {
      warnings.push(`${both} ${whyNotComparable(best.measured, measured) ?? "scored no case in common"}.`);
    } else if (difference.n < Math.max(estimate.n, best.estimate?.n ?? 0)) {
      warnings.push(`${both} share only ${difference.n} of their scored cases, and are ranked on those.`);
    }
    return difference;
  }

  const rows = [...ranked, ...entries.filter((entry) => !ranked.includes(entry))].map((entry): RankedRun => {
    const tier = tiers.find((members) => members.includes(entry));
    return {
      ...runLabelOf(entry.measured),
      label: entry.label,
      rank: tier && 1 + ranked.indexOf(itemAt(tier, 0)),
      estimate: entry.estimate,
      againstBest: againstBest(entry),
    };
  });
  return { metric, best: best?.measured.run.header.id, runs: rows, warnings };
}
