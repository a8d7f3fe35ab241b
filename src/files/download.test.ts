import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { scratchFile } from "../../test/support/files.js";
import { serve } from "../../test/support/server.js";
import { sha256 } from "../core/hash.js";
import { pinnedPath } from "./download.js";
import { cachePath } from "./places.js";

const CONTENT = "the official content";
let requests = 0;
const server = await serve(({ url }, _, response) => {
  requests++;
  if (url === "/moved") return response.writeHead(302, { location: "/good" }).end();
  if (url === "/missing") return response.writeHead(404).end();
  if (url === "/cut")
    return void response.writeHead(200, { "content-length": 99 }).write("the", () => response.destroy());
  return response.end(url === "/good" ? CONTENT : "something else");
});
afterAll(server.close);
afterEach(() => vi.unstubAllEnvs());

const pinned = (name: string) => ({ name, url: `${server.url}/${name}`, sha256: sha256(CONTENT) });

test("downloads once, and again if the cached copy was damaged", async () => {
  const path = await pinnedPath(pinned("moved"));
  const before = requests;
  await pinnedPath(pinned("moved"));
  expect(requests).toBe(before);
  writeFileSync(path, "damaged");
  expect(readFileSync(await pinnedPath(pinned("moved")), "utf8")).toBe(CONTENT);
});

test.each(["missing", "cut", "changed"])(
  "a %s download is not kept, and the error says where to get and put the file",
  async (name) => {
    const error = await pinnedPath(pinned(name)).catch((thrown) => thrown);
    expect(error.kind).toBe("usage");
    for (const part of [pinned(name).url, cachePath("data", name), "FAIRMARK_DATA"])
      expect(error.message).toContain(part);
    expect(existsSync(cachePath("data", name))).toBe(false);
  },
);

test("FAIRMARK_DATA comes first, and is checked too", async () => {
  const path = scratchFile("missing", CONTENT);
  vi.stubEnv("FAIRMARK_DATA", dirname(path));
  expect(await pinnedPath(pinned("missing"))).toBe(path);
  writeFileSync(path, "edited");
  await expect(pinnedPath(pinned("missing"))).rejects.toThrow(/not the official file.*--problems/);
});
