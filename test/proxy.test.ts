import { inspect } from "node:util";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../src/core/hash.js";
import { download } from "../src/documents/download.js";
import { pinnedPath } from "../src/files/download.js";
import { listRevision } from "../src/local/hub-client.js";
import { openModel } from "../src/models/open.js";
import { openMlflow } from "../src/report/mlflow-server.js";
import { serveProxy } from "./support/proxy.js";

afterEach(() => vi.unstubAllEnvs());

const REPLY = { sha: "c1", siblings: [], choices: [{ message: { content: "hi" }, finish_reason: "stop" }] };

const CLIENTS: Record<string, (url: string) => Promise<unknown>> = {
  benchmark: (url) => pinnedPath({ name: sha256(url), url, sha256: sha256(JSON.stringify(REPLY)) }),
  document: (url) => download(url),
  hub(url) {
    vi.stubEnv("HF_ENDPOINT", url);
    return listRevision("owner/model", "main", 60_000);
  },
  async model(url) {
    const model = await openModel(`remote:${url}@m`, { cache: false });
    return model.generate({ prompt: [{ role: "user", content: "hi" }] });
  },
  async mlflow(url) {
    const server = await openMlflow(url);
    onTestFinished(server.close);
    return server.call("GET", "/version");
  },
};

test.each(Object.entries(CLIENTS))("a %s is reached through HTTP_PROXY, with its password", async (_, reach) => {
  const proxy = await serveProxy(REPLY);
  vi.stubEnv("HTTP_PROXY", proxy.url.replace("http://", "me:pw@"));
  await reach(proxy.elsewhere);
  expect(new Set(proxy.seen)).toEqual(new Set([`forwarded Basic ${btoa("me:pw")}`]));
});

test("https is tunnelled through HTTPS_PROXY", async () => {
  const proxy = await serveProxy(REPLY);
  vi.stubEnv("HTTPS_PROXY", proxy.url);
  await expect(download(proxy.elsewhere.replace("http:", "https:"))).rejects.toThrow("could not be fetched");
  expect(proxy.seen).toEqual(["tunnel"]);
});

test("loopback and the hosts of NO_PROXY are reached directly", async ({ skip }) => {
  const proxy = await serveProxy(REPLY);
  vi.stubEnv("HTTP_PROXY", proxy.url);
  await download(proxy.url);
  expect(proxy.seen).toEqual(["direct"]);
  vi.stubEnv("NO_PROXY", `example.test, ${new URL(proxy.elsewhere).hostname}`);
  await download(proxy.elsewhere).catch((error) => {
    skip(/EADDRNOTAVAIL|EAFNOSUPPORT|UNREACH/.test(inspect(error)), "This machine has no IPv6.");
    throw error;
  });
  expect(proxy.seen).toEqual(["direct", "direct"]);
});

test("a proxy that is no address is named, and not quoted", async () => {
  const proxy = await serveProxy(REPLY);
  vi.stubEnv("HTTPS_PROXY", "http://me:hunter2@:x");
  await expect(download(proxy.url)).rejects.toThrow(/^HTTPS_PROXY must be(?!.*hunter2)/);
});
