import { open, readFile } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { writeWhole } from "./write.js";

const READ_BYTES = 2 ** 20;

async function checksumOf(path: string): Promise<string> {
  const file = await open(path);
  try {
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    let [size, checksum] = [0, 0];
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, READ_BYTES, size);
      if (bytesRead === 0) return `${size} ${checksum}`;
      checksum = crc32(buffer.subarray(0, bytesRead), checksum);
      size += bytesRead;
    }
  } finally {
    await file.close();
  }
}

export const checksumPath = (path: string): string => `${path}.checksum`;

/** Notes beside a file of the cache what it holds. `from` is where the file is now, if it has yet to be moved to `path`. */
export const noteChecksum = async (path: string, from = path): Promise<void> =>
  writeWhole(checksumPath(path), await checksumOf(from));

/** Whether the file is there, and every byte is as it was when its checksum was noted. */
export async function isIntact(path: string): Promise<boolean> {
  try {
    return (await readFile(checksumPath(path), "utf8")) === (await checksumOf(path));
  } catch {
    return false;
  }
}
