// The ways of testing a program that several benchmarks share.
import type { ProblemInput, Tester } from "./benchmark.js";
import { plainPython } from "./environments.js";
import { entryNameOf } from "./extract/prompt.js";
import { scoreOf } from "./test-score.js";

/** Where the task is given apart, the prompt is prose. Of that, the tests need only know whether it asks for a class. */
function codeOfPrompt(input: ProblemInput): string | undefined {
  if (input.task === undefined) return input.prompt;
  const name = entryNameOf(input);
  return /^\p{Lu}/u.test(name) && /class\b/i.test(input.task) ? `class ${name}:\n` : undefined;
}

/** Runs the problem's `reference` against the program. */
export const pythonTests = (timeoutSeconds: number): Tester => ({
  environment: plainPython,
  timeoutSeconds,
  controls: { hasPythonTests: true },
  async test(program, problem, { sandbox, timeoutSeconds, allTests = false }) {
    const prompt = codeOfPrompt(problem);
    const job = { program, prompt, entryPoint: entryNameOf(problem), tests: problem.reference, timeoutSeconds };
    return scoreOf(await sandbox.run({ ...job, runAll: allTests }));
  },
});
