import type { Message } from "../core/model.js";
import type { Document, Place, Span } from "../documents/document.js";

/** Raise it when an older fairmark would misread a new file, and add a fixture in test/fixtures/question-sets. */
export const SET_FORMAT = 1;

export type QuestionType = "fact" | "procedure" | "summary" | "irrelevant" | "compared";
export type QuestionStyle = "essay" | "single_choice";

/**
 * The proof of an answer. `source` and `quote` are enough. The hash and the offsets tell which occurrence is meant
 * while the document is unchanged. It never names a chunk, so a set outlives a change of chunk size.
 */
export interface Evidence extends Place, Partial<Span> {
  source: string;
  quote: string;
  /** The document's name, the section's heading and the table's header, which a reader of the quote needs. */
  context?: string;
  /** Of the document. */
  hash?: string;
  /** Where the answer itself stands in `quote`. */
  answerSpan?: Span;
  /** It is a passage as another tool cut it, so the documents need not have it letter for letter. */
  isForeign?: boolean;
}

/** What a system once answered. */
export interface RecordedReply {
  answer: string;
  /** As the file has them. */
  passages?: unknown;
  /** The file and the row, for errors. */
  where: string;
}

export interface Question {
  /** Unique in its set. */
  id: string;
  question: string;
  /** The conversation that led to it. Never empty. */
  history?: Message[];
  /** Each is right. For a single choice it is the right option's text. An unanswerable or a logged question may have none. */
  answers: string[];
  /** One that the documents cannot answer is `irrelevant`. */
  type: QuestionType;
  style: QuestionStyle;
  /** Of a single choice, without their numbers. */
  options?: string[];
  /** An index into `options`. */
  rightOption?: number;
  /** The answer needs all of these. */
  evidence: Evidence[];
  /** The passage that it was asked of, where the set says so. */
  passage?: string;
  /** Where the set was read for its own answers. */
  recorded?: RecordedReply;
}

export interface QuestionSet {
  questions: Question[];
  /** The corpus of a set that brings its own. Each of these is one passage. */
  passages?: Document[];
  /** Its references and a system's answers stand apart, or it has only the latter. */
  hasResponses?: boolean;
  /** How it was written: the model, the seed, the topic. */
  provenance?: Record<string, unknown>;
}
