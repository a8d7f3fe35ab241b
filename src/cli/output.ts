import type { CallOptions } from "../api/model-options.js";
import type { RunOptions } from "../api/options.js";
import { FairmarkError, messageOf } from "../core/errors.js";
import type { Summary } from "../core/summary.js";
import { formatSummary, printable } from "../report/terminal.js";
import type { Control } from "../run/loop.js";
import { EXIT } from "./exit.js";
import { openDisplay } from "./progress.js";

export interface OutputFlags {
  json?: boolean;
}

/** How long what is in flight gets to be stored after Ctrl-C. */
const GRACE_MS = 3000;

export function printResult<Result>(flags: OutputFlags, result: Result, format: (result: Result) => string): void {
  process.stdout.write(`${flags.json ? JSON.stringify(result, null, 2) : printable(format(result))}\n`);
}

export function printFailure(error: unknown): void {
  if (process.exitCode === EXIT.interrupted) return void process.stderr.write("Interrupted.\n");
  const known = error instanceof FairmarkError;
  // A system's error, such as a full disk, is no bug of ours, so its stack helps nobody.
  const text =
    known || !(error instanceof Error) || "syscall" in error ? messageOf(error) : (error.stack ?? error.message);
  process.stderr.write(`error: ${printable(text)}\n`);
  process.exitCode = known && error.kind === "usage" ? EXIT.usage : EXIT.incomplete;
}

/** Runs `work` with progress on standard error, and with Ctrl-C as its signal. */
export async function attended<Result>(work: (control: Control) => Promise<Result>): Promise<Result> {
  const observer = openDisplay();
  const interruption = new AbortController();
  const interrupt = () => {
    process.exitCode = EXIT.interrupted;
    interruption.abort();
    setTimeout(() => process.exit(), GRACE_MS).unref();
  };
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    return await work({ observer, signal: interruption.signal });
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    observer.close();
  }
}

/**
 * Says why results fall short or fail a gate, and sets the exit status. A run that is incomplete has not failed its
 * gate, since the harness may be to blame.
 */
export function printEnding(
  results: readonly Pick<Summary, "shortfall" | "gateFailures">[],
  withShortfalls = false,
): void {
  for (const { shortfall, gateFailures = [] } of results) {
    const lines = [
      ...(withShortfalls && shortfall ? [shortfall] : []),
      ...gateFailures.map((why) => `Gate failed: ${why}`),
    ];
    for (const line of lines) process.stderr.write(`${printable(line)}\n`);
  }
  if (results.some(({ shortfall }) => shortfall !== undefined)) process.exitCode ??= EXIT.incomplete;
  if (results.some(({ gateFailures }) => gateFailures?.length)) process.exitCode ??= EXIT.gateFailed;
}

interface RunFlags extends OutputFlags, Pick<RunOptions, "name" | "out" | "dryRun">, CallOptions {
  /** Every `--model`, in order. */
  models?: string[];
  price?: RunOptions["prices"];
}

type RunWork = (overrides: Control & Pick<RunOptions, "prices">) => Promise<Summary>;

async function printRanking(models: string[], flags: RunFlags, work: RunWork): Promise<void> {
  const [{ evaluateModels }, { formatRanking }] = await Promise.all([
    import("../api/models.js"),
    import("../report/terminal-comparison.js"),
  ]);
  const { name, out, dryRun, device, price: prices } = flags;
  const result = await attended((control) =>
    evaluateModels(models, work, { name, out, dryRun, device, prices, ...control }),
  );
  printResult(flags, result, ({ runs, ranking }) =>
    [...runs.map(formatSummary), ...(ranking ? [formatRanking(ranking, runs)] : [])].join("\n\n"),
  );
  printEnding([{ shortfall: result.shortfall }], true);
  printEnding(result.runs, flags.json);
}

/** The whole of a command that ends in a run's summary, or in one for each `--model`. What `work` is given goes over its flags. */
export async function printRun(flags: RunFlags, work: RunWork): Promise<void> {
  if (flags.models && flags.models.length > 1) return printRanking(flags.models, flags, work);
  const summary = await attended((control) => work({ prices: flags.price, ...control }));
  printResult(flags, summary, formatSummary);
  printEnding([summary], flags.json);
}
