import { groupBy, tally } from "../../core/collections.js";
import { FAULT, NOT_RUN, type Outcome, type Tone } from "./view.js";

/** The product's own labels. Any other, such as those of a user's task, is neutral: nothing says that it is bad. */
const KNOWN: Record<Tone, readonly string[]> = {
  good: ["passed", "judged correct", "right choice", "found first", "accepted", "rightly declined", "with evidence"],
  partial: ["judged partial", "found lower"],
  neutral: [],
  bad: [
    ...["wrong answer", "exception", "syntax error", "timeout", "cut off", "no code found", "memory", "resource limit"],
    ...["judged incorrect", "wrong choice", "no choice", "several choices", "empty answer", "missed"],
    ...["wrongly refused", "failed to decline", "no evidence"],
  ],
  missing: [FAULT, NOT_RUN, "stale", "left out"],
};

export const REJECTED = "rejected: ";

/** How many colours style.css has for each. */
const SHADES: Record<Tone, number> = { good: 2, partial: 1, neutral: 4, bad: 8, missing: 3 };
const TONES = Object.keys(KNOWN) as Tone[];

const toneOf = (outcome: string): Tone =>
  outcome.startsWith(REJECTED) ? "bad" : (TONES.find((tone) => KNOWN[tone].includes(outcome)) ?? "neutral");

/** By tone. Known outcomes keep their order, and so their colours from one report to the next. The rest go by frequency. */
export function paintOutcomes(all: Iterable<string>): Outcome[] {
  const byTone = groupBy(Object.keys(tally(all)), toneOf);
  return TONES.flatMap((tone) => {
    const present = byTone.get(tone) ?? [];
    const ordered = new Set([...KNOWN[tone].filter((name) => present.includes(name)), ...present]);
    return Array.from(ordered, (name, place) => {
      const shade = tone === "missing" ? KNOWN.missing.indexOf(name) : place;
      return { name, tone, paint: `${tone}-${shade % SHADES[tone]}` };
    });
  });
}
