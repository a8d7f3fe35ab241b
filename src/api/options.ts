import { resolve } from "node:path";
import { usageError } from "../core/errors.js";
import { checkOutputPath } from "../files/write.js";
import type { Control } from "../run/loop.js";

/** What every call that makes a run takes. */
export interface RunOptions extends Control {
  /** The default is 0. */
  seed?: number;
  /** Only the first so many cases. */
  limit?: number;
  /** A file for one JSON line a trial. */
  out?: string;
}

interface Bounds {
  min?: number;
  above?: number;
  max?: number;
  whole?: boolean;
}

export const COUNT: Bounds = { whole: true, min: 1 };

export function checkNumber(name: string, value: number | undefined, { min, above, max, whole }: Bounds): void {
  if (value === undefined) return;
  const isNumber = whole ? Number.isSafeInteger(value) : Number.isFinite(value);
  if (isNumber && value >= (min ?? value) && value <= (max ?? value) && value > (above ?? -Infinity)) return;
  const limits = [
    min !== undefined && `at least ${min}`,
    above !== undefined && `above ${above}`,
    max !== undefined && `at most ${max}`,
  ];
  const wanted = [whole ? "a whole number" : "a number", ...limits.filter(Boolean)].join(", ");
  throw usageError(`${name} must be ${wanted}; got ${value}.`);
}

export function checkChoice<Choice extends string>(
  name: string,
  value: string | undefined,
  choices: readonly Choice[],
): asserts value is Choice | undefined {
  if (value !== undefined && !choices.includes(value as Choice)) {
    throw usageError(`${name} must be one of ${choices.join(", ")}; got "${value}".`);
  }
}

/** Checks the shared options, and gives their part of the run's plan. `inputs` are the files that `out` must not replace. */
export async function checkRunOptions(
  { seed, limit, out }: RunOptions,
  inputs: readonly (string | undefined)[] = [],
): Promise<{ seed?: number; out?: string }> {
  checkNumber("--seed", seed, { whole: true });
  checkNumber("--limit", limit, COUNT);
  if (out !== undefined) await checkOutputPath(out, inputs);
  return { seed, out: out === undefined ? undefined : resolve(out) };
}
