// The commands and calls that work on stored runs, which no peer has, and the start of the command and the library.

import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { itemAt } from "../src/core/collections.js";
import { packagePath } from "../src/files/places.js";
import { jsonLines, outsideData, readJsonLines } from "../test/support/files.js";
import { type Bench, benchFolder, medianSeconds, timed, timedFairmark } from "./harness.js";

const SIZES = [100, 50_000];
const LIBRARY = packagePath("dist", "index.js");

type Job = [command: string[], call: () => Promise<unknown>];

async function clocked(call: () => Promise<unknown>): Promise<{ seconds: number }> {
  const began = performance.now();
  await call();
  return { seconds: (performance.now() - began) / 1000 };
}

const bench: Bench = async function* () {
  const node = (script: string) => medianSeconds(() => timed(process.execPath, ["-e", script]), 15);
  const bare = await node("");
  for (const args of [["--help"], ["code", "--help"]]) {
    const [what, ours] = [`\`fairmark ${args.join(" ")}\``, await medianSeconds(() => timedFairmark(args), 15)];
    yield { what, peer: "a bare Node start", ours, theirs: bare, unit: "s", target: 1 / 3 };
  }
  yield { what: "Importing the library", ours: await node(`import(${JSON.stringify(LIBRARY)})`), unit: "s" };
  yield { what: "`doctor`", ours: (await timedFairmark(["doctor"])).seconds, unit: "s" };

  const library: typeof import("../src/index.js") = await import(LIBRARY);
  const real = readJsonLines<{ target: string; prediction: string }>(outsideData("metrics", "rouge", "computed.jsonl"));
  for (const size of SIZES) {
    const home = benchFolder();
    process.env.FAIRMARK_HOME = home;
    for (const [shift, name] of ["a", "b"].entries()) {
      const pairs = Array.from({ length: size }, (_, row) => ({
        question: `Question ${row}`,
        reference: itemAt(real, row % real.length).target,
        candidate: itemAt(real, (row + shift * (row % 2)) % real.length).prediction,
      }));
      await library.scorePairs({ pairs, name, metrics: ["rouge-l"] });
      writeFileSync(join(home, `${name}.jsonl`), jsonLines(pairs));
    }
    const file = join(home, "fairmark.yaml");
    writeFileSync(file, "runs: [{ command: score, metrics: rouge-l, matrix: { pairs: [a.jsonl, b.jsonl] } }]");
    const csv = join(home, "rows.csv");
    const report = (extension: string): Job => {
      const out = join(home, `report.${extension}`);
      return [["report", "a", "b", "--out", out], () => library.writeReport({ runs: ["a", "b"], out })];
    };
    const jobs: Job[] = [
      [["runs"], () => library.listRuns()],
      [["show", "a"], () => library.showRun("a")],
      [["resume", "a"], () => library.resumeRun("a")],
      [["compare", "a", "b"], () => library.compareRuns("a", "b")],
      [["export", "a", "--out", csv], () => library.exportRun("a", { out: csv })],
      ...["html", "md", "xml"].map(report),
      [["rescore", "a"], () => library.rescoreRun("a")],
      [["run", file], () => library.runFile(file)],
    ];
    const rounds = size > 1000 ? 1 : 5;
    for (const [command, call] of jobs) {
      const ours = await medianSeconds(() => timedFairmark(command, { FAIRMARK_HOME: home }), rounds);
      const note = `${(await medianSeconds(() => clocked(call), rounds)).toPrecision(2)} s as a call`;
      yield { what: `\`${command.map((word) => basename(word)).join(" ")}\`, ${size} pairs`, ours, unit: "s", note };
    }
  }
};

export default bench;
