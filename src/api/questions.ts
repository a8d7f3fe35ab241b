import { usageError } from "../core/errors.js";
import type { Summary } from "../core/summary.js";
import type { Question } from "../questions/question-set.js";
import type { RetrievalOptions } from "../retrieval/settings.js";
import type { ModelOptions } from "./model-options.js";
import type { RunOptions } from "./options.js";
import type { DataSource } from "./qa-index.js";

export interface QuestionsOptions extends RunOptions, ModelOptions, RetrievalOptions {
  docs: DataSource;
  /** How many questions. The default is 10. */
  n?: number;
  /** `fact` (the default), `summary`, `irrelevant` or `compared`, or any of akasha's aliases. Several make a mix. */
  type?: string | readonly string[];
  /** `essay` (the default) or `single_choice`. */
  style?: string;
  /** The options of a single choice. The default is 4. */
  choices?: number;
  topic?: string;
  /** A tag such as `vi` or `zh-Hant`, a name, or one of akasha's codes. The default is each document's own. */
  language?: string;
  /** The set's file: JSON, or by its extension CSV or XLSX. The default is `questionset/RUN.json`. */
  out?: string;
}

export interface WrittenQuestions {
  /** Its `shortfall` says why there are fewer questions than were asked for. */
  summary: Summary;
  questions: Question[];
  /** The file's `answer` list: text, or the numbered options and then the right one's number. */
  answers: (string | string[])[];
  /** Absent where no question passed, since an empty set is never saved. */
  path?: string;
}

export async function writeQuestions(_options: QuestionsOptions): Promise<WrittenQuestions> {
  throw usageError("Writing questions is not built yet.");
}
