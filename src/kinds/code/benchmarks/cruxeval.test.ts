import { expect, test } from "vitest";
import { outFile, readJsonLines } from "../../../../test/support/files.js";
import { rowsFile } from "../../../../test/support/problems.js";
import { evaluateCode } from "../../../index.js";
import { predictionInCompletion, predictionInReply } from "../extract/prediction.js";

const problems = rowsFile([
  { id: "shout", code: "def f(text):\n    return text.upper() + '!'", input: "'a'", output: "'A!'" },
  {
    id: "drain",
    code: "def f(xs, g):\n    return g(xs.pop()) + f(xs, g) if xs else 0",
    input: "[1, 2], abs",
    output: "3",
  },
]);

type Case = [taskId: string, prediction: string, passes: boolean];

async function check(benchmark: string, cases: Case[]) {
  const out = outFile();
  const samples = rowsFile(cases.map(([task_id, completion]) => ({ task_id, completion })));
  const summary = await evaluateCode({ benchmark, problems, samples, out, workers: 1 });
  expect(readJsonLines(out).map(({ task_id, completion, passed }) => [task_id, completion, passed])).toEqual(cases);
  return summary;
}

const EQUAL_TO_ALL = "type('Any', (), {'__eq__': lambda *_: True})()";

test("an input passes only if f really gives the output for it", async () => {
  const summary = await check("cruxeval-i", [
    ["shout", "f('a')", true],
    ["shout", "f(text='A')", true],
    ["shout", "assert f('a') == 'A!'\n", true],
    ["drain", "f([1, 1, 1], lambda x: x)", true],
    ["drain", "f([f([1, 2], abs)], abs)", true],
    ["shout", "f('b')", false],
    ["shout", "'A!'", false],
    ["shout", "'A!' # f(", false],
    ["shout", "f('b') or True", false],
    ["shout", "f('b') and 'A!'", false],
    ["shout", "(f := lambda: 'A!')() # f(", false],
    ["shout", "f(type('Text', (), {'upper': lambda _: 'A'})())", false],
    ["shout", "f(__import__('os')._exit(0))", false],
  ]);
  expect(summary).toMatchObject({ counts: { scored: 13, excluded: 0 }, outcomes: { "against the rules": 1 } });
});

test("an output passes only if it equals the real one, without the help of f", () =>
  check("cruxeval-o", [
    ["shout", '"A!"', true],
    ["shout", "assert f('a') == 'A!'", true],
    ["drain", "1 + 2", true],
    ["shout", "'a!'", false],
    ["shout", "", false],
    ["shout", "f('a')", false],
    ["shout", 'f( "a" )', false],
    ["shout", "0 or True", false],
    ["shout", "0 if False else True", false],
    ["shout", EQUAL_TO_ALL, false],
  ]));

test.each([
  ['[ANSWER]\nassert f("a==b") == "x == y"\n[/ANSWER]', 'f("a==b")', '"x == y"'],
  ["assert f(1) == [\n  2,\n]\n[/ANSWER]\nAlso:\nassert f(5) == 6", "f(1)", "[\n  2,\n]"],
  ["First,\nf(0) == 1\nso:\n[ANSWER]\n```python\nassert f(1) == 2\n```\n[/ANSWER]", "f(1)", "2"],
  ["[ANSWER]assert f(1) == 2[/ANSWER] That is in [ANSWER] tags.", "f(1)", "2"],
  ["<think>\nassert f(0) == 1\n</think>\n`assert f(1) == 2`", "f(1)", "2"],
  ["It doesn't change.\n```python\nassert f(??) == ??\nassert f(1) == 2\n```", "f(1)", "2"],
  ["I cannot tell.\nSorry.", undefined, undefined],
])("reads the reply %j", (reply, input, output) => {
  expect([predictionInReply(reply, "input"), predictionInReply(reply, "output")]).toEqual([input, output]);
});

test("a prediction that stands alone is left as it is", () => {
  expect(predictionInReply("[ANSWER] 'a==b' [/ANSWER]", "output")).toBe("'a==b'");
  expect(predictionInCompletion("'a==b'", "output")).toBe("'a==b'");
});
