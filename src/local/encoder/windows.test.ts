import fc from "fast-check";
import { expect, it } from "vitest";
import { windowsOf } from "./windows.js";

/** A token for each character, spaces too, between two special ones. */
const byCharacter = (text: string) => ({ ids: [0, ...[...text].map(() => 1), 0] });
const cut = (text: string, maxTokens: number) => windowsOf(text, maxTokens, byCharacter).map((window) => window.text);

it("leaves a text that fits whole", () => {
  expect(cut("  One. Two. ", 11)).toEqual(["One. Two."]);
  expect(cut("", 11)).toEqual([""]);
});

it("cuts at sentences, then clauses, then words", () => {
  expect(cut("The fog came. It stayed, and so did we.", 30)).toEqual(["The fog came.", "It stayed, and so did we."]);
  expect(cut("霧來了，船停了。我們等著，直到天亮才開航。", 11)).toEqual([
    "霧來了，船停了。",
    "我們等著，",
    "直到天亮才開航。",
  ]);
  expect(cut("aaa bbb ccc ddd", 10)).toEqual(["aaa bbb", "ccc ddd"]);
});

it("makes windows of about one size", () => {
  expect(cut("A1。B2。C3。D4。E5。F6。", 17)).toEqual(["A1。B2。C3。", "D4。E5。F6。"]);
});

it("covers any text, in order, within the limit", () => {
  const parts = fc.constantFrom("word", "Longerword", " ", "\n\n", ". ", ", ", "。", "渡輪", "𠮷", "e\u0301", "\u3000");
  fc.assert(
    fc.property(fc.array(parts, { maxLength: 120, size: "max" }), fc.integer({ min: 3, max: 40 }), (chosen, limit) => {
      const text = chosen.join("");
      const windows = windowsOf(text, limit, byCharacter);
      const joined = windows.map((window) => window.text).join("");
      expect(joined.replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
      for (const window of windows) {
        expect(window.ids.length).toBeLessThanOrEqual(limit);
        expect(window.text).not.toMatch(/\p{Cs}/u);
      }
    }),
  );
});
