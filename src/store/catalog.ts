import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { FairmarkError, usageError } from "../core/errors.js";
import type { Case } from "../core/task.js";
import { someOf } from "../core/wording.js";
import {
  closeDatabase,
  commit,
  type Database,
  discardDatabase,
  openDatabase,
  readDatabase,
  shareDatabase,
} from "../files/database.js";
import { homeFolder, packagePath, thisProject } from "../files/places.js";
import { closeFolder, makePrivateDatabase } from "../files/private.js";
import { reasonOf } from "../files/read.js";
import { checkFormat, SCHEMA } from "./format.js";
import { tryLock } from "./lock.js";
import { newestFirst, noteRunMade } from "./order.js";
import { type CommonRunSettings, type PlannedTrial, Run, type RunHeader, type RunShape } from "./run.js";

const runsFolder = () => join(homeFolder(), "runs");
const pathOf = (id: string) => join(runsFolder(), `${id}.db`);

const newId = () => randomBytes(5).toString("hex");

// Large pages are quicker to fill with many imported outputs, and slower for one reply after another.
const PAGE_BYTES = 4096;
const BULK_PAGE_BYTES = 32_768;
const BULK_TRIALS = 10_000;

type Access = "read" | "write";
type Filling<Shape extends RunShape> = (database: Database, id: string, release?: () => void) => Run<Shape>;

export const packageVersion = (): string => JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;

export interface RunPlan<Shape extends RunShape>
  extends CommonRunSettings,
    Pick<RunHeader<Shape["settings"], Shape["facts"]>, "kind" | "settings" | "facts" | "labels"> {
  seed?: number;
  /** Of what else decides the result, such as the interpreter. */
  versions?: Record<string, string>;
  cases: readonly Case<Shape["input"], Shape["expected"]>[];
  trials: readonly PlannedTrial<Shape["output"]>[];
  /** Kept in memory only. */
  transient?: boolean;
}

const lockPathOf = (id: string) => join(runsFolder(), `${id}.lock`);
const draftMarkOf = (id: string) => join(runsFolder(), `${id}.draft`);

function lockRun(id: string): () => void {
  let release: (() => void) | undefined;
  try {
    release = tryLock(lockPathOf(id));
  } catch (error) {
    throw usageError(`Cannot write run ${id} in ${homeFolder()}: ${reasonOf(error)}.`, error);
  }
  if (!release) throw usageError(`Run ${id} is still going in another process. Wait for it, or stop it first.`);
  return release;
}

function makeRunsFolder(): void {
  mkdirSync(runsFolder(), { recursive: true, mode: 0o700 });
  // Runs hold the user's prompts and documents, which should not slip into a commit.
  if (storedIds().length === 0) writeFileSync(join(runsFolder(), ".gitignore"), "*\n");
}

function removeDraft(id: string): void {
  try {
    discardDatabase(pathOf(id));
    rmSync(draftMarkOf(id), { force: true });
  } catch {
    // The mark stays, so a later command tries again.
  }
}

/** Of commands that were killed while they created a run. */
function removeDrafts(): void {
  for (const id of idsWith(".draft")) {
    const release = tryLock(lockPathOf(id));
    if (release && existsSync(draftMarkOf(id))) removeDraft(id);
    release?.();
  }
}

/** A file that is marked as a draft is no run yet. So a run is whole or it is not there, and filling it needs no journal. */
function storeNewRun<Shape extends RunShape>(fill: Filling<Shape>, isBulk: boolean): Run<Shape> {
  makeRunsFolder();
  removeDrafts();
  const id = newId();
  const release = lockRun(id);
  let database: Database | undefined;
  try {
    writeFileSync(draftMarkOf(id), "");
    makePrivateDatabase(pathOf(id));
    const draft = new Libsql(pathOf(id));
    database = draft;
    draft.exec(`PRAGMA page_size = ${isBulk ? BULK_PAGE_BYTES : PAGE_BYTES}; PRAGMA journal_mode = OFF`);
    const run = commit(draft, () => fill(draft, id, release));
    shareDatabase(draft);
    noteRunMade(id);
    rmSync(draftMarkOf(id));
    return run;
  } catch (error) {
    database?.close();
    removeDraft(id);
    release();
    throw error;
  }
}

export function createRun<Shape extends RunShape>(plan: RunPlan<Shape>): Run<Shape> {
  const { cases, trials, transient = plan.dry, versions, seed = 0, ...asked } = plan;
  const allVersions = {
    fairmark: packageVersion(),
    node: process.versions.node,
    platform: `${process.platform}-${process.arch}`,
    ...versions,
  };
  const fill: Filling<Shape> = (database, id, release) => {
    database.exec(SCHEMA);
    const header = {
      id,
      createdAt: new Date().toISOString(),
      versions: allVersions,
      project: thisProject(),
      seed,
      ...asked,
    };
    const run = new Run<Shape>(database, header, release);
    run.add(cases, trials);
    run.updateHeader({});
    return run;
  };
  if (transient) return fill(openDatabase(":memory:"), newId());
  try {
    return storeNewRun(fill, trials.length >= BULK_TRIALS && trials[0]?.output !== undefined);
  } catch (error) {
    const cause = error instanceof FairmarkError ? (error.cause ?? error) : error;
    throw usageError(
      `Cannot store the run in ${homeFolder()}: ${reasonOf(cause)}. Set FAIRMARK_HOME to another folder.`,
      error,
    );
  }
}

function readHeader(database: Database, path: string): RunHeader | undefined {
  checkFormat(database, path);
  if (!database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'run'").get()) return undefined;
  const row = database.prepare("SELECT CAST(header AS BLOB) FROM run").raw().get() as [Buffer] | undefined;
  return row && JSON.parse(row[0].toString());
}

/** A reader sees the run as it is now, whatever its command goes on to write. */
function openStored(path: string, access: Access): { database: Database; header: RunHeader | undefined } {
  let database: Database | undefined;
  try {
    database = access === "read" ? readDatabase(path) : openDatabase(path);
    return { database, header: readHeader(database, path) };
  } catch (error) {
    if (database) closeDatabase(database);
    throw error instanceof FairmarkError ? error : usageError(`Cannot open ${path}: ${reasonOf(error)}.`, error);
  }
}

const idsWith = (ending: string): string[] =>
  (existsSync(runsFolder()) ? readdirSync(runsFolder()) : [])
    .filter((name) => name.endsWith(ending) && name !== ending)
    .map((name) => name.slice(0, -ending.length));

function storedIds(): string[] {
  closeFolder(runsFolder());
  return idsWith(".db").filter((id) => !existsSync(draftMarkOf(id)));
}

/** Newest first. A file that cannot be read is an error, unless `onUnreadable` takes it. */
export function listHeaders(onUnreadable?: (error: unknown) => void): RunHeader[] {
  const headers = storedIds().flatMap((id) => {
    try {
      const { database, header } = openStored(pathOf(id), "read");
      closeDatabase(database);
      return header ?? [];
    } catch (error) {
      if (!onUnreadable) throw error;
      onUnreadable(error);
      return [];
    }
  });
  return newestFirst(headers);
}

function idsMatching(name: string): string[] {
  const ids = storedIds();
  if (ids.includes(name)) return [name];
  // A name that was used again means its newest run.
  const newest = name === "latest" ? listHeaders()[0] : listHeaders(() => {}).find((header) => header.name === name);
  return newest ? [newest.id] : ids.filter((id) => name !== "" && id.startsWith(name));
}

function resolveId(name: string): string {
  const matches = idsMatching(name);
  const [id, ...others] = matches;
  if (id === undefined) {
    const names = [...new Set(listHeaders(() => {}).flatMap((header) => header.name ?? []))];
    const known = names.length > 0 ? ` The names are ${someOf(names)}.` : "";
    throw usageError(`No run "${name}" in ${homeFolder()}.${known} "fairmark runs" lists them.`);
  }
  if (others.length > 0) throw usageError(`"${name}" could be any of ${matches.join(", ")}. Give more of the id.`);
  return id;
}

/** `name` is an id, a unique prefix of one, a name, `latest` or a file. Only one process at a time can write a run. */
export function openRun(name: string, access: Access = "read"): Run {
  const isFile = name.endsWith(".db") && existsSync(name);
  if (isFile && access === "write")
    throw usageError(`${name} can only be read there. Copy it to ${pathOf("ID")} first.`);
  const id = isFile ? name : resolveId(name);
  // The lock comes first, or its last holder could still change the header after it is read.
  const release = access === "write" ? lockRun(id) : undefined;
  try {
    const { database, header } = openStored(isFile ? name : pathOf(id), access);
    if (header) return new Run(database, header, release);
    closeDatabase(database);
    throw usageError(`Run ${id} was stopped before it began. Give its command again.`);
  } catch (error) {
    release?.();
    throw error;
  }
}
