import { setTimeout as sleep } from "node:timers/promises";
import { CallError } from "./call-error.js";

/** All the waiting that calls do. */
export const TIMING = {
  firstBackoffMs: 100,
  longestBackoffMs: 5000,
  /** A rate limit that names no delay usually lasts a minute. */
  longestRateLimitBackoffMs: 20_000,
  /** A longer `Retry-After` stops the run, to be resumed. */
  longestRetryAfterMs: 15 * 60_000,
  /** The silence after which a request is sent again, until a reply shows how fast the server is. */
  firstPatienceMs: 120_000,
  leastPatienceMs: 10_000,
  probeMs: 5000,
};

const PATIENCE_PER_SLOWEST_REPLY = 20;

/** How long a server may stay silent, judged by the slowest reply that it has given. */
export function patienceMs(slowestMs: number | undefined): number {
  if (slowestMs === undefined) return TIMING.firstPatienceMs;
  return Math.max(TIMING.leastPatienceMs, slowestMs * PATIENCE_PER_SLOWEST_REPLY);
}

/** Settles as `work` does, or with nothing once it has taken `limitMs()`, which may change meanwhile. */
export function unlessSilent<Value>(work: Promise<Value>, limitMs: () => number): Promise<Value | undefined> {
  const started = performance.now();
  let timer: NodeJS.Timeout | undefined;
  return new Promise<Value | undefined>((resolve, reject) => {
    work.then(resolve, reject);
    timer = setInterval(() => {
      if (performance.now() - started >= limitMs()) resolve(undefined);
    }, TIMING.leastPatienceMs / 10);
  }).finally(() => clearInterval(timer));
}

/** The server's own delay where it names one. Jitter keeps requests that failed together from returning together. */
export function backoffMs(error: CallError, failures: number): number {
  const longestMs = error.status === 429 ? TIMING.longestRateLimitBackoffMs : TIMING.longestBackoffMs;
  const stepMs = Math.min(longestMs, TIMING.firstBackoffMs * 2 ** (failures - 1));
  if (error.retryAfterMs !== undefined) return error.retryAfterMs + TIMING.firstBackoffMs * (0.1 + Math.random());
  return stepMs * (0.5 + Math.random() / 2);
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
