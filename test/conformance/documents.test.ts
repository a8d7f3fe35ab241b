import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { beforeAll, expect, it } from "vitest";
import type { Reading } from "../../src/documents/document.js";
import { fairmarkJson } from "../support/command.js";
import { outsideData } from "../support/files.js";

interface Expectation {
  outcome: "read" | "refuse";
  reason?: keyof typeof REASONS;
  phrases?: string[];
  ordered?: boolean;
  shouldOmit?: string[];
}

const REASONS = { "no-text-layer": /no text layer/, password: /password/, empty: /empty/ };
const files = Object.entries<Expectation>(
  JSON.parse(readFileSync(outsideData("documents.expected.json"), "utf8")).files,
);
const comparable = (text: string) => text.normalize("NFKC").replace(/\s/g, "");

let reading: Reading;
beforeAll(async () => {
  reading = await fairmarkJson<Reading>(["read", outsideData("documents")]);
});

it.each(files.filter(([, { outcome }]) => outcome === "read"))("reads %s", (name, expected) => {
  const document = reading.documents.find(({ source }) => basename(source) === name);
  const text = comparable(document?.text ?? "");
  const phrases = (expected.phrases ?? []).map(comparable);
  expect(document?.warnings).toEqual([]);
  expect(phrases.filter((phrase) => !text.includes(phrase))).toEqual([]);
  expect(expected.shouldOmit?.filter((phrase) => text.includes(comparable(phrase))) ?? []).toEqual([]);
  if (expected.ordered) expect(phrases.toSorted((a, b) => text.indexOf(a) - text.indexOf(b))).toEqual(phrases);
});

it.each(files.flatMap(([name, { reason }]) => (reason ? [[name, reason] as const] : [])))(
  "skips %s: %s",
  (name, reason) => {
    expect(reading.skipped.find(({ source }) => basename(source) === name)?.reason).toMatch(REASONS[reason]);
  },
);
