import type { ServerResponse } from "node:http";
import type { Message } from "../../src/core/model.js";
import { serve } from "./server.js";

export interface ModelCall {
  /** The raw prompt, or the messages joined by blank lines. */
  prompt: string;
  /** Absent on the completion route. */
  messages?: Message[];
  body: Record<string, unknown>;
  /** How many calls came before. */
  index: number;
}

export type Scripted =
  | string
  | { text: string; finish: "stop" | "length" | "content_filter" }
  | { status: number; message?: string; code?: string; headers?: Record<string, string> }
  | { fault: "drop" | "hang" | "broken-json" };

const countWords = (text: string) => text.split(/\s+/).filter(Boolean).length;

/** Counts of hashed words and Chinese characters, so texts that share them are close. */
function embed(text: string): number[] {
  const vector = new Array<number>(256).fill(0.001);
  for (const word of text.toLowerCase().match(/\p{Script=Han}|[^\p{P}\s\p{Script=Han}]+/gu) ?? []) {
    const slot = [...word].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 65_521, 7) % vector.length;
    vector[slot] = (vector[slot] ?? 0) + 1;
  }
  return vector;
}

function respond(scripted: Scripted, call: ModelCall, response: ServerResponse): unknown {
  const reply = typeof scripted === "string" ? { text: scripted, finish: "stop" } : scripted;
  if ("fault" in reply) {
    if (reply.fault === "drop") response.destroy();
    if (reply.fault === "broken-json") response.end('{"choices": [{"mess');
    return undefined;
  }
  if ("status" in reply) {
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    return response.end(JSON.stringify({ error: { message: reply.message ?? "Scripted failure", code: reply.code } }));
  }
  const content = call.messages ? { message: { role: "assistant", content: reply.text } } : { text: reply.text };
  return {
    choices: [{ index: 0, ...content, finish_reason: reply.finish }],
    usage: { prompt_tokens: countWords(call.prompt), completion_tokens: countWords(reply.text) },
  };
}

/**
 * An OpenAI-compatible server on loopback whose replies come from `script`. Give `model` to `--model`, `--judge` or
 * `--embeddings`. `calls` lists the requests for text, failed ones too. A token is a word.
 */
export async function serveModel(script: (call: ModelCall) => Scripted | Promise<Scripted>) {
  const calls: ModelCall[] = [];
  const server = await serve(async (request, text, response) => {
    if (request.method === "GET") return { data: [{ id: "scripted" }] };
    const body = JSON.parse(text);
    if (request.url?.endsWith("/embeddings")) {
      return { data: (body.input as string[]).map((input, index) => ({ index, embedding: embed(input) })) };
    }
    const messages: Message[] | undefined = body.messages;
    const prompt = messages?.map(({ content }) => content).join("\n\n") ?? body.prompt;
    const call = { prompt, messages, body, index: calls.length };
    calls.push(call);
    return respond(await script(call), call, response);
  });
  return { url: `${server.url}/v1`, model: `remote:${server.url}/v1@scripted`, calls, close: server.close };
}
