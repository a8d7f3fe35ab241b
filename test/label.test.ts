import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readRecords } from "../src/files/records.js";
import { csvLines } from "../src/files/write-csv.js";
import {
  addLabels,
  drawLabelSheet,
  evaluateAnswers,
  listRuns,
  renderReport,
  rescoreRun,
  scorePairs,
  showRun,
} from "../src/index.js";
import { fairmark, fairmarkJson } from "./support/command.js";
import { jsonLines, scratchFile, scratchFolder } from "./support/files.js";

type Cells = Record<string, string>;

/** People accept half of the answers. The judge accepts those, and the "so-so" tenth too. */
const wordOf = (row: number) => (row % 2 === 0 ? "good" : row % 10 === 1 ? "so-so" : "poor");
const PAIRS = Array.from({ length: 200 }, (_, row) => ({
  id: `00${row}`,
  question: `What is item ${row}?`,
  reference: `tin ${row}`,
  candidate: `=${wordOf(row)} ${row}`,
}));
const judge = async (prompt: string) =>
  `Reason: unseen.\nVerdict: ${prompt.includes("=poor") ? "incorrect" : "correct"}`;
const truly = ({ answer = "" }: Cells) => (answer.includes("good") ? "yes" : "0");
const scored = (pairs: object[] = PAIRS, by = judge) => scorePairs({ pairs, judge: by, metrics: ["judge"] });

async function draw(run: string, n = 80, ending = "csv"): Promise<Cells[]> {
  const { out } = await drawLabelSheet(run, { n, out: join(scratchFolder(), `sheet.${ending}`) });
  return (await readRecords(out)).map(({ fields }) => fields as Cells);
}

function filled(rows: Cells[], labelOf: (row: Cells, at: number) => string = truly): string {
  const lines = rows.map((row, at) => [row["row key"] ?? "", row.answer ?? "", labelOf(row, at)]);
  return scratchFile(
    "filled.csv",
    [...csvLines([["Row Key", "answer", "judge"], ...lines], { delimiter: ";" })].join(""),
  );
}

describe("a sheet to label", () => {
  it("is blind, keeps its texts, and starts with the rows of a smaller one", async () => {
    const { run } = await scored();
    const rows = await draw(run, 80, "xlsx");
    expect(Object.keys(rows[0] ?? {})).toEqual([
      "row key",
      "question",
      "reference",
      "answer",
      expect.stringMatching(/^judge: /),
    ]);
    expect(JSON.stringify(rows)).not.toMatch(/unseen|correct/);
    for (const { answer } of rows) expect(PAIRS.map(({ candidate }) => candidate)).toContain(answer);
    expect(await draw(run, 40)).toEqual(rows.slice(0, 40));
  });

  it("corrects the judge in the terminal, the JSON and the page, and replaces no file", async () => {
    const { run } = await scored();
    const out = join(scratchFolder(), "sheet.csv");
    expect(await fairmarkJson(["label", run, "--out", out])).toMatchObject({ rowCount: 100, metrics: ["judge"] });
    const text = readFileSync(out, "utf8");
    expect(text).not.toMatch(/,=/);
    writeFileSync(
      out,
      text.replace(/=(good)?.*,(?=\r)/g, (cells, good) => cells + (good ? 1 : 0)),
    );
    await expect(drawLabelSheet(run, { out })).rejects.toThrow(/there already/);
    expect((await fairmark(["label", run, out])).stdout).toMatch(/Corrected by people.*labels alone/);
    const { metrics } = await showRun(run);
    expect(metrics.judge).toMatchObject({
      value: 0.6,
      corrected: { value: expect.closeTo(0.5, 1), n: 200, labels: 100 },
    });
    expect((await listRuns()).find((listed) => listed.run === run)?.metrics).toEqual(metrics);
    expect(await renderReport([run])).toMatch(/Corrected by 100 labels/);
  });

  it("may come back in parts and in any order, and fits a run that was scored again", async () => {
    const { run } = await scored();
    const rows = await draw(run);
    const first = await addLabels(
      run,
      filled(rows, (row, at) => (at < 40 ? truly(row) : "")),
    );
    expect(first).toMatchObject({ warnings: [], metrics: { judge: { corrected: { labels: 40 } } } });
    const both = await addLabels(
      run,
      filled(rows.toReversed(), (row, at) => (at < 40 ? truly(row) : "")),
    );
    const again = await addLabels((await rescoreRun(run, { judge })).run, filled(rows));
    expect(both.metrics.judge?.corrected?.labels).toBe(80);
    expect(again.metrics).toEqual(both.metrics);
  });

  it("widens the interval for a few skipped rows, and gives no figure for many or for too few labels", async () => {
    const withBlanks = async (isBlank: (row: Cells, at: number) => boolean) => {
      const { run } = await scored();
      return addLabels(
        run,
        filled(await draw(run), (row, at) => (isBlank(row, at) ? "" : truly(row))),
      );
    };
    const whole = (await withBlanks(() => false)).metrics.judge?.corrected;
    const some = await withBlanks(({ answer = "" }) => answer.includes("so-so"));
    expect(some.warnings).toEqual([expect.stringMatching(/wider interval/)]);
    const widthOf = ({ low = Number.NaN, high = Number.NaN } = {}) => high - low;
    expect(widthOf(some.metrics.judge?.corrected)).toBeGreaterThan(widthOf(whole));
    for (const [summary, why] of [
      [await withBlanks(({ answer = "" }) => !answer.includes("good")), /were skipped/],
      [await withBlanks((_, at) => at >= 29), /needs 30 labels, and has 29/],
    ] as const) {
      expect(summary.metrics.judge?.corrected).toBeUndefined();
      expect(summary.warnings).toEqual([expect.stringMatching(why)]);
    }
  });

  it("is refused whole where a row is wrong", async () => {
    const { run } = await scored();
    const rows = await draw(run);
    const other = await scored(PAIRS.map((pair) => ({ ...pair, candidate: `${pair.candidate}!` })));
    await expect(addLabels(other.run, filled(rows))).rejects.toThrow(/drawn from another run/);
    const parted = rows.map((row, at) => ({ ...row, answer: rows.at(at - 1)?.answer ?? "" }));
    for (const [sheet, message] of [
      [filled(rows, (_, at) => (at === 5 ? "4" : "1")), /line 7: the label for judge is "4"/],
      [filled([...rows, ...rows], (_, at) => (at < 80 ? "1" : "0")), /another label/],
      [filled(parted), /belongs to another/],
      [filled(rows, () => ""), /no labels yet/],
      [scratchFile("own.csv", "id,judge\n1,1\n"), /no column "row key"/],
    ] as const) {
      await expect(addLabels(run, sheet)).rejects.toThrow(message);
    }
    expect((await showRun(run)).tables).toBeUndefined();
    await expect(drawLabelSheet((await scorePairs({ pairs: PAIRS })).run)).rejects.toThrow(/no judged metric/);
  });

  it("takes in the answers that the judge failed on", async () => {
    const { run, metrics } = await scored(PAIRS, async (prompt) => (prompt.includes("=poor") ? "Hm." : judge(prompt)));
    expect(metrics.judge).toMatchObject({ value: 1, missing: 80 });
    const { corrected } = (await addLabels(run, filled(await draw(run, 150)))).metrics.judge ?? {};
    expect(corrected).toMatchObject({ value: expect.closeTo(0.5, 1), n: 200, missing: 0 });
  });

  it("shows a qa run's passages", async () => {
    const set = scratchFile("set.jsonl", jsonLines(PAIRS.map(({ question, reference }) => ({ question, reference }))));
    const system = (question: string) => ({
      answer: PAIRS.find((pair) => pair.question === question)?.candidate ?? "",
      passages: ["Items are of tin."],
    });
    const { run } = await evaluateAnswers({ set, system, judge, metrics: ["judge"], limit: 60 });
    const rows = await draw(run, 40);
    expect(rows[0]).toMatchObject({ "passage 1": "Items are of tin." });
    expect((await addLabels(run, filled(rows))).metrics.judge?.corrected).toMatchObject({ n: 60, labels: 40 });
  });
});

describe("a label column that is filled in part", () => {
  const labelled = (has: (row: number) => boolean) =>
    scored(PAIRS.map((pair, row) => ({ ...pair, label: has(row) ? row % 2 === 0 : "" })));

  it("corrects the judge, and says what that rests on", async () => {
    const { metrics, warnings } = await labelled((row) => row < 60);
    expect(metrics.judge?.corrected).toMatchObject({ value: expect.closeTo(0.5), labels: 60 });
    expect(warnings).toEqual([expect.stringMatching(/picked at random, and they stand together/)]);
  });

  it("corrects nothing where the rows were picked by the judge's verdict", async () => {
    const { metrics, warnings } = await labelled((row) => wordOf(row) === "poor");
    expect(metrics.judge?.corrected).toBeUndefined();
    expect(warnings).toEqual([expect.stringMatching(/no random part/)]);
  });
});

it("labels go with the answers into a run that scores them again", async () => {
  const { run } = await scored();
  const { metrics } = await addLabels(run, filled(await draw(run)));
  expect(metrics.judge?.corrected?.labels).toBe(80);
  expect((await rescoreRun(run, { judge })).metrics.judge?.corrected).toEqual(metrics.judge?.corrected);
});
