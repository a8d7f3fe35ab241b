import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../src/files/places.js";
import { PACKAGES } from "../src/kinds/code/benchmarks/bigcodebench-packages.js";
import { installedPython, installPackages } from "../src/sandbox/environment.js";
import { jsonLines, outsideData, readJsonLines } from "../test/support/files.js";
import { type Bench, timed, timedFairmark } from "./harness.js";
import { agreement, verdictsIn } from "./human-eval-peer.js";
import { jailedPeer } from "./peer-jail.js";

type Row = { task_id: string; status?: string };

/** The peer's home, which is kept between runs for its packages and matplotlib's list of fonts. */
const HOME = packagePath(".bench", "bigcodebench-home");
const PEER = ["bigcodebench==0.2.5", "appdirs", "termcolor"];
const ONE_IN = 12;

const bench: Bench = async function* () {
  if (!installedPython(PACKAGES)) await installPackages(PACKAGES, {});
  const python = installedPython(PACKAGES) as string;
  mkdirSync(HOME, { recursive: true });
  const inHome = (name: string) => join(HOME, name);
  if (!existsSync(inHome("peer")))
    execFileSync(python, ["-m", "pip", "install", "--quiet", "--no-deps", "--target", inHome("peer"), ...PEER]);

  // An endless sample would take four minutes on each side.
  const samples = readJsonLines<Row>(outsideData("samples", "bigcodebench-qwen2.5-coder-1.5b.jsonl.gz")).filter(
    ({ task_id, status }) => Number(task_id.split("/")[1]) % ONE_IN === 0 && status !== "timeout",
  );
  const problems = readJsonLines<Row>(outsideData("benchmarks", "older", "BigCodeBench-2024-06.jsonl.gz")).filter(
    (problem) => samples.some(({ task_id }) => task_id === problem.task_id),
  );
  writeFileSync(inHome("samples.jsonl"), jsonLines(samples));
  writeFileSync(inHome("problems.jsonl"), jsonLines(problems));
  copyFileSync(packagePath("bench", "peers", "bigcodebench_run.py"), inHome("run.py"));

  const command = [
    "code",
    "bigcodebench",
    "--problems",
    inHome("problems.jsonl"),
    "--samples",
    inHome("samples.jsonl"),
  ];
  function runPeer() {
    rmSync(inHome("samples_eval_results.json"), { force: true });
    return timed(...jailedPeer(python, ["run.py", "problems.jsonl", "samples.jsonl"], HOME));
  }
  // Each side's first run fills its caches.
  await timedFairmark(command);
  if (!existsSync(inHome("samples_eval_results.json"))) await runPeer();
  const ours = await timedFairmark([...command, "--out", inHome("out.jsonl")]);
  const theirs = await runPeer();
  const results: Record<string, { status: string }[]> = JSON.parse(
    readFileSync(inHome("samples_eval_results.json"), "utf8"),
  ).eval;
  const peerVerdicts = samples.map(({ task_id }) => results[task_id]?.[0]?.status === "pass");
  yield {
    what: `Testing ${samples.length} samples on bigcodebench, references checked before`,
    peer: "bigcodebench.evaluate",
    ...{ ours: ours.seconds, theirs: theirs.seconds, unit: "s", target: 3 },
    note: agreement(verdictsIn(inHome("out.jsonl")), peerVerdicts),
  };
};

export default bench;
