import type { Case } from "../core/task.js";
import { chunkFinder, type Location, locateEvidence } from "../questions/locate.js";
import type { Question } from "../questions/question-set.js";
import type { DocumentIndex } from "../retrieval/document-index.js";

/** What the system under test is given. */
export type QaInput = Pick<Question, "question" | "options">;

export interface QaExpected extends Pick<Question, "type" | "answers" | "rightOption" | "evidence"> {
  /** For each piece of evidence, everywhere that it stands in the documents. */
  locations: Location[][];
}

export type QaCase = Case<QaInput, QaExpected>;

/** One case for each question, with its evidence looked up in the documents. */
export async function casesOf(questions: readonly Question[], index: DocumentIndex): Promise<QaCase[]> {
  const located = await locateEvidence(
    index,
    questions.flatMap(({ evidence }) => evidence),
  );
  const chunkAt = chunkFinder(index);
  return questions.map(({ id, question, options, type, answers, rightOption, evidence, passage }) => {
    const locations = evidence.map((piece) => located.get(piece) ?? []);
    const first = locations[0]?.[0];
    return {
      id,
      input: { question, options },
      expected: { type, answers, rightOption, evidence, locations },
      cluster: passage ?? (first && `chunk ${chunkAt(first)}`),
      tags: { type, ...(evidence[0] && { document: evidence[0].source }) },
    };
  });
}
