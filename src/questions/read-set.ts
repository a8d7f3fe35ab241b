import { messageOf, usageError } from "../core/errors.js";
import { readBytes } from "../files/read.js";
import { fieldOf, parseJsonRecords, readRecords } from "../files/records.js";
import { containerOf } from "../files/signature.js";
import { readAkasha } from "./akasha.js";
import { readAkashaText } from "./akasha-text.js";
import type { QuestionSet, QuestionType } from "./question-set.js";
import { typeNamed } from "./question-types.js";
import { hasSetHeader, readRows, SET_COLUMNS } from "./rows.js";
import { readSquad } from "./squad.js";

const LAYOUTS = `A question set has the lists "question" and "answer" (akasha's layout), "data" (SQuAD's), or a question and its answer in each row.`;

function setOfJson(text: string, path: string, type: QuestionType): QuestionSet {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    // Several values, one after another, are rows.
    if (/\}\s*[\r\n]\s*\{/.test(text)) return readRows(parseJsonRecords(text, path), path, type);
    throw usageError(`${path}: not valid JSON (${messageOf(error)}). ${LAYOUTS}`, error);
  }
  const file = { fields: Object(json), where: path };
  if (Array.isArray(fieldOf(file, "question"))) return readAkasha(file, type);
  if (fieldOf(file, "data") !== undefined) return readSquad(file);
  if ([json].flat().some((row) => fieldOf({ fields: Object(row), where: path }, ...SET_COLUMNS) !== undefined)) {
    return readRows(parseJsonRecords(JSON.stringify(json), path), path, type);
  }
  throw usageError(`${path} is not a question set. ${LAYOUTS}`);
}

async function setOf(path: string, type: QuestionType): Promise<QuestionSet> {
  const bytes = await readBytes(path);
  const table = async () => readRows(await readRecords(path, SET_COLUMNS), path, type, true);
  if (containerOf(bytes) || /\.[ct]sv(\.gz)?$/i.test(path)) return table();
  const text = (await import("../files/text.js")).decodeText(bytes, path);
  if (text.trim() === "") return { questions: [] };
  if (/\.(jsonl?|ndjson)(\.gz)?$/i.test(path) || /^\s*(\[\s*)?\{/.test(text)) return setOfJson(text, path, type);
  return (hasSetHeader(text) ? undefined : readAkashaText(text, path, type)) ?? table();
}

/** A set in any layout that is known. A damaged or empty one is an error that names the place. `type` is for a file that names none. */
export async function readQuestionSet(path: string, type = "fact"): Promise<QuestionSet> {
  const set = await setOf(path, typeNamed(type, "--type"));
  if (set.questions.length === 0) throw usageError(`${path} has no questions.`);
  // A row that was copied to make a new question keeps the old one's id.
  const ids = new Set<string>();
  for (const question of set.questions) {
    while (ids.has(question.id)) question.id += `#${ids.size + 1}`;
    ids.add(question.id);
  }
  return set;
}
