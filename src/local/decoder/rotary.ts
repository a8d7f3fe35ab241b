import { usageError } from "../../core/errors.js";
import { refusal } from "../checkpoint.js";
import type { Input } from "../engine.js";

export interface RopeSettings {
  rope_type?: string;
  /** The older name of `rope_type`. */
  type?: string;
  rope_theta?: number;
  factor?: number;
  low_freq_factor?: number;
  high_freq_factor?: number;
  original_max_position_embeddings?: number;
  partial_rotary_factor?: number;
}

function scaling(name: string, rope: RopeSettings): (frequency: number) => number {
  const type = rope.rope_type ?? rope.type ?? "default";
  const needed = (key: keyof RopeSettings) => {
    if (typeof rope[key] === "number") return rope[key];
    throw usageError(`hf:${name}: rope_scaling "${type}" in config.json lacks ${key}.`);
  };
  if (type === "default") return (frequency) => frequency;
  if (type === "linear") return (frequency) => frequency / needed("factor");
  if (type !== "llama3")
    throw refusal(name, `the setting rope_scaling "${type}" in its config.json is not implemented`);
  // Slow waves are stretched, fast ones are kept, and those between are blended.
  return (frequency) => {
    const [low, high] = [needed("low_freq_factor"), needed("high_freq_factor")];
    const turns = (needed("original_max_position_embeddings") * frequency) / (2 * Math.PI);
    const kept = Math.min(1, Math.max(0, (turns - low) / (high - low)));
    return kept * frequency + ((1 - kept) * frequency) / needed("factor");
  };
}

/** Radians a token, for each pair of a head's numbers. Rounded at each step as torch rounds them in float32. */
export function rotaryFrequencies(name: string, rope: RopeSettings, headSize: number): Float32Array {
  const theta = rope.rope_theta ?? 10_000;
  const plain = (pair: number) => 1 / Math.fround(theta ** Math.fround((2 * pair) / headSize));
  return Float32Array.from({ length: headSize / 2 }, (_, pair) => plain(pair)).map(scaling(name, rope));
}

/** A table of angles with one row for each token of a step, so that none is kept for the whole context. */
export function rotaryInputs(frequencies: Float32Array, positions: number[]): Record<string, Input> {
  const shape = [positions.length, frequencies.length];
  const angles = new Float32Array(positions.length * frequencies.length);
  for (const [row, position] of positions.entries()) {
    angles.set(
      frequencies.map((frequency) => frequency * position),
      row * frequencies.length,
    );
  }
  return {
    cosines: { data: angles.map(Math.cos), shape },
    sines: { data: angles.map(Math.sin), shape },
    rows: { data: BigInt64Array.from(positions.keys(), BigInt), shape: [1, positions.length] },
  };
}
