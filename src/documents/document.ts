import type { Span } from "../text/sentences.js";

export type { Span };

/** Where a stretch of text stands in its file. Pages and slides count from 1. */
export interface Place {
  page?: number;
  slide?: number;
  sheet?: string;
}

/** The text of one file or URL. A blank line parts paragraphs; a table has a line for each row and tabs between cells. */
export interface Document {
  source: string;
  /** SHA-256 of the file's bytes. */
  hash: string;
  /** In NFC. */
  text: string;
  /** In order, with only white space between them. A format without pages has one part. */
  parts: (Span & Place)[];
  /** A chunk that starts inside one of these, past its first line, should be shown under its `header`. */
  tables: (Span & { header: string })[];
  title?: string;
  /** What could not be read in a file that was otherwise readable. */
  warnings: string[];
}

export interface Skipped {
  source: string;
  reason: string;
}

export interface Reading {
  documents: Document[];
  skipped: Skipped[];
}
