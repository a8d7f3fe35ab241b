import type { Opening } from "../benchmark.js";
import { type Block, blocksOf } from "./blocks.js";
import { boundNames, isPlaceholder, withoutDemonstrations, withWhatTheyNeed } from "./selection.js";
import {
  dedented,
  definedName,
  identifiers,
  isImport,
  type LogicalLine,
  logicalLines,
  looksLikeCode,
  reindented,
  type Statement,
  statementsOf,
  textOf,
} from "./statements.js";

interface Candidate extends Block {
  lines: LogicalLine[];
  /** Without prose and demonstrations. */
  statements: Statement[];
}

const PYTHON_LABEL = /^(?:|py|python\d*|ipython|code|text|plaintext)$/;
const INDENT = "    ";

/** `Solution` for the entry point `Solution().solve`. */
const entryNameOf = ({ entryPoint }: Opening): string => identifiers(entryPoint)[0] ?? entryPoint;

const endingLine = (prompt: string): string => (prompt === "" || prompt.endsWith("\n") ? "" : "\n");

/** The indentation of the body of the function that the prompt ends in, and whether that body has begun. */
function openFunctionOf(prompt: string): { indent: string; begun: boolean } | undefined {
  const lines =
    statementsOf(logicalLines(prompt))
      .at(-1)
      ?.lines.filter(({ code }) => code !== "") ?? [];
  const header = lines.findLastIndex(({ code }) => definedName(code) !== undefined);
  if (header < 0) return undefined;
  const first = lines[header + 1];
  return { indent: first?.indent ?? `${lines[header]?.indent}${INDENT}`, begun: first !== undefined };
}

/** What makes the prompt a program whose entry point does nothing. */
export function stubCompletion(opening: Opening): string {
  const open = openFunctionOf(opening.prompt);
  return endingLine(opening.prompt) + (open ? `${open.indent}pass\n` : stubFunction(entryNameOf(opening)));
}

export const stubFunction = (name: string): string => `def ${name}(*args, **kwargs):\n${INDENT}pass\n`;

function candidateOf(block: Block, entryName: string): Candidate {
  let lines = logicalLines(block.text);
  const first = lines.findIndex(({ code }) => looksLikeCode(code));
  lines = first < 0 ? [] : lines.slice(block.fenced ? lines.findIndex(({ code }) => code !== "") : first);
  if (!block.fenced) {
    // Unfenced code may be indented under prose, which then must not count as its heading.
    const margin = lines[0]?.indent ?? "";
    const prose = lines.findIndex(
      ({ code, indent }) => code !== "" && indent.length < margin.length && !looksLikeCode(code),
    );
    if (prose >= 0) lines = lines.slice(0, prose);
  }
  // A body that comes before a definition is not moved to the margin with it.
  const startsWithBody = lines[0]?.indent !== "" && lines.some(({ code, indent }) => code !== "" && indent === "");
  const statements = statementsOf(startsWithBody ? lines : dedented(lines)).filter(
    ({ lines }) => lines[0]?.indent === "",
  );
  return { ...block, lines, statements: withoutDemonstrations(statements, entryName) };
}

/** The last is a model's final word, but a fence counts for more than prose, and a whole block more than a cut-off one. */
function best(candidates: readonly Candidate[]): Candidate | undefined {
  const fenced = candidates.filter(({ fenced }) => fenced);
  return fenced.findLast(({ open }) => !open) ?? fenced.at(-1) ?? candidates.at(-1);
}

/** What `roots` need from the other blocks, where `own` does not define it. Each name comes from its last definition. */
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
  const code = chosen.lines.filter((line) => line.code !== "");
  const [first, second] = code;
  // Providers trim a reply, which takes the indentation of its first line only.
  const rest = code.slice(1).filter((line) => line.indent !== "" || looksLikeCode(line.code));
  const trimmed =
    first?.indent === "" &&
    second !== undefined &&
    second.indent.length > (first.code.endsWith(":") ? indent.length : 0) &&
    rest.slice(0, rest.findIndex(isResult) + 1).every((line) => line.indent !== "");
  const lines = trimmed
    ? reindented(chosen.lines, (line, index) => (index === 0 ? indent : line.indent))
    : chosen.lines;
  const margin = lines[0]?.indent ?? "";
  const end = lines.findIndex(
    (line) =>
      line.code !== "" && (line.indent.length < margin.length || (line.indent === "" && !looksLikeCode(line.code))),
  );
  const body = reindented(dedented(end < 0 ? lines : lines.slice(0, end)), (line) => indent + line.indent);
  const entryName = entryNameOf(opening);
  const after = end < 0 ? [] : withoutDemonstrations(statementsOf(lines.slice(end)), entryName);
  const helpers = [
    ...borrowed(
      candidates.filter((candidate) => candidate !== chosen),
      after,
      entryName,
    ),
    ...after,
  ];
  const needed = withWhatTheyNeed(statementsOf(body), helpers);
  return `${textOf(body)}\n${needed.length > 0 ? `\n${joined(needed)}` : ""}`;
}

const isResult = ({ code }: LogicalLine): boolean => /(?:^|: *)(?:return|yield|raise)\b/.test(code);

/** Whether the block gives a result outside any function of its own. */
function isBody({ lines }: Candidate): boolean {
  return statementsOf(dedented(lines)).some(
    ({ head, lines }) => definedName(head) === undefined && looksLikeCode(head) && lines.some(isResult),
  );
}

/**
 * The code in a chat reply, as a continuation of the prompt, or nothing if the reply holds none.
 * The prompt stays in the program for its imports and helpers. A whole function in the reply then replaces the prompt's.
 */
export function extractCompletion(reply: string, opening: Opening): string | undefined {
  const entryName = entryNameOf(opening);
  const candidates = blocksOf(reply)
    .filter(({ language }) => PYTHON_LABEL.test(language))
    .map((block) => candidateOf(block, entryName));
  const defining = (wanted: (statement: Statement) => boolean) =>
    best(candidates.filter(({ statements }) => statements.some(wanted)));
  const open = openFunctionOf(opening.prompt);
  const afterPrompt = (chosen: Candidate) =>
    `${endingLine(opening.prompt)}${open && !open.begun ? `${open.indent}pass\n` : ""}\n${definitionsOf(chosen, candidates, opening)}`;

  const whole = defining(
    (statement) => !isImport(statement.head) && boundNames(statement).includes(entryName) && !isPlaceholder(statement),
  );
  if (whole) return afterPrompt(whole);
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
