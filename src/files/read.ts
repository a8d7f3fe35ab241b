import { readFile, stat } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import { messageOf, usageError } from "../core/errors.js";

/** A little under the longest string that V8 can hold. */
const MAX_FILE_BYTES = 500 * 2 ** 20;

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

/** Why a file operation failed, in the user's words. */
export const reasonOf = (error: unknown): string =>
  REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);

/** A user's file, unpacked if its name ends in `.gz`. */
export async function readBytes(path: string, maxBytes = MAX_FILE_BYTES): Promise<Buffer> {
  try {
    if ((await stat(path)).size > maxBytes) throw new Error(`it is over the limit of ${maxBytes / 2 ** 20} MB`);
    const bytes = await readFile(path);
    return /\.gz$/i.test(path) ? gunzipSync(bytes, { maxOutputLength: maxBytes }) : bytes;
  } catch (error) {
    throw usageError(`Cannot read ${path}: ${reasonOf(error)}.`, error);
  }
}

export async function readText(path: string): Promise<string> {
  const [bytes, { decodeText }] = await Promise.all([readBytes(path), import("./text.js")]);
  return decodeText(bytes, path);
}
