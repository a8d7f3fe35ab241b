import { extname } from "node:path";

/** Raise it when any reader's text changes, so that indexes are built again. */
export const READER_VERSION = 1;

export const MAX_SOURCE_BYTES = 200 * 2 ** 20;

const EXTENSIONS = {
  pdf: ["pdf"],
  docx: ["docx", "docm", "dotx"],
  pptx: ["pptx", "pptm", "ppsx"],
  xlsx: ["xlsx", "xlsm"],
  csv: ["csv", "tsv"],
  html: ["html", "htm", "xhtml"],
  markdown: ["md", "markdown", "mdx"],
  text: ["txt", "text", "rst"],
};

export type Format = keyof typeof EXTENSIONS;

export const FORMAT_NAMES = "PDF, DOCX, PPTX, XLSX, CSV, HTML, Markdown and text";

export function formatOfName(name: string): Format | undefined {
  const extension = extname(name).slice(1).toLowerCase();
  return (Object.keys(EXTENSIONS) as Format[]).find((format) => EXTENSIONS[format].includes(extension));
}
