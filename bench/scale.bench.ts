// Each command at a tenth of its size and at all of it. SCALE_PARTS picks from imported, generated and corpus.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { itemAt } from "../src/core/collections.js";
import { seededRandom } from "../src/core/random.js";
import type { Summary } from "../src/core/summary.js";
import { loadBenchmark } from "../src/index.js";
import { startFairmark } from "../test/support/command.js";
import { jsonLines, outsideData, readJsonLines } from "../test/support/files.js";
import { judgeReply } from "../test/support/harbour.js";
import { type ModelCall, serveModel } from "../test/support/model-server.js";
import { carefulReply } from "../test/support/question-writer.js";
import { type Bench, benchFolder, peerPython, usageProbe } from "./harness.js";

const SAMPLES_PER_TASK = 1000;
const CHUNKS = 50_000;
const CHUNKS_PER_FILE = 100;
const QUESTIONS = 200;
const LIMIT_MEGABYTES = 500;
/** Ten times the work may take this many times the time. */
const LIMIT_TIME_RATIO = 12.5;

const DATA = outsideData("benchmarks");

interface Measured {
  what: string;
  seconds: number;
  megabytes: number;
}

/** Runs commands with one store and cache, and notes each one's time and the peak memory of its main process. */
function measurer() {
  const folder = benchFolder();
  const { NODE_OPTIONS, read } = usageProbe();
  const env = { FAIRMARK_HOME: folder, FAIRMARK_CACHE: folder, FAIRMARK_DATA: DATA, NODE_OPTIONS };
  const measured: Measured[] = [];
  async function measure(what: string, args: string[], expectedStatus = 0): Promise<Summary> {
    const began = performance.now();
    const { status, stdout, stderr } = await startFairmark([...args, "--json"], { env }).ended;
    if (status !== expectedStatus) throw new Error(`fairmark ${args.join(" ")} exited with ${status}:\n${stderr}`);
    const { megabytes } = read();
    measured.push({ what, seconds: (performance.now() - began) / 1000, megabytes });
    return JSON.parse(stdout);
  }
  return { measure, measured, file: (name: string) => join(folder, name) };
}

/** It forgets its calls, of which there are too many. */
async function quickServer(script: (call: ModelCall) => string) {
  const server = await serveModel((call) => {
    server.calls.length = 0;
    return script(call);
  });
  return server;
}

const humanEval = () => ["code", "humaneval", "--python", peerPython("human-eval")];

async function imported(share: number): Promise<Measured[]> {
  const { measure, measured, file } = measurer();
  type Row = { task_id: string; completion: string; timed_out?: boolean };
  const all = readJsonLines<Row>(outsideData("samples", "humaneval-codegen-16b-n100.jsonl"));
  const real = all.filter((row) => !row.timed_out);
  // The comment makes every program new, so that none shares another's execution.
  const rows = Array.from({ length: 164 * SAMPLES_PER_TASK * share }, (_, number) => {
    const { task_id, completion } = itemAt(real, number % real.length);
    return { task_id, completion: `${completion}\n# ${number}\n` };
  });
  writeFileSync(file("samples.jsonl"), jsonLines(rows));
  const out = ["--out", file("out.jsonl")];
  await measure("164,000 distinct imported samples", [...humanEval(), "--samples", file("samples.jsonl"), ...out]);
  await measure("`show --out` of them", ["show", "latest", ...out]);
  return measured;
}

/** A reply has a chat model's length. Its prose is new each time and its code is not, which spares the sandbox. */
async function generated(share: number): Promise<Measured[]> {
  const { measure, measured, file } = measurer();
  const problems = await loadBenchmark("humaneval", { problems: join(DATA, "HumanEval.jsonl.gz") });
  const server = await quickServer(({ prompt, body }) => {
    const { prompt: opening, canonicalSolution } = problems.find((one) => prompt.includes(one.prompt.trim())) ?? {};
    const explanation = `Step ${body.seed} follows from the one before it. `.repeat(20);
    return `Here it is:\n\`\`\`python\n${opening}${canonicalSolution}\`\`\`\n${explanation}`;
  });
  try {
    const samples = SAMPLES_PER_TASK * share;
    const command = [...humanEval(), "--model", server.model, "-n", `${samples}`, "--concurrency", "32"];
    const budget = ["--max-calls", `${164 * samples * 0.9}`];
    // `resume` writes into a hidden folder, as the bench's is, only where it is named again.
    const out = ["--out", file("out.jsonl")];
    await measure("164,000 generated samples, the first nine tenths", [...command, ...budget, ...out], 3);
    await measure("`resume` of the rest", ["resume", "latest", ...out]);
    await measure("`show` of them", ["show", "latest"]);
    return measured;
  } finally {
    server.close();
  }
}

/** Each paragraph fills most of a chunk with SQuAD's words, and holds one fact that the scripted writer knows. */
function writeCorpus(chunks: number): string {
  type Articles = { data: { paragraphs: { context: string }[] }[] };
  const { data }: Articles = JSON.parse(readFileSync(outsideData("qa", "dev-v2.0-half.json"), "utf8"));
  const words = data.flatMap((article) => article.paragraphs.flatMap(({ context }) => context.match(/\w+/g) ?? []));
  const [random, folder] = [seededRandom(1), benchFolder()];
  const paragraph = (number: number) => {
    const first = Math.floor(random() * (words.length - 200));
    const filler = words.slice(first, first + 200).join(" ");
    return `The lid of the Nimbus K${number} weighs ${number + 1000} grams. ${filler.slice(0, filler.lastIndexOf(" ", 900))}.`;
  };
  for (let first = 0; first < chunks; first += CHUNKS_PER_FILE) {
    const paragraphs = Array.from({ length: CHUNKS_PER_FILE }, (_, offset) => paragraph(first + offset));
    writeFileSync(join(folder, `${first}.txt`), paragraphs.join("\n\n"));
  }
  return folder;
}

async function corpus(share: number): Promise<Measured[]> {
  const { measure, measured, file } = measurer();
  const docs = writeCorpus(CHUNKS * share);
  const server = await quickServer((call) => judgeReply(call) ?? carefulReply(call.messages ?? []));
  try {
    const model = ["--model", server.model, "--no-cache"];
    const writing = ["questions", docs, ...model, "-n", `${QUESTIONS}`, "--out", file("set.json")];
    await measure(`${QUESTIONS} questions on 50,000 chunks, with indexing`, writing);
    const answering = ["qa", file("set.json"), "--docs", docs, ...model, "--embeddings", server.model];
    const scores = ["--metrics", "rouge-l,judge"];
    const { counts } = await measure("`qa` on them, with embedding", [...answering, ...scores]);
    if (counts.passages !== CHUNKS * share) throw new Error(`The corpus has ${counts.passages} chunks.`);
    await measure("`qa` on them again", [...answering, ...scores]);
    return measured;
  } finally {
    server.close();
  }
}

const bench: Bench = async function* () {
  for (const [name, part] of Object.entries({ imported, generated, corpus })) {
    if (!(process.env.SCALE_PARTS ?? name).includes(name)) continue;
    const tenths = await part(0.1);
    for (const [index, { what, seconds, megabytes }] of (await part(1)).entries()) {
      const tenth = itemAt(tenths, index);
      const verdict = megabytes > LIMIT_MEGABYTES ? ` (${LIMIT_MEGABYTES} MB MISSED)` : "";
      yield {
        what,
        peer: "ten times a tenth of the size",
        ours: seconds,
        theirs: 10 * tenth.seconds,
        unit: "s",
        target: 10 / LIMIT_TIME_RATIO,
        note: `${Math.round(megabytes)} MB in the main process${verdict}; ${Math.round(tenth.megabytes)} MB at a tenth`,
      };
    }
  }
};

export default bench;
