import type { Command } from "commander";
import type { Checkup } from "../api/doctor.js";
import { EXIT } from "./exit.js";
import { withJsonOption } from "./options.js";
import type { OutputFlags } from "./output.js";

function formatCheckup({ facts, checks }: Checkup): string {
  return [
    ...Object.entries(facts).map(([name, value]) => `${name.padEnd(9)}${value}`),
    "",
    ...checks.map(({ claim, holds, advice }) => `${holds ? "ok" : "NO"}  ${claim}${advice ? `. ${advice}` : ""}`),
  ].join("\n");
}

export function addDoctor(program: Command): void {
  const command = program
    .command("doctor")
    .description("prove the sandbox on this machine")
    .option("--python <path>", "the interpreter, or a virtual environment (default: python3)");
  withJsonOption(command).action(async (flags: OutputFlags & { python?: string }) => {
    const [{ doctor }, { attended, printResult }] = await Promise.all([
      import("../api/doctor.js"),
      import("./output.js"),
    ]);
    const checkup = await attended((control) => doctor({ ...flags, ...control }));
    printResult(flags, checkup, formatCheckup);
    if (!checkup.ok) process.exitCode = EXIT.usage;
  });
}
