import { expect, test } from "vitest";
import { estimateMean } from "./interval.js";

const binary = (right: number, size: number) =>
  Array.from({ length: size }, (_, index) => ({ value: index < right ? 1 : 0 }));

test("is Wilson's interval on right-or-wrong scores", () => {
  expect(estimateMean(binary(3, 3))).toEqual({ value: 1, low: expect.closeTo(0.4385, 4), high: 1, n: 3 });
  expect(estimateMean(binary(148, 164))).toMatchObject({
    low: expect.closeTo(0.8474, 4),
    high: expect.closeTo(0.9391, 4),
  });
});

test("is narrower on scores that vary less, but never of zero width", () => {
  const width = (observations: { value: number; cluster?: string }[]) => {
    const { low, high } = estimateMean(observations);
    return high - low;
  };
  const steady = Array.from({ length: 50 }, () => ({ value: 0.5 }));
  expect(width(steady)).toBeGreaterThan(0.02);
  expect(width(steady)).toBeLessThan(width(binary(25, 50)) / 2);
  expect(
    width(binary(25, 50).map(({ value }, index) => ({ value, cluster: `${Math.floor(index / 5)}` }))),
  ).toBeGreaterThan(1.5 * width(binary(25, 50)));
});
