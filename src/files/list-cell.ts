const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'`;
const LIST = String.raw`\[\s*(?:(?:${QUOTED})[,\s]*)*\]`;
/** The second is SQuAD's answers, as a data frame prints them. */
const WRITTEN_LIST = new RegExp(String.raw`^(${LIST})$|^\{.*?["']text["']: *(?:array\()?(${LIST}).*\}$`, "s");
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)/g;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

const unescaped = (_: string, code: string) =>
  code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (CONTROLS[code] ?? code);

/** A list of texts as JSON, Python or NumPy writes it into a table's cell. Nothing for any other value. */
export function itemsOf(cell: unknown): string[] | undefined {
  const [, whole, list = whole] = (typeof cell === "string" && WRITTEN_LIST.exec(cell.trim())) || [];
  if (list === undefined) return undefined;
  return (list.match(new RegExp(QUOTED, "g")) ?? []).map((item) => item.slice(1, -1).replace(ESCAPE, unescaped));
}
