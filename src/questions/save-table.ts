import { usageError } from "../core/errors.js";
import { guarded } from "../files/formula-guard.js";
import { csvLines, LONGEST_CELL } from "../files/write-csv.js";
import type { Evidence, Question, QuestionSet } from "./question-set.js";

const COLUMN_WIDTHS: Record<string, number> = { id: 6, question: 60, answer: 40, option: 25, source: 25, quote: 70 };
const USUAL_WIDTH = 12;

function evidenceCells({ source, page, quote, ...rest }: Evidence, at: number): [string, string][] {
  const location = JSON.stringify(rest);
  return [
    [`source ${at + 1}`, source],
    [`page ${at + 1}`, String(page ?? "")],
    [`quote ${at + 1}`, quote],
    [`location ${at + 1}`, location === "{}" ? "" : location],
  ];
}

function cellsOf({ id, type, question, answers, options = [], rightOption, evidence }: Question): [string, string][][] {
  const numbered = (name: string, texts: string[]) =>
    texts.map((text, at): [string, string] => [`${name} ${at + 1}`, text]);
  return [
    Object.entries({ id, type, question, answer: answers[0] ?? "" }),
    numbered("other answer", answers.slice(1)),
    rightOption === undefined ? [] : [["right option", String(rightOption + 1)], ...numbered("option", options)],
    evidence.flatMap(evidenceCells),
  ];
}

/** The header, then one row for each question. Each group of columns is as wide as the question that needs most. */
function tableOf({ questions }: QuestionSet): [string[], ...string[][]] {
  const rows = questions.map(cellsOf);
  const groups = rows[0]?.map((_, group) => rows.flatMap((row) => row[group] ?? []).map(([name]) => name)) ?? [];
  const header = [...new Set(groups.flat())];
  const named = rows.map((row) => new Map(row.flat()));
  return [header, ...named.map((cells) => header.map((name) => cells.get(name) ?? ""))];
}

export const csvOf = (set: QuestionSet, delimiter: string): string =>
  [...csvLines(tableOf(set), { delimiter })].join("");

/** The "_" of a text that looks like an escape, and the characters that the library would drop as unfit for XML. */
const NEEDS_ESCAPE = /_(?=x[\da-f]{4})|(?![\t\n\r])[\p{Cc}\ufdd0-\ufdef\ufffd-\uffff]/giu;

/** ECMA-376 part 1, 22.9.2.19. */
const xlsxEscaped = (text: string) =>
  text.replace(
    NEEDS_ESCAPE,
    (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
  );

export async function xlsxOf(set: QuestionSet): Promise<Buffer> {
  const { default: writeXlsx } = await import("write-excel-file/node");
  const table = tableOf(set);
  const tooLong = table.findIndex((row) => row.some((cell) => cell.length > LONGEST_CELL));
  if (tooLong > 0)
    throw usageError(`Question ${tooLong} has more text than a spreadsheet's cell holds. Use JSON or CSV.`);
  // Formatted as text, so that a corrected "1/2" does not turn into a date.
  const rows = table.map((row, at) =>
    row.map((value, column) => ({
      value: xlsxEscaped(guarded(value, { mayRun: false })),
      type: String,
      format: "@",
      wrap: !table[0][column]?.startsWith("location"),
      alignVertical: "top" as const,
      fontWeight: at === 0 ? ("bold" as const) : undefined,
    })),
  );
  const columns = table[0].map((name) => ({ width: COLUMN_WIDTHS[name.replace(/ \d+$/, "")] ?? USUAL_WIDTH }));
  return writeXlsx(rows, { sheet: "Questions", columns, stickyRowsCount: 1 }).toBuffer();
}
