import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { evaluateAnswers, type QaOptions, resumeRun } from "../src/index.js";
import { fairmark, fairmarkJson } from "./support/command.js";
import { scratchFolder } from "./support/files.js";
import { FERRY, HOW_HOT, setFile, WHEN } from "./support/harbour.js";
import { service } from "./support/test-servers.js";

const AWKWARD = `Is "a\\b" & $& \${HOME} {{question}} 渡輪?\nOr #2?`;

const evaluate = (options: Partial<QaOptions>) =>
  evaluateAnswers({ set: setFile(WHEN, HOW_HOT), metrics: ["rouge-l"], ...options });

describe("--endpoint", () => {
  it("posts the question, reads the answer and passages, and is asked again by each run", async () => {
    const received: unknown[] = [];
    const url = await service((request, body) => {
      received.push([request.url, JSON.parse(body)]);
      return { answer: "at noon", passages: [FERRY] };
    });
    const set = setFile(WHEN, { question: "Which pier?", answer: ["1.north", "2.south", "1"] });
    const { metrics } = await evaluate({ set, endpoint: `${url}/ask/`, concurrency: 1 });
    expect([metrics["rouge-l"]?.value, metrics["recall@1"]?.value]).toEqual([1, 1]);
    expect(received).toEqual([
      ["/ask/", { question: WHEN.question }],
      ["/ask/", { question: "Which pier?\n1. north\n2. south" }],
    ]);
    await evaluate({ set, endpoint: `${url}/ask/` });
    expect(received).toHaveLength(4);
  });

  it.each(["3.10", "9007199254740993123", "42"])("keeps the number %s as the service spelt it", async (number) => {
    const url = await service((_, __, response) => response.end(`{"answer":${number}}`));
    const set = setFile({ question: "Which version?", answer: number });
    const { metrics } = await evaluate({ set, endpoint: url, metrics: ["exact-match"] });
    expect(metrics["exact-match"]?.value).toBe(1);
  });

  it("keeps the question text in a template and in a query", async () => {
    const received: unknown[] = [];
    const url = await service((request, body) => {
      received.push(
        request.method === "GET" ? new URL(request.url ?? "", url).searchParams.get("q") : JSON.parse(body),
      );
      return { data: [{ text: "at noon" }], hits: [{ doc: { body: FERRY } }] };
    });
    const options = {
      set: setFile({ ...WHEN, question: AWKWARD }),
      answerPath: "$.data[0].text",
      passagesPath: "hits.doc.body",
    };
    const { metrics } = await evaluate({
      ...options,
      endpoint: url,
      request: '{"chat":["Q: {{question}}"],"raw":{{question}},"k":3}',
    });
    await evaluate({ ...options, endpoint: `${url}/?q={{question}}&k=3` });
    expect(received).toEqual([{ chat: [`Q: ${AWKWARD}`], raw: AWKWARD, k: 3 }, AWKWARD]);
    expect([metrics["rouge-l"]?.value, metrics.mrr?.value]).toEqual([1, 1]);
  });

  it.each([`\${ASK_TOKEN}`, "s3cret-token"])(
    "never stores or shows a key given as %s, and resumes only the faults",
    async (key) => {
      let [broken, answered] = [true, 0];
      const url = await service(({ headers }, body, response) => {
        const fails = headers.authorization !== "Bearer s3cret-token" || (broken && body.includes("oolong"));
        return fails
          ? response.writeHead(400).end(`bad request from ${headers.authorization}`)
          : { answer: ++answered };
      });
      const env = { ASK_TOKEN: "s3cret-token", FAIRMARK_HOME: scratchFolder() };
      const header = ["--header", `Authorization: Bearer ${key}`];
      const first = await fairmark(["qa", setFile(WHEN, HOW_HOT), "--endpoint", url, "--metrics", "f1", ...header], {
        env,
      });
      expect(first).toMatchObject({ status: 3, stdout: expect.stringContaining("Bearer [hidden]") });
      broken = false;
      const { counts } = await fairmarkJson(["resume", "latest", ...(key.startsWith("$") ? [] : header)], { env });
      expect([counts.scored, answered]).toEqual([2, 2]);
      const runs = join(env.FAIRMARK_HOME, "runs");
      for (const name of readdirSync(runs)) expect(readFileSync(join(runs, name), "latin1")).not.toContain("s3cret");
    },
  );

  it("retries a passing failure, and makes a fault of a hang, a missing answer and a 404", async () => {
    const seen = new Set<string>();
    const url = await service((_, body, response) => {
      const { question } = JSON.parse(body);
      const again = seen.has(question);
      seen.add(question);
      if (question === "hang") return undefined;
      if (question === "lost") return response.writeHead(404).end();
      if (question === "null") return { answer: null };
      return again ? { answer: "x" } : response.writeHead(503).end();
    });
    const set = setFile(...["busy", "hang", "lost", "null"].map((question) => ({ question, answer: "x" })));
    const summary = await evaluate({ set, endpoint: url, timeoutSeconds: 1.5, concurrency: 1 });
    expect(summary).toMatchObject({ counts: { scored: 1, faults: 3 }, metrics: { "rouge-l": { value: 1, n: 1 } } });
    expect(summary.warnings.join()).toMatch(/no reply in 1.5 s.*HTTP 404.*--answer-path/);
  });

  it("refuses a path that matches no reply, and takes one that only some replies have", async () => {
    const endpoint = await service((_, body) => ({
      answer: "at noon",
      hits: body.includes("oolong") ? [{ text: FERRY }] : undefined,
    }));
    for (const wrong of [{ passagesPath: "sources" }, { passagesPath: "hits.body" }, { answerPath: "data.text" }]) {
      await expect(evaluate({ endpoint, ...wrong })).rejects.toMatchObject({
        kind: "usage",
        message: expect.stringMatching(
          /(sources|data.text) matches nothing.*have: answer|hits.body matches nothing.*"hits" has: text/,
        ),
      });
    }
    expect((await evaluate({ endpoint, passagesPath: "hits.text", concurrency: 1 })).counts.scored).toBe(2);
  });

  it.each([
    ["hr.md", undefined],
    ["差旅 制度.pdf#3", undefined],
    ["9f1c2e7a-55b0-4c1d-8e0f-2a6b7c8d9e0f", undefined],
    ["The canteen opens at nine.", 0],
    ["食堂九点开门。", 0],
  ])("takes the passage %s for a name or for a miss", async (passage, recall) => {
    const endpoint = await service(() => ({ answer: "at noon", passages: [passage] }));
    const { metrics, warnings } = await evaluate({ endpoint });
    expect(metrics["recall@5"]?.value).toBe(recall);
    expect(warnings.join().includes(`file names or ids, such as "${passage}"`)).toBe(recall === undefined);
  });

  it.each([
    [0.6, "is missing 2 cases"],
    [0.8, "is 0.5000, below"],
  ])("is below a bound of %s only if the unscored questions cannot reach it", async (bound, said) => {
    const endpoint = await service((_, body) => ({ answer: body.includes("lost") ? null : JSON.parse(body).question }));
    const set = setFile(...["x", "y", "lost 1", "lost 2"].map((question) => ({ question, answer: "x" })));
    const { gateFailures } = await evaluate({ set, endpoint, concurrency: 1, min: { "rouge-l": bound } });
    expect(gateFailures).toEqual([expect.stringContaining(said)]);
  });

  it("stops with the cause where the set-up is wrong", async () => {
    const endpoint = await service((_, __, response) => response.writeHead(401).end());
    const refused: [Partial<QaOptions>, string][] = [
      [{ endpoint }, "Check --header"],
      [{ endpoint, headers: [`X-Key: \${NOT_SET_ANYWHERE}`] }, "NOT_SET_ANYWHERE"],
      [{ endpoint, request: '{"q":"fixed"}' }, "where the question goes"],
      [{ endpoint, request: "{q:" }, "must be JSON"],
      [{ endpoint: "ask-service" }, "starts with http"],
      [{ endpoint, answers: "answers.csv" }, "only one of"],
      [{}, "Name the system"],
    ];
    for (const [options, message] of refused) {
      await expect(evaluate(options)).rejects.toMatchObject({
        kind: "usage",
        message: expect.stringContaining(message),
      });
    }
    await evaluate({ endpoint, headers: ["X-Key: written-out"] }).catch(() => {});
    await expect(resumeRun("latest")).rejects.toThrow("did not store its --header");
  });
});
