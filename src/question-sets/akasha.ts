import { itemAt } from "../core/collections.js";
import { usageError } from "../core/errors.js";
import { recordOf } from "../files/json-records.js";
import { type FileRecord, fieldOf, optionalText, requiredText } from "../files/records.js";
import { plainText } from "../files/text.js";
import { historyOf } from "./conversation.js";
import { optionalIndex, questionText, requiredList } from "./json-shape.js";
import { type Evidence, type Question, type QuestionSet, type QuestionType, SET_FORMAT } from "./question-set.js";
import { typeNamed } from "./question-types.js";

type AnswerSide = Pick<Question, "style" | "answers" | "options" | "rightOption">;

/** The options, each after its number and a dot, and last the number of the right one. */
export function choiceOf(items: readonly unknown[], where: string, mayBeNumbered = true): AnswerSide {
  const written = items.slice(0, -1).map((option) => plainText(String(option ?? "")).trim());
  if (written.length < 2)
    throw usageError(`${where}: a single choice needs two or more options, then the right one's number.`);
  const key = Number(String(items.at(-1)).normalize("NFKC"));
  if (!Number.isInteger(key) || key < 1 || key > written.length) {
    throw usageError(
      `${where}: the last item must be the right option's number, 1 to ${written.length}; got "${items.at(-1)}".`,
    );
  }
  const numbered = mayBeNumbered && written.every((option, index) => option.startsWith(`${index + 1}.`));
  const options = numbered ? written.map((option) => option.replace(/^\d+\.\s*/, "")) : written;
  if (options.includes("")) throw usageError(`${where}: option ${options.indexOf("") + 1} is empty.`);
  const twin = options.findIndex((option, index) => index !== key - 1 && option === options[key - 1]);
  if (twin >= 0) throw usageError(`${where}: option ${twin + 1} is the same as the right one, option ${key}.`);
  return { style: "single_choice", answers: [itemAt(options, key - 1)], options, rightOption: key - 1 };
}

function answerSideOf(answer: unknown, style: string, where: string): AnswerSide {
  // akasha stores any word as the style, so the answer's own shape decides unless the word is plain.
  const isEssay = /^\s*essay\s*$/i.test(style) || !(/choice/i.test(style) || Array.isArray(answer));
  if (!isEssay && Array.isArray(answer)) return choiceOf(answer, where);
  if (isEssay && (typeof answer === "string" || typeof answer === "number")) {
    return { style: "essay", answers: [plainText(String(answer)).trim()] };
  }
  throw usageError(
    `${where}: the answer must be ${isEssay ? "text" : "a list of options"}, for this "question_style".`,
  );
}

export function evidenceOf(value: unknown, where: string): Evidence {
  const record = recordOf(value, where);
  const quote = requiredText(record, "quote");
  if (quote.trim() === "") throw usageError(`${where}: "quote" is empty.`);
  const marked = { fields: Object(fieldOf(record, "answerSpan")), where };
  const [start, end] = [optionalIndex(marked, "start"), optionalIndex(marked, "end")];
  return {
    source: requiredText(record, "source"),
    page: optionalIndex(record, "page"),
    slide: optionalIndex(record, "slide"),
    sheet: optionalText(record, "sheet"),
    quote,
    context: optionalText(record, "context"),
    hash: optionalText(record, "hash"),
    start: optionalIndex(record, "start"),
    end: optionalIndex(record, "end"),
    answerSpan: start !== undefined && end !== undefined && end <= quote.length ? { start, end } : undefined,
    isForeign: fieldOf(record, "isForeign") === true || undefined,
  };
}

function checkFormat(file: FileRecord): void {
  const version = optionalText(file, "format_version") ?? "1";
  if (Number(version) <= SET_FORMAT) return;
  throw usageError(
    `${file.where} was written by a newer fairmark (format ${version}; this one reads up to ${SET_FORMAT}). Upgrade fairmark to open it.`,
  );
}

/** akasha's JSON: the parallel lists `question` and `answer`, and ours beside them. */
export function readAkasha(file: FileRecord, otherwise: QuestionType): QuestionSet {
  checkFormat(file);
  const asked = requiredList(file, "question");
  function parallelList(name: string): unknown[] {
    const list = requiredList(file, name);
    if (list.length === asked.length) return list;
    throw usageError(
      `${file.where}: "question" has ${asked.length} items and "${name}" has ${list.length}, so they cannot be paired.`,
    );
  }
  const optionalList = (name: string) => (fieldOf(file, name) === undefined ? [] : parallelList(name));
  const answers = parallelList("answer");
  const evidence = optionalList("evidence");
  const types = optionalList("question_types");
  const styles = optionalList("question_styles");
  const ids = optionalList("ids");
  const others = optionalList("other_answers");
  const histories = optionalList("history");
  const usualType = typeNamed(optionalText(file, "question_type") ?? otherwise, `${file.where}: "question_type"`);
  const usualStyle = optionalText(file, "question_style") ?? "";
  const questions = asked.map((question, index): Question => {
    const where = `${file.where}, question ${index + 1}`;
    const type = typeNamed(String(types[index] ?? usualType), `${where}: its type`);
    const side = answerSideOf(answers[index], String(styles[index] ?? usualStyle), where);
    const allAnswers = [...side.answers, ...[others[index] ?? []].flat().map(String).map(plainText)].filter(Boolean);
    if (allAnswers.length === 0 && type !== "irrelevant") throw usageError(`${where}: the answer is empty.`);
    return {
      id: String(ids[index] ?? index + 1),
      question: questionText(question, where),
      history: historyOf(histories[index], where),
      type,
      ...side,
      answers: allAnswers,
      evidence: [evidence[index] ?? []].flat().map((item, at) => evidenceOf(item, `${where}, evidence ${at + 1}`)),
    };
  });
  return { questions, provenance: fieldOf(file, "provenance") as QuestionSet["provenance"] };
}
