import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { resumeRun, type ScoreOptions, scorePairs, showRun } from "../src/index.js";
import { fairmark, fairmarkJson } from "./support/command.js";
import { jsonLines, outFile, readJsonLines, scratchFile } from "./support/files.js";
import { modelServer } from "./support/test-servers.js";

const PAIRS = [
  { question: "Where is the mill?", reference: "in Lyon", candidate: "In Lyon.", label: 1, note: "kept" },
  {
    question: "What turns it?",
    reference: ["the river", "water"],
    candidate: "wind?</think>water<think>wind?</think>",
    label: 1,
  },
  { question: "When was it built?", reference: "in 1820", candidate: "in 1920", label: 0 },
  { question: "Who owns it?", reference: "the town", candidate: "<think>the town, I", label: 0 },
];
const pairsFile = () => scratchFile("pairs.jsonl", jsonLines(PAIRS));
const rougeOf = async (pairs: ScoreOptions["pairs"], options?: Partial<ScoreOptions>) =>
  (await scorePairs({ pairs, metrics: ["rouge-l"], ...options })).rows.map((row) => row["rouge-l"]);

const verdictFor = (prompt: string) =>
  `Reason: compared.\nVerdict: ${prompt.includes("1920") ? "incorrect" : "correct"}`;

describe("fairmark score", () => {
  it("scores, writes the rows and stores the run", async () => {
    const out = outFile();
    const summary = await fairmarkJson(["score", pairsFile(), "--out", out]);
    expect(summary.counts).toEqual({ planned: 4, scored: 4, faults: 0 });
    expect(summary.metrics).toMatchObject({ "rouge-l": { value: 0.625, n: 4 }, "exact-match": { value: 0.5 } });
    expect(summary.outcomes).toEqual({ "empty answer": 1 });
    const scores = [1, 1, 0.5, 0].map((f1) => ({ "rouge-l": f1, f1, "exact-match": Math.floor(f1) }));
    expect(readJsonLines(out)).toEqual(PAIRS.map((row, index) => ({ ...row, ...scores[index] })));
    expect(await fairmarkJson(["show", summary.run])).toMatchObject(summary);
  });

  it("shows the judge none of the settings of the model under test, and says when they are one model", async () => {
    const server = await modelServer(({ prompt }) => verdictFor(prompt));
    const settings = ["--system-prompt", "Be a pirate.", "--temperature", "1.5", "--max-output-tokens", "2"];
    const args = ["score", pairsFile(), "--judge", server.model, "--model", "ollama:scripted", ...settings];
    const { status, stdout } = await fairmark(args);
    expect(status).toBe(0);
    expect(stdout).toMatch(/judged itself/);
    expect(stdout).toMatch(/judge\s+│ 0\.5000.*Agreement with labels.*judge\s+│ 1\.0000/s);
    expect(server.calls).toHaveLength(3);
    for (const { prompt, body } of server.calls) {
      expect(prompt).not.toMatch(/pirate|wind/);
      expect(body).toMatchObject({ temperature: 0, response_format: { type: "json_schema" } });
      expect(body.max_tokens ?? body.max_completion_tokens).not.toBe(2);
    }
  });

  it("counts an unreadable verdict as a fault, and asks for only that one on resume", async () => {
    let confused = true;
    const server = await modelServer(({ prompt }) =>
      confused && prompt.includes("Lyon") ? "8/10" : verdictFor(prompt),
    );
    const out = outFile();
    const ended = await fairmark(["score", pairsFile(), "--judge", server.model, "--out", out, "--json"]);
    const summary = JSON.parse(ended.stdout);
    expect([ended.status, summary.counts.faults]).toEqual([3, 1]);
    expect(summary.metrics).toMatchObject({ judge: { value: 1 / 3, n: 3 }, "rouge-l": { n: 4 } });
    expect(readJsonLines(out)[0]).not.toHaveProperty("judge");
    expect(readJsonLines(out)[0]?.fault).toMatch(/no readable verdict/);

    confused = false;
    const callsBefore = server.calls.length;
    expect((await fairmarkJson(["resume", summary.run])).metrics.judge).toMatchObject({ value: 0.5, n: 4 });
    expect(server.calls.length - callsBefore).toBe(1);
    expect(readJsonLines(out)[0]).toMatchObject({ judge: 1, "judge-reason": "compared." });
  });

  it("refuses to write over its input", async () => {
    const path = pairsFile();
    expect((await fairmark(["score", path, "--out", path])).status).toBe(2);
    expect(readFileSync(path, "utf8")).toBe(jsonLines(PAIRS));
  });
});

describe("the summary", () => {
  it("has a floor from other questions' references", async () => {
    const pairs = ["red", "red", "blue"].map((word) => ({ candidate: `it is ${word}`, reference: `it is ${word}` }));
    const { metrics } = await scorePairs({ pairs });
    expect(metrics["rouge-l"]).toMatchObject({ value: 1, floor: expect.closeTo(2 / 3, 10) });
    expect((await scorePairs({ pairs: pairs.slice(0, 2) })).metrics["rouge-l"]).not.toHaveProperty("floor");
  });

  it("gives the share in the other script, which costs no score and changes no text", async () => {
    const pairs = ["乌龙茶", "烏龍茶", "烏龍茶", "烏龍茶", "茶"].map((candidate) => ({
      candidate,
      reference: "烏龍茶",
    }));
    const { rows, counts, warnings } = await scorePairs({ pairs });
    expect(rows[0]).toMatchObject({ candidate: "乌龙茶", "rouge-l": 1, "exact-match": 1 });
    expect(counts).toMatchObject({ chinese: 4, otherScript: 1 });
    expect(warnings).toEqual([expect.stringMatching(/^25% in Simplified/)]);
  });

  it("does not hold an empty reference against the answer", async () => {
    const { metrics, counts } = await scorePairs({
      pairs: ["a mill", " "].map((reference) => ({ candidate: "a mill", reference })),
    });
    expect([metrics["rouge-l"]?.value, counts.excluded]).toEqual([1, 1]);
  });

  it("takes labels as people and spreadsheets write them", async () => {
    const labels = ["Yes", true, "1.00E+00", "正確", "NO", 0, "0,0", "sai", "", "n/a"];
    const pairs = labels.map((label, row) => ({ label, reference: "tin", candidate: row < 4 ? "tin" : "zinc" }));
    const { tables } = await scorePairs({ pairs });
    expect(tables?.["Agreement with labels"]?.["exact-match"]).toMatchObject({ rows: 8, kappa: { value: 1 } });
  });

  it("is not made surer by many answers to one question", async () => {
    const pairs = Array.from({ length: 60 }, (_, row) => ({ reference: "yes", candidate: row % 3 ? "yes" : "no" }));
    const asked = pairs.map((pair, row) => ({ ...pair, question: `Question ${row % 3}` }));
    const [apart, together] = [await scorePairs({ pairs }), await scorePairs({ pairs: asked })];
    expect(together.metrics.f1?.low).toBeLessThan((apart.metrics.f1?.low ?? 0) - 0.2);
  });

  it("can be finished with a judge that is a function", async () => {
    const { run, counts } = await scorePairs({ pairs: PAIRS, judge: async () => "Hmm." });
    expect(counts.faults).toBe(3);
    await expect(resumeRun(run)).rejects.toThrow(/Give it again/);
    await resumeRun(run, { judge: async () => "partial" });
    expect((await showRun(run)).metrics.judge?.value).toBe(1.5 / 4);
  });
});

describe("the pairs", () => {
  it.each([
    [{ Prediction: "red pump", Target: "red lid" }],
    [{ user_input: "Which?", response: "red pump", reference: "red lid" }],
    [{ question: "Which?", answer: "red pump", ground_truth: "red lid" }],
    [{ question: "Which?", answer: "red lid", response: "red pump" }],
    [{ input: "Which?", actual_output: "red pump", expected_output: "red lid" }],
    [{ 問題: "哪個？", 模型回答: "red pump", 參考答案: "red lid" }],
    [{ prediction: "red pump", answers: { text: ["blue", "red lid"], answer_start: [0, 9] } }],
    [{ prediction: "red pump", references: "['blue pump or lid', \"red lid\"]" }],
    [{ candidate: "red pump", reference_1: "blue", reference_2: "red lid", reference_3: "" }],
    [{ candidate: 1820, reference: "1820 or so", label: "history" }],
  ])("are read from %j", async (row) => {
    const [scored] = (await scorePairs({ pairs: [row], metrics: ["ROUGE_L"] })).rows;
    expect(scored).toEqual({ ...row, "rouge-l": 0.5 });
  });

  it("are read from a spreadsheet's CSV, by the names given", async () => {
    const path = scratchFile("pairs.csv", "Mill survey\r\n\r\nOurs;Theirs\r\nred pump;blue|red lid\r\n;lid\r\n");
    const options = { candidateColumn: "ours", referenceColumn: "theirs", referenceSeparator: "|" };
    expect(await rougeOf(path, options)).toEqual([0.5, 0]);
  });

  it.each<[Partial<ScoreOptions>, RegExp]>([
    [{ pairs: [{ question: "Why?", answer: "So." }] }, /no "candidate" column. It has: question, answer/],
    [{ pairs: [{ candidate: "So." }] }, /no "reference" column/],
    [{ pairs: [...PAIRS, { reference: "x" }] }, /pairs\[4\]: "candidate" is missing/],
    [{ pairs: [...PAIRS, { candidate: "x" }] }, /pairs\[4\]: "reference" is missing/],
    [{ pairs: [{ reference: "x", candidate: { text: "x" } }] }, /must be text/],
    [{ pairs: [{ reference: "", candidate: "x" }] }, /every "reference" is empty/],
    [{ pairs: [...PAIRS, { reference: "x", candidate: "x", label: 4 }] }, /pairs\[4\]: "label" is 4/],
    [{ labelColumn: "verdict" }, /no column "verdict"/],
    [{ metrics: ["bleu"] }, /must be one of rouge-1/],
    [{ metrics: ["judge"] }, /--judge/],
    [{ judge: "gpt-4o" }, /no known model prefix/],
  ])("are refused with the cause, case %#", async (options, message) => {
    await expect(scorePairs({ pairs: PAIRS, ...options })).rejects.toMatchObject({
      kind: "usage",
      message: expect.stringMatching(message),
    });
  });
});

it("a column of lists holds several references, unless the candidates are lists too", async () => {
  const rougeFor = (candidate: string) =>
    rougeOf(scratchFile("pairs.csv", `reference,candidate,fault\n"['noon', 'midday']","${candidate}",F-101\n`));
  expect([await rougeFor("midday"), await rougeFor("['noon', 'midday']")]).toEqual([[1], [1]]);
  const { rows } = await scorePairs({ pairs: [{ reference: "a", candidate: "a", fault: "F-101" }] });
  expect(rows[0]?.fault).toBe("F-101");
});
