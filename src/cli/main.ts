#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { addCommand } from "./command.js";
import { COMMANDS } from "./commands.js";
import { EXIT } from "./exit.js";

const LONG_COMMAND_MS = 1000;

const program = new Command("fairmark")
  .description("Evaluates language models, and gives a number that can be trusted.")
  .version(createRequire(import.meta.url)("../../package.json").version)
  .showHelpAfterError("(--help lists the options)")
  // A mistyped option is echoed, and an address in it may hold a password.
  .configureOutput({
    outputError: (text, write) => write(text.replace(/\/\/\S+/g, (address) => address.replace(/^.*@/, "//***@"))),
  })
  .exitOverride()
  .hook("preAction", async () => (await import("../files/dot-env.js")).loadDotEnv())
  .hook("preAction", async (_, command) => {
    // What can make a run can name it.
    const { name, dryRun, from } = command.opts();
    // `questions --from` only converts a set.
    const converts = command.name() === "questions" && from !== undefined;
    const makesRun = command.options.some(({ long }) => long === "--name") && !dryRun && !converts;
    if (makesRun) (await import("../store/order.js")).noteCommandStarted(name);
  });
for (const [name, entry] of Object.entries(COMMANDS)) await addCommand(program, name, entry);

// On a machine with much memory V8 lets garbage grow to three times the live data, which only a long command can do.
setTimeout(
  async () => (await import("node:v8")).setFlagsFromString("--heap-growing-percent=50"),
  LONG_COMMAND_MS,
).unref();

// A reader that has seen enough, such as `head`, is no error.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    if (stream === process.stdout) process.stderr.write(`error: Cannot write the result: ${error.message}.\n`);
    process.exitCode = EXIT.incomplete;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  else (await import("./output.js")).printFailure(error);
}
