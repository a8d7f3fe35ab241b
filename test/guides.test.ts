// Runs the guides' commands as their pages have them, but for a free port and a scripted model in place of each `hf:` one.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse } from "csv-parse/sync";
import MarkdownIt from "markdown-it";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../src/files/places.js";
import { COMMAND_PATH, start } from "./support/command.js";
import { readJsonLines, scratchFolder } from "./support/files.js";
import { type ModelCall, serveModel } from "./support/model-server.js";
import { carefulReply, jobOf } from "./support/question-writer.js";
import { freePort } from "./support/server.js";

function blocksOf(guide: string, language: string): string[] {
  return new MarkdownIt()
    .parse(readFileSync(packagePath("docs", guide), "utf8"), {})
    .filter(({ type, info }) => type === "fence" && info === language)
    .map(({ content }) => content);
}

/** In one shell, in a copy of the checkout's examples. A command must succeed, unless it ends in `# exits with N`. */
async function follow(guide: string, script: (call: ModelCall) => string = () => ""): Promise<string> {
  const [cwd, bin] = [scratchFolder(), scratchFolder()];
  for (const folder of ["examples", "assets/examples"]) {
    cpSync(packagePath(folder), join(cwd, folder), { recursive: true });
  }
  writeFileSync(join(bin, "fairmark"), `#!/bin/sh\nexec "${process.execPath}" "${COMMAND_PATH}" "$@"\n`, {
    mode: 0o755,
  });
  const server = await serveModel(script);
  onTestFinished(server.close);
  const commands = blocksOf(guide, "sh")
    .join("")
    .replaceAll("hf:", `remote:${server.url}@`)
    .replaceAll("8080", String(await freePort()))
    .replace(/# exits with (\d)$/gm, "&& exit 1 || test $? = $1");
  const env = { PATH: `${bin}${delimiter}${process.env.PATH}`, FAIRMARK_HOME: undefined, no_proxy: "127.0.0.1" };
  const stopJobs = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT";
  const { status, stdout, stderr } = await start("bash", ["-exc", `${stopJobs}\n${commands}`], { cwd, env }).ended;
  expect(status, stderr).toBe(0);
  return stdout;
}

function expectShownOutput(guide: string, stdout: string): void {
  const lines = blocksOf(guide, "text").flatMap((block) => block.trim().split("\n"));
  expect(lines).not.toEqual([]);
  for (const line of lines) expect(stdout).toContain(line);
}

test("compare two code models", async () => {
  const problems = readJsonLines<Record<string, string>>(packagePath("assets", "starter.jsonl"));
  const stdout = await follow("guide-code.md", ({ prompt, body }) => {
    const problem = problems.find(({ entry_point }) => prompt.includes(`def ${entry_point}(`));
    const solution = String(body.model).includes("360M") ? problem?.canonical_solution : "    return None\n";
    return `\`\`\`python\n${problem?.prompt}${solution}\`\`\``;
  });
  expect(stdout).toContain("B is better than A on pass@1.");
});

test("test your RAG system and gate CI on it", async () => {
  const table = readFileSync(packagePath("examples", "rag", "questions.csv"));
  const rows = parse<Record<"question" | "answer" | "quote", string>>(table, { columns: true });
  const stdout = await follow("guide-rag.md", ({ messages = [] }) => {
    const request = messages.at(-1)?.content ?? "";
    const job = jobOf(messages);
    if (job === "answer") return rows.find(({ question }) => request.includes(question))?.answer ?? "UNKNOWN";
    if (job !== "fact") return carefulReply(messages);
    const row = rows.find(({ quote }) => request.includes(`] ${quote}`));
    const line = request.split(`] ${row?.quote}`)[0]?.split("[").at(-1);
    return `Lines: ${line}\nQuestion: ${row?.question}\nAnswer: ${row?.answer}`;
  });
  expectShownOutput("guide-rag.md", stdout);
});

test("serve rewards to a trainer", async () => {
  expectShownOutput("guide-rewards.md", await follow("guide-rewards.md"));
});
