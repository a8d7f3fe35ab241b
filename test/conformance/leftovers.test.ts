import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Language } from "../../src/sandbox/sandbox.js";
import { FULL_CONFORMANCE, scratchFolder } from "../support/files.js";
import { problemsFile, TASKS } from "../support/languages.js";
import { hasFile, startTraced, type Traces } from "../support/leftovers.js";
import { rowsFile } from "../support/problems.js";

type Compiled = Exclude<Language, "js">;

interface Bodies {
  /** It writes the file `began`, and then does `rest`. */
  begin(rest: string): string;
  running: string;
  sleeping: string;
  /** Many of these keep the compiler busy. */
  filler(index: number): string;
}

const BODIES: Record<Compiled, Bodies> = {
  ts: {
    begin: (rest) => `${TASKS.ts.prompt}require("fs").writeFileSync("began", ""); ${rest} return text; }`,
    running: "while (text);",
    sleeping: "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);",
    filler: (index) => `function filler${index}(n: number) { return [n].map((m) => m + ${index}); }`,
  },
  go: {
    begin: (rest) =>
      `package shout_test\nimport ("os"; "time")\nfunc shout(text string) string { os.Create("began"); time.Now(); ${rest}; return text }`,
    running: "for {}",
    sleeping: "time.Sleep(time.Hour)",
    filler: (index) => `func filler${index}(n int) []int { return append([]int{n}, ${index}) }`,
  },
  java: {
    begin: (rest) =>
      `${TASKS.java.prompt}try { new java.io.File("began").createNewFile(); ${rest} } catch (Exception e) {} return text; } }`,
    running: "while (text != null);",
    sleeping: "Thread.sleep(60000);",
    filler: (index) => `class Filler${index} { Object o = java.util.List.of(${index}).stream().map(m -> m + 1); }`,
  },
  cpp: {
    begin: (rest) => `${TASKS.cpp.prompt}fopen("began", "w"); ${rest} return text; }`,
    running: "for (volatile int n = 1; n;);",
    sleeping: "std::this_thread::sleep_for(std::chrono::hours(1));",
    filler: (index) => `std::vector<std::array<int, ${index + 1}>> filler${index}(1);`,
  },
  rs: {
    begin: (rest) => `${TASKS.rs.prompt}std::fs::write("began", "").unwrap(); ${rest} text }`,
    running: "while !text.is_empty() {}",
    sleeping: "std::thread::sleep(std::time::Duration::from_secs(60));",
    filler: (index) => `pub fn filler${index}(n: i64) -> Vec<i64> { (0..n).map(|m| m + ${index}).collect() }`,
  },
};

function start(language: Compiled, solution: string, env?: NodeJS.ProcessEnv) {
  const samples = rowsFile([{ task_id: "shout", solution }]);
  return startTraced(
    ["code", `humaneval-${language}`, "--problems", problemsFile(language), "--samples", samples],
    env,
  );
}

/** A quarter of a second after the sample's source has appeared. */
function compiling(): (traces: Traces) => boolean {
  let seenAtMs: number | undefined;
  const holdsFiller = (path: string) => {
    try {
      return /filler/i.test(readFileSync(path, "utf8"));
    } catch {
      return false;
    }
  };
  return (traces) => {
    if (traces.files.filter((path) => /\.(?:ts|go|java|cpp|rs)$/.test(path)).some(holdsFiller))
      seenAtMs ??= performance.now();
    expect(hasFile("began")(traces)).toBe(false);
    return performance.now() - (seenAtMs ?? Infinity) > 250;
  };
}

describe.runIf(process.platform === "linux")("kill -9 leaves no process and no temporary file", () => {
  const languages = Object.keys(BODIES) as Compiled[];

  test.each(languages)("while %s is compiling", async (language) => {
    const { begin, running, filler } = BODIES[language];
    const fillers = Array.from({ length: 20_000 }, (_, index) => filler(index));
    const command = start(language, [begin(running), ...fillers].join("\n"));
    expect(await command.leftoversOfKill(compiling())).toEqual([]);
  });

  // Each language's sample is started and ended as JavaScript's is, which the plain tests cover.
  const states = ["running", "sleeping"] as const;
  test.runIf(FULL_CONFORMANCE).each(languages.flatMap((language) => states.map((state) => [language, state] as const)))(
    "while %s is %s",
    async (language, state) => {
      const command = start(language, BODIES[language].begin(BODIES[language][state]));
      expect(await command.leftoversOfKill(hasFile("began"))).toEqual([]);
    },
  );

  test.each([
    ["cpp", /cc1plus.*prelude\.h/],
    ["go", /\/compile /],
  ] as const)("while %s builds what its samples share", async (language, compiler) => {
    const command = start(language, "", { FAIRMARK_CACHE: scratchFolder(), GOCACHE: scratchFolder() });
    expect(await command.leftoversOfKill(({ commands }) => commands.some((each) => compiler.test(each)))).toEqual([]);
  });
});
