import { expect, test } from "vitest";
import { codeEval, loadBenchmark } from "../../index.js";

const RIGHT = "def add(a, b):\n    return a + b";
const WRONG = "def add(a, b):\n    return a * b";
const TESTS = "assert add(2, 3) == 5";

test("gives pass@k and a result for each candidate", async () => {
  const { passAtK, results } = await codeEval({
    predictions: [
      [WRONG, RIGHT],
      ["while True: pass", "1 / 0", ""],
    ],
    references: [TESTS, TESTS],
    k: [1, 2],
    timeoutSeconds: 0.2,
  });
  expect(passAtK).toEqual({ "pass@1": 0.25, "pass@2": 0.5 });
  expect(results[0]?.[1]).toEqual({
    task_id: 0,
    completion_id: 1,
    passed: true,
    result: "passed",
    outcome: "passed",
    tests_passed: 1,
    tests_total: 1,
  });
  expect(results.flat().map(({ result }) => result)).toEqual([
    "failed: ",
    "passed",
    "timed out",
    "failed: division by zero",
    "failed: name 'add' is not defined",
  ]);
});

test("the starter problems pass with their solutions, and fail with their prompts alone", async () => {
  const problems = await loadBenchmark("starter");
  const { results } = await codeEval({
    predictions: problems.map(({ prompt, canonicalSolution }) => [prompt + canonicalSolution, prompt]),
    references: problems.map(({ reference }) => reference),
  });
  expect(results.map((pair) => pair.map(({ passed }) => passed))).toEqual(Array(20).fill([true, false]));
});

test.each([
  [
    "tests that are never called",
    { references: ["def check(candidate):\n    assert candidate(2, 3) == 5"] },
    /problem 0.*check is never called.*check\(/,
  ],
  ["tests that assert nothing", { references: ["add(2, 3)"] }, /problem 0.*stub/],
  ["tests that are not Python", { references: ["assert add(2, 3) =="] }, /not valid Python/],
  [
    "tests that need a missing package",
    { references: [`import no_such_package\n${TESTS}`] },
    /cannot run on this machine.*no_such_package/,
  ],
  ["tests that read a missing file", { references: [`open("want.txt")\n${TESTS}`] }, /whatever the program does/],
  ["a k above n", { k: [2] }, /pass@2 needs 2 samples/],
  ["lists of different lengths", { references: [TESTS, TESTS] }, /one list of programs for each/],
  ["a flat list of programs", { predictions: [RIGHT] as never }, /predictions\[0\] must be a list/],
])("refuses %s", async (_, change, message) => {
  await expect(codeEval({ predictions: [[RIGHT]], references: [TESTS], ...change })).rejects.toThrow(message);
});
