import { groupBy, itemAt } from "../../core/collections.js";
import type { Comparison } from "../../core/comparison.js";
import { kindOf } from "../../core/errors.js";
import { compareMeasured } from "../comparison.js";
import { caseValues, leadingMetric } from "../metrics.js";
import { pairCases } from "../pairing.js";
import { rankMeasured } from "../ranking.js";
import type { Measured } from "../summary.js";
import type { CaseView } from "./blocks.js";
import type { Group, ListedRun, RunFigures } from "./view.js";

/** A run, or the file of a question set. */
export interface Source extends Pick<ListedRun, "label" | "noun"> {
  measured?: Measured;
  cases: CaseView[];
  figures: Omit<RunFigures, "index">;
  /** Data that holds the paths and addresses that it was made from. */
  origins: unknown;
}

/** What a source's group decides about it. Cases go by their ids. */
export interface Grouped extends Pick<ListedRun, "label" | "group" | "metrics" | "lowerIsBetter"> {
  keys: Map<string, number>;
  /** By metric. */
  scores: Map<string, Map<string, number>>;
}

type Placed = Pick<Grouped, "group" | "keys"> & { source: Source; index: number };

/** A source joins the group of the first that it has cases in common with, and those cases take the same keys. */
function placeSources(sources: readonly Source[]): Placed[] {
  const placed: Placed[] = [];
  let [groupCount, keyCount] = [0, 0];
  for (const [index, source] of sources.entries()) {
    const keys = new Map<string, number>();
    const taken = new Set<number>();
    let group: number | undefined;
    for (const earlier of placed) {
      if (!source.measured || !earlier.source.measured || keys.size === source.cases.length) continue;
      if (group !== undefined && group !== earlier.group) continue;
      for (const [id, earlierId] of pairCases(earlier.source.measured, source.measured)) {
        const key = earlier.keys.get(earlierId);
        if (key === undefined || keys.has(id) || taken.has(key)) continue;
        group = earlier.group;
        keys.set(id, key);
        taken.add(key);
      }
    }
    for (const { id } of source.cases) if (!keys.has(id)) keys.set(id, keyCount++);
    placed.push({ source, index, keys, group: group ?? groupCount++ });
  }
  return placed;
}

/** Nothing where no case has a score in both, which the ranking then says. */
function comparisonOf([a, b, ...others]: readonly Measured[]): Comparison | undefined {
  try {
    return a && b && others.length === 0 ? compareMeasured(a, b) : undefined;
  } catch (error) {
    if (kindOf(error) !== "usage") throw error;
    return undefined;
  }
}

function groupOf(members: readonly Placed[]): Group {
  const measured = members.flatMap(({ source }) => source.measured ?? []);
  return {
    runs: members.map(({ source, index }) => ({ ...source.figures, index })),
    ranking: measured.length > 1 ? rankMeasured(measured) : undefined,
    comparison: comparisonOf(measured),
  };
}

/** `members` are in the order of `sources`. */
export function groupSources(sources: readonly Source[]): { groups: Group[]; members: Grouped[] } {
  const placed = placeSources(sources);
  const groups = Array.from(groupBy(placed, ({ group }) => group).values(), groupOf);
  const members = placed.map(({ source: { measured, figures, label }, group, keys }): Grouped => {
    const { ranking, comparison } = itemAt(groups, group);
    const leading = (comparison ?? ranking)?.metric ?? leadingMetric(figures.summary?.metrics ?? {});
    const definitions = Object.entries(measured?.description.metrics ?? {});
    definitions.sort(([one], [other]) => Number(other === leading) - Number(one === leading));
    const valued = definitions
      .map(([name, definition]) => [name, caseValues(measured?.run.trials ?? [], name, definition)] as const)
      .filter(([, values]) => values.size > 0);
    return {
      group,
      keys,
      label: ranking?.runs.find(({ run }) => run === figures.summary?.run)?.label ?? label,
      metrics: valued.map(([name]) => name),
      lowerIsBetter: definitions.flatMap(([name, { lowerIsBetter }]) => (lowerIsBetter ? name : [])),
      scores: new Map(valued),
    };
  });
  return { groups, members };
}
