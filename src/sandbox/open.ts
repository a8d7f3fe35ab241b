import { availableParallelism } from "node:os";
import { kindOf, messageOf, usageError } from "../core/errors.js";
import { findPython, type Interpreter } from "./interpreter.js";
import { JOBS_PER_WORKER, LARGEST_BATCH, Pool } from "./pool.js";
import { executionOf, type WorkerResult } from "./results.js";
import type { Job, Sandbox } from "./sandbox.js";
import { type Finding, PROBES, probe } from "./self-check.js";
import { sharingIdenticalJobs } from "./sharing.js";
import { NO_ISOLATION_ADVICE, startWorker, type Worker } from "./worker.js";

export interface SandboxOptions {
  /** An interpreter, or a virtual environment's folder. The default is `python3`. */
  python?: string;
  /** The default is one for each core. */
  workers?: number;
  /** `false` runs the model's code with all the user's rights. */
  sandbox?: boolean;
  signal?: AbortSignal;
}

export interface CheckedSandbox extends Sandbox {
  python: Interpreter;
  /** What a run records: the interpreter or toolchain, and under `sandbox` what confines the samples. */
  versions: Record<string, string>;
  findings: Finding[];
  /** How many jobs in flight keep it busy. */
  capacity: number;
}

/** What a sandbox's workers run, and how. */
export interface Runner {
  steps: boolean;
  /** It may add to `versions` as it finds toolchains. */
  open(setting: { workers: number; start(): Worker; python: Interpreter; versions: Record<string, string> }): Sandbox;
}

function pythonBatch(jobs: Job[]) {
  const tests = [...new Set(jobs.map((job) => job.tests))];
  return { tests, jobs: jobs.map((job) => ({ ...job, tests: tests.indexOf(job.tests) })) };
}

const PYTHON_RUNNER: Runner = {
  steps: false,
  open({ workers, start }) {
    const pool = new Pool<Job, WorkerResult>(workers, start, { largest: LARGEST_BATCH, message: pythonBatch });
    return { run: async (job) => executionOf(await pool.run(job), job), close: () => pool.close() };
  },
};

/** A sandbox that has just proved itself on this machine. */
export async function openSandbox(options: SandboxOptions = {}, runner = PYTHON_RUNNER): Promise<CheckedSandbox> {
  if (process.platform !== "linux" && process.platform !== "darwin") {
    throw usageError("Testing code needs Linux or macOS. On Windows, run fairmark inside WSL 2 (wsl --install).");
  }
  const { workers = availableParallelism(), sandbox: isolated = true, signal } = options;
  const python = await findPython(options.python);
  let latest: Worker | undefined;
  const start = () => (latest = startWorker({ python: python.path, isolated, steps: runner.steps }));
  const versions: Record<string, string> = { python: python.version };
  const pool = runner.open({ workers, start, python, versions });
  const close = () => {
    signal?.removeEventListener("abort", close);
    return pool.close();
  };
  signal?.addEventListener("abort", close);
  try {
    signal?.throwIfAborted();
    const findings = await probe(pool, isolated ? [...PROBES.harness, ...PROBES.isolation] : PROBES.harness);
    const untrue = findings.filter(({ holds }) => !holds).map(({ claim }) => claim);
    if (untrue.length > 0) throw new Error(`It is not true here that ${untrue.join(", or that ")}.`);
    versions.sandbox = await (latest as Worker).ready;
    return {
      run: sharingIdenticalJobs(pool).run,
      close,
      python,
      versions,
      findings,
      capacity: workers * JOBS_PER_WORKER,
    };
  } catch (error) {
    await close();
    if (kindOf(error) === "usage" || signal?.aborted) throw error;
    throw usageError(`The sandbox failed its self-check. ${messageOf(error)} ${NO_ISOLATION_ADVICE}`, error);
  }
}
