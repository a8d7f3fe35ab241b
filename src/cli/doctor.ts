import type { Check, Checkup } from "../kinds/code/doctor.js";
import { DOCTOR_OPTIONS } from "../kinds/code/options.js";
import { command, JSON_FLAG } from "./command.js";
import { EXIT } from "./exit.js";

const formatCheck = ({ claim, holds, advice }: Check) =>
  `${holds ? "ok" : "NO"}  ${claim}${advice ? `: ${advice}` : ""}`;

function formatCheckup({ facts, checks, benchmarks }: Checkup): string {
  return [
    ...Object.entries(facts).map(([name, value]) => `${name.padEnd(9)}${value}`),
    "\nSandbox",
    ...checks.map(formatCheck),
    ...(benchmarks.length > 0
      ? [
          "\nBenchmarks that this machine can test. Their files are downloaded on first use.",
          ...benchmarks.map(formatCheck),
        ]
      : []),
  ].join("\n");
}

export default command({
  options: { ...DOCTOR_OPTIONS, ...JSON_FLAG },
  async run(flags) {
    const { doctor } = await import("../kinds/code/doctor.js");
    const { attended, printResult } = await import("./output.js");
    const checkup = await attended((control) => doctor({ ...flags, ...control }));
    printResult(flags, checkup, formatCheckup);
    if (!checkup.ok) process.exitCode = EXIT.usage;
  },
});
