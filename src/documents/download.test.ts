import { gzipSync } from "node:zlib";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { drawn, pdfOf } from "../../test/support/documents.js";
import { serve } from "../../test/support/server.js";
import { download } from "./download.js";
import { readDocuments } from "./read.js";

const server = await serve(({ url }, _, response) => {
  const send = (type: string, body: string | Buffer) => response.setHeader("content-type", type).end(body);
  if (url === "/moved") return response.writeHead(302, { location: "/file?id=1" }).end();
  if (url === "/loop") return response.writeHead(302, { location: "/loop" }).end();
  if (url === "/file?id=1") return send("application/octet-stream", pdfOf([drawn("Boats", 72, 200)]));
  if (url === "/page.pdf") return send("text/html; charset=utf-8", "<p>A <b>page</b></p>");
  if (url === "/table.csv") return send("text/plain", "a;b\n1;2");
  if (url === "/packed") return response.setHeader("content-encoding", "gzip").end(gzipSync(Buffer.alloc(2 ** 21)));
  if (url === "/stalls") return void response.write("The start");
  return response.writeHead(404).end();
});
afterAll(() => server.close());

it("reads a URL by what it holds, and skips those that fail", async () => {
  const paths = ["/moved", "/page.pdf", "/table.csv", "/gone", "/loop"];
  const { documents, skipped } = await readDocuments(paths.map((path) => server.url + path));
  expect(documents.map(({ text }) => text)).toEqual(["Boats", "A page", "a\tb\n1\t2"]);
  expect(skipped.map(({ reason }) => reason)).toEqual([
    "the server answered 404 Not Found",
    expect.stringContaining("redirect"),
  ]);
});

it("stops at the size limit, counted after decompression", async () => {
  await expect(download(`${server.url}/packed`, { seconds: 30, bytes: 2 ** 20 })).rejects.toThrow(/limit of 1 MB/);
});

it("stops at the time limit, even once the reply has begun", async () => {
  await expect(download(`${server.url}/stalls`, { seconds: 0.2, bytes: 100 })).rejects.toThrow(/within 0.2 seconds/);
});

it("a download that is cut short is tried again, and never taken for the whole", async () => {
  let cuts = 2;
  const cutting = await serve((_, __, response) => {
    if (cuts-- <= 0) return response.end("the whole");
    response.writeHead(200, { "content-length": 9 }).write("the", () => setTimeout(() => response.destroy(), 20));
    return undefined;
  });
  onTestFinished(cutting.close);
  expect(String((await download(cutting.url)).bytes)).toBe("the whole");
  cuts = 3;
  await expect(download(cutting.url)).rejects.toThrow(/cut short|could not be fetched/);
});
