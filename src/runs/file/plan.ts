// A file as it is about to be run: read, checked and estimated.

import { dirname, resolve } from "node:path";
import { definedFields, sum } from "../../core/collections.js";
import { kindOf, messageOf, usageError } from "../../core/errors.js";
import { checkOptions } from "../../core/options.js";
import type { Observer } from "../../core/progress.js";
import type { Summary } from "../../core/summary.js";
import { someOf } from "../../core/wording.js";
import { loadDotEnv } from "../../files/dot-env.js";
import { checkOutputPath } from "../../files/output.js";
import { checkApartFrom, realOf } from "../../runner/run-paths.js";
import { noteCommandStarted } from "../../store/order.js";
import { libraryOptions, type Values } from "./commands.js";
import { modelVersion } from "./fingerprint.js";
import { dataOf, outsOf, sourcesOfRuns } from "./inputs.js";
import { type ListedRun, listedRuns, valuesOf } from "./matrix.js";
import { FILE_OPTIONS, type RunFileOptions } from "./options.js";
import { errorAt, readEntries } from "./read.js";
import { checkTrust } from "./trust.js";

export interface FileRun extends Summary {
  /** Its values of the matrix. */
  matrix?: Record<string, unknown>;
  /** When it began, if that was before this call. */
  begunAt?: string;
}

export interface Plan extends RunFileOptions {
  path: string;
  folder: string;
  runs: ListedRun[];
  /** The runs whose outputs each one reads. */
  sources: Map<ListedRun, ListedRun[]>;
}

export async function planOf(path: string, options: RunFileOptions): Promise<Plan> {
  if (typeof path !== "string") throw usageError("A file of runs is named by its path.");
  checkOptions(FILE_OPTIONS, options);
  await loadDotEnv();
  const folder = realOf(dirname(resolve(path)));
  const { entries, settings } = await readEntries(path);
  const runs = await listedRuns(entries, folder);
  for (const { name } of options.dryRun ? [] : runs.map(valuesOf)) noteCommandStarted(name as string | undefined);
  await checkTrust(runs, folder, [options.allow ?? []].flat());
  const sources = await sourcesOfRuns(runs);
  const report = [options.report ?? []].flat();
  const inputs = runs.flatMap(dataOf).flatMap(({ paths }) => paths);
  for (const out of report) await (await import("../report.js")).checkReportPath(out, [path, ...inputs]);
  for (const out of outsOf(runs)) await checkOutputPath(out, [path]);
  const docs = runs.flatMap(dataOf).flatMap(({ key, paths }) => (key === "docs" ? paths : []));
  for (const out of report) checkApartFrom(docs, out);
  const whole: RunFileOptions = Object.fromEntries(Object.entries(settings).map(([key, { value }]) => [key, value]));
  const prices = (whole.prices ?? options.prices) && { ...whole.prices, ...options.prices };
  return { ...whole, ...definedFields(options), prices, report, path, folder, runs, sources };
}

/** What the library is given for a run. */
export function optionsOf(run: ListedRun, { folder, prices, signal, observer }: Plan): Values {
  const values = libraryOptions(valuesOf(run));
  const allPrices = prices ? { ...prices, ...Object(values.prices) } : values.prices;
  return { ...values, prices: allPrices, commandFolder: folder, signal, observer };
}

/** Has an error say where in the file its run stands. */
export const locating =
  ({ where, matrix, label }: ListedRun) =>
  (error: unknown): never => {
    if (kindOf(error) !== "usage") throw error;
    throw errorAt({ where: matrix ? `${where} (${label})` : where }, messageOf(error), error);
  };

const readsOutput = (run: ListedRun, { sources }: Plan) => Boolean(sources.get(run)?.length);

async function rehearse(run: ListedRun, plan: Plan): Promise<FileRun> {
  plan.signal?.throwIfAborted();
  const summary = await run.command.evaluate({ ...optionsOf(run, plan), dryRun: true }).catch(locating(run));
  return { ...summary, name: valuesOf(run).name as string | undefined, matrix: run.matrix };
}

/** What `--dry-run` gives. */
export async function forecast(plan: Plan): Promise<{ runs: FileRun[]; warnings: string[] }> {
  const runs: FileRun[] = [];
  const unknown: string[] = [];
  for (const run of plan.runs) {
    if (readsOutput(run, plan)) unknown.push(run.label);
    else runs.push(await rehearse(run, plan));
  }
  const total = (key: "calls" | "totalTokens") => sum(runs.map(({ estimate }) => estimate?.[key] ?? 0));
  const { maxCalls = Infinity, maxTotalTokens = Infinity } = plan;
  const warnings = [
    unknown.length > 0 && `The estimate leaves out what reads an earlier run's output: ${someOf(unknown)}.`,
    (total("calls") > maxCalls || total("totalTokens") > maxTotalTokens) &&
      "The file would probably stop at its budget.",
  ];
  return { runs, warnings: warnings.filter((warning) => warning !== false) };
}

/** A mistake in the last run should not come to light after the first has been paid for. The first checks itself. */
export async function checkAhead(plan: Plan): Promise<void> {
  const others = plan.runs.slice(1);
  // The run itself will show the rest, but not a download that is done.
  const observer: Observer = { progress: (...shown) => shown[3] === "bytes" && plan.observer?.progress?.(...shown) };
  const opened = new Set<unknown>();
  for (const [at, run] of others.entries()) {
    // A dry run would pass over a missing key.
    for (const setting of run.settings.filter(({ option }) => option.names === "model")) {
      if (!opened.has(setting.value)) await modelVersion(setting, observer).catch(locating(run));
      opened.add(setting.value);
    }
    if (!readsOutput(run, plan)) await rehearse(run, { ...plan, observer });
    plan.observer?.progress?.("Checking the later runs", at + 1, others.length);
  }
}
