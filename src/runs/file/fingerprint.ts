// All that can be seen of what decides a run's result. A run is taken up again only while this stays the same.

import { execFile } from "node:child_process";
import { readdir, stat } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { promisify } from "node:util";
import { digestOf } from "../../core/hash.js";
import { sharedPromise } from "../../core/memo.js";
import type { Observer } from "../../core/progress.js";
import { isUrl, loadSource } from "../../documents/sources.js";
import { hashOf, versionOfFile } from "../../files/digests.js";
import { variable } from "../../files/dot-env.js";
import { variablesOf } from "../../kinds/qa/systems/endpoint-request.js";
import { splitName } from "../../models/names.js";
import { SECRET_NAME } from "../../models/storable.js";
import { openRunModel } from "../../runner/model-options.js";
import { isInside } from "../../runner/run-paths.js";
import { packageVersion } from "../../store/catalog.js";
import { dataOf, filesOf } from "./inputs.js";
import { type ListedRun, type ListedSetting, valuesOf } from "./matrix.js";
import { modelNameOf } from "./paths.js";
import { endpointOf } from "./trust.js";

/** They decide how fast and how far a run goes, and `resume` takes them anew. */
const PACING = ["concurrency", "workers", "maxCalls", "maxTotalTokens"];

const isFile = async (path: string) => (await stat(path).catch(() => undefined))?.isFile();

export const callsOwnSystem = ({ settings }: ListedRun): boolean =>
  settings.some(({ key }) => key === "endpoint" || key === "program");

/** Opening an API's model also shows a wrong name or a missing key. */
export async function modelVersion({ key, value, paths }: ListedSetting, observer?: Observer): Promise<unknown> {
  const { prefix, name } = splitName(modelNameOf(key, value));
  // BERTScore has short names of its own for the hub's models.
  if (prefix === "hf" && (key !== "bertscoreModel" || paths.length > 0)) {
    const checkpoint = await (await import("../../local/checkpoint.js")).openCheckpoint(name, observer);
    // On the hub, the folder's name is the revision.
    const folder = dirname(await checkpoint.path("config.json"));
    if (paths.length === 0) return folder;
    const files = (await readdir(folder)).sort().map((file) => join(folder, file));
    return Promise.all(files.map(async (file) => (await isFile(file)) && versionOfFile(file)));
  }
  if (key !== "model" && key !== "judge") return undefined;
  const model = await openRunModel(value as string, {}, observer);
  await model.close?.();
  return model.identity;
}

/** The commit and the changes to it, but for those in `own` files. Nothing outside a repository. */
async function gitState(folder: string, own: readonly string[]): Promise<unknown> {
  const excluded = own
    .filter((path) => isInside(path, folder))
    .map((path) => `:(exclude,literal)${relative(folder, path)}`);
  const git = (...args: string[]) =>
    promisify(execFile)("git", ["-c", "core.fsmonitor=false", ...args], { cwd: folder, maxBuffer: Infinity }).then(
      ({ stdout }) => stdout,
    );
  const changes = [
    "diff-index",
    "--patch",
    "--full-index",
    "--no-ext-diff",
    "--no-textconv",
    "HEAD",
    "--",
    ":/",
    ...excluded,
  ];
  return Promise.all([git("rev-parse", "HEAD"), git(...changes)]).catch(() => undefined);
}

/** `own` are the file itself and its outputs. */
export function fingerprinter(folder: string, own: readonly string[], observer?: Observer) {
  const hashes = new Map<string, Promise<string>>();
  /** A file that cannot be read is the run's to report. */
  const contentOf = (path: string) =>
    versionOfFile(path)
      .then((version) => sharedPromise(hashes, version, () => hashOf(path)))
      .catch(() => undefined);

  async function systemOf(run: ListedRun): Promise<unknown> {
    const { program = "" } = valuesOf(run) as { program?: string };
    const endpoint = await endpointOf(run);
    const words = program.split(/[\s"'=]+/).map((word) => resolve(folder, word));
    const scripts = words.filter(
      (path) => /\.(?:py|[cm]?[jt]s|sh|rb|jar|exe|ya?ml|toml)$/i.test(path) || path === words[0],
    );
    const named = endpoint ? variablesOf(endpoint).names : (program.match(/(?<=\$\{?)\w+/g) ?? []);
    const variables = named.filter((name) => !SECRET_NAME.test(name));
    return [
      await gitState(folder, own),
      await Promise.all(scripts.map(contentOf)),
      variables.map((name) => variable(name)),
    ];
  }

  return async (run: ListedRun): Promise<string> => {
    const parts: unknown[] = [packageVersion(), run.command.name, run.checkpoint?.place];
    for (const setting of run.settings.toSorted((a, b) => a.key.localeCompare(b.key))) {
      const { key, value, option } = setting;
      if (!PACING.includes(key)) parts.push(key, value);
      if (option.names === "model") parts.push(await modelVersion(setting, observer));
      for (const url of key === "docs" ? (value as string[]).filter(isUrl) : []) {
        const loaded = await loadSource(url);
        parts.push("hash" in loaded && loaded.hash);
      }
    }
    for (const setting of dataOf(run)) {
      for (const path of await filesOf(setting)) parts.push(path, await contentOf(path));
    }
    return digestOf(parts, callsOwnSystem(run) && (await systemOf(run)));
  };
}
