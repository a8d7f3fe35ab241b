import { groupBy } from "../core/collections.js";
import type { Case } from "../core/task.js";
import type { Measured } from "./summary.js";

export const identityOf = ({ description }: Measured, stored: Case): { asked: unknown; key: unknown } =>
  description.identify?.(stored) ?? { asked: [stored.id, stored.input], key: stored.expected };

/** A report pairs each run several times. */
const questions = new WeakMap<Measured, Map<string, Case[]>>();

function byQuestion(side: Measured): Map<string, Case[]> {
  const known =
    questions.get(side) ?? groupBy(side.run.cases.values(), (stored) => JSON.stringify(identityOf(side, stored).asked));
  questions.set(side, known);
  return known;
}

/**
 * The id in A of each case of B that A has too. Cases are matched by what they ask, since ids are often row numbers:
 * two different sets share those, and a sorted copy of one set does not.
 */
export function pairCases(a: Measured, b: Measured): Map<string, string> {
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
