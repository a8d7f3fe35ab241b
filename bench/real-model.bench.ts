import { join } from "node:path";
import type { Summary } from "../src/core/summary.js";
import { outsideData } from "../test/support/files.js";
import { type Bench, benchFolder, peerPython, timedFairmark } from "./harness.js";
import { agreement, runHumanEval, verdictsIn } from "./human-eval-peer.js";

/** A real model writes all of HumanEval, and human-eval judges the `--out` file again. Cached replies are used. */
const bench: Bench = async function* () {
  const out = join(benchFolder(), "out.jsonl");
  const env = { FAIRMARK_DATA: outsideData("benchmarks") };
  const command = ["code", "humaneval", "--python", peerPython("human-eval"), "--json"];
  const generated = await timedFairmark(
    [...command, "--model", "hf:HuggingFaceTB/SmolLM2-360M-Instruct", "--out", out],
    env,
  );
  const { metrics, outcomes }: Summary = JSON.parse(generated.stdout);
  const ours = await timedFairmark([...command, "--samples", out], env);
  const theirs = await runHumanEval(out);
  yield {
    what: "Testing SmolLM2-360M-Instruct's 164 greedy samples",
    peer: "human-eval",
    ours: ours.seconds,
    theirs: theirs.seconds,
    unit: "s",
    note: `${agreement(verdictsIn(out), theirs.verdicts)}; pass@1 ${metrics["pass@1"]?.value.toFixed(4)}, ${JSON.stringify(outcomes)}`,
  };
};

export default bench;
