import type { Database } from "../files/database.js";

type Table = "cases" | "trials" | "verdicts" | "calls";

// A call into the driver costs more than the row it carries, so rows cross in pages.
const PAGE_ROWS = 500;

export function writeRows(
  database: Database,
  table: Table,
  rows: readonly (readonly [position: number, data: unknown])[],
): void {
  const insert = database.prepare(
    `INSERT OR REPLACE INTO ${table} SELECT CAST(key AS INTEGER), value FROM json_each(?)`,
  );
  for (let start = 0; start < rows.length; start += PAGE_ROWS) {
    const members = rows
      .slice(start, start + PAGE_ROWS)
      .map(([position, data]) => `"${position}":${JSON.stringify(data)}`);
    insert.run([`{${members.join(",")}}`]);
  }
}

/** In order of position. */
export function* readRows<Data>(database: Database, table: Table): Generator<[position: number, data: Data]> {
  const select = database
    .prepare(
      `SELECT group_concat('[' || position || ',' || data || ']')
       FROM (SELECT position, data FROM ${table} WHERE position > ? ORDER BY position LIMIT ${PAGE_ROWS})`,
    )
    .raw();
  for (let last = -1; ; ) {
    const [page] = select.get([last]) as [string | null];
    if (page === null) return;
    for (const row of JSON.parse(`[${page}]`) as [number, Data][]) {
      last = row[0];
      yield row;
    }
  }
}
