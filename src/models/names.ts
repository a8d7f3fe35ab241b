import { usageError } from "../core/errors.js";
import type { ModelSource } from "../core/model.js";

const FORMS = {
  openai: "openai:NAME",
  azure: "azure:DEPLOYMENT",
  anthropic: "anthropic:NAME",
  gemini: "gemini:NAME",
  ollama: "ollama:NAME",
  remote: "remote:URL@NAME",
  hf: "hf:OWNER/NAME or hf:./FOLDER",
};

export type Prefix = keyof typeof FORMS;

const isPrefix = (text: string): text is Prefix => Object.hasOwn(FORMS, text);

export function splitName(source: string): { prefix: Prefix; name: string } {
  const [, written = "", name = ""] = /^([^:]*):?(.*)$/s.exec(source.trim()) ?? [];
  const prefix = written.toLowerCase();
  if (!isPrefix(prefix)) {
    // What follows the prefix may be an address with a password.
    const shown = name ? `${written}:…` : written;
    throw usageError(`"${shown}" has no known model prefix. Write one of: ${Object.values(FORMS).join(", ")}.`);
  }
  if (!name.trim()) throw usageError(`"${source}" names no model. Write ${FORMS[prefix]}.`);
  return { prefix, name: name.trim() };
}

const PLAINLY_A_HOST = /^(?:(?:localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\])(?::\d+)?|[\w-]+(?:\.[\w-]+)+:\d+)$/i;

/** Splits `URL@NAME`, where the URL may hold `user:password@` and the name may hold `@`, `:` and `/`. */
export function splitRemote(text: string): { url: URL; model: string } {
  const [, scheme = "", authority = "", rest = ""] = /^(https?:\/\/)([^/?#]*)(.*)$/is.exec(text) ?? [];
  const [first = ""] = authority.split("@");
  let at = text.lastIndexOf("@");
  if (authority.includes("@") && PLAINLY_A_HOST.test(first)) at = scheme.length + first.length;
  else if (rest.includes("@")) at = text.indexOf("@", scheme.length + authority.length);

  const address = text.slice(0, at);
  const model = text.slice(at + 1);
  if (!scheme || at < 0 || !model || !URL.canParse(address)) {
    throw usageError("A remote: model is written remote:URL@NAME, as in remote:http://localhost:8080/v1@my-model.");
  }
  return { url: new URL(address), model };
}

/** Of a field in a request's body. */
export const SECRET_NAME = /api.?key|secret|password|authorization|(?:access|auth|bearer).?token$/i;

const SECRET_PARAMETER = /key|token|secret|pass|sig|auth|credential|^code$/i;

/** An address as it may be shown, and the secrets that it held. */
export function withoutSecrets(url: URL): { shown: string; secrets: string[] } {
  const hidden = [...url.searchParams].filter(([name]) => SECRET_PARAMETER.test(name));
  const query = new URLSearchParams([...url.searchParams].filter(([name]) => !SECRET_PARAMETER.test(name)));
  return {
    shown: `${url.origin}${url.pathname.replace(/\/+$/, "")}${query.size > 0 ? `?${query}` : ""}`,
    secrets: [url.password || url.username, ...hidden.map(([, value]) => value)].filter(Boolean),
  };
}

/** A name that may be shown, stored and opened again. Objects and functions have none. */
export function storableName(source: ModelSource): string | undefined {
  if (typeof source !== "string") return undefined;
  const { prefix, name } = splitName(source);
  if (prefix !== "remote") return `${prefix}:${name}`;
  const { url, model } = splitRemote(name);
  const { shown, secrets } = withoutSecrets(url);
  return secrets.length > 0 ? `remote:${shown}@${model}` : `remote:${name}`;
}

/** A copy of plain data that can be stored: it lacks whatever is named like a secret. */
export const withoutSecretFields = (data: Record<string, unknown>): Record<string, unknown> =>
  JSON.parse(JSON.stringify(data, (name, value) => (SECRET_NAME.test(name) ? undefined : value)));
