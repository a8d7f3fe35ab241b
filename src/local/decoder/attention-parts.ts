// What attention's two branches have in common.
import type { Graph, Value } from "../graph.js";
import { elementsOf } from "../stored-tensor.js";
import type { Architecture } from "./architecture.js";
import type { PageTable } from "./pages.js";

/** `length` tokens that a step adds to a page table. */
export interface Extension {
  /** What a reply follows. */
  prompt?: PageTable;
  pageTable: PageTable;
  length: number;
}

/** Takes a row for each token and head, and gives the result of each query. */
export type Branch = (layer: number, queries: Value, keys: Value, values: Value) => Value;

/** Where a branch finds a key and its value. The page table's new tokens are the step's from `firstToken` on. */
export type RowOf = (pageTable: PageTable, firstToken: number, position: number, head: number) => number;

export const indices = (...shape: number[]) => ({ data: new Int32Array(elementsOf(shape)), shape });

export const indexList = (values: number[]) => ({ data: Int32Array.from(values), shape: [values.length] });

export const scoresOf = (graph: Graph, architecture: Architecture, layer: number, queries: Value, keys: Value): Value =>
  graph.node("com.microsoft.FusedMatMul", [queries, keys], {
    transB: 1,
    alpha: { float: architecture.attentionScale(layer) },
  });
