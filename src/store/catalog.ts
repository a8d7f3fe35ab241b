import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FairmarkError, usageError } from "../core/errors.js";
import type { Case } from "../core/task.js";
import { type Database, openDatabase } from "../files/database.js";
import { homeFolder, packagePath } from "../files/places.js";
import { reasonOf } from "../files/read.js";
import { checkFormat, createSchema } from "./format.js";
import { tryLock } from "./lock.js";
import { type PlannedTrial, Run, type RunHeader, type RunShape, type RunTerms } from "./run.js";

const runsFolder = () => join(homeFolder(), "runs");
const pathOf = (id: string) => join(runsFolder(), `${id}.db`);

export const packageVersion = (): string => JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;

export interface RunPlan<Shape extends RunShape>
  extends RunTerms,
    Pick<RunHeader<Shape["settings"], Shape["facts"]>, "kind" | "settings" | "facts"> {
  seed?: number;
  /** Of what else decides the result, such as the interpreter. */
  versions?: Record<string, string>;
  cases: readonly Case<Shape["input"], Shape["expected"]>[];
  trials: readonly PlannedTrial<Shape["output"]>[];
  /** Kept in memory only. */
  transient?: boolean;
}

function lockRun(id: string): () => void {
  const release = tryLock(join(runsFolder(), `${id}.lock`));
  if (!release) throw usageError(`Run ${id} is still going in another process. Wait for it, or stop it first.`);
  return release;
}

function makeRunsFolder(): void {
  // Runs hold the user's prompts and documents, which should not slip into a commit.
  if (mkdirSync(runsFolder(), { recursive: true })) writeFileSync(join(runsFolder(), ".gitignore"), "*\n");
}

export function createRun<Shape extends RunShape>(plan: RunPlan<Shape>): Run<Shape> {
  const { cases, trials, transient = plan.dry, versions, seed = 0, ...asked } = plan;
  const id = randomBytes(5).toString("hex");
  const allVersions = {
    fairmark: packageVersion(),
    node: process.versions.node,
    platform: `${process.platform}-${process.arch}`,
    ...versions,
  };
  const header = { id, createdAt: new Date().toISOString(), versions: allVersions, seed, ...asked };
  try {
    if (!transient) makeRunsFolder();
    const release = transient ? undefined : lockRun(id);
    const database = openDatabase(transient ? ":memory:" : pathOf(id));
    createSchema(database);
    const run = new Run<Shape>(database, header, release);
    run.add(cases, trials);
    // Last: a file without a header is a run that never began.
    run.updateHeader({});
    return run;
  } catch (error) {
    throw usageError(
      `Cannot store the run in ${homeFolder()}: ${reasonOf(error)}. Set FAIRMARK_HOME to another folder.`,
      error,
    );
  }
}

function readHeader(database: Database, path: string): RunHeader | undefined {
  checkFormat(database, path);
  if (!database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'run'").get()) return undefined;
  const row = database.prepare("SELECT header FROM run").raw().get() as [string] | undefined;
  return row && JSON.parse(row[0]);
}

function openStored(id: string): { database: Database; header: RunHeader | undefined } {
  let database: Database | undefined;
  try {
    database = openDatabase(pathOf(id));
    return { database, header: readHeader(database, pathOf(id)) };
  } catch (error) {
    database?.close();
    throw error instanceof FairmarkError ? error : usageError(`Cannot open ${pathOf(id)}: ${reasonOf(error)}.`, error);
  }
}

const storedIds = (): string[] =>
  (existsSync(runsFolder()) ? readdirSync(runsFolder()) : []).flatMap((name) => /^(.+)\.db$/.exec(name)?.[1] ?? []);

/** Newest first. A file that cannot be read is an error, unless `onUnreadable` takes it. */
export function listHeaders(onUnreadable?: (error: unknown) => void): RunHeader[] {
  const headers = storedIds().flatMap((id) => {
    try {
      const { database, header } = openStored(id);
      database.close();
      return header ?? [];
    } catch (error) {
      if (!onUnreadable) throw error;
      onUnreadable(error);
      return [];
    }
  });
  return headers.sort((a, b) => b.createdAt.localeCompare(a.createdAt));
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
  if (id === undefined) throw usageError(`No run "${name}" in ${homeFolder()}. "fairmark runs" lists them.`);
  if (others.length > 0) throw usageError(`"${name}" could be any of ${matches.join(", ")}. Give more of the id.`);
  return id;
}

/** `name` is an id, a unique prefix of one, a name, or `latest`. Only one process at a time can write a run. */
export function openRun(name: string, access: "read" | "write" = "read"): Run {
  const id = resolveId(name);
  const { database, header } = openStored(id);
  try {
    if (!header) throw usageError(`Run ${id} was stopped before it began. Give its command again.`);
    return new Run(database, header, access === "write" ? lockRun(id) : undefined);
  } catch (error) {
    database.close();
    throw error;
  }
}
