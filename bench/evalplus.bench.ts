import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { packagePath } from "../src/files/places.js";
import { outsideData, readJsonLines } from "../test/support/files.js";
import { type Bench, type Comparison, peerPython, timed, timedFairmark } from "./harness.js";
import { agreement, verdictsIn } from "./human-eval-peer.js";
import { jailedPeer } from "./peer-jail.js";

type PeerResults = { eval: Record<string, { base_status: string; plus_status: string }[]> };

/** The peer's home, which is kept between runs for its cache of expected values. */
const HOME = packagePath(".bench", "evalplus-home");

async function compare(dataset: string, version: string): Promise<Comparison> {
  const problems = outsideData("benchmarks", "older", version);
  const samples = outsideData("samples", `${dataset}-plus-qwen2.5-coder-1.5b.jsonl`);
  const [out, peerOut] = [
    join(HOME, "out.jsonl"),
    join(HOME, basename(samples).replace(".jsonl", "_eval_results.json")),
  ];
  mkdirSync(join(HOME, ".cache", "evalplus"), { recursive: true });
  for (const path of [problems, samples, packagePath("bench", "peers", "evalplus_run.py")])
    writeFileSync(join(HOME, basename(path)), readFileSync(path));
  rmSync(peerOut, { force: true });

  const python = peerPython("evalplus");
  const peer = (what: string) => timed(...jailedPeer(python, ["evalplus_run.py", dataset, version, what], HOME));
  // The peer's release allows an input one second, so both sides get that.
  const command = [
    "code",
    `${dataset}+`,
    "--problems",
    problems,
    "--samples",
    samples,
    "--python",
    python,
    "--timeout",
    "1",
  ];
  await Promise.all([peer("prepare"), timedFairmark(command)]);
  const ours = await timedFairmark([...command, "--out", out]);
  const theirs = await peer(basename(samples));

  const results: PeerResults = JSON.parse(readFileSync(peerOut, "utf8").replace(/-?Infinity|NaN/g, "0"));
  const peerVerdicts = readJsonLines<{ task_id: string }>(samples).map(({ task_id }) =>
    (results.eval[task_id] ?? []).some(
      ({ base_status, plus_status }) => base_status === "pass" && plus_status === "pass",
    ),
  );
  const note = agreement(verdictsIn(out), peerVerdicts);
  const what = `Testing ${peerVerdicts.length} samples on ${dataset}+, expected values cached`;
  return { what, peer: "evalplus.evaluate", ours: ours.seconds, theirs: theirs.seconds, unit: "s", target: 2, note };
}

const bench: Bench = async function* () {
  yield compare("humaneval", "HumanEvalPlus-v0.1.9.jsonl.gz");
  yield compare("mbpp", "MbppPlus-v0.1.0.jsonl.gz");
};

export default bench;
