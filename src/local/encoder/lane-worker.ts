// One lane of lanes.ts. It answers its start and each message with a result or the text of an error.

import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../core/errors.js";
import { type Input, startSession } from "../engine.js";

const { model, weightsFolder, threads, busy } = workerData;

function answer(reply: { result?: unknown; error?: string }): void {
  Atomics.store(busy, 0, 0);
  Atomics.notify(busy, 0);
  parentPort?.postMessage(reply);
}

const session = await startSession(model, weightsFolder, { threads });
parentPort?.on("message", (message: Record<string, Input> | "close") => {
  (message === "close" ? session.close() : session.run(message)).then(
    (result) => answer({ result }),
    (error) => answer({ error: messageOf(error) }),
  );
});
answer({});
