import { itemAt } from "../../../core/collections.js";
import { deriveSeed } from "../../../core/hash.js";
import { getOrInsert } from "../../../core/memo.js";
import type { Case } from "../../../core/task.js";
import type { QuestionType } from "../../../question-sets/question-set.js";
import type { DocumentIndex } from "../../../retrieval/document-index.js";
import { inScriptOf } from "../../../text/language-tags.js";
import { type Brief, type Candidate, type Excerpt, placeKey } from "./candidate.js";
import { type Cut, sequelOf } from "./excerpts.js";
import { canBeGuided } from "./guided-prompts.js";
import { identitiesOf } from "./naming.js";
import { drawExcerpts, languageFinder, type Scope } from "./sampling.js";
import { type Attempt, quotaOf } from "./select.js";

/** For summaries, and for a guided model. Otherwise the model gets whole chunks, and cites what it needs. */
const CUTS: Partial<Record<QuestionType, Cut>> = {
  fact: { least: 40, paragraphs: false },
  irrelevant: { least: 120, paragraphs: true },
  summary: { least: 200, paragraphs: true },
};
/** How many passages a question is chosen from, where the documents have enough. A procedure's come with their sequels. */
const OFFERED = { fact: 3, irrelevant: 3, procedure: 2, compared: 3, summary: 1 };

/** The most candidates that are tried for so many questions. */
const mostCandidatesFor = (quota: number) => 6 * quota + 10;
/** So many rejections in a row end the search: of new excerpts, and of those that are tried again. */
const MOST_REJECTIONS = { fresh: 30, again: 8 };
/** Rounds are this small until the model has shown what it can do, for so many candidates at most. */
const PROBE = { round: 4, most: 8 };
/** So many replies show that the model cannot write a language. */
const LANGUAGE_PROBE = 8;
/** A round plans for a share of passes no lower than this, so that a bad start does not use up the candidates. */
const LOWEST_PLANNED_SHARE = 1 / 3;

const countOf = (attempts: readonly Attempt[], outcome: Attempt["outcome"]) =>
  attempts.filter((attempt) => attempt.outcome === outcome).length;

/** The language that the model has shown that it cannot write, if there is one. */
export function unwritableLanguage(attempts: readonly Attempt[]): string | undefined {
  const judged = attempts.filter(({ outcome }) => outcome !== "open");
  // In a language that it does not know, a small model replies in English, or only echoes the text.
  const wrong = judged.filter(
    ({ outcome, candidate }) =>
      outcome === "wrong language" || (outcome === "unreadable reply" && candidate.language !== "en"),
  );
  if (wrong.length < judged.length / 2) return undefined;
  const language = wrong[0]?.candidate.language;
  const written = judged.filter(({ candidate, outcome }) => candidate.language === language && outcome === "accepted");
  return written.length <= wrong.length / LANGUAGE_PROBE ? language : undefined;
}

const unusableIn = (attempts: readonly Attempt[]) =>
  countOf(attempts, "unreadable reply") + countOf(attempts, "cut off");

/** Only the form of its replies counts. A model that turns down its own questions is one whose review is worth having. */
function needsGuidance(attempts: readonly Attempt[]): boolean {
  const judged = attempts.filter(({ candidate, outcome }) => !candidate.guided && outcome !== "open");
  return unusableIn(judged) >= Math.max(PROBE.round - 1, judged.length / 2);
}

function shouldGiveUp(attempts: readonly Attempt[]): boolean {
  const judged = attempts.filter(({ outcome }) => outcome !== "open");
  const sinceAccepted = judged.slice(judged.findLastIndex(({ outcome }) => outcome === "accepted") + 1);
  if (sinceAccepted.length >= MOST_REJECTIONS.fresh) return true;
  if (sinceAccepted.filter(({ candidate }) => candidate.lap > 0).length >= MOST_REJECTIONS.again) return true;
  return sinceAccepted.length === judged.length && judged.length >= LANGUAGE_PROBE && !!unwritableLanguage(judged);
}

/** The used excerpts once more, each with the questions that it has given. Those tried least often go first, in a round of their own. */
function retries(attempts: readonly Attempt[], count: number): Candidate[] {
  const keyOf = ({ excerpts }: Candidate) => String(excerpts.map(placeKey));
  const latest = new Map<string, Candidate>();
  for (const { candidate, outcome, draft } of attempts) {
    const gave = draft && (outcome === "accepted" || outcome === "duplicate" || outcome === "answerable");
    const asked = [...new Set([...candidate.asked, ...(gave ? [draft.question] : [])])];
    // A passage has one summary, and one that is off the topic or has nothing to ask stays so.
    const isSpent = ["off topic", "nothing to ask"].includes(outcome) || (candidate.type === "summary" && gave);
    if (isSpent) latest.delete(keyOf(candidate));
    else latest.set(keyOf(candidate), { ...candidate, lap: candidate.lap + 1, asked });
  }
  const lap = Math.min(...[...latest.values()].map((candidate) => candidate.lap));
  return [...latest.values()].filter((candidate) => candidate.lap === lap).slice(0, count);
}

/** Gives a function that plans the next round from all that came before. An empty round is the end. */
export function roundPlanner(index: DocumentIndex, scope: Scope, brief: Brief, seed: number) {
  const languageOf = languageFinder(index);

  function* draw(type: QuestionType, guided: boolean): Generator<Excerpt[]> {
    const cut = guided || type === "summary" ? CUTS[type] : undefined;
    const perQuestion = Math.floor((scope.chunks?.length ?? index.chunkCount) / quotaOf(brief, type));
    const offered = cut || scope.doubtful ? 1 : Math.max(1, Math.min(OFFERED[type], perQuestion));
    for (const group of drawExcerpts(index, scope, { cut, offered, seed: deriveSeed(seed, type) })) {
      const excerpts = type === "procedure" ? group.flatMap((one) => [one, ...sequelOf(index, one)]) : group;
      yield [...new Map(excerpts.map((one) => [one.start, one])).values()];
    }
  }
  const streams = new Map<string, { excerpts: Generator<Excerpt[]>; drawn: number }>();

  /** A resumed run draws again what it has planned, and passes over it. */
  async function fresh(type: QuestionType, guided: boolean, planned: number, count: number): Promise<Candidate[]> {
    const stream = getOrInsert(streams, `${type} ${guided}`, () => ({ excerpts: draw(type, guided), drawn: 0 }));
    const candidates: Candidate[] = [];
    while (candidates.length < count) {
      const { done, value: drawn } = stream.excerpts.next();
      if (done) break;
      if (stream.drawn++ < planned) continue;
      const sourceLanguage = languageOf(itemAt(drawn, 0));
      const language = brief.language ?? sourceLanguage;
      const excerpts = await Promise.all(
        drawn.map(async (one) => ({ ...one, name: await inScriptOf(language, one.name) })),
      );
      const identities = type === "summary" ? undefined : identitiesOf(index, drawn);
      const { doubtful } = scope;
      candidates.push({ type, excerpts, identities, guided, language, sourceLanguage, doubtful, lap: 0, asked: [] });
    }
    return candidates;
  }

  async function planType(type: QuestionType, attempts: readonly Attempt[]): Promise<Candidate[]> {
    const [quota, accepted] = [quotaOf(brief, type), countOf(attempts, "accepted")];
    if (accepted >= quota || shouldGiveUp(attempts)) return [];
    const guided = canBeGuided(type) && needsGuidance(attempts);
    const alike = attempts.filter(({ candidate }) => !!candidate.guided === guided);
    const passed = countOf(alike, "accepted");
    const share = Math.max(LOWEST_PLANNED_SHARE, (passed + 1) / (alike.length - countOf(alike, "open") + 1));
    const isUnproven = passed <= unusableIn(alike) && attempts.length < PROBE.most;
    const most = isUnproven
      ? Math.min(PROBE.round, PROBE.most - attempts.length)
      : mostCandidatesFor(quota) - attempts.length;
    // A share that rests on a few candidates is not trusted with a large round.
    const missing = quota - accepted;
    const count = Math.min(Math.floor(missing / share), Math.max(missing, alike.length), most);
    if (count <= 0) return [];
    const drawn = await fresh(type, guided, alike.filter(({ candidate }) => candidate.lap === 0).length, count);
    // What is tried again depends on all that came before, so it waits for a resumed run to settle the faults.
    return drawn.length > 0 || countOf(alike, "open") > 0 ? drawn : retries(alike, count);
  }

  return async (attempts: readonly Attempt[]): Promise<Case<Candidate, null>[]> => {
    const cases: Case<Candidate, null>[] = [];
    for (const type of brief.types) {
      const earlier = attempts.filter(({ candidate }) => candidate.type === type);
      for (const [at, input] of (await planType(type, earlier)).entries()) {
        const tags = { type, document: itemAt(input.excerpts, 0).source };
        cases.push({ id: `${type}-${earlier.length + at + 1}`, input, expected: null, tags });
      }
    }
    return cases;
  };
}
