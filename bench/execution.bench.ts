import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines, outsideData, readJsonLines } from "../test/support/files.js";
import { type Bench, benchFolder, type Comparison, peerPython, timedFairmark } from "./harness.js";
import { agreement, runHumanEval, verdictsIn } from "./human-eval-peer.js";

/** Makes the main process note its own peak memory as it exits. */
function memoryProbe(path: string): string {
  const script = `import { writeFileSync } from "node:fs";
    process.on("exit", () => writeFileSync(${JSON.stringify(path)}, String(process.resourceUsage().maxRSS)));`;
  return `--import=data:text/javascript,${encodeURIComponent(script)}`;
}

async function compare(what: string, rows: readonly unknown[], target: number): Promise<Comparison> {
  const folder = benchFolder();
  const [samples, out, peak] = [join(folder, "samples.jsonl"), join(folder, "out.jsonl"), join(folder, "peak")];
  writeFileSync(samples, jsonLines(rows));
  // Samples import whatever is installed, so both sides use the peer's environment.
  const args = ["code", "humaneval", "--samples", samples, "--out", out, "--python", peerPython("human-eval")];
  const ours = await timedFairmark(args, { FAIRMARK_DATA: outsideData("benchmarks"), NODE_OPTIONS: memoryProbe(peak) });
  const theirs = await runHumanEval(samples);
  const megabytes = Math.round(Number(readFileSync(peak, "utf8")) / 1024);
  const note = `${agreement(verdictsIn(out), theirs.verdicts)}; ${megabytes} MB in the main process`;
  return { what, peer: "human-eval", ours: ours.seconds, theirs: theirs.seconds, unit: "s", target, note };
}

const bench: Bench = async function* () {
  const all = readJsonLines<{ timed_out?: boolean }>(outsideData("samples", "humaneval-codegen-16b-n100.jsonl"));
  const terminating = all.filter((row) => !row.timed_out);
  yield compare("Testing 164 samples", readJsonLines(outsideData("samples", "humaneval-ai21.jsonl")), 3);
  yield compare(`Testing ${terminating.length} samples that terminate`, terminating, 10);
  yield compare(`Testing ${all.length} samples, endless loops included`, all, 3);
};

export default bench;
