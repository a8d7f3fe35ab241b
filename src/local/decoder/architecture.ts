import { usageError } from "../../core/errors.js";
import { type Checkpoint, refusal } from "../checkpoint.js";
import { type RopeSettings, rotaryFrequencies } from "./rotary.js";

export interface DecoderConfig extends Record<string, unknown> {
  model_type?: string;
  architectures?: string[] | null;
  eos_token_id?: number | number[] | null;
  layer_types?: string[] | null;
  rope_theta?: number;
  rope_scaling?: RopeSettings | null;
  /** Where transformers 5 keeps the two above. */
  rope_parameters?: RopeSettings | null;
}

export interface Architecture {
  family: "gpt2" | "llama" | "qwen2" | "qwen3";
  layers: number;
  width: number;
  innerWidth: number;
  heads: number;
  /** Heads of keys and values, each shared by `heads / keyHeads` heads of queries. */
  keyHeads: number;
  headSize: number;
  vocabulary: number;
  contextTokens: number;
  activation: string;
  epsilon: number;
  /** Whether the output layer is the embedding. */
  tied: boolean;
  attentionScale(layer: number): number;
  /** GPT-2 learns its positions instead. */
  frequencies?: Float32Array;
}

type Size = (key: string, usual?: number) => number;

function gpt2(config: DecoderConfig, size: Size): Architecture {
  const [width, heads] = [size("n_embd", 768), size("n_head", 12)];
  const scale = config.scale_attn_weights === false ? 1 : (width / heads) ** -0.5;
  return {
    family: "gpt2",
    layers: size("n_layer", 12),
    width,
    innerWidth: size("n_inner", 4 * width),
    heads,
    keyHeads: heads,
    headSize: width / heads,
    vocabulary: size("vocab_size", 50257),
    contextTokens: size("n_positions", 1024),
    activation: String(config.activation_function ?? "gelu_new"),
    epsilon: Number(config.layer_norm_epsilon ?? 1e-5),
    tied: config.tie_word_embeddings !== false,
    attentionScale: (layer) => (config.scale_attn_by_inverse_layer_idx ? scale / (layer + 1) : scale),
  };
}

function llama(name: string, family: Architecture["family"], config: DecoderConfig, size: Size): Architecture {
  const [width, heads] = [size("hidden_size"), size("num_attention_heads")];
  const headSize = size("head_dim", family === "qwen3" ? 128 : width / heads);
  const rope = { rope_theta: config.rope_theta, ...config.rope_parameters, ...config.rope_scaling };
  return {
    family,
    layers: size("num_hidden_layers"),
    width,
    innerWidth: size("intermediate_size"),
    heads,
    keyHeads: size("num_key_value_heads", heads),
    headSize,
    vocabulary: size("vocab_size"),
    contextTokens: size("max_position_embeddings", family === "llama" ? 2048 : 32768),
    activation: String(config.hidden_act ?? "silu"),
    epsilon: Number(config.rms_norm_eps ?? 1e-6),
    tied: config.tie_word_embeddings === true,
    attentionScale: () => headSize ** -0.5,
    frequencies: rotaryFrequencies(name, rope, headSize),
  };
}

/** A setting that would change the output without an error if it were ignored. */
function unimplementedSetting(config: DecoderConfig): string | undefined {
  const flags = ["quantization_config", "quantization", "add_cross_attention", "rope_interleaved"];
  const flag = flags.find((key) => config[key]);
  if (flag) return flag;
  if (Object.keys(config.pruned_heads ?? {}).length > 0) return "pruned_heads";
  if ((config.partial_rotary_factor ?? config.rope_parameters?.partial_rotary_factor ?? 1) !== 1) {
    return "partial_rotary_factor";
  }
  if (config.use_sliding_window) return "use_sliding_window";
  const layerType = config.layer_types?.find((type) => type !== "full_attention");
  return layerType && `layer_types "${layerType}"`;
}

/** Refuses, before any weights are downloaded, what is not implemented. */
export function architectureOf({ name, config }: Checkpoint<DecoderConfig>): Architecture {
  const family = config.model_type;
  if (family !== "gpt2" && family !== "llama" && family !== "qwen2" && family !== "qwen3") {
    throw refusal(name, `its family is "${family}", and only gpt2, llama, qwen2 and qwen3 generate text here`);
  }
  const kind = config.architectures?.[0];
  if (kind && !new RegExp(`^${family}(ForCausalLM|LMHeadModel|DoubleHeadsModel|Model)$`, "i").test(kind)) {
    throw refusal(name, `the architecture ${kind} is not implemented`);
  }
  const setting = unimplementedSetting(config);
  if (setting) throw refusal(name, `the setting ${setting} in its config.json is not implemented`);

  const size: Size = (key, usual) => {
    const value = config[key] ?? usual;
    if (typeof value === "number" && Number.isInteger(value) && value > 0) return value;
    throw usageError(
      `hf:${name}: ${key} in config.json must be a positive whole number, not ${JSON.stringify(value)}.`,
    );
  };
  return family === "gpt2" ? gpt2(config, size) : llama(name, family, config, size);
}

/** In float32, leaving out biases and norms. */
export function weightBytesOf(architecture: Architecture): number {
  const { family, layers, width, innerWidth, heads, keyHeads, headSize, vocabulary, tied } = architecture;
  const perLayer = width * (2 * (heads + keyHeads) * headSize + (family === "gpt2" ? 2 : 3) * innerWidth);
  return 4 * (layers * perLayer + (tied ? 1 : 2) * vocabulary * width);
}
