import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../src/files/places.js";
import { jsonLines, outsideData, readJsonLines } from "../test/support/files.js";
import { checkAgreement } from "./agreement.js";
import { type Bench, benchFolder, peerPython, timed, timedFairmark } from "./harness.js";

const PAIRS = Number(process.env.BENCH_PAIRS ?? 200);
const LANGUAGES = [
  { language: "English", model: "FacebookAI/roberta-large", layer: 17 },
  { language: "Chinese", model: "google-bert/bert-base-chinese", layer: 8 },
];
const PEER = "bert-score";

type Pair = { candidate: string; reference: string };

function pairsFile(pairs: Pair[]): string {
  const path = join(benchFolder(), "pairs.jsonl");
  writeFileSync(path, jsonLines(pairs.map(({ candidate, reference }) => ({ candidate, reference }))));
  return path;
}

const bench: Bench = async function* () {
  const rows = readJsonLines<Pair & { model: string }>(outsideData("metrics", "bertscore", "computed.jsonl"));
  const products = { ours: 1, theirs: 1 };
  for (const { language, model, layer } of LANGUAGES) {
    const FAIRMARK_CACHE = benchFolder();
    const out = join(benchFolder(), "scores.jsonl");
    const script = packagePath("bench", "peers", "bertscore.py");
    const runTheirs = (path: string, env = {}) =>
      timed(peerPython("torch"), [script, path, model, `${layer}`], { env });
    const runOurs = (path: string, flags: string[] = []) =>
      timedFairmark(["score", path, "--metrics", "bertscore", "--out", out, ...flags], { FAIRMARK_CACHE });

    // Downloads and conversions are not timed. No text of this pair comes again.
    const warmUp = pairsFile([{ candidate: "a", reference: "b" }]);
    await runTheirs(warmUp);
    await runOurs(warmUp, ["--bertscore-model", `hf:${model}`]);

    const path = pairsFile(rows.filter((row) => row.model === model).slice(0, PAIRS));
    const theirs = await runTheirs(path, { HF_HUB_OFFLINE: "1" });
    // Only references are kept between runs, so the same answers again cost what another system's would.
    for (const system of ["", ", a second system on the same references"]) {
      const ours = await runOurs(path);
      const scores = readJsonLines<{ bertscore: number }>(out).map((row) => row.bertscore);
      const gap = checkAgreement(scores, JSON.parse(theirs.stdout), 1e-4);
      const times = { ours: ours.seconds, theirs: theirs.seconds };
      const what = `BERTScore, ${PAIRS} ${language} pairs${system}`;
      yield { what, peer: PEER, ...times, unit: "s", target: system ? 2 : 1.4, note: `${model}; ${gap}` };
      if (system) continue;
      products.ours *= times.ours;
      products.theirs *= times.theirs;
    }
  }
  const [ours, theirs] = [Math.sqrt(products.ours), Math.sqrt(products.theirs)];
  yield { what: "BERTScore, geometric mean of English and Chinese", peer: PEER, ours, theirs, unit: "s", target: 2 };
};

export default bench;
