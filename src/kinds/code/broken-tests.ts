// Finds test code that fails whatever the program does. Only stubs run here, so no sample has a say.
import { parse } from "node:path";
import type { Score } from "../../core/task.js";
import type { Defect } from "./benchmark.js";
import { describeFailure, detailOf } from "./test-score.js";

const NO_ASSERT = "_unasserted =";
/** A stub's wrong answers, and what it leaves undefined, cause these in sound tests too. */
const CAUSED_BY_STUBS = ["AssertionError", "NameError"];
/** Errors that no file or other trace of an earlier call can prevent. */
const OF_VALUES = ["AttributeError", "TypeError"];
const IMPORTS = /^(?:import|from) .*/gm;
/** Python's words for a call that does not fit its function. A class is left out, since the program may add to it. */
const BAD_CALL =
  /^(?!function\(|\S*__)[\w.<>]+\(\) (?:got (?:an unexpected keyword|multiple values)|missing |takes (?!no arguments))|^'\w+' is an invalid keyword/;
/** How many arguments such a call has may be the program's doing. */
const UNPACKS_ARGUMENTS = /[(,] *\*/;

/** A prompt that has these words does not ask for them to be defined. */
const NO_NAMES = ["true", "false", "null", "a"];

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

export const isBadCall = (score: Score): boolean =>
  detailOf(score).error === "TypeError" && BAD_CALL.test(detailOf(score).message ?? "");

/** The name that a run stopped for want of, unless `prompt` speaks of it. */
export function unaskedName(score: Score, prompt: string): string | undefined {
  const name = /^name '([^']+)' is not defined/.exec(detailOf(score).message ?? "")?.[1];
  return name && (NO_NAMES.includes(name) || !wordsOf(prompt).includes(name)) ? name : undefined;
}

/**
 * Stubs that end the run at the first call that might prevent a failure. For a file, that is one that is told its name
 * or folder. There is one of functions and one of classes, since prose may ask for either.
 */
function leavingStubs(stub: string, file?: string): string[] {
  const names = stub.match(/(?<=^(?:def|class) )[\p{L}\p{N}_]+/gmu) ?? [];
  const [path, stem] = [file, file && parse(file).name].map((text) => JSON.stringify(text));
  const isTold = `${stem} in repr(given) or any(${path}.startswith(str(each)) for each in given if each)`;
  const leave = `
def _leave(*args, **kwargs):
    given = [*args, *kwargs.values()]
    if ${file ? isTold : "True"}:
        __import__("os")._exit(0)
`;
  const functions = names.map((name) => `def ${name}(*args, **kwargs): _leave(*args, **kwargs)\n`);
  const classes = names.map((name) => `class ${name}: __init__ = _leave\n`);
  return (file ? [functions] : [functions, classes]).map((defined) => stub + leave + defined.join(""));
}

interface Suspect {
  tests: string;
  /** What the program's author was told. The names and files in it may be the program's to make. */
  asked: string;
  /** A program that does nothing, and how it fared. */
  stub: string;
  stubScore: Score;
}

export async function brokenTests(
  { tests: written, asked, stub, stubScore }: Suspect,
  run: (program: string, tests: string) => Promise<Score>,
): Promise<Defect | undefined> {
  // The stub's first wrong answer would hide whatever comes after it.
  const isHidden = detailOf(stubScore).error === "AssertionError";
  const tests = isHidden ? written.replace(/^([ \t]*)assert\b/gm, `$1${NO_ASSERT}`) : written;
  const failure = tests === written ? stubScore : await run(stub, tests);
  const { error, message = "", missingModule, failedTest } = detailOf(failure);
  const cause = describeFailure(failure).replace(NO_ASSERT, "assert");
  if (missingModule) return { kind: "excluded", reason: cause };

  const name = unaskedName(failure, asked);
  const isUndefined = name !== undefined && !new RegExp(`\\b${name} *=(?!=)`).test(written);
  const isMisspelt = error === "AttributeError" && message.startsWith("module '") && !message.includes("'__");
  // A prompt may ask for a further parameter.
  const keyword = /keyword argument '(\w+)'/.exec(message)?.[1] ?? "";
  const isMiscalled = isBadCall(failure) && !UNPACKS_ARGUMENTS.test(written) && !wordsOf(asked).includes(keyword);
  const broken = (advice = ""): Defect => ({
    kind: "unsound",
    reason: `its tests fail whatever the program does (${cause})${advice}`,
  });
  if (isUndefined || isMisspelt) return broken();
  if (isMiscalled) return broken(". If the program is to change that signature, give its solution too");
  // A stub's result explains the commonest failure, which then needs no further run.
  if (failure.label === "syntax error" || message.includes("NoneType")) return undefined;
  if (!error || CAUSED_BY_STUBS.includes(error)) return undefined;

  const file = /^\[Errno \d+\] [^:]*: '(.+)'$/.exec(message)?.[1];
  const leaving = leavingStubs(stub, file && !asked.includes(parse(file).base) ? file : undefined);
  async function failsAlike(part: string): Promise<boolean> {
    for (const program of leaving) {
      const again = detailOf(await run(program, part));
      if (again.error !== error || again.message !== message) return false;
    }
    return true;
  }
  // A line that fails by itself does so after any calls too.
  const alone = OF_VALUES.includes(error) && failedTest && [...(tests.match(IMPORTS) ?? []), failedTest].join("\n");
  if (!(await failsAlike(tests)) && !(alone && (await failsAlike(alone)))) return undefined;
  return broken(
    file &&
      ". They run in an empty folder, so put the data in them. If the program is to write that file, name it in the prompt",
  );
}
