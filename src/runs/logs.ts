import { groupBy, sum } from "../core/collections.js";
import type { Summary } from "../core/summary.js";
import type { Case, Trial } from "../core/task.js";
import { checkOutputPath, writeOutput } from "../files/output.js";
import { formatFor } from "../files/output-format.js";
import type { RunKind } from "../kinds/kind.js";
import { outline } from "../report/outline.js";
import { summarize } from "../report/summary.js";
import { filesOf } from "../runner/run-paths.js";
import type { Call, Run, RunHeader } from "../store/run.js";
import { readingRun } from "./reading.js";

export interface CaseRecord extends Case {
  /** In a code run, `program` is what ran. An error's line number counts its lines. */
  trials: (Trial & { calls: Call[]; program?: string })[];
}

/** All that explains a run's scores. Like the run, it holds no key. */
export interface RunLog extends Pick<RunHeader, "createdAt" | "seed" | "settings" | "versions"> {
  summary: Summary;
  /** What the model calls that were not cached took, added up. */
  modelSeconds: number;
  /** With every prompt, passage, reply, score and reason. */
  cases: CaseRecord[];
}

/** For each log, what writing it to a path must not replace. */
const sparedBy = new WeakMap<RunLog, (path: string) => string[]>();

export type LogFormat = "json" | "txt";

export function caseRecords(run: Run, kind: RunKind, trials: readonly Trial[], calls: Iterable<Call>): CaseRecord[] {
  const callsOf = new Map(trials.map(({ position }) => [position, [] as Call[]]));
  for (const call of calls) callsOf.get(call.trial)?.push(call);
  return Array.from(
    groupBy(trials, ({ caseId }) => caseId),
    ([caseId, own]) => ({
      ...run.caseOf({ caseId }),
      trials: own.map((trial) => ({
        ...trial,
        program: kind.programOf?.(run, trial),
        calls: callsOf.get(trial.position) ?? [],
      })),
    }),
  );
}

export function runLog(name: string): Promise<RunLog> {
  return readingRun(name, async (run, kind) => {
    const { createdAt, seed, settings, versions } = run.header;
    const summary = summarize(run, kind.describe(run));
    const calls = [...run.calls()];
    const cases = caseRecords(run, kind, run.trials, calls);
    const modelSeconds = sum(calls.map(({ reply }) => (reply.cached ? 0 : (reply.latencyMs ?? 0)))) / 1000;
    const log = { createdAt, seed, settings, versions, summary, modelSeconds, cases };
    const stored = { header: run.header, path: run.path };
    sparedBy.set(log, (path) => filesOf(stored, path));
    return log;
  });
}

const indented = (data: object) => JSON.stringify(data, null, 2);

// A case at a time: a whole log may be longer than a string can be.
function* asJson(logs: readonly RunLog[]): Generator<string> {
  yield "[";
  for (const [index, { cases, ...head }] of logs.entries()) {
    yield `${index > 0 ? "," : ""}\n${indented(head).slice(0, -2)},\n  "cases": [`;
    for (const [at, record] of cases.entries()) yield `${at > 0 ? "," : ""}\n${indented(record)}`;
    yield "]}";
  }
  yield "]\n";
}

function* asText(logs: readonly RunLog[]): Generator<string> {
  for (const { cases, ...head } of logs) for (const part of [head, ...cases]) yield `${outline(part).join("\n")}\n\n`;
}

const FORMATS: Record<string, LogFormat> = { "": "json", ".json": "json", ".txt": "txt" };

/** JSON, or indented text where the name ends in `.txt`. */
export async function writeLogs(path: string, logs: readonly RunLog[], format?: LogFormat): Promise<void> {
  const isText = (format ?? formatFor(path, FORMATS)) === "txt";
  await checkOutputPath(
    path,
    logs.flatMap((log) => sparedBy.get(log)?.(path) ?? []),
  );
  await writeOutput(path, isText ? asText(logs) : asJson(logs));
}
