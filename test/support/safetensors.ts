export interface TestTensor {
  shape: number[];
  values: Float32Array | Uint16Array;
  /** The default is F32. */
  type?: string;
}

/** The bytes of a safetensors file. */
export function safetensorsFile(tensors: Record<string, TestTensor>): Buffer {
  const header: Record<string, unknown> = { __metadata__: { format: "pt" } };
  let bytes = 0;
  for (const [name, { shape, values, type = "F32" }] of Object.entries(tensors)) {
    header[name] = { dtype: type, shape, data_offsets: [bytes, bytes + values.byteLength] };
    bytes += values.byteLength;
  }
  const text = Buffer.from(JSON.stringify(header));
  const data = Object.values(tensors).map(({ values }) => Buffer.from(values.buffer));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, ...data]);
}
