import { expect, it } from "vitest";
import { seededRandom } from "../core/random.js";
import { agreementOf } from "./agreement.js";

const labelled = (rows: [value: number, right: boolean][]) =>
  rows.map(([value, right], index) => ({ value, right, cluster: String(index) }));
const repeated = (count: number, value: number, right: boolean) =>
  Array.from({ length: count }, (): [number, boolean] => [value, right]);

it("gives the figures of a two-by-two table", () => {
  const table = [repeated(20, 1, true), repeated(5, 0, true), repeated(10, 1, false), repeated(15, 0, false)];
  const { accuracy, kappa, auc } = agreementOf(labelled(table.flat()), 1) ?? {};
  expect([accuracy?.value, kappa?.value, auc?.value]).toEqual(
    [0.7, 0.4, 0.7].map((value) => expect.closeTo(value, 10)),
  );
  // Wilson's interval for 35 of 50 is 0.56 to 0.81.
  expect([accuracy?.low, accuracy?.high]).toEqual([0.56, 0.81].map((value) => expect.closeTo(value, 1)));
});

it("finds the threshold between two groups, and is not certain of a few rows", () => {
  const agreement = agreementOf(labelled([...repeated(4, 0.8, false), ...repeated(4, 0.9, true)]));
  expect(agreement).toMatchObject({ threshold: expect.closeTo(0.85, 10), accuracy: { value: 1 }, auc: { value: 1 } });
  expect(agreement?.accuracy.low).toBeLessThan(0.75);
});

it("gains nothing by fitting the threshold to noise", () => {
  const random = seededRandom(3);
  const sets = Array.from({ length: 60 }, () => labelled(Array.from({ length: 20 }, () => [random(), random() < 0.5])));
  const meanAccuracy = (measure: (set: (typeof sets)[number]) => number | undefined) =>
    sets.reduce((total, set) => total + (measure(set) ?? 0.5), 0) / sets.length;
  expect(meanAccuracy((set) => agreementOf(set, agreementOf(set)?.threshold)?.accuracy.value)).toBeGreaterThan(0.6);
  expect(meanAccuracy((set) => agreementOf(set)?.accuracy.value)).toBeLessThan(0.56);
});

it("does not take copies of a row for new evidence", () => {
  const rows = labelled([...repeated(12, 1, true), ...repeated(4, 1, false), ...repeated(8, 0, false)]);
  const { low = 0, high = 0 } =
    agreementOf(
      rows.flatMap((row) => Array(20).fill(row)),
      1,
    )?.accuracy ?? {};
  expect(high - low).toBeGreaterThan(0.2);
});

it("gives nothing where all the labels are alike", () => {
  expect(agreementOf(labelled(repeated(5, 1, true)))).toBeUndefined();
});

it("is not misled by right and wrong rows in turn", () => {
  const random = seededRandom(1);
  const rows = Array.from({ length: 200 }, (_, at): [number, boolean] => [Math.round(random()), at % 2 === 0]);
  expect(agreementOf(labelled(rows))?.accuracy.value).toBeGreaterThan(0.4);
});
