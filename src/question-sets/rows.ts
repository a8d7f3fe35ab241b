import { attempt, usageError } from "../core/errors.js";
import { recordOf } from "../files/json-records.js";
import { itemsOf } from "../files/list-cell.js";
import { type FileRecord, fieldOf, hasField, optionalText } from "../files/records.js";
import { plainName } from "../files/table.js";
import { plainText } from "../files/text.js";
import { choiceOf, evidenceOf } from "./akasha.js";
import { ASKED, type Columns, columnsOf, namesAmong, QUESTION, REFERENCE } from "./columns.js";
import { exchangeOf, HISTORY } from "./conversation.js";
import { questionText } from "./json-shape.js";
import type { Evidence, Question, QuestionSet, QuestionType } from "./question-set.js";
import { typeNamed } from "./question-types.js";
import { recordedReplyOf, referenceContextsOf } from "./recorded.js";

const HEADER_CELLS = 20;
/** Their cells may hold a list. Under a singular name, a list may well be the one right answer. */
const LISTS = /^(?:(?:other|reference|gold|golden|correct)?answers|references|groundtruths|options|choices)$/;
const OPTION = /^(?:option|choice|選項|选项|lựachọn|phươngán|đápán)(\d+|[a-z])$/;
/** They tell a table's header from the rows above it. */
export const SET_COLUMNS = [...QUESTION, ...REFERENCE, "input", "messages", "turns", "response", "actual_output"];

/** Whether text opens as a table of questions does, which tells it from akasha's lines of tab-separated options. */
export const hasSetHeader = (text: string): boolean =>
  text.split(/[\t\r\n]+/, HEADER_CELLS).some((cell) => QUESTION.includes(cell.normalize().trim().toLowerCase()));

function plainCell(name: string, cell: unknown): unknown {
  if (typeof cell !== "string") return cell;
  // A location is JSON, in which an accent must not join the letter of an escape.
  if (cell.startsWith("{") && plainName(name).startsWith("location")) return cell;
  const items = LISTS.test(plainName(name)) ? itemsOf(cell) : undefined;
  return items ?? (cell.trim() === "" ? undefined : plainText(cell));
}

function withPlainCells({ fields, where }: FileRecord): FileRecord {
  const entries = Object.entries(fields).map(([name, cell]) => [name, plainCell(name, cell)]);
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
  const cell = fieldOf(record, "evidence");
  const isQuote = typeof cell === "string" && !/^\s*[[{]/.test(cell);
  const listed = [isQuote ? { source: "", quote: cell } : (parsedCell(cell, `${where}: "evidence"`) ?? [])].flat();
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
  return texts.map((text) => plainText(String(text)).trim()).filter(Boolean);
}

const isBlank = (cell: unknown) => String(cell ?? "").trim() === "";

/** Exam banks name the columns by their letters alone. */
function optionCells(record: FileRecord): unknown[] {
  const named = numbered(record, OPTION);
  const lettered = numbered(record, /^([a-j])$/);
  const isBank = named.length === 0 && lettered[0]?.mark === "a" && lettered[1]?.mark === "b";
  return (isBank ? lettered : named).map(({ value }) => value);
}

function optionsIn(record: FileRecord): string[] {
  const listed = fieldOf(record, "options", "choices");
  const cells = listed === undefined ? optionCells(record) : [parsedCell(listed, `${record.where}: "options"`)].flat();
  const used = cells.slice(0, cells.findLastIndex((cell) => !isBlank(cell)) + 1);
  // Closing the gap would move the later options from under the right one's number.
  if (used.some(isBlank)) throw usageError(`${record.where}: option ${used.findIndex(isBlank) + 1} is empty.`);
  return textsOf(used, record.where);
}

/** "2", "B", "(b)" and "Ｂ." are all 2. */
function numberOf(written: string): number {
  const mark = written.normalize("NFKC").replace(/^\(|[).]$/g, "");
  return /^[a-z]$/i.test(mark) ? mark.toLowerCase().charCodeAt(0) - 96 : Number(mark);
}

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

/** Whether answers are places in a list of `choices` that count from 0, as in MMLU. Fails where they may be. */
function countsFromZero(records: readonly FileRecord[], { references }: Columns, path: string): boolean {
  if (!records.every((record) => hasField(record, "choices") && !optionalText(record, "right option"))) return false;
  const keys = records
    .map(withPlainCells)
    .map((record) => ({ key: String(fieldOf(record, ...references)).trim(), options: optionsIn(record) }));
  const isFromOne = keys.some(({ key, options }) => !/^\d+$/.test(key) || Number(key) >= options.length);
  if (isFromOne || keys.every(({ key, options }) => options.includes(key))) return false;
  if (keys.some(({ key }) => key === "0")) return true;
  throw usageError(
    `${path}: its answers may count the choices from 0 or from 1. Give them in a column "right option", from 1.`,
  );
}

interface Reading {
  fromZero: boolean;
  columns: Columns;
  /** The type of a row that names none. */
  type: QuestionType;
  holdsAnswers: boolean;
  /** Logs, or another tool's data set. A row may lack its reference, and a "type" column may mean anything. */
  isLoose: boolean;
}

function typeOf(record: FileRecord, { type, isLoose }: Reading): QuestionType {
  const named = () => typeNamed(optionalText(record, "type", "question_type") ?? type, `${record.where}: "type"`);
  return isLoose ? (attempt(named) ?? type) : named();
}

function questionOf(written: FileRecord, number: number, reading: Reading): Question {
  const { columns, holdsAnswers, isLoose } = reading;
  const exchange = exchangeOf(written, ASKED);
  const record = withPlainCells(written);
  const { where } = record;
  const question = questionText(exchange.question, where);
  const type = typeOf(record, reading);
  const others = [
    fieldOf(record, "other_answers"),
    ...numbered(record, /^otheranswer(\d+)$/).map(({ value }) => value),
  ];
  const answers = [fieldOf(record, ...columns.references), ...others].flatMap((value) => textsOf(value, where));
  const options = optionsIn(record);
  if (answers.length === 0 && options.length === 0 && type !== "irrelevant" && !isLoose) {
    throw usageError(`${where}: the answer is empty. If the documents give none, set the row's "type" to irrelevant.`);
  }
  const key = () => (reading.fromZero ? Number(answers[0]) + 1 : keyOf(record, options, answers[0]));
  const side = options.length > 0 ? choiceOf([...options, key()], where, false) : { answers };
  const id = optionalText(record, "id")?.trim() ?? String(number);
  const [evidence, contexts] = [evidenceIn(record), referenceContextsOf(written, columns)];
  return {
    ...{ id, question, history: exchange.history, type, style: "essay", ...side },
    evidence: evidence.length > 0 ? evidence : contexts,
    recorded: holdsAnswers ? recordedReplyOf(written, columns, exchange) : undefined,
  };
}

/** Columns among which no misspelt "answer" can hide. */
const BARE_COLUMNS = [...ASKED, ...HISTORY, "id"].map(plainName);

/** One question a row, from a table or JSON lines. With `holdsAnswers`, each has the answer that its row records. */
export function readRows(
  records: readonly FileRecord[],
  path: string,
  type: QuestionType,
  holdsAnswers: boolean,
): QuestionSet {
  const columns = columnsOf(records, holdsAnswers);
  const { present, references, response, evidence } = columns;
  const has = (names: string[]) => namesAmong(present, names).length > 0;
  const hasResponses = response !== undefined || records.some((record) => exchangeOf(record, ASKED).reply);
  const isLoose =
    hasResponses || evidence.length > 0 || present.every((column) => BARE_COLUMNS.includes(plainName(column)));
  if (!has(ASKED) || !(isLoose || references.length > 0 || has(["right option"]))) {
    throw usageError(
      `${path} is not a question set: it needs the columns "question" and "answer", or "question" and "response" for ` +
        `logs, and has: ${present.join(", ")}.`,
    );
  }
  const reading = { columns, type, holdsAnswers, isLoose, fromZero: countsFromZero(records, columns, path) };
  return { questions: records.map((record, at) => questionOf(record, at + 1, reading)), hasResponses };
}
