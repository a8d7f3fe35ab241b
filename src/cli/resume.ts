import type { Command } from "commander";
import type { ResumeOptions } from "../api/kind.js";
import { parseNumber, withJsonOption } from "./options.js";
import type { OutputFlags } from "./output.js";

export function addResume(program: Command): void {
  const command = program
    .command("resume")
    .description("go on with a run that was stopped or had faults")
    .argument("<run>", 'an id, a unique prefix of one, or "latest"')
    .option("--concurrency <count>", "requests in flight at once", parseNumber)
    .option("--workers <count>", "samples tested at once", parseNumber)
    .option("--out <file>", "write one JSON line for each row (default: the run's own --out)");
  withJsonOption(command).action(async (run: string, flags: ResumeOptions & OutputFlags) => {
    const [{ resumeRun }, { printRun }] = await Promise.all([import("../api/runs.js"), import("./output.js")]);
    await printRun(flags, (control) => resumeRun(run, { ...flags, ...control }));
  });
}
