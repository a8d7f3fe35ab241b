import { sum } from "../core/collections.js";
import { usageError } from "../core/errors.js";
import { openCheckpoint } from "../local/checkpoint.js";
import { openEncoder } from "../local/encoder/encoder.js";
import { openMatcher } from "../local/encoder/matcher.js";
import type { EngineSettings } from "../local/engine.js";
import { bestOf, idfWeighing, matchTexts, type Weighing } from "./bertscore-match.js";
import { type Baseline, type ModelOptions, modelFor } from "./bertscore-models.js";
import { gatherPairs, type Pair } from "./bertscore-queue.js";
import { openTokenVectors } from "./bertscore-vectors.js";
import { noOverlap, type Overlap } from "./overlap.js";

export interface BertScoreOptions extends ModelOptions, EngineSettings {
  idf?: boolean;
}

export interface BertScoreResult extends Overlap {
  /** With `rescale`: 0 is the score of unrelated sentences, and 1 is still 1. */
  rescaled?: Overlap;
}

export interface BertScore {
  /** With `hf:`. */
  model: string;
  layer: number;
  language: string;
  /** Calls that are in flight together are batched. */
  score(candidate: string, references: readonly string[], signal?: AbortSignal): Promise<BertScoreResult>;
  close(): Promise<void>;
}

function rescale({ precision, recall, f1 }: Overlap, baseline: Baseline): Overlap {
  const stretch = (value: number, floor: number) => (value - floor) / (1 - floor);
  return {
    precision: stretch(precision, baseline[0]),
    recall: stretch(recall, baseline[1]),
    f1: stretch(f1, baseline[2]),
  };
}

/** `matches` has one for each reference, and none where a text is blank. */
function resultOf(matches: readonly Overlap[], baseline: Baseline | undefined): BertScoreResult {
  const isBlank = matches.length === 0;
  const best = isBlank ? noOverlap() : bestOf(matches);
  if (!baseline) return best;
  // Rescaling a blank answer's 0 would give about -5, and a few of those would swamp a mean.
  return { ...best, rescaled: isBlank ? noOverlap() : rescale(best, baseline) };
}

/** Loads the model, so that a bad name, layer or device shows before any answer is paid for. */
export async function openBertScore(options: BertScoreOptions): Promise<BertScore> {
  const { name, layer, language, baseline } = modelFor(options);
  if (options.idf && new Set(options.references).size < 2) {
    throw usageError("BERTScore's idf weights need at least two different references. Score without idf.");
  }
  const settings = { device: options.device, observer: options.observer, inBackground: options.inBackground };
  const encoder = await openEncoder(await openCheckpoint(name, settings.observer), settings, { layers: layer });
  const vectors = await openTokenVectors(encoder, settings);
  // About two tokens for each four bytes of a reference: its own, and the answer's.
  await encoder.start(sum(options.references.map((text) => Buffer.byteLength(text))) / 2);
  const matcher = await openMatcher(encoder);

  // Special tokens count for nothing, but a word may match them.
  const evenly: Weighing = (id) => (vectors.frameIds.includes(id) ? 0 : 1);
  // A text whose every token is in every reference has no idf weight at all, and is weighed evenly instead.
  const weighings = options.idf ? [idfWeighing(options.references, vectors.idsOf), evenly] : [evenly];

  async function scoreGroup(pairs: readonly Pair[]): Promise<BertScoreResult[]> {
    const texts = await vectors.vectorsOf(
      pairs.map(({ candidate }) => candidate),
      pairs.flatMap(({ references }) => references),
      pairs[0]?.signal,
    );
    const results: BertScoreResult[] = [];
    for (const pair of pairs) {
      const [candidate = [], ...references] = [pair.candidate, ...pair.references].map((text) => texts.get(text) ?? []);
      const matches: Overlap[] = [];
      for (const reference of references) {
        if (candidate.length === 0 || reference.length === 0) continue;
        matches.push(await matchTexts(candidate, reference, matcher, weighings));
      }
      results.push(resultOf(matches, baseline));
    }
    return results;
  }
  const queue = gatherPairs(scoreGroup);

  return {
    model: `hf:${name}`,
    layer,
    language,
    async score(candidate, references, signal) {
      if (references.length === 0) throw usageError("BERTScore needs a reference for each candidate.");
      return queue.score({ candidate, references, signal });
    },
    async close() {
      await queue.close();
      vectors.close();
      await Promise.all([encoder.close(), matcher.close()]);
    },
  };
}
