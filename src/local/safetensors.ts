import { stat } from "node:fs/promises";
import { readRange, type StoredTensor } from "./stored-tensor.js";

/** The format's own limit. */
const MAX_HEADER_BYTES = 100e6;

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

export async function listSafetensors(path: string): Promise<Map<string, StoredTensor>> {
  const headerBytes = Number(new DataView(await readRange(path, 0, 8)).getBigUint64(0, true));
  if (headerBytes > MAX_HEADER_BYTES) throw new Error("it is not a safetensors file");
  const { __metadata__, ...header }: Header = JSON.parse(Buffer.from(await readRange(path, 8, headerBytes)).toString());
  const dataBytes = (await stat(path)).size - 8 - headerBytes;
  const tensors = new Map<string, StoredTensor>();
  for (const [name, { dtype, shape, data_offsets }] of Object.entries(header)) {
    if (data_offsets[1] > dataBytes) throw new Error("the file ends early");
    tensors.set(name, { path, offsetBytes: 8 + headerBytes + data_offsets[0], type: dtype, shape });
  }
  return tensors;
}
