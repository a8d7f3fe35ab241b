import { isUtf8 } from "node:buffer";
import { usageError } from "../core/errors.js";

// What editors and spreadsheets save today. With mainframe and DOS code pages in play, short files are misread.
const includeEncodings = [
  ...["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
  ...["big5hkscs", "gb18030", "cp932", "cp949", "cp874"],
  ...["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"],
];

/** The detector takes 40 ms for each megabyte that it looks at. */
const EXAMINED_BYTES = 2 ** 20;
/** Small enough to be collected young. */
const BLOCK_BYTES = 2 ** 15;

export const countLineBreaks = (text: string): number => text.match(/\r\n?|\n/g)?.length ?? 0;

/** Prose without what depends on the system that saved it: line ends, and accents stored apart from their letters. */
export const plainText = (text: string): string => text.replace(/\r\n?/g, "\n").normalize();

/** UTF-16 without a byte order mark can pass for UTF-8, but for its zero bytes. */
const isPlainUtf8 = (bytes: Buffer) => isUtf8(bytes) && !bytes.includes(0);

/** The detector weighs only a file's start, where lines of plain ASCII would drown those that tell the encoding. */
function tellingLines(bytes: Buffer): Buffer {
  if (bytes.includes(0)) return bytes;
  const lines = bytes.toString("latin1").split(/[\r\n]/);
  return Buffer.from(lines.filter((line, at) => at === 0 || /[\x80-\xff]|charset/i.test(line)).join("\n"), "latin1");
}

/** The one place where a user's bytes become text. Bytes that fit no one encoding are an error. */
export async function decodeText(bytes: Buffer, name: string): Promise<string> {
  if (isPlainUtf8(bytes)) return new TextDecoder().decode(bytes);
  const [{ chardet }, { default: iconv }] = await Promise.all([import("jschardet"), import("iconv-lite")]);
  const detection = { includeEncodings, maxBytes: EXAMINED_BYTES, compatNames: false };
  const encoding = chardet.detect(tellingLines(bytes), detection).encoding ?? "utf-8";
  const text = iconv.decode(bytes, /^(ascii|utf-8)/.test(encoding) ? "utf-8" : encoding);
  const isWide = /^utf-(16|32)/.test(encoding);
  // A zero after each letter is UTF-16 that PowerShell's >> added to a file in another encoding.
  const damage = text.search(isWide || isUtf8(bytes) ? /(?:[^\0]\0){4}/ : /\ufffd|(?:[^\0]\0){4}/);
  if (damage >= 0) {
    const line = countLineBreaks(text.slice(0, damage)) + 1;
    throw usageError(`${name}, line ${line}: this is not text in one encoding. Save it again as UTF-8.`);
  }
  // Windows-1258 stores tone marks apart from their letters.
  return encoding === "cp1258" ? text.normalize() : text;
}

/** The same text in blocks of whole lines, so that a large file need not be held both as bytes and as text. */
export async function* decodeBlocks(bytes: Buffer, name: string): AsyncGenerator<string> {
  if (!isPlainUtf8(bytes)) return yield decodeText(bytes, name);
  const decoder = new TextDecoder();
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf("\n", start + BLOCK_BYTES) + 1 || bytes.length;
    yield decoder.decode(bytes.subarray(start, end));
  }
}
