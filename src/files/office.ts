import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { type Entry, fromBufferPromise } from "yauzl";
import { messageOf } from "../core/errors.js";
import { type Consumer, type Element, findAll, parseMarkup } from "./markup.js";
import { containerOf } from "./signature.js";

/** Pictures and media are never unzipped, so only the XML counts. */
const MAX_UNZIPPED_BYTES = 200 * 2 ** 20;

/** One XML file inside a DOCX, PPTX or XLSX file. */
export interface OfficePart {
  /** Its root element. */
  parse(consume?: Consumer): Element | undefined;
  /** The part that it links to by this id, or by this kind of link, such as "footnotes". */
  linked(idOrKind: string | undefined): OfficePart | undefined;
}

export interface OfficeFile {
  format: "docx" | "pptx" | "xlsx";
  main: OfficePart;
  title?: string;
}

const damaged = (error: unknown): never => {
  throw new Error(`it is damaged (${messageOf(error).replace(/\..*/s, "")})`, { cause: error });
};

async function unzipXml(bytes: Buffer): Promise<Map<string, Buffer>> {
  const zip = await fromBufferPromise(bytes).catch(damaged);
  const entries: Entry[] = [];
  const list = async () => {
    for await (const entry of zip.eachEntry()) if (/\.(xml|rels)$/i.test(entry.fileName)) entries.push(entry);
  };
  await list().catch(damaged);
  if (entries.some((entry) => entry.isEncrypted())) throw new Error("it needs a password");
  // The stated sizes can be trusted: yauzl stops an entry that grows past its own.
  if (entries.reduce((total, entry) => total + entry.uncompressedSize, 0) > MAX_UNZIPPED_BYTES) {
    throw new Error(`unzipped, it is over the limit of ${MAX_UNZIPPED_BYTES / 2 ** 20} MB`);
  }
  const files = new Map<string, Buffer>();
  for (const entry of entries) {
    const content = await zip.openReadStreamPromise(entry).then(buffer).catch(damaged);
    if (crc32(content) !== entry.crc32) damaged("wrong checksum");
    files.set(`/${entry.fileName.toLowerCase()}`, content);
  }
  return files;
}

function partAt(files: Map<string, Buffer>, path: string): OfficePart {
  const parse = (name: string, consume?: Consumer) =>
    findAll(parseMarkup(files.get(name)?.toString() ?? "", "xml", consume), () => true)[0];
  const folder = posix.dirname(path);
  let links: Element[] | undefined;
  return {
    parse: (consume) => parse(path, consume),
    linked(idOrKind) {
      links ??= findAll(parse(posix.join(folder, "_rels", `${posix.basename(path)}.rels`)), "Relationship");
      const link = links.find(
        ({ attributes }) => attributes.Id === idOrKind || attributes.Type?.endsWith(`/${idOrKind}`),
      );
      if (!link?.attributes.Target) return undefined;
      const target = posix.resolve(folder, link.attributes.Target.replaceAll("\\", "/").toLowerCase());
      return files.has(target) ? partAt(files, target) : undefined;
    },
  };
}

const FOLDERS = { word: "docx", ppt: "pptx", xl: "xlsx" } as const;

/** Opens a file by what it holds, whatever its name. An error's message is a reason, such as "it needs a password". */
export async function openOffice(bytes: Buffer): Promise<OfficeFile> {
  if (containerOf(bytes) === "compound") {
    if (bytes.includes("EncryptedPackage", 0, "utf16le")) throw new Error("it needs a password");
    throw new Error("it is in the old binary Office format; save it as DOCX, PPTX or XLSX");
  }
  const files = await unzipXml(bytes);
  const root = partAt(files, "/");
  const main = root.linked("officeDocument");
  const paths = [...files.keys()];
  const format = Object.entries(FOLDERS).find(([folder]) => paths.some((path) => path.startsWith(`/${folder}/`)))?.[1];
  if (!main || !format) throw new Error("it is a ZIP archive that holds no DOCX, PPTX or XLSX document");
  const title = findAll(root.linked("core-properties")?.parse(), "title")[0]?.children.join("");
  return { format, main, title };
}
