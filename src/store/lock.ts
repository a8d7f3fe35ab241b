import { rmSync } from "node:fs";
import Libsql from "libsql";

/** Takes a lock that the system frees when the process dies, however it dies. Nothing is returned if another holds it. */
export function tryLock(path: string): (() => void) | undefined {
  const holder = new Libsql(path);
  try {
    holder.exec("PRAGMA busy_timeout = 0; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (error) {
    holder.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
  return () => {
    holder.exec("COMMIT");
    holder.close();
    rmSync(path, { force: true });
  };
}
