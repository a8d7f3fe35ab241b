import { constants } from "node:os";
import { afterAll, describe, expect, test } from "vitest";
import { attempt } from "../src/core/errors.js";
import { packagePath } from "../src/files/places.js";
import { loadBenchmark, serve } from "../src/index.js";
import { fairmark, start } from "./support/command.js";
import { jsonLines, scratchFile } from "./support/files.js";
import { familyOf, readProc } from "./support/leftovers.js";
import { metricOf, send, startService } from "./support/service.js";
import { until } from "./support/watched.js";

const DOUBLING = [1, 2, 3].map((n) => ({ input: `${n}\n`, output: `${2 * n}\n` }));
const TOKEN = "0123456789abcdef";

const service = await serve({
  port: 0,
  workers: 2,
  problems: { mine: scratchFile("mine.jsonl", jsonLines([{ task_id: "a", prompt: "Double it.", tests: DOUBLING }])) },
});
afterAll(() => service.close());

const python = (code: string, more = {}) => ({ language: "python", code, ...more });
const runCode = async (code: string, more = {}) => (await send(`${service.url}/run_code`, python(code, more))).body;
const grade = async (...samples: object[]) => (await send(`${service.url}/v1/grade`, { samples })).body.results;
const reaches = (url: string, name: string, value: number) =>
  until(
    async () => (await metricOf(url, name)) === value,
    () => `${name} to be ${value}`,
  );

describe("/run_code", () => {
  test("gives a program its input and files, and gives back its output and files", async () => {
    const code =
      "import sys\nopen('out', 'w').write(open('in/a').read() + input())\nprint('é')\nprint(2, file=sys.stderr)";
    expect(
      await runCode(code, { stdin: "b", files: { "in/a": "YQ==\n", none: null }, fetch_files: ["out", "no"] }),
    ).toEqual({
      ...{ status: "Success", message: "", compile_result: null, executor_pod_name: null, files: { out: btoa("ab") } },
      run_result: {
        status: "Finished",
        execution_time: expect.any(Number),
        return_code: 0,
        stdout: "é\n",
        stderr: "2\n",
      },
    });
  });

  test.each([
    [
      "raise ValueError('no')",
      {},
      { status: "Finished", return_code: 1, stderr: expect.stringContaining("ValueError: no") },
    ],
    ["exit(3)", {}, { status: "Finished", return_code: 3 }],
    ["while True: pass", { run_timeout: 0.1 }, { status: "TimeLimitExceeded", return_code: null }],
    ["import time; time.sleep(4)", { run_timeout: 0.2 }, { status: "TimeLimitExceeded" }],
    ["b'x' * 2**28", { memory_limit_MB: 128 }, { return_code: 1, stderr: expect.stringContaining("MemoryError") }],
    ["while True: print('x' * 99999)", {}, { return_code: -9, stderr: expect.stringContaining("printed too much") }],
  ])("fails %s", async (code, more, result) => {
    expect(await runCode(code, more)).toMatchObject({ status: "Failed", run_result: result });
  });
});

describe("/v1/grade", () => {
  test("counts the tests of each layout, in order", async () => {
    const [task] = await loadBenchmark("starter");
    const results = await grade(
      { reply: "Here:\n```python\nprint(int(input()) * 2)\n```", problem: { tests: DOUBLING } },
      { solution: "print(int(input()) + 2)", benchmark: "mine", task_id: "a" },
      { solution: "def f(n): return n", problem: { entry_point: "f", test: "assert f(1) == 2\nassert f(2) == 2" } },
      { completion: task?.canonicalSolution, benchmark: "starter", task_id: task?.taskId },
      { reply: "I cannot.", problem: { tests: DOUBLING } },
      { solution: "import os; os._exit(0)", problem: { entry_point: "f", test: "assert f(1) == 1" } },
    );
    expect(results).toMatchObject([
      { passed: true, outcome: "passed", tests_passed: 3, tests_total: 3 },
      { passed: false, outcome: "wrong answer", tests_passed: 1, tests_total: 3 },
      { passed: false, outcome: "wrong answer", tests_passed: 1, tests_total: 2 },
      { passed: true },
      { passed: false, outcome: "no code found", tests_passed: 0, tests_total: 3 },
      { passed: false, outcome: "exception", tests_passed: 0 },
    ]);
  });

  test("keeps a large integer as it was written", async () => {
    const problem =
      '{"entry_point": "f", "tests": [{"args": [9007199254740993, 1.0], "expected": "9007199254740993 1.0"}]}';
    const body = `{"samples": [{"solution": "def f(a, b): return f'{a} {b}'", "timeout": 3.0, "problem": ${problem}}]}`;
    expect((await send(`${service.url}/v1/grade`, body)).body.results).toMatchObject([{ passed: true }]);
  });

  test("gives an error, and no 0, to each sample that cannot be judged", async () => {
    const solution = "def f(): return 1";
    const samples = {
      "has no task": { solution, benchmark: "starter", task_id: "none" },
      "no benchmark": { solution, benchmark: packagePath("package.json"), task_id: "a" },
      "needs either": { solution },
      '"completion" or "reply"': { problem: { tests: DOUBLING } },
      "false score": { solution, problem: { entry_point: "f", test: "pass" } },
      "No program can pass": { solution, problem: { entry_point: "f", test: "import not_installed\nassert f()" } },
      "does not define": { solution, problem: { entry_point: "f", test: "assert g() == 1" } },
      checker: { solution, problem: { tests: DOUBLING, checker: "def check(): pass" } },
    };
    expect(await grade(...Object.values(samples), { solution: "print(2)", problem: { tests: DOUBLING } })).toEqual([
      ...Object.keys(samples).map((words) => ({
        ...{ passed: null, outcome: "error", tests_passed: null, tests_total: null },
        error: expect.stringContaining(words),
      })),
      expect.objectContaining({ tests_passed: 1 }),
    ]);
  });

  test("is what the example's reward functions call", async () => {
    const script = `import json, reward
right, half = "\`\`\`python\\nprint(int(input()) * 2)\\n\`\`\`", "\`\`\`python\\ndef f(a, b): return a + b\\n\`\`\`"
calls = {"fn_name": "f", "inputs": ["2\\n2", "2\\n3"], "outputs": ["4", "6"]}
print(reward.compute_score(data_source="x", solution_str=half, ground_truth=json.dumps(calls), extra_info={}))
print(reward.rewards([half] * 2, [{"fn_name": "f", "inputs": [[2, 2], [2, 3]], "outputs": each} for each in ([[4], [6]], [4, 5])]))
problems = [{"benchmark": "mine", "task_id": "a"}, {"inputs": ["1"], "outputs": ["3"]}]
print(reward.code_reward(prompts=["", ""], completions=[right, [{"role": "assistant", "content": right}]], problem=problems))
reward.compute_score("x", right, {"tests": []})`;
    const options = { cwd: packagePath("examples"), env: { FAIRMARK_URL: service.url } };
    const { stdout, stderr } = await start("python3", ["-B", "-c", script], options).ended;
    expect(stdout).toBe("0.5\n[0.5, 1.0]\n[1.0, 0.0]\n");
    expect(stderr).toContain("RuntimeError: fairmark could not judge a sample");
  });
});

test.runIf(process.platform === "linux")("answers rightly after all its idle processes were killed", async () => {
  const printed = (...numbers: number[]) =>
    Promise.all(numbers.map(async (n) => (await runCode(`print(${n})`)).run_result?.stdout));
  await printed(1, 2, 3, 4);
  for (const { pid, command } of familyOf(`${process.pid}`)) {
    if (command.includes("worker.py")) attempt(() => process.kill(Number(pid), "SIGKILL"));
  }
  expect([await printed(5), await printed(6, 7)]).toEqual([["5\n"], ["6\n", "7\n"]]);
});

test.each([
  [403, "/run_code", python(""), { origin: "http://localhost:3000" }],
  [403, "/metrics", undefined, { "sec-fetch-site": "cross-site" }],
  [403, "/run_code", python(""), { host: "127.0.0.1.rebound.example" }],
  [415, "/run_code", python(""), { "content-type": "text/plain; application/json" }],
  [413, "/run_code", "", { "content-length": 2 ** 26 + 1 }],
  [413, "/v1/grade", { samples: Array(10_001).fill({}) }, {}],
  [400, "/v1/grade", "{", {}],
  [422, "/run_code", { language: "cobol", code: "" }, {}],
  [422, "/run_code", python("", { files: { "../a": "" } }), {}],
  [404, "/run_jupyter", {}, {}],
])("answers %i on %s, with the reason", async (status, path, body, headers) => {
  expect(await send(service.url + path, body, { headers })).toEqual({ status, body: { error: expect.any(String) } });
});

test("does not start where strangers could use it, or on a port that is taken", async () => {
  const started = (options: object) => serve({ port: 0, ...options }).then(({ close }) => close());
  await expect(started({ host: "0.0.0.0" })).rejects.toThrow("needs a token");
  await expect(started({ host: "" })).rejects.toThrow("--host must be");
  await expect(started({ sandbox: false })).rejects.toThrow("needs a token");
  await expect(started({ token: "short" })).rejects.toThrow("16 or more");
  const { status, stderr } = await fairmark(["serve", "--port", new URL(service.url).port]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("it is in use")]);
});

test.runIf(process.platform === "linux")(
  "the command asks for its token, bounds its line, outlives its processes and drains",
  async ({ onTestFinished }) => {
    const command = await startService(["--workers", "1", "--backlog", "2"], { env: { FAIRMARK_SERVE_TOKEN: TOKEN } });
    onTestFinished(async () => void (await command.stop("SIGKILL")));
    const url = `${command.url}/${TOKEN}`;
    const headers = { authorization: `Bearer ${TOKEN}`, host: "trainer.example" };
    expect(await send(`${command.url}/v1/ping`, undefined, { headers })).toEqual({ status: 200, body: "pong" });
    for (const start of [command.url, `${url}0`])
      expect((await send(`${start}/run_code`, python(""))).status).toBe(401);

    // It goes on when the test sends it a signal.
    const waiting =
      "import signal, time\nsignal.signal(signal.SIGUSR1, lambda *_: exit(print('woken')))\ntime.sleep(99)";
    const held = send(`${url}/run_code`, python(waiting, { run_timeout: 100 }));
    await reaches(url, "samples_running", 1);
    const hangUp = new AbortController();
    const abandoned = send(`${url}/run_code`, python("1"), { signal: hangUp.signal }).catch(() => "gone");
    await reaches(url, "samples_waiting", 1);
    expect((await send(`${url}/v1/grade`, { samples: [] })).status).toBe(504);
    hangUp.abort();
    await Promise.all([abandoned, reaches(url, "samples_waiting", 0)]);
    expect((await send(`${url}/v1/grade`, { samples: [] })).status).toBe(200);

    const signalled = async (signal: NodeJS.Signals) => {
      const sample = () => familyOf(`${command.pid}`).find(({ pid }) => catchesWakeUp(pid));
      await until(sample, () => "the sample's process");
      const pid = sample()?.pid;
      process.kill(Number(pid), signal);
      await until(() => sample()?.pid !== pid, String);
    };
    await signalled("SIGKILL");
    const ended = command.stop("SIGTERM");
    await command.says(/Answering the requests/);
    expect(await send(`${url}/health`)).toEqual({ status: 503, body: { status: "stopping" } });
    expect((await send(`${url}/run_code`, python(""))).status).toBe(504);
    await signalled("SIGUSR1");
    expect((await held).body).toMatchObject({ status: "Success", run_result: { stdout: "woken\n" } });
    expect((await ended).status).toBe(0);
    expect(command.printed()).not.toContain(TOKEN);
  },
);

function catchesWakeUp(pid: string): boolean {
  const caught = BigInt(`0x${/^SigCgt:\s+(\w+)/m.exec(readProc(pid, "status"))?.[1] ?? 0}`);
  return Boolean(caught & (1n << BigInt(constants.signals.SIGUSR1 - 1)));
}
