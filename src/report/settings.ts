import { leavesOf } from "../core/collections.js";
import type { Run } from "../store/run.js";

/** What was asked for, and what of the machine and its findings can move a figure. */
function settingsOf({ header, trials, cases }: Run): Map<string, unknown> {
  const { judge, bertscore, corpusDigest } = header.facts as Record<string, unknown>;
  const documents = typeof corpusDigest === "string" ? corpusDigest.slice(0, 12) : undefined;
  const samplesPerCase = Number((trials.length / Math.max(1, cases.size)).toFixed(2));
  const found = { judge, bertscore, documents, samplesPerCase, seed: header.seed, versions: header.versions };
  return new Map(
    [...leavesOf(header.settings as object), ...leavesOf(found)].filter(([path]) => !path.endsWith(".byName")),
  );
}

export function differingSettings(a: Run, b: Run): Record<string, { a: unknown; b: unknown }> {
  const [inA, inB] = [settingsOf(a), settingsOf(b)];
  const paths = [...new Set([...inA.keys(), ...inB.keys()])];
  return Object.fromEntries(
    paths
      .filter((path) => JSON.stringify(inA.get(path)) !== JSON.stringify(inB.get(path)))
      .map((path) => [path, { a: inA.get(path) ?? null, b: inB.get(path) ?? null }]),
  );
}
