import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { DocumentEval, type DocumentEvalOptions, openIndex, type RunLog } from "../src/index.js";
import { fairmarkJson } from "./support/command.js";
import { scratchFolder } from "./support/files.js";
import { harbourDocs, judgeReply, readerReply, setFile, WHEN } from "./support/harbour.js";
import { serveModel } from "./support/model-server.js";
import { carefulReply, writeManuals } from "./support/question-writer.js";
import { tinyEncoder } from "./support/tiny-encoder.js";

const KEY = "sk-not-for-the-log";
const inScratch = (name: string) => join(scratchFolder(), name);

/** Reads the weight that a question on the manuals asks for. */
function answerOnManuals(prompt: string): string | undefined {
  const thing = /Use only the documents given.*What does the (.+) weigh\?/s.exec(prompt)?.[1];
  const weight = thing && new RegExp(`${thing} weighs (\\d+ grams)`).exec(prompt)?.[1];
  return weight && (new RegExp(`(\\d+)\\. ${weight}`).exec(prompt)?.[1] ?? weight);
}

let server: Awaited<ReturnType<typeof serveModel>>;
let common: DocumentEvalOptions;
let dataSource: string[];

beforeAll(async () => {
  process.env.REMOTE_API_KEY = KEY;
  server = await serveModel(
    (call) => judgeReply(call) ?? answerOnManuals(call.prompt) ?? carefulReply(call.messages ?? []),
  );
  common = { model: server.model, embeddings: server.model, bertscoreModel: `hf:${tinyEncoder()}`, bertscoreLayer: 1 };
  dataSource = [writeManuals(scratchFolder(), 3)];
});
afterAll(() => server.close());
afterEach(() => vi.restoreAllMocks());

describe("the examples of akasha's manual", () => {
  it("writes a set, evaluates on it, and saves a log that explains each score", async () => {
    const written = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    const ev = new DocumentEval({
      ...common,
      questionType: "fact",
      questionStyle: "essay",
      keepLogs: true,
      verbose: true,
    });
    const outputFilePath = inScratch("cq3.json");
    const { questions, answers } = await ev.createQuestionSet({
      dataSource,
      questionNum: 3,
      choiceNum: 4,
      outputFilePath,
    });
    expect(questions).toHaveLength(3);
    expect(JSON.parse(readFileSync(outputFilePath, "utf8"))).toMatchObject({
      question_style: "essay",
      question_type: "fact",
      question: questions,
      answer: answers,
    });

    const summary = await ev.evaluate({ questionSetFile: outputFilePath, dataSource });
    expect(summary.metrics).toMatchObject({
      bertscore: { value: expect.closeTo(1) },
      "rouge-l": { value: 1 },
      judge: { value: 1 },
    });
    expect(written.mock.calls.join()).toContain(questions[0]);

    const text = readFileSync(await ev.saveLogs(inScratch("log.json")), "utf8");
    const logs: RunLog[] = JSON.parse(text);
    expect(logs.map((log) => log.summary.kind)).toEqual(["questions", "qa"]);
    const [trial] = logs[1]?.cases[0]?.trials ?? [];
    expect(trial?.output).toMatchObject({
      answer: answers[0],
      context: expect.arrayContaining([expect.objectContaining({ text: expect.stringContaining("weighs") })]),
    });
    expect(trial?.scores.judge?.detail).toEqual({ verdict: "correct", reason: "I compared them." });
    expect(trial?.calls[0]).toMatchObject({
      request: { prompt: expect.any(Array) },
      reply: { outputTokens: 2, latencyMs: expect.any(Number) },
    });
    expect(text).not.toContain(KEY);
    expect(readFileSync(await ev.saveLogs(inScratch("log.txt")), "utf8")).toContain("reason: I compared them.");

    const log = inScratch("shown.json");
    expect(await fairmarkJson(["show", summary.run, "--log", log])).toMatchObject(JSON.parse(JSON.stringify(summary)));
    expect(JSON.parse(readFileSync(log, "utf8"))).toEqual([logs[1]]);
  });

  it("writes single choices on a topic from an open index, and gives accuracy", async () => {
    const ev = new DocumentEval({ ...common, questionStyle: "single_choice", searchType: "bm25", language: "en" });
    const index = await openIndex(dataSource);
    const outputFilePath = inScratch("topic.json");
    const { answers } = await ev.createTopicQuestionSet({
      dataSource: index,
      topic: "Nimbus K11",
      questionNum: 2,
      choiceNum: 3,
      outputFilePath,
    });
    expect(answers.map(({ length }) => length)).toEqual([4, 4]);
    const { metrics } = await ev.evaluate({ questionSetFile: outputFilePath, dataSource: index });
    expect(metrics.accuracy).toMatchObject({ value: 1, floor: 1 / 3 });
    expect([metrics.judge, ev.logs]).toEqual([undefined, []]);
    await index.close();
  });
});

describe("DocumentEval", () => {
  it("takes functions as models, and keeps a call's options to that call", async () => {
    const asked: string[] = [];
    const named = (name: string) => async (prompt: string) => (asked.push(name) ? readerReply({ prompt }) : "");
    const ev = new DocumentEval({ model: named("own"), searchType: "keyword", metrics: ["judge"] });
    const call = { questionSetFile: setFile(WHEN), dataSource: harbourDocs() };
    await ev.evaluate({ ...call, model: named("other") });
    await ev.evaluate({ ...call, evalModel: named("judge") });
    await ev.evaluate(call);
    expect(asked).toEqual(["other", "other", "own", "judge", "own", "own"]);
  });

  it("rejects a set with no question, and a model with no known prefix", async () => {
    vi.spyOn(process, "emitWarning").mockReturnValue();
    const call = { dataSource, questionNum: 2, outputFilePath: inScratch("none.json") };
    await expect(new DocumentEval({ model: async () => "Hm." }).createQuestionSet(call)).rejects.toMatchObject({
      kind: "halt",
    });
    expect(existsSync(call.outputFilePath)).toBe(false);
    const typo = new DocumentEval({ model: "opnai:gpt-4o" });
    await expect(typo.evaluate({ questionSetFile: setFile(WHEN), dataSource: harbourDocs() })).rejects.toThrow(
      "no known model prefix",
    );
  });
});
