import fc from "fast-check";

/** What tends to break offsets, quoting and folding. */
const HARD_PIECES = [
  ...["茶", "お茶", "차", "น้ำ", "شاي", "𠮷", "😀", "👩‍🔬", "🇹🇼", "ế", "e\u0302\u0301", "\u0301", "İ", "ß", "ﬁ", "１"],
  ...[" ", "\u3000", "\u00a0", "\t", "\n", "\r\n", "\r", "\n\n", "\u2028", "\ufeff", "\u200b"],
  ...["。", "，", ". ", ",", ";", "|", '"', "'", "\\", "```", "<b>", "&amp;", "{", "}", "[", "]", "tea"],
];

/** Text in many scripts, with astral characters, combining marks, every line end, and the `own` pieces of a test. */
export const hardText = (own: readonly string[] = [], maxLength = 12): fc.Arbitrary<string> =>
  fc
    .array(fc.oneof(...[HARD_PIECES, own].filter(({ length }) => length > 0).map((list) => fc.constantFrom(...list))), {
      maxLength,
      size: "max",
    })
    .map((pieces) => pieces.join(""));
