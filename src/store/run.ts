import type { ModelReply, ModelRequest } from "../core/model.js";
import type { Bounds, Summary } from "../core/summary.js";
import type { Case, Trial } from "../core/task.js";
import type { Ceilings, Price, Receipt } from "../core/usage.js";
import type { Database } from "../files/database.js";
import { readRows, writeRows } from "./rows.js";

/** What the user may give any kind of run. */
export interface RunTerms {
  name?: string;
  /** Where the rows go when the run ends. */
  out?: string;
  /** By model. */
  prices?: Record<string, Price>;
  /** On all that the run has spent. One that was reached is dropped. */
  budget?: Ceilings;
  bounds?: Bounds;
  /** It only estimates its spending, and is not stored. */
  dry?: boolean;
}

export interface RunHeader<Settings = unknown, Facts = unknown> extends RunTerms {
  id: string;
  kind: string;
  createdAt: string;
  versions: Record<string, string>;
  seed: number;
  /** What the user asked for, with defaults filled in: enough to resume. It holds no secret. */
  settings: Settings;
  /** What was found out on the way and the summary needs, such as the tasks whose reference fails. */
  facts: Facts;
  /** Why the last attempt stopped early. */
  stopped?: string;
  /** A copy from the last summary, so that listing runs need not read their trials. */
  headline?: Pick<Summary, "title" | "metrics" | "counts">;
}

export interface Call {
  /** The trial's position. */
  trial: number;
  model: string;
  request: ModelRequest;
  reply: ModelReply;
}

export type PlannedTrial<Output = unknown> = Pick<Trial<Output>, "caseId" | "sample" | "output">;
type Verdict = Pick<Trial, "scores" | "scored" | "fault" | "faults">;

/** The types of one kind of run. */
export interface RunShape {
  settings: unknown;
  facts: unknown;
  input: unknown;
  expected: unknown;
  output: unknown;
}

type CaseOf<Shape extends RunShape> = Case<Shape["input"], Shape["expected"]>;

// Verdicts can be made again, so they are committed in groups. What a model gave is committed at once.
const VERDICT_DELAY_MS = 250;

const withoutVerdict = <Output>(position: number, { caseId, sample, output }: PlannedTrial<Output>): Trial<Output> => ({
  position,
  caseId,
  sample,
  output,
  scores: {},
  scored: false,
  fault: undefined,
  faults: 0,
});

const trialRow = ({ position, caseId, sample, output }: Trial) => [position, { caseId, sample, output }] as const;

/** One run's table. Cases and trials are read once, and then kept in step with the file. */
export class Run<Shape extends RunShape = RunShape> {
  #cases?: Map<string, CaseOf<Shape>>;
  #trials?: Trial<Shape["output"]>[];
  #unsaved: Trial[] = [];
  #savedAt = performance.now();

  constructor(
    private readonly database: Database,
    readonly header: RunHeader<Shape["settings"], Shape["facts"]>,
    private readonly release: () => void = () => {},
  ) {}

  get cases(): ReadonlyMap<string, CaseOf<Shape>> {
    return this.#loadedCases();
  }

  /** In order of position. */
  get trials(): readonly Trial<Shape["output"]>[] {
    return this.#loadedTrials();
  }

  caseOf({ caseId }: Pick<Trial, "caseId">): CaseOf<Shape> {
    const found = this.cases.get(caseId);
    if (!found) throw new Error(`Run ${this.header.id} has no case "${caseId}".`);
    return found;
  }

  /** Appends to the plan. */
  add(cases: readonly CaseOf<Shape>[], planned: readonly PlannedTrial<Shape["output"]>[]): void {
    const [knownCases, knownTrials] = [this.#loadedCases(), this.#loadedTrials()];
    const trials = planned.map((trial, index) => withoutVerdict(knownTrials.length + index, trial));
    this.#commit(() => {
      writeRows(
        this.database,
        "cases",
        cases.map((added, index) => [knownCases.size + index, added]),
      );
      writeRows(this.database, "trials", trials.map(trialRow));
    });
    for (const added of cases) knownCases.set(added.id, added);
    for (const trial of trials) knownTrials.push(trial);
  }

  updateHeader(changes: Partial<RunHeader<Shape["settings"], Shape["facts"]>>): void {
    Object.assign(this.header, changes);
    this.database
      .prepare("INSERT OR REPLACE INTO run (rowid, header) VALUES (1, ?)")
      .run([JSON.stringify(this.header)]);
  }

  saveOutput(trial: Trial): void {
    writeRows(this.database, "trials", [trialRow(trial)]);
  }

  saveVerdict(trial: Trial): void {
    this.#unsaved.push(trial);
    if (performance.now() - this.#savedAt > VERDICT_DELAY_MS) this.flush();
  }

  flush(): void {
    const rows = this.#unsaved.map(
      ({ position, scores, scored, fault, faults }) => [position, { scores, scored, fault, faults }] as const,
    );
    this.#commit(() => writeRows(this.database, "verdicts", rows));
    this.#unsaved = [];
    this.#savedAt = performance.now();
  }

  saveCall(key: string, call: Call): void {
    this.database
      .prepare("INSERT INTO calls (trial, key, data) VALUES (?, ?, ?)")
      .run([call.trial, key, JSON.stringify(call)]);
  }

  storedReply(trial: number, key: string): ModelReply | undefined {
    const row = this.database.prepare("SELECT data FROM calls WHERE trial = ? AND key = ?").raw().get([trial, key]);
    return row ? (JSON.parse((row as [string])[0]) as Call).reply : undefined;
  }

  *calls(): Generator<Call> {
    for (const [, call] of readRows<Call>(this.database, "calls")) yield call;
  }

  receipts(): Receipt[] {
    return Array.from(this.calls(), ({ model, reply: { inputTokens, outputTokens, latencyMs, cached } }) => ({
      model,
      inputTokens,
      outputTokens,
      latencyMs,
      cached,
    }));
  }

  close(): void {
    try {
      this.database.close();
    } finally {
      this.release();
    }
  }

  #commit(write: () => void): void {
    this.database.exec("BEGIN IMMEDIATE");
    try {
      write();
      this.database.exec("COMMIT");
    } finally {
      // On a full disk SQLite has rolled back already, and a second rollback would hide the cause.
      if (this.database.inTransaction) this.database.exec("ROLLBACK");
    }
  }

  #loadedCases(): Map<string, CaseOf<Shape>> {
    this.#cases ??= new Map(Array.from(readRows<CaseOf<Shape>>(this.database, "cases"), ([, data]) => [data.id, data]));
    return this.#cases;
  }

  #loadedTrials(): Trial<Shape["output"]>[] {
    if (this.#trials) return this.#trials;
    // Verdicts first: while another command is writing, each one read then has its output.
    const verdicts = new Map(readRows<Verdict>(this.database, "verdicts"));
    this.#trials = Array.from(readRows<PlannedTrial>(this.database, "trials"), ([position, planned]) =>
      Object.assign(withoutVerdict(position, planned), verdicts.get(position)),
    );
    return this.#trials;
  }
}
