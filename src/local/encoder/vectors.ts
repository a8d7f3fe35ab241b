import { usageError } from "../../core/errors.js";
import { readTensor } from "../stored-tensor.js";
import type { Weights } from "../weights.js";
import type { HeadLayer } from "./architecture.js";

const ACTIVATIONS = { tanh: Math.tanh, relu: (value: number) => Math.max(value, 0) };

/** A copy in which each row has length 1. */
export function unitRows(rows: Float32Array, width = rows.length): Float32Array {
  const unit = new Float32Array(rows.length);
  for (let start = 0; start < rows.length; start += width) {
    let squares = 0;
    for (let index = start; index < start + width; index++) squares += (rows[index] as number) ** 2;
    const scale = 1 / (Math.sqrt(squares) || 1);
    for (let index = start; index < start + width; index++) unit[index] = (rows[index] as number) * scale;
  }
  return unit;
}

/** A dense layer after the encoder. It sees one vector for each sequence, too little work to be worth a graph. */
export async function loadHeadLayer(
  weights: Weights,
  { name, activation }: HeadLayer,
): Promise<(input: Float32Array) => Float32Array> {
  const stored = weights.get(`${name}.weight`);
  const [outputs = 0, inputs = 0] = stored.shape;
  const matrix = await readTensor(stored);
  const bias = weights.has(`${name}.bias`)
    ? await readTensor(weights.get(`${name}.bias`, [outputs]))
    : new Float32Array(outputs);
  return (input) => {
    if (input.length !== inputs) {
      throw usageError(`hf:${weights.name}: ${name} takes ${inputs} numbers, but is given ${input.length}.`);
    }
    return bias.map((total, row) => {
      for (let column = 0; column < inputs; column++) {
        total += (matrix[row * inputs + column] as number) * (input[column] as number);
      }
      return activation ? ACTIVATIONS[activation](total) : total;
    });
  };
}
