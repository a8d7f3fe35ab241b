// Makes a trial of each sample in a file, and checks them all before any is tested.
import { usageError } from "../../core/errors.js";
import { counted } from "../../core/wording.js";
import { type FileRecord, hasField, requiredText } from "../../files/records.js";
import type { PlannedTrial } from "../../store/run.js";
import type { Spool } from "../../store/spool.js";
import type { Benchmark } from "./benchmark.js";
import { HARNESSES } from "./harnesses/all.js";
import type { SampleReader, Tasks } from "./harnesses/harness.js";
import { misplacedReplyIn, refuseMisplacedReplies } from "./misplaced-replies.js";
import type { ProblemSet } from "./problems.js";
import { hasSampleText, NOT_SCORED, readSamples, sampleText } from "./samples.js";
import type { ImportedOutput } from "./stored.js";
import { taskFinder } from "./task-ids.js";

/** `--out` has a row for a sample that was never made, too. */
function failureIn(record: FileRecord): string | undefined {
  const { result } = record.fields;
  const isUnmade = typeof result === "string" && result.startsWith(NOT_SCORED) && !hasSampleText(record);
  return isUnmade ? `The file has no text for the sample (${result}).` : undefined;
}

const OWN_ROWS: SampleReader = {
  samplesIn(record) {
    const [sample, failure] = [{ row: record.fields, asWritten: record.asWritten }, failureIn(record)];
    return [failure ? { ...sample, failure } : sample];
  },
};

function readerFor(first: FileRecord, tasks: Tasks): SampleReader | Promise<SampleReader> {
  const harness = hasField(first, "task_id") ? undefined : HARNESSES.find(({ wrote }) => wrote(first.fields));
  return harness?.reader(tasks) ?? OWN_ROWS;
}

/** One trial for each sample, in the file's order. The outputs of a large file wait in `spool`. */
export async function importSamples(
  { dataset, extraction }: Benchmark,
  { title, problems, narrowed }: Pick<ProblemSet, "title" | "problems" | "narrowed">,
  path: string,
  { spool, encoding }: { spool: Spool; encoding?: string },
): Promise<{ trials: PlannedTrial<ImportedOutput>[]; notes: string[] }> {
  const find = taskFinder(problems, dataset.aliases);
  const counts = new Map<string, number>();
  const misplaced: { count: number; first?: FileRecord } = { count: 0 };
  let reader: SampleReader | undefined;
  let outsideDates = 0;

  function trialOf(output: ImportedOutput, where: string): PlannedTrial<ImportedOutput> | undefined {
    const record = { fields: output.row, asWritten: output.asWritten, where };
    const written = requiredText(record, "task_id").trim();
    const problem = find(written);
    // The files of other dates are not fetched, so their ids are unknown.
    if (!problem && narrowed) return undefined;
    if (!problem) {
      throw usageError(
        `${where}: ${title} has no task "${written}". Its ids look like "${problems[0]?.taskId}". ` +
          "For samples of another version of a benchmark, give that version's file with --problems.",
      );
    }
    const reply = output.failure === undefined ? misplacedReplyIn(sampleText(record), problem, extraction) : undefined;
    if (reply !== undefined) {
      misplaced.count++;
      misplaced.first ??= record;
      // Another harness's file has no field that its user could name "reply".
      if (reader !== OWN_ROWS) output.row = { ...output.row, solution: undefined, completion: undefined, reply };
    }
    const sample = counts.get(problem.taskId) ?? 0;
    counts.set(problem.taskId, sample + 1);
    return { caseId: problem.taskId, sample, output };
  }

  const trials: PlannedTrial<ImportedOutput>[] = [];
  for await (const records of readSamples(path, encoding)) {
    // A small file comes in one piece.
    const isLarge = trials.length > 0;
    for (const record of records) {
      reader ??= await readerFor(record, { title, problems, find, extraction });
      for (const output of reader.samplesIn(record)) {
        const trial = trialOf(output, record.where);
        if (trial) trials.push(isLarge ? spool.hold(trial) : trial);
        else outsideDates++;
      }
    }
  }
  if (trials.length === 0) throw usageError(`${path} has no samples${outsideDates > 0 ? ` for ${title}` : ""}.`);
  if (reader === OWN_ROWS) refuseMisplacedReplies(misplaced, trials.length);
  const extracted =
    reader !== OWN_ROWS &&
    misplaced.count > 0 &&
    `The code was extracted from ${counted(misplaced.count, "chat reply", "chat replies")} that the file gives as a program.`;
  const leftOut =
    outsideDates > 0 && `Left out: ${counted(outsideDates, "sample")} whose task is not among those of these dates.`;
  return { trials, notes: [reader?.end?.() || [], extracted || [], leftOut || []].flat() };
}
