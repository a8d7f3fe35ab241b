import { readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { STREAMED_FROM } from "../src/files/record-stream.js";
import { evaluateCode, exportRun, listRuns, loadBenchmark, rescoreRun } from "../src/index.js";
import { humanEval } from "../src/kinds/code/benchmarks/humaneval.js";
import { importSamples } from "../src/kinds/code/import.js";
import { IN_MEMORY } from "../src/store/outputs.js";
import { Spool } from "../src/store/spool.js";
import { outFile, readJsonLines, scratchFile } from "./support/files.js";
import { problem, problemsFile, rowsFile } from "./support/problems.js";

const starter = await loadBenchmark("starter");
const programs = starter.map(({ prompt, canonicalSolution }) => prompt + canonicalSolution);
const ids = starter.map(({ taskId }) => taskId);

async function imported(content: unknown, problems = starter) {
  const path = scratchFile("outputs.json", JSON.stringify(content));
  const { trials, notes } = await importSamples(humanEval, { title: "Starter", problems }, path, {
    spool: new Spool(),
  });
  return { notes, tasks: trials.map(({ caseId }) => caseId), outputs: trials.map(({ output }) => output) };
}

describe("BigCode's generations", () => {
  const unquoted = starter.map(({ entryPoint }) => [`def ${entryPoint}(*args): pass`]);

  test("are matched by their prompts, wherever the run began", async () => {
    const { tasks, outputs, notes } = await imported([[programs[3], null], [], [programs[5]]]);
    expect(tasks).toEqual([ids[3], ids[3], ids[5]]);
    expect(outputs.map((output) => output?.row.solution ?? output?.failure)).toEqual([
      programs[3],
      expect.stringContaining("no text"),
      programs[5],
    ]);
    expect(notes).toEqual([]);
  });

  test("go by their place, with a note, only where that is borne out", async () => {
    expect(await imported(unquoted)).toMatchObject({ tasks: ids, notes: [expect.stringContaining("their place")] });
    for (const lists of [unquoted.slice(1), unquoted.toReversed(), [[programs[0]], [programs[0]]]]) {
      await expect(imported(lists)).rejects.toThrow("the file has no ids");
    }
  });
});

test("lm-evaluation-harness's programs are taken once, and a chat reply among them is read as one", async () => {
  const reply = "Here it is:\n```python\npass\n```";
  const row = (filtered: unknown, filter = "create_test") => ({
    doc_id: 0,
    doc: { task_id: ids[2] },
    filtered_resps: [filtered],
    filter,
    "pass@1": 1,
  });
  const { outputs, notes } = await imported([row([programs[2], starter[2]?.prompt + reply]), row("x = 1")]);
  expect(outputs.map((output) => output?.row)).toEqual(
    [{ solution: programs[2] }, { reply }, { solution: "x = 1" }].map((text) => ({
      task_id: ids[2],
      doc_id: 0,
      ...text,
    })),
  );
  expect(notes).toEqual([expect.stringContaining("1 chat reply")]);
  await expect(imported([row("a"), row("a", "other")])).rejects.toThrow("create_test and other");
});

test("LiveCodeBench's and CRUXEval's lists become a sample each", async () => {
  const { outputs } = await imported([{ question_id: ids[1], code_list: ["a", "b"], output_list: ["A", "B"] }]);
  expect(outputs.map((output) => output?.row)).toEqual([
    { task_id: ids[1], solution: "a", reply: "A" },
    { task_id: ids[1], solution: "b", reply: "B" },
  ]);
  const crux = await imported(
    { sample_0: ["1", "2"] },
    starter.slice(0, 1).map((task) => ({ ...task, taskId: "sample_0" })),
  );
  expect(crux.outputs.map((output) => output?.row.completion)).toEqual(["1", "2"]);
});

describe("a batch's output", () => {
  const answered = (custom_id: string, body: object) => ({
    custom_id,
    response: { status_code: 200, body },
    error: null,
  });
  const chat = (content: string | null, finish_reason = "stop") => ({ message: { content }, finish_reason });
  const right = (amount: number) => `\`\`\`python\ndef add(x):\n    return x + ${amount}\n\`\`\``;

  test("has its failed requests as missing, and its replies' endings as outcomes", async () => {
    const out = outFile();
    const response = (text: string) => ({
      status: "completed",
      output: [{ type: "message", content: [{ type: "output_text", text }] }],
    });
    const samples = rowsFile([
      { custom_id: "add/4", response: null, error: { code: "batch_expired", message: "Too late." } },
      answered("add/1", { choices: [chat(right(1)), chat("Let me", "length")] }),
      answered("add_2-0", response(right(2))),
      answered("add_2-1", { choices: [{ text: "    return x + 2\n", finish_reason: "stop" }] }),
      answered("task-add/3", { choices: [chat(null, "content_filter"), { message: { refusal: "No." } }] }),
      { custom_id: "add/5", response: { status_code: 429, body: { error: { message: "Busy." } } }, error: null },
    ]);
    const summary = await evaluateCode({ benchmark: problemsFile(5), samples, k: [1, 2], out, workers: 1 });
    expect(summary.metrics["pass@1"]).toMatchObject({ value: 0.5, n: 3, missing: 2 });
    expect(summary.outcomes).toEqual({ passed: 3, "cut off": 1, filtered: 1, refused: 1 });
    expect(summary.shortfall).toContain("no reply for 2 of its 8");
    expect(readJsonLines(out)[0]).toMatchObject({
      custom_id: "add/4",
      passed: null,
      result: expect.stringContaining("Too late."),
    });
  });

  test.each([
    ["11", "11"],
    ["11_0", "11"],
    ["12-sample-3", "12"],
    ["request-11", undefined],
    ["11-12", undefined],
  ])("with numbered tasks, the custom_id %s is task %s", async (customId, task) => {
    const numbered = starter.slice(0, 2).map((each, at) => ({ ...each, taskId: String(11 + at) }));
    const reading = imported([answered(customId, { choices: [chat("")] })], numbered);
    if (task) expect((await reading).tasks).toEqual([task]);
    else await expect(reading).rejects.toThrow("does not say which task");
  });
});

test("a streamed file keeps its rows through the store, and a bad last row stops it before any run", async () => {
  for (const limit of [STREAMED_FROM, IN_MEMORY]) {
    const before = { ...limit };
    onTestFinished(() => void Object.assign(limit, before));
  }
  STREAMED_FROM.bytes = IN_MEMORY.characters = 500_000;
  const rows = Array.from({ length: 40 }, (_, at) => ({
    task_id: "add/1",
    reply: `<think>${`thought ${at} `.repeat(10_000)}</think>\n\`\`\`python\ndef add(x):\n    return x + ${at % 2}\n\`\`\``,
  }));
  const options = { benchmark: rowsFile([problem(1)]), workers: 1 };
  const { length } = await listRuns();
  await expect(evaluateCode({ ...options, samples: rowsFile([...rows, { task_id: "add/1" }]) })).rejects.toThrow(
    "line 41",
  );
  expect(await listRuns()).toHaveLength(length);

  const { run } = await rescoreRun((await evaluateCode({ ...options, samples: rowsFile(rows) })).run);
  expect((await exportRun(run)).rows).toMatchObject(rows.map((row, at) => ({ ...row, passed: at % 2 === 1 })));
  expect(readdirSync(process.env.FAIRMARK_HOME as string).filter((name) => name.endsWith(".partial"))).toEqual([]);
});
