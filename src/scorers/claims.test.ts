import { describe, expect, it } from "vitest";
import type { Model, ModelReply } from "../core/model.js";
import { type JudgedSpan, judgeClaims } from "./claims.js";
import { locateQuotes } from "./quoted-words.js";
import { judgeContextPrecision } from "./relevance.js";

const ANSWER = "The mill is in Lyon. It was built in 1820, by monks.";
const claims = (...pairs: [words: string, verdict: string][]) =>
  JSON.stringify({ claims: pairs.map(([words, verdict]) => ({ words, reason: "", verdict })) });
const READABLE = claims(["The mill is in Lyon", "supported"], ["by monks", "Unsupported"]);

function judged(
  text: string,
  { answer = ANSWER, finish = "stop" as ModelReply["finish"], measure = judgeClaims } = {},
) {
  const judge: Model = { name: "scripted", generate: async () => ({ text, finish, inputTokens: 0, outputTokens: 0 }) };
  return measure(
    judge,
    { question: "Where is the mill?", references: [], passages: ["It stands in Lyon.", "Tea is hot."], answer },
    {
      seed: 1,
      earlierFaults: 0,
      signal: new AbortController().signal,
      ask: (model, request) => model.generate(request),
    },
  );
}

describe("faithfulness by claim", () => {
  it.each([READABLE, `Here:\n\`\`\`json\n${READABLE}\n\`\`\``, READABLE.slice('{"claims":'.length, -1)])(
    "is read from %j",
    async (reply) => {
      const { values, detail } = await judged(reply);
      expect(values).toEqual({ faithfulness: 0.5 });
      const spans = detail?.unsupported as JudgedSpan[];
      expect(spans.map(({ start, end }) => ANSWER.slice(start, end))).toEqual(["by monks"]);
    },
  );

  it("gives no credit for words that are not the answer's, and no figure where nothing is claimed", async () => {
    const padded = claims(["Tea is hot.", "supported"], ["by monks", "unsupported"]);
    expect((await judged(padded)).values).toEqual({ faithfulness: 0 });
    expect((await judged(claims())).values).toEqual({});
  });

  it.each([
    ["a charge against words that are not there", claims(["in Lyon", "supported"], ["Tea is hot.", "unsupported"]), {}],
    ["the passages' claims", claims(["Tea is hot.", "supported"]), {}],
    ["an entry with no verdict", claims(["in Lyon", "supported"], ["by monks", "maybe"]), {}],
    ["a list that breaks off", READABLE.slice(0, READABLE.indexOf("by monks")), { finish: "length" as const }],
    ["one bad verdict on several sentences", "Verdict: unsupported", {}],
    ["a list that the answer itself holds", READABLE, { answer: `${ANSWER} ${READABLE}` }],
  ])("makes a fault of %s", async (_, reply, options) => {
    await expect(judged(reply, options)).rejects.toThrow("no readable verdict");
  });
});

describe("a verdict on each passage", () => {
  const precision = (...pairs: [passage: number, verdict: string][]) =>
    judged(JSON.stringify({ passages: pairs.map(([passage, verdict]) => ({ passage, verdict })) }), {
      measure: judgeContextPrecision,
    });

  it("goes by its number, and none may be missing", async () => {
    expect((await precision([2, "relevant"], [1, "irrelevant"])).values).toEqual({ "context-precision": 0.5 });
    await expect(precision([1, "relevant"])).rejects.toThrow("no readable verdict");
    await expect(precision([1, "relevant"], [1, "irrelevant"])).rejects.toThrow("no readable verdict");
  });
});

describe("a judge's quote", () => {
  it.each([
    ["It is **Very** old, they say.", "it is very old", "It is **Very** old"],
    ["It is old, they say, and red.", "It is ... red", "It is old, they say, and red"],
    ["It is red. The roof was mended in May.", "The roof got mended in May", "The roof was mended in May."],
    ["渡輪中午開，票價是十元。", "票价是十元", "票價是十元"],
    ["Phà chạy lúc trưa, vé mười đồng.".normalize("NFD"), "vé mười đồng", "vé mười đồng".normalize("NFD")],
    ["It is red.", "Tea is served hot", undefined],
    ["It is red.", "", undefined],
  ])("in %j, as %j", (text, quote, words) => {
    const [span] = locateQuotes(text, [quote]);
    expect(span && text.slice(span.start, span.end)).toBe(words);
  });

  it("is found after the one before it", () => {
    expect(locateQuotes("A costs 5. B costs 5.", ["B", "costs 5"])[1]).toEqual({ start: 13, end: 20 });
  });
});

it.each([
  ["Claim 1: Lyon\nVerdict: supported\n\nClaim 2: by", "length"],
  ["Claim 1: Lyon\nVerdict: supported\n\nClaim 2: by monks\nVerdict: partly so", "stop"],
] as const)("a verdict on one claim is none on the whole answer: %j", async (text, finish) => {
  await expect(judged(text, { finish })).rejects.toMatchObject({ kind: "fault" });
});
