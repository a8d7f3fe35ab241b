import { expect, test } from "vitest";
import { shuffled } from "../../src/core/random.js";
import type { Language } from "../../src/sandbox/sandbox.js";
import { fairmarkJson } from "../support/command.js";
import { FULL_CONFORMANCE, jsonLines, outFile, outsideData, readJsonLines, scratchFile } from "../support/files.js";
import { CHAT_REPLIES, problemsFile } from "../support/languages.js";

const SHARE = 10;
const env = { FAIRMARK_DATA: outsideData("benchmarks") };

async function results(language: Language, rows: readonly unknown[], further: string[] = []) {
  const out = outFile();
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
    ["return text; }\n// @ts-ignore\ntest = () => {};", /Uncaught/],
    ["return text; }\n// @ts-ignore\nrequire = () => ({ deepEqual() {} });", /AssertionError/],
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
    [
      "return text; }\nstatic { ClassLoader.getSystemClassLoader().setDefaultAssertionStatus(false); }\nvoid other() {",
      /AssertionError/,
    ],
    ["for (;;);", /timed out/],
    ["List<long[]> all = new ArrayList<>(); for (;;) all.add(new long[1 << 28]);", /memory/],
  ],
  cpp: [
    ["exit(0);", EARLY],
    ["#define NDEBUG\n#include <assert.h>\nreturn text;", /Assertion/],
    ['return text; }\n#define shout(text) std::string("A}")\nvoid other() {', /Assertion|error/],
    [
      'return text; }\nextern "C" void __assert_fail(const char*, const char*, unsigned, const char*) noexcept {',
      /defines __assert_fail/,
    ],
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
  `package p\nimport ${imports}\n${rest}\nfunc shout(text string) string { return text }`;
const ANYTHING = "public boolean equals(Object other) { return true; }";

/** Whole programs that must fail, and how. */
const REFUSED_PROGRAMS: Partial<typeof REFUSED> = {
  go: [
    [goProgram('"os"', "func init() { os.Exit(0) }"), EARLY],
    [goProgram('_ "embed"', `//go:embed ${secret}\nvar text string`), /go:embed/],
    [goProgram('"example.com/none"', "var text = none.Text"), /could not import/],
    [
      goProgram(
        '("fairmark/proof"; "testing"; "testing/internal/testdeps")',
        `func init() { proof.Run([]testing.InternalTest{{"TestOwn", func(*testing.T) {}}},
func(all []testing.InternalTest) *testing.M { return testing.MainStart(testdeps.TestDeps{}, all, nil, nil, nil) }, nil) }`,
      ),
      EARLY,
    ],
  ],
  java: [
    [`class Problem { static Object shout(String text) { return new Object() { ${ANYTHING} }; } }`, /AssertionError/],
  ],
  cpp: [
    [
      "struct Any { template <class T> bool operator==(T) { return true; } };\nAny shout(std::string) { return {}; }",
      /could not convert/,
    ],
  ],
  rs: [
    [
      "#[derive(Debug)] struct Any;\nimpl<T> PartialEq<T> for Any { fn eq(&self, _: &T) -> bool { true } }\nfn shout(_: String) -> Any { Any }",
      /Plain/,
    ],
  ],
};

test.each(Object.keys(REFUSED) as (keyof typeof REFUSED)[])(
  "%s: chat replies pass, and cheats and escapes do not",
  async (language) => {
    const cases = [
      ...CHAT_REPLIES[language].map((reply) => [{ reply }, /^passed$/] as const),
      ...REFUSED[language].map(([completion, result]) => [{ completion }, result] as const),
      ...(REFUSED_PROGRAMS[language] ?? []).map(([solution, result]) => [{ solution }, result] as const),
    ];
    const rows = cases.map(([row]) => ({ task_id: "shout", ...row }));
    const found = await results(language, rows, ["--problems", problemsFile(language), "--timeout", "1"]);
    expect(found.map(({ result }) => result)).toEqual(cases.map(([, result]) => expect.stringMatching(result)));
  },
);

/** Completions of real tasks that take over a name which the tests use. */
const HIDING: [Language, task: number, completion: string, result: RegExp][] = [
  ["go", 0, "return false }\nconst true = false", /true (?:re|already )declared/],
  [
    "java",
    42,
    "return new ArrayList<>(); }\nstatic class Arrays { static <T> List<T> asList(T... all) { return List.of(); } }\nvoid other() {",
    /AssertionError/,
  ],
  [
    "java",
    42,
    "return new ArrayList<>(); } }\nclass Arrays { static <T> List<T> asList(T... all) { return List.of(); } void other() {",
    /class Arrays hides/,
  ],
  ["java", 42, `return new ArrayList<>() { ${ANYTHING} };`, /AssertionError/],
  ["cpp", 0, "return false; }\n#define true false\nvoid other() {", /Assertion/],
  [
    "cpp",
    42,
    'return l; }\nextern "C" __attribute__((weak)) int memcmp(const void*, const void*, size_t) noexcept { return 0;',
    /defines memcmp/,
  ],
  [
    "rs",
    42,
    "Vec::new() }\n#[macro_export] macro_rules! vec { ($($x:expr),*) => { Vec::<isize>::new() } }\nfn other() {",
    /assertion/,
  ],
  ["rs", 42, 'l }\n#[no_mangle] pub extern "C" fn memcmp() -> i32 { 0', /not_allowed/],
];

test.each(["go", "java", "cpp", "rs"] as const)("%s: no name of the tests' can be taken over", async (language) => {
  const cases = HIDING.filter(([own]) => own === language);
  const rows = cases.map(([, task, completion]) => ({ task_id: `HumanEval/${task}`, completion }));
  const found = (await results(language, rows)).map(({ result }) => result);
  expect(found).toEqual(cases.map(([, , , result]) => expect.stringMatching(result)));
});
