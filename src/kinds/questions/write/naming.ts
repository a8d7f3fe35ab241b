import { groupBy, itemAt } from "../../../core/collections.js";
import type { IndexedDocument } from "../../../retrieval/corpus.js";
import type { DocumentIndex } from "../../../retrieval/document-index.js";
import { sharedTerms, shareHeld, termsIn, without } from "../../../scorers/terms.js";
import { widthOf } from "../../../text/sentences.js";
import type { Candidate, Excerpt, Identity } from "./candidate.js";

const WIDEST_TITLE = 100;
/** What programs put in a file's properties when nobody gave it a title. */
const PLACEHOLDER =
  /^(?:untitled|document\d*|presentation\d*|slide \d+|powerpoint.*|microsoft .{0,40} - .*)$|\.\w{3,4}$/i;
const OPENING_CHARACTERS = 600;
const LOOKALIKES = { searched: 12, named: 3 };
/** A passage that holds this much of an excerpt could be taken for it. */
const LOOKALIKE_SHARE = 0.6;

const pathOf = (source: string) =>
  source
    .replace(/(?<=[^\\/])\.\w{1,8}$/, "")
    .split(/[\\/]/)
    .filter(Boolean);

/** The file's name, after as many of its folders as tell it from the other documents. */
function fileNameOf(index: DocumentIndex, document: IndexedDocument): string {
  const path = pathOf(document.source);
  const namesakes = index.documents
    .filter((other) => other !== document && other.source.includes(path.at(-1) ?? ""))
    .map(({ source }) => pathOf(source));
  for (let depth = 1; depth <= path.length; depth++) {
    const tail = path.slice(-depth).join("/");
    if (namesakes.every((other) => other.slice(-depth).join("/") !== tail)) return tail.replaceAll("_", " ");
  }
  return document.source.split(/[\\/]/).at(-1) ?? document.source;
}

/** The stated title, or else a first line that looks like one. */
function titleOf(index: DocumentIndex, { title, firstChunk }: IndexedDocument): string | undefined {
  if (title && !PLACEHOLDER.test(title) && widthOf(title) <= WIDEST_TITLE) return title;
  const line = /^(?:#{1,6}\s{0,8})?([^\n\t|]*[\p{L}\p{N}\p{M})）》」])\n\s*\P{Ll}/u.exec(
    index.chunk(firstChunk).text,
  )?.[1];
  return line && /\p{L}/u.test(line) && widthOf(line) <= WIDEST_TITLE ? line : undefined;
}

export const nameOf = (index: DocumentIndex, document: IndexedDocument): string =>
  titleOf(index, document) ?? fileNameOf(index, document);

/** The name, and the file's too where that says more. */
export const fullName = (name: string, file: string): string =>
  shareHeld(termsIn(file), termsIn(name)) === 1 || file === name ? name : `${name} (${file})`;

export const fullNameOf = (index: DocumentIndex, document: IndexedDocument): string =>
  fullName(nameOf(index, document), fileNameOf(index, document));

function lookalikesOf(index: DocumentIndex, { text, hash }: Excerpt): IndexedDocument[] {
  if (index.documents.length === 1) return [];
  const terms = termsIn(text);
  return index
    .chunksLike(text, LOOKALIKES.searched)
    .filter((other) => other.hash !== hash && shareHeld(terms, termsIn(other.text)) >= LOOKALIKE_SHARE)
    .map(({ id }) => index.documentOf(id));
}

/** What a question needs in order to say which document it means, for each document that the excerpts are from. */
export function identitiesOf(index: DocumentIndex, excerpts: readonly Excerpt[]) {
  const identities: Record<string, Identity> = {};
  for (const [document, own] of groupBy(excerpts, ({ chunk }) => index.documentOf(chunk))) {
    const others = new Set(own.flatMap((excerpt) => lookalikesOf(index, excerpt)));
    const opening = index.chunk(document.firstChunk).text.replace(/\s+/g, " ");
    // A Chinese character says twice as much as a letter.
    const length = (OPENING_CHARACTERS * opening.length) / widthOf(opening);
    identities[document.hash] = {
      file: fileNameOf(index, document),
      isTitled: titleOf(index, document) !== undefined,
      opening: [...opening].slice(0, length).join(""),
      lookalikes: [...others].slice(0, LOOKALIKES.named).map((other) => fullNameOf(index, other)),
    };
  }
  return identities;
}

/** The name that a guided question lacks, since so small a model cannot be told to work it in. */
export function missingSubject(question: string, { excerpts, identities }: Candidate): string | undefined {
  const { name, hash } = itemAt(excerpts, 0);
  const { file = name, lookalikes = [] } = identities?.[hash] ?? {};
  const [asked, own] = [termsIn(question), termsIn(`${name} ${file}`)];
  if (lookalikes.some((other) => sharedTerms(without(own, termsIn(other)), asked) === 0))
    return lookalikes.some((other) => other.startsWith(name)) ? `${name}, ${file}` : name;
  // A file's name, unlike a title, may mean nothing to a reader.
  return sharedTerms(termsIn(name), asked) === 0 && identities?.[hash]?.isTitled ? name : undefined;
}
