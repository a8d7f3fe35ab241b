import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { groupBy } from "../../src/core/collections.js";
import { openLocalModel } from "../../src/local/generator.js";
import { outsideData, readJsonLines } from "../support/files.js";

/** What transformers 4.57 chose in float32. */
interface Row {
  model: string;
  task_id: string;
  appended?: string;
  tokens: number[];
  text: string;
}

// A reply holds only text, so its tokens are noted as they become text.
const tokensOf = vi.hoisted(() => new Map<string, number[]>());
vi.mock(import("../../src/local/decoder/reply-text.js"), async (importOriginal) => {
  const { createReplyReader } = await importOriginal();
  return {
    createReplyReader(...parts) {
      const reader = createReplyReader(...parts);
      function read(reply: number[]) {
        const result = reader.read(reply);
        tokensOf.set(result.text, reply);
        return result;
      }
      return { ...reader, read };
    },
  };
});

const problems = gunzipSync(readFileSync(outsideData("benchmarks", "HumanEval.jsonl.gz")))
  .toString()
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const promptOf = new Map<string, string>(problems.map(({ task_id, prompt }) => [task_id, prompt]));
const rows = readJsonLines<Row>(outsideData("models", "greedy.jsonl"));

async function open(name: string) {
  const model = await openLocalModel(name.includes("/") ? name : outsideData("models", name));
  onTestFinished(() => model.close?.());
  return model;
}

test.each([...groupBy(rows, ({ model }) => model)])("%s chooses transformers' tokens", async (name, expected) => {
  const model = await open(name);
  const chosen = expected.map(async ({ task_id, appended = "", tokens }) => {
    const { text } = await model.generate({ prompt: promptOf.get(task_id) + appended, maxOutputTokens: tokens.length });
    return { text, tokens: tokensOf.get(text) };
  });
  expect(await Promise.all(chosen)).toEqual(expected.map(({ text, tokens }) => ({ text, tokens })));
});

test("a real chat model answers, ends its turn, and samples the same alone as in a batch", async () => {
  const model = await open("HuggingFaceTB/SmolLM2-135M-Instruct");
  const prompt = [{ role: "user" as const, content: "What is the capital of France?" }];
  const sample = (seed: number) => model.generate({ prompt, seed, temperature: 1.2, topP: 0.95, maxOutputTokens: 16 });
  const [greedy, ...batch] = await Promise.all([model.generate({ prompt }), ...[1, 2, 3, 4].map(sample)]);
  expect(model.style).toBe("chat");
  expect(greedy).toMatchObject({ text: expect.stringContaining("Paris"), finish: "stop" });
  expect(new Set(batch.map(({ text }) => text)).size).toBeGreaterThan(1);
  expect((await sample(3)).text).toBe(batch[2]?.text);
});
