// A row of a user's own problems, in any of its three layouts.
import { distance } from "fastest-levenshtein";
import { attempt, usageError } from "../../../core/errors.js";
import { digestOf } from "../../../core/hash.js";
import { isObject } from "../../../files/json.js";
import { parseAsSpelt } from "../../../files/json-numbers.js";
import { itemsOf } from "../../../files/list-cell.js";
import { type FileRecord, fieldOf, hasField, optionalText } from "../../../files/records.js";
import { plainName } from "../../../files/table.js";
import { type IoTesting, LANGUAGES, type Language } from "../../../sandbox/sandbox.js";
import type { Problem, ProblemInput } from "../benchmark.js";
import { callingCheck } from "../benchmarks/humaneval.js";
import { DIALECTS } from "../extract/dialects.js";
import { isCode, isValid } from "../extract/python-syntax.js";
import { codeLines, definedName, identifiers, logicalLines } from "../extract/statements.js";
import { LANGUAGE_NAMES } from "../language-names.js";

export interface OwnDetails {
  /** Where the problem's `reference` is a JSON list of tests, and not code. */
  io?: Pick<IoTesting, "call" | "tolerance" | "checker">;
  /** Tells two problems apart that differ only in how results are compared. */
  digest?: string;
}

const LAYOUTS =
  'Give "test" as Python code, or "tests" as a JSON list such as [{"args": [2], "expected": 4}] or [{"input": "2\\n", "output": "4\\n"}].';
const FUNCTION_ENDS = ["\nif __name__", "\nprint(", "\nassert "];

/** An empty cell of a table is no value. */
const filled = (record: FileRecord, ...names: string[]) =>
  names.map((name) => optionalText(record, name)).find((text) => text?.trim());

function lacking(record: FileRecord, name: string, advice: string) {
  const empty = fieldOf(record, name) === undefined ? "null" : "empty";
  const state = hasField(record, name) ? empty : `missing. The row has: ${Object.keys(record.fields).join(", ")}`;
  return usageError(`${record.where}: "${name}" is ${state}. ${advice}`);
}

/** The optional fields that decide verdicts, and how their values look, so that `"checked": true` is no mistake. */
const DECIDING_FIELDS = { tolerance: /^[\d.]/, checker: /\bdef /, language: /^(?!py)[a-z]/i, canonical_solution: /\S/ };
const MOST_TYPOS = 2;

function refuseMisspeltFields(record: FileRecord): void {
  for (const [name, look] of Object.entries(DECIDING_FIELDS)) {
    if (filled(record, name)) continue;
    const plain = plainName(name);
    for (const [key, value] of Object.entries(record.fields)) {
      if (typeof value === "object" || distance(plainName(key), plain) > MOST_TYPOS || !look.test(`${value}`)) continue;
      throw usageError(`${record.where}: "${key}" would be ignored. Did you mean "${name}"?`);
    }
  }
}

function languageOf(record: FileRecord): Language | undefined {
  const name = filled(record, "language")?.trim().toLowerCase() ?? "python";
  if (/^py(?:thon ?3?)?$/.test(name)) return undefined;
  const language = LANGUAGES.find((each) => [each, LANGUAGE_NAMES[each].toLowerCase()].includes(name));
  const tagged = language ?? LANGUAGES.find((each) => name !== "c" && DIALECTS[each].tags.includes(name));
  if (tagged) return tagged;
  throw usageError(`${record.where}: "language" is "${name}", and must be python, ${LANGUAGES.join(", ")}.`);
}

/** The tests as the file spells them, since JavaScript would round a large integer and turn 1.0 into 1. */
function testsText(record: FileRecord): string | undefined {
  const value = fieldOf(record, "tests");
  if (value === undefined || typeof value === "string") return value?.trim() ? value : undefined;
  const name = Object.keys(record.fields).find((key) => record.fields[key] === value) ?? "";
  return record.asWritten?.[name] ?? JSON.stringify(value);
}

/** Checks a list of tests. Gives its JSON, and whether the tests are calls. */
function listedTests(text: string, where: string): { json: string; areCalls: boolean } {
  const tests = attempt(() => parseAsSpelt(text));
  if (!Array.isArray(tests)) throw usageError(`${where}: "tests" is not a JSON list. ${LAYOUTS}`);
  if (tests.length === 0) throw usageError(`${where}: "tests" is empty, so any program would pass.`);
  const areCalls = isObject(tests[0]) && ("args" in tests[0] || "expected" in tests[0]);
  const isText = (value: unknown) => typeof value === "string" || typeof value === "number";
  const isWhole = (test: Record<string, unknown>) =>
    areCalls ? Array.isArray(test.args) && "expected" in test : isText(test.input) && isText(test.output);
  const bad = tests.findIndex((test) => !isObject(test) || !isWhole(test));
  if (bad >= 0) {
    const wanted = areCalls ? 'a list of "args" and an "expected" value' : 'an "input" and an "output" as text';
    throw usageError(`${where}: test ${bad + 1} must have ${wanted}. ${LAYOUTS}`);
  }
  if (areCalls) return { json: text, areCalls };
  // Pasted from Windows, each line that a program reads would end in a carriage return.
  const lines = (value: unknown) => String(value).replaceAll("\r\n", "\n");
  const asText = tests.map(({ input, output }) => ({ input: lines(input), output: lines(output) }));
  return { json: JSON.stringify(asText), areCalls };
}

function comparisonOf(record: FileRecord): Omit<OwnDetails["io"] & {}, "call"> {
  const [written, checker] = [filled(record, "tolerance"), filled(record, "checker")];
  const tolerance = written === undefined ? undefined : Number(written);
  if (tolerance !== undefined && !(tolerance >= 0 && tolerance < Infinity)) {
    throw usageError(`${record.where}: "tolerance" is "${written}", and must be a number such as 1e-6.`);
  }
  if (written && checker) throw usageError(`${record.where}: a "checker" decides alone, so it takes no "tolerance".`);
  return { tolerance, checker };
}

function testsOf(record: FileRecord): Pick<Problem<OwnDetails>, "entryPoint" | "reference" | "details"> {
  const { where } = record;
  const [test, tests, comparison] = [filled(record, "test"), testsText(record), comparisonOf(record)];
  if (test && tests) throw usageError(`${where}: it has both "test" and "tests". Keep one.`);
  const given = test ?? tests;
  if (!given) throw lacking(record, "test", LAYOUTS);
  const named = filled(record, "entry_point")?.trim();
  const entryPoint = () => {
    if (named) return named;
    throw lacking(record, "entry_point", "It names the function to test.");
  };
  // Either field may hold code, whole or as a list of asserts.
  const code = itemsOf(given)?.join("\n") || (test ?? (/^\s*[[{]/.test(given) ? undefined : given));
  if (code !== undefined) {
    if (comparison.checker || comparison.tolerance !== undefined) {
      throw usageError(`${where}: "tolerance" and "checker" go with a list of "tests". Test code compares by itself.`);
    }
    return { entryPoint: entryPoint(), reference: callingCheck(code, entryPoint()), details: {} };
  }
  const { json, areCalls } = listedTests(given, where);
  if (!areCalls && named && named !== "main") {
    throw usageError(
      `${where}: it names the function ${named}, but its tests have an "input" and an "output", as for standard input. ` +
        'Drop "entry_point", or give "args" and "expected".',
    );
  }
  const io = { call: areCalls ? identifiers(entryPoint()).at(-1) : undefined, ...comparison };
  return { entryPoint: areCalls ? entryPoint() : "", reference: json, details: { io, digest: digestOf(io) } };
}

/** Code begins as code does, so a mistake further down is still reported as one. Comments alone are code too. */
function isProse(prompt: string): boolean {
  const lines = codeLines(logicalLines(prompt));
  const [first] = lines;
  if (!first) return prompt.trim() === "";
  if (!isCode(first)) return true;
  // "return the sum" and "x = the first number" begin as code does.
  return !lines.some(definedName) && !(lines.every(isValid) && !/^(?:return|yield|raise)\b/.test(first.code));
}

/** What a prose prompt leaves unsaid, and the tests depend on. */
export function requirementOf({ entryPoint, language, task = "" }: ProblemInput): string {
  const showsOthers = task.match(/(?<=^(?:def|class) )\w+/gm)?.some((name) => !identifiers(entryPoint).includes(name));
  const others = showsOthers ? " Repeat the definitions above that it needs." : "";
  if (entryPoint) return `The tests call \`${entryPoint}\`, so define that in Python.${others}`;
  return `Write a whole ${LANGUAGE_NAMES[language ?? "python"]} program that reads standard input and prints the answer.`;
}

/** A base model is led into a code block, and stops at its end. */
function proseInput(task: string, entryPoint: string, language?: Language): ProblemInput {
  const input = { prompt: "", task, entryPoint, language };
  const fence = `\`\`\`${LANGUAGE_NAMES[language ?? "python"].toLowerCase().replace("++", "pp")}`;
  const stop = ["\n```", ...(entryPoint ? FUNCTION_ENDS : [])];
  return { ...input, prompt: `${task.trim()}\n\n${requirementOf(input)}\n\n${fence}\n`, stop };
}

/** It may lack an id and a prompt, which only a model needs. */
export function ownProblem(record: FileRecord): Problem<OwnDetails> {
  refuseMisspeltFields(record);
  const [tests, language] = [testsOf(record), languageOf(record)];
  if (language && tests.entryPoint) {
    throw usageError(
      `${record.where}: a problem in ${LANGUAGE_NAMES[language]} reads standard input, with tests such as {"input": "2\\n", "output": "4\\n"}. ` +
        "A function in that language needs MultiPL-E's layout, with its stop_tokens.",
    );
  }
  const prompt = optionalText(record, "prompt") ?? "";
  const isCodePrompt = !language && !isProse(prompt);
  // A program does not end where a function would.
  const stop = tests.entryPoint ? undefined : ["\n```"];
  return {
    taskId: optionalText(record, "task_id")?.trim() ?? "",
    ...tests,
    ...(isCodePrompt ? { prompt, stop } : proseInput(prompt, tests.entryPoint, language)),
    canonicalSolution: filled(record, "canonical_solution"),
  };
}
