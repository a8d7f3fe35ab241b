import type { Model } from "../core/model.js";
import type { Score, TrialContext } from "../core/task.js";
import { type Span, sentenceSpans } from "../text/sentences.js";
import {
  askedTexts,
  askJudge,
  type JudgedAnswer,
  type JudgeQuestion,
  type JudgeReply,
  numbered,
} from "./judge-call.js";
import { locateQuotes } from "./quoted-words.js";
import { stanceOf } from "./refusal.js";
import { type Rubric, verdictNames } from "./verdict.js";
import { entriesIn, listForm } from "./verdict-list.js";
import { type Judgement, readVerdict } from "./verdict-reading.js";

type Support = "supported" | "unsupported" | "contradicted";

/** Words of an answer, with the judge's finding on them. */
export type JudgedSpan<Verdict extends string = string> = Span & Judgement<Verdict>;

const RUBRIC: Rubric<Support> = {
  task:
    "You check an answer, claim by claim, against the passages that it was written from. List every claim in the " +
    "answer, in order: each fact, figure, step or piece of advice. Copy its words exactly from the answer, in the " +
    "answer's language. Where only a part of a sentence has support, list the other part as a claim of its own.\n" +
    "Leave out what claims nothing: greetings, lead-ins, headings, offers of help, and remarks that the passages " +
    "lack something or that the question cannot be answered.\n" +
    "Use only the passages, and what the user said. Whether the answer is complete does not matter.",
  verdicts: {
    supported:
      "the passages say it or plainly imply it. Rewording, translating, summing up, joining passages and drawing " +
      "an obvious conclusion are fine, as is loose wording that adds no new information",
    unsupported:
      "it adds information that no passage gives, such as a fact, number, name, example, reason, step or " +
      "recommendation, even if that is true or well known",
    contradicted: "a passage says otherwise, or says it of something else",
  },
  synonyms: { "fully supported": "supported", faithful: "supported", "not supported": "unsupported" },
};

function claimsIn(reply: JudgeReply, answer: string): JudgedSpan<Support>[] | undefined {
  const entries = entriesIn(reply, RUBRIC, "words");
  if (!entries) {
    // One verdict on it all says enough if nothing is amiss, or if there is only one sentence that it can be about.
    const whole = /[[{]\s*\{/.test(reply.text)
      ? undefined
      : readVerdict(reply.text, verdictNames(RUBRIC), reply.judged, reply.finished);
    const isOnAll = reply.finished && (reply.text.match(/verdict/gi)?.length ?? 0) <= 1;
    const isEnough = (whole?.verdict === "supported" && isOnAll) || sentenceSpans(answer).length === 1;
    return whole && isEnough ? [{ start: 0, end: answer.length, ...whole }] : undefined;
  }
  const spans = locateQuotes(
    answer,
    entries.map(({ about }) => String(about ?? "")),
  );
  const claims = entries.map(({ verdict, reason }, index) => ({ span: spans[index], verdict, reason }));
  const located = claims.flatMap(({ span, ...judgement }) => (span ? { ...span, ...judgement } : []));
  // Words that are not the answer's earn it nothing, and a charge against it must point at some.
  const strays = claims.filter(({ span }) => !span);
  const isAmiss = strays.some(({ verdict }) => verdict !== "supported") || strays.length > located.length;
  return isAmiss ? undefined : located;
}

/** The share of an answer's claims that the passages support. One that claims nothing has no figure. */
export async function judgeClaims(judge: Model, judged: JudgedAnswer, context: TrialContext): Promise<Score> {
  const { question, passages = [], answer } = judged;
  if (passages.length === 0 || answer === "" || stanceOf(answer, { question }) === "declined") return { values: {} };
  const sentences = sentenceSpans(answer).map(({ start, end }) => answer.slice(start, end));
  const list = listForm(RUBRIC, "claims", "words", sentences);
  const form = `List the claims of the answer. ${list.form}`;
  const asked: JudgeQuestion<JudgedSpan<Support>[]> = {
    ...list,
    form,
    reminder: `${form}\nThe words must be copied from the answer.`,
    // The reply repeats the answer, in which a token is two bytes at the least.
    answerTokens: 300 + Math.ceil(Buffer.byteLength(answer) / 2) + 60 * sentences.length,
    read: (reply) => claimsIn(reply, answer),
  };
  const texts = { passage: numbered(passages), ...askedTexts(judged), answer };
  return scoreSpans("faithfulness", answer, await askJudge(judge, asked, texts, context));
}

/** The share of the `spans` that are supported. The others are kept, to be shown in the answer. */
export function scoreSpans(metric: string, answer: string, spans: readonly JudgedSpan[]): Score {
  if (spans.length === 0) return { values: {} };
  const unsupported = spans
    .filter(({ verdict }) => verdict !== "supported")
    .map((span) => ({ text: answer.slice(span.start, span.end), ...span }));
  const supported = spans.length - unsupported.length;
  return {
    values: { [metric]: supported / spans.length },
    detail: {
      verdict: `${supported} of ${spans.length} supported`,
      reason:
        unsupported.map(({ text, verdict, reason }) => `“${text}”: ${verdict}. ${reason}`.trim()).join("\n") ||
        "The passages support it.",
      checked: spans.length,
      unsupported,
    },
  };
}
