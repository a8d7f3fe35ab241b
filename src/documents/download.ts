import { messageOf } from "../core/errors.js";
import { type Format, formatOfMediaType, formatOfName, MAX_SOURCE_BYTES, tooLarge } from "./formats.js";

export interface DownloadLimits {
  seconds: number;
  bytes: number;
}

/** A server's word counts before the address's: a link to "guide.md" often leads to a page that shows the file. */
function formatOf({ headers, url }: Response): Format | undefined {
  const mediaType = headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "";
  const fileName = /filename\*?="?([^";]+)/i.exec(headers.get("content-disposition") ?? "")?.[1];
  const named = formatOfName(fileName ?? "") ?? formatOfName(new URL(url).pathname);
  if (/^(image|audio|video)\//.test(mediaType)) throw new Error(`its format, ${mediaType}, is not supported`);
  return formatOfMediaType(mediaType) ?? named;
}

/** Follows redirects. The limits cover the whole transfer, and the size is counted after decompression. */
export async function download(
  address: string,
  limits: DownloadLimits = { seconds: 60, bytes: MAX_SOURCE_BYTES },
): Promise<{ bytes: Buffer; format?: Format }> {
  const timeout = AbortSignal.timeout(limits.seconds * 1000);
  const finished = new AbortController();
  timeout.addEventListener("abort", () => finished.abort());
  try {
    const response = await fetch(address, { signal: finished.signal, headers: { "user-agent": "fairmark" } });
    if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
    if (Number(response.headers.get("content-length")) > limits.bytes) throw tooLarge(limits.bytes);
    const format = formatOf(response);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > limits.bytes) throw tooLarge(limits.bytes);
      chunks.push(chunk);
    }
    return { bytes: Buffer.concat(chunks), format };
  } catch (error) {
    if (timeout.aborted) throw new Error(`it did not arrive within ${limits.seconds} seconds`);
    if (!(error instanceof TypeError)) throw error;
    const cause = error.cause as NodeJS.ErrnoException | undefined;
    throw new Error(`it could not be fetched (${cause?.message || cause?.code || messageOf(error)})`);
  } finally {
    finished.abort();
  }
}
