import { childOf, childrenOf, type Element, findAll, prefixedAttribute, textOf } from "../../files/markup.js";
import type { OfficePart } from "../../files/office.js";
import { raised } from "../characters.js";
import { type Block, spanningTableBlocks, tableBlocks } from "../content.js";

/** The children to read. Alternate content holds the same thing twice, for new programs and for old. */
export const contentOf = (element: Element): Element[] =>
  element.name === "AlternateContent" ? childrenOf(element).slice(0, 1) : childrenOf(element);

function paragraphText(element: Element): string {
  if (element.name === "t") return textOf(element);
  if (element.name === "br") return "\n";
  const text = contentOf(element).map(paragraphText).join("");
  return Number.parseInt(childOf(element, "rPr")?.attributes.baseline ?? "", 10) > 0 ? raised(text) : text;
}

function tableOf(table: Element, part: OfficePart): Block[] {
  const rows = childrenOf(table, "tr").map((row) =>
    childrenOf(row, "tc").map((cell) => ({
      blocks: drawingBlocks(cell, part),
      continues: /^(1|true)$/.test(cell.attributes.vMerge ?? ""),
    })),
  );
  return spanningTableBlocks(rows);
}

/** A chart's titles, and the figures that it draws as a table. */
function chartOf(chart: Element | undefined): Block[] {
  const points = (series: Element | undefined, ...names: string[]) => {
    const values = findAll(
      childrenOf(series).find(({ name }) => names.includes(name)),
      "pt",
    );
    // Of categories in several levels, the innermost comes first.
    return new Map(values.toReversed().map((point) => [point.attributes.idx, textOf(childOf(point, "v"))]));
  };
  const series = findAll(chart, "ser");
  const values = series.map((one) => points(one, "val", "yVal"));
  const header = ["", ...series.map((one) => findAll(childOf(one, "tx"), "v").map(textOf).join(" "))];
  const rows = [...points(series[0], "cat", "xVal")]
    .sort(([a], [b]) => Number(a) - Number(b))
    .map(([index, category]) => [category, ...values.map((value) => value.get(index) ?? "")]);
  const titles = findAll(chart, "title").flatMap((title) => findAll(title, "p").map(paragraphText));
  return [...titles, ...(rows.length > 0 ? [[header, ...rows]] : tableBlocks([header]))];
}

/** The text of a DrawingML shape, table, chart or SmartArt diagram, as slides and Word files hold them. */
export function drawingBlocks(element: Element, part: OfficePart): Block[] {
  switch (element.name) {
    case "p":
      return [paragraphText(element)];
    case "tbl":
      return tableOf(element, part);
    case "chart":
      return chartOf(part.linked(prefixedAttribute(element, "id"))?.parse());
    case "relIds":
      return findAll(part.linked(prefixedAttribute(element, "dm"))?.parse(), "p").map(paragraphText);
    default:
      return contentOf(element).flatMap((child) => drawingBlocks(child, part));
  }
}
