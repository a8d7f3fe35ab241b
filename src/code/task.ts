import type { Model, ModelReply, ModelRequest, PromptStyle } from "../core/model.js";
import type { Score, Scorer, Task } from "../core/task.js";
import type { Execution, Sandbox } from "../sandbox/sandbox.js";
import type { Benchmark, Opening, Problem, Program } from "./benchmark.js";
import { sampleText } from "./samples.js";

/** A row of the user's samples file, or what a model wrote. */
export type CodeOutput =
  { row: Record<string, unknown> } | ({ reply: string; finish: ModelReply["finish"] } & Partial<Program>);

export type Expected = Omit<Problem, keyof Opening>;

export interface Generation extends Pick<ModelRequest, "temperature" | "topP" | "maxOutputTokens"> {
  promptStyle: PromptStyle;
  systemPrompt?: string;
}

// A chat model repeats the signature and explains itself.
const ANSWER_TOKENS = { completion: 512, chat: 1024 };

export function requestFor(benchmark: Benchmark, opening: Opening, generation: Generation): ModelRequest {
  const { promptStyle, systemPrompt, temperature, topP, maxOutputTokens } = generation;
  const sampling = { temperature, topP, maxOutputTokens, answerTokens: ANSWER_TOKENS[promptStyle] };
  if (promptStyle === "completion") return { prompt: opening.prompt, stop: benchmark.stop, ...sampling };
  const system = systemPrompt ? [{ role: "system" as const, content: systemPrompt }] : [];
  // No stop sequences: "\ndef" would end a chat reply before its function.
  return { prompt: [...system, { role: "user", content: benchmark.instruction(opening) }], ...sampling };
}

export function generating(
  benchmark: Benchmark,
  model: Model,
  generation: Generation,
): Task<Opening, Expected, CodeOutput>["solve"] {
  return async (opening, context) => {
    const { text, finish } = await context.ask(model, {
      ...requestFor(benchmark, opening, generation),
      seed: context.seed,
    });
    const program =
      generation.promptStyle === "completion"
        ? benchmark.fromCompletion(text, opening)
        : benchmark.fromReply(text, opening);
    return { reply: text, finish, ...program };
  };
}

function solutionOf(benchmark: Benchmark, output: CodeOutput, opening: Opening): string | undefined {
  if (!("row" in output)) return output.solution;
  const { form, text } = sampleText({ fields: output.row, where: "a stored sample" });
  if (form === "solution") return text;
  return (form === "completion" ? benchmark.fromCompletion(text, opening) : benchmark.fromReply(text, opening))
    ?.solution;
}

export function scoreOf({ outcome, ...detail }: Execution): Score {
  return { values: { passed: outcome === "passed" ? 1 : 0 }, label: outcome, detail };
}

/** human-eval's wording of a verdict. */
export function resultOf({ label, detail }: Score): string {
  if (label === "passed") return "passed";
  return label === "timeout" ? "timed out" : `failed: ${detail?.message ?? label}`;
}

export function testing(
  benchmark: Benchmark,
  sandbox: Sandbox,
  timeoutSeconds: number,
): Scorer<Opening, Expected, CodeOutput> {
  return {
    name: "tests",
    async score({ input, expected, output }) {
      const solution = solutionOf(benchmark, output, input);
      const score =
        solution === undefined
          ? { values: { passed: 0 }, label: "no code found" }
          : scoreOf(await sandbox.run(benchmark.job(solution, { ...input, ...expected }, timeoutSeconds)));
      // A reply that was cut off after its code still passes.
      const cutOff = "finish" in output && output.finish === "length" && score.label !== "passed";
      return cutOff ? { ...score, label: "cut off" } : score;
    },
  };
}
