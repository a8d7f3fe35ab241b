import { sum } from "../../../../core/collections.js";
import type { ListedRun, Outcome, RunFigures } from "../../view.js";
import { OutcomeName, outcomeCounts } from "../badges.js";
import { count, number, percent } from "../format.js";
import { gridLayout } from "../grid-layout.js";
import { linkTo } from "../selection.js";
import { CountBar } from "./bars.js";
import { Card, useExplorer, useListed, Who } from "./frame.js";

const LARGEST_CELL_PIXELS = 36;
/** Beyond this the gaps between cells are finer than a pixel, and only blur the drawing. */
const MOST_COLUMNS_WITH_GAPS = { phone: 80, desk: 200 };

const countsOf = (listed: ListedRun | undefined, outcomes: readonly Outcome[]) =>
  outcomeCounts(listed?.cases.flatMap(({ samples }) => samples) ?? [], outcomes);

/** A path for each outcome, whose dashes are the cells: an element for each of 16,400 samples would be slow to open. */
function Grid({ run }: { run: RunFigures }) {
  const { outcomes } = useExplorer();
  const { cases, noun } = useListed(run);
  const { columns, rows, width, height } = gridLayout(cases, outcomes);
  const density = width > MOST_COLUMNS_WITH_GAPS.desk ? "dense" : width > MOST_COLUMNS_WITH_GAPS.phone ? "fine" : "";
  const strokes = new Map<string, string>();
  for (const { listed, x, bottom } of columns) {
    let level = bottom;
    for (const [{ name }, size] of outcomeCounts(listed.samples, outcomes)) {
      strokes.set(name, `${strokes.get(name) ?? ""}M${x + 0.5} ${level}v-${size}`);
      level -= size;
    }
  }
  return (
    <div class="part">
      <Who run={run} />
      <svg
        class={`grid ${density}`}
        data-run={run.index}
        viewBox={`0 0 ${width} ${height}`}
        width={width * LARGEST_CELL_PIXELS}
        role="img"
        aria-label={`The outcomes of ${count(cases.length, noun)}, with up to ${count(rows, "sample")} each`}
      >
        <title />
        {outcomes.map(
          ({ name, paint }) => strokes.has(name) && <path key={name} class={paint} d={strokes.get(name)} />,
        )}
      </svg>
    </div>
  );
}

export function Grids({ runs }: { runs: RunFigures[] }) {
  const explorer = useExplorer();
  const shown = runs.filter(({ hasGrid }) => hasGrid);
  const listed = shown.flatMap(({ index }) => explorer.runs[index] ?? []);
  const [first] = listed;
  if (!first) return null;
  const present = new Set(listed.flatMap((run) => countsOf(run, explorer.outcomes).map(([outcome]) => outcome)));
  const caption = listed.some(({ cases }) => cases.some(({ samples }) => samples.length > 1))
    ? `A column for each ${first.noun}, best first, and a cell for each sample.`
    : `A cell for each ${first.noun}, in order.`;
  return (
    <Card title={`Every ${first.noun} and sample`} caption={`${caption} Click one to read it.`}>
      <div class="parts">
        {shown.map((run) => (
          <Grid key={run.index} run={run} />
        ))}
      </div>
      <p class="legend">
        {explorer.outcomes.map(
          (outcome) => present.has(outcome) && <OutcomeName key={outcome.name} outcome={outcome} />,
        )}
      </p>
    </Card>
  );
}

export function Outcomes({ runs }: { runs: RunFigures[] }) {
  const { outcomes, runs: listed } = useExplorer();
  const counted = runs.map((run) => ({ run, counts: countsOf(listed[run.index], outcomes) }));
  // "All were scored" is no news.
  if (counted.every(({ counts }) => counts.length < 2 && (counts[0]?.[0].tone ?? "neutral") === "neutral")) return null;
  return (
    <Card title="Outcomes">
      <div class="columns">
        {counted.map(({ run, counts }) => {
          const total = sum(counts.map(([, size]) => size));
          // What has no score must not lower the share that passed.
          const scored = sum(counts.map(([{ tone }, size]) => (tone === "missing" ? 0 : size)));
          return (
            <div class="part" key={run.index}>
              <Who run={run} />
              {counts.map(([{ name, paint, tone }, size]) => (
                <a class="bar-row" key={name} href={linkTo({ run: String(run.index), beside: "none", outcome: name })}>
                  <span>{name}</span> <CountBar share={size / total} paint={paint} /> <b>{number(size)}</b>{" "}
                  <small>{tone === "missing" ? "no score" : percent(size / scored)}</small>
                </a>
              ))}
            </div>
          );
        })}
      </div>
    </Card>
  );
}
