import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/files.js";
import { openCheckpoint } from "./checkpoint.js";
import { loadTokenizer } from "./tokenizer.js";

async function tokenizerOf(family: string, files: Record<string, string | object>) {
  const folder = scratchFolder();
  for (const [file, content] of Object.entries({ "config.json": { model_type: family }, ...files })) {
    writeFileSync(join(folder, file), typeof content === "string" ? content : JSON.stringify(content));
  }
  return loadTokenizer(await openCheckpoint(folder));
}

const numbered = (pieces: string) => Object.fromEntries(pieces.split(" ").map((piece, id) => [piece, id]));
const PAIRS = {
  "vocab.json": numbered("<|endoftext|> <s> </s> a b Ġ . 1 ab Ġab 11"),
  "merges.txt": "#version: 0.2\r\na b\r\nĠ ab\r\n1 1\r\n",
};

test.each([
  ["gpt2", ["ab", "Ġab", "Ġ", ".", "11", "<|endoftext|>"]],
  ["qwen2", ["ab", "Ġab", "Ġ", ".", "1", "1", "<|endoftext|>"]],
  ["roberta", ["<s>", "ab", "Ġab", "Ġ", ".", "11", "<|endoftext|>", "</s>"]],
])("%s from vocab.json and merges.txt alone", async (family, tokens) => {
  const eos_token = { content: "<|endoftext|>" };
  const tokenizer = await tokenizerOf(family, { ...PAIRS, "special_tokens_map.json": { eos_token } });
  const encoded = tokenizer.encode("ab ab .11<|endoftext|>");
  expect(encoded.tokens).toEqual(tokens);
  expect(tokenizer.decode(encoded.ids)).toBe("ab ab .11");
});

test("digits of any script are split off", async () => {
  const definition = {
    added_tokens: [],
    normalizer: null,
    post_processor: null,
    decoder: null,
    pre_tokenizer: { type: "Sequence", pretokenizers: [{ type: "Digits", individual_digits: true }] },
    model: { type: "BPE", vocab: numbered("x ² x² xx"), merges: ["x ²", "x x"] },
  };
  expect((await tokenizerOf("llama", { "tokenizer.json": definition })).encode("xxx²").tokens).toEqual([
    "xx",
    "x",
    "²",
  ]);
});

test("a model with no tokenizer that can be read is refused", async () => {
  await expect(tokenizerOf("llama", { "tokenizer.model": "binary" })).rejects.toThrow(/no tokenizer\.json/);
});
