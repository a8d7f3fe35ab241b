import { hash } from "node:crypto";

export const sha256 = (data: string | Uint8Array): string => hash("sha256", data);

/** A digest of plain data. The order of an object's keys counts. */
export const digestOf = (...parts: unknown[]): string => sha256(JSON.stringify(parts));

/** A seed that depends on every part. It has 31 bits, the most that every provider accepts. */
export const deriveSeed = (...parts: (string | number)[]): number =>
  Number.parseInt(digestOf(...parts).slice(0, 8), 16) >>> 1;
