import { itemAt } from "../core/collections.js";
import { usageError } from "../core/errors.js";
import { type FileRecord, fieldOf, optionalText, requiredText } from "../files/records.js";
import { optionalIndex, questionText, recordOf, requiredList } from "./json-shape.js";
import type { Evidence, Question, QuestionSet, QuestionType } from "./question-set.js";

/** akasha stores the type as it was typed. */
const TYPE_ALIASES: Record<QuestionType, string[]> = {
  fact: ["fact", "facts", "factoid", "factoids", "事實"],
  summary: ["summary", "sum", "summarization", "summarize", "summaries", "摘要"],
  irrelevant: ["irrelevant", "irre", "irrelevance", "無關"],
  compared: ["compared", "compare", "comparison", "comparisons", "比較"],
};

function typeOf(file: FileRecord): QuestionType {
  const written = optionalText(file, "question_type") ?? "fact";
  const types = Object.keys(TYPE_ALIASES) as QuestionType[];
  const type = types.find((known) => TYPE_ALIASES[known].includes(written.trim().toLowerCase()));
  if (!type) throw usageError(`${file.where}: "question_type" must be one of ${types.join(", ")}; got "${written}".`);
  return type;
}

type AnswerSide = Pick<Question, "style" | "answers" | "options" | "rightOption">;

/** The options, each after its number and a dot, and last the number of the right one. */
function choiceOf(items: readonly unknown[], where: string): AnswerSide {
  const written = items.slice(0, -1).map((option) => String(option).trim());
  if (written.length < 2)
    throw usageError(`${where}: a single choice needs two or more options, then the right one's number.`);
  const key = Number(String(items.at(-1)).normalize("NFKC"));
  if (!Number.isInteger(key) || key < 1 || key > written.length) {
    throw usageError(
      `${where}: the last item must be the right option's number, 1 to ${written.length}; got "${items.at(-1)}".`,
    );
  }
  const numbered = written.every((option, index) => option.startsWith(`${index + 1}.`));
  const options = numbered ? written.map((option) => option.replace(/^\d+\.\s*/, "")) : written;
  return { style: "single_choice", answers: [itemAt(options, key - 1)], options, rightOption: key - 1 };
}

function answerSideOf(answer: unknown, style: string, where: string): AnswerSide {
  // akasha stores any word as the style, so the answer's own shape decides unless the word is plain.
  const isEssay = /^\s*essay\s*$/i.test(style) || !(/choice/i.test(style) || Array.isArray(answer));
  if (!isEssay && Array.isArray(answer)) return choiceOf(answer, where);
  if (isEssay && (typeof answer === "string" || typeof answer === "number")) {
    return { style: "essay", answers: [String(answer).trim()] };
  }
  throw usageError(
    `${where}: the answer must be ${isEssay ? "text" : "a list of options"}, for this "question_style".`,
  );
}

function evidenceOf(value: unknown, where: string): Evidence {
  const record = recordOf(value, where);
  const quote = requiredText(record, "quote");
  if (quote.trim() === "") throw usageError(`${where}: "quote" is empty.`);
  return {
    source: requiredText(record, "source"),
    quote,
    hash: optionalText(record, "hash"),
    start: optionalIndex(record, "start"),
    end: optionalIndex(record, "end"),
    page: optionalIndex(record, "page"),
    slide: optionalIndex(record, "slide"),
    sheet: optionalText(record, "sheet"),
  };
}

/** akasha's JSON: the parallel lists `question` and `answer`, and our `evidence` beside them. */
export function readAkasha(file: FileRecord): QuestionSet {
  const asked = requiredList(file, "question");
  function parallelList(name: string): unknown[] {
    const list = requiredList(file, name);
    if (list.length === asked.length) return list;
    throw usageError(
      `${file.where}: "question" has ${asked.length} items and "${name}" has ${list.length}, so they cannot be paired.`,
    );
  }
  const answers = parallelList("answer");
  const evidence = fieldOf(file, "evidence") === undefined ? [] : parallelList("evidence");
  const type = typeOf(file);
  const style = optionalText(file, "question_style") ?? "";
  const questions = asked.map((question, index): Question => {
    const where = `${file.where}, question ${index + 1}`;
    return {
      id: String(index + 1),
      question: questionText(question, where),
      type,
      ...answerSideOf(answers[index], style, where),
      evidence: [evidence[index] ?? []].flat().map((item, at) => evidenceOf(item, `${where}, evidence ${at + 1}`)),
    };
  });
  return { questions };
}
