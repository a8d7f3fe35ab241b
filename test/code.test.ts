import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { evaluateCode } from "../src/index.js";
import { COMMAND_PATH, fairmark, fairmarkJson, start } from "./support/command.js";
import { jsonLines, outFile, readJsonLines, scratchFile, scratchFolder } from "./support/files.js";
import { problem, problemsFile, rightBody, rowsFile } from "./support/problems.js";
import { modelServer } from "./support/test-servers.js";

describe("--samples", () => {
  test("scores each form of row, and writes the rows back in order", async () => {
    const rows = [
      { task_id: "add/2", completion: "    return x\n", passed: true, note: "kept" },
      { task_id: "add/1", solution: "add = lambda x: x + 1", completion: "    return 0\n" },
      { task_id: "add/2", reply: "Sure:\n```python\ndef add(x):\n    return x + 2\n```" },
      { task_id: "add/1", reply: "I would rather not." },
    ];
    const out = outFile();
    const summary = await fairmarkJson([
      "code",
      problemsFile(3),
      "--samples",
      rowsFile(rows),
      "-k",
      "1,2",
      "--out",
      out,
    ]);
    expect(summary).toMatchObject({
      title: expect.stringContaining("a subset: 2 of 3 tasks"),
      metrics: { "pass@1": { value: 0.5, n: 2 }, "pass@2": { value: 1 } },
      counts: { planned: 4, scored: 4, faults: 0, excluded: 0 },
      outcomes: { passed: 2, "wrong answer": 1, "no code found": 1 },
      usage: { calls: 0, inputTokens: 0, outputTokens: 0 },
    });
    const results = ["failed: ", "passed", "passed", "failed: no code found"];
    const { prompt } = problem(2);
    const programs = [`${prompt}    return x\n`, rows[1]?.solution, `${prompt}\ndef add(x):\n    return x + 2\n`, ""];
    expect(readJsonLines(out)).toEqual(
      rows.map((row, at) => ({
        ...row,
        solution: programs[at],
        result: results[at],
        passed: results[at] === "passed",
        tests_passed: Number(results[at] === "passed"),
        tests_total: 1,
      })),
    );
  });

  test("show prints the program that ran, with the line numbers that its error names", async () => {
    const samples = rowsFile([{ task_id: "add/1", reply: "Here:\n```python\ndef add(x):\n    return x +\n```" }]);
    const { run } = await evaluateCode({ benchmark: problemsFile(1), samples });
    const { stdout } = await fairmark(["show", run, "add/1"]);
    const line = /line (\d+)/.exec(stdout)?.[1];
    expect(stdout).toContain(`| ${line}      return x +\n`);
  });

  test("chat replies in completion or solution are refused, and a base model's stray fences are not", async () => {
    const score = (rows: object[]) => evaluateCode({ benchmark: problemsFile(1), samples: rowsFile(rows) });
    const fenced = "```python\ndef add(x):\n    return x + 1\n```";
    for (const row of [
      { completion: fenced },
      { solution: `Sure!\n${fenced}` },
      { solution: problem(1).prompt + fenced },
    ]) {
      await expect(score([{ task_id: "add/1", ...row }])).rejects.toThrow(/holds a chat reply.*"reply"/);
    }
    const honest = ["    return x + 1\n", `    return x + 1\n\`\`\`\nSo:\n${fenced}`, "    return x + 1\n```", fenced];
    const { outcomes } = await score(honest.map((completion) => ({ task_id: "add/1", completion })));
    expect(outcomes).toEqual({ passed: 1, "syntax error": 3 });
  });

  test("a reply of null is one with no code", async () => {
    const samples = rowsFile([{ task_id: "add/1", reply: null }]);
    expect((await evaluateCode({ benchmark: problemsFile(1), samples })).outcomes).toEqual({ "no code found": 1 });
  });

  test("names a reference that fails, and does not charge it to the model", async () => {
    const problems = rowsFile([problem(1), problem(2, { canonical_solution: "    import no_such_package\n" })]);
    const samples = rowsFile(["add/1", "add/2"].map((task_id) => ({ task_id, completion: "    return x + 1" })));
    const summary = await evaluateCode({ benchmark: problems, samples });
    expect(summary.metrics).toMatchObject({ "pass@1": { value: 1, n: 1 }, "all-pass@1": { value: 0.5, n: 2 } });
    expect(summary.counts.excluded).toBe(1);
    expect(summary.notes.join()).toMatch(/add\/2 is left out.*no_such_package/);
  });

  test("names a published task whose tests prove nothing, and the modules that samples lacked", async () => {
    const problems = rowsFile([problem(1), problem(2, { test: "def check(candidate):\n    pass" })]);
    const samples = rowsFile(
      ["add/1", "add/2"].map((task_id) => ({ task_id, completion: "    import no_such_package" })),
    );
    const summary = await evaluateCode({ benchmark: "humaneval", problems, samples });
    expect(summary.warnings.join()).toMatch(/add\/2 proves nothing/);
    expect(summary.notes.join()).toContain("could not import no_such_package (1)");
  });

  test("names the tasks whose tests share the sample's process", async () => {
    const problems = rowsFile([problem(1), problem(2, { test: "from unittest import mock\nassert add(1) == 3" })]);
    const samples = rowsFile([1, 2].map((n) => ({ task_id: `add/${n}`, completion: `    return x + ${n}` })));
    const summary = await evaluateCode({ benchmark: problems, samples });
    expect(summary.outcomes).toEqual({ passed: 2 });
    expect(summary.notes.join()).toContain("The tests of add/2 ran in the sample's own process");
  });

  test("never replaces its input", async () => {
    const samples = rowsFile([{ task_id: "add/1", completion: "" }]);
    const before = readFileSync(samples, "utf8");
    const { status, stderr } = await fairmark(["code", problemsFile(1), "--samples", samples, "--out", samples]);
    expect([status, readFileSync(samples, "utf8")]).toEqual([2, before]);
    expect(stderr).toContain("also an input");
  });

  test.each([
    ['{"task_id": "add/1", "completion": ""}\n{"task_id"', /line 2: not valid JSON/],
    ['{"task_id": "add/9", "completion": ""}', /line 1: .* no task "add\/9"/],
    ['{"task_id": "add/1", "code": ""}', /line 1: there is no "solution", "completion" or "reply"/],
    ["\n", /has no rows/],
  ])("refuses %j", async (text, message) => {
    await expect(evaluateCode({ benchmark: problemsFile(1), samples: scratchFile("s.jsonl", text) })).rejects.toThrow(
      message,
    );
  });
});

describe("--model", () => {
  test("a chat model gets an instruction, no stop sequences, and a seed for each sample", async () => {
    const server = await modelServer(({ prompt }) => `\`\`\`python\ndef add(x):\n${rightBody(prompt)}\`\`\``);
    const out = outFile();
    const args = [
      "code",
      problemsFile(2),
      "--model",
      server.model,
      "-n",
      "3",
      "-k",
      "1,3",
      "--top-p",
      "0.9",
      "--model-option",
      "min_p=0.1",
    ];
    const first = await fairmarkJson([...args, "--system-prompt", "Be brief.", "--out", out]);
    expect(first).toMatchObject({ metrics: { "pass@3": { value: 1 } }, usage: { calls: 6, cached: 0 } });
    expect(new Set(server.calls.map(({ body }) => body.seed)).size).toBe(6);
    expect(server.calls[0]?.body).toMatchObject({
      temperature: 0.8,
      top_p: 0.9,
      min_p: 0.1,
      messages: [{ content: "Be brief." }, { role: "user" }],
    });
    expect(server.calls[0]?.body.stop).toBeUndefined();
    const [row] = readJsonLines(out);
    expect(row).toMatchObject({
      task_id: "add/1",
      reply: expect.stringContaining("```"),
      solution: problem(1).prompt + row?.completion,
      passed: true,
    });

    expect((await fairmarkJson([...args, "--cache", "--system-prompt", "Be brief."])).usage).toMatchObject({
      calls: 0,
      cached: 6,
    });
  });

  test("a base model gets the prompt without its last line break, and its reply ends at a stop sequence", async () => {
    const server = await modelServer(({ prompt }) => `\n${rightBody(prompt)}\n# and now\nnonsense(`);
    const out = outFile();
    await evaluateCode({ benchmark: problemsFile(1), model: server.model, promptStyle: "completion", out });
    expect(server.calls[0]?.body).toMatchObject({
      prompt: problem(1).prompt.trimEnd(),
      stop: expect.arrayContaining(["\ndef"]),
      temperature: 0,
    });
    expect(readJsonLines(out)).toMatchObject([{ completion: "    return x + 1\n", passed: true }]);
  });

  test("a base model that needs the prompt stripped is not left with a silent 0", async () => {
    const model = async (prompt: string) => (prompt.endsWith("\n") ? "```" : `\n${rightBody(prompt)}`);
    const options = { benchmark: problemsFile(2), model, promptStyle: "completion" } as const;
    expect((await evaluateCode({ ...options, stripPrompt: false })).warnings.join()).toContain("--no-strip-prompt");
    expect(await evaluateCode(options)).toMatchObject({
      outcomes: { passed: 2 },
      warnings: [],
    });
  });

  test("a prompt that has not begun its function keeps its line break", async () => {
    const benchmark = scratchFile(
      "a.jsonl",
      jsonLines([{ ...problem(1), prompt: "# add(x)\n", canonical_solution: "" }]),
    );
    const model = async (prompt: string) => `${prompt.endsWith("\n") ? "" : "\n"}def add(x):\n    return x + 1\n`;
    expect((await evaluateCode({ benchmark, model, promptStyle: "completion" })).outcomes).toEqual({ passed: 1 });
  });

  test("cut-off replies are counted, and the headline says so", async () => {
    const server = await modelServer(({ prompt }) => ({
      text: prompt.includes("Add 1") ? `${rightBody(prompt)}\nThis wor` : "<think>Hm",
      finish: "length",
    }));
    const { stdout } = await fairmark(["code", problemsFile(2), "--model", server.model]);
    expect(stdout.split("\n")[1]).toContain("100% of the replies were cut off");
    expect(stdout).toMatch(/1 passed, 1 cut off/);
  });

  test.each([
    [
      "tests that are never called",
      { test: "def verify():\n    assert add(1) == 2" },
      /add\/1: its tests pass with no code at all/,
    ],
    [
      "a test that can never run",
      { test: "assert add(1) == 2\ndef test_more():\n    yield\n    assert add(2) == 3" },
      /add\/1: some of its tests can never run/,
    ],
    [
      "tests that a stub passes",
      { test: "def check(candidate):\n    candidate(1)" },
      /add\/1: its tests pass with a stub/,
    ],
    ["a wrong entry point", { entry_point: "plus", canonical_solution: null }, /plus.*entry_point/],
    ["only failing references", { canonical_solution: "    return 0" }, /No task can be judged.*add\/1/],
    ["a missing field", { test: null }, /line 1: "test" is null/],
  ])("a file with %s is refused before any call", async (_, change, message) => {
    const server = await modelServer(() => "");
    await expect(evaluateCode({ benchmark: rowsFile([problem(1, change)]), model: server.model })).rejects.toThrow(
      message,
    );
    expect(server.calls).toEqual([]);
  });
});

test.each([
  ["starter --model openai:x -n 2 -k 1,5", /k cannot be above n/],
  ["starter --model nope:x", /openai:.*hf:/],
  ["starter", /either --model.*or --samples/],
  ["starter --model openai:x --top-p 2", /--top-p must be/],
  ["starter --model openai:x -n many", /must be a number/],
  ["humanevil --model openai:x", /neither a file nor a benchmark.*humaneval/],
])("fairmark code %s is a usage error, and stores no run", async (args, message) => {
  const home = join(scratchFolder(), "home");
  const { status, stdout, stderr } = await fairmark(["code", ...args.split(" ")], { env: { FAIRMARK_HOME: home } });
  expect([status, stdout, existsSync(home)]).toEqual([2, "", false]);
  expect(stderr).toMatch(message);
});

test("a sample cannot write to a file that the command was started with", async () => {
  const lock = scratchFile("lock", "");
  const solution = "import os\nos.write(200, b'from the sample')";
  const samples = rowsFile([{ task_id: "Starter/0", solution }]);
  const args = [process.execPath, COMMAND_PATH, "code", "starter", "--samples", samples, "--json"];
  const { stdout } = await start("bash", ["-c", '"$@" 200>"$0"', lock, ...args]).ended;
  expect([JSON.parse(stdout).outcomes, readFileSync(lock, "utf8")]).toEqual([{ exception: 1 }, ""]);
});
