import { codeEval, DocumentEval, resumeRun, runTask, type Scorer, type Summary } from "fairmark";

const { passAtK } = await codeEval({
  predictions: [["def add(a, b): return a + b", "def add(a, b): return a * b"]],
  references: ["assert add(2, 3) == 5"],
  k: [1, 2],
});

const ev = new DocumentEval({ model: async () => "At seven.", searchType: "keyword", metrics: ["rouge-l"] });
const answers: Summary = await ev.evaluate({ questionSetFile: "set.json", dataSource: ["docs"] });

const equal: Scorer<number, number, number> = {
  name: "equal",
  score: async ({ output, expected }) => ({ values: { accuracy: Number(output === expected) } }),
};
const task = { solve: async (input: number) => 2 * input, scorers: [equal] };
const { run } = await runTask({ title: "Doubling", cases: [{ id: "a", input: 1, expected: 2 }], task });
const own = await resumeRun(run, { task });

// @ts-expect-error The types are real: this would compile if they had decayed to any.
export const mistyped: string = own.counts.scored;

console.log(JSON.stringify({ ...passAtK, rouge: answers.metrics["rouge-l"]?.value, own: own.metrics.accuracy?.value }));
