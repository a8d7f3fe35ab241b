import { usageError } from "../core/errors.js";
import { type FileRecord, fieldOf, optionalText } from "../files/records.js";
import { plainName } from "../files/table.js";
import { choiceOf, evidenceOf } from "./akasha.js";
import { questionText, recordOf } from "./json-shape.js";
import type { Evidence, Question, QuestionSet, QuestionType } from "./question-set.js";
import { typeNamed } from "./question-types.js";

const HEADER_CELLS = 20;
const QUESTION = ["question", "questions", "query", "user_input", "問題", "问题", "題目", "题目", "câu hỏi"];
const ANSWER = [
  ...["answer", "answers", "reference", "reference answer", "ground_truth", "expected_output", "correct answer"],
  ...["答案", "參考答案", "参考答案", "câu trả lời", "trả lời", "đáp án"],
];
/** They tell a table's header from the rows above it. */
export const SET_COLUMNS = [...QUESTION, ...ANSWER];

/** Whether text opens as a table of questions does, which tells it from akasha's lines of tab-separated options. */
export const hasSetHeader = (text: string): boolean =>
  text.split(/[\t\r\n]+/, HEADER_CELLS).some((cell) => QUESTION.includes(cell.trim().toLowerCase()));

/** A spreadsheet would run a CSV cell that starts so, and it is saved after an apostrophe. */
export const FORMULA_START = /^'*[=+\-@\t\r]/;

function withPlainCells({ fields, where }: FileRecord, isTable: boolean): FileRecord {
  const entries = Object.entries(fields).map(([name, cell]) => {
    if (typeof cell !== "string") return [name, cell];
    const text = isTable && cell.startsWith("'") && FORMULA_START.test(cell) ? cell.slice(1) : cell;
    return [name.normalize(), text.trim() === "" ? undefined : text.replaceAll("\r\n", "\n").normalize()];
  });
  return { fields: Object.fromEntries(entries), where };
}

/** The numbers of the columns "option 1", "option 2" and so on, in order. Options may be lettered instead. */
function numbered({ fields }: FileRecord, pattern: RegExp): { mark: string; value: unknown }[] {
  return Object.entries(fields)
    .flatMap(([name, value]) => {
      const mark = pattern.exec(plainName(name))?.[1];
      return mark === undefined ? [] : [{ mark, value }];
    })
    .sort((a, b) => a.mark.localeCompare(b.mark, "en", { numeric: true }));
}

function parsedCell(cell: unknown, where: string): unknown {
  try {
    return typeof cell === "string" ? JSON.parse(cell) : cell;
  } catch {
    throw usageError(`${where} is not valid JSON. Put it back as it was, or empty the cell.`);
  }
}

function evidenceIn(record: FileRecord): Evidence[] {
  const { where } = record;
  const listed = [parsedCell(fieldOf(record, "evidence"), `${where}: "evidence"`) ?? []].flat();
  const inColumns = numbered(record, /^quote(\d*)$/)
    .filter(({ value }) => value !== undefined)
    .map(({ mark, value: quote }) => ({
      ...recordOf(parsedCell(fieldOf(record, `location${mark}`), `${where}: "location ${mark}"`) ?? {}, where).fields,
      source: fieldOf(record, `source${mark}`) ?? "",
      page: fieldOf(record, `page${mark}`),
      quote,
    }));
  return [...listed, ...inColumns].map((item, at) => evidenceOf(item, `${where}, evidence ${at + 1}`));
}

function textsOf(value: unknown, where: string): string[] {
  // Hugging Face's copies of SQuAD have { text: [...] }, and the original has [{ text }].
  const texts = [value ?? []].flat().flatMap((item) => Object(item).text ?? item);
  if (texts.some((text) => typeof text === "object"))
    throw usageError(`${where}: an answer or an option must be text.`);
  return texts.map((text) => String(text).trim()).filter(Boolean);
}

function optionsIn(record: FileRecord): string[] {
  const listed = fieldOf(record, "options", "choices");
  if (listed !== undefined) return textsOf(parsedCell(listed, `${record.where}: "options"`), record.where);
  const cells = numbered(record, /^(?:option|choice|選項|选项)(\d+|[a-z])$/).map(({ value }) => value);
  const used = cells.slice(0, cells.findLastIndex((cell) => cell !== undefined) + 1);
  // Closing the gap would move the later options from under the right one's number.
  if (used.includes(undefined)) throw usageError(`${record.where}: option ${used.indexOf(undefined) + 1} is empty.`);
  return textsOf(used, record.where);
}

const numberOf = (mark: string) => (/^[a-z]$/i.test(mark) ? mark.toLowerCase().charCodeAt(0) - 96 : Number(mark));

/** The right option's number, from its own column or from the answer, which may be its text, number or letter. */
function keyOf(record: FileRecord, options: readonly string[], answer: string | undefined): number | string {
  const stated = optionalText(record, "right option")?.trim();
  const byText = options.indexOf(answer ?? "") + 1;
  if (stated !== undefined) {
    if (answer === undefined || byText === numberOf(stated)) return numberOf(stated) || stated;
    throw usageError(`${record.where}: the answer "${answer}" is not option ${stated}. Make them agree, or empty one.`);
  }
  const byMark = numberOf(answer ?? "");
  if (byText > 0 && options[byMark - 1] !== undefined && byMark !== byText) {
    throw usageError(
      `${record.where}: the answer "${answer}" may be option ${byMark} or the text of option ${byText}. Add a "right option" column with the number.`,
    );
  }
  return byText || byMark || (answer ?? "");
}

function questionOf(record: FileRecord, number: number, otherwise: QuestionType): Question {
  const { where } = record;
  const question = questionText(optionalText(record, ...QUESTION), where);
  const type = typeNamed(optionalText(record, "type", "question_type") ?? otherwise, `${where}: "type"`);
  const others = [
    fieldOf(record, "other_answers"),
    ...numbered(record, /^otheranswer(\d+)$/).map(({ value }) => value),
  ];
  const answers = [fieldOf(record, ...ANSWER), ...others].flatMap((value) => textsOf(value, where));
  const options = optionsIn(record);
  if (answers.length === 0 && options.length === 0 && type !== "irrelevant") {
    throw usageError(`${where}: the answer is empty. If the documents give none, set the row's "type" to irrelevant.`);
  }
  const side =
    options.length > 0 ? choiceOf([...options, keyOf(record, options, answers[0])], where, false) : { answers };
  const id = optionalText(record, "id")?.trim() ?? String(number);
  return { id, question, type, style: "essay", ...side, evidence: evidenceIn(record) };
}

/** One question a row, from a table or JSON lines. */
export function readRows(
  records: readonly FileRecord[],
  path: string,
  otherwise: QuestionType,
  isTable = false,
): QuestionSet {
  const columns = [...new Set(records.flatMap(({ fields }) => Object.keys(fields)))];
  const has = (names: string[]) =>
    columns.some((column) => names.map(plainName).includes(plainName(column.normalize())));
  if (!has(QUESTION) || !has([...ANSWER, "right option"])) {
    throw usageError(
      `${path} is not a question set: it needs the columns "question" and "answer", and has: ${columns.join(", ")}.`,
    );
  }
  return { questions: records.map((record, at) => questionOf(withPlainCells(record, isTable), at + 1, otherwise)) };
}
