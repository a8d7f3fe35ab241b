import Table from "cli-table3";
import type { Estimate, Forecast, Summary } from "../core/summary.js";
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

export const formatFigure = (value: number): string => value.toFixed(4);
export const formatCost = (cost: number): string => cost.toFixed(cost < 1 ? 4 : 2);
export const formatInterval = ({ low, high }: Estimate): string => `${formatFigure(low)} to ${formatFigure(high)}`;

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

function usageLines({ models = {} }: Summary): string[] {
  return Object.entries(models).map(([model, { calls, inputTokens, outputTokens, cached, latencyMs, cost }], _, all) =>
    [
      `${all.length > 1 ? `${model}: ` : ""}${counted(calls, "model call")}, ${counted(inputTokens, "token")} in, ${outputTokens} out`,
      cached > 0 && `${counted(cached, "reply", "replies")} from the cache`,
      latencyMs && `median ${latencyMs.median} ms, 95th percentile ${latencyMs.p95} ms`,
      cost !== undefined && `cost ${formatCost(cost)}`,
    ]
      .filter(Boolean)
      .join("; "),
  );
}

function forecastLines({ calls, inputTokens, outputTokens, totalTokens, mostTokens, cost }: Forecast): string[] {
  if (calls === 0) return ["Dry run: fairmark itself would call no model."];
  return [
    `Dry run: about ${counted(calls, "model call")} and ${totalTokens} tokens (${inputTokens} in, ${outputTokens} out)` +
      `${cost === undefined ? "" : `, costing ${formatCost(cost)}`}. Nothing was spent.`,
    `If every reply ran to its limit, reasoning included, it would be ${mostTokens} tokens. --max-output-tokens sets that limit.`,
  ];
}

export function formatSummary(summary: Summary): string {
  const { scored, planned, faults } = summary.counts;
  const heading = [summary.title, ...summary.warnings.map((warning) => `Warning: ${warning}`)];
  if (summary.estimate) return printable([...heading, ...forecastLines(summary.estimate), ...summary.notes].join("\n"));
  const outcomes = Object.entries(summary.outcomes).map(([label, count]) => `${count} ${label}`);
  return printable(
    [
      ...heading,
      ...metricsTable(summary),
      ...furtherTables(summary),
      `Scored ${scored} of ${planned}${faults > 0 ? `, ${counted(faults, "fault")}` : ""}${outcomes.length > 0 ? `: ${outcomes.join(", ")}` : ""}`,
      ...usageLines(summary),
      ...summary.notes,
      ...(summary.shortfall ? [summary.shortfall] : []),
      `Run ${summary.run}${summary.name ? ` (${summary.name})` : ""}`,
    ].join("\n"),
  );
}
