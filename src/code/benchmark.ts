import type { PinnedFile } from "../files/download.js";
import type { FileRecord } from "../files/records.js";
import type { Job } from "../sandbox/sandbox.js";

/** What a model may see of a problem. */
export interface Opening {
  prompt: string;
  entryPoint: string;
}

export interface Problem extends Opening {
  taskId: string;
  /** Tests that really run when they follow a program: what `codeEval` takes as a reference. */
  reference: string;
  /** A right completion of the prompt, where the benchmark has one. */
  canonicalSolution?: string;
}

/** What a model's text amounts to. */
export interface Program {
  solution: string;
  /** The same as a continuation of the prompt, which is what human-eval reads. */
  completion?: string;
}

/** How one family of benchmarks is read, asked and tested. */
export interface Benchmark {
  title: string;
  /** A path, or an official file to fetch. */
  file: string | PinnedFile;
  timeoutSeconds: number;
  /** Where a base model's completion ends, the commonest first, since some providers take only four. */
  stop: readonly string[];
  problemOf(record: FileRecord): Problem;
  /** What a chat model is asked. A base model gets the prompt itself. */
  instruction(opening: Opening): string;
  fromCompletion(completion: string, opening: Opening): Program;
  /** Nothing, where the reply holds no code. */
  fromReply(reply: string, opening: Opening): Program | undefined;
  /** A program that compiles and does nothing. */
  stub(opening: Opening): string;
  job(solution: string, problem: Problem, timeoutSeconds: number): Job;
}
