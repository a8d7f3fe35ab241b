// Where each sample lies in the task-by-sample grid. The picture and the click on it both go by this.

import type { ListedCase, Outcome } from "../view.js";

export interface GridColumn {
  listed: ListedCase;
  /** The samples' numbers, from the bottom up. */
  order: number[];
  x: number;
  /** The edge below its lowest sample. */
  bottom: number;
}

/** Wide enough that the grid is a few times wider than high. */
const ASPECT = 2.6;
const FEWEST_COLUMNS = 40;

/** A column for each case, in bands. With several samples the best come first, and single ones keep their order. */
export function gridLayout(cases: readonly ListedCase[], outcomes: readonly Outcome[]) {
  const ranks = new Map(outcomes.map(({ name }, rank) => [name, rank]));
  const good = new Set(outcomes.filter(({ tone }) => tone === "good").map(({ name }) => name));
  const rows = cases.reduce((most, { samples }) => Math.max(most, samples.length), 1);
  const sorted = cases.map((listed) => {
    const rankOf = (sample: number) => ranks.get(listed.samples[sample]?.outcome ?? "") ?? 0;
    const share = listed.samples.filter(({ outcome }) => good.has(outcome)).length / listed.samples.length;
    return { listed, share, order: [...listed.samples.keys()].sort((a, b) => rankOf(a) - rankOf(b)) };
  });
  if (rows > 1) sorted.sort((a, b) => b.share - a.share);

  const gap = rows > 1 ? 1 : 0;
  const wanted = Math.max(FEWEST_COLUMNS, Math.sqrt(ASPECT * cases.length * (rows + gap)));
  const bands = Math.max(1, Math.round(cases.length / wanted));
  const width = Math.ceil(cases.length / bands);
  const columns = sorted.map(
    ({ listed, order }, place): GridColumn => ({
      listed,
      order,
      x: place % width,
      bottom: Math.floor(place / width) * (rows + gap) + rows,
    }),
  );
  return { columns, rows, width, height: columns.at(-1)?.bottom ?? 0 };
}
