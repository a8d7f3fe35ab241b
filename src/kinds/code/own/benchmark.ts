// The rules for a user's own problems. One file may mix layouts and languages.
import { kindOf, messageOf, usageError } from "../../../core/errors.js";
import { type FileRecord, requiredText } from "../../../files/records.js";
import { testProgram } from "../../../sandbox/programs.js";
import type { Language } from "../../../sandbox/sandbox.js";
import type { Benchmark, Defect, Environment, Problem, ProblemInput, TestContext } from "../benchmark.js";
import { humanEval } from "../benchmarks/humaneval.js";
import { isBadCall, unaskedName } from "../broken-tests.js";
import { brokenTestsOf, defectIn } from "../controls.js";
import { proveToolchain } from "../environments.js";
import { LANGUAGE_NAMES } from "../language-names.js";
import { describeFailure, scoreOf } from "../test-score.js";
import { ownExtraction } from "./extraction.js";
import { type OwnDetails, ownProblem, requirementOf } from "./problem.js";

type OwnProblem = Problem<OwnDetails>;

function namedProblem(record: FileRecord): OwnProblem {
  if (requiredText(record, "task_id").trim() === "") throw usageError(`${record.where}: "task_id" is empty.`);
  requiredText(record, "prompt");
  return ownProblem(record);
}

function instruction(input: ProblemInput): string {
  const { prompt, task, entryPoint, language } = input;
  if (task === undefined && entryPoint) return humanEval.prompting.instruction(input);
  const asked = task?.trim() ?? `Complete this program.\n\n\`\`\`python\n${prompt.trim()}\n\`\`\``;
  return `${asked}\n\n${requirementOf(input)} Reply with the code in one ${LANGUAGE_NAMES[language ?? "python"]} code block.`;
}

async function test(program: string, problem: OwnProblem, testing: TestContext) {
  const { language, reference: tests, details } = problem;
  const { sandbox, timeoutSeconds, allTests = true } = testing;
  if (!details.io) return humanEval.tester.test(program, problem, { ...testing, allTests });
  const request = { language, program, tests, timeoutSeconds, runAll: allTests, ...details.io };
  return scoreOf(await testProgram(sandbox, request));
}

async function testKnownPrograms(problem: OwnProblem, testing: TestContext): Promise<Defect | undefined> {
  const { canonicalSolution, task, details } = problem;
  const [reference, stub, noCode] = await Promise.all([
    canonicalSolution === undefined
      ? undefined
      : test(ownExtraction.fromCompletion(canonicalSolution, problem).solution, problem, testing),
    // A program that prints nothing needs no compiler.
    test(ownExtraction.stub(problem), { ...problem, language: undefined }, testing),
    details.io ? undefined : test("", problem, testing),
  ]);
  // Prose may ask for more than the entry point.
  const stubIsWhole = task === undefined || unaskedName(stub, task) !== undefined;
  const defect = defectIn({ reference, stub, noCode, stubIsWhole });
  if (defect || reference) return defect;
  if (!details.io) return brokenTestsOf(ownBenchmark, problem, stub, testing);
  if (!isBadCall(stub)) return undefined;
  return {
    kind: "unsound",
    reason: `its "args" do not fit the function (${describeFailure(stub)}). They list its arguments`,
  };
}

const findDefect = (problem: OwnProblem, testing: TestContext) =>
  testKnownPrograms(problem, testing).catch((error): Defect => {
    const at = messageOf(error).indexOf("the checker ");
    if (kindOf(error) !== "fault" || at < 0) throw error;
    const cause = messageOf(error).slice(at).replace(/\.$/, "");
    return { kind: "unsound", reason: `${cause}. It must give True or False for any result, an empty one too` };
  });

const PRINTING_ONE: Record<Language, string> = {
  js: "console.log(1);",
  ts: "console.log(1);",
  go: 'package main\nimport "fmt"\nfunc main() { fmt.Println(1) }',
  java: "public class Main { public static void main(String[] args) { System.out.println(1); } }",
  cpp: '#include <cstdio>\nint main() { std::puts("1"); }',
  rs: 'fn main() { println!("1"); }',
};
const PROOF_SECONDS = 30;

const environment: Environment<OwnDetails> = {
  open: async (options) => (await import("../../../sandbox/toolchains/with-python.js")).openSandboxForAny(options),
  needs: (problems) => [...new Set(problems.flatMap(({ language }) => language ?? []))],
  async prove(need, sandbox) {
    const language = need as Language;
    const job = { language, program: PRINTING_ONE[language], timeoutSeconds: PROOF_SECONDS };
    const expecting = async (output: string) =>
      scoreOf(await testProgram(sandbox, { ...job, tests: [{ input: "", output }] }));
    await proveToolchain(LANGUAGE_NAMES[language], expecting("1"), expecting("2"));
  },
};

export const ownBenchmark: Benchmark<OwnDetails> = {
  title: "Own problems",
  // The user always names the file.
  dataset: { file: "", read: async (file) => (await file.records()).map(namedProblem) },
  prompting: { instruction, stop: humanEval.prompting.stop },
  extraction: ownExtraction,
  // Nothing says that a user's tests pass tomorrow as they do today.
  tester: { environment, timeoutSeconds: 3, test, controls: { findDefect, everyRun: true } },
};
