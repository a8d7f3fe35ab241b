import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { judgeReply } from "../test/support/harbour.js";
import { serveModel } from "../test/support/model-server.js";
import { writeManuals } from "../test/support/question-writer.js";
import { type Bench, benchFolder, timedFairmark } from "./harness.js";
import { besideItsCalls, CONCURRENCY, REPLY_MS } from "./slow-server.js";

const QUESTIONS = 100;
const MANUALS = 25;

const SETTINGS = {
  "keyword search; ROUGE-L, judge and faithfulness": ["--search", "keyword", "--metrics", "rouge-l,judge,faithfulness"],
  "the defaults: hybrid search, and BERTScore on roberta-large too": [],
};

/** Their wording differs from run to run, so that no vector of a question or a reference is in the cache. */
function writeSet(mark: string): string {
  const asked = Array.from({ length: QUESTIONS }, (_, index) => {
    const [manual, part] = [index % MANUALS, Math.floor(index / MANUALS)];
    const thing = `${["lid", "handle", "spout", "base"][part]} of the Nimbus K${manual + 10}`;
    const weight = `${1000 + manual * 20 + part} grams`;
    const evidence = [{ source: `manual-${manual}.md`, quote: `The ${thing} weighs ${weight}.` }];
    return { question: `What does the ${thing} weigh in lot ${mark}?`, answer: `${weight} in lot ${mark}`, evidence };
  });
  const path = join(benchFolder(), "set.jsonl");
  writeFileSync(path, asked.map((row) => JSON.stringify(row)).join("\n"));
  return path;
}

function answerTo(prompt: string): string {
  const [, thing, lot] = /What does the (.+) weigh (.+)\?$/.exec(prompt) ?? [];
  return `It weighs ${new RegExp(`${thing} weighs (\\d+ grams)`).exec(prompt)?.[1]} ${lot}.`;
}

/** The whole command against a scripted server that answers and judges. The other side is the time that the calls need. */
const bench: Bench = async function* () {
  const server = await serveModel((call) => sleep(REPLY_MS, judgeReply(call) ?? answerTo(call.prompt)));
  const docs = writeManuals(benchFolder(), MANUALS);
  try {
    for (const [name, flags] of Object.entries(SETTINGS)) {
      const args = [
        "--docs",
        docs,
        "--model",
        server.model,
        "--concurrency",
        String(CONCURRENCY),
        "--no-cache",
        "--json",
        ...flags,
      ];
      // Downloads the models and indexes the documents.
      await timedFairmark(["qa", writeSet("0"), ...args, "--limit", "1"]);
      const ended = await timedFairmark(["qa", writeSet(String(Date.now() % 10_000)), ...args]);
      yield besideItsCalls(`Evaluating ${QUESTIONS} questions (${name})`, ended);
    }
  } finally {
    server.close();
  }
};

export default bench;
