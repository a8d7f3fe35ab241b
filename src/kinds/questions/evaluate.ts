import { usageError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import type { Summary } from "../../core/summary.js";
import type { Case } from "../../core/task.js";
import type { Question } from "../../question-sets/question-set.js";
import { akashaAnswer, checkSetName } from "../../question-sets/save-set.js";
import { checkBounds } from "../../report/gate.js";
import { BudgetSpent } from "../../run/budget.js";
import { Ledger } from "../../run/ledger.js";
import { type Control, fillRun } from "../../run/loop.js";
import { concludeRun, type Own, withResources } from "../../runner/complete.js";
import { dryRun } from "../../runner/dry-run.js";
import { checkModelOptions, type ModelOptions, type StoredModel } from "../../runner/model-options.js";
import { checkRunOptions } from "../../runner/run-options.js";
import { openMainModel } from "../../runner/start.js";
import { createRun } from "../../store/catalog.js";
import type { Run } from "../../store/run.js";
import { checkRetrievalOptions } from "../corpus/open-index.js";
import {
  type CorpusOptions,
  checkSparesDocuments,
  corpusDigestOf,
  embeddingCaveat,
  indexSettingsOf,
  openRetriever,
  type Retriever,
  reopenRetriever,
} from "../corpus/retriever.js";
import { asSpentBudget, meteredRetriever } from "../corpus/spending.js";
import type { ResumeOptions, RunKind } from "../kind.js";
import type { QuestionsOptions } from "./options.js";
import { save } from "./save.js";
import { briefOf, searchFor } from "./settings.js";
import { attemptsIn, candidateRows, describeQuestions, type QuestionsShape } from "./summary.js";
import type { Brief, Candidate } from "./write/candidate.js";
import { roundPlanner } from "./write/rounds.js";
import { type Scope, WHOLE_CORPUS } from "./write/sampling.js";
import { questionsOf } from "./write/select.js";
import { writingTask } from "./write/task.js";
import { topicScope, uncoveredTopic } from "./write/topic.js";

export interface WrittenQuestions {
  /** Its `shortfall` says why there are fewer questions than were asked for. */
  summary: Summary;
  questions: Question[];
  /** The file's `answer` list: text, or the numbered options and then the right one's number. */
  answers: (string | string[])[];
  /** Absent where no question passed, since an empty set is never saved. */
  path?: string;
}

const USUAL_SHARE_PASSED = 0.8;

async function scopeOf({ index, search }: Retriever, { topic, n, types }: Brief): Promise<Scope> {
  if (topic !== undefined || types.includes("irrelevant")) await index.prepare(search);
  return topic === undefined ? WHOLE_CORPUS : topicScope(index, topic, n, search);
}

interface Tools extends Control {
  model: Model;
  retriever: Retriever;
  scope: Scope;
}

/** The budget may run out on the embeddings that finding the scope takes. */
type OpenedTools = Omit<Tools, "scope"> & { scope: Scope | BudgetSpent };

async function openTools(
  settings: Brief & { model?: StoredModel },
  { retriever: unmetered, ledger }: { retriever: Retriever; ledger: Ledger },
  options: ModelOptions & Control & { dryRun?: boolean },
  own: Own,
): Promise<OpenedTools & { stored: StoredModel }> {
  const retriever = own(meteredRetriever(unmetered, ledger, options.dryRun));
  const scope = await scopeOf(retriever, settings).catch(asSpentBudget);
  const { model, stored } = await openMainModel(settings.model, options);
  return { model: own(model), stored, retriever, scope, observer: options.observer, signal: options.signal };
}

function writerOf({ header: { settings, seed } }: Run<QuestionsShape>, { model, retriever, scope }: Tools) {
  const { index, search } = retriever;
  return {
    task: writingTask({ brief: settings, model, settings: settings.model, index, search }),
    plan: roundPlanner(index, scope, settings, seed),
  };
}

const addRound = (run: Run<QuestionsShape>, cases: Case<Candidate, null>[]) =>
  run.add(
    cases,
    cases.map(({ id }) => ({ caseId: id, sample: 0 })),
  );

/** The first round stands for them all. */
async function forecast(run: Run<QuestionsShape>, tools: Tools): Promise<WrittenQuestions> {
  const { task, plan } = writerOf(run, tools);
  const { settings } = run.header;
  addRound(run, await plan([]));
  const scale = settings.n / USUAL_SHARE_PASSED / Math.max(1, run.trials.length);
  const caveats = [
    `It takes ${100 * USUAL_SHARE_PASSED}% of the candidates to pass the checks. A small model needs two or three times as many.`,
    ...embeddingCaveat(settings),
  ];
  const summary = await dryRun(run, task, { title: describeQuestions(run).title, scale, caveats }, tools);
  return { summary, questions: [], answers: [] };
}

/** Plans and fills one round after another. Gives the error that stopped it early, if one did. */
async function writeRounds(run: Run<QuestionsShape>, tools: Tools): Promise<unknown> {
  const { task, plan } = writerOf(run, tools);
  const scoredCount = () => run.trials.filter(({ scored }) => scored).length;
  for (;;) {
    const before = scoredCount();
    const stoppedBy = before < run.trials.length ? await fillRun(run, task, tools) : undefined;
    // A round of nothing but faults says nothing of the model, and another would only add to them.
    if (stoppedBy !== undefined || (before < run.trials.length && scoredCount() === before)) return stoppedBy;
    const cases = await plan(attemptsIn(run));
    if (cases.length === 0) return void run.updateHeader({ facts: { ...run.header.facts, ended: true } });
    addRound(run, cases);
  }
}

async function finish(run: Run<QuestionsShape>, { scope, ...tools }: OpenedTools): Promise<WrittenQuestions> {
  const stoppedBy = scope instanceof BudgetSpent ? scope : await writeRounds(run, { ...tools, scope });
  const { settings, seed, facts } = run.header;
  const attempts = attemptsIn(run);
  const questions = questionsOf(settings, attempts, seed);
  for (const piece of questions.flatMap(({ evidence }) => evidence))
    piece.source = facts.sources[piece.hash ?? ""] ?? piece.source;
  const path = questions.length > 0 ? await save(run, questions) : undefined;
  const summary = await concludeRun(run, questionsKind, stoppedBy);
  if (settings.topic && attempts.length > 0 && attempts.every(({ outcome }) => outcome === "off topic")) {
    throw uncoveredTopic(settings.topic);
  }
  return { summary, questions, answers: questions.map(akashaAnswer), path };
}

/** Has a model write questions on documents, checks each, and saves those that pass, as `fairmark questions` does. */
export function writeQuestions(options: QuestionsOptions): Promise<WrittenQuestions> {
  return withResources(async (own) => {
    const { docs, model: source } = options;
    const brief = briefOf(options);
    checkModelOptions(options);
    checkRetrievalOptions(options);
    if (docs === undefined) throw usageError("No documents were named. Give a file, a folder or a URL.");
    if (source === undefined) throw usageError("Name the model that writes the questions with --model.");
    if (options.out !== undefined) checkSetName(options.out);
    const { out: set, ...shared } = await checkRunOptions(options);
    checkBounds(shared.bounds ?? {}, { accepted: {}, overlap: { lowerIsBetter: true } });

    const retriever = own(await openRetriever({}, "", { ...options, search: searchFor(options) }));
    const { documents } = retriever.index;
    await checkSparesDocuments(set, retriever.index);
    const ledger = new Ledger(shared.budget);
    const { stored, ...tools } = await openTools(brief, { retriever, ledger }, options, own);

    const settings = { ...brief, ...indexSettingsOf(retriever, options), model: stored, set };
    const sources = Object.fromEntries(documents.map(({ hash, source }) => [hash, source]));
    const facts = { corpusDigest: corpusDigestOf(retriever.index), sources };
    const run = own(
      createRun<QuestionsShape>({ ...shared, kind: "questions", settings, facts, cases: [], trials: [] }),
    );
    ledger.keepIn(run);
    const { scope } = tools;
    return shared.dry && !(scope instanceof BudgetSpent) ? forecast(run, { ...tools, scope }) : finish(run, tools);
  });
}

export const questionsKind: RunKind<QuestionsShape> = {
  describe: describeQuestions,
  rows: candidateRows,
  present: async (run) => (await import("./presenter.js")).candidatePresenter(run),
  product: ["set", "path", "kept", "written"],
  resumeTakes: ["docs"],
  resume: (run, options: ResumeOptions & CorpusOptions) =>
    withResources(async (own) => {
      // For this kind of run `out` names the set, not a file of rows.
      const settings = { ...run.header.settings, set: run.header.out ?? run.header.settings.set };
      run.updateHeader({ out: undefined });
      if (settings.set) checkSetName(settings.set);
      const retriever = own(await reopenRetriever({ ...settings, set: "" }, run.header.facts, options));
      await checkSparesDocuments(settings.set, retriever.index);
      run.updateHeader({ settings });
      const tools = await openTools(settings, { retriever, ledger: Ledger.of(run) }, options, own);
      return (await finish(run, tools)).summary;
    }),
};
