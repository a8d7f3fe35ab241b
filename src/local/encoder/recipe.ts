import { posix } from "node:path";
import { usageError } from "../../core/errors.js";
import type { Checkpoint } from "../checkpoint.js";
import { openWeights, type Weights } from "../weights.js";
import type { HeadLayer } from "./architecture.js";

const POOLING_BY_FLAG = {
  pooling_mode_cls_token: "cls",
  pooling_mode_max_tokens: "max",
  pooling_mode_mean_tokens: "mean",
  pooling_mode_mean_sqrt_len_tokens: "mean_sqrt_len_tokens",
  pooling_mode_weightedmean_tokens: "weightedmean",
  pooling_mode_lasttoken: "lasttoken",
};
const POOLINGS = ["cls", "max", "mean"] as const;

type Prompts = Record<"query" | "passage", string>;

/** How sentence-transformers turns a model's token vectors into one vector. */
export interface Recipe {
  pooling: (typeof POOLINGS)[number];
  /** Whether the prompt's own tokens are pooled. */
  poolsPrompt: boolean;
  dense: { weights: Weights; layer: HeadLayer }[];
  prompts: Prompts;
  maxTokens?: number;
  lowerCase: boolean;
}

/** These models were trained with prompts that only their model cards state. */
const CARD_PROMPTS: [RegExp, Prompts][] = [
  [/(?<![a-z\d])e5-(small|base|large)(?!.*instruct)/i, { query: "query: ", passage: "passage: " }],
  [/bge-(small|base|large)-en/i, { query: "Represent this sentence for searching relevant passages: ", passage: "" }],
  [/bge-(small|base|large)-zh/i, { query: "为这个句子生成表示以用于检索相关文章：", passage: "" }],
];

async function promptsOf(checkpoint: Checkpoint): Promise<Prompts> {
  type Settings = { prompts?: Record<string, string>; default_prompt_name?: string };
  const { prompts = {}, default_prompt_name = "" } =
    (await checkpoint.json<Settings>("config_sentence_transformers.json")) ?? {};
  const fallback = prompts[default_prompt_name] ?? "";
  const query = prompts.query || fallback;
  const passage = prompts.document || prompts.passage || prompts.corpus || fallback;
  const card = CARD_PROMPTS.find(([pattern]) => pattern.test(checkpoint.name));
  return card && !query && !passage ? card[1] : { query, passage };
}

function moduleFolder(checkpoint: Checkpoint, folder: string): Checkpoint {
  const inside = (file: string) => posix.join(folder, file);
  return {
    ...checkpoint,
    has: (file) => checkpoint.has(inside(file)),
    path: (file) => checkpoint.path(inside(file)),
    text: (file) => checkpoint.text(inside(file)),
    json: (file) => checkpoint.json(inside(file)),
  };
}

/** A plain checkpoint, with no modules.json, is pooled by the mean, as sentence-transformers does. */
export async function recipeOf(checkpoint: Checkpoint): Promise<Recipe> {
  const unsupported = (what: string) =>
    usageError(`hf:${checkpoint.name} cannot embed in process: ${what}. Choose another model with --embeddings.`);
  const [modules = [], settings, prompts] = await Promise.all([
    checkpoint.json<{ type: string; path: string }[]>("modules.json"),
    checkpoint.json<{ max_seq_length?: number | null; do_lower_case?: boolean }>("sentence_bert_config.json"),
    promptsOf(checkpoint),
  ]);
  const recipe: Recipe = {
    pooling: "mean",
    poolsPrompt: true,
    dense: [],
    prompts,
    maxTokens: settings?.max_seq_length ?? undefined,
    lowerCase: settings?.do_lower_case ?? false,
  };
  if (modules.length === 0 && /ForSequenceClassification/.test(String(checkpoint.config.architectures))) {
    throw unsupported("it is a classifier or a cross-encoder");
  }
  for (const [index, { type, path }] of modules.entries()) {
    const kind = /^sentence_transformers\..*\.(\w+)$/.exec(type)?.[1];
    // Every vector is normalised in the end.
    if ((kind === "Transformer" && !path) || (kind === "Normalize" && index === modules.length - 1)) continue;
    if (kind !== "Pooling" && kind !== "Dense") throw unsupported(`it has the module ${type}`);
    const folder = moduleFolder(checkpoint, path);
    const config = await folder.json<Record<string, unknown>>("config.json");
    if (!config)
      throw usageError(`hf:${checkpoint.name} has no ${path}/config.json, which its modules.json calls for.`);
    if (kind === "Pooling") {
      const flagged = Object.entries(POOLING_BY_FLAG).flatMap(([flag, mode]) => (config[flag] ? mode : []));
      const wanted = String(config.pooling_mode ?? flagged) || "mean";
      const pooling = POOLINGS.find((known) => known === wanted);
      if (!pooling) throw unsupported(`it pools by ${wanted}`);
      recipe.pooling = pooling;
      recipe.poolsPrompt = config.include_prompt !== false;
    } else {
      const activation = String(config.activation_function ?? "Tanh").replace(/^.*\./, "");
      if (!/^(Tanh|Identity)$/.test(activation)) throw unsupported(`its dense layer ends in ${activation}`);
      const layer: HeadLayer = { name: "linear", activation: activation === "Tanh" ? "tanh" : undefined };
      recipe.dense.push({ weights: await openWeights(folder), layer });
    }
  }
  return recipe;
}
