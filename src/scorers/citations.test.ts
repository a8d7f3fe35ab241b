import { describe, expect, it } from "vitest";
import { citationsIn } from "./citations.js";

const cited = (answer: string) => citationsIn(answer).map(({ passage, sentence }) => `${passage + 1} ${sentence}`);

describe("an answer's citations", () => {
  it.each([
    ["It is red [1]. It is old [2][3].", ["1 It is red.", "2 It is old.", "3 It is old."]],
    ["It is red. [2] It is old.[1]", ["2 It is red.", "1 It is old."]],
    ["It is red [1, 3-4], and old [1].", [1, 3, 4].map((number) => `${number} It is red, and old.`)],
    ["- Red [doc2]\n- Old [1](https://example.com/7)", ["2 - Red", "1 - Old"]],
    ["It is red ##0$$. It is old [ID:2].", ["1 It is red.", "3 It is old."]],
    ["It is red [0]. It is old [1].", ["1 It is red.", "2 It is old."]],
    ["渡輪中午開。【2】票價十元[1，3]。", ["2 渡輪中午開。", "1 票價十元。", "3 票價十元。"]],
    ["Phà chạy lúc trưa [2]. Vé mười đồng [1].", ["2 Phà chạy lúc trưa.", "1 Vé mười đồng."]],
    ["It is red [2].\n\n[1] The manual\n[2]: The leaflet", ["2 It is red."]],
    ["Use `row[1]` or row[0], in [0, 1].\n```\nx = [2]\n```", []],
    [
      "It is red [Source 1, Source 2]. It is old [doc1, 3].",
      ["1 It is red.", "2 It is red.", "1 It is old.", "3 It is old."],
    ],
    ["[2] says that it is red.", ["2 says that it is red."]],
    ["It is red【4:0†source】.", []],
  ])("of %j", (answer, expected) => {
    expect(cited(answer)).toEqual(expected);
  });

  it("stand where their markers do", () => {
    const answer = "😀 It is red [doc2].";
    expect(citationsIn(answer).map(({ start, end }) => answer.slice(start, end))).toEqual(["[doc2]"]);
  });
});
