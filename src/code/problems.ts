import { existsSync } from "node:fs";
import { basename } from "node:path";
import { usageError } from "../core/errors.js";
import type { Observer } from "../core/progress.js";
import { pinnedPath } from "../files/download.js";
import { readBytes } from "../files/read.js";
import { type FileRecord, parseJsonRecords, readRecords } from "../files/records.js";
import type { Benchmark, Problem } from "./benchmark.js";
import { humanEval } from "./benchmarks/humaneval.js";
import { starter } from "./benchmarks/starter.js";

export const BENCHMARKS: Readonly<Record<string, Benchmark>> = { starter, humaneval: humanEval };

/** The layout of the user's own problems. */
const OWN_LAYOUT = "humaneval";

export interface ProblemSet {
  /** The key of the benchmark whose rules it follows. */
  layout: string;
  title: string;
  /** The user wrote it, and so can mend it. */
  own: boolean;
  path: string;
  problems: Problem[];
}

export function benchmarkNamed(name: string): Benchmark {
  const benchmark = Object.hasOwn(BENCHMARKS, name) ? BENCHMARKS[name] : undefined;
  if (!benchmark)
    throw usageError(
      `"${name}" is neither a file nor a benchmark. The benchmarks are ${Object.keys(BENCHMARKS).join(", ")}.`,
    );
  return benchmark;
}

function problemsOf(records: readonly FileRecord[], benchmark: Benchmark): Problem[] {
  const seen = new Map<string, string>();
  return records.map((record) => {
    const problem = benchmark.problemOf(record);
    const earlier = seen.get(problem.taskId);
    if (earlier) throw usageError(`${record.where}: the task_id "${problem.taskId}" is taken already (${earlier}).`);
    seen.set(problem.taskId, record.where);
    return problem;
  });
}

/** `name` is a benchmark's or a file's. `otherVersion` is a file to read in place of a benchmark's official one. */
export async function loadProblems(name: string, otherVersion?: string, observer?: Observer): Promise<ProblemSet> {
  const own = !Object.hasOwn(BENCHMARKS, name.toLowerCase()) && existsSync(name);
  if (own && otherVersion) throw usageError(`--problems goes with a benchmark's name, and ${name} is a file already.`);
  const layout = own ? OWN_LAYOUT : name.toLowerCase();
  const benchmark = benchmarkNamed(own || Object.hasOwn(BENCHMARKS, layout) ? layout : name);
  const usersFile = own ? name : otherVersion;
  if (usersFile) {
    const problems = problemsOf(await readRecords(usersFile, ["task_id", "prompt", "test"]), benchmark);
    const title = own ? basename(usersFile) : `${benchmark.title} from ${basename(usersFile)}`;
    return { layout, title, own, path: usersFile, problems };
  }
  const path = typeof benchmark.file === "string" ? benchmark.file : await pinnedPath(benchmark.file, observer);
  const records = parseJsonRecords((await readBytes(path)).toString(), path);
  return { layout, title: benchmark.title, own, path, problems: problemsOf(records, benchmark) };
}
