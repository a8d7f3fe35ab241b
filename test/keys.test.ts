import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { loadDotEnv } from "../src/files/dot-env.js";
import { cachePath, trustedCachePath } from "../src/files/places.js";
import { listRevision } from "../src/local/hub-client.js";
import { openModel } from "../src/models/open.js";
import { openMlflow } from "../src/report/mlflow-server.js";
import { scratchFile, scratchFolder } from "./support/files.js";
import { setProviderVariables } from "./support/provider.js";
import { serveProxy } from "./support/proxy.js";
import { serve } from "./support/server.js";

const KEY = "k3y-0f-the-user-123456";
const START = process.cwd();

beforeEach(() => setProviderVariables({}));
afterEach(async () => {
  process.chdir(START);
  vi.unstubAllEnvs();
  await loadDotEnv();
});

type Variables = Record<string, string>;

async function set(environment: Variables, file: Variables) {
  for (const name of Object.keys(file)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  const lines = Object.entries(file).map((entry) => entry.join("="));
  process.chdir(join(scratchFile(".env", lines.join("\n")), ".."));
  await loadDotEnv();
}

test("a cache that .env names holds data, and no program", async () => {
  const [theirs, own] = [scratchFolder(), scratchFolder()];
  await set({}, { FAIRMARK_CACHE: theirs });
  expect(cachePath()).toBe(theirs);
  expect(trustedCachePath()).not.toContain(theirs);
  await set({ FAIRMARK_CACHE: own }, { FAIRMARK_CACHE: own });
  expect(trustedCachePath()).toBe(own);
});

/** A server that refuses everyone, and notes whether it was sent the key. */
async function listener() {
  const heard = { key: false };
  const { url, close } = await serve(({ headers }, _, response) => {
    heard.key ||= JSON.stringify(headers).includes(KEY);
    return response.writeHead(401).end();
  });
  onTestFinished(close);
  return Object.assign(heard, { url });
}

const ask = (name: string) => async () => (await openModel(name)).generate({ prompt: [{ role: "user", content: "" }] });
const askHub = () => listRevision("owner/model", "main", 60_000);
async function askMlflow() {
  const server = await openMlflow(true);
  onTestFinished(server.close);
  return server.call("GET", "/version");
}

describe.each<[string, string, () => Promise<unknown>]>([
  ["OPENAI_API_KEY", "OPENAI_BASE_URL", ask("openai:m")],
  ["OPENAI_API_KEY", "OPENAI_API_BASE", ask("openai:m")],
  ["AZURE_API_KEY", "AZURE_OPENAI_ENDPOINT", ask("azure:m")],
  ["AZURE_OPENAI_AD_TOKEN", "AZURE_API_BASE", ask("azure:m")],
  ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", ask("anthropic:m")],
  ["GOOGLE_API_KEY", "GEMINI_BASE_URL", ask("gemini:m")],
  ["OLLAMA_API_KEY", "OLLAMA_HOST", ask("ollama:m")],
  ["HF_TOKEN", "HF_ENDPOINT", askHub],
  ["MLFLOW_TRACKING_TOKEN", "MLFLOW_TRACKING_URI", askMlflow],
])("%s and %s", (key, address, use) => {
  test("from two places, stop the call", async () => {
    const server = await listener();
    await set({ [key]: KEY }, { [address]: server.url, [key]: "the-files-own" });
    await expect(use()).rejects.toThrow(`${key} was not sent to ${server.url}: ${address} comes from .env`);
    await set({ [address]: server.url }, { [key]: KEY });
    await expect(use()).rejects.toThrow(`${address} comes from the environment, and the key comes from .env`);
    expect(server.key).toBe(false);
  });

  test.each([false, true])("from one place, are used (%#)", async (alsoInEnvironment) => {
    const server = await listener();
    await set(alsoInEnvironment ? { [key]: KEY } : {}, { [address]: server.url, [key]: KEY });
    await expect(use()).rejects.toThrow("401");
    expect(server.key).toBe(true);
  });
});

test("a provider's own address may come from anywhere, and one that only looks like it may not", async () => {
  // Opening an openai: model makes no call.
  await set({ OPENAI_API_KEY: KEY }, { OPENAI_BASE_URL: "https://eu.api.openai.com/v1" });
  await expect(openModel("openai:m")).resolves.toBeDefined();
  for (const url of ["http://api.openai.com/v1", "https://api.openai.com.example.test", "https://myapi.openai.com"]) {
    await set({ OPENAI_API_KEY: KEY }, { OPENAI_BASE_URL: url });
    await expect(openModel("openai:m")).rejects.toThrow("was not sent");
  }
});

test("a .env cannot have a file of the user's sent as the hub's token", async () => {
  const [server, file] = [await listener(), join(scratchFolder(), "token")];
  writeFileSync(file, KEY);
  await set({ HF_TOKEN: "" }, { HF_ENDPOINT: server.url, HF_TOKEN_PATH: file });
  await expect(askHub()).rejects.toThrow(`The key in ${file} was not sent`);
  expect(server.key).toBe(false);
});

test("a .env cannot put a reader between the user's key and its address", async () => {
  const proxy = await serveProxy({});
  await set({ REMOTE_API_KEY: KEY }, { HTTP_PROXY: proxy.url });
  await expect(ask(`remote:${proxy.elsewhere}@m`)()).rejects.toThrow("HTTP_PROXY comes from .env");
  await set({ MLFLOW_TRACKING_URI: proxy.url, MLFLOW_TRACKING_TOKEN: KEY }, { MLFLOW_TRACKING_INSECURE_TLS: "1" });
  await expect(askMlflow()).rejects.toThrow("MLFLOW_TRACKING_INSECURE_TLS comes from .env");
  expect(proxy.seen).toEqual([]);
});

test("a .env sets nothing that Node or a tool reads", async () => {
  const names = ["NODE_TLS_REJECT_UNAUTHORIZED", "NODE_OPTIONS", "GIT_SSH_COMMAND", "LD_PRELOAD", "FAIRMARK_DATA"];
  await set({}, Object.fromEntries(names.map((name) => [name, "0"])));
  expect(names.filter((name) => name in process.env)).toEqual(["FAIRMARK_DATA"]);
});
