import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export type Handler = (request: IncomingMessage, body: string, response: ServerResponse) => unknown;

/** An HTTP server on loopback. What the handler returns, if anything, is sent as JSON. */
export async function serve(handler: Handler): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const reply = await handler(request, body, response);
    if (reply === undefined || reply === response) return;
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export async function freePort(): Promise<number> {
  const { url, close } = await serve(() => undefined);
  close();
  return Number(new URL(url).port);
}
