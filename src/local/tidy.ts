import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";

const IN_USE_MS = 10 * 60_000;

/** Removes what killed writers left half done, and the least recently used files beyond `keptBytes`. */
export async function tidyFolder(folder: string, keptBytes = Number.POSITIVE_INFINITY): Promise<void> {
  try {
    const paths = (await readdir(folder)).map((name) => join(folder, name));
    const files = await Promise.all(paths.map(async (path) => ({ path, status: await stat(path) })));
    let bytes = 0;
    for (const { path, status } of files.sort((a, b) => b.status.mtimeMs - a.status.mtimeMs)) {
      bytes += status.size;
      const isUnwanted = bytes > keptBytes || path.endsWith(".partial");
      if (isUnwanted && Date.now() - status.mtimeMs > IN_USE_MS) await rm(path);
    }
  } catch {
    // It is a courtesy, which another process may get in the way of.
  }
}
