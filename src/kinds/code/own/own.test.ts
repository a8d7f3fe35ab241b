import { expect, test } from "vitest";
import { jsonLines, outFile, readJsonLines, scratchFile } from "../../../../test/support/files.js";
import { evaluateCode } from "../evaluate.js";
import { layoutOf } from "../problems.js";
import { ownProblem } from "./problem.js";

const saved = (rows: (object | string)[], extension = "jsonl") =>
  scratchFile(
    `rows.${extension}`,
    rows.map((row) => (typeof row === "string" ? `${row}\n` : jsonLines([row]))).join(""),
  );

/** For each sample, its counts, or its result where it has none. */
async function scored(benchmark: string, samples: object[]): Promise<string[]> {
  const out = outFile();
  await evaluateCode({ benchmark, samples: saved(samples), out, workers: 1 });
  return readJsonLines(out).map((row) => `${row.passed} ${row.tests_passed}/${row.tests_total}`);
}

const fenced = (language: string, code: string) =>
  `Here:\n\`\`\`${language}\n${code}\n\`\`\`\nIt prints:\n\`\`\`\n4\n\`\`\``;
const CALLS = [1, 2].map((n) => ({ args: [n], expected: 2 * n }));
const LINES = [1, 2].map((n) => ({ input: `${n}\n`, output: `${2 * n}\n` }));
const double = { task_id: "a", prompt: "Double a number. It's easy.", entry_point: "f" };
const reading = { task_id: "a", prompt: "# Doubling\n\nRead n, and print 2n.", tests: LINES };

test("one file mixes the layouts and languages, and each sample's tests are counted", async () => {
  const problems = saved([
    { ...double, test: "assert f(1) == 2\nassert f(2) == 4", canonical_solution: "f = lambda n: 2 * n" },
    { ...double, task_id: "b", prompt: "Double it:\ndef f(n):", tests: CALLS },
    { ...reading, task_id: "c" },
    { ...reading, task_id: "d", language: "JavaScript" },
    { ...double, task_id: "e", prompt: 'def f(n):\n    """Double."""\n', tests: CALLS },
    { ...reading, task_id: "f", prompt: "n = int(input())\n# Print its double.\n" },
  ]);
  const samples = [
    { task_id: "a", reply: fenced("python", "def f(n):\n    return 4\nprint(f(input()))") },
    { task_id: "a", reply: "I cannot." },
    { task_id: "b", completion: "    return 2 * n" },
    { task_id: "b", completion: "def f(n): return 2 * n" },
    { task_id: "c", reply: fenced("python", "print(2 * int(input()))") },
    { task_id: "c", solution: "print(4)" },
    { task_id: "d", reply: fenced("js", "console.log(2 * require('fs').readFileSync(0, 'utf8'))") },
    { task_id: "e", completion: "    return 2 * n" },
    { task_id: "f", completion: "print(2 * n)" },
  ];
  const [all, half] = ["true 2/2", "false 1/2"];
  expect(await scored(problems, samples)).toEqual([half, "false 0/2", all, all, all, half, all, all, all]);
});

test("large integers and floats keep their values, in JSON and in a cell", async () => {
  const tests = '[{"args": [12345678901234567891, 1.0], "expected": [12345678901234567892, "float"]}]';
  const samples = [1, 2].map((step) => ({
    task_id: "a",
    solution: `def f(n, x): return n + ${step}, type(x).__name__`,
  }));
  for (const problems of [
    saved([`{"task_id": "a", "prompt": "Add.", "entry_point": "f", "tests": ${tests}}`]),
    saved(["Task ID,prompt,entry_point,test,tests,tolerance", `a,Add.,f,,"${tests.replaceAll('"', '""')}",`], "csv"),
  ]) {
    expect(await scored(problems, samples)).toEqual(["true 1/1", "false 0/1"]);
  }
});

test("tests with Windows line ends, and a float result for a whole number within the tolerance", async () => {
  const problems = saved([
    { ...reading, tests: [{ input: "ab\r\n", output: "ba \r\n" }] },
    { ...double, task_id: "b", tests: [{ args: [], expected: 3_000_000 }], tolerance: 1e-6 },
  ]);
  const samples = [
    { task_id: "a", solution: "print(input()[::-1])" },
    ...["1e-9", "0.1", "1.0"].map((error) => ({ task_id: "b", solution: `def f(): return 3e6 + ${error}` })),
  ];
  expect(await scored(problems, samples)).toEqual(["true 1/1", "true 1/1", "false 0/1", "false 0/1"]);
});

test("a class that prose asks for has its operators called, and a checker is given a set as a list", async () => {
  const bag = { entry_point: "Bag", test: "assert 1 in Bag()" };
  const checker = "def check(args, expected, got): return sorted(got or []) == expected";
  const problems = saved([
    { ...bag, task_id: "a", prompt: "Write a class, Bag." },
    { ...bag, task_id: "b", prompt: "Write a function, Bag." },
    { ...double, task_id: "c", tests: [{ args: [], expected: [1, 2] }], checker },
  ]);
  const solution = "class Bag:\n    def __contains__(self, n): return n == 1\ndef f(): return {2, 1}";
  const samples = ["a", "b", "c"].map((task_id) => ({ task_id, solution }));
  expect(await scored(problems, samples)).toEqual(["true 1/1", "false 0/1", "true 1/1"]);
});

test("NaN and Infinity, as Python writes them, stay floats", async () => {
  const tests = '[{"args": [NaN], "expected": NaN}, {"args": [Infinity], "expected": -Infinity}]';
  const problems = saved([`{"task_id": "a", "prompt": "Negate.", "entry_point": "f", "tests": ${tests}}`]);
  expect(await scored(problems, [{ task_id: "a", solution: "def f(x): return -x" }])).toEqual(["true 2/2"]);
});

test("a tolerance or a checker decides, and a checker that crashes gives no verdict", async () => {
  const checker = "def check(args, expected, got):\n    return got is not None and got * got == args[0]";
  const problems = saved([
    { ...double, tests: [{ args: [], expected: 0.3 }], tolerance: 1e-9 },
    { ...double, task_id: "b", tests: [{ args: [4], expected: 2 }], checker },
  ]);
  const returning = (task_id: string, value: string) => ({ task_id, solution: `def f(*_): return ${value}` });
  const samples = [
    returning("a", "0.1 + 0.2"),
    returning("a", "0.31"),
    ...["-2", "3", "'x'"].map((value) => returning("b", value)),
  ];
  expect(await scored(problems, samples)).toEqual(["true 1/1", "false 0/1", "true 1/1", "false 0/1", "null null/null"]);
});

test.each<[object, RegExp]>([
  [{ ...double, tests: [{ args: [1], expected: null }] }, /pass with a stub/],
  [{ ...reading, tests: [{ input: "1", output: "\n" }] }, /pass with a stub/],
  [{ ...double, test: "assert g(1) == 2" }, /Check its entry_point/],
  [
    { ...reading, checker: "def check(i, e, o): return int(o) > 0" },
    /checker is broken \(ValueError.*an empty one too/,
  ],
  [{ ...double, test: "assert f(1) == 2\nassert g(2) == 4" }, /whatever the program does.*"assert g\(2\)/],
  [{ ...double, test: "assert f(1) == 2\nassert f(2) == int(open('want.txt').read())" }, /empty folder/],
  [{ ...double, test: "import json\nassert f(json.loads('{')) == 2" }, /whatever the program does \(JSONDecodeError/],
  [{ ...double, test: "import math\nassert f(2) == math.sqr(2)" }, /whatever the program does \(AttributeError/],
  [{ ...double, test: "assert f(1) == 2\nassert f('1' + 1) == 4" }, /can only concatenate/],
  [{ ...double, test: "assert f([1].length) == 2" }, /whatever the program does \(AttributeError/],
  [{ ...double, test: "import math\nassert math.isclose(f(2), 4, abs_tol=0, rel_tol=0, tol=1)" }, /isclose/],
  [{ ...double, prompt: 'def f(n):\n    """Double."""\n', test: "assert f(1) == 2\nassert f(1, 2) == 4" }, /takes 1/],
  [{ ...double, test: "assert f(1) == 2\nimport not_installed" }, /no program can pass the tests.*not_installed/],
  [{ ...double, prompt: "Return true if n is odd.", test: "assert f(1) == true" }, /name 'true'/],
  [
    { ...double, prompt: 'def f(items):\n    """Add."""\n', tests: [{ args: [1, 2], expected: 3 }] },
    /"args" do not fit/,
  ],
  [{ ...reading, canonical_solution: "print(2)" }, /every reference solution fails/],
])("%j is refused before any sample is tested", async (problem, message) => {
  await expect(scored(saved([problem]), [{ task_id: "a", solution: "" }])).rejects.toThrow(message);
});

test("a file or a key that the program was to make is the program's failure", async () => {
  const reads = "assert open('out.txt').read() == 'x'";
  const problems = saved([
    { ...double, test: `f('out.txt')\n${reads}`, checked: true, languages: ["go"] },
    { ...double, task_id: "b", prompt: "Write x to out.txt.", test: `f()\n${reads}` },
    { ...double, task_id: "c", test: "d = {}\nf(d)\nassert d['x']" },
  ]);
  const samples = ["a", "b", "c"].map((task_id) => ({ task_id, solution: "def f(*_): open('want.txt')" }));
  expect(await scored(problems, samples)).toEqual(Array(3).fill("false 0/1"));
});

test("tests that a stub cannot serve are not taken for broken", async () => {
  const bag = { prompt: "Write a class, Bag.", entry_point: "Bag" };
  const problems = [
    { ...bag, test: "assert not isinstance(1, Bag)\nassert Bag(1).n == 1" },
    { ...bag, test: "class Sack(Bag): pass\nassert Sack(1).n == 1" },
    { ...bag, test: "assert Bag.of(1).n == 1" },
    { ...bag, prompt: 'class Bag:\n    """Holds n."""\n', test: "assert Bag(1).n == 1" },
    { ...double, test: "def two(a, b): return a + b\nitems = []\nf(items)\nassert two(*items) == 3" },
  ].map((problem, task_id) => ({ ...problem, task_id }));
  const solution =
    "class Bag:\n    def __init__(self, n): self.n = n\n    of = classmethod(lambda cls, n: cls(n))\ndef f(items): items += [1, 2]";
  const samples = problems.map(({ task_id }) => ({ task_id, solution }));
  expect((await scored(saved(problems), samples)).map((result) => result.split(" ")[0])).toEqual(Array(5).fill("true"));
});

test.each<[object, RegExp]>([
  [{ tests: CALLS, tolerence: 1e-3 }, /Did you mean "tolerance"/],
  [{ tests: CALLS, Cheker: "def check(): pass" }, /Did you mean "checker"/],
  [{ tests: [] }, /"tests" is empty/],
  [{ tests: "[{'args': [1]}]" }, /not a JSON list/],
  [{ tests: [{ args: 1, expected: 2 }] }, /test 1 must have a list of "args"/],
  [{ tests: [...CALLS, { args: [1] }] }, /test 3 must have/],
  [{ tests: LINES }, /Drop "entry_point"/],
  [{ tests: CALLS, test: "assert f(1)" }, /Keep one/],
  [{ tests: CALLS, entry_point: undefined }, /"entry_point" is missing/],
  [{ tests: CALLS, language: "go" }, /reads standard input/],
  [{ tests: CALLS, language: "cobol" }, /must be python, js/],
  [{ tests: CALLS, tolerance: "0,1" }, /must be a number/],
  [{ test: "assert f(1)", tolerance: 0.1 }, /go with a list/],
])("%j is no problem", (fields, message) => {
  expect(() => ownProblem({ fields: { ...double, ...fields }, where: "here" })).toThrow(message);
});

test.each<[string, boolean]>([
  ["寫一個函式", true],
  ["return the sum", true],
  ["f(n) doubles n.", true],
  ["# Task\nWrite `f`.\n```python\ndef f(n):\n```", true],
  ["from typing import List\n\ndef f(n: List):\n", false],
  ["def f(n:\n", false],
  ['"""Write f."""\n', false],
  ["# Write f.\n", false],
])("%j is prose: %s", (prompt, isProse) => {
  expect(ownProblem({ fields: { ...double, prompt, tests: CALLS }, where: "" }).task !== undefined).toBe(isProse);
});

test.each<[string, object | string]>([
  ["own", { ...double, test: "" }],
  ["mbpp", { task_id: 1, text: "", test_list: [] }],
  ["humaneval+", '{"prompt": "def f():", "base_input": [[NaN]], "plus_input": []}'],
  ["mbpp+", { prompt: '"""Write f."""', base_input: [], plus_input: [] }],
  ["classeval", { skeleton: "", test_classes: [] }],
  ["humaneval-go", { language: "go_test.go", prompt: "", stop_tokens: [] }],
  ["bigcodebench", { complete_prompt: "" }],
  ["livecodebench", { question_content: "", question_id: "1", private_test_cases: "A".repeat(3e6) }],
])("a file of %s is known by its first row", async (layout, row) => {
  expect(await layoutOf(saved([row, row]))).toBe(layout);
});

test("a layout that two benchmarks share is not guessed", async () => {
  await expect(layoutOf(saved([{ code: "", input: "", output: "" }]))).rejects.toThrow("cruxeval-i and of cruxeval-o");
});

test("MBPP's layout needs no reference, and its tests too must prove something", async () => {
  const task = { task_id: 1, text: "Double.", test_list: ["assert abs(f(1)) == 2", "assert f(2) == 4"] };
  const samples = [{ task_id: 1, reply: fenced("python", "def f(n): return 2") }];
  expect(await scored(saved([task]), samples)).toEqual(["false 1/2"]);
  await expect(scored(saved([{ ...task, test_list: ["assert not f(1)"] }]), samples)).rejects.toThrow("with a stub");
  const miswritten = { ...task, test_list: ["assert f(int('one')) == 2"] };
  await expect(scored(saved([miswritten]), samples)).rejects.toThrow("whatever the program does");
});

test.each([
  "def check(n): assert f(n) == 2 * n\ncheck(1)\ncheck(2)",
  "assert f(1) == 2\ndef check(g):\n    def check(n): assert g(n) == 2 * n\n    check(2)",
])("a check that the tests call by themselves is a helper: %j", async (test) => {
  const problem = { ...double, test };
  const samples = ["2 * n", "2"].map((value) => ({ task_id: "a", solution: `def f(n): return ${value}` }));
  expect((await scored(saved([problem]), samples)).map((result) => result.split(" ")[0])).toEqual(["true", "false"]);
});

test("a sample that was never made is still a fault when --out is read back", async () => {
  const problems = saved([{ ...double, tests: CALLS }]);
  const rows = ["task_id,solution,result", "a,,not scored: HTTP 500", "a,,failed: no code found"];
  const { counts } = await evaluateCode({ benchmark: problems, samples: saved(rows, "csv") });
  expect(counts).toMatchObject({ scored: 1, faults: 1 });
});
