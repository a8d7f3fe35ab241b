// Servers that close with the test that starts them. The benchmarks use the plain ones, which need no vitest.

import { onTestFinished } from "vitest";
import { serveModel } from "./model-server.js";
import { type Handler, serve } from "./server.js";

export async function modelServer(script: Parameters<typeof serveModel>[0]) {
  const server = await serveModel(script);
  onTestFinished(server.close);
  return server;
}

/** Gives its address. */
export async function service(handler: Handler): Promise<string> {
  const { url, close } = await serve(handler);
  onTestFinished(close);
  return url;
}
