import { itemAt } from "../core/collections.js";
import type { Ranking } from "../core/comparison.js";
import { usageError } from "../core/errors.js";
import type { ModelSource } from "../core/model.js";
import type { Summary } from "../core/summary.js";
import { bareName, splitName, storableName } from "../models/names.js";
import { rankMeasured } from "../report/ranking.js";
import { type ModelOptions, openRunModel } from "../runner/model-options.js";
import { checkRunOptions, type RunOptions } from "../runner/run-options.js";
import { readingRuns } from "./compare.js";
import { labelledOptions, runInTurn } from "./series.js";

export interface RankedModels {
  /** In the order of the models. */
  runs: Summary[];
  /** Absent in a dry run. */
  ranking?: Ranking;
  /** Which models have no run, and why. */
  shortfall?: string;
}

const nameOf = (model: ModelSource, index: number) =>
  storableName(model) ?? ((model as { name?: string }).name || `model-${index + 1}`);

/** A wrong name or a missing key in the last model should not come to light after the first has been paid for. */
async function checkOpens(model: ModelSource, options: RunOptions & ModelOptions): Promise<void> {
  if (typeof model !== "string") return;
  const { prefix, name } = splitName(model);
  // Its weights are loaded only in its turn.
  if (prefix === "hf") await (await import("../local/checkpoint.js")).openCheckpoint(name, options.observer);
  else await (await openRunModel(model, options)).close?.();
}

/** The options of each model's run, checked. */
export async function planModels<Options extends RunOptions & ModelOptions>(
  models: readonly ModelSource[],
  options: Options,
): Promise<{ label: string; options: Options }[]> {
  const names = models.map(nameOf);
  const plans = [];
  for (const [at, labelled] of (await labelledOptions(options, names.map(bareName))).entries()) {
    const plan = { ...labelled, model: itemAt(models, at) };
    await checkRunOptions(plan);
    await checkOpens(plan.model, plan);
    plans.push({ label: itemAt(names, at), options: plan });
  }
  return plans;
}

export const rankRuns = (runs: readonly Summary[]): Promise<Ranking> =>
  readingRuns(
    runs.map(({ run }) => run),
    rankMeasured,
  );

/**
 * One run of `evaluate` for each model, in turn, and their ranking. Each run's `out` and `name` get the model's name
 * at their end, and each has the whole budget.
 */
export async function evaluateModels<Options extends RunOptions & ModelOptions>(
  models: readonly ModelSource[],
  evaluate: (options: Options) => Promise<Summary>,
  options: Options,
): Promise<RankedModels> {
  if (models.length === 0) throw usageError("Name at least one model.");
  const { runs, shortfall } = await runInTurn("Model", await planModels(models, options), evaluate);
  return { runs, ranking: options.dryRun ? undefined : await rankRuns(runs), shortfall };
}
