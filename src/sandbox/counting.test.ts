import { afterAll, expect, test } from "vitest";
import { openSandbox } from "./open.js";

const sandbox = await openSandbox({ workers: 1 });
afterAll(() => sandbox.close());

const RIGHT = "def f(n): return 2 * n";
const WRONG_ON_2 = "def f(n): return 0 if n == 2 else 2 * n";
const each = (write: (n: number) => string) => [1, 2, 3].map(write).join("\n");
const ASSERTS = each((n) => `assert f(${n}) == ${2 * n}`);
const run = (program: string, tests: string, runAll = true, timeoutSeconds = 10) =>
  sandbox.run({ program, tests, entryPoint: "f", runAll, timeoutSeconds });

test.each([
  ASSERTS,
  `def check(g):\n  two = 2\n${each((n) => `  assert g(${n}) == two * ${n}`)}\ncheck(f)\ncheck(f)`,
  `def same(a, b): assert a == b\n${each((n) => `same(f(${n}), ${2 * n})`)}`,
  each((n) => `for _ in range(5): assert f(${n}) == ${2 * n}`),
  each((n) => `def test_${n}():\n  assert f(1) == 2\n  assert f(${n}) == ${2 * n}`),
  `class TestF:\n${each((n) => `  def test_${n}(self): assert f(${n}) == ${2 * n}`)}`,
  `import unittest\nclass F(unittest.TestCase):\n${each((n) => `  def test_${n}(self): self.assertEqual(f(${n}), ${2 * n})`)}`,
])("three tests are counted in %j", async (tests) => {
  expect(await run(RIGHT, tests)).toEqual({ outcome: "passed", tests: { passed: 3, total: 3 } });
  const [all, untilFailure] = [await run(WRONG_ON_2, tests), await run(WRONG_ON_2, tests, false)];
  expect(all).toMatchObject({ outcome: "wrong answer", tests: { passed: 2, total: 3 } });
  expect(untilFailure).toEqual({ ...all, tests: { passed: 1, total: 3 } });
  expect(await run("def f(", tests)).toMatchObject({ outcome: "syntax error", tests: { passed: 0, total: 3 } });
});

test("the count outlasts a limit or an exit, and the outcome stays the first failure's", async () => {
  const program = (third: string) => `def f(n):\n  if n == 3:\n    ${third}\n  return 4`;
  for (const third of ["while True: pass", "__import__('os')._exit(0)", "exit(0)"]) {
    expect(await run(program(third), ASSERTS, true, 0.3)).toMatchObject({
      outcome: "wrong answer",
      failedTest: "assert f(1) == 2",
      tests: { passed: 1, total: 3 },
    });
  }
});

test("a program has no tally to change, and one that shares its tests' process gets all or nothing", async () => {
  expect((await run("def f(n): __tally__.note(n)", ASSERTS)).tests).toEqual({ passed: 0, total: 3 });
  const shared = `import threading\n${ASSERTS}`;
  expect((await run(WRONG_ON_2, shared)).tests).toEqual({ passed: 0, total: 3 });
  expect((await run(RIGHT, shared)).tests).toEqual({ passed: 3, total: 3 });
});

test("tests that expect check to raise still can", async () => {
  const tests = `def check(g):\n  assert g(1) == 2\ndef test_it():\n  try: check(abs)\n  except AssertionError: pass\n  else: assert False\ncheck(f)`;
  expect((await run(RIGHT, tests)).outcome).toBe("passed");
});
