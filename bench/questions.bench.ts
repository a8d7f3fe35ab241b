import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Summary } from "../src/core/summary.js";
import { serveModel } from "../test/support/model-server.js";
import { carefulReply, writeManuals } from "../test/support/question-writer.js";
import { type Bench, benchFolder, timedFairmark } from "./harness.js";

const QUESTIONS = 100;
const REPLY_MS = 200;
const CONCURRENCY = 8;
const ALLOWED_OVERHEAD = 1.3;

/** The whole command, with an empty cache, against a scripted server. The other side is the time that the calls need. */
const bench: Bench = async function* () {
  const server = await serveModel(({ messages = [] }) => sleep(REPLY_MS, carefulReply(messages)));
  try {
    for (const style of ["essay", "single_choice"]) {
      const folder = benchFolder();
      const { seconds, stdout } = await timedFairmark(
        [
          ...["questions", writeManuals(benchFolder(), 30), "--model", server.model, "--style", style, "--json"],
          ...["-n", String(QUESTIONS), "--concurrency", String(CONCURRENCY), "--out", join(folder, "set.json")],
        ],
        { FAIRMARK_CACHE: folder },
      );
      const { calls } = (JSON.parse(stdout) as Summary).usage;
      const needed = (calls * REPLY_MS) / 1000 / CONCURRENCY;
      yield {
        what: `Writing ${QUESTIONS} fact questions (${style})`,
        peer: `${calls} calls of ${REPLY_MS} ms, ${CONCURRENCY} at once`,
        ours: seconds,
        theirs: needed,
        unit: "s",
        target: Number((1 / ALLOWED_OVERHEAD).toFixed(2)),
        note: `${(seconds / needed).toFixed(2)}x the calls' time`,
      };
    }
  } finally {
    await server.close();
  }
};

export default bench;
