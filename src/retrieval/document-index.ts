import { itemAt, sum } from "../core/collections.js";
import { usageError } from "../core/errors.js";
import { checkOptions } from "../core/options.js";
import type { Meter } from "../core/usage.js";
import type { Document, Skipped } from "../documents/document.js";
import type { Reranker } from "../local/encoder/reranker.js";
import type { Control } from "../run/loop.js";
import type { Chunk, Corpus, IndexedDocument } from "./corpus.js";
import { type KeywordScorer, keywordScorer } from "./keyword.js";
import { best, diversified, fused, fusedAmong, type Ranked } from "./ranking.js";
import {
  DEFAULT_EMBEDDINGS,
  DEFAULT_RERANKER,
  DEFAULT_SEARCH,
  type Passage,
  RETRIEVAL_OPTIONS,
  type RetrievalOptions,
  type SearchFunction,
  type SearchType,
  searchOf,
} from "./settings.js";
import type { CorpusSource } from "./update.js";
import { type Shortlist, similarity, VectorIndex } from "./vector.js";
import type { TextVectors } from "./vector-store.js";
import { batched } from "./work.js";

export const QUERIES_PER_BATCH = 128;
const DEFAULT_PASSAGES = 5;
/** How far down a ranking the next stage of a search looks, at the least. */
const CANDIDATES = 20;
/**
 * Two cores embed about this much in three minutes. In a larger corpus, hybrid search embeds only a shortlist that
 * keywords put forward. What the store happens to hold has no say, or the same search could give two results.
 */
const MOST_WORDS_EMBEDDED = 500_000;
/** Few, so that the first question is answered without waiting for the chunks of a hundred others. */
const SHORTLISTS_PER_BATCH = 4;

export interface SearchOptions extends Pick<RetrievalOptions, "search"> {
  /** How many passages. The default is 5. */
  k?: number;
}

type IndexSettings = RetrievalOptions & Control & { chunkSize: number };

/** Like a cached promise, but a failure is not kept, so that a passing fault does not spoil the index. */
function lazily<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => {
    made ??= make().catch((error) => {
      made = undefined;
      throw error;
    });
    return made;
  };
}

/** Documents, their chunks and the searches over them. A model is loaded when a search first needs it. */
export class DocumentIndex {
  readonly #corpus: Corpus;
  readonly #keyword: KeywordScorer;
  readonly #owned: { close?(): unknown }[] = [];
  #meter?: Meter;
  #embeddingsAddress?: string;
  readonly #isLarge: boolean;
  readonly #queryVectors = batched(QUERIES_PER_BATCH, async (queries: string[]) =>
    (await this.#vectors()).embedQueries(queries),
  );
  readonly #scoresOfAll = batched(QUERIES_PER_BATCH, async (queries: TextVectors[]) =>
    (await this.#completeVectors()).scores(queries),
  );
  readonly #scoresOfShortlist = batched(SHORTLISTS_PER_BATCH, async (lists: Shortlist[]) =>
    (await this.#vectors()).scoresAmong(lists),
  );

  constructor(
    corpus: Corpus,
    /** What it was opened from, and with. */
    readonly from: CorpusSource,
    readonly settings: IndexSettings,
  ) {
    this.#corpus = this.#own(corpus);
    this.#keyword = keywordScorer(corpus);
    this.#isLarge = sum(corpus.lengths) > MOST_WORDS_EMBEDDED;
  }

  /** Where its embeddings come from, once an API has been opened for them. */
  get embeddingsAddress(): string | undefined {
    return this.#embeddingsAddress;
  }

  get documents(): readonly IndexedDocument[] {
    return this.#corpus.documents;
  }

  get skipped(): readonly Skipped[] {
    return this.#corpus.skipped;
  }

  get chunkCount(): number {
    return this.#corpus.chunkCount;
  }

  chunk(id: number): Chunk {
    return this.#corpus.chunk(id);
  }

  /** The document that a chunk is from. */
  documentOf(chunkId: number): IndexedDocument {
    return this.#corpus.ownerOf(chunkId);
  }

  /** The whole of one of `documents`, which chunks' offsets point into. */
  read(document: IndexedDocument): Document {
    return this.#corpus.read(document);
  }

  /** Has `meter` count the requests for embeddings, until the result is closed. An index may outlive a run. */
  meterWith(meter: Meter): { close(): void } {
    this.#meter = meter;
    return {
      close: () => {
        if (this.#meter === meter) this.#meter = undefined;
      },
    };
  }

  /** Loads the models and embeds what every search will need, where a first search would otherwise wait for that. */
  async prepare(search = searchOf(this.settings)): Promise<void> {
    if (search === "rerank") await this.#reranker();
    if (search === "keyword" || typeof search === "function") return;
    await (this.#isLarge && search !== "vector" ? this.#vectors() : this.#completeVectors());
  }

  /** The best passages first. Searches that are under way at once share their calls to the embedding model. */
  async search(query: string, options: SearchOptions = {}): Promise<Passage[]> {
    const { k = DEFAULT_PASSAGES, search = searchOf(this.settings) } = options;
    checkOptions(RETRIEVAL_OPTIONS, { search });
    if (typeof query !== "string") throw usageError("A query must be text.");
    if (!Number.isInteger(k) || k < 1) throw usageError(`k must be a whole number, at least 1; got ${k}.`);
    // A closed index must not load a model that nothing would close.
    if (this.#owned.length === 0) throw usageError("The index is closed.");
    if (query.trim() === "") return [];
    const ranked = typeof search === "function" ? this.#rankBy(search, query, k) : this.#rank(search, query, k);
    return (await ranked).map(({ id, score }) => ({ ...this.chunk(id), score }));
  }

  /** The `k` chunks that are worded most like a passage. Far quicker than a search for all of its text. */
  chunksLike(passage: string, k: number): Chunk[] {
    return best(this.#keyword.likeness(passage), k, 0).map(({ id }) => this.chunk(id));
  }

  async close(): Promise<void> {
    for (const resource of this.#owned.splice(0)) await resource.close?.();
  }

  async #rank(search: SearchType, query: string, k: number): Promise<Ranked[]> {
    if (search === "keyword") return best(this.#keyword.score(query).scores, k, 0);
    if (search === "vector") return best(await this.#scoresOfAll(await this.#queryVectors(query)), k);
    if (search === "hybrid") return this.#hybrid(query, k);
    const candidates = await this.#hybrid(query, Math.max(CANDIDATES, 2 * k));
    const ids = candidates.map(({ id }) => id);
    if (search === "mmr") {
      const vectors = (await (await this.#vectors()).vectorsOf(ids)).map(({ own }) => own);
      return diversified(candidates, k, (first, second) => similarity(itemAt(vectors, first), itemAt(vectors, second)));
    }
    const texts = ids.map((id) => this.chunk(id).text);
    const reranked = await (await this.#reranker()).score(query, texts);
    if (reranked?.length !== ids.length || !reranked.every(Number.isFinite)) {
      throw usageError("A reranker must give one number for each passage.");
    }
    return ids
      .map((id, at) => ({ id, score: itemAt(reranked, at) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, k);
  }

  async #hybrid(query: string, k: number): Promise<Ranked[]> {
    const vectors = await this.#queryVectors(query);
    if (!this.#isLarge || this.#keyword.isForeign(query)) {
      if (this.#isLarge) await this.#explainEmbeddingAll();
      const similarities = await this.#scoresOfAll(vectors);
      return best(fused(this.#keyword.score(query), similarities), k);
    }
    const shortlist = best(this.#keyword.score(query).scores, Math.max(CANDIDATES, k), 0);
    const similarities = await this.#scoresOfShortlist({ query: vectors, ids: shortlist.map(({ id }) => id) });
    return fusedAmong(shortlist, similarities).slice(0, k);
  }

  readonly #explainEmbeddingAll = lazily(async () =>
    this.settings.observer?.notice?.(
      `Most words of a question are not in the documents, so it is searched by meaning among all ${this.chunkCount} ` +
        "passages. Embedding them may take hours, once. --search keyword needs none.",
    ),
  );

  async #rankBy(search: SearchFunction, query: string, k: number): Promise<Ranked[]> {
    const found = await search(query, {
      k,
      chunkCount: this.chunkCount,
      chunk: (id) => this.chunk(id),
      search: (text, options) => this.search(text, { k: options?.k ?? k, search: options?.search ?? DEFAULT_SEARCH }),
    });
    const malformed = () => usageError("A search function must return a list of chunks, or of their ids.");
    if (!Array.isArray(found)) throw malformed();
    const ranked = new Map<number, Ranked>();
    for (const item of found) {
      const { id, score = 1 / (ranked.size + 1) } = typeof item === "number" ? { id: item } : Object(item);
      if (typeof id !== "number") throw malformed();
      if (!ranked.has(id)) ranked.set(id, { id, score });
    }
    return [...ranked.values()].slice(0, k);
  }

  readonly #vectors = lazily(async () => {
    const { embeddings = DEFAULT_EMBEDDINGS, device, concurrency, observer } = this.settings;
    const { openEmbedder } = await import("../models/open.js");
    const embedder = await openEmbedder(embeddings, { device, concurrency, observer });
    this.#embeddingsAddress = embedder.address;
    if (embedder !== embeddings) this.#own(embedder);
    return this.#own(new VectorIndex(this.#corpus, embedder, this.settings, () => this.#meter));
  });

  readonly #completeVectors = lazily(async () => {
    const vectors = await this.#vectors();
    await vectors.complete();
    return vectors;
  });

  readonly #reranker = lazily(async (): Promise<Pick<Reranker, "score">> => {
    const { reranker = DEFAULT_RERANKER, device, observer } = this.settings;
    if (typeof reranker !== "string") return reranker;
    const { openReranker } = await import("../local/encoder/reranker.js");
    return this.#own(await openReranker(reranker.replace(/^\s*hf:/i, ""), { device, observer }));
  });

  #own<Resource extends { close?(): unknown }>(resource: Resource): Resource {
    this.#owned.unshift(resource);
    return resource;
  }
}
