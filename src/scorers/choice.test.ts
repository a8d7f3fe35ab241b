import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { hardText } from "../../test/support/texts.js";
import { readChoice } from "./choice.js";

const choiceIn = (reply: string, options: readonly string[]) => readChoice(reply, options).choice;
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
    "Antwort:\n\nAntwort: B",
    "Réponse : 2",
    "La respuesta correcta es la B.",
    "正解はBです。",
    "The answer is 2, and 1 and 3 are wrong.",
    "The answer is 2. Some people think the answer is 1.",
    "It is **B) dark green**.\n\nA) red was the old colour.\nC) green is too light.",
    "Die richtige Antwort ist B.",
    "【答案】B <eoa>",
    "2. dark green\n\nWhy not the others:\n1. red was the old colour\n3. green is too light",
    "Dark green. Red was the old colour.",
    "The answer is 2 and 3 is a distractor.",
    "Answer: B\n\nIf the hull were older, the answer would be A.",
    "<answer>2</answer>",
    "Dark green.",
    "It is painted dark green.",
    "It is dark green, not red.",
    "The hull is dark green [1].",
    "Option 2",
    "It is dark green.\n[1] ferry.pdf",
    "The second option.",
    "At first I thought A, but it's B.",
    "應該是2",
    "Red was the old colour, and green the trim.\n\n2. dark green",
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
    expect(choiceIn(reply, COLOURS)).toBe(1);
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
    "A and B are both plausible",
    "1 and 3 are wrong.",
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
    expect(choiceIn(reply, COLOURS)).toBeTypeOf("string");
  });

  it.each([
    ["The documents don't say.", COLOURS, 3],
    ["2", ["4", "8", "2"], 1],
    ["8", ["4", "8", "2"], 1],
    ["3. 2", ["4", "8", "2"], 2],
    ["The answer is 2 hours.", ["1 hour", "90 minutes", "2 hours"], 2],
    ["The answer is 95.", ["60 degrees", "95 degrees"], 1],
    ["1.5", ["2.5", "1.5", "15"], 1],
    ["2.15 metres", ["10 metres", "15 metres"], 1],
    ["-5", ["5", "-5", "50"], 1],
    ["C++", ["C", "C#", "C++"], 2],
    ["A", ["C", "A", "D"], 1],
    ["答案是三天", ["三天", "五天", "七天"], 0],
    ["水溫約九十五度。", ["六十度", "九十五度", "五度"], 1],
    ["12", Array.from({ length: 12 }, (_, index) => `pier ${index}x`), 11],
  ])("tells labels from the options' own text in %j", (reply, options, chosen) => {
    expect(choiceIn(reply, options)).toBe(chosen);
  });
});

describe("what is left to a judge", () => {
  it.each(["B", "2. dark green\n\nWhy not the others:\n1. red is old", "So the answer is (B).", "I don't know.", ""])(
    "is not %j",
    (reply) => expect(readChoice(reply, COLOURS).plain).toBe(true),
  );

  it.each([
    "It is not red.",
    "The colour of a pine forest.",
    "Answer: A\nAnswer: B",
    "The answer is A.\nOn reflection, the answer is the darker one.",
    "1. Look at the hull.\n2. Compare it.",
  ])("is %j", (reply) => expect(readChoice(reply, COLOURS).plain).toBe(false));
});

describe("for any options", () => {
  const WORDS = [
    "red",
    "dark",
    "烏龍",
    "九十五度",
    "𠮷野",
    "お茶",
    "trà",
    "tra\u0300 sữa",
    "녹차",
    "น้ำ",
    "95",
    "1.5",
    "C++",
  ];
  const option = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 3 }).map((words) => words.join(" "));
  const choices = fc
    .uniqueArray(option, { minLength: 2, maxLength: 9, selector: (text) => text.normalize() })
    .chain((options) => fc.tuple(fc.constant(options), fc.nat(options.length - 1)));
  const labelsOf = (index: number) => [String(index + 1), "ABCDEFGHI"[index], "１２３４５６７８９"[index]] as string[];
  const FRAMES = ["@", "(@)", "**@**", "Answer: @", "答案：@", "答案是@。", "Đáp án: @", '{"ans": "@"}', "\\boxed{@}"];
  const frame = fc.constantFrom(...FRAMES);
  const form = fc.constantFrom("NFC", "NFD");
  const numRuns = 200;

  it("a label chooses its option, however it is framed", () => {
    fc.assert(
      fc.property(choices, fc.nat(2), frame, form, ([options, chosen], kind, around, unicode) => {
        const reply = around.replace("@", labelsOf(chosen)[kind] as string).normalize(unicode);
        expect(choiceIn(`${reply}\r\n`, options), reply).toBe(chosen);
      }),
      { numRuns },
    );
  });

  it("an option's own text chooses it, with its number or without", () => {
    fc.assert(
      fc.property(choices, fc.boolean(), form, ([options, chosen], numbered, unicode) => {
        const reply = `${numbered ? `${chosen + 1}. ` : ""}${options[chosen]}`.normalize(unicode);
        expect(choiceIn(reply, options), reply).toBe(chosen);
      }),
      { numRuns },
    );
  });

  it("the last announcement counts, whatever stands before it", () => {
    fc.assert(
      fc.property(choices, hardText(["Answer: 1", "答案是B", "2. ", ...WORDS]), ([options, chosen], before) => {
        expect(choiceIn(`${before}\r\n\r\nFinal answer: ${chosen + 1}`, options)).toBe(chosen);
      }),
      { numRuns },
    );
  });

  it("explaining, quoting or commenting around a choice never changes it", () => {
    const options = ["Paris", "Rome", "Oslo", "Bern"];
    const statement = fc.constantFrom("#. @", "%) @", "**%**", "Antwort: %", "The answer is #.", "答案：%", "@");
    const remark = fc.constantFrom(
      "Why not the others:\n#. @ is elsewhere",
      "- **%) @**: no",
      "Option % is tempting, but wrong.",
      'The passage says "@ lies far to the north" [#].',
      "If it had asked for the north, the answer would be %.",
      "The answer is not %.",
      "Many confuse it with @.",
      "Source: [#]",
    );
    const written = (form: string, option: number) =>
      form.replace(/[#%@]/g, (mark) => ({ "#": `${option + 1}`, "%": "ABCD"[option] })[mark] ?? `${options[option]}`);
    const remarks = fc.array(fc.tuple(remark, fc.integer({ min: 1, max: 3 })), { maxLength: 4 });
    fc.assert(
      fc.property(fc.nat(3), statement, remarks, fc.boolean(), (chosen, form, around, isFirst) => {
        const others = around.map(([text, step]) => written(text, (chosen + step) % 4));
        const parts = isFirst ? [written(form, chosen), ...others] : ["Let me see.", ...others, written(form, chosen)];
        expect(choiceIn(parts.join("\n\n"), options), parts.join("\n\n")).toBe(chosen);
      }),
      { numRuns: 500 },
    );
  });

  it("two labels are never one choice", () => {
    fc.assert(
      fc.property(choices, frame, fc.constantFrom(" or ", ", ", "或", " hoặc "), ([options, chosen], around, joint) => {
        const both = [chosen, (chosen + 1) % options.length].map((index) => index + 1).join(joint);
        expect(choiceIn(around.replace("@", both), options), around.replace("@", both)).toBeTypeOf("string");
      }),
      { numRuns },
    );
  });

  it("any reply gives an option that exists, or none", () => {
    const text = hardText(["Answer:", "答案", "1", "2", "10", "z", "(", ")", "九", "option "]);
    fc.assert(
      fc.property(text, fc.array(text, { minLength: 2, maxLength: 5 }), (reply, options) => {
        expect([...options.keys(), "no choice", "several choices", "unclear choice"]).toContain(
          choiceIn(reply, options),
        );
      }),
      { numRuns },
    );
  });
});

it("tells apart options that differ only in case", () => {
  expect(["aa", "The answer is Aa.", "3"].map((reply) => choiceIn(reply, ["AA", "Aa", "aa"]))).toEqual([2, 1, 2]);
});
