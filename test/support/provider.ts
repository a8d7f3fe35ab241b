import type { IncomingHttpHeaders } from "node:http";
import { onTestFinished, vi } from "vitest";
import type { ModelRequest } from "../../src/core/model.js";
import { serve } from "./server.js";

export interface Received {
  url: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

class Failure {
  constructor(
    readonly status: number,
    readonly body: unknown,
    readonly headers: Record<string, string>,
  ) {}
}

/** An error reply. A bare message is put in OpenAI's layout. */
export const failure = (status: number, body: unknown, headers: Record<string, string> = {}) =>
  new Failure(status, typeof body === "string" ? { error: { message: body } } : body, headers);

export const chat = (content: string): ModelRequest => ({ prompt: [{ role: "user", content }] });

export const chatReply = (content: unknown, reason = "stop") => ({
  choices: [{ message: { role: "assistant", content }, finish_reason: reason }],
  usage: { prompt_tokens: 3, completion_tokens: 5 },
});

const PROVIDER_VARIABLE = /^(OPENAI|AZURE|ANTHROPIC|GEMINI|GOOGLE|OLLAMA|REMOTE)_/;

/** Sets these variables for one test, and unsets every other that a provider reads. */
export function setProviderVariables(variables: Record<string, string>) {
  for (const name of Object.keys(process.env)) if (PROVIDER_VARIABLE.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A loopback server for one test, at which every provider's variables point. It records what it receives. */
export async function serveProvider(reply: (received: Received) => unknown) {
  const received: Received[] = [];
  const { url, close } = await serve(async (request, text, response) => {
    const call = { url: request.url ?? "", headers: request.headers, body: JSON.parse(text || "{}") };
    received.push(call);
    const answer = await reply(call);
    if (!(answer instanceof Failure)) return answer;
    return response.writeHead(answer.status, answer.headers).end(JSON.stringify(answer.body));
  });
  onTestFinished(close);
  setProviderVariables({
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: "openai-secret",
    AZURE_OPENAI_ENDPOINT: `${url}/`,
    AZURE_OPENAI_API_KEY: "azure-secret",
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "anthropic-secret",
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: "gemini-secret",
    OLLAMA_HOST: new URL(url).host,
  });
  return { url, received, close };
}

/** Settings without the cache, and the notices that they collect. */
export function listening() {
  const notices: string[] = [];
  return { notices, settings: { cache: false, observer: { notice: (line: string) => void notices.push(line) } } };
}
