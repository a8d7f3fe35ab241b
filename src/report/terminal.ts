import Table from "cli-table3";
import type { Estimate, Summary } from "../core/summary.js";
import { counted } from "../core/wording.js";

/** Text that cannot drive a terminal: control characters other than tab and line feed are shown as escapes. */
export const printable = (text: string): string =>
  text
    .replaceAll("\r\n", "\n")
    .replace(
      /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );

export function formatTable(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const table = new Table({ head: head.map(printable), style: { head: [], border: [], compact: true } });
  for (const row of rows) table.push(row.map(printable));
  return table.toString();
}

const formatFigure = (value: number): string => value.toFixed(4);
const formatInterval = ({ low, high }: Estimate): string => `${formatFigure(low)} to ${formatFigure(high)}`;

function formatCell(cell: number | Estimate | undefined): string {
  if (cell === undefined) return "";
  if (typeof cell !== "number") return `${formatFigure(cell.value)} (${formatInterval(cell)})`;
  return Number.isInteger(cell) ? String(cell) : formatFigure(cell);
}

function metricsTable({ metrics }: Summary): string[] {
  const entries = Object.entries(metrics);
  if (entries.length === 0) return [];
  const hasFloor = entries.some(([, { floor }]) => floor !== undefined);
  const rows = entries.map(([name, metric]) => [
    name,
    formatFigure(metric.value),
    formatInterval(metric),
    String(metric.n),
    ...(hasFloor ? [metric.floor === undefined ? "" : formatFigure(metric.floor)] : []),
  ]);
  return [formatTable(["Metric", "Value", "95% interval", "Cases", ...(hasFloor ? ["Floor"] : [])], rows)];
}

function furtherTables({ tables = {} }: Summary): string[] {
  return Object.entries(tables).map(([heading, rows]) => {
    const columns = [...new Set(Object.values(rows).flatMap((row) => Object.keys(row)))];
    const lines = Object.entries(rows).map(([name, row]) => [
      name,
      ...columns.map((column) => formatCell(row[column])),
    ]);
    return formatTable([heading, ...columns], lines);
  });
}

function usageLine({ usage }: Summary): string[] {
  if (usage.calls + usage.cached === 0) return [];
  const cached = usage.cached > 0 ? `; ${counted(usage.cached, "reply", "replies")} from the cache` : "";
  return [
    `${counted(usage.calls, "model call")}, ${counted(usage.inputTokens, "token")} in, ${usage.outputTokens} out${cached}`,
  ];
}

export function formatSummary(summary: Summary): string {
  const { scored, planned, faults } = summary.counts;
  const outcomes = Object.entries(summary.outcomes).map(([label, count]) => `${count} ${label}`);
  return printable(
    [
      summary.title,
      ...summary.warnings.map((warning) => `Warning: ${warning}`),
      ...metricsTable(summary),
      ...furtherTables(summary),
      `Scored ${scored} of ${planned}${faults > 0 ? `, ${counted(faults, "fault")}` : ""}${outcomes.length > 0 ? `: ${outcomes.join(", ")}` : ""}`,
      ...usageLine(summary),
      ...summary.notes,
      ...(summary.shortfall ? [summary.shortfall] : []),
      `Run ${summary.run}`,
    ].join("\n"),
  );
}
