import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { COMMAND_PATH } from "./command.js";

export async function until(holds: () => unknown, what: () => string, timeoutMs = 60_000): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (!(await holds())) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what()}`);
    await sleep(20);
  }
}

/** A process whose output can be read while it runs. `env` is added to this process's environment. */
export function watched(program: string, args: string[], options: SpawnOptions = {}) {
  const env = { ...process.env, ...options.env };
  const child = spawn(program, args, { ...options, env, stdio: ["ignore", "pipe", "pipe"] });
  const printed = { stdout: "", stderr: "" };
  child.stdout.on("data", (chunk) => (printed.stdout += chunk));
  child.stderr.on("data", (chunk) => (printed.stderr += chunk));
  const ended = once(child, "close").then(([status]) => ({ status: status as number | null, ...printed }));
  let hasEnded = false;
  child.on("close", () => (hasEnded = true));
  const all = () => printed.stdout + printed.stderr;
  return {
    pid: child.pid as number,
    ended,
    printed: all,
    async says(pattern: RegExp) {
      const what = () => `${pattern} in:\n${all()}`;
      await until(() => hasEnded || pattern.test(all()), what);
      if (!pattern.test(all())) throw new Error(`It ended without ${what()}`);
    },
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}

export type Watched = ReturnType<typeof watched>;

export const watchedFairmark = (args: string[], options?: SpawnOptions): Watched =>
  watched(process.execPath, [COMMAND_PATH, ...args], options);
