import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { jsonLines, outsideData, readJsonLines } from "../test/support/files.js";
import {
  type Bench,
  benchFolder,
  type Comparison,
  medianSeconds,
  peerPython,
  timedFairmark,
  usageProbe,
} from "./harness.js";
import { agreement, runHumanEval, verdictsIn } from "./human-eval-peer.js";

function ourCommand(rows: readonly unknown[]) {
  const folder = benchFolder();
  const [samples, out] = [join(folder, "samples.jsonl"), join(folder, "out.jsonl")];
  writeFileSync(samples, jsonLines(rows));
  // Samples import whatever is installed, so both sides use the peer's environment.
  const args = ["code", "humaneval", "--samples", samples, "--out", out, "--python", peerPython("human-eval")];
  const run = (env: NodeJS.ProcessEnv) => timedFairmark(args, { FAIRMARK_DATA: outsideData("benchmarks"), ...env });
  return { samples, out, run };
}

async function* small(rows: readonly unknown[]): AsyncGenerator<Comparison> {
  const { samples, out, run } = ourCommand(rows);
  const { verdicts } = await runHumanEval(samples);
  const theirs = await medianSeconds(() => runHumanEval(samples));
  const kept = benchFolder();
  const caches = { "the first time on a machine": benchFolder, "after that": () => kept };
  await run({ FAIRMARK_CACHE: kept });
  for (const [when, cache] of Object.entries(caches)) {
    const ours = await medianSeconds(() => run({ FAIRMARK_CACHE: cache() }));
    const note = agreement(verdictsIn(out), verdicts);
    yield {
      what: `Testing ${rows.length} samples, ${when}`,
      peer: "human-eval",
      ours,
      theirs,
      unit: "s",
      target: 3,
      note,
    };
  }
}

async function large(what: string, rows: readonly unknown[], target: number): Promise<Comparison> {
  const { samples, out, run } = ourCommand(rows);
  const { NODE_OPTIONS, read } = usageProbe();
  const ours = await run({ FAIRMARK_CACHE: benchFolder(), NODE_OPTIONS });
  const theirs = await runHumanEval(samples);
  const note = `${agreement(verdictsIn(out), theirs.verdicts)}; ${read().megabytes} MB in the main process`;
  return { what, peer: "human-eval", ours: ours.seconds, theirs: theirs.seconds, unit: "s", target, note };
}

const bench: Bench = async function* () {
  const all = readJsonLines<{ timed_out?: boolean }>(outsideData("samples", "humaneval-codegen-16b-n100.jsonl"));
  const terminating = all.filter((row) => !row.timed_out);
  yield* small(readJsonLines(outsideData("samples", "humaneval-ai21.jsonl")));
  yield large(`Testing ${terminating.length} samples that terminate`, terminating, 10);
  yield large(`Testing ${all.length} samples, endless loops included`, all, 3);
};

export default bench;
