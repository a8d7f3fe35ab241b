import { QA_OPTIONS, RETRIEVAL_ONLY_OPTION } from "../kinds/qa/options.js";
import { unusedOptions } from "../kinds/qa/unused-options.js";
import { MODEL_OPTIONS } from "../runner/options.js";
import { command, noteUnused, RUN_FLAGS } from "./command.js";

const options = {
  ...QA_OPTIONS,
  ...RETRIEVAL_ONLY_OPTION,
  ...MODEL_OPTIONS,
  ...RUN_FLAGS,
};

export default command({
  options,
  epilog: `
Examples:
  fairmark qa set.json --docs docs/ --model openai:gpt-4o --judge anthropic:claude-sonnet-5-6
  fairmark qa set.json --endpoint http://localhost:8000/ask
  fairmark qa set.json --command "python3 rag.py"
  fairmark qa set.json --answers answers.csv
  fairmark qa logs.jsonl --judge openai:gpt-4o
  fairmark qa set.json --docs docs/ --retrieval-only`,
  async run(flags, set: string) {
    for (const [unused, reason] of unusedOptions(flags)) noteUnused(unused, flags, reason);
    const evaluate = flags.retrievalOnly
      ? (await import("../kinds/qa/retrieval.js")).evaluateRetrieval
      : (await import("../kinds/qa/evaluate.js")).evaluateAnswers;
    const { printRun } = await import("./print-run.js");
    await printRun(flags, (control) => evaluate({ ...flags, ...control, set }));
  },
});
