import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openDatabase } from "../src/files/database.js";
import { packagePath } from "../src/files/places.js";
import { evaluateCode, type RunListing, resumeRun, showCase } from "../src/index.js";
import { fairmark, fairmarkJson, startFairmark } from "./support/command.js";
import { outFile, readJsonLines, scratchFolder } from "./support/files.js";
import { serveModel } from "./support/model-server.js";
import { problemsFile, rightBody, rowsFile } from "./support/problems.js";

const PATIENTLY = { timeout: 60_000 };

test.each([
  ["SIGINT", 130],
  ["SIGKILL", null],
] as const)("after %s, resume repeats no finished call, and nothing is left behind", async (signal, status) => {
  let answered = 5;
  const server = await serveModel(({ prompt, index }) => (index < answered ? rightBody(prompt) : { fault: "hang" }));
  onTestFinished(server.close);
  const env = { FAIRMARK_HOME: scratchFolder(), TMPDIR: scratchFolder() };
  const out = outFile();
  const args = [
    "code",
    problemsFile(4),
    "--model",
    server.model,
    "-n",
    "3",
    "--concurrency",
    "2",
    "--no-cache",
    "--out",
    out,
  ];
  const { child, ended } = startFairmark(args, { env });
  await vi.waitFor(() => expect(server.calls).toHaveLength(7), PATIENTLY);
  expect((await fairmark(["resume", "latest"], { env })).stderr).toContain("still going in another process");
  child.kill(signal);
  expect((await ended).status).toBe(status);
  await vi.waitFor(() => expect(readdirSync(env.TMPDIR)).toEqual([]), PATIENTLY);

  answered = Number.POSITIVE_INFINITY;
  const summary = await fairmarkJson(["resume", "latest"], { env });
  expect(summary).toMatchObject({
    metrics: { "pass@1": { value: 1 } },
    counts: { scored: 12 },
    usage: { calls: 14, unanswered: 2 },
  });
  expect(server.calls).toHaveLength(7 + 7);
  expect(readJsonLines(out).map(({ passed }) => passed)).toEqual(Array(12).fill(true));
});

test.runIf(process.platform === "linux")("an endless sample does not outlive a killed command", async () => {
  const env = { TMPDIR: scratchFolder() };
  const completion = "    import os\n    open(str(os.getpid()), 'w').close()\n    while True: pass";
  const samples = rowsFile([{ task_id: "add/1", completion }]);
  const { child } = startFairmark(["code", problemsFile(1), "--samples", samples, "--timeout", "600"], { env });
  const pid = await vi.waitUntil(
    () => /work\/(\d+)/.exec(readdirSync(env.TMPDIR, { recursive: true }).join())?.[1],
    PATIENTLY,
  );
  child.kill("SIGKILL");
  await vi.waitFor(() => expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH"), PATIENTLY);
});

test("a failed call is a fault and never a 0, and resume tries it again", async () => {
  const out = outFile();
  const broken = async (prompt: string) =>
    prompt.includes("Add 2") ? Promise.reject(new Error("line down")) : rightBody(prompt);
  const first = await evaluateCode({ benchmark: problemsFile(2), model: broken, out });
  expect(first).toMatchObject({
    metrics: { "pass@1": { value: 1, n: 1 } },
    counts: { planned: 2, scored: 1, faults: 1 },
  });
  expect(first.shortfall).toContain(`fairmark resume ${first.run}`);
  expect(readJsonLines(out)[1]).toMatchObject({ passed: null, result: expect.stringContaining("line down") });

  await expect(resumeRun(first.run)).rejects.toThrow(/was an object or a function/);
  const second = await resumeRun(first.run, { model: async (prompt) => rightBody(prompt) });
  expect(second).toMatchObject({ counts: { scored: 2, faults: 0 }, usage: { calls: 2 }, shortfall: undefined });
});

test("a run whose every call fails exits with 3 and gives no figure", async () => {
  const server = await serveModel(() => ({ status: 503, headers: { "retry-after-ms": "1" } }));
  onTestFinished(server.close);
  const { status, stdout } = await fairmark(["code", problemsFile(1), "--model", server.model, "--json"]);
  expect(status).toBe(3);
  expect(JSON.parse(stdout).metrics).toEqual({});
});

test("show prints a case's prompt, reply and verdict, with no escape sequence", async () => {
  const { run } = await evaluateCode({ benchmark: problemsFile(1), model: async () => "    return 0 # \u001b[2J" });
  const { stdout } = await fairmark(["show", run.slice(0, 8), "add/1"]);
  for (const part of [
    "Complete this Python function",
    "return 0 # \\u001b[2J",
    "wrong answer",
    "assert candidate(1) == 2",
  ])
    expect(stdout).toContain(part);
  expect(stdout).not.toContain("\u001b");
});

function copyOfFixture(format: number): string {
  const home = scratchFolder();
  cpSync(packagePath("test", "fixtures", "stores", `format-${format}`), home, { recursive: true });
  return home;
}

test("a store of format 1 opens whole", async () => {
  const env = { FAIRMARK_HOME: copyOfFixture(1) };
  vi.stubEnv("FAIRMARK_HOME", env.FAIRMARK_HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { runs } = await fairmarkJson<{ runs: RunListing[] }>(["runs"]);
  expect(runs.map(({ kind }) => kind)).toEqual(["qa", "questions", "score", "code"]);
  const { run } = runs.find(({ kind }) => kind === "code") as RunListing;
  expect(await fairmarkJson(["show", run])).toMatchObject({
    metrics: { "pass@1": { value: 0.5 }, "pass@2": { value: 0.5 } },
    outcomes: { passed: 2, "wrong answer": 2 },
    usage: { calls: 4 },
    settings: { k: [1, 2] },
  });
  const { trials } = await showCase(run, "Starter/0");
  expect(trials[1]).toMatchObject({ sample: 1, calls: [{ reply: { text: "    return 60 * minutes + seconds" } }] });
  for (const { run: id, metrics } of runs) expect((await fairmarkJson(["show", id])).metrics).toEqual(metrics);
});

test("a store of a newer format is refused", async () => {
  const env = { FAIRMARK_HOME: copyOfFixture(1) };
  for (const name of readdirSync(join(env.FAIRMARK_HOME, "runs"))) {
    const database = openDatabase(join(env.FAIRMARK_HOME, "runs", name));
    database.exec("PRAGMA user_version = 999");
    database.close();
  }
  for (const command of [["runs"], ["show", "latest"], ["resume", "latest"]]) {
    expect(await fairmark(command, { env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("newer fairmark"),
    });
  }
});
