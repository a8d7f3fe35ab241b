import { itemAt } from "../core/collections.js";
import type { Difference, RankedRun, Ranking } from "../core/comparison.js";
import { kindOf } from "../core/errors.js";
import { compareMeasured, runLabelOf, unfinishedWarning, unlikeMetrics } from "./comparison.js";
import { estimateMetrics, leadingMetric } from "./metrics.js";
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
  return labels.map((label, index) => {
    const isShared = labels.indexOf(label) !== labels.lastIndexOf(label);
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
    // The first was picked for being first, so any pair of the runs could have been this one.
    const pairs = (ranked.length * (ranked.length - 1)) / 2;
    try {
      const { metrics, cases } = compareMeasured(best.measured, measured, { pairs });
      if (cases.onlyA + cases.onlyB > 0)
        warnings.push(`${label} and ${best.label} share only ${cases.common} of their cases.`);
      return metrics[metric];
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
