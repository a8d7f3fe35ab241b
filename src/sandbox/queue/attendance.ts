import { Worker } from "bullmq";
import { messageOf, usageError } from "../../core/errors.js";
import type { Observer } from "../../core/progress.js";
import { differences, type Versions } from "../likeness.js";
import type { CheckedSandbox } from "../open.js";
import { batchRunner } from "./batch-runner.js";
import { bullOptions, type Client } from "./client.js";
import type { Connection } from "./connection.js";
import { answer, removeIfOver } from "./keys.js";
import { type Answer, CALL, type Call, ownRelease, RELEASE, type Report, readMessage } from "./messages.js";
import { BEAT_MS } from "./timing.js";

/** A batch is given to another worker about this long after its own has died. */
const LOCK_MS = 4000;

/** A sandbox that has proved that it can test a run's samples. */
export interface Fitted {
  sandbox: CheckedSandbox;
  /** Those that can change a verdict. */
  versions: Versions;
  /** Throws if it no longer can. */
  proveAgain(): Promise<void>;
}

export interface Machine {
  name: string;
  cores: number;
  /** Throws what is missing. The sandbox closes when the signal aborts. */
  fit(call: Call, signal: AbortSignal): Promise<Fitted>;
  observer?: Observer;
}

function readCall(text: string): Call {
  const release = readMessage(RELEASE, text)?.release;
  const call = readMessage(CALL, text);
  if (call && release === ownRelease()) return call;
  throw usageError(`It has fairmark ${ownRelease()}, where the run has ${release ?? "another"}.`);
}

/** One worker's part in one run: it answers the call and, if it is of the kind that the run chose, takes batches. */
export class Attendance {
  readonly #leaving = new AbortController();
  readonly #preparing: Promise<void>;
  #answer: Answer = { state: "preparing" };
  #answeredAtMs = -Infinity;
  #fitted?: Fitted;
  #client?: Client;
  #consumer?: Worker;
  #proving?: Promise<void>;
  #stopping?: Promise<void>;
  #decided = false;

  constructor(
    private readonly connection: Connection,
    private readonly machine: Machine,
    private readonly run: string,
    call: string,
  ) {
    this.#preparing = this.#prepare(call).catch((error) => this.#refuse(messageOf(error)));
  }

  /** It is ready, and the run has yet to say which kind of worker it takes. */
  get #awaitsChoice(): boolean {
    return this.#answer.state === "ready" && !this.#decided;
  }

  /** With the run's call, each time that the worker looks. */
  hear(text: string): void {
    if (performance.now() - this.#answeredAtMs > BEAT_MS) this.#say(this.#answer);
    const call = this.#awaitsChoice ? readMessage(CALL, text) : undefined;
    if (!call?.versions || !this.#fitted) return;
    this.#decided = true;
    const unlike = differences(this.#fitted.versions, call.versions);
    if (unlike.length > 0) this.#refuse(`It has ${unlike.join("; ")}.`);
    else this.#consume(this.#fitted, call);
  }

  /** Ends what is running, and hands it back. */
  async leave(): Promise<void> {
    const { redis, briefly } = this.connection;
    await this.#stop();
    await this.#preparing;
    this.#say({ state: "gone" });
    // After the consumer's last word, which may have made keys again for a run that is over.
    await briefly(removeIfOver(redis, this.run));
  }

  async #prepare(text: string): Promise<void> {
    this.#fitted = await this.machine.fit(readCall(text), this.#leaving.signal);
    const { versions, sandbox } = this.#fitted;
    this.#say({ state: "ready", versions, cores: this.machine.cores, python: sandbox.python });
  }

  #say(said: Answer): void {
    [this.#answer, this.#answeredAtMs] = [said, performance.now()];
    answer(this.connection.redis, this.run, this.machine.name, JSON.stringify(said)).catch(this.connection.complain);
  }

  #refuse(reason: string): void {
    if (this.#leaving.signal.aborted) return;
    this.machine.observer?.notice?.(`This worker takes no part in run ${this.run}. ${reason}`);
    this.#say({ state: "unfit", reason });
    void this.#stop();
  }

  #consume(fitted: Fitted, { benchmark }: Call): void {
    const { name, cores, observer } = this.machine;
    const { redis, complain } = this.connection;
    const runBatch = batchRunner(redis, this.run, fitted.sandbox);
    const report = async (batch: unknown): Promise<Report> => {
      const results = await runBatch(batch);
      if (results.some((result) => result !== null && "fault" in result)) await this.#proveAgain(fitted);
      // What stops a worker, or has broken it, may have ended samples too, so none of their results is trusted.
      return { worker: name, results: this.#leaving.signal.aborted ? results.map(() => null) : results };
    };
    this.#client = redis.branch();
    this.#consumer = new Worker(this.run, ({ data }) => report(data), {
      ...bullOptions(this.#client),
      // One more than can run, so that the next batch is here when one ends.
      concurrency: cores + 1,
      ...{ lockDuration: LOCK_MS, lockRenewTime: BEAT_MS, stalledInterval: BEAT_MS },
      // The coordinator decides what is tried again.
      maxStalledCount: 0,
      ...{ drainDelay: BEAT_MS / 1000, runRetryDelay: BEAT_MS },
    });
    this.#consumer.on("error", complain);
    observer?.notice?.(`Testing ${benchmark} for run ${this.run}`);
  }

  /** A machine that has broken would fail batch after batch, faster than the others can test them. */
  #proveAgain(fitted: Fitted): Promise<void> {
    this.#proving ??= fitted
      .proveAgain()
      .catch((error) => this.#refuse(messageOf(error)))
      .finally(() => (this.#proving = undefined));
    return this.#proving;
  }

  #stop(): Promise<void> {
    this.#stopping ??= this.#handBack();
    return this.#stopping;
  }

  async #handBack(): Promise<void> {
    const consumer = this.#consumer;
    // It takes no further batch, and waits for the reports on those that it has.
    const paused = consumer?.pause();
    this.#leaving.abort();
    await this.#fitted?.sandbox.close();
    if (!consumer || !paused) return;
    await this.connection.briefly(paused);
    await this.connection.briefly(consumer.close(true));
    this.#client?.endAll();
  }
}
