// What one JSON value from a user's system says, be it a whole reply or an event of a stream.

import { attempt } from "../../../core/errors.js";
import { isObject } from "../../../files/json.js";
import { parseAsSpelt, parsePythonJson } from "../../../files/json-numbers.js";
import { CallError } from "../../../models/call-error.js";
import { answerTextOf, passagesGiven, type QaOutput } from "../output.js";
import type { EndpointSettings } from "./endpoint-request.js";
import { fieldsOf, valueAt } from "./reply-paths.js";

export type ReplyPaths = Pick<EndpointSettings, "answerPath" | "passagesPath">;

/** Ours and Dify's, then RAGFlow's, OpenAI's and Ollama's. */
export const ANSWER_PATHS = [
  "answer",
  ...["data.answer", "data.data.content"],
  ...["choices.0.message.content", "choices.0.text"],
  ...["message.content", "response"],
];

/** Ours, Dify's, and RAGFlow's on each of its routes. */
const PASSAGE_PATHS = [
  ...["passages", "metadata.retriever_resources"],
  ...[
    "data.reference.chunks",
    "data.data.reference.chunks",
    "choices.0.delta.reference",
    "choices.0.message.reference",
  ],
];

/** RAGFlow writes a model's failure into the answer, after whatever text had come, and may give no error code. */
const ERROR_IN_TEXT = /\*\*ERROR\*\*:.*/s;
const FAILED = /^(?:error|failed|failure|response\.failed)$/i;

const tellsOfError = (value: unknown) => Boolean(value) && !/^(?:0|200|ok|success|none)$/i.test(String(value));

const firstAt = (json: unknown, paths: readonly string[]): unknown =>
  paths.map((path) => valueAt(json, path)).find((value) => value != null);

export const textAt = (json: unknown, paths: readonly string[]): string | undefined =>
  paths.map((path) => answerTextOf(valueAt(json, path))).find((text) => text !== undefined);

/** The system said that it failed. It may have paid for its work by then, so the request is not sent again. */
export function reportedError(json: unknown): CallError {
  const paths = ["error.message", "error", "data.error", "response.error.message", "message", "msg", "retmsg"];
  const words = paths.map((path) => valueAt(json, path)).find((text) => typeof text === "string" && text !== "");
  const said = words ?? (typeof json === "string" ? json : JSON.stringify(json));
  return new CallError("failed", `it reported an error: ${said}`);
}

/** Throws if the value is an error, whatever status it came under. */
export function checkNoError(json: unknown, answer: string | undefined): void {
  if (!isObject(json)) return;
  const { error, event, type, status, success, data } = json;
  const code = json.code ?? json.retcode;
  // Some services have a code of their own for success, so beside an answer only one of HTTP's counts.
  const isErrorCode =
    typeof code === "number" && ((code >= 400 && code < 600) || (code !== 0 && code !== 200 && answer === undefined));
  // One step of a Dify workflow may fail and be made up for, so only the whole workflow's status counts.
  const workflowStatus =
    isObject(data) && (event === "workflow_finished" || (!event && json.workflow_run_id)) && data.status;
  const marks = [event, type, status, workflowStatus, valueAt(json, "choices.0.finish_reason")];
  const hasError =
    error === true || (typeof error === "string" ? error !== "" : Object.values(Object(error)).some(tellsOfError));
  const isStopped = workflowStatus === "stopped" || event === "workflow_paused";
  if (hasError || isErrorCode || isStopped || success === false || marks.some((mark) => FAILED.test(String(mark)))) {
    throw reportedError(json);
  }
}

export function checkAnswerText(answer: string): void {
  const error = ERROR_IN_TEXT.exec(answer)?.[0];
  if (error) throw reportedError(error);
}

export const noAnswerIn = (json: unknown, { answerPath = "answer" }: ReplyPaths): CallError =>
  new CallError("rejected", `no text at "${answerPath}" of a reply that has ${fieldsOf(json)}; see --answer-path`);

export function passagesIn(json: unknown, { passagesPath }: ReplyPaths): Pick<QaOutput, "context" | "foundNothing"> {
  const found = firstAt(json, passagesPath === undefined ? PASSAGE_PATHS : [passagesPath]);
  // RAGFlow's agents key their passages by id.
  const passages =
    passagesGiven(found) ?? (isObject(found) ? passagesGiven(Object.values(found).map(Object)) : undefined);
  if (passages) return passages;
  throw new CallError("rejected", `no texts at "${passagesPath ?? "passages"}" of its reply; see --passages-path`);
}

/** The one output of a Dify workflow, whose name is its author's choice. */
export function workflowOutput(json: unknown): string | undefined {
  const [output, rival] = Object.values(Object(valueAt(json, "data.outputs"))).filter((it) => typeof it === "string");
  return rival === undefined ? output : undefined;
}

/** Nothing where it is no JSON. */
export const jsonIn = (text: string): unknown => attempt(() => parsePythonJson(text));

/** `text` is JSON. `see` is shown it unless it is an error. */
export function readWholeReply(text: string, paths: ReplyPaths, see?: (json: unknown) => void): QaOutput {
  const json = parsePythonJson(text);
  // An answer of 3.10 must not become 3.1.
  const asSpelt = parseAsSpelt(text);
  const { answerPath } = paths;
  const found =
    answerPath === undefined ? (textAt(asSpelt, ANSWER_PATHS) ?? workflowOutput(json)) : textAt(asSpelt, [answerPath]);
  const answer = typeof json === "string" ? json : found;
  checkNoError(json, answer);
  checkAnswerText(answer ?? answerTextOf(valueAt(json, "data")) ?? "");
  see?.(json);
  if (answer === undefined) throw noAnswerIn(json, paths);
  return { answer, ...passagesIn(json, paths) };
}
