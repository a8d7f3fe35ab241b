import { usageError } from "../../core/errors.js";
import { type Checkpoint, refusal } from "../checkpoint.js";

/** A `Linear` of a model's head, by the name of its tensors, and what follows it. */
export interface HeadLayer {
  name: string;
  activation?: "tanh" | "relu";
}

/** The families are one network under different names. */
interface Family {
  /** Before every tensor's name in a checkpoint that has a head. */
  prefix: string;
  /** Before a block's number. */
  blocks: string;
  names: Record<"query" | "key" | "value" | "merge" | "attentionNorm" | "up" | "down" | "outputNorm", string>;
  /** Positions are counted from after the padding token's id, as in RoBERTa. */
  positionsAfterPadding?: boolean;
  /** Attention is also biased by the distance between tokens, as in MPNet. */
  distanceBias?: string;
  classifier: HeadLayer[];
}

const BERT: Family = {
  prefix: "bert.",
  blocks: "encoder.layer",
  names: {
    query: "attention.self.query",
    key: "attention.self.key",
    value: "attention.self.value",
    merge: "attention.output.dense",
    attentionNorm: "attention.output.LayerNorm",
    up: "intermediate.dense",
    down: "output.dense",
    outputNorm: "output.LayerNorm",
  },
  classifier: [{ name: "pooler.dense", activation: "tanh" }, { name: "classifier" }],
};

const ROBERTA: Family = {
  ...BERT,
  prefix: "roberta.",
  positionsAfterPadding: true,
  classifier: [{ name: "classifier.dense", activation: "tanh" }, { name: "classifier.out_proj" }],
};

const DISTILBERT: Family = {
  prefix: "distilbert.",
  blocks: "transformer.layer",
  names: {
    query: "attention.q_lin",
    key: "attention.k_lin",
    value: "attention.v_lin",
    merge: "attention.out_lin",
    attentionNorm: "sa_layer_norm",
    up: "ffn.lin1",
    down: "ffn.lin2",
    outputNorm: "output_layer_norm",
  },
  classifier: [{ name: "pre_classifier", activation: "relu" }, { name: "classifier" }],
};

const MPNET: Family = {
  ...ROBERTA,
  prefix: "mpnet.",
  names: {
    ...BERT.names,
    query: "attention.attn.q",
    key: "attention.attn.k",
    value: "attention.attn.v",
    merge: "attention.attn.o",
    attentionNorm: "attention.LayerNorm",
  },
  distanceBias: "encoder.relative_attention_bias.weight",
};

const FAMILIES = new Map(
  Object.entries({ bert: BERT, roberta: ROBERTA, "xlm-roberta": ROBERTA, distilbert: DISTILBERT, mpnet: MPNET }),
);

export interface Architecture extends Family {
  width: number;
  heads: number;
  layers: number;
  activation: string;
  epsilon: number;
  paddingId: number;
  /** The position of a sequence's first token. */
  firstPosition: number;
  /** The longest sequence that has positions. */
  maxTokens: number;
}

export function architectureOf({ name, config }: Checkpoint): Architecture {
  const unsupported = (what: string) =>
    usageError(
      `hf:${name} cannot run in process: ${what}. The encoders that can are ${[...FAMILIES.keys()].join(", ")}.`,
    );
  const family = FAMILIES.get(String(config.model_type));
  if (!family) throw unsupported(`its family is ${config.model_type ?? "not named in config.json"}`);
  if (config.is_decoder) throw unsupported("it is set up as a decoder");
  const positions = config.position_embedding_type ?? "absolute";
  if (positions !== "absolute") throw unsupported(`its positions are of the type ${positions}`);
  if (config.auto_map && "AutoModel" in Object(config.auto_map)) throw refusal(name, "it brings its own model code");

  function size(...keys: string[]): number {
    const value = keys.map((key) => config[key]).find((found) => found !== undefined);
    if (typeof value === "number" && Number.isInteger(value) && value > 0) return value;
    throw usageError(`hf:${name}: config.json gives no ${keys.join(" or ")}.`);
  }
  const paddingId = Number(config.pad_token_id ?? (family.positionsAfterPadding ? 1 : 0));
  const firstPosition = family.positionsAfterPadding ? paddingId + 1 : 0;
  return {
    ...family,
    width: size("hidden_size", "dim"),
    heads: size("num_attention_heads", "n_heads"),
    layers: size("num_hidden_layers", "n_layers"),
    activation: String(config.hidden_act ?? config.activation ?? "gelu"),
    epsilon: Number(config.layer_norm_eps ?? 1e-12),
    paddingId,
    firstPosition,
    maxTokens: size("max_position_embeddings") - firstPosition,
  };
}
