import { tally } from "../core/collections.js";
import type { Summary } from "../core/summary.js";
import type { Case } from "../core/task.js";
import { usageOf } from "../core/usage.js";
import { counted } from "../core/wording.js";
import type { Run } from "../store/run.js";
import { brokenBounds } from "./gate.js";
import { estimateMetrics, type MetricDefinitions } from "./metrics.js";
import { usageByModel } from "./usage.js";

/** What one kind of run adds to the summary that all share. */
export interface Description
  extends Partial<Pick<Summary, "outcomes" | "tables" | "warnings" | "notes" | "shortfall">> {
  title: string;
  metrics: MetricDefinitions;
  /** By metric. */
  floors?: Record<string, number>;
  counts?: Record<string, number>;
  /** What a dry run leaves out of its estimate. */
  caveats?: string[];
  /** The model that measured a metric, such as its judge, by metric. */
  instruments?: Record<string, string>;
  /** What makes a case the same in another run, and what it is marked against. The default is its id and input, and its expected side. */
  identify?(stored: Case): { asked: unknown; key: unknown };
}

/** A run, and what its kind says of it. */
export interface Measured {
  run: Run;
  description: Description;
}

const FAULTS_SHOWN = 3;

function shortfallOf(run: Run, unscored: number): string | undefined {
  if (unscored === 0) return undefined;
  const { id, stopped } = run.header;
  return [
    stopped,
    `${unscored} of ${run.trials.length} have no score, and the figures leave them out.`,
    `To try them again: fairmark resume ${id}`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function summarize(run: Run, description: Description): Summary {
  const { trials, header } = run;
  const scored = trials.filter((trial) => trial.scored);
  const faults = trials.flatMap((trial) => trial.fault ?? []);
  const metrics: Summary["metrics"] = estimateMetrics(run, description.metrics);
  for (const [name, metric] of Object.entries(metrics)) {
    const floor = description.floors?.[name];
    if (floor !== undefined) metric.floor = floor;
  }
  const faultNotes = Object.entries(tally(faults))
    .slice(0, FAULTS_SHOWN)
    .map(([message, count]) => `${counted(count, "fault")}: ${message}`);
  const receipts = run.receipts();
  const models = usageByModel(receipts, header.prices);
  const unpriced = header.prices ? Object.keys(models).filter((model) => models[model]?.cost === undefined) : [];
  return {
    run: header.id,
    name: header.name,
    kind: header.kind,
    title: description.title,
    metrics,
    counts: { planned: trials.length, scored: scored.length, faults: faults.length, ...description.counts },
    outcomes:
      description.outcomes ??
      tally(scored.flatMap((trial) => Object.values(trial.scores).flatMap(({ label }) => label ?? []))),
    usage: usageOf(receipts),
    models: receipts.length > 0 ? models : undefined,
    tables: description.tables,
    warnings: [...(description.warnings ?? []), ...faultNotes],
    notes: [...(description.notes ?? []), ...unpriced.map((model) => `No --price names ${model}.`)],
    shortfall: description.shortfall ?? shortfallOf(run, trials.length - scored.length),
    gateFailures: header.bounds && brokenBounds(header.bounds, metrics),
  };
}
