import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { type FairmarkError, messageOf, usageError } from "../core/errors.js";
import type { Observer } from "../core/progress.js";
import { type ModelFiles, openHubModel } from "./hub.js";
import { expandHome } from "./hub-client.js";

/** A model in the layout that `transformers` saves. Files are downloaded as they are asked for. */
export interface Checkpoint<Config = Record<string, unknown>> extends ModelFiles {
  /** As the user wrote it, without `hf:`. */
  name: string;
  /** config.json, unchecked. */
  config: Config;
  /** Nothing if the model has no such file. */
  text(file: string): Promise<string | undefined>;
  json<Content>(file: string): Promise<Content | undefined>;
}

/** For a model that is sound but cannot run in process. */
export const refusal = (name: string, reason: string): FairmarkError =>
  usageError(`hf:${name} cannot run in process: ${reason}. Serve it, and name it with ollama: or remote: instead.`);

function openFolder(name: string): ModelFiles | undefined {
  const folder = resolve(expandHome(name));
  if (existsSync(join(folder, "config.json"))) {
    return { has: (file) => existsSync(join(folder, file)), path: async (file) => join(folder, file) };
  }
  if (!/^[.~]/.test(name) && !isAbsolute(name)) return undefined;
  const found = statSync(folder, { throwIfNoEntry: false });
  if (!found) throw usageError(`hf:${name}: there is no folder ${folder}.`);
  if (/\.gguf$/i.test(name)) throw refusal(name, "it is a GGUF file");
  if (found.isFile()) throw usageError(`hf:${name} is a file. Name the folder that holds the model's config.json.`);
  return { has: () => false, path: async (file) => join(folder, file) };
}

/** `name` is a folder or a name on the hub. */
export async function openCheckpoint<Config = Record<string, unknown>>(
  name: string,
  observer?: Observer,
): Promise<Checkpoint<Config>> {
  const files = openFolder(name) ?? (await openHubModel(name, observer));
  const has = (file: string) => !file.split(/[/\\]/).includes("..") && files.has(file);
  async function path(file: string) {
    if (!has(file)) throw usageError(`hf:${name} has no ${file}.`);
    return files.path(file);
  }
  async function text(file: string) {
    return has(file) ? new TextDecoder().decode(await readFile(await path(file))) : undefined;
  }
  async function json<Content>(file: string): Promise<Content | undefined> {
    const content = await text(file);
    try {
      return content === undefined ? undefined : JSON.parse(content);
    } catch (error) {
      throw usageError(`hf:${name}: ${file} is not JSON (${messageOf(error)}).`, error);
    }
  }
  const config = await json<Config>("config.json");
  if (config) return { name, config, has, path, text, json };
  if (has("adapter_config.json")) throw refusal(name, "it is an adapter that has not been merged into its base model");
  throw refusal(name, "it has no config.json, as a model saved by transformers would");
}
