import { join } from "node:path";
import { outsideData } from "../test/support/files.js";
import { type Bench, benchFolder, peerPython, timedFairmark } from "./harness.js";
import { agreement, verdictsIn } from "./human-eval-peer.js";

/** Its grader is in no registry, so docs/performance.md says how that is timed. */
const bench: Bench = async function* () {
  const [samples, out] = [outsideData("samples", "livecodebench-o1-mini.jsonl.gz"), join(benchFolder(), "out.jsonl")];
  const command = [
    ...["code", "livecodebench", "--problems", outsideData("benchmarks", "older", "livecodebench-stand-in.jsonl.gz")],
    ...["--samples", samples, "--out", out],
    // That environment has NumPy, which some samples import.
    ...["--python", peerPython("evalplus")],
  ];
  // The first run checks the tests.
  await timedFairmark(command);
  const { seconds } = await timedFairmark(command);
  const note = `against the published ones, ${agreement(verdictsIn(out), verdictsIn(samples))}`;
  yield { what: "LiveCodeBench, 799 replies of o1-mini", ours: seconds, unit: "s", note };
};
export default bench;
