// The passages of two documents that are most alike are their boilerplate. So for a comparison the model first chooses
// one side and says what to search for, and the search finds the other.

import { itemAt } from "../../../core/collections.js";
import type { DocumentIndex } from "../../../retrieval/document-index.js";
import type { Candidate, Excerpt } from "./candidate.js";
import { excerptsOf, linesOf, spanning } from "./excerpts.js";
import { fullNameOf } from "./naming.js";

const SEARCHED = 60;
const COUNTERPARTS = 4;
const NEIGHBOURS_NAMED = 6;

const firstOfEach = <Item extends { hash: string }>(items: readonly Item[]) =>
  items.filter(({ hash }, at) => items.findIndex((other) => other.hash === hash) === at);

/** The names of a few other documents, the closest first. */
export function neighboursOf(index: DocumentIndex, { excerpts }: Candidate): string[] {
  const { text, hash } = itemAt(excerpts, 0);
  const found = index.chunksLike(text, SEARCHED);
  return firstOfEach([...found.map(({ id }) => index.documentOf(id)), ...index.documents.slice(0, SEARCHED)])
    .filter((document) => document.hash !== hash)
    .slice(0, NEIGHBOURS_NAMED)
    .map((document) => fullNameOf(index, document));
}

/** What stands before a part of a chunk, and what after. */
function restOf(whole: Excerpt, part: Excerpt): Excerpt[] {
  const lines = linesOf(whole);
  return [
    lines.filter(({ end }) => whole.start + end <= part.start),
    lines.filter(({ start }) => whole.start + start >= part.end),
  ].flatMap((side) => (side.some(({ introduces }) => !introduces) ? [spanning(whole, side)] : []));
}

/** Where the other side may be: the best passages of two other documents, and then the best of any. */
export async function counterpartsOf(index: DocumentIndex, side: Excerpt, keywords: string): Promise<Excerpt[]> {
  const found = await index.search(keywords, { search: "keyword", k: SEARCHED });
  const elsewhere = firstOfEach(found.filter(({ hash }) => hash !== side.hash)).slice(0, 2);
  return [...new Set([...elsewhere, ...found.slice(0, COUNTERPARTS + 1)])]
    .flatMap(({ id }) => excerptsOf(index, id))
    .flatMap((whole) => (whole.chunk === side.chunk ? restOf(whole, side) : [whole]))
    .slice(0, COUNTERPARTS);
}
