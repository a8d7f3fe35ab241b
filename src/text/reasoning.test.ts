import fc from "fast-check";
import { expect, test } from "vitest";
import { hardText } from "../../test/support/texts.js";
import { finalAnswer, withoutReasoning } from "./reasoning.js";

const fence = (code: string) => `\`\`\`python\n${code}\n\`\`\``;

/** Each family's way to begin and end its reasoning. */
const SYNTAXES = [
  ["<think>", "</think>"],
  ["<thinking>\n", "\n</thinking>"],
  ["[THINK]", "[/THINK]"],
  ["<seed:think>", "</seed:think>"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["<|channel>thought\n", "<channel|>"],
  ["<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"],
  [
    "<|start|>assistant<|channel|>analysis<|message|>",
    "<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>",
  ],
  ["analysisWe", "assistantfinal"],
] as const;

const draft = hardText(["```python\n", "\n```\n", '"""', "It's ", '"', "`", "<answer>A</answer>", "\n", "Answer: A"]);
const answer = fc.constantFrom(
  "B",
  '{"verdict": "correct"}',
  fence("x = 1"),
  `It's "B".\n${fence("tag = 'a </think> b'")}`,
);

test("no reasoning changes the answer after it", () => {
  const reading = fc.property(fc.constantFrom(...SYNTAXES), draft, answer, ([open, close], draft, answer) => {
    expect(finalAnswer(`${open}${draft}\n${close}\n${answer}`).trim()).toBe(answer);
  });
  fc.assert(reading, { seed: 1, numRuns: 500 });
});

test("a reply that was cut off while reasoning has no answer", () => {
  const reading = fc.property(fc.constantFrom(...SYNTAXES), draft, ([open], draft) => finalAnswer(open + draft) === "");
  fc.assert(reading, { seed: 1 });
});

test.each([
  ["A?\n</think>B", "B"],
  ["A?</think>C?</think>B", "B"],
  ["<think>A</think>B</think>", "B"],
  ["wind?</think>water<think>wind?</think>", "water"],
  ["A\n<think>No, perhaps", ""],
  [`${fence("draft")}\n</think>`, ""],
  ["```python\ndraft\n</think>\n```python\nfinal\n```", "\n```python\nfinal\n```"],
  ['<think>say "hi</think>"hi"', '"hi"'],
  ["<|channel|>final<|message|>B<|return|>", "B"],
  ["B<|im_end|>\n<|im_start|>user\nC", "B"],
  ["B</s>", "B"],
  ["<think>A</think> <answer> B </answer>", " B "],
  ["Not A, so: <answer>B</answer>.", "B"],
  ["<answer>A</answer>\nNo.\n<answer>B</answer>\nDone.", "B"],
  ["<answer>A</answer>\nNo.\n<answer>", ""],
  [`${fence("draft")}\n<answer>\n\`\`\`python\nfin`, "\n```python\nfin"],
  [`<answer>${fence("x = 1")}</answer>`, fence("x = 1")],
  ["In <answer> tags: <ANSWER>B</ANSWER>", "B"],
  ["It says <answer>correct</answer>\nVerdict: incorrect", "It says correct\nVerdict: incorrect"],
])("%j settles on %j", (reply, expected) => {
  expect(finalAnswer(reply)).toBe(expected);
  expect(finalAnswer(withoutReasoning(reply))).toBe(expected);
});

test.each([
  "It ends with `</think>`, and that's all.",
  "Put it in a <think> tag, or an <answer> tag.",
  '{"reason": "it says </think> and <answer>correct</answer>", "verdict": "incorrect"}',
  fence('s = """\n</think>\n<answer>\n<|im_end|>\n"""'),
  "analysis of the data",
  "GPT-2 ends a document with <|endoftext|> and starts anew.",
])("a mark that is only spoken of is text: %j", (reply) => {
  expect(finalAnswer(reply)).toBe(reply);
});
