import { copyFileSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { DomUtils, parseDocument } from "htmlparser2";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { itemAt } from "../src/core/collections.js";
import type { Message } from "../src/core/model.js";
import { packagePath } from "../src/files/places.js";
import { evaluateAnswers, evaluateCode, evaluateRetrieval, scorePairs, showRun, writeQuestions } from "../src/index.js";
import { paintOutcomes } from "../src/report/html/outcomes.js";
import { type Explorer, PLAIN_DATA } from "../src/report/html/view.js";
import { renderReport, type WrittenReport, writeReport } from "../src/runs/report.js";
import { fairmark, fairmarkJson } from "./support/command.js";
import { scratchFile, scratchFolder } from "./support/files.js";
import { type Asked, FERRY, HOW_HOT, harbourDocs, setFile, WHEN } from "./support/harbour.js";
import { problemsFile, rightBody, rowsFile } from "./support/problems.js";
import { carefulReply, writeManuals } from "./support/question-writer.js";
import { codeRun, HOSTILE, HOSTILE_AS_SHOWN, qaRun, runFullOf } from "./support/report-runs.js";

/** A report as it is with scripts off, and the data that its script gets. */
async function reportOn(...runs: string[]) {
  const html = await renderReport(runs);
  const tree = parseDocument(html);
  const byId = (id: string) => DomUtils.getElementById(id, tree.children);
  const textOf = (id: string) => DomUtils.textContent(byId(id) ?? []);
  const json =
    byId("data")?.attribs.type === PLAIN_DATA
      ? textOf("data")
      : gunzipSync(Buffer.from(textOf("data"), "base64")).toString();
  const explorer: Explorer = JSON.parse(json);
  const blocksAt = (places: readonly number[]): Explorer["blocks"] =>
    places.map((place) => itemAt(explorer.blocks, place)).flatMap((block) => [block, ...blocksAt(block.parts ?? [])]);
  /** The first block of each label, with its marks in brackets. */
  function shown(index: number, sample = 0, run = 0): Record<string, string> {
    const { blocks, samples } = itemAt(itemAt(explorer.runs, run).cases, index);
    const all = blocksAt([...blocks, ...itemAt(samples, sample).blocks]).reverse();
    const marked = (pieces: string[]) => pieces.map((piece, at) => (at % 2 ? `[${piece}]` : piece)).join("");
    return Object.fromEntries(all.map(({ label, pieces }) => [label, marked(pieces)]));
  }
  const outcomes = (run = 0) =>
    itemAt(explorer.runs, run).cases.flatMap(({ samples }) => samples.map(({ outcome }) => outcome));
  return { html, json, tree, explorer, shown, outcomes, result: textOf("result"), pictures: textOf("pictures") };
}

const answering = async (set: string, system: (question: string) => string) =>
  (await evaluateAnswers({ set, system, metrics: ["rouge-l"] })).run;

const percent = (share = Number.NaN) => `${(100 * share).toFixed(1)}%`;

describe("a code run", () => {
  it("opens on the summary's figure, and draws pass@k up to n though only k = 1 was asked for", async () => {
    const run = await codeRun([3, 1, 0, 0], 3);
    const { result, pictures, shown } = await reportOn(run);
    const { low, high } = (await showRun(run)).metrics["pass@1"] ?? {};
    expect(result).toContain(`pass@133.3%95% interval ${percent(low)} to ${percent(high)}`);
    expect(pictures).toMatch(/k = 2: 41\.7%.*k = 3: 50\.0%/);
    expect(pictures).toMatch(/passed\s+4 33\.3%wrong answer\s+8 66\.7%/);
    expect(shown(1, 2)).toMatchObject({
      Prompt: 'def add(x):\n    """Add 2."""\n',
      Code: "    return 0  # miss 2\n",
      "Failing test": "assert [candidate(1)] == [\n    3\n]",
    });
  });

  it("shows a fault as a fault, and keeps the prompt and the reply of the rest", async () => {
    async function model(prompt: string) {
      if (prompt.includes("Add 2")) throw new Error("The server is down.");
      return `Here it is:\n\`\`\`python\ndef add(x):\n${rightBody(prompt)}\`\`\``;
    }
    const { run } = await evaluateCode({ benchmark: problemsFile(2), model });
    const { result, pictures, shown, outcomes, explorer } = await reportOn(run);
    expect(pictures).toMatch(/passed\s+1 100\.0%fault\s+1 no score/);
    expect(result).toMatch(/Scored 1 of 2, 1 fault.*Incomplete\..*The server is down.*pass@1100\.0%/);
    expect(outcomes()).toEqual(["passed", "fault"]);
    expect(explorer.runs[0]?.cases.map(({ scores }) => scores)).toEqual([{ "pass@1": 1 }, {}]);
    expect(shown(0).Reply).toContain("Here it is:");
    expect(explorer.blocks.some(({ pieces }) => pieces[0]?.startsWith("Complete this Python function"))).toBe(true);
    expect(shown(1).Fault).toContain("The server is down.");
  });

  it("gives no figure for a run that was stopped at once", async () => {
    const stop = new AbortController();
    async function model(): Promise<string> {
      stop.abort();
      throw stop.signal.reason;
    }
    const { run } = await evaluateCode({ benchmark: problemsFile(2), model, signal: stop.signal, concurrency: 1 });
    const { result, outcomes } = await reportOn(run);
    expect(result).toContain("There are no figures");
    expect(result).not.toContain("%");
    expect(outcomes()).toEqual(["not run", "not run"]);
    expect((await reportOn(run, await codeRun([1, 1], 1))).result).toContain("no figure");
  });
});

describe("several runs", () => {
  const passing = (count: number) => Array.from({ length: 12 }, (_, task) => Number(task < count));

  it("gives two a verdict, three a ranking, and keeps unlike runs apart", async () => {
    await Promise.all([
      codeRun(passing(1), 1, "weak"),
      codeRun(passing(12), 1, "strong"),
      codeRun(passing(11), 1, "close"),
    ]);
    const pair = await reportOn("weak", "strong");
    expect(pair.result).toMatch(/B strong is better than A weak.*\+91\.7 points.*11 better, 0 worse/);
    expect((await reportOn("strong", "weak")).result).toContain("B weak is worse than A strong");
    expect((await reportOn("strong", "close")).result).toContain("is not clearly different");

    const all = await reportOn("weak", "close", await qaRun(), "strong");
    expect(all.result).toMatch(/D strong leads on pass@1.*1 D strong.*2 B close.*unclear.*3 A weak.*worse/);
    expect(all.result).toContain("A and C cannot be compared: one is a code run, and the other a qa run.");
    expect(all.explorer.runs.map(({ group }) => group)).toEqual([0, 0, 1, 0]);
  });

  it("brings runs on two parts of a set together by a run on the whole, and says why others stand apart", async () => {
    const on = (...rows: Asked[]) => answering(setFile(...rows), () => "at noon");
    const [first, second, whole] = [await on(WHEN), await on(HOW_HOT), await on(WHEN, HOW_HOT)];
    const { explorer, result } = await reportOn(first, second, whole);
    expect(explorer.runs.map(({ group, cases }) => [group, ...cases.map(({ key }) => key)])).toEqual([
      [0, 0],
      [0, 1],
      [0, 0, 1],
    ]);
    expect(result).not.toContain("shown apart");
    expect((await reportOn(first, second)).result).toContain("A and B have no cases in common.");
  });

  it("says of runs with other references that they have, and leaves such a case out of the rest", async () => {
    const on = (...rows: Asked[]) => answering(setFile(...rows), () => "at noon");
    const corrected = { ...WHEN, answer: "at dawn" };
    expect((await reportOn(await on(WHEN), await on(corrected))).result).toContain("against other tests or references");
    const { explorer, result } = await reportOn(await on(WHEN, HOW_HOT), await on(corrected, HOW_HOT));
    expect(result).toContain("paired over 1 question");
    expect(explorer.runs[1]?.markedOtherwise[0]?.["rouge-l"]).toEqual([0]);
  });

  it("holds an incomplete run to the cases that it scored, and says once that it is incomplete", async () => {
    const set = setFile(...Array.from({ length: 30 }, (_, at) => ({ question: `${at}?`, answer: "yes" })));
    const upTo = (last: number) => (question: string) => (Number.parseInt(question, 10) < last ? "yes" : "no");
    const whole = await answering(set, upTo(15));
    // On its own 15 questions it has 0.53, to the whole run's 0.50.
    const partial = await answering(set, (question) => {
      if (upTo(15)(question) === "no") throw new Error("Down.");
      return upTo(8)(question);
    });
    const { result } = await reportOn(await codeRun([1], 1), whole, partial);
    expect(result).toMatch(/C .* cannot be judged against B .*paired over 15 questions, 15 missing.*C is worse than B/);
    expect(result).not.toContain("Ranking");
    expect(result.match(/fairmark resume/g)).toHaveLength(1);

    const ranked = (await reportOn(partial, whole, await answering(set, upTo(2)))).result;
    expect(ranked).toMatch(/B .* leads on rouge-l.*1 B .*2 A .*15 questions, 15 missing.*0\.533 to its 1\.000/);
    expect(ranked.match(/fairmark resume/g)).toHaveLength(1);
    const ahead = (await reportOn(await answering(set, upTo(2)), await answering(set, upTo(3)), partial)).result;
    expect(ahead).toMatch(/B .* leads on rouge-l among the runs that scored the most questions.*ahead of it on the 15/);
  });

  it("joins every document of two runs, the largest drop first", async () => {
    const rows = Array.from({ length: 55 }, (_, at) => ({
      question: `Row ${at}?`,
      answer: "one two",
      evidence: [{ source: `/srv/${at < 2 ? "old" : "new"}/${at}.md`, quote: "one two" }],
    }));
    const set = setFile(...rows);
    // The document that falls furthest is the strongest of the first run.
    const before = await answering(set, (question) => (question === "Row 54?" ? "one two" : "one"));
    const after = await answering(setFile(...rows.slice(2)), (question) => (question === "Row 54?" ? "none" : "one"));
    const { tree } = await reportOn(before, after);
    const names = DomUtils.getElementsByTagName("tr", tree.children)
      .map((row) => DomUtils.textContent(row))
      .filter((row) => row.includes(".md"));
    expect(names).toHaveLength(55);
    expect(names[0]).toMatch(/^new\/54\.md.*A1\.000.*B0\.000/);
  });

  it("pairs questions by what they ask, not by their numbers", async () => {
    const runs = [await qaRun({ set: setFile(WHEN, HOW_HOT) }), await qaRun({ set: setFile(HOW_HOT, WHEN) })];
    const { explorer } = await reportOn(...runs);
    expect(explorer.runs.map(({ cases }) => cases.map(({ key }) => key))).toEqual([
      [0, 1],
      [1, 0],
    ]);
    expect(explorer.runs[0]?.lowerIsBetter).toEqual(["wrongly-refused"]);
  });
});

describe("answers", () => {
  it("stand with the reference, the judge's reason, the diagnosis and the marked evidence", async () => {
    const { shown, pictures, outcomes } = await reportOn(await qaRun());
    expect(shown(0)).toMatchObject({
      Question: WHEN.question,
      "Reference answer": "at noon",
      Answer: "at noon",
      "Judge's reason": "I compared them.",
      Evidence: "The ferry leaves [at noon].",
      "Passage 1": `[${FERRY}]`,
      "With no documents": "The documents don't say.",
    });
    expect(outcomes()).toEqual(["judged correct", "judged correct", "rightly declined"]);
    for (const heading of [
      "The spread of rouge-l",
      "floor 0.000",
      "By type",
      "By document",
      "Diagnosis",
      "Tokens and time",
    ]) {
      expect(pictures).toContain(heading);
    }
  });

  it("open on what to mend, where they were diagnosed", async () => {
    const { result, pictures } = await reportOn(await qaRun({ model: async () => "The documents don't say." }));
    expect(result).toMatch(/Mend the refusals first.*See the 2 questions1 When does the ferry leave\?.*rouge-l/);
    expect(pictures).not.toContain("Mend");
  });

  it("keep their other scores where one scorer faulted", async () => {
    const run = await qaRun({ set: setFile(WHEN), judge: async () => "8/10", diagnose: false });
    const { explorer, outcomes, result } = await reportOn(run);
    expect(result).toMatch(/rouge-l1\.000.*?1 question(?!,).*judge–no figure, 1 missing/);
    expect(outcomes()).toEqual(["partly scored"]);
    expect(explorer.runs[0]?.cases[0]?.scores["rouge-l"]).toBe(1);
  });

  it("name documents by as much of their paths as tells them apart", async () => {
    const sources = ["/srv/kettle/v1/manual.md", "/srv/lamp/v1/manual.md", "/srv/lamp/v2/manual.md"];
    const set = setFile(...sources.map((source) => ({ ...WHEN, evidence: [{ source, quote: FERRY }] })));
    const { shortPaths } = (await reportOn(set)).explorer;
    expect(Object.values(shortPaths).sort()).toEqual([
      "…/kettle/v1/manual.md",
      "…/lamp/v1/manual.md",
      "…/v2/manual.md",
    ]);
  });

  it("of the user's own system have the evidence marked in spite of other spacing", async () => {
    const system = () => ({
      answer: "noon",
      passages: ["No ferry here.", "Note: the  ferry\nleaves at noon! Be early."],
    });
    const { run } = await evaluateAnswers({ set: setFile(WHEN), system, metrics: ["rouge-l"] });
    expect((await reportOn(run)).shown(0)).toMatchObject({
      "Passage 1": "No ferry here.",
      "Passage 2": "Note: [the  ferry\nleaves at noon]! Be early.",
    });
  });

  it("to a single choice show the right option, and a stale question is no failure", async () => {
    const gone = { source: "tea.txt", quote: "Oolong is served cold." };
    const set = scratchFile(
      "set.json",
      JSON.stringify({
        question_style: "single_choice",
        question: [WHEN.question, HOW_HOT.question],
        answer: [
          ["1.at dawn", "2.at noon", "2"],
          ["1.cold", "2.hot", "1"],
        ],
        evidence: [WHEN.evidence, [gone]],
      }),
    );
    const { shown, outcomes, result } = await reportOn(
      await qaRun({ set, model: async () => "2", judge: undefined, metrics: undefined }),
    );
    expect(shown(0).Options).toBe("1. at dawn\n[2. at noon]\n");
    expect(outcomes()).toEqual(["right choice", "stale"]);
    expect(result).toMatch(/stale.*accuracy100\.0%.*floor 50\.0%/);
  });

  it("are absent from a run of retrieval, whose evidence is marked past the stored opening", async () => {
    const opening = "The harbour was dug by hand over many long years, and it is the pride of the whole town still. ";
    const docs = scratchFile("ferry.txt", `${opening}${FERRY} Nobody is late.`);
    const { run } = await evaluateRetrieval({ set: setFile(WHEN), docs, search: "keyword" });
    const blocks = (await reportOn(run)).shown(0);
    expect(blocks["Rank 1"]).toBe(`${opening.slice(0, 80).trimEnd()} … [${FERRY}] …`);
    expect(blocks.Answer).toBeUndefined();
  });

  it("from a file of pairs are shown too", async () => {
    const file = rowsFile([
      { candidate: "一隻黑貓", reference: "一隻白貓" },
      { candidate: "x", reference: "" },
    ]);
    await scorePairs({ pairs: file, metrics: ["rouge-l"] });
    const { shown, outcomes, explorer } = await reportOn("latest");
    expect(shown(0)).toMatchObject({ "Reference answer": "一隻白貓", Answer: "一隻黑貓" });
    expect(outcomes()).toEqual(["scored", "left out"]);
    expect(explorer.runs[0]?.language).toBe("zh-Hant");
  });
});

describe("questions", () => {
  it("of a file stand beside their evidence, and those without any are named", async () => {
    const { result, shown, outcomes } = await reportOn(setFile(WHEN, { question: "Who?", answer: "Ann" }));
    expect(result).toMatch(/a set of 2 questions.*no evidence for 1 question: 2/);
    expect(shown(0)).toMatchObject({ Question: WHEN.question, Evidence: "The ferry leaves [at noon]." });
    expect(outcomes()).toEqual(["with evidence", "no evidence"]);
  });

  it("of a corrected copy are held against the set's own", async () => {
    const who = { question: "Who?", answer: "Ann" };
    const sets = [setFile(WHEN, HOW_HOT, who), setFile({ ...HOW_HOT, answer: "96 degrees" }, WHEN)];
    const { result, explorer } = await reportOn(...sets);
    expect(result).toContain("1 changed0 added1 removed1 same");
    expect(result).not.toContain("shown apart");
    expect(new Set(explorer.runs.map(({ label }) => label)).size).toBe(2);
  });

  it("of a run come with the rejected candidates", async () => {
    let calls = 0;
    const generate = async ({ prompt }: { prompt: string | Message[] }) => ({
      text: calls++ === 0 ? "???" : carefulReply(prompt as Message[]),
      ...({ finish: "stop", inputTokens: 1, outputTokens: 1 } as const),
    });
    const docs = writeManuals(scratchFolder(), 3);
    const out = join(scratchFolder(), "set.json");
    const { summary, questions } = await writeQuestions({ docs, n: 2, out, model: { name: "scripted", generate } });
    const { outcomes, shown, explorer } = await reportOn(summary.run);
    expect(outcomes().filter((outcome) => outcome === "accepted")).toHaveLength(2);
    expect(outcomes().filter((outcome) => outcome.startsWith("rejected: "))).toHaveLength(1);
    expect(shown(outcomes().indexOf("accepted")).Question).toBe(questions[0]?.question);
    expect(explorer.runs[0]?.cases.map(({ id }) => id)).toEqual(["fact-1", ...questions.map(({ id }) => id)]);
  });

  it("that were spare count neither way, so that one share is accepted", async () => {
    let calls = 0;
    const generate = async ({ prompt }: { prompt: string | Message[] }) => ({
      text: calls++ < 5 ? "NONE" : carefulReply(prompt as Message[]),
      ...({ finish: "stop", inputTokens: 1, outputTokens: 1 } as const),
    });
    const [docs, out] = [writeManuals(scratchFolder(), 16), join(scratchFolder(), "set.json")];
    const { summary } = await writeQuestions({ docs, n: 5, out, model: { name: "scripted", generate } });
    expect(summary.outcomes.spare).toBeGreaterThan(0);
    const { result, pictures } = await reportOn(summary.run);
    expect(result).toContain("accepted50.0%");
    expect(pictures).toMatch(/accepted\s+5 50\.0%/);
  });
});

describe("an outcome's colour", () => {
  const paintOf = (name: string, others: string[]) =>
    paintOutcomes([...others, name]).find((outcome) => outcome.name === name)?.paint;

  it("is the same whatever else the report has", () => {
    expect(paintOf("timeout", ["wrong answer", "exception"])).toBe(paintOf("timeout", []));
    expect(paintOf("my label", ["passed", "fault"])).toBe(paintOf("my label", []));
  });

  it("is its own, also among labels that are not the product's", () => {
    const names = ["a", "b", "c", "scored", "timeout", "rejected: off topic", "rejected: duplicate"];
    expect(new Set(paintOutcomes(names).map(({ paint }) => paint)).size).toBe(names.length);
  });
});

describe("the file", () => {
  it("keeps hostile text as text, in a task of the user's own", async () => {
    const { tree, result, shown, outcomes } = await reportOn(await runFullOf(HOSTILE));
    const tags = (name: string) => DomUtils.getElementsByTagName(name, tree.children).length;
    expect([tags("script"), tags("style"), tags("img")]).toEqual([2, 1, 0]);
    expect(result).toContain(HOSTILE_AS_SHOWN);
    expect(shown(0)).toMatchObject({ Input: HOSTILE_AS_SHOWN, Output: HOSTILE_AS_SHOWN });
    expect(shown(0).Expected).toContain("__proto__: </script>");
    expect(outcomes()).toEqual([HOSTILE_AS_SHOWN, "fault"]);
  });

  it("names no home folder and holds no key, also where it is packed", async () => {
    vi.stubEnv("SOME_API_KEY", "key-0123456789abcdef");
    onTestFinished(() => void vi.unstubAllEnvs());
    const secrets = [
      join(homedir(), "notes"),
      "/home/someone/notes",
      "key-0123456789abcdef",
      "https://me:hunter22@docs.test/a",
    ];
    const text = secrets.join(" ");
    const { html, json, shown } = await reportOn(await runFullOf(text, `${text} /home/www ${"long ".repeat(200_000)}`));
    for (const secret of [...secrets, "hunter22"]) expect(html + json).not.toContain(secret);
    expect(shown(0).Output).toMatch(/^~\/notes ~\/notes \[hidden\] https:\/\/docs\.test\/a \/home\/www long/);
    expect(shown(0).Output?.length).toBeGreaterThan(1e6);
    expect(html.length).toBeLessThan(300_000);
  });

  it("can be made of every run of store format 1", async () => {
    const home = scratchFolder();
    cpSync(packagePath("test", "fixtures", "stores", "format-1"), home, { recursive: true });
    vi.stubEnv("FAIRMARK_HOME", home);
    onTestFinished(() => void vi.unstubAllEnvs());
    const ids = readdirSync(join(home, "runs")).flatMap((name) => /^(\w+)\.db$/.exec(name)?.[1] ?? []);
    const { outcomes } = await reportOn(...ids);
    const planned = await Promise.all(ids.map(async (id) => (await showRun(id)).counts.planned));
    expect(ids.map((_, run) => outcomes(run).length)).toEqual(planned);
  });
});

describe("the command", () => {
  it("names the file after the run, which it takes once however it is named", async () => {
    const [run, cwd] = [await qaRun(), scratchFolder()];
    const written = await fairmarkJson<WrittenReport>(["report", "latest", run.slice(0, 6)], { cwd });
    expect(written.runs).toEqual([run]);
    expect(basename(written.path)).toBe(`report-${run}.html`);
    expect(readFileSync(written.path)).toHaveLength(written.bytes);
  });

  it("writes nothing for what is no run", async () => {
    const cwd = scratchFolder();
    const { status, stderr } = await fairmark(["report", "sets/gone.json"], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining("neither a run nor a question set")]);
    await expect(writeReport({ runs: ["nosuch"], out: join(cwd, "a.html") })).rejects.toThrow('No run "nosuch"');
    expect(readdirSync(cwd)).toEqual([]);
  });

  it("replaces a report, and never what a run was made from", async () => {
    const [docs, set] = [harbourDocs(), setFile(WHEN)];
    const [page, own] = [join(docs, "page.html"), join(scratchFolder(), "report.html")];
    writeFileSync(page, "<p>The quay is long.</p>");
    const runs = [await qaRun({ docs, set })];
    const setAsPage = join(scratchFolder(), "set.html");
    copyFileSync(set, setAsPage);
    await expect(writeReport({ runs, out: set })).rejects.toThrow("It may end in .html");
    await expect(writeReport({ runs, out: scratchFile("notes", "mine") })).rejects.toThrow("is no report");
    await expect(writeReport({ runs, out: page })).rejects.toThrow("one of the documents");
    await expect(writeReport({ runs, out: join(docs, "report.html") })).rejects.toThrow("one of the documents");
    await expect(writeReport({ runs: [setAsPage], out: setAsPage })).rejects.toThrow("also an input");
    expect(readFileSync(page, "utf8")).toBe("<p>The quay is long.</p>");
    await writeReport({ runs, out: own });
    await writeReport({ runs, out: own });
    expect(existsSync(own)).toBe(true);
  });
});
