import { messageOf, usageError } from "../../../core/errors.js";
import type { Message } from "../../../core/model.js";
import { variable } from "../../../files/dot-env.js";
import { isObject } from "../../../files/json.js";
import {
  lacksValues,
  noSecrets,
  SECRET_NAME,
  type Secrets,
  storableAddress,
  storableData,
  storableValue,
} from "../../../models/storable.js";
import { transcriptOf } from "../../../question-sets/conversation.js";

export interface EndpointSettings {
  /** With `{{question}}` in it and no `request`, it is called by GET. */
  url: string;
  /** The JSON body, with `{{question}}` in one of its texts. */
  request?: string;
  /** Each as `Name: value`. */
  headers?: readonly string[];
  answerPath?: string;
  passagesPath?: string;
  timeoutSeconds?: number;
}

/** As a run keeps them: without the values that may be keys. `withheld` names the options that held one. */
export interface StoredEndpoint extends EndpointSettings {
  withheld: ("endpoint" | "request" | "header")[];
}

const QUESTION = /\{\{\s*question\s*\}\}/;
const HISTORY = /\{\{\s*history\s*\}\}/;
const VARIABLE = /\$\{(\w+)\}/g;
/** One pass fills in all, so that a question cannot name a variable. */
const PLACEHOLDER = new RegExp(`${QUESTION.source}|(${HISTORY.source})|${VARIABLE.source}`, "g");
const DEFAULT_REQUEST = '{"question":"{{question}}"}';

function requiredVariable(name: string): string {
  const value = variable(name);
  if (!value) throw usageError(`The endpoint's settings use \${${name}}, which is not set in the environment or .env.`);
  return value;
}

export interface Asked {
  question: string;
  history?: readonly Message[];
}

function filled(template: string, { question, history }: Asked = { question: "" }, encode = (text: string) => text) {
  const transcript = history ? `${transcriptOf(history)}\n\n` : "";
  return template.replace(PLACEHOLDER, (_, isHistory?: string, name?: string) =>
    encode(name ? requiredVariable(name) : isHistory ? transcript : question),
  );
}

function parseRequest(template: string): unknown {
  // A placeholder that stands bare is a text too.
  const quoted = template.replace(
    new RegExp(String.raw`"(?:[^"\\]|\\.)*"?|${QUESTION.source}|${HISTORY.source}`, "g"),
    (found) => (found.startsWith('"') ? found : `"${found}"`),
  );
  try {
    return JSON.parse(quoted);
  } catch (error) {
    const position = /position \d+/.exec(messageOf(error))?.[0] ?? "its start";
    throw usageError(`--request must be JSON, such as ${DEFAULT_REQUEST}. It goes wrong at ${position}.`);
  }
}

function splitHeader(header: string): [name: string, value: string] {
  const [, name, value = ""] = /^\s*([\w-]+)\s*:(.*)$/s.exec(header) ?? [];
  if (!name) throw usageError(`--header is written "Name: value", such as 'Authorization: Bearer \${MY_TOKEN}'.`);
  return [name.toLowerCase(), value.trim()];
}

function splitUrl(url: string): { origin: string; path: string } {
  const [, origin = "", path = ""] = /^(https?:\/\/[^/?#]+)([^#]*)/i.exec(url.trim()) ?? [];
  if (URL.canParse(origin) && !/[{}]/.test(origin)) return { origin, path };
  if (/[{}]/.test(origin)) throw usageError(`--endpoint takes \${NAME} only after its host and port. Write those out.`);
  throw usageError("--endpoint must be an address that starts with http:// or https://.");
}

/** The settings as they may be stored. What they lack is added to `found`. */
export function storedEndpoint(settings: EndpointSettings, found = noSecrets()): StoredEndpoint {
  const address = storableAddress(new URL(settings.url));
  found.keys.push(...address.keys);
  found.others.push(...address.others);
  const body = settings.request === undefined ? undefined : storableData(parseRequest(settings.request), found);
  const headers = settings.headers
    ?.map(splitHeader)
    .map(([name, value]) => `${name}: ${storableValue([name], value, found)}`);
  const lacks = { endpoint: !address.isWhole, request: lacksValues(body), header: lacksValues(headers) };
  return {
    ...settings,
    url: lacks.endpoint ? address.shown : settings.url,
    request: lacks.request ? JSON.stringify(body) : settings.request,
    headers: lacks.header ? headers : settings.headers,
    withheld: (["endpoint", "request", "header"] as const).filter((option) => lacks[option]),
  };
}

/** The variables whose values the settings send, and where to. */
export function variablesOf({ url, request, headers = [] }: EndpointSettings): { names: string[]; origin: string } {
  // As parsed, since JSON may spell "$" with an escape.
  const body = request === undefined ? "" : JSON.stringify(parseRequest(request));
  const names = [...[url, body, ...headers].join(" ").matchAll(VARIABLE)].map(([, name = ""]) => name);
  return { names: [...new Set(names)], origin: new URL(splitUrl(url).origin).origin };
}

/** A server may repeat a key without what stands around it, as in "Bearer KEY" or "session=KEY; theme=dark". */
const withParts = (value: string): string[] => [value, ...(value.match(/(?<=[ =])[^ ;,=][^ ;,]{6,}/g) ?? [])];

function secretsOf(settings: EndpointSettings, headers: Record<string, string>): Secrets {
  const found = noSecrets();
  const written = Object.entries(headers).map(
    ([name, value]) => `${name}: ${value.replace(/^(?:Bearer|Basic|Token) /i, "")}`,
  );
  storedEndpoint({ ...settings, headers: written }, found);
  for (const name of variablesOf(settings).names) {
    (SECRET_NAME.test(name) ? found.keys : found.others).push(requiredVariable(name));
  }
  return { keys: found.keys.flatMap((key) => withParts(filled(key))), others: found.others };
}

function filledPath(origin: string, path: string, asked: Asked): string {
  // encodeURIComponent throws on half of a surrogate pair, which a Buffer replaces.
  const encode = (text: string) => encodeURIComponent(Buffer.from(text).toString());
  // Through URL, which encodes what the user typed in another script.
  const { href } = new URL(origin + filled(path, asked, encode));
  return href.replace(/^https?:\/\/[^/]+/, "");
}

const isHistory = (value: unknown) => typeof value === "string" && HISTORY.exec(value)?.[0] === value;

/** `{{history}}` alone is the list of messages, and as an item of a list it is the messages themselves. */
function filledBody(value: unknown, asked: Asked): unknown {
  if (isHistory(value)) return asked.history ?? [];
  if (typeof value === "string") return filled(value, asked);
  if (Array.isArray(value)) {
    return value.flatMap<unknown>((item) => (isHistory(item) ? (asked.history ?? []) : [filledBody(item, asked)]));
  }
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, filledBody(item, asked)]));
}

/** A request that names no place for a conversation has one if it is the default, or has a chat API's `messages`. */
function withHistory(body: unknown, isDefault: boolean): unknown {
  if (isObject(body) && isDefault) return { ...body, history: "{{history}}" };
  const messages: unknown[] = isObject(body) && Array.isArray(body.messages) ? body.messages : [];
  const at = messages.findIndex((message) => Object(message).role && QUESTION.test(JSON.stringify(message)));
  if (at >= 0) return { ...Object(body), messages: messages.toSpliced(at, 0, "{{history}}") };
  throw usageError(
    "The questions have a history, and the request has no place for it. Add {{history}}: alone, it is the list of " +
      'messages, and in a text such as "{{history}}{{question}}" it is a transcript.',
  );
}

/** Checks the settings, and reads the variables that they name. */
export function requestsOf(settings: EndpointSettings, hasHistory = false) {
  const { url, request, headers: written = [] } = settings;
  const { origin, path } = splitUrl(url);
  const template = request ?? (QUESTION.test(path) ? undefined : DEFAULT_REQUEST);
  const body = template === undefined ? undefined : parseRequest(template);
  if (!QUESTION.test(path + template))
    throw usageError("--request must say where the question goes, with {{question}}.");

  const headers = Object.fromEntries(written.map(splitHeader).map(([name, value]) => [name, filled(value)]));
  for (const [name, value] of Object.entries(headers)) {
    if (/[^ -~]/.test(value)) throw usageError(`The header ${name} holds a character that no header may have.`);
  }
  const { keys, others: secrets } = secretsOf(settings, headers);
  const followUp = hasHistory && !HISTORY.test(path + template) ? withHistory(body, request === undefined) : body;
  const requestFor = (asked: Asked) => ({
    path: filledPath(origin, path, asked),
    body: filledBody(asked.history ? followUp : body, asked),
  });
  return { origin, address: storableAddress(new URL(url)).shown, headers, keys, secrets, requestFor };
}
