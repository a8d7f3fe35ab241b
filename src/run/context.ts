import { deriveSeed, digestOf } from "../core/hash.js";
import type { Model, ModelReply, ModelRequest } from "../core/model.js";
import type { Trial, TrialContext } from "../core/task.js";
import type { Run } from "../store/run.js";
import type { Budget } from "./budget.js";

/** What a task sees of the run while it works on one trial. */
export class StoredContext implements TrialContext {
  constructor(
    private readonly run: Run,
    private readonly trial: Trial,
    readonly signal: AbortSignal,
    private readonly budget?: Budget,
  ) {}

  get seed(): number {
    return deriveSeed(this.run.header.seed, this.trial.caseId, this.trial.sample);
  }

  get earlierFaults(): number {
    return this.trial.faults;
  }

  async ask(model: Model, request: ModelRequest): Promise<ModelReply> {
    const key = digestOf(model.name, request);
    const stored = this.run.storedReply(this.trial.position, key);
    if (stored) return stored;
    const reply = await (this.budget?.generate(model, request, this.signal) ?? model.generate(request, this.signal));
    this.run.saveCall(key, { trial: this.trial.position, model: model.name, request, reply });
    return reply;
  }
}
