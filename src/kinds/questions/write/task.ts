import { itemAt } from "../../../core/collections.js";
import { usageError } from "../../../core/errors.js";
import { type Message, type Model, type ModelReply, type ModelRequest, promptTokens } from "../../../core/model.js";
import type { DryRunTrial, Score, Task, TrialContext } from "../../../core/task.js";
import type { DocumentIndex } from "../../../retrieval/document-index.js";
import type { RetrievalOptions } from "../../../retrieval/settings.js";
import {
  type Brief,
  type Candidate,
  type Draft,
  type Rejection,
  type Written,
  withoutOpenings,
  wrongNeeded,
} from "./candidate.js";
import { lengthIsAClue, usableWrong } from "./choices.js";
import { counterpartsOf, neighboursOf } from "./counterparts.js";
import { draftFrom, firstSideFrom } from "./draft.js";
import { linesOf, spanning } from "./excerpts.js";
import { identitiesOf } from "./naming.js";
import { type Prompt, topicPrompt } from "./prompts.js";
import { saysYes, textOf } from "./reply.js";
import { review } from "./review.js";
import { brokenRule } from "./rules.js";
import { type Checker, confirmsAnswer, isUnanswerable, rightOptions } from "./verify.js";
import { firstSidePrompt, writingPrompt } from "./writing-prompts.js";

export interface Writer {
  brief: Brief;
  model: Model;
  /** The user's. All but the limits on tokens apply to writing only, not to the checks. */
  settings: Pick<ModelRequest, "temperature" | "topP" | "maxOutputTokens"> & {
    maxInputTokens?: number;
    systemPrompt?: string;
  };
  index: DocumentIndex;
  search: RetrievalOptions["search"];
}

export const CHECKS = "checks";
/** An excerpt that is tried again would give the same reply at 0. */
const RETRY_TEMPERATURE = 0.7;
/** As in akasha. It bounds how many passages are read in one call. */
const USUAL_INPUT_TOKENS = 3000;

function messagesOf({ instructions, examples, request }: Prompt, systemPrompt?: string): Message[] {
  return [
    { role: "system", content: [systemPrompt, instructions].filter(Boolean).join("\n\n") },
    ...examples.flatMap(([asked, reply]): Message[] => [
      { role: "user", content: asked },
      { role: "assistant", content: reply },
    ]),
    { role: "user", content: request },
  ];
}

const roomFor = ({ model, settings }: Writer, { answerTokens }: Prompt) =>
  Math.min(settings.maxInputTokens ?? Infinity, (model.contextTokens ?? Infinity) - answerTokens);

/** The prompt, with as many of its examples as there is room for. */
function requestFor(writer: Writer, prompt: Prompt, systemPrompt?: string): ModelRequest {
  const { model, settings } = writer;
  for (let count = prompt.examples.length; ; count--) {
    const messages = messagesOf({ ...prompt, examples: prompt.examples.slice(0, count) }, systemPrompt);
    const tokens = promptTokens(model, messages);
    if (tokens > roomFor(writer, prompt) && count > 0) continue;
    if (tokens > (settings.maxInputTokens ?? Infinity)) {
      throw usageError(
        `A prompt needs ${tokens} tokens, and --max-input-tokens is ${settings.maxInputTokens}. Raise it, or lower --chunk-size.`,
      );
    }
    return {
      prompt: messages,
      answerTokens: prompt.answerTokens,
      maxOutputTokens: settings.maxOutputTokens,
      cacheable: true,
    };
  }
}

const askToCheck = (writer: Writer, prompt: Prompt, context: TrialContext) =>
  context.ask(writer.model, { ...requestFor(writer, prompt), temperature: 0 });

/** A yes, a no or an answer counts even where its end was cut off. */
const checkTextOf = (reply: ModelReply) => textOf({ ...reply, finish: "stop" });

const fits = (writer: Writer, prompt: Prompt, systemPrompt?: string) =>
  promptTokens(writer.model, messagesOf(prompt, systemPrompt)) <=
  Math.min(roomFor(writer, prompt), writer.settings.maxInputTokens ?? USUAL_INPUT_TOKENS);

const checkerOf = (writer: Writer, context: TrialContext): Checker => ({
  ask: async (prompt) => checkTextOf(await askToCheck(writer, prompt, context)),
  fits: (prompt) => fits(writer, prompt),
});

/** The candidate with ever less to read: fewer excerpts, then no openings, then shorter excerpts. */
function* abridged(candidate: Candidate, fewest: number): Generator<Candidate> {
  let { excerpts } = candidate;
  for (; excerpts.length > fewest; excerpts = excerpts.slice(0, -1)) yield { ...candidate, excerpts };
  yield { ...candidate, excerpts };
  if (candidate.guided || candidate.type === "summary") return;
  for (const share of [1, 1 / 2, 1 / 4]) {
    const shorter = excerpts.map((one) =>
      spanning(
        one,
        linesOf(one).filter((_, at, { length }) => at < share * length),
      ),
    );
    yield { ...withoutOpenings(candidate), excerpts: shorter };
  }
}

/** Asks with the user's settings, on as much of the candidate as there is room for. */
async function askToWrite(
  writer: Writer,
  candidate: Candidate,
  context: TrialContext,
  promptOf: (shown: Candidate) => Prompt,
  fewest = 1,
): Promise<[reply: ModelReply, shown: Candidate]> {
  const { model, settings } = writer;
  let shown = candidate;
  for (shown of abridged(candidate, fewest)) if (fits(writer, promptOf(shown), settings.systemPrompt)) break;
  const request = requestFor(writer, promptOf(shown), settings.systemPrompt);
  const temperature = settings.temperature || (candidate.lap > 0 ? RETRY_TEMPERATURE : 0);
  const sampling = { temperature, topP: settings.topP, seed: temperature > 0 ? context.seed : undefined };
  return [await context.ask(model, { ...request, ...sampling }), shown];
}

async function writeComparison(writer: Writer, candidate: Candidate, context: TrialContext): Promise<Written> {
  const { brief, index } = writer;
  const neighbours = neighboursOf(index, candidate);
  const first = firstSideFrom(
    ...(await askToWrite(writer, candidate, context, (shown) => firstSidePrompt(brief, shown, neighbours))),
  );
  if ("rejection" in first) return first;
  const excerpts = [first.side, ...(await counterpartsOf(index, first.side, first.keywords))];
  if (excerpts.length < 2) return { rejection: "nothing to ask" };
  const found = { excerpts, identities: identitiesOf(index, excerpts) };
  const written = draftFrom(
    ...(await askToWrite(writer, { ...candidate, ...found }, context, (shown) => writingPrompt(brief, shown), 2)),
  );
  return "rejection" in written ? written : { ...written, found };
}

async function write(writer: Writer, candidate: Candidate, context: TrialContext): Promise<Written> {
  const { brief } = writer;
  if (candidate.doubtful && brief.topic) {
    const reply = await askToCheck(writer, topicPrompt(candidate.excerpts, brief.topic), context);
    if (reply.finish === "filtered") return { rejection: "filtered" };
    if (!saysYes(checkTextOf(reply))) return { rejection: "off topic" };
  }
  if (candidate.type === "compared") return writeComparison(writer, candidate, context);
  return draftFrom(...(await askToWrite(writer, candidate, context, (shown) => writingPrompt(brief, shown))));
}

/** The model's own check of a draft. */
async function faultOf(writer: Writer, checker: Checker, draft: Draft, candidate: Candidate) {
  const { type, guided } = candidate;
  if (type === "irrelevant" && !(await isUnanswerable(checker, draft, writer))) return "answerable";
  if (!guided && type !== "summary") return review(checker, draft, candidate, writer.brief.topic);
  return type === "irrelevant" || (await confirmsAnswer(checker, draft, candidate))
    ? undefined
    : "answer not confirmed";
}

/** Why the draft is no good, or else the wrong options that it may use. The checks that cost nothing come first. */
async function check(
  writer: Writer,
  draft: Draft,
  candidate: Candidate,
  context: TrialContext,
): Promise<Rejection | string[]> {
  const broken = brokenRule(draft, candidate, writer.brief.topic);
  if (broken) return broken;
  const needed = wrongNeeded(writer.brief, candidate.type);
  const wrong = needed > 0 ? usableWrong(draft, candidate) : [];
  if (wrong.length < needed) return "too few options";
  const hasKey = candidate.type !== "irrelevant";
  if (hasKey && lengthIsAClue(draft.answer, wrong)) return "length is a clue";
  const checker = checkerOf(writer, context);
  const fault = await faultOf(writer, checker, draft, candidate);
  if (fault) return fault;
  if (needed === 0 || !hasKey) return wrong;
  const right = await rightOptions(checker, draft, wrong, context.seed);
  if (!right.has(draft.answer)) return "answer not confirmed";
  const surelyWrong = wrong.filter((option) => !right.has(option));
  if (surelyWrong.length < needed) return "several right options";
  return lengthIsAClue(draft.answer, surelyWrong) ? "length is a clue" : surelyWrong;
}

const STAND_IN_CHARACTERS = { fact: 50, irrelevant: 30, procedure: 300, compared: 150, summary: 400, evidence: 300 };

/** The calls for a candidate that passes. Its stand-in question and answers are cut from the excerpt, at usual lengths. */
async function rehearse(writer: Writer, candidate: Candidate, replying: Parameters<DryRunTrial>[1]): Promise<void> {
  const { type, excerpts } = candidate;
  const { text } = itemAt(excerpts, 0);
  const [question, answer] = [text.slice(0, 80), text.slice(0, STAND_IN_CHARACTERS[type])];
  const wrong = Array.from({ length: wrongNeeded(writer.brief, type) }, (_, index) => `${answer} ${index}`);
  const cited = excerpts.slice(0, type === "compared" ? 2 : 1);
  const evidence = cited.map((one) => ({ ...one, text: one.text.slice(0, STAND_IN_CHARACTERS.evidence) }));
  const draft = { question, answer, wrong, keywords: "", evidence: type === "summary" ? cited : evidence };
  const checkerSaying = (reply: string) =>
    checkerOf(
      writer,
      replying(() => reply),
    );
  const written = ["Lines: 1-2", `Question: ${question}`, ...[answer, ...wrong].map((line) => `Answer: ${line}`)];
  if (type === "compared") written.push(`Keywords: ${answer}`);
  if (candidate.doubtful && writer.brief.topic)
    await checkerSaying("Yes").ask(topicPrompt(excerpts, writer.brief.topic));
  await write(
    writer,
    { ...candidate, doubtful: false },
    replying(() => written.join("\n")),
  );
  await faultOf(writer, checkerSaying(type === "irrelevant" ? "NONE" : `Yes: ${answer}`), draft, candidate);
  if (wrong.length > 0 && type !== "irrelevant") await rightOptions(checkerSaying("1"), draft, wrong, 0);
}

/** Solving a candidate is writing its question, and scoring it is checking that. */
export function writingTask(writer: Writer): Task<Candidate, null, Written> {
  const { concurrency } = writer.model;
  return {
    solve: (candidate, context) => write(writer, candidate, context),
    scorers: [
      {
        name: CHECKS,
        async score({ input, output }, context): Promise<Score> {
          const result =
            "rejection" in output
              ? output.rejection
              : await check(writer, output.draft, { ...input, ...output.found }, context);
          if (typeof result === "string") return { values: { passed: 0 }, label: result };
          return { values: { passed: 1 }, label: "passed", detail: { wrong: result } };
        },
      },
    ],
    rehearse: ({ input }, replying) => rehearse(writer, input, replying),
    concurrency: { solve: concurrency, score: concurrency },
    stages: { solve: "Writing candidates", score: "Checking candidates" },
  };
}
