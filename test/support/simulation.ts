// Made-up systems whose true scores are known, to hold the intervals and the paired test to their claims.

import { mean } from "../../src/core/collections.js";
import type { Observation } from "../../src/stats/interval.js";

type Random = () => number;

/** Draws a set of cases, and gives a function that runs a system whose true mean is `rate` on them. */
export type Setting = (size: number, random: Random) => (rate: number) => Observation[];

const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

/** The chance on a case of this `ease` (0 to 1). It averages `rate`, and most cases are very easy or very hard. */
const chanceAt = (ease: number, rate: number) =>
  rate < 0.5 ? ease ** (1 / rate - 1) : 1 - (1 - ease) ** (1 / (1 - rate) - 1);

const sampled =
  (samples: number): Setting =>
  (size, random) => {
    const eases = times(size, random);
    return (rate) =>
      eases.map((ease) => ({ value: mean(times(samples, () => Number(random() < chanceAt(ease, rate)))) }));
  };

/** A passage's questions share its ease, and a system that misreads it often misses them all. */
const clustered =
  (sizeOf: (random: Random) => number): Setting =>
  (size, random) => {
    const passages: { ease: number; questions: number }[] = [];
    for (let left = size; left > 0; left -= passages.at(-1)?.questions ?? 0) {
      passages.push({ ease: random(), questions: Math.min(left, sizeOf(random)) });
    }
    return (rate) =>
      passages.flatMap(({ ease, questions }, index) => {
        const shared = random();
        return times(questions, () => ({
          cluster: String(index),
          value: Number((random() < 0.5 ? shared : random()) < chanceAt(ease, rate)),
        }));
      });
  };

export const SETTINGS: Record<string, Setting> = {
  "right or wrong": sampled(1),
  "5 samples a case": sampled(5),
  "a graded score": (size, random) => {
    const eases = times(size, random);
    return (rate) => eases.map((ease) => ({ value: chanceAt(random() < 0.5 ? ease : random(), rate) }));
  },
  "5 questions a passage": clustered(() => 5),
  "1 to 12 questions a passage": clustered((random) => 1 + Math.floor(12 * random() ** 2)),
};

export const SIZES = [10, 15, 20, 30, 50, 100, 164, 500];
export const RATES = [0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95];

export const shareOf = (repeats: number, happens: () => boolean): number =>
  mean(times(repeats, () => Number(happens())));

export const differencesOf = (a: readonly Observation[], b: readonly Observation[]): Observation[] =>
  b.map(({ value, cluster }, index) => ({ cluster, value: value - (a[index]?.value ?? Number.NaN) }));
