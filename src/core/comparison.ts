import type { Estimate, Summary } from "./summary.js";

/** Said of B against A. */
export type Verdict = "better" | "worse" | "unclear";

/** One metric of two runs, over the cases that have it in both. */
export interface Difference {
  a: number;
  b: number;
  /** B less A, and its 95% interval. */
  difference: number;
  low: number;
  high: number;
  n: number;
  verdict: Verdict;
  /** The cases on which B did better, and worse, by their ids in B. The largest changes come first. */
  gained: string[];
  lost: string[];
  /** Of an unclear verdict: about how many cases would settle a difference of this size. */
  casesNeeded?: number;
}

export type RunLabel = Pick<Summary, "run" | "name" | "title">;

/** What `compare --json` prints. */
export interface Comparison {
  a: RunLabel;
  b: RunLabel;
  /** The metric that the overall verdict is of. */
  metric: string;
  verdict: Verdict;
  metrics: Record<string, Difference>;
  cases: { common: number; onlyA: number; onlyB: number };
  /** Every setting and version that differs, by its path, such as `model.temperature`. */
  settings: Record<string, { a: unknown; b: unknown }>;
  warnings: string[];
}

export interface RankedRun extends RunLabel {
  /** The shortest thing that tells it from the others: its name, its model or its file. */
  label: string;
  /** Equal figures share a rank. A run without the metric has none. */
  rank?: number;
  estimate?: Estimate;
  /** Against the first in the ranking. */
  againstBest?: Difference;
}

export interface Ranking {
  metric: string;
  /** Best first. */
  runs: RankedRun[];
  warnings: string[];
}
