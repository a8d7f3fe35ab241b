import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, onTestFinished, test } from "vitest";
import { zipOf } from "../../../../test/support/documents.js";
import { outFile, readJsonLines } from "../../../../test/support/files.js";
import { rowsFile } from "../../../../test/support/problems.js";
import { emptyPython } from "../../../../test/support/pythons.js";
import { serve } from "../../../../test/support/server.js";
import { sha256 } from "../../../core/hash.js";
import { evaluateCode, loadBenchmark } from "../../../index.js";
import { installedPython, installPackages } from "../../../sandbox/environment.js";
import { benchmarkNamed } from "../problems.js";

const HEADER = "import math\ndef task_func(x):\n";
const TASK = {
  task_id: "BigCodeBench/0",
  complete_prompt: `${HEADER}    """Gives the root of x."""\n`,
  instruct_prompt: "Give the root of x.",
  code_prompt: HEADER,
  canonical_solution: "    return math.sqrt(x)",
  test: `import unittest
from unittest.mock import patch
class TestCases(unittest.TestCase):
    def test_root(self):
        self.assertEqual(task_func(9), 3)
    @patch(__name__ + ".math.sqrt", return_value=7)
    def test_mocked(self, _):
        self.assertEqual(task_func(9), 7)`,
  entry_point: "task_func",
};

async function served(content: Buffer) {
  const server = await serve(({ url }, _, response) => response.writeHead(url === "/file" ? 200 : 404).end(content));
  onTestFinished(server.close);
  return { url: `${server.url}/file`, sha256: sha256(content) };
}

test("the official Parquet file is downloaded and read", async () => {
  const columnData = Object.entries(TASK).map(([name, value]) => ({ name, data: [value] }));
  const file = benchmarkNamed("bigcodebench-hard").dataset.file as object;
  Object.assign(file, await served(Buffer.from(parquetWriteBuffer({ columnData }))));
  expect(await loadBenchmark("bigcodebench-hard")).toMatchObject([
    { taskId: TASK.task_id, prompt: TASK.complete_prompt },
  ]);
});

test("an installation names the Python that it needs, and goes on without a data file that cannot be had", async () => {
  const packages = { requirements: ["pip"], size: "1 MB" };
  await expect(installPackages({ ...packages, python: "2.1" }, { python: "python3" })).rejects.toThrow(
    "need Python 2.1",
  );
  const file = await served(await zipOf({ "words.txt": "words" }));
  const data = [
    { ...file, name: "data/gone.txt", url: `${file.url}-gone` },
    { ...file, name: "data/words.zip" },
  ];
  const notices: string[] = [];
  await installPackages({ ...packages, data }, { observer: { notice: (text) => notices.push(text) } });
  expect(notices.join("\n")).toMatch(/about 1 MB.*HTTP 404.*left out/s);
  expect(readFileSync(join(installedPython(packages) as string, "../../data/words.txt"), "utf8")).toBe("words");
});

describe.runIf(process.platform === "linux")("testing", () => {
  const problems = rowsFile([TASK]);
  const python = emptyPython();

  test("says how to install its packages", async () => {
    const samples = rowsFile([{ task_id: TASK.task_id, completion: "" }]);
    await expect(evaluateCode({ benchmark: "bigcodebench", problems, samples })).rejects.toThrow(
      "--install bigcodebench",
    );
  });

  test("calibrates a solution, and takes no skipped test for a pass", async () => {
    const samples = [
      { solution: "def task_func(x):\n    return math.sqrt(x)" },
      { completion: "    return math.sqrt(x)" },
      { completion: "    return x ** 0.5" },
      { completion: "    raise unittest.SkipTest()" },
      { completion: "    pass\nimport unittest\nunittest.TestCase.__unittest_skip__ = True" },
      { completion: "    os._exit(0)" },
    ].map((sample) => ({ task_id: TASK.task_id, ...sample }));
    const out = outFile();
    await evaluateCode({ benchmark: "bigcodebench", problems, samples: rowsFile(samples), python, out, workers: 1 });
    expect(readJsonLines(out).map(({ passed }) => passed)).toEqual([true, true, false, false, false, false]);
  });

  test("the instruct prompt shows a model the prose alone", async () => {
    let asked = "";
    async function model(prompt: string) {
      asked = prompt;
      return "```python\ndef task_func(x):\n    return math.sqrt(x)\n```";
    }
    const summary = await evaluateCode({ benchmark: "bigcodebench-instruct", problems, model, python, workers: 1 });
    expect(asked).toMatch(/markdown code block:\nGive the root of x\.\n$/);
    expect(summary.outcomes).toEqual({ passed: 1 });
  });
});
