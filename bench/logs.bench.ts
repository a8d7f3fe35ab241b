import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { exhibitsIn } from "../test/support/harbour.js";
import { serveModel } from "../test/support/model-server.js";
import { type Bench, benchFolder, timedFairmark } from "./harness.js";
import { besideItsCalls, CONCURRENCY, REPLY_MS } from "./slow-server.js";

const ROWS = 500;
const PASSAGES = 5;
const CALLS_PER_ROW = 3;

function loggedRow(row: number) {
  const weighs = (model: number) => `The lid of the Nimbus K${model} weighs ${1000 + model} grams.`;
  const passages = Array.from({ length: PASSAGES }, (_, at) => `${weighs(row + at)} ${"Keep it dry. ".repeat(60)}`);
  return { question: `What does the lid of the Nimbus K${row} weigh?`, response: weighs(row), passages };
}

/** Finds everything supported and relevant, in the form that each request asks for. */
function verdictOn(prompt: string): string {
  const [[answer], passages] = [exhibitsIn(prompt, "answer"), exhibitsIn(prompt, "passage")];
  if (passages.length === 0) return "Reason: It gives the weight.\nVerdict: relevant";
  if (answer) return JSON.stringify({ claims: [{ words: answer, reason: "Stated.", verdict: "supported" }] });
  return JSON.stringify({
    passages: passages.map((_, at) => ({ passage: at + 1, reason: "It has the weight.", verdict: "relevant" })),
  });
}

/** Logs with no references, and the metrics that they get by default. The other side is the time that the calls need. */
const bench: Bench = async function* () {
  const server = await serveModel(({ prompt }) => sleep(REPLY_MS, verdictOn(prompt)));
  const path = join(benchFolder(), "logs.jsonl");
  writeFileSync(path, Array.from({ length: ROWS }, (_, row) => JSON.stringify(loggedRow(row))).join("\n"));
  try {
    const flags = ["--judge", server.model, "--concurrency", String(CONCURRENCY), "--no-cache", "--json"];
    const ended = await timedFairmark(["qa", path, ...flags]);
    // Wasted calls would raise the allowance.
    if (server.calls.length !== CALLS_PER_ROW * ROWS) throw new Error(`It made ${server.calls.length} calls.`);
    yield besideItsCalls(`Judging ${ROWS} logged rows`, ended);
  } finally {
    server.close();
  }
};

export default bench;
