import { jsonLines, scratchFile } from "./files.js";

/** A problem in HumanEval's layout, whose function adds `amount`. */
export const problem = (amount: number, changes: Record<string, unknown> = {}) => ({
  task_id: `add/${amount}`,
  prompt: `def add(x):\n    """Add ${amount}."""\n`,
  entry_point: "add",
  canonical_solution: `    return x + ${amount}\n`,
  test: `def check(candidate):\n    assert candidate(1) == ${1 + amount}\n`,
  ...changes,
});

export const rowsFile = (rows: readonly unknown[], name = "rows.jsonl"): string => scratchFile(name, jsonLines(rows));

export const problemsFile = (count: number): string =>
  rowsFile(
    Array.from({ length: count }, (_, index) => problem(index + 1)),
    "problems.jsonl",
  );

/** The body that solves the problem in `prompt`. */
export const rightBody = (prompt: string): string => `    return x + ${/Add (\d+)/.exec(prompt)?.[1]}\n`;
