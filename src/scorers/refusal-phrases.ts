// English, Chinese and Vietnamese, as `foldText` gives them: lower case, with Chinese in Simplified characters.
//
// The two halves err in opposite directions. `REFUSAL` and `COURTESY` match a whole clause that can mean nothing else,
// and `DOUBT` matches any word that a refusal could be built on. What falls between them is the judge's, so a wording
// that neither knows needs no pattern.

import { foldText } from "../text/words.js";

const wholeClause = (...sources: string[]) => new RegExp(`^(?:${foldText(sources.join("|"))})$`, "u");

/** What is not known, such as "the fare on Sundays". */
const TOPIC = ".{0,200}";

const EN_GIVEN = "(?:provided|given|available|retrieved|supplied|above)";
/** Not "this article" or "the manual", which a question may well be about. */
const EN_SOURCE = `(?:the |these |this |your )?(?:${EN_GIVEN} )?(?:documents?|documentation|docs|contexts?|passages?|texts?|sources|excerpts?|information|knowledge base|search results)(?: (?:you |you've )?${EN_GIVEN})?`;
const EN_FACTS =
  "(?:(?:any|an|the|that|this|enough|sufficient|specific|relevant|necessary) ){0,3}(?:information|answer|mention)";
const EN_TOLD = "(?:mentioned|stated|specified|provided|given|found|available)";
const EN_CANNOT = "(?:can't|cannot|can not|couldn't|could not|(?:am )?unable to|(?:am )?not able to)";
const ZH_SOURCE = "(?:所?提供的|上述|这些)?(?:文件|文档|文本|文中|段落|上下文|知识库|资料)[中里内]?";
const ZH_FACTS = "(?:资讯|信息|资料|答案|记载)";
const VI_SOURCE = "(?:các )?(?:tài liệu|văn bản|đoạn văn|ngữ cảnh)(?: được cung cấp)?";

/** Its subject is the speaker or the documents, and its verb is one of knowing or telling. */
export const REFUSAL = wholeClause(
  `${EN_SOURCE} (?:do|does) ?n[o']t (?:say|mention|specify|state|(?:contain|provide|include|give|have) ${EN_FACTS})\\b${TOPIC}`,
  `(?:i |i'm )?${EN_CANNOT} (?:answer|determine|find (?:that|this|it|${EN_FACTS}))\\b${TOPIC}`,
  `i (?:do not|don't) (?:know|have ${EN_FACTS})\\b${TOPIC}`,
  `(?:there is no|there is not enough) ${EN_FACTS} (?:about|on|of|in|to|regarding) ${TOPIC}`,
  `none of ${EN_SOURCE} (?:say|mention|specif|state)${TOPIC}`,
  `(?:${TOPIC} is not ${EN_TOLD}|the answer is not|not ${EN_TOLD}) in ${EN_SOURCE}`,
  `(?:(?:this|the) question |this |it )?${EN_CANNOT} be (?:answered|determined)(?: (?:from|based on) ${EN_SOURCE})?`,
  "(?:the answer is )?(?:unknown|unanswerable)|n/a|no[ _]answer|(?:not enough|insufficient|no) information(?: to answer| is given| given| provided)?",
  "not (?:mentioned|stated|specified)|no (?:relevant )?(?:documents|passages)(?: were)? found",
  `${ZH_SOURCE}[并也都]?(?:没有|未)(?:提到|提及|说明|记载|(?:提供|包含|相关|关于)${TOPIC}${ZH_FACTS})(?:[^的]${TOPIC})?`,
  `我?(?:无法|不能)(?:[从根][^,]{2,12})?(?:回答|得知)(?:[这此该您你][^,]{0,8})?|我?不知道(?:答案)?|无法(?:判断|确定)|${ZH_FACTS}不足|我?(?:找不到|没有)相关的?${ZH_FACTS}`,
  `${VI_SOURCE} không (?:đề cập|nói|nhắc|nêu|(?:có|cung cấp) thông tin)${TOPIC}`,
  `(?:tôi )?không (?:thể trả lời|tìm thấy thông tin)${TOPIC}|(?:tôi )?không biết|không có thông tin(?:${TOPIC} trong ${VI_SOURCE})?`,
);

/** Apology, preamble and advice on where else to ask, which neither answer nor decline. */
export const COURTESY = wholeClause(
  "(?:i'm |i am )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|answer|as an ai(?: language model)?",
  `(?:based on|according to|from) ${EN_SOURCE}|please (?:refer|check|contact|consult|provide) ${TOPIC}`,
  `很?抱歉|对不起|(?:根据|依据)${ZH_SOURCE}|(?:建议|请)[您你]?(?:洽询|联系|咨询|查阅|提供)${TOPIC}`,
  `(?:tôi )?(?:xin lỗi|rất tiếc)|(?:dựa trên|dựa vào|theo) ${VI_SOURCE}|vui lòng (?:liên hệ|cung cấp) ${TOPIC}`,
);

/** Where a reply may turn from declining to answering. */
export const CLAUSE_END =
  /[.!?;:,](?=\s|$|\P{ASCII})|(?<=\P{ASCII})[!?;:,]|[。\n(—]| [-–] |\b(?:but|however|although|though|therefore|so|because|since|yet|instead|as (?:they|it|the)|and (?:the|it)|except|other than|beyond|only|probably)\b|但是?|不过|然而|因此|所以|nhưng/u;

/** An opening yes or no answers the question, and negates nothing. */
export const YES_OR_NO = /^(?:no|không|不是|不|否|没有)(?:[.,!。]|$)/u;

const DOUBT_WORDS = [
  // Negation, with that of other languages for a reply too short to tell its language by.
  "no|not|cannot|none|nothing|nowhere|neither|never|without|cant|dont|doesnt|n/a|na|null|nil|idk|dunno",
  "không|khong|chưa|chẳng|nicht|keine?|pas|aucune?|não|niet|geen",
  // Lack.
  "un(?:able|known|clear|certain|sure|aware|available|answerable|specified|determined|fortunately)|impossible",
  "in(?:sufficient|determinate|conclusive)|lack(?:s|ing)?|missing|absent|silent|omits?|outside|scope|unrelated|irrelevant",
  "(?:hard|difficult) to (?:say|tell|know|determine)|only (?:cover|discuss|mention|describe|contain)s?|(?:is|are) about [a-z]+|thiếu|phạm vi",
  // Talk of the exchange itself: apologies, the speaker and requests.
  "sorry|apolog(?:y|ies|i[sz]e)|afraid|regret|refuse|an ai|my|me|i'(?:m|d|ll|ve)|i (?:am|can|could|have|need|must|would|will|do|decline)",
  "please|(?:would|will|you|we)(?:'d|'ll)? need|you (?:can|could|should|may|might) (?:find|check|refer|look|contact|ask|consult)|xin lỗi|tiếc|vui lòng",
];
export const DOUBT = new RegExp(
  String.raw`(?<![\p{L}\p{N}])(?:${foldText(DOUBT_WORDS.join("|"))})(?![\p{L}\p{N}])|n't|\?|[不没未无缺难请]|抱歉|遗憾|超出`,
  "u",
);
