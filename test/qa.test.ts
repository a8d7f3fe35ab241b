import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { packagePath } from "../src/files/places.js";
import {
  evaluateAnswers,
  evaluateCode,
  type QaOptions,
  rescoreRun,
  resumeRun,
  type Summary,
  scorePairs,
  showRun,
} from "../src/index.js";
import { fairmark, fairmarkJson } from "./support/command.js";
import { outFile, readJsonLines, scratchFile, scratchFolder } from "./support/files.js";
import {
  type Asked,
  FARE,
  FERRY,
  HOW_HOT,
  harbourDocs,
  judgeReply,
  LAMP,
  readerReply,
  setFile,
  TEA,
  WHEN,
} from "./support/harbour.js";
import { problemsFile, rowsFile } from "./support/problems.js";
import { modelServer } from "./support/test-servers.js";
import { tinyEncoder } from "./support/tiny-encoder.js";

const valuesOf = ({ metrics }: Summary) =>
  Object.fromEntries(Object.entries(metrics).map(([name, { value }]) => [name, value]));
const asFunction = (reply: (call: { prompt: string }) => string | undefined) => async (prompt: string) =>
  reply({ prompt }) ?? "";
const [judge, reader] = [asFunction(judgeReply), asFunction(readerReply)];
const evaluate = (set: string, options: Omit<QaOptions, "set">) =>
  evaluateAnswers({
    set,
    docs: options.model ? harbourDocs() : undefined,
    search: "keyword",
    metrics: ["rouge-l"],
    ...options,
  });

/** The prompts that a model is sent for a set. */
async function promptsFor(set: string, options: Omit<QaOptions, "set"> = {}): Promise<string[]> {
  const prompts: string[] = [];
  await evaluate(set, { model: async (prompt) => String(prompts.push(prompt)), ...options });
  return prompts;
}

describe("the built-in system", () => {
  it("gives every figure by default, by type and by document, with a row for each question", async () => {
    const server = await modelServer(readerReply);
    const out = outFile();
    const summary = await fairmarkJson([
      ...["qa", setFile(WHEN, HOW_HOT, FARE), "--docs", harbourDocs(), "--search", "keyword", "--out", out],
      ...["--model", server.model, "--bertscore-model", `hf:${tinyEncoder()}`, "--bertscore-layer", "1"],
    ]);
    const perfect = { "rouge-l": 1, judge: 1, faithfulness: 1, abstention: 1, "recall@1": 1, "recall@5": 1, mrr: 1 };
    const ranked = { "precision@5": expect.any(Number), "ndcg@10": 1 };
    expect(valuesOf(summary)).toEqual({ ...perfect, ...ranked, bertscore: expect.closeTo(1), "wrongly-refused": 0 });
    expect(summary.metrics["rouge-l"]).toMatchObject({ n: 2, floor: 0 });
    expect(summary.warnings).toEqual([expect.stringContaining("judged itself")]);
    expect(summary.tables).toMatchObject({
      "By type": { fact: { judge: { value: 1 } }, irrelevant: { abstention: { value: 1 } } },
      "By document": { "ferry.txt": { questions: 1 }, "tea.txt": { questions: 1 } },
    });
    const [first, , last] = readJsonLines(out);
    expect(first).toMatchObject({ response: "at noon", judge: 1, faithfulness: 1, "recall@1": 1, "rouge-l": 1 });
    expect([last?.abstention, last?.["rouge-l"]]).toEqual([1, undefined]);
    expect(summary.usage.calls).toBe(3 + 2 * 2);
  });

  it("shows the model nothing of the expected side, and searches without the options", async () => {
    const queries: string[] = [];
    const search = (query: string) => [queries.push(query)].slice(1);
    const choice = { question: "Which?", answer: ["1.north", "2.south", "2"] };
    const prompts = await promptsFor(setFile(WHEN, FARE, choice), { search });
    expect(prompts.join()).not.toMatch(/noon|crowns/);
    expect(prompts[0]?.replace(WHEN.question, FARE.question)).toBe(prompts[1]);
    expect(prompts[2]).toMatch(/^\D*1\. north\n2\. south$/);
    expect(queries).toContain("Which?");
  });

  it("instructs the model in the language and script of each question", async () => {
    const questions = [
      "渡輪幾點開船？",
      "渡轮几点开船？",
      "Phà rời bến lúc mấy giờ?",
      "When does 青溪鎮立圖書館總館 open?",
    ];
    const prompts = await promptsFor(setFile(...questions.map((question) => ({ question, answer: "x" }))));
    const signs = ["繁體中文", "简体中文", "tiếng Việt", "Answer briefly"];
    expect(prompts).toEqual(signs.map((sign) => expect.stringContaining(sign)));
  });

  it("keeps the prompt within --max-input-tokens and the model's context, and refuses a limit with no room", async () => {
    const docs = scratchFile("ferry.txt", `${FERRY} The ferry is red. `.repeat(200));
    const [limited = ""] = await promptsFor(setFile(WHEN), { docs, maxInputTokens: 150, systemPrompt: "Be kind." });
    expect([limited.length <= 450, limited.includes(FERRY), limited.startsWith("Be kind.")]).toEqual([
      true,
      true,
      true,
    ]);

    let words = 0;
    const countTokens = (text: string) => text.split(/\s+/).length;
    const generate = async ({ prompt }: { prompt: unknown }) => {
      words = countTokens(JSON.stringify(prompt));
      return { text: "x", finish: "stop" as const, inputTokens: 0, outputTokens: 0 };
    };
    await evaluate(setFile(WHEN), {
      docs,
      maxOutputTokens: 100,
      model: { name: "small", contextTokens: 600, countTokens, generate },
    });
    expect(words).toSatisfy((count: number) => count > 300 && count <= 500);
    await expect(promptsFor(setFile(WHEN), { maxInputTokens: 20 })).rejects.toThrow("Raise --max-input-tokens");
  });

  it("summarizes with no documents", async () => {
    const set = setFile({ question: `${FERRY} ${TEA}`, answer: "1", type: "summary" });
    expect(await promptsFor(set, { docs: undefined })).toEqual([expect.stringMatching(/^Summarize.*95 degrees\.$/s)]);
  });

  it("reports a stale question and leaves it out, and refuses documents that are missing or all other", async () => {
    const changed = {
      ...HOW_HOT,
      evidence: [{ source: "tea.txt", quote: "Oolong is brewed at 80 degrees." }],
      answer: "80",
    };
    const summary = await evaluate(setFile(WHEN, changed), { model: reader });
    expect(summary).toMatchObject({ metrics: { "rouge-l": { value: 1, n: 1 } }, counts: { stale: 1 } });
    expect(summary.warnings).toEqual([expect.stringMatching(/stale.*: 2/)]);
    await expect(evaluate(setFile(changed), { model: reader })).rejects.toThrow("no question's evidence");
    await expect(evaluate(setFile(WHEN), { model: reader, docs: scratchFolder() })).rejects.toMatchObject({
      kind: "usage",
    });
  });

  it("outlasts a provider's error, and resumes without asking again", async () => {
    let broken = true;
    const server = await modelServer((call) =>
      broken && call.prompt.endsWith(WHEN.question) ? { status: 400 } : readerReply(call),
    );
    const first = await evaluate(setFile(WHEN, HOW_HOT), { model: server.model, cache: false, metrics: ["judge"] });
    expect(first).toMatchObject({ counts: { scored: 1, faults: 1 }, metrics: { judge: { value: 1, n: 1 } } });
    broken = false;
    const before = server.calls.length;
    expect((await resumeRun(first.run)).metrics.judge).toMatchObject({ value: 1, n: 2 });
    expect(server.calls.length - before).toBe(2);
  });

  it("sends none of the waiting calls once a quota is spent", async () => {
    const server = await modelServer(() => ({ status: 402 }));
    const summary = await evaluate(setFile(...Array(20).fill(WHEN)), { model: server.model, concurrency: 2 });
    expect([server.calls.length, summary.shortfall]).toEqual([2, expect.stringContaining("quota")]);
  });

  it("sends none of a later diagnosis's waiting calls once a quota is spent", async () => {
    let isSpent = false;
    const server = await modelServer(() => (isSpent ? { status: 402 } : "at noon"));
    const set = setFile(...Array.from({ length: 20 }, (_, at) => ({ ...WHEN, question: `${WHEN.question} (${at})` })));
    const { run } = await evaluate(set, { model: server.model, concurrency: 2, metrics: ["f1"] });
    isSpent = true;
    const summary = await rescoreRun(run, { diagnose: true });
    expect([server.calls.length, summary.shortfall]).toEqual([20 + 2, expect.stringContaining("quota")]);
  });

  it("holds a model that is also the judge to one --concurrency", async () => {
    let [inFlight, most] = [0, 0];
    async function model(prompt: string) {
      most = Math.max(most, ++inFlight);
      await sleep(5);
      inFlight--;
      return reader(prompt);
    }
    await evaluate(setFile(...Array(10).fill(WHEN)), { model, metrics: ["judge"], concurrency: 2 });
    expect(most).toBe(2);
  });

  it("finds all the evidence of the shipped Traditional Chinese set", async () => {
    const example = (name: string) => packagePath("assets", "examples", "zh-Hant", name);
    const summary = await fairmarkJson([
      "qa",
      example("questions.json"),
      "--docs",
      example("docs"),
      "--retrieval-only",
      "--search",
      "keyword",
    ]);
    expect([summary.counts.stale, summary.metrics["recall@1"]?.value]).toEqual([0, 1]);
  });
});

describe("scores", () => {
  const choice = (key: string, type = "fact"): Asked => ({
    question: `Pier ${key}?`,
    answer: ["1.north", "2.south", "3.east", "4.The documents don't say.", key],
    type,
  });

  it.each(["I cannot answer.", '{"ans":[1,2,3,4]}', "12", "<think>1</think>"])(
    "never takes %j for option 1",
    async (reply) => {
      const { metrics } = await evaluateAnswers({ set: setFile(choice("1")), system: () => reply });
      expect(metrics.accuracy).toMatchObject({ value: 0, floor: 0.25 });
    },
  );

  it("counts the declining option as an abstention, and as a wrong refusal", async () => {
    const summary = await evaluateAnswers({
      set: setFile(choice("1"), choice("4", "irrelevant")),
      system: () => "**D**",
    });
    expect(valuesOf(summary)).toEqual({ accuracy: 0.5, abstention: 1, "wrongly-refused": 1 });
  });

  it("gives no credit for matching the invented answer of an unanswerable question", async () => {
    const invented = { question: "Fare?", answer: ["1.ten", "2.six", "1"], type: "irrelevant" };
    const summary = await evaluate(setFile(FARE, invented), {
      system: (_, { options }) => (options ? "1" : "Ten crowns"),
    });
    expect(valuesOf(summary)).toEqual({ abstention: 0 });
  });

  it("has the judge find the refusals that code does not know", async () => {
    const options = { system: () => "Beats me." };
    const unjudged = await evaluate(setFile(WHEN, FARE), options);
    expect(unjudged.withoutFigure).toEqual({ abstention: 1, "wrongly-refused": 1 });
    expect(unjudged.warnings.join()).toContain("abstention is not given");
    expect(valuesOf(await evaluate(setFile(WHEN, FARE), { ...options, judge }))).toMatchObject({
      abstention: 1,
      "wrongly-refused": 1,
    });
  });

  it.each([
    [1, 0.275],
    [2, undefined],
  ])("with no judge and %i of 40 replies undecided, gives wrongly-refused as %s", async (undecided, value) => {
    const set = setFile(...Array.from({ length: 40 }, (_, at) => ({ question: `Pier ${at}?`, answer: "north" })));
    const replyTo = (at: number) => (at < undecided ? "Beats me." : at < 30 ? "north" : "I don't know.");
    const summary = await evaluate(set, { system: (question) => replyTo(Number(question.slice(5, -1))) });
    expect(summary.metrics["wrongly-refused"]?.value).toBe(value);
  });

  it("has the judge read a choice that is not plain, and never tells it the key", async () => {
    const prompts: string[] = [];
    const system = (question: string) => (question.startsWith("Pier 1") ? "1" : "North was closed, leaving south.");
    const options = { system, judge: async (prompt: string) => `Verdict: option ${prompts.push(prompt) && 2}` };
    const unjudged = await evaluateAnswers({ set: setFile(choice("1"), choice("2")), system });
    expect(unjudged.metrics.accuracy).toMatchObject({ n: 1, missing: 1 });
    const judged = await evaluateAnswers({ set: setFile(choice("1"), choice("2")), ...options });
    expect(judged.metrics.accuracy).toMatchObject({ value: 1, n: 2, missing: 0 });
    const rekeyed = await evaluateAnswers({ set: setFile({ ...choice("3"), question: "Pier 2?" }), ...options });
    expect(rekeyed.metrics.accuracy?.value).toBe(0);
    expect(prompts).toEqual([prompts[0], prompts[0]]);
  });

  it("measures faithfulness and recall on a system's own passages, and gives no figure without them", async () => {
    const system = (question: string) => ({
      answer: "at noon",
      passages: question === WHEN.question ? [LAMP, "The  fer-\nry leaves at noon"] : [LAMP],
    });
    const options = { judge, metrics: ["faithfulness"] };
    expect(valuesOf(await evaluate(setFile(WHEN, HOW_HOT), { ...options, system }))).toMatchObject({
      faithfulness: 0.5,
      "recall@1": 0,
      "recall@5": 0.5,
      mrr: 0.25,
    });
    const bare = await evaluate(setFile(WHEN), { ...options, system: () => "<think>Or dawn?</think>at noon" });
    expect(valuesOf(bare)).toEqual({ judge: 1, "wrongly-refused": 0 });
  });

  it("makes a fault of an unreadable judge, and keeps the other scores", async () => {
    const summary = await evaluate(setFile(WHEN, FARE), { system: () => "at noon", judge: async () => "8/10" });
    expect([summary.counts.faults, valuesOf(summary)]).toEqual([2, { "rouge-l": 1 }]);
  });

  it("tells the language of short references by their questions, and names documents without their folder", async () => {
    const rows = ["35 minutes", "1.7 litres", "76 centimetres"].map((answer, index) => ({
      question: `How much does the table show in row ${index}?`,
      answer,
      evidence: [{ source: `/srv/docs/${index}.md`, quote: answer }],
    }));
    const options = { bertscoreModel: `hf:${tinyEncoder()}`, bertscoreLayer: 1, system: () => "at noon" };
    const { notes, tables } = await evaluate(setFile(...rows), options);
    expect(notes).toContainEqual(expect.stringContaining("language en"));
    expect(Object.keys(tables?.["By document"] ?? {})).toEqual(["0.md", "1.md", "2.md"]);
  });

  it("says that the judge was left out", async () => {
    const options = { metrics: undefined, bertscoreModel: `hf:${tinyEncoder()}`, bertscoreLayer: 1 };
    const { notes } = await evaluate(setFile(WHEN), { ...options, system: () => "at noon" });
    expect(notes).toContainEqual(expect.stringContaining("The judge was left out"));
  });
});

describe("--diagnose", () => {
  const fuel = (question: string): Asked => ({
    question,
    answer: "whale oil",
    evidence: [{ source: "lamp.txt", quote: LAMP }],
  });
  const set = () =>
    setFile(
      WHEN,
      HOW_HOT,
      fuel("How do we feed our lighthouse?"),
      fuel("How do we light it?"),
      fuel("What does the beacon burn?"),
      FARE,
    );
  async function model(prompt: string) {
    if (prompt.endsWith(HOW_HOT.question)) return "95 degrees";
    if (prompt.endsWith("burn?")) return "coal";
    return /(lighthouse|it)\?$/.test(prompt) && prompt.includes(LAMP) ? "whale oil" : reader(prompt);
  }

  it.each([undefined, judge])("sorts each question, and says what to mend first", async (judging) => {
    const out = outFile();
    const summary = await evaluate(set(), { model, judge: judging, diagnose: true, out });
    expect(readJsonLines(out).map(({ diagnosis }) => diagnosis)).toEqual([
      ...[
        "right thanks to the documents",
        "knew it anyway",
        "retrieval missed it",
        "retrieval missed it",
        "misread it",
      ],
      undefined,
    ]);
    expect(summary.notes[0]).toMatch(/^Mend retrieval first/);
    // With no model given again, this shows that nothing is asked.
    expect((await rescoreRun(summary.run, { judge })).tables?.Diagnosis).toEqual(summary.tables?.Diagnosis);
  });

  it("tells a needless refusal from a misreading, and an invented claim from a right answer", async () => {
    async function careless(prompt: string) {
      if (prompt.endsWith(WHEN.question) && prompt.includes(FERRY)) return "at noon, from pier 9";
      // It knows this one, which retrieval misses.
      return prompt.endsWith("lighthouse?") ? "whale oil" : "The documents don't say.";
    }
    const out = outFile();
    const { notes, tables } = await evaluate(set(), { model: careless, judge, diagnose: true, out });
    expect(readJsonLines(out).map(({ diagnosis }) => diagnosis)).toEqual([
      ...["invented a claim", "refused needlessly", "knew it anyway", "refused needlessly", "refused needlessly"],
      undefined,
    ]);
    expect(tables?.Diagnosis).toMatchObject({ "refused needlessly": { questions: 3 }, "misread it": { questions: 0 } });
    expect(notes.join("\n")).toMatch(/^Mend the refusals first: .* 3 questions.*\nThen the invented claims/);
  });
});

describe("rescore", () => {
  it("applies another judge, metric and corrected set to the stored answers, as a new run", async () => {
    let asked = 0;
    const system = () => (++asked > 0 ? "at dawn" : "");
    const first = await evaluate(setFile(WHEN, HOW_HOT), { system });
    const server = await modelServer(readerReply);
    const corrected = setFile(FARE, { ...WHEN, answer: "at dawn" });
    const ended = await fairmark([
      "rescore",
      first.run,
      "--set",
      corrected,
      "--judge",
      server.model,
      "--metrics",
      "f1",
      "--json",
    ]);
    const second: Summary = JSON.parse(ended.stdout);
    expect([ended.status, second.counts.faults, asked]).toEqual([3, 1, 2]);
    expect(valuesOf(second)).toEqual({ f1: 1, judge: 1, "wrongly-refused": 0 });
    expect((await showRun(first.run)).metrics).toEqual(first.metrics);
    expect([(await resumeRun(second.run, { system })).counts.scored, asked]).toEqual([2, 3]);
  });

  it("finds a corrected set's evidence in the run's documents", async () => {
    const { run } = await evaluate(setFile({ ...WHEN, evidence: HOW_HOT.evidence }), { model: reader });
    const recalls = [await showRun(run), await rescoreRun(run, { set: setFile(WHEN) })].map(
      (summary) => valuesOf(summary)["recall@1"],
    );
    expect(recalls).toEqual([0, 1]);
  });

  it("scores pairs again, and refuses an option of another kind of run", async () => {
    const { run } = await scorePairs({ pairs: [{ candidate: "at noon today", reference: "at noon" }] });
    expect(valuesOf(await rescoreRun(run, { metrics: ["exact-match"], judge }))).toEqual({
      "exact-match": 0,
      judge: 1,
    });
    await expect(rescoreRun(run, { timeoutSeconds: 5 })).rejects.toThrow("--timeout does not apply");
  });

  it("tests stored programs again under another time limit", async () => {
    const slow = "    import time\n    while time.process_time() < 0.6: pass\n    return x + 1\n";
    const samples = rowsFile([{ task_id: "add/1", completion: slow }]);
    const first = await evaluateCode({ benchmark: problemsFile(1), samples, timeoutSeconds: 0.2 });
    const second = await fairmarkJson(["rescore", first.run, "--timeout", "5"]);
    expect([valuesOf(first), valuesOf(second)]).toEqual([{ "pass@1": 0 }, { "pass@1": 1 }]);
  });
});

describe("--answers", () => {
  const answersOf = async (set: string, answers: string) => {
    const out = outFile();
    const summary = await evaluate(set, { answers, out });
    return { summary, out, responses: readJsonLines(out).map(({ response }) => response) };
  };

  it("matches rows in any order, spacing and Unicode form, and reads its own rows back", async () => {
    const set = setFile({ ...WHEN, question: "Phà rời bến lúc mấy giờ?\n\n" }, HOW_HOT);
    const csv = [
      "Answer;Question;Response;Passages",
      `x;how hot is  oolong brewed;95 degrees;"['${LAMP}', '${TEA}']"`,
      `x;${"Phà rời bến lúc mấy giờ？".normalize("NFD")};at noon;${FERRY}`,
      "x;Who asked?;nobody;",
    ];
    const { summary, out } = await answersOf(set, scratchFile("answers.csv", csv.join("\r\n")));
    expect(valuesOf(summary)).toMatchObject({ "rouge-l": 1, mrr: 0.75 });
    expect(summary.warnings).toEqual([expect.stringContaining("No question matches 1 row")]);
    expect((await answersOf(set, out)).summary.metrics).toEqual(summary.metrics);
  });

  it("gives repeated questions their rows in order, and refuses rival answers to one", async () => {
    const answers = rowsFile(["a", "b"].map((response) => ({ question: WHEN.question, response })));
    expect((await answersOf(setFile(WHEN, WHEN), answers)).responses).toEqual(["a", "b"]);
    await expect(answersOf(setFile(WHEN), answers)).rejects.toThrow(/line 1 and .*line 2 give different answers/);
  });

  it("makes a fault of a missing row, which resume takes up", async () => {
    const answers = scratchFile("answers.csv", `question,response\n${WHEN.question},at noon\n`);
    const { summary } = await answersOf(setFile(WHEN, HOW_HOT), answers);
    expect(summary).toMatchObject({ counts: { faults: 1 }, metrics: { "rouge-l": { value: 1, n: 1 } } });
    writeFileSync(answers, `question,response\n${HOW_HOT.question},95 degrees\n`);
    expect((await resumeRun(summary.run)).metrics["rouge-l"]).toMatchObject({ value: 1, n: 2 });
    await expect(answersOf(setFile(FARE), answers)).rejects.toThrow("answers none of the questions");
  });
});
