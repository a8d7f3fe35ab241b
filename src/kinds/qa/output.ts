import type { Message, ModelReply } from "../../core/model.js";
import type { Place } from "../../documents/document.js";
import type { Location } from "../../question-sets/locate.js";

/** A passage as a run keeps it. Ten whole passages a question would make the run many times larger than its corpus. */
export interface Retrieved extends Location, Place {
  source: string;
  score: number;
  opening: string;
}

/** A passage that an answer was written from. Of the user's own system, only the text is known. */
export interface ContextPassage extends Partial<Location>, Place {
  text: string;
  source?: string;
}

/** The answers that `--diagnose` asks for. */
export interface Probes {
  withoutDocuments: string;
  withEvidence: string;
}

export interface QaOutput {
  /** What the built-in search ranked first. */
  passages?: Retrieved[];
  /** Absent where only retrieval is measured. */
  answer?: string;
  finish?: ModelReply["finish"];
  context?: ContextPassage[];
  /** The user's system gave an empty list of passages, which is not the same as giving no list. */
  foundNothing?: true;
  /** Of the user's system. A model's is with its call. */
  latencyMs?: number;
  /** Of a reply that was streamed. */
  firstTokenMs?: number;
  hasEndMark?: boolean;
  /** From an earlier run, when its answers are scored again. */
  probes?: Probes;
}

export const showsPassages = ({ passages, context = [], foundNothing }: QaOutput): boolean =>
  passages !== undefined || context.length > 0 || foundNothing === true;

export type SystemReply = string | { answer: string; passages?: readonly (string | { text: string })[] };

/** The user's own system. A single choice's `question` ends in its numbered options. `history` is the conversation before it. */
export type SystemFunction = (
  question: string,
  details: { history: Message[]; options?: readonly string[]; signal: AbortSignal },
) => SystemReply | Promise<SystemReply>;

/** Where LangChain, LlamaIndex, Haystack and their like put a passage's text. */
const TEXT_FIELDS = [
  "text",
  "content",
  "page_content",
  "pageContent",
  "passage",
  "chunk",
  "snippet",
  "quote",
  "content_with_weight",
];

/** Passages as users' systems give them. Nothing if one of them is no text and holds none. */
function contextOf(passages: unknown): ContextPassage[] | undefined {
  const texts = [passages ?? []]
    .flat(2)
    .map((passage) =>
      typeof passage === "string"
        ? passage
        : TEXT_FIELDS.map((field) => Object(passage)[field]).find((text) => typeof text === "string"),
    );
  if (texts.includes(undefined)) return undefined;
  // A blank one keeps its place, since an answer cites passages by their numbers.
  return texts.some((text) => text?.trim()) ? texts.map((text = "") => ({ text })) : [];
}

/** The part of an output that a user's system's passages make. Nothing where `contextOf` cannot read them. */
export function passagesGiven(passages: unknown): Pick<QaOutput, "context" | "foundNothing"> | undefined {
  const context = contextOf(passages);
  return context && { context, ...(Array.isArray(passages) && context.length === 0 && { foundNothing: true }) };
}

export const answerTextOf = (answer: unknown): string | undefined =>
  ["string", "number", "boolean"].includes(typeof answer) ? String(answer) : undefined;
