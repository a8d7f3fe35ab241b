// The summary's tables, with the runs of a group in one.

import { sum } from "../../../../core/collections.js";
import type { Metric } from "../../../../core/summary.js";
import type { RunFigures } from "../../view.js";
import { number, percent, runPaint, shortPath } from "../format.js";
import { linkTo } from "../selection.js";
import { CountBar, domainOf, EstimateCell } from "./bars.js";
import { Card, entryOf, Table, unique, useExplorer, Who } from "./frame.js";

/** A question set may have thousands of documents. The filter under Cases has them all. */
const MOST_ROWS = 40;

const CAPTIONS: Record<string, string> = {
  Diagnosis: "Why each answer was right or wrong.",
  Answering: "The same questions, asked three ways.",
};

const DIAGNOSIS_PAINTS: Record<string, string> = {
  "right thanks to the documents": "good-0",
  "knew it anyway": "good-1",
  "retrieval missed it": "bad-1",
  "misread it": "bad-0",
};

/** Gives the link to a row's cases, where the table goes by one of their tags. */
function useRowLinks(heading: string, runs: RunFigures[]) {
  const tag = heading.replace(/^By /, "").toLowerCase();
  const listed = useExplorer().runs;
  const valuesIn = ({ index }: RunFigures) =>
    unique(
      listed[index]?.cases.flatMap(({ tags }) => tags.flatMap(([name, value]) => (name === tag ? value : []))) ?? [],
    );
  const values = new Map(runs.map((run) => [run, valuesIn(run)]));
  return (run: RunFigures, row: string, beside?: string) => {
    // The table leaves out the folder that all the documents are in.
    const fitting = values.get(run)?.filter((value) => value.endsWith(row));
    const [value] = fitting?.sort((a, b) => a.length - b.length) ?? [];
    return value && linkTo({ run: String(run.index), beside, [`by-${tag}`]: value });
  };
}

function Counts({ heading, runs }: { heading: string; runs: RunFigures[] }) {
  const linkOf = useRowLinks(heading, runs);
  return (
    <Card title={heading} caption={entryOf(CAPTIONS, heading)}>
      {runs.map((run) => {
        const rows = Object.entries(entryOf(run.tables, heading) ?? {});
        const sizes = rows.map(([name, cells]) => [name, Number(Object.values(cells)[0])] as const);
        const total = sum(sizes.map(([, size]) => size));
        return (
          <div class="part counts" key={run.index}>
            <Who run={run} />
            {sizes.slice(0, MOST_ROWS).map(([name, size]) => (
              <a class="bar-row" key={name} href={linkOf(run, name, "none")}>
                <bdi title={name}>{shortPath(name)}</bdi>{" "}
                <CountBar share={size / total} paint={entryOf(DIAGNOSIS_PAINTS, name) ?? runPaint(run.index)} />{" "}
                <b>{number(size)}</b> <small>{percent(size / total)}</small>
              </a>
            ))}
            {sizes.length > MOST_ROWS && <p class="quiet">and {number(sizes.length - MOST_ROWS)} more</p>}
          </div>
        );
      })}
    </Card>
  );
}

/** One cell's value in each run. */
function Cell({
  name,
  runs,
  pick,
}: {
  name: string;
  runs: RunFigures[];
  pick(run: RunFigures): number | Metric | undefined;
}) {
  const values = runs.map(pick);
  const [first] = values;
  if (typeof first === "number" && values.every((value) => value === first)) return <>{number(first)}</>;
  const domain = domainOf(values.filter((value) => typeof value !== "number"));
  return (
    <>
      {runs.map((run, place) => {
        const value = values[place];
        return (
          value !== undefined && (
            <span class="of-run" key={run.index}>
              {runs.length > 1 && <Who run={run} short />}
              {typeof value === "number" ? (
                number(value)
              ) : (
                <EstimateCell name={name} metric={value} domain={domain} paint={runPaint(run.index)} />
              )}
            </span>
          )
        );
      })}
    </>
  );
}

export function FurtherTable({ heading, runs: all }: { heading: string; runs: RunFigures[] }) {
  const linkOf = useRowLinks(heading, all);
  const tableOf = (run: RunFigures) => entryOf(run.tables, heading) ?? {};
  const runs = all.filter((run) => Object.keys(tableOf(run)).length > 0);
  const cells = runs.flatMap((run) => Object.values(tableOf(run)));
  const columns = unique(cells.flatMap(Object.keys));
  const [first] = runs;
  if (!first) return null;
  if (columns.length === 1 && cells.flatMap(Object.values).every(Number.isInteger)) {
    return <Counts heading={heading} runs={runs} />;
  }
  const rows = unique(runs.flatMap((run) => Object.keys(tableOf(run)))).map((row) => [
    <a key="name" href={linkOf(first, row)}>
      <bdi>{row}</bdi>
    </a>,
    ...columns.map((column) => (
      <Cell key={column} name={column} runs={runs} pick={(run) => entryOf(entryOf(tableOf(run), row), column)} />
    )),
  ]);
  return (
    <Card title={heading} caption={entryOf(CAPTIONS, heading)} wide={columns.length > 1}>
      <Table head={["", ...columns]} rows={rows} />
    </Card>
  );
}

/** The headline of several runs has an interval for only one of their metrics. */
export function AllFigures({ runs }: { runs: RunFigures[] }) {
  const names = unique(runs.flatMap(({ summary }) => Object.keys(summary?.metrics ?? {})));
  if (runs.length < 2 || names.length < 2) return null;
  const hasFloor = runs.some(({ summary }) =>
    Object.values(summary?.metrics ?? {}).some(({ floor }) => floor !== undefined),
  );
  return (
    <Card
      title="Every figure"
      caption={`Each run on its own cases, with 95% intervals.${hasFloor ? " An upright line is a floor." : ""}`}
      wide
    >
      <div class="figures">
        {names.map((name) => (
          <div key={name}>
            <h4>{name}</h4>
            <Cell name={name} runs={runs} pick={({ summary }) => entryOf(summary?.metrics, name)} />
          </div>
        ))}
      </div>
    </Card>
  );
}
