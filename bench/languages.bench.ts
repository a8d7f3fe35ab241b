import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { shuffled } from "../src/core/random.js";
import { pinnedPath } from "../src/files/download.js";
import { packagePath } from "../src/files/places.js";
import { JARS } from "../src/sandbox/toolchains/jars.js";
import { jsonLines, outsideData, readJsonLines } from "../test/support/files.js";
import { type Bench, benchFolder, type Comparison, peerPython, timed, timedFairmark } from "./harness.js";
import { agreement, verdictsIn } from "./human-eval-peer.js";
import { jailedPeer } from "./peer-jail.js";

const TYPESCRIPT = packagePath(".bench", "typescript-5");
const TSC = join(TYPESCRIPT, "node_modules", ".bin", "tsc");

interface Cold {
  name: string;
  /** How many of the file's 160 or so, since the cold side takes seconds for each. */
  samples: number;
  file: string;
  commands: string[][];
}

async function compare(
  language: string,
  { name, samples: count, ...cold }: Cold,
  readable: string[],
): Promise<Comparison[]> {
  const folder = benchFolder();
  const all = readJsonLines<{ task_id: string; completion: string }>(
    outsideData("samples", `humaneval-${language}-qwen2.5-coder-1.5b.jsonl`),
  );
  const rows = shuffled(all, 1).slice(0, Number(process.env.BENCH_SAMPLES ?? count));
  const problems = readJsonLines<Record<string, string>>(outsideData("benchmarks", `humaneval-${language}.jsonl`));
  const programs = rows.map(({ task_id, completion }) => {
    const problem = problems.find(({ name }) => name === task_id);
    return `${problem?.prompt}${completion}\n${problem?.tests}`;
  });
  const [samples, out] = [join(folder, "samples.jsonl"), join(folder, "out.jsonl")];
  writeFileSync(samples, jsonLines(rows));
  const path = `${dirname(process.execPath)}:/usr/bin:/bin`;
  writeFileSync(join(folder, "job.json"), JSON.stringify({ ...cold, programs, path }));
  copyFileSync(packagePath("bench", "peers", "cold-languages.py"), join(folder, "cold.py"));
  const theirs = await timed(...jailedPeer(peerPython("human-eval"), ["cold.py", "job.json"], folder, readable));

  const cache = benchFolder();
  mkdirSync(join(cache, "data"));
  for (const jar of JARS.functions) copyFileSync(await pinnedPath(jar), join(cache, "data", jar.name));
  const env = {
    FAIRMARK_DATA: outsideData("benchmarks"),
    FAIRMARK_CACHE: cache,
    PATH: dirname(TSC) + delimiter + process.env.PATH,
  };
  const comparisons: Comparison[] = [];
  for (const run of ["first", "later"]) {
    const ours = await timedFairmark(["code", `humaneval-${language}`, "--samples", samples, "--out", out], env);
    comparisons.push({
      what: `${name}, ${rows.length} of ${all.length} samples (seeded), ${run} run`,
      peer: "each from cold",
      ...{ ours: ours.seconds, theirs: theirs.seconds, unit: "s", target: run === "later" ? 3 : undefined },
      note: `${agreement(verdictsIn(out), JSON.parse(theirs.stdout))}${run === "first" ? "; empty cache, so with builds and controls" : ""}`,
    });
  }
  return comparisons;
}

const bench: Bench = async function* () {
  if (!existsSync(TSC)) execFileSync("npm", ["install", "--ignore-scripts", "--prefix", TYPESCRIPT, "typescript@5"]);
  const [tuples = ""] = await Promise.all(JARS.functions.map((jar) => pinnedPath(jar)));
  const jdk = process.env.JAVA_HOME || dirname(dirname(realpathSync("/usr/bin/javac")));
  const javaSettings = readdirSync("/etc").flatMap((name) => (name.startsWith("java") ? join("/etc", name) : []));
  const readable = [TYPESCRIPT, process.execPath, tuples, jdk, ...javaSettings];
  const cold: Record<string, Cold> = {
    ts: {
      name: "TypeScript 5",
      samples: 30,
      file: "problem.ts",
      commands: [
        [TSC, "--target", "esnext", "problem.ts"],
        [process.execPath, "problem.js"],
      ],
    },
    java: {
      name: "Java",
      samples: 70,
      file: "Problem.java",
      commands: [
        [join(jdk, "bin", "javac"), "-encoding", "UTF8", "-cp", tuples, "Problem.java"],
        [join(jdk, "bin", "java"), "-ea", "-cp", `.:${tuples}`, "Problem"],
      ],
    },
    cpp: {
      name: "C++",
      samples: 70,
      file: "problem.cpp",
      commands: [["g++", "-std=c++17", "problem.cpp", "-o", "problem"], ["./problem"]],
    },
  };
  for (const [language, commands] of Object.entries(cold)) yield* await compare(language, commands, readable);
};

export default bench;
