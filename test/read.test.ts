import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, it } from "vitest";
import type { Reading } from "../src/documents/document.js";
import { packagePath } from "../src/files/places.js";
import { fairmark, fairmarkJson } from "./support/command.js";
import { drawn, pdfOf } from "./support/documents.js";
import { scratchFile, scratchFolder } from "./support/files.js";

it("reads a folder to its depths, each file once, and names what it skips", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "inner"));
  const files = {
    "inner/A.TXT": "Boats",
    "b.md": "Nets",
    "~$c.docx": "lock",
    ".d.txt": "hidden",
    "e.pdf": "broken",
    "f.doc": "old",
    "g.txt": "",
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  truncateSync(join(folder, "g.txt"), 201 * 2 ** 20);
  symlinkSync(folder, join(folder, "inner", "loop"), "junction");

  const { documents, skipped } = await fairmarkJson<Reading>(["read", folder, join(folder, "b.md")]);
  expect(documents.map(({ text }) => text)).toEqual(["Nets", "Boats"]);
  expect(Object.fromEntries(skipped.map(({ source, reason }) => [basename(source), reason]))).toEqual({
    "e.pdf": expect.stringContaining("damaged"),
    "f.doc": expect.stringContaining("save it as DOCX"),
    "g.txt": expect.stringContaining("limit of 200 MB"),
  });
});

it("prints each part under its place", async () => {
  const word = packagePath("test", "fixtures", "documents", "library.docx");
  const pdf = scratchFile("a.pdf", pdfOf([drawn("Boats", 72, 200), drawn("Nets", 72, 200)]));
  const { status, stdout } = await fairmark(["read", pdf, word]);
  expect(status).toBe(0);
  expect(stdout).toContain(`==> ${pdf}, page 2 <==\nNets\n\n==> ${word} <==\n青溪鎮圖書館年報`);
  expect(stdout).toContain("2. 逾期一天停借一天\n\n站名\t地點\t冊數\n第1站\t車站\t107");
});

it("keeps pages in order when threads share long files", async () => {
  const texts = Array.from({ length: 400 }, (_, index) => `Boat ${index}`);
  const bytes = pdfOf(texts.map((text) => drawn(text, 72, 400)));
  const { documents } = await fairmarkJson<Reading>(["read", scratchFile("a.pdf", bytes), scratchFile("b.pdf", bytes)]);
  expect(documents.map(({ text }) => text.split("\n\n"))).toEqual([texts, texts]);
});

it.each([
  [
    "a missing path",
    () => [scratchFile("a.txt", "Boats"), join(scratchFolder(), "gone")],
    /gone: there is no such file/,
  ],
  ["an empty folder", () => [scratchFolder()], /no documents in/],
  ["files that give nothing", () => [scratchFile("a.txt", " \n")], /a\.txt: it is empty/],
])("is an error to name %s", async (_, sources, message) => {
  const { status, stdout, stderr } = await fairmark(["read", ...sources(), "--json"]);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
});
