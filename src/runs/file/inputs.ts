// The files that runs read and write.

import { statSync } from "node:fs";
import { attempt } from "../../core/errors.js";
import { listSources } from "../../documents/sources.js";
import { versionOfFile } from "../../files/digests.js";
import { isStream } from "../../files/output.js";
import type { ListedRun, ListedSetting } from "./matrix.js";
import { errorAt } from "./read.js";

const outOf = ({ settings }: ListedRun): ListedSetting | undefined => settings.find(({ key }) => key === "out");

export const outsOf = (runs: readonly ListedRun[]): string[] => runs.flatMap((run) => outOf(run)?.paths ?? []);

/** Changes whenever the run's `out` is written. */
export const versionOfOut = (run: ListedRun): Promise<string | undefined> =>
  Promise.all(outsOf([run]).map(versionOfFile)).then(String, () => undefined);

/** Those that name data, and not a model, an interpreter or an output. */
export const dataOf = ({ settings }: ListedRun): ListedSetting[] =>
  settings.filter(
    ({ key, option, paths }) => paths.length > 0 && option.names !== "model" && key !== "out" && key !== "python",
  );

/** The files that are there now, with those in its folders. */
export async function filesOf(setting: ListedSetting): Promise<string[]> {
  const there = setting.paths.filter((path) => {
    const status = attempt(() => statSync(path));
    if (!status || status.isFile() || status.isDirectory()) return status;
    throw errorAt(setting, `${path} is no file or folder. A run's inputs are read more than once, so save it first.`);
  });
  const { found, skipped } = await listSources(there);
  // Of documents, a file of another format is not read.
  return setting.key === "docs" ? found : [...found, ...skipped.map(({ source }) => source)];
}

/** The runs whose `out` each run reads. Fails where one run would write over another's input or output. */
export async function sourcesOfRuns(runs: readonly ListedRun[]): Promise<Map<ListedRun, ListedRun[]>> {
  const writers = new Map<string, ListedRun>();
  const read = new Set<string>();
  const sources = new Map<ListedRun, ListedRun[]>();
  for (const run of runs) {
    const inputs = dataOf(run).flatMap(({ paths }) => paths);
    sources.set(
      run,
      inputs.flatMap((path) => writers.get(path) ?? []),
    );
    for (const path of inputs) read.add(path);
    const out = outOf(run);
    const [path] = out?.paths ?? [];
    if (!out || path === undefined || (await isStream(path))) continue;
    if (writers.has(path)) throw errorAt(out, `An earlier run writes ${path} too. Give each its own out.`);
    if (read.has(path)) throw errorAt(out, `${path} is an input of this run or an earlier one. Choose another name.`);
    writers.set(path, run);
  }
  return sources;
}
