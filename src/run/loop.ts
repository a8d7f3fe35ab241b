import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { kindOf, messageOf } from "../core/errors.js";
import type { Observer } from "../core/progress.js";
import type { Task, Trial } from "../core/task.js";
import type { Run, RunShape } from "../store/run.js";
import { StoredContext } from "./context.js";
import { Stage } from "./stage.js";

const DEFAULT_CONCURRENCY = 8;
const LONGEST_TURN_MS = 50;

export interface Control {
  observer?: Observer;
  /** Stops the run, which can be resumed. */
  signal?: AbortSignal;
}

export type TaskOf<Shape extends RunShape> = Task<Shape["input"], Shape["expected"], Shape["output"]>;

/**
 * Fills in the run's missing cells: solves the trials that have no output, and scores those that have no score.
 * Returns the error that stopped it early, if one did.
 */
export async function fillRun<Shape extends RunShape>(
  run: Run<Shape>,
  task: TaskOf<Shape>,
  control: Control = {},
): Promise<unknown> {
  const signal = AbortSignal.any(control.signal ? [control.signal] : []);
  setMaxListeners(0, signal);
  let stoppedBy: unknown;
  let turnBegan = performance.now();
  const goingOn = () => stoppedBy === undefined && !signal.aborted;

  /** An error of the store, unlike one of the task, is nobody's fault to record, so it stops the run. */
  const step = (work: (trial: Trial) => Promise<void>) => async (trial: Trial) => {
    try {
      if (goingOn()) await work(trial);
    } catch (error) {
      stoppedBy ??= error;
    }
    // Scorers that never wait would otherwise keep Ctrl-C and the progress bars from their turn.
    const began = turnBegan;
    if (performance.now() - began < LONGEST_TURN_MS) return;
    await nextTurn();
    if (turnBegan === began) turnBegan = performance.now();
  };

  function noteFailure(trial: Trial, error: unknown): void {
    if (signal.aborted) return;
    if (kindOf(error) === "fault") trial.fault ??= messageOf(error);
    else stoppedBy ??= error;
  }

  function saveVerdict(trial: Trial): void {
    if (trial.fault !== undefined) trial.faults++;
    run.saveVerdict(trial);
  }

  async function score(trial: Trial): Promise<void> {
    const { input, expected } = run.caseOf(trial);
    const context = new StoredContext(run, trial, signal);
    trial.fault = undefined;
    for (const scorer of task.scorers) {
      try {
        trial.scores[scorer.name] ??= await scorer.score({ input, expected, output: trial.output }, context);
      } catch (error) {
        noteFailure(trial, error);
      }
    }
    trial.scored = task.scorers.every(({ name }) => name in trial.scores);
    saveVerdict(trial);
    if (goingOn()) report(task.stages?.score ?? "Scoring", ++scored);
  }

  async function solve(trial: Trial): Promise<void> {
    trial.fault = undefined;
    try {
      trial.output = await task.solve?.(run.caseOf(trial).input, new StoredContext(run, trial, signal));
      if (trial.output === undefined) throw new Error("The task gave no output.");
    } catch (error) {
      noteFailure(trial, error);
    }
    if (trial.output === undefined) {
      saveVerdict(trial);
    } else {
      run.saveOutput(trial);
      scoring.push(trial);
    }
    if (goingOn()) report(task.stages?.solve ?? "Generating", ++solved);
  }

  const report = (stage: string, done: number) => control.observer?.progress?.(stage, done, run.trials.length);
  const solving = new Stage(task.concurrency?.solve ?? DEFAULT_CONCURRENCY, step(solve));
  const scoring = new Stage(task.concurrency?.score ?? DEFAULT_CONCURRENCY, step(score));
  const open = run.trials.filter((trial) => !trial.scored);
  let scored = run.trials.length - open.length;
  let solved = run.trials.length - open.filter((trial) => trial.output === undefined).length;
  if (solved < run.trials.length) report(task.stages?.solve ?? "Generating", solved);
  report(task.stages?.score ?? "Scoring", scored);

  for (const trial of open) (trial.output === undefined ? solving : scoring).push(trial);
  await solving.drained();
  await scoring.drained();
  run.flush();
  return stoppedBy ?? (signal.aborted ? signal.reason : undefined);
}
