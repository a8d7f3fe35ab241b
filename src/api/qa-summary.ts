import { basename } from "node:path";
import { groupBy } from "../core/collections.js";
import { counted, someOf } from "../core/wording.js";
import type { Skipped } from "../documents/document.js";
import type { QaExpected, QaInput } from "../qa/cases.js";
import { DEPTH, type LeftOut, RECALL_METRICS, type RetrievalOutput, whyLeftOut } from "../qa/recall.js";
import type { Description } from "../report/summary.js";
import type { Run } from "../store/run.js";
import type { IndexSettings } from "./qa-index.js";

export interface QaShape {
  settings: IndexSettings & { set: string; limit?: number };
  facts: { corpusDigest: string; documents: number; passages: number; skipped: readonly Skipped[] };
  input: QaInput;
  expected: QaExpected;
  output: RetrievalOutput;
}

export function describeQa(run: Run<QaShape>): Description {
  const { settings, facts } = run.header;
  const byReason = groupBy(run.cases.values(), ({ expected }) => whyLeftOut(expected));
  const idsOf = (reason: LeftOut) => (byReason.get(reason) ?? []).map(({ id }) => id);
  function leftOut(reason: LeftOut, why: string, named = false): string[] {
    const ids = idsOf(reason);
    if (ids.length === 0) return [];
    return [`Recall leaves out ${counted(ids.length, "question")} ${why}${named ? `: ${someOf(ids)}` : ""}.`];
  }
  const skipped = facts.skipped.map(({ source }) => source);
  const models = [settings.embeddings, settings.reranker].filter(Boolean).join(", ");
  return {
    title:
      `${basename(settings.set)} (${counted(run.cases.size, "question")}), ` +
      `${settings.search} search of ${counted(facts.passages, "passage")}`,
    metrics: Object.fromEntries(RECALL_METRICS.map((name) => [name, {}])),
    counts: {
      documents: facts.documents,
      passages: facts.passages,
      unanswerable: idsOf("unanswerable").length,
      withoutEvidence: idsOf("no evidence").length,
      stale: idsOf("stale").length,
    },
    warnings: [
      ...leftOut("stale", "whose evidence is not in the documents (stale)", true),
      ...leftOut("no evidence", "with no evidence", true),
      ...(skipped.length > 0
        ? [`The search left out ${counted(skipped.length, "skipped file")}: ${someOf(skipped, 5)}.`]
        : []),
    ],
    notes: [
      ...(models ? [`Retrieval used ${models}.`] : []),
      ...leftOut("unanswerable", "that the documents cannot answer"),
      ...leftOut("summary", "of the type summary, which uses no retrieval"),
      `mrr looks at the first ${DEPTH} passages.`,
    ],
  };
}

export function* qaRows(run: Run<QaShape>): Generator<Record<string, unknown>> {
  for (const trial of run.trials) {
    const { id, input, expected } = run.caseOf(trial);
    const scores = Object.values(trial.scores);
    yield {
      id,
      ...input,
      type: expected.type,
      answers: expected.answers,
      evidence: expected.evidence.map(({ answerSpan: _, ...evidence }) => evidence),
      ...Object.assign({}, ...scores.map(({ values }) => values)),
      outcome: scores.find(({ label }) => label)?.label,
      fault: trial.fault,
      retrieved: trial.output?.passages.map(({ hash: _, ...passage }) => passage),
    };
  }
}
