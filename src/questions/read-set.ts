import { messageOf, usageError } from "../core/errors.js";
import { readText } from "../files/read.js";
import { fieldOf } from "../files/records.js";
import { readAkasha } from "./akasha.js";
import { recordOf } from "./json-shape.js";
import type { QuestionSet } from "./question-set.js";
import { readSquad } from "./squad.js";

const LAYOUTS = `A question set has the lists "question" and "answer" (akasha's layout) or "data" (SQuAD's).`;

function parseJson(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw usageError(`${path}: not valid JSON (${messageOf(error)}). ${LAYOUTS}`, error);
  }
}

function setOf(json: unknown, path: string): QuestionSet {
  const file = recordOf(Array.isArray(json) ? {} : json, path);
  if (fieldOf(file, "question") !== undefined) return readAkasha(file);
  if (fieldOf(file, "data") !== undefined) return readSquad(file);
  throw usageError(`${path} is not a question set. ${LAYOUTS}`);
}

/** A set in any layout that is known. A damaged or empty one is an error that names the place. */
export async function readQuestionSet(path: string): Promise<QuestionSet> {
  const set = setOf(parseJson(await readText(path), path), path);
  if (set.questions.length === 0) throw usageError(`${path} has no questions.`);
  return set;
}
