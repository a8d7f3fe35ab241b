import type { Ranking } from "../../core/comparison.js";
import { halt, messageOf } from "../../core/errors.js";
import { pick } from "../../core/options.js";
import type { Summary } from "../../core/summary.js";
import { usageOf } from "../../core/usage.js";
import { counted, someOf } from "../../core/wording.js";
import { RESUME_OPTIONS } from "../../kinds/options.js";
import { withResources } from "../../runner/complete.js";
import { realOf } from "../../runner/run-paths.js";
import { listHeaders } from "../../store/catalog.js";
import { noteRunMade } from "../../store/order.js";
import { readingRun } from "../reading.js";
import { resumeRun } from "../runs.js";
import { runInTurn } from "../series.js";
import { Allowance, hasLimit } from "./allowance.js";
import type { Values } from "./commands.js";
import { callsOwnSystem, fingerprinter } from "./fingerprint.js";
import { outsOf, versionOfOut } from "./inputs.js";
import type { ListedRun } from "./matrix.js";
import type { RunFileOptions } from "./options.js";
import { checkAhead, type FileRun, forecast, locating, optionsOf, type Plan, planOf } from "./plan.js";
import { rankComparable } from "./rank.js";
import { type Ending, openRound, type Round } from "./round.js";

/** What `fairmark run --json` prints. */
export interface FileRuns {
  /** In the file's order. */
  runs: FileRun[];
  /** One for each set of runs that can be compared. */
  rankings: Ranking[];
  warnings: string[];
  /** Which runs are missing, and why. */
  shortfall?: string;
}

const stateOf = (id: string) =>
  readingRun(id, async (run) => {
    const { stopped, budget } = run.header;
    return {
      usage: usageOf(run.receipts()),
      isWhole: stopped === undefined && run.trials.every(({ scored }) => scored),
      // A budget that was reached is dropped.
      isAtBudget: stopped !== undefined && budget === undefined,
    };
  });

const takenUpWarning = (begunAt: string) =>
  `This run is from ${begunAt}, when its file was left unfinished. To measure anew, give --fresh.`;

const takenUp = (summary: Summary, begunAt: string): FileRun => ({
  ...summary,
  begunAt,
  warnings: [takenUpWarning(begunAt), ...summary.warnings],
});

async function makeRuns(plan: Plan, round: Round): Promise<Pick<FileRuns, "runs" | "shortfall">> {
  const own = [plan.path, ...outsOf(plan.runs), ...(plan.report ?? [])].map(realOf);
  const fingerprintOf = fingerprinter(plan.folder, own, plan.observer);
  const allowance = new Allowance(plan);
  const atBudget = new AbortController();
  const endings = new Map<ListedRun, Ending>();
  /** Those whose `out` a later run may read. That of any other may be old, or a part. */
  const delivered = new Set<ListedRun>();

  async function make(run: ListedRun, options: Values): Promise<FileRun> {
    endings.set(run, "failed");
    const lacking = plan.sources.get(run)?.find((source) => !delivered.has(source));
    if (lacking) throw halt(`It reads the output of ${lacking.label}, which fell short.`);
    const { key, earlier } = await round.claim(await fingerprintOf(run), callsOwnSystem(run));
    const before = earlier && (await stateOf(earlier.id));
    if (earlier) {
      plan.observer?.notice?.(`${before?.isWhole ? "Keeping" : "Going on with"} run ${earlier.id}.`);
      noteRunMade(earlier.id);
    }
    const given: Values = { ...options, ...allowance.limits(options) };
    const oldOut = await versionOfOut(run);
    let summary: Summary | undefined;
    try {
      summary = await (earlier
        ? resumeRun(earlier.id, pick(given, ...Object.keys(RESUME_OPTIONS), "signal", "observer"))
        : run.command.evaluate({ ...given, listed: { key, checkpoint: run.checkpoint } }));
    } finally {
      // A run that ends in an error may have spent something too.
      const id = summary?.run ?? listHeaders(() => {}).find(({ listed }) => listed?.key === key)?.id;
      const after = id === undefined ? undefined : await stateOf(id);
      if (after) allowance.spend(after.usage, before?.usage);
      const isAtBudget = hasLimit(given) && after?.isAtBudget;
      if (summary && after?.isWhole) endings.set(run, "whole");
      else if (plan.signal?.aborted || isAtBudget) endings.set(run, "paused");
      if (allowance.isSpent || (isAtBudget && !hasLimit(options))) atBudget.abort();
    }
    // A set with fewer questions than were asked for will do, unless an older one was left in its place.
    const isWritten = endings.get(run) === "whole" && (await versionOfOut(run)) !== oldOut;
    if (summary.shortfall === undefined || isWritten) delivered.add(run);
    return { ...(earlier ? takenUp(summary, earlier.createdAt) : summary), matrix: run.matrix };
  }

  const signal = AbortSignal.any([plan.signal ?? [], atBudget.signal].flat());
  const isWhole = () => plan.runs.every((run) => endings.get(run) === "whole");
  const series = plan.runs.map((run) => ({ label: run.label, options: { run, signal, observer: plan.observer } }));
  try {
    const { runs, shortfall } = await runInTurn("Run", series, ({ run, observer }) =>
      make(run, { ...optionsOf(run, plan), observer }).catch(locating(run)),
    );
    const unmade = plan.runs.filter((run) => !endings.has(run)).map(({ label }) => label);
    const reason = plan.signal?.aborted ? "Interrupted" : "The budget is spent";
    const lines = [
      shortfall,
      unmade.length > 0 && `${reason}, with ${counted(unmade.length, "run")} still to come: ${someOf(unmade)}.`,
      !isWhole() && "To go on, give the command again.",
    ];
    return { runs, shortfall: lines.filter(Boolean).join("\n") || undefined };
  } finally {
    const isPaused = signal.aborted || [...endings.values()].includes("paused");
    const needsMending = plan.runs.some((run) => callsOwnSystem(run) && endings.get(run) === "failed");
    await round.end(isWhole() ? "whole" : isPaused && !needsMending ? "paused" : "failed");
  }
}

export function runListed(path: string, options: RunFileOptions): Promise<FileRuns> {
  return withResources(async (own) => {
    const plan = await planOf(path, options);
    if (plan.dryRun) return { ...(await forecast(plan)), rankings: [] };
    const round = own(openRound(path, plan.fresh));
    await checkAhead(plan);
    const { runs, shortfall } = await makeRuns(plan, round);
    const failures = [shortfall];
    const warnings = new Map(runs.flatMap(({ run, begunAt }) => (begunAt ? [[run, takenUpWarning(begunAt)]] : [])));
    for (const out of runs.length > 0 ? (plan.report ?? []) : []) {
      const { writeReportOf } = await import("../report.js");
      await writeReportOf({ runs: runs.map(({ run }) => run), out }, { shortfall, warnings }).catch((error) =>
        failures.push(messageOf(error)),
      );
    }
    const rankings = await rankComparable(runs);
    return { runs, rankings, warnings: [], shortfall: failures.filter(Boolean).join("\n") || undefined };
  });
}
