import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decodeText } from "./text.js";

const TRADITIONAL = "這份文件說明工廠的生產流程，以及每個階段需要注意的事項。";

test.each([
  ["utf-8", TRADITIONAL, false],
  ["utf-8", "Tiếng Việt", true],
  ["utf-8", `${"a".repeat(2_000_000)}é`, false],
  ["utf-16le", TRADITIONAL, true],
  ["utf-16be", TRADITIONAL, true],
  ["utf-16le", "id,answer\n1,yes\n", false],
  ["utf-16be", "id,answer\n1,yes\n", false],
  ["utf-16le", "A model wrote \ufffd.", true],
  ["utf-8", `${"Some text. ".repeat(20)}A model wrote \ufffd and \0.`, false],
  ["big5", TRADITIONAL, false],
  ["big5", `${"When does it leave?,At noon\n".repeat(50_000)}${TRADITIONAL}\n`, false],
  ["windows-1252", `${"When does it leave?,At noon\n".repeat(50_000)}Where is the café?,It’s here\n`, false],
  ["gbk", "这份文件说明工厂的生产流程，以及每个阶段需要注意的事项。", false],
  ["windows-1252", "Le café coûte 3 € et il est très apprécié des élèves.", false],
])("reads %s (%#)", async (encoding, text, addBOM) => {
  expect((await decodeText(iconv.encode(text, encoding, { addBOM }), "a.txt")) === text).toBe(true);
});

test.each([
  ["UTF-8 with a row in Windows-1252", [Buffer.from(`a\n${TRADITIONAL}\n`), Buffer.from("café\n", "latin1")]],
  ["UTF-8 with a row in UTF-16", [Buffer.from(`a\n${"b".repeat(200)}\n`), Buffer.from("KEY=value\n", "utf16le")]],
  ["UTF-8 that ends inside a character", [Buffer.from(`a\nb\n${TRADITIONAL}`).subarray(0, -1)]],
])("%s is refused, not garbled", async (_, parts) => {
  await expect(decodeText(Buffer.concat(parts), "a.txt")).rejects.toThrow(/^a.txt, line 3: .* as UTF-8/);
});
