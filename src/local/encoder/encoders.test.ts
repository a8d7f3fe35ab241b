import { describe, expect, it } from "vitest";
import { tinyEncoder } from "../../../test/support/tiny-encoder.js";
import { openLocalEmbedder } from "./embedder.js";
import { openReranker } from "./reranker.js";

const SHORT = "The ferry leaves at noon.";
const LONG = `${"The keeper climbs the stairs. ".repeat(9)}Fog closes the channel.`;

const modulesOf = (...kinds: string[]) =>
  kinds.map((kind) => ({ type: `sentence_transformers.models.${kind}`, path: kind === "Transformer" ? "" : kind }));
const pooled = (config: object, files: object = {}) =>
  tinyEncoder({
    files: { "modules.json": modulesOf("Transformer", "Pooling"), "Pooling/config.json": config, ...files },
  });

async function embed(folder: string, texts: string[], role: "query" | "passage" = "passage") {
  const embedder = await openLocalEmbedder(folder);
  const vectors = await embedder.embed(texts, role);
  await embedder.close();
  return vectors.map((windows) => windows.map((vector) => [...vector]));
}

const near = (vectors: number[][][]) =>
  vectors.map((windows) => windows.map((vector) => vector.map((value) => expect.closeTo(value, 5))));

describe("a local embedder", () => {
  it.each(["mean", "cls", "max"])("gives the same unit vector alone as in a batch, pooled by %s", async (mode) => {
    const folder = pooled({ pooling_mode: mode });
    const texts = ["fog", SHORT, "", "渡輪。", SHORT];
    const together = await embed(folder, texts);
    const alone = await Promise.all(texts.map((text) => embed(folder, [text])));
    expect(together).toEqual(near(alone.flat()));
    expect(together[0]).not.toEqual(near(together)[1]);
    for (const vector of together.flat()) expect(Math.hypot(...vector)).toBeCloseTo(1, 5);
  });

  it("covers a long text with the vectors of its windows", async () => {
    const folder = tinyEncoder({ files: { "sentence_bert_config.json": { max_seq_length: 16 } } });
    const windows = await (await openLocalEmbedder(folder)).windows(LONG, "passage");
    expect(windows.join(" ")).toBe(LONG);
    expect(windows).toHaveLength(5);
    expect(await embed(folder, [LONG])).toEqual(near([(await embed(folder, windows)).flat()]));
  });

  it("puts each role's prompt first, and tells such a model from the plain one", async () => {
    const prompts = { query: "query: ", document: "passage: " };
    const [plain, prompted] = [tinyEncoder(), pooled({}, { "config_sentence_transformers.json": { prompts } })];
    expect(await embed(prompted, [SHORT], "query")).toEqual(near(await embed(plain, [`query: ${SHORT}`])));
    expect(await embed(prompted, [SHORT], "passage")).toEqual(near(await embed(plain, [`passage: ${SHORT}`])));
    const folders = [plain, tinyEncoder(), prompted, tinyEncoder({ seed: 2 })];
    const identities = await Promise.all(folders.map(async (folder) => (await openLocalEmbedder(folder)).identity));
    expect(identities[0]).toBe(identities[1]);
    expect(new Set(identities).size).toBe(3);
  });

  it("reads an ideograph of two UTF-16 units as a word", async () => {
    expect(await embed(tinyEncoder(), ["fog𠮷noon"])).toEqual(await embed(tinyEncoder(), ["fog 𠮷 noon"]));
  });

  it("stops when it is told to", async () => {
    const embedder = await openLocalEmbedder(tinyEncoder());
    await expect(embedder.embed([SHORT], "query", AbortSignal.abort(new Error("enough")))).rejects.toThrow("enough");
  });

  it.each([
    [() => tinyEncoder({ config: { model_type: "deberta-v2" } }), /family is deberta-v2.*bert, roberta/],
    [() => tinyEncoder({ config: { position_embedding_type: "alibi" } }), /alibi/],
    [() => tinyEncoder({ config: { architectures: ["BertForSequenceClassification"] } }), /cross-encoder/],
    [() => tinyEncoder({ files: { "modules.json": modulesOf("Transformer", "LSTM") } }), /module .*LSTM/],
    [() => tinyEncoder({ files: { "modules.json": modulesOf("Transformer", "Pooling") } }), /no Pooling.config/],
    [() => pooled({ pooling_mode_lasttoken: true }), /pools by lasttoken/],
  ])("refuses by name what it would get wrong (%#)", async (folderOf, message) => {
    await expect(openLocalEmbedder(folderOf())).rejects.toMatchObject({
      kind: "usage",
      message: expect.stringMatching(message),
    });
  });
});

describe("a reranker", () => {
  it("gives a long passage the score of its best window", async () => {
    const reranker = await openReranker(tinyEncoder());
    const halves = ["The keeper climbs the stairs. ", "Fog closes the channel. "].map((half) => half.repeat(4));
    const [whole, first = 0, second = 0, again] = await reranker.score("fog", [
      halves.join(""),
      ...halves,
      halves.join(""),
    ]);
    expect(first).not.toBeCloseTo(second, 4);
    expect(whole).toBeCloseTo(Math.max(first, second), 5);
    expect(again).toBe(whole);
    expect((await reranker.score(LONG, [LONG, ""])).filter(Number.isFinite)).toHaveLength(2);
    await reranker.close();
  });

  it("refuses a model without a scoring head", async () => {
    await expect(openReranker(tinyEncoder({ config: { architectures: ["BertModel"] } }))).rejects.toThrow(/BertModel/);
  });
});
