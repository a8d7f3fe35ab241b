// Checks a benchmark's tests on this machine, before any model is paid.
import { usageError } from "../../core/errors.js";
import type { Score } from "../../core/task.js";
import { someOf } from "../../core/wording.js";
import type { Benchmark, ControlFindings, Defect, Problem, TestContext } from "./benchmark.js";
import { brokenTests } from "./broken-tests.js";
import { proveToolchains } from "./environments.js";
import { checkUnlessRemembered } from "./remembered-controls.js";
import { describeFailure, detailOf } from "./test-score.js";

/** How programs that are known to be right or wrong fared on one task's tests. */
interface ControlScores {
  /** Must pass. */
  reference?: Score;
  /** Must fail. */
  stub: Score;
  /** Must fail. */
  noCode?: Score;
  /** The stub defines all that the prompt does, so a name that is missing is the problem's own mistake. */
  stubIsWhole?: boolean;
}

const RUN_THE_TESTS =
  "A function of the tests runs only if they call it or its name starts with test, and it must assert on the results";

function whyUnsound({ stub, noCode, reference, stubIsWhole }: ControlScores): string | undefined {
  const { error, message } = detailOf(reference ?? stub);
  if (error === "UnrunnableTests") return `some of its tests can never run: ${message}`;
  if (noCode?.values.passed) return `its tests pass with no code at all. ${RUN_THE_TESTS}`;
  if (stub.values.passed) return `its tests pass with a stub that does nothing${noCode ? `. ${RUN_THE_TESTS}` : ""}`;
  if (reference) return undefined;
  if (stub.label === "syntax error") {
    return `no program could pass, since its prompt or its tests are not valid Python (${describeFailure(stub)})`;
  }
  if (stubIsWhole && error === "NameError") {
    return `its tests use a name that the prompt does not define (${describeFailure(stub)}). Check its entry_point, or ask for that name in the prompt`;
  }
  return undefined;
}

function whyExcluded({ stub, reference }: ControlScores): string | undefined {
  if (reference) return reference.values.passed ? undefined : describeFailure(reference);
  return detailOf(stub).missingModule ? describeFailure(stub) : undefined;
}

export function defectIn(scores: ControlScores): Defect | undefined {
  const [unsound, excluded] = [whyUnsound(scores), whyExcluded(scores)];
  if (unsound) return { kind: "unsound", reason: unsound };
  return excluded ? { kind: "excluded", reason: excluded } : undefined;
}

export function findingsOf(defects: readonly (readonly [taskId: string, Defect | undefined])[]): ControlFindings {
  const reasons = (kind: Defect["kind"]) =>
    Object.fromEntries(defects.flatMap(([taskId, defect]) => (defect?.kind === kind ? [[taskId, defect.reason]] : [])));
  return { excluded: reasons("excluded"), unsound: reasons("unsound") };
}

/** For a problem with Python test code, and no reference to prove it. */
export function brokenTestsOf<Details>(
  { extraction, tester }: Benchmark<Details>,
  problem: Problem<Details>,
  stubScore: Score,
  testing: TestContext,
): Promise<Defect | undefined> {
  const { reference: tests, prompt, task: asked = prompt } = problem;
  return brokenTests({ tests, asked, stub: extraction.stub(problem), stubScore }, (program, reference) =>
    tester.test(program, { ...problem, reference }, { ...testing, allTests: false }),
  );
}

async function testReferenceAndStub(benchmark: Benchmark, problem: Problem, testing: TestContext) {
  const { extraction, tester } = benchmark;
  const { fromCompletion, fromCanonical = fromCompletion } = extraction;
  const { canonicalSolution } = problem;
  const test = (solution: string) => tester.test(solution, problem, testing);
  const [reference, stub] = await Promise.all([
    canonicalSolution === undefined ? undefined : test(fromCanonical(canonicalSolution, problem).solution),
    test(extraction.stub(problem)),
  ]);
  const defect = defectIn({ reference, stub, stubIsWhole: true });
  if (defect || reference || !tester.controls?.hasPythonTests) return defect;
  return brokenTestsOf(benchmark, problem, stub, testing);
}

/** `batch` holds all the problems that are being checked. */
export const defectOf = (benchmark: Benchmark, problem: Problem, testing: TestContext, batch: readonly Problem[]) =>
  benchmark.tester.controls?.findDefect?.(problem, testing, batch) ?? testReferenceAndStub(benchmark, problem, testing);

/** Stops a run that could give no true score, and else says which tasks are to be left out or doubted. */
export async function runControls(
  benchmark: Benchmark,
  { own, path, problems }: { own: boolean; path: string; problems: readonly Problem[] },
  testing: TestContext,
): Promise<ControlFindings> {
  const { environment, controls: { everyRun, review } = {} } = benchmark.tester;
  await proveToolchains(environment, problems, testing.sandbox);
  const defects = await checkUnlessRemembered(
    problems,
    testing,
    (problem, batch) => defectOf(benchmark, problem, testing, batch),
    !everyRun,
  );
  const findings = findingsOf(defects);
  review?.(findings, testing.sandbox);
  if (own) refuseTasks(`${path} would give a false score.`, findings.unsound);
  if (Object.keys(findings.excluded).length === problems.length) {
    const haveReferences = problems.every(({ canonicalSolution }) => canonicalSolution !== undefined);
    const cause = haveReferences ? "every reference solution fails" : "no program can pass the tests";
    refuseTasks(`No task can be judged, since ${cause} on this machine.`, findings.excluded);
  }
  return findings;
}

/** Names the first task with its reason, and then the rest. */
export function refuseTasks(heading: string, reasons: Record<string, string>): void {
  const [first, ...others] = Object.entries(reasons);
  if (!first) return;
  const rest = others.length > 0 ? ` Also: ${someOf(others.map(([taskId]) => taskId))}.` : "";
  throw usageError(`${heading} ${first[0]}: ${first[1]}.${rest}`);
}
