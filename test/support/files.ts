import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { packagePath } from "../../src/files/places.js";

/** A new folder that is removed after the test file. */
export const scratchFolder = (): string => mkdtempSync(join(process.env.TEST_SCRATCH as string, "case-"));

export function scratchFile(name: string, content: string | Uint8Array): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

export const outFile = (): string => join(scratchFolder(), "out.jsonl");

export const jsonLines = (rows: readonly unknown[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const readJsonLines = <Row = Record<string, unknown>>(path: string): Row[] =>
  (path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path))
    .toString()
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Outside data, for conformance checks and benchmarks only. */
export const outsideData = (...parts: string[]): string =>
  resolve(process.env.FAIRMARK_OUTSIDE_DATA ?? packagePath("..", "shared", "data"), ...parts);

/** Conformance checks take a share of their slowest data, so that CI stays short. `CONFORMANCE=full` takes it all. */
export const FULL_CONFORMANCE = process.env.CONFORMANCE === "full";
