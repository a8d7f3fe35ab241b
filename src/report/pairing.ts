import { groupBy } from "../core/collections.js";
import type { Case } from "../core/task.js";
import type { Measured } from "./description.js";

const identityOf = ({ description }: Measured, stored: Case): { asked: unknown; key: unknown } =>
  description.identify?.(stored) ?? { asked: [stored.id, stored.input], key: stored.expected };

// A ranking and a report pair the same runs several times.
const questions = new WeakMap<Measured, Map<string, Case[]>>();
const lastPaired = new WeakMap<Measured, { a: Measured; common: CommonCases }>();

function byQuestion(side: Measured): Map<string, Case[]> {
  const known =
    questions.get(side) ?? groupBy(side.run.cases.values(), (stored) => JSON.stringify(identityOf(side, stored).asked));
  questions.set(side, known);
  return known;
}

/**
 * Cases are matched by what they ask, since ids are often row numbers: two different sets share those, and a sorted
 * copy of one set does not.
 */
function pairCases(a: Measured, b: Measured): Map<string, string> {
  const pairs = new Map<string, string>();
  if (a.run.header.kind !== b.run.header.kind) return pairs;
  const inA = byQuestion(a);
  for (const [asked, alike] of byQuestion(b)) {
    const free = new Set(inA.get(asked)?.map(({ id }) => id));
    // Of cases that read the same, those with one id go together, and the rest in order.
    for (const { id } of alike) if (free.delete(id)) pairs.set(id, id);
    const rest = free.values();
    for (const { id } of alike) {
      const partner = pairs.has(id) ? undefined : rest.next().value;
      if (partner !== undefined) pairs.set(id, partner);
    }
  }
  return pairs;
}

export interface CommonCases {
  /** The id in A of each case of B that A has too. */
  asked: ReadonlyMap<string, string>;
  /** Those of them that both mark against the same tests or references. */
  pairs: ReadonlyMap<string, string>;
  /** The ids in B of the others. */
  otherTests: readonly string[];
}

export function commonCases(a: Measured, b: Measured): CommonCases {
  const last = lastPaired.get(b);
  if (last?.a === a) return last.common;
  const keyOf = (side: Measured, caseId: string) => JSON.stringify(identityOf(side, side.run.caseOf({ caseId })).key);
  const asked = pairCases(a, b);
  const otherTests = [...asked].flatMap(([inB, inA]) => (keyOf(a, inA) === keyOf(b, inB) ? [] : inB));
  const pairs = otherTests.length > 0 ? new Map(asked) : asked;
  for (const caseId of otherTests) pairs.delete(caseId);
  const common = { asked, pairs, otherTests };
  lastPaired.set(b, { a, common });
  return common;
}

/** The end of a sentence that starts with the two runs. */
export function whyNotComparable(a: Measured, b: Measured): string | undefined {
  const common = commonCases(a, b);
  if (common.pairs.size > 0) return undefined;
  return common.otherTests.length > 0
    ? "mark their cases against other tests or references, so a difference would say nothing of the systems"
    : "have no cases in common";
}
