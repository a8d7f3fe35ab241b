// Writes a question set from documents and another on one topic, evaluates a model on the first, and saves the logs.
//   npx tsx examples/documents.ts [MODEL] [--judge MODEL] [--questions 3] [--language zh-Hant]
// The default model writes only English and is too small to judge, so --language and --judge need a larger one.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { DocumentEval } from "fairmark";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    judge: { type: "string" },
    questions: { type: "string", default: "3" },
    language: { type: "string", default: "en" },
  },
});
const [model = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"] = positionals;
const { judge, language } = values;
const questionNum = Number(values.questions);
const isEnglish = language === "en";

// Your own files, folders or URLs go here.
const packageFile = import.meta.resolve("fairmark/package.json");
const dataSource = [fileURLToPath(new URL(`assets/examples/${language}/docs`, packageFile))];

const ev = new DocumentEval({
  model,
  questionType: "fact",
  questionStyle: "essay",
  // Keyword search needs no embedding model.
  searchType: "keyword",
  keepLogs: true,
  verbose: true,
});

const written = await ev.createQuestionSet({ dataSource, questionNum, outputFilePath: "example-output/set.json" });
const onTopic = await ev.createTopicQuestionSet({
  dataSource,
  topic: isEnglish ? "the ferry" : "纜車",
  questionNum,
  outputFilePath: "example-output/topic.json",
});
for (const { path, questions, answers } of [written, onTopic]) {
  console.log(path);
  for (const [at, question] of questions.entries()) console.log(`  Q: ${question}\n  A: ${answers[at]}`);
}

const summary = await ev.evaluate({
  questionSetFile: written.path,
  dataSource,
  evalModel: judge,
  metrics: ["bertscore", "rouge-l", ...(judge ? ["judge"] : [])],
  // A fifth of the size of the default encoder for English.
  bertscoreModel: isEnglish ? "hf:distilbert/distilbert-base-uncased" : undefined,
  // The small model does better, and is quicker, with little to read and to write.
  ...(positionals.length === 0 && { passages: 1, maxOutputTokens: 80 }),
});
for (const [name, { value, low, high }] of Object.entries(summary.metrics)) {
  console.log(`${name}: ${value.toFixed(3)} (95% interval ${low.toFixed(3)} to ${high.toFixed(3)})`);
}
console.log(`Logs: ${await ev.saveLogs("example-output/log.json")}`);
