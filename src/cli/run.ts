import { toggle } from "../core/options.js";
import type { Summary } from "../core/summary.js";
import { FILE_OPTIONS } from "../runs/file/options.js";
import type { FileRuns } from "../runs/file/run.js";
import { command, JSON_FLAG } from "./command.js";

const EXAMPLE = `
A file:
  runs:
    - command: qa
      set: set.jsonl
      docs: [docs]
      model: openai:gpt-4o
      matrix:
        chunkSize: [300, 1000]
        systemPrompt: [Be brief., Be kind.]`;

export default command({
  options: { ...JSON_FLAG, schema: toggle("print the file's JSON Schema, for an editor"), ...FILE_OPTIONS },
  epilog: EXAMPLE,
  async run(flags, path: string = "fairmark.yaml") {
    const { printResult } = await import("./output.js");
    if (flags.schema)
      return printResult({ json: true }, (await import("../runs/file/schema.js")).runFileSchema(), String);
    if (!flags.dryRun) (await import("../store/order.js")).noteCommandStarted();
    const [{ printSeries }, { runFile }, { formatSummary }, { formatForecasts }, { formatRanking }] = await Promise.all(
      [
        import("./print-run.js"),
        import("../runs/file/run-file.js"),
        import("../report/terminal.js"),
        import("../report/terminal-benchmarks.js"),
        import("../report/terminal-comparison.js"),
      ],
    );
    // The runs of a matrix may have one title.
    const titled = (run: Summary) => (run.name ? { ...run, title: `${run.name}: ${run.title}` } : run);
    const format = ({ runs, rankings, warnings }: FileRuns) =>
      [
        ...(flags.dryRun ? [formatForecasts(runs.map(titled))] : runs.map(titled).map(formatSummary)),
        ...rankings.map((ranking) => formatRanking(ranking, runs, "Name")),
        ...warnings.map((warning) => `Warning: ${warning}`),
      ].join("\n\n");
    await printSeries(flags, (control) => runFile(path, { ...flags, ...control }), format);
  },
});
