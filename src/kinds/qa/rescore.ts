import { resolve } from "node:path";
import { groupBy } from "../../core/collections.js";
import { fault, usageError } from "../../core/errors.js";
import { digestOf } from "../../core/hash.js";
import type { Trial } from "../../core/task.js";
import { comparableText } from "../../core/wording.js";
import { readQuestionSet } from "../../question-sets/read-set.js";
import { type Own, withResources } from "../../runner/complete.js";
import { checkRunOptions } from "../../runner/run-options.js";
import { startRun } from "../../runner/start.js";
import { wantsJudge } from "../../scorers/metrics.js";
import type { RunPlan } from "../../store/catalog.js";
import type { Run } from "../../store/run.js";
import { labelsStillHolding, rescoringOptions } from "../answers/settings.js";
import { reopenRetriever } from "../corpus/retriever.js";
import type { RescoreOptions } from "../kind.js";
import { casesOf, conversationKey, type QaCase } from "./cases.js";
import type { Probes, QaOutput } from "./output.js";
import { checkNotAllStale, whyLeftOut } from "./recall.js";
import { qaScoring } from "./settings.js";
import type { QaShape } from "./shape.js";
import { needsProbes, openQaTask } from "./task.js";

/** An answer holds only for the very question that was asked, in its conversation and with its options in their order. */
const keyOf = ({ input }: QaCase) =>
  JSON.stringify(
    [...conversationKey(input), input.question, ...(input.options ?? []), input.summarize].map((part) =>
      comparableText(String(part)),
    ),
  );

const quotesOf = ({ expected }: QaCase) => digestOf(expected.evidence.map(({ quote }) => quote));

function correctedCases(run: Run<QaShape>, path: string, options: RescoreOptions): Promise<QaCase[]> {
  return withResources(async (own) => {
    const { settings, facts } = run.header;
    const { questions } = await readQuestionSet(
      path,
      settings.type,
      options.encoding,
      settings.system?.kind === "recorded",
    );
    // Evidence is looked up by its words, so no model is loaded.
    const located = { ...settings, set: path, search: "keyword" as const, embeddings: undefined, reranker: undefined };
    const { corpusDigest } = facts;
    const retriever = corpusDigest ? own(await reopenRetriever(located, { corpusDigest }, options)) : undefined;
    const all = await casesOf(questions, retriever?.index);
    const asked = new Set(Array.from(run.cases.values(), keyOf));
    const known = all.filter((corrected) => asked.has(keyOf(corrected)));
    if (known.length === 0) throw usageError(`${path} has none of the questions of run ${run.header.id}.`);
    checkNotAllStale(known, path);
    return settings.limit === undefined ? all : known.slice(0, settings.limit);
  });
}

/** The earlier run's output for each case. Questions that read the same get theirs in order. */
function outputsFor(run: Run<QaShape>, cases: readonly QaCase[]): (QaOutput | undefined)[] {
  const byKey = groupBy(run.trials, (trial) => keyOf(run.caseOf(trial)));
  return cases.map((corrected) => {
    const alike: Trial<QaOutput>[] = byKey.get(keyOf(corrected)) ?? [];
    const trial = alike.length > 1 ? alike.shift() : alike[0];
    if (!trial?.output) return undefined;
    const earlier = run.caseOf(trial);
    // A run of retrieval alone made no search for a question that recall left out.
    if (!run.header.settings.system && whyLeftOut(earlier.expected) && !whyLeftOut(corrected.expected))
      return undefined;
    const probes = (trial.scores.diagnosis?.detail?.probes as Probes | undefined) ?? trial.output.probes;
    return { ...trial.output, probes: quotesOf(earlier) === quotesOf(corrected) ? probes : undefined };
  });
}

async function scoringAgain({ header }: Run<QaShape>, cases: readonly QaCase[], options: RescoreOptions) {
  const { scoring: earlier } = header.settings;
  if (!earlier) return {};
  const { metrics = earlier.named, diagnose = earlier.diagnose } = options;
  const asked = await rescoringOptions(
    { ...earlier, metrics },
    wantsJudge(options) ? header.facts.judge : undefined,
    options,
  );
  return { scoring: await qaScoring({ ...asked, diagnose }, cases, header.settings.system), judge: asked.judge };
}

/** A new run with the answers of `run`. A question that has none there is a fault, which `resume` mends. */
export async function startRescoring(run: Run<QaShape>, options: RescoreOptions, own: Own) {
  const { id, seed, settings: earlier, facts } = run.header;
  const shared = await checkRunOptions(options, [options.set, ...(run.header.inputs ?? [])]);
  const cases = options.set === undefined ? [...run.cases.values()] : await correctedCases(run, options.set, options);
  const outputs = outputsFor(run, cases);
  const trials = cases.map(({ id: caseId }, index) => ({ caseId, sample: 0, output: outputs[index] }));
  if (
    !earlier.scoring &&
    (options.set === undefined ||
      (options.judge ?? options.metrics ?? options.rubrics ?? options.diagnose) !== undefined)
  ) {
    throw usageError(`Run ${id} measured retrieval alone and has no answers. Only a corrected --set can change it.`);
  }
  const { scoring, judge } = await scoringAgain(run, cases, options);
  const settings = { ...earlier, set: options.set ? resolve(options.set) : earlier.set, rescored: id, scoring };
  const plan: RunPlan<QaShape> = {
    ...shared,
    kind: "qa",
    seed,
    cases,
    trials,
    settings,
    facts: { ...facts, judge: undefined },
    // People held the answers against the earlier references.
    labels: options.set === undefined ? labelsStillHolding(run.header.labels, earlier.scoring, scoring) : undefined,
  };
  const substitute = { solve: () => Promise.reject(fault(`Run ${id} has no answer to the question.`)) };
  if (!earlier.system?.model && needsProbes({ ...plan, substitute })) {
    throw usageError(`--diagnose needs a run that had a --model, and ${id} had none.`);
  }
  return startRun(plan, own, (state) => openQaTask({ ...state, substitute }, { ...options, judge }, own));
}
