import { usageError } from "../../core/errors.js";
import { withHalting } from "../../models/halting.js";
import type { TaskOf } from "../../run/loop.js";
import { noCalls, type Own } from "../../runner/complete.js";
import type { ModelOptions } from "../../runner/model-options.js";
import { openMainModel, type RunState } from "../../runner/start.js";
import { standInVerdict } from "../../scorers/judge-call.js";
import { openAnswerTools } from "../answers/tools.js";
import { indexSettingsOf, type Retriever, reopenRetriever } from "../corpus/retriever.js";
import { asSpentBudget, meteredRetriever } from "../corpus/spending.js";
import type { ResumeOptions } from "../kind.js";
import { answererFor } from "./answering.js";
import type { QaExpected, QaInput } from "./cases.js";
import { diagnosisScorer } from "./diagnosis.js";
import { recallScorer, whyLeftOut } from "./recall.js";
import { qaScorers } from "./scorers.js";
import { referencesOf } from "./settings.js";
import type { QaShape } from "./shape.js";
import { callsUserSystem, USER_SYSTEMS } from "./systems/all.js";
import { modelSystem, searchSystem } from "./systems/built-in.js";
import type { System, SystemSettings } from "./systems/system.js";

export interface QaState extends RunState<QaShape> {
  /** A new run has opened it already, to find its evidence. */
  retriever?: Retriever;
  /** The questions that `--limit` left out, whose rows in a file of answers are not unknown ones. */
  skipped?: readonly QaInput[];
  /** Takes the place of the system under test, which is then not opened. */
  substitute?: System;
}

export type QaTaskOptions = ResumeOptions & ModelOptions & { dryRun?: boolean };

/** Whether the diagnosis has yet to put a question to the model. */
export function needsProbes({ settings, cases, trials, substitute }: Omit<QaState, "ledger">): boolean {
  if (!settings.scoring?.diagnose) return false;
  const diagnosed = new Set(cases.filter(({ expected }) => !whyLeftOut(expected)).map(({ id }) => id));
  return trials.some(
    ({ caseId, output, scores }) =>
      diagnosed.has(caseId) && !scores?.diagnosis && (output ? !output.probes : !substitute),
  );
}

/** Embeds the documents as far as the budget goes. If it runs out, the first search stops the run, which can be resumed. */
async function readyRetriever({ settings, facts, ledger, retriever }: QaState, options: QaTaskOptions, own: Own) {
  const opened = retriever ?? own(await reopenRetriever(settings, facts, options));
  const metered = own(meteredRetriever(opened, ledger, options.dryRun));
  await metered.index.prepare(metered.search).catch(asSpentBudget);
  // Only now is it known at which address a new run's embeddings are made.
  if (retriever) Object.assign(settings, indexSettingsOf(retriever, options));
  return metered;
}

async function openUserSystem(settings: SystemSettings, state: QaState, given: QaTaskOptions): Promise<System> {
  const kind = USER_SYSTEMS[settings.kind];
  if (!kind) throw usageError(`This fairmark knows no system of the kind "${settings.kind}". Upgrade fairmark.`);
  return (await kind.load()).openSystem({
    settings,
    given,
    concurrency: given.concurrency ?? settings.concurrency,
    cases: state.cases,
    inputs: [...state.cases.map(({ input }) => input), ...(state.skipped ?? [])],
    meter: state.ledger,
    hasReplied: state.trials.some(({ output }) => output !== undefined),
    marksEnds: state.trials.some(({ output }) => output?.hasEndMark),
  });
}

/** Models answer in a sentence that takes up the question. */
function standInAnswer({ question, options, summarize }: QaInput, { answers, rightOption = 0 }: QaExpected): string {
  const [answer = ""] = answers;
  if (options) return String(rightOption + 1);
  return summarize ? answer : `${question} ${answer}`;
}

/** `solve` is absent for a system that must not be called, which is taken to give the evidence as its passages. */
function dryRunOf({ solve, scorers }: Pick<TaskOf<QaShape>, "solve" | "scorers">): TaskOf<QaShape>["rehearse"] {
  return async ({ input, expected, output: stored }, replying) => {
    const answer = standInAnswer(input, expected);
    const context = replying((request) => standInVerdict(request) ?? answer);
    const passages = expected.evidence.map(({ quote }) => ({ text: quote }));
    const output = (await solve?.(input, context)) ?? stored ?? { answer, context: passages };
    for (const scorer of scorers) await scorer.score({ input, expected, output }, context);
  };
}

/** Opens only what the trials still need, so that a system which has given all its answers may be gone. */
export async function openQaTask(
  state: QaState,
  options: QaTaskOptions,
  own: Own,
): Promise<{ task: TaskOf<QaShape> } & Partial<Pick<QaShape, "settings" | "facts">>> {
  const { settings, facts, cases, trials, substitute } = state;
  const { system: tested, scoring } = settings;
  if (!tested || !scoring) {
    const { solve, concurrency } =
      substitute ?? searchSystem(await readyRetriever(state, options, own), options.concurrency);
    const stages = { solve: "Searching" };
    return { task: { solve, scorers: [recallScorer], rehearse: noCalls, concurrency: { solve: concurrency }, stages } };
  }

  const mustAnswer = !substitute && trials.some(({ output }) => output === undefined);
  const modelAnswers = mustAnswer && tested.kind === "model";
  let system = mustAnswer && !modelAnswers ? own(await openUserSystem(tested, state, options)) : substitute;

  const asksModel = modelAnswers || needsProbes(state);
  const main = asksModel || scoring.modelJudges ? await openMainModel(tested.model, options) : undefined;
  const model = main && own(withHalting(main.model));
  const questions = cases.map(({ input }) => input.question);
  const answerer = model && answererFor(model, main.stored, questions);
  if (asksModel) answerer?.checkFit(cases);

  const given = { ...options, openJudge: scoring.modelJudges ? model : undefined, defers: true };
  const tools = own(await openAnswerTools(scoring, referencesOf(cases), given, facts));
  if (modelAnswers && answerer) {
    const retriever = facts.corpusDigest ? await readyRetriever(state, options, own) : undefined;
    system = modelSystem(answerer, retriever, tested.passages);
  }

  const diagnosis = scoring.diagnose ? [diagnosisScorer(answerer, tools.judge)] : [];
  const probesAtOnce = scoring.diagnose ? (answerer?.concurrency ?? 1) : 0;
  const scorers = qaScorers(tools, diagnosis);
  return {
    settings: { ...settings, system: { ...tested, model: main?.stored ?? tested.model, ...system?.settings } },
    facts: { ...facts, ...tools.facts, unusedRows: system?.unusedRows ?? facts.unusedRows },
    task: {
      solve: system?.solve,
      audit: system?.audit,
      scorers,
      rehearse: dryRunOf({ solve: substitute || callsUserSystem(tested) ? undefined : system?.solve, scorers }),
      concurrency: { solve: system?.concurrency, score: tools.concurrency + probesAtOnce },
      stages: { solve: "Answering" },
    },
  };
}
