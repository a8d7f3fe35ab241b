import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { itemAt, sum } from "../../src/core/collections.js";
import type { Embedder, Model, ModelRequest } from "../../src/core/model.js";
import { evaluateAnswers } from "../../src/index.js";
import { openEmbedder, openModel } from "../../src/models/open.js";
import { scratchFolder } from "../support/files.js";
import { setFile } from "../support/harbour.js";
import { startLlamaServer, startOllama } from "../support/local-servers.js";
import { freePort } from "../support/server.js";

const SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face";
const ask = (content: string): ModelRequest => ({
  prompt: [
    { role: "system", content: SYSTEM },
    { role: "user", content },
  ],
  temperature: 0,
});
const COUNTING: ModelRequest = { prompt: "1, 2, 3, 4, 5,", temperature: 0, maxOutputTokens: 12 };
// One thread: the two cores of a test machine are shared with the test itself.
const OLLAMA_SETTINGS = { cache: false, options: { num_thread: 1 } };

let ollama: Awaited<ReturnType<typeof startOllama>>;
let chatWeights: string;
let encoderWeights: string;

beforeAll(async () => {
  ollama = await startOllama();
  process.env.OLLAMA_HOST = ollama.host;
  chatWeights = await ollama.importFromHub("chat", "HuggingFaceTB/SmolLM2-135M-Instruct");
  encoderWeights = await ollama.importFromHub("encoder", "sentence-transformers/all-MiniLM-L6-v2");
});
afterAll(() => ollama?.stop());
afterEach(() => vi.unstubAllEnvs());

function behavesAsAModel(model: () => Model) {
  it("chats", async () => {
    const reply = await model().generate({ ...ask("What is the capital of France?"), answerTokens: 40 });
    expect(model().style).toBe("chat");
    expect(reply).toMatchObject({ text: expect.stringContaining("Paris"), finish: "stop" });
    expect(reply.inputTokens).toBeGreaterThan(10);
  });

  it("continues a raw prompt, with no template, up to the limit", async () => {
    const reply = await model().generate(COUNTING);
    expect(reply).toMatchObject({ text: " 6, 7, 8, 9,", finish: "length", inputTokens: 14, outputTokens: 12 });
  });

  it.each([[[" 8"]], [["a", "b", "c", "d", "e", " 8"]]])("stops at %j", async (stop) => {
    expect(await model().generate({ ...COUNTING, stop })).toMatchObject({ text: " 6, 7,", finish: "stop" });
  });

  it("samples by the seed", async () => {
    const sample = async (seed: number) =>
      (await model().generate({ prompt: "Once upon a", temperature: 1.2, maxOutputTokens: 8, seed })).text;
    // The first request computes the prompt in one batch, and rounds otherwise than those that find it cached.
    const other = await sample(2);
    const first = await sample(1);
    expect(first).not.toBe(other);
    expect(await sample(1)).toBe(first);
  });

  it("gives structured output", async () => {
    const properties = { verdict: { type: "string", enum: ["round", "flat"] } };
    const schema = { type: "object", properties, required: ["verdict"], additionalProperties: false };
    const request = { ...ask("What shape is the Earth?"), answerTokens: 40, jsonSchema: { name: "shape", schema } };
    const reply = await model().generate(request);
    expect(JSON.parse(reply.text)).toEqual({ verdict: expect.stringMatching(/^(round|flat)$/) });
  });

  it("refuses a prompt past the context, and does not cut it", async () => {
    const failure = model().generate(ask("word ".repeat(9000)));
    await expect(failure).rejects.toMatchObject({ kind: "fault", message: expect.stringContaining("too long") });
  });
}

/** The set's reference is the server's own whole reply. */
async function expectSameWhenStreamed(endpoint: string, settings: object) {
  const question = "What is the capital of France?";
  const request = { ...settings, messages: [{ role: "user", content: question }] };
  const reply = await fetch(endpoint, { method: "POST", body: JSON.stringify({ ...request, stream: false }) });
  const { message } = JSON.parse(await reply.text()).choices[0];
  expect(message.content).toContain("Paris");
  const { metrics, tables, usage } = await evaluateAnswers({
    set: setFile({ question, answer: message.content }),
    endpoint,
    request: JSON.stringify({ ...request, stream: true }).replace(question, "{{question}}"),
    metrics: ["exact-match"],
  });
  expect([metrics["exact-match"]?.value, usage.calls]).toEqual([1, 1]);
  const times = tables?.["Streaming, in ms"];
  expect(times?.["first token"]?.median).toBeLessThan(Number(times?.["whole answer"]?.median));
}

async function expectGoodEmbeddings(embedder: Embedder) {
  // Each digit and comma is a token, so the window that its bytes allow is refused and must be split.
  const long = `${"1, 2, ".repeat(200)}. The kitten sleeps on the sofa.`;
  const [cats = [], taxes = [], windows = []] = await embedder.embed(["Cats nap.", "Tax is due.", long], "passage");
  const query = itemAt(itemAt(await embedder.embed(["a sleeping cat"], "query"), 0), 0);
  const closeness = (vectors: Float32Array[]) =>
    Math.max(...vectors.map((vector) => sum([...vector].map((value, index) => value * itemAt(query, index)))));
  expect(closeness([query])).toBeCloseTo(1, 4);
  expect(closeness(cats)).toBeGreaterThan(closeness(taxes) + 0.3);
  expect(windows.length).toBeGreaterThan(1);
  expect(closeness(windows)).toBeGreaterThan(closeness(windows.slice(0, 1)) + 0.1);
}

describe("remote: on llama-server", () => {
  let port: number;
  let server: Awaited<ReturnType<typeof startLlamaServer>>;
  let model: Model;

  async function restart(...args: string[]) {
    await server?.stop();
    server = await startLlamaServer(port, ["--ctx-size", "1024", "--parallel", "1", ...args]);
  }

  beforeAll(async () => {
    port = await freePort();
    await restart("--model", chatWeights, "--alias", "local");
    model = await openModel(`remote:${server.url}@local`, { cache: false });
  });
  afterAll(() => server?.stop());

  behavesAsAModel(() => model);

  it("streams the answer that it gives whole", () =>
    expectSameWhenStreamed(`${server.url}/chat/completions`, { temperature: 0, max_tokens: 12 }));

  it("keeps replies over a restart, but not for another chat format under the same name", async () => {
    vi.stubEnv("FAIRMARK_CACHE", scratchFolder());
    async function wasCached() {
      const opened = await openModel(`remote:${server.url}@local`, { cache: true });
      const { cached = false } = await opened.generate({ ...COUNTING, maxOutputTokens: 12 });
      await opened.close?.();
      return cached;
    }
    expect(await wasCached()).toBe(false);
    await restart("--model", chatWeights, "--alias", "local");
    expect(await wasCached()).toBe(true);
    await restart("--model", chatWeights, "--alias", "local", "--chat-template", "zephyr");
    expect(await wasCached()).toBe(false);
  });

  it("embeds, and shows that such a model has no chat template", async () => {
    await restart("--model", encoderWeights, "--embeddings", "--pooling", "mean");
    await expectGoodEmbeddings(await openEmbedder(`remote:${server.url}@local`));
    expect((await openModel(`remote:${server.url}@local`, { cache: false })).style).toBe("completion");
  });
});

describe("ollama: on Ollama", { timeout: 90_000 }, () => {
  let model: Model;
  beforeAll(async () => {
    model = await openModel("ollama:chat", OLLAMA_SETTINGS);
  });

  behavesAsAModel(() => model);

  it("knows a model without a chat template, and tells it from its namesake", async () => {
    await ollama.create("changing", "FROM chat\n");
    const before = await openModel("ollama:changing", OLLAMA_SETTINGS);
    await ollama.create("changing", 'FROM chat\nTEMPLATE "{{ .Prompt }}"\n');
    const after = await openModel("ollama:changing", OLLAMA_SETTINGS);
    expect([before.style, after.style]).toEqual(["chat", "completion"]);
    expect(after.identity).not.toBe(before.identity);
    expect((await openModel("ollama:chat", OLLAMA_SETTINGS)).identity).toBe(model.identity);
  });

  it("gives its weights' digest", () => expect(model.mayChange).toBe(false));

  it("says how to get a missing model", async () => {
    await expect(openModel("ollama:absent")).rejects.toThrow("ollama pull absent");
  });

  it("embeds", async () => expectGoodEmbeddings(await openEmbedder("ollama:encoder", OLLAMA_SETTINGS)));
});
