import { copyFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import type { Embedder } from "../src/core/model.js";
import type { Summary } from "../src/core/summary.js";
import { evaluateRetrieval, type IndexOptions, openIndex, renderReport, resumeRun, showCase } from "../src/index.js";
import { fairmark, fairmarkJson } from "./support/command.js";
import { outFile, readJsonLines, scratchFile, scratchFolder } from "./support/files.js";
import { serveModel } from "./support/model-server.js";
import { serve } from "./support/server.js";

beforeEach(() => {
  process.env.FAIRMARK_CACHE = scratchFolder();
});

function folderWith(files: Record<string, string>): string {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

async function open(sources: string | string[], options?: IndexOptions) {
  const index = await openIndex(sources, options);
  onTestFinished(() => index.close());
  return index;
}

const TOPICS = [/ferry|boat/i, /tea|drink/i, /lamp|light/i, /fare/i];

/** One dimension for each topic, and one window for each sentence. It notes what it is asked. */
function topicEmbedder(identity = "topics") {
  const calls = { passage: [] as string[][], query: [] as string[][] };
  const vectorOf = (text: string) => Float32Array.from([...TOPICS.map((topic) => Number(topic.test(text))), 0.1]);
  const embedder: Embedder = {
    name: identity,
    identity,
    async embed(texts, role) {
      calls[role].push([...texts]);
      return texts.map((text) => text.split(/(?<=\.) /).map(vectorOf));
    },
  };
  return { embedder, calls };
}

const FERRY = "The ferry leaves at noon.";
const TEA = "Oolong tea needs hot water.";
const LAMP = "The keeper trims the lamp.";
const harbour = () => folderWith({ "ferry.txt": FERRY, "tea.txt": TEA, "lamp.txt": LAMP });
const textsOf = (passages: { text: string }[]) => passages.map(({ text }) => text);
const numbered = (count: number) => Array.from({ length: count }, (_, n) => `Locker ${n} holds a rope.`).join("\n\n");

describe("keyword search", () => {
  const LANGUAGES = [
    ["Chinese, across scripts", "本公司的軟體更新計畫在三月開始。", "软体更新计划"],
    ["a two-character Chinese word", "員工請假須先填單。", "請假"],
    ["Japanese", "東京タワーの展望台は夜十時まで開いている。", "展望台の時間"],
    ["Thai", "เรือข้ามฟากออกจากท่าเวลาเที่ยงวัน", "เรือข้ามฟากออกกี่โมง"],
    ["Korean, with another particle", "도서관에서는 음식을 먹을 수 없습니다.", "도서관의 규칙"],
    ["Arabic, with a prefix and vowel signs", "يلتقي الطلاب بالمَكْتَبَةِ صباحا.", "مكتبة"],
    ["Hindi", "पुस्तकालयों में शांति रखें।", "पुस्तकालय"],
    ["Russian, in another case", "Мы работаем в библиотеке.", "библиотека"],
    ["German, inside a compound", "Die Haftpflichtversicherung zahlt.", "Versicherung"],
    ["Turkish, with suffixes and a dotted capital", "İstanbul'daki kütüphanelerimizden biri.", "istanbul kütüphane"],
    ["Vietnamese, without accents", "Người lao động được nghỉ phép.", "nghi phep"],
    ["Vietnamese, decomposed", "Hợp đồng hết hạn vào tháng sáu.", "hợp đồng".normalize("NFD")],
  ] as const;

  it("works in any script, and loads no model", async () => {
    const folder = folderWith(Object.fromEntries(LANGUAGES.map(([, text], n) => [`${n}.txt`, text])));
    const index = await open(folder, { search: "keyword", embeddings: "hf:./no-such-model" });
    for (const [what, text, query] of LANGUAGES)
      expect(textsOf(await index.search(query, { k: 1 })), what).toEqual([text]);
  });

  it("takes a query as text", async () => {
    const index = await open(harbour(), { search: "keyword" });
    for (const query of [
      '"ferry',
      "ferry NOT*",
      "'); DROP TABLE chunks; -- ferry",
      "__proto__ ferry\0",
      "\ud800 ferry",
    ]) {
      expect((await index.search(query))[0]?.text).toBe(FERRY);
    }
    for (const query of ["", " ", "?*", "zzzz"]) expect(await index.search(query)).toEqual([]);
  });

  it.each([
    ["English", (n: number) => `Locker number${n} holds`, " "],
    ["Chinese", (n: number) => String.fromCodePoint(0x5000 + 2 * n, 0x5001 + 2 * n), "，"],
  ])("finds the copy of a long %s passage whose start was rewritten", async (_, clause, gap) => {
    const clauses = (first: number, count: number) => Array.from({ length: count }, (_, n) => clause(first + n));
    const passage = clauses(100, 120).join(gap);
    const copy = [...clauses(300, 40), ...clauses(140, 80)].join(gap);
    const sameStart = [...clauses(100, 40), ...clauses(400, 80)].join(gap);
    const folder = folderWith({ "a.txt": sameStart, "b.txt": copy, "c.txt": passage, "d.txt": TEA });
    const index = await open(folder, { search: "keyword", chunkSize: 5000 });
    expect(textsOf(index.chunksLike(passage, 4))).toEqual([passage, copy, sameStart]);
  });
});

describe("the searches", () => {
  it("find by meaning, in any window of a chunk", async () => {
    const folder = folderWith({
      "a.txt": `${TEA} ${FERRY}`,
      "b.txt": LAMP,
      "c.txt": "A ferry fare buys tea and a lamp.",
    });
    const index = await open(folder, { embeddings: topicEmbedder().embedder });
    for (const search of ["vector", "hybrid"] as const) {
      expect(await index.search("boat", { search, k: 1 })).toMatchObject([{ source: join(folder, "a.txt"), start: 0 }]);
    }
  });

  it("mmr passes over a near copy, which hybrid takes", async () => {
    const files = {
      "a.txt": "The ferry fare is six.",
      "b.txt": "The ferry fare is six now.",
      "c.txt": "The ferry is late.",
      "d.txt": LAMP,
    };
    const index = await open(folderWith(files), { embeddings: topicEmbedder().embedder });
    const second = async (search: "hybrid" | "mmr") => (await index.search("ferry fare", { search, k: 2 }))[1]?.text;
    expect(await second("hybrid")).toBe(files["b.txt"]);
    expect(await second("mmr")).not.toBe(files["b.txt"]);
  });

  it("rerank follows the reranker", async () => {
    const reranker = {
      score: async (_: string, texts: readonly string[]) => texts.map((text) => Number(text === LAMP)),
    };
    const index = await open(harbour(), { embeddings: topicEmbedder().embedder, reranker });
    expect(textsOf(await index.search("ferry", { k: 2 }))).toEqual([LAMP, FERRY]);
  });

  it("the user's function can build on the others, and is checked", async () => {
    const index = await open(harbour(), {
      search: async (query, { search }) => [2, ...(await search(query, { search: "keyword" })), 2],
    });
    expect(textsOf(await index.search("ferry"))).toEqual([TEA, FERRY]);
    await expect(index.search("ferry", { search: () => [3] })).rejects.toThrow("no chunk 3");
    await expect(index.search("ferry", { search: () => ["text"] as never })).rejects.toThrow("list of chunks");
  });

  it("share one call for the queries that are under way", async () => {
    const { embedder, calls } = topicEmbedder();
    const index = await open(harbour(), { embeddings: embedder });
    const found = await Promise.all(["boat", "drink", "light"].map((query) => index.search(query, { k: 1 })));
    expect(textsOf(found.flat())).toEqual([FERRY, TEA, LAMP]);
    expect(calls.query).toEqual([["boat", "drink", "light"]]);
  });

  it("store no broken vector", async () => {
    const [folder, { embedder }] = [harbour(), topicEmbedder()];
    const broken = {
      ...embedder,
      embed: async (texts: readonly string[]) => texts.map(() => [Float32Array.of(Number.NaN)]),
    };
    await expect((await open(folder, { embeddings: broken })).search("boat")).rejects.toThrow("vectors of numbers");
    expect((await (await open(folder, { embeddings: embedder })).search("boat"))[0]?.text).toBe(FERRY);
  });
});

describe("among similar documents", () => {
  const report = (fare: number) =>
    `# Report\n\n## Fares\n\n${TEA}\n\nA ticket costs ${fare}.\n\n## Staff\n\nA uniform costs 9.`;
  const REPORTS = {
    "northline/2022.md": report(4),
    "northline/2023Q4.md": report(5),
    "EASTPORT_2023.md": report(6),
    "東港渡輪2023年報.md": report(7),
  };

  it.each([
    ["What was the cost of fares at Northline in FY2023?", 5],
    ["What was the cost of fares at Northline in FY2022?", 4],
    ["Fares of East Port: the cost in 2023", 6],
    ["东港渡轮的 fares cost?", 7],
  ])("keywords go by the file's name, its folder and the headings: %s", async (query, fare) => {
    const index = await open(folderWith(REPORTS), { chunkSize: 40, search: "keyword" });
    const [first] = await index.search(query);
    expect(first).toMatchObject({
      text: expect.stringContaining(`ticket costs ${fare}`),
      headings: ["Report", "Fares"],
    });
  });

  it("vectors go by them too, and not by the folder that holds them all", async () => {
    const folder = folderWith({
      "lamps/a.txt": "It costs 4.",
      "lamps/ferry.txt": "It costs 5.",
      "lamps/c.md": "# Tea\n\nIt costs 6.",
    });
    const index = await open(folder, { embeddings: topicEmbedder().embedder, search: "vector", chunkSize: 12 });
    expect((await index.search("boat"))[0]?.text).toBe("It costs 5.");
    expect(textsOf(await index.search("drink", { k: 2 }))).toEqual(["# Tea", "It costs 6."]);
    expect(await index.search("lamps", { search: "keyword" })).toEqual([]);
  });

  it("a large corpus has only a shortlist embedded, and gives the same whatever was embedded before", async () => {
    const filler = Array.from({ length: 60 }, (_, n) => `Locker ${n} ${"a ".repeat(9000)}.`).join("\n\n");
    const folder = folderWith({ "a.txt": filler, "b.txt": `The locker. ${FERRY}`, "c.txt": `The locker. ${TEA}` });
    const [{ embedder, calls }, notices] = [topicEmbedder(), [] as string[]];
    const observer = { notice: (text: string) => notices.push(text) };
    const index = await open(folder, { embeddings: embedder, chunkSize: 20_000, observer });
    await index.prepare();
    expect(calls.passage).toEqual([]);
    const first = await index.search("the locker for a drink");
    expect(first[0]?.text).toContain(TEA);
    expect(calls.passage.flat().length).toBeLessThan(index.chunkCount * 0.6);

    // Keywords put nothing forward for another language.
    expect((await index.search("wann fährt das boat"))[0]?.text).toContain(FERRY);
    expect(notices).toEqual([expect.stringContaining("among all 62 passages")]);
    expect(await index.search("the locker for a drink")).toEqual(first);
  });
});

describe("the index", () => {
  async function reopen(folder: string | string[], options: IndexOptions = {}, identity?: string) {
    const { embedder, calls } = topicEmbedder(identity);
    const [stages, notices] = [new Set<string>(), [] as string[]];
    const observer = { progress: (stage: string) => stages.add(stage), notice: (text: string) => notices.push(text) };
    const index = await open(folder, { embeddings: embedder, observer, ...options });
    await index.prepare();
    const [embedded, labels] = [true, false].map((isText) =>
      calls.passage.flat().filter((text) => text.endsWith(".") === isText),
    );
    return { index, embedded, labels, parsed: stages.has("Indexing"), notices };
  }

  it("reads and embeds only what is new, and follows renames, copies and deletions", async () => {
    const folder = harbour();
    expect(await reopen(folder)).toMatchObject({ parsed: true, embedded: [FERRY, LAMP, TEA] });
    expect(await reopen(folder)).toMatchObject({ parsed: false, embedded: [] });

    renameSync(join(folder, "ferry.txt"), join(folder, "boat.txt"));
    copyFileSync(join(folder, "boat.txt"), join(folder, "copy.txt"));
    rmSync(join(folder, "lamp.txt"));
    const moved = await reopen(folder);
    expect(moved).toMatchObject({ parsed: false, embedded: [], labels: ["boat copy"] });
    expect(moved.index.documents[0]).toMatchObject({
      source: join(folder, "boat.txt"),
      copies: [join(folder, "copy.txt")],
    });
    expect(textsOf(await moved.index.search("ferry lamp"))).toEqual([FERRY, TEA]);

    writeFileSync(join(folder, "tea.txt"), TEA.replace("hot", "icy"));
    const changed = await reopen(folder);
    expect(changed.embedded).toEqual([TEA.replace("hot", "icy")]);
    expect(await changed.index.search("hot", { search: "keyword" })).toEqual([]);
  });

  it("embeds only the changed chunk of a changed file", async () => {
    const folder = folderWith({ "a.txt": numbered(10) });
    await reopen(folder, { chunkSize: 30 });
    writeFileSync(join(folder, "a.txt"), numbered(10).replace("4 holds a rope", "4 holds an oar"));
    expect((await reopen(folder, { chunkSize: 30 })).embedded).toEqual(["Locker 4 holds an oar."]);
  });

  it("never mixes chunk sizes, embedders or corpora", async () => {
    const folder = folderWith({ "a.txt": `${FERRY} ${TEA}`, "b.txt": "The ferry is blue." });
    const alone = await (await reopen(join(folder, "b.txt"))).index.search("ferry", { search: "keyword" });
    process.env.FAIRMARK_CACHE = scratchFolder();
    expect((await reopen(folder)).index.chunkCount).toBe(2);
    expect((await reopen(folder, { chunkSize: 30 })).embedded).toEqual([FERRY, TEA]);
    expect((await reopen(folder, {}, "another")).embedded).toHaveLength(2);
    expect(await reopen(folder)).toMatchObject({ parsed: false, embedded: [] });
    const part = await reopen(join(folder, "b.txt"));
    expect(part.parsed).toBe(false);
    expect(await part.index.search("ferry", { search: "keyword" })).toEqual(alone);
  });

  it("keeps the vectors that it had when embedding stopped", async () => {
    const folder = folderWith({ "a.txt": numbered(600) });
    const { embedder, calls } = topicEmbedder();
    const failing: Embedder = {
      ...embedder,
      embed: (texts, role) =>
        calls.passage.length < 3 ? embedder.embed(texts, role) : Promise.reject(new Error("down")),
    };
    await expect(reopen(folder, { embeddings: failing, chunkSize: 30 })).rejects.toThrow("down");
    expect((await reopen(folder, { chunkSize: 30 })).embedded).toHaveLength(600 - calls.passage.flat().length);
  });

  it("stays as it was opened while a later opening deletes its documents", async () => {
    const folder = harbour();
    const { index } = await reopen(folder);
    for (const name of ["ferry", "tea", "lamp"]) writeFileSync(join(folder, `${name}.txt`), `No more ${name}.`);
    await reopen(folder);
    expect((await index.search("ferry"))[0]?.text).toBe(FERRY);
  });

  it("reports a skipped file at every opening", async () => {
    const folder = folderWith({ "a.txt": FERRY, "broken.docx": "not a zip" });
    for (const parsed of [true, false]) {
      expect(await reopen(folder)).toMatchObject({
        parsed,
        notices: [expect.stringMatching(/^Skipped .*broken\.docx/)],
      });
    }
    await expect(openIndex(join(folder, "broken.docx"))).rejects.toMatchObject({ kind: "usage" });
  });

  it("keeps a URL's token out of what it reports", async () => {
    const server = await serve((request, _, response) =>
      response.setHeader("content-type", "text/plain").end(request.url?.endsWith("hush") ? FERRY : ""),
    );
    onTestFinished(server.close);
    const { index } = await reopen(`${server.url}/ferry.txt?token=hush`);
    expect(index.chunk(0)).toMatchObject({ source: `${server.url}/ferry.txt`, text: FERRY });
  });

  it("gives its documents and chunks by id", async () => {
    const { index } = await reopen(folderWith({ "a.txt": FERRY, "b.csv": "Tea,Heat\nGreen,80\nOolong,95\n" }), {
      chunkSize: 25,
    });
    const last = index.chunk(index.chunkCount - 1);
    expect(last.text).toBe("Tea\tHeat\nOolong\t95");
    expect(index.read(index.documentOf(last.id)).text.slice(last.start, last.end)).toBe("Oolong\t95");
    await index.close();
    await expect(index.search("tea")).rejects.toThrow("closed");
  });
});

describe("fairmark qa --retrieval-only", () => {
  const KEYWORD = ["--retrieval-only", "--search", "keyword"];
  const valuesOf = ({ metrics }: Summary) =>
    ["recall@1", "recall@5", "mrr"].map((name) => [metrics[name]?.value, metrics[name]?.n]);

  function setOf(...rows: [question: string, ...evidence: [source: string, quote: string][]][]): string {
    const evidence = rows.map(([, ...pieces]) => pieces.map(([source, quote]) => ({ source, quote })));
    return scratchFile(
      "set.json",
      JSON.stringify({ question: rows.map(([asked]) => asked), answer: rows.map(() => "x"), evidence }),
    );
  }

  const answered = (question: string, text: string, start: number) => ({
    question,
    answers: [{ text, answer_start: start }],
  });
  const SQUAD = JSON.stringify({
    data: [
      {
        title: "Harbour",
        paragraphs: [
          { context: `${FERRY} ${numbered(60)}`, qas: [answered("When does the ferry leave?", "noon", 20)] },
          { context: "Lunch is at noon.", qas: [answered("Does the ferry with rope leave at lunch?", "noon", 12)] },
          { context: TEA, qas: [{ question: "Who grows tea?", answers: [], is_impossible: true }] },
        ],
      },
    ],
  });

  it("scores a SQuAD file by the answer's own span, and leaves out the unanswerable", async () => {
    const [set, out] = [scratchFile("squad.json", SQUAD), outFile()];
    const summary = await fairmarkJson(["qa", set, ...KEYWORD, "--out", out]);
    expect(valuesOf(summary)).toEqual([
      [0.5, 2],
      [1, 2],
      [0.75, 2],
    ]);
    expect(summary.counts).toMatchObject({ planned: 3, scored: 3, faults: 0, unanswerable: 1, passages: 3 });
    expect(readJsonLines(out).map((row) => [row["recall@1"], row.mrr])).toEqual([
      [1, 1],
      [0, 0.5],
      [undefined, undefined],
    ]);
    expect((await fairmarkJson(["show", summary.run])).metrics).toEqual(summary.metrics);
    const limited = await evaluateRetrieval({ set, search: "keyword", limit: 1, chunkSize: 100 });
    expect(limited.counts.planned).toBe(1);
    expect(limited.counts.passages).toBeGreaterThan(10);
  });

  it("finds evidence from only a source and a quote, and reports what is stale", async () => {
    const docs = folderWith({
      "2023/rules.txt": `${FERRY} It is red.`,
      "2024/rules.txt": `${FERRY} It is blue.`,
      "new-name.txt": TEA,
    });
    const set = setOf(
      ["When does the blue ferry leave?", ["C:\\docs\\2024\\Rules.txt", "the ferry leaves\nat noon"]],
      ["When does the blue ferry leave?", ["2023/rules.txt", FERRY]],
      ["Is oolong tea or the red ferry first?", ["old-name.txt", TEA], ["rules.txt", "It is red."]],
      ["Who trims the lamp?", ["rules.txt", LAMP]],
      ["Why?"],
    );
    const summary = await evaluateRetrieval({ set, docs, search: "keyword" });
    expect(valuesOf(summary)).toEqual([
      [0.5, 3],
      [1, 3],
      [2.5 / 3, 3],
    ]);
    expect(summary.counts).toMatchObject({ stale: 1, withoutEvidence: 1 });
    expect(summary.warnings[0]).toMatch(/stale.*: 4/);
  });

  it("finds a table that was copied in another order, and no number inside a longer one", async () => {
    const docs = folderWith({ "fares.csv": "Route,Fare\nNorthern islands,14\nHarbour shuttle,90\n" });
    const set = setOf(
      ["What is the fare?", ["fares.csv", "Route Northern islands Harbour shuttle Fare 14 90"]],
      ["What is the fare?", ["fares.csv", "Harbour shuttle 9"]],
    );
    const summary = await evaluateRetrieval({ set, docs, search: "keyword" });
    expect(valuesOf(summary)[0]).toEqual([1, 1]);
    expect(summary.warnings[0]).toMatch(/stale.*: 2/);
  });

  it("has a set's report say which quotes were checked", async () => {
    const set = setOf(["When?", ["ferry.txt", FERRY]], ["Who?", ["ferry.txt", "The ferry leaves at dawn."]]);
    expect(await renderReport([set])).toContain("2 quotes could not be checked");
    const checked = await renderReport([set], { docs: harbour() });
    expect(checked).toContain("The evidence of 1 question is not in the documents (stale): 2.");
    expect(checked).not.toContain("could not be checked");
  });

  it("makes one cluster of the questions on one quote", async () => {
    const set = setOf(["A?", ["ferry.txt", FERRY]], ["B?", ["ferry.txt", FERRY]], ["C?", ["ferry.txt", "at noon"]]);
    const { run } = await evaluateRetrieval({ set, docs: await open(harbour(), { search: "keyword" }) });
    const [first, second, third] = await Promise.all(
      ["1", "2", "3"].map(async (id) => (await showCase(run, id)).cluster),
    );
    expect([first === second, first === third]).toEqual([true, false]);
  });

  it("gives no figure, and exits with 2, where it cannot measure", async () => {
    const [docs, set] = [harbour(), setOf(["When?", ["ferry.txt", FERRY]])];
    const refused: [string[], string][] = [
      [[setOf(["When?"]), "--docs", docs], "has no evidence"],
      [[setOf(["When?", ["ferry.txt", "at dawn"]]), "--docs", docs], "no question's evidence is in the documents"],
      [[set], "Name them with --docs"],
      [[set, "--docs", docs, "--search", "vector"], "--search takes one value"],
      [[set, "--docs", docs, "--chunk-size", "0"], "--chunk-size must be"],
      [[set, "--docs", docs, "--embeddings", "opnai:x"], "no known model prefix"],
      [[set, "--docs", docs, "--out", join(docs, "tea.txt")], "it is also an input"],
    ];
    for (const [args, message] of refused) {
      const ended = await fairmark(["qa", ...KEYWORD, ...args]);
      expect(ended).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
    }
    expect(readFileSync(join(docs, "tea.txt"), "utf8")).toBe(TEA);
  });

  it("counts a failed search as a fault, and resumes only on the same documents", async () => {
    const [docs, set] = [harbour(), setOf(["ferry", ["ferry.txt", FERRY]], ["tea", ["tea.txt", TEA]])];
    const search = (query: string) => (query === "ferry" ? [0] : Promise.reject(new Error("down")));
    const { run, counts, metrics } = await evaluateRetrieval({ set, docs, search });
    expect([counts.faults, metrics["recall@1"]?.value, metrics["recall@1"]?.n]).toEqual([1, 1, 1]);

    const mended = { search: () => [2], concurrency: 1 };
    await expect(resumeRun(run)).rejects.toThrow("Give it again");
    writeFileSync(join(docs, "new.txt"), "New.");
    await expect(resumeRun(run, mended)).rejects.toThrow("documents have changed");
    rmSync(join(docs, "new.txt"));
    renameSync(join(docs, "tea.txt"), join(docs, "tin.txt"));
    await expect(resumeRun(run, mended)).rejects.toThrow("been renamed");
    renameSync(join(docs, "tin.txt"), join(docs, "tea.txt"));
    expect(valuesOf(await resumeRun(run, mended))[0]).toEqual([1, 2]);
  });

  it("gives the same figures to commands that build one index at once, with embeddings from an API", async () => {
    const server = await serveModel(() => "");
    onTestFinished(server.close);
    const docs = folderWith({ "a.txt": numbered(300), "ferry.txt": FERRY });
    const set = setOf(
      ["When does the ferry leave?", ["ferry.txt", FERRY]],
      ["What is in locker 217?", ["a.txt", "Locker 217"]],
    );
    const args = ["qa", set, "--docs", docs, "--retrieval-only", "--chunk-size", "30", "--embeddings", server.model];
    const summaries = await Promise.all([1, 2, 3].map(() => fairmarkJson(args)));
    for (const summary of summaries)
      expect([summary.counts.passages, ...(valuesOf(summary)[0] ?? [])]).toEqual([301, 1, 2]);
  });
});
