import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { kindOf, messageOf } from "../core/errors.js";
import type { Observer } from "../core/progress.js";
import type { Case, Task, Trial } from "../core/task.js";
import { type Run, type RunShape, StoreFailure } from "../store/run.js";
import { StoredContext } from "./context.js";
import { Stage } from "./stage.js";

const DEFAULT_CONCURRENCY = 8;
const LONGEST_TURN_MS = 50;
const STAGE_LABELS = { solve: "Generating", score: "Scoring" };

type StageName = keyof typeof STAGE_LABELS;

export interface Control {
  observer?: Observer;
  /** Stops the run, which can be resumed. */
  signal?: AbortSignal;
}

export type TaskOf<Shape extends RunShape> = Task<Shape["input"], Shape["expected"], Shape["output"]>;

/** What a scorer is given. Thousands of trials may be waiting for a score, so a long output stays in the store until it is read. */
class Sides {
  // One getter serves all, since V8 is slow with objects that each have their own. It is enumerable for a scorer's spread.
  static readonly #OUTPUT = {
    enumerable: true,
    get(this: Sides) {
      return this.#trial.output;
    },
  };
  readonly #trial: Trial;
  readonly input: unknown;
  readonly expected: unknown;
  declare readonly output: unknown;

  constructor({ input, expected }: Case, trial: Trial) {
    this.#trial = trial;
    this.input = input;
    this.expected = expected;
    Object.defineProperty(this, "output", Sides.#OUTPUT);
  }
}

/**
 * Fills in the run's missing cells: solves the trials that have no output, and scores those that have no score.
 * Returns the error that stopped it early, if one did.
 */
export async function fillRun<Shape extends RunShape>(
  run: Run<Shape>,
  task: TaskOf<Shape>,
  control: Control = {},
): Promise<unknown> {
  const failure = new AbortController();
  const signal = AbortSignal.any([control.signal ?? [], failure.signal].flat());
  setMaxListeners(0, signal);
  let stoppedBy: unknown;
  let turnBegan = performance.now();
  // When solving stops, as at a budget, the outputs that were paid for are still scored.
  const stopped = { solve: false, score: false };
  const goingOn = (stage: StageName) => !stopped[stage] && !signal.aborted;

  function stop(stage: StageName, error: unknown): void {
    stoppedBy ??= error;
    stopped.solve = stopped[stage] = true;
    if (error instanceof StoreFailure) failure.abort(error);
  }

  /** An error of the store, unlike one of the task, is nobody's fault to record, so it stops the run. */
  const step = (stage: StageName, work: (trial: Trial) => Promise<void>) => async (trial: Trial) => {
    try {
      if (goingOn(stage)) await work(trial);
    } catch (error) {
      stop("score", error);
    }
    // Scorers that never wait would otherwise keep Ctrl-C and the progress bars from their turn.
    const began = turnBegan;
    if (performance.now() - began < LONGEST_TURN_MS) return;
    await nextTurn();
    if (turnBegan === began) turnBegan = performance.now();
  };

  function noteFailure(stage: StageName, trial: Trial, error: unknown): void {
    if (signal.aborted) return;
    if (kindOf(error) === "fault") trial.fault ??= messageOf(error);
    else stop(stage, error);
  }

  function saveScores(trial: Trial): void {
    if (trial.fault !== undefined) trial.faults++;
    run.saveScores(trial);
  }

  async function score(trial: Trial): Promise<void> {
    const sides = new Sides(run.caseOf(trial), trial);
    const context = new StoredContext(run, trial, signal);
    trial.fault = undefined;
    for (const scorer of task.scorers) {
      try {
        trial.scores[scorer.name] ??= await scorer.score(sides, context);
      } catch (error) {
        noteFailure("score", trial, error);
      }
    }
    trial.scored = task.scorers.every(({ name }) => name in trial.scores);
    saveScores(trial);
    if (goingOn("score")) report("score", ++scored);
  }

  async function solve(trial: Trial): Promise<void> {
    let output: Shape["output"] | undefined;
    trial.fault = undefined;
    try {
      output = await task.solve?.(run.caseOf(trial).input, new StoredContext(run, trial, signal));
      if (output === undefined) throw new Error("The task gave no output.");
    } catch (error) {
      noteFailure("solve", trial, error);
    }
    if (output === undefined) {
      saveScores(trial);
    } else {
      run.saveOutput(trial, output);
      scoring.push(trial);
    }
    if (goingOn("solve")) report("solve", ++solved);
  }

  const report = (stage: StageName, done: number) =>
    control.observer?.progress?.(task.stages?.[stage] ?? STAGE_LABELS[stage], done, run.trials.length);
  const solving = new Stage(task.concurrency?.solve ?? DEFAULT_CONCURRENCY, step("solve", solve));
  const scoring = new Stage(task.concurrency?.score ?? DEFAULT_CONCURRENCY, step("score", score));
  // What has faulted goes last, or a few prompts that a server chokes on would stop every resumed run at its start.
  const open = run.trials.filter((trial) => !trial.scored).sort((a, b) => a.faults - b.faults);
  let scored = run.trials.length - open.length;
  let solved = run.trials.length - open.filter((trial) => !("output" in trial)).length;
  if (solved < run.trials.length) report("solve", solved);
  report("score", scored);

  for (const trial of open) ("output" in trial ? scoring : solving).push(trial);
  await solving.drained();
  await scoring.drained();
  const audit = await task.audit?.(run.trials.filter((trial) => "output" in trial));
  if (audit) for (const trial of audit.unsound) run.withdrawOutput(trial, audit.fault);
  run.flush();
  return stoppedBy ?? (signal.aborted ? signal.reason : undefined);
}
