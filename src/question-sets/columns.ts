// What the columns of a file of questions mean. Case, spaces, `_` and `-` do not count in a name.

import type { FileRecord } from "../files/records.js";
import { plainName } from "../files/table.js";

export const names = (list: string) => list.split(/,\s*/);

export const QUESTION = names("question, questions, query, user_input, 問題, 问题, 題目, 题目, câu hỏi");
/** Words too common to tell a header by. The last three hold a list of messages. */
export const ASKED = [...QUESTION, ...names("input, prompt, messages, turns, conversation")];

/** What a system said. */
export const RESPONSE = names(
  `response, candidate, prediction, model answer, generated answer, predicted answer, candidate answer, actual output,
  actual answer, model output, model response, generated text, hypothesis, hyp, cand, pred, predicted, predictions,
  generated, generation, completion, reply, actual, 回答, 回覆, 回复, 模型回答, 模型答案, 預測, 预测`,
);
/** Beside one of these, "answer" is what some system said. */
export const SURE_REFERENCE = names(
  `ground_truth, ground_truths, reference answer, expected_output, expected answer, correct answer, 參考答案, 参考答案,
  標準答案, 标准答案, 正確答案, 正确答案, đáp án đúng, đáp án`,
);
/** Those that `score` knows too. */
export const PLAIN_REFERENCE = names(
  `reference, references, reference answers, gold answer, gold answers, golden answer, golden answers, gold,
  correct answers, expected`,
);
export const REFERENCE = [
  ...new Set([
    ...SURE_REFERENCE,
    ...names("answer, answers, reference, references, 答案, câu trả lời, trả lời"),
    ...PLAIN_REFERENCE,
  ]),
];
/** Some tools mean the reference by these, and others the response. */
export const EITHER = names("answer, output, 答案, câu trả lời, trả lời");

const PASSAGES = names("passages, contexts, retrieved contexts, retrieval context, context, 段落");

/** The columns that have one of the `wanted` names, in the order of those. */
export const namesAmong = (present: readonly string[], wanted: readonly string[]): string[] =>
  wanted.flatMap((name) => present.filter((column) => plainName(column) === plainName(name)));

/** Each as the file spells it. Rows of JSON need not all use the same one. */
export interface Columns {
  present: string[];
  references: string[];
  response?: string;
  passages: string[];
  /** The passages that hold the answer. */
  evidence: string[];
}

/** With `holdsAnswers`, no other system answers, so "answer" is the response wherever the file is no plain question set. */
export function columnsOf(records: readonly FileRecord[], holdsAnswers: boolean): Columns {
  const present = [...new Set(records.flatMap(({ fields }) => Object.keys(fields)))];
  const among = (wanted: readonly string[]) => namesAmong(present, wanted);
  const has = (...wanted: string[]) => among(wanted).length > 0;
  const [either] = among(EITHER);
  const hasOtherReference = among(REFERENCE).some((column) => column !== either);
  const eitherResponds =
    has(...SURE_REFERENCE) || (holdsAnswers && (hasOtherReference || has(...PASSAGES) || !has(...REFERENCE)));
  const response = among(RESPONSE)[0] ?? (eitherResponds ? either : undefined);
  // DeepEval's "context" is what should have been found, and its "retrieval_context" what was.
  const contextIsEvidence = has("retrieval_context") || (has("input") && has("expected_output") && !response);
  const evidence = among(["reference_contexts", ...(contextIsEvidence ? ["context"] : [])]);
  return {
    present,
    references: among(REFERENCE).filter((column) => column !== response),
    response,
    passages: among(PASSAGES).filter((column) => !evidence.includes(column)),
    evidence,
  };
}
