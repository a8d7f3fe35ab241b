import { execFileSync, type SpawnOptions } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../src/files/places.js";
import { COMMAND_PATH, type Ended, start } from "../test/support/command.js";

/** One line of the results table. Both sides are in `unit`. */
export interface Comparison {
  what: string;
  peer: string;
  ours: number;
  theirs: number;
  unit: "s" | "tokens/s";
  /** How many times faster we mean to be. */
  target?: number;
  note?: string;
}

/** What each `bench/NAME.bench.ts` exports by default. */
export type Bench = () => AsyncIterable<Comparison>;

export const SCRATCH = packagePath(".bench", `scratch-${process.pid}`);

export function benchFolder(): string {
  mkdirSync(SCRATCH, { recursive: true });
  return mkdtempSync(join(SCRATCH, "case-"));
}

const PEERS = {
  // Alone, since samples import whatever is installed.
  "human-eval": ["human-eval"],
  evalplus: ["evalplus"],
  torch: ["torch", "transformers==4.57.*", "bert-score", "sentence-transformers", "rouge-score", "pypdf"],
};

/** The interpreter of a virtual environment that holds the peer, made on first use. pip compiles its bytecode. */
export function peerPython(name: keyof typeof PEERS): string {
  const folder = packagePath(".bench", "venvs", name);
  const python = join(folder, "bin", "python");
  const stamp = join(folder, "installed.txt");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === PEERS[name].join(" ")) return python;
  execFileSync("python3", ["-m", "venv", folder]);
  execFileSync(python, ["-m", "pip", "install", "--quiet", ...PEERS[name]], { stdio: "inherit" });
  writeFileSync(stamp, PEERS[name].join(" "));
  return python;
}

// The first two would hold a peer's linear algebra to an old processor's kernels, the third its start to source files.
const UNSET = { OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined, PYTHONDONTWRITEBYTECODE: undefined };

/** The wall-clock time of a whole command, which must succeed. */
export async function timed(
  program: string,
  args: string[],
  options: SpawnOptions = {},
): Promise<Ended & { seconds: number }> {
  const began = performance.now();
  const ended = await start(program, args, { ...options, env: { ...UNSET, ...options.env } }).ended;
  if (ended.status !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${ended.status}:\n${ended.stderr}`);
  return { ...ended, seconds: (performance.now() - began) / 1000 };
}

export const timedFairmark = (args: string[], env: NodeJS.ProcessEnv = {}) =>
  timed(process.execPath, [COMMAND_PATH, ...args], { env: { FAIRMARK_HOME: benchFolder(), ...env } });
