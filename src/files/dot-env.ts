import { stat } from "node:fs/promises";
import { parseEnv } from "node:util";
import { readText } from "./read.js";

/** What cmd and PowerShell put before a name, and any indentation. */
const LINE_START = /^[ \t]*(?:set[ \t]+(?=\w+=)|\$env:)?/gim;

/** Node 20's parser joins an indented line, or one with no "=", to the next name, and reads an empty value from the next line. */
function parseDotEnv(text: string): NodeJS.Dict<string> {
  const lines = text
    .replace(/\r\n?/g, "\n")
    .replace(LINE_START, "")
    .replace(/^((?:export +)?\w+)[ \t]*=[ \t]*/gm, "$1=");
  const entries = Object.entries(parseEnv(`${lines}\n`));
  return Object.fromEntries(entries.map(([name, value]) => [name.replace(/^.*\n(?:export +)?/s, ""), value]));
}

/** Adds the variables of `./.env` that the environment does not set itself. */
export async function loadDotEnv(): Promise<void> {
  // `.env` is also a common name for a Python virtual environment.
  if (!(await stat(".env").catch(() => undefined))?.isFile()) return;
  for (const [name, value] of Object.entries(parseDotEnv(await readText(".env")))) process.env[name] ??= value;
}
