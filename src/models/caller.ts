import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { halt, kindOf } from "../core/errors.js";
import type { Observer } from "../core/progress.js";
import { CallError } from "./call-error.js";
import type { Endpoint } from "./endpoint.js";
import { Outage } from "./outage.js";
import { allowedReplyMs, backoffMs, longestSilenceMs, mayPass, patienceMs, TIMING, unlessSilent } from "./patience.js";

const FAILURES_OF_A_REAL_LIMIT = 3;
const MAX_SILENCES = 7;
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

/**
 * Makes the calls to one model: a limited number at once, fewer while it is busy, and again when they fail. Within
 * `replyMs` no request is sent twice or given up.
 */
export function openCaller(
  name: string,
  endpoint: Endpoint,
  concurrency: number,
  observer?: Observer,
  replyMs = allowedReplyMs(),
) {
  const queue = new PQueue({ concurrency });
  let outage: Outage | undefined;
  const currentOutage = () => (outage ??= new Outage(name, endpoint));
  let slots = concurrency;
  let replies = 0;
  let lastLatencyMs = 0;
  let slowedAt = 0;
  let noticedAt = Number.NEGATIVE_INFINITY;
  let slowestMs: number | undefined;
  /** When the server last sent anything, be it a refusal. */
  let heardAt = 0;
  /** The one request that is sent again while the server's speed is unknown. */
  let scout: Tries | undefined;
  /** Aborted with an error that no request would be spared. What is already with the server may still be answered. */
  let stopping = new AbortController();
  let stoppedAt = 0;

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
    heardAt = performance.now();
    lastLatencyMs = heardAt - started;
    slowestMs = Math.max(slowestMs ?? 0, lastLatencyMs);
    replies++;
    outage = undefined;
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

  async function waitToRetry(error: unknown, tries: Tries, subject: () => string, signal: AbortSignal) {
    if (!(error instanceof CallError) || !mayPass(error)) throw error;
    heardAt = performance.now();
    slowDown(++tries.failures);
    // A busy server that answers others will have room for this request too.
    if (error.trouble !== "busy" || replies === tries.repliesSeen) tries.used++;
    tries.repliesSeen = replies;
    if (tries.used >= currentOutage().attemptsFor(subject)) throw error;
    const waitMs = backoffMs(error, tries.failures, tries.used - 1);
    if (waitMs > TIMING.longestRetryAfterMs) {
      throw halt(
        `${name} asks to wait ${Math.round(waitMs / 60_000)} minutes (${error.message}). Resume the run then.`,
      );
    }
    if (waitMs > 2000) notice(`${name} failed (${error.message}). Slowing down and trying again.`);
    await sleep(waitMs, undefined, { signal: AbortSignal.any([signal, stopping.signal]) }).catch(() => {});
  }

  const allowedMs = () => Math.max(replyMs, patienceMs(slowestMs));

  function isWorthRepeating(tries: Tries, silentMs: number, silences: number): boolean {
    if (silentMs < allowedMs() * 1.5 ** silences) return false;
    if (slowestMs === undefined) scout ??= tries;
    return slowestMs !== undefined || scout === tries;
  }

  /** A hang and slow work look alike, so a silent attempt stays open beside the next, and the first reply counts. */
  function persist<Value>(send: Send<Value>, subject: () => string, signal: AbortSignal): Promise<Timed<Value>> {
    const tries = { failures: 0, used: 0, repliesSeen: replies };
    let askedAt = performance.now();
    const unheardMs = () => performance.now() - Math.max(askedAt, heardAt);
    const isGone = () => unheardMs() >= Math.max(2 * replyMs, longestSilenceMs(slowestMs));
    return new Promise((resolve, reject) => {
      async function keepTrying() {
        for (let silences = 0; silences < MAX_SILENCES; ) {
          signal.throwIfAborted();
          stopping.signal.throwIfAborted();
          const answered = attempt(send, signal).then((timed) => {
            resolve(timed);
            return true;
          });
          const isOverdue = (silentMs: number) =>
            isGone() ||
            isWorthRepeating(tries, silentMs, silences) ||
            (stopping.signal.aborted && silentMs >= allowedMs());
          try {
            if (await unlessSilent(answered, isOverdue)) return;
          } catch (error) {
            await waitToRetry(error, tries, subject, signal);
            askedAt = performance.now();
            continue;
          }
          stopping.signal.throwIfAborted();
          if (isGone()) throw currentOutage().silence(unheardMs(), queue.pending);
          silences++;
          notice(`${name} is slow to reply. Asking again while still waiting.`);
        }
        throw new CallError("silent", `no reply to ${MAX_SILENCES} attempts`);
      }
      keepTrying().catch((error) => {
        if (scout === tries) scout = undefined;
        reject(error);
      });
    });
  }

  async function work<Value>(send: Send<Value>, subject: () => string, signal?: AbortSignal): Promise<Timed<Value>> {
    const attempts = new AbortController();
    const abort = () => attempts.abort(DONE);
    signal?.addEventListener("abort", abort);
    try {
      return await persist(send, subject, attempts.signal);
    } catch (thrown) {
      const error = thrown instanceof CallError ? currentOutage().lastWord(thrown, subject(), replies > 0) : thrown;
      if (kindOf(error) !== "fault" && !stopping.signal.aborted) {
        stopping.abort(error);
        stoppedAt = performance.now();
      }
      throw error;
    } finally {
      signal?.removeEventListener("abort", abort);
      abort();
    }
  }

  /** A request keeps its slot while it waits, so a `Retry-After` to all of them holds back the whole run. */
  return function call<Value>(send: Send<Value>, subject: () => string, signal?: AbortSignal): Promise<Timed<Value>> {
    // Every waiting request listens to the run's one signal.
    if (signal) setMaxListeners(0, signal);
    // An open index outlives a run, and with it its embedder.
    if (stopping.signal.aborted && queue.pending === 0 && performance.now() - stoppedAt > TIMING.stopMemoryMs) {
      stopping = new AbortController();
    }
    return queue.add(() => work(send, subject, signal), { signal });
  };
}
