import { readdirSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { type Bench, type Comparison, SCRATCH } from "./harness.js";

const known = readdirSync(new URL(".", import.meta.url)).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown) throw new Error(`No benchmark "${unknown}". There are: ${known.join(", ")}.`);

function tableRow({ what, peer = "", ours, theirs = Number.NaN, unit, target, note = "" }: Comparison): string {
  const ratio = unit === "s" ? theirs / ours : ours / theirs;
  const goal = target === undefined ? "" : `${Number(target.toFixed(2))}x${ratio < target ? " MISSED" : ""}`;
  const figure = (value: number) => `${Number(value.toPrecision(3))} ${unit}`;
  const [peerFigure, times] = peer ? [figure(theirs), `${ratio.toFixed(2)}x`] : ["", ""];
  return `| ${what} | ${peer} | ${peerFigure} | ${figure(ours)} | ${times} | ${goal} | ${note} |`;
}

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}\n`);
console.log("| What | Peer | Theirs | Ours | Times faster | Target | |\n|---|---|---|---|---|---|---|");
for (const name of asked.length > 0 ? asked : known) {
  // The whole takes over an hour, so one failure must not cost the rest.
  try {
    const bench: Bench = (await import(`./${name}.bench.js`)).default;
    for await (const comparison of bench()) console.log(tableRow(comparison));
  } catch (error) {
    console.error(`The benchmark "${name}" failed:`, error);
    process.exitCode = 1;
  } finally {
    rmSync(SCRATCH, { recursive: true, force: true });
  }
}
