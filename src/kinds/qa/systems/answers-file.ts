import { resolve } from "node:path";
import { groupBy } from "../../../core/collections.js";
import { fault, usageError } from "../../../core/errors.js";
import { someOf } from "../../../core/wording.js";
import { asSpelt } from "../../../files/json-numbers.js";
import { type FileRecord, fieldOf, readRecords } from "../../../files/records.js";
import { ASKED, type Columns, columnsOf, EITHER, namesAmong, RESPONSE } from "../../../question-sets/columns.js";
import { exchangeOf } from "../../../question-sets/conversation.js";
import { recordedReplyOf } from "../../../question-sets/recorded.js";
import { foldText } from "../../../text/words.js";
import { conversationKey, type QaCase, type QaInput } from "../cases.js";
import type { QaOutput } from "../output.js";
import { askedText } from "../prompts.js";
import { recordedOutput } from "./recorded.js";
import type { System, SystemSetup } from "./system.js";

/** Ever looser forms of a question. The last lets a spreadsheet change its quotation marks, or a person drop its "?". */
const FORMS = [
  (text: string) => text.trim(),
  (text: string) => foldText(text).replace(/\s+/g, ""),
  (text: string) => foldText(text).replace(/(?![#%]|(?<=\d)\.\d|-\d)[\s\p{P}]/gu, ""),
];

interface Row extends Pick<QaInput, "question" | "history"> {
  record: FileRecord;
  output?: QaOutput;
}

/** The set may have been corrected since it was copied. */
const MOST_SHARE_EQUAL = 0.8;
const BESIDE_ANSWERS = [...ASKED, "id", "type", "history"];

/** A file of answers needs no references, so its "answer" is the response, unless it is a set with a column added. */
function responseColumn(records: readonly FileRecord[], found: Columns, cases: readonly QaCase[], path: string) {
  const [either, rival] = namesAmong(found.present, EITHER);
  if (either === undefined) return undefined;
  const known = [either, ...found.passages, ...namesAmong(found.present, BESIDE_ANSWERS)];
  const others = found.present.filter(
    (name) => !known.includes(name) && records.some(({ fields }) => Number.isNaN(Number(fields[name] ?? 0))),
  );
  const references = new Map(cases.map(({ input, expected }) => [input.question, expected.answers]));
  const matches = records.flatMap((record) => {
    const [reference] = references.get(String(exchangeOf(record, ASKED).question).trim()) ?? [];
    return reference === undefined ? [] : foldText(reference) === foldText(String(fieldOf(record, either)).trim());
  });
  const isCopy = others.length > 0 && matches.filter(Boolean).length > MOST_SHARE_EQUAL * matches.length;
  if (rival === undefined && !isCopy) return either;
  throw usageError(
    `${path}: "${either}" may be the reference, and the file also has ${someOf(rival ? [rival] : others)}. Name your system's column "response".`,
  );
}

async function readAnswers(path: string, cases: readonly QaCase[], encoding?: string): Promise<Row[]> {
  const records = (await readRecords(path, [...ASKED, ...RESPONSE, ...EITHER], encoding)).map(asSpelt);
  const found = columnsOf(records, true);
  const columns = { ...found, response: found.response ?? responseColumn(records, found, cases, path) };
  const rows = records.map((record) => {
    const exchange = exchangeOf(record, ASKED);
    const recorded = recordedReplyOf(record, columns, exchange);
    return {
      ...exchange,
      question: String(exchange.question ?? ""),
      record,
      output: recorded && recordedOutput(recorded),
    };
  });
  const hasResponses = columns.response !== undefined || rows.some(({ output }) => output);
  const lacking = namesAmong(found.present, ASKED).length === 0 ? "question" : hasResponses ? undefined : "response";
  if (lacking) throw usageError(`${path} has no "${lacking}" column. It has: ${found.present.join(", ")}.`);
  return rows;
}

/** Gives each of `inputs`, which read the same, one of `rows`. */
function share(inputs: readonly QaInput[], rows: readonly Row[]): (Row | undefined)[] {
  if (rows.length === inputs.length) return [...rows];
  const [first, ...others] = rows.filter(({ output }) => output);
  const rival = others.find(({ output }) => output?.answer?.trim() !== first?.output?.answer?.trim());
  if (first && rival) {
    throw usageError(
      `${first.record.where} and ${rival.record.where} give different answers to one question. Keep one of them.`,
    );
  }
  // A reply to one list of options, or in one conversation, says nothing of another.
  const alike = new Set(inputs.map(({ options, history }) => JSON.stringify([options, history]))).size === 1;
  return inputs.map(() => (alike ? first : undefined));
}

/** Answers that exist, found by their questions in any order. `unusedRows` name those that match none of `inputs`. */
export async function openSystem({ given, settings, cases, inputs }: SystemSetup): Promise<System> {
  const path = given.answers ?? settings.answers ?? "";
  const unused = new Set(await readAnswers(path, cases, given.encoding));
  const [open, outputs] = [new Set(inputs), new Map<QaInput, QaOutput | undefined>()];
  // A file that has no conversations is matched by its questions alone.
  const hasHistory = [...unused].some(({ history }) => history) && inputs.some(({ history }) => history);
  for (const form of FORMS) {
    const keyOf = (text: string, asked: Pick<QaInput, "history">) =>
      JSON.stringify([...(hasHistory ? conversationKey(asked) : []), text].map(form));
    for (const textOf of [askedText, ({ question }: QaInput) => question]) {
      const rowsByKey = groupBy(unused, (row) => keyOf(row.question, row));
      for (const [key, alike] of groupBy(open, (input) => keyOf(textOf(input), input))) {
        const rows = rowsByKey.get(key);
        if (!rows) continue;
        for (const [index, row] of share(alike, rows).entries()) outputs.set(alike[index] as QaInput, row?.output);
        for (const input of alike) open.delete(input);
        for (const row of rows) unused.delete(row);
      }
    }
  }
  if (outputs.size === 0) {
    throw usageError(
      `${path} answers none of the questions, such as "${inputs[0]?.question.slice(0, 80)}". Its "question" column must hold their text.`,
    );
  }
  return {
    settings: { answers: resolve(path) },
    unusedRows: [...unused].map(({ record }) => record.where.replace(`${path}, `, "")),
    async solve(input) {
      const output = outputs.get(input);
      if (!output) throw fault("The answers file has no answer to the question. Add its row, then resume the run.");
      return output;
    },
  };
}
