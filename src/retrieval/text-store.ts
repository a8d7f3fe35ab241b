import type { DocumentChunk } from "../documents/chunks.js";
import type { Document } from "../documents/document.js";
import { LIST, openIndexFile, queryOf } from "./files.js";

/** What an open index holds in memory of each document. */
export interface Entry extends Pick<Document, "hash" | "title" | "warnings"> {
  /** The slot of its first chunk in its segment. */
  firstSlot: number;
  /** Of each chunk, in words. */
  lengths: number[];
  /** Of each chunk's text. Vectors are kept under these. */
  textHashes: string[];
}

export interface Prepared {
  /** From the content and all else that decides the chunks, never from the name. */
  key: string;
  entry: Entry;
  document: Document;
  chunks: DocumentChunk[];
}

// Documents that were indexed together share a segment: one inverted index that is never changed. A corpus is a list
// of sources at one chunk size, and uses only its own members' slots in each segment.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS segments (id INTEGER PRIMARY KEY AUTOINCREMENT);
  CREATE TABLE IF NOT EXISTS postings (segment, term, block, steps, PRIMARY KEY (segment, term, block)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, segment INTEGER, entry TEXT);
  CREATE TABLE IF NOT EXISTS documents (key TEXT PRIMARY KEY, document TEXT);
  CREATE TABLE IF NOT EXISTS chunks (key TEXT, number INTEGER, text_hash TEXT, chunk TEXT, PRIMARY KEY (key, number));
  CREATE INDEX IF NOT EXISTS chunks_by_text ON chunks (text_hash);
  CREATE TABLE IF NOT EXISTS members (corpus TEXT, key TEXT, PRIMARY KEY (corpus, key)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS members_by_key ON members (key);
  CREATE TABLE IF NOT EXISTS failures (key TEXT PRIMARY KEY, reason TEXT, retry_at INTEGER);`;

/** A file that could not be read is tried again after this, in case the cause was the machine's. */
const RETRY_AFTER_MS = 10 * 60_000;

/** The documents, chunks and postings of every corpus, by content. */
export class TextStore {
  readonly #database = openIndexFile("text.db", SCHEMA);
  readonly #entry = queryOf(this.#database, "SELECT 1 FROM entries WHERE key = ?");
  readonly #chunk = queryOf<[string]>(this.#database, "SELECT chunk FROM chunks WHERE key = ? AND number = ?");
  readonly #postings = queryOf<[number, string]>(
    this.#database,
    `SELECT segment, steps FROM postings WHERE segment IN ${LIST} AND term = ?`,
  );

  has(key: string): boolean {
    return this.#entry(key).length > 0;
  }

  failure(key: string): string | undefined {
    return this.#column("SELECT reason FROM failures WHERE key = ? AND retry_at > ?", key, Date.now())[0];
  }

  addFailure(key: string, reason: string): void {
    this.#run("DELETE FROM failures WHERE retry_at <= ?", Date.now());
    this.#run("INSERT OR REPLACE INTO failures VALUES (?, ?, ?)", key, reason, Date.now() + RETRY_AFTER_MS);
  }

  /** All or nothing. A document that another command has stored meanwhile stays as it is. */
  addSegment(corpus: string, documents: readonly Prepared[], postingBlocks: readonly string[]): void {
    this.#write(() => {
      const fresh = documents.filter(({ key }) => !this.has(key));
      if (fresh.length === 0) return;
      const segment = this.#run("INSERT INTO segments DEFAULT VALUES").lastInsertRowid;
      for (const [block, postings] of postingBlocks.entries()) {
        this.#run("INSERT INTO postings SELECT ?, key, ?, value FROM json_each(?)", segment, block, postings);
      }
      const addEntry = this.#database.prepare("INSERT INTO entries VALUES (?, ?, ?)");
      const addDocument = this.#database.prepare("INSERT INTO documents VALUES (?, ?)");
      const addChunk = this.#database.prepare("INSERT INTO chunks VALUES (?, ?, ?, ?)");
      for (const { key, entry, document, chunks } of fresh) {
        addEntry.run([key, segment, JSON.stringify(entry)]);
        addDocument.run([key, JSON.stringify(document)]);
        for (const [number, chunk] of chunks.entries()) {
          addChunk.run([key, number, entry.textHashes[number], JSON.stringify(chunk)]);
        }
      }
      this.#addMembers(
        corpus,
        fresh.map(({ key }) => key),
      );
    });
  }

  /** Deletes the documents that leave the corpus and are in no other. Gives the text hashes that no chunk has any more. */
  setMembers(corpus: string, keys: readonly string[]): string[] {
    const wanted = new Set(keys);
    const earlier = this.#column("SELECT key FROM members WHERE corpus = ?", corpus);
    const left = JSON.stringify(earlier.filter((key) => !wanted.has(key)));
    if (left === "[]" && earlier.length === wanted.size) return [];
    return this.#write(() => {
      this.#addMembers(corpus, keys);
      this.#run(`DELETE FROM members WHERE corpus = ? AND key IN ${LIST}`, corpus, left);
      return this.#delete(JSON.stringify(this.#unreferenced(left, "members", "key")));
    });
  }

  /**
   * From here on the store is read as it is now, whatever other commands change. Gives nothing, and stays
   * writable, if one of them has deleted a document already.
   */
  freeze(keys: readonly string[]): Map<string, Entry & { segment: number }> | undefined {
    this.#database.exec("BEGIN");
    const sql = `SELECT key, segment, entry FROM entries WHERE key IN ${LIST}`;
    const rows = queryOf<[string, number, string]>(this.#database, sql)(JSON.stringify(keys));
    if (rows.length === keys.length) {
      return new Map(rows.map(([key, segment, entry]) => [key, { ...JSON.parse(entry), segment }]));
    }
    this.#database.exec("ROLLBACK");
    return undefined;
  }

  document(key: string): Document {
    return JSON.parse(String(this.#column("SELECT document FROM documents WHERE key = ?", key)[0]));
  }

  chunk(key: string, number: number): DocumentChunk {
    return JSON.parse(String(this.#chunk(key, number)[0]?.[0]));
  }

  postings(segments: readonly number[], term: string): [segment: number, steps: string][] {
    return this.#postings(JSON.stringify(segments), term);
  }

  close(): void {
    if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
    this.#database.close();
  }

  #addMembers(corpus: string, keys: readonly string[]): void {
    this.#run("INSERT OR IGNORE INTO members SELECT ?, value FROM json_each(?)", corpus, JSON.stringify(keys));
  }

  #delete(keys: string): string[] {
    const textHashes = this.#column(`SELECT DISTINCT text_hash FROM chunks WHERE key IN ${LIST}`, keys);
    for (const table of ["entries", "documents", "chunks"])
      this.#run(`DELETE FROM ${table} WHERE key IN ${LIST}`, keys);
    const emptied = "(SELECT id FROM segments EXCEPT SELECT segment FROM entries)";
    this.#run(`DELETE FROM postings WHERE segment IN ${emptied}`);
    this.#run(`DELETE FROM segments WHERE id IN ${emptied}`);
    return this.#unreferenced(JSON.stringify(textHashes), "chunks", "text_hash");
  }

  #unreferenced(list: string, table: "members" | "chunks", column: "key" | "text_hash"): string[] {
    const isUsed = `EXISTS (SELECT 1 FROM ${table} WHERE ${table}.${column} = listed.value)`;
    return this.#column(`SELECT value FROM json_each(?) AS listed WHERE NOT ${isUsed}`, list);
  }

  #column(sql: string, ...values: unknown[]): string[] {
    return queryOf<[string]>(this.#database, sql)(...values).flat();
  }

  #run(sql: string, ...values: unknown[]) {
    return this.#database.prepare(sql).run(values);
  }

  #write<Result>(work: () => Result): Result {
    return this.#database.transaction(work).immediate();
  }
}
