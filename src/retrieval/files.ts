import { join } from "node:path";
import { messageOf, usageError } from "../core/errors.js";
import { type Database, openDatabase } from "../files/database.js";
import { cachePath } from "../files/places.js";

/** Raise it when the tables change, or when the same document would get other chunks or terms. */
const INDEX_VERSION = 1;

export const indexFolder = (): string => cachePath(`index-v${INDEX_VERSION}`);

export const unusableIndexError = (cause: unknown): Error =>
  usageError(
    `Cannot use the index in ${indexFolder()}: ${messageOf(cause)}. ` +
      "Delete that folder to have it made again, or set FAIRMARK_CACHE to another place.",
    cause,
  );

/** One of the index's SQLite files, with its tables. */
export function openIndexFile(name: string, schema: string): Database {
  try {
    const database = openDatabase(join(indexFolder(), name));
    database.exec(`PRAGMA journal_size_limit = ${2 ** 22}; PRAGMA secure_delete = FAST; ${schema}`);
    return database;
  } catch (error) {
    throw unusableIndexError(error);
  }
}

/** A query that gives its rows as tuples. */
export function queryOf<Row extends unknown[]>(database: Database, sql: string): (...values: unknown[]) => Row[] {
  const statement = database.prepare(sql).raw();
  return (...values) => statement.all(values) as Row[];
}

/** Stands for a list, which is bound as JSON: SQLite limits the number of parameters. */
export const LIST = "(SELECT value FROM json_each(?))";
