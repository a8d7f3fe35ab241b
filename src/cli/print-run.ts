import type { Summary } from "../core/summary.js";
import { formatSummary } from "../report/terminal.js";
import type { Control } from "../run/loop.js";
import type { CallOptions } from "../runner/model-options.js";
import type { RunOptions } from "../runner/run-options.js";
import { attended, type OutputFlags, printEnding, printResult } from "./output.js";

interface RunFlags extends OutputFlags, Pick<RunOptions, "name" | "out" | "dryRun" | "prices">, CallOptions {
  /** Every `--model`, in order. */
  models?: string[];
}

type RunWork = (overrides: Control) => Promise<Summary>;

/** The whole of a command that makes several runs. */
export async function printSeries<Result extends { runs: Summary[]; shortfall?: string }>(
  flags: OutputFlags,
  work: (control: Control) => Promise<Result>,
  format: (result: Result) => string,
): Promise<void> {
  const result = await attended(work);
  printResult(flags, result, format);
  printEnding([{ shortfall: result.shortfall }], true);
  const named = result.runs.map(({ name, title, shortfall, gateFailures }) => ({
    shortfall: shortfall && `${name ?? title}: ${shortfall}`,
    gateFailures: gateFailures?.map((why) => `${name ?? title}: ${why}`),
  }));
  printEnding(named, flags.json);
}

async function printRanking(models: string[], flags: RunFlags, work: RunWork): Promise<void> {
  const [{ evaluateModels }, { formatRanking }] = await Promise.all([
    import("../runs/models.js"),
    import("../report/terminal-comparison.js"),
  ]);
  const { name, out, dryRun, device, prices } = flags;
  await printSeries(
    flags,
    (control) => evaluateModels(models, work, { name, out, dryRun, device, prices, ...control }),
    ({ runs, ranking }) =>
      [...runs.map(formatSummary), ...(ranking ? [formatRanking(ranking, runs)] : [])].join("\n\n"),
  );
}

/** The whole of a command that ends in a run's summary, or in one for each `--model`. What `work` is given goes over its flags. */
export async function printRun(flags: RunFlags, work: RunWork): Promise<void> {
  if (flags.models && flags.models.length > 1) return printRanking(flags.models, flags, work);
  const summary = await attended(work);
  printResult(flags, summary, formatSummary);
  printEnding([summary], flags.json);
}
