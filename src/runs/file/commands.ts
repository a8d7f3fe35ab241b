// The commands that a file can list, and their keys, which are the library's options.

import { type Declarations, type Option, STRING, STRINGS, text } from "../../core/options.js";
import type { Summary } from "../../core/summary.js";
import { CODE_OPTIONS } from "../../kinds/code/options.js";
import { QA_OPTIONS, RETRIEVAL_ONLY_OPTION } from "../../kinds/qa/options.js";
import { unusedOptions } from "../../kinds/qa/unused-options.js";
import { QUESTIONS_OPTIONS, QUESTIONS_SEARCH_OPTIONS } from "../../kinds/questions/options.js";
import { SCORE_OPTIONS } from "../../kinds/score/options.js";
import { CALL_OPTIONS, MODEL_OPTIONS, RUN_OPTIONS } from "../../runner/options.js";

export type Values = Record<string, unknown>;

export interface FileCommand {
  name: string;
  keys: Declarations;
  /** The options that have no effect beside these, with the reason. */
  unused?(options: Values): Iterable<[Declarations, reason: string]>;
  /** The values have been held against `keys`. */
  evaluate(options: Values): Promise<Summary>;
}

/** Options that a file must not hold, and why. */
export const BARRED: Record<string, string> = {
  sandbox: 'A file cannot turn the sandbox off, or on. Only "fairmark code --no-sandbox" can.',
  dryRun: 'A dry run covers the whole file: give "fairmark run --dry-run".',
};

/** In a file, `command` names the kind of run, so qa's own option of that name is `program`. */
export const libraryOptions = ({ program, ...values }: Values): Values =>
  program === undefined ? values : { ...values, command: program };

function keysOf({ command: program, ...declared }: Declarations): Declarations {
  const keys = Object.entries<Option | undefined>({ ...declared, program });
  return Object.fromEntries(keys.filter(([key, option]) => option?.schema && !(key in BARRED))) as Declarations;
}

const required = (placeholder: string, help: string, schema = STRING) =>
  text(placeholder, help, { required: true, schema });

export const FILE_COMMANDS: FileCommand[] = [
  {
    name: "code",
    keys: keysOf({
      benchmark: required("<name>", "a benchmark's name, or a file of problems"),
      ...{ ...CODE_OPTIONS, ...MODEL_OPTIONS, ...RUN_OPTIONS },
    }),
    evaluate: async (options) => (await import("../../kinds/code/evaluate.js")).evaluateCode(options as never),
  },
  {
    name: "qa",
    keys: keysOf({
      set: required("<file>", "a question set"),
      ...{ ...QA_OPTIONS, ...RETRIEVAL_ONLY_OPTION, ...MODEL_OPTIONS, ...RUN_OPTIONS },
    }),
    unused: unusedOptions,
    evaluate: async (options) =>
      options.retrievalOnly
        ? (await import("../../kinds/qa/retrieval.js")).evaluateRetrieval(options as never)
        : (await import("../../kinds/qa/evaluate.js")).evaluateAnswers(options as never),
  },
  {
    name: "score",
    keys: keysOf({
      pairs: required("<file>", "rows of candidate, reference[, question][, label]", {
        anyOf: [STRING, { type: "array", items: { type: "object" } }],
      }),
      ...{ ...SCORE_OPTIONS, ...CALL_OPTIONS, ...RUN_OPTIONS },
    }),
    evaluate: async (options) =>
      (await import("../../kinds/score/evaluate.js")).scoreInto(options as never, (summary) => summary),
  },
  {
    name: "questions",
    keys: keysOf({
      docs: { ...required("<sources...>", "files, folders or URLs", STRINGS), names: "path" },
      ...{ ...RUN_OPTIONS, ...QUESTIONS_OPTIONS, ...MODEL_OPTIONS, ...QUESTIONS_SEARCH_OPTIONS },
    }),
    evaluate: async (options) =>
      (await (await import("../../kinds/questions/evaluate.js")).writeQuestions(options as never)).summary,
  },
];

/** Each run of a matrix gets a `name` and an `out` of its own. */
export const canVary = (key: string): boolean => key !== "name" && key !== "out";

/** `checkpoints` is a matrix over `model`, whose order counts. */
export const takesCheckpoints = ({ name }: FileCommand): boolean => name === "code" || name === "qa";
