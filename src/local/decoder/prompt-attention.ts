// A piece of a prompt has many queries for each key, so it pays to copy its past into one matrix for each key head.
import { type Graph, MASKED } from "../graph.js";
import type { Architecture } from "./architecture.js";
import { type Branch, type Extension, indices, type RowOf, scoresOf } from "./attention-parts.js";

/** The softmax sums whole vectors of this many numbers in another way than a rest. */
const VECTOR_LENGTH = 32;

export function writePromptAttention(graph: Graph, architecture: Architecture): Branch {
  const { keyHeads } = architecture;
  const { gather } = graph;
  const readers = graph.input("piece.readers", "int32", [keyHeads, "pieceQueries"]);
  const past = graph.input("piece.past", "int32", [keyHeads, "pieceColumns"]);
  const mask = graph.input("piece.mask", "float32", ["pieceQueries", "pieceColumns"]);
  return (layer, queries, keys, values) => {
    const scores = scoresOf(graph, architecture, layer, gather(queries, readers), gather(keys, past));
    return graph.node("MatMul", [graph.node("Softmax", [graph.node("Add", [scores, mask])]), gather(values, past)]);
  };
}

/** The branch gives `rows` results, and `order` lists those of each token and head. */
export function promptAttentionInputs(
  { heads, keyHeads, headSize }: Architecture,
  { pageTable, length }: Extension,
  rowOf: RowOf,
) {
  const group = heads / keyHeads;
  const end = pageTable.tokens + length;
  const isIdle = pageTable.pool !== "prompt";
  const columns = isIdle ? 1 : Math.ceil(end / VECTOR_LENGTH) * VECTOR_LENGTH;
  // With fewer rows than columns, a product is split among threads by columns, which changes the order of its sums.
  const queries = isIdle ? group : Math.max(length * group, headSize);

  const [readers, past] = [indices(keyHeads, queries), indices(keyHeads, columns)];
  const order = new Int32Array(length * heads);
  for (let head = 0; head < keyHeads; head++) {
    for (let position = 0; position < end; position++) {
      past.data[head * columns + position] = rowOf(pageTable, 0, position, head);
    }
    for (let query = 0; query < length * group; query++) {
      const row = Math.floor(query / group) * heads + head * group + (query % group);
      readers.data[head * queries + query] = row;
      order[row] = head * queries + query;
    }
  }
  const mask = { data: new Float32Array(queries * columns), shape: [queries, columns] };
  for (let query = 0; query < length * group; query++) {
    mask.data.fill(MASKED, query * columns + pageTable.tokens + Math.floor(query / group) + 1, (query + 1) * columns);
  }
  return {
    inputs: { "piece.readers": readers, "piece.past": past, "piece.mask": mask },
    order,
    rows: keyHeads * queries,
  };
}
