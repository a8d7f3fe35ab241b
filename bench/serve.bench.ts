import { sum } from "../src/core/collections.js";
import { familyOf, readProc } from "../test/support/leftovers.js";
import { send, startService } from "../test/support/service.js";
import { checkAgreement } from "./agreement.js";
import { type Bench, peerPython } from "./harness.js";
import { byClients, distinct, type Program, realPrograms } from "./serve-work.js";

const CLIENTS = 32;
const SAMPLES_PER_BATCH = 16;
const WARM_UP_PROGRAMS = 60;
const TICKS_PER_SECOND = 100;

/** Of a process and all below it, living or ended. */
function cpuSecondsOf(pid: string): number {
  const pids = [pid, ...familyOf(pid).map((each) => each.pid)];
  const ticks = pids.flatMap((each) => readProc(each, "stat").replace(/.*\) /s, "").split(" ").slice(11, 15));
  return sum(ticks.map(Number)) / TICKS_PER_SECOND;
}

/** Each gives how many tests passed. */
type Route = (url: string, programs: Program[]) => Promise<number>;

const runCode: Route = async (url, programs) => {
  const requests = programs.flatMap(({ code, tests }) => tests.map((test) => ({ code, ...test })));
  const passes = await byClients(CLIENTS, requests, async ({ code, input, output }) => {
    const { status, body } = await send(`${url}/run_code`, { code: distinct(code), stdin: input, language: "python" });
    if (status !== 200 || body.status === "SandboxError") throw new Error(`${url} gave ${JSON.stringify(body)}`);
    return Number(body.status === "Success" && body.run_result.stdout.trim() === output.trim());
  });
  return sum(passes);
};

const grade: Route = async (url, programs) => {
  const samples = programs.map(({ code, tests }) => ({ solution: distinct(code), problem: { tests }, timeout: 10 }));
  const batches = Array.from({ length: Math.ceil(samples.length / SAMPLES_PER_BATCH) }, () =>
    samples.splice(0, SAMPLES_PER_BATCH),
  );
  const answers = await byClients(CLIENTS, batches, (batch) => send(`${url}/v1/grade`, { samples: batch }));
  return sum(
    answers.flatMap(({ body }) => body.results.map(({ tests_passed }: { tests_passed: number }) => tests_passed)),
  );
};

async function timeRoute(route: Route, { url, pid }: { url: string; pid?: string | number }, programs: Program[]) {
  await route(url, programs.slice(0, WARM_UP_PROGRAMS));
  const tests = sum(programs.map((program) => program.tests.length));
  const cpuSeconds = () => (pid === undefined ? Number.NaN : cpuSecondsOf(String(pid)));
  const [began, cpuBefore] = [performance.now(), cpuSeconds()];
  const passed = await route(url, programs);
  const seconds = (performance.now() - began) / 1000;
  const cpu = pid === undefined ? "" : `, ${((1000 * (cpuSeconds() - cpuBefore)) / tests).toFixed(2)} ms of CPU each`;
  return { seconds, tests, passed, note: `${Math.round(tests / seconds)} tests a second${cpu}, ${passed} pass` };
}

/** SandboxFusion is not in a registry. To time it too, start it and set SANDBOX_FUSION_URL (see docs/performance.md). */
const bench: Bench = async function* () {
  const { SANDBOX_FUSION_URL: peerUrl, SANDBOX_FUSION_PID: pid } = process.env;
  const programs = realPrograms();
  const theirs = peerUrl ? await timeRoute(runCode, { url: peerUrl, pid }, programs) : undefined;
  // That environment has NumPy, which some programs import.
  const service = await startService(["--python", peerPython("evalplus")]);
  try {
    for (const [name, route, target] of [
      ["/run_code", runCode, 5],
      ["/v1/grade", grade, 8],
    ] as const) {
      const ours = await timeRoute(route, service, programs);
      if (theirs && route === runCode) checkAgreement([ours.passed], [theirs.passed], 0.01 * ours.tests);
      yield {
        what: `${ours.tests} public tests of ${programs.length} LiveCodeBench programs, through ${name}`,
        ...{ ours: ours.seconds, unit: "s", note: ours.note },
        ...(theirs && {
          peer: "SandboxFusion",
          theirs: theirs.seconds,
          target,
          note: `${ours.note}; theirs ${theirs.note}`,
        }),
      };
    }
  } finally {
    await service.stop();
  }
};

export default bench;
