import { resolve } from "node:path";
import { itemAt } from "../core/collections.js";
import { usageError } from "../core/errors.js";
import type { Summary } from "../core/summary.js";
import { checkOutputPath } from "../files/write.js";
import { casesOf, type QaCase } from "../qa/cases.js";
import { recallScorer, retrieve, whyLeftOut } from "../qa/recall.js";
import type { Question } from "../questions/question-set.js";
import { readQuestionSet } from "../questions/read-set.js";
import { QUERIES_PER_BATCH } from "../retrieval/document-index.js";
import type { Control, TaskOf } from "../run/loop.js";
import { createRun } from "../store/catalog.js";
import type { Run } from "../store/run.js";
import { completeRun, withResources } from "./complete.js";
import type { ResumeOptions, RunKind } from "./kind.js";
import { checkRetrievalOptions } from "./open-index.js";
import { checkRunOptions, type RunOptions } from "./options.js";
import {
  type CorpusOptions,
  corpusDigestOf,
  type HeldIndex,
  indexFor,
  indexSettingsOf,
  reopenIndex,
} from "./qa-index.js";
import { describeQa, type QaShape, qaRows } from "./qa-summary.js";

export interface RetrievalEvalOptions extends RunOptions, CorpusOptions {
  /** A question set: a SQuAD-layout file, or akasha's JSON with `evidence`. */
  set: string;
}

/** A reranker reads twenty passages for each question, and the user's function may call a service. */
const SLOW_SEARCHES_AT_ONCE = 4;

function checkHasEvidence(questions: readonly Question[], path: string): void {
  const answerable = questions.filter(({ type }) => type !== "irrelevant" && type !== "summary");
  if (answerable.length === 0) {
    throw usageError(
      `${path}: retrieval cannot be measured on unanswerable or summary questions, and there are no others.`,
    );
  }
  if (answerable.some(({ evidence }) => evidence.length > 0)) return;
  throw usageError(
    `${path} has no evidence, so there is no telling which passage is right. Beside "question" and "answer", add ` +
      `"evidence": for each question, a list such as [{ "source": "manual.pdf", "quote": "words from it" }].`,
  );
}

function checkEvidenceFound(cases: readonly QaCase[], path: string): void {
  if (cases.some(({ expected }) => !whyLeftOut(expected))) return;
  const { id, expected } = cases.find((found) => whyLeftOut(found.expected) === "stale") as QaCase;
  const missing = expected.locations.findIndex((places) => places.length === 0);
  const { source, quote } = itemAt(expected.evidence, missing);
  throw usageError(
    `${path}: no question's evidence is in the documents. Question ${id} quotes "${quote.slice(0, 80)}" ` +
      `from ${source}. Check that --docs names the documents that the set was written from.`,
  );
}

function finish(run: Run<QaShape>, { index, search }: HeldIndex, control: Control & { concurrency?: number }) {
  const slow = search === "rerank" || typeof search === "function";
  const task: TaskOf<QaShape> = {
    solve: (input) => retrieve(index, input, search),
    scorers: [recallScorer],
    concurrency: { solve: slow ? (control.concurrency ?? SLOW_SEARCHES_AT_ONCE) : QUERIES_PER_BATCH },
    stages: { solve: "Searching" },
  };
  return completeRun(run, qaKind, task, control);
}

/** How often a search finds the passage that answers each question, as `fairmark qa --retrieval-only` reports it. */
export function evaluateRetrieval(options: RetrievalEvalOptions): Promise<Summary> {
  return withResources(async (own) => {
    const { set: path, limit } = options;
    if (typeof path !== "string") throw usageError("set must be the path of a question set.");
    checkRetrievalOptions(options);
    const shared = await checkRunOptions(options, [path]);
    const set = await readQuestionSet(path);
    const questions = set.questions.slice(0, limit);
    checkHasEvidence(questions, path);

    const held = own(await indexFor(set, path, options));
    const { index } = held;
    if (options.out !== undefined && options.docs !== undefined) {
      await checkOutputPath(
        options.out,
        index.documents.flatMap(({ source, copies }) => [source, ...copies]),
      );
    }
    const cases = await casesOf(questions, index);
    checkEvidenceFound(cases, path);
    await index.prepare(held.search);

    const settings = { set: resolve(path), ...indexSettingsOf(held, options), limit };
    const facts = {
      corpusDigest: corpusDigestOf(index),
      documents: index.documents.length,
      passages: index.chunkCount,
      skipped: index.skipped,
    };
    // A question that recall leaves out keeps its row, and costs no search.
    const trials = cases.map(({ id, expected }) => ({
      caseId: id,
      sample: 0,
      output: whyLeftOut(expected) && { passages: [] },
    }));
    return finish(own(createRun<QaShape>({ kind: "qa", settings, facts, ...shared, cases, trials })), held, options);
  });
}

export const qaKind: RunKind<QaShape> = {
  describe: describeQa,
  rows: qaRows,
  resume: (run, options: ResumeOptions & CorpusOptions) =>
    withResources(async (own) => {
      const held = own(await reopenIndex(run.header.settings, run.header.facts.corpusDigest, options));
      await held.index.prepare(held.search);
      return finish(run, held, options);
    }),
};
