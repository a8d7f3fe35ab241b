import { unescape as decodePercent } from "node:querystring";
import { SECRET_NAME } from "./names.js";

const HIDDEN = "[hidden]";
/** No word of an honest reply is as long as this and also the user's key. */
const LEAST_REAL_KEY = 20;

/** The texts of a request's body that stand under names such as `api_key`. */
export function secretsIn(body: unknown): string[] {
  const secrets: string[] = [];
  JSON.stringify(body, (name, value) => {
    if (typeof value === "string" && (SECRET_NAME.test(name) || /^(?:key|token)$/i.test(name))) secrets.push(value);
    return value;
  });
  return secrets;
}

function spellingsOf(secrets: readonly string[]): string[] {
  const spellings = secrets.flatMap((secret) => [
    secret,
    decodePercent(secret),
    encodeURIComponent(secret),
    JSON.stringify(secret).slice(1, -1),
    JSON.stringify(secret).slice(1, -1).replaceAll("/", "\\/"),
  ]);
  // The longest first, so that a secret within another leaves nothing of the other.
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

const without = (spellings: readonly string[], text: string) =>
  spellings.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);

/** Servers quote the key that they refuse: whole, cut short, or with its middle starred out. A dummy such as "x" is no secret. */
export function redactedError(text: string, secrets: readonly string[]): string {
  const spellings = spellingsOf(secrets).filter((secret) => secret.length > 3);
  const keys = spellings.filter((secret) => secret.length >= LEAST_REAL_KEY);
  return without(spellings, text)
    .replace(/[\w-]{1,20}\*{3,}[\w-]*/g, HIDDEN)
    .replace(/[\w-]{12,}/g, (word) => (keys.some((key) => key.includes(word)) ? HIDDEN : word));
}

/** Some gateways put their complaint, key and all, where the answer should be. */
export function replyRedactor(keys: readonly string[]): (text: string) => string {
  const spellings = spellingsOf(keys.filter((key) => key.length >= LEAST_REAL_KEY));
  return (text) => without(spellings, text);
}
