import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../src/core/random.js";
import type { Summary } from "../src/core/summary.js";
import { packagePath } from "../src/files/places.js";
import { DEFAULT_EMBEDDINGS } from "../src/retrieval/settings.js";
import { outsideData } from "../test/support/files.js";
import { type Bench, benchFolder, peerPython, timed, timedFairmark } from "./harness.js";

const CHUNKS = Number(process.env.BENCH_CHUNKS ?? 10_000);
const CHUNKS_PER_FILE = 100;
/** Short, so that the first run embeds them all within three minutes. */
const CHUNK_CHARACTERS = 140;
const VECTOR_WIDTH = 384;
const LIMIT_SECONDS = 2;

/** Distinct runs of words from SQuAD's paragraphs, each of which fills most of a chunk. */
function paragraphs(): string[] {
  type Articles = { data: { paragraphs: { context: string }[] }[] };
  const { data }: Articles = JSON.parse(readFileSync(outsideData("qa", "dev-v2.0-half.json"), "utf8"));
  const words = data.flatMap((article) => article.paragraphs.flatMap(({ context }) => context.match(/\w+/g) ?? []));
  const random = seededRandom(1);
  const made = new Set<string>();
  while (made.size < CHUNKS) {
    const first = Math.floor(random() * (words.length - CHUNK_CHARACTERS));
    const run = words.slice(first, first + CHUNK_CHARACTERS).join(" ");
    made.add(`${run.slice(0, run.lastIndexOf(" ", CHUNK_CHARACTERS - 1))}.`);
  }
  return [...made];
}

const bench: Bench = async function* () {
  const [docs, scratch, texts] = [benchFolder(), benchFolder(), paragraphs()];
  for (let first = 0; first < CHUNKS; first += CHUNKS_PER_FILE) {
    writeFileSync(join(docs, `${first}.txt`), texts.slice(first, first + CHUNKS_PER_FILE).join("\n\n"));
  }
  function ask(quote = "") {
    const set = join(scratch, "set.json");
    writeFileSync(
      set,
      JSON.stringify({ question: [quote], answer: [quote], evidence: [[{ source: "0.txt", quote }]] }),
    );
    return timedFairmark(["qa", set, "--docs", docs, "--retrieval-only", `--chunk-size=${CHUNK_CHARACTERS}`, "--json"]);
  }
  await ask(texts[0]);
  const ours = await ask(texts[1]);
  const { counts, metrics }: Summary = JSON.parse(ours.stdout);
  if (counts.passages !== CHUNKS || metrics["recall@1"]?.value !== 1)
    throw new Error(`Unexpected result: ${ours.stdout}`);

  // What the vectors hold does not change the peer's time.
  const vectors = join(scratch, "vectors");
  writeFileSync(vectors, Float32Array.from({ length: CHUNKS * VECTOR_WIDTH }, seededRandom(1)));
  const script = [
    packagePath("bench", "peers", "search.py"),
    vectors,
    DEFAULT_EMBEDDINGS.replace("hf:", ""),
    `${texts[1]}`,
  ];
  await timed(peerPython("torch"), script);
  const theirs = await timed(peerPython("torch"), script, { env: { HF_HUB_OFFLINE: "1" } });
  yield {
    what: `Opening an unchanged index of ${CHUNKS} short chunks and answering one hybrid search`,
    peer: "sentence-transformers, vectors only",
    ours: ours.seconds,
    theirs: theirs.seconds,
    unit: "s",
    note: `limit ${LIMIT_SECONDS} s${ours.seconds < LIMIT_SECONDS ? "" : " MISSED"}`,
  };
};

export default bench;
