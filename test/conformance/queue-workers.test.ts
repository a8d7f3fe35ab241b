import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { StoredRun } from "../../src/runs/runs.js";
import { LANGUAGES } from "../../src/sandbox/sandbox.js";
import { fairmark, fairmarkJson } from "../support/command.js";
import { FULL_CONFORMANCE, outFile, outsideData, readJsonLines, scratchFolder } from "../support/files.js";
import { CHAT_REPLIES, problemsFile as languageFile } from "../support/languages.js";
import { problemsFile, rowsFile } from "../support/problems.js";
import { emptyPython } from "../support/pythons.js";
import { queueFor, rowsOf } from "../support/queue.js";
import { until } from "../support/watched.js";

const DATA = { FAIRMARK_DATA: outsideData("benchmarks") };
/** A coordinator needs no Python and no toolchain. */
const BARE = { ...DATA, PATH: scratchFolder() };
const ADD = ["code", problemsFile(1), "--samples", rowsFile([{ task_id: "add/1", completion: "    return x + 1" }])];

const published = (name: string, count: number) =>
  rowsFile(readJsonLines(outsideData("samples", `${name}.jsonl`)).slice(0, count));
const older = (name: string) => ["--problems", outsideData("benchmarks", "older", name)];

function inLanguage(language: (typeof LANGUAGES)[number]): string[] {
  const replies = [CHAT_REPLIES[language][0], "```\nreturn text;\n```"];
  const samples = rowsFile(replies.map((reply) => ({ task_id: "shout", reply })));
  return [`humaneval-${language}`, "--problems", languageFile(language), "--samples", samples];
}

function goProject(): string[] {
  const folder = join(scratchFolder(), "golang", "small");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "one.go"), "package one\nfunc one() int { return 1 }");
  const solution = 'package one\nimport "testing"\nfunc TestOne(t *testing.T) { one() }';
  return [
    "devquality",
    "--problems",
    join(folder, ".."),
    "--samples",
    rowsFile([{ task_id: "golang/small/one.go", solution }]),
  ];
}

function unusualEnvironment(): string {
  const folder = emptyPython();
  const [version = ""] = readdirSync(join(folder, "lib"));
  mkdirSync(join(folder, "lib", version, "site-packages", "extra-1.0.dist-info"));
  return folder;
}

describe.concurrent("a queue gives a local run's rows", () => {
  const plus = published("humaneval-plus-qwen2.5-coder-1.5b", 3);
  const classes = published("classeval-gpt-4-turbo", 2);

  test.for([
    ["humaneval+", "--samples", plus, ...older("HumanEvalPlus-v0.1.9.jsonl.gz")],
    ["mbpp", "--samples", published("mbpp-qwen3-0.6b-base-n10", 40)],
    ["classeval", "--samples", classes, ...older("ClassEval_data-7c66d13.json")],
    ...(FULL_CONFORMANCE ? [goProject(), ...LANGUAGES.map(inLanguage)] : [inLanguage("js")]),
  ])("on %s", async (args, context) => {
    const queue = await queueFor(context);
    // Expected values must be the worker's own. A toolchain's shared files take too long to build again.
    await queue.startWorker([], args[0] === "humaneval+" ? { FAIRMARK_CACHE: scratchFolder() } : {});
    const cache = scratchFolder();
    const rows = await rowsOf(["code", ...args, "--queue", queue.url], { ...BARE, FAIRMARK_CACHE: cache });
    expect(rows).toEqual(await rowsOf(["code", ...args], DATA));
    expect(rows.map(({ passed }) => passed)).toContain(true);
    // The coordinator notes the queue's address, and builds nothing.
    expect(readdirSync(cache)).toEqual(["addresses"]);
  });
});

describe.concurrent("a worker takes no job", () => {
  test("whose toolchain or packages it lacks", async (context) => {
    const queue = await queueFor(context);
    await queue.startWorker(["--python", emptyPython()], { JAVA_HOME: scratchFolder() });
    const java = queue.start(["code", ...inLanguage("java"), "--queue", queue.url]);
    const numpy = rowsFile([{ task_id: "ClassEval_51", solution: "" }]);
    const classEval = queue.start(["code", "classeval", "--samples", numpy, "--queue", queue.url], DATA);
    await java.says(/takes no part.*Install a JDK/);
    await java.says(/Waiting for a worker that can test humaneval-java \(it needs java\)/);
    await classEval.says(/takes no part.*cannot import numpy.*doctor --install classeval/);
  });

  test("without the sandbox unless the run agrees, and no run takes its sandbox away", async (context) => {
    const queue = await queueFor(context);
    const unjailed = await queue.startWorker(["--no-sandbox"]);
    const refusing = queue.start([...ADD, "--queue", queue.url]);
    await refusing.says(/It has --no-sandbox.*Waiting for a worker/s);
    await Promise.all([refusing.stop(), unjailed.stop()]);

    await queue.startWorker();
    const forking = rowsFile([{ task_id: "add/1", solution: "import os\nos.fork() or os._exit(0)" }]);
    const rows = await rowsOf(["code", problemsFile(1), "--samples", forking, "--no-sandbox", "--queue", queue.url]);
    expect(rows).toMatchObject([{ result: expect.stringMatching(/not permitted/) }]);
  });

  test("of a run whose workers have other packages, and the run records what tested it", async (context) => {
    const queue = await queueFor(context);
    const empty = emptyPython();
    await queue.startWorker(["--python", unusualEnvironment()]);
    const env = { FAIRMARK_HOME: scratchFolder() };
    const coordinator = queue.start([...ADD, "--python", empty, "--queue", queue.url], env);
    await coordinator.says(/takes no part\. It has packages 1 \(\w+\), where the run has 0/);
    const name = /Worker (\S+)/.exec((await queue.startWorker(["--python", empty])).printed())?.[1];
    expect((await coordinator.ended).status).toBe(0);
    expect(await fairmarkJson<StoredRun>(["show", "latest"], { env })).toMatchObject({
      settings: { queue: queue.url, python: join(empty, "bin", "python") },
      versions: { packages: expect.stringMatching(/^0 /) },
      notes: [`Tested through a queue by 1 worker: ${name}.`],
    });
    const here = await fairmarkJson(["rescore", "latest", "--no-queue"], { env });
    const there = await fairmarkJson(["rescore", "latest", "--queue", queue.url], { env });
    expect([here.notes.length, there.notes.length, there.outcomes]).toEqual([0, 1, { passed: 1 }]);
  });

  test("of a resumed run that began on unlike workers, and nor does the coordinator's machine", async (context) => {
    const queue = await queueFor(context);
    const first = await queue.startWorker(["--python", unusualEnvironment()]);
    const env = { FAIRMARK_HOME: scratchFolder() };
    const endless = rowsFile([{ task_id: "add/1", solution: "import time\ntime.sleep(60)" }]);
    const coordinator = queue.start(
      ["code", problemsFile(1), "--samples", endless, "--timeout", "60", "--queue", queue.url],
      env,
    );
    await until(async () => (await fairmark(["show", "latest"], { env })).status === 0, coordinator.printed);
    await Promise.all([coordinator.stop(), first.stop(), queue.startWorker()]);

    const here = await fairmark(["resume", "latest", "--no-queue"], { env });
    expect([here.status, here.stderr]).toEqual([2, expect.stringMatching(/unlike the workers.*packages.*rescore/)]);
    await queue.start(["resume", "latest"], env).says(/takes no part\. It has packages/);
  });

  test("of another release", async (context) => {
    const queue = await queueFor(context);
    const worker = await queue.startWorker();
    const call = JSON.stringify({ release: "0.0.1 (protocol 0)", benchmark: "humaneval", needs: [] });
    await queue.ask((redis) => redis.multi().set("fairmark:old:call", call).sadd("fairmark:runs", "old").exec());
    await worker.says(/takes no part in run old\. It has fairmark .*, where the run has 0\.0\.1/);
  });

  test("if it cannot start its sandbox", async (context) => {
    const { status, stderr } = await fairmark(["worker", "--queue", (await queueFor(context)).url], {
      env: { TMPDIR: outFile() },
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining("The sandbox failed its self-check")]);
  });

  test("once its sandbox has broken, and the run loses nothing", async (context) => {
    const queue = await queueFor(context);
    const temporary = scratchFolder();
    const breaking = await queue.startWorker([], { TMPDIR: temporary });
    const completion = (row: number) => `    __import__('time').sleep(0.02)\n    return x + 1 # ${row}`;
    const slow = rowsFile(Array.from({ length: 200 }, (_, row) => ({ task_id: "add/1", completion: completion(row) })));
    const coordinator = queue.start(["code", problemsFile(1), "--samples", slow, "--json", "--queue", queue.url]);
    await coordinator.says(/Checking the tests/);
    rmSync(temporary, { recursive: true });
    await breaking.says(/takes no part/);
    await queue.startWorker(["--workers", "4"]);
    expect(JSON.parse((await coordinator.ended).stdout).outcomes).toEqual({ passed: 200 });
  });
});
