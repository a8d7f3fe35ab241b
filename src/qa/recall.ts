import { mean } from "../core/collections.js";
import type { Score, Scorer } from "../core/task.js";
import type { Place } from "../documents/document.js";
import type { Location } from "../questions/locate.js";
import type { DocumentIndex } from "../retrieval/document-index.js";
import type { RetrievalOptions } from "../retrieval/settings.js";
import type { QaExpected, QaInput } from "./cases.js";

/** Evidence further down than this adds nothing to `mrr`. */
export const DEPTH = 10;
export const RECALL_METRICS = ["recall@1", "recall@5", "mrr"] as const;
const OPENING = /^.{0,80}/su;

/** A passage as a run keeps it. Ten whole passages a question would make the run many times larger than its corpus. */
export interface Retrieved extends Location, Place {
  source: string;
  score: number;
  opening: string;
}

export interface RetrievalOutput {
  passages: Retrieved[];
}

/** The options of a single choice stay out of the query: the wrong ones would lead it astray, and the right one help. */
export async function retrieve(
  index: DocumentIndex,
  { question }: QaInput,
  search: RetrievalOptions["search"],
): Promise<RetrievalOutput> {
  const found = await index.search(question, { k: DEPTH, search });
  return { passages: found.map(({ id: _, text, ...place }) => ({ ...place, opening: OPENING.exec(text)?.[0] ?? "" })) };
}

export type LeftOut = "unanswerable" | "summary" | "no evidence" | "stale";

/** Why retrieval cannot be measured on a question, if it cannot. */
export function whyLeftOut({ type, locations }: QaExpected): LeftOut | undefined {
  if (type === "irrelevant") return "unanswerable";
  if (type === "summary") return "summary";
  if (locations.length === 0) return "no evidence";
  return locations.some((places) => places.length === 0) ? "stale" : undefined;
}

/** A quote may run over the end of a chunk, or over several. Then the chunk with half of it, or half full of it, counts. */
function holds(passage: Location, evidence: Location): boolean {
  const overlap = Math.min(passage.end, evidence.end) - Math.max(passage.start, evidence.start);
  const shorter = Math.min(passage.end - passage.start, evidence.end - evidence.start);
  return passage.hash === evidence.hash && overlap >= shorter / 2;
}

function scoreRetrieval(expected: QaExpected, { passages }: RetrievalOutput): Score {
  const leftOut = whyLeftOut(expected);
  if (leftOut) return { values: {}, label: leftOut };
  const ranks = expected.locations.map(
    (places) => passages.findIndex((passage) => places.some((place) => holds(passage, place))) + 1 || Infinity,
  );
  const recallAt = (k: number) => mean(ranks.map((rank) => Number(rank <= k)));
  const first = Math.min(...ranks);
  return {
    values: { "recall@1": recallAt(1), "recall@5": recallAt(5), mrr: 1 / first },
    label: first === 1 ? "found first" : first <= DEPTH ? "found lower" : "missed",
    detail: { ranks: ranks.map((rank) => (rank <= DEPTH ? rank : null)) },
  };
}

/** recall@k is the share of a question's evidence in the first k passages; `mrr` goes by the first that holds any. */
export const recallScorer: Scorer<QaInput, QaExpected, RetrievalOutput> = {
  name: "retrieval",
  score: async ({ expected, output }) => scoreRetrieval(expected, output),
};
