import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { fairmark, fairmarkJson, startFairmark } from "./support/command.js";
import { jsonLines, outFile, readJsonLines, scratchFile, scratchFolder } from "./support/files.js";
import { CHAT_REPLIES, problemsFile, TASKS } from "./support/languages.js";
import { serveModel } from "./support/model-server.js";

const JAVASCRIPT = ["code", "humaneval-js", "--problems", problemsFile("js")];

test("a chat model is asked for the function, and a base model continues the prompt to the task's stops", async () => {
  const server = await serveModel(({ messages, index }) =>
    messages ? (CHAT_REPLIES.js[index] ?? "No.") : "  return text.toUpperCase();\n}\n",
  );
  onTestFinished(server.close);
  const chat = await fairmarkJson([...JAVASCRIPT, "--model", server.model, "--prompt-style", "chat", "-n", "5"]);
  expect(chat.outcomes).toEqual({ passed: 4, "no code found": 1 });
  const base = await fairmarkJson([...JAVASCRIPT, "--model", server.model, "--prompt-style", "completion"]);
  expect(base.outcomes).toEqual({ passed: 1 });
  expect(server.calls.at(-1)?.body).toMatchObject({ prompt: TASKS.js.prompt.trimEnd(), stop: TASKS.js.stop_tokens });
});

test("tests that do not compile are left out by name", async () => {
  const tests = { sound: TASKS.js.tests, broken: "test(;" };
  const rows = Object.entries(tests).map(([name, text]) => ({ ...TASKS.js, name, tests: text }));
  const samples = rows.map(({ name }) => ({ task_id: name, completion: "return text.toUpperCase(); }" }));
  const out = outFile();
  const args = [
    "--problems",
    scratchFile("p.jsonl", jsonLines(rows)),
    "--samples",
    scratchFile("s.jsonl", jsonLines(samples)),
  ];
  // The second run has the first one's controls in the cache.
  for (const _ of [1, 2]) {
    const { metrics, notes, warnings } = await fairmarkJson(["code", "humaneval-js", ...args, "--out", out]);
    expect(metrics["pass@1"]).toMatchObject({ value: 1, n: 1 });
    expect([notes, warnings]).toEqual([[expect.stringMatching(/^broken is left/)], []]);
  }
  expect(readJsonLines(out).map(({ passed }) => passed)).toEqual([true, false]);
});

test.each([
  ["shout('a');", /pass with a stub that does nothing/],
  ["it('shouts', () => shout('a'));", /a name that the prompt does not define.*it is not defined/],
  [`${TASKS.js.tests}\nfunction testMore() {}`, /define testMore and never call it/],
])("tests that never run are refused: %s", async (tests, reason) => {
  const problems = scratchFile("p.jsonl", jsonLines([{ ...TASKS.js, name: "shout", tests }]));
  const samples = scratchFile("s.jsonl", jsonLines([{ task_id: "shout", completion: "}" }]));
  const { status, stderr } = await fairmark(["code", "humaneval-js", "--problems", problems, "--samples", samples]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
});

test("a missing toolchain stops the run before the model is called", async () => {
  const server = await serveModel(() => "");
  onTestFinished(server.close);
  const args = ["code", "humaneval-java", "--problems", problemsFile("java"), "--model", server.model];
  const { status, stderr } = await fairmark(args, { env: { JAVA_HOME: scratchFolder() } });
  expect([status, server.calls]).toEqual([2, []]);
  expect(stderr).toMatch(/Install a JDK/);
});

test.runIf(process.platform === "linux")("kill -9 leaves no sample and no folder", async () => {
  const temporary = scratchFolder();
  const samples = scratchFile(
    "s.jsonl",
    jsonLines([{ task_id: "shout", solution: "require('fs').writeFileSync('pid', String(process.pid)); for (;;);" }]),
  );
  const { child } = startFairmark([...JAVASCRIPT, "--samples", samples, "--timeout", "60"], {
    env: { TMPDIR: temporary },
  });
  const pid = await vi.waitFor(() => {
    const path = readdirSync(temporary, { recursive: true, encoding: "utf8" }).find((name) => name.endsWith("pid"));
    const text = readFileSync(join(temporary, path ?? ""), "utf8");
    expect(text).toMatch(/\d/);
    return Number(text);
  }, 60_000);
  child.kill("SIGKILL");
  await vi.waitFor(() => expect(readdirSync(temporary)).toEqual([]), 10_000);
  expect(() => process.kill(pid, 0)).toThrow(/ESRCH/);
});
