import { constants, existsSync, realpathSync } from "node:fs";
import { access } from "node:fs/promises";
import { delimiter, dirname, join, resolve } from "node:path";
import { usageError } from "../../core/errors.js";
import type { Observer } from "../../core/progress.js";
import { reasonOf } from "../../files/read.js";
import type { Job } from "../sandbox.js";
import type { Steps, Wording } from "../steps.js";
import { type Printed, runTool, type ToolOptions } from "../tool.js";

export interface Preparing {
  observer?: Observer;
  signal?: AbortSignal;
}

/** A toolchain that is ready for samples. */
export interface Prepared {
  steps(job: Job): Steps | Promise<Steps>;
  /** Files and folders that it fetched or built. If one changes during a run, a failure is not the sample's. */
  cached?: string[];
}

/** The user's own compiler or runtime for one language. */
export interface Toolchain {
  /** For the run's record. */
  versions: Record<string, string>;
  wording: Wording;
  /** Fetches and builds what all samples share. `forProjects` adds a test framework. */
  prepare(forProjects: boolean, preparing: Preparing): Promise<Prepared>;
}

/** Runs a tool outside the jail, so never on anything that a model wrote. `advice` mends a tool that is missing. */
export async function ask(command: string[], advice: string, options: ToolOptions = {}): Promise<Printed> {
  const [program = "", ...args] = command;
  try {
    return await runTool(program, args, options);
  } catch (error) {
    options.signal?.throwIfAborted();
    const { code, stderr } = error as { code?: string; stderr?: string };
    if (code === "ENOENT") throw usageError(`${program} is not installed. ${advice}`, error);
    throw usageError(`${program} failed: ${stderr?.trim().slice(-1000) || reasonOf(error)}. ${advice}`, error);
  }
}

export async function onPath(name: string): Promise<string | undefined> {
  for (const folder of (process.env.PATH ?? "").split(delimiter)) {
    const path = resolve(folder, name);
    const runnable = await access(path, constants.X_OK).then(
      () => true,
      () => false,
    );
    if (runnable) return path;
  }
  return undefined;
}

export const existing = (paths: readonly string[]): string[] => [
  ...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path))),
];

/** A program and the libraries installed with it. Never its whole prefix, which can be the user's home. */
export const withLibraries = (program: string): string[] =>
  existing([program, join(dirname(dirname(realpathSync(program))), "lib")]);

export const installAdvice = (what: string, debian: string, homebrew: string): string =>
  `Install ${what}: ${process.platform === "darwin" ? `brew install ${homebrew}` : `sudo apt install ${debian}`}`;
