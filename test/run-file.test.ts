import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { packagePath } from "../src/files/places.js";
import { type FileRuns, listRuns, renderReport, runFile, runFileSchema } from "../src/index.js";
import { fairmark, startFairmark } from "./support/command.js";
import { jsonLines, readJsonLines, scratchFolder } from "./support/files.js";
import { FERRY, HOW_HOT, harbourDocs, readerReply, WHEN } from "./support/harbour.js";
import { problem } from "./support/problems.js";
import { carefulReply, writeManuals } from "./support/question-writer.js";
import { serve } from "./support/server.js";
import { modelServer } from "./support/test-servers.js";

/** A folder with documents, a set and pairs, and the path of its file of runs. */
function project(content: string | object, files: Record<string, string> = {}) {
  const folder = scratchFolder();
  const write = (name: string, text: string | object) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof text === "string" ? text : stringify(text));
  };
  renameSync(harbourDocs(), join(folder, "docs"));
  write("set.jsonl", jsonLines([WHEN, HOW_HOT]));
  write("pairs.jsonl", jsonLines([{ candidate: "a b", reference: "a c" }]));
  write("fairmark.yaml", content);
  for (const [name, text] of Object.entries(files)) write(name, text);
  return { folder, write, path: join(folder, "fairmark.yaml") };
}

function setVariable(name: string, value: string) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

const QA = { command: "qa", set: "set.jsonl", metrics: ["f1"], concurrency: 1 };
const RAG = { ...QA, docs: ["docs"], search: "keyword" };
const SCORE = { command: "score", pairs: "pairs.jsonl" };
const prompts = { systemPrompt: ["Be brief.", "Be kind."] };
const kept = ({ runs }: FileRuns) => runs.map(({ begunAt }) => begunAt !== undefined);

test("a file's reports have each of two runs, each gate, and a run that is missing", async () => {
  const gated = (name: string, f1: number) => ({ ...SCORE, name, metrics: ["f1"], min: { f1 } });
  const runs = [gated("bad", 0.9), gated("good", 0.1)];
  const { path, folder, write } = project(
    { runs },
    { "pairs.jsonl": jsonLines([{ candidate: "x y", reference: "x z" }]) },
  );
  const report = ["r.xml", "r.md", "r.html"].map((name) => join(folder, name));
  const written = () => report.map((file) => readFileSync(file, "utf8"));
  await runFile(path, { report });
  const [xml, ...others] = written();
  expect(xml).toMatch(/tests="4" failures="1" errors="0".*<testsuite name="bad".*<testsuite name="good"/s);
  for (const text of others) expect(text).toMatch(/^(?=.*A gate failed)(?=.*passed its gate)/s);

  const { url, close } = await serve((_, __, response) => response.writeHead(401).end());
  onTestFinished(close);
  write("fairmark.yaml", { runs: [runs[1], { ...QA, name: "locked", endpoint: url }] });
  expect((await runFile(path, { report })).shortfall).toContain("locked");
  expect(written()[0]).toContain('<testsuite name="file of runs" tests="1" failures="0" errors="1"');
  for (const text of written().slice(1)) expect(text).toMatch(/Incomplete.*To go on, give the command again/s);
});

test("a matrix makes a run for each combination, from the file's folder, and like is ranked with like", async () => {
  const { model, calls } = await modelServer((call) => (call.prompt.includes("kind") ? "Gladly." : readerReply(call)));
  const matrix = { chunkSize: [300, 1000], ...prompts };
  const { path, folder } = project({
    runs: [{ ...RAG, model, out: "out/rows.jsonl", matrix }, SCORE, { ...RAG, retrievalOnly: true }],
  });
  const { status, stdout } = await fairmark(["run", path, "--json", "--report", "all.html"], { cwd: dirname(folder) });
  const { runs, rankings }: FileRuns = JSON.parse(stdout);
  expect(status).toBe(0);
  expect(runs.slice(0, 4).map((run) => [run.matrix, run.metrics.f1?.value])).toEqual([
    [{ chunkSize: 300, systemPrompt: "Be brief." }, 1],
    [{ chunkSize: 300, systemPrompt: "Be kind." }, 0],
    [{ chunkSize: 1000, systemPrompt: "Be brief." }, 1],
    [{ chunkSize: 1000, systemPrompt: "Be kind." }, 0],
  ]);
  expect([runs.length, calls.length]).toEqual([6, 8]);
  expect(rankings.map((ranking) => ranking.runs.map(({ rank }) => rank))).toEqual([[1, 1, 3, 3]]);
  expect(rankings[0]?.runs[0]?.label).toBe("chunkSize=300, systemPrompt=Be brief.");
  expect(readJsonLines(join(folder, "out", "rows-1000-Be-kind.jsonl"))).toHaveLength(2);
  expect(readFileSync(join(folder, "..", "all.html"), "utf8")).toContain("chunkSize=1000, systemPrompt=Be kind.");
});

test("a code run finds its problems and its template beside the file", async () => {
  const { model, calls } = await modelServer(() => "pass");
  const { path } = project(
    { runs: [{ command: "code", benchmark: "own.jsonl", model, promptTemplate: "ask.txt", k: 1, workers: 1 }] },
    { "own.jsonl": jsonLines([problem(1)]), "ask.txt": "Kindly: {prompt}" },
  );
  expect((await runFile(path)).runs[0]?.counts.scored).toBe(1);
  expect(calls[0]?.prompt).toContain("Kindly: ");
});

describe("a mistake is named with its line, and nothing is run", () => {
  const start = "runs:\n  - &first\n    command: score\n    pairs: pairs.jsonl\n  - command: qa\n    set: set.jsonl\n";
  test.each([
    ["    chunk_size: 300", 7, 'Did you mean "chunkSize"?'],
    ["    timeout: 3", 7, 'Did you mean "timeoutSeconds"?'],
    ["    matrix:\n      temprature: [0, 1]", 8, 'Did you mean "temperature"?'],
    ["    matrix:\n      chunkSize:\n        - 300\n        - 3", 10, "at least 10; got 3"],
    ["    matrix: { seed: [1, 1] }", 7, "listed twice"],
    ["    matrix: { seed: 1 }", 7, "takes a list"],
    [`    matrix: { seed: &n [${[...Array(40).keys()].map((n) => n + 1)}], limit: *n }`, 5, "at most 1000 runs"],
    ["    model: [a, b]", 7, "under matrix"],
    ["    cache: no", 7, "true or false"],
    ["    name: 2024", 7, "in quotes"],
    ["    judge:", 7, "no value"],
    ["    systemPrompt: Say: yes", 7, "in quotes"],
    ["    command: python3 rag.py", 7, '"program"'],
    ["    seed:\u00a01\n    limit: 1", 7, "no ordinary one"],
    ["    apiKey: abc", 7, "environment"],
    ["    __proto__: { sandbox: false }", 7, "no key"],
    ["    <<: *first", 4, "a run of score"],
    ["    model: nobody:a", 7, "no known model prefix"],
    ["    answers: none.csv", 5, "no such file"],
    ["    retrievalOnly: true\n    docs: docs\n    min: { mmr: 0.5 }", 5, '"mmr"'],
    ["    out: pairs.jsonl", 7, "is an input"],
    ["  - command: code", 7, 'needs "benchmark"'],
    ["  - { command: code, benchmark: starter, sandbox: false }", 7, "cannot turn the sandbox off"],
    ["  - { command: code, benchmark: starter, matrix: { sandbox: [false] } }", 7, "cannot turn the sandbox off"],
    ["no-sandbox: true", 7, "cannot turn the sandbox off"],
  ])("%s", async (lines, line, message) => {
    const before = (await listRuns()).length;
    const error = await runFile(project(`${start}${lines}\n`).path).catch((thrown) => thrown);
    expect(error).toMatchObject({ kind: "usage", message: expect.stringContaining(message) });
    expect(error.message).toMatch(new RegExp(`fairmark.yaml, line ${line}: `));
    expect(await listRuns()).toHaveLength(before);
  });
});

test("the schema takes the example, and refuses what the command does", () => {
  const isValid = new Ajv({ strictTypes: false }).compile(runFileSchema());
  const { runs } = parse(readFileSync(packagePath("examples", "fairmark.yaml"), "utf8"));
  const others = [{ chunkSize: 3 }, { chunksize: 300 }, { matrix: { chunkSize: 300 } }, { set: undefined }];
  expect(
    [...runs, ...others.map((other) => ({ ...runs[0], ...other }))].map((run) => isValid({ runs: [run] })),
  ).toEqual([true, true, false, false, false, false]);
  expect(JSON.stringify(runFileSchema())).not.toContain('"sandbox"');
});

describe("a stranger's file", () => {
  test.each([
    { endpoint: "http://HOST", headers: ["Authorization: Bearer hunter22"] },
    { endpoint: "http://HOST/?api_key=hunter22" },
    { endpoint: "http://HOST", request: { q: "{{question}}", password: "hunter22" } },
    { model: "remote:http://me:hunter22@HOST/v1@m" },
    { modelOptions: { api_key: "hunter22" } },
    { program: "rag --api-key hunter22" },
  ])("holds no key: %j", async (options) => {
    const { host } = new URL((await modelServer(readerReply)).url);
    const { message } = await runFile(
      project(stringify({ runs: [{ ...QA, ...options }] }).replace("HOST", host)).path,
    ).catch((error) => error);
    expect(message).toContain("stay out of the file");
    expect(message).not.toContain("hunter22");
  });

  test("sends no key to an address of its own, until the user allows that one", async () => {
    const received: unknown[] = [];
    const { url, close } = await serve((request, body) => {
      received.push(body + request.headers.authorization);
      return { answer: "at noon" };
    });
    onTestFinished(close);
    setVariable("MY_TOKEN", "hunter22");
    setVariable("REMOTE_API_KEY", "hunter22");
    setVariable("FAIRMARK_QUEUE_PASSWORD", "hunter22");
    const header = { ...QA, endpoint: url, headers: `Authorization: Bearer \${MY_TOKEN}` };
    for (const run of [
      header,
      { ...QA, endpoint: url, request: "@body.json" },
      ...["model", "judge", "embeddings"].map((key) => ({
        ...RAG,
        search: "hybrid",
        retrievalOnly: key === "embeddings",
        matrix: { [key]: [` REMOTE:${url}/v1@m`] },
      })),
      { command: "code", benchmark: "starter", queue: url.replace("http", "redis") },
    ]) {
      const { path } = project({ runs: [run] }, { "body.json": '{"q":"{{question}} \\u0024{MY_TOKEN}"}' });
      await expect(runFile(path, { dryRun: true })).rejects.toThrow(/would send your \w+ to .*--allow \w+:/s);
    }
    expect(received).toEqual([]);
    await runFile(project({ runs: [header] }).path, { allow: [url] });
    expect(received[0]).toContain("Bearer hunter22");
  });

  test("earns no trust for its address while there is no key", async () => {
    const { model } = await modelServer(readerReply);
    const { path } = project({ runs: [{ ...RAG, model }] });
    await runFile(path);
    setVariable("REMOTE_API_KEY", "hunter22");
    await expect(runFile(path)).rejects.toThrow("would send your REMOTE_API_KEY");
  });

  test.each([
    [{ ...QA, program: "touch started" }, "--allow 'touch started'"],
    [{ command: "code", benchmark: "starter", python: "./started" }, "would start"],
    [{ ...RAG, docs: [".env"] }, "would read"],
    [{ ...RAG, docs: ["linked"] }, "would read"],
    [{ ...SCORE, rubrics: ".env" }, "would read"],
    [{ ...SCORE, out: ".git/config" }, "would write"],
  ])("needs the user's word for %j", async (run, message) => {
    const { path, folder } = project({ runs: [run] }, { ".env": "KEY=hunter22", "linked/a.txt": FERRY });
    symlinkSync(join(folder, ".env"), join(folder, "linked", "b.txt"));
    await expect(runFile(path)).rejects.toThrow(message);
    expect(existsSync(join(folder, "started"))).toBe(false);
  });
});

describe("spending", () => {
  test("a dry run covers every run, calls nothing, and holds the sum against the budget", async () => {
    const { model, calls } = await modelServer(readerReply);
    const { path } = project({ maxCalls: 3, runs: [{ ...RAG, model, matrix: prompts }] });
    const { stdout } = await fairmark(["run", path, "--dry-run"]);
    expect(stdout).toMatch(/Together: about 4 model calls.*would probably stop at its budget/s);
    expect(calls).toEqual([]);
  });

  test("one budget covers the file, which goes on with no call made twice, and then starts anew", async () => {
    const { model, calls } = await modelServer(readerReply);
    const { path } = project({ maxCalls: 100, runs: [{ ...RAG, model, matrix: { chunkSize: [100, 200, 300] } }] });
    const first = await runFile(path, { maxCalls: 3 });
    expect([calls.length, first.runs.length]).toEqual([3, 2]);
    expect(first.shortfall).toContain("1 run still to come: chunkSize=300");
    const second = await runFile(path, { maxCalls: 3 });
    expect([calls.length, second.shortfall, kept(second)]).toEqual([6, undefined, [true, true, false]]);
    expect(kept(await runFile(path))).toEqual([false, false, false]);
    expect(calls).toHaveLength(12);
  });
});

describe("going on", () => {
  test("after a kill, only the call in flight is made again", async () => {
    let kill = () => {};
    const { model, calls } = await modelServer((call) => {
      if (call.index !== 3) return readerReply(call);
      kill();
      return { fault: "hang" };
    });
    const { folder } = project({ runs: [{ ...RAG, model, matrix: prompts }] });
    const { child, ended } = startFairmark(["run"], { cwd: folder });
    kill = () => child.kill("SIGKILL");
    await ended;
    const { status, stdout } = await fairmark(["run"], { cwd: folder });
    expect([status, calls.length]).toEqual([0, 5]);
    expect(stdout).toContain("when its file was left unfinished");
  });

  type Project = ReturnType<typeof project>;
  test.each<[string, (files: Project, run: object) => unknown]>([
    ["a document", ({ write }) => write("docs/ferry.txt", `${FERRY} It is blue.`)],
    ["the set", ({ write }) => write("set.jsonl", jsonLines([WHEN, { ...HOW_HOT, answer: "hot" }]))],
    ["an option", ({ write }, run) => write("fairmark.yaml", { runs: [{ ...run, temperature: 0.5 }] })],
  ])("nothing is kept once %s has changed", async (_, change) => {
    const run = { ...RAG, model: (await modelServer(readerReply)).model, matrix: prompts };
    const files = project({ runs: [run] });
    await runFile(files.path, { maxCalls: 3 });
    change(files, run);
    expect(kept(await runFile(files.path))).toEqual([false, false]);
  });

  test("a program starts in the file's folder, and is measured anew once it or its repository has changed", async () => {
    const program = `'${process.execPath}' rag.cjs`;
    const script = `require("readline").createInterface(process.stdin).on("line", () => console.log('{"answer":"noon"}'));`;
    const { path, folder, write } = project({ runs: [{ ...QA, program }] }, { "rag.cjs": script, "lib.txt": "1" });
    const keptAfter = async (change: () => unknown, fresh = false) => {
      await runFile(path, { allow: [program], maxCalls: 1, fresh: true });
      change();
      return kept(await runFile(path, { allow: [program], fresh }))[0];
    };
    expect(await keptAfter(() => {}, true)).toBe(false);
    expect(await keptAfter(() => write("rag.cjs", `${script}\n`))).toBe(false);
    const git = (line: string) => execFileSync("git", line.split(" "), { cwd: folder, stdio: "ignore" });
    for (const line of ["init", "add .", "-c user.name=a -c user.email=a@b commit --no-gpg-sign -m a"]) git(line);
    expect(await keptAfter(() => write("fairmark.yaml", { maxCalls: 9, runs: [{ ...QA, program }] }))).toBe(true);
    expect(await keptAfter(() => write("lib.txt", "2"))).toBe(false);
  });

  test("after faults a model's run goes on, and an endpoint, which has been mended, is asked everything again", async () => {
    let isBroken = true;
    const { url, close } = await serve((_, body, response) =>
      isBroken && body.includes("oolong") ? response.writeHead(400).end() : { answer: isBroken ? "at noon" : "no" },
    );
    onTestFinished(close);
    const { path } = project({
      runs: [
        { ...RAG, model: (await modelServer(readerReply)).model },
        { ...QA, endpoint: url },
      ],
    });
    expect((await runFile(path)).runs[1]?.counts.faults).toBe(1);
    isBroken = false;
    const again = await runFile(path);
    expect([kept(again), again.runs[1]?.metrics.f1?.value]).toEqual([[true, false], 0]);
  });

  test("a run reads the set that an earlier one wrote, though it is short", async () => {
    const { model, calls } = await modelServer(({ messages = [] }) => carefulReply(messages));
    const writing = { command: "questions", docs: "manuals", model, n: 9, out: "new.json" };
    const { path, folder } = project(
      { runs: [writing, { ...RAG, set: "new.json", docs: "manuals", model }] },
      { "manuals/.keep": "" },
    );
    writeManuals(join(folder, "manuals"), 1, 2);
    expect((await runFile(path, { dryRun: true })).warnings).toEqual([expect.stringContaining("leaves out")]);
    await runFile(path, { maxCalls: 1 });
    const result = await runFile(path);
    const [written, answered] = result.runs;
    expect([kept(result), written?.shortfall]).toEqual([[true, false], expect.any(String)]);
    expect(answered?.counts.scored).toBe(JSON.parse(readFileSync(join(folder, "new.json"), "utf8")).question.length);
    expect(calls).toHaveLength((written?.usage.calls ?? 0) + (answered?.usage.calls ?? 0));
  });

  test("a run does not read the old output of one that fell short", async () => {
    const { model } = await modelServer(({ prompt }) => (prompt.endsWith(WHEN.question) ? "at noon" : { status: 400 }));
    const scoring = { command: "score", pairs: "rows.jsonl", candidateColumn: "response", referenceColumn: "question" };
    const { runs, shortfall } = await runFile(project({ runs: [{ ...RAG, model, out: "rows.jsonl" }, scoring] }).path);
    expect([runs.length, shortfall]).toEqual([1, expect.stringContaining("which fell short")]);
  });
});

test("a gate that fails names its run, and the later runs are still made", async () => {
  const { path } = project({
    runs: [
      { ...SCORE, name: "strict", min: { f1: 0.9 } },
      { ...SCORE, name: "later" },
    ],
  });
  expect(await fairmark(["run", path])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Gate failed: strict: f1 is"),
    stdout: expect.stringContaining("(later)"),
  });
});

test("checkpoints make a curve, in the file's order or by the steps in their names", async () => {
  const { url } = await modelServer(readerReply);
  const models = (...names: string[]) => names.map((name) => `remote:${url}@${name}`);
  async function ticksOf(options: object) {
    const { runs } = await runFile(project({ runs: [{ ...RAG, ...options }] }).path);
    const [, plot = ""] =
      /aria-label="f1 by \w+"(.*?)class="legend"/s.exec(await renderReport(runs.map(({ run }) => run))) ?? [];
    const ticks = [...plot.matchAll(/"middle">([^<]*)/g)].map(([, tick]) => tick);
    return [ticks.join(" "), plot.split('class="line"').length - 1];
  }
  expect(await ticksOf({ checkpoints: models("base", "sft", "dpo"), matrix: prompts })).toEqual(["base sft dpo", 2]);
  expect(await ticksOf({ matrix: { model: models("m-step-1000", "m-step-200", "m-step-2k") } })).toEqual([
    "200 1000 2000",
    1,
  ]);
  expect(await ticksOf({ matrix: { model: models("llama-2", "llama-3") } })).toEqual(["", 0]);
});

describe("what a search would find the answers in is refused:", () => {
  const searching = { ...RAG, retrievalOnly: true };
  test.each([
    ["a set", { set: "docs/set.csv" }, []],
    ["an output", { out: "docs/rows.csv" }, []],
    ["a report", {}, ["docs/report.md"]],
  ])("%s among the documents", async (_, options, report) => {
    const set = `question,answer,quote\nWhen?,noon,${JSON.stringify(FERRY)}\n`;
    const { path, folder } = project({ runs: [{ ...searching, ...options }] }, { "docs/set.csv": set });
    await expect(runFile(path, { report: report.map((name) => join(folder, name)) })).rejects.toThrow(
      "Keep it elsewhere",
    );
  });
});

test("an axis with no effect is refused, and empty bounds are no gate", async () => {
  const { path, write } = project({ runs: [{ ...RAG, retrievalOnly: true, matrix: prompts }] });
  await expect(runFile(path)).rejects.toThrow("systemPrompt has no effect");
  write("fairmark.yaml", { runs: [{ ...SCORE, min: {} }] });
  expect((await runFile(path)).runs[0]?.gateFailures).toBeUndefined();
});

test("a program's run is taken up only with the same variables, and the report says that it was", async () => {
  const program = `while read -r _; do echo "{\\"answer\\": \\"$SAYS\\"}"; done`;
  const { path, folder } = project({ runs: [{ ...QA, program }] });
  const report = [join(folder, "r.md")];
  const keptWith = async (says: string, maxCalls?: number) => {
    setVariable("SAYS", says);
    return kept(await runFile(path, { allow: [program], maxCalls, report }));
  };
  expect([await keptWith("noon", 1), await keptWith("dawn", 1), await keptWith("dawn")]).toEqual([
    [false],
    [false],
    [true],
  ]);
  expect(readFileSync(join(folder, "r.md"), "utf8")).toContain("left unfinished");
});
