import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { chardet } from "jschardet";
import { usageError } from "../core/errors.js";

// What editors and spreadsheets save today. With mainframe and DOS code pages in play, short files are misread.
const includeEncodings = [
  ...["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
  ...["big5hkscs", "gb18030", "cp932", "cp949", "cp874"],
  ...["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"],
];

/** The detector takes 40 ms for each megabyte that it looks at. */
const EXAMINED_BYTES = 2 ** 20;

/** The one place where a user's bytes become text. */
export function decodeText(bytes: Uint8Array, name = "The file"): string {
  const { encoding } = chardet.detect(bytes, { includeEncodings, maxBytes: EXAMINED_BYTES, compatNames: false });
  const label = encoding?.replace(/^ascii$|^utf-8-sig$/, "utf-8");
  if (label === "utf-8" && bytes.length > EXAMINED_BYTES && !isUtf8(bytes)) {
    throw usageError(`${name} begins as UTF-8 and goes on in another encoding. Save it again as UTF-8.`);
  }
  return iconv.decode(bytes, label ?? "utf-8");
}
