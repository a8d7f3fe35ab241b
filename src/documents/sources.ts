import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { usageError } from "../core/errors.js";
import { sha256 } from "../core/hash.js";
import { reasonOf } from "../files/read.js";
import { storableAddress } from "../models/storable.js";
import type { Skipped } from "./document.js";
import { download } from "./download.js";
import { FORMAT_NAMES, type Format, formatOfName, MAX_SOURCE_BYTES, tooLarge, unsupportedReason } from "./formats.js";

export { READER_VERSION } from "./formats.js";

/** A file, a folder, a URL or a list of them. */
export type Sources = string | readonly string[];

/** A file's or URL's bytes, not yet parsed. */
export interface LoadedSource {
  source: string;
  bytes: Buffer;
  hash: string;
  /** What its name or its server says it is. */
  format?: Format;
}

export const isUrl = (source: string): boolean => /^https?:\/\//i.test(source);

/** A source's name ends up in runs and reports, so a URL's password or token is left out of it. */
export function shownSource(source: string): string {
  if (!isUrl(source) || !URL.canParse(source)) return source;
  const { shown, isWhole } = storableAddress(new URL(source), true);
  return isWhole ? source : shown;
}

/** Hidden files, the lock files of Office, and what systems and package managers leave in folders. */
const CLUTTER = /^(\.|~\$)|^(Thumbs\.db|desktop\.ini|__MACOSX|node_modules)$/i;

/** Every file and URL, each once and in a fixed order. A named path that is missing is an error. */
export async function listSources(sources: Sources): Promise<{ found: string[]; skipped: Skipped[] }> {
  const found: string[] = [];
  const skipped: Skipped[] = [];
  // Real paths, so that a link neither loops nor gives a file twice.
  const seen = new Set<string>();

  async function visit(path: string, named: boolean): Promise<void> {
    const [status, real] = await Promise.all([stat(path), realpath(path).catch(() => path)]);
    if (seen.has(real)) return;
    if (status.isDirectory()) {
      seen.add(real);
      for (const name of (await readdir(path)).sort()) {
        if (CLUTTER.test(name)) continue;
        const source = join(path, name);
        await visit(source, false).catch((error) => skipped.push({ source, reason: reasonOf(error) }));
      }
    } else if (named || (status.isFile() && formatOfName(path))) {
      seen.add(real);
      found.push(path);
    } else {
      skipped.push({ source: path, reason: unsupportedReason(path) });
    }
  }

  for (const source of new Set([sources].flat())) {
    if (isUrl(source)) found.push(source);
    else {
      await visit(source, true).catch((error) => {
        throw usageError(`Cannot read ${source}: ${reasonOf(error)}.`, error);
      });
    }
  }
  return { found, skipped };
}

async function loadFile(path: string): Promise<Pick<LoadedSource, "bytes" | "format">> {
  if ((await stat(path)).size > MAX_SOURCE_BYTES) throw tooLarge(MAX_SOURCE_BYTES);
  return { bytes: await readFile(path), format: formatOfName(path) };
}

/** The bytes and hash of one entry of `listSources`, or why they cannot be had. It loads no parser. */
export async function loadSource(source: string): Promise<LoadedSource | Skipped> {
  try {
    const loaded = isUrl(source) ? await download(source) : await loadFile(source);
    return { source: shownSource(source), hash: sha256(loaded.bytes), ...loaded };
  } catch (error) {
    return { source: shownSource(source), reason: reasonOf(error) };
  }
}

const MAX_REASONS_SHOWN = 10;

/** The error for sources that gave no document at all. */
export function nothingReadError(sources: Sources, skipped: readonly Skipped[]): Error {
  const names = [sources].flat().map(shownSource).join(", ");
  if (!names) return usageError("No documents were named. Give a file, a folder or a URL.");
  if (skipped.length === 0) return usageError(`There are no documents in ${names}. ${FORMAT_NAMES} files are read.`);
  const reasons = skipped.slice(0, MAX_REASONS_SHOWN).map(({ source, reason }) => `\n  ${source}: ${reason}`);
  if (skipped.length > MAX_REASONS_SHOWN) reasons.push(`\n  and ${skipped.length - MAX_REASONS_SHOWN} more`);
  return usageError(`No text could be read from ${names}.${reasons.join("")}`);
}
