import { childOf, childrenOf, type Element, prefixedAttribute } from "../../files/markup.js";

/** The `w:val` of a child. */
export const settingOf = (parent: Element | undefined, ...path: string[]): string | undefined =>
  prefixedAttribute(childOf(parent, ...path), "val");

const byAttribute = (parent: Element | undefined, name: string, attribute: string) =>
  new Map(childrenOf(parent, name).map((child) => [prefixedAttribute(child, attribute), child]));

const ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];

function chinese(count: number, digits: string, ten: string): string {
  const tens = Math.floor(count / 10);
  return (tens > 1 ? digits.charAt(tens - 1) : "") + (tens > 0 ? ten : "") + digits.charAt((count % 10) - 1);
}

/** Counts beyond what lists of that style reach in practice are given in digits. */
function numeral(count: number, style = "decimal"): string {
  const cased = (text: string) => (style.startsWith("upper") ? text.toUpperCase() : text);
  if (style === "none") return "";
  if (style.endsWith("Letter") && count <= 26) return cased(String.fromCharCode(96 + count));
  if (style.endsWith("Roman") && count < 40) return cased("x".repeat(count / 10) + ROMAN_UNITS[count % 10]);
  if (style === "ideographTraditional" && count <= 10) return "甲乙丙丁戊己庚辛壬癸".charAt(count - 1);
  if (style === "ideographLegalTraditional" && count < 100) return chinese(count, "壹貳參肆伍陸柒捌玖", "拾");
  if (/^(taiwanese|chinese|japanese)Counting/.test(style) && count < 100)
    return chinese(count, "一二三四五六七八九", "十");
  return String(count);
}

/**
 * Word computes labels such as "3.2" and "第五條" and does not store them, yet texts refer to them. The function that
 * this returns takes each paragraph's properties, in order, and gives its label.
 */
export function labeller(numbering: Element | undefined, styleSheet: Element | undefined) {
  const lists = byAttribute(numbering, "num", "numId");
  const definitions = byAttribute(numbering, "abstractNum", "abstractNumId");
  const styles = byAttribute(styleSheet, "style", "styleId");
  const countsByDefinition = new Map<string | undefined, number[]>();
  const restarted = new Set<Element | undefined>();

  function numberSetting(properties: Element | undefined, name: string): string | undefined {
    let value = settingOf(properties, "numPr", name);
    let style = styles.get(settingOf(properties, "pStyle") ?? "");
    // Bounded, since styles can be based on each other in a circle.
    for (let depth = 0; value === undefined && style && depth < 10; depth++) {
      value = settingOf(style, "pPr", "numPr", name);
      style = styles.get(settingOf(style, "basedOn") ?? "");
    }
    return value;
  }

  return (properties: Element | undefined): string => {
    const list = lists.get(numberSetting(properties, "numId") ?? "");
    if (!list) return "";
    const definitionId = settingOf(list, "abstractNumId");
    const levels = byAttribute(definitions.get(definitionId), "lvl", "ilvl");
    const overrides = byAttribute(list, "lvlOverride", "ilvl");
    const levelAt = (depth: number) => childOf(overrides.get(String(depth)), "lvl") ?? levels.get(String(depth));
    const startAt = (depth: number) => Number(settingOf(levelAt(depth), "start") ?? 1);
    const depth = Math.min(8, Number(numberSetting(properties, "ilvl")) || 0);

    const counts = countsByDefinition.get(definitionId)?.slice(0, depth + 1) ?? [];
    const override = overrides.get(String(depth));
    const restart = restarted.has(override) ? undefined : settingOf(override, "startOverride");
    restarted.add(override);
    counts[depth] = restart ? Number(restart) : (counts[depth] ?? startAt(depth) - 1) + 1;
    countsByDefinition.set(definitionId, counts);

    if (settingOf(levelAt(depth), "numFmt") === "bullet") return "";
    return (settingOf(levelAt(depth), "lvlText") ?? "").replace(/%(\d)/g, (_, level) =>
      numeral(counts[level - 1] ?? startAt(level - 1), settingOf(levelAt(level - 1), "numFmt")),
    );
  };
}
