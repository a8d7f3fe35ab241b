import { Redis } from "ioredis";
import type { TestContext } from "vitest";
import { outFile, readJsonLines, scratchFolder } from "./files.js";
import { startRedis } from "./redis.js";
import { type Watched, watchedFairmark } from "./watched.js";

/** The rows that a command gives, which must succeed. */
export async function rowsOf(args: string[], env?: NodeJS.ProcessEnv) {
  const out = outFile();
  const { status, stderr } = await watchedFairmark([...args, "--out", out], { env }).ended;
  if (status !== 0) throw new Error(`fairmark ${args.join(" ")} exited with ${status}:\n${stderr}`);
  return readJsonLines(out);
}

/** A Redis of the test's own, and commands that end with the test. */
export async function queueFor({ onTestFinished }: TestContext, settings: string[] = []) {
  const server = await startRedis(scratchFolder(), settings);
  const started: Watched[] = [];
  onTestFinished(async () => {
    await Promise.all(started.map((command) => command.stop("SIGKILL")));
    await server.stop();
  });

  function start(args: string[], env?: NodeJS.ProcessEnv): Watched {
    const command = watchedFairmark(args, { env });
    started.push(command);
    return command;
  }

  /** One core. It is given no benchmark files and no runs. */
  async function startWorker(args: string[] = [], env: NodeJS.ProcessEnv = {}): Promise<Watched> {
    const bare = { FAIRMARK_DATA: undefined, FAIRMARK_HOME: scratchFolder(), ...env };
    const workers = args.includes("--workers") ? [] : ["--workers", "1"];
    const queue = args.includes("--queue") ? [] : ["--queue", server.url];
    const worker = start(["worker", ...queue, ...workers, ...args], bare);
    await worker.says(/is ready/);
    return worker;
  }

  async function ask<Reply>(command: (redis: Redis) => Promise<Reply>): Promise<Reply> {
    const redis = new Redis(server.url);
    return command(redis).finally(() => redis.disconnect());
  }
  return { ...server, start, startWorker, ask, keys: () => ask((redis) => redis.keys("*")) };
}
