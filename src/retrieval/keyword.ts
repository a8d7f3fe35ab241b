import { LRUCache } from "lru-cache";
import { mean } from "../core/collections.js";
import type { Corpus, IndexedDocument } from "./corpus.js";
import { nameMatcher } from "./names.js";
import { keyTermsOf, rarityOf, termsOf, weightOf, wordTermsOf } from "./terms.js";

// The usual values (Robertson and Zaragoza, 2009).
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;
/** About 50 MB. A term costs as much as some sixty postings. */
const POSTINGS_REMEMBERED = 6_000_000;
const TERM_OVERHEAD = 60;

/**
 * A term of a document's name gives each of its chunks this share of the most that a term can score, and the chunk's
 * own mentions earn only the rest. Otherwise the cover page, which repeats the name, would answer every question.
 */
const NAMED_SHARE = 0.5;
/** What a point of `NameMatcher.scores` is worth, as a share of the part of the query that no chunk matches. */
const NAME_WEIGHT = 0.015;
/** A document of so many chunks gets half of that. A short one says in its own text what it is about. */
const FEW_CHUNKS = 2;
/** So many unknown words may be only names or typing errors. */
const MOST_SLIPS = 2;
const FOREIGN_SHARE = 2 / 3;

interface TermScores {
  ids: Int32Array;
  scores: Float32Array;
  /** What one occurrence scores in a chunk of average length. */
  worth: number;
}

export interface KeywordScores {
  /** For each chunk. 0 where neither it nor its document's name shares anything with the query. */
  scores: Float32Array;
  /** What a chunk of average length would score if it held the whole query. */
  fullMatch: number;
}

export interface KeywordScorer {
  score(query: string): KeywordScores;
  /** For each chunk, how much of a passage's wording it has. */
  likeness(passage: string): Float32Array;
  /** Most of its words are in no chunk, as when it is in another language than the documents. */
  isForeign(query: string): boolean;
}

function addToAll(totals: Float32Array, { firstChunk, chunkCount }: IndexedDocument, lead: number): void {
  for (let id = firstChunk; id < firstChunk + chunkCount; id++) (totals[id] as number) += lead;
}

/**
 * BM25 over the chunks of one corpus and their headings, with a lead for the documents that the query names. The query
 * is only ever cut into terms, so nothing in it is an operator.
 */
export function keywordScorer(corpus: Corpus): KeywordScorer {
  const averageLength = mean(corpus.lengths) || 1;
  const names = nameMatcher(corpus.documents);
  const remembered = new LRUCache<string, TermScores>({
    maxSize: POSTINGS_REMEMBERED,
    sizeCalculation: ({ ids }) => ids.length + TERM_OVERHEAD,
    memoMethod: scoresOf,
  });

  function scoresOf(term: string): TermScores {
    const { ids, counts } = corpus.postings(term);
    const worth = weightOf(term) * rarityOf(ids.length, corpus.chunkCount);
    const named = new Set(names.having(term));
    const scores = new Float32Array(ids.length);
    for (let at = 0; at < ids.length; at++) {
      const [id, count] = [ids[at] as number, counts[at] as number];
      const damping =
        SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * (corpus.lengths[id] as number)) / averageLength);
      const share = named.size > 0 && named.has(corpus.ownerOf(id)) ? 1 - NAMED_SHARE : 1;
      scores[at] = (share * worth * count * (SATURATION + 1)) / (count + damping);
    }
    return { ids: Int32Array.from(ids), scores, worth };
  }

  function scoreTerms(terms: Iterable<string>): KeywordScores {
    const totals = new Float32Array(corpus.chunkCount);
    let fullMatch = 0;
    for (const term of terms) {
      const { ids, scores, worth } = remembered.memo(term);
      fullMatch += worth;
      for (let at = 0; at < ids.length; at++) (totals[ids[at] as number] as number) += scores[at] as number;
      for (const document of names.having(term)) addToAll(totals, document, NAMED_SHARE * worth * (SATURATION + 1));
    }
    return { scores: totals, fullMatch };
  }

  function score(query: string): KeywordScores {
    const { scores: totals, fullMatch } = scoreTerms(new Set(termsOf(query).terms));
    // A chunk that has the whole query is right wherever it stands. The less the best has, the more the name must decide.
    const unmatched = fullMatch - totals.reduce((highest, total) => Math.max(highest, total), 0);
    for (const [document, points] of unmatched > 0 ? names.scores(query) : []) {
      const { chunkCount } = document;
      addToAll(totals, document, (NAME_WEIGHT * unmatched * points * chunkCount) / (chunkCount + FEW_CHUNKS));
    }
    return { scores: totals, fullMatch };
  }

  function isForeign(query: string): boolean {
    const words = wordTermsOf(query);
    const unknown = words.filter((term) => remembered.memo(term).ids.length === 0);
    return unknown.length > Math.max(MOST_SLIPS, FOREIGN_SHARE * words.length);
  }

  return { score, likeness: (passage) => scoreTerms(keyTermsOf(passage)).scores, isForeign };
}
