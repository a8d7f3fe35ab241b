import { readdirSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { type Bench, SCRATCH } from "./harness.js";

const known = readdirSync(new URL(".", import.meta.url)).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown) throw new Error(`No benchmark "${unknown}". There are: ${known.join(", ")}.`);

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}\n`);
console.log("| What | Peer | Theirs | Ours | Times faster | Target | |\n|---|---|---|---|---|---|---|");
try {
  for (const name of asked.length > 0 ? asked : known) {
    const bench: Bench = (await import(`./${name}.bench.js`)).default;
    for await (const { what, peer = "", ours, theirs = Number.NaN, unit, target, note = "" } of bench()) {
      const ratio = unit === "s" ? theirs / ours : ours / theirs;
      const goal = target === undefined ? "" : `${Number(target.toFixed(2))}x${ratio < target ? " MISSED" : ""}`;
      const figure = (value: number) => `${Number(value.toPrecision(3))} ${unit}`;
      const [peerFigure, times] = peer ? [figure(theirs), `${ratio.toFixed(2)}x`] : ["", ""];
      console.log(`| ${what} | ${peer} | ${peerFigure} | ${figure(ours)} | ${times} | ${goal} | ${note} |`);
    }
  }
} finally {
  rmSync(SCRATCH, { recursive: true, force: true });
}
