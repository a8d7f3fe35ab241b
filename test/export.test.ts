import { cpSync, readFileSync, writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../src/files/places.js";
import { type ExportResult, exportRun, listRuns, scorePairs, showRun } from "../src/index.js";
import { fairmark, fairmarkJson } from "./support/command.js";
import { readJsonLines, scratchFolder } from "./support/files.js";
import { freePort, serve } from "./support/server.js";

const candidate = "\u001b[31m\u009b=茶";
let run: string;

beforeAll(async () => {
  for (const name of Object.keys(process.env)) if (name.startsWith("MLFLOW_")) delete process.env[name];
  cpSync(packagePath("test", "fixtures", "stores", "format-1"), process.env.FAIRMARK_HOME as string, {
    recursive: true,
  });
  ({ run } = await scorePairs({ pairs: [{ candidate, reference: "茶" }] }));
});
afterEach(() => void vi.unstubAllEnvs());

const REPLIES: Record<string, object> = {
  "get-by-name": { experiment: { experiment_id: "7", name: "fairmark" } },
  create: { run: { info: { run_id: "r", artifact_uri: "mlflow-artifacts:/7/r/artifacts" } } },
};

/** Just enough of MLflow for faults. test/conformance/mlflow.test.ts has the real one. */
async function serveMlflow(interfere?: (step: string, response: ServerResponse, authorization?: string) => unknown) {
  const steps: { step: string; body: string; authorization?: string }[] = [];
  const { url, close } = await serve(({ url = "", headers: { authorization } }, body, response) => {
    const step = /[^/?]+(?=\?|$)/.exec(url)?.[0] ?? "";
    steps.push({ step, body, authorization });
    return interfere?.(step, response, authorization) || (REPLIES[step] ?? {});
  });
  onTestFinished(close);
  return { url, steps };
}

test("every kind of run gives the same rows in each format", async () => {
  const runs = await listRuns();
  expect(new Set(runs.map(({ kind }) => kind))).toEqual(new Set(["code", "qa", "questions", "score"]));
  for (const { run } of runs) {
    const path = (extension: string) => join(process.env.TEST_SCRATCH as string, `${run}.${extension}`);
    await showRun(run, { out: path("shown") });
    const rows = readJsonLines(path("shown"));
    for (const extension of ["jsonl", "json", "CSV", "tsv"]) await exportRun(run, { out: path(extension) });
    expect(readJsonLines(path("jsonl"))).toEqual(rows);
    expect(JSON.parse(readFileSync(path("json"), "utf8"))).toEqual(rows);
    const table: object[] = parse(readFileSync(path("CSV")), { bom: true, columns: true });
    expect(parse(readFileSync(path("tsv")), { bom: true, columns: true, delimiter: "\t" })).toEqual(table);
    expect(table).toHaveLength(rows.length);
    const numbers = rows.map((row) => Object.entries(row).filter(([, value]) => typeof value === "number"));
    expect(table).toMatchObject(
      numbers.map((row) => Object.fromEntries(row.map(([name, value]) => [name, `${value}`]))),
    );
  }
});

test("with no option the rows are printed, as JSON lines that cannot drive a terminal", async () => {
  const { status, stdout } = await fairmark(["export", "latest"]);
  expect([status, JSON.parse(stdout).candidate]).toEqual([0, candidate]);
  expect(stdout.trim()).not.toMatch(/\p{Cc}/u);
});

test("the variable alone uploads, unless a file is named", async () => {
  const { url, steps } = await serveMlflow();
  const env = { MLFLOW_TRACKING_URI: url };
  const out = join(scratchFolder(), "rows.csv");
  expect(await fairmarkJson(["export", run, "--out", out], { env })).toEqual({ run, rowCount: 1, out });
  expect(steps).toEqual([]);
  const { mlflow } = await fairmarkJson<ExportResult>(["export", run], { env });
  expect(mlflow).toMatchObject({ url: `${url}/#/experiments/7/runs/r`, status: "FINISHED" });
});

test.each([
  [{ out: "rows.xml" }, ".csv, .tsv, .xlsx"],
  [{ mlflow: true }, "MLFLOW_TRACKING_URI"],
  [{ experiment: "a" }, "MLFLOW_TRACKING_URI"],
  [{ mlflow: "file:///runs" }, "mlflow server --backend-store-uri"],
  [{ mlflow: "sqlite:///mlflow.db" }, "mlflow server --backend-store-uri"],
  [{ mlflow: "postgresql://me:hunter2@127.0.0.1/runs" }, "mlflow server --backend-store-uri"],
  [{ mlflow: "databricks" }, "workspace's address"],
  [{ mlflow: "me:hunter2@localhost:5000" }, "http://"],
])("%j is refused with advice", async (options, advice) => {
  const error = await exportRun(run, options).catch((error) => error);
  expect(error).toMatchObject({ kind: "usage", message: expect.stringContaining(advice) });
  expect(error.message).not.toContain("hunter2");
});

test("a server that is not there, or is not MLflow, is named", async () => {
  await expect(exportRun(run, { mlflow: `http://127.0.0.1:${await freePort()}` })).rejects.toThrow("cannot be reached");
  const answers: [number, string][] = [
    [200, "<html>Sign in</html>"],
    [200, "{}"],
    [302, ""],
    [404, "Not Found"],
  ];
  for (const [status, body] of answers) {
    const { url } = await serveMlflow((_, response) => response.writeHead(status).end(body));
    await expect(exportRun(run, { mlflow: url })).rejects.toThrow("does not answer as an MLflow server");
  }
});

test("credentials are sent as a header, and never logged or shown", async () => {
  vi.stubEnv("MLFLOW_TRACKING_TOKEN", "hunter2");
  const { url, steps } = await serveMlflow();
  expect(JSON.stringify(await exportRun(run, { mlflow: url }))).not.toContain("hunter2");
  expect(new Set(steps.map(({ authorization }) => authorization))).toEqual(new Set(["Bearer hunter2"]));
  expect(steps.map(({ body }) => body).join()).not.toContain("hunter2");

  const quoting = await serveMlflow((_, response, given) => response.writeHead(401).end(`No: ${given} hunter2`));
  for (const mlflow of [quoting.url, quoting.url.replace("//", "//me:hunter2@")]) {
    await expect(exportRun(run, { mlflow })).rejects.toThrow(/^MLflow at http:..127.*No: \w+ \[hidden\] \[hidden\]\)/);
  }
});

test("MLflow's rows keep a number's spelling", async () => {
  const file = join(scratchFolder(), "pairs.jsonl");
  writeFileSync(file, '{"candidate": "a", "reference": "a", "version": 3.10}\n');
  const { url, steps } = await serveMlflow();
  await exportRun((await scorePairs({ pairs: file })).run, { mlflow: url });
  expect(steps.find(({ step }) => step === "rows.jsonl")?.body).toContain('"version":3.10');
});

test("passing failures are tried again, and half an export is never FINISHED", async () => {
  let requests = 0;
  const flaky = await serveMlflow((_, response) => {
    if (++requests % 3 === 0) return requests % 2 === 0 ? response.destroy() : response.writeHead(503).end();
    return undefined;
  });
  expect((await exportRun(run, { mlflow: flaky.url })).mlflow?.artifacts).toHaveLength(3);

  const { url, steps } = await serveMlflow((step, response) => step === "rows.jsonl" && response.writeHead(413).end());
  await expect(exportRun(run, { mlflow: url })).rejects.toMatchObject({
    kind: "fault",
    message: expect.stringContaining("is incomplete"),
  });
  expect(steps.filter(({ step }) => step === "update").map(({ body }) => JSON.parse(body).status)).toEqual(["FAILED"]);
});
