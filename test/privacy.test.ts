import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cachePath, homeFolder } from "../src/files/places.js";
import { compareRuns, evaluateAnswers, listRuns, renderReport, rescoreRun, resumeRun, showRun } from "../src/index.js";
import { outFile, readJsonLines, scratchFolder } from "./support/files.js";
import { HOW_HOT, harbourDocs, setFile, WHEN } from "./support/harbour.js";
import { modelServer, service } from "./support/test-servers.js";

const SECRET = "s3cret+0123456789";

const freshCache = () => vi.stubEnv("FAIRMARK_CACHE", scratchFolder());
beforeEach(() => void freshCache().stubEnv("FAIRMARK_HOME", scratchFolder()));
afterEach(() => vi.unstubAllEnvs());

const pathsIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
const storedFiles = () => [homeFolder(), cachePath()].flatMap(pathsIn).filter((path) => statSync(path).isFile());
const expectNoSecretStored = () =>
  expect(storedFiles().filter((path) => readFileSync(path, "latin1").includes("s3cret"))).toEqual([]);

const asking = (more: object) => evaluateAnswers({ set: setFile(WHEN, HOW_HOT), metrics: ["f1"], ...more });
const askingModel = (more: object) => asking({ docs: harbourDocs(), search: "keyword", ...more });

test("model options are stored only where harmless, and resume asks for the rest", async () => {
  let isBroken = true;
  const server = await modelServer(({ body, prompt }) => {
    const echo = JSON.stringify([body.hf_token, body.extra_headers]);
    return isBroken && prompt.includes(HOW_HOT.question) ? { status: 400, message: echo } : echo;
  });
  const withheld = { hf_token: `a${SECRET}`, extra_headers: { "x-team": `b${SECRET}` }, pin: 12_345_678 };
  const harmless = { top_k: 40, min_p: 0.05, reasoning_effort: "low", response_format: { type: "text" } };
  const { run } = await askingModel({ model: server.model, modelOptions: { ...withheld, ...harmless } });
  const digest = expect.stringMatching(/^\[hidden:\w{8}\]$/);
  expect((await showRun(run)).settings).toMatchObject({
    system: {
      model: { modelOptions: { ...harmless, hf_token: "[hidden]", extra_headers: { "x-team": digest }, pin: digest } },
    },
  });

  isBroken = false;
  await expect(resumeRun(run)).rejects.toThrow("--model-option hf_token=… --model-option extra_headers=…");
  await expect(resumeRun(run, { modelOptions: { ...withheld, top_k: 1 } })).rejects.toThrow("top_k is not as");
  expect((await resumeRun(run, { modelOptions: withheld })).counts.scored).toBe(2);
  expect(server.calls.at(-1)?.body).toMatchObject({ ...withheld, ...harmless });
  expectNoSecretStored();
});

test("an endpoint's query, body and headers are kept out of the run, also where a good reply repeats them", async () => {
  const endpoint = await service(({ url, headers }, body, response) => {
    const answer = ["harbour", url, body, headers["x-team"], headers.cookie?.split(/[=;]/)[1]].join(" ");
    // As .NET writes a plus sign.
    return response.end(JSON.stringify({ answer }).replaceAll("+", "\\u002B"));
  });
  const { run } = await asking({
    endpoint: `${endpoint}/ask?jwt=a${SECRET}&ticket=b${encodeURIComponent(SECRET)}&k=3`,
    request: { q: "{{question}}", login: { with: `c${SECRET}` }, collection: "harbour" },
    headers: [`X-Team: d${SECRET}`, `Cookie: session=e${SECRET}; theme=dark`],
  });
  expectNoSecretStored();
  expect(await renderReport([run])).toMatch(/\/ask\?ticket=\[hidden:\w{8}\]&amp;k=3/);
  // An ordinary word stays in the answer, or it would move the score.
  expect(storedFiles().some((path) => readFileSync(path, "latin1").includes('"answer":"harbour /ask'))).toBe(true);
});

test("a token in a path is not stored, and resume asks for the address again", async () => {
  let isBroken = true;
  const root = await service(({ url }, body, response) => {
    response.statusCode = isBroken && body.includes(HOW_HOT.question) ? 400 : 200;
    return response.end(JSON.stringify({ answer: url }));
  });
  const tokens = ["0b9f6c1e-52d7-4a38-9e60-7d41c2a8f3b5", "bot7:Xk29fLq0Zr8mWd4T", "qXzRtLmWvKpNbHcYdJ"];
  const endpoint = `${root}/v2/gpt-4o-mini-2024-07-18/${tokens.join("/")}/chatCompletions`;
  const { run, title } = await asking({ endpoint });
  expect(title).toMatch(/\/v2\/gpt-4o-mini-2024-07-18(\/\[hidden:\w{8}\]){3}\/chatCompletions/);

  isBroken = false;
  await expect(resumeRun(run)).rejects.toThrow("did not store its --endpoint");
  expect((await resumeRun(run, { endpoint })).counts.scored).toBe(2);
  const stored = storedFiles().map((path) => readFileSync(path, "latin1"));
  expect(tokens.filter((token) => stored.join().includes(token))).toEqual([]);
});

test("a run from elsewhere gets a key only once the user names its address", async () => {
  const seen: unknown[] = [];
  const endpoint = await service(({ headers }, _, response) => {
    seen.push(headers["x-pass"]);
    return response.writeHead(400).end();
  });
  vi.stubEnv("SOME_VARIABLE", "the stranger's");
  const { run } = await asking({ endpoint, headers: [`X-Pass: \${SOME_VARIABLE}`] });
  freshCache().stubEnv("SOME_VARIABLE", SECRET);
  await expect(resumeRun(run)).rejects.toThrow(`would send your SOME_VARIABLE to ${endpoint}`);
  expect(seen).not.toContain(SECRET);
  await resumeRun(run, { endpoint });
  await resumeRun(run);
  expect(seen.filter((value) => value === SECRET)).toHaveLength(4);
});

test("so do its remote model, judge and embeddings, even after a use without the key", async () => {
  const { model } = await modelServer(() => ({ status: 400 }));
  const system = () => "noon";
  const runs = {
    model: await askingModel({ model }),
    judge: await asking({ system, judge: model }),
    embeddings: await askingModel({ model: () => Promise.reject(Error("no")), search: "vector", embeddings: model }),
  };
  freshCache().stubEnv("REMOTE_API_KEY", "");
  await resumeRun(runs.model.run);
  vi.stubEnv("REMOTE_API_KEY", SECRET);
  await expect(resumeRun(runs.model.run)).rejects.toThrow(`name it yourself: --model ${model}`);
  await expect(resumeRun(runs.judge.run)).rejects.toThrow(`--judge ${model}`);
  await expect(rescoreRun(runs.judge.run)).rejects.toThrow(`--judge ${model}`);
  await expect(resumeRun(runs.embeddings.run, { model: async () => "" })).rejects.toThrow(`--embeddings ${model}`);
  await expect(resumeRun(runs.judge.run, { judge: model })).resolves.toBeDefined();
});

test("compare names a difference in the address", async () => {
  const made = [];
  for (const server of [await modelServer(() => "noon"), await modelServer(() => "noon")]) {
    vi.stubEnv("OPENAI_BASE_URL", server.url).stubEnv("OPENAI_API_KEY", SECRET);
    made.push({
      ...(await askingModel({ model: "openai:m", search: "vector", embeddings: "openai:e" })),
      url: server.url,
    });
  }
  const [a, b] = made;
  const compared = JSON.stringify(await compareRuns(`${a?.run}`, `${b?.run}`));
  for (const setting of ["system.model.address", "embeddingsAddress"]) {
    expect(compared).toContain(`"${setting}":${JSON.stringify({ a: a?.url, b: b?.url })}`);
  }
});

test("runs, indexes and cached replies are their owner's alone, also those that were open", async () => {
  const { model } = await modelServer(() => "noon");
  const databases = () => storedFiles().filter((path) => /\.(db|sqlite)(-wal|-shm)?$/.test(path));
  const open = () => databases().filter((path) => statSync(path).mode & 0o077);
  await askingModel({ model, temperature: 0 });
  expect(databases().join()).toMatch(/runs.*index.*replies|runs.*replies.*index/);
  expect(open()).toEqual([]);
  for (const path of [homeFolder(), cachePath()].flatMap(pathsIn)) chmodSync(path, 0o755);
  await listRuns();
  expect(open().filter((path) => path.startsWith(homeFolder()))).toEqual([]);
  await askingModel({ model, temperature: 0 });
  expect(open()).toEqual([]);
});

test("the page names no account's home folder that an error did", async () => {
  const paths = [
    "/home/alice/rag.py",
    "/Users/bob.k/x",
    "C:\\Users\\Carol Lee\\x",
    "/var/home/dave/x",
    "/mnt/c/Users/erin/x",
  ];
  const { run } = await asking({ system: () => Promise.reject(Error(`Cannot read ${paths.join(" or ")}`)) });
  const page = await renderReport([run]);
  expect(page).toContain("Cannot read ~/rag.py");
  expect(page).not.toMatch(/alice|bob\.k|Carol|Lee\\|home\/dave|Users\/erin/);
});

test("a value of the request that the set has too, or that is no ASCII, stays in an answer", async () => {
  const request = {
    q: "{{question}}",
    product: "ThinkPad-X1-Gen11",
    fallback: "抱歉，根據提供的文件，我無法回答這個問題。",
  };
  const endpoint = await service((_, __, response) =>
    response.end(JSON.stringify({ answer: request.product + request.fallback })),
  );
  const out = outFile();
  await asking({ set: setFile({ question: "Which?", answer: request.product }), endpoint, request, out });
  expect(readJsonLines(out)[0]?.response).toBe(request.product + request.fallback);
});
