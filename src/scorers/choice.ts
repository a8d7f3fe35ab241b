// A reply chooses in one of three places: after words that announce its answer, in its first line or in its last.
// The choice is plain where all that it says in those places agrees. Anything else is the judge's to read.

import { Options } from "./choice-mentions.js";
import {
  announcementEnd,
  itemLabel,
  mentionsFavoured,
  type Offer,
  offerAt,
  strayLabels,
  wholeLine,
} from "./choice-offers.js";
import { AFTER_LABEL, FILLERS, FINAL, IS_RIGHT } from "./choice-phrases.js";
import { after, follows, isWord, type Line, skip, tokensOf } from "./choice-tokens.js";
import { withoutMarkers } from "./citations.js";
import { declines } from "./refusal.js";

/** The chosen option's index, or why there is none. `unclear choice` is our failure to read it, not the model's. */
export type Choice = number | "no choice" | "several choices" | "unclear choice";

export interface ChoiceReading {
  choice: Choice;
  /** Otherwise the choice is the likeliest reading, for a run with no judge. */
  plain: boolean;
}

/** A place where the reply chooses. */
interface Statement extends Offer {
  /** It is called final, which overrules all before it. */
  final?: boolean;
  /** It may only be the reply's first subject, or a figure under a heading. */
  doubtful?: boolean;
}

const FEW_TOKENS = 12;

function oneOf(options: readonly number[]): Choice {
  const [choice = "no choice" as const, rival] = new Set(options);
  return rival === undefined ? choice : "several choices";
}

function announcements(options: Options, lines: readonly Line[]): Statement[] {
  return lines.flatMap((line, row) =>
    line.flatMap((_, at) => {
      const end = announcementEnd(line, at);
      if (end === undefined) return [];
      const final = follows(line, at, FINAL);
      const beside = offerAt(options, line, end);
      if (beside) return { ...beside, final };
      // An announcement that cannot be read may take back an earlier one.
      if (skip(line, end, FILLERS) < line.length) return { options: [], start: at, end, form: "text" as const };
      const [label, next] = [1, 2].map((down) => itemLabel(options, lines[row + down]));
      const below = offerAt(options, lines[row + 1] ?? [], 0);
      return below && (label === undefined || next !== label + 1) ? { ...below, final } : [];
    }),
  );
}

/** Whether the first line is item 1 of a list. An item 2 under a heading of its own belongs to another. */
function startsList(options: Options, lines: readonly Line[]): boolean {
  const second = lines.findIndex((line) => itemLabel(options, line) === 1);
  const isHeading = (line: Line) => line.at(-1)?.text === ":" && itemLabel(options, line) === undefined;
  return itemLabel(options, lines[0]) === 0 && second > 0 && !lines.slice(0, second).some(isHeading);
}

/** A first line that is a choice, or starts with one and gives the reason. */
function opening(options: Options, lines: readonly Line[]): Statement[] {
  const [first = [], second = []] = lines;
  const isListed = startsList(options, lines);
  const whole = wholeLine(options, first);
  if (whole) {
    const doubtful = isListed || (lines.length > 1 && whole.start > 0);
    return isListed && wholeLine(options, second) ? [] : [{ ...whole, doubtful }];
  }
  const offer = offerAt(options, first, 0);
  if (!offer || isListed) return [];
  const next = first[offer.end];
  const isSubject = isWord(next) && (next?.text === "is" || !after(first, offer.end, AFTER_LABEL));
  const others = mentionsFavoured(options, first).filter((mention) => mention.options[0] !== offer.options[0]);
  // "1. red 2. green" is a list on one line.
  const runsOn =
    first[0]?.text === "1" && others.some(({ form, start }) => form === "marked" && first[start]?.text === "2");
  if (runsOn || (offer.form === "text" && isSubject)) return [];
  return [{ ...offer, doubtful: isSubject || offer.form !== "marked" || others.length > 0 }];
}

/** A last line that is a choice, unless it ends a list or cites a passage. */
function closing(options: Options, lines: readonly Line[]): Statement[] {
  const [before, last] = lines.slice(-2);
  const offer = last && last[0]?.text !== "[" ? wholeLine(options, last) : undefined;
  if (!offer) return [];
  const label = itemLabel(options, before);
  const mayEndList = offer.form === "marked" && label !== undefined && label < (offer.options[0] as number);
  if (mayEndList && before && wholeLine(options, before)) return [];
  const isFigure = offer.start > 0 && !last?.[offer.start]?.capital && offer.form === "bare";
  // "Confidence: 4" does not overrule an option that was named before it.
  if (isFigure && typeof likeliest(options, lines.slice(0, -1)) === "number") return [];
  return [{ ...offer, doubtful: isFigure || mayEndList }];
}

/** With no statement: the one option that the strongest kind of mention points to. */
function likeliest(options: Options, lines: readonly Line[]): Choice {
  const mentions = lines.flatMap((line) => mentionsFavoured(options, line).map((mention) => ({ line, ...mention })));
  const labels = mentions.filter(({ form }) => form !== "text");
  const strongest = [
    mentions.filter(({ line, end }) => after(line, end, IS_RIGHT)),
    labels.filter(({ line }) => itemLabel(options, line) === undefined),
    labels,
    mentions,
  ].find((some) => some.length > 0);
  const strays = () => lines.flatMap((line) => strayLabels(options, line));
  const choice = oneOf((strongest ?? strays()).flatMap((mention) => mention.options));
  if (choice === "no choice") return choice;
  // A stray letter or number tells something only in a reply of a few words.
  const isTelling = strongest || lines.flat().length <= FEW_TOKENS;
  return typeof choice === "number" && isTelling ? choice : "unclear choice";
}

/** The choice is made at the start or at the end. */
const CHARACTERS_READ = 4000;

function linesOf(reply: string): Line[] {
  const isLong = reply.length > 2 * CHARACTERS_READ;
  const ends = isLong ? `${reply.slice(0, CHARACTERS_READ)}\n${reply.slice(-CHARACTERS_READ)}` : reply;
  return withoutMarkers(ends)
    .split(/[\r\n]/)
    .map(tokensOf)
    .filter((line) => line.some(isWord));
}

function readFolded(reply: string, texts: readonly string[]): ChoiceReading {
  const [options, lines] = [new Options(texts), linesOf(reply)];
  const offered = lines.map((line) => wholeLine(options, line));
  if (offered.every((offer) => offer?.start === 0 || (offer && lines.length === 1))) {
    const choice = oneOf(offered.flatMap((offer) => offer?.options ?? []));
    return { choice, plain: lines.length > 0 || reply.trim() === "" };
  }
  const announced = announcements(options, lines);
  // The last announcement counts, since a model may change its mind. A first line outweighs a last one.
  const all = [...closing(options, lines), ...opening(options, lines), ...announced];
  const readable = all.filter((statement) => statement.options.length > 0);
  const last = readable.at(-1);
  if (!last) {
    const choice = likeliest(options, lines);
    if (!declines(reply)) return { choice, plain: false };
    // A refusal chooses only an option that refuses in the same words.
    return {
      choice: typeof choice === "number" && declines(texts[choice] as string) ? choice : "no choice",
      plain: true,
    };
  }
  // After "The answer is (B), 4", a last "4" is that option's text and no label.
  const isText = readable.some((statement) => statement !== last && oneOf(statement.options) === last.orText);
  const choice = isText ? (last.orText as number) : oneOf(last.options);
  const agree = last.final || readable.every((statement) => oneOf(statement.options) === choice);
  const isSure = readable.some(({ doubtful, orText }) => !doubtful && orText === undefined);
  return { choice, plain: typeof choice === "number" && agree && isSure && all.at(-1) === last };
}

/** The option that a reply chooses, by its number, its letter or its text. */
export function readChoice(reply: string, texts: readonly string[]): ChoiceReading {
  const reading = readFolded(reply, texts);
  const chosen = texts[Number(reading.choice)];
  const twins = texts.filter((text) => text.toLowerCase() === chosen?.toLowerCase());
  if (twins.length < 2) return reading;
  // Only their case tells apart options such as the genotypes AA and Aa.
  const [named, rival] = twins.filter((text) => reply.split(/[^\p{L}\p{N}]+/u).includes(text));
  return { choice: named && !rival ? texts.indexOf(named) : reading.choice, plain: false };
}
