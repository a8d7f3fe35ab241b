import type { Model } from "../core/model.js";
import type { Score, Scorer, TrialContext } from "../core/task.js";
import { findAbstention } from "../scorers/abstention.js";
import { type AnswerPair, type AnswerTools, answerScorers, gradedText } from "../scorers/answer.js";
import { readChoice } from "../scorers/choice.js";
import { judgeFaithfulness } from "../scorers/faithfulness.js";
import { judgeAnswer } from "../scorers/judge.js";
import { declines } from "../scorers/refusal.js";
import type { QaExpected, QaInput } from "./cases.js";
import { recallScorer } from "./recall.js";
import type { QaOutput } from "./system.js";

export type QaScorer = Scorer<QaInput, QaExpected, QaOutput>;
type QaTrial = Parameters<QaScorer["score"]>[0];

/** The share of answerable questions that the system declined. Unlike the others, lower is better. */
export const WRONGLY_REFUSED = "wrongly-refused";

/** Whether text metrics apply. An unanswerable question's reference is a refusal, or an invention. */
export const isGradedEssay = ({ options }: QaInput, { type, answers }: QaExpected): boolean =>
  !options && type !== "irrelevant" && answers.some((answer) => answer.trim() !== "");

function pairOf({ input, expected, output }: QaTrial): AnswerPair | undefined {
  if (!isGradedEssay(input, expected)) return undefined;
  const question = input.summarize ? "Summarize the text. Its main points are asked for." : input.question;
  return { question, answer: output.answer ?? "", references: expected.answers, mismatch: expected.mismatch };
}

function refusalScore({ type }: QaExpected, declined: boolean): Score {
  if (type !== "irrelevant") {
    return { values: { [WRONGLY_REFUSED]: Number(declined) }, label: declined ? "wrongly refused" : undefined };
  }
  return { values: { abstention: Number(declined) }, label: declined ? "rightly declined" : "failed to decline" };
}

function scoreChoice(options: readonly string[], expected: QaExpected, answer: string): Score {
  const choice = readChoice(answer, options);
  const chosen = typeof choice === "number" ? choice : undefined;
  const declined = chosen === undefined ? declines(answer) : chosen === expected.decliningOption;
  const refusal = refusalScore(expected, declined);
  const right = chosen === expected.rightOption;
  // akasha keys an unanswerable question to an answer that its model made up, and choosing that is no merit.
  const keyed = expected.type !== "irrelevant" || expected.decliningOption === expected.rightOption;
  const outcome = typeof choice === "string" ? choice : right ? "right choice" : "wrong choice";
  return {
    values: { ...(keyed && { accuracy: Number(right), "accuracy-floor": 1 / options.length }), ...refusal.values },
    label: refusal.label ?? outcome,
    detail: { choice: chosen === undefined ? choice : chosen + 1, declined },
  };
}

async function scoreStance(trial: QaTrial, { judge }: AnswerTools, context: TrialContext): Promise<Score> {
  const { input, expected, output } = trial;
  const answer = gradedText(output.answer ?? "");
  if (input.options) return scoreChoice(input.options, expected, answer);
  if (output.finish === "refused") return { ...refusalScore(expected, true), detail: { declined: true } };
  const pair = pairOf(trial);
  if (pair?.references.some(declines)) return { values: {} };
  // The verdict is stored already, and an answer with anything right in it is no refusal. That spares most calls.
  const verdict = pair && judge && (await judgeAnswer(judge, { ...pair, answer }, context));
  if (verdict && verdict.values.judge !== 0) return { ...refusalScore(expected, false), detail: { declined: false } };
  const question = pair?.question ?? input.question;
  const { declined, reason } = await findAbstention({ question, answer }, judge, context);
  return { ...refusalScore(expected, declined), detail: { declined, reason } };
}

const faithfulnessScorer = (judge: Model): QaScorer => ({
  name: "faithfulness",
  async score({ input, expected, output }, context) {
    if (!isGradedEssay(input, expected)) return { values: {} };
    const passages = input.summarize ? [input.question] : (output.context ?? []).map(({ text }) => text);
    const question = input.summarize ? undefined : input.question;
    return judgeFaithfulness(judge, { question, passages, answer: gradedText(output.answer ?? "") }, context);
  },
});

/** The scorers of a run that has answers, in the order in which they work on a trial. */
export function qaScorers(tools: AnswerTools & { faithfulness: boolean }, further: readonly QaScorer[]): QaScorer[] {
  const stance: QaScorer = { name: "stance", score: (trial, context) => scoreStance(trial, tools, context) };
  const faithfulness = tools.judge && tools.faithfulness ? [faithfulnessScorer(tools.judge)] : [];
  return [recallScorer, ...answerScorers(tools, pairOf, [stance, ...faithfulness, ...further])];
}
