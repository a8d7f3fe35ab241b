import type { ModelSource } from "../core/model.js";
import type { Summary } from "../core/summary.js";
import type { Description } from "../report/summary.js";
import type { Control } from "../run/loop.js";
import type { Run, RunShape } from "../store/run.js";

export interface ResumeOptions extends Control {
  /** Needed where the run's model was an object or a function, which cannot be stored. */
  model?: ModelSource;
  /** Likewise. */
  judge?: ModelSource;
  concurrency?: number;
  workers?: number;
  out?: string;
}

/** What the commands that take a RUN need of one kind of run. */
export interface RunKind<Shape extends RunShape = RunShape> {
  /** From the store alone. */
  describe(run: Run<Shape>): Description;
  /** What `--out` writes, one for each trial. */
  rows(run: Run<Shape>): Iterable<Record<string, unknown>>;
  /** Opens what the stored settings name, and ends in `completeRun`. */
  resume(run: Run<Shape>, options: ResumeOptions): Promise<Summary>;
}
