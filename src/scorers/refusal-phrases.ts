// How English, Chinese and Vietnamese say that the documents hold no answer. The patterns read one clause of folded
// text (`foldText`): lower case, with Chinese in Simplified characters.

import { foldText } from "../text/words.js";

const anyOf = (...sources: string[]) => new RegExp(sources.map((source) => `(?:${source})`).join("|"), "u");
/** For words whose folded form is not the usual spelling. */
const folded = (words: string) => `(?:${foldText(words)})`;

const EN = {
  source: String.raw`\b(?:documents?|documentation|docs|contexts?|passages?|texts?|sources?|articles?|excerpts?|paragraphs?|(?:provided|given|available) (?:materials?|manuals?)|knowledge base|search results|information)\b`,
  not: String.raw`(?:n't|\bnot|\bcannot|\bnever|\bfails? to|\bunable to)(?: \w+ly| seem to| appear to| able to| be| been)*`,
  say: "(?:say|mention|specif|state|indicate|tell|discuss|address|answer|explain|describe)",
  hold: "(?:provide|contain|include|give|cover|list|offer|have(?! to)|show|name|identify|detail|reveal)",
  /** "No data is lost" goes on otherwise. */
  onWhat: String.raw`(?=$|:| (?:about|on|of|in|to|for|regarding|related|here|that|(?:is |was |are |can be )?(?:available|provided|given|found|made))\b)`,
  facts: String.raw`(?:information|info|mention|details?|answer|data|context)\b`,
};
const ZH = {
  source: folded("文件|文檔|文本|文中|文章|內文|原文|資料|內容|段落|上下文|手冊|知識庫|資訊|信息|材料"),
  not: folded("沒有|沒|未|無|不"),
  say: folded("提及|提到|說明|記載|載明|敘述|描述|交代|涉及|寫|說|指出|列出|給出"),
  facts: folded("資訊|信息|訊息|資料|答案|記載|內容|說明"),
};
const VI = {
  source: folded("tài liệu|văn bản|đoạn văn|đoạn trích|ngữ cảnh|bài viết|nội dung|dữ liệu"),
  not: "(?:không|chưa)(?: hề| được| thấy)*",
  say: folded("đề cập|nhắc|nói|nêu|cho biết|ghi|chỉ ra|mô tả"),
};

/** A clause that says the answer is not to be had. Its subject is the documents or the speaker, never the topic. */
export const REFUSAL = anyOf(
  String.raw`${EN.source}(?: provided| given| above| here| available| retrieved| supplied| (?:that )?(?:you|i)(?:'ve)?(?: \w+){1,2})? (?:do|does|did)? ?${EN.not} (?:${EN.say}|${EN.hold})`,
  `^(?:(?:it|they|this) )?(?:do|does) ?${EN.not} (?:${EN.say}|${EN.hold}(?: \\w+){0,3} ${EN.facts})`,
  `\\b(?:manuals?|materials?) (?:do|does) ?${EN.not} (?:${EN.say}|${EN.hold}(?: \\w+){0,3} ${EN.facts})`,
  `${EN.source}.{0,80} and (?:do|does) ?${EN.not} ${EN.say}`,
  `(?:unclear from|outside the scope of|${EN.not} see (?:\\w+ ){1,3}in) (?:\\w+ ){1,2}${EN.source}`,
  `(?:information|answer) (?:is|was) ?${EN.not} (?:provided|given|available|found)$`,
  "^no (?:relevant |matching )?(?:documents?|results?|passages?)(?: were| was)? found|^idk$|^i (?:must )?(?:decline|refuse)",
  `(?:none|neither|nothing) (?:of|in) (?:\\w+ ){0,3}${EN.source}`,
  `${EN.source} (?:\\w+ ){0,2}(?:silent|says? nothing|lacks?|insufficient)`,
  `${EN.not} (?:${EN.say}\\w*|provided|given|found|available|included|covered|listed|present|contained|appear|clear|determined) (?:anywhere )?(?:in|by|within|from) (?:\\w+ ){0,4}${EN.source}`,
  `(?:\\bis|'s|\\bare) ?${EN.not} in (?:\\w+ ){1,2}${EN.source}`,
  `(?:\\bis|'s|\\bare|\\bwas) ?${EN.not} (?:mentioned|stated|specified)(?: anywhere| here)?$`,
  `(?:^|there(?:'s| is| are| was) |${EN.source} \\w+ |\\b(?:i|we) (?:have|found|find|see) )(?:no|not enough|insufficient) (?:\\w+ ){0,2}${EN.facts}${EN.onWhat}`,
  `\\bno (?:indication|reference|record) .{0,60}\\bin (?:\\w+ ){1,2}${EN.source}`,
  `there (?:is|are) ?n[o']t (?:any|enough|sufficient) (?:\\w+ )?${EN.facts}`,
  `(?:^|\\b(?:i|we)\\b.{0,16})${EN.not} (?:answer|determine|find|locate|tell|say|know\\b|help|assist|provide (?:an|that|this|the)\\b|(?:have|see) (?:\\w+ ){0,4}${EN.facts})`,
  String.raw`^(?:cannot|can't|don't|do not|unable to|could not|couldn't) (?:answer|determine|find|tell|say|know)\b`,
  `${EN.not} (?:answered|answerable)(?! by (?!the))|^(?:it |this |that |the answer )?(?:cannot|can't|can not) be determined`,
  "(?:impossible|not possible) to (?:answer|determine|say|tell)|\\bunanswerable\\b",
  `^(?:it(?:'s| is) |the answer is |answer: ?)?(?:unknown|n/a|no idea|i have no idea|(?:i(?:'m| am) )?not sure|no_answer|(?:answer |information )?not (?:mentioned|stated|specified|provided|found|given|available|known))$`,
  `${ZH.source}[^,]{0,4}${ZH.not}[^,需必用得可能]{0,4}${ZH.say}(?!的)`,
  `${ZH.source}[中里内]?[并也都均皆]?${ZH.not}[^,]{0,2}(?:提供(?!给)|包含|涵盖|显示|存在答案)|与[^,]{0,4}${ZH.source}无关`,
  `${ZH.source}[中里内][并也都均皆]?(?:没有|无|找不到|查不到)(?:任何|相关|关于|有关|答案|这|此|$)`,
  `${ZH.not}(?:有|被|明确|具体|特别|直接)*(?:提及|提到)(?!的)`,
  `(?:^|我|${ZH.source}[中里内]?)(?:目前)?[并也]?(?:没有|无|查无|找不到|查不到|未能?找到|缺乏|缺少|未提供)[^,]{0,40}${ZH.facts}`,
  "我[^,]{0,4}(?:查不到|找不到)",
  "(?:无法|不能|没办法|无从|不足以)[^,]{0,14}(?:回答|作答|得知|答复)",
  `(?:^|我|${ZH.source}[中里内]?)(?:目前)?(?:无法|无从)[^,]{0,12}(?:确定|判断|找到|提供|确认)`,
  `(?:^|我)[并也]?(?:不知道|不清楚|不晓得)|^我?不确定$|^(?:未知|不详|未说明|没有说明)$|${ZH.facts}不足(?:$|以)`,
  `${VI.source}.{0,30}${VI.not} (?:${VI.say}|cung cấp|chứa|có (?:\\S+ ){0,2}(?:thông tin|câu trả lời))`,
  `${VI.not} (?:đề cập|nhắc đến|nhắc tới)|${VI.not} (?:${VI.say}|có|cung cấp|tìm thấy)(?: rõ)? trong (?:các )?${VI.source}`,
  `(?:^|tôi |mình )(?:không|chưa) (?:có|đủ|tìm thấy|thể tìm thấy|tìm được) (?:\\S+ ){0,2}(?:thông tin|dữ liệu|câu trả lời)`,
  "không thể trả lời|(?:^|tôi |mình )không (?:biết|thể xác định)|^(?:tôi )?không (?:rõ|chắc)$",
);

/** Courtesy, advice and preamble, which neither answer nor decline. */
export const COURTESY = anyOf(
  String.raw`^(?:(?:i(?:'m| am) )?(?:\w+ )?(?:sorry|afraid)|i apologi[sz]e.*|apologies|unfortunately|hmm+|well|therefore|so|thus|answer:?|as an ai.*)$`,
  String.raw`^(?:based on|according to|from|given|in|after \w+ing|looking at) (?:\w+ ){0,4}${EN.source}(?: [a-z]+){0,3}$`,
  String.raw`^(?:please|if you|you (?:may|might|could|can|would|should|will)\b|you'd|i(?:'d| would)? (?:recommend|suggest|be happy|can help)|(?:can|could|would) you|let me know|feel free|try |consider |is there|for (?:more|further))`,
  `^(?:很|非常|十分)?(?:抱歉|对不起|遗憾|不好意思|因此|所以)$|^(?:根据|依据|依照|依|就|从|在)[^,]{0,12}${ZH.source}(?:中|里|来看|所述)?$`,
  "^(?:建议|请|如需|若需|如果[您你需]|若[您你要]|[您你]可以)",
  `^(?:tôi )?(?:rất )?(?:xin lỗi|tiếc)(?: bạn)?$|^(?:dựa|theo|trong|căn cứ) .{0,16}${VI.source}.{0,20}$|^(?:vui lòng|bạn có thể|bạn nên|nếu bạn|hãy|xin vui lòng)`,
);

const EN_SUBJECT = String.raw`^(?:(?:\w+ ){0,3}${EN.source}(?: provided| given)?|they|it|only)(?: do| does| \w+ly)?`;

/** A clause on what the documents are about, as against what they say. */
export const SCOPE = anyOf(
  String.raw`${EN_SUBJECT} (?:discuss|describe|cover|focus|talk|deal|concern|is about|are about|(?:mention|list)s?(?! that)\b|(?:provide|contain|give)s? (?:information|details))`,
  `^[^,]{0,8}${ZH.source}[中里内]?(?:只|仅|主要)|^(?:只|仅)有?(?:${ZH.say}|介绍|讨论)`,
  `${VI.source}.{0,20}(?:chỉ|chủ yếu) |^chỉ ${VI.say}`,
);

/** A clause that reports what the documents do say. */
export const REPORT = anyOf(
  `${EN_SUBJECT} (?:${EN.say}|note)`,
  `^[^,]{0,8}${ZH.source}[中里内]?有?${ZH.say}`,
  `${VI.source} (?:có )?${VI.say}`,
);

/** "Not in so many words" is a caveat, and the answer may follow. */
export const HEDGE = /exact|explicit|direct|precise|明确|直接|确切|chính xác|trực tiếp/u;

export const GUESS = anyOf(
  String.raw`\b(?:probably|likely|presumably|generally|typically|usually|i (?:think|believe|guess)|my (?:best )?guess|general knowledge|the answer is (?!not|unknown)|infer)`,
  "可能是|应该是|应为|大概|推测|推断|推算|一般|通常|据我所知|答案是",
  "có lẽ|có thể là|thông thường|theo tôi|suy ra",
);

export const CONTRAST = /\b(?:but|however|although|though|nevertheless)\b|但是?|不过|然而|可是|nhưng|tuy nhiên/u;
