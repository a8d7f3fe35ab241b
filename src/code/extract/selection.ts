import { assignedNames, definedName, identifiers, isImport, looksLikeCode, type Statement } from "./statements.js";

/** The top-level names that a statement gives a value. */
export function boundNames({ head, lines }: Statement): string[] {
  const defined = definedName(head);
  if (defined) return [defined];
  return lines.flatMap(({ code }) => {
    if (isImport(code)) return identifiers(code.slice(code.search(/\bimport\b/) + "import".length));
    const loopTargets = /^for\s(.*?)\sin\b/.exec(code)?.[1];
    return loopTargets ? identifiers(loopTargets) : (definedName(code) ?? assignedNames(code));
  });
}

/** A definition that only repeats a signature, perhaps with its docstring or `pass`. */
export const isPlaceholder = ({ head, lines }: Statement): boolean =>
  definedName(head) !== undefined &&
  lines.every(({ code }) =>
    /^(?:|[rR]?""|pass|\.\.\.|@.*|raise NotImplementedError.*|(?:async |def |class ).*:(?: *(?:pass|\.\.\.))?)$/s.test(
      code,
    ),
  );

const DEMONSTRATION_NAMES = ["__name__", "print", "input", "assert", "doctest", "unittest", "pytest"];

/** Leaves out prose, and the examples and tests that models add, with whatever uses their results. */
export function withoutDemonstrations(statements: readonly Statement[], entryName: string): Statement[] {
  const demonstrating = new Set([entryName, ...DEMONSTRATION_NAMES]);
  return statements.filter((statement) => {
    const { head, names } = statement;
    if (!looksLikeCode(head)) return false;
    if (definedName(head) || isImport(head) || assignedNames(head).includes(entryName)) return true;
    if (![...names].some((name) => demonstrating.has(name))) return true;
    for (const name of assignedNames(head)) demonstrating.add(name);
    return false;
  });
}

/** Whether running it can matter to code that uses `needed`, of which `variables` are set at the top level. */
function serves(statement: Statement, needed: ReadonlySet<string>, variables: ReadonlySet<string>): boolean {
  const { head, names } = statement;
  if (isImport(head) && head.endsWith("*")) return true;
  if (boundNames(statement).some((name) => needed.has(name))) return true;
  if (definedName(head) || isImport(head) || assignedNames(head).length > 0) return false;
  // A loop that fills a table, or a setting such as the recursion limit.
  return (
    /^(?:sys\.set|getcontext|decimal\.)/.test(head) ||
    [...names].some((name) => needed.has(name) && variables.has(name))
  );
}

/** `roots`, and those of `statements` that they need, in the order of `statements`. */
export function withWhatTheyNeed(roots: readonly Statement[], statements: readonly Statement[]): Statement[] {
  const variables = new Set(statements.flatMap(({ head }) => assignedNames(head)));
  const kept = new Set<Statement>();
  const needed = new Set<string>();
  for (let added = roots; added.length > 0; ) {
    for (const statement of added) {
      kept.add(statement);
      for (const name of statement.names) needed.add(name);
    }
    added = statements.filter((statement) => !kept.has(statement) && serves(statement, needed, variables));
  }
  return statements.filter((statement) => kept.has(statement));
}
