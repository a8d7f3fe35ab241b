import type { Summary } from "../src/core/summary.js";
import type { Comparison } from "./harness.js";

export const REPLY_MS = 200;
export const CONCURRENCY = 8;
const ALLOWED_OVERHEAD = 1.3;

/** A command's time against a scripted server, beside the time that its calls need. It must have run with `--json`. */
export function besideItsCalls(what: string, { seconds, stdout }: { seconds: number; stdout: string }): Comparison {
  const { calls } = (JSON.parse(stdout) as Summary).usage;
  const needed = (calls * REPLY_MS) / 1000 / CONCURRENCY;
  return {
    what,
    peer: `${calls} calls of ${REPLY_MS} ms, ${CONCURRENCY} at once`,
    ours: seconds,
    theirs: needed,
    unit: "s",
    target: Number((1 / ALLOWED_OVERHEAD).toFixed(2)),
    note: `${(seconds / needed).toFixed(2)}x the calls' time`,
  };
}
