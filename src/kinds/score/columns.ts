import { usageError } from "../../core/errors.js";
import { labelIn } from "../../files/label-cell.js";
import { itemsOf } from "../../files/list-cell.js";
import { type FileRecord, fieldOf, hasField } from "../../files/records.js";
import { plainText } from "../../files/text.js";
import { names, PLAIN_REFERENCE, RESPONSE, SURE_REFERENCE } from "../../question-sets/columns.js";
import { faultIn } from "../../question-sets/recorded.js";
import type { ColumnOptions } from "./options.js";

/** As the file spells them. */
export interface Columns {
  candidate: string;
  references: string[];
  /** Those of them whose cells hold lists, whatever their names. */
  lists?: string[];
  question?: string;
  label?: string;
  /** One named like a label that holds no right or wrong. */
  unusedLabel?: string;
  id?: string;
  model?: string;
}

export interface Pair {
  candidate: string;
  /** Without blank ones. */
  references: string[];
  question?: string;
  /** Whether a person marked the candidate right. */
  label?: boolean;
}

/** Case, spaces, `_` and `-` do not count. */
const NAMES = {
  candidate: [...new Set(["candidate", "prediction", ...RESPONSE, "câu trả lời"])],
  reference: [
    ...new Set(["reference", "references", ...SURE_REFERENCE, ...PLAIN_REFERENCE]),
    ...names("target, targets, ideal, ref, refs, truth, answers"),
  ],
  /** Some tools mean the reference by these and others the candidate, so they take the part that is left. */
  either: names("answer, output, 答案"),
  question: names("question, query, user input, input, prompt, 問題, 问题, 題目, 题目, câu hỏi"),
  label: names("label, human label, human, is correct, acceptable, acceptable?, correct, 標籤, 标签, nhãn"),
  id: names("id, question id, qid"),
  model: names("model, model name"),
};

/** What tells a table's header from a title above it. */
export const headerNames = ({ candidateColumn, referenceColumn }: ColumnOptions): string[] =>
  [candidateColumn ?? [], referenceColumn ?? [], NAMES.candidate, NAMES.reference, NAMES.either].flat();

const isRightOrWrong = (label?: number) => label === 0 || label === 1;

function labelOf(record: FileRecord, column: string): boolean | undefined {
  const value = fieldOf(record, column);
  const label = labelIn(value);
  if (label === undefined) return undefined;
  if (isRightOrWrong(label)) return label === 1;
  throw usageError(
    `${record.where}: "${column}" is ${typeof value === "number" ? value : JSON.stringify(value)}. A label says whether the answer is right: ` +
      "1 or 0, yes or no, true or false, or blank. If the column means something else, rename it.",
  );
}

/** A list may be the one right answer, but then some candidate is a list too. */
function listColumns(records: readonly FileRecord[], references: string[], candidate: string): string[] | undefined {
  const lists = references.filter(
    (column) =>
      records.every(({ fields }) => !fields[column] || itemsOf(fields[column])) &&
      !records.some(({ fields }) => /\[\s*["']/.test(String(fields[candidate]))),
  );
  return lists.length > 0 ? lists : undefined;
}

export function findColumns(
  records: readonly FileRecord[],
  source: string,
  options: ColumnOptions,
  mayLackReferences = false,
): Columns {
  const present = new Set<string>();
  for (const { fields } of records) for (const name in fields) present.add(name);
  const listed = `It has: ${[...present].join(", ")}.`;
  const take = (...wanted: string[]) => {
    const fields = Object.fromEntries([...present].map((name) => [name, name]));
    const name = fieldOf({ fields, where: source }, ...wanted) as string | undefined;
    if (name !== undefined) present.delete(name);
    return name;
  };
  const named = (name: string | undefined) => {
    const found = name === undefined ? undefined : take(name);
    if (name !== undefined && found === undefined) throw usageError(`${source} has no column "${name}". ${listed}`);
    return found;
  };
  let [candidate, reference, question, label] = [
    options.candidateColumn,
    options.referenceColumn,
    options.questionColumn,
    options.labelColumn,
  ].map(named);
  candidate ??= take(...NAMES.candidate);
  reference ??= take(...NAMES.reference);
  const numbered = options.referenceColumn
    ? []
    : [...present].filter((name) => /^(?:reference|ref)[\s_-]?\d+$/i.test(name));
  const references = [reference ?? [], numbered].flat();
  if (references.length > 0 || (mayLackReferences && candidate === undefined)) candidate ??= take(...NAMES.either);
  else if (candidate !== undefined) references.push(...[take(...NAMES.either) ?? []].flat());
  if (candidate === undefined || (references.length === 0 && !mayLackReferences)) {
    const missing = candidate === undefined ? "candidate" : "reference";
    throw usageError(
      `${source} has no "${missing}" column. ${listed} Rename one, or name it with --${missing}-column.`,
    );
  }
  question ??= take(...NAMES.question);
  const lists = listColumns(records, references, candidate);
  const columns = { candidate, references, lists, question, id: take(...NAMES.id), model: take(...NAMES.model) };
  const guessed = label === undefined ? take(...NAMES.label) : undefined;
  if (guessed === undefined) return { ...columns, label };
  const holdsLabels = records.some(({ fields }) => isRightOrWrong(labelIn(fields[guessed])));
  return holdsLabels ? { ...columns, label: guessed } : { ...columns, unusedLabel: guessed };
}

function textOf(value: unknown, column: string, where: string): string {
  if (typeof value === "object") throw usageError(`${where}: "${column}" must be text.`);
  return plainText(String(value));
}

function referencesIn(value: unknown, column: string, where: string, isList: boolean, separator?: string): string[] {
  if (value == null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => referencesIn(item, column, where, isList, separator));
  // SQuAD's answers are objects with a `text`.
  if (typeof value === "object" && "text" in value) return referencesIn(value.text, column, where, isList, separator);
  const text = textOf(value, column, where);
  const items = (isList && itemsOf(text)) || (separator ? text.split(separator) : [text]);
  return items.map((item) => item.trim()).filter(Boolean);
}

export function pairOf(record: FileRecord, columns: Columns, separator?: string): Pair {
  const { fields, where } = record;
  // An API gives `null` where the model said nothing, and a table has an empty cell for it.
  const candidate = fieldOf(record, columns.candidate) ?? "";
  if (!hasField(record, columns.candidate)) {
    throw usageError(
      `${where}: "${columns.candidate}" is missing. Remove the row, or write "" if the answer was empty.`,
    );
  }
  const fault = candidate === "" && faultIn(record);
  if (fault) throw usageError(`${where} has no answer, but a fault: ${fault} Resume its run, or remove the row.`);
  if (columns.references.length > 0 && columns.references.every((column) => !hasField(record, column))) {
    throw usageError(
      `${where}: "${columns.references[0]}" is missing. The row has: ${Object.keys(fields).join(", ")}.`,
    );
  }
  const references: string[] = [];
  for (const column of columns.references) {
    const isList = /s$/i.test(column) || Boolean(columns.lists?.includes(column));
    references.push(...referencesIn(fieldOf(record, column), column, where, isList, separator));
  }
  const question = columns.question === undefined ? undefined : fieldOf(record, columns.question);
  return {
    candidate: textOf(candidate, columns.candidate, where),
    // A list that has grown keeps room for 16 more, which would double the size of a short case.
    references: references.slice(),
    question: question == null || typeof question === "object" ? undefined : plainText(String(question)).trim(),
    label: columns.label === undefined ? undefined : labelOf(record, columns.label),
  };
}
