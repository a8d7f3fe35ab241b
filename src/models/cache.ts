import { rmSync } from "node:fs";
import { messageOf } from "../core/errors.js";
import { digestOf } from "../core/hash.js";
import type { Model, ModelReply, ModelRequest } from "../core/model.js";
import type { Observer } from "../core/progress.js";
import { type Database, openDatabase } from "../files/database.js";
import { cachePath } from "../files/places.js";
import { wrapModel } from "./limits.js";

function openReplies(path: string) {
  const database: Database = openDatabase(path);
  try {
    database.exec("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT, checksum TEXT)");
    const select = database.prepare("SELECT reply, checksum FROM replies WHERE key = ?");
    const insert = database.prepare("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)");
    return {
      /** A damaged entry fails its checksum, counts as missing, and is then written over. */
      read(key: string): ModelReply | undefined {
        const row = select.get(key) as { reply: string; checksum: string } | undefined;
        return row && row.checksum === digestOf(key, row.reply) ? JSON.parse(row.reply) : undefined;
      },
      write(key: string, reply: ModelReply) {
        const json = JSON.stringify(reply);
        insert.run(key, json, digestOf(key, json));
      },
      close: () => void database.close(),
    };
  } catch (error) {
    database.close();
    throw error;
  }
}

type Replies = ReturnType<typeof openReplies>;

/** A sampled reply without a seed has no key: its n samples would be one. */
function keyOf(identity: string, request: ModelRequest): string | undefined {
  const { prompt, stop, temperature, topP, maxOutputTokens, answerTokens, seed, jsonSchema } = request;
  if (seed === undefined && temperature !== 0) return undefined;
  return digestOf(identity, prompt, stop ?? [], temperature, topP, maxOutputTokens, answerTokens, seed, jsonSchema);
}

/** Keeps replies for later runs. Trouble with the cache never costs a reply. */
export function withCache(model: Model, observer?: Observer): Model {
  const { identity } = model;
  if (identity === undefined) return model;
  const path = cachePath("replies.sqlite");
  let replies: Replies | undefined;
  let state: "sound" | "renewed" | "off" = "sound";

  function use<Value>(action: (replies: Replies) => Value): Value | undefined {
    if (state === "off") return undefined;
    try {
      if (state === "renewed" && !replies) {
        for (const suffix of ["-wal", "-shm", ""]) rmSync(path + suffix, { force: true });
      }
      replies ??= openReplies(path);
      return action(replies);
    } catch (error) {
      close();
      const damaged = /malformed|not a database|corrupt|no such column|has \d+ columns/i.test(messageOf(error));
      state = damaged && state === "sound" ? "renewed" : "off";
      const outcome = state === "off" ? "Going on without it." : "Starting a new one.";
      observer?.notice?.(`The reply cache ${path} cannot be used (${messageOf(error)}). ${outcome}`);
      return use(action);
    }
  }

  function close() {
    replies?.close();
    replies = undefined;
  }

  return wrapModel(model, {
    async generate(request, signal) {
      const key = keyOf(identity, request);
      const kept = key && use(({ read }) => read(key));
      if (kept) return { ...kept, cached: true };
      const reply = await model.generate(request, signal);
      if (key) use(({ write }) => write(key, reply));
      return reply;
    },
    async close() {
      state = "off";
      close();
      await model.close?.();
    },
  });
}
