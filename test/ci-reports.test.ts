import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { DomUtils, parseDocument } from "htmlparser2";
import MarkdownIt from "markdown-it";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { itemAt } from "../src/core/collections.js";
import { compareRuns, evaluateCode, renderReport, runTask, writeReport } from "../src/index.js";
import { code, fenced, prose, table } from "../src/report/markdown-text.js";
import { fairmark } from "./support/command.js";
import { scratchFolder } from "./support/files.js";
import { problem, rowsFile } from "./support/problems.js";
import { codeRun, HOSTILE, qaRun } from "./support/report-runs.js";

const COMMENT_LIMIT = 65_536;
const parser = new MarkdownIt({ html: true, linkify: true });

/** As a site would show it. `outsideCode` is where that site would look for mentions. */
function shown(markdown: string) {
  const tree = parseDocument(parser.render(markdown));
  const all = DomUtils.findAll(() => true, tree.children);
  const texts = (name: string) => all.filter((each) => each.name === name).map((each) => DomUtils.textContent(each));
  const rows = all
    .filter(({ name }) => name === "tr")
    .map((row) =>
      DomUtils.findAll(({ name }) => /^t[dh]$/.test(name), row.children).map((cell) => DomUtils.textContent(cell)),
    );
  const found = {
    tags: all.map(({ name }) => name),
    heading: texts("h2")[0],
    codes: texts("code"),
    rows,
    text: DomUtils.textContent(tree),
  };
  for (const each of all) if (each.name === "code") DomUtils.removeElement(each);
  return { ...found, outsideCode: DomUtils.textContent(tree) };
}
const markdownOn = async (...runs: string[]) => shown(await renderReport(runs, { format: "markdown" }));

interface XmlElement {
  tag: string;
  attributes: Record<string, string>;
  text: string;
}
const READ_XML = `import json, sys, xml.etree.ElementTree as T
print(json.dumps([dict(tag=e.tag, attributes=e.attrib, text=e.text or "") for e in T.parse(sys.stdin.buffer).iter()]))`;

/** Read by Expat, which refuses what is not well formed. */
async function junitOn(...runs: string[]) {
  const input = await renderReport(runs, { format: "junit" });
  const all: XmlElement[] = JSON.parse(
    execFileSync("python3", ["-S", "-c", READ_XML], { input, maxBuffer: 1e8 }).toString(),
  );
  const tests = all.flatMap(({ tag, attributes }, at) => {
    if (tag !== "testcase") return [];
    const { tag: result, attributes: own, text } = itemAt(all, at + 1);
    return { name: attributes.name, result: result === "system-out" ? "passed" : result, message: own.message, text };
  });
  return { all, totals: itemAt(all, 0).attributes, tests, results: tests.map(({ result }) => result) };
}

type Values = Record<string, number>;

/** A case for each of `rows`, with those values. One that has none faults. */
async function runOf(
  rows: readonly (Values | undefined)[],
  textOf = (at: number) => `case ${at}`,
  options: { name?: string; min?: Values } = {},
) {
  const { run } = await runTask({
    title: textOf(0),
    cases: rows.map((_, at) => ({ id: `${at} ${textOf(at)}`, input: textOf(at), expected: at })),
    task: {
      solve: async (input) => input,
      scorers: [
        {
          name: "check",
          async score({ expected: at }) {
            const values = rows[at];
            if (!values) throw new Error(`no score ${textOf(at)}`);
            return { values, label: textOf(at), detail: { why: textOf(at) } };
          },
        },
      ],
    },
    ...options,
  });
  return run;
}
const rowsOf = (length: number, rowOf: (at: number) => Values | undefined) =>
  Array.from({ length }, (_, at) => rowOf(at));
const passing = (right: number) => Array.from({ length: 12 }, (_, task) => Number(task < right));

describe("a report on two runs", () => {
  it("gives the verdict, the table and the cases that got worse, through the command", async () => {
    await Promise.all([codeRun(passing(12), 1, "old"), codeRun(passing(1), 1, "new")]);
    const out = join(scratchFolder(), "report.md");
    expect((await fairmark(["report", "old", "new", "--out", out])).status).toBe(0);
    const { heading, rows, text } = shown(readFileSync(out, "utf8"));
    expect(heading).toBe("B new is worse than A old on pass@1");
    expect(rows[1]).toEqual([
      "pass@1",
      "100.0%",
      "8.3%",
      "−91.7 points",
      expect.stringContaining(" to "),
      "12",
      "0",
      "0 / 11",
      "worse",
    ]);
    expect(rows[3]).toEqual([expect.stringContaining("add/2"), "pass@1", "100.0%", "0.0%", "wrong answer"]);
    expect(text).toMatch(/11 tasks got worse.*And 1 more.*Failing test.*return 0 {2}# miss 0/s);

    const { totals, tests } = await junitOn("old", "new");
    expect(totals).toMatchObject({ tests: "13", failures: "12", errors: "0" });
    expect(tests[0]).toMatchObject({ result: "failure", message: "new is worse than old on pass@1" });
    expect((await junitOn("new", "old")).totals).toMatchObject({ failures: "0", errors: "0" });
  });

  const baseline = rowsOf(30, (at) => ({ accuracy: Number(at < 10), polite: 1 }));
  it.each([
    ["better on both", rowsOf(30, () => ({ accuracy: 1, polite: 1 })), 0, "is better than"],
    ["the same", baseline, 0, "is not clearly different from"],
    [
      "better on the leading metric and worse on another",
      rowsOf(30, () => ({ accuracy: 1, polite: 0 })),
      1,
      "is worse than",
    ],
    ["better, without a metric", rowsOf(30, () => ({ accuracy: 1 })), 2, "cannot be judged against"],
    [
      "better, with a fault",
      rowsOf(30, (at) => (at ? { accuracy: 1, polite: 1 } : undefined)),
      3,
      "cannot be judged against",
    ],
    [
      "worse, with a fault",
      rowsOf(30, (at) => (at ? { accuracy: 0, polite: 0 } : undefined)),
      3,
      "cannot be judged against",
    ],
    ["better, on fewer cases", rowsOf(25, () => ({ accuracy: 1, polite: 1 })), 3, "cannot be judged against"],
  ])("says in every format what the gate says of a run that is %s", async (_, rows, status, said) => {
    const runs = [await runOf(baseline), await runOf(rows)] as const;
    const gated = await compareRuns(...runs, { failIfWorse: true }).catch((error) => {
      if (error.kind !== "usage") throw error;
    });
    expect(!gated ? 2 : gated.shortfall ? 3 : Math.min(1, gated.gateFailures?.length ?? 0)).toBe(status);
    const page = DomUtils.getElementsByTagName("h1", parseDocument(await renderReport(runs)));
    expect(DomUtils.textContent(page)).toContain(said);
    expect((await markdownOn(...runs)).heading).toContain(said);
    expect((await junitOn(...runs)).results[0]).toBe(["passed", "failure", "error", "error"][status]);
  });

  it("shows the gate that the baseline failed, and does not hold it against the candidate", async () => {
    const { tests, totals } = await junitOn(
      await runOf(baseline, undefined, { min: { accuracy: 0.9 } }),
      await runOf(rowsOf(30, () => ({ accuracy: 1, polite: 1 }))),
    );
    expect(tests[1]).toMatchObject({ result: "skipped", message: expect.stringContaining("below the --min") });
    expect(totals).toMatchObject({ failures: "0", errors: "0" });
  });

  it("follows a gate on named metrics, and a ranking owns up to its leader's loss", async () => {
    const [old, rude] = [
      await runOf(baseline, undefined, { name: "kind" }),
      await runOf(rowsOf(30, () => ({ accuracy: 1, polite: 0 }))),
    ];
    expect(await renderReport([old, rude], { format: "markdown", metrics: ["accuracy"] })).toContain("is better than");
    await expect(renderReport([old, rude], { metrics: ["speed"] })).rejects.toThrow('do not share "speed"');
    await expect(renderReport([old], { metrics: ["accuracy"] })).rejects.toThrow("two runs");
    const { text, rows } = await markdownOn(old, rude, await runOf(rowsOf(30, () => ({ accuracy: 0, polite: 0 }))));
    expect(text).toContain("clearly better than 1 of the other 2. It is worse than kind on polite.");
    expect(rows.map(([rank]) => rank)).toEqual(["Rank", "1", "2", "3"]);
  });
});

describe("a report on one run", () => {
  it("has a fault as an error and as missing, and never as a failure", async () => {
    const run = await runOf([{ accuracy: 1 }, { accuracy: 0 }, undefined], undefined, { min: { accuracy: 0.9 } });
    const { totals, results, tests } = await junitOn(run);
    expect(results).toEqual(["error", "passed", "failure", "error"]);
    expect(totals).toMatchObject({ tests: "4", failures: "1", errors: "2" });
    expect(tests[3]?.text).toContain("no score case 2");
    const { heading, rows, text } = await markdownOn(run);
    expect(text).toContain("A gate has not passed");
    expect(heading).toMatch(/is incomplete$/);
    expect(rows[1]).toEqual(["accuracy", "50.0%", expect.any(String), "2", "1"]);
  });

  it.each([
    [0.4, "passed", "passed its gate"],
    [0.6, "failure", "failed its gate"],
  ])("is held to its bound of %s", async (accuracy, result, said) => {
    const run = await runOf([{ accuracy: 1 }, { accuracy: 0 }], undefined, { min: { accuracy } });
    expect((await junitOn(run)).results[0]).toBe(result);
    expect((await markdownOn(run)).heading).toContain(said);
  });

  it("skips a task whose own reference fails", async () => {
    const problems = [problem(1), problem(2, { canonical_solution: "    return None\n" })];
    const samples = problems.map(({ task_id }) => ({ task_id, completion: "    return 0\n" }));
    const { run } = await evaluateCode({ benchmark: rowsFile(problems, "problems.jsonl"), samples: rowsFile(samples) });
    expect((await junitOn(run)).results).toEqual(["failure", "skipped"]);
  });

  it("has a test for each question", async () => {
    expect((await junitOn(await qaRun())).tests).toHaveLength(3);
  });

  it("replaces an earlier report, but no model card", async () => {
    const runs = [await runOf([{ accuracy: 1 }])];
    for (const name of ["README.md", "pom.xml"]) {
      const out = join(scratchFolder(), name);
      await writeReport({ runs, out });
      await writeReport({ runs, out });
      writeFileSync(out, "mine");
      await expect(writeReport({ runs, out })).rejects.toThrow("is no report");
    }
  });
});

describe("foreign text", () => {
  const PIECES = [
    ...[
      "`",
      "``",
      "```",
      "~~~",
      "|",
      "\\",
      "\\|",
      "\n",
      "\n\n",
      "\r",
      "\t",
      " ",
      "    ",
      "*",
      "_",
      "$",
      "# ",
      "1. ",
      "- ",
      "> ",
      "---",
    ],
    ...[
      "@octocat",
      "#12",
      "GH-12",
      ":tada:",
      "www.example.com",
      "https://example.com",
      "me@example.com",
      "[a](b)",
      "![a](b)",
      "[^1]",
    ],
    ...[
      "<b>",
      "</details>",
      "<!--",
      "-->",
      "]]>",
      "&amp;",
      '"',
      "[[ATTACHMENT|a.txt]]",
      "\0",
      "\u001b",
      "\ufffe",
      "\ud83d",
      "😀",
      "字",
      "word",
      HOSTILE,
    ],
  ];
  const foreign = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(""));
  const OWN_TAGS = "h2 h3 p ul li strong code pre table thead tbody tr th td details summary".split(" ");
  const LIVE = /@|#\d|GH-|:tada|example|\$/;

  it("reads back as it was written, in code, a sentence, a cell and a fence", () => {
    // A report's text has been made printable by now.
    const printable = foreign.map((text) => `x${text.replace(/[\0\r]/g, "")}`);
    fc.assert(
      fc.property(printable, (text) => {
        const line = text.trim().replace(/\s+/g, " ");
        fc.pre(text.length < 600);
        expect(shown(code(text.slice(1), 600)).codes.join("")).toBe(line.slice(1).trim());
        expect(shown(fenced(text)).codes).toEqual([`${text}\n`]);
        const sentence = shown(`Said: ${prose(text)}`);
        expect(sentence.text).toBe(`Said: ${line}\n`);
        expect(sentence.outsideCode).not.toMatch(LIVE);
        const cells = [line.replaceAll("\\|", "\\\\u007c"), "end"];
        expect(shown(table(["a", "b"], [[code(text, 600), "end"]])).rows[1]).toEqual(cells);
      }),
      { seed: 23, numRuns: 500 },
    );
  });

  it("stays text wherever it stands in a report", async () => {
    for (const texts of fc.sample(fc.array(foreign, { minLength: 12, maxLength: 12 }), { seed: 23, numRuns: 6 })) {
      const textOf = (at: number) => itemAt(texts, at);
      const metric = `m${textOf(1)}`;
      const good = await runOf(
        rowsOf(12, () => ({ [metric]: 1 })),
        textOf,
      );
      const bad = await runOf(
        rowsOf(12, () => ({ [metric]: 0 })),
        textOf,
      );
      const faulty = await runOf(
        rowsOf(12, (at) => (at < 3 ? undefined : { [metric]: 0 })),
        textOf,
      );
      for (const runs of [[faulty], [good, bad], [good, bad, faulty]]) {
        const { tags, outsideCode, rows, text } = await markdownOn(...runs);
        expect(tags.filter((tag) => !OWN_TAGS.includes(tag))).toEqual([]);
        expect(outsideCode).not.toMatch(LIVE);
        expect(text).not.toMatch(/(?![\t\n])\p{Cc}/u);
        expect(rows.map((row) => row.at(-2))).not.toContain("");
        if (runs.length === 2) expect(tags.filter((tag) => tag === "pre")).toHaveLength(10);
      }
      const { all, results } = await junitOn(good, bad, faulty);
      expect(results.join()).toBe(
        [Array(12).fill("passed"), Array(12).fill("failure"), Array(3).fill("error"), Array(9).fill("failure")].join(),
      );
      expect(all.filter(({ tag, text }) => tag === "system-out" && text.includes("[["))).toEqual([]);
    }
  });

  it("reads back from JUnit, without keys", async () => {
    vi.stubEnv("SOME_API_KEY", "sk-0123456789abcdef");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { tests } = await junitOn(await runOf([{ accuracy: 0 }], () => `<a b="c">&amp;]]>\t\0 sk-0123456789abcdef`));
    const expected = `<a b="c">&amp;]]>\t\\u0000 `;
    for (const text of Object.values(itemAt(tests, 0)).filter((value) => value !== "failure")) {
      expect(text).toContain(expected);
      expect(text).not.toContain("sk-0123");
    }
  });

  it("cannot make the Markdown too long for a comment", async () => {
    const long = (at: number) => `${"`".repeat(300 + at)} ${"字 @".repeat(1000)}`;
    const values = (value: number) =>
      Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`${at}${"字".repeat(90)}`, value]));
    const pair = [
      await runOf(
        rowsOf(40, () => values(1)),
        long,
      ),
      await runOf(
        rowsOf(40, () => values(0)),
        long,
      ),
    ];
    const apart: string[] = [];
    for (let run = 0; run < 8; run++) apart.push(await runOf([values(1), undefined], (at) => `${run}${long(at)}`));
    const [whole, cut] = [
      await renderReport(pair, { format: "markdown" }),
      await renderReport([...pair, ...apart], { format: "markdown" }),
    ];
    expect(whole).toMatch(/is worse than.*40 cases got worse.*<\/details>\n$/s);
    expect(cut).toMatch(/left out for its length.*\n$/);
    for (const markdown of [whole, cut]) expect(Buffer.byteLength(markdown)).toBeLessThan(COMMENT_LIMIT);
  });
});
