import { randomInt } from "node:crypto";
import { itemAt } from "../core/collections.js";
import { fault } from "../core/errors.js";
import { digestOf } from "../core/hash.js";
import { cutAtStop, type Model, type ModelReply, type ModelRequest } from "../core/model.js";
import { openCheckpoint } from "./checkpoint.js";
import { type Architecture, architectureOf, type DecoderConfig, weightBytesOf } from "./decoder/architecture.js";
import { createBatcher } from "./decoder/batcher.js";
import { openNetwork } from "./decoder/network.js";
import { checkOptions } from "./decoder/options.js";
import { PAGE_TOKENS, pageBytesOf, pagesFor } from "./decoder/pages.js";
import { loadPromptFormat } from "./decoder/prompt-format.js";
import { type EngineSettings, openEngine } from "./engine.js";
import { loadTokenizer } from "./tokenizer.js";
import { checkMemory, memoryBytes } from "./weight-file.js";
import { openWeights } from "./weights.js";

/** Matrix products gain little from more rows. */
const BATCH_SIZE = 64;
const ANSWER_TOKENS = 1024;
const THINKING_TOKENS = 8192;
const USUAL_CACHE_BYTES = 4 * 2 ** 30;

export interface LocalModelSettings extends EngineSettings {
  /** From `--model-option`. */
  options?: Record<string, unknown>;
}

/** Room for many samples and for one whole context, within half of the memory that the weights leave. */
function cachePagesOf(architecture: Architecture, batchSize: number, megabytes?: number): number {
  const pageBytes = pageBytesOf(architecture);
  // A prompt and its reply each end in a page that is partly filled.
  const contextBytes = (pagesFor(architecture.contextTokens) + 1) * pageBytes;
  const spareBytes = (memoryBytes() - weightBytesOf(architecture)) / 2;
  const bytes = megabytes ? megabytes * 2 ** 20 : Math.min(spareBytes, Math.max(USUAL_CACHE_BYTES, contextBytes));
  return Math.max(2, Math.floor(Math.min(bytes, 2 * batchSize * contextBytes) / pageBytes));
}

/** `name` is a folder or a name on the hub, without `hf:`. */
export async function openLocalModel(name: string, settings: LocalModelSettings = {}): Promise<Model> {
  const { top_k: topK, batch_size: batchSize = BATCH_SIZE, cache_mb, ...variables } = checkOptions(settings.options);
  const checkpoint = await openCheckpoint<DecoderConfig>(name, settings.observer);
  const architecture = architectureOf(checkpoint);
  checkMemory(name, weightBytesOf(architecture));
  await openEngine(settings);

  const tokenizer = await loadTokenizer(checkpoint);
  const format = await loadPromptFormat(checkpoint, tokenizer, variables);
  const generation = await checkpoint.json<DecoderConfig>("generation_config.json");
  const endText = tokenizer.specialTokens.eos_token;
  const endTokens = [
    (generation ?? checkpoint.config).eos_token_id ?? checkpoint.config.eos_token_id,
    endText && tokenizer.idOf(endText),
  ].flat();
  const thinks = format.template?.includes("<think>") && variables.enable_thinking !== false;

  const weights = await openWeights(checkpoint, architecture.family === "gpt2" ? "transformer." : "model.");
  const cachePages = cachePagesOf(architecture, batchSize, cache_mb);
  const contextTokens = Math.min(architecture.contextTokens, (cachePages - 1) * PAGE_TOKENS);
  const batcher = createBatcher(await openNetwork(weights, architecture, cachePages, settings), batchSize);

  const bare = (text: string) => tokenizer.encode(text, { add_special_tokens: false }).ids;
  // SentencePiece drops the space at the start of a text, which a continuation needs, so it is decoded after a letter.
  const letter = bare("a");
  const continuation = (tokens: number[]) =>
    tokenizer.decode([...letter, ...tokens]).slice(tokenizer.decode(letter).length);

  async function generate(request: ModelRequest, signal?: AbortSignal): Promise<ModelReply> {
    const isChat = typeof request.prompt !== "string";
    const { tokens: prompt, stop: ownStop } = format.encode(request.prompt);
    if (prompt.length === 0) throw fault("The prompt is empty.");
    if (prompt.length >= contextTokens) {
      const limit = contextTokens < architecture.contextTokens ? "the cache's memory holds" : `hf:${name} takes`;
      throw fault(`The prompt has ${prompt.length} tokens, and ${limit} ${contextTokens}, the reply included.`);
    }
    if (prompt.some((token) => !(token < architecture.vocabulary))) {
      throw fault(`The prompt has a token that the tokenizer of hf:${name} knows and its weights do not.`);
    }
    const wanted =
      request.maxOutputTokens ?? (request.answerTokens ?? ANSWER_TOKENS) + (thinks && isChat ? THINKING_TOKENS : 0);
    const limit = Math.min(wanted, contextTokens - prompt.length);

    const stop = [...(request.stop ?? []), ...ownStop].filter(Boolean);
    // A special token has no text for a stop sequence to be found in.
    const silentStops = stop.map(tokenizer.idOf).filter((token) => token !== undefined && !continuation([token]));
    const ends = new Set([...endTokens, ...silentStops]);
    const hasEnded = (reply: number[]) => ends.has(itemAt(reply, reply.length - 1));
    // A token has at least a byte, so a stop that has just been completed lies within this many.
    const tailTokens = Math.max(0, ...stop.map((sequence) => Buffer.byteLength(sequence)));
    const hasStopped = (reply: number[]) =>
      tailTokens > 0 &&
      cutAtStop(continuation(reply.slice(-tailTokens)), stop) !== undefined &&
      cutAtStop(continuation(reply), stop) !== undefined;

    const { temperature = 0, topP = 1, seed = randomInt(2 ** 31) } = request;
    const isFinished = (reply: number[]) => reply.length >= limit || hasEnded(reply) || hasStopped(reply);
    const { reply, latencyMs } = await batcher.generate({ prompt, temperature, topP, topK, seed, isFinished }, signal);

    const whole = continuation(hasEnded(reply) ? reply.slice(0, -1) : reply);
    const cut = cutAtStop(whole, stop);
    const dropsSpace = isChat && (!format.template || !tokenizer.decode(reply).startsWith(" "));
    const text = dropsSpace ? (cut ?? whole).replace(/^ /, "") : (cut ?? whole);
    const finish = hasEnded(reply) || cut !== undefined ? "stop" : "length";
    return { text, finish, inputTokens: prompt.length, outputTokens: reply.length, latencyMs };
  }

  const reading = [tokenizer.digest, format.template, variables, endTokens, contextTokens];
  return {
    name: `hf:${name}`,
    style: format.template ? "chat" : "completion",
    identity: `hf:${digestOf(weights.digest, checkpoint.config, reading, topK, settings.device ?? "cpu")}`,
    concurrency: batchSize,
    contextTokens,
    countTokens: (text) => bare(text).length,
    generate,
    close: batcher.close,
  };
}
