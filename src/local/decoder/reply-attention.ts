// A reply has few queries for each key, so its pages are read where they lie.
//
// Each page is multiplied by the queries that read it. That gives a block of scores for each page and query, and a
// table gathers a query's blocks into one row for the softmax. Its weights go back to the pages the same way.
// A page that the step adds tokens to is open: the graph builds it anew, from its cached rows and the new ones.
import { sum } from "../../core/collections.js";
import type { Input } from "../engine.js";
import { type Graph, MASKED, type Value } from "../graph.js";
import type { Architecture } from "./architecture.js";
import { type Branch, type Extension, indices, type RowOf, scoresOf } from "./attention-parts.js";
import { PAGE_TOKENS, type PageStore, POOLS, pagesFor } from "./pages.js";

/** A product of one row adds so many terms at once, and a rest in another order. */
const TERMS_AT_ONCE = 4;

const SOURCES = [...POOLS, "open"] as const;
type Source = (typeof SOURCES)[number];

export function writeReplyAttention(graph: Graph, architecture: Architecture): Branch {
  const { heads, keyHeads, headSize } = architecture;
  const { gather, reshape } = graph;
  /** One list of every source's blocks, after a block of zeros for padding to point at. */
  const listBlocks = (parts: Value[], size: number) => {
    const zeros = graph.floats(new Float32Array(size), [1, size]);
    return graph.node("Concat", [zeros, ...parts.map((part) => reshape(part, -1, size))], { axis: 0 });
  };

  const table = graph.input("table", "int32", ["replyTokens", heads, "blocks"]);
  const sumTable = graph.input("sumTable", "int32", ["replyTokens", keyHeads, "terms"]);
  const ones = graph.input("ones", "float32", [1, "terms"]);
  const mask = graph.input("mask", "float32", ["replyTokens", 1, "columns"]);
  const openRows = graph.input("open.rows", "int32", ["openPages", keyHeads, PAGE_TOKENS]);
  const sources = SOURCES.map((source) => {
    const shape = [`${source}Pages`, keyHeads, `${source}Readers`];
    const pages = (index: number, rows: Value) =>
      source === "open"
        ? gather(rows, openRows)
        : graph.input(`${source}.${index}`, "float32", [`${source}Pages`, keyHeads, PAGE_TOKENS, headSize]);
    const readers = graph.input(`${source}.readers`, "int32", shape);
    return { pages, readers, blocks: graph.input(`${source}.blocks`, "int32", shape) };
  });

  return (layer, queries, keys, values) => {
    const pageScores = sources.map(({ pages, readers }) =>
      scoresOf(graph, architecture, layer, gather(queries, readers), pages(2 * layer, keys)),
    );
    const scores = reshape(gather(listBlocks(pageScores, PAGE_TOKENS), table), 0, 0, -1);
    const weights = reshape(graph.node("Softmax", [graph.node("Add", [scores, mask])]), -1, PAGE_TOKENS);
    const pageSums = sources.map(({ pages, blocks }) =>
      graph.node("MatMul", [gather(weights, blocks), pages(2 * layer + 1, values)]),
    );
    const parts = gather(listBlocks(pageSums, (heads / keyHeads) * headSize), sumTable);
    // ReduceSum would choose its order of adding by the shape of the step.
    return graph.node("MatMul", [ones, parts]);
  };
}

/** The step's tokens from `firstToken` to before `endToken` read the page in `slot`, as the `block`th of their past. */
interface Read {
  slot: number;
  block: number;
  firstToken: number;
  endToken: number;
}

/** Who reads which page, what the open pages are made of, and the mask: zero where a token may look. */
function planReads(keyHeads: number, extensions: Extension[], rowOf: RowOf) {
  const blocks = Math.max(
    ...extensions.map(
      ({ prompt, pageTable, length }) => (prompt?.pages.length ?? 0) + pagesFor(pageTable.tokens + length),
    ),
  );
  const columns = blocks * PAGE_TOKENS;
  const tokens = sum(extensions.map(({ length }) => length));
  const mask = { data: new Float32Array(tokens * columns).fill(MASKED), shape: [tokens, 1, columns] };
  const reads: Record<Source, Read[]> = { prompt: [], reply: [], open: [] };
  const openRows: number[] = [];

  let firstToken = 0;
  for (const { prompt, pageTable, length } of extensions) {
    const [endToken, end] = [firstToken + length, pageTable.tokens + length];
    const fullPages = pageTable.pages.slice(0, Math.floor(pageTable.tokens / PAGE_TOKENS));
    let block = 0;
    for (const { slot } of prompt?.pages ?? []) reads.prompt.push({ slot, block: block++, firstToken, endToken });
    for (let token = firstToken; token < endToken; token++) {
      const replyStart = token * columns + block * PAGE_TOKENS;
      mask.data.fill(0, token * columns, token * columns + (prompt?.tokens ?? 0));
      mask.data.fill(0, replyStart, replyStart + pageTable.tokens + token - firstToken + 1);
    }
    for (const { slot } of fullPages) reads.reply.push({ slot, block: block++, firstToken, endToken });
    for (let start = fullPages.length * PAGE_TOKENS; start < end; start += PAGE_TOKENS) {
      reads.open.push({ slot: reads.open.length, block: block++, firstToken, endToken });
      for (let head = 0; head < keyHeads; head++) {
        for (let position = start; position < start + PAGE_TOKENS; position++) {
          openRows.push(position < end ? rowOf(pageTable, firstToken, position, head) : 0);
        }
      }
    }
    firstToken = endToken;
  }
  return { reads, openRows, mask, tokens, blocks };
}

export function replyAttentionInputs(
  { heads, keyHeads, headSize }: Architecture,
  store: PageStore,
  extensions: Extension[],
  rowOf: RowOf,
): Record<string, Input> {
  const group = heads / keyHeads;
  const { reads, openRows, mask, tokens, blocks } = planReads(keyHeads, extensions, rowOf);
  const terms = Math.ceil(blocks / TERMS_AT_ONCE) * TERMS_AT_ONCE;
  const [table, sumTable] = [indices(tokens, heads, blocks), indices(tokens, keyHeads, terms)];
  const inputs: Record<string, Input> = { table, sumTable, mask };
  inputs.ones = { data: new Float32Array(terms).fill(1), shape: [1, terms] };
  inputs["open.rows"] = { data: Int32Array.from(openRows), shape: [reads.open.length, keyHeads, PAGE_TOKENS] };

  let placesBefore = 0;
  for (const source of SOURCES) {
    const { firstSlot, pages, arrays } =
      source === "open" ? { firstSlot: 0, pages: reads.open.length, arrays: [] } : store.view(reads[source]);
    const queries = new Int32Array(pages);
    const starts = reads[source].map(({ slot, firstToken, endToken }) => {
      const start = queries[slot - firstSlot] as number;
      queries[slot - firstSlot] = start + (endToken - firstToken) * group;
      return start;
    });
    // A product of one row has a kernel of its own, which would round a lone query differently from one of many.
    const width = Math.max(2, group, ...queries);
    const [readers, weightBlocks] = [indices(pages, keyHeads, width), indices(pages, keyHeads, width)];
    for (const [index, { slot, block, firstToken, endToken }] of reads[source].entries()) {
      for (let head = 0; head < keyHeads; head++) {
        let place = ((slot - firstSlot) * keyHeads + head) * width + (starts[index] as number);
        for (let token = firstToken; token < endToken; token++) {
          sumTable.data[(token * keyHeads + head) * terms + block] = 1 + (placesBefore + place) / group;
          for (let member = 0; member < group; member++, place++) {
            const row = token * heads + head * group + member;
            readers.data[place] = row;
            weightBlocks.data[place] = row * blocks + block;
            table.data[row * blocks + block] = 1 + placesBefore + place;
          }
        }
      }
    }
    placesBefore += weightBlocks.data.length;
    inputs[`${source}.readers`] = readers;
    inputs[`${source}.blocks`] = weightBlocks;
    for (const [index, data] of arrays.entries()) {
      inputs[`${source}.${index}`] = { data, shape: [pages, keyHeads, PAGE_TOKENS, headSize] };
    }
  }
  return inputs;
}
