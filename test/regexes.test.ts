import { expect, test } from "vitest";
import { slowRegexes } from "../scripts/regexes/check.js";
import { scratchFile } from "./support/files.js";

const SCRIPT = String.raw`export const linear = /^\d+$/;
export const literal = /\s+$/;
const WORD = "[a-z]+";
export const joined = new RegExp(["^(?:", WORD, ")*$"].join(""));
export const inFunction = (name: string) => new RegExp(${`\`\${WORD}=\${name}\``});
export const unknown = (source: string) => new RegExp(source);
`;

const PYTHON = String.raw`import re
DIGITS = r"\d+"
def read(text):
    re.match(DIGITS + "x", text)
    re.search(DIGITS + "x", text)
    re.compile(text)
`;

test("the check of regular expressions finds slow ones, also built from parts, and spares linear ones", async () => {
  const faults = await slowRegexes(
    [scratchFile("a.ts", SCRIPT), scratchFile("b.py", PYTHON)],
    scratchFile("passed.txt", ""),
  );
  expect(
    faults.map((fault) => /(\w\.\w\w:\d):.*(polynomial|exponential|cannot)/.exec(fault)?.slice(1).join(" ")),
  ).toEqual([
    "a.ts:2 polynomial",
    "a.ts:4 exponential",
    "a.ts:5 polynomial",
    "a.ts:6 cannot",
    "b.py:5 polynomial",
    "b.py:6 cannot",
  ]);
});
