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
  ["big5", TRADITIONAL, false],
  ["gbk", "这份文件说明工厂的生产流程，以及每个阶段需要注意的事项。", false],
  ["windows-1252", "Le café coûte 3 € et il est très apprécié des élèves.", false],
])("reads %s (%#)", (encoding, text, addBOM) => {
  expect(decodeText(iconv.encode(text, encoding, { addBOM })) === text).toBe(true);
});

test("another encoding that shows only after the first megabyte is refused, not misread", () => {
  expect(() => decodeText(Buffer.from(`${"a".repeat(2_000_000)}café`, "latin1"))).toThrow("Save it again as UTF-8");
});
