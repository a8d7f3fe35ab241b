import type { Comparison } from "../core/comparison.js";
import { usageError } from "../core/errors.js";
import type { Bounds } from "../core/summary.js";
import { compareMeasured, unlikeMetrics } from "../report/comparison.js";
import { brokenBounds, checkBoundsKnown } from "../report/gate.js";
import { estimateMetrics, leadingMetric } from "../report/metrics.js";
import type { Measured } from "../report/summary.js";
import { openRun } from "../store/catalog.js";
import { withResources } from "./complete.js";
import { kindOfRun } from "./kinds.js";
import { boundsOf } from "./options.js";

/** `min` and `max` hold for B. */
export interface CompareOptions extends Bounds {
  /** The default is all that both runs have. The overall verdict is the first one's. */
  metrics?: readonly string[];
  /** Counts each metric on which B is worse among the `gateFailures`. */
  failIfWorse?: boolean;
}

export interface GatedComparison extends Comparison {
  /** Where a gate was asked for: a sentence for each that failed. */
  gateFailures?: string[];
  /** Why a gate cannot be trusted to have passed. */
  shortfall?: string;
}

/** Opens stored runs for as long as `read` takes. */
export function readingRuns<Result>(
  names: readonly string[],
  read: (runs: Measured[]) => Result | Promise<Result>,
): Promise<Result> {
  return withResources(async (own) => {
    const runs = names.map((name) => own(openRun(name)));
    return read(
      await Promise.all(runs.map(async (run) => ({ run, description: (await kindOfRun(run)).describe(run) }))),
    );
  });
}

/** A gate that does not look at what the baseline was measured by would pass any system. */
function checkGateCanFail(a: Measured, b: Measured, { metrics }: Comparison, named?: readonly string[]): void {
  const gated = named ?? [leadingMetric(estimateMetrics(a.run, a.description.metrics)) ?? ""];
  const [unseen] = [...gated.filter((name) => !metrics[name]), ...unlikeMetrics([a, b], gated)];
  if (unseen === undefined) return;
  throw usageError(
    `The gate cannot judge ${unseen}, since B was not measured by it as A was. ` +
      `"fairmark rescore" can measure both alike, and --metrics names other metrics to gate on.`,
  );
}

/** Whether run `b` is really better or worse than run `a`, as `fairmark compare` tells it. */
export function compareRuns(a: string, b: string, options: CompareOptions = {}): Promise<GatedComparison> {
  return readingRuns([a, b], (runs) => {
    const [first, second] = runs as [Measured, Measured];
    const bounds = boundsOf(options);
    const comparison = compareMeasured(first, second, { metrics: options.metrics });
    if (!bounds && !options.failIfWorse) return comparison;

    const figures = estimateMetrics(second.run, second.description.metrics);
    checkBoundsKnown(bounds ?? {}, Object.keys(figures));
    const unfinished = runs.filter(({ run }) => run.trials.some(({ scored }) => !scored));
    if (options.failIfWorse && unfinished.length === 0) checkGateCanFail(first, second, comparison, options.metrics);
    const worse = Object.keys(comparison.metrics).filter((name) => comparison.metrics[name]?.verdict === "worse");
    return {
      ...comparison,
      gateFailures: [
        ...(options.failIfWorse ? worse.map((name) => `B is worse than A on ${name}.`) : []),
        ...brokenBounds(bounds ?? {}, figures),
      ],
      shortfall:
        unfinished.length > 0
          ? "The gate cannot pass while a run is unfinished: what is missing may decide it."
          : undefined,
    };
  });
}
