// The judge's measures that need no reference, and users' own rubrics.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, it, onTestFinished } from "vitest";
import { compareRuns, evaluateAnswers, type QaOptions, rescoreRun, type Summary, scorePairs } from "../src/index.js";
import { readRubrics } from "../src/kinds/answers/rubrics.js";
import { qaPresenter } from "../src/kinds/qa/presenter.js";
import type { QaShape } from "../src/kinds/qa/shape.js";
import { openRun } from "../src/store/catalog.js";
import type { Run } from "../src/store/run.js";
import { fairmark } from "./support/command.js";
import { outFile, readJsonLines, scratchFile, scratchFolder } from "./support/files.js";
import { exhibitsIn, FARE, FERRY, HOW_HOT, judgeReply, LAMP, setFile, TEA, WHEN } from "./support/harbour.js";
import { serveModel } from "./support/model-server.js";
import { rowsFile } from "./support/problems.js";
import { tinyEncoder } from "./support/tiny-encoder.js";

/** It takes a claim or a citation as supported where the passage has its very words. */
function carefulJudge(prompt: string): string {
  const [[answer = ""], passages] = [exhibitsIn(prompt, "answer"), exhibitsIn(prompt, "passage")];
  const support = (words: string, texts: string[]) =>
    texts.some((text) => text.includes(words)) ? "supported" : "unsupported";
  if (prompt.includes("The criterion:")) return `Verdict: ${answer.includes("Thanks") ? "pass" : "fail"}`;
  if (prompt.includes("addresses the question")) return "Verdict: partial";
  if (prompt.includes('{"claims"')) {
    const clauses = answer.split(/(?: \[\d\])?[,.] ?/).filter(Boolean);
    return JSON.stringify({ claims: clauses.map((words) => ({ words, verdict: support(words, passages) })) });
  }
  if (prompt.includes('{"passages"')) {
    const verdicts = passages.map((text) => (text.includes("ferry") ? "relevant" : "irrelevant"));
    return JSON.stringify({ passages: verdicts.map((verdict, index) => ({ passage: index + 1, verdict })) });
  }
  const citations = [...prompt.matchAll(/^Citation (\d) names passage (\d) for: (.*)/gm)].map(
    ([, citation, number, sentence = ""]) => {
      const named = passages.filter((text) => text.startsWith(`[${number}]`));
      return { citation, verdict: support(sentence, named) };
    },
  );
  return citations.length > 0 ? JSON.stringify({ citations }) : (judgeReply({ prompt }) ?? "");
}

const valuesOf = ({ metrics }: Summary) =>
  Object.fromEntries(Object.entries(metrics).map(([name, { value }]) => [name, value]));

async function judged(answer: string, options: Partial<QaOptions> = {}) {
  const prompts: string[] = [];
  const out = outFile();
  const summary = await evaluateAnswers({
    set: setFile(WHEN),
    system: () => ({ answer, passages: [LAMP, FERRY, TEA] }),
    judge: async (prompt) => {
      prompts.push(prompt);
      return carefulJudge(prompt);
    },
    metrics: ["f1"],
    out,
    ...options,
  });
  return { summary, values: valuesOf(summary), prompts, rows: readJsonLines(out) };
}

describe("faithfulness", () => {
  it("counts and marks the unsupported words, in one call", async () => {
    const answer = "<think>It costs ten crowns?</think> The ferry leaves at noon, and costs ten crowns.";
    const { summary, values, prompts, rows } = await judged(answer, { metrics: ["faithfulness"] });
    expect(values.faithfulness).toBe(0.5);
    expect(prompts.filter((prompt) => prompt.includes(LAMP))).toHaveLength(1);
    expect(summary.counts).toMatchObject({ claims: 2, unsupportedClaims: 1, answersWithUnsupportedClaims: 1 });
    expect(rows[0]?.["faithfulness-unsupported"]).toMatchObject([
      { text: "and costs ten crowns", start: answer.indexOf("and costs"), end: answer.length - 1 },
    ]);
    const run = openRun(summary.run) as Run<QaShape>;
    onTestFinished(() => run.close());
    const [shown] = run.trials.flatMap((trial) => qaPresenter(run).sampleOf(trial).blocks);
    expect(shown?.pieces[1]).toBe("and costs ten crowns");
  });

  it("gets no verdict against a stored run that gave one verdict on each answer", async () => {
    const { summary } = await judged("at noon", { metrics: ["faithfulness"] });
    const again = await rescoreRun(summary.run, { judge: async (prompt) => carefulJudge(prompt) });
    expect((await compareRuns(summary.run, again.run)).warnings.join()).not.toContain("measured by");
    const stored = new Database(join(String(process.env.FAIRMARK_HOME), "runs", `${summary.run}.db`));
    stored.exec("update run set header = json_remove(header, '$.settings.scoring.byClaim')");
    stored.close();
    expect((await compareRuns(summary.run, again.run)).warnings).toContainEqual(
      expect.stringMatching(/^faithfulness was measured by .* whole answer .* claim by claim .* no verdict/),
    );
  });
});

describe("measures with no reference", () => {
  const metrics = ["answer-relevance", "context-precision", "citations"];

  it("grade the answer, the passages and each citation", async () => {
    const answer = "The ferry leaves at noon [2]. The beacon burns whale oil [3]. It is blue [9].";
    const { values, rows } = await judged(answer, { metrics });
    expect(values).toMatchObject({ "answer-relevance": 0.5, "context-precision": 0.5, citations: 1 / 3 });
    expect(rows[0]?.["citations-unsupported"]).toMatchObject([{ text: "[3]" }, { text: "[9]" }]);
  });

  it("are the default where a file's own answers lack references, and nowhere else", async () => {
    const row = { question: "When does it leave?", response: "The ferry leaves at noon [1].", passages: [FERRY] };
    const referenced = { ...row, question: "When?", reference: "at noon" };
    const defaultsOf = async (...rows: object[]) => {
      const encoder = { bertscoreModel: `hf:${tinyEncoder()}`, bertscoreLayer: 1 };
      const { values } = await judged("", { set: rowsFile(rows), system: undefined, metrics: undefined, ...encoder });
      return metrics.filter((name) => name in values);
    };
    expect([await defaultsOf(row), await defaultsOf(row, referenced)]).toEqual([metrics, metrics]);
    expect(await defaultsOf(referenced)).toEqual([]);
  });

  it("cost no call where they cannot apply", async () => {
    const plain = await judged("at noon", { system: () => "at noon" });
    const { values, prompts } = await judged("", { system: () => "at noon [1]", metrics: metrics.slice(1) });
    expect(Object.keys(values)).toEqual(["judge", "wrongly-refused"]);
    expect(prompts).toHaveLength(plain.prompts.length);
    const uncited = await judged("at noon", { metrics: ["citations"] });
    expect(uncited.prompts).toHaveLength(plain.prompts.length);
    expect(uncited.summary.notes).toContainEqual(expect.stringContaining("citations applies to none"));
  });

  it("take a refusal, and finding no passages, as the system's misses", async () => {
    const system = () => ({ answer: "I don't know.", passages: [] });
    const { values } = await judged("", { system, metrics });
    expect(values).toMatchObject({ "answer-relevance": 0, "context-precision": 0 });
  });

  it("take an answer that cites nothing as a miss, where the system cites at all", async () => {
    const responses = ["The ferry leaves at noon [1].", "The ferry leaves at noon.", "I don't know."];
    const set = rowsFile(
      responses.map((response, at) => ({ question: `When, on day ${at}?`, response, passages: [FERRY] })),
    );
    const { summary } = await judged("", { set, system: undefined, metrics: ["citations"] });
    expect(summary.metrics.citations).toMatchObject({ value: 0.5, n: 2 });
  });

  it("show every judge the conversation", async () => {
    const history = [{ role: "user", content: "Tell me of the night boat." }];
    const set = rowsFile([{ history, question: "When does it leave?", answer: "at noon" }]);
    const options = { set, metrics: [...metrics, "faithfulness"], rubrics: "kind=It is kind." };
    const { prompts } = await judged("It sails at dawn [2].", options);
    expect(prompts.map((prompt) => prompt.includes("night boat"))).toEqual(Array(7).fill(true));
  });

  it("need no judge for precision and nDCG where there is evidence", async () => {
    const evidence = [WHEN, HOW_HOT].flatMap((asked) => asked.evidence ?? []);
    const system = () => ({ answer: "at noon", passages: [LAMP, FERRY, FERRY, LAMP] });
    const { values } = await judged("", { set: setFile({ ...WHEN, evidence }), system, judge: undefined });
    const second = 1 / Math.log2(3);
    expect(values).toMatchObject({ "precision@5": 0.4, "ndcg@10": expect.closeTo(second / (1 + second)) });
  });
});

describe("a rubric", () => {
  const rubrics = { polite: "It thanks the asker." };

  it("grades unanswerable questions too, fails an empty answer, and holds a gate", async () => {
    const system = (question: string) => (question === HOW_HOT.question ? "" : "Thanks for asking.");
    const options = { set: setFile(WHEN, HOW_HOT, FARE), system, rubrics, min: { polite: 0.9 } };
    const { summary, rows } = await judged("", options);
    expect(rows.map(({ polite }) => polite)).toEqual([1, 0, 1]);
    expect(summary.gateFailures).toEqual([expect.stringContaining("polite is 0.6667")]);
  });

  it("gets no verdict between runs that word it differently", async () => {
    const set = setFile(
      ...Array.from({ length: 12 }, (_, day) => ({ question: `And on day ${day}?`, answer: "noon" })),
    );
    const runOf = async (answer: string, polite: string) =>
      (await judged(answer, { set, rubrics: { polite } })).summary.run;
    const curt = await runOf("noon", rubrics.polite);
    const alike = await compareRuns(curt, await runOf("Thanks: noon", rubrics.polite));
    const unlike = await compareRuns(curt, await runOf("Thanks: noon", "It is warm."));
    expect([alike.metrics.polite?.verdict, unlike.metrics.polite?.verdict]).toEqual(["better", "unclear"]);
    expect(unlike.warnings).toContainEqual(expect.stringContaining('"It is warm."'));
  });

  it("works on pairs with no reference, and rescoring adds one to the run's own", async () => {
    const judge = async (prompt: string) => carefulJudge(prompt);
    const pairs = [{ response: "Thanks." }, { response: "No." }];
    const first = await scorePairs({ pairs, judge, rubrics });
    expect(valuesOf(first)).toEqual({ polite: 0.5 });
    expect(first.rows[0]).toMatchObject({ response: "Thanks.", polite: 1, "polite-verdict": "pass" });
    expect(valuesOf(await rescoreRun(first.run, { judge, rubrics: "禮貌=有禮貌" }))).toEqual({
      polite: 0.5,
      禮貌: 0.5,
    });
    await expect(scorePairs({ pairs, judge, metrics: ["f1"], rubrics })).rejects.toThrow('no "reference" column');
    await expect(scorePairs({ pairs, judge, metrics: ["answer-relevance"] })).rejects.toThrow('no "question" column');
    await expect(scorePairs({ pairs: [{ reply: "No." }], judge, rubrics: "reply=Kind." })).rejects.toThrow("column");
  });

  it("is given on the command line, as text or in a file", async () => {
    const server = await serveModel(({ prompt }) => carefulJudge(prompt));
    onTestFinished(server.close);
    const { stdout } = await fairmark([
      ...["score", rowsFile([{ candidate: "Thanks.", reference: "Yes." }]), "--judge", server.model, "--json"],
      ...["--rubric", "polite=It is kind, and 1=1.", "--rubric", scratchFile("more.txt", "brief=It is short.")],
    ]);
    expect(valuesOf(JSON.parse(stdout))).toMatchObject({ judge: 0, polite: 1, brief: 1 });
  });

  it.each([
    ["rubrics.txt", "\ufeff# Ours\r\nlịch-sự = It is kind, always.\r\n\r\n".normalize("NFD")],
    ["rubrics.json", '{ "lịch-sự": "It is kind, always." }'],
    ["rubrics.json", '[{ "name": "lịch-sự", "rubric": "It is kind, always." }]'],
    ["rubrics.csv", 'Name;Text\nlịch-sự;"It is kind, always."\n'],
  ])("is read from %s", async (name, text) => {
    expect(await readRubrics({ rubrics: scratchFile(name, text) })).toEqual({ "lịch-sự": "It is kind, always." });
  });

  it.each([
    ["It is polite.", "there is no file"],
    ["polite=", "needs a text"],
    ["very polite=Kind.", "one word"],
    ["Faithfulness=Kind.", "already"],
    ["constructor=Kind.", "already"],
    ["question=Kind.", "already"],
    [["polite=Kind.", "polite=Warm."], "two texts"],
  ])("is refused as %j", async (given, message) => {
    await expect(readRubrics({ rubrics: given })).rejects.toThrow(message);
  });

  it("needs a judge, and its file is not written over", async () => {
    await expect(judged("", { rubrics, judge: undefined })).rejects.toThrow("polite needs a model");
    const file = join(scratchFolder(), "rubrics.jsonl");
    writeFileSync(file, '{ "name": "polite", "text": "Kind." }\n');
    await expect(judged("", { rubrics: file, out: file })).rejects.toThrow(file);
  });
});
