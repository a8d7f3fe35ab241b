import { usageError } from "../core/errors.js";

/**
 * The chance that `k` samples drawn from `n`, of which `correct` pass, hold one that passes:
 * 1 - C(n - correct, k) / C(n, k), the unbiased estimator of Chen et al. 2021 (arXiv:2107.03374).
 */
export function passAtK(n: number, correct: number, k: number): number {
  if (![n, correct, k].every(Number.isInteger) || correct < 0 || correct > n || k < 1 || k > n) {
    throw usageError(
      `passAtK(n, correct, k) needs whole numbers with 0 ≤ correct ≤ n and 1 ≤ k ≤ n, not (${n}, ${correct}, ${k}).`,
    );
  }
  if (n - correct < k) return 1;
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= (n - correct - drawn) / (n - drawn);
  return 1 - allFail;
}
