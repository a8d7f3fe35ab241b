// What each service's events mean, and how their texts make one answer.

import { isObject } from "../../../files/json.js";
import { answerTextOf } from "../output.js";
import { ANSWER_PATHS, textAt, workflowOutput } from "./reply.js";
import { valueAt } from "./reply-paths.js";

export interface Meaning {
  text?: string;
  /** `piece` follows the earlier texts and `whole` replaces them. Absent where the format does not say. */
  is?: "piece" | "whole";
  /** It is many tokens, so it does not repeat the one before by chance. */
  isPhrase?: boolean;
  /** The answer is complete. Absent where the format is not known to mark that. */
  ends?: boolean;
}

type Event = Record<string, unknown>;

/** RAGFlow marks where reasoning begins and ends with events that have no text. */
function reasoningMark(event: unknown): string | undefined {
  if (valueAt(event, "data.start_to_think") === true) return "<think>";
  return valueAt(event, "data.end_to_think") === true ? "</think>" : undefined;
}

function openAi(event: Event): Meaning | undefined {
  if (!Array.isArray(event.choices)) return undefined;
  const ends = Boolean(valueAt(event, "choices.0.finish_reason"));
  // RAGFlow adds its citations in `final_content`.
  const whole = textAt(event, ["choices.0.delta.final_content"]);
  if (whole) return { text: whole, is: "whole", ends };
  return { text: textAt(event, ["choices.0.delta.content", "choices.0.text"]), is: "piece", ends };
}

/** OpenAI's Responses API, and Anthropic's. */
function typedDeltas({ type, delta }: Event): Meaning | undefined {
  if (!/^(?:response\.|content_block_|message_stop$)/.test(String(type))) return undefined;
  const text = answerTextOf(type === "response.output_text.delta" ? delta : valueAt(delta, "text"));
  return { text, is: "piece", ends: /^(?:response\.(?:in)?completed?|message_stop)$/.test(String(type)) };
}

/** RAGFlow's agents send Dify's events, with the text one level down. They may have several messages, and end in `[DONE]`. */
function dify(event: Event): Meaning | undefined {
  const name = String(event.event);
  if (name === "message_replace") return { text: textAt(event, ["answer"]), is: "whole", ends: false };
  if (name === "message_end") return { ends: !("session_id" in event) };
  // In a chat, the passages are yet to come.
  const isChat = "message_id" in event || "conversation_id" in event;
  if (name === "workflow_finished")
    return { text: isChat ? undefined : workflowOutput(event), is: "whole", ends: !isChat };
  if (/^(?:workflow|node|tts|iteration|loop)_|^agent_(?:thought|log)$/.test(name)) return { is: "piece", ends: false };
  const text = /^(?:message|agent_message|text_chunk)$/.test(name)
    ? textAt(event, ["answer", "data.text", "data.content"])
    : undefined;
  return text === undefined ? undefined : { text, is: "piece", ends: false };
}

/** It sends pieces or, up to version 0.23 and with `legacy`, all the text so far. Nothing in an event tells which. */
function ragflow(event: Event): Meaning | undefined {
  if (!("code" in event || "retcode" in event)) return undefined;
  if (event.data === true) return { ends: true };
  const text = textAt(event, ["data.answer"]);
  if (text === undefined) return undefined;
  const final = valueAt(event, "data.final");
  return { text, is: final === true ? "whole" : undefined, isPhrase: final === undefined, ends: false };
}

function ollama(event: Event): Meaning | undefined {
  if (typeof event.done !== "boolean" || !("model" in event)) return undefined;
  return { text: textAt(event, ["message.content", "response"]), is: "piece", ends: event.done };
}

const TEXT_PATHS = [...ANSWER_PATHS, "token", "token.text", "delta", "content", "text", "chunk", "data"];
const OF_THE_ANSWER = /^$|token|chunk|delta|message|answer|text$|content|stream|response|result|^data$/i;
const NOT_THE_ANSWER = /think|reason|tool|context/i;
const ON_THE_WAY = /status|progress|search|retriev|source|citation|debug|(?<![a-z])(?:log|step)/i;
const END = /^(?:done|end|final|finish(?:ed)?|completed?|stop|close)$/i;

/** A service of the user's own. Its events about progress or sources may have a `content` too. */
function unknownService(event: unknown, name: string): Meaning {
  const { type, event: named, done }: Event = isObject(event) ? event : {};
  const kind = String(type ?? named ?? name);
  const ends = END.test(kind) || (typeof done === "boolean" ? done : undefined);
  if (END.test(kind)) return { text: textAt(event, ANSWER_PATHS), is: "whole", ends };
  const isOther = NOT_THE_ANSWER.test(kind) || (ON_THE_WAY.test(kind) && !/answer/i.test(kind));
  if (!OF_THE_ANSWER.test(kind) || isOther) return { ends };
  const texts = [event, ...TEXT_PATHS.map((path) => valueAt(event, path))];
  return { text: texts.find((text) => typeof text === "string"), ends };
}

/** `name` is a server-sent event's own. `answerPath` says where the text is, and changes nothing else. */
export function meaningOf(event: unknown, name: string, answerPath?: string): Meaning {
  const formats = [openAi, typedDeltas, dify, ragflow, ollama];
  const known = isObject(event) ? formats.map((format) => format(event)).find(Boolean) : undefined;
  const meaning = known ?? unknownService(event, name);
  const text = answerPath === undefined ? meaning.text : textAt(event, [answerPath]);
  return { ...meaning, text: reasoningMark(event) ?? text };
}

/** RAGFlow inserts its citations into the text that it sends last. */
const bare = (text: string) => text.replace(/\[ID: ?\d+\]|##\d+\$\$|\s/g, "");

/** Shorter texts repeat each other by chance, as the halves of "2020" do. */
const SHORTEST_REPEAT = 4;
/** After so long a text that only grew, a last one of about its length is that text, tidied. */
const SURELY_CUMULATIVE = 20;

/** Texts that may be pieces, or each all the text so far, or pieces and then the whole. */
function joinedUnlessCumulative(texts: readonly string[], arePhrases: boolean): string {
  const earlier = texts.map(bare).filter(Boolean);
  const last = earlier.pop() ?? "";
  const previous = earlier.at(-1) ?? "";
  const repeats = (text: string) =>
    last.startsWith(text) && (last.length >= SHORTEST_REPEAT || arePhrases || (last !== text && earlier.length > 1));
  const grew = earlier.every((text, at) => text.startsWith(earlier[at - 1] ?? ""));
  const isTidied = earlier.length > 1 && previous.length >= SURELY_CUMULATIVE && last.length > previous.length / 2;
  const isCumulative = earlier.length > 0 && ((grew && (repeats(previous) || isTidied)) || repeats(earlier.join("")));
  return isCumulative ? (texts.findLast(bare) ?? "") : texts.join("");
}

export function answerOf(meanings: readonly Meaning[]): string {
  const spoken = meanings.filter(({ text }) => text);
  const lastWhole = spoken.findLastIndex(({ is }) => is === "whole");
  const kept = spoken.slice(Math.max(lastWhole, 0));
  const texts = kept.map(({ text = "" }) => text);
  return kept.some(({ is }) => is)
    ? texts.join("")
    : joinedUnlessCumulative(
        texts,
        kept.some(({ isPhrase }) => isPhrase),
      );
}
