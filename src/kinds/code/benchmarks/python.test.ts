import { mkdirSync, readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { outFile, readJsonLines, scratchFile, scratchFolder } from "../../../../test/support/files.js";
import { rowsFile } from "../../../../test/support/problems.js";
import { itemAt } from "../../../core/collections.js";
import { cachePath } from "../../../files/places.js";
import { type CodeOptions, evaluateCode, loadBenchmark } from "../../../index.js";
import { openSandbox } from "../../../sandbox/open.js";
import { benchmarkNamed } from "../problems.js";

async function score(options: CodeOptions, samples: object[]) {
  const out = outFile();
  const summary = await evaluateCode({ ...options, samples: rowsFile(samples), out });
  const rows = readJsonLines(out);
  return { summary, rows, verdicts: rows.map(({ passed }) => passed) };
}

describe("MBPP", () => {
  const task = (task_id: number, changes = {}) => ({
    task_id,
    text: `Write a function that gives ${task_id}.`,
    code: `def check():\r\n\treturn ${task_id}`,
    test_list: [`assert check() == ${task_id}`],
    ...changes,
  });
  const boxed = {
    code: "class Box:\n  size = 1\ndef size(box):\n  return box.size",
    test_setup_code: "box = Box()",
    test_list: ["assert size(box) == 1"],
  };
  const problems = rowsFile([task(2), task(3), task(4), task(11), task(510, boxed), task(511)]);

  test("runs setup code after the solution", async () => {
    const { summary, verdicts } = await score({ benchmark: "mbpp", problems }, [
      { task_id: 11, completion: "def check(): return 11" },
      { task_id: "Mbpp/11", reply: "```python\ndef check():\n    return 12\n```" },
      { task_id: 510, reply: `Here:\n\`\`\`python\n${boxed.code}\n\`\`\`` },
    ]);
    expect(verdicts).toEqual([true, false, true]);
    expect(summary).toMatchObject({ title: expect.stringContaining("2 of 6 tasks"), counts: { excluded: 0 } });
  });

  test("takes every task of a chosen few, and the test tasks of the whole set", async () => {
    const chosen = await loadBenchmark("mbpp", { problems });
    expect(chosen.map(({ taskId }) => taskId)).toEqual(["2", "3", "4", "11", "510", "511"]);
    expect(chosen[0]?.prompt).not.toContain("return 2");
    const whole = rowsFile(Array.from({ length: 974 }, (_, at) => task(at + 1)));
    expect(await loadBenchmark("mbpp", { problems: whole })).toHaveLength(500);
  });

  test("a base model gets three worked examples, and is stopped at [DONE]", async () => {
    let asked = "";
    const model = async (prompt: string) => {
      if (prompt.includes("gives 11")) asked = prompt;
      return "\ndef check(): return 11\n[DONE]\nYou are";
    };
    const summary = await evaluateCode({ benchmark: "mbpp", problems, model, promptStyle: "completion" });
    expect(summary.outcomes.passed).toBe(1);
    expect(asked.match(/gives \d+/g)).toEqual(["gives 2", "gives 3", "gives 4", "gives 11"]);
    expect(asked).toMatch(/assert check\(\) == 11\n\[BEGIN\]$/);
  });
});

describe("EvalPlus", () => {
  const line = (taskId: string, body: string, base: string, plus: string) =>
    `{"task_id": "${taskId}", "prompt": "", "entry_point": "f", "atol": 0, "canonical_solution": "def f(x): ${body}", "base_input": ${base}, "plus_input": ${plus}}\n`;
  const problems = scratchFile(
    "plus.jsonl",
    [
      line("Mbpp/1", "return repr(x)", "[[1]]", "[[1.0], [9007199254740993], [Infinity]]"),
      line("Mbpp/3", "return [x / 3]", "[[1]]", "[[2]]"),
      line("Mbpp/2", "return list(x[:0] + (1, 2))", "[[[0]]]", "{}"),
      line("Mbpp/4", "return x.pop()", "[[[1, 2]]]", "[[[3]]]"),
      line("Mbpp/5", "return 1 / x", "[[1]]", "[[0]]"),
    ].join(""),
  );
  const options = { benchmark: "mbpp+", problems, timeoutSeconds: 0.3 };
  const sample = (number: number, body: string) => ({
    task_id: `Mbpp/${number}`,
    solution: `list = set = None\ndef f(x): ${body}`,
  });

  test("compares with the reference on inputs that keep their Python form", async () => {
    const cases = [
      [
        sample(1, "return {1: '1' if type(x) is int else '1.0', 2**53 + 1: str(2**53 + 1), float('inf'): 'inf'}[x]"),
        true,
        true,
      ],
      [sample(1, "return '1'"), true, false],
      [sample(1, "return 1"), false, false],
      [sample(1, "return type('Any', (), {'__eq__': lambda *_: True})()"), false, false],
      [sample(3, "return [x * 0.33333333]"), true, true],
      [sample(3, "return [x * 0.333]"), false, false],
      [sample(3, "return (x / 3,)"), false, false],
      [sample(3, "return [x / 3] if x == 1 else sum(range(10**12))"), true, false],
      [sample(2, "return x[:0] + (2, 1, 2)"), true, true],
      [sample(4, "return x[-1]"), true, true],
    ] as const;
    const { summary, rows } = await score(
      options,
      cases.map(([row]) => row),
    );
    expect(rows.map((row) => [row.base_passed, row.passed])).toEqual(cases.map(([, ...verdicts]) => verdicts));
    expect(rows[1]?.result).toBe("failed: f(1.0) gave '1', not '1.0'");
    expect(rows[7]?.result).toBe("timed out");
    expect(summary.metrics).toMatchObject({ "pass@1": { value: 0.625 }, "base-pass@1": { value: 0.75 } });
  });

  test("reads a folder of programs", async () => {
    const samples = scratchFolder();
    mkdirSync(join(samples, "Mbpp_4"));
    for (const index of [0, 1]) writeFileSync(join(samples, "Mbpp_4", `${index}.py`), `def f(x): return x[-${index}]`);
    expect((await evaluateCode({ ...options, samples })).outcomes).toEqual({ passed: 1, "wrong answer": 1 });
  });

  test("a reference that fails leaves its task out", async () => {
    const { summary } = await score(options, [sample(4, "return x[-1]"), sample(5, "return 1")]);
    expect(summary).toMatchObject({
      counts: { excluded: 1 },
      metrics: { "pass@1": { value: 1 }, "all-pass@1": { value: 0.5 } },
    });
  });

  test("a reference that passed its controls and then gives no expected values is a fault", async () => {
    const sandbox = await openSandbox({ workers: 1 });
    onTestFinished(sandbox.close);
    const broken = itemAt(await loadBenchmark("mbpp+", { problems }), 4);
    const judge = (excluded: Record<string, string>) =>
      benchmarkNamed("mbpp+").tester.test("def f(x): return 1", broken, { sandbox, timeoutSeconds: 1, excluded });
    await expect(judge({})).rejects.toMatchObject({ kind: "fault" });
    expect(await judge({ "Mbpp/5": "it fails" })).toMatchObject({ values: { passed: 0 } });
  });

  test("expected values that were cut short are computed again", async () => {
    const samples = [sample(4, "return x[-1]")];
    await score(options, samples);
    for (const name of readdirSync(cachePath("expected")).filter((name) => !name.includes(".")))
      truncateSync(cachePath("expected", name), 5);
    expect((await score(options, samples)).verdicts).toEqual([true]);
  });
});

describe("ClassEval", () => {
  const testClass = (name: string, call: string, value: number) =>
    `class ${name}(unittest.TestCase):\n    def test(self):\n        self.assertEqual(Pair().${call}(), ${value})\n`;
  const pair = (second: number) =>
    `class Pair:\n    def first(self):\n        return math.floor(1.5)\n    def second():\n        return ${second}\n`;
  const task = (task_id: string, testClasses: string[], imports = ["import math"]) => ({
    task_id,
    class_name: "Pair",
    skeleton: "class Pair: ...",
    import_statement: imports,
    solution_code: pair(2).replace("second()", "second(self)"),
    test: `import unittest\n${testClass("First", "first", 1)}${testClass("Second", "second", 2)}`,
    test_classes: testClasses,
  });
  const file = (...tasks: object[]) => scratchFile("classes.json", JSON.stringify(tasks));

  test("gives class-level and method-level figures, with the official static methods", async () => {
    const problems = file(task("A", ["First", " Second"]), task("B", ["Second"]));
    const { summary, verdicts } = await score({ benchmark: "classeval", problems }, [
      { task_id: "A", reply: `\`\`\`\npip install x\n\`\`\`\n\`\`\`python\n${pair(3)}\`\`\`` },
      { task_id: "B", reply: `Here it is:\nimport os\n${pair(2)}` },
    ]);
    expect(verdicts).toEqual([false, true]);
    expect(summary.metrics).toMatchObject({ "pass@1": { value: 0.5 }, "method-pass@1": { value: 2 / 3, n: 3 } });
  });

  test("a tag in one of the class's strings does not end a model's thinking", async () => {
    const reply = `\`\`\`python\n${pair(2)}    tag = "a </think> b"\n\`\`\``;
    const problems = file(task("A", ["First"]));
    const { verdicts } = await score({ benchmark: "classeval", problems }, [{ task_id: "A", reply }]);
    expect(verdicts).toEqual([true]);
  });

  test("a missing package is met with the command that installs it", async () => {
    const problems = file(task("A", ["First"], ["import no_such_package"]));
    await expect(score({ benchmark: "classeval", problems }, [{ task_id: "A", reply: "" }])).rejects.toThrow(
      "fairmark doctor --install classeval",
    );
  });
});
