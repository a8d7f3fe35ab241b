import { digestOf } from "../core/hash.js";
import type { Execution, Sandbox } from "./sandbox.js";

/** Runs identical jobs once. About one sample in four repeats an earlier one. */
export function sharingIdenticalJobs(sandbox: Sandbox): Sandbox {
  const executions = new Map<string, Promise<Execution>>();
  const testNumbers = new Map<string, number>();
  return {
    run({ tests, ...rest }) {
      // Tests are long and few, so they are numbered once and not hashed with each program.
      if (!testNumbers.has(tests)) testNumbers.set(tests, testNumbers.size);
      const key = digestOf(testNumbers.get(tests), rest);
      let execution = executions.get(key);
      if (!execution) {
        execution = sandbox.run({ tests, ...rest });
        executions.set(key, execution);
        execution.catch(() => executions.delete(key));
      }
      return execution;
    },
    close: () => sandbox.close(),
  };
}
