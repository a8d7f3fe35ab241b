import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readdir, readFile, rename, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { FairmarkError, messageOf, usageError } from "../core/errors.js";
import type { Observer } from "../core/progress.js";
import { writeWhole } from "../files/write.js";

/** The files of one model, by names with forward slashes. */
export interface ModelFiles {
  has(file: string): boolean;
  /** Where the file is on this machine, after downloading it if need be. */
  path(file: string): Promise<string>;
}

/** With a copy at hand, a hub that is slow to name its newest revision is not waited for. */
const CACHED_PATIENCE_MS = 3000;
const PATIENCE_MS = 60_000;
const SHOWN_FROM_BYTES = 2 ** 20;

const variable = (name: string) => process.env[name]?.replace(/^~(?=$|[/\\])/, homedir()) || undefined;
const hubHome = () =>
  variable("HF_HOME") ?? join(variable("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "huggingface");
const hubCache = () => variable("HF_HUB_CACHE") ?? variable("HUGGINGFACE_HUB_CACHE") ?? join(hubHome(), "hub");
const endpoint = () => (variable("HF_ENDPOINT") ?? "https://huggingface.co").replace(/\/+$/, "");
const isOffline = () => /^(1|true|yes|on)$/i.test(variable("HF_HUB_OFFLINE") ?? variable("TRANSFORMERS_OFFLINE") ?? "");
const readIfThere = (path: string) =>
  readFile(path, "utf8").then(
    (text) => text.trim(),
    () => undefined,
  );

async function ask(name: string, path: string, options: RequestInit = {}): Promise<Response> {
  const tokenFile = variable("HF_TOKEN_PATH") ?? join(hubHome(), "token");
  const token = (variable("HF_TOKEN") ?? variable("HUGGING_FACE_HUB_TOKEN"))?.trim() ?? (await readIfThere(tokenFile));
  // fetch drops the token when a redirect leaves the hub.
  const headers = { "accept-encoding": "identity", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`${endpoint()}/${path}`, { headers, ...options });
  if (response.status < 400) return response;
  await response.body?.cancel();
  if (![401, 403, 404].includes(response.status)) throw new Error(`HTTP ${response.status}`);
  throw usageError(
    `The hub has no model "${name}" that you may download (HTTP ${response.status}). Check the name, ` +
      "set HF_TOKEN for a private or gated model, or write a folder as hf:./FOLDER.",
  );
}

function unreachable(what: string, error: unknown): FairmarkError {
  if (error instanceof FairmarkError) return error;
  const reason = messageOf((error as Error).cause ?? error);
  const advice = "Try again, set HF_ENDPOINT to a mirror, or give a folder as hf:./FOLDER.";
  return usageError(`Cannot download ${what} from ${new URL(endpoint()).host}: ${reason}. ${advice}`, error);
}

/** Downloads into `blobs`, under the name that the hub's own clients use, unless it is there. */
async function downloadBlob(name: string, commit: string, file: string, blobs: string, observer?: Observer) {
  const path = `${name}/resolve/${commit}/${file.split("/").map(encodeURIComponent).join("/")}`;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  // A large file's hash and size are on the hub's redirect, not on the answer of the store that it points to.
  let head = await ask(name, path, { method: "HEAD", redirect: "manual", signal });
  if (!head.ok && !head.headers.has("x-linked-etag")) head = await ask(name, path, { method: "HEAD", signal });
  const tag = (head.headers.get("x-linked-etag") ?? head.headers.get("etag"))?.replace(/^W\/|[^\w-]/g, "");
  const blob = join(blobs, tag || randomUUID());
  if (existsSync(blob)) return blob;

  const response = await ask(name, path);
  const total = Number(head.headers.get("x-linked-size") ?? response.headers.get("content-length"));
  async function* checked() {
    const hash = createHash("sha256");
    let done = 0;
    try {
      for await (const chunk of response.body ?? []) {
        hash.update(chunk);
        done += chunk.length;
        if (total >= SHOWN_FROM_BYTES) observer?.progress?.(`Downloading ${name}/${file}`, done, total, "bytes");
        yield chunk;
      }
      if (done < total) throw new Error(`it ended after ${done} of ${total} bytes`);
      if (tag?.length === 64 && hash.digest("hex") !== tag) throw new Error("its SHA-256 is not the hub's");
    } catch (error) {
      throw unreachable(`${name}/${file}`, error);
    }
  }
  await writeWhole(blob, checked());
  return blob;
}

async function addToSnapshot(blob: string, path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  // Windows allows symbolic links to few users.
  await symlink(relative(dirname(path), blob), partial).catch(() => link(blob, partial));
  await rename(partial, path);
}

async function listRevision(name: string, revision: string, patienceMs: number) {
  const signal = AbortSignal.timeout(patienceMs);
  const response = await ask(name, `api/models/${name}/revision/${encodeURIComponent(revision)}`, { signal });
  const { sha, siblings } = (await response.json()) as { sha: string; siblings: { rfilename: string }[] };
  if (!/^\w+$/.test(sha)) throw new Error("its answer names no commit");
  return { commit: sha, files: siblings.map(({ rfilename }) => rfilename) };
}

/** `OWNER/NAME` or `OWNER/NAME@REVISION`, kept in the cache that the hub's Python client uses too. */
export async function openHubModel(nameAndRevision: string, observer?: Observer): Promise<ModelFiles> {
  const [, name, revision = "main"] =
    /^((?:\w[\w.-]*\/)?\w[\w.-]*)(?:@(\w[\w.-]*(?:\/\w[\w.-]*)*))?$/.exec(nameAndRevision) ?? [];
  if (!name) throw usageError(`"hf:${nameAndRevision}" is neither hf:OWNER/NAME nor a folder that exists.`);
  const root = resolve(hubCache(), `models--${name.replace("/", "--")}`);
  const reference = join(root, "refs", revision);
  // What the revision holds, so that a file which was never downloaded is not taken for one that the model lacks.
  const listingOf = (commit: string) => join(root, ".listings", commit);
  const known = (await readIfThere(reference)) ?? revision;
  const isCached = existsSync(join(root, "snapshots", known));

  async function listCached() {
    const present = await readdir(join(root, "snapshots", known), { recursive: true });
    const listed = (await readIfThere(listingOf(known)))?.split("\n");
    return { commit: known, files: listed ?? present.map((file) => file.replaceAll(sep, "/")) };
  }
  async function listNewest(name: string) {
    const listing = await listRevision(name, revision, isCached ? CACHED_PATIENCE_MS : PATIENCE_MS);
    if (!existsSync(listingOf(listing.commit))) await writeWhole(listingOf(listing.commit), listing.files.join("\n"));
    if (listing.commit !== known) await writeWhole(reference, listing.commit);
    return listing;
  }
  const notCached = (what: string) => usageError(`${what} is not in ${hubCache()}, and HF_HUB_OFFLINE is set.`);
  if (isOffline() && !isCached) throw notCached(name);
  const { commit, files } = isOffline()
    ? await listCached()
    : await listNewest(name).catch((error) => {
        if (isCached) return listCached();
        throw unreachable(name, error);
      });

  return {
    has: (file) => files.includes(file),
    async path(file) {
      const path = join(root, "snapshots", commit, file);
      if (existsSync(path)) return path;
      if (isOffline()) throw notCached(`${name}/${file}`);
      try {
        await addToSnapshot(await downloadBlob(name, commit, file, join(root, "blobs"), observer), path);
      } catch (error) {
        throw unreachable(`${name}/${file}`, error);
      }
      return path;
    },
  };
}
