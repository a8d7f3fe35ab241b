import { openCheckpoint } from "../local/checkpoint.js";
import type { BertScore, BertScoreOptions } from "./bertscore.js";
import { modelFor } from "./bertscore-models.js";

/**
 * A BERTScore whose names are checked now, and whose weights load at the first pair, while a run waits for its other
 * answers. A run that gets no answer never loads them.
 */
export async function deferBertScore(options: BertScoreOptions): Promise<BertScore> {
  const { name, layer, language } = modelFor(options);
  await openCheckpoint(name, options.observer);
  let opening: Promise<BertScore> | undefined;
  return {
    model: `hf:${name}`,
    layer,
    language,
    async score(candidate, references, signal) {
      opening ??= import("./bertscore.js").then(({ openBertScore }) =>
        openBertScore({ ...options, language, inBackground: true }),
      );
      return (await opening).score(candidate, references, signal);
    },
    async close() {
      await (await opening?.catch(() => undefined))?.close();
    },
  };
}
