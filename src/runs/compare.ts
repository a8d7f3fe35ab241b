import type { Comparison } from "../core/comparison.js";
import { checkOptions, type OptionsOf } from "../core/options.js";
import { kindOfRun } from "../kinds/registry.js";
import { comparePaired, pairRuns } from "../report/comparison.js";
import { comparisonEnding, holdToBaseline } from "../report/comparison-gate.js";
import type { Measured } from "../report/description.js";
import { checkBounds, type GateFinding, holdToBounds } from "../report/gate.js";
import { withResources } from "../runner/complete.js";
import { boundsOf } from "../runner/run-options.js";
import { openRun } from "../store/catalog.js";
import { checkNotOutdated } from "../store/order.js";
import { COMPARE_OPTIONS } from "./options.js";

export type CompareOptions = OptionsOf<typeof COMPARE_OPTIONS>;

export interface GatedComparison extends Comparison {
  /** Where a gate was asked for: a sentence for each that failed, or could not be decided. */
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

/** Whether run `b` is really better or worse than run `a`, as `fairmark compare` tells it. */
export function compareRuns(a: string, b: string, options: CompareOptions = {}): Promise<GatedComparison> {
  return readingRuns([a, b], (runs) => {
    const [first, second] = runs as [Measured, Measured];
    checkOptions(COMPARE_OPTIONS, options);
    const bounds = boundsOf(options);
    const paired = pairRuns(first, second, options.metrics);
    const comparison = comparePaired(paired, options.metrics?.[0]);
    if (!bounds && !options.failIfWorse) return comparison;

    checkBounds(bounds ?? {}, second.description.metrics);
    const findings: GateFinding[] = [
      ...(options.failIfWorse ? holdToBaseline(paired, comparison, options.metrics) : []),
      ...holdToBounds(bounds ?? {}, second),
    ];
    checkNotOutdated(b, second.run.header.id);
    return { ...comparison, ...comparisonEnding(paired, findings) };
  });
}
