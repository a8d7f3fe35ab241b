import { type Command, InvalidArgumentError } from "commander";

/** Only the form is checked here. The library checks the range, for its own callers too. */
export function parseNumber(text: string): number {
  if (text.trim() === "" || Number.isNaN(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

export const parseList = (text: string): string[] => text.split(",").map((item) => item.trim());

function parseModelOption(text: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError("Write it as key=value.");
  try {
    return { ...earlier, [key]: JSON.parse(value) };
  } catch {
    return { ...earlier, [key]: value };
  }
}

export const withJsonOption = (command: Command): Command =>
  command.option("--json", "print the result as one JSON object");

/** The flags of `RunOptions`. */
export const withRunOptions = (command: Command): Command =>
  withJsonOption(
    command
      .optionsGroup("Run:")
      .option("--limit <count>", "take only the first so many cases", parseNumber)
      .option("--seed <number>", "the seed of all random choices (default: 0)", parseNumber)
      .option("--out <file>", "write one JSON line for each row"),
  );

/** The flags of `CallOptions`, for any command that calls a model. */
export const withCallOptions = (command: Command): Command =>
  command
    .optionsGroup("Model calls:")
    .option("--concurrency <count>", "requests in flight at once", parseNumber)
    .option("--no-cache", "ask the model even where a reply is cached")
    .option("--device <name>", "where local models run: cpu (default), webgpu or cuda");

/** The flags of `ModelOptions`, for the model under test. */
export const withModelOptions = (command: Command): Command =>
  withCallOptions(
    command
      .optionsGroup("Model:")
      .option("-m, --model <name>", "openai:, azure:, anthropic:, gemini:, ollama:, remote:URL@ or hf:, then its name")
      .option("--temperature <number>", "0 always takes the likeliest token", parseNumber)
      .option("--top-p <number>", "sample from the likeliest tokens that add up to this", parseNumber)
      .option("--max-input-tokens <count>", "the longest prompt", parseNumber)
      .option("--max-output-tokens <count>", "the longest reply, reasoning included", parseNumber)
      .option("--system-prompt <text>", "a system message for chat models")
      .option("--model-option <key=value>", "a provider's own setting; may be repeated", parseModelOption),
  );

/** The one flag whose name differs from its option's. */
export interface ModelFlags {
  modelOption?: Record<string, unknown>;
}

export const modelOptionsOf = ({ modelOption }: ModelFlags) => ({ modelOptions: modelOption });
