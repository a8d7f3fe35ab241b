import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { convertQuestions, evaluateAnswers, type QaOptions, rescoreRun, resumeRun, scorePairs } from "../src/index.js";
import { readQuestionSet } from "../src/question-sets/read-set.js";
import { encodeSet } from "../src/question-sets/save-set.js";
import { outFile, scratchFolder } from "./support/files.js";
import { judgeReply } from "./support/harbour.js";
import { serveModel } from "./support/model-server.js";
import { serve } from "./support/server.js";

const [FERRY, TEA] = ["The ferry to the island leaves at noon.", "Oolong tea is brewed at ninety degrees."];
const jsonLines = (...rows: object[]) => rows.map((row) => JSON.stringify(row)).join("\n");

function file(name: string, content: string | Buffer, folder = scratchFolder()): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function evaluate(options: QaOptions) {
  const out = outFile();
  const summary = await evaluateAnswers({ out, ...options });
  const rows = readFileSync(out, "utf8").trim().split("\n");
  return { ...summary, out, rows: rows.map((row) => JSON.parse(row)) };
}

describe("a file that holds its own answers", () => {
  const deepEval = { input: "When?", actual_output: "at noon sharp", expected_output: "at noon" };
  it.each([
    [
      "ragas.jsonl",
      jsonLines({
        ...{ user_input: "When?", response: "at noon sharp", reference: "at noon" },
        ...{ retrieved_contexts: [TEA, FERRY], reference_contexts: [`<1-hop>\n\n${FERRY}`] },
      }),
    ],
    [
      "ragas.csv",
      `user_input,retrieved_contexts,reference_contexts,response,reference\nWhen?,"['${TEA}', '${FERRY}']",['${FERRY}'],at noon sharp,at noon`,
    ],
    ["deepeval.json", JSON.stringify([{ ...deepEval, retrieval_context: [TEA, FERRY], context: [FERRY] }], null, 4)],
    [
      "deepeval.jsonl",
      jsonLines({
        ...deepEval,
        retrieval_context: `${TEA}|deepeval_source=a,deepeval_context=${FERRY}`,
        context: FERRY,
      }),
    ],
    [
      "older-ragas.jsonl",
      jsonLines({
        question: "When?",
        answer: "at noon sharp",
        ground_truth: "at noon",
        contexts: [TEA, FERRY],
        quote: FERRY,
      }),
    ],
  ])("is read as %s", async (name, content) => {
    const { rows } = await evaluate({ set: file(name, content), metrics: ["f1"] });
    expect(rows).toMatchObject([{ response: "at noon sharp", passages: [TEA, FERRY], f1: 0.8, mrr: 0.5 }]);
  });

  it("gives each row of a log the metrics that it can have, and pays for no other", async () => {
    const judge = await serveModel((call) => judgeReply(call) ?? "");
    onTestFinished(judge.close);
    const set = file(
      "logs.jsonl",
      jsonLines(
        { question: "When?", answer: "It does not leave before noon.", contexts: [FERRY], type: "chat" },
        { question: "When?", answer: "At one, but not daily." },
      ),
    );
    const { rows, metrics, counts } = await evaluate({ set, judge: judge.model, metrics: ["faithfulness"] });
    expect(rows.map(({ response }) => response)).toEqual(["It does not leave before noon.", "At one, but not daily."]);
    expect(Object.keys(metrics)).toEqual(["faithfulness"]);
    expect([metrics.faithfulness?.n, counts.scored, judge.calls.length]).toEqual([1, 2, 1]);

    await expect(evaluate({ set })).rejects.toThrow("no references");
    await expect(evaluate({ set, answers: set })).rejects.toThrow("against themselves");
  });

  it("makes a fault of a row with no response, which resume reads again", async () => {
    const folder = scratchFolder();
    const rowsWith = (response: string | null) =>
      jsonLines(...["a", response].map((said) => ({ question: "Same?", response: said, reference: "b" })));
    const set = file("set.jsonl", rowsWith(null), folder);
    const { run, counts } = await evaluate({ set, answers: set, metrics: ["f1"] });
    expect(counts).toMatchObject({ scored: 1, faults: 1 });
    file("set.jsonl", rowsWith("b"), folder);
    expect((await resumeRun(run)).metrics.f1).toMatchObject({ value: 0.5, n: 2 });
  });

  it("is not what a plain question set is taken for", async () => {
    const set = file("set.csv", "question,answer\nWhen?,at noon");
    await expect(evaluate({ set, judge: async () => "" })).rejects.toThrow("Name the system");
  });
});

describe("a conversation", () => {
  const about = (thing: string) => [
    { role: "user", content: `Tell me about ${thing}.` },
    { role: "assistant", content: 'It\'s "good".' },
  ];
  const [history, question] = [about("the ferry"), "Anything else?"];
  const followUps = [
    { history, question, answer: "at noon", quote: FERRY },
    { history: about("oolong tea"), question, answer: "ninety degrees", quote: TEA },
  ];
  const set = () => file("set.jsonl", jsonLines(...followUps));
  const metrics = ["exact-match"];
  const [asked, said] = history.map(({ content }) => content);

  it.each([
    ["pairs.jsonl", jsonLines({ question, chat_history: [[asked, said]] })],
    ["repeated.jsonl", jsonLines({ question, history: [...history, { role: "user", content: question }] })],
    ["messages.jsonl", jsonLines({ messages: [...history, { role: "user", content: question }] })],
    ["transcript.jsonl", jsonLines({ question, history: `User: ${asked}\nAssistant: ${said}` })],
    [
      "ragas.csv",
      `user_input\n"[{'content': '${asked}', 'type': 'human', 'metadata': None}, {'content': 'It\\'s ""good"".', 'type': 'ai'}, {'content': '${question}', 'type': 'human'}]"`,
    ],
  ])("is read from %s", async (name, content) => {
    expect((await readQuestionSet(file(name, content))).questions).toMatchObject([{ question, history }]);
  });

  it("that ends in a reply holds its own answer, and what its tools returned", async () => {
    const ending = [question, "", FERRY, "at noon"].map((content, at) => ({
      content,
      type: ["human", "ai", "tool", "ai"][at],
    }));
    const content = jsonLines({ user_input: [...history, ...ending], reference: "at noon" });
    const { rows } = await evaluate({ set: file("ragas.jsonl", content), metrics });
    expect(rows).toMatchObject([{ history, question, response: "at noon", passages: [FERRY], "exact-match": 1 }]);
  });

  it.each(["json", "jsonl", "csv", "xlsx"])("is kept in %s", async (format) => {
    const saved = await encodeSet(await readQuestionSet(set()), `set.${format}`);
    const { questions } = await readQuestionSet(file(`set.${format}`, saved));
    expect(questions.map((each) => each.history)).toEqual(followUps.map((each) => each.history));
  });

  it("reaches an endpoint, or stops the run where the request has no place for it", async () => {
    const bodies: unknown[] = [];
    const server = await serve((_, body) => ({ answer: bodies.push(JSON.parse(body)) }));
    onTestFinished(server.close);
    const send = (request?: object) => evaluate({ set: set(), endpoint: server.url, request, metrics, limit: 1 });
    await send();
    await send({ messages: [{ role: "user", content: "{{question}}" }] });
    await send({ query: "{{history}}{{question}}", turns: "{{history}}" });
    expect(bodies).toEqual([
      { question, history },
      { messages: [...history, { role: "user", content: question }] },
      { query: `User: ${asked}\nAssistant: ${said}\n\n${question}`, turns: history },
    ]);
    await expect(send({ query: "{{question}}" })).rejects.toThrow("Add {{history}}");
  });

  it("reaches the built-in search and model", async () => {
    const model = await serveModel(() => "at noon");
    onTestFinished(model.close);
    const docs = scratchFolder();
    for (const [at, text] of [FERRY, TEA].entries()) file(`${at}.md`, text, docs);
    const found = await evaluate({ set: set(), docs, model: model.model, search: "keyword", metrics });
    expect(found.metrics["recall@1"]).toMatchObject({ value: 1, n: 2 });
    expect(model.calls.map(({ messages }) => messages?.slice(1, 3))).toContainEqual(history);
  });

  it("tells equal questions apart, in a file of answers and when a run is scored again", async () => {
    const system: QaOptions["system"] = (_, { history: [first] }) =>
      first?.content.includes("ferry") ? "at noon" : "ninety degrees";
    const { run, rows } = await evaluate({ set: set(), system, metrics });
    const reversed = file("set.jsonl", jsonLines(...followUps.toReversed()));
    const again = [
      await rescoreRun(run, { set: reversed }),
      await evaluate({ set: reversed, answers: file("answers.jsonl", jsonLines(...rows)), metrics }),
    ];
    for (const summary of again) expect(summary.metrics["exact-match"]).toMatchObject({ value: 1, n: 2 });
  });
});

describe("a table of answers", () => {
  const set = () => file("set.csv", "question,answer\nWhen?,noon\nWho?,Ann\n");
  const metrics = ["f1"];

  it.each(["output", "rag_answer"])("is refused if it is the set with a column %s added", async (name) => {
    const answers = file("answers.csv", `question,answer,${name}\nWhen?,noon,never\nWho?,Ann,Bob\n`);
    await expect(evaluate({ set: set(), answers, metrics })).rejects.toThrow("may be the reference");
  });

  it("has no answer in an empty cell beside a fault", async () => {
    const answers = file("answers.csv", "question,gold,response,fault\nWhen?,noon,noon,\nWho?,Ann,,HTTP 500\n");
    for (const options of [{ set: set(), answers }, { set: answers }]) {
      expect((await evaluate({ ...options, metrics })).metrics.f1).toMatchObject({ value: 1, n: 1, missing: 1 });
    }
    await expect(scorePairs({ pairs: answers })).rejects.toThrow("but a fault: HTTP 500");
  });
});

describe("another tool's set", () => {
  const read = async (name: string, content: string) => (await readQuestionSet(file(name, content))).questions;

  it("has Ragas's lists read as its rows are", async () => {
    const lists = { question: ["When?", "Who?"], ground_truth: ["noon", "Ann"], answer: ["dawn", "Bob"] };
    expect((await read("set.json", JSON.stringify(lists))).map(({ answers }) => answers)).toEqual([["noon"], ["Ann"]]);
  });

  it("counts its choices from 0 or from 1, as its answers show", async () => {
    const keysOf = async (...answers: number[]) => {
      const rows = answers.map((answer) => ({ question: "Which?", choices: ["a1", "b1", "c1"], answer }));
      return (await read("set.jsonl", jsonLines(...rows))).map(({ rightOption }) => rightOption);
    };
    expect([await keysOf(0, 2), await keysOf(1, 3)]).toEqual([
      [0, 2],
      [0, 2],
    ]);
    await expect(keysOf(1, 2)).rejects.toThrow("from 0 or from 1");
  });

  it("may have a quote as its evidence", async () => {
    const [question] = await read("set.csv", `question,answer,evidence\nWhen?,noon,${FERRY}\n`);
    expect(question?.evidence[0]?.quote).toBe(FERRY);
  });

  it.each(["json", "jsonl", "csv"])("keeps its passages as another tool's in a .%s file", async (ending) => {
    const from = file("set.jsonl", jsonLines({ user_input: "When?", reference: "noon", reference_contexts: [FERRY] }));
    const out = join(scratchFolder(), `saved.${ending}`);
    await convertQuestions({ from, out });
    expect((await readQuestionSet(out)).questions[0]?.evidence).toMatchObject([{ quote: FERRY, isForeign: true }]);
  });

  it("is not saved without its answers", async () => {
    const from = file("set.csv", "問題,回答\n何時？,中午\n");
    await expect(convertQuestions({ from, out: outFile() })).rejects.toThrow("no reference answer");
  });
});
