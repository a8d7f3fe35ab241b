import { itemAt } from "../core/collections.js";
import { attempt, FairmarkError, usageError } from "../core/errors.js";
import type { AppliedSampling, ModelReply, ModelRequest } from "../core/model.js";
import type { Bounds, CheckpointPlace, Summary } from "../core/summary.js";
import type { Case, Trial } from "../core/task.js";
import type { Ceilings, Price, Receipt } from "../core/usage.js";
import { checkpoint, closeDatabase, commit, type Database, sqliteCode } from "../files/database.js";
import { homeFolder, type Project } from "../files/places.js";
import { reasonOf } from "../files/read.js";
import { Outputs } from "./outputs.js";
import { Rows, unbrokenPages } from "./rows.js";

/** What the user may give any kind of run. */
export interface CommonRunSettings {
  name?: string;
  /** Where the rows go when the run ends. */
  out?: string;
  /** The files that it was made from, which no output may replace. */
  inputs?: string[];
  /** Of those of them that are not in Unicode. */
  encoding?: string;
  /** By model. */
  prices?: Record<string, Price>;
  /** On all that the run has spent. One that was reached is dropped. */
  budget?: Ceilings;
  bounds?: Bounds;
  /** It only estimates its spending, and is not stored. */
  dry?: boolean;
  /** Of a run that a file of runs made. By its `key` the file finds it again after an interruption. */
  listed?: { key: string; checkpoint?: CheckpointPlace };
}

/** What a person gave a case on a judged metric, from 0 to 1. */
export interface Label {
  metric: string;
  caseId: string;
  value: number;
}

export interface RunHeader<Settings = unknown, Facts = unknown> extends CommonRunSettings {
  id: string;
  kind: string;
  createdAt: string;
  versions: Record<string, string>;
  seed: number;
  /** Its paths are as they were there. */
  project?: Project;
  /** What the user asked for, with defaults filled in: enough to resume. It holds no secret. */
  settings: Settings;
  /** What was found out on the way and the summary needs, such as the tasks whose reference fails. */
  facts: Facts;
  /** By model: the sampling settings that were not as asked. */
  sampling?: Record<string, AppliedSampling>;
  /** From the sheets that `fairmark label` drew. */
  labels?: Label[];
  /** Why the last attempt stopped early. */
  stopped?: string;
  /** A copy from the last summary, so that listing runs need not read their trials. */
  headline?: Pick<Summary, "title" | "metrics" | "counts"> & { method?: number };
}

export interface Call {
  /** The trial's position. */
  trial: number;
  model: string;
  request: ModelRequest;
  reply: ModelReply;
}

/** A row of `calls` that belongs to no trial, and only says what one request cost. */
interface ReceiptRow {
  receipt: Receipt;
}

const NO_TRIAL = -1;
const WITHOUT_TEXTS = "json_remove(data, '$.request', '$.reply.text')";

export type PlannedTrial<Output = unknown> = Pick<Trial<Output>, "caseId" | "sample" | "output">;
type ScoresRow = Pick<Trial, "scores" | "scored" | "fault" | "faults">;

/** The types of one kind of run. */
export interface RunShape {
  settings: unknown;
  facts: unknown;
  input: unknown;
  expected: unknown;
  output: unknown;
}

/** Nothing more can be stored, so nothing more should be paid for. */
export class StoreFailure extends FairmarkError {}

type CaseOf<Shape extends RunShape> = Case<Shape["input"], Shape["expected"]>;

// Scores can be made again, so they are committed in groups. What a model gave is committed at once.
const SCORES_DELAY_MS = 250;
// Moving the log into the file waits for the disk, so it gets a fiftieth of the time.
const CHECKPOINT_PAUSE = { factor: 50, mostMs: 5000 };

/** An `output` that is not given is not there at all, so that it can become a getter cheaply. */
function newTrial<Output>(position: number, caseId: string, sample: number, output?: Output): Trial<Output> {
  return output === undefined
    ? { position, caseId, sample, scores: {}, scored: false, fault: undefined, faults: 0 }
    : { position, caseId, sample, output, scores: {}, scored: false, fault: undefined, faults: 0 };
}

const trialRow = ({ caseId, sample, output }: PlannedTrial) => ({ caseId, sample, output });
const scoresRow = ({ scores, scored, fault, faults }: Trial): ScoresRow => ({ scores, scored, fault, faults });

/** One run's table. Cases and trials are read once, and then kept in step with the file. */
export class Run<Shape extends RunShape = RunShape> {
  readonly #database: Database;
  readonly #rows: Rows;
  #cases?: Map<string, CaseOf<Shape>>;
  #trials?: Trial<Shape["output"]>[];
  readonly #outputs = new Outputs<Shape["output"]>((first, count) =>
    this.#read(() => this.#rows.page<PlannedTrial>("trials", first, count)),
  );
  #unsaved: Trial[] = [];
  #savedAt = performance.now();
  #checkpointTimer?: NodeJS.Timeout;
  #nextCheckpointAt = 0;

  constructor(
    database: Database,
    readonly header: RunHeader<Shape["settings"], Shape["facts"]>,
    /** Of the lock that a writer holds. */
    private readonly release?: () => void,
  ) {
    this.#database = database;
    this.#rows = new Rows(database);
  }

  get path(): string {
    const [, , file] = this.#database.prepare("PRAGMA database_list").raw().get() as [number, string, string];
    return file;
  }

  get cases(): ReadonlyMap<string, CaseOf<Shape>> {
    return this.#loadedCases();
  }

  /** In order of position. */
  get trials(): readonly Trial<Shape["output"]>[] {
    return this.#loadedTrials();
  }

  caseOf({ caseId }: Pick<Trial, "caseId">): CaseOf<Shape> {
    const found = this.cases.get(caseId);
    if (!found) throw this.#unreadable(`it has no case "${caseId}"`);
    return found;
  }

  /** Appends to the plan. */
  add(cases: readonly CaseOf<Shape>[], planned: readonly PlannedTrial<Shape["output"]>[]): void {
    const [knownCases, knownTrials] = [this.#loadedCases(), this.#loadedTrials()];
    const added: CaseOf<Shape>[] = [];
    const trials: Trial<Shape["output"]>[] = [];
    this.#commit(() => {
      for (const { rows } of this.#rows.writePages("cases", knownCases.size, cases, (row) => row)) added.push(...rows);
      for (const { rows, characters } of this.#rows.writePages("trials", knownTrials.length, planned, trialRow)) {
        const isKept = this.#outputs.makeRoom(characters);
        for (const row of rows) trials.push(this.#trialOf(knownTrials.length + trials.length, row, isKept));
      }
    });
    for (const each of added) knownCases.set(each.id, each);
    for (const trial of trials) knownTrials.push(trial);
  }

  updateHeader(changes: Partial<RunHeader<Shape["settings"], Shape["facts"]>>): void {
    Object.assign(this.header, changes);
    const sql = "INSERT OR REPLACE INTO run (rowid, header) VALUES (1, ?)";
    this.#write(() => this.#rows.run(sql, [JSON.stringify(this.header)]));
  }

  saveOutput(trial: Trial, output: Shape["output"]): void {
    const { position, caseId, sample } = trial;
    const characters = this.#write(() => this.#rows.write("trials", position, [{ caseId, sample, output }]));
    if (this.#outputs.makeRoom(characters)) {
      trial.output = output;
    } else {
      this.#outputs.leaveInStore(trial);
      this.#outputs.remember(position, output, characters);
    }
  }

  /** The trial is to be solved again. Its scores go first, so that a crash leaves none without its output. */
  withdrawOutput(trial: Trial, fault: string): void {
    const { position, caseId, sample, faults } = trial;
    Object.assign(trial, { scores: {}, scored: false, fault, faults: faults + 1 });
    this.#unsaved.push(trial);
    this.flush();
    this.#write(() => this.#rows.write("trials", position, [{ caseId, sample }]));
    delete trial.output;
  }

  saveScores(trial: Trial): void {
    this.#unsaved.push(trial);
    this.#checkpointSoon();
    if (performance.now() - this.#savedAt > SCORES_DELAY_MS) this.flush();
  }

  flush(): void {
    const pages = unbrokenPages(this.#unsaved.sort((a, b) => a.position - b.position));
    this.#commit(() => {
      for (const page of pages) this.#rows.write("verdicts", itemAt(page, 0).position, page.map(scoresRow));
    });
    this.#unsaved = [];
    this.#savedAt = performance.now();
  }

  saveCall(key: string, call: Call): void {
    const sql = "INSERT INTO calls (trial, key, data) VALUES (?, ?, ?)";
    this.#write(() => this.#rows.run(sql, [call.trial, key, JSON.stringify(call)]));
  }

  storedReply(trial: number, key: string): ModelReply | undefined {
    return this.#read(() => {
      const json = this.#rows.text("SELECT CAST(data AS BLOB) FROM calls WHERE trial = ? AND key = ?", [trial, key]);
      return json === undefined ? undefined : (JSON.parse(json) as Call).reply;
    });
  }

  *calls(): Generator<Call> {
    for (const row of this.#calls()) if (!("receipt" in row)) yield row;
  }

  /** The positions of the trials that were given a reply which a provider's filter had blocked. */
  filteredTrials(): Set<number> {
    const positions = new Set<number>();
    for (const row of this.#calls(WITHOUT_TEXTS)) {
      if ("reply" in row && row.reply.finish === "filtered") positions.add(row.trial);
    }
    return positions;
  }

  /** Gives its position. */
  saveReceipt(receipt: Receipt): number {
    const sql = "INSERT INTO calls (trial, key, data) VALUES (?, '', ?)";
    return this.#write(() => this.#rows.run(sql, [NO_TRIAL, JSON.stringify({ receipt })]));
  }

  /** With no receipt, it is taken out. */
  replaceReceipt(position: number, receipt?: Receipt): void {
    this.#write(() =>
      receipt
        ? this.#rows.run("UPDATE calls SET data = ? WHERE position = ?", [JSON.stringify({ receipt }), position])
        : this.#rows.run("DELETE FROM calls WHERE position = ?", [position]),
    );
  }

  /** A reply is its own receipt, unless the requests that it took have theirs. */
  receipts(): Receipt[] {
    return [...this.#calls(WITHOUT_TEXTS)].flatMap((row) => {
      if ("receipt" in row) return row.receipt;
      const { inputTokens, outputTokens, latencyMs, cached, metered } = row.reply;
      return metered ? [] : { model: row.model, inputTokens, outputTokens, latencyMs, cached };
    });
  }

  close(): void {
    clearTimeout(this.#checkpointTimer);
    try {
      if (this.release) checkpoint(this.#database);
      closeDatabase(this.#database);
    } finally {
      this.release?.();
    }
  }

  *#calls(data?: string): Generator<Call | ReceiptRow> {
    try {
      for (const { rows } of this.#rows.pages<Call | ReceiptRow>("calls", data))
        for (const [, call] of rows) yield call;
    } catch (error) {
      throw this.#unreadable(error);
    }
  }

  /** Keeps the file itself up to date, so that it can be copied without its log after a kill. */
  #checkpointSoon(): void {
    if (!this.release || this.#checkpointTimer) return;
    const work = () => {
      // A run that could not be created is never closed, though its file is.
      if (!this.#database.open) return;
      const began = performance.now();
      // If this fails, the loop's next write meets the same failure, and reports it.
      attempt(() => this.flush());
      checkpoint(this.#database);
      const pause = Math.min(CHECKPOINT_PAUSE.factor * (performance.now() - began), CHECKPOINT_PAUSE.mostMs);
      this.#nextCheckpointAt = performance.now() + pause;
      this.#checkpointTimer = undefined;
    };
    this.#checkpointTimer = setTimeout(work, Math.max(0, this.#nextCheckpointAt - performance.now())).unref();
  }

  #write<Result>(write: () => Result): Result {
    this.#checkpointSoon();
    try {
      return write();
    } catch (error) {
      const { id } = this.header;
      if (!sqliteCode(error)) throw error;
      throw new StoreFailure(
        "halt",
        `Cannot store run ${id} in ${homeFolder()}: ${reasonOf(error)}. What was stored is safe. ` +
          `Make room on that disk, then: fairmark resume ${id}`,
        { cause: error },
      );
    }
  }

  #commit(write: () => void): void {
    this.#write(() => commit(this.#database, write));
  }

  #unreadable(error: unknown): Error {
    if (error instanceof FairmarkError) return error;
    return usageError(`Run ${this.header.id} in ${homeFolder()} cannot be read: ${reasonOf(error)}.`, error);
  }

  #read<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw this.#unreadable(error);
    }
  }

  #trialOf(position: number, { caseId, sample, output }: PlannedTrial, isKept: boolean): Trial<Shape["output"]> {
    if (isKept || output === undefined) return newTrial(position, caseId, sample, output);
    return this.#outputs.leaveInStore(newTrial(position, caseId, sample));
  }

  #loadedCases(): Map<string, CaseOf<Shape>> {
    this.#cases ??= this.#read(() => {
      const cases = new Map<string, CaseOf<Shape>>();
      for (const { rows } of this.#rows.pages<CaseOf<Shape>>("cases")) {
        for (const [, found] of rows) cases.set(found.id, found);
      }
      return cases;
    });
    return this.#cases;
  }

  #loadedTrials(): Trial<Shape["output"]>[] {
    this.#trials ??= this.#read(() => {
      const trials: Trial<Shape["output"]>[] = [];
      for (const { rows, characters } of this.#rows.pages<PlannedTrial>("trials")) {
        const isKept = this.#outputs.makeRoom(characters);
        for (const [position, row] of rows) trials.push(this.#trialOf(position, row, isKept));
      }
      if (trials.some(({ position }, at) => position !== at)) throw new Error("some of its trials are missing");
      for (const { rows } of this.#rows.pages<ScoresRow>("verdicts")) {
        for (const [position, scores] of rows) Object.assign(itemAt(trials, position), scores);
      }
      return trials;
    });
    return this.#trials;
  }
}
