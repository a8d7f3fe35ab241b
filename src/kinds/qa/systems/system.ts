import type { Task, TrialContext } from "../../../core/task.js";
import type { Meter, Quote } from "../../../core/usage.js";
import type { TextOptions } from "../../../files/text.js";
import type { Control } from "../../../run/loop.js";
import type { StoredModel } from "../../../runner/model-options.js";
import type { QaCase, QaInput } from "../cases.js";
import type { SystemOptions } from "../options.js";
import type { QaOutput } from "../output.js";
import type { StoredEndpoint } from "./endpoint-request.js";

/** What a run keeps of its system under test. */
export interface SystemSettings {
  /** `model` for the built-in system, or a name in `USER_SYSTEMS`. */
  kind: string;
  /** Beside the user's own system, it only judges or diagnoses. */
  model?: StoredModel;
  passages?: number;
  endpoint?: StoredEndpoint;
  /** Without the values that may be keys. It is shown, and never run. */
  command?: string;
  timeoutSeconds?: number;
  answers?: string;
  concurrency?: number;
}

/** The system under test. */
export interface System extends Pick<Task<QaInput, unknown, QaOutput>, "audit"> {
  solve(input: QaInput, context: TrialContext): Promise<QaOutput>;
  concurrency?: number;
  /** What the run must store in order to open it again. */
  settings?: Partial<SystemSettings>;
  /** Of a file of answers, those that match no question. */
  unusedRows?: string[];
  close?(): Promise<void>;
}

/** What a user's system is opened with. */
export interface SystemSetup {
  settings: SystemSettings;
  /** The caller's options, which come before the stored settings. */
  given: SystemOptions & Control & TextOptions;
  concurrency?: number;
  cases: readonly QaCase[];
  /** Those of the cases, and of the questions that `--limit` left out. */
  inputs: readonly QaInput[];
  meter: Meter;
  /** It has answered before in this run. */
  hasReplied: boolean;
  /** A stream of those had a mark at its end. */
  marksEnds: boolean;
}

/** The user's system may pay for each question too. How many tokens that takes is not known here. */
export const USER_SYSTEM_QUOTE: Quote = { model: "your system", inputTokens: 0, outputTokens: 0, mostOutputTokens: 0 };

/** The file that `--request @FILE` names. */
export const requestFile = (request: SystemOptions["request"]): string | undefined =>
  typeof request === "string" && request.startsWith("@") ? request.slice(1) : undefined;

/** A system may repeat the request, key and all. */
export const withoutKeys = (output: QaOutput, redact: (text: string) => string): QaOutput => ({
  ...output,
  answer: redact(output.answer ?? ""),
  context: output.context?.map(({ text }) => ({ text: redact(text) })),
});
