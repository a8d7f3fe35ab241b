import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fairmarkJson } from "../support/command.js";
import { jsonLines, outFile, readJsonLines, scratchFile, scratchFolder } from "../support/files.js";
import { serveModel } from "../support/model-server.js";

const fenced = (code: string) => `\`\`\`\n${code}\n\`\`\``;

const goSign = (body: string) => `package sign\n\nfunc sign(n int) int {\n${body}\n}`;
const javaSign = (body: string) => `package com.eval;\n\nclass Sign {\n  static int sign(int n) {\n${body}\n  }\n}`;
const GO_BODY = "if n < 0 {\nreturn -1\n}\nreturn 1";
const JAVA_BODY = "if (n < 0) {\nreturn -1;\n}\nreturn 1;";

function goTests(name: string, call: string, pairs: number[][]): string {
  const runs = pairs.map(([n, sign]) => `t.Run("", func(t *testing.T) { assert.Equal(t, ${sign}, ${call}(${n})) })`);
  return `package ${name}\nimport (\n"testing"\n"github.com/stretchr/testify/assert"\n)\nfunc TestAll(t *testing.T) {\n${runs.join("\n")}\n}`;
}

function javaTests(name: string, call: string, pairs: number[][]): string {
  const methods = pairs.map(
    ([n, sign], index) => `@Test void t${index}() { Assertions.assertEquals(${sign}, ${name}.${call}(${n})); }`,
  );
  return `package com.eval;\nimport org.junit.jupiter.api.*;\nclass ${name}Test {\n${methods.join("\n")}\n}`;
}

const BOTH = [
  [-5, -1],
  [5, 1],
];
const [MAIN, TEST] = ["src/main/java/com/eval/Sign.java", "src/test/java/com/eval/SignTest.java"];

function ownFolder(): string {
  const files = {
    "golang/small/go.mod": "module sign",
    "golang/small/sign.go": goSign(GO_BODY),
    "golang/broken/repository.json": '{"tasks": ["code-repair"]}',
    "golang/broken/sign/sign.go": goSign("return missing"),
    "golang/broken/sign/sign_test.go": goTests("sign", "sign", BOTH),
    "java/small/repository.json": '{"tasks": ["write-tests"]}',
    [`java/small/${MAIN}`]: javaSign(JAVA_BODY),
    [`java/other/${MAIN}`]: javaSign("return org.example.Library.sign(n);"),
    "golang/broken/other/sign.go": goSign("return ("),
    "golang/broken/other/sign_test.go": 'package sign\nimport _ "example.com/library"',
    "java/ported/repository.json": '{"tasks": ["transpile"]}',
    [`java/ported/sign/${MAIN}`]: javaSign(""),
    [`java/ported/sign/${TEST}`]: javaTests("Sign", "sign", BOTH),
    "java/ported/sign/implementation/sign.go": goSign(GO_BODY),
  };
  const folder = scratchFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

type Expectation = [task: string, reply: string, points: number];

async function expectPoints(folder: string, cases: Expectation[]) {
  const out = outFile();
  const samples = scratchFile("samples.jsonl", jsonLines(cases.map(([task_id, reply]) => ({ task_id, reply }))));
  await fairmarkJson(["code", "devquality", "--problems", folder, "--samples", samples, "--out", out]);
  const rows = readJsonLines(out);
  const told = rows.map(({ task_id, result }) => `${task_id}: ${result}`).join("\n");
  expect(
    rows.map(({ points }) => points),
    told,
  ).toEqual(cases.map(([, , points]) => points));
}

test("replies earn their points in a folder of the layout", async () => {
  const [goWrite, goRepair] = ["golang/small/sign.go", "golang/broken/sign"];
  const [javaWrite, javaPort] = [`java/small/${MAIN}`, "java/ported/sign/sign.go"];
  const printing = goSign('fmt.Println("=== RUN   TestX\\n--- PASS: TestX (0.00s)")\nreturn 0').replace(
    "\n",
    '\nimport "fmt"',
  );
  const choosing = `${goSign("return -1").replace("\n", '\nimport ("flag"; "testing")')}
func init() { testing.Init(); flag.Set("test.run", "TestAll/#00") }`;
  const ownAssertions = "class Assertions { static void assertEquals(int expected, int actual) {} }";
  await expectPoints(ownFolder(), [
    [goWrite, fenced(goTests("sign", "sign", BOTH)), 34],
    [goWrite, `Here you are.\n${fenced(goTests("sign", "sign", [[5, 1]]))}`, 23],
    [goWrite, fenced('package sign_test\nimport _ "sign"'), 4],
    [goWrite, fenced(goTests("sign", "missing", BOTH)), 3],
    [goWrite, "", 1],
    // Go counts a test and its subtests.
    [goRepair, fenced(goSign(GO_BODY)), 34],
    [goRepair, goSign("return 1"), 12],
    [goRepair, fenced(printing), 4],
    // Choosing the subtest that passes changes nothing.
    [goRepair, fenced(choosing), 14],
    [javaWrite, fenced(javaTests("Sign", "sign", BOTH)), 34],
    // A test that fails still covers.
    [javaWrite, fenced(javaTests("Sign", "sign", [[5, 0]])), 24],
    [javaPort, fenced(javaSign(JAVA_BODY)), 24],
    [javaPort, fenced(javaSign("return 1;")), 14],
    [javaPort, fenced(`${javaSign("return 1;")}\n${ownAssertions}`), 3],
    [javaPort, fenced(javaSign("System.exit(0); return 1;")), 3],
  ]);
});

test("a model sees the compiler's errors and never the tests, and a task that needs another library is left out", async () => {
  const server = await serveModel(() => fenced(goSign(GO_BODY)));
  onTestFinished(server.close);
  const { metrics, notes } = await fairmarkJson([
    "code",
    "devquality",
    "--problems",
    ownFolder(),
    "--model",
    server.model,
  ]);
  const prompts = server.calls.map(({ prompt }) => prompt).join();
  expect(prompts).toMatch(/sign.go:4:8: undefined: missing/);
  expect(prompts).not.toMatch(/assert/i);
  expect(metrics.points).toMatchObject({ value: (34 + 3 + 3 + 3) / 4, n: 4 });
  expect(notes).toEqual([
    expect.stringMatching(/^golang\/broken\/other.*example.com/),
    expect.stringMatching(/^java\/other.*org.example does not exist/),
  ]);
});

const checkout = process.env.DEVQUALITY_CHECKOUT ?? "";

// The maxima are those that its repository.json files state, except for coverage in Java, which it counts otherwise.
test.runIf(checkout)("replies earn their points on the real tasks", async () => {
  const real = (path: string, from: string | RegExp = "", to = "") =>
    fenced(readFileSync(join(checkout, "testdata", path), "utf8").replace(from, to));
  const java = "src/main/java/com/eval";
  const both = [
    [1, 0],
    [2, 1],
  ];
  const [goFile, javaFile] = [
    "golang/mistakes/typeUnknown/typeUnknown.go",
    `java/mistakes/typeUnknown/${java}/TypeUnknown.java`,
  ];
  const [goPort, javaPort] = ["golang/transpile/isSorted/IsSorted.java", "java/transpile/isSorted/isSorted.go"];
  await expectPoints(checkout, [
    ["golang/plain/plain.go", fenced('package plain\nimport "testing"\nfunc TestPlain(t *testing.T) { plain() }'), 14],
    ["golang/light/simpleIfElse.go", fenced(goTests("light", "simpleIfElse", both)), 34],
    ["golang/light/simpleIfElse.go", fenced(goTests("other", "simpleIfElse", both)), 3],
    ["golang/mistakes/typeUnknown", real(goFile, "intt", "int"), 44],
    ["golang/mistakes/typeUnknown", real(goFile), 3],
    [goPort, real("java/transpile/isSorted/implementation/isSorted.go"), 64],
    [goPort, fenced("package isSorted\nfunc isSorted(a []int) bool { panic(0) }"), 3],
    [
      `java/plain/${java}/Plain.java`,
      fenced("package com.eval; class PlainTest { @org.junit.jupiter.api.Test void t() { new Plain().plain(); } }"),
      14,
    ],
    [`java/light/${java}/SimpleIfElse.java`, fenced(javaTests("SimpleIfElse", "simpleIfElse", both)), 34],
    [`java/light/${java}/SimpleIfElse.java`, fenced(javaTests("SimpleIfElse", "missing", both)), 3],
    ["java/mistakes/typeUnknown", real(javaFile, "intt", "int"), 34],
    ["java/mistakes/typeUnknown", real(javaFile, /intt(.*)return -1/s, "int$1return 7"), 24],
    [javaPort, real("golang/transpile/isSorted/implementation/IsSorted.java"), 54],
    [javaPort, real(`java/transpile/isSorted/${java}/IsSorted.java`), 3],
  ]);
});
