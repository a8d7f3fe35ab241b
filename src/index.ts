// The declarations name Buffer and other types of Node's, which a program need not list itself.
/// <reference types="node" preserve="true" />

export { type CandidateResult, type CodeEvalOptions, type CodeEvalResult, codeEval } from "./api/code/code-eval.js";
export { type Checkup, doctor } from "./api/code/doctor.js";
export { type CodeOptions, evaluateCode, loadBenchmark } from "./api/code/evaluate.js";
export { runWorker, type WorkerOptions } from "./api/code/worker.js";
export { type CompareOptions, compareRuns, type GatedComparison } from "./api/compare.js";
export { type IndexOptions, openIndex } from "./api/corpus/open-index.js";
export { type Document, type Reading, type ReadOptions, readDocuments, type Skipped } from "./api/corpus/read.js";
export {
  type CreatedQuestionSet,
  DocumentEval,
  type DocumentEvalOptions,
  type EvaluateOptions,
  type QuestionSetOptions,
} from "./api/document-eval.js";
export { type ExportOptions, type ExportResult, exportRun, type MlflowExport } from "./api/export/export.js";
export type { RescoreOptions, ResumeOptions } from "./api/kind.js";
export type { RunLog } from "./api/logs.js";
export { evaluateModels, type RankedModels } from "./api/models.js";
export type { RunOptions } from "./api/options.js";
export { evaluateAnswers } from "./api/qa/evaluate.js";
export type { QaOptions } from "./api/qa/options.js";
export { evaluateRetrieval, type RetrievalEvalOptions } from "./api/qa/retrieval.js";
export { type ConvertedQuestions, type ConvertOptions, convertQuestions } from "./api/questions/convert.js";
export type { QuestionsOptions } from "./api/questions/options.js";
export { type WrittenQuestions, writeQuestions } from "./api/questions/write.js";
export { type ReportOptions, renderReport, type WrittenReport, writeReport } from "./api/report/write.js";
export { rescoreRun } from "./api/rescore.js";
export {
  type CaseRecord,
  listRuns,
  type RunListing,
  resumeRun,
  type StoredRun,
  showCase,
  showRun,
} from "./api/runs.js";
export { type ScoreOptions, type ScoreResult, scorePairs } from "./api/score/evaluate.js";
export { runTask, type TaskMetric, type TaskOptions } from "./api/task/run.js";
export { type OpenModelOptions, openModel, openPythonSandbox, type PythonSandbox } from "./api/task/tools.js";
export type { Problem } from "./code/benchmark.js";
export type { Comparison, Difference, Ranking } from "./core/comparison.js";
export { type ErrorKind, FairmarkError } from "./core/errors.js";
export type { Embedder, Message, Model, ModelReply, ModelRequest, ModelSource } from "./core/model.js";
export type { Observer } from "./core/progress.js";
export type { Estimate, Metric, Summary, Usage } from "./core/summary.js";
export type { Case, Score, Scorer, Task, TrialContext } from "./core/task.js";
export type { SystemFunction, SystemReply } from "./qa/system.js";
export type { Chunk, IndexedDocument } from "./retrieval/corpus.js";
export type { DocumentIndex } from "./retrieval/document-index.js";
export type { Passage, SearchFunction, SearchType } from "./retrieval/settings.js";
export type { Execution } from "./sandbox/sandbox.js";
export { type RougeOptions, rouge } from "./scorers/rouge.js";
export { passAtK } from "./stats/pass-at-k.js";
