// Loads the service for a while, and checks that nothing but its speed changes. Linux only.
// Usage: tsx bench/serve-soak.ts SECONDS [--kill]. With --kill, one of its processes is killed every two seconds.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { itemAt, sum, tally } from "../src/core/collections.js";
import { attempt } from "../src/core/errors.js";
import { familyOf, livingProcesses, readProc } from "../test/support/leftovers.js";
import { metricOf, send, startService } from "../test/support/service.js";
import { median } from "./harness.js";
import { distinct, type Program, realPrograms } from "./serve-work.js";

const CLIENTS = 256;
const REAL_PROGRAMS = 200;
/** One request in so many is for a program that misbehaves, and one in as many is given up by its client. */
const ONE_IN = 100;
const LOOK_MS = 2000;
const MOST_GROWTH = 1.2;

const MISBEHAVING: Program[] = [
  "while True: pass",
  "import time\ntime.sleep(60)",
  "import time\ntime.sleep(0.3)\nprint(1)",
  "held = []\nwhile True: held.append(b'x' * 2**28)",
  "while True: print('x' * 10000)",
  "open('left', 'w').write('x' * 2**20)\nraise ValueError",
].map((code) => ({ code, tests: [{ input: "", output: "1" }] }));

const { positionals, values } = parseArgs({ allowPositionals: true, options: { kill: { type: "boolean" } } });
const seconds = Number(positionals[0] ?? 600);
const temporary = mkdtempSync(join(tmpdir(), "soak-"));
const service = await startService([], { env: { TMPDIR: temporary } });
const family = () => familyOf(String(service.pid)).map(({ pid }) => pid);

interface Question {
  program: Program;
  route: "/run_code" | "/v1/grade";
}

const questionsOf = (programs: Program[]): Question[] =>
  programs.flatMap((program) => (["/run_code", "/v1/grade"] as const).map((route) => ({ program, route })));

/** All that must not depend on the load, or "504" or "error" where there is no verdict. */
async function verdictOf({ program: { code, tests }, route }: Question, signal?: AbortSignal): Promise<string> {
  // A memory hog must meet its memory limit before its time limit.
  const timeout = MISBEHAVING.some((each) => each.code === code) && !code.includes("held") ? 1 : 10;
  const request =
    route === "/run_code"
      ? {
          code: distinct(code),
          language: "python",
          stdin: tests[0]?.input,
          run_timeout: timeout,
          memory_limit_MB: 1024,
        }
      : { samples: [{ solution: distinct(code), problem: { tests }, timeout }] };
  const { status, body } = await send(service.url + route, request, { signal });
  if (status !== 200) return String(status);
  if (body.status === "SandboxError" || body.results?.[0].outcome === "error") return "error";
  const { run_result: ran, results: [graded] = [] } = body;
  return JSON.stringify(
    ran ? [body.status, ran.status, ran.return_code, ran.stdout] : [graded.outcome, graded.tests_passed],
  );
}

const megabytesOf = (pid: string) => Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, "smaps_rollup"))?.[1] ?? 0) / 1024;

const [real, misbehaving] = [questionsOf(realPrograms().slice(0, REAL_PROGRAMS)), questionsOf(MISBEHAVING)];
const idle = new Map<Question, string>();
for (const question of [...real, ...misbehaving]) {
  const verdict = await verdictOf(question);
  if (verdict === "504" || verdict === "error") {
    await service.stop();
    throw new Error(`Even with no load, the service answered with ${verdict}. Is the machine idle?`);
  }
  idle.set(question, verdict);
}

const endsAtMs = performance.now() + 1000 * seconds;
const isOver = () => performance.now() > endsAtMs;
const counts = { same: 0, wrong: 0, "504": 0, error: 0, "hung up": 0, kills: 0 };
let asked = 0;

async function client() {
  while (!isOver()) {
    const [round, place] = [Math.floor(asked / ONE_IN), asked % ONE_IN];
    const question = place === 0 ? itemAt(misbehaving, round % misbehaving.length) : itemAt(real, asked % real.length);
    asked++;
    const signal = place === 1 ? AbortSignal.timeout(20) : undefined;
    const verdict = await verdictOf(question, signal).catch((error) => (signal?.aborted ? "hung up" : String(error)));
    if (verdict === "504" || verdict === "error" || verdict === "hung up") counts[verdict]++;
    else if (verdict === idle.get(question)) counts.same++;
    else if (counts.wrong++ < 10) console.log(`Got ${verdict.slice(0, 200)} for ${idle.get(question)?.slice(0, 200)}`);
  }
}

const looks: Record<"service MB" | "workers MB" | "descriptors", number>[] = [];

async function watch() {
  while (!isOver()) {
    await sleep(LOOK_MS);
    const [pids, descriptors] = [family(), readdirSync(`/proc/${service.pid}/fd`).length];
    // Without the few that are large, which are memory hogs at work.
    const workers = sum(pids.map(megabytesOf).filter((megabytes) => megabytes < 100));
    looks.push({ "service MB": megabytesOf(String(service.pid)), "workers MB": workers, descriptors });
    if (!values.kill) continue;
    // In turn a worker, a process that is running a sample, and any other.
    const workerPids = livingProcesses().flatMap(({ pid, parent }) => (parent === String(service.pid) ? pid : []));
    const busy = pids.filter((pid) => /\) R /.test(readProc(pid, "stat")));
    const among = itemAt([workerPids, busy, pids], looks.length % 3);
    const victim = among[asked % among.length];
    if (victim && attempt(() => process.kill(Number(victim), "SIGKILL"))) counts.kills++;
  }
}

await Promise.all([watch(), ...Array.from({ length: CLIENTS }, client)]);
const held = await metricOf(service.url, "requests_held");
const started = new Set(family());
const { status } = await service.stop();
await sleep(500);
const left = [...livingProcesses().filter(({ pid }) => started.has(pid)), ...readdirSync(temporary)];
rmSync(temporary, { recursive: true });

const quarter = (index: number) => looks.slice((index * looks.length) / 4, ((index + 1) * looks.length) / 4);
const growth = (["service MB", "workers MB", "descriptors"] as const).map((name) => {
  const medians = [0, 1, 2, 3].map((index) => Math.round(median(quarter(index).map((look) => look[name]))));
  console.log(`${name}, by quarter: ${medians.join(", ")}`);
  // The first quarter starts the workers.
  return itemAt(medians, 3) / itemAt(medians, 1);
});
console.log("Idle verdicts of the misbehaving:", tally(misbehaving.map((each) => `${idle.get(each)?.slice(0, 36)}`)));
console.log(counts, `held at the end: ${held}; left behind: ${left.length}; exit status: ${status}`);
// A kill may cost the samples that were running.
const isServed = counts.same > counts["504"] && counts.error <= counts.kills;
const isSound = counts.wrong + held + left.length === 0 && status === 0 && isServed;
console.log(isSound && Math.max(...growth) <= MOST_GROWTH ? "Passed." : "FAILED.");
process.exitCode = isSound && Math.max(...growth) <= MOST_GROWTH ? 0 : 1;
