import { readFileSync, writeFileSync } from "node:fs";

/** `place` is from 0 to 1. */
export type Damage = (bytes: Buffer, place: number) => Buffer;

const offsetIn = (bytes: Buffer, place: number) => Math.floor(bytes.length * place);

export const DAMAGES = {
  truncated: (bytes, place) => bytes.subarray(0, offsetIn(bytes, place)),
  zeroed: (bytes, place) => bytes.fill(0, offsetIn(bytes, place)),
  "changed in one byte"(bytes, place) {
    const offset = offsetIn(bytes, place);
    return bytes.fill((bytes[offset] ?? 0) ^ 0x41, offset, Math.min(offset + 1, bytes.length));
  },
} satisfies Record<string, Damage>;

export const damageFile = (path: string, damage: Damage, place = 0.5): void =>
  writeFileSync(path, damage(readFileSync(path), place));
