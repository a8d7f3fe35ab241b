// What a summary says of a run that has answers, beyond the figures that `score` gives too.

import { groupBy, tally } from "../../core/collections.js";
import type { Summary } from "../../core/summary.js";
import type { Trial } from "../../core/task.js";
import { counted, someOf } from "../../core/wording.js";
import type { Description } from "../../report/description.js";
import { estimateMetrics, type MetricDefinitions } from "../../report/metrics.js";
import type { Run } from "../../store/run.js";
import { adviceOn } from "./advice.js";
import { DIAGNOSES, diagnosisOf } from "./diagnosis.js";
import type { QaOutput } from "./output.js";
import { whyLeftOut } from "./recall.js";
import { isGradedEssay, WRONGLY_REFUSED } from "./scorers.js";
import type { QaShape } from "./shape.js";
import type { Survey } from "./survey.js";
import { undecidedWarnings } from "./undecided.js";

type Trials = readonly Trial<QaOutput>[];
export type Findings = Pick<Description, "tables" | "warnings" | "notes">;

/** The folder that all the paths are in. */
function sharedFolder(paths: readonly string[]): string {
  let folder = paths[0] ?? "";
  do folder = folder.replace(/(?<![^\\/])[^\\/]*[\\/]?$/, "");
  while (!paths.every((path) => path.startsWith(folder)));
  return folder;
}

/** Results by one of the cases' tags, in a few leading metrics. The weakest documents come first. */
export function breakdown(run: Run<QaShape>, tag: "type" | "document", definitions: MetricDefinitions): Findings {
  const groups = groupBy(run.trials, (trial) => run.caseOf(trial).tags?.[tag]);
  groups.delete(undefined);
  if (groups.size < 2) return {};
  const folder = sharedFolder([...groups.keys()] as string[]);
  const rows = Array.from(groups, ([path = "", members]) => {
    const name = path.slice(folder.length);
    const estimates = estimateMetrics(run, definitions, members);
    return { name, lead: Object.values(estimates)[0]?.value ?? 1, cells: { questions: members.length, ...estimates } };
  });
  if (tag === "document") rows.sort((a, b) => a.lead - b.lead);
  return { tables: { [`By ${tag}`]: Object.fromEntries(rows.map(({ name, cells }) => [name, cells])) } };
}

export function diagnosisFindings(run: Run<QaShape>, trials: Trials): Findings {
  const found = trials.flatMap((trial) => diagnosisOf(trial) ?? []);
  if (found.length === 0) return {};
  const counts = tally(found);
  const arms = {
    "with no documents": { value: "right-without-documents" },
    "as tested": { value: "right-as-tested" },
    "with the true evidence": { value: "right-with-evidence" },
  };
  const tables: Summary["tables"] = {
    Diagnosis: Object.fromEntries(DIAGNOSES.map((name) => [name, { questions: counts[name] ?? 0 }])),
    Answering: Object.fromEntries(
      Object.entries(estimateMetrics(run, arms, trials)).map(([name, estimate]) => [name, { right: estimate }]),
    ),
  };
  const byWords = !run.header.facts.judge && trials.some((trial) => !run.caseOf(trial).input.options);
  const known = (counts["knew it anyway"] ?? 0) > found.length / 2;
  const advice = adviceOn(trials).map(({ text }) => text);
  const undiagnosed = trials.filter((trial) => !trial.scored && !whyLeftOut(run.caseOf(trial).expected)).length;
  return {
    tables,
    warnings: known ? ["The model knew most answers with no documents, so this set says little about retrieval."] : [],
    notes: [
      ...(advice.length > 0 ? advice : ["Nothing to mend: every diagnosed answer was right."]),
      ...(undiagnosed > 0 ? [`The diagnosis leaves out ${counted(undiagnosed, "question")} not fully scored.`] : []),
      ...(byWords
        ? [
            "With no judge, the diagnosis takes an answer as right if it has the reference's key words, and sees no invented claim.",
          ]
        : []),
    ],
  };
}

/** What the figures leave out or should be read with. */
export function answerFindings(
  run: Run<QaShape>,
  trials: Trials,
  metrics: MetricDefinitions,
  { withoutPassages, hidesPassages }: Survey,
): Findings {
  const { facts } = run.header;
  const answered = trials.filter(({ output }) => output);
  const count = (holds: (trial: Trial<QaOutput>) => unknown) => answered.filter(holds).length;
  const say = (number: number, sentence: (answers: string) => string) =>
    number > 0 ? [sentence(counted(number, "answer"))] : [];
  const essays = count((trial) => isGradedEssay(run.caseOf(trial).input, run.caseOf(trial).expected));
  const searched = answered.filter(
    (trial) => !["unanswerable", "summary"].includes(whyLeftOut(run.caseOf(trial).expected) ?? ""),
  );
  const bare = searched.filter((trial) => withoutPassages.has(trial));
  const missed = bare.filter(({ caseId }) => !hidesPassages(caseId)).length;
  const unreferenced = count((trial) => {
    const { input, expected } = run.caseOf(trial);
    return !input.options && expected.type !== "irrelevant" && !isGradedEssay(input, expected);
  });
  const figures = estimateMetrics(run, {
    abstention: metrics.abstention ?? {},
    refused: { ...metrics[WRONGLY_REFUSED], value: WRONGLY_REFUSED },
  });
  const unused = facts.unusedRows ?? [];
  return {
    warnings: [
      ...say(
        count(({ output }) => output?.finish === "length"),
        (answers) => `The token limit cut off ${answers}. Raise --max-output-tokens.`,
      ),
      ...say(
        count(({ output }) => output?.answer?.trim() === "" && output.finish !== "filtered"),
        (answers) => `The system left ${answers} empty, which scores 0.`,
      ),
      ...undecidedWarnings(trials),
      ...say(
        essays > 0 ? unreferenced : 0,
        (answers) => `The text metrics leave out ${answers} whose reference is empty.`,
      ),
      ...(unused.length > 0
        ? [`No question matches ${counted(unused.length, "row")} of the answers: ${someOf(unused, 5)}.`]
        : []),
      ...say(
        missed,
        (answers) => `${answers} came with no passages, which counts as a miss in recall and faithfulness.`,
      ),
    ],
    notes: [
      ...(figures.abstention && figures.refused
        ? [
            `Read abstention beside this: ${Number((100 * figures.refused.value).toFixed(1))}% of the answerable questions were wrongly refused.`,
          ]
        : []),
      ...(essays === 0 && unreferenced > 0
        ? ["There are no references, so no figure says whether the answers are right."]
        : []),
      ...(essays > 0 && !facts.judge
        ? ["The judge was left out, and faithfulness with it: name one with --judge."]
        : []),
      ...say(
        bare.length - missed,
        (answers) => `Recall and faithfulness leave out ${answers} that came with no passages.`,
      ),
    ],
  };
}
