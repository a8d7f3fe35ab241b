import type { Opening } from "../benchmark.js";
import { best, type Candidate, candidatesOf, isBody } from "./candidates.js";
import { endingLine, entryNameOf, openFunctionOf } from "./opening.js";
import { boundNames, isPlaceholder, withoutDemonstrations, withWhatTheyNeed } from "./selection.js";
import {
  dedented,
  definedName,
  isImport,
  logicalLines,
  looksLikeCode,
  reindented,
  type Statement,
  statementsOf,
  textOf,
} from "./statements.js";

/** What the other blocks define and `own` does not. Each name comes from its last definition. */
function borrowed(others: readonly Candidate[], own: readonly Statement[], entryName: string): Statement[] {
  const taken = new Set([entryName, ...own.flatMap(boundNames)]);
  return others
    .filter(({ fenced }) => fenced)
    .toReversed()
    .map(({ statements }) => {
      const fresh = statements.filter(
        (statement) => !isPlaceholder(statement) && !boundNames(statement).some((name) => taken.has(name)),
      );
      for (const name of fresh.flatMap(boundNames)) taken.add(name);
      return fresh;
    })
    .toReversed()
    .flat();
}

const joined = (statements: readonly Statement[]): string =>
  statements.map(({ lines }) => `${textOf(lines)}\n`).join("\n");

/** The chosen block's definitions, with what they need. */
function definitionsOf(chosen: Candidate, candidates: readonly Candidate[], opening: Opening): string {
  const entryName = entryNameOf(opening);
  const given = new Set(statementsOf(logicalLines(opening.prompt)).flatMap(boundNames));
  // An empty copy of a helper must not replace the prompt's own.
  const own = chosen.statements.filter(
    (statement) => !(isPlaceholder(statement) && given.has(definedName(statement.head) ?? "")),
  );
  const unfinished = chosen.open ? own.at(-1) : undefined;
  const roots = own.filter((statement) => {
    if (boundNames(statement).includes(entryName)) return true;
    return (
      statement !== unfinished &&
      (definedName(statement.head) !== undefined || isImport(statement.head)) &&
      !isTestCode(statement)
    );
  });
  const others = candidates.filter((candidate) => candidate !== chosen);
  return joined(withWhatTheyNeed(roots, [...borrowed(others, own, entryName), ...own]));
}

const isTestCode = ({ names }: Statement): boolean => names.has("pytest") || names.has("unittest");

/** A body alone, at the prompt's indentation, and then the helpers that it needs. */
function bodyOf(chosen: Candidate, candidates: readonly Candidate[], opening: Opening, indent: string): string {
  const { lines } = chosen;
  const margin = lines[0]?.indent ?? "";
  const end = lines.findIndex(
    (line) =>
      line.code !== "" && (line.indent.length < margin.length || (line.indent === "" && !looksLikeCode(line.code))),
  );
  const body = reindented(dedented(end < 0 ? lines : lines.slice(0, end)), (line) => indent + line.indent);
  const entryName = entryNameOf(opening);
  const after = end < 0 ? [] : withoutDemonstrations(statementsOf(lines.slice(end)), entryName);
  const others = candidates.filter((candidate) => candidate !== chosen);
  const helpers = [...borrowed(others, after, entryName), ...after];
  const needed = withWhatTheyNeed(statementsOf(body), helpers);
  return `${textOf(body)}\n${needed.length > 0 ? `\n${joined(needed)}` : ""}`;
}

/**
 * The code in a chat reply, as a continuation of the prompt, or nothing if the reply holds none.
 * The prompt stays in the program for its imports and helpers. A whole function in the reply then replaces the prompt's.
 */
export function extractCompletion(reply: string, opening: Opening): string | undefined {
  const entryName = entryNameOf(opening);
  const candidates = candidatesOf(reply, entryName);
  const defining = (wanted: (statement: Statement) => boolean) =>
    best(candidates.filter(({ statements }) => statements.some(wanted)));
  const open = openFunctionOf(opening.prompt);
  const implementing = (name?: string) =>
    defining(
      (statement) =>
        !isImport(statement.head) && boundNames(statement).some((bound) => bound === name) && !isPlaceholder(statement),
    );
  const afterPrompt = (chosen: Candidate, margin = "") => {
    const filler = open && !open.begun ? `${open.indent}pass\n` : "";
    const definitions = reindented(
      logicalLines(definitionsOf(chosen, candidates, opening)),
      ({ indent }) => margin + indent,
    );
    return `${endingLine(opening.prompt)}${filler}\n${textOf(definitions)}\n`;
  };

  const whole = implementing(entryName);
  if (whole) return afterPrompt(whole);
  const method = open?.header.indent ? implementing(definedName(open.header.code)) : undefined;
  if (method) return afterPrompt(method, open?.header.indent);
  const body = best(candidates.filter(isBody));
  if (body && open) return endingLine(opening.prompt) + bodyOf(body, candidates, opening, open.indent);
  // A function under another name, or an empty one, is code all the same, and fails its tests.
  const other = defining(({ head }) => definedName(head) !== undefined);
  if (other) return afterPrompt(other);
  const fragment = best(
    candidates.filter(({ fenced, lines }) => lines.length > 0 && (fenced || lines[0]?.indent !== "")),
  );
  return fragment && open ? endingLine(opening.prompt) + bodyOf(fragment, candidates, opening, open.indent) : undefined;
}
