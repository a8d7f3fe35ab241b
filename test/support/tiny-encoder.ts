import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { seededRandom } from "../../src/core/random.js";
import { scratchFolder } from "./files.js";

const WIDTH = 16;
const POSITIONS = 32;
const WORDS = "the ferry leaves at noon fog closes a channel keeper climbs stairs query passage 渡 輪 港 𠮷 . , : 。";
const VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ...WORDS.split(" ")];

function randomWeights(shapes: Record<string, number[]>, seed: number): Buffer {
  const random = seededRandom(seed);
  const header: Record<string, unknown> = {};
  let bytes = 0;
  const tensors = Object.entries(shapes).map(([name, shape]) => {
    const length = shape.reduce((product, size) => product * size);
    const values = Float32Array.from({ length }, () => random() - (/LayerNorm.gamma/.test(name) ? -0.5 : 0.5));
    header[name] = { dtype: "F32", shape, data_offsets: [bytes, bytes + values.byteLength] };
    bytes += values.byteLength;
    return Buffer.from(values.buffer);
  });
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, ...tensors]);
}

/**
 * The folder of a random two-block BERT that reads 32 tokens, laid out as the oldest checkpoints are: only vocab.txt,
 * and TensorFlow's names. `files` are added as JSON.
 */
export function tinyEncoder(options: { config?: object; files?: Record<string, unknown>; seed?: number } = {}): string {
  const shapes: Record<string, number[]> = {
    "bert.embeddings.word_embeddings.weight": [VOCABULARY.length, WIDTH],
    "bert.embeddings.position_embeddings.weight": [POSITIONS, WIDTH],
    "bert.embeddings.token_type_embeddings.weight": [2, WIDTH],
  };
  const addDense = (name: string, outputs = WIDTH) =>
    Object.assign(shapes, { [`${name}.weight`]: [outputs, WIDTH], [`${name}.bias`]: [outputs] });
  const addNorm = (name: string) =>
    Object.assign(shapes, { [`${name}.LayerNorm.gamma`]: [WIDTH], [`${name}.LayerNorm.beta`]: [WIDTH] });
  addNorm("bert.embeddings");
  for (const block of ["bert.encoder.layer.0", "bert.encoder.layer.1"]) {
    for (const name of ["query", "key", "value"]) addDense(`${block}.attention.self.${name}`);
    for (const name of ["attention.output", "intermediate", "output"]) addDense(`${block}.${name}.dense`);
    for (const name of ["attention.output", "output"]) addNorm(`${block}.${name}`);
  }
  addDense("bert.pooler.dense");
  addDense("classifier", 1);

  const folder = scratchFolder();
  const sizes = {
    hidden_size: WIDTH,
    num_attention_heads: 2,
    num_hidden_layers: 2,
    max_position_embeddings: POSITIONS,
  };
  const files = { "config.json": { model_type: "bert", ...sizes, ...options.config }, ...options.files };
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), JSON.stringify(content));
  }
  writeFileSync(join(folder, "vocab.txt"), VOCABULARY.join("\n"));
  writeFileSync(join(folder, "model.safetensors"), randomWeights(shapes, options.seed ?? 1));
  return folder;
}
