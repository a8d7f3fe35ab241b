// A report is mailed, so it names nobody's home folder and holds no key.

import { homedir } from "node:os";
import { SECRET_NAME, withoutSecrets } from "../../models/names.js";
import { printable } from "../terminal.js";

const HOME_FOLDER = /(?<![\w.~-])(?:\/home\/|\/Users\/|[A-Za-z]:\\Users\\)[^\s/\\"',:]+/g;
const ADDRESS = /https?:\/\/[^\s"'<>]+/g;
const LONE_SURROGATE = /\p{Cs}/gu;
/** A shorter value, such as "ollama" or "none", stands in for a key and is an ordinary word too. */
const SHORTEST_SECRET = 12;

const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** `data` with `change` applied to every text in it, keys too. */
export function mapTexts<Data>(data: Data, change: (text: string) => string): Data {
  if (typeof data === "string") return change(data) as Data;
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map((item) => mapTexts(item, change)) as Data;
  const entries = Object.entries(data).map(([key, value]) => [change(key), mapTexts(value, change)]);
  return Object.fromEntries(entries);
}

function secretsOfEnvironment(): string[] {
  return Object.entries(process.env).flatMap(([name, value = ""]) =>
    (SECRET_NAME.test(name) || /_(?:KEY|TOKEN)$/.test(name)) && value.length >= SHORTEST_SECRET ? value : [],
  );
}

/**
 * Gives the function that every text of a report goes through. `origins` holds the paths and addresses that the runs
 * were made from: a run may come from another machine, while a path that a document only talks of is left as it is.
 */
export function textCleaner(origins: unknown): (text: string) => string {
  const homes = new Set([homedir()].filter((home) => home.length > 1));
  const replacements = new Map(secretsOfEnvironment().map((secret) => [secret, "[hidden]"]));
  mapTexts(origins, (text) => {
    for (const home of text.match(HOME_FOLDER) ?? []) homes.add(home);
    for (const address of text.match(ADDRESS)?.filter((found) => URL.canParse(found)) ?? []) {
      const { shown, secrets } = withoutSecrets(new URL(address));
      if (secrets.length > 0) replacements.set(address, shown);
    }
    return text;
  });
  const longestFirst = (texts: Iterable<string>) => [...texts].sort((a, b) => b.length - a.length).map(literally);
  const patterns = [
    ...longestFirst(replacements.keys()),
    ...longestFirst(homes).map((home) => `(?<![\\w.~-])${home}(?![\\w-])`),
  ];
  const pattern = new RegExp(patterns.join("|") || "(?!)", "g");
  return (text) =>
    printable(text.replace(pattern, (found) => replacements.get(found) ?? "~")).replace(LONE_SURROGATE, "\ufffd");
}
