import { leavesOf, sum } from "../core/collections.js";
import type { Summary } from "../core/summary.js";
import type { RunHeader } from "../store/run.js";
import { printable } from "./terminal.js";

export interface Entry<Value> {
  key: string;
  value: Value;
}

/** A run as MLflow keeps one. */
export interface MlflowEntries {
  name: string;
  status: "FINISHED" | "FAILED" | "KILLED";
  params: Entry<string>[];
  metrics: Entry<number>[];
  tags: Entry<string>[];
}

export const TAG_PREFIX = "fairmark.";
export const RUN_TAG = `${TAG_PREFIX}run`;

/** What every backend takes, less room for a number that tells two keys apart. */
const KEY_BYTES = 240;
const VALUE_BYTES = 5000;

function cut(text: string, bytes: number): string {
  const safe = printable(text);
  if (Buffer.byteLength(safe) <= bytes) return safe;
  const { read } = new TextEncoder().encodeInto(safe, new Uint8Array(bytes - Buffer.byteLength("…")));
  return `${safe.slice(0, read)}…`;
}

/** A key is a file's name on some servers, so it has few kinds of character, and may not differ from another by case alone. */
function withLegalKeys<Value>(entries: readonly (readonly [string, Value])[]): Entry<Value>[] {
  const taken = new Set<string>();
  return entries.map(([name, value]) => {
    const legal = cut(name.normalize().replaceAll("@", "_at_"), KEY_BYTES).replace(/^\.|[^\p{L}\p{N}_.-]/gu, "_");
    let key = legal;
    for (let number = 2; key === "" || taken.has(key.toLowerCase()); number++) key = `${legal}_${number}`;
    taken.add(key.toLowerCase());
    return { key, value };
  });
}

const textEntries = (data: object): Entry<string>[] =>
  withLegalKeys(
    leavesOf(data).map(([name, value]) => [
      name,
      cut(typeof value === "string" ? value : JSON.stringify(value), VALUE_BYTES),
    ]),
  );

/** No key names a model, so that runs of different models share their columns. */
function spendingOf({ usage, models = {} }: Summary, { settings }: RunHeader): object {
  const costs = Object.values(models).flatMap(({ cost }) => cost ?? []);
  const tested = (settings as { model?: { name?: string } }).model?.name;
  const latencyMs = tested === undefined ? undefined : models[tested]?.latencyMs;
  return { ...usage, cost: costs.length > 0 ? sum(costs) : undefined, latencyMs };
}

function metricsOf(summary: Summary, header: RunHeader): Entry<number>[] {
  const { metrics, counts, outcomes } = summary;
  const figures = Object.entries(metrics).map(([name, { value }]) => [name, value] as const);
  const bounds = Object.entries(metrics).flatMap(([name, { value: _, ...rest }]) => leavesOf(rest, `${name}_`));
  const all = [...figures, ...bounds, ...leavesOf({ counts, outcomes, usage: spendingOf(summary, header) })];
  return withLegalKeys(all.filter((entry): entry is [string, number] => Number.isFinite(entry[1])));
}

function statusOf({ shortfall, counts }: Summary): MlflowEntries["status"] {
  if (shortfall === undefined) return "FINISHED";
  return counts.faults === 0 && counts.scored < counts.planned ? "KILLED" : "FAILED";
}

export function mlflowEntries(summary: Summary, header: RunHeader): MlflowEntries {
  const { run, kind, name, title, warnings, shortfall } = summary;
  const { seed, settings, versions } = header;
  return {
    name: name === undefined ? `${cut(title, KEY_BYTES - run.length)} [${run}]` : cut(name, KEY_BYTES),
    status: statusOf(summary),
    params: textEntries({ ...(settings as object), seed, versions }),
    metrics: metricsOf(summary, header),
    tags: textEntries({ fairmark: { run, kind, title, warnings: warnings.join("\n") || undefined, shortfall } }),
  };
}
