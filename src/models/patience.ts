import { setTimeout as sleep } from "node:timers/promises";
import { usageError } from "../core/errors.js";
import { CallError } from "./call-error.js";
import { variable } from "./provider.js";

/** All the waiting that calls do. */
export const TIMING = {
  firstBackoffMs: 100,
  longestBackoffMs: 5000,
  /** A rate limit that names no delay usually lasts a minute. */
  longestRateLimitBackoffMs: 20_000,
  /** A longer `Retry-After` stops the run, to be resumed. */
  longestRetryAfterMs: 15 * 60_000,
  /** The silence after which a request is sent again, until a reply shows how fast the server is. */
  firstPatienceMs: 60_000,
  leastPatienceMs: 10_000,
  /** Unless the server has shown that it needs more. */
  longestPatienceMs: 180_000,
  /** A server that has never replied is given up after this. */
  firstSilenceMs: 300_000,
  /** Requests that have done nothing but fail for this long stop the run, even if they all have one prompt. */
  outageMs: 60_000,
  /** Callers that come this soon after a stop were queued somewhere, and get the same error. */
  stopMemoryMs: 1000,
  probeMs: 5000,
};

export const REPLY_SECONDS = "FAIRMARK_REPLY_SECONDS";

/** How long the user says that a reply may take. */
export function allowedReplyMs(): number {
  const seconds = Number(variable(REPLY_SECONDS) ?? 0);
  if (!(seconds >= 0)) throw usageError(`${REPLY_SECONDS} must be a number of seconds, such as 1800.`);
  return seconds * 1000;
}

const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(most, value));

/** How long one request may stay silent before it is sent again, judged by the slowest reply so far. */
export function patienceMs(slowestMs: number | undefined): number {
  if (slowestMs === undefined) return TIMING.firstPatienceMs;
  return clamp(20 * slowestMs, TIMING.leastPatienceMs, Math.max(TIMING.longestPatienceMs, 3 * slowestMs));
}

/** How long a server may reply to nobody before it is given up. */
export function longestSilenceMs(slowestMs: number | undefined): number {
  if (slowestMs === undefined) return TIMING.firstSilenceMs;
  return Math.min(12 * patienceMs(slowestMs), Math.max(2 * TIMING.firstSilenceMs, 10 * slowestMs));
}

/** Settles as `work` does, or with nothing once `isOverdue` says so of the time that it has taken. */
export function unlessSilent<Value>(
  work: Promise<Value>,
  isOverdue: (silentMs: number) => boolean,
): Promise<Value | undefined> {
  const started = performance.now();
  let timer: NodeJS.Timeout | undefined;
  return new Promise<Value | undefined>((resolve, reject) => {
    work.then(resolve, reject);
    timer = setInterval(() => {
      if (isOverdue(performance.now() - started)) resolve(undefined);
    }, TIMING.leastPatienceMs / 10);
  }).finally(() => clearInterval(timer));
}

/**
 * The server's own delay where it names one, and more once that has been `inVain`: a short delay would otherwise use up
 * every attempt while one slow reply is made. Jitter keeps requests that failed together from returning together.
 */
export function backoffMs(error: CallError, failures: number, inVain = 0): number {
  const longestMs = error.status === 429 ? TIMING.longestRateLimitBackoffMs : TIMING.longestBackoffMs;
  const stepMs = (step: number) =>
    Math.min(longestMs, TIMING.firstBackoffMs * 2 ** (step - 1)) * (0.5 + Math.random() / 2);
  if (error.retryAfterMs === undefined) return stepMs(failures);
  const namedMs = error.retryAfterMs + TIMING.firstBackoffMs * (0.1 + Math.random());
  return inVain > 0 ? Math.max(namedMs, stepMs(inVain)) : namedMs;
}

const PROBE_ATTEMPTS = 4;

/** Asks a server about itself, briefly. The answer is the last failure if it would not say. */
export async function probe<Value>(ask: (signal: AbortSignal) => Promise<Value>): Promise<Value | CallError> {
  for (let failures = 1; ; failures++) {
    try {
      return await ask(AbortSignal.timeout(TIMING.probeMs));
    } catch (error) {
      if (!(error instanceof CallError)) return new CallError("passing", "no reply");
      const waitMs = backoffMs(error, failures);
      if (!mayPass(error) || failures === PROBE_ATTEMPTS || waitMs > TIMING.probeMs) return error;
      await sleep(waitMs);
    }
  }
}

export const mayPass = ({ trouble }: CallError): boolean => ["unreachable", "passing", "busy"].includes(trouble);

/** Whether a probe failed by bad luck, as against a server that has no such route and answers it with anything. */
export const mightHaveAnswered = (error: CallError): boolean => mayPass(error) && error.status !== 200;
