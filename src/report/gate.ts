import { usageError } from "../core/errors.js";
import type { Bounds, Summary } from "../core/summary.js";

const SIDES = [
  { side: "min", word: "below", fails: (value: number, bound: number) => value < bound - 1e-12 },
  { side: "max", word: "above", fails: (value: number, bound: number) => value > bound + 1e-12 },
] as const;

export function checkBoundsKnown(bounds: Bounds, metrics: readonly string[]): void {
  for (const { side } of SIDES) {
    const unknown = Object.keys(bounds[side] ?? {}).find((name) => !metrics.includes(name));
    if (unknown === undefined) continue;
    throw usageError(`--${side} names "${unknown}", and this run's metrics are ${metrics.join(", ") || "none"}.`);
  }
}

/** A sentence for each bound that the figures break. A metric with no figure breaks its bounds. */
export function brokenBounds(bounds: Bounds, metrics: Summary["metrics"]): string[] {
  return SIDES.flatMap(({ side, word, fails }) =>
    Object.entries(bounds[side] ?? {}).flatMap(([name, bound]) => {
      const value = metrics[name]?.value;
      if (value === undefined) return `${name} has no figure to hold against its --${side}.`;
      return fails(value, bound) ? `${name} is ${value.toFixed(4)}, ${word} the --${side} of ${bound}.` : [];
    }),
  );
}
