import type { Command } from "commander";
import { withJsonOption } from "./options.js";
import type { OutputFlags } from "./output.js";

const DEMO_MODEL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct";

export function addDemo(program: Command): void {
  const command = program
    .command("demo")
    .description("run the starter problems on a small local model")
    .option("-m, --model <name>", "another model", DEMO_MODEL);
  withJsonOption(command).action(async (flags: OutputFlags & { model: string }) => {
    const [{ evaluateCode }, { printRun }] = await Promise.all([import("../api/code.js"), import("./output.js")]);
    await printRun(flags, (control) => evaluateCode({ benchmark: "starter", model: flags.model, ...control }));
  });
}
