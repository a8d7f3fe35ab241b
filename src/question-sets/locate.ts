import { groupBy } from "../core/collections.js";
import type { Document, Span } from "../documents/document.js";
import type { IndexedDocument } from "../retrieval/corpus.js";
import type { DocumentIndex } from "../retrieval/document-index.js";
import { quoteFinder } from "../text/quotes.js";
import { sentenceSpans } from "../text/sentences.js";
import { copiedQuoteFinder } from "./copied-quote.js";
import type { Evidence } from "./question-set.js";

/** A stretch of the document that has this hash. */
export interface Location extends Span {
  hash: string;
}

/** How many chunks are looked at for a quote whose file goes by another name now. */
const CHUNKS_SEARCHED = 20;

/** From the file's name back to the root. The set may have been written on another system. */
const pathBackwards = (source: string) => source.normalize().toLowerCase().split(/[\\/]/).filter(Boolean).reverse();

/** Finds the documents that an evidence's hash or source names: those whose paths end most like it. */
function documentFinder(documents: readonly IndexedDocument[]): (evidence: Evidence) => IndexedDocument[] {
  const byHash = groupBy(documents, ({ hash }) => hash);
  const named = documents.flatMap((document) =>
    [document.source, ...document.copies].map((source) => ({ document, path: pathBackwards(source) })),
  );
  const byFileName = groupBy(named, ({ path }) => path[0]);
  return ({ hash = "", source }) => {
    const wanted = pathBackwards(source);
    let closest = byFileName.get(wanted[0]) ?? [];
    for (let depth = 1; depth <= wanted.length; depth++) {
      const closer = closest.filter(({ path }) => path[depth] === wanted[depth]);
      if (closer.length === 0) break;
      closest = closer;
    }
    return byHash.get(hash) ?? [...new Set(closest.map(({ document }) => document))];
  };
}

/** Of several occurrences, the one that the evidence's offset means, or those in its place. */
function meantOf(spans: Span[], evidence: Evidence, { hash, parts }: Document): Span[] {
  const atOffset = spans.filter(({ start }) => evidence.hash === hash && start === evidence.start);
  const inPlace = spans.filter(({ start }) => {
    const part = parts.find(({ end }) => start < end);
    return (["page", "slide", "sheet"] as const).every((key) => (evidence[key] ?? part?.[key]) === part?.[key]);
  });
  return [atOffset, inPlace].find((some) => some.length > 0) ?? spans;
}

/** A quote that ends in 14 is not found in 140 or in 14.5. */
const cutsNumber = (text: string, { start, end }: Span) =>
  [start, end].some((edge) => edge > 0 && /^\d\.?\d/.test(text.slice(edge - 1, edge + 2)));

/** An earlier reading of the file may have left a stamp in the quote that outweighs it. This finds what is still there. */
function restOf(quote: string, find: (quote: string) => Span[]): Span[] {
  const sentences = [...sentenceSpans(quote)].flatMap(({ start, end }) => quote.slice(start, end).split("\t"));
  const kept = sentences.filter((sentence) => find(sentence).length > 0);
  const tries = [kept.join(" "), ...kept.toSorted((a, b) => b.length - a.length)];
  return tries.map((text) => find(text)).find((spans) => spans.length > 0) ?? [];
}

function narrowedToAnswer(span: Span, { quote, answerSpan }: Evidence): Span {
  if (!answerSpan || span.end - span.start !== quote.length) return span;
  return { start: span.start + answerSpan.start, end: span.start + answerSpan.end };
}

/**
 * Where each piece of evidence stands in the indexed documents: the answer's own span if the evidence marks it, or
 * else the quote. One that has left the documents has no location. One document is in memory at a time.
 */
export async function locateEvidence(
  index: DocumentIndex,
  all: readonly Evidence[],
): Promise<Map<Evidence, Location[]>> {
  const namedBy = documentFinder(index.documents);
  async function candidatesFor(evidence: Evidence): Promise<IndexedDocument[]> {
    const named = namedBy(evidence);
    if (named.length > 0) return named;
    const found = await index.search(evidence.quote, { search: "keyword", k: CHUNKS_SEARCHED });
    return [...new Set(found.map(({ id }) => index.documentOf(id)))];
  }

  const lookups: { document: IndexedDocument; evidence: Evidence }[] = [];
  for (const evidence of all) {
    for (const document of await candidatesFor(evidence)) lookups.push({ document, evidence });
  }
  const locations = new Map(all.map((evidence) => [evidence, [] as Location[]]));
  for (const [listed, wanted] of groupBy(lookups, ({ document }) => document)) {
    const document = index.read(listed);
    const find = quoteFinder(document.text);
    let findCopied: ReturnType<typeof copiedQuoteFinder> | undefined;
    for (const { evidence } of wanted) {
      let spans = find(evidence.quote).filter((span) => !cutsNumber(document.text, span));
      if (spans.length === 0) {
        findCopied ??= copiedQuoteFinder(document);
        const isSameFile = evidence.hash === document.hash;
        spans = findCopied(evidence.quote, isSameFile);
        if (spans.length === 0 && isSameFile) spans = restOf(evidence.quote, find);
      }
      for (const span of meantOf(spans, evidence, document)) {
        locations.get(evidence)?.push({ hash: document.hash, ...narrowedToAnswer(span, evidence) });
      }
    }
  }
  return locations;
}
