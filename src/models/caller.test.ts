import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { type ModelCall, type Scripted, serveModel } from "../../test/support/model-server.js";
import { chat, chatReply, failure, serveProvider } from "../../test/support/provider.js";
import { tally } from "../core/collections.js";
import { kindOf } from "../core/errors.js";
import { deriveSeed } from "../core/hash.js";
import type { Model } from "../core/model.js";
import { openModel } from "./open.js";
import { TIMING } from "./retry.js";

beforeEach(() => {
  const quick = { firstBackoffMs: 1, longestBackoffMs: 4, longestRateLimitBackoffMs: 4 };
  Object.assign(TIMING, quick, { outageMs: 60_000 });
});

function limitReplies(seconds: number | string) {
  vi.stubEnv("FAIRMARK_REPLY_SECONDS", String(seconds));
  onTestFinished(() => void vi.unstubAllEnvs());
}

async function scripted(script: (call: ModelCall) => Scripted | Promise<Scripted>) {
  const server = await serveModel(script);
  onTestFinished(server.close);
  return { ...server, model: await openModel(server.model, { cache: false }) };
}

const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index));
const askAll = (model: Model, count: number) =>
  Promise.all(numbers(count).map(async (text) => (await model.generate(chat(text))).text));

it("completes when 30% of calls fail", async () => {
  const troubles: Scripted[] = [
    { status: 429 },
    { status: 500 },
    { status: 503 },
    { status: 200 },
    { fault: "drop" },
    { fault: "broken-json" },
  ];
  const { model, calls } = await scripted(({ prompt, index }) => troubles[deriveSeed(index) % 20] ?? prompt);
  expect(await askAll(model, 150)).toEqual(numbers(150));
  expect(calls.length).toBeGreaterThan(180);
});

it.each([{}, null, { choices: [] }, { choices: [{ message: {} }] }, chatReply(7), chatReply("half", "error")])(
  "never takes %j for a reply",
  async (broken) => {
    const { received } = await serveProvider(() => (received.length === 1 ? broken : chatReply("yes")));
    expect(await askAll(await openModel("openai:m", { cache: false }), 1)).toEqual(["yes"]);
  },
);

it("makes a fault of a request that runs out of time, and does not send it again", async () => {
  limitReplies(1.5);
  const { model, calls } = await scripted(({ prompt }) => (prompt === "slow" ? { fault: "hang" } : prompt));
  const message = expect.stringMatching("no reply in 1.5 s; FAIRMARK_REPLY_SECONDS");
  await expect(model.generate(chat("slow"))).rejects.toMatchObject({ kind: "fault", message });
  expect(calls).toHaveLength(1);
});

it("stops after one time limit at a server that accepts and never replies", async () => {
  limitReplies(0.5);
  const { model, calls } = await scripted(() => ({ fault: "hang" }));
  const outcomes = await Promise.all(numbers(500).map((text) => model.generate(chat(text)).catch(kindOf)));
  expect(new Set(outcomes)).toEqual(new Set(["halt"]));
  expect(calls.length).toBeLessThanOrEqual(8);
});

it.each(["0", "soon"])("refuses %s as the time limit", async (seconds) => {
  limitReplies(seconds);
  await expect(scripted(() => "yes")).rejects.toThrow("FAIRMARK_REPLY_SECONDS");
});

it.each<Scripted>([{ fault: "hang" }, { fault: "drop" }, { status: 502 }, { status: 401 }])(
  "sends nothing that was queued once the server has gone for good with %j",
  async (gone) => {
    TIMING.outageMs = 0;
    if (typeof gone === "object" && "fault" in gone && gone.fault === "hang") limitReplies(0.5);
    const { model, calls } = await scripted(({ index }) => (index < 5 ? "yes" : gone));
    const outcomes = await Promise.all(numbers(500).map(() => model.generate(chat("one")).then(() => "reply", kindOf)));
    expect(outcomes.filter((outcome) => outcome === "fault").length).toBeLessThanOrEqual(8);
    expect(outcomes.at(-1)).toMatch(/halt|usage/);
    expect(calls.length).toBeLessThan(150);
  },
);

it("stops after a few samples of one prompt when a gateway has lost its server", async () => {
  const { model } = await scripted(() => ({ status: 502 }));
  const outcomes = await Promise.all(numbers(500).map(() => model.generate(chat("one")).catch(kindOf)));
  expect(tally(outcomes.map(String))).toEqual({ fault: 15, halt: 485 });
});

it("slows down to what a server can take, and recovers", async () => {
  let [capacity, active, peak] = [2, 0, 0];
  const { model, calls } = await scripted(async ({ prompt }) => {
    if (active >= capacity) return { status: 429, headers: { "retry-after-ms": "40" } };
    peak = Math.max(peak, ++active);
    await sleep(capacity === 2 ? 5 : 40);
    active--;
    return prompt;
  });
  await askAll(model, 60);
  expect(calls.length).toBeLessThan(120);
  capacity = 100;
  await askAll(model, 50);
  expect(peak).toBe(8);
});

it("keeps a request that a busy server turns away while it answers others", async () => {
  let refusals = 0;
  const { model }: { model: Model } = await scripted(async ({ prompt }) => {
    if (prompt !== "0" || refusals++ === 15) return prompt;
    await Promise.all([model.generate(chat("other")), model.generate(chat("another"))]);
    return { status: 429 };
  });
  expect(await askAll(model, 1)).toEqual(["0"]);
});

const date = "Sat, 02 Jan 2021 10:00:00 GMT";
it.each([
  [failure(429, "Slow down", { "retry-after": "0.2" }), 200],
  [failure(429, "Slow down", { "retry-after": "3600", "retry-after-ms": "200" }), 200],
  [failure(503, "Later", { date, "retry-after": date.replace("00 GMT", "01 GMT") }), 1000],
  [failure(429, { error: { message: "You exceeded your current quota", details: [{ retryDelay: "0.2s" }] } }), 200],
])("waits as long as %j says", async (refusal, waitMs) => {
  const times: number[] = [];
  await serveProvider(() => (times.push(performance.now()) === 1 ? refusal : chatReply("yes")));
  await askAll(await openModel("openai:m", { cache: false }), 1);
  expect(Math.max(...times) - Math.min(...times)).toBeGreaterThan(waitMs - 5);
});

it.each([
  [failure(401, "Incorrect API key provided: openai-secret, or openai-s****cret."), "usage", "OPENAI_API_KEY"],
  [failure(400, "API key not valid. Please pass a valid API key."), "usage", "OPENAI_API_KEY"],
  [failure(404, "The model `m` does not exist"), "usage", "Check the name"],
  [failure(307, "Moved", { location: "/elsewhere" }), "usage", "OPENAI_BASE_URL"],
  [failure(429, { error: { message: "None left", code: "insufficient_quota" } }), "halt", "quota"],
  [failure(400, "Your credit balance is too low to access the Anthropic API."), "halt", "quota"],
  [failure(429, { error: { details: [{ quotaId: "RequestsPerDay" }, { retryDelay: "9s" }] } }), "halt", "quota"],
  [failure(429, "Tomorrow", { "retry-after": "86400" }), "halt", "1440 minutes"],
])("stops at once on %j", async (refusal, kind, words) => {
  const { received } = await serveProvider(() => refusal);
  const error = await askAll(await openModel("openai:m", { cache: false }), 1).catch((caught) => caught);
  expect(error).toMatchObject({ kind, message: expect.stringContaining(words) });
  expect(inspect(error)).not.toMatch(/openai-s|cret/);
  expect(received).toHaveLength(1);
});

it("tells a server that was never there from one that went away", async () => {
  const { url, close } = await serveProvider(() => chatReply("yes"));
  const [used, unused] = [await openModel("openai:m", { cache: false }), await openModel("azure:m", { cache: false })];
  await askAll(used, 1);
  close();
  await expect(askAll(used, 1)).rejects.toMatchObject({ kind: "halt" });
  await expect(askAll(unused, 1)).rejects.toMatchObject({ kind: "usage" });
  for (const name of [`remote:${url}@m`, "ollama:m"])
    await expect(openModel(name)).rejects.toThrow("cannot be reached");
});

it("faults while one prompt fails, and halts when all do", async () => {
  const { model, calls } = await scripted(() => ({ status: 500 }));
  const kinds: string[] = [];
  for (const text of "aaaaaabcde") kinds.push(await model.generate(chat(text)).then(String, kindOf));
  expect(kinds).toEqual([...Array(9).fill("fault"), "halt"]);
  expect(calls).toHaveLength(12 + 5 + 4 * 3);
});

it("drops waiting and running requests on an abort", async () => {
  const { model, calls } = await scripted(() => ({ fault: "hang" }));
  const run = new AbortController();
  const outcomes = Promise.allSettled(numbers(30).map((text) => model.generate(chat(text), run.signal)));
  await vi.waitUntil(() => calls.length === 8, 10_000);
  run.abort(new Error("Ctrl-C"));
  expect(await outcomes).toEqual(Array(30).fill({ status: "rejected", reason: run.signal.reason }));
  await sleep(50);
  expect(calls).toHaveLength(8);
});
