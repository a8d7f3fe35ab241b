// Asks recheck whether some text makes a regular expression take more than linear time.

import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { check } from "recheck";
import { digestOf } from "../../src/core/hash.js";
import { packagePath } from "../../src/files/places.js";
import { writeWhole } from "../../src/files/write.js";
import { collectRegexes, type Found } from "./collect.js";

/**
 * The search is seeded and counts steps, not time, so a busy machine finds the same. It looks for 50,000 characters that take
 * 2,000 steps each. Only the analysis as a whole has a time limit, and to reach it is to fail.
 */
const SEARCH = {
  ...{ randomSeed: 0, maxAttackStringSize: 50_000, attackLimit: 100_000_000 },
  ...{ seedingTimeout: null, incubationTimeout: null, attackTimeout: null, timeout: 120_000 },
};

/** Without one of these, the work at each position is bounded. */
const UNBOUNDED_REPEAT = /[*+]|\{\d+,\}/;

/** Those that passed are not analysed again. `npm ci` forgets them. */
const PASSED_PATH = packagePath("node_modules", ".cache", "linear-regexes.txt");

/** recheck lacks the flag `v`. A difference or intersection of sets is widened to its first set. */
const withoutSets = (source: string, flags: string): [string, string] =>
  flags.includes("v")
    ? [source.replace(/\[(\[[^[\]]*\])(?:--|&&)\[[^[\]]*\]\]/g, "$1"), flags.replace("v", "u")]
    : [source, flags];

async function faultOf({ source, flags }: Found): Promise<string | undefined> {
  if (source === undefined) return "cannot be checked. Build it at the top level, or from a template or `literally`.";
  if (!UNBOUNDED_REPEAT.test(source)) return undefined;
  const result = await check(...withoutSets(source, flags), SEARCH);
  if (result.status === "safe") return undefined;
  const shown = `/${source.slice(0, 200)}/${flags}`;
  if (result.status === "unknown") return `${shown} cannot be checked: ${JSON.stringify(result.error)}`;
  return `${shown} takes ${result.complexity.type} time on ${result.attack.pattern}`;
}

/** A line for each regular expression in these files that can take more than linear time, or cannot be checked. */
export async function slowRegexes(paths: readonly string[], passedPath = PASSED_PATH): Promise<string[]> {
  const passed = new Set((await readFile(passedPath, "utf8").catch(() => "")).split("\n"));
  const keyOf = ({ source, flags }: Found) => digestOf(source, flags, SEARCH);
  const distinct = new Map((await collectRegexes(paths)).map((found) => [found.place + keyOf(found), found]));
  const faults = await new PQueue({ concurrency: availableParallelism() }).addAll(
    Array.from(distinct.values(), (found) => async () => {
      const fault = passed.has(keyOf(found)) ? undefined : await faultOf(found);
      if (!fault) passed.add(keyOf(found));
      return fault ? [`${found.place}: ${fault}`] : [];
    }),
  );
  await writeWhole(passedPath, [...passed].join("\n"));
  return faults.flat();
}
