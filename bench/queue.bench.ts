import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND_PATH } from "../test/support/command.js";
import { jsonLines, outsideData, readJsonLines } from "../test/support/files.js";
import { startRedis } from "../test/support/redis.js";
import { watched } from "../test/support/watched.js";
import { type Bench, benchFolder, peerPython, timed } from "./harness.js";
import { agreement, verdictsIn } from "./human-eval-peer.js";

const CORES = ["0", "1"];
const TICKS_PER_SECOND = 100;

/** Of the process itself, without its children. */
function cpuSecondsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /s, "").split(" ");
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

/** Makes the main process note its own CPU time as it exits. */
function cpuProbe(path: string): string {
  const script = `import { writeFileSync } from "node:fs";
    process.on("exit", () => writeFileSync(${JSON.stringify(path)}, JSON.stringify(process.cpuUsage())));`;
  return `--import=data:text/javascript,${encodeURIComponent(script)}`;
}

async function testSamples(rows: readonly unknown[], further: string[]) {
  const folder = benchFolder();
  const [samples, out, cpu] = [join(folder, "samples.jsonl"), join(folder, "out.jsonl"), join(folder, "cpu")];
  writeFileSync(samples, jsonLines(rows));
  const args = ["code", "humaneval", "--samples", samples, "--out", out, ...further];
  const env = { FAIRMARK_HOME: folder, FAIRMARK_DATA: outsideData("benchmarks"), NODE_OPTIONS: cpuProbe(cpu) };
  const { seconds } = await timed("taskset", ["-c", CORES.join(), process.execPath, COMMAND_PATH, ...args], { env });
  const { user, system } = JSON.parse(readFileSync(cpu, "utf8"));
  return { seconds, cpuSeconds: (user + system) / 1e6, verdicts: verdictsIn(out) };
}

/** On a machine with two cores, Redis and the coordinator take their time from the workers. */
const bench: Bench = async function* () {
  const all = readJsonLines<{ timed_out?: boolean }>(outsideData("samples", "humaneval-codegen-16b-n100.jsonl"));
  const rows = all.filter((row) => !row.timed_out);
  // Samples import whatever is installed, so this is the environment of the other timings.
  const python = ["--python", peerPython("human-eval")];
  const local = await testSamples(rows, python);

  const redis = await startRedis(benchFolder());
  const workers = CORES.map((core) =>
    watched("taskset", ["-c", core, process.execPath, COMMAND_PATH, "worker", "--queue", redis.url, ...python]),
  );
  try {
    await Promise.all(workers.map((worker) => worker.says(/is ready/)));
    const queued = await testSamples(rows, ["--queue", redis.url]);
    const each = (seconds: number) => `${Math.round((1e6 * seconds) / rows.length)} µs`;
    const cpu = `CPU for each sample: coordinator ${each(queued.cpuSeconds)}, Redis ${each(cpuSecondsOf(redis.pid()))}`;
    yield {
      what: `Testing ${rows.length} samples on two one-core workers`,
      peer: "a local run on two cores",
      ...{ ours: queued.seconds, theirs: local.seconds, unit: "s", target: 0.8 },
      note: `${agreement(queued.verdicts, local.verdicts)}; ${cpu}`,
    };
  } finally {
    await Promise.all(workers.map((worker) => worker.stop()));
    await redis.stop();
  }
};

export default bench;
