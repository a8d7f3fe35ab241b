import { createWriteStream } from "node:fs";
import { access, constants, mkdir, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { FairmarkError, usageError } from "../core/errors.js";
import { partialPath } from "./partial.js";
import { reasonOf } from "./read.js";

type Chunk = string | Uint8Array;

async function replace(path: string, chunks: Iterable<Chunk> | AsyncIterable<Chunk>): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  // A device or a pipe, such as /dev/stdout, must not be replaced.
  if (existing && !existing.isFile()) return pipeline(chunks, createWriteStream(path));
  const target = existing ? await realpath(path) : path;
  const partial = await partialPath(target);
  try {
    await pipeline(chunks, createWriteStream(partial, { mode: existing?.mode }));
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw error;
  }
}

/** Writes beside the file and renames, so that a failure or a second writer never leaves half a file. */
export function writeWhole(path: string, content: Chunk | Iterable<Chunk> | AsyncIterable<Chunk>): Promise<void> {
  const chunks = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
  return replace(path, chunks).catch((error) => {
    throw error instanceof FairmarkError ? error : usageError(`Cannot write ${path}: ${reasonOf(error)}.`, error);
  });
}

export function writeJsonLines(path: string, rows: Iterable<unknown>): Promise<void> {
  function* blocks() {
    let block = "";
    for (const row of rows) {
      block += `${JSON.stringify(row)}\n`;
      if (block.length < 2 ** 16) continue;
      yield block;
      block = "";
    }
    yield block;
  }
  return writeWhole(path, blocks());
}

/** Fails now, before any spending, if `path` could not be written later or is one of the `inputs`. */
export async function checkOutputPath(path: string, inputs: readonly (string | undefined)[] = []): Promise<void> {
  try {
    const existing = await stat(path).catch(() => undefined);
    if (existing?.isDirectory()) throw new Error("it is a folder");
    for (const input of inputs) {
      const read = input === undefined ? undefined : await stat(input).catch(() => undefined);
      if (existing?.isFile() && read?.ino === existing.ino && read.dev === existing.dev) {
        throw new Error("it is also an input; choose another name");
      }
    }
    await mkdir(dirname(path), { recursive: true });
    await access(existing ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw usageError(`Cannot write ${path}: ${reasonOf(error)}.`, error);
  }
}
