import { usageError } from "../core/errors.js";
import { withNumbersAsText } from "../files/json-numbers.js";
import { unpacked } from "../files/json-records.js";
import { type FileRecord, fieldOf, readContents, tableOf } from "../files/records.js";
import { readAkasha } from "./akasha.js";
import { readAkashaText } from "./akasha-text.js";
import { ASKED, RESPONSE, SURE_REFERENCE } from "./columns.js";
import type { QuestionSet, QuestionType } from "./question-set.js";
import { typeNamed } from "./question-types.js";
import { hasSetHeader, readRows, SET_COLUMNS } from "./rows.js";
import { readSquad } from "./squad.js";

const SAVED_SET_COLUMNS = ["id", "type", "question", "answer"];
const LAYOUTS = `A question set has the lists "question" and "answer" (akasha's layout), "data" (SQuAD's), or a question and its answer in each row.`;

function setOfJson(records: FileRecord[], path: string, type: QuestionType, holdsAnswers: boolean): QuestionSet {
  // A lone row's list of messages is no column of a data frame.
  const isConversation = records[0] && Object(Object(fieldOf(records[0], ...ASKED))[0]).content !== undefined;
  const rows = isConversation ? records : unpacked(records, path, SET_COLUMNS);
  if (records.length === 1) {
    const file = { fields: records[0]?.fields ?? {}, where: path };
    // Ragas has lists side by side too, but its "answer" is a system's.
    const isAkasha = rows === records || fieldOf(file, ...SURE_REFERENCE, ...RESPONSE) === undefined;
    if (isAkasha && Array.isArray(fieldOf(file, "question"))) return readAkasha(file, type);
    if (rows === records && fieldOf(file, "data") !== undefined) return readSquad(file);
  }
  if (rows.some((row) => fieldOf(row, ...SET_COLUMNS) !== undefined)) return readRows(rows, path, type, holdsAnswers);
  if (rows.length === 0) return { questions: [] };
  throw usageError(`${path} is not a question set. ${LAYOUTS}`);
}

async function setOf(path: string, type: QuestionType, holdsAnswers: boolean, encoding?: string): Promise<QuestionSet> {
  const contents = await readContents(path, SET_COLUMNS, encoding);
  if ("json" in contents) return setOfJson(contents.json.map(withNumbersAsText), path, type, holdsAnswers);
  if ("text" in contents && !/\.[ct]sv(\.gz)?$/i.test(path) && !hasSetHeader(contents.text)) {
    const set = readAkashaText(contents.text, path, type);
    if (set) return set;
  }
  const rows = await tableOf(contents, path, SET_COLUMNS, SAVED_SET_COLUMNS);
  return rows.length === 0 ? { questions: [] } : readRows(rows, path, type, holdsAnswers);
}

/**
 * A set in any layout that is known. A damaged or empty one is an error that names the place. `type` is for a file that
 * names none, and `holdsAnswers` for one whose own answers are to be scored.
 */
export async function readQuestionSet(
  path: string,
  type = "fact",
  encoding?: string,
  holdsAnswers = false,
): Promise<QuestionSet> {
  const set = await setOf(path, typeNamed(type, "--type"), holdsAnswers, encoding);
  if (set.questions.length === 0) throw usageError(`${path} has no questions.`);
  // A row that was copied to make a new question keeps the old one's id.
  const ids = new Set<string>();
  for (const question of set.questions) {
    while (ids.has(question.id)) question.id += `#${ids.size + 1}`;
    ids.add(question.id);
  }
  return set;
}
