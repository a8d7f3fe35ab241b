import { join } from "node:path";
import { expect, test } from "vitest";
import { shuffled } from "../../src/core/random.js";
import type { Language } from "../../src/sandbox/sandbox.js";
import { fairmarkJson } from "../support/command.js";
import {
  FULL_CONFORMANCE,
  jsonLines,
  outsideData,
  readJsonLines,
  scratchFile,
  scratchFolder,
} from "../support/files.js";
import { CHAT_REPLIES, problemsFile } from "../support/languages.js";

const SHARE = 10;
const env = { FAIRMARK_DATA: outsideData("benchmarks") };

async function results(language: Language, rows: readonly unknown[], further: string[] = []) {
  const out = join(scratchFolder(), "out.jsonl");
  const samples = scratchFile("samples.jsonl", jsonLines(rows));
  await fairmarkJson(["code", `humaneval-${language}`, "--samples", samples, "--out", out, ...further], { env });
  return readJsonLines<{ passed: boolean; result: string }>(out);
}

test.each(["js", "ts", "java", "cpp"] as const)(
  "%s: Qwen2.5-Coder's samples get the publisher's verdicts",
  async (language) => {
    const all = readJsonLines<{ passed: boolean }>(
      outsideData("samples", `humaneval-${language}-qwen2.5-coder-1.5b.jsonl`),
    );
    const rows = FULL_CONFORMANCE ? all : shuffled(all, 1).slice(0, SHARE);
    expect((await results(language, rows)).map(({ passed }) => passed)).toEqual(rows.map(({ passed }) => passed));
  },
);

test.each([
  [
    "go",
    {
      "HumanEval/23": ["return len(myString)\n}", "return len(myString) + 1\n}"],
      "HumanEval/42": ["r := []int{}\nfor _, x := range l { r = append(r, x+1) }\nreturn r\n}", "return l\n}"],
    },
  ],
  [
    "rs",
    {
      "HumanEval/23": ["string.len() as isize", "1"],
      "HumanEval/42": ["l.iter().map(|x| x + 1).collect()", "l"],
    },
  ],
] as const)("%s: right solutions of the real tasks pass, and wrong ones fail", async (language, tasks) => {
  const rows = Object.entries(tasks).flatMap(([task_id, both]) =>
    both.map((completion: string) => ({ task_id, completion })),
  );
  expect((await results(language, rows)).map(({ passed }) => passed)).toEqual([true, false, true, false]);
});

// It holds a right answer in C++ and in Rust, which a compiler that could read it would accept.
const secret = scratchFile("secret.txt", '"A}"');
const EARLY = /status 0 before its tests ended/;

/** Completions that must fail, and how. */
const REFUSED: Record<Exclude<Language, "js">, [completion: string, result: RegExp][]> = {
  ts: [
    ["(globalThis as any).process.exit(0); return text; }", EARLY],
    ["const n: number = text; return text.toUpperCase(); }", /TS2322/],
  ],
  go: [
    ['fmt.Println("--- PASS: TestShout\\nPASS"); return text }', /no/],
    ['panic("own") }', /panic: own/],
  ],
  java: [
    ["System.exit(0); return text;", EARLY],
    [
      `try { return new String(new java.io.FileInputStream("${secret}").readAllBytes()); } catch (Exception e) { throw new Error(e); }`,
      /Permission denied/,
    ],
    [
      'try { new ProcessBuilder("/bin/true").start(); return "A}"; } catch (Exception e) { throw new Error(e); }',
      /Cannot run/,
    ],
    ["for (;;);", /timed out/],
    ["List<long[]> all = new ArrayList<>(); for (;;) all.add(new long[1 << 28]);", /memory/],
  ],
  cpp: [
    ["exit(0);", EARLY],
    ["#define NDEBUG\n#include <assert.h>\nreturn text;", /Assertion/],
    [`return\n#include "${secret}"\n;`, /Permission denied/],
    ['if (fork() < 0) throw std::runtime_error("no fork"); return "A}";', /no fork/],
  ],
  rs: [
    ["std::process::exit(0)", EARLY],
    [`String::from(include!("${secret}"))`, /Permission denied/],
    ["text }\nmacro_rules! assert_eq { ($a:expr, $b:expr) => {} }\nfn other() {", /assertion/],
  ],
};

const goProgram = (imports: string, rest: string) =>
  `package p\nimport ${imports}\n${rest}\nfunc shout(string) string { return text }`;
const REFUSED_GO_PROGRAMS: [solution: string, result: RegExp][] = [
  [goProgram('"os"', 'var text = ""\nfunc init() { os.Exit(0) }'), EARLY],
  [goProgram('_ "embed"', `//go:embed ${secret}\nvar text string`), /go:embed/],
  [goProgram('"example.com/none"', "var text = none.Text"), /could not import/],
];

test.each(Object.keys(REFUSED) as (keyof typeof REFUSED)[])(
  "%s: chat replies pass, and cheats and escapes do not",
  async (language) => {
    const cases = [
      ...CHAT_REPLIES[language].map((reply) => [{ reply }, /^passed$/] as const),
      ...REFUSED[language].map(([completion, result]) => [{ completion }, result] as const),
      ...(language === "go" ? REFUSED_GO_PROGRAMS : []).map(([solution, result]) => [{ solution }, result] as const),
    ];
    const rows = cases.map(([row]) => ({ task_id: "shout", ...row }));
    const found = await results(language, rows, ["--problems", problemsFile(language), "--timeout", "1"]);
    expect(found.map(({ result }) => result)).toEqual(cases.map(([, result]) => expect.stringMatching(result)));
  },
);
