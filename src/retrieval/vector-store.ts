import { LIST, openIndexFile, queryOf } from "./files.js";

/** A text's unit vectors, one for each of its windows, end to end. */
export interface TextVectors {
  width: number;
  values: Float32Array;
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS vectors (
    text_hash TEXT, embedder TEXT, width INTEGER, data BLOB, PRIMARY KEY (text_hash, embedder)
  )`;

/** Vectors by embedder and by the text itself, so that a change in one place of a file costs one chunk's embedding. */
export class VectorStore {
  readonly #database = openIndexFile("vectors.db", SCHEMA);
  readonly #absent = queryOf<[string]>(
    this.#database,
    "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE text_hash = value AND embedder = ?)",
  );
  readonly #read = queryOf<[string, number, Uint8Array]>(
    this.#database,
    `SELECT text_hash, width, data FROM vectors WHERE text_hash IN ${LIST} AND embedder = ?`,
  );

  missing(embedder: string, textHashes: readonly string[]): string[] {
    return this.#absent(JSON.stringify(textHashes), embedder).flat();
  }

  read(embedder: string, textHashes: readonly string[]): Map<string, TextVectors> {
    const rows = this.#read(JSON.stringify(textHashes), embedder);
    return new Map(
      rows.map(([textHash, width, { buffer, byteOffset, byteLength }]) => [
        textHash,
        { width, values: new Float32Array(buffer, byteOffset, byteLength / Float32Array.BYTES_PER_ELEMENT) },
      ]),
    );
  }

  add(embedder: string, rows: readonly [textHash: string, TextVectors][]): void {
    const insert = this.#database.prepare("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?, ?)");
    const insertAll = this.#database.transaction(() => {
      for (const [textHash, { width, values }] of rows) {
        insert.run([textHash, embedder, width, Buffer.from(values.buffer, values.byteOffset, values.byteLength)]);
      }
    });
    insertAll.immediate();
  }

  delete(textHashes: readonly string[]): void {
    this.#database.prepare(`DELETE FROM vectors WHERE text_hash IN ${LIST}`).run([JSON.stringify(textHashes)]);
  }

  close(): void {
    this.#database.close();
  }
}
