/** Python's layout, read without a parser, so that broken code and prose can be read too. */

/** A line, with the lines that its strings, brackets or backslash carry it onto. */
export interface LogicalLine {
  text: string;
  /** Without comments, and with each string as `""`. */
  code: string;
  indent: string;
}

/** An unindented line with what hangs under it: its block, `else` clauses, and the definition that a decorator opens. */
export interface Statement {
  lines: LogicalLine[];
  /** The code of the first line that is no decorator. */
  head: string;
  /** Every identifier in it. */
  names: Set<string>;
}

// Inside one line, a quote that never closes is an apostrophe. A triple quote that never closes takes the rest.
const TOKEN =
  /#[^\n]*|"""(?:\\.|[^\\])*?(?:"""|\\?$)|'''(?:\\.|[^\\])*?(?:'''|\\?$)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\\n|[^#"'\\\n()[\]{}]+|./gs;
const IDENTIFIER = /[\p{L}_][\p{L}\p{N}_]*/gu;
const DEFINITION_AHEAD = /(?:def|class) /y;

export function logicalLines(source: string): LogicalLine[] {
  const lines: LogicalLine[] = [];
  let [start, depth, code] = [0, 0, ""];
  const endLine = (end: number) => {
    const text = source.slice(start, end);
    lines.push({ text, code: code.trim(), indent: /^[ \t]*/.exec(text)?.[0] ?? "" });
    [start, depth, code] = [end + 1, 0, ""];
  };
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    DEFINITION_AHEAD.lastIndex = index + 1;
    // A bracket that prose left open must not swallow the code after it.
    if (token === "\n" && (depth === 0 || DEFINITION_AHEAD.test(source))) endLine(index);
    else if (token.length > 1 && /^["']/.test(token))
      code += /[fF][rR]?$/.test(code.slice(-2)) ? `"" ${fieldNames(token)}` : '""';
    else if (!token.startsWith("#")) code += token;
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth = Math.max(0, depth - 1);
  }
  if (start < source.length) endLine(source.length);
  return lines;
}

export const identifiers = (code: string): string[] => code.match(IDENTIFIER) ?? [];

/** The names that an f-string's fields use. */
const fieldNames = (literal: string): string => (literal.match(/\{[^{}]*/g) ?? []).flatMap(identifiers).join(" ");

export function statementsOf(lines: readonly LogicalLine[]): Statement[] {
  const statements: Statement[] = [];
  for (const line of lines) {
    let current = statements.at(-1);
    const continues = line.code === "" || line.indent !== "" || /^(?:else|elif|except|finally)\b/.test(line.code);
    if (!current || (!continues && current.head !== "")) {
      current = { lines: [], head: "", names: new Set() };
      statements.push(current);
    }
    current.lines.push(line);
    if (current.head === "" && !line.code.startsWith("@")) current.head = line.code;
    for (const name of identifiers(line.code)) current.names.add(name);
  }
  return statements;
}

export const textOf = (lines: readonly LogicalLine[]): string =>
  lines
    .map(({ text }) => text)
    .join("\n")
    .replace(/^(?:[ \t]*\n)+/, "")
    .trimEnd();

/** The name that a `def` or `class` line defines. */
export const definedName = (code: string): string | undefined =>
  /^(?:async\s+)?(?:def|class)\s+([\p{L}\p{N}_]+)/u.exec(code)?.[1];

export const isImport = (code: string): boolean =>
  /^(?:import\s+[\w.]+(?:\s+as\s+\w+)?\s*(?:[,;]|$)|from\s+[\w.]+\s+import\b)/.test(code);

/** The names left of the `=`, where the line is an assignment. */
export function assignedNames(code: string): string[] {
  const name = String.raw`\*?[\p{L}_][\p{L}\p{N}_.]*(?:\[[^=]*\])?`;
  const assignment = new RegExp(
    String.raw`^\(?(${name}(?:\s*,\s*${name})*)\)?\s*(?::[^=]+)?(?:[-+*/%&|^]|//|\*\*|<<|>>)?=(?!=)`,
    "u",
  );
  const targets = assignment.exec(code)?.[1] ?? "";
  return identifiers(targets.replace(/\[[^\]]*\]|\.\w+/g, ""));
}

const SIMPLE_KEYWORD = /^(?:return|yield|raise|assert|pass|break|continue|global|nonlocal|del|await)\b/;
const BLOCK_OPENER = /^(?:if|elif|else|for|while|try|except|finally|with|match|case|async)\b[^:]*:/;
const CALL = /^[\p{L}_][\w.]*(?:\[.*\][\w.]*)?\(.*\);?$/su;

/** Whether a line reads as Python and not as prose. */
export const looksLikeCode = (code: string): boolean =>
  [SIMPLE_KEYWORD, BLOCK_OPENER, CALL, /^@\w|^[rR]?""$/].some((pattern) => pattern.test(code)) ||
  definedName(code) !== undefined ||
  isImport(code) ||
  assignedNames(code).length > 0;

/** Indents each logical line anew. The insides of strings are left alone. */
export const reindented = (lines: readonly LogicalLine[], indentOf: (line: LogicalLine) => string): LogicalLine[] =>
  lines.map((line) => {
    const indent = line.text.trim() === "" ? "" : indentOf(line);
    return { ...line, indent, text: indent + line.text.slice(line.indent.length) };
  });

/** Moves the lines left by as much as the first one is indented. */
export function dedented(lines: readonly LogicalLine[]): LogicalLine[] {
  const margin = lines.find(({ code }) => code !== "")?.indent ?? "";
  return reindented(lines, ({ indent }) => (indent.startsWith(margin) ? indent.slice(margin.length) : indent));
}
