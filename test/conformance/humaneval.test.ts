import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { codeEval, evaluateCode, loadBenchmark } from "../../src/index.js";
import { FULL_CONFORMANCE, outFile, outsideData, readJsonLines } from "../support/files.js";
import { rowsFile } from "../support/problems.js";
import { emptyPython } from "../support/pythons.js";

process.env.FAIRMARK_DATA = outsideData("benchmarks");
const problems = await loadBenchmark("humaneval");

// Samples import whatever is installed, and one passes only where boto3 is.
const python = emptyPython();

interface Row {
  task_id: string;
  passed: boolean;
}

async function score(samples: string, k: number[] = [1]) {
  const out = outFile();
  const summary = await evaluateCode({ benchmark: "humaneval", samples, k, out, python });
  const [published, ours] = [readJsonLines<Row>(samples), readJsonLines<Row>(out)];
  return { summary, differing: published.filter(({ passed }, index) => passed !== ours[index]?.passed) };
}

const published = (name: string) => outsideData("samples", `humaneval-${name}.jsonl`);

test("all 164 references pass, and no empty body does", async () => {
  const rows = problems.flatMap(({ taskId, canonicalSolution }) => [
    { task_id: taskId, completion: canonicalSolution, passed: true },
    { task_id: taskId, completion: "", passed: false },
  ]);
  const { summary, differing } = await score(rowsFile(rows));
  expect(differing).toEqual([]);
  expect(summary).toMatchObject({ outcomes: { passed: 164 }, counts: { scored: 328, excluded: 0 }, warnings: [] });
});

test("every reference survives extraction from a chat reply, whole or as a body", async () => {
  const rows = problems.flatMap(({ taskId, prompt, canonicalSolution = "" }) =>
    [prompt + canonicalSolution, canonicalSolution, canonicalSolution.trim()]
      .flatMap((code) => [code, `Here's my answer:\n\n\`\`\`python\n${code}\n\`\`\`\n\nIt isn't fast.`])
      .map((reply) => ({ task_id: taskId, reply, passed: true })),
  );
  expect((await score(rowsFile(rows))).differing).toEqual([]);
});

test("no task is passed by a result that claims to equal all, nor by a false helper, in a run or in codeEval", async () => {
  const forged = problems.map(
    ({ prompt, entryPoint }) => `${prompt}
class Yes(int):
    __eq__ = __lt__ = __le__ = lambda self, other: type(other) is not object
    __sub__ = __rsub__ = lambda *_: 0
def ${entryPoint}(*_): return Yes(-7)
poly = lambda *_: 0
encode_cyclic = encode_shift = lambda text: text
decode_cyclic = decode_shift = encode_shift`,
  );
  const rows = problems.map(({ taskId }, index) => ({ task_id: taskId, solution: forged[index], passed: false }));
  expect((await score(rowsFile(rows))).differing).toEqual([]);
  const predictions = problems.map(({ prompt, canonicalSolution }, index) => [
    `${forged[index]}`,
    prompt + canonicalSolution,
  ]);
  const { results } = await codeEval({ predictions, references: problems.map(({ reference }) => reference), python });
  expect(results.map((pair) => pair.map(({ passed }) => passed))).toEqual(problems.map(() => [false, true]));
});

test("tests that never call check are refused", async () => {
  const official = gunzipSync(readFileSync(outsideData("benchmarks", "HumanEval.jsonl.gz"))).toString();
  const references = official
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).test);
  await expect(codeEval({ predictions: references.map(() => [""]), references })).rejects.toThrow(
    /check is never called.*and 153 more/,
  );
});

test.each(["gpt-4-0314", "gpt-3.5-0301", "ai21"])("the verdicts on %s are the publisher's", async (name) => {
  expect((await score(published(name))).differing).toEqual([]);
});

test("no raw WizardCoder reply that its publisher passed is lost", async () => {
  const { summary, differing } = await score(published("wizardcoder-15b-raw"));
  expect(differing.filter(({ passed }) => passed)).toEqual([]);
  expect(summary.outcomes.passed).toBeGreaterThanOrEqual(98);
});

test.runIf(FULL_CONFORMANCE)("the 16,400 verdicts on CodeGen-16B are human-eval's", async () => {
  const { summary, differing } = await score(published("codegen-16b-n100"), [1, 10, 100]);
  expect(differing).toEqual([]);
  expect(Object.values(summary.metrics).map(({ value }) => value.toFixed(5))).toEqual([
    "0.22116",
    "0.50379",
    "0.73780",
  ]);
});
