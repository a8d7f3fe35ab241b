import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { fault, halt, usageError } from "../core/errors.js";
import type { Observer } from "../core/progress.js";
import { CallError } from "./call-error.js";
import type { Endpoint } from "./endpoint.js";
import { backoffMs, mayPass, patienceMs, TIMING, unlessSilent } from "./patience.js";

/** With 30% of calls failing, one request in two million uses them all. */
const ATTEMPTS = 12;
/** For a server that has never been reached, or that has just failed a request for good. */
const FEW_ATTEMPTS = 3;
const FAILURES_OF_A_REAL_LIMIT = 3;
const MAX_SILENCES = 7;
/** Different prompts, so that the many samples of one that a server chokes on do not stop the run. */
const FAILED_PROMPTS_TO_HALT = 5;
const NOTICE_INTERVAL_MS = 60_000;
/** Made once, since a new reason for each request would capture a stack. */
const DONE = new Error("The request needs no further attempt.");

interface Timed<Value> {
  value: Value;
  latencyMs: number;
}

interface Tries {
  failures: number;
  /** The failures that count against the request's attempts. */
  used: number;
  repliesSeen: number;
}

type Send<Value> = (signal: AbortSignal) => Promise<Value>;

/** The error for a failure that no other request would be spared, if this is one. */
export function fatalError(name: string, { address, setBy, reached }: Endpoint, error: CallError): Error | undefined {
  const said = `(${error.message})`;
  switch (error.trouble) {
    case "key":
      return usageError(`${name} refused access ${said}. Check ${setBy.key}.`);
    case "quota":
      return halt(`The quota for ${name} is used up ${said}. Raise it or wait, then resume the run.`);
    case "not-found":
      return usageError(`${name} is not served at ${address} ${said}. Check the name and ${setBy.address}.`);
    case "no-chat-template":
      return usageError(`${name} cannot chat ${said}. For a base model, use --prompt-style completion.`);
    case "unreachable":
      if (reached) return halt(`${name} no longer answers at ${address} ${said}. Resume the run when it is back.`);
      return usageError(
        `${name} cannot be reached at ${address} ${said}. Start the server, or check ${setBy.address}.`,
      );
    default:
      return undefined;
  }
}

/** Makes the calls to one model: a limited number at once, fewer while it is busy, and again when they fail. */
export function openCaller(name: string, endpoint: Endpoint, concurrency: number, observer?: Observer) {
  const queue = new PQueue({ concurrency });
  const failedSinceReply = new Set<string>();
  let gaveUpSinceReply = false;
  let slots = concurrency;
  let replies = 0;
  let lastLatencyMs = 0;
  let slowedAt = 0;
  let noticedAt = Number.NEGATIVE_INFINITY;
  let slowestMs: number | undefined;

  function resize(wanted: number) {
    slots = Math.max(1, Math.min(concurrency, wanted));
    queue.concurrency = Math.floor(slots);
  }

  function notice(message: string) {
    if (performance.now() - noticedAt < NOTICE_INTERVAL_MS) return;
    noticedAt = performance.now();
    observer?.notice?.(message);
  }

  async function attempt<Value>(send: Send<Value>, signal: AbortSignal): Promise<Timed<Value>> {
    const started = performance.now();
    const value = await send(signal);
    lastLatencyMs = performance.now() - started;
    slowestMs = Math.max(slowestMs ?? 0, lastLatencyMs);
    replies++;
    failedSinceReply.clear();
    gaveUpSinceReply = false;
    resize(slots + 0.5);
    return { value, latencyMs: lastLatencyMs };
  }

  /**
   * Failures take slots once in a round trip, and replies win them back faster, so random errors cost little pace. One
   * request that fails again and again is the mark of a real limit.
   */
  function slowDown(failures: number) {
    if (failures < FAILURES_OF_A_REAL_LIMIT && performance.now() - slowedAt < lastLatencyMs) return;
    slowedAt = performance.now();
    resize(slots * 0.75);
  }

  async function waitToRetry(error: unknown, tries: Tries, signal: AbortSignal) {
    if (!(error instanceof CallError) || !mayPass(error)) throw error;
    slowDown(++tries.failures);
    // A busy server that answers others will have room for this request too.
    if (error.trouble !== "busy" || replies === tries.repliesSeen) tries.used++;
    tries.repliesSeen = replies;
    if (tries.used >= (gaveUpSinceReply || !endpoint.reached ? FEW_ATTEMPTS : ATTEMPTS)) throw error;
    const waitMs = backoffMs(error, tries.failures);
    if (waitMs > TIMING.longestRetryAfterMs) {
      throw halt(
        `${name} asks to wait ${Math.round(waitMs / 60_000)} minutes (${error.message}). Resume the run then.`,
      );
    }
    if (waitMs > 2000) notice(`${name} failed (${error.message}). Slowing down and trying again.`);
    await sleep(waitMs, undefined, { signal });
  }

  /** A hang and slow work look alike, so a silent attempt stays open beside the next, and the first reply counts. */
  function persist<Value>(send: Send<Value>, signal: AbortSignal): Promise<Timed<Value>> {
    return new Promise((resolve, reject) => {
      async function keepTrying() {
        const tries = { failures: 0, used: 0, repliesSeen: replies };
        for (let silences = 0; silences < MAX_SILENCES; ) {
          signal.throwIfAborted();
          const answered = attempt(send, signal).then((timed) => {
            resolve(timed);
            return true;
          });
          try {
            if (await unlessSilent(answered, () => patienceMs(slowestMs) * 1.5 ** silences)) return;
            silences++;
            notice(`${name} is slow to reply. Asking again while still waiting.`);
          } catch (error) {
            await waitToRetry(error, tries, signal);
          }
        }
        throw new CallError("passing", `no reply to ${MAX_SILENCES} attempts`);
      }
      keepTrying().catch(reject);
    });
  }

  function lastWord(error: CallError, subject: string): Error {
    const fatal = fatalError(name, endpoint, error);
    if (fatal) return fatal;
    if (error.trouble === "too-large") return fault(`The input is too long for ${name} (${error.message}).`);
    gaveUpSinceReply ||= mayPass(error);
    if (failedSinceReply.add(subject).size < FAILED_PROMPTS_TO_HALT) return fault(`${name} failed (${error.message}).`);
    if (error.trouble === "rejected" && replies === 0) {
      return usageError(`${name} rejects every request (${error.message}). Check the model and its settings.`);
    }
    return halt(`${name} keeps failing (${error.message}). Resume the run when it works again.`);
  }

  /** A request keeps its slot while it waits, so a `Retry-After` to all of them holds back the whole run. */
  return function call<Value>(send: Send<Value>, subject: () => string, signal?: AbortSignal): Promise<Timed<Value>> {
    // Every waiting request listens to the run's one signal.
    if (signal) setMaxListeners(0, signal);
    const work = async () => {
      const attempts = new AbortController();
      const abort = () => attempts.abort(DONE);
      signal?.addEventListener("abort", abort);
      try {
        return await persist(send, attempts.signal);
      } catch (error) {
        throw error instanceof CallError ? lastWord(error, subject()) : error;
      } finally {
        signal?.removeEventListener("abort", abort);
        abort();
      }
    };
    return queue.add(work, { signal });
  };
}
