import type { Opening } from "../benchmark.js";
import { definedName, identifiers, type LogicalLine, logicalLines, statementsOf } from "./statements.js";

const INDENT = "    ";

/** `Solution` for the entry point `Solution().solve`. */
export const entryNameOf = ({ entryPoint }: Opening): string => identifiers(entryPoint)[0] ?? entryPoint;

export const endingLine = (prompt: string): string => (prompt === "" || prompt.endsWith("\n") ? "" : "\n");

/** The function that the prompt ends in: its header, the indentation of its body, and whether that body has begun. */
export function openFunctionOf(prompt: string): { header: LogicalLine; indent: string; begun: boolean } | undefined {
  const lines =
    statementsOf(logicalLines(prompt))
      .at(-1)
      ?.lines.filter(({ code }) => code !== "") ?? [];
  const header = lines.findLast(({ code }) => definedName(code) !== undefined);
  if (!header) return undefined;
  const first = lines[lines.indexOf(header) + 1];
  return { header, indent: first?.indent ?? header.indent + INDENT, begun: first !== undefined };
}

/** What makes the prompt a program whose entry point does nothing. */
export function stubCompletion(opening: Opening): string {
  const open = openFunctionOf(opening.prompt);
  return endingLine(opening.prompt) + (open ? `${open.indent}pass\n` : stubFunction(entryNameOf(opening)));
}

export const stubFunction = (name: string): string => `def ${name}(*args, **kwargs):\n${INDENT}pass\n`;
