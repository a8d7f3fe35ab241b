import { mean } from "../../core/collections.js";
import type { Summary } from "../../core/summary.js";
import type { Case } from "../../core/task.js";
import { comparableText, counted, someOf } from "../../core/wording.js";
import { keepSpellings } from "../../files/json-numbers.js";
import type { Description } from "../../report/description.js";
import { trialValue } from "../../report/metrics.js";
import { metricsIn, referenceFree } from "../../scorers/metrics.js";
import { agreementOf } from "../../stats/agreement.js";
import type { Run } from "../../store/run.js";
import { answerColumns, describeAnswers } from "../answers/figures.js";
import type { AnswerFacts, AnswerSettings } from "../answers/settings.js";
import type { Columns } from "./columns.js";

export interface ScoreShape {
  settings: AnswerSettings & { file?: string; model?: string; limit?: number };
  facts: AnswerFacts & { columns: Columns };
  /** `fields` are the rest of the row. */
  input: { question?: string; fields?: Record<string, unknown>; asWritten?: Record<string, string> };
  expected: { references: readonly string[]; label?: boolean; mismatch?: readonly string[] };
  output: string;
}

const AGREEMENT = "Agreement with labels";

function describeAgreement(run: Run<ScoreShape>): Pick<Description, "tables" | "notes"> {
  const { settings, facts } = run.header;
  const { label, unusedLabel } = facts.columns;
  if (unusedLabel)
    return { notes: [`No agreement is given: "${unusedLabel}" holds no labels such as 1 and 0, or yes and no.`] };
  if (label === undefined) return {};
  const labelled = run.trials.flatMap((trial) => {
    const { id, cluster = id, expected } = run.caseOf(trial);
    return expected.label === undefined
      ? []
      : { trial, cluster, right: expected.label, references: expected.references };
  });
  const metrics = metricsIn(settings);
  const table: NonNullable<Summary["tables"]>[string] = {};
  const free = referenceFree(metrics).map(([name]) => name);
  for (const metric of new Set([...settings.metrics, ...free])) {
    const valued = labelled.flatMap(({ trial, cluster, right, references }) => {
      const value = references.length > 0 || free.includes(metric) ? trialValue(trial, metric) : undefined;
      return value === undefined ? [] : { value, cluster, right };
    });
    const agreement = agreementOf(valued, metrics[metric]?.threshold);
    if (agreement) table[metric] = { ...agreement, rows: valued.length };
  }
  if (Object.keys(table).length === 0) {
    return { notes: ["No agreement is given: it needs scored answers labelled right and others labelled wrong."] };
  }
  const shareRight = mean(labelled.map(({ right }) => Number(right)));
  const notes = [
    `Always saying "${shareRight < 0.5 ? "wrong" : "right"}" would have accuracy ${Math.max(shareRight, 1 - shareRight).toFixed(4)}, kappa 0 and AUC 0.5.`,
  ];
  const fitted = Object.keys(table).filter((metric) => metrics[metric]?.threshold === undefined);
  if (fitted.length > 0) {
    notes.push(
      `For ${fitted.join(", ")} the threshold is fitted to the labels, so accuracy and kappa are cross-validated.`,
    );
  }
  return { tables: { [AGREEMENT]: table }, notes };
}

/** Where every row has a label there is nothing to infer. */
function partialLabels({ cases }: Run<ScoreShape>): Description["labels"] {
  const labels = new Map<string, number>();
  for (const { id, expected } of cases.values())
    if (expected.label !== undefined) labels.set(id, Number(expected.label));
  return labels.size < cases.size ? new Map([["judge", labels]]) : undefined;
}

function authorsOf(run: Run<ScoreShape>): string[] {
  const { settings, facts } = run.header;
  if (settings.model !== undefined) return [settings.model];
  const column = facts.columns.model;
  if (column === undefined) return [];
  return [...new Set(Array.from(run.cases.values(), ({ input }) => String(input.fields?.[column])))];
}

export function describeScores(run: Run<ScoreShape>): Description {
  const { settings, facts } = run.header;
  // No answer can score against an empty reference, so its 0 says nothing of the answer.
  const excluded = new Set<string>();
  for (const { id, expected } of run.cases.values()) if (expected.references.length === 0) excluded.add(id);
  const trials = excluded.size === 0 ? run.trials : run.trials.filter(({ caseId }) => !excluded.has(caseId));
  const answers = describeAnswers(trials, settings, facts, authorsOf(run));
  const agreement = describeAgreement(run);
  const { candidate, references } = facts.columns;
  for (const definition of Object.values(answers.metrics)) {
    if (!definition.scope) definition.leftOut = (caseId) => (excluded.has(caseId) ? "excluded" : undefined);
  }
  if (excluded.size > 0 && references.length > 0) {
    const hasFree = Object.values(answers.metrics).some(({ scope }) => scope);
    answers.counts.excluded = excluded.size;
    answers.warnings.push(
      `The figures ${hasFree ? "that need a reference " : ""}leave out ${counted(excluded.size, "row")} with an empty reference: ${someOf([...excluded])}.`,
    );
  }
  const against = references.length > 0 ? ` against "${references.join('", "')}"` : "";
  return {
    ...answers,
    title: `${settings.file ?? "Pairs"} (${counted(run.trials.length, "row")}), "${candidate}"${against}`,
    identify({ input, expected: { references } }: Case<ScoreShape["input"], ScoreShape["expected"]>) {
      return {
        asked: input.question ? comparableText(input.question) : references.map(comparableText),
        key: references.map(comparableText).sort(),
      };
    },
    labels: partialLabels(run),
    tables: agreement.tables,
    notes: [...(agreement.notes ?? []), ...answers.notes],
  };
}

export function* scoreRows(run: Run<ScoreShape>): Generator<Record<string, unknown>> {
  const { settings, facts } = run.header;
  const {
    candidate,
    question,
    references: [reference],
  } = facts.columns;
  const columnsOf = answerColumns(settings);
  for (const trial of run.trials) {
    const { input, expected } = run.caseOf(trial);
    const row: Record<string, unknown> = {};
    if (question !== undefined) row[question] = input.question;
    if (reference !== undefined) row[reference] = expected.references[0];
    row[candidate] = trial.output;
    const scores = columnsOf(trial);
    Object.assign(row, input.fields, scores);
    // Beside earlier scores it is an earlier run's, and otherwise the user's own column.
    const hasOldFault = "fault" in row && Object.keys(scores).some((name) => name in Object(input.fields));
    if (trial.fault !== undefined || hasOldFault) row.fault = trial.fault;
    yield keepSpellings(row, input.asWritten);
  }
}
