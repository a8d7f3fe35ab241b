// Takes keys out of what a server says.

import { unescape as decodePercent } from "node:querystring";
import { literally } from "../core/wording.js";
import { HIDDEN, noSecrets, type Secrets, storableData } from "./storable.js";

type Redactor = (text: string) => string;

/** No word of an honest reply is as long as this and also a value of the user's settings. */
const LONG_WORD = 16;

/** A sign may come as it is, escaped for JSON in either way, or percent-encoded. */
function anySpelling(sign: string): string {
  const hex = sign.charCodeAt(0).toString(16);
  const spellings = [sign, `\\${sign}`, `\\u${hex.padStart(4, "0")}`, encodeURIComponent(Buffer.from(sign).toString())];
  return `(?:${[...new Set(spellings)].map(literally).join("|")})`;
}

function hiding(secrets: readonly string[]): Redactor {
  if (secrets.length === 0) return (text) => text;
  // The longest first, so that a secret within another leaves nothing of the other.
  const forms = secrets.flatMap((secret) => [secret, decodePercent(secret)]).sort((a, b) => b.length - a.length);
  const pattern = new RegExp(forms.map((secret) => secret.replace(/\W/gu, anySpelling)).join("|"), "gi");
  return (text) => text.replace(pattern, HIDDEN);
}

/** Servers quote the key that they refuse: whole, cut short, or with its middle starred out. A dummy such as "x" is no secret. */
export function redactedError(text: string, secrets: readonly string[]): string {
  const long = secrets
    .filter((secret) => secret.length >= LONG_WORD)
    .map((secret) => `${secret} ${decodePercent(secret)}`);
  return hiding(secrets.filter((secret) => secret.length > 3))(text)
    .replace(/[\w-]{1,20}\*{3,}[\w-]*/g, HIDDEN)
    .replace(/[\w-]{12,}/g, (word) => (long.some((key) => key.includes(word)) ? HIDDEN : word));
}

/**
 * Some servers put the request, key and all, where the answer should be. A value that an honest answer could hold, such as
 * the dummy key "ollama" or the name of a collection, stays: hiding it would change the score.
 */
export function replyRedactor({ keys, others }: Secrets): Redactor {
  const isMixed = (text: string) => /\d/.test(text) && /\D/.test(text);
  const isLongWord = (text: string) => text.length >= (isMixed(text) ? 12 : LONG_WORD) && /^[!-~]+$/.test(text);
  const isRealKey = (key: string) => key.length >= (isMixed(key) ? 7 : 12);
  return hiding([...keys.filter(isRealKey), ...others.filter(isLongWord)]);
}

/** `send`, with the values of the user's own `options` kept out of its replies and errors. */
export function withoutEchoes<Request, Reply extends { text: string }>(
  send: (request: Request, signal: AbortSignal) => Promise<Reply>,
  options: unknown,
): typeof send {
  const found = noSecrets();
  storableData(options, found);
  const secrets = [...found.keys, ...found.others];
  if (secrets.length === 0) return send;
  const redact = replyRedactor(found);
  return (request, signal) =>
    send(request, signal).then(
      (reply) => ({ ...reply, text: redact(reply.text) }),
      (error) => {
        if (error instanceof Error && !signal.aborted) error.message = redactedError(error.message, secrets);
        throw error;
      },
    );
}
