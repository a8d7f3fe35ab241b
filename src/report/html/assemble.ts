import { itemAt } from "../../core/collections.js";
import { memoized } from "../../core/memo.js";
import { packageVersion } from "../../store/catalog.js";
import { chineseScriptOf } from "../../text/script.js";
import type { CaseView } from "./blocks.js";
import { type Grouped, type Grouping, groupSources, type Source } from "./groups.js";
import { paintOutcomes } from "./outcomes.js";
import { shortPathsOf } from "./paths.js";
import { mapTexts, textCleaner } from "./privacy.js";
import type { Block, BlockOf, ListedCase, ListedRun, Report } from "./view.js";

const TITLE_START = /^.{0,200}/su;
const TITLES_SAMPLED = 200;
const NAMES_REMEMBERED = 1000;

/** Keeps each distinct block once: a task's samples share their prompt, and many repeat each other. */
function blockTable(clean: (text: string) => string) {
  const blocks: BlockOf<number>[] = [];
  const places = new Map<string, number>();
  function placeOf(block: Block): number {
    const flat = (block.parts ? { ...block, parts: block.parts.map(placeOf) } : block) as BlockOf<number>;
    const key = JSON.stringify(flat);
    let place = places.get(key);
    if (place === undefined) {
      const { label, note, pieces } = flat;
      place = blocks.push({ ...flat, label: clean(label), note: note && clean(note), pieces: pieces.map(clean) }) - 1;
      places.set(key, place);
    }
    return place;
  }
  return { blocks, placeOf };
}

/** One Han character is drawn differently in Taiwan, China and Japan. */
function glyphLanguage(cases: readonly CaseView[]): string | undefined {
  const text = cases
    .slice(0, TITLES_SAMPLED)
    .map(({ title }) => TITLE_START.exec(title)?.[0])
    .join("\n");
  if (/\p{sc=Hiragana}/u.test(text)) return "ja";
  if (!/\p{sc=Han}/u.test(text)) return undefined;
  return chineseScriptOf(text) === "simplified" ? "zh-Hans" : "zh-Hant";
}

export function assembleReport(sources: readonly Source[], grouping: Grouping = {}): Report {
  const clean = textCleaner(sources.map(({ origins }) => origins));
  const cleanName = memoized(clean, NAMES_REMEMBERED);
  const { blocks, placeOf } = blockTable(clean);
  const { groups, members } = groupSources(sources, grouping);

  function listedCase(
    { id, shownId = id, title, tags, blocks, samples }: CaseView,
    { keys, scores }: Grouped,
  ): ListedCase {
    const own: [string, number][] = [];
    for (const [name, values] of scores) {
      const value = values.get(id);
      if (value !== undefined) own.push([cleanName(name), value]);
    }
    return {
      id: clean(shownId),
      tags: tags.map(([name, value]) => [cleanName(name), clean(value)]),
      scores: Object.fromEntries(own),
      title: TITLE_START.exec(clean(title).trimStart())?.[0].replace(/\s+/g, " ") ?? "",
      key: keys.get(id) ?? -1,
      blocks: blocks.map(placeOf),
      samples: samples.map((sample) => ({
        outcome: cleanName(sample.outcome),
        values: sample.values.map(([name, value]) => [cleanName(name), value]),
        blocks: sample.blocks.map(placeOf),
      })),
    };
  }

  const runs = sources.map(({ noun, cases, measured, review = false }, index): ListedRun => {
    const member = itemAt(members, index);
    return {
      ...mapTexts(
        {
          label: member.label,
          metrics: member.metrics,
          lowerIsBetter: member.lowerIsBetter,
          markedOtherwise: member.markedOtherwise,
        },
        clean,
      ),
      group: member.group,
      noun,
      language: glyphLanguage(cases),
      isSet: !measured,
      review,
      cases: cases.map((view) => listedCase(view, member)),
    };
  });
  const outcomes = runs.flatMap(({ cases }) => cases.flatMap(({ samples }) => samples.map(({ outcome }) => outcome)));
  const shortPaths = shortPathsOf([
    ...runs.flatMap(({ cases }) => cases.flatMap(({ tags }) => tags.map(([, value]) => value))),
    ...blocks.flatMap(({ note }) => note?.split(" · ") ?? []),
  ]);
  // Where one run's metric and another's column share a name, the metric has the label and the last word.
  const traits = sources
    .flatMap((source) => Object.entries(source.traits ?? {}))
    .sort(([, one], [, other]) => Number("label" in one) - Number("label" in other))
    .map(([name, { label, share, passFail, unit, axis }]) => [name, { label, share, passFail, unit, axis }]);
  return {
    title: runs
      .map(({ label }) => label)
      .join(runs.length === 2 && groups.length === 1 && !grouping.file ? " against " : ", "),
    version: packageVersion(),
    groups: mapTexts(groups, clean),
    shortfall: grouping.file?.shortfall && clean(grouping.file.shortfall),
    explorer: {
      runs,
      traits: mapTexts(Object.fromEntries(traits), clean),
      outcomes: paintOutcomes(outcomes),
      blocks,
      shortPaths,
    },
  };
}
