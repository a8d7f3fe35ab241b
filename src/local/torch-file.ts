import { stat } from "node:fs/promises";
import pickle from "pickleparser";
import yauzl from "yauzl";
import { readRange, type StoredTensor } from "./stored-tensor.js";

/** The pickles at the start of a legacy file take about 200 bytes for each tensor. */
const MAX_PICKLE_BYTES = 16 * 2 ** 20;

const STORAGE_TYPES = new Map(
  Object.entries({
    FloatStorage: { type: "F32", bytes: 4 },
    HalfStorage: { type: "F16", bytes: 2 },
    BFloat16Storage: { type: "BF16", bytes: 2 },
    DoubleStorage: { type: "F64", bytes: 8 },
    LongStorage: { type: "I64", bytes: 8 },
    IntStorage: { type: "I32", bytes: 4 },
    ShortStorage: { type: "I16", bytes: 2 },
    CharStorage: { type: "I8", bytes: 1 },
    ByteStorage: { type: "U8", bytes: 1 },
    BoolStorage: { type: "BOOL", bytes: 1 },
  }),
);

interface Storage {
  key: string;
  type: string;
  bytes: number;
  elements: number;
}

interface View {
  storage: Storage;
  offset: number;
  shape: number[];
  strides: number[];
}

/** What a pickle names is never looked up: the few names that a state dict needs stand for plain data. */
function standIn(module: string, name: string): unknown {
  if (module === "torch" && STORAGE_TYPES.has(name)) return { ...STORAGE_TYPES.get(name) };
  switch (`${module}.${name}`) {
    case "collections.OrderedDict":
      return (entries?: [string, unknown][]) => new Map(entries);
    case "torch._utils._rebuild_tensor":
    case "torch._utils._rebuild_tensor_v2":
      return (storage: Storage, offset: number, shape: number[], strides: number[]): View => ({
        storage,
        offset,
        shape,
        strides,
      });
    case "torch._utils._rebuild_parameter":
      return (view: View) => view;
    default:
      throw new Error(`it holds more than weights (${module}.${name})`);
  }
}

function unpickler(bytes: ArrayBuffer) {
  const storages = new Map<string, Storage>();
  const reader = new pickle.BufferReader(new Uint8Array(bytes));
  const parser = new pickle.Parser({
    unpicklingTypeOfDictionary: "Map",
    nameResolver: { resolve: (module, name) => standIn(module, name) as () => unknown },
    persistentResolver: {
      resolve(id: unknown): Storage {
        const [, element, key, , elements] = id as [string, Pick<Storage, "type" | "bytes">, string, string, number];
        const storage = { ...element, key, elements };
        storages.set(key, storage);
        return storage;
      },
    },
  });
  return { storages, reader, next: <Value>() => parser.read<Value>(reader) };
}

/** The views, and where in the file each storage starts. */
type Layout = { views: Map<string, View>; starts: Map<string, number> };

async function zipLayout(path: string): Promise<Layout> {
  const zip = await yauzl.openPromise(path, { autoClose: false });
  const starts = new Map<string, number>();
  let views: Map<string, View> | undefined;
  try {
    for await (const entry of zip.eachEntry()) {
      const [, key, isPickle] = /^[^/]+\/(?:data\/(.+)|(data\.pkl))$/.exec(entry.fileName) ?? [];
      if (!key && !isPickle) continue;
      if (entry.compressionMethod !== 0) throw new Error("it was zipped again after torch saved it");
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      if (key) starts.set(key, fileDataStart);
      else views = unpickler(await readRange(path, fileDataStart, entry.uncompressedSize)).next();
    }
  } finally {
    zip.close();
  }
  if (!views) throw new Error("it has no data.pkl");
  return { views, starts };
}

/** Before torch 1.6: three pickles of preamble, the state dict, the storages' keys, then each storage after its length. */
async function legacyLayout(path: string): Promise<Layout> {
  const { size } = await stat(path);
  const { storages, reader, next } = unpickler(await readRange(path, 0, Math.min(size, MAX_PICKLE_BYTES)));
  // The first is a magic number of ten bytes, more than the parser's integers hold.
  if (Buffer.from(reader.bytes(15)).toString("hex", 2) !== "8a0a6cfc9c46f9206aa850192e") {
    throw new Error("it was not saved by torch");
  }
  next();
  next();
  const views = next<Map<string, View>>();
  const keys = next<string[]>();
  const starts = new Map<string, number>();
  let position = reader.position;
  for (const key of keys) {
    const { bytes, elements } = storages.get(key) as Storage;
    starts.set(key, position + 8);
    position += 8 + bytes * elements;
  }
  if (position > size) throw new Error("the file ends early");
  return { views, starts };
}

/** The tensors of a pytorch_model.bin. */
export async function listTorchFile(path: string): Promise<Map<string, StoredTensor>> {
  const isZip = Buffer.from(await readRange(path, 0, 2)).toString() === "PK";
  const { views, starts } = await (isZip ? zipLayout : legacyLayout)(path);
  const tensors = new Map<string, StoredTensor>();
  for (const [name, view] of views) {
    if (!view?.storage) continue;
    const { storage, offset, shape, strides } = view;
    const start = starts.get(storage.key);
    if (start === undefined) throw new Error(`it lacks the data of ${name}`);
    tensors.set(name, { path, offsetBytes: start + offset * storage.bytes, type: storage.type, shape, strides });
  }
  return tensors;
}
