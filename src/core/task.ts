import type { Model, ModelReply, ModelRequest } from "./model.js";

/** All three sides of a trial (input, expected, output) are plain JSON, since they are stored. */
export interface Case<Input = unknown, Expected = unknown> {
  id: string;
  input: Input;
  expected: Expected;
  /** Cases that are not independent, such as questions on one passage, share a cluster. */
  cluster?: string;
  /** What results can be broken down by, such as `type` or `document`. */
  tags?: Record<string, string>;
}

export interface Score {
  /** A metric that does not apply to the trial is left out, never set to 0. */
  values: Record<string, number>;
  /** The names of values that apply to the trial but could not be decided. They count as missing. */
  unscored?: string[];
  /** The outcome that the summary counts, such as "wrong answer". */
  label?: string;
  /** What explains the values. */
  detail?: Record<string, unknown>;
}

export interface TrialContext {
  /** From the run's seed, the case and the sample's number. */
  readonly seed: number;
  readonly signal: AbortSignal;
  /** Work it into the seed of a request whose reply may be unusable, or a resumed run is handed the same reply again. */
  readonly earlierFaults: number;
  /** Calls the model and stores the exchange. A resumed trial gets the stored reply to the same request for free. */
  ask(model: Model, request: ModelRequest): Promise<ModelReply>;
}

export interface Scorer<Input = unknown, Expected = unknown, Output = unknown> {
  readonly name: string;
  /** Throws where it cannot judge: that is a fault, never a 0. */
  score(trial: { input: Input; expected: Expected; output: Output }, context: TrialContext): Promise<Score>;
}

/** Makes the calls that one trial would, and nothing else that costs money. `replying` gives a context with stand-in replies. */
export type DryRunTrial<Input = unknown, Expected = unknown, Output = unknown> = (
  trial: { input: Input; expected: Expected; output?: Output },
  replying: (replyTo: (request: ModelRequest) => string) => TrialContext,
) => Promise<unknown>;

export interface Task<Input = unknown, Expected = unknown, Output = unknown> {
  /** Absent where every output was imported. */
  solve?(input: Input, context: TrialContext): Promise<Output>;
  readonly scorers: readonly Scorer<Input, Expected, Output>[];
  /** What a dry run does in place of solving and scoring. */
  rehearse?(...rehearsed: Parameters<DryRunTrial<Input, Expected, Output>>): Promise<unknown>;
  /** Called when solving ends, for what only the outputs together can show. The `unsound` ones become faults. */
  audit?(solved: readonly Trial<Output>[]): Promise<{ unsound: readonly Trial[]; fault: string } | undefined>;
  /** How many trials are in each stage at once. What batches its work wants many. */
  readonly concurrency?: { solve?: number; score?: number };
  /** The names of the progress bars. */
  readonly stages?: { solve?: string; score?: string };
}

/** One cell of a run: a case, and one sample of it. */
export interface Trial<Output = unknown> {
  /** Its place in the run, which for imported outputs is the row's place in the file. */
  position: number;
  caseId: string;
  sample: number;
  output?: Output;
  /** By scorer. A scorer's score is kept when another one faults. */
  scores: Record<string, Score>;
  /** Every scorer has given its score. */
  scored: boolean;
  /** Why the last attempt gave no score. */
  fault?: string;
  /** How many attempts ended so. */
  faults: number;
}
