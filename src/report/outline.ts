/** Nested data as an indented list, with text as it reads and not as JSON writes it. */
export function outline(data: object, indent = ""): string[] {
  return Object.entries(data).flatMap(([name, value]): string[] => {
    if (value === undefined || value === null) return [];
    const isNested =
      typeof value === "object" && !(Array.isArray(value) && value.every((item) => typeof item === "number"));
    const lines = isNested ? outline(value, `${indent}  `) : String(value).trimEnd().split("\n");
    if (isNested) return lines.length > 0 ? [`${indent}${name}:`, ...lines] : [];
    return lines.length === 1
      ? [`${indent}${name}: ${lines[0]}`]
      : [`${indent}${name}:`, ...lines.map((line) => `${indent}  | ${line}`)];
  });
}
