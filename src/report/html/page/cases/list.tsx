import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { itemAt, sum } from "../../../../core/collections.js";
import type { Explorer } from "../../view.js";
import { count, number } from "../format.js";
import { linkTo, type Selection } from "../selection.js";
import { CaseRow } from "./case.js";
import { Filters } from "./filters.js";
import { markHits } from "./hits.js";
import { useSelection } from "./navigation.js";
import { blockSearch, type Row, selectRows, shownRuns } from "./rows.js";
import { useStateOf } from "./state.js";

const PAGE_ROWS = 50;

function describeFound(rows: readonly Row[], total: number, noun: string): string {
  const cases = rows.length === total ? count(total, noun) : `${number(rows.length)} of ${count(total, noun)}`;
  const sides = rows.flatMap(({ sides }) => sides);
  if (!sides.some(({ listed }) => listed && listed.samples.length > 1)) return cases;
  return `${cases}, ${count(sum(sides.map(({ matching }) => matching.length)), "sample")}`;
}

interface ResultsProps {
  explorer: Explorer;
  selection: Selection;
  rows: readonly Row[];
  allOpen: boolean;
}

function Results({ explorer, selection, rows, allOpen }: ResultsProps) {
  const view = linkTo(selection);
  const [limit, setLimit] = useStateOf(view, PAGE_ROWS);
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => (list.current ? markHits(list.current, selection.search) : undefined),
    [selection.search, rows.length === 0],
  );
  if (rows.length === 0) return <p class="card empty">No case fits the search and filters.</p>;
  const left = rows.length - limit;
  return (
    <div class="card rows" ref={list}>
      {rows.slice(0, limit).map((row) => (
        <CaseRow
          key={row.listed.key}
          explorer={explorer}
          row={row}
          view={view}
          selection={selection}
          opened={allOpen || rows.length === 1}
        />
      ))}
      {left > 0 && (
        <button id="more" type="button" onClick={() => setLimit(2 * limit)}>
          Show {number(Math.min(left, limit))} more{left > limit && ` of the other ${number(left)}`}
        </button>
      )}
    </div>
  );
}

export function CaseList({ explorer }: { explorer: Explorer }) {
  const [selection, select] = useSelection();
  const [opened, setOpened] = useState<boolean>();
  const search = useMemo(() => blockSearch(explorer), [explorer]);
  const { rows, total } = useMemo(() => selectRows(explorer, selection, search), [explorer, selection, search]);
  const shown = shownRuns(explorer.runs, selection);
  const { noun, review } = itemAt(explorer.runs, itemAt(shown, 0));
  const allOpen = opened ?? review;
  const { run, beside, metric, order, ...filters } = selection;
  return (
    <>
      <Filters explorer={explorer} shown={shown} selection={selection} onSelect={select} />
      <p class="status">
        <output id="found">{describeFound(rows, total, noun)}</output>
        <button type="button" onClick={() => setOpened(!allOpen)}>
          {allOpen ? "Close all" : "Open all"}
        </button>
        {Object.values(filters).some(Boolean) && (
          <button type="button" onClick={() => select({ run, beside, metric, order })}>
            Clear the filters
          </button>
        )}
        <span class="keys">
          <kbd>/</kbd> search <kbd>j</kbd> <kbd>k</kbd> next and previous <kbd>Enter</kbd> open <kbd>←</kbd>{" "}
          <kbd>→</kbd> samples
        </span>
      </p>
      <Results explorer={explorer} selection={selection} rows={rows} allOpen={allOpen} />
    </>
  );
}
