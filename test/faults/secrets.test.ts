import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fairmark } from "../support/command.js";
import { scratchFile, scratchFolder } from "../support/files.js";
import { FERRY, HOW_HOT, setFile, WHEN } from "../support/harbour.js";
import { serve } from "../support/server.js";
import { hooked, KINDS, openServed } from "./scenario.js";

/** Any part of a secret that shows has this in it. */
const MARK = "s3cret";
const secret = (name: string) => `${MARK}-${name}/+0123456789abcdef`;

const contentsOf = (folders: string[]): string =>
  folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .map((path) => (statSync(path).isFile() ? readFileSync(path, "latin1") : ""))
    .join();

/** In all that lies in the folders, and all that the commands printed. */
function expectNoSecret(folders: string[], printed: unknown): void {
  const shown = (JSON.stringify(printed) + contentsOf(folders)).match(new RegExp(`.{0,60}${MARK}.{0,20}`, "gs"));
  expect(shown).toBeNull();
}

test.each(KINDS)("%s contacts only the named server, and keeps no key that it echoes", async (kind) => {
  const scenario = await openServed(kind);
  const { args, start, home, cache, out } = scenario.fresh();
  const [key, password, token, option] = ["key", "password", "token", "option"].map(secret) as string[];
  const url = new URL(scenario.server.url);
  url.password = encodeURIComponent(password as string);
  url.username = "me";
  const named = args.map((arg) => (arg === scenario.server.model ? `remote:${url}@scripted` : arg));
  const echoes = [
    { status: 400, message: `Bad ${key}, ${password}, ${encodeURIComponent(password as string)}, ${option}` },
    { status: 400, message: `Bad key ${`${key}`.slice(0, 10)}${"*".repeat(8)}cdef` },
    `The gateway refuses ${key}.`,
  ];
  scenario.meddle = ({ index }) => echoes[index - 1];
  const [contactsFile, results] = [scratchFile("contacts", ""), scratchFolder()];
  const env = { ...hooked({ contactsFile }), REMOTE_API_KEY: key, OPENAI_API_KEY: token };
  const printed = [await start([...named, "--model-option", `api_key=${option}`], env).ended];
  expect(JSON.stringify(printed) + contentsOf([home])).toContain("[hidden]");
  if (kind === "qa") {
    const exports = [
      ["show", "latest", "--log", join(results, "log.json")],
      ["report", "latest", "--out", join(results, "report.html")],
      ["export", "latest", "--out", join(results, "rows.csv")],
    ];
    printed.push(...(await Promise.all(exports.map((command) => start(command, env).ended))));
    expect(readdirSync(results)).toHaveLength(exports.length);
  }
  expectNoSecret([home, cache, results, join(out, "..")], printed);
  expect(new Set(readFileSync(contactsFile, "utf8").trim().split("\n"))).toEqual(new Set([url.host]));
});

test("keeps no key that stands in the address of an endpoint or a document", async () => {
  const server = await serve(({ url = "", headers }, body, response) => {
    const seen = `${url} ${headers.authorization} ${atob(headers.authorization?.slice("Basic ".length) ?? "")}`;
    if (url.startsWith("/ferry.txt")) return response.writeHead(seen.includes(secret("pw")) ? 200 : 401).end(FERRY);
    return body.includes("ferry") ? { answer: seen } : response.writeHead(400).end(seen);
  });
  onTestFinished(server.close);
  const address = (path: string) =>
    `${server.url.replace("//", `//me:${encodeURIComponent(secret("pw"))}@`)}${path}?token=${encodeURIComponent(secret("t"))}`;
  const env = { FAIRMARK_HOME: scratchFolder(), FAIRMARK_CACHE: scratchFolder() };
  const docs = [address("/ferry.txt"), address("/absent.txt")];
  const printed = await Promise.all([
    fairmark(["qa", setFile(WHEN, HOW_HOT), "--endpoint", address("/ask"), "--metrics", "f1"], { env }),
    fairmark(["qa", setFile(WHEN), "--retrieval-only", "--search", "keyword", "--docs", ...docs], { env }),
    fairmark(["read", ...docs, "--json"], { env }),
  ]);
  expect(printed.map(({ status }) => status)).toEqual([3, 0, 0]);
  expectNoSecret(Object.values(env), printed);
});
