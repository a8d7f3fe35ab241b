import iconv from "iconv-lite";
import { chardet } from "jschardet";

// What editors and spreadsheets save today. With mainframe and DOS code pages in play, short files are misread.
const includeEncodings = [
  ...["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
  ...["big5hkscs", "gb18030", "cp932", "cp949", "cp874"],
  ...["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"],
];

/** The one place where a user's bytes become text. */
export function decodeText(bytes: Uint8Array): string {
  const { encoding } = chardet.detect(bytes, { includeEncodings, maxBytes: bytes.length + 1, compatNames: false });
  return iconv.decode(bytes, encoding?.replace("-sig", "") ?? "utf-8");
}
