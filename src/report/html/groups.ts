import { groupBy, itemAt } from "../../core/collections.js";
import { kindOf } from "../../core/errors.js";
import type { MetricTraits } from "../../core/metric.js";
import { comparePaired, pairMetric, pairRuns, unfinishedWarning } from "../comparison.js";
import { standingOf } from "../comparison-gate.js";
import type { Measured } from "../description.js";
import { caseValues, leadingMetric } from "../metrics.js";
import { commonCases, whyNotComparable } from "../pairing.js";
import { rankMeasured } from "../ranking.js";
import type { CaseView } from "./blocks.js";
import { type Group, type ListedRun, letterOf, type Report, type RunFigures } from "./view.js";

/** A run, or the file of a question set. */
export interface Source extends Pick<ListedRun, "label" | "noun">, Partial<Pick<ListedRun, "review">> {
  measured?: Measured;
  /** Of a set: its questions' ids, by what they ask. */
  asked?: Map<string, string>;
  cases: CaseView[];
  /** How to read its figures, by the names of its metrics and of its tables' columns. */
  traits?: Record<string, MetricTraits>;
  figures: Omit<RunFigures, "index">;
  /** Data that holds the paths and addresses that it was made from. */
  origins: unknown;
}

export interface Grouping {
  /** Two runs are compared on these, or else on all. */
  metrics?: readonly string[];
  /** The runs are those of a file, where the first of two is no baseline. It may have a warning for a run, by its id. */
  file?: Pick<Report, "shortfall"> & { warnings: ReadonlyMap<string, string> };
}

/** What a source's group decides about it. Cases go by their ids. */
export interface Grouped extends Pick<ListedRun, "label" | "group" | "metrics" | "lowerIsBetter" | "markedOtherwise"> {
  keys: Map<string, number>;
  /** By metric. */
  scores: Map<string, Map<string, number>>;
}

interface Placed extends Pick<Grouped, "group" | "keys" | "markedOtherwise"> {
  source: Source;
  index: number;
  /** What keeps it from earlier sources. */
  obstacles: (Obstacle & { other: Placed })[];
}

interface Obstacle {
  /** The end of a sentence that starts with the two. */
  reason: string;
  /** Higher where the two have more in common. */
  closeness: number;
}

/** The id in A of each case of B that A has too. */
function sharedCases(a: Source, b: Source): ReadonlyMap<string, string> {
  if (a.measured && b.measured) return commonCases(a.measured, b.measured).asked;
  return new Map(
    [...(b.asked ?? [])].flatMap(([asked, id]) => {
      const partner = a.asked?.get(asked);
      return partner === undefined ? [] : [[id, partner]];
    }),
  );
}

const kindNameOf = ({ measured }: Source) => (measured ? `a ${measured.run.header.kind} run` : "a question set");

function obstacleBetween(a: Source, b: Source, shared: number): Obstacle | undefined {
  const [one, other] = [kindNameOf(a), kindNameOf(b)];
  if (one !== other) return { reason: `cannot be compared: one is ${one}, and the other ${other}`, closeness: 0 };
  const reason =
    a.measured && b.measured ? whyNotComparable(a.measured, b.measured) : shared === 0 && "have no questions in common";
  return reason ? { reason, closeness: 1 + shared } : undefined;
}

/** By metric, the ids in B of the cases that both scored and that still cannot be compared. */
function markedOtherwise(a: Measured, b: Measured): [string, string[]][] {
  const { asked, pairs } = commonCases(a, b);
  return Object.entries(b.description.metrics).flatMap(([name, definition]) => {
    if (pairs.size === asked.size && !definition.markedAgainst) return [];
    const compared = new Set(pairMetric(a, b, pairs, name)?.values.map(({ caseId }) => caseId));
    const [inA, inB] = [
      caseValues(a.run.trials, name, a.description.metrics[name]),
      caseValues(b.run.trials, name, definition),
    ];
    const ids = [...asked].flatMap(([idB, idA]) => (inA.has(idA) && inB.has(idB) && !compared.has(idB) ? idB : []));
    return ids.length > 0 ? [[name, ids]] : [];
  });
}

/**
 * Sources that can be compared are in one group, and their shared cases take the same keys. So a whole run brings
 * together runs on two of its parts. A group goes by the index of its first source.
 */
function placeSources(sources: readonly Source[]): Placed[] {
  const placed: Placed[] = [];
  let keyCount = 0;
  for (const [index, source] of sources.entries()) {
    const own: Placed = { source, index, keys: new Map(), group: index, obstacles: [], markedOtherwise: {} };
    const taken = new Set<number>();
    const joined = new Set([index]);
    for (const earlier of placed) {
      const pairs = sharedCases(earlier.source, source);
      const obstacle = obstacleBetween(earlier.source, source, pairs.size);
      if (obstacle) {
        own.obstacles.push({ ...obstacle, other: earlier });
        continue;
      }
      joined.add(earlier.group);
      for (const [id, earlierId] of pairs) {
        const key = earlier.keys.get(earlierId);
        if (key === undefined || own.keys.has(id) || taken.has(key)) continue;
        own.keys.set(id, key);
        taken.add(key);
      }
      const unlike =
        earlier.source.measured && source.measured ? markedOtherwise(earlier.source.measured, source.measured) : [];
      own.markedOtherwise[earlier.index] = Object.fromEntries(
        unlike.map(([name, ids]) => [name, ids.flatMap((id) => own.keys.get(id) ?? [])]),
      );
    }
    for (const { id } of source.cases) if (!own.keys.has(id)) own.keys.set(id, keyCount++);
    placed.push(own);
    for (const member of placed) if (joined.has(member.group)) member.group = Math.min(...joined);
  }
  return placed;
}

/** Against the closest source of an earlier group. */
function apartOf(members: readonly Placed[]): Group["apart"] {
  const [closest] = members
    .flatMap(({ index, group, obstacles }) =>
      obstacles.filter(({ other }) => other.group < group).map((obstacle) => ({ ...obstacle, own: index })),
    )
    .sort((a, b) => b.closeness - a.closeness);
  return closest && { own: closest.own, other: closest.other.index, reason: closest.reason };
}

/** Nothing where no case has a score in both, which the ranking then says. */
function comparisonOf(
  a: Measured,
  b: Measured,
  letters?: readonly string[],
  named?: readonly string[],
): Group["comparison"] {
  try {
    const paired = pairRuns(a, b, named);
    const comparison = comparePaired(paired, named?.[0], letters);
    return { ...comparison, standing: standingOf(paired, comparison, named, letters) };
  } catch (error) {
    if (named || kindOf(error) !== "usage") throw error;
    return undefined;
  }
}

/** A ranking goes by one metric, and its best may be worse on another. */
function standingsOf(runs: readonly Measured[], bestId?: string): Group["standings"] {
  const best = runs.find(({ run }) => run.header.id === bestId);
  return Object.fromEntries(
    runs.flatMap((other) => {
      const standing = best && other !== best && comparisonOf(other, best)?.standing;
      return standing ? [[other.run.header.id, standing]] : [];
    }),
  );
}

function groupOf(members: readonly Placed[], { metrics, file }: Grouping): Group {
  const measured = members.flatMap(({ source }) => source.measured ?? []);
  const letters = members.map(({ index }) => letterOf(index));
  const ranking = measured.length > 1 ? rankMeasured(measured) : undefined;
  const [a, b, ...others] = measured;
  const comparison = a && b && others.length === 0 && !file ? comparisonOf(a, b, letters, metrics) : undefined;
  // Each run says for itself that it is incomplete.
  const said = measured.flatMap((one, place) => {
    const label = comparison ? letters[place] : ranking?.runs.find(({ run }) => run === one.run.header.id)?.label;
    return unfinishedWarning(one, label ?? "");
  });
  return {
    runs: members.map(({ source, index }) => ({ ...source.figures, index })),
    ranking,
    comparison,
    standings: ranking && !comparison ? standingsOf(measured, ranking?.best) : undefined,
    warnings: (comparison ?? ranking)?.warnings.filter((warning) => !said.includes(warning)) ?? [],
    apart: apartOf(members),
  };
}

/** `members` are in the order of `sources`. */
export function groupSources(sources: readonly Source[], grouping: Grouping): { groups: Group[]; members: Grouped[] } {
  const placed = placeSources(sources);
  const byGroup = groupBy(placed, ({ group }) => group);
  const groups = Array.from(byGroup.values(), (members) => groupOf(members, grouping));
  const members = placed.map(
    ({ source: { measured, figures, label }, group: first, keys, markedOtherwise }): Grouped => {
      const group = [...byGroup.keys()].indexOf(first);
      const { ranking, comparison } = itemAt(groups, group);
      const leading =
        (comparison ?? ranking)?.metric ??
        leadingMetric(figures.summary?.metrics ?? {}, measured?.description.metrics ?? {});
      const definitions = Object.entries(measured?.description.metrics ?? {});
      definitions.sort(([one], [other]) => Number(other === leading) - Number(one === leading));
      const valued = definitions
        .map(([name, definition]) => [name, caseValues(measured?.run.trials ?? [], name, definition)] as const)
        .filter(([, values]) => values.size > 0);
      return {
        group,
        keys,
        markedOtherwise,
        label: ranking?.runs.find(({ run }) => run === figures.summary?.run)?.label ?? label,
        metrics: valued.map(([name]) => name),
        lowerIsBetter: definitions.flatMap(([name, { lowerIsBetter }]) => (lowerIsBetter ? name : [])),
        scores: new Map(valued),
      };
    },
  );
  return { groups, members };
}
