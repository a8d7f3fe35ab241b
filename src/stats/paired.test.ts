import { expect, test } from "vitest";
import { differencesOf, RATES, SETTINGS, SIZES, shareOf } from "../../test/support/simulation.js";
import { mean } from "../core/collections.js";
import { seededRandom } from "../core/random.js";
import type { Observation } from "./interval.js";
import { allowingForChance, casesToDetect, estimateDifference, type PairedEstimate } from "./paired.js";

const flips = (won: number, lost: number, size = 164) =>
  Array.from({ length: size }, (_, index) => ({ value: index < won ? 1 : index < won + lost ? -1 : 0 }));
const judged = (differences: Observation[]) =>
  allowingForChance([estimateDifference(differences)])[0] as PairedEstimate;
const differs = ({ low, high }: PairedEstimate) => low > 0 || high < 0;

function exactMcNemar(won: number, lost: number): number {
  let [ways, total] = [1, 0];
  for (let count = 0; count <= Math.min(won, lost); count++) {
    total += ways;
    ways *= (won + lost - count) / (count + 1);
  }
  return (2 * total) / 2 ** (won + lost);
}

test("gives the exact McNemar test's verdict, erring only towards unclear", () => {
  for (let won = 0; won <= 60; won++) {
    for (let lost = 0; lost <= 60; lost++) {
      const chance = exactMcNemar(won, lost);
      if (chance > 0.05 || chance < 0.045)
        expect(differs(judged(flips(won, lost))), `${won} to ${lost}`).toBe(chance < 0.05);
    }
  }
});

test("has width where no case differs", () => {
  expect(judged(flips(0, 0, 100))).toMatchObject({
    difference: 0,
    high: expect.closeTo(0.04, 1),
    casesNeeded: undefined,
  });
  expect(judged(flips(0, 0, 100)).high).toBeGreaterThan(0.029);
});

test("sees a small gain that every case shares", () => {
  expect(judged(Array.from({ length: 30 }, (_, index) => ({ value: 0.01 + index / 3000 }))).low).toBeGreaterThan(0);
});

test("counts a passage's questions as one piece of evidence", () => {
  const differences = flips(20, 0, 100);
  expect(differs(judged(differences))).toBe(true);
  expect(
    differs(judged(differences.map(({ value }, index) => ({ value, cluster: String(Math.floor(index / 10)) })))),
  ).toBe(false);
});

test("plans as Miller does, and so many cases do settle it about four times in five", () => {
  expect(casesToDetect(0.03, 1 / 9)).toBe(969);
  const { casesNeeded = 0 } = estimateDifference(flips(12, 7, 100));
  const random = seededRandom(1);
  const flip = (draw: number) => ({ value: draw < 0.12 ? 1 : draw < 0.19 ? -1 : 0 });
  const power = shareOf(400, () => differs(judged(Array.from({ length: casesNeeded }, () => flip(random())))));
  expect(power).toBeCloseTo(0.8, 1);
});

test.each(Object.entries(SETTINGS))(
  "%s: calls two runs of one system different at most 5 times in 100",
  (_, setting) => {
    const random = seededRandom(2);
    const alarmsAt = (size: number, rate: number) =>
      shareOf(size > 100 ? 200 : 300, () => {
        const run = setting(size, random);
        return differs(judged(differencesOf(run(rate), run(rate))));
      });
    for (const size of SIZES)
      expect(mean(RATES.map((rate) => alarmsAt(size, rate))), `${size} cases`).toBeLessThanOrEqual(0.05);
  },
);

test.each(Object.entries(SETTINGS))("%s: covers a true difference at least 92 times in 100", (_, setting) => {
  const random = seededRandom(3);
  for (const size of [10, 30, 100]) {
    const coverage = shareOf(1500, () => {
      const run = setting(size, random);
      const { low, high } = judged(differencesOf(run(0.1), run(0.25)));
      return low <= 0.15 && 0.15 <= high;
    });
    expect(coverage, `${size} cases`).toBeGreaterThanOrEqual(0.92);
  }
});

test("holds to 5% over eight metrics together, where each alone would not", () => {
  const random = seededRandom(4);
  const draw = () =>
    Array.from({ length: 8 }, () =>
      estimateDifference(Array.from({ length: 60 }, () => ({ value: random() - random() }))),
    );
  const draws = Array.from({ length: 1500 }, draw);
  const alarms = (called: (estimates: PairedEstimate[]) => PairedEstimate[]) =>
    mean(draws.map((estimates) => Number(called(estimates).some(differs))));
  expect(alarms(allowingForChance)).toBeLessThanOrEqual(0.05);
  expect(alarms((estimates) => estimates.flatMap((one) => allowingForChance([one])))).toBeGreaterThan(0.15);
});
