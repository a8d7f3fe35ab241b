import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Summary } from "../../src/core/summary.js";
import { packagePath } from "../../src/files/places.js";

export const COMMAND_PATH = packagePath("dist", "cli", "main.js");

export interface Ended {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** `env` is added to this process's environment. */
export function start(program: string, args: string[], options: SpawnOptions = {}) {
  const child = spawn(program, args, {
    ...options,
    env: { ...process.env, ...options.env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const ended: Promise<Ended> = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]).then(
    ([[status], stdout, stderr]) => ({ status, stdout, stderr }),
  );
  return { child: child as ChildProcess, ended };
}

export const startFairmark = (args: string[], options?: SpawnOptions) =>
  start(process.execPath, [COMMAND_PATH, ...args], options);

/** Runs the built command. */
export const fairmark = (args: string[], options?: SpawnOptions): Promise<Ended> => startFairmark(args, options).ended;

/** Runs the built command with `--json`, and fails unless it succeeds. */
export async function fairmarkJson<Result = Summary>(args: string[], options?: SpawnOptions): Promise<Result> {
  const { status, stdout, stderr } = await fairmark([...args, "--json"], options);
  if (status !== 0) throw new Error(`fairmark ${args.join(" ")} exited with ${status}:\n${stderr}`);
  return JSON.parse(stdout);
}
