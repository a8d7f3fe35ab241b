import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { readJsonLines } from "../test/support/files.js";
import { benchFolder, peerPython, timed } from "./harness.js";
import { jailedPeer } from "./peer-jail.js";

export const verdictsIn = (path: string): boolean[] =>
  readJsonLines<{ passed: boolean }>(path).map(({ passed }) => passed);

/** human-eval's own command, with its defaults, on a samples file. */
export async function runHumanEval(samples: string): Promise<{ seconds: number; verdicts: boolean[] }> {
  const folder = benchFolder();
  copyFileSync(samples, join(folder, "samples.jsonl"));
  const args = ["-m", "human_eval.evaluate_functional_correctness", "samples.jsonl"];
  const { seconds } = await timed(...jailedPeer(peerPython("human-eval"), args, folder));
  return { seconds, verdicts: verdictsIn(join(folder, "samples.jsonl_results.jsonl")) };
}

/** A few may differ, since the peers' time limits depend on the load. */
const MOST_DIFFERING_SHARE = 0.03;

export function agreement(ours: readonly boolean[], theirs: readonly boolean[]): string {
  const differing = ours.flatMap((verdict, index) => (verdict === theirs[index] ? [] : index + 1));
  if (ours.length !== theirs.length || differing.length > MOST_DIFFERING_SHARE * ours.length) {
    throw new Error(`${differing.length} of our ${ours.length} verdicts differ from the peer's ${theirs.length}.`);
  }
  return differing.length === 0
    ? `all ${ours.length} verdicts equal`
    : `verdicts differ in rows ${differing.join(", ")}`;
}
