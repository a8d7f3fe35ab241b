// Questions beside their evidence, as a set's file and the runs that ask or write questions show them.

import { groupBy, tally } from "../../core/collections.js";
import { comparableText, counted, someOf } from "../../core/wording.js";
import { transcriptOf } from "../../question-sets/conversation.js";
import type { Evidence, Question } from "../../question-sets/question-set.js";
import { readQuestionSet } from "../../question-sets/read-set.js";
import { quoteFinder } from "../../text/quotes.js";
import { outline } from "../outline.js";
import { block, type CaseView, joined, markedBlock, placeOf } from "./blocks.js";
import type { Source } from "./groups.js";
import type { Block } from "./view.js";

export const referenceBlocks = (answers: readonly string[]): Block[] =>
  [...new Set(answers)].flatMap((answer, index) => block(index === 0 ? "Reference answer" : "Also right", answer));

function optionsBlock(options: readonly string[], rightOption = -1): Block {
  const lines = options.map((option, index) => `${index + 1}. ${option}\n`);
  const start = lines.slice(0, rightOption).join("").length;
  const right = lines[rightOption]?.trimEnd();
  const marks = right ? [{ start, end: start + right.length }] : [];
  return markedBlock("Options", lines.join(""), marks, { note: right && "the right one is marked" });
}

export type Asked = Pick<Question, "question" | "history" | "type" | "answers" | "options" | "rightOption">;

export function questionBlocks({ question, history, type, answers, options, rightOption }: Asked): Block[] {
  const unanswerable = type === "irrelevant" ? "The documents do not answer this." : undefined;
  return [
    ...block("Conversation so far", history && transcriptOf(history)),
    ...block(type === "summary" ? "Text to summarize" : "Question", question),
    ...(options ? [optionsBlock(options, rightOption)] : referenceBlocks(answers)),
    ...block("Unanswerable", unanswerable, { tone: "neutral" }),
  ];
}

/** What looking for a quote in the documents showed. */
const CHECKS = { found: "found in the documents", lost: "not in the documents", unchecked: "not checked" };
type Check = keyof typeof CHECKS;

export function evidenceBlocks(
  { evidence, answers }: Pick<Question, "evidence" | "answers">,
  checkOf?: (piece: Evidence) => Check,
): Block[] {
  return evidence.map((piece) => {
    const { quote, answerSpan, context } = piece;
    const marks = answerSpan ? [answerSpan] : answers.flatMap(quoteFinder(quote));
    const check = checkOf?.(piece);
    const note = joined(placeOf(piece), context?.replaceAll("\n", " · "), check && CHECKS[check]);
    return markedBlock("Evidence", quote, marks, { note, tone: check === "lost" ? "missing" : "good" });
  });
}

export function tagsOf({ type, evidence }: Pick<Question, "type" | "evidence">): CaseView["tags"] {
  // A SQuAD file's paragraphs count under their article.
  const documents = new Set(evidence.map(({ source }) => source.replace(/#\d+$/, "")).filter(Boolean));
  return [["type", type], ...Array.from(documents, (source): [string, string] => ["document", source])];
}

function stateOf({ type, evidence }: Question, checkOf: (piece: Evidence) => Check): string {
  if (type === "irrelevant") return "unanswerable";
  if (type !== "summary" && evidence.some((piece) => !piece.isForeign && checkOf(piece) === "lost")) return "stale";
  // A summary's question is its own evidence.
  return evidence.length > 0 || type === "summary" ? "with evidence" : "no evidence";
}

/** Questions that read the same are told apart by their order. */
function idsByQuestion(questions: readonly Question[]): Map<string, string> {
  const alike = groupBy(questions, ({ question }) => comparableText(question));
  return new Map([...alike].flatMap(([asked, own]) => own.map(({ id }, place) => [`${place} ${asked}`, id])));
}

/** `locate` gives each quote's places in the documents, where those are at hand. */
export async function questionSetSource(
  path: string,
  label: string,
  encoding?: string,
  locate?: (quotes: Evidence[]) => Promise<Map<Evidence, unknown[]>>,
): Promise<Source> {
  const { questions, passages = [], provenance = {} } = await readQuestionSet(path, undefined, encoding);
  const texts = new Map(passages.map(({ hash, text }) => [hash, text]));
  const allQuotes = questions.flatMap(({ evidence }) => evidence);
  const located = await locate?.(allQuotes);
  function checkOf(piece: Evidence): Check {
    if (located) return located.get(piece)?.length ? "found" : "lost";
    return texts.has(piece.hash ?? "") ? "found" : "unchecked";
  }
  const { found = 0, lost = 0, unchecked = 0 } = tally(allQuotes.map(checkOf));
  const cases = questions.map((question): CaseView => {
    const passage = texts.get(question.passage ?? "");
    const quotes = question.evidence.map(({ quote }) => quote);
    const whole = passage === undefined ? [] : [markedBlock("Passage", passage, quotes.flatMap(quoteFinder(passage)))];
    return {
      id: question.id,
      title: question.question,
      tags: tagsOf(question),
      blocks: questionBlocks(question),
      samples: [
        {
          outcome: stateOf(question, checkOf),
          values: [],
          blocks: [
            ...evidenceBlocks(question, checkOf),
            ...whole.map((shown) => ({ ...shown, folded: quotes.length > 0 })),
          ],
        },
      ],
    };
  });
  const countsBy = (tag: string) =>
    Object.entries(tally(cases.flatMap(({ tags }) => tags.flatMap(([name, value]) => (name === tag ? value : [])))));
  const tableBy = (tag: string) => Object.fromEntries(countsBy(tag).map(([name, questions]) => [name, { questions }]));
  const idsIn = (state: string) =>
    questions.filter((question) => stateOf(question, checkOf) === state).map(({ id }) => id);
  const [bare, stale] = [idsIn("no evidence"), idsIn("stale")];
  const warnings = [
    bare.length > 0 && `There is no evidence for ${counted(bare.length, "question")}: ${someOf(bare)}.`,
    stale.length > 0 &&
      `The evidence of ${counted(stale.length, "question")} is not in the documents (stale): ${someOf(stale)}.`,
    unchecked > 0 && `${counted(unchecked, "quote")} could not be checked. Name the documents with --docs.`,
  ].filter((warning) => warning !== false);
  return {
    label,
    asked: idsByQuestion(questions),
    noun: "question",
    review: true,
    cases,
    origins: [path, provenance, questions.map(({ evidence }) => evidence.map(({ source }) => source))],
    figures: {
      title: `${label}, a set of ${counted(questions.length, "question")}`,
      counts: [
        ["questions", questions.length],
        ["with evidence", idsIn("with evidence").length],
        ["unanswerable", idsIn("unanswerable").length],
        ["quotes checked", found + lost],
        ["documents", countsBy("document").length],
      ],
      tables: { "By type": tableBy("type"), "By document": tableBy("document") },
      warnings,
      settings: outline({ file: path, ...provenance }).join("\n"),
      ...{ advice: [], curves: {}, spreads: {}, calls: [], hasGrid: false },
    },
  };
}
