import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { attempt } from "../src/core/errors.js";
import { evaluateAnswers, resumeRun, showRun } from "../src/index.js";
import { startFairmark } from "./support/command.js";
import { scratchFolder } from "./support/files.js";
import { setFile } from "./support/harbour.js";

/** It answers each question with itself, unless the question names a way to fail. Each start adds its pids to a file. */
const SCRIPT = `
import json, os, signal, subprocess, sys, time
helper = subprocess.Popen(["sleep", "100"])
print("Loading the index")
print(os.getpid(), helper.pid, file=open(sys.argv[1], "a"), flush=True)
for line in sys.stdin:
    question = json.loads(line)["question"]
    print(json.dumps({"level": "warn", "error": "retrying"}))
    print(json.dumps({"levelname": "INFO", "answer": "logged"}))
    print(json.dumps({"step": "search", "error": None}))
    if question == "twice": print(json.dumps({"answer": question}))
    if question == "crash": raise KeyError("no index")
    if question == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(100)
    print(json.dumps({"error": "too long", "code": 7} if question == "refuse" else {"answer": question, "score": float("nan")}, ensure_ascii=False))
`;

function program() {
  const folder = scratchFolder();
  const [script, log] = [join(folder, "rag.py"), join(folder, "pids")];
  writeFileSync(script, SCRIPT);
  const starts = () => (existsSync(log) ? readFileSync(log, "utf8").split("\n").filter(Boolean) : []);
  // A process that has ended and waits to be reaped has no command line.
  const isRunning = (pid: string) => attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
  const running = () => starts().flatMap((line) => line.split(" ").filter(isRunning));
  return { command: `python3 ${script} ${log}`, starts, running };
}

const setOf = (...questions: string[]) => setFile(...questions.map((question) => ({ question, answer: question })));
const metrics = ["exact-match"];

describe("--command", () => {
  it("is started once, has its stray output ignored, and leaves nothing running", async () => {
    const { command, starts, running } = program();
    const notices: string[] = [];
    const observer = { notice: (text: string) => notices.push(text) };
    const summary = await evaluateAnswers({ set: setOf("one", "渡輪\n$(two)", "three"), command, metrics, observer });
    expect(summary.metrics["exact-match"]).toMatchObject({ value: 1, n: 3 });
    expect(notices).toEqual([expect.stringContaining("Loading the index")]);
    expect(starts()).toHaveLength(1);
    await expect.poll(running, { timeout: 20_000 }).toEqual([]);
  });

  it("makes faults of a crash, a hang and an error, and is not started on a stored run's word", async () => {
    const { command, starts, running } = program();
    const set = setOf("one", "crash", "two", "hang", "refuse", "three");
    const summary = await evaluateAnswers({
      set,
      command: `MY_KEY="s3cret one-2" ${command}`,
      metrics,
      timeoutSeconds: 5,
    });
    expect(summary).toMatchObject({ counts: { scored: 3, faults: 3 }, metrics: { "exact-match": { value: 1 } } });
    for (const cause of ["no index", "no answer in 5 s", "too long"]) expect(summary.warnings.join()).toContain(cause);
    expect(summary.title).toContain("MY_KEY=[hidden] python3");
    await expect(resumeRun(summary.run)).rejects.toThrow("Give it again with --command");
    expect(starts()).toHaveLength(3);
    await expect.poll(running, { timeout: 20_000 }).toEqual([]);
    const mended = await resumeRun(summary.run, { command: `while read -r _; do echo '{"answer": "x"}'; done` });
    expect(mended.counts).toMatchObject({ scored: 6, faults: 0 });
  });

  it("gives no figure where a question got two answers", async () => {
    const { run } = await evaluateAnswers({ set: setOf("twice", "two"), command: program().command, metrics });
    const stored = await showRun(run);
    expect([stored.metrics, stored.counts.faults]).toEqual([{}, 2]);
    expect(stored.warnings.join()).toContain("more answers than it was asked for");
    const mended = await resumeRun(run, { command: `while read -r _; do echo '{"answer": "two"}'; done` });
    expect(mended.metrics["exact-match"]).toMatchObject({ value: 0.5, n: 2 });
  });

  it("stops at a program that does not exist", async () => {
    const failure = evaluateAnswers({ set: setOf("one"), command: "no-such-program", metrics });
    await expect(failure).rejects.toMatchObject({ kind: "usage", message: expect.stringContaining("not found") });
  });

  it.each(["SIGINT", "SIGKILL"] as const)("leaves nothing running after %s", async (signal) => {
    const { command, running } = program();
    const { child, ended } = startFairmark(["qa", setOf("hang"), "--command", command, "--metrics", "f1"]);
    await expect.poll(running, { timeout: 20_000 }).toHaveLength(2);
    child.kill(signal);
    await ended;
    await expect.poll(running, { timeout: 20_000 }).toEqual([]);
  });
});
