import { resolve } from "node:path";
import { usageError } from "../../core/errors.js";
import { spreadSample } from "../../core/random.js";
import type { Summary } from "../../core/summary.js";
import type { Question, QuestionSet } from "../../question-sets/question-set.js";
import { completeRun, type Own, withResources } from "../../runner/complete.js";
import { checkRunOptions, type RunOptions } from "../../runner/run-options.js";
import { startRun } from "../../runner/start.js";
import { wantsJudge } from "../../scorers/metrics.js";
import type { RunPlan } from "../../store/catalog.js";
import {
  type CorpusOptions,
  checkSparesDocuments,
  corpusFactsOf,
  indexSettingsOf,
  openRetriever,
} from "../corpus/retriever.js";
import { casesOf } from "./cases.js";
import { qaKind } from "./kind.js";
import type { QaOptions } from "./options.js";
import { checkNotAllStale } from "./recall.js";
import { checkHasKeys, readSetFor } from "./set-and-system.js";
import { qaScoring, systemSettings } from "./settings.js";
import type { QaShape } from "./shape.js";
import { noResponse, recordedOutput } from "./systems/recorded.js";
import { requestFile } from "./systems/system.js";
import { openQaTask } from "./task.js";

/** A case for each question, with its evidence found in the documents if `needsIndex`. */
export async function readCases(
  set: QuestionSet,
  questions: readonly Question[],
  needsIndex: boolean,
  options: CorpusOptions & RunOptions & Pick<QaOptions, "set" | "answers">,
  own: Own,
) {
  const { set: path, limit } = options;
  const retriever = needsIndex ? own(await openRetriever(set, path, options)) : undefined;
  await checkSparesDocuments(options.out, retriever?.index, [path, options.answers]);
  const cases = await casesOf(questions, retriever?.index);
  checkNotAllStale(cases, path);
  const settings = { set: resolve(path), limit, ...(retriever && indexSettingsOf(retriever, options)) };
  return { cases, retriever, settings, facts: retriever ? corpusFactsOf(retriever.index) : {} };
}

/** What `fairmark qa` does: puts a set's questions to a system, and scores its answers and its passages. */
export function evaluateAnswers(options: QaOptions): Promise<Summary> {
  return withResources(async (own) => {
    const { set: path, limit, model: source, diagnose } = options;
    if (typeof path !== "string") throw usageError("set must be the path of a question set.");
    const named = systemSettings(options);
    const isBuiltIn = named.kind === "model";
    if (diagnose && source === undefined) throw usageError("--diagnose needs --model: the one that your system uses.");
    const shared = await checkRunOptions(options, [path, options.answers, requestFile(options.request)]);
    const { set, tested } = await readSetFor(named, options);
    const questions = spreadSample(set.questions, limit);

    // Beside the user's own system, the documents only show which questions are stale.
    const needsIndex = isBuiltIn ? questions.some(({ type }) => type !== "summary") : options.docs !== undefined;
    const { cases, retriever, facts, ...read } = await readCases(set, questions, needsIndex, options, own);
    // A model that would not say which option it chose is no help in reading that.
    const judgesItself = wantsJudge(options) && (options.metrics || cases.some(({ input }) => !input.options));
    const judge = options.judge ?? (judgesItself ? source : undefined);
    if (judge === undefined) checkHasKeys(questions, path);
    const scoring = await qaScoring({ ...options, judge }, cases, tested, options.modelOptions ? undefined : source);

    const taken = new Set(questions);
    const others = tested.kind !== "answers" ? [] : await casesOf(set.questions.filter((each) => !taken.has(each)));
    const skipped = others.map(({ input }) => input);
    const settings = { ...read.settings, type: options.type, system: tested, scoring };
    const trials = questions.map(({ id, recorded }) => ({
      caseId: id,
      sample: 0,
      output: recorded && recordedOutput(recorded),
    }));
    const substitute = tested.kind === "recorded" ? { solve: noResponse } : undefined;
    const plan: RunPlan<QaShape> = { ...shared, kind: "qa", settings, facts, cases, trials };
    const { run, task } = await startRun(plan, own, (state) =>
      openQaTask({ ...state, retriever, skipped, substitute }, { ...options, judge }, own),
    );
    return completeRun(run, qaKind, task, options);
  });
}
