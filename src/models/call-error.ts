import type { IncomingHttpHeaders } from "node:http";
import * as z from "zod/mini";
import { attempt } from "../core/errors.js";

/** What a failed call means, whichever provider's words it came in. */
export type Trouble =
  | "unreachable"
  /** A dropped connection, a server error or a broken reply. */
  | "transient"
  | "busy"
  /** No reply in all the time that it was given. */
  | "silent"
  | "key"
  | "quota"
  | "not-found"
  | "no-chat-template"
  | "filtered"
  /** Ollama ended a reply that kept repeating one token. */
  | "repeating"
  /** The prompt, the output limit or the batch is more than the server takes. */
  | "too-large"
  /** A user's system said that it failed, or its stream was cut. It has done the work, so it is not asked again. */
  | "failed"
  /** Something else in the request, so sending it again unchanged is no use. */
  | "rejected";

const GATEWAY_TIMEOUTS = [504, 524];

export class CallError extends Error {
  constructor(
    readonly trouble: Trouble,
    message: string,
    readonly status?: number,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }

  /** The same request may succeed later. */
  get isTransient(): boolean {
    return ["unreachable", "transient", "busy"].includes(this.trouble);
  }

  /** A server that answers with an error does not charge for it. A gateway that stops waiting does not stop the work. */
  get mayBeBilled(): boolean {
    const { trouble, status = 200 } = this;
    return trouble !== "unreachable" && (status < 300 || GATEWAY_TIMEOUTS.includes(status));
  }
}

const QUOTA =
  /insufficient[_ ](quota|balance|credits?|funds)|credit balance|billing[_ ](hard|not|error)|(usage|spend(ing)?) (limit|cap)|PerDay/i;
const WRONG_KEY = /API_KEY_INVALID|api[_ ]key (is )?(not valid|expired)|(invalid|incorrect)[_ ]api[_ ]key/i;
const NO_MODEL = /model_not_found|(invalid|unknown) model|not a valid model|model.{0,100}(not found|not exist)/i;
const NO_TEMPLATE =
  /chat[_ ]template.{0,60}(no longer|not set|not found|missing)|(no|missing|not have a) chat[_ ]template|template not found|not a chat model|not support chat/i;
const FILTERED =
  /content[_ ]filter|(content|bio|cyber)_policy|ResponsibleAIPolicyViolation|invalid_prompt|input was flagged/;
const FILTER_REASON =
  /content_filter|guardrail|safety|recitation|escalation|language|blocklist|prohibited_content|spii/i;

/** Whether the reason that a reply gives for its end is a filter. Gateways pass on the provider's own word. */
export const isFilterReason = (reason: string): boolean => FILTER_REASON.test(reason);

const TOO_LARGE =
  /context[_ ](length|size|window|limit)|too[_ ](long|large)|too many (tokens|inputs)|batch size|exceeds? the (max|limit)|max_model_len|(less than|at most) \d+ tokens|tokens per request/i;

function troubleOf(status: number, text: string, retryAfterMs?: number): Trouble {
  if (status === 402 || (status >= 400 && status < 500 && QUOTA.test(text))) return "quota";
  if (status === 429) {
    // Gemini words a limit on the minute as OpenAI words an empty account, but names a delay.
    if (retryAfterMs === undefined && /exceeded your current quota/i.test(text)) return "quota";
    return /request too large/i.test(text) ? "too-large" : "busy";
  }
  if (/token repeat limit/.test(text)) return "repeating";
  if (status === 503 || status === 529) return "busy";
  if (status < 300 || status === 408 || status === 409 || status === 499) return "transient";
  if (NO_TEMPLATE.test(text)) return "no-chat-template";
  // llama.cpp and Ollama answer 500 to some inputs that are too long.
  if (status >= 500 && status !== 501) return /input.{0,40}(too large|exceeds)/i.test(text) ? "too-large" : "transient";
  // A proxy's page may speak of a content filter too.
  if (FILTERED.test(text) && parsedJson(text) !== undefined) return "filtered";
  if (status === 401 || status === 403 || status === 407 || WRONG_KEY.test(text)) return "key";
  if (status === 413 || TOO_LARGE.test(text)) return "too-large";
  if (status < 400 || [404, 405, 410, 501].includes(status) || NO_MODEL.test(text)) return "not-found";
  return "rejected";
}

function retryAfterMsOf(headers: IncomingHttpHeaders, text: string): number | undefined {
  const after = headers["retry-after"] ?? "";
  // A date is read against the server's clock, which may differ from ours.
  const now = Date.parse(headers.date ?? "") || Date.now();
  const candidates = [
    Number(headers["retry-after-ms"]),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now,
    Number(/"retryDelay":"([\d.]+)s"/.exec(text)?.[1]) * 1000,
  ];
  return candidates.find((delayMs) => delayMs >= 0);
}

const Detail = z.object({
  message: z.string(),
  code: z.optional(z.unknown()),
  param: z.optional(z.unknown()),
  metadata: z.catch(z.optional(z.object({ raw: z.optional(z.unknown()) })), undefined),
});
const Wrapped = z.object({ error: z.union([Detail, z.string()]) });

function detailOf(json: unknown): z.infer<typeof Detail> | undefined {
  const error = z.safeParse(Wrapped, json).data?.error ?? z.safeParse(Detail, json).data;
  return typeof error === "string" ? { message: error } : error;
}

/** OpenRouter says only that the provider failed, and puts the provider's own error under `metadata.raw`. */
function wordsOf({ message, param, metadata }: z.infer<typeof Detail>): string {
  const raw = metadata?.raw;
  if (!raw) return typeof param === "string" && !message.includes(param) ? `${param}: ${message}` : message;
  const text = typeof raw === "string" ? raw : JSON.stringify(raw);
  const upstream = detailOf(parsedJson(text));
  return `${message}: ${upstream ? wordsOf(upstream) : text}`;
}

export const parsedJson = (text: string): unknown => attempt(() => JSON.parse(text));

const MAX_MESSAGE_CHARACTERS = 500;

/** A server's words, as an error quotes them. */
export const oneLine = (words: string): string =>
  words
    .slice(0, MAX_MESSAGE_CHARACTERS)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();

/** `text` is the body with its secrets removed, and `json` is that text parsed. */
export function errorOfResponse(status: number, headers: IncomingHttpHeaders, text: string, json: unknown): CallError {
  const detail = detailOf(json);
  // Gateways such as OpenRouter send the provider's error under status 200.
  const meant = status < 300 && typeof detail?.code === "number" && detail.code >= 400 ? detail.code : status;
  const retryAfterMs = retryAfterMsOf(headers, text);

  const words = detail ? wordsOf(detail) : status < 300 ? `a reply that cannot be read: ${text}` : text;
  const message = `HTTP ${meant}: ${oneLine(words).replace(/\.$/, "") || "no reason given"}`;
  // The Responses API reports a blocked prompt under status 200. Only the code tells, as any reply may name a filter.
  const isBlocked = FILTERED.test(String(detail?.code));
  return new CallError(isBlocked ? "filtered" : troubleOf(meant, text, retryAfterMs), message, meant, retryAfterMs);
}
