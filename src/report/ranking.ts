import { itemAt } from "../core/collections.js";
import type { Difference, RankedRun, Ranking } from "../core/comparison.js";
import { kindOf } from "../core/errors.js";
import { differencesOf, runLabelOf, unfinishedWarning, unlikeMetrics } from "./comparison.js";
import { estimateMetrics, leadingMetric } from "./metrics.js";
import { pairCases } from "./pairing.js";
import type { Measured } from "./summary.js";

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

/** Orders runs by the leading metric that they share, and holds each against the first. */
export function rankMeasured(runs: readonly Measured[]): Ranking {
  const labels = labelsOf(runs);
  const entries = runs.map((measured, index) => ({
    measured,
    label: itemAt(labels, index),
    estimates: estimateMetrics(measured.run, measured.description.metrics),
  }));
  const scored = entries.filter(({ estimates }) => Object.keys(estimates).length > 0);
  const first = scored[0]?.estimates ?? {};
  const names = Object.keys(first);
  const unlike = unlikeMetrics(runs, names);
  const unshared = names.filter((name) => scored.some(({ estimates }) => !estimates[name]));
  const metric = leadingMetric(first, [...unlike, ...unshared]) ?? names[0] ?? "";
  const direction = scored[0]?.measured.description.metrics[metric]?.lowerIsBetter ? -1 : 1;
  const meritOf = ({ estimates }: (typeof entries)[number]) => direction * (estimates[metric]?.value ?? Number.NaN);
  const ranked = entries.filter((entry) => entry.estimates[metric]).sort((a, b) => meritOf(b) - meritOf(a));
  const warnings = entries.flatMap(({ measured, label }) => unfinishedWarning(measured, label));
  if (unlike.length > 0) {
    warnings.push(
      `Different models measured ${unlike.join(" and ")}, which cannot rank the runs. Give all one --judge.`,
    );
  }

  function againstBest({ measured, label }: (typeof entries)[number]): Difference | undefined {
    const best = itemAt(ranked, 0);
    if (best.measured === measured) return undefined;
    const pairs = pairCases(best.measured, measured);
    try {
      // The first was picked for being first, so any two of the runs could have been these.
      const differences = differencesOf(best.measured, measured, pairs, { contenders: ranked.length });
      if (pairs.size < Math.max(best.measured.run.cases.size, measured.run.cases.size)) {
        warnings.push(`${label} and ${best.label} share only ${pairs.size} of their cases.`);
      }
      return differences[metric];
    } catch (error) {
      if (kindOf(error) !== "usage") throw error;
      warnings.push(`${label} and ${best.label} have no scored case in common, so their order means little.`);
      return undefined;
    }
  }

  const rows = [...ranked, ...entries.filter((entry) => !ranked.includes(entry))].map((entry): RankedRun => {
    const estimate = entry.estimates[metric];
    return {
      ...runLabelOf(entry.measured),
      label: entry.label,
      rank: estimate && 1 + ranked.filter((other) => meritOf(other) > meritOf(entry) + 1e-12).length,
      estimate,
      againstBest: estimate && againstBest(entry),
    };
  });
  return { metric, runs: rows, warnings };
}
