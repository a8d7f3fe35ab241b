// Programs that read standard input, on the real toolchain of each language.
import { afterAll, expect, test } from "vitest";
import { runProgram, testProgram } from "../../src/sandbox/programs.js";
import type { Language } from "../../src/sandbox/sandbox.js";
import { openToolchainSandbox } from "../../src/sandbox/toolchains/all.js";

const sandbox = await openToolchainSandbox();
afterAll(() => sandbox.close());

/** Each prints 12 divided by its input, and fails on 0. */
const PROGRAMS: Record<Language, string> = {
  js: `require("readline").createInterface({ input: process.stdin }).on("line", (n) => console.log(String(12n / BigInt(n))));`,
  ts: `import fs from "fs";\nconst n: bigint = BigInt(fs.readFileSync(0, "utf8"));\nconsole.log(String(12n / n));`,
  go: `package main\nimport "fmt"\nfunc main() { var n int; fmt.Scan(&n); fmt.Println(12 / n) }`,
  java: `public class Task { public static void main(String[] a) { System.out.println(12 / new java.util.Scanner(System.in).nextInt()); System.out.close(); } }`,
  cpp: `#include <bits/stdc++.h>\nint main() { int n; std::cin >> n; if (!n) throw 1; std::cout << 12 / n; }`,
  rs: `fn main() { let n: i32 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap(); println!("{}", 12 / n); }`,
};
const TESTS = [
  { input: "3\n", output: "4\n" },
  { input: "0\n", output: "0\n" },
  { input: "2\n", output: "6\n" },
];

test.each(Object.entries(PROGRAMS) as [Language, string][])("%s", async (language, program) => {
  const common = { language, timeoutSeconds: 10 };
  const checker = "def check(given, expected, output): return int(output) == int(expected)";
  const [tested, unbuilt] = await Promise.all([
    testProgram(sandbox, { ...common, program, tests: TESTS, runAll: true, checker }),
    runProgram(sandbox, { ...common, program: `${program}\n)(` }),
  ]);
  expect(tested).toMatchObject({ outcome: "exception", failedTest: "test 2: 0", tests: { passed: 2, total: 3 } });
  const { exitStatus = 0, stderr = "" } = unbuilt.compiled ?? unbuilt.ran ?? {};
  expect([unbuilt.outcome, exitStatus === 0, stderr === ""]).toEqual(["syntax error", false, false]);
});
