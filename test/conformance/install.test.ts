import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Summary } from "../../src/core/summary.js";
import { packagePath } from "../../src/files/places.js";
import { start } from "../support/command.js";
import { FULL_CONFORMANCE } from "../support/files.js";
import { openNewcomer } from "../support/newcomer.js";

const NODES = [20, 24];
const MODEL = ["--model=hf:HuggingFaceTB/SmolLM2-135M-Instruct", "--max-output-tokens=16", "--no-cache"];
const ENCODER = "hf:sentence-transformers/all-MiniLM-L6-v2";

const CONSUMER = packagePath(".ci", "consumer");

/** npm cannot build a package from git under --global, so there it is packed first. */
const WAYS = [
  { node: 20, source: "tarball", isGlobal: false },
  { node: 24, source: "tarball", isGlobal: true },
  ...(FULL_CONFORMANCE
    ? [
        { node: 20, source: "tarball", isGlobal: true },
        { node: 20, source: "git", isGlobal: false },
        { node: 24, source: "git", isGlobal: false },
        { node: 24, source: "tarball", isGlobal: false },
      ]
    : []),
];

let newcomer: ReturnType<typeof openNewcomer>;
let tarball: string;

// Packed from the git URL, so that it holds nothing that only this checkout has, and Node 20's npm builds it too.
beforeAll(async () => {
  newcomer = openNewcomer(NODES);
  const { folder, run } = newcomer.openProject("packing", 20, CONSUMER);
  tarball = join(folder, (await run("npm", "pack", newcomer.gitUrl)).stdout.trim().split("\n").at(-1) ?? "");
});
afterAll(() => newcomer?.close());

type Project = ReturnType<typeof newcomer.openProject>;

async function compile(...args: string[]): Promise<void> {
  const { status, stdout } = await start(packagePath("node_modules", ".bin", "tsc"), args).ended;
  expect([status, stdout]).toEqual([0, ""]);
}

async function checkCommand({ folder, run }: Project, command: string): Promise<void> {
  const summaryOf = async (...args: string[]): Promise<Summary> =>
    JSON.parse((await run(command, ...args, "--json")).stdout);
  const code = await summaryOf("code", "starter", "--limit=1", ...MODEL);
  expect(code).toMatchObject({ counts: { scored: 1, excluded: 0 }, usage: { calls: 1 } });

  const scoring = ["--metrics=bertscore", `--bertscore-model=${ENCODER}`, "--bertscore-layer=6"];
  const search = ["--docs=docs", `--embeddings=${ENCODER}`, "--passages=1"];
  const answers = await summaryOf("qa", "set.json", ...search, ...MODEL, ...scoring);
  expect(answers.metrics.bertscore?.value).toBeGreaterThan(0.3);

  const { documents } = JSON.parse((await run(command, "read", "sample.pdf", "--json")).stdout);
  expect(documents[0].text).not.toBe("");
  await run(command, "report", answers.run, "--out=report.html");
  expect(readFileSync(join(folder, "report.html"), "utf8")).toMatch(/^<!doctype html>/i);
}

async function checkLibrary({ folder, run }: Project): Promise<void> {
  await compile("--project", folder);
  const figures = JSON.parse((await run("node", "program.js")).stdout);
  expect(figures).toEqual({ "pass@1": 0.5, "pass@2": 1, rouge: 1, own: 1 });
  expect((await run("node", "required.cjs")).stdout).toBe("0.5\n");
}

test.each(WAYS)("Node $node, from the $source, global: $isGlobal", async ({ node, source, isGlobal }) => {
  const name = `${node}-${source}-${isGlobal ? "global" : "local"}`;
  const project = newcomer.openProject(name, node, CONSUMER);
  cpSync(packagePath("test", "fixtures", "documents", "library-libreoffice.pdf"), join(project.folder, "sample.pdf"));
  expect((await project.run("node", "--version")).stdout).toMatch(`v${node}.`);

  const { stderr } = await project.run(
    "npm",
    "install",
    ...(isGlobal ? ["--global"] : []),
    source === "git" ? newcomer.gitUrl : tarball,
  );
  expect(stderr).not.toMatch(/EBADENGINE|deprecated/);
  expect(existsSync(join(project.folder, "node_modules", "onnxruntime-node"))).toBe(false);
  await checkCommand(project, isGlobal ? "fairmark" : "node_modules/.bin/fairmark");
  if (!isGlobal) await checkLibrary(project);
});
