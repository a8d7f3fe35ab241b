import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Libsql from "libsql";

export type Database = Libsql.Database;

/** Opens or creates a SQLite file that several commands may use at once. A commit survives `kill -9`. */
export function openDatabase(path: string): Database {
  if (path !== ":memory:") mkdirSync(dirname(path), { recursive: true });
  const database = new Libsql(path);
  try {
    database.exec("PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
  } catch (error) {
    database.close();
    throw error;
  }
  return database;
}
