// An endpoint's body: one JSON value, server-sent events or JSON lines.

import { createParser } from "eventsource-parser";
import { messageOf } from "../../../core/errors.js";
import { isObject } from "../../../files/json.js";
import { CallError } from "../../../models/call-error.js";
import type { OpenReply } from "../../../models/endpoint.js";
import type { ContextPassage, QaOutput } from "../output.js";
import {
  checkAnswerText,
  checkNoError,
  jsonIn,
  noAnswerIn,
  passagesIn,
  type ReplyPaths,
  readWholeReply,
  reportedError,
} from "./reply.js";
import { answerOf, type Meaning, meaningOf } from "./stream-events.js";
import type { System } from "./system.js";

const SERVER_SENT = /^\s*(?:data|event|id|retry|error)?:/;
const STREAM_TYPE = /event-stream|ndjson|jsonl|stream\+json/i;

interface Line {
  text: string;
  /** Since the request was sent. */
  atMs: number;
}

interface StreamEvent extends Line {
  name?: string;
}

const NO_LAST_EVENT = "its last event never came";
const cutShort = (why: string) => new CallError("failed", `its stream was cut before its end: ${why}`);

/** Reads until the body ends or says `[DONE]`. `broken` is the error if the connection failed first. */
async function linesOf({ chunks }: OpenReply, sentAt: number): Promise<{ lines: Line[]; broken?: CallError }> {
  const lines: Line[] = [];
  let open = "";
  try {
    for await (const chunk of chunks) {
      const atMs = performance.now() - sentAt;
      const [first, ...others] = chunk.split("\n");
      open += first;
      for (const next of others) {
        lines.push({ text: `${open}\n`, atMs });
        if (/^data: ?\[DONE\]/.test(open)) return { lines };
        open = next;
      }
    }
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    return { lines: [...lines, { text: open, atMs: 0 }], broken: error };
  }
  return { lines: [...lines, { text: open, atMs: performance.now() - sentAt }] };
}

function serverSentEvents(lines: readonly Line[]): StreamEvent[] {
  const events: StreamEvent[] = [];
  let atMs = 0;
  const parser = createParser({
    onEvent: ({ event: name, data: text }) => events.push({ name, text, atMs }),
    // Older versions of llama.cpp send an error as a field of its own.
    onError: ({ field, value = "" }) => field === "error" && events.push({ name: field, text: value, atMs }),
  });
  for (const line of lines) {
    atMs = line.atMs;
    parser.feed(line.text);
  }
  // Some servers put no blank line after their last event.
  parser.feed("\n\n");
  return events;
}

/** Data that is no JSON object or string is text as it stands: a token may well be "1.50" or "[1]". A list goes by its event's name. */
function dataOf({ name = "", text }: StreamEvent): unknown {
  const json = jsonIn(text);
  if (json === undefined && /^\s*\{\s*["']/.test(text)) throw cutShort("an event is not whole JSON");
  if (Array.isArray(json) && /source|passage|doc|context|citation|reference/i.test(name)) return { [name]: json };
  return isObject(json) || typeof json === "string" ? json : text;
}

/**
 * Reads one endpoint's replies. `see` is shown each JSON value of those that are no errors. Once a service of an
 * unknown kind `marksEnds`, a stream without a mark is not whole.
 */
export function replyReader(paths: ReplyPaths, see: (json: unknown) => void, marksEnds = false) {
  function readEvents(events: readonly StreamEvent[], broken?: CallError): QaOutput {
    const read = events.map((event) => {
      const value = dataOf(event);
      if (event.name === "error") throw reportedError(value);
      const meaning: Meaning =
        value === "[DONE]" ? { ends: true } : meaningOf(value, event.name ?? "", paths.answerPath);
      checkNoError(value, meaning.text);
      return { ...meaning, value, atMs: event.atMs };
    });
    const answer = answerOf(read);
    checkAnswerText(answer);
    if (broken) throw cutShort(messageOf(broken));
    const hasEnded = read.some(({ ends }) => ends);
    if (!hasEnded && (marksEnds || read.length === 0 || read.some(({ ends }) => ends === false))) {
      throw cutShort(NO_LAST_EVENT);
    }
    marksEnds ||= hasEnded;
    const values = read.map(({ value }) => value).filter(isObject);
    for (const value of values) see(value);
    if (read.every(({ text }) => text === undefined)) throw noAnswerIn(Object.assign({}, ...values), paths);

    // They may come one by one, or all of them again with each event.
    const given = values.map((value) => passagesIn(value, paths));
    const context: ContextPassage[] = [];
    for (const { context: more = [] } of given) {
      context.push(...more.filter(({ text }) => !context.some((known) => known.text === text)));
    }
    const foundNothing = (context.length === 0 && given.some((each) => each.foundNothing)) || undefined;
    const firstTokenMs = read.find(({ text }) => text)?.atMs;
    return { answer, context, foundNothing, firstTokenMs, hasEndMark: hasEnded };
  }

  // It goes by the body before the content type, which many servers leave at its default.
  async function readReply(reply: OpenReply, sentAt: number): Promise<QaOutput> {
    const { lines, broken } = await linesOf(reply, sentAt);
    const body = lines.map(({ text }) => text).join("");
    if (SERVER_SENT.test(body)) return readEvents(serverSentEvents(lines), broken);
    const filled = lines.filter(({ text }) => text.trim() !== "");
    const isStreamType = STREAM_TYPE.test(reply.contentType);
    const whole = broken ? undefined : jsonIn(body);
    const isFirstOfMany = meaningOf(whole, "").ends === false && (isStreamType || Object(whole).done === false);
    if (whole !== undefined && !isFirstOfMany) return readWholeReply(body, paths, see);
    if (isObject(jsonIn(filled[0]?.text ?? "")) || (isStreamType && !/^\s*[^\s{]/.test(body))) {
      return readEvents(filled, broken);
    }
    if (broken) throw broken;
    // JSON that stops half-way may be whole the next time. Anything else will be the same again.
    throw new CallError(
      /^\s*(?:\{|$)/.test(body) ? "transient" : "rejected",
      `a reply that is no JSON and no stream of events: ${body}`,
      200,
    );
  }

  /** A stream that was cut may have come before any whole one. */
  const audit: System["audit"] = async (solved) => ({
    unsound: marksEnds ? solved.filter(({ output }) => output?.hasEndMark === false) : [],
    fault: `The endpoint failed (${cutShort(NO_LAST_EVENT).message}).`,
  });
  return { readReply, audit };
}
