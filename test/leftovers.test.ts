import { describe, expect, test } from "vitest";
import { scratchFolder } from "./support/files.js";
import { problemsFile as languageFile } from "./support/languages.js";
import { hasFile, startTraced } from "./support/leftovers.js";
import { problemsFile, rowsFile } from "./support/problems.js";

const testing = (task_id: string, solution: string) => [
  "--timeout",
  "60",
  "--samples",
  rowsFile([{ task_id, solution }]),
];

describe.runIf(process.platform === "linux")("kill -9 leaves no process and no temporary file", () => {
  test.each([
    ["running", "while True: pass"],
    ["sleeping", "import time\ntime.sleep(60)"],
  ])("while Python is %s", async (_, rest) => {
    const command = startTraced(["code", problemsFile(1), ...testing("add/1", `open('began', 'w')\n${rest}`)]);
    expect(await command.leftoversOfKill(hasFile("began"))).toEqual([]);
  });

  test.each([
    ["running", "for (;;);"],
    ["sleeping", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);"],
  ])("while JavaScript is %s", async (_, rest) => {
    const samples = testing("shout", `require("fs").writeFileSync("began", ""); ${rest}`);
    const command = startTraced(["code", "humaneval-js", "--problems", languageFile("js"), ...samples]);
    expect(await command.leftoversOfKill(hasFile("began"))).toEqual([]);
  });

  test("while the sandbox is starting", async () => {
    const command = startTraced(["code", problemsFile(1), ...testing("add/1", "while True: pass")]);
    expect(await command.leftoversOfKill(({ commands }) => commands.join().includes("worker.py"))).toEqual([]);
  });

  test("while expected values are being written", async () => {
    const canonical_solution = "def f(x):\n  open('began', 'w')\n  while True: pass";
    const task = { task_id: "Mbpp/1", prompt: '"""f"""\n', entry_point: "f", canonical_solution };
    const problems = rowsFile([{ ...task, base_input: [[1]], plus_input: [[2]] }]);
    const args = ["code", "mbpp+", "--problems", problems, ...testing("Mbpp/1", "")];
    // The name tries the quoting of what is to be removed.
    const command = startTraced(args, { FAIRMARK_CACHE: `${scratchFolder()}/it's a\n$cache` });
    expect(await command.leftoversOfKill(hasFile("began"))).toEqual([]);
  });
});
