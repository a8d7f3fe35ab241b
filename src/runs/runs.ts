import { resolve } from "node:path";
import { messageOf, usageError } from "../core/errors.js";
import { checkOptions, flagsGiven } from "../core/options.js";
import type { Observer } from "../core/progress.js";
import type { Summary, Usage } from "../core/summary.js";
import { type Ceilings, totalTokens, usageOf } from "../core/usage.js";
import { loadDotEnv } from "../files/dot-env.js";
import type { ResumeOptions, RunKind } from "../kinds/kind.js";
import { PATH_OPTIONS, RESUME_OPTIONS } from "../kinds/options.js";
import { ENDPOINT_OPTIONS } from "../kinds/qa/options.js";
import { kindOfRun } from "../kinds/registry.js";
import { summarize } from "../report/summary.js";
import { withResources } from "../runner/complete.js";
import { checkRowsFile, writeRows } from "../runner/rows-file.js";
import { checkRunOptions } from "../runner/run-options.js";
import { checkStoredOutput, filesOf, followProject } from "../runner/run-paths.js";
import { INTERVAL_METHOD } from "../stats/interval.js";
import { listHeaders, openRun } from "../store/catalog.js";
import type { RunHeader } from "../store/run.js";
import { type CaseRecord, caseRecords, runLog, writeLogs } from "./logs.js";
import { readingRun } from "./reading.js";

export interface RunListing extends Pick<Summary, "run" | "name" | "kind" | "title" | "metrics" | "counts"> {
  createdAt: string;
}

export interface StoredRun extends Summary, Pick<RunHeader, "createdAt" | "seed" | "settings" | "versions"> {}

export type { CaseRecord };

/** The stored runs, newest first. */
export async function listRuns({ observer }: { observer?: Observer } = {}): Promise<RunListing[]> {
  const unreadable: unknown[] = [];
  const headers = listHeaders((error) => unreadable.push(error));
  if (headers.length === 0 && unreadable.length > 0) throw unreadable[0];
  for (const error of unreadable) observer?.notice?.(messageOf(error));
  const listings: RunListing[] = [];
  for (const { id, name, kind, createdAt, headline } of headers) {
    // The copy is missing or behind where the process was killed or is still at work, or its intervals were made otherwise.
    const current = headline?.method === INTERVAL_METHOD && headline.counts.scored === headline.counts.planned;
    const { title, metrics, counts } = current ? headline : await showRun(id);
    listings.push({ run: id, name, kind, createdAt, title, metrics, counts });
  }
  return listings;
}

/** A stored run's summary, computed from its trials, with its settings. `out` writes its rows again, and `log` all that it holds. */
export function showRun(name: string, options: { out?: string; log?: string } = {}): Promise<StoredRun> {
  return readingRun(name, async (run, kind) => {
    const { out, log } = options;
    if (out && log && resolve(out) === resolve(log))
      throw usageError("--out and --log name one file. Give each its own.");
    if (out !== undefined) await checkRowsFile(out, filesOf(run, out));
    if (log !== undefined) await writeLogs(log, [await runLog(name)]);
    if (out !== undefined) await writeRows(out, () => kind.rows(run));
    const { createdAt, seed, settings, versions } = run.header;
    return { ...summarize(run, kind.describe(run)), createdAt, seed, settings, versions };
  });
}

/** All that a run holds on one case: every prompt, reply and score. */
export function showCase(name: string, caseId: string): Promise<CaseRecord> {
  return readingRun(name, async (run, kind) => {
    const found = run.cases.get(caseId);
    if (!found)
      throw usageError(`Run ${run.header.id} has no case "${caseId}". Its first is "${run.trials[0]?.caseId}".`);
    const trials = run.trials.filter((trial) => trial.caseId === caseId);
    return caseRecords(run, kind, trials, run.calls())[0] ?? { ...found, trials: [] };
  });
}

const onTopOf = (spent: Usage, { calls, tokens }: Ceilings): Ceilings => ({
  calls: calls && calls + spent.calls,
  tokens: tokens && tokens + totalTokens(spent),
});

function checkApplies({ id, kind, settings }: RunHeader, { resumeTakes = [] }: RunKind, options: ResumeOptions): void {
  const hasEndpoint = (settings as { system?: { endpoint?: object } }).system?.endpoint !== undefined;
  if (!hasEndpoint && flagsGiven(ENDPOINT_OPTIONS, options).length > 0) {
    throw usageError(
      `--endpoint, --request, --header, --answer-path, --passages-path and --timeout go with a run that had an endpoint, and ${id} had none.`,
    );
  }
  const stray = (["queue", "docs"] as const).find((option) => options[option] && !resumeTakes.includes(option));
  if (stray) throw usageError(`--${stray} does not apply to ${id}, which is a ${kind} run.`);
}

/** Goes on with a run that was stopped or had faults. No finished model call is made again. */
export function resumeRun(name: string, options: ResumeOptions = {}): Promise<Summary> {
  return withResources(async (own) => {
    await loadDotEnv();
    checkOptions(RESUME_OPTIONS, options);
    const run = own(openRun(name, "write"));
    const kind = await kindOfRun(run);
    checkApplies(run.header, kind, options);
    const spared = options.out === undefined || kind.product ? [] : filesOf(run, options.out);
    followProject(run, kind, PATH_OPTIONS);
    if (options.out === undefined) await checkStoredOutput(run.header, kind);
    const given = { ...options, out: options.out ?? run.header.out, encoding: options.encoding ?? run.header.encoding };
    const { out, encoding, budget } = await checkRunOptions(given, spared);
    run.updateHeader({ out, encoding, budget: budget ? onTopOf(usageOf(run.receipts()), budget) : run.header.budget });
    return kind.resume(run, { ...options, encoding });
  });
}
