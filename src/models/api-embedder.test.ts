import { expect, it } from "vitest";
import { failure, serveProvider } from "../../test/support/provider.js";
import { openEmbedder } from "./open.js";

const UNIT = [[Float32Array.of(0.6, 0.8)], [Float32Array.of(0, 1)]];
const base64 = (...values: number[]) => Buffer.from(Float32Array.from(values).buffer).toString("base64");
const shuffled = {
  data: [
    { index: 1, embedding: [0, 2] },
    { index: 0, embedding: base64(3, 4) },
  ],
};
const input = ["one", "two"];
const requests = input.map((text) => ({
  model: "models/e",
  content: { parts: [{ text }] },
  taskType: "RETRIEVAL_QUERY",
}));

it.each([
  ["openai:e", "/v1/embeddings", { model: "e", input, encoding_format: "base64" }, shuffled],
  ["azure:e", "/openai/v1/embeddings", { model: "e", input, encoding_format: "base64" }, shuffled],
  ["remote:URL/v1@e", "/v1/embeddings", { model: "e", input }, shuffled],
  [
    "gemini:e",
    "/v1beta/models/e:batchEmbedContents",
    { requests },
    { embeddings: [{ values: [3, 4] }, { values: [0, 2] }] },
  ],
  [
    "ollama:e",
    "/api/embed",
    { model: "e", input, truncate: false, options: {} },
    {
      embeddings: [
        [3, 4],
        [0, 2],
      ],
    },
  ],
])("%s gives unit vectors in order", async (name, path, body, reply) => {
  const { url, received } = await serveProvider(() => reply);
  const embedder = await openEmbedder(name.replace("URL", url));
  expect(await embedder.embed(input, "query")).toEqual(UNIT);
  expect([received.at(-1)?.url, received.at(-1)?.body]).toEqual([path, body]);
});

it("loses no text to a server's limits on length and batch, or to a short reply", async () => {
  const embedded: string[] = [];
  const { received } = await serveProvider(({ body }) => {
    const texts = body.input as string[];
    if (received.length === 1) return { data: [] };
    if (texts.length > 10) return failure(413, "batch size is over the maximum");
    if (texts.some((text) => text.length > 700)) return failure(500, "input is too large to process");
    if (texts.includes("")) return failure(400, "input cannot be empty");
    return { data: texts.map((text) => ({ embedding: [embedded.push(text), 1] })) };
  });
  const long = Array.from({ length: 2000 }, (_, index) => `第${index}句。`).join("");
  const texts = [...Array.from({ length: 200 }, (_, index) => `text ${index}`), long, "😀".repeat(3000), ""];
  const vectors = await (await openEmbedder("openai:e")).embed(texts, "passage");

  const textOf = ([place = 0, one = 1]: Float32Array) => embedded[Math.round(place / one) - 1];
  expect(vectors.map((windows) => windows.map(textOf).join("").trim())).toEqual(texts);
});
