import { kindOfRun } from "../kinds/registry.js";
import { caseViews } from "../report/html/blocks.js";
import { callFigures, spreadsOf } from "../report/html/figures.js";
import type { Source } from "../report/html/groups.js";
import { outline } from "../report/outline.js";
import { summarize } from "../report/summary.js";
import type { Run } from "../store/run.js";

/** Faults, and what explains a score, such as a failed test's message. */
const errorsOf = ({ trials }: Run) =>
  trials.map(({ fault, scores }) => [fault, Object.values(scores).map(({ detail }) => detail)]);

export async function runSource(run: Run, warning?: string): Promise<Source> {
  const { id, createdAt, seed, settings, versions } = run.header;
  const kind = await kindOfRun(run);
  const description = kind.describe(run);
  const summary = summarize(run, description);
  const presenter = await kind.present(run);
  const { noun, review, columns, counts = [], curves = {}, advice = [], calls: otherCalls = [] } = presenter;
  const calls = [...run.calls()];
  const cases = caseViews(run, calls, presenter, description.metrics);
  return {
    label: summary.name ?? summary.title,
    noun,
    review,
    traits: { ...columns, ...description.metrics },
    measured: { run, description },
    cases,
    origins: [{ ...run.header, headline: undefined }, cases.map(({ tags }) => tags), errorsOf(run)],
    figures: {
      title: summary.title,
      summary,
      createdAt,
      counts,
      tables: summary.tables ?? {},
      warnings: [warning ?? [], summary.warnings].flat(),
      advice,
      curves,
      spreads: spreadsOf(run, description),
      calls: [...otherCalls, ...callFigures(calls)],
      hasGrid: presenter.hasGrid ?? run.trials.length > run.cases.size,
      settings: outline({ run: id, seed, settings, versions }).join("\n"),
    },
  };
}
