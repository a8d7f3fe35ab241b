// llama.cpp's server as a peer. It is asked directly, so its time holds its start and its replies, and no evaluation.
import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { Agent, request as post } from "undici";
import { groupBy, itemAt } from "../src/core/collections.js";
import { type ModelRequest, replyTokenLimit } from "../src/core/model.js";
import { startServer } from "../test/support/local-servers.js";
import { freePort } from "../test/support/server.js";

const SLOTS = 32;
const SLOT_TOKENS = 2048;

export interface ServerSetup {
  program: string;
  gguf: string;
  flags: string[];
}

/** The samples of a prompt are one request, so that it is read once. */
async function repliesTo(url: string, dispatcher: Agent, samples: ModelRequest[]): Promise<string[]> {
  const first = itemAt(samples, 0);
  const { prompt, stop, seed, temperature = 0 } = first;
  // No sampler runs but the one that fairmark applies.
  const sampling = temperature > 0 ? { samplers: ["temperature"], temperature } : { samplers: ["top_k"], top_k: 1 };
  const [route, input] =
    typeof prompt === "string" ? ["completions", { prompt }] : ["chat/completions", { messages: prompt }];
  const { statusCode, body } = await post(`${url}/v1/${route}`, {
    dispatcher,
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ ...input, ...sampling, stop, seed, n: samples.length, max_tokens: replyTokenLimit(first) }),
  });
  if (statusCode !== 200) throw new Error(`llama-server answered ${statusCode}: ${await body.text()}`);
  const { choices } = (await body.json()) as { choices: { text?: string; message?: { content: string } }[] };
  if (choices.length !== samples.length) throw new Error(`llama-server gave ${choices.length} of ${samples.length}.`);
  return choices.map(({ text, message }) => message?.content ?? text ?? "");
}

export async function timeLlamaServer({ program, gguf, flags }: ServerSetup, requests: ModelRequest[]) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const parallel = Math.min(SLOTS, requests.length);
  const sizes = `--threads ${availableParallelism()} --parallel ${parallel} --ctx-size ${parallel * SLOT_TOKENS}`;
  const args = ["--model", gguf, ...`--host 127.0.0.1 --port ${port} --no-warmup ${sizes}`.split(" "), ...flags];
  const dispatcher = new Agent({ headersTimeout: 0 });
  const queue = new PQueue({ concurrency: 2 * parallel });
  const byPrompt = [...groupBy(requests, ({ prompt }) => JSON.stringify(prompt)).values()];

  const began = performance.now();
  const stop = await startServer(program, args, `${url}/health`);
  try {
    const replies = await queue.addAll(byPrompt.map((samples) => () => repliesTo(url, dispatcher, samples)));
    return { replies: replies.flat(), seconds: (performance.now() - began) / 1000 };
  } finally {
    await Promise.all([stop(), dispatcher.destroy()]);
  }
}
