// Runs for the report's tests, with and without a browser.

import { evaluateAnswers, evaluateCode, type QaOptions, runTask } from "../../src/index.js";
import { FARE, HOW_HOT, harbourDocs, readerReply, setFile, WHEN } from "./harbour.js";
import { problem, rowsFile } from "./problems.js";

const TASKS = 4;

/** Its assertion runs over three lines. */
const longTest = (amount: number) =>
  problem(amount, { test: `def check(candidate):\n    assert [candidate(1)] == [\n        ${1 + amount}\n    ]\n` });

/** A run in which the task `add/N` has `samples` samples, of which the first `passing[N - 1]` pass. */
export async function codeRun(passing: readonly number[], samples: number, name?: string): Promise<string> {
  const problems = Array.from({ length: Math.max(TASKS, passing.length) }, (_, index) => longTest(index + 1));
  const rows = passing.flatMap((right, index) =>
    Array.from({ length: samples }, (_, sample) => ({
      task_id: `add/${index + 1}`,
      completion: sample < right ? `    return x + ${index + 1}\n` : `    return 0  # miss ${sample}\n`,
    })),
  );
  return (await evaluateCode({ benchmark: rowsFile(problems, "problems.jsonl"), samples: rowsFile(rows), name })).run;
}

export async function qaRun(options: Partial<QaOptions> = {}): Promise<string> {
  const reader = async (prompt: string) => readerReply({ prompt });
  const { run } = await evaluateAnswers({
    set: setFile(WHEN, HOW_HOT, FARE),
    docs: harbourDocs(),
    search: "keyword",
    metrics: ["rouge-l"],
    model: reader,
    judge: reader,
    diagnose: true,
    ...options,
  });
  return run;
}

export const MARKUP = `</script><!--<script>alert(1)</script><img src="x.png" onerror=alert(2)>"'&amp;</style></title>`;
export const HOSTILE = `${MARKUP} \u2028 \ud800 \u202eevil \u0000 \u001b[2J $& end`;
export const HOSTILE_AS_SHOWN = `${MARKUP} \u2028 \ufffd \\u202eevil \\u0000 \\u001b[2J $& end`;

/** A user's own task, with `text` wherever a text can stand. Its second case faults. */
export async function runFullOf(text: string, output = text): Promise<string> {
  const awkwardKeys = JSON.parse(`{ "__proto__": ${JSON.stringify(text)}, "constructor": "built" }`);
  const { run } = await runTask({
    title: text,
    settings: { text, awkwardKeys },
    cases: [
      { id: text, input: text, expected: awkwardKeys, tags: { [text]: text, document: "__proto__" } },
      { id: "__proto__", input: "fail", expected: text, tags: { document: "constructor" } },
    ],
    task: {
      async solve(input) {
        if (input === "fail") throw new Error(text);
        return output;
      },
      scorers: [{ name: "check", score: async () => ({ values: { [text]: 0.5 }, label: text, detail: awkwardKeys }) }],
    },
  });
  return run;
}
