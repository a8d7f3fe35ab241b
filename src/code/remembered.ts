import { readFile } from "node:fs/promises";
import { digestOf } from "../core/hash.js";
import { cachePath } from "../files/places.js";
import { writeWhole } from "../files/write.js";
import { packageVersion } from "../store/catalog.js";
import type { Problem, Testing } from "./benchmark.js";

/**
 * Why each task that fails `check` does. Compiling costs too much to check every task in every run, so a task that
 * passed is not checked again until it, a toolchain or fairmark changes. One that failed always is.
 */
export async function checkedOnce<Details, Failure>(
  problems: readonly Problem<Details>[],
  { sandbox, observer, timeoutSeconds }: Testing,
  check: (problem: Problem<Details>, unchecked: readonly Problem<Details>[]) => Promise<Failure | undefined>,
): Promise<[taskId: string, Failure][]> {
  const path = cachePath(
    "controls",
    `${digestOf(packageVersion(), Object.entries(sandbox.versions).sort(), timeoutSeconds).slice(0, 16)}.txt`,
  );
  // What this machine remembers does not vouch for a queue's workers, nor the other way round.
  const remembers = !sandbox.queue;
  const known = new Set(remembers ? (await readFile(path, "utf8").catch(() => "")).split("\n") : []);
  const keyOf = ({ prompt, reference, details }: Problem<Details>) => digestOf(prompt, reference, details);
  const unknown = problems.filter((problem) => !known.has(keyOf(problem)));
  let checked = 0;
  const failures = await Promise.all(
    unknown.map(async (problem): Promise<[string, Failure][]> => {
      const failure = await check(problem, unknown);
      observer?.progress?.("Checking the tests", ++checked, unknown.length);
      if (failure !== undefined) return [[problem.taskId, failure]];
      known.add(keyOf(problem));
      return [];
    }),
  );
  if (remembers && failures.some(({ length }) => length === 0)) await writeWhole(path, [...known].join("\n"));
  return failures.flat();
}
