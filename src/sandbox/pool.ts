import { constants } from "node:os";
import { itemAt } from "../core/collections.js";
import { fault } from "../core/errors.js";
import type { Worker } from "./worker.js";

export const LARGEST_BATCH = 32;
/** A batch is a small share of what waits, so that slow jobs at the end of a run do not fall to one worker. */
const BATCHES_PER_WORKER = 8;

/** How many jobs to keep waiting for each worker, for batches of full size. */
export const JOBS_PER_WORKER = 2 * LARGEST_BATCH * BATCHES_PER_WORKER;

export interface Batching<Job> {
  largest: number;
  /** What a worker is sent. */
  message(jobs: Job[]): unknown;
}

interface Waiting<Job, Result> {
  job: Job;
  resolve(result: Result): void;
  reject(error: unknown): void;
  /** How often it has been cut short. */
  retries: number;
}

/** What a person, a service manager or a system short of memory sends. */
const KILLS: unknown[] = [constants.signals.SIGKILL, constants.signals.SIGTERM];

/**
 * A kill looks the same from outside as from the program itself, which must not escape its failure that way. So a kill
 * is believed when it comes every time, and chance ones can come twice in a row.
 */
const MOST_RETRIES = { fault: 1, kill: 3 };

/** Above 0 where a worker's result may tell of the machine, and not of the program. */
function retriesFor(result: unknown): number {
  const { fault, signal, failure } = Object(result);
  if (fault !== undefined) return MOST_RETRIES.fault;
  return KILLS.includes(signal ?? failure?.signal) ? MOST_RETRIES.kill : 0;
}

/** Spreads jobs over up to `size` workers, which are started as they are needed. A job that is cut short is run again. */
export class Pool<Job, Result> {
  readonly #waiting: Waiting<Job, Result>[] = [];
  readonly #workers = new Set<Worker>();
  readonly #idle: Worker[] = [];
  #closed = false;

  constructor(
    private readonly size: number,
    private readonly startWorker: () => Worker,
    private readonly batching: Batching<Job>,
  ) {}

  run(job: Job): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ job, resolve, reject, retries: 0 });
      this.#dispatch();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#dispatch();
    await Promise.all([...this.#workers].map((worker) => worker.stop()));
  }

  #dispatch(): void {
    if (this.#closed) for (const { reject } of this.#waiting.splice(0)) reject(fault("The sandbox was closed."));
    while (this.#waiting.length > 0 && (this.#idle.length > 0 || this.#workers.size < this.size)) {
      const isRetry = itemAt(this.#waiting, 0).retries > 0;
      // What killed one worker may have killed the idle ones too.
      const needsNew = isRetry && this.#workers.size < this.size;
      const worker = (needsNew ? undefined : this.#idle.pop()) ?? this.startWorker();
      this.#workers.add(worker);
      const share = Math.ceil(this.#waiting.length / (this.size * BATCHES_PER_WORKER));
      void this.#runBatch(worker, this.#waiting.splice(0, isRetry ? 1 : Math.min(share, this.batching.largest)));
    }
  }

  async #runBatch(worker: Worker, batch: Waiting<Job, Result>[]): Promise<void> {
    const again: Waiting<Job, Result>[] = [];
    let died = false;
    try {
      const results = await worker.run<Result>(this.batching.message(batch.map(({ job }) => job)));
      for (const [index, waiting] of batch.entries()) {
        const result = itemAt(results, index);
        if (waiting.retries >= retriesFor(result)) waiting.resolve(result);
        else again.push(waiting);
      }
    } catch (error) {
      died = true;
      for (const waiting of batch) {
        if (waiting.retries >= MOST_RETRIES.fault) waiting.reject(error);
        else again.push(waiting);
      }
    }
    // The processes that it has forked ahead may have been killed too.
    if (died || again.length > 0) {
      await worker.stop();
      this.#workers.delete(worker);
    } else this.#idle.push(worker);
    this.#waiting.unshift(...again.map((waiting) => ({ ...waiting, retries: waiting.retries + 1 })));
    this.#dispatch();
  }
}
