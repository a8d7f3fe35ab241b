import { messageOf } from "../core/errors.js";
import type { Observer } from "../core/progress.js";
import { documentOf } from "./content.js";
import type { Document, Reading, Skipped } from "./document.js";
import { type LoadedSource, listSources, loadSource, nothingReadError, type Sources } from "./sources.js";

/** The text of one loaded source, or why it has none. Calls may overlap. */
export async function parseSource({ source, bytes, hash }: LoadedSource): Promise<Document | Skipped> {
  try {
    const { decodeText } = await import("../files/text.js");
    const document = documentOf(source, hash, { sections: [{ blocks: [decodeText(bytes)] }] });
    return document.text ? document : { source, reason: "it is empty" };
  } catch (error) {
    return { source, reason: messageOf(error) };
  }
}

/** Tells the user what was skipped, and what was missed inside the rest. */
export function reportGaps({ documents, skipped }: Reading, observer: Observer | undefined): void {
  for (const { source, reason } of skipped) observer?.notice?.(`Skipped ${source}: ${reason}.`);
  for (const { source, warnings } of documents) {
    for (const warning of warnings) observer?.notice?.(`${source}: ${warning}.`);
  }
}

/** Reads every source. One that cannot be read is skipped; if none can, that is an error. */
export async function readDocuments(sources: Sources, { observer }: { observer?: Observer } = {}): Promise<Reading> {
  const { found, skipped } = await listSources(sources);
  const documents: Document[] = [];
  for (const source of found) {
    const loaded = await loadSource(source);
    const result = "reason" in loaded ? loaded : await parseSource(loaded);
    if ("reason" in result) skipped.push(result);
    else documents.push(result);
  }
  if (documents.length === 0) throw nothingReadError(sources, skipped);
  reportGaps({ documents, skipped }, observer);
  return { documents, skipped };
}
