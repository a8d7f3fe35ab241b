import { batchesOf, itemAt, sum } from "../../core/collections.js";
import type { Input } from "../engine.js";
import { MASKED } from "../graph.js";
import type { Architecture } from "./architecture.js";
import type { Sequence } from "./windows.js";

/** Enough rows to keep matrix products at full speed, and few enough to stay in the processor's cache. */
const BATCH_TOKENS = 1024;
/** A lane has fewer cores to fill, and small batches let the lanes end together. */
const LANE_BATCH_TOKENS = 256;
/** Padding costs only in attention. */
const PADDED_TOKENS = 2048;

/** Each lane gets as many batches as the others, so that none waits while another works off the rest. */
function laneBatchTokens(sequences: readonly Sequence[], lanes: number): number {
  const share = sum(sequences.map(({ ids }) => ids.length)) / lanes;
  return share / Math.ceil(share / LANE_BATCH_TOKENS);
}

/** The sequences' indices, in batches of about one length. */
export function planBatches(sequences: readonly Sequence[], lanes: number): number[][] {
  const enough = lanes > 1 ? laneBatchTokens(sequences, lanes) : BATCH_TOKENS;
  const lengthAt = (index: number) => itemAt(sequences, index).ids.length;
  const longestFirst = [...sequences.keys()].sort((a, b) => lengthAt(b) - lengthAt(a));
  const paddedWithNext = (batch: readonly number[]) => (batch.length + 1) * lengthAt(itemAt(batch, 0));
  return batchesOf(
    longestFirst,
    lengthAt,
    (_, tokens, batch) => tokens < enough && paddedWithNext(batch) <= PADDED_TOKENS,
  );
}

/** MPNet's 32 buckets, half for each direction: one for each distance under 8, then wider and wider up to 128. */
function bucketOf(offset: number): number {
  const distance = Math.abs(offset);
  const bucket = distance < 8 ? distance : Math.min(15, 8 + Math.floor(Math.log2((distance / 8) ** 2)));
  return offset > 0 ? 16 + bucket : bucket;
}

function distancesOf(length: number): Input {
  const data = new Int32Array(length * length);
  const buckets = Int32Array.from({ length: 2 * length }, (_, index) => bucketOf(index - length));
  for (let query = 0; query < length; query++)
    data.set(buckets.subarray(length - query, 2 * length - query), query * length);
  return { data, shape: [length, length] };
}

/** The inputs of the graph in `network.ts`. */
export function inputsOf(sequences: readonly Sequence[], architecture: Architecture): Record<string, Input> {
  const { heads, paddingId, positionsAfterPadding, firstPosition } = architecture;
  const ids = Int32Array.from(sequences.flatMap((sequence) => sequence.ids));
  const longest = Math.max(...sequences.map((sequence) => sequence.ids.length));
  const types = new Int32Array(ids.length);
  const positions = new Int32Array(ids.length);
  const starts = new Int32Array(sequences.length);
  // Padding points at the first row, and the mask hides it.
  const toHeads = new Int32Array(sequences.length * heads * longest);
  const fromHeads = new Int32Array(ids.length * heads);
  const mask = new Float32Array(sequences.length * longest).fill(MASKED);

  let row = 0;
  for (const [number, sequence] of sequences.entries()) {
    starts[number] = row;
    types.set(sequence.typeIds ?? [], row);
    mask.fill(0, number * longest, number * longest + sequence.ids.length);
    let position = firstPosition;
    for (const [place, id] of sequence.ids.entries()) {
      positions[row] = positionsAfterPadding && id === paddingId ? paddingId : position++;
      for (let head = 0; head < heads; head++) {
        const padded = (number * heads + head) * longest + place;
        toHeads[padded] = row * heads + head;
        fromHeads[row * heads + head] = padded;
      }
      row++;
    }
  }
  const list = (data: Int32Array): Input => ({ data, shape: [data.length] });
  return {
    ids: list(ids),
    types: list(types),
    positions: list(positions),
    starts: list(starts),
    toHeads: { data: toHeads, shape: [sequences.length, heads, longest] },
    fromHeads: { data: fromHeads, shape: [ids.length, heads] },
    mask: { data: mask, shape: [sequences.length, 1, 1, longest] },
    ...(architecture.distanceBias && { distances: distancesOf(longest) }),
  };
}
