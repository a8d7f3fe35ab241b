import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { packagePath } from "../../src/files/places.js";
import { type ExportResult, exportRun, listRuns, resumeRun, runTask, showRun } from "../../src/index.js";
import { fairmark, start } from "../support/command.js";
import { scratchFolder } from "../support/files.js";
import { freePort } from "../support/server.js";

const MLFLOW = process.env.MLFLOW ?? "mlflow";
const [USER, PASSWORD] = ["admin", "a-password-for-this-test"];
const authorization = `Basic ${btoa(`${USER}:${PASSWORD}`)}`;
const folder = scratchFolder();
let address: string;
let server: ReturnType<typeof start>;

/** One server, under a path prefix and behind a sign-in, since each takes seconds to start. */
beforeAll(async () => {
  for (const name of Object.keys(process.env)) if (name.startsWith("MLFLOW_")) delete process.env[name];
  const port = await freePort();
  address = `http://127.0.0.1:${port}/tracking`;
  const env = {
    MLFLOW_DISABLE_TELEMETRY: "true",
    MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false",
    MLFLOW_AUTH_ADMIN_PASSWORD: PASSWORD,
    MLFLOW_FLASK_SERVER_SECRET_KEY: "a-key-for-this-test",
    MLFLOW_AUTH_CONFIG_PATH: join(folder, "auth.ini"),
  };
  // Without the cache, each request would hash the password anew.
  const settings = ["default_permission = READ", "database_uri = sqlite:///auth.db", `admin_username = ${USER}`];
  writeFileSync(env.MLFLOW_AUTH_CONFIG_PATH, ["[mlflow]", ...settings, "auth_cache_ttl_seconds = 600"].join("\n"));
  const flags = ["--host=127.0.0.1", `--port=${port}`, "--workers=1", "--static-prefix=/tracking"];
  const stores = ["--app-name=basic-auth", "--backend-store-uri=sqlite:///runs.db"];
  server = start(MLFLOW, ["server", ...flags, ...stores], { cwd: folder, env, detached: true });
  const failed = server.ended.then(({ stderr }) => Promise.reject(new Error(`mlflow ended:\n${stderr.slice(-2000)}`)));
  failed.catch(() => {});
  while (!(await fetch(`${address}/health`).catch(() => undefined))) await Promise.race([failed, sleep(200)]);
  Object.assign(process.env, {
    MLFLOW_TRACKING_URI: address,
    MLFLOW_TRACKING_USERNAME: USER,
    MLFLOW_TRACKING_PASSWORD: PASSWORD,
  });
  cpSync(packagePath("test", "fixtures", "stores", "format-1"), process.env.FAIRMARK_HOME as string, {
    recursive: true,
  });
});

afterEach(() => void vi.unstubAllEnvs());
afterAll(async () => {
  // The server's worker is in its process group.
  if (server.child.pid && server.child.exitCode === null) process.kill(-server.child.pid, "SIGKILL");
  await server.ended;
});

async function call(path: string, body?: object): Promise<Response> {
  const headers = { authorization, "content-type": "application/json" };
  const response = await fetch(address + path, {
    headers,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

type Entries = { key: string; value: unknown }[];

interface Replies {
  experiment_id: string;
  metrics: Entries;
  runs: unknown[];
  run: { info: Record<string, unknown>; data: Record<"metrics" | "params" | "tags", Entries> };
}

const api = async (route: string, body?: object) =>
  (await (await call(`/api/2.0/mlflow/${route}`, body)).json()) as Replies;

/** What the server holds of an export. */
async function logged({ mlflow }: ExportResult) {
  const { info, data } = (await api(`runs/get?run_id=${mlflow?.runId}`)).run;
  const byKey = (entries: Entries) => Object.fromEntries(entries.map(({ key, value }) => [key, value]));
  const artifact = async (path: string) => (await call(`/get-artifact?run_id=${mlflow?.runId}&path=${path}`)).text();
  return { info, metrics: byKey(data.metrics), params: byKey(data.params), tags: byKey(data.tags), artifact };
}

let broken = false;
const task = {
  async solve(input: string) {
    if (broken && input === "b") throw new Error("The system is down.");
    return input;
  },
  scorers: [
    { name: "size", score: async ({ output }: { output: string }) => ({ values: { a: Number(output === "a") } }) },
  ],
};
const cases = ["a", "b"].map((id) => ({ id, input: id, expected: null }));
const newRun = (more = {}) => runTask({ title: "Letters", cases, task, ...more });

test("every kind of run arrives with its parameters, figures, intervals, counts, report and rows", async () => {
  await newRun();
  const runs = await listRuns();
  expect(new Set(runs.map(({ kind }) => kind)).size).toBe(5);
  for (const { run } of runs) {
    const { metrics, counts, shortfall, createdAt, seed, versions } = await showRun(run);
    const result = await exportRun(run);
    const held = await logged(result);
    expect(held.info.start_time).toBe(Date.parse(createdAt));
    expect(held.info.status === "FINISHED").toBe(shortfall === undefined);
    expect(held.params).toMatchObject({ seed: String(seed), "versions.fairmark": versions.fairmark });
    expect(held.metrics).toMatchObject({ "counts.planned": counts.planned, "counts.faults": counts.faults });
    for (const [name, { value, low, high, n }] of Object.entries(metrics)) {
      const key = name.replace("@", "_at_");
      expect(held.metrics).toMatchObject({ [key]: value, [`${key}_low`]: low, [`${key}_high`]: high, [`${key}_n`]: n });
    }
    expect(await held.artifact("report.html")).toMatch(/^<!doctype html>/i);
    expect(JSON.parse(await held.artifact("summary.json")).metrics).toEqual(metrics);
    expect((await held.artifact("rows.jsonl")).trim().split("\n")).toHaveLength(result.rowCount);
  }
});

test("an incomplete run is not FINISHED, and exporting it again updates the one MLflow run", async () => {
  broken = true;
  const { run } = await newRun({ name: "nightly" });
  const first = await exportRun(run, { experiment: "評估 / it's" });
  expect(await logged(first)).toMatchObject({
    info: { status: "FAILED", run_name: "nightly" },
    metrics: { a: 1, "counts.faults": 1 },
    tags: { "fairmark.shortfall": expect.stringContaining("1 of 2 lack a score") },
  });
  broken = false;
  await resumeRun(run, { task });
  await exportRun(run, { experiment: "評估 / it's" });
  vi.stubEnv("MLFLOW_EXPERIMENT_ID", first.mlflow?.experimentId);
  const last = await exportRun(run);
  expect(last.mlflow).toMatchObject({ runId: first.mlflow?.runId, updated: true });
  const held = await logged(last);
  expect(held).toMatchObject({ info: { status: "FINISHED" }, metrics: { a: 0.5, "counts.faults": 0 } });
  expect(held.tags).not.toHaveProperty(["fairmark.shortfall"]);
  expect(await held.artifact("rows.jsonl")).not.toContain("is down");
  expect((await api("runs/search", { experiment_ids: [last.mlflow?.experimentId] })).runs).toHaveLength(1);
  expect((await api(`metrics/get-history?run_id=${last.mlflow?.runId}&metric_key=a`)).metrics).toHaveLength(2);

  await api("runs/delete", { run_id: last.mlflow?.runId });
  expect((await exportRun(run)).mlflow?.updated).toBe(false);
});

test("an interrupted run is KILLED", async () => {
  const { run } = await newRun({ signal: AbortSignal.abort() });
  expect((await logged(await exportRun(run))).info.status).toBe("KILLED");
});

test("keys and values that MLflow would refuse are made to fit", async () => {
  const names = ["a@b", "a_at_b", "A@B", "../x", "/", "正確率 (%)", "茶".repeat(300)];
  const many = Array.from({ length: 250 }, (_, at) => `m${at}`);
  const values = Object.fromEntries([...names, ...many].map((name, at) => [name, at]));
  const scorers = [{ name: "all", score: async () => ({ values }) }];
  const settings = { ...values, prompt: `\0${"😀".repeat(9000)}` };
  const { run } = await newRun({ title: "長".repeat(3000), task: { ...task, scorers }, settings });
  const { metrics, params } = await logged(await exportRun(run));
  expect(metrics).toMatchObject({ a_at_b: 0, a_at_b_2: 1, A_at_B_3: 2, m249: 256 });
  expect(params["task.prompt"]).toMatch(/^\\u0000(?:😀)+…$/u);
});

test("a deleted or missing experiment, a missing prefix and a wrong password each get their own message", async () => {
  const { experiment_id } = await api("experiments/create", { name: "gone" });
  await api("experiments/delete", { experiment_id });
  const refusals: [NodeJS.ProcessEnv, string][] = [
    [{ MLFLOW_EXPERIMENT_NAME: "gone" }, `restore --experiment-id ${experiment_id}`],
    [{ MLFLOW_EXPERIMENT_ID: "999" }, "has no experiment 999"],
    [{ MLFLOW_TRACKING_URI: new URL(address).origin }, "path prefix"],
    [{ MLFLOW_TRACKING_PASSWORD: "not-the-password" }, "refused access"],
    [{ MLFLOW_TRACKING_URI: address.replace("//", "//admin:not-the-password@") }, "refused access"],
  ];
  for (const [env, message] of refusals) {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const error = await exportRun("latest").catch((error) => error);
    expect(error).toMatchObject({ kind: "usage", message: expect.stringContaining(message) });
    expect(error.message).not.toMatch(/not-the-password|a-password/);
    vi.unstubAllEnvs();
  }
});

test("the command prints the run's page", async () => {
  const { status, stdout } = await fairmark(["export", "latest", "--mlflow", address, "--experiment", "by-command"]);
  expect([status, stdout]).toEqual([0, expect.stringContaining(`${address}/#/experiments/`)]);
});

// To a client, a server with --no-serve-artifacts differs only in giving every run such a location.
test("where artifacts are not proxied the server stores them, and one too large for that is named", async () => {
  await api("experiments/create", { name: "direct", artifact_location: join(folder, "direct") });
  const { run } = await newRun({ cases: [{ id: "a", input: "a".repeat(6e6), expected: null }] });
  const result = await exportRun(run, { experiment: "direct" });
  expect(result.mlflow?.warnings).toEqual([expect.stringMatching(/^rows.jsonl was not uploaded.*too large/)]);
  const held = await logged(result);
  expect([held.info.status, held.metrics["counts.scored"]]).toEqual(["FINISHED", 1]);
  expect(await held.artifact("report.html")).toMatch(/^<!doctype html>/i);
});
