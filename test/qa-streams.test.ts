import { readFileSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { evaluateAnswers, type QaOptions, resumeRun } from "../src/index.js";
import { jsonLines, outFile } from "./support/files.js";
import { setFile } from "./support/harbour.js";
import { serve } from "./support/server.js";
import { service } from "./support/test-servers.js";

const PASSAGE = "The ferry leaves at noon.";
const events = (...all: unknown[]) =>
  all.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");
const lines = (...all: object[]) => jsonLines(all);

const dify = (answer: string, event = "message") => ({ event, message_id: "m", answer });
const DIFY_END = { event: "message_end", metadata: { retriever_resources: [{ content: PASSAGE }] } };
const ragflow = (answer: string, more = {}) => ({ code: 0, data: { answer, reference: {}, ...more } });
const CHUNKS = { reference: { chunks: [{ content: PASSAGE }] } };
const RAGFLOW_END = { code: 0, data: true };
const openAi = (content: string | null, finish: string | null = null) => ({
  choices: [{ delta: { content }, finish_reason: finish }],
});
const ollama = (content: string, done = false) => ({ model: "m", message: { content }, done });

/** The body comes seven bytes at a time, which splits events and characters. */
async function ask(body: string, options: Partial<QaOptions> = {}, ending: "end" | "destroy" | "stay" = "end") {
  let requests = 0;
  const server = await serve(async (_, __, response) => {
    requests++;
    const bytes = Buffer.from(body);
    for (let at = 0; at < bytes.length; at += 7) {
      await new Promise((resolve) => response.write(bytes.subarray(at, at + 7), resolve));
      await nextTurn();
    }
    if (ending !== "stay") response[ending]();
  });
  onTestFinished(server.close);
  const out = outFile();
  const set = setFile({ question: "When?", answer: "At noon" });
  const summary = await evaluateAnswers({ set, endpoint: server.url, metrics: ["f1"], out, ...options });
  return { summary, requests, row: JSON.parse(readFileSync(out, "utf8")) };
}

describe("a streamed answer", () => {
  const piece = { final: false };
  it.each<[string, string, string, string[]?]>([
    ["Dify", `event: ping\n\n${events(dify("中"), dify("中午"), DIFY_END)}`, "中中午", [PASSAGE]],
    ["Dify's moderation", events(dify("Rude"), dify("Sorry", "message_replace"), DIFY_END), "Sorry", [PASSAGE]],
    [
      "a Dify workflow with a step that failed",
      events(
        { event: "node_finished", data: { status: "failed", error: "retried" } },
        { event: "workflow_finished", data: { status: "succeeded", error: null, outputs: { result: "At noon" } } },
      ),
      "At noon",
    ],
    [
      "RAGFlow, all the text each time",
      events(ragflow("At noon. Daily"), ragflow("At noon [ID:0]. Daily", CHUNKS), RAGFLOW_END),
      "At noon [ID:0]. Daily",
      [PASSAGE],
    ],
    ["RAGFlow, a short text twice", events(ragflow("No"), ragflow("No"), RAGFLOW_END), "No"],
    [
      "RAGFlow, in pieces",
      events(
        ...[ragflow("", { start_to_think: true }), ragflow("Hm", piece), ragflow("", { end_to_think: true })],
        ...[ragflow("At", piece), ragflow(" noon", piece), ragflow("", { final: true, ...CHUNKS }), RAGFLOW_END],
      ),
      "<think>Hm</think>At noon",
      [PASSAGE],
    ],
    [
      "a RAGFlow agent",
      events(
        { event: "message", session_id: "s", data: { content: "At noon" } },
        { event: "message_end", session_id: "s", data: { reference: { chunks: { 20: { content: PASSAGE } } } } },
        "[DONE]",
      ),
      "At noon",
      [PASSAGE],
    ],
    ["OpenAI", `: wait\n\n${events(openAi("1"), openAi("12"), openAi(null, "stop"), "[DONE]")}`, "112"],
    ["Ollama", lines(ollama("At"), ollama(" noon"), ollama("", true)), "At noon"],
    [
      "named events",
      lines({ type: "log_message", content: "Hm" }, { type: "answer_with_sources", answer: "At noon" }),
      "At noon",
    ],
    ["quoted tokens", events('""', '"At"', '" noon"'), "At noon"],
    ["bare tokens", events("20", "20", ".50").replaceAll("\n", "\r\n"), "2020.50"],
    [
      "a service of one's own",
      lines(
        { type: "status_message", content: "Searching" },
        { token: "At" },
        { token: " noon" },
        { passages: [PASSAGE] },
      ),
      "At noon",
      [PASSAGE],
    ],
    ["pieces and then the whole", lines({ token: "At" }, { token: " noon" }, { answer: "At noon" }), "At noon"],
  ])("is read from %s", async (_, body, answer, passages) => {
    const { row, requests, summary } = await ask(body);
    expect([row.response, row.passages, requests]).toEqual([answer, passages, 1]);
    const times = summary.tables?.["Streaming, in ms"];
    expect(times?.["first token"]?.median).toBe(row["first-token-ms"]);
    expect(times?.["first token"]?.median).toBeLessThanOrEqual(Number(times?.["whole answer"]?.median));
  });

  it("ends at [DONE] on a connection that stays open, and takes the paths that are named", async () => {
    const body = `event: sources\n${events([{ body: PASSAGE }], { a: { b: "At" } }, { a: { b: " noon" } }, "[DONE]")}`;
    const { row } = await ask(body, { answerPath: "a.b", passagesPath: "sources.body" }, "stay");
    expect(row).toMatchObject({ response: "At noon", passages: [PASSAGE] });
  });

  it("loses a key that is repeated over several pieces", async () => {
    const body = events(openAi("s3cret-"), openAi("token-1", "stop"));
    expect((await ask(body, { headers: ["Authorization: Bearer s3cret-token-1"] })).row.response).toBe("[hidden]");
  });
});

describe("a failure under HTTP 200", () => {
  const cut = "cut before its end";
  it.each<[string, string, string, "destroy"?]>([
    ["Dify's error", events(dify("At"), { event: "error", status: 400, message: "No quota" }), "No quota"],
    ["a failed workflow", events({ event: "workflow_finished", data: { status: "failed", error: "Bad" } }), "Bad"],
    ["RAGFlow's code", events({ ...ragflow("x"), code: 500, message: "Down" }, RAGFLOW_END), "Down"],
    ["RAGFlow's text", events(ragflow("At\n**ERROR**: RATE_LIMIT"), RAGFLOW_END), "RATE_LIMIT"],
    ["RAGFlow's text, not streamed", JSON.stringify(ragflow("**ERROR**: AUTH")), "AUTH"],
    ["RAGFlow's code, not streamed", JSON.stringify({ code: 102, data: false, message: "No chat" }), "No chat"],
    ["an error beside an answer", JSON.stringify({ answer: "", error: "Index gone" }), "Index gone"],
    ["an error with no message", JSON.stringify({ answer: "", error: { detail: "Timed out" } }), "Timed out"],
    ["OpenAI's error", events(openAi("At"), { error: { message: "Overloaded" } }, "[DONE]"), "Overloaded"],
    ["an event named error", `${events("At")}event: error\n${events("Crashed")}`, "Crashed"],
    ["Ollama's error", lines(ollama("At"), { error: "Out of memory" }), "Out of memory"],
    ["Dify, with no end", events(dify("At")), cut],
    ["RAGFlow, with no end", events(ragflow("At noon")), cut],
    ["OpenAI, with no end", events(openAi("At")), cut],
    ["Ollama, with no end", lines(ollama("At")), cut],
    ["half an event", `${events({ token: "At" })}data: {"token": " no`, cut],
    ["a dropped connection", events("At"), cut, "destroy"],
    ["a page", "<html>Sign in</html>", "no JSON"],
  ])("is one request and one fault: %s", async (_, body, cause, ending) => {
    const { row, requests, summary } = await ask(body, {}, ending);
    expect([row.response, requests, summary.counts.faults]).toEqual([undefined, 1, 1]);
    expect(row.fault).toContain(cause);
  });

  it("is a stream with no mark among others that have one, even if it ends first, and on resume", async () => {
    const endpoint = await service((_, body, response) =>
      response.end(events({ token: "At" }, ...(body.includes("Cut") ? [] : [{ token: " noon" }, "[DONE]"]))),
    );
    const set = setFile(...["Cut?", "Whole?"].map((question) => ({ question, answer: "At noon" })));
    const { run, counts } = await evaluateAnswers({ set, endpoint, metrics: ["f1"], concurrency: 1 });
    expect([counts.faults, (await resumeRun(run)).counts.faults]).toEqual([1, 1]);
  });

  it("is not seen in a service's own code for success", async () => {
    const { row } = await ask(
      JSON.stringify({ code: 1, error: { code: 200, message: "" }, data: { answer: "At noon", ...CHUNKS } }, null, 2),
    );
    expect(row).toMatchObject({ response: "At noon", passages: [PASSAGE] });
  });
});
