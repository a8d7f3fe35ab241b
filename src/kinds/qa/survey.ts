// What a run's outputs lack. They are read once, since those of a large run come from the store each time.

import type { Trial } from "../../core/task.js";
import { gradedText } from "../../scorers/answer.js";
import type { Run } from "../../store/run.js";
import { showsPassages } from "./output.js";
import type { QaShape } from "./shape.js";

/** An id or an address has no space. Chinese text has none either, but is not ASCII. */
const ID = /^[!-~]+$/;
const FILE_NAME = /^.{1,200}\.[a-z][a-z\d]{1,4}(?:[#:_]\S{1,40})?$/i;

const looksLikeName = (text: string): boolean => ID.test(text) || FILE_NAME.test(text);

export function surveyOutputs({ trials, cases, header }: Run<QaShape>) {
  const [withoutPassages, withoutContext, empty] = [new Set<Trial>(), new Set<Trial>(), new Set<Trial>()];
  const silent = new Set<string>();
  const sources = new Set([...cases.values()].flatMap(({ expected }) => expected.evidence.map(({ source }) => source)));
  let [hasOutputs, reportsPassages, givesText] = [false, false, false];
  let firstPassage: string | undefined;
  for (const trial of trials) {
    const { output, scores } = trial;
    if (!output) continue;
    hasOutputs = true;
    if (showsPassages(output)) reportsPassages = true;
    else silent.add(trial.caseId);
    if (!output.context?.length) withoutContext.add(trial);
    if (!output.context?.length && !output.passages) withoutPassages.add(trial);
    if (output.answer !== undefined && gradedText(output.answer) === "") empty.add(trial);
    if (givesText) continue;
    const texts = output.context?.map(({ text }) => text.trim()).filter(Boolean) ?? [];
    firstPassage ??= texts[0];
    givesText =
      Boolean(output.passages || scores.retrieval?.values.mrr) ||
      texts.some((text) => !sources.has(text) && !looksLikeName(text));
  }
  /** One of them, if all that a user's system gave as passages are names of files or ids, and none held any evidence. */
  const nameGivenAsPassage = givesText ? undefined : firstPassage;
  // A system that shows its passages for some questions has missed the others. A file may just not have recorded them.
  const isRecorded = header.settings.system?.kind === "recorded";
  const hidesAll = (hasOutputs && !reportsPassages) || nameGivenAsPassage !== undefined;
  const hidesPassages = (caseId: string) => hidesAll || (isRecorded && silent.has(caseId));
  return { withoutPassages, withoutContext, empty, hidesPassages, nameGivenAsPassage };
}

export type Survey = ReturnType<typeof surveyOutputs>;
