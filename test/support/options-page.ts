// Writes docs/options.md from the commands' declarations.

import { flagsFor } from "../../src/cli/command.js";
import { COMMANDS } from "../../src/cli/commands.js";
import { type Declarations, flagOf } from "../../src/core/options.js";

const INTRODUCTION = `# Commands and options

<!-- Generated from the declarations by "npm run docs". -->

\`fairmark COMMAND --help\` prints the same. In the library and in a file of runs, an option is its flag in camel case, or the name in brackets.
\`--no-cache\` is \`cache: false\`. Lists are arrays, and pairs are objects: \`min: { f1: 0.8 }\`, \`prices: { "gpt-4o": { input: 2.5, output: 10 } }\`.`;

interface Row {
  flag: string;
  text: string;
}

const code = (text: string) => `\`${text}\``;

const asText = (help: string) => help.replace(/[\\|<*$]/g, "\\$&");

function rowsOf(options: Declarations): Row[] {
  return Object.entries(options).flatMap(([name, option]) => {
    const libraryName = flagOf(name, option) === flagOf(name, { help: "" }) ? "" : ` (${code(name)})`;
    return flagsFor(name, option)
      .filter(({ hidden }) => !hidden)
      .map(({ long, short, flags, description }) => ({
        flag: code(long ?? short ?? ""),
        text: `| ${code(flags.replaceAll("|", "\\|"))}${libraryName} | ${asText(description)} |`,
      }));
  });
}

const table = (rows: readonly Row[]) =>
  rows.length > 0 && ["| Option | Meaning |", "|---|---|", ...new Set(rows.map(({ text }) => text))].join("\n");

export async function optionsPage(): Promise<string> {
  const commands = await Promise.all(
    Object.entries(COMMANDS).map(async ([name, entry]) => ({
      ...entry,
      name,
      rows: rowsOf((await entry.load()).default.options),
    })),
  );
  const all = commands.flatMap(({ rows }) => rows);
  const repeated = all.filter((row) => all.some((other) => other !== row && other.text === row.text));
  // A flag may have several meanings, and the shared table holds only one.
  const isShared = (row: Row) => repeated.find(({ flag }) => flag === row.flag)?.text === row.text;

  const sections = commands.flatMap(({ name, description, arguments: given = {}, rows }) => {
    const shared = rows.filter(isShared).map(({ flag }) => flag);
    return [
      `## ${name}`,
      `${code(["fairmark", name, ...Object.keys(given)].join(" "))}: ${asText(description)}.`,
      table(rows.filter((row) => !isShared(row))),
      shared.length > 0 && `[Shared](#shared-options): ${shared.join(", ")}.`,
    ];
  });
  return `${[INTRODUCTION, ...sections, "## Shared options", table(all.filter(isShared))].filter(Boolean).join("\n\n")}\n`;
}
