import { open } from "node:fs/promises";
import { itemAt } from "../core/collections.js";

/** Where a tensor lies in a file. */
export interface StoredTensor {
  path: string;
  offsetBytes: number;
  /** By safetensors' names: F32, F16, BF16 and others that cannot be read. */
  type: string;
  shape: number[];
  /** In elements. Without them the tensor is contiguous. */
  strides?: number[];
}

export const FLOAT_BYTES: Record<string, number> = { F32: 4, F16: 2, BF16: 2 };

export const elementsOf = (shape: readonly number[]): number => shape.reduce((product, size) => product * size, 1);

const contiguousStrides = (shape: number[]) => shape.map((_, axis) => elementsOf(shape.slice(axis + 1)));

/** Fails if the file ends early. */
export async function readRange(path: string, offsetBytes: number, lengthBytes: number): Promise<ArrayBuffer> {
  const file = await open(path);
  try {
    if (offsetBytes + lengthBytes > (await file.stat()).size) throw new Error("the file ends early");
    const buffer = new ArrayBuffer(lengthBytes);
    for (let done = 0; done < lengthBytes; ) {
      // One read takes under 2 GB.
      const part = new Uint8Array(buffer, done, Math.min(lengthBytes - done, 2 ** 30));
      const { bytesRead } = await file.read(part, 0, part.length, offsetBytes + done);
      if (bytesRead === 0) throw new Error("the file ends early");
      done += bytesRead;
    }
    return buffer;
  } finally {
    await file.close();
  }
}

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return exponent === 0 ? sign * fraction * 2 ** -14 : sign * (1 + fraction) * 2 ** (exponent - 15);
}

let halfValues: Float32Array | undefined;

function fromHalves(halves: Uint16Array): Float32Array {
  halfValues ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => halfValue(bits));
  const table = halfValues;
  const values = new Float32Array(halves.length);
  for (let index = 0; index < halves.length; index++) values[index] = table[halves[index] as number] as number;
  return values;
}

function fromBrainFloats(halves: Uint16Array): Float32Array {
  const bits = new Int32Array(halves.length);
  for (let index = 0; index < halves.length; index++) bits[index] = (halves[index] as number) << 16;
  return new Float32Array(bits.buffer);
}

function gather(source: Float32Array, shape: number[], strides: number[]): Float32Array {
  const values = new Float32Array(elementsOf(shape));
  let next = 0;
  function copy(axis: number, start: number) {
    const [size, stride] = [itemAt(shape, axis), itemAt(strides, axis)];
    if (axis < shape.length - 1) for (let index = 0; index < size; index++) copy(axis + 1, start + index * stride);
    else for (let index = 0; index < size; index++) values[next++] = source[start + index * stride] as number;
  }
  copy(0, 0);
  return values;
}

/** The values in row-major order. */
export async function readTensor({ path, offsetBytes, type, shape, strides }: StoredTensor): Promise<Float32Array> {
  const bytes = FLOAT_BYTES[type];
  if (!bytes) throw new Error(`its numbers are of type ${type}`);
  const steps = strides ?? contiguousStrides(shape);
  const span = shape.reduce((last, size, axis) => last + (size - 1) * itemAt(steps, axis), 1);
  const buffer = await readRange(path, offsetBytes, span * bytes);
  const widen = type === "F16" ? fromHalves : fromBrainFloats;
  const values = type === "F32" ? new Float32Array(buffer) : widen(new Uint16Array(buffer));
  return steps.join() === contiguousStrides(shape).join() ? values : gather(values, shape, steps);
}
