import { expect, test } from "vitest";
import { RATES, SETTINGS, SIZES, shareOf } from "../../test/support/simulation.js";
import { seededRandom } from "../core/random.js";
import { estimateMean } from "./interval.js";

const binary = (right: number, size: number) =>
  Array.from({ length: size }, (_, index) => ({ value: index < right ? 1 : 0 }));

test("is Wilson's interval on right-or-wrong scores", () => {
  expect(estimateMean(binary(3, 3))).toEqual({ value: 1, low: expect.closeTo(0.4385, 4), high: 1, n: 3 });
  expect(estimateMean(binary(148, 164))).toMatchObject({
    low: expect.closeTo(0.8474, 3),
    high: expect.closeTo(0.9391, 3),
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

test("has width where all agree, and where one passage gave every question", () => {
  expect(estimateMean(binary(164, 164)).low).toBeLessThan(0.98);
  expect(estimateMean(binary(0, 164)).high).toBeGreaterThan(0.02);
  const { low, high } = estimateMean(binary(15, 30).map(({ value }) => ({ value, cluster: "one" })));
  expect(high - low).toBeGreaterThan(0.8);
});

test("covers every rate at least 92% of the time on right-or-wrong scores, by exact sums", () => {
  for (let size = 10; size <= 500; size += size < 60 ? 1 : 44) {
    const intervals = Array.from({ length: size + 1 }, (_, right) => estimateMean(binary(right, size)));
    for (let rate = 0.05; rate <= 0.9501; rate += 0.0025) {
      let [logChance, coverage] = [size * Math.log(1 - rate), 0];
      for (const [right, { low, high }] of intervals.entries()) {
        if (low <= rate && rate <= high) coverage += Math.exp(logChance);
        logChance += Math.log(((size - right) / (right + 1)) * (rate / (1 - rate)));
      }
      if (coverage < 0.92) expect.fail(`${size} cases at ${rate}: ${coverage}`);
    }
  }
});

test.each(Object.entries(SETTINGS))("%s: covers the truth at least 92 times in 100", (_, setting) => {
  const random = seededRandom(1);
  const cells = SIZES.flatMap((size) => RATES.map((rate) => ({ size, rate })));
  const coverageOf = ({ size, rate }: (typeof cells)[number], repeats: number) =>
    shareOf(repeats, () => {
      const { low, high } = estimateMean(setting(size, random)(rate));
      return low <= rate && rate <= high;
    });
  // A first look finds the cells that are near the line, and a longer one measures those.
  const doubtful = cells.filter((cell) => coverageOf(cell, 150) < 0.94);
  expect(doubtful.filter((cell) => coverageOf(cell, cell.size > 100 ? 1000 : 4000) < 0.92)).toEqual([]);
});
