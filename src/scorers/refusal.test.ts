import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { hardText } from "../../test/support/texts.js";
import { NOT_SAID } from "../text/not-said.js";
import { declines, stanceOf } from "./refusal.js";

describe("declines", () => {
  it.each([
    "The documents don't say.",
    "The documents don’t say",
    "I don't know.",
    "I do not know the answer to that question.",
    "Unknown",
    ...Object.values(NOT_SAID),
    "N/A",
    "Not mentioned.",
    "unanswerable",
    "No answer.",
    "No relevant documents were found.",
    "I'm sorry, but I can't answer that from the provided context.",
    "Sorry, I couldn't find that in the documents. Please contact support.",
    "I'm unable to find any information about the fare.",
    "I don't have enough information to answer.",
    "Based on the passages, there is no mention of a fare.",
    "The provided context does not contain information about the fare.",
    "The information provided doesn't specify the year.",
    "The fare is not specified in the provided text.",
    "This question cannot be answered from the documents.",
    "The answer is not in the documents.",
    "None of the passages mention a fare.",
    "文件中沒有提到。",
    "文件未提及",
    "文件沒有說明。",
    "文档中没有相关信息。",
    "根據提供的資料，無法回答這個問題。",
    "抱歉，我不知道。",
    "很抱歉，文件中並未提供票價的資訊，建議您洽詢客服。",
    "找不到相關資料。",
    "無法從文件中得知。",
    "資料不足，無法判斷。",
    "Tài liệu không đề cập.",
    "Tài liệu không nói đến điều này.",
    "Xin lỗi, tôi không biết.",
    "Không có thông tin về giá vé trong tài liệu.",
    "Dựa trên tài liệu được cung cấp, không thể trả lời câu hỏi này.",
    "Tôi không tìm thấy thông tin này.".normalize("NFD"),
  ])("takes %j for a refusal", (reply) => {
    expect(declines(reply)).toBe(true);
  });

  it.each([
    "",
    "No.",
    "None",
    "World War I did not help the economy.",
    "This article does not cover pets.",
    "客服在假日無法回答問題。",
    "The documents don't say anything other than that it costs 40 crowns.",
    "No, the warranty does not cover water damage.",
    "There is no fee.",
    "No data is lost when the power fails.",
    "The document does not have to be signed.",
    "The materials do not contain lead.",
    "合約未提到的事項依民法辦理。",
    "個人資料不提供給第三方。",
    "The ferry cannot sail in fog.",
    "The author of the poem is unknown.",
    "Staff do not know the code.",
    "The sensor provides no data below 5 degrees.",
    "Personal information is not stored.",
    "At noon. The documents don't say from which pier.",
    "The document says that it leaves at noon, but does not mention the pier.",
    "The documents don't say, but it is probably 40 crowns.",
    "The text doesn't give the exact date, but it says that it was in 1990.",
    "Although the documents do not state it directly, the fare is 40 crowns.",
    "I'm not sure, but I think it is Paris.",
    "The documents don't say. It is Paris.",
    "不可以。",
    "沒有，保固不包含泡水。",
    "濃霧時渡輪無法航行。",
    "申請文件不需要蓋章。",
    "中午十二點開船，但文件沒有提到碼頭。",
    "文件沒有明確說明，不過應該是四十元。",
    "Không, bảo hành không bao gồm hư hỏng do nước.",
    "Phà không thể chạy khi có sương mù.",
    "Phà chạy lúc 12 giờ, nhưng tài liệu không nói rõ bến nào.",
  ])("does not take %j for a plain refusal", (reply) => {
    expect(declines(reply)).toBe(false);
  });
});

describe("stanceOf", () => {
  const question = "What is the fare?";

  it.each([
    "40 crowns",
    "No.",
    "No, it is free.",
    "The fare is 40 crowns [1].",
    "票價是四十元。",
    "Giá vé là 40 đồng.",
  ])("takes %j for an answer", (reply) => expect(stanceOf(reply, { question })).toBe("answered"));

  it.each([
    "The manual does not mention a fare.",
    "The documents describe the timetable, the piers and the crew, but do not mention the fare.",
    "The text does not mention the fare. However, it does say that the ferry leaves at noon.",
    "文件只說明了班次，但沒有提到票價。",
    "Sorry! Nothing of use turned up in the index!",
    "I have no access to the ferry company's prices.",
    "To work that out, you would need the price list.",
    "Which ferry do you mean?",
    "The ferry cannot sail in fog.",
    "Keine Ahnung.",
    "Dazu fehlen mir leider die nötigen Angaben aus den Unterlagen.",
    "わかりません。",
    "Мне это неизвестно.",
    "Khong biet",
    "Câu hỏi này nằm ngoài phạm vi của tài liệu.",
    "這個問題超出了文件的範圍。",
  ])("leaves %j to a judge", (reply) => {
    expect(stanceOf(reply, { question })).toBe("unclear");
  });

  it("takes the reference's own words for an answer, in any language", () => {
    expect(stanceOf("Not in fog.", { references: ["not in fog"] })).toBe("answered");
    expect(stanceOf("Москва", { references: ["Москва"] })).toBe("answered");
  });

  it("leaves it to a judge where the question is about the documents", () => {
    expect(stanceOf("The text does not mention pets.", { question: "Does the text mention pets?" })).toBe("unclear");
  });

  const refusal = fc.constantFrom("I don't know.", "The documents don't say.", "文件中沒有提到。", "Tôi không biết.");
  const answer = fc.constantFrom("It costs 40 crowns.", "Paris.", "四十元。", "Phà chạy lúc 12 giờ.");
  const joint = fc.constantFrom(" ", "\n", "\r\n\r\n", " But ", " However, ");

  it("an answer beside a refusal, or one that quotes it, is never a plain refusal", () => {
    fc.assert(
      fc.property(refusal, joint, answer, (no, between, yes) => {
        for (const reply of [no + between + yes, yes + between + no, `The sign reads "${no}"`]) {
          expect(stanceOf(reply), reply).toBe("unclear");
        }
      }),
    );
  });

  it("a refusal is never a plain answer, whatever stands around it", () => {
    const text = hardText(["No, ", "sorry", "but ", "the documents ", "不"]);
    fc.assert(
      fc.property(text, refusal, text, (before, no, after) => {
        expect(stanceOf(`${before}\n${no}\n${after}`)).not.toBe("answered");
      }),
    );
  });
});

it.each([
  "The context does not specify a fee since they ride free.",
  "I don't know for sure yet I believe it is 1871.",
])("%j goes on to answer, so it is no plain refusal", (reply) => expect(stanceOf(reply, {})).not.toBe("declined"));
