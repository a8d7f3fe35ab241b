// The figures are those of sentence-transformers 5.7.0 on transformers 4.57.6, in float32.

import { expect, it } from "vitest";
import { openLocalEmbedder } from "../../src/local/encoder/embedder.js";
import { openReranker } from "../../src/local/encoder/reranker.js";

const MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const FERRY = "The ferry leaves the harbour at noon, unless fog closes the channel.";
/** Long enough to reach MPNet's widest bucket of distances. */
const KEEPER = "The keeper climbed the stairs, trimmed the wick and wrote down the weather. ".repeat(12).trim();
const TEXTS = [
  FERRY,
  "渡輪中午離開港口，除非濃霧封閉航道。",
  "Phà rời bến lúc giữa trưa, trừ khi sương mù che kín luồng lạch.",
  KEEPER,
];

/** The first and last number of each text's unit vector, as a query. The last text is too long for the first model. */
const ENDS = {
  "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": [
    [0.104144, -0.001999],
    [0.096625, 0.017367],
    [0.082091, 0.022599],
  ],
  "sentence-transformers/all-MiniLM-L6-v2": [
    [0.054853, 0.054943],
    [0.000506, 0.000751],
    [-0.013509, -0.07136],
    [-0.039, 0.028618],
  ],
  "intfloat/e5-small-v2": [
    [-0.029507, 0.085772],
    [-0.039634, 0.073611],
    [-0.053407, -0.001012],
    [-0.03723, 0.062902],
  ],
  "sentence-transformers/all-mpnet-base-v2": [
    [-0.046191, -0.001324],
    [0.024985, -0.052747],
    [0.015988, 0.03092],
    [-0.023782, -0.048869],
  ],
  "distilbert/distilbert-base-uncased": [
    [-0.008021, 0.016937],
    [-0.026975, -0.018694],
    [0.000203, 0.082861],
    [-0.024794, -0.023205],
  ],
  "FacebookAI/xlm-roberta-base": [
    [-0.000522, 0.003015],
    [0.00121, 0.005096],
    [0.000852, -0.00036],
    [0.000361, 0.004093],
  ],
};

const near = (values: number[], digits: number) => values.map((value) => expect.closeTo(value, digits));

it.each(Object.entries(ENDS))("embeds as sentence-transformers does with %s", async (name, ends) => {
  const embedder = await openLocalEmbedder(name);
  const vectors = await embedder.embed(TEXTS.slice(0, ends.length), "query");
  await embedder.close();
  expect(vectors.flat().map((vector) => [vector[0], vector.at(-1)])).toEqual(ends.map((pair) => near(pair, 5)));
});

it("finds a Chinese sentence far past the model's limit, from a question in English", async () => {
  const embedder = await openLocalEmbedder(MULTILINGUAL);
  const filler = "看守人爬上樓梯，修剪燈芯，然後記下當天的天氣。".repeat(30);
  const [query] = (await embedder.embed(["When does the ferry leave the harbour?"], "query")).flat();
  const windows = (await embedder.embed([filler + TEXTS[1]], "passage")).flat();
  await embedder.close();
  const cosines = windows.map((window) =>
    window.reduce((total, value, index) => total + value * (query?.[index] ?? 0), 0),
  );
  expect(windows.length).toBeGreaterThan(3);
  expect(cosines.indexOf(Math.max(...cosines))).toBe(windows.length - 1);
});

it("reranks as CrossEncoder does, and reads a long passage to its end", async () => {
  const reranker = await openReranker("cross-encoder/ms-marco-MiniLM-L6-v2");
  const long = `${KEEPER} `.repeat(4);
  const [without = 0, withAnswer = 0, ...scores] = await reranker.score("When does the ferry leave?", [
    long,
    long + FERRY,
    ...TEXTS,
  ]);
  await reranker.close();
  expect(scores).toEqual(near([7.447785, -10.69753, -11.241471, -10.946097], 4));
  expect(withAnswer).toBeGreaterThan(without + 1);
});
