// What a run may keep of the user's settings. A key can stand under any name, so only values that are known to be
// harmless are kept. The rest become digests, by which `compare` still sees a difference.

import { unescape as decodePercent } from "node:querystring";
import { sha256 } from "../core/hash.js";

/** Of a field, header, parameter or variable that surely holds a key. It gets no digest, which a weak password would not survive. */
export const SECRET_NAME =
  /api.?key|secret|passw|authoriz|credential|cookie|jwt|signature|(?:^|[_-])(?:key|pass|pwd|auth|sig)$|(?:^|[_-]|access|auth|bearer|session)token$/i;

/** Names are compared without case, "-" and "_". */
function among(list: string): (name?: string) => boolean {
  const names = new Set(list.trim().split(/\s+/));
  return (name = "") => names.has(name.toLowerCase().replace(/[-_]/g, ""));
}

const isHarmlessField = among(`
  reasoningeffort reasoningformat effort think thinkinglevel verbosity servicetier stop stopsequences keepalive samplers
  truncation modalities include responsemimetype grammar guidedregex guidedchoice seed numctx maxtokens maxoutputtokens
  model role type mode responsemode format lang language locale region version apiversion page title file filename
  accept acceptlanguage contenttype useragent anthropicversion anthropicbeta`);

/** Of an object, with all that it holds. */
const isHarmlessGroup = among(`
  reasoning thinking thinkingconfig outputconfig safetysettings toolchoice responseformat responseschema jsonschema guidedjson`);

/** Too short to be a key. */
const SMALL_VALUE = /^(?:-?\d{1,6}|true|false|)$/;
/** What `qa --endpoint` fills in anew for each request. */
const TEMPLATE = /\{\{\s*(?:question|history)\s*\}\}|^(?:(?:Bearer|Basic|Token) )?(?:\$\{\w+\})+$/i;
const HIDDEN_VALUE = /\[hidden(?::[\da-f]{8})?\]/g;

export const HIDDEN = "[hidden]";

/** Whether something was taken out of this stored text or data. */
export const lacksValues = (stored: unknown): boolean => JSON.stringify(stored ?? null).search(HIDDEN_VALUE) >= 0;

/** For telling whether two stored texts are the same but for values that may be keys, and so may have been renewed. */
export const withoutDigests = (stored: string): string => stored.replace(HIDDEN_VALUE, HIDDEN);

/** Values that must be neither stored nor shown. */
export interface Secrets {
  /** Those whose name says that they are keys. */
  keys: string[];
  /** Those that may be keys. */
  others: string[];
}

export const noSecrets = (): Secrets => ({ keys: [], others: [] });

/** What may be stored for `value`, which stands under the names of `path`. One that is withheld is added to `found`. */
export function storableValue<Value>(path: readonly string[], value: Value, found = noSecrets()): Value | string {
  if (typeof value !== "string" && typeof value !== "number") return value;
  const text = String(value);
  if (TEMPLATE.test(text) || withoutDigests(text) === HIDDEN) return value;
  if (text !== "" && SECRET_NAME.test(path.at(-1) ?? "")) {
    found.keys.push(text);
    return HIDDEN;
  }
  const isKnown = isHarmlessField(path.at(-1)) || path.some(isHarmlessGroup);
  if (isKnown || SMALL_VALUE.test(text) || (typeof value === "number" && !Number.isInteger(value))) return value;
  found.others.push(text);
  return `[hidden:${sha256(text).slice(0, 8)}]`;
}

/** A copy of JSON data that may be stored. */
export function storableData<Data>(data: Data, found = noSecrets(), path: readonly string[] = []): Data {
  if (Array.isArray(data)) return data.map((item) => storableData(item, found, path)) as Data;
  if (typeof data !== "object" || data === null) return storableValue(path, data, found) as Data;
  const entries = Object.entries(data).map(([name, value]) => [name, storableData(value, found, [...path, name])]);
  return Object.fromEntries(entries);
}

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

/** A webhook's token, say. Names, versions and dates break into short runs, or are words. */
function looksRandom(segment: string): boolean {
  const text = decodePercent(segment).replace(/\$\{\w+\}/g, "");
  const isMixed = (run: string) => /[a-z]/i.test(run) && /\d|(?:[a-z][A-Z].*){4}/.test(run);
  return UUID.test(text) || (text.match(/[a-z\d]{12,}/gi) ?? []).some(isMixed);
}

/**
 * An address as it may be shown and stored, and the secrets that it held. Keys are left out, so a new one gives the same
 * address. A document `keepsPath`, which is its name.
 */
export function storableAddress(url: URL, keepsPath = false): Secrets & { shown: string; isWhole: boolean } {
  const found: Secrets = { keys: [url.password || url.username].filter(Boolean), others: [] };
  const pathname = url.pathname.replace(/[^/]+/g, (segment) =>
    !keepsPath && looksRandom(segment) ? storableValue([], segment, found) : segment,
  );
  const query = url.search
    .slice(1)
    .split("&")
    .flatMap((parameter) => {
      const at = parameter.indexOf("=") + 1;
      const [name, value] = [parameter.slice(0, at), decodePercent(parameter.slice(at))];
      // Azure Functions calls its key "code".
      const stored = storableValue([name === "code=" ? "key" : name.slice(0, -1)], value, found);
      return stored === value ? parameter : stored === HIDDEN ? [] : name + stored;
    });
  const shown = rootOf({ origin: url.origin, pathname }) + (query.join("") && `?${query.join("&")}`);
  return { ...found, shown, isWhole: found.keys.length + found.others.length === 0 };
}

/** An address without its user, its query and the slashes at its end. */
export const rootOf = ({ origin, pathname }: Pick<URL, "origin" | "pathname">): string =>
  origin + pathname.replace(/(?<!\/)\/+$/, "");

/** For data that the user gave in order to have it stored: it lacks only what is named like a key. */
export const withoutSecretFields = (data: Record<string, unknown>): Record<string, unknown> =>
  JSON.parse(JSON.stringify(data, (name, value) => (SECRET_NAME.test(name) ? undefined : value)));
