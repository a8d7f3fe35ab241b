// A run stores absolute paths, and its project may since have been moved, copied or checked out elsewhere.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { usageError } from "../core/errors.js";
import type { Declarations } from "../core/options.js";
import { formatOfName } from "../documents/formats.js";
import { descriptorNamed, targetOf } from "../files/output.js";
import { homeFolder, type Project, thisProject } from "../files/places.js";
import type { Run, RunHeader } from "../store/run.js";

/** Where a kind of run differs in what its stored paths mean. */
export interface StoredPaths {
  /** Its settings are its user's own, so none of them is taken for a path. */
  hasUserSettings?: boolean;
  /** Its `out` is no file of rows but its product, which these settings and facts name. The first is a setting. */
  product?: readonly [string, ...string[]];
}

interface Named {
  set?: string;
  docs?: string[] | string;
  system?: { answers?: string };
  /** These three hold only the file's name. */
  samples?: string;
  problems?: string;
  file?: string;
}

export const isInside = (path: string, folder: string) => join(path, sep).startsWith(join(folder, sep));

export const realOf = (path: string) => (existsSync(path) ? realpathSync(path) : resolve(path));

/** What has become of the folder in which the run began. Its runs move with it, if they are kept inside it. */
function folderNow({ folder, home }: Project): string {
  if (home === homeFolder()) return existsSync(folder) ? folder : process.cwd();
  const way = join(sep, relative(folder, home));
  return isInside(home, folder) && homeFolder().endsWith(way) ? homeFolder().slice(0, -way.length) : process.cwd();
}

/** Where a stored path may be now, the likeliest first. */
function placesOf(path: string, { project }: RunHeader): string[] {
  if (!isAbsolute(path)) return [path];
  if (!project) {
    // The run does not say where it began, so any end of the path may be the part within the project.
    const parts = path.split(sep);
    return [path, ...parts.slice(1).map((_, at) => resolve(...parts.slice(at + 1)))];
  }
  const moved = resolve(folderNow(project), relative(project.folder, path));
  return isInside(path, project.folder) ? [moved, path] : [path, moved];
}

const inputNow = (path: string, header: RunHeader) => placesOf(path, header).find(existsSync) ?? path;

function outputNow(path: string, header: RunHeader): string {
  const folders = placesOf(dirname(path), header);
  const isInProject = header.project && isInside(path, header.project.folder);
  return join((isInProject ? folders[0] : folders.find(existsSync)) ?? process.cwd(), basename(path));
}

/**
 * Brings the paths in an open run's header up to date. The file is not changed. Only the options that are `declared` to
 * name a path count, since others, such as a prompt, can look like one.
 */
export function followProject(
  { header }: Run,
  { hasUserSettings, product }: StoredPaths,
  declared: Declarations,
): void {
  function withPathsNow(value: unknown, key = ""): unknown {
    if (Array.isArray(value)) return value.map((item) => withPathsNow(item, key));
    if (typeof value === "object" && value !== null) {
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withPathsNow(item, name)]));
    }
    if (typeof value !== "string") return value;
    // A stored model has its own name under `name`.
    const names = key === "name" ? "model" : declared[key]?.names;
    if (names === "model" && value.startsWith("hf:")) return `hf:${inputNow(value.slice(3), header)}`;
    if (product?.includes(key)) return outputNow(value, header);
    return names === "path" ? inputNow(value, header) : value;
  }
  // A descriptor belonged to the command that was given it.
  const out = header.out && descriptorNamed(header.out) === undefined ? header.out : undefined;
  Object.assign(header, {
    settings: hasUserSettings ? header.settings : withPathsNow(header.settings),
    facts: hasUserSettings ? header.facts : withPathsNow(header.facts),
    inputs: header.inputs?.map((path) => inputNow(path, header)),
    out: out && outputNow(out, header),
    project: { ...thisProject(), ...(header.project && { folder: folderNow(header.project) }) },
  });
}

/** Whether the way from `folder` to `path` leads through a hidden file or folder, where keys and settings are kept. */
export const isHiddenFrom = (folder: string, path: string): boolean =>
  relative(folder, path)
    .split(sep)
    .some((part) => part !== ".." && part.startsWith("."));

/** Fails if a folder of `docs` holds, or would hold, this file of answers, which a search would then find. One that they name is meant. */
export function checkApartFrom(docs: readonly string[], file: string | undefined): void {
  if (!file) return;
  const path = join(realOf(dirname(file)), basename(file));
  if (formatOfName(path) === undefined || docs.some((source) => realOf(source) === realOf(path))) return;
  const folder = docs.find((source) => isInside(path, realOf(source)) && !isHiddenFrom(realOf(source), path));
  if (folder)
    throw usageError(`${file} would be read as one of the documents in ${folder}, answers and all. Keep it elsewhere.`);
}

/** Whether a stranger may name it as an output, from `folder`: it cannot be a shell's or an editor's settings. */
export async function isHarmlessOutput(path: string, folder = process.cwd()): Promise<boolean> {
  if (/^\/dev\/(?:stdout|stderr|null)$/.test(path)) return true;
  const target = await targetOf(path);
  return !isHiddenFrom(folder, target) && (isInside(target, folder) || /\.(?:jsonl?|[ct]sv|xlsx|gz)$/i.test(target));
}

/** A run may be a stranger's. */
export async function checkStoredOutput({ out, settings }: RunHeader, { product }: StoredPaths): Promise<void> {
  const path = out ?? (product && (settings as Record<string, string | undefined>)[product[0]]);
  if (path === undefined || (await isHarmlessOutput(path))) return;
  throw usageError(`This run would write ${path}. If you mean that, name it yourself with --out.`);
}

/** What writing `out` must not replace: the run itself, what it was made from, and the set that it wrote. It must not join the documents either. */
export function filesOf({ header, path }: Pick<Run, "header" | "path">, out = ""): string[] {
  const { set, docs = [], system, samples, problems, file } = header.settings as Named;
  const named = [set ?? [], docs, system?.answers ?? [], header.inputs ?? []].flat();
  const files = named.flatMap((stored) => placesOf(stored, header));
  const isDocument =
    formatOfName(realOf(out)) !== undefined && files.some((folder) => isInside(realOf(out), realOf(folder)));
  if (!existsSync(out))
    checkApartFrom(
      [docs].flat().flatMap((stored) => placesOf(stored, header)),
      out,
    );
  // A run that lists no inputs knows some only by name.
  const isNamesake = !header.inputs && [samples, problems, file].includes(basename(out));
  return [path, ...files, ...(isDocument || isNamesake ? [out] : [])];
}
