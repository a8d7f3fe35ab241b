import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../src/files/places.js";
import { openLocalEmbedder } from "../src/local/encoder/embedder.js";
import { outsideData } from "../test/support/files.js";
import { checkAgreement } from "./agreement.js";
import { type Bench, benchFolder, peerPython, timed } from "./harness.js";

const MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const MOST_WINDOWS = Number(process.env.BENCH_WINDOWS ?? Number.POSITIVE_INFINITY);

/** What peers/embedding.py does, through the built package. */
const OUR_PROGRAM = `
  import { readFileSync } from "node:fs";
  import { openLocalEmbedder } from "${pathToFileURL(packagePath("dist", "local", "encoder", "embedder.js"))}";
  const [path, model] = process.argv.slice(1);
  const vectors = await (await openLocalEmbedder(model)).embed(JSON.parse(readFileSync(path, "utf8")), "passage");
  console.log(JSON.stringify(vectors.flat().map((vector) => vector[0])));`;

async function windowsOfDrcd(): Promise<string[]> {
  type Articles = { data: { paragraphs: { context: string }[] }[] };
  const { data }: Articles = JSON.parse(readFileSync(outsideData("qa", "DRCD_dev.json"), "utf8"));
  const embedder = await openLocalEmbedder(MODEL);
  const paragraphs = data.flatMap((article) => article.paragraphs);
  const windows = await Promise.all(paragraphs.map(({ context }) => embedder.windows(context, "passage")));
  return [...new Set(windows.flat())];
}

async function runBoth(texts: string[], env = {}) {
  const path = join(benchFolder(), "texts.json");
  writeFileSync(path, JSON.stringify(texts));
  const script = packagePath("bench", "peers", "embedding.py");
  const theirs = await timed(peerPython("torch"), [script, path, MODEL], { env });
  const ours = await timed(process.execPath, ["--input-type=module", "--eval", OUR_PROGRAM, path, MODEL], { env });
  const note = checkAgreement(JSON.parse(ours.stdout), JSON.parse(theirs.stdout), 1e-4);
  return { ours: ours.seconds, theirs: theirs.seconds, note };
}

const bench: Bench = async function* () {
  const windows = (await windowsOfDrcd()).slice(0, MOST_WINDOWS);
  // Downloads and conversions are not timed.
  await runBoth(["a"]);
  for (const { texts, target } of [
    { texts: windows.slice(0, 600), target: 1.5 },
    { texts: windows, target: 1 },
  ]) {
    const times = await runBoth(texts, { HF_HUB_OFFLINE: "1" });
    const what = `Embedding ${texts.length} windows of DRCD${texts === windows ? ", all of it" : ""}`;
    yield { what, peer: "sentence-transformers", ...times, unit: "s", target };
  }
};

export default bench;
