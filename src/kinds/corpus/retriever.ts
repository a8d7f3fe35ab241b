import { resolve } from "node:path";
import { definedFields } from "../../core/collections.js";
import { usageError } from "../../core/errors.js";
import { digestOf } from "../../core/hash.js";
import type { Skipped } from "../../documents/document.js";
import type { Sources } from "../../documents/sources.js";
import { checkOutputPath } from "../../files/output.js";
import { nameToReopen, remoteOrigin, storableName } from "../../models/names.js";
import { lacksValues, withoutDigests } from "../../models/storable.js";
import type { QuestionSet } from "../../question-sets/question-set.js";
import { readQuestionSet } from "../../question-sets/read-set.js";
import { DocumentIndex } from "../../retrieval/document-index.js";
import { namesOf } from "../../retrieval/names.js";
import {
  DEFAULT_EMBEDDINGS,
  DEFAULT_RERANKER,
  type RetrievalOptions,
  type SearchType,
  searchOf,
} from "../../retrieval/settings.js";
import { absoluteSource, shownSource } from "../../retrieval/update.js";
import type { Control } from "../../run/loop.js";
import { checkApartFrom } from "../../runner/run-paths.js";
import { type IndexOptions, openIndex } from "./open-index.js";

/** A file, a folder, a URL, a list of them, or an index that is open already. */
export type DataSource = Sources | DocumentIndex;

export interface CorpusOptions extends RetrievalOptions, Control {
  /** The default is the set's own passages, if it brings any. */
  docs?: DataSource;
}

/** Stands in a run's settings for a function or an object, which cannot be stored. */
const CUSTOM = "custom";

/** What a run keeps of how it retrieved. What its search does not use is left out. */
export interface IndexSettings {
  /** Absent where the corpus is the set's own. */
  docs?: string[] | typeof CUSTOM;
  search: SearchType | typeof CUSTOM;
  embeddings?: string;
  /** Absent where the name holds it. */
  embeddingsAddress?: string;
  reranker?: string;
  /** Absent where each of the set's paragraphs is one passage. */
  chunkSize?: number;
  encoding?: string;
  device?: string;
}

const WHOLE_PARAGRAPHS = Number.MAX_SAFE_INTEGER;

/** An index, and the search to use on it. One that the caller opened has no `close`, and stays open. */
export interface Retriever {
  index: DocumentIndex;
  search: NonNullable<RetrievalOptions["search"]>;
  close?(): Promise<void>;
}

const owning = (index: DocumentIndex): Retriever => ({
  index,
  search: searchOf(index.settings),
  close: () => index.close(),
});

/** The call's options come before those that an open index has. Where they need another index, that is opened. */
async function retrieverOfOpenIndex(index: DocumentIndex, options: IndexOptions): Promise<Retriever> {
  const merged = { ...index.settings, ...definedFields(options) };
  const fits = (["embeddings", "reranker", "chunkSize", "encoding"] as const).every(
    (name) => merged[name] === index.settings[name],
  );
  return fits ? { index, search: searchOf(merged) } : owning(await openIndex(index.from, merged));
}

/** The index that a set's questions are put to. */
export async function openRetriever(
  set: Pick<QuestionSet, "passages">,
  path: string,
  options: CorpusOptions,
): Promise<Retriever> {
  const { docs } = options;
  if (docs instanceof DocumentIndex) return retrieverOfOpenIndex(docs, options);
  if (docs !== undefined) return owning(await openIndex(docs, options));
  if (!set.passages) throw usageError(`${path} does not bring its documents. Name them with --docs.`);
  const chunkSize = options.chunkSize ?? WHOLE_PARAGRAPHS;
  return owning(await openIndex({ name: path, documents: set.passages }, { ...options, chunkSize }));
}

function nameToStore(source: string | object): string {
  if (typeof source !== "string") return CUSTOM;
  // The run may be resumed from another folder.
  return storableName(source.replace(/(?<=^hf:)\.{1,2}[/\\].*/i, (folder) => resolve(folder))) as string;
}

export function indexSettingsOf({ index, search }: Retriever, { docs }: CorpusOptions): IndexSettings {
  const { embeddings, reranker, chunkSize, encoding, device } = index.settings;
  const sources = "documents" in index.from ? CUSTOM : index.from.map(absoluteSource).map(shownSource);
  // The user's function may call any of the built-in searches.
  const custom = typeof search === "function";
  const used = <Source>(given: Source, fallback: string, isUsed: boolean) =>
    custom ? given : isUsed && (given ?? fallback);
  const [embedder, crossEncoder] = [
    used(embeddings, DEFAULT_EMBEDDINGS, search !== "keyword"),
    used(reranker, DEFAULT_RERANKER, search === "rerank"),
  ].map((source) => (source ? nameToStore(source) : undefined));
  return {
    docs: docs === undefined ? undefined : sources,
    search: custom ? CUSTOM : search,
    embeddings: embedder,
    embeddingsAddress: embedder && !embedder.startsWith("remote:") ? index.embeddingsAddress : undefined,
    reranker: crossEncoder,
    chunkSize: chunkSize === WHOLE_PARAGRAPHS ? undefined : chunkSize,
    encoding,
    device,
  };
}

export const embeddingCaveat = ({ embeddings }: Partial<IndexSettings>): string[] =>
  embeddings === undefined || embeddings.startsWith("hf:")
    ? []
    : [`Embedding the documents and the questions with ${embeddings} comes on top.`];

/** Changes when the documents or their chunks do, but not when they are renamed. */
export const corpusDigestOf = ({ documents }: DocumentIndex): string =>
  digestOf(documents.map(({ hash, chunkCount }) => `${hash} ${chunkCount}`).sort());

/** Search also goes by the documents' names. An address may have had its key renewed. */
function namesDigestOf({ documents }: DocumentIndex): string {
  const names = namesOf(documents).map(withoutDigests);
  return digestOf(documents.map(({ hash }, at) => `${hash} ${names[at]}`).sort());
}

export interface CorpusFacts {
  corpusDigest: string;
  /** Absent in the runs of 0.1.0. */
  namesDigest?: string;
  documents: number;
  passages: number;
  skipped: readonly Skipped[];
}

export const corpusFactsOf = (index: DocumentIndex): CorpusFacts => ({
  corpusDigest: corpusDigestOf(index),
  namesDigest: namesDigestOf(index),
  documents: index.documents.length,
  passages: index.chunkCount,
  skipped: index.skipped,
});

/** Fails if `out` would replace one of the documents, or if it or one of the `inputs`, which hold answers, is among them. */
export async function checkSparesDocuments(
  out: string | undefined,
  index?: DocumentIndex,
  inputs: readonly (string | undefined)[] = [],
): Promise<void> {
  if (!index || "documents" in index.from) return;
  if (out !== undefined)
    await checkOutputPath(
      out,
      index.documents.flatMap(({ source, copies }) => [source, ...copies]),
    );
  for (const file of [...inputs, out]) checkApartFrom(index.from, file);
}

/** Opens a stored run's index again. `options` supply what could not be stored. */
export async function reopenRetriever(
  settings: Partial<IndexSettings> & { set: string },
  { corpusDigest, namesDigest }: Partial<CorpusFacts>,
  options: CorpusOptions,
): Promise<Retriever> {
  function restored<Name extends "docs" | "search" | "embeddings" | "reranker">(name: Name): CorpusOptions[Name] {
    if (settings[name] !== CUSTOM) return settings[name] as CorpusOptions[Name];
    if (options[name] !== undefined) return options[name];
    throw usageError(`This run's "${name}" was a function or an object. Give it again: resumeRun(id, { ${name} }).`);
  }
  if (options.docs === undefined && lacksValues(settings.docs)) {
    throw usageError(
      "This run did not store all of an address in its --docs, which may hold a key. Give --docs again.",
    );
  }
  const embeddings = restored("embeddings");
  const isRemote = settings.embeddings !== CUSTOM && settings.embeddings && remoteOrigin(settings.embeddings);
  const given = typeof options.embeddings === "string" ? options.embeddings : undefined;
  const { encoding = settings.encoding } = options;
  const set = settings.docs ? {} : await readQuestionSet(settings.set, undefined, encoding);
  const reopened = await openRetriever(set, settings.set, {
    ...options,
    encoding,
    docs: options.docs ?? restored("docs"),
    search: restored("search"),
    embeddings: isRemote ? nameToReopen(String(embeddings), given, "embeddings") : embeddings,
    reranker: restored("reranker"),
    chunkSize: settings.chunkSize,
    device: settings.device,
  });
  const isSame = corpusDigestOf(reopened.index) === corpusDigest;
  if (isSame && (!namesDigest || namesDigest === namesDigestOf(reopened.index))) return reopened;
  await reopened.close?.();
  throw usageError(
    `The documents have ${isSame ? "been renamed" : "changed"} since this run began, and one figure must not come from two corpora. ` +
      "Put them back as they were, give --docs again if an address needs its key, or start a new run.",
  );
}
