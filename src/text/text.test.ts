import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { languageOf } from "./language.js";
import { chineseScriptOf } from "./script.js";
import { sentenceSpans } from "./sentences.js";
import { unitsOf, wordsOf } from "./words.js";

describe("words", () => {
  it("are runs of letters and digits in ASCII, with or without other text beside them", () => {
    expect(wordsOf("It's 5.3, snake_case!")).toEqual(["it", "s", "5", "3", "snake", "case"]);
    const ascii = fc.string({ unit: "binary-ascii" });
    fc.assert(fc.property(ascii, (text) => void expect(wordsOf(`${text} é`)).toEqual([...wordsOf(text), "é"])));
  });

  it.each([
    ["ＡＢＣ１２３", "abc123"],
    ["Tiếng Việt".normalize("NFD"), "TIẾNG VIỆT"],
    ["hòa thủy khỏe", "hoà thuỷ khoẻ"],
    ["Straße İzmir", "STRASSE izmir"],
    ["co\u00adoperate ﬁle", "cooperate file"],
    ["臺灣的計畫裡有什麼", "台湾的计划里有什么"],
    ["乾隆穿著乾淨的衣服，很著名", "乾隆穿着干净的衣服,很著名"],
    ["⽅法", "方法"],
  ])("%s equals %s", (one, other) => expect(wordsOf(one)).toEqual(wordsOf(other)));

  it("keep accents and vowel signs", () => {
    expect(wordsOf("bàn bán हिन्दी")).toEqual(["bàn", "bán", "हिन्दी"]);
  });

  it("are found in scripts without spaces", () => {
    expect(wordsOf("我們使用Python3學習。")).toEqual(["我们", "使用", "python3", "学习"]);
    expect(wordsOf("ฉันดื่มน้ำ")).toEqual(["ฉัน", "ดื่ม", "น้ำ"]);
    expect(unitsOf("台北101です")).toEqual(["台", "北", "101", "で", "す"]);
  });

  it("lose nothing of a long text without a break", () => {
    const text = "今天天气很好".repeat(20_000);
    expect(wordsOf(text).join("")).toBe(text);
  });
});

describe("sentences", () => {
  const sentencesOf = (text: string) => sentenceSpans(text).map(({ start, end }) => text.slice(start, end));

  it.each([
    [" ", ["Dr. J. K. Lee paid $3.50 at 5 p.m. on Jan. 4.", "See Fig. 2, e.g. Row 1.", "Why?", "iPhones cost more."]],
    [" ", ["She moved to the U.S.", "The U.S. Army hired her.[3]", '"Stop!" he said.', "It was 1990.", "So it goes."]],
    [" ", ["PGS. TS. Nguyễn Văn An sống ở TP. Hồ Chí Minh.", "Ông có 1.000 cuốn sách."]],
    ["", ["他說：「今天不去。」", "約翰．史密斯量到3.5公尺！", "真的嗎?", "是的。"]],
    ["", ["「行きます。」と彼は言った。", "雨です。"]],
    [" ", ["วันนี้อากาศดีมากและฉันอยากออกไปเดินเล่นที่สวน", "พรุ่งนี้ฝนอาจจะตกหนัก"]],
    ["\n", ["# Parts", "- a long first item of the list, with no stop", "- a nut", "1. Open the lid.", "2. Pour"]],
    ["\r\n", ["| name | size |", "| --- | --- |", "| bolt | 4 |", "name: bolt; size: 4", "name: nut; size: 5"]],
    [
      "\n",
      ["Installation", "The pump was first installed in the spring by\nMaria Lopez and her team, who\ntested it."],
    ],
    ["\n", ["第一章", "烏龍茶是一種半發酵的茶，沖泡的時候水溫大約\n是九十五度。"]],
  ])("are found in case %#", (gap, sentences) => expect(sentencesOf(sentences.join(gap))).toEqual(sentences));

  it("cover all but the space", () => {
    const pieces = fc.array(fc.constantFrom(..."aB1 .?。」\n\r|-ก中".split(""), "Dr. ", "😀"), { size: "medium" });
    const unspaced = (text: string) => text.replace(/\s/g, "");
    fc.assert(fc.property(pieces, (all) => unspaced(sentencesOf(all.join("")).join("")) === unspaced(all.join(""))));
  });

  it.each([".", " ", "a. ", "A. ", "中", "\n", "1."])("do not stall on a long run of %j", (unit) => {
    expect(sentenceSpans(`${unit.repeat(50_000)}x`).at(-1)?.end).toBe(unit.length * 50_000 + 1);
  });
});

it.each([
  ["皇后在台北的學校", "traditional"],
  ["皇后在台北的学校", "simplified"],
  ["皇后在台北", undefined],
  ["東京の学校に行きます", undefined],
  ["Taipei", undefined],
])("the script of %s is %s", (text, script) => expect(chineseScriptOf(text)).toBe(script));

it.each([
  ["en", []],
  ["en", ["1990", "42%"]],
  ["en", ["Leonardo da Vinci", "Rio de Janeiro", "Mario Rossi", "1503"]],
  ["en", ["The word 茶 means tea in many places."]],
  ["zh", ["使用 Kubernetes Deployment 部署", "TCP", "1990年"]],
  ["ja", ["東京です", "1990年"]],
  ["vi", ["Hà Nội", "năm 1990", "Microsoft"]],
  ["th", ["กรุงเทพมหานคร", "Microsoft"]],
  ["ko", ["서울에 있습니다"]],
  ["de", ["Der Hund ist nicht in dem Haus"]],
  ["es", ["El perro duerme en la casa de mi hermano"]],
])("the language is %s for %j", (language, texts) => expect(languageOf(texts)).toBe(language));
