import fc from "fast-check";
import { expect, test } from "vitest";
import { passAtK } from "./pass-at-k.js";

function choose(n: number, k: number): bigint {
  let ways = 1n;
  for (let taken = 1; taken <= k; taken++) ways = (ways * BigInt(n - k + taken)) / BigInt(taken);
  return n < k ? 0n : ways;
}

test("equals the formula in exact arithmetic", () => {
  const sizes = fc
    .integer({ min: 1, max: 400 })
    .chain((n) => fc.tuple(fc.constant(n), fc.nat(n), fc.integer({ min: 1, max: n })));
  fc.assert(
    fc.property(sizes, ([n, correct, k]) => {
      const allFail = Number((choose(n - correct, k) * 10n ** 15n) / choose(n, k)) / 1e15;
      expect(passAtK(n, correct, k)).toBeCloseTo(1 - allFail, 12);
    }),
  );
});

test.each([
  [0, 0, 1],
  [3, 1, 4],
  [3, 4, 1],
  [3, 1, 0],
  [3, 0.5, 1],
])("refuses n=%d, correct=%d, k=%d", (n, correct, k) => {
  expect(() => passAtK(n, correct, k)).toThrow(/whole numbers/);
});
