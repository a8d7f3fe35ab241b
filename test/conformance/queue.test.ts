import { beforeAll, describe, expect, type TestContext, test } from "vitest";
import { packagePath } from "../../src/files/places.js";
import { codeEval } from "../../src/kinds/code/code-eval.js";
import { evaluateCode } from "../../src/kinds/code/evaluate.js";
import { runWorker } from "../../src/kinds/code/worker.js";
import { fairmark, fairmarkJson } from "../support/command.js";
import { FULL_CONFORMANCE, outFile, readJsonLines, scratchFolder } from "../support/files.js";
import { hasFile, startTraced } from "../support/leftovers.js";
import { problemsFile, rowsFile } from "../support/problems.js";
import { queueFor, rowsOf } from "../support/queue.js";
import { until, watched } from "../support/watched.js";

const COUNT = 300;
const benchmark = problemsFile(5);
// Each failure names its row, so a verdict in the wrong place shows. They sleep, so that a run can be caught half way.
const samples = rowsFile(
  Array.from({ length: COUNT }, (_, row) => ({
    task_id: `add/${(row % 5) + 1}`,
    completion: `    __import__('time').sleep(0.01)\n    assert ${row} % 3, 'row ${row}'\n    return x + ${(row % 4) + 1}\n`,
  })),
);
const CODE = ["code", benchmark, "--samples", samples];

let clean: unknown[];
beforeAll(async () => {
  clean = await rowsOf([...CODE, "--workers", "4"]);
});

/** Runs the samples through the queue, with `mishap` a fifth of the way in, and expects a clean run's rows. */
async function expectCleanDespite(queue: string, mishap: () => Promise<unknown>, { signal }: TestContext) {
  const out = outFile();
  const notices: string[] = [];
  let happened: Promise<unknown> | undefined;
  const observer = {
    notice: (message: string) => notices.push(message),
    progress(stage: string, done: number) {
      if (stage === "Testing" && done > COUNT / 5 && done < COUNT / 2) happened ??= mishap();
    },
  };
  const summary = await evaluateCode({ benchmark, samples, out, queue, observer, signal });
  expect(happened).toBeDefined();
  await happened;
  expect(summary.counts).toMatchObject({ planned: COUNT, scored: COUNT, faults: 0 });
  expect(readJsonLines(out)).toEqual(clean);
  return { summary, notices: notices.join("\n") };
}

const emptied = (keys: () => Promise<string[]>) =>
  until(
    async () => (await keys()).length === 0,
    () => "Redis to be empty",
    20_000,
  );

describe.concurrent("the verdicts are a clean run's", () => {
  test("after kill -9 of a worker", async (context) => {
    const queue = await queueFor(context);
    const [first] = await Promise.all([queue.startWorker(), queue.startWorker()]);
    const { summary } = await expectCleanDespite(queue.url, () => first.stop("SIGKILL"), context);
    expect(summary.notes.join()).toMatch(/through a queue by 2 workers/);
    await emptied(queue.keys);
  });

  test("after the only worker is stopped, which hands its work back", async (context) => {
    const queue = await queueFor(context);
    const worker = await queue.startWorker();
    async function replace() {
      expect((await worker.stop()).status).toBe(0);
      const held = (await queue.keys()).filter((key) => /:(?:active|lock)$/.test(key));
      await queue.startWorker(["--workers", "4"]);
      expect(held).toEqual([]);
    }
    await expectCleanDespite(queue.url, replace, context);
  });

  test.for([
    ["nothing", []],
    ["everything", ["--appendonly", "yes", "--appendfsync", "always"]],
  ] as const)("after a restart of a Redis that keeps %s", async ([, settings], context) => {
    const queue = await queueFor(context, [...settings]);
    await queue.startWorker(["--workers", "2"]);
    const { notices } = await expectCleanDespite(queue.url, () => queue.stop().then(queue.startAgain), context);
    expect(notices).toMatch(/Lost the queue.*The queue is back/s);
    await emptied(queue.keys);
  });

  test("after kill -9 of the coordinator and a plain resume, and the dead run leaves Redis", async (context) => {
    const queue = await queueFor(context);
    const worker = await queue.startWorker();
    const env = { FAIRMARK_HOME: scratchFolder() };
    const coordinator = queue.start([...CODE, "--queue", queue.url], env);
    const scored = () =>
      fairmarkJson(["show", "latest"], { env }).then(
        ({ counts }) => counts.scored,
        () => 0,
      );
    await coordinator.says(/Checking the tests/);
    await until(scored, coordinator.printed);
    await coordinator.stop("SIGKILL");
    expect(await scored()).toBeLessThan(COUNT);
    expect(await rowsOf(["resume", "latest"], env)).toEqual(clean);
    expect(worker.printed().match(/Testing/g)).toHaveLength(2);
    await emptied(queue.keys);
  });

  test("for two coordinators at once, on a worker that the library runs", async (context) => {
    const { url: queue } = await queueFor(context);
    const stopping = new AbortController();
    const working = runWorker({ queue, workers: 4, signal: stopping.signal });
    const [rows, { passAtK }] = await Promise.all([
      rowsOf([...CODE, "--queue", queue]),
      codeEval({ queue, predictions: [["def f(): return 1", "def f(): return 2"]], references: ["assert f() == 1"] }),
    ]).finally(() => stopping.abort());
    await working;
    expect([rows, passAtK]).toEqual([clean, { "pass@1": 0.5 }]);
  });
});

test("a program that stops its worker and its run while Redis is away ends by itself", async (context) => {
  const queue = await queueFor(context);
  const script = `import { runWorker } from "./dist/kinds/code/worker.js";
    import { codeEval } from "./dist/kinds/code/code-eval.js";
    const stopping = new AbortController();
    process.once("SIGTERM", () => stopping.abort());
    const observer = { notice: console.log, progress: console.log };
    const shared = { queue: "${queue.url}", signal: stopping.signal, observer };
    const work = { predictions: [["import time; time.sleep(5)"]], references: ["assert False"] };
    await Promise.allSettled([runWorker(shared), codeEval({ ...shared, ...work })]);`;
  const program = watched(process.execPath, ["--input-type=module", "--eval", script], {
    cwd: packagePath(),
    timeout: 30_000,
    killSignal: "SIGKILL",
  });
  await program.says(/Testing 0 1/);
  await queue.stop();
  await program.says(/Lost the queue.*Lost the queue/s);
  expect(await program.stop()).toMatchObject({ status: 0, stderr: "" });
});

test("without --queue, the Redis client is not even loaded", async () => {
  const script = `import { createRequire } from "node:module";
    process.on("exit", () => console.error(Object.keys(createRequire("/").cache).join()));`;
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(script)}` };
  const { status, stderr } = await fairmark([...CODE, "--limit", "1"], { env });
  expect([status, /libsql/.test(stderr), /ioredis|bullmq/.test(stderr)]).toEqual([0, true, false]);
});

describe.concurrent("without a worker", () => {
  test("the command says that it is waiting, and Ctrl-C ends it", async (context) => {
    const queue = await queueFor(context);
    const coordinator = queue.start([...CODE, "--queue", queue.url]);
    await coordinator.says(/Waiting for a worker that can test own\. Start one with: fairmark worker --queue/);
    expect((await coordinator.stop("SIGINT")).status).toBe(130);
    expect(await queue.keys()).toEqual([]);
  });

  test.runIf(process.platform === "linux")(
    "a killed one leaves nothing, and the run's keys all lapse",
    async (context) => {
      const queue = await queueFor(context);
      const endless = rowsFile([{ task_id: "add/1", solution: "open('began', 'w')\nwhile True: pass" }]);
      const coordinator = queue.start([
        "code",
        benchmark,
        "--samples",
        endless,
        "--timeout",
        "60",
        "--queue",
        queue.url,
      ]);
      expect(await startTraced(["worker", "--queue", queue.url]).leftoversOfKill(hasFile("began"))).toEqual([]);
      await until(
        () => /Waiting for a worker/.test(coordinator.printed().split("Checking").at(-1) ?? ""),
        coordinator.printed,
      );
      await coordinator.stop("SIGKILL");
      const keys = await queue.keys();
      const lives = await queue.ask((redis) => Promise.all(keys.map((key) => redis.pttl(key))));
      expect(keys.join()).toContain("batch");
      expect(lives).not.toContain(-1);
    },
  );

  // Four workers must die, and each death takes seconds to notice.
  test.runIf(FULL_CONFORMANCE)("a sample that kills every worker is a fault", async (context) => {
    const queue = await queueFor(context);
    const rows = ["open('began', 'w')\nwhile True: pass", "def add(x): return x + 1"];
    const mixed = rowsFile(rows.map((solution) => ({ task_id: "add/1", solution })));
    const out = outFile();
    const args = ["code", benchmark, "--samples", mixed, "--timeout", "60", "--out", out, "--queue", queue.url];
    const coordinator = queue.start(args);
    for (let death = 0; death < 4; death++) {
      await startTraced(["worker", "--queue", queue.url]).leftoversOfKill(hasFile("began"));
    }
    await queue.startWorker();
    expect((await coordinator.ended).status).toBe(3);
    expect(readJsonLines(out)).toMatchObject([
      { passed: null, result: expect.stringContaining("its worker died") },
      { passed: true },
    ]);
  });
});
