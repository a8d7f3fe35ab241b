import { describe, expect, it } from "vitest";
import { readChoice } from "./choice.js";

const COLOURS = ["red", "dark green", "green", "The documents don't say."];

describe("readChoice", () => {
  it.each([
    "2",
    "B",
    "b",
    "(2)",
    "(b)",
    "[B]",
    "**B**",
    "$B$",
    "２",
    "②",
    "2.",
    "B)",
    "2. dark green",
    "2.dark green",
    "**2. Dark green**",
    "答案：２",
    "答案是B。",
    "正確答案為選項2",
    "我選第二個",
    "故选B",
    "Đáp án: B",
    "Đáp án đúng là 2.",
    "Tôi chọn phương án 2",
    '{"ans": 2}',
    "{'ans': '2'}",
    '{"ans":[2]}',
    '```json\n{"reason": "1 and 3 are wrong", "answer": "B"}\n```',
    '{"choice": "dark green"}',
    "\\boxed{B}",
    "$\\boxed{\\text{B}}$",
    "<answer>2</answer>",
    "Dark green.",
    "It is painted dark green.",
    "It is dark green, not red.",
    "The hull is dark green [1].",
    "Option 2",
    "I think option B fits best.",
    "B is correct.",
    "2, because the hull was repainted in 2019.",
    "In 2019 it was repainted, so the answer is 2.",
    "ANSWER: A\nWait, that was the old hull.\nANSWER: B",
    "**Answer:** B",
    "Answer:\n\nB",
    "The answer is (B), since A is wrong.",
    "The answer is dark green because red was dropped.",
    "1. red: no\n2. dark green: yes\n3. green: no\n\nFinal answer: 2",
    "The hull was repainted.\n\n**B**",
    "B\n\nA. is the old colour\nC. is too light",
    "Option 1 is wrong. Option 2 matches.",
  ])("reads %j as the second option", (reply) => {
    expect(readChoice(reply, COLOURS)).toBe(1);
  });

  it.each([
    "",
    "I cannot answer that.",
    "抱歉，我無法回答。",
    "I can't tell whether it is red.",
    "12",
    "5",
    "0",
    "2019",
    "A ferry has many colours.",
    "The answer is a matter of taste.",
    "1 ferry is moored there.",
    "The answer is not 1.",
    '{"ans":[1,2,3,4]}',
    "1, 2",
    "A or B",
    "A/B",
    "答案：1或2",
    "The answer is A and C.",
    "Either red or green.",
    "The answer is red or green.",
    "Option 1 or 2",
    "1. red\n2. dark green\n3. green",
    "1. red 2. dark green 3. green",
    "1\n2",
    "1. green",
  ])("finds no one choice in %j", (reply) => {
    expect(readChoice(reply, COLOURS)).toBeTypeOf("string");
  });

  it.each([
    ["The documents don't say.", COLOURS, 3],
    ["2", ["4", "8", "2"], 1],
    ["8", ["4", "8", "2"], 1],
    ["3. 2", ["4", "8", "2"], 2],
    ["The answer is 2 hours.", ["1 hour", "90 minutes", "2 hours"], 2],
    ["1.5", ["2.5", "1.5", "15"], 1],
    ["2.15 metres", ["10 metres", "15 metres"], 1],
    ["-5", ["5", "-5", "50"], 1],
    ["C++", ["C", "C#", "C++"], 2],
    ["A", ["C", "A", "D"], 1],
    ["答案是三天", ["三天", "五天", "七天"], 0],
    ["水溫約九十五度。", ["六十度", "九十五度", "五度"], 1],
    ["12", Array.from({ length: 12 }, (_, index) => `pier ${index}x`), 11],
  ])("tells labels from the options' own text in %j", (reply, options, chosen) => {
    expect(readChoice(reply, options)).toBe(chosen);
  });
});
