import { resolve } from "node:path";
import { checkNumber } from "../core/checks.js";
import { checkOptions, type OptionsOf } from "../core/options.js";
import type { Bounds } from "../core/summary.js";
import type { Price } from "../core/usage.js";
import { checkEncoding } from "../files/text.js";
import { storableName } from "../models/names.js";
import type { Control } from "../run/loop.js";
import type { CommonRunSettings } from "../store/run.js";
import { BOUND_OPTIONS, RUN_OPTIONS } from "./options.js";
import { checkRowsFile } from "./rows-file.js";

/** What every call that makes a run takes. */
export interface RunOptions extends Control, OptionsOf<typeof RUN_OPTIONS>, Pick<CommonRunSettings, "listed"> {}

export const MAX_TRIALS = 5_000_000;

export function boundsOf({ min, max }: Bounds): Bounds | undefined {
  checkOptions(BOUND_OPTIONS, { min, max });
  return Object.keys({ ...min, ...max }).length > 0 ? { min, max } : undefined;
}

function storablePrices(prices: Record<string, Price>): Record<string, Price> {
  return Object.fromEntries(
    Object.entries(prices).map(([model, { input = Number.NaN, output = Number.NaN }]) => {
      const name = model.startsWith("remote:") ? (storableName(model) as string) : model;
      for (const price of [input, output]) checkNumber(`--price of ${name}`, price, { min: 0 });
      return [name, { input, output }];
    }),
  );
}

/** Checks the shared options, and gives their part of the run's plan. `inputs` are the files that `out` must not replace. */
export async function checkRunOptions(
  options: RunOptions,
  inputs: readonly (string | undefined)[] = [],
): Promise<CommonRunSettings & { seed?: number }> {
  const { seed, out, name, prices, maxCalls: calls, maxTotalTokens: tokens } = options;
  checkOptions(RUN_OPTIONS, options);
  await checkEncoding(options.encoding);
  if (out !== undefined) await checkRowsFile(out, inputs);
  return {
    seed,
    name,
    out: out === undefined ? undefined : resolve(out),
    inputs: inputs.some(Boolean) ? inputs.flatMap((input) => (input ? resolve(input) : [])) : undefined,
    encoding: options.encoding,
    prices: prices && storablePrices(prices),
    budget: (calls ?? tokens) === undefined ? undefined : { calls, tokens },
    bounds: boundsOf(options),
    dry: options.dryRun || undefined,
    listed: options.listed,
  };
}
