import type { Summary } from "../core/summary.js";
import type { Case } from "../core/task.js";
import type { Run } from "../store/run.js";
import type { MetricDefinitions } from "./metrics.js";

/** What one kind of run adds to the summary that all share. */
export interface Description
  extends Partial<Pick<Summary, "outcomes" | "tables" | "warnings" | "notes" | "shortfall">> {
  title: string;
  metrics: MetricDefinitions;
  /** By metric. */
  floors?: Record<string, number>;
  /** People's labels that came with the run's own file, by metric and case. */
  labels?: Map<string, Map<string, number>>;
  counts?: Record<string, number>;
  /** What a dry run leaves out of its estimate. */
  caveats?: string[];
  /** What a metric was measured by, such as its judge, by metric. */
  instruments?: Record<string, string>;
  /** What can move a figure and is not among the settings, such as the judge. A comparison lists those that differ. */
  conditions?: object;
  /** What makes a case the same in another run, and what it is marked against. The default is its id and input, and its expected side. */
  identify?(stored: Case): { asked: unknown; key: unknown };
}

/** A run, and what its kind says of it. */
export interface Measured {
  run: Run;
  description: Description;
}
