import { type Declarations, flagsGiven, pick } from "../../core/options.js";
import { CALL_OPTIONS, MODEL_OPTIONS, SAMPLING_OPTIONS } from "../../runner/options.js";
import { ANSWER_OPTIONS } from "../answers/options.js";
import { QA_OPTIONS, SYSTEM_OPTIONS } from "./options.js";

/** The options that can have no effect beside the `given` ones, with the reason. */
export function* unusedOptions(given: Record<string, unknown>): Generator<[Declarations, reason: string]> {
  const { retrievalOnly, model, search } = given;
  if (retrievalOnly) {
    const answering = { ...SYSTEM_OPTIONS, ...pick(QA_OPTIONS, "passages"), ...ANSWER_OPTIONS, ...MODEL_OPTIONS };
    const unused = Object.entries(answering).filter(([name]) => !(name in CALL_OPTIONS));
    yield [Object.fromEntries(unused), "only the search is measured"];
  } else if (model === undefined) {
    yield [SAMPLING_OPTIONS, "there is no --model, and a judge has its own settings"];
  }
  if (!retrievalOnly && (model === undefined || flagsGiven(SYSTEM_OPTIONS, given).length > 0)) {
    const searching = pick(QA_OPTIONS, "search", "embeddings", "reranker", "passages", "chunkSize");
    yield [searching, "your own system finds the passages"];
  } else if (search !== undefined) {
    if (search === "keyword") yield [pick(QA_OPTIONS, "embeddings"), "--search is keyword"];
    if (search !== "rerank") yield [pick(QA_OPTIONS, "reranker"), "--search is not rerank"];
  }
}
