import { rmSync, statSync } from "node:fs";
import Libsql from "libsql";
import { sqliteCode } from "../files/database.js";

const identityOf = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

/** Takes a lock that the system frees when the process dies, however it dies. Nothing is returned if another holds it. */
export function tryLock(path: string): (() => void) | undefined {
  const before = identityOf(path);
  const holder = new Libsql(path);
  try {
    holder.exec("PRAGMA busy_timeout = 0; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (error) {
    holder.close();
    if (sqliteCode(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
  // The last holder may have removed the file between its opening and its locking here.
  if (before === undefined || identityOf(path) !== before) {
    holder.close();
    return tryLock(path);
  }
  return () => {
    // Windows removes no open file. Elsewhere, a file that is let go first could be removed under its next holder.
    if (process.platform === "win32") holder.close();
    rmSync(path, { force: true });
    holder.close();
  };
}
