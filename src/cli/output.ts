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
  const text = known || !(error instanceof Error) ? messageOf(error) : (error.stack ?? error.message);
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

/** The whole of a command that ends in a run's summary. */
export async function printRun(flags: OutputFlags, work: (control: Control) => Promise<Summary>): Promise<void> {
  const summary = await attended(work);
  printResult(flags, summary, formatSummary);
  if (summary.shortfall === undefined) return;
  if (flags.json) process.stderr.write(`${printable(summary.shortfall)}\n`);
  process.exitCode ??= EXIT.incomplete;
}
