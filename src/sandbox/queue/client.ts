import { Redis, type RedisOptions } from "ioredis";
import { PREFIX } from "./keys.js";

type Settings = Omit<RedisOptions, "replyMapping">;

/**
 * A connection that can be ended together with its duplicates. BullMQ makes those, and if it is closed while Redis is
 * away it opens them again, which would keep the process alive.
 */
export class Client extends Redis {
  // Not #private: BullMQ calls these methods through a proxy, and ioredis calls `connect` from its constructor.
  private duplicates = new Set<Client>();
  private ended = false;

  constructor(options: Settings) {
    super(options);
    // An override would have to repeat the types of every reply mapping.
    Object.assign(this, { duplicate: this.branch });
  }

  branch(changes?: Settings): Client {
    const copy = new Client({ ...this.options, ...changes });
    for (const earlier of this.duplicates) if (earlier.ended) this.duplicates.delete(earlier);
    // Whoever sends a command meets its error.
    copy.on("error", () => {});
    this.duplicates.add(copy);
    return copy;
  }

  override connect(): Promise<void> {
    return this.ended ? Promise.reject(new Error("Connection is closed.")) : super.connect();
  }

  endAll(): void {
    this.ended = true;
    this.disconnect();
    for (const copy of this.duplicates) copy.endAll();
  }
}

/** What BullMQ's classes take. Its own check of the server would print. */
export const bullOptions = (connection: Client) => ({ connection, prefix: PREFIX, skipVersionCheck: true });
