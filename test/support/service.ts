import type { SpawnOptions } from "node:child_process";
import { type OutgoingHttpHeaders, request } from "node:http";
import { watchedFairmark } from "./watched.js";

export interface Sending {
  headers?: OutgoingHttpHeaders;
  signal?: AbortSignal;
}

/** On a connection of its own, as verl sends it. It is a GET without `body`, and text is sent as it is. */
export function send(url: string, body?: unknown, { headers, signal }: Sending = {}) {
  const method = body === undefined ? "GET" : "POST";
  const options = { method, signal, agent: false, headers: { "content-type": "application/json", ...headers } };
  // biome-ignore lint/suspicious/noExplicitAny: the caller is what checks the answer's shape
  return new Promise<{ status?: number; body: any }>((resolve, reject) => {
    const sent = request(url, options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      response.on("error", reject).on("end", () => {
        const isJson = response.headers["content-type"]?.includes("json");
        resolve({ status: response.statusCode, body: isJson ? JSON.parse(text) : text });
      });
    });
    sent.on("error", reject).end(typeof body === "string" ? body : JSON.stringify(body));
  });
}

/** One figure of `/metrics`, by its name and labels without `fairmark_`. */
export async function metricOf(url: string, name: string): Promise<number> {
  const lines: string[] = (await send(`${url}/metrics`)).body.split("\n");
  const line = lines.find((line) => line.startsWith(`fairmark_${name} `));
  // A figure with labels appears once it is counted.
  if (line === undefined && !name.includes("{")) throw new Error(`/metrics has no ${name}.`);
  return Number(line?.split(" ").at(-1) ?? 0);
}

/** The built command, on a free port. */
export async function startService(args: string[] = [], options?: SpawnOptions) {
  const command = watchedFairmark(["serve", "--port", "0", "--json", ...args], options);
  const announcement = /^\{"url".*\n/m;
  await command.says(announcement);
  const { url }: { url: string } = JSON.parse(announcement.exec(command.printed())?.[0] ?? "");
  return { ...command, url };
}
