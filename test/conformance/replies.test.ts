import { expect, test } from "vitest";
import { evaluateCode, loadBenchmark } from "../../src/index.js";
import { extractProgram } from "../../src/kinds/code/extract/languages.js";
import { outFile, outsideData, readJsonLines } from "../support/files.js";
import { LANGUAGES } from "../support/languages.js";
import { rowsFile } from "../support/problems.js";

process.env.FAIRMARK_DATA = outsideData("benchmarks");
const problems = new Map((await loadBenchmark("humaneval")).map((problem) => [problem.taskId, problem]));

const repliesIn = (name: string) => readJsonLines<{ task_id: string; reply: string }>(outsideData("samples", name));

async function passesOf(rows: object[]): Promise<boolean[]> {
  const out = outFile();
  await evaluateCode({ benchmark: "humaneval", samples: rowsFile(rows), out });
  return readJsonLines<{ passed: boolean }>(out).map(({ passed }) => passed);
}

const FILES = ["humaneval-qwen-coder-turbo-raw.jsonl.gz", "humaneval-wizardcoder-15b-raw.jsonl"];

test.each(FILES)("in %s, no reply fails whose last block that defines the function passes", async (name) => {
  const replies = repliesIn(name);
  const lastBlocks = replies.map(({ task_id, reply }) => {
    const { prompt, entryPoint } = problems.get(task_id) ?? {};
    const blocks = reply.split(/^```.*$/m).filter((_, index) => index % 2 === 1);
    return { task_id, solution: `${prompt}\n${blocks.findLast((code) => code.includes(`def ${entryPoint}(`)) ?? ""}` };
  });
  const [ours, plain] = [await passesOf(replies), await passesOf(lastBlocks)];
  expect(plain.filter(Boolean).length).toBeGreaterThan(50);
  expect(replies.filter((_, index) => plain[index] && !ours[index]).map(({ task_id }) => task_id)).toEqual([]);
});

test.each(FILES)("the replies of %s are refused as completions", async (name) => {
  const rows = repliesIn(name).map(({ task_id, reply }) => ({ task_id, completion: reply }));
  await expect(passesOf(rows)).rejects.toThrow('Name the field "reply"');
});

test.each(LANGUAGES)("%s: the parser finds the function of every task", async (language) => {
  const end = language === "java" ? "\n}\n}" : "\n}";
  const missed = (await loadBenchmark(`humaneval-${language}`)).filter((problem) => {
    const version = (name: string) => `\`\`\`\n${problem.prompt}return ${name};${end}\n\`\`\``;
    const program = extractProgram(`${version("draft")}\n${version("settled")}`, problem, language) ?? "";
    return !program.includes("return settled;") || program.includes("return draft;");
  });
  expect(missed.map(({ taskId }) => taskId)).toEqual([]);
});
