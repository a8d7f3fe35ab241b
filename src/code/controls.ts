import { usageError } from "../core/errors.js";
import { someOf } from "../core/wording.js";
import type { Execution, Job, Sandbox } from "../sandbox/sandbox.js";

/** The programs with known verdicts that try one task's tests, before any model is paid. */
export interface Controls {
  taskId: string;
  /** Must pass. */
  reference?: Job;
  /** Must fail. */
  stub: Job;
  /** Must fail. */
  noCode?: Job;
  /** The stub defines all that the prompt does, so any other failure than a wrong result is the problem's own. */
  stubIsWhole?: boolean;
}

/** Reasons, by task. */
export interface ControlFindings {
  /** No program can be judged on this machine. */
  excluded: Record<string, string>;
  /** The tests cannot tell right from wrong. */
  unsound: Record<string, string>;
}

export function describeFailure({ outcome, error, message, failedTest }: Execution): string {
  const cause = [error ?? outcome, message].filter(Boolean).join(": ");
  return failedTest ? `${cause}, at "${failedTest}"` : cause;
}

const RUN_THE_TESTS =
  "Tests that only define a function never run: end them with its call, such as check(my_function), and assert on the results";

function whyUnsound(
  controls: Controls,
  stub: Execution,
  noCode?: Execution,
  reference?: Execution,
): string | undefined {
  if (noCode?.outcome === "passed") return `its tests pass with no code at all. ${RUN_THE_TESTS}`;
  if (stub.outcome === "passed") return `its tests pass with a stub that does nothing. ${RUN_THE_TESTS}`;
  if (reference) return undefined;
  if (stub.outcome === "syntax error") {
    return `no program could pass, since its prompt or its tests are not valid Python (${describeFailure(stub)})`;
  }
  if (controls.stubIsWhole && stub.error === "NameError") {
    return `its tests use a name that the prompt does not define (${describeFailure(stub)}). Check its entry_point`;
  }
  return undefined;
}

export async function runControls(sandbox: Sandbox, all: readonly Controls[]): Promise<ControlFindings> {
  const run = (job?: Job) => job && sandbox.run(job);
  const results = await Promise.all(
    all.map((controls) =>
      Promise.all([controls, sandbox.run(controls.stub), run(controls.noCode), run(controls.reference)]),
    ),
  );
  const excluded = new Map<string, string>();
  const unsound = new Map<string, string>();
  for (const [controls, stub, noCode, reference] of results) {
    const defect = whyUnsound(controls, stub, noCode, reference);
    if (defect) unsound.set(controls.taskId, defect);
    else if (reference && reference.outcome !== "passed") excluded.set(controls.taskId, describeFailure(reference));
    else if (!reference && stub.missingModule) excluded.set(controls.taskId, describeFailure(stub));
  }
  return { excluded: Object.fromEntries(excluded), unsound: Object.fromEntries(unsound) };
}

/** The first task with its reason, and the names of the rest. */
export function describeTasks(reasons: Record<string, string>): string | undefined {
  const [first, ...others] = Object.entries(reasons);
  if (!first) return undefined;
  return `${first[0]}: ${first[1]}.${others.length > 0 ? ` Also: ${someOf(others.map(([taskId]) => taskId))}.` : ""}`;
}

export function refuseTasks(heading: string, reasons: Record<string, string>): void {
  const tasks = describeTasks(reasons);
  if (tasks) throw usageError(`${heading} ${tasks}`);
}
