import fc from "fast-check";
import { expect, it } from "vitest";
import { PostingsWriter, readPostings } from "./postings.js";
import { best, fused } from "./ranking.js";

it("picks what a full stable sort would", () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: -3, max: 9 }), { maxLength: 60 }),
      fc.integer({ min: 1, max: 8 }),
      (scores, k) => {
        const sorted = scores.map((score, id) => ({ id, score })).sort((a, b) => b.score - a.score);
        expect(best(Float32Array.from(scores), k)).toEqual(sorted.slice(0, k));
      },
    ),
  );
});

it("lets a rare word beat the vectors, but not a chance match of a small part of the query", () => {
  const vector = Float32Array.from({ length: 2000 }, (_, id) => (id === 7 ? 0.8 : 0.4 + (id % 20) / 100));
  const winnerWith = (score: number) => {
    const scores = new Float32Array(vector.length).fill(score, 10, 11);
    return best(fused({ scores, fullMatch: 100 }, vector), 1)[0]?.id;
  };
  expect([winnerWith(0), winnerWith(4), winnerWith(60)]).toEqual([7, 7, 10]);
});

it("counts a term's repeats in each slot", () => {
  const writer = new PostingsWriter();
  for (const text of ["tea tea", "milk", "tea", "tea milk tea tea"]) writer.add(text);
  const found: number[][] = [];
  readPostings(Buffer.from(writer.finish().flat().join("")), "=tea", (slot, count) => found.push([slot, count]));
  expect(found).toEqual([
    [0, 2],
    [2, 1],
    [3, 3],
  ]);
});
