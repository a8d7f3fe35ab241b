import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { tidyAfterKill } from "./janitor.js";

/** Gives `work` an unused path that begins with `prefix`. Nothing is there afterwards, however this process ends. */
export async function withTemporaryPath<Result>(
  prefix: string,
  work: (path: string) => Promise<Result>,
): Promise<Result> {
  const path = prefix + randomBytes(8).toString("hex");
  const release = tidyAfterKill({ path });
  try {
    return await work(path);
  } finally {
    await rm(path, { recursive: true, force: true }).finally(release);
  }
}
