// Chen et al. 2021, "Evaluating Large Language Models Trained on Code" (arXiv:2107.03374).
import { githubFile } from "../../../files/download.js";
import { type FileRecord, optionalText, requiredText } from "../../../files/records.js";
import type { Benchmark, Problem } from "../benchmark.js";
import { logicalLines, statementsOf } from "../extract/statements.js";
import { continuingPython } from "../extractions.js";
import { pythonTests } from "../testers.js";

/** The layout's tests only define `check`, and without its call any program passes. One that is given other things is a helper. */
export function callingCheck(test: string, entryPoint: string): string {
  if (!/^def check\s*\(/m.test(test)) return test;
  const call = `check(${entryPoint})`;
  const outside = statementsOf(logicalLines(test)).filter(({ head }) => !/^def check\b/.test(head?.code ?? ""));
  const isHelper = outside.some(({ lines }) =>
    lines.some(({ code }) => /(?<![\w.]|def )check ?\(/.test(code) && !code.includes(call)),
  );
  return isHelper ? test : `${test}\n${call}`;
}

function problemOf(record: FileRecord): Problem {
  const entryPoint = requiredText(record, "entry_point").trim();
  const test = requiredText(record, "test");
  return {
    taskId: requiredText(record, "task_id").trim(),
    prompt: requiredText(record, "prompt"),
    entryPoint,
    reference: callingCheck(test, entryPoint),
    canonicalSolution: optionalText(record, "canonical_solution") || undefined,
    details: undefined,
  };
}

export const humanEval: Benchmark = {
  title: "HumanEval",
  dataset: {
    file: {
      name: "HumanEval.jsonl.gz",
      url: githubFile("openai/human-eval", "6d43fb980f9fee3c892a914eda09951f772ad10d", "data/HumanEval.jsonl.gz"),
      sha256: "b796127e635a67f93fb35c04f4cb03cf06f38c8072ee7cee8833d7bee06979ef",
    },
    read: async (file) => (await file.records()).map(problemOf),
  },
  prompting: {
    stop: ["\ndef", "\nclass", "\nif", "\nprint", "\n#", "\n@", "\n```", "<file_sep>"],
    instruction: ({ prompt }) =>
      `Complete this Python function. Reply with the whole function in one Python code block.\n\n\`\`\`python\n${prompt.trim()}\n\`\`\``,
  },
  extraction: continuingPython,
  tester: pythonTests(3),
};
