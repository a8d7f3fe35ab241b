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

const runs = fc
  .oneof(fc.integer({ min: 2, max: 12 }), fc.integer({ min: 2, max: 100_000 }))
  .chain((n) => fc.tuple(fc.constant(n), fc.nat(n - 1), fc.integer({ min: 1, max: n - 1 })));

test("is a chance that grows with k and with the passes, and is the share of passes at k = 1", () => {
  fc.assert(
    fc.property(runs, ([n, correct, k]) => {
      const chance = passAtK(n, correct, k);
      expect(chance).toBeGreaterThanOrEqual(0);
      expect(chance === 0).toBe(correct === 0);
      for (const greater of [passAtK(n, correct + 1, k), passAtK(n, correct, k + 1)]) {
        expect(greater).toBeGreaterThanOrEqual(chance);
        expect(greater).toBeLessThanOrEqual(1);
      }
      expect(passAtK(n, correct, 1)).toBeCloseTo(correct / n, 14);
    }),
  );
});

test("is unbiased: over the binomial counts of passes, its mean is the true chance", () => {
  const sizes = fc.integer({ min: 1, max: 60 }).chain((n) => fc.tuple(fc.constant(n), fc.integer({ min: 1, max: n })));
  fc.assert(
    fc.property(sizes, fc.nat(1000), ([n, k], thousandths) => {
      const rate = thousandths / 1000;
      let mean = 0;
      for (let correct = 0; correct <= n; correct++) {
        mean += Number(choose(n, correct)) * rate ** correct * (1 - rate) ** (n - correct) * passAtK(n, correct, k);
      }
      expect(mean).toBeCloseTo(1 - (1 - rate) ** k, 10);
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
