import { CsvError, type Options, parse } from "csv-parse/sync";
import { tally } from "../core/collections.js";
import { findHeader, HEADER_SEARCH_ROWS, isFilled, type Row } from "./table.js";
import { countLineBreaks } from "./text.js";

/** In the order that settles a tie. Commas come late, since they also occur in prose and in decimals. */
const SEPARATORS = ["\t", ";", ",", "|"];
const SAMPLE_CHARACTERS = 2 ** 16;
const LOOSE: Options = { relax_column_count: true, relax_quotes: true, record_delimiter: ["\r\n", "\n", "\r"] };

/** White space around a cell is part of it, unless the header is typed as "a, b, c". */
function spacingOf(header: string[], delimiter: string): Options {
  const later = header.slice(1).filter(isFilled);
  if (later.length === 0 || !later.every((name) => name.startsWith(" "))) return { delimiter };
  const isAligned = later.some((name) => name.startsWith("  "));
  // Past the one space that the header has, it may be the indentation of code.
  return isAligned ? { delimiter, trim: true } : { delimiter: [`${delimiter} `, delimiter], rtrim: true };
}

/** How well the file's start splits at `delimiter`: expected names count most, then rows as wide as the header. */
function trySeparator(text: string, delimiter: string, columns: readonly string[]) {
  const options = { ...LOOSE, delimiter, skip_records_with_error: true, to: 2 * HEADER_SEARCH_ROWS };
  const rows = parse(text.slice(0, SAMPLE_CHARACTERS), options).filter((cells) => cells.some(isFilled));
  const { index, matches } = findHeader(rows, columns);
  const header = rows[index] ?? [];
  const widths = tally(rows.map((cells) => String(cells.length)));
  const evenShare = header.length > 1 ? (widths[header.length] ?? 0) / rows.length : 0;
  return { options: spacingOf(header, delimiter), score: matches + evenShare };
}

function numbered(records: string[][], firstLine: number): Row[] {
  let number = firstLine;
  return records.map((cells) => {
    const row = { number, cells };
    number += 1;
    for (const cell of cells) number += countLineBreaks(cell);
    return row;
  });
}

/** The rows, or the line on which a quote opens and swallows the lines after it, or is escaped as \". */
function parseQuoted(text: string, options: Options, firstLine: number): Row[] | number {
  try {
    return numbered(parse(text, { ...options, relax_quotes: false }), firstLine);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
  }
  // Typed files have bare quotes inside cells, which is harmless while they stay on their line.
  const records: string[][] = [];
  try {
    parse(text, { ...options, on_record: (cells: string[]) => void records.push(cells) });
  } catch {
    records.push(['"\n']);
  }
  const rows = numbered(records, firstLine);
  return rows.find(({ cells }) => cells.some((cell) => /^".*(?:[\r\n]|\\")/.test(cell)))?.number ?? rows;
}

export interface CsvOptions {
  /** Names that the header is expected to have. */
  columns?: readonly string[];
  /** Told of a quote that never closes. If it returns, all quotes are read as plain characters. */
  onOpenQuote(line: number): void;
}

/** The rows of a file with any usual separator. */
export function parseCsv(whole: string, { columns = [], onOpenQuote }: CsvOptions): Row[] {
  const declared = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(whole);
  // Files that were joined end to end keep their byte order marks.
  const text = whole.slice(declared?.[0].length).replaceAll("\n\ufeff", "\n");
  const firstLine = declared ? 2 : 1;
  const best = (declared?.[1] ? [declared[1]] : SEPARATORS)
    .map((separator) => trySeparator(text, separator, columns))
    .reduce((leader, next) => (next.score > leader.score ? next : leader));
  const options = { ...LOOSE, ...best.options };
  let rows = parseQuoted(text, options, firstLine);
  if (typeof rows === "number") {
    onOpenQuote(rows);
    rows = numbered(parse(text, { ...options, quote: false }), firstLine);
  }
  return rows.filter(({ cells }) => cells.some(isFilled));
}
