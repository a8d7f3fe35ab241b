import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/files/places.js";
import { listRuns } from "../../src/index.js";
import { start } from "../support/command.js";
import { outsideData, scratchFolder } from "../support/files.js";

const SMALLEST = "hf:HuggingFaceTB/SmolLM2-135M-Instruct";
const cwd = scratchFolder();

/** Gives what it printed, and the newest stored run. */
async function runExample(name: string, ...args: string[]) {
  const tsx = packagePath("node_modules", ".bin", "tsx");
  const env = { FAIRMARK_DATA: outsideData("benchmarks") };
  const { status, stdout, stderr } = await start(tsx, [packagePath("examples", name), ...args], { cwd, env }).ended;
  expect(status, stderr).toBe(0);
  return { stdout, run: (await listRuns())[0] };
}

test("the examples type-check against the built package", async () => {
  const { status, stdout } = await start(packagePath("node_modules", ".bin", "tsc"), ["-p", packagePath("examples")])
    .ended;
  expect([status, stdout]).toEqual([0, ""]);
});

test("humaneval.ts gives the same pass@k both ways", async () => {
  const { stdout, run } = await runExample("humaneval.ts", SMALLEST, "--limit=1", "--max-output-tokens=32");
  expect(run).toMatchObject({ title: expect.stringContaining(SMALLEST), counts: { scored: 5 } });
  const figures = stdout.match(/^pass@\d.*?%/gm)?.map((line) => line.replace(" by codeEval", ""));
  expect(figures).toHaveLength(4);
  expect(figures?.slice(2)).toEqual(figures?.slice(0, 2));
});

test("documents.ts writes two sets, evaluates on one and saves the logs", async () => {
  const { stdout, run } = await runExample("documents.ts", "--questions=1");
  const written = (name: string) => JSON.parse(readFileSync(join(cwd, "example-output", name), "utf8"));
  expect(written("set.json").question).toHaveLength(1);
  expect(written("topic.json").evidence[0][0].source).toContain("ferry");
  expect(written("log.json")).toHaveLength(3);
  expect(run?.metrics.bertscore?.value).toBeGreaterThan(0.5);
  expect(stdout).toMatch(/^rouge-l: /m);
});

test("custom-task.ts does no worse than chance", async () => {
  const { run } = await runExample("custom-task.ts");
  expect(run).toMatchObject({ kind: "task", counts: { scored: 6 } });
  expect(run?.metrics.accuracy?.value).toBeGreaterThanOrEqual(0.5);
});
