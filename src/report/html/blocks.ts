import { groupBy } from "../../core/collections.js";
import type { MetricTraits } from "../../core/metric.js";
import type { Trial } from "../../core/task.js";
import { counted } from "../../core/wording.js";
import type { Place, Span } from "../../documents/document.js";
import type { Call, Run, RunShape } from "../../store/run.js";
import { type MetricDefinitions, metricValue } from "../metrics.js";
import { outline } from "../outline.js";
import {
  type Block,
  type CaseOf,
  FAULT,
  type ListedRun,
  NOT_RUN,
  PARTLY_SCORED,
  type RunFigures,
  type SampleOf,
} from "./view.js";

export interface CaseView extends CaseOf<Block> {
  /** Where the reader knows it by another id than the run does. */
  shownId?: string;
}
type Style = Omit<Block, "label" | "pieces">;

/** Nothing where there is no text. An empty text is shown as empty. */
export const block = (label: string, text: string | undefined, style: Style = {}): Block[] =>
  text === undefined ? [] : [{ label, pieces: [text], ...style }];

export function markedBlock(label: string, text: string, marks: readonly Span[], style: Style = {}): Block {
  const pieces: string[] = [];
  let done = 0;
  for (const { start, end } of marks.toSorted((a, b) => a.start - b.start)) {
    if (end <= Math.max(start, done)) continue;
    pieces.push(text.slice(done, start), text.slice(Math.max(start, done), end));
    done = end;
  }
  return { label, pieces: [...pieces, text.slice(done)], ...style };
}

export const foldedGroup = (label: string, parts: Block[], note?: string): Block[] =>
  parts.length === 0 ? [] : [{ label, note, pieces: [], parts, folded: true }];

/** Data of any shape. */
export function dataBlock(label: string, data: unknown, style: Style = {}): Block[] {
  if (data === undefined || data === null) return [];
  if (typeof data !== "object") return block(label, String(data), style);
  return block(label, outline(data).join("\n") || undefined, { language: "text", ...style });
}

export const joined = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" · ");

export const placeOf = ({ source, page, slide, sheet }: Place & { source?: string }): string =>
  joined(source, page !== undefined && `page ${page}`, slide !== undefined && `slide ${slide}`, sheet);

function exchangeBlocks({ model, request: { prompt }, reply }: Call): Block[] {
  const messages = typeof prompt === "string" ? [{ role: "", content: prompt }] : prompt;
  const cost = joined(
    `${counted(reply.inputTokens, "token")} in, ${reply.outputTokens} out`,
    reply.cached ? "from the cache" : reply.latencyMs !== undefined && `${(reply.latencyMs / 1000).toFixed(2)} s`,
    reply.finish === "length" && "cut off at the token limit",
    reply.finish === "refused" && "refused",
    reply.finish === "filtered" && "blocked by the provider's filter",
  );
  return [
    ...messages.flatMap(({ role, content }) =>
      block("Prompt", content, { note: joined(role, model), language: "text" }),
    ),
    ...block("Reply", reply.text, { note: cost, language: "text", tone: "neutral" }),
  ];
}

/** How one kind of run shows its cases. Faults and model calls are shown alike for all. */
export interface Presenter<Shape extends RunShape = RunShape>
  extends Partial<Pick<RunFigures, "curves" | "advice" | "calls" | "counts" | "hasGrid"> & Pick<ListedRun, "review">> {
  noun: string;
  /** How to read the columns of its tables that are no metric of the run. */
  columns?: Record<string, MetricTraits>;
  /** A sample's outcome says whether it passed, so no pass-or-fail value is repeated beside it. */
  outcomeTellsPass?: boolean;
  caseOf(
    id: string,
    trials: Trial<Shape["output"]>[],
  ): Pick<CaseView, "title" | "blocks"> & Partial<Pick<CaseView, "tags" | "shownId">>;
  /** `outcome` is read only if the trial is scored. */
  sampleOf(trial: Trial<Shape["output"]>): { outcome?: string; blocks: Block[] };
}

export function caseViews<Shape extends RunShape>(
  run: Run<Shape>,
  calls: readonly Call[],
  presenter: Presenter<Shape>,
  metrics: MetricDefinitions,
): CaseView[] {
  const definitions = Object.entries(metrics).filter(([, { passFail }]) => !(passFail && presenter.outcomeTellsPass));
  const callsByTrial = groupBy(calls, ({ trial }) => trial);

  function sampleView(trial: Trial<Shape["output"]>): SampleOf<Block> {
    const { outcome = "scored", blocks } = presenter.sampleOf(trial);
    const own = callsByTrial.get(trial.position) ?? [];
    const byName = new Map<string, number>();
    for (const [name, definition] of definitions) {
      const value = metricValue(trial, name, definition);
      if (value !== undefined) byName.set(definition.value ?? name, value);
    }
    const values = [...byName];
    const unscored = values.length > 0 ? PARTLY_SCORED : trial.fault === undefined ? NOT_RUN : FAULT;
    const note = values.length > 0 ? "of one scorer; the scores above stand" : "of the harness, so it is no score";
    return {
      outcome: trial.scored ? outcome : unscored,
      values,
      blocks: [
        ...block("Fault", trial.fault, { note, tone: "missing" }),
        ...blocks,
        ...foldedGroup("Prompts and replies", own.flatMap(exchangeBlocks), counted(own.length, "model call")),
      ],
    };
  }

  const trialsByCase = groupBy(run.trials, ({ caseId }) => caseId);
  return [...run.cases.values()].flatMap(({ id, tags: stored = {} }) => {
    const trials = trialsByCase.get(id);
    if (!trials) return [];
    const { title, blocks, shownId, tags = [] } = presenter.caseOf(id, trials);
    return { id, shownId, title, blocks, tags: [...Object.entries(stored), ...tags], samples: trials.map(sampleView) };
  });
}
