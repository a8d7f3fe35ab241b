import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { packagePath } from "../../files/places.js";
import { type DocumentModule, type Explorer, PACKED_DATA, type PageParts, PLAIN_DATA, type Report } from "./view.js";

/** Up to here the cases stay readable to `grep` and to a mail filter. */
const MOST_PLAIN_CHARACTERS = 500_000;

/** What bundle.ts made of page/. */
const bundled = (name: string) => packagePath("dist", "report", "html", "page", name);

async function dataOf(explorer: Explorer): Promise<PageParts["data"]> {
  const json = JSON.stringify(explorer);
  // With no "<", nothing in it can end its element or open a comment.
  if (json.length <= MOST_PLAIN_CHARACTERS) return { type: PLAIN_DATA, text: json.replaceAll("<", "\\u003c") };
  return { type: PACKED_DATA, text: (await promisify(gzip)(json)).toString("base64") };
}

/** One file that loads nothing, and in which only its own script and style can take effect. */
export async function reportFile(report: Report): Promise<string> {
  const [data, style, script, { renderDocument }] = await Promise.all([
    dataOf(report.explorer),
    readFile(bundled("style.css"), "utf8"),
    readFile(bundled("main.js"), "utf8"),
    import(pathToFileURL(bundled("document.js")).href) as Promise<DocumentModule>,
  ]);
  const only = (source: string) => `'sha256-${hash("sha256", source, "base64")}'`;
  const policy = `default-src 'none'; script-src ${only(script)}; style-src ${only(style)}; img-src data:; font-src data:; base-uri 'none'; form-action 'none'`;
  return renderDocument(report, { policy, style, script, data });
}
