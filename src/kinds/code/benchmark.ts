import type { Observer } from "../../core/progress.js";
import type { Score } from "../../core/task.js";
import type { PinnedFile } from "../../files/download.js";
import type { FileRecord } from "../../files/records.js";
import type { Packages } from "../../sandbox/environment.js";
import type { CheckedSandbox, SandboxOptions, Serving } from "../../sandbox/open.js";
import type { Language } from "../../sandbox/sandbox.js";

/** What a model may see of a problem. */
export interface ProblemInput {
  /** What a base model continues. */
  prompt: string;
  entryPoint: string;
  /** Of a user's own program that is not in Python. */
  language?: Language;
  /** The task without the examples and markers of `prompt`, where it has such. */
  task?: string;
  /** Code that goes before whatever the model writes. */
  imports?: string;
  /** In place of the benchmark's. */
  stop?: readonly string[];
}

export interface Problem<Details = unknown> extends ProblemInput {
  taskId: string;
  /** Tests that really run when they follow a program: what `codeEval` takes as a reference. */
  reference: string;
  /** A right completion of the prompt, where the benchmark has one. */
  canonicalSolution?: string;
  /** The day on which it was published, as 2024-08-01. */
  date?: string;
  /** The summary has a table for each, such as `difficulty`. */
  tags?: Record<string, string>;
  /** What only its own benchmark reads. */
  details: Details;
}

/** What a model's text amounts to. */
export interface Program {
  solution: string;
  /** The same as a continuation of the prompt, which is what human-eval reads. */
  completion?: string;
}

export interface BenchmarkFile {
  path: string;
  text(): Promise<string>;
  records(): Promise<FileRecord[]>;
  /** Absent for an official file. */
  given?: { encoding?: string; observer?: Observer };
}

export interface TestContext {
  sandbox: CheckedSandbox;
  timeoutSeconds: number;
  /** Go on after a test has failed, so that the count of passed tests is whole. */
  allTests?: boolean;
  observer?: Observer;
  /** What the controls found, once they have run. */
  excluded?: ControlFindings["excluded"];
}

/** Reasons, by task. */
export interface ControlFindings {
  /** No program can be tested on this machine. */
  excluded: Record<string, string>;
  /** The tests cannot tell right from wrong. */
  unsound: Record<string, string>;
}

export interface Defect {
  kind: keyof ControlFindings;
  reason: string;
}

/** A figure besides pass@k, from the value of the scores that it names. */
export interface FurtherMetric {
  /** "base-" gives `base-pass@K`. A name with no hyphen at its end gives the value's plain mean. */
  name: string;
  value: string;
  /** Ends the label of its pass@k, as in " the base tests". */
  tests?: string;
  /** What its parts are called. */
  unit?: string;
  /** Each value whose name starts with `value` counts as a task would. */
  inParts?: boolean;
  /** The field of `--out` that holds it, as true or false for a pass@k and as a number otherwise. */
  field?: string;
}

/** A benchmark picks one of each part. The parts that several share are in `extractions.ts` and `testers.ts`. */
export interface Benchmark<Details = unknown> {
  /** With its version, where it has had several. */
  title: string;
  dataset: Dataset<Details>;
  prompting: Prompting<Details>;
  extraction: Extraction;
  tester: Tester<Details>;
}

export type DatasetFile = string | PinnedFile | ((observer?: Observer) => Promise<string>);

/** Where the problems come from. */
export interface Dataset<Details = unknown> {
  /** A path, an official file to fetch, a function that gets it, or the several files of dated problems. */
  file: DatasetFile | { dated(): DatedFile[] };
  read(file: BenchmarkFile): Promise<Problem<Details>[]>;
  layout?: Layout;
  /** Other spellings of a task's id in samples files. */
  aliases?(taskId: string): string[];
  /** The tasks that its authors know to be unsound, under what is wrong with them. */
  errata?: Record<string, readonly string[]>;
}

/** With the days of its first and last problem. */
export interface DatedFile extends PinnedFile {
  first: string;
  last: string;
}

/** How a file of a benchmark's problems is known by its first row. */
export interface Layout {
  /** No other layout has all of them. */
  fields: readonly string[];
  /** For benchmarks that share their fields. */
  fits?(row: FileRecord): boolean;
  /** Users write their own problems in it, so a file with tests that prove nothing is refused. */
  forOwnProblems?: boolean;
}

/** What a model is asked. */
export interface Prompting<Details = unknown> {
  /** A chat model's system prompt, unless the user gives one. */
  system?: string;
  /** For a chat model. A base model gets the prompt itself. */
  instruction(input: ProblemInput): string;
  /** Where a base model's completion ends, the commonest first, since some providers take only four. */
  stop: readonly string[];
  /** How long an answer is, against one of HumanEval's. */
  answerLength?: number;
  /** Adds to a prompt what only the sandbox can tell, such as a compiler's errors. */
  prepare?(problem: Problem<Details>, testing: TestContext): Promise<ProblemInput>;
}

/** How text becomes a whole program. */
export interface Extraction {
  fromCompletion(completion: string, input: ProblemInput): Program;
  /** Nothing, where the reply holds no code. */
  fromReply(reply: string, input: ProblemInput): Program | undefined;
  /** Where the canonical solution is not to be read as a completion. */
  fromCanonical?(canonicalSolution: string, input: ProblemInput): Program;
  /** A program that compiles and does nothing. */
  stub(input: ProblemInput): string;
}

/** How a program is tested. */
export interface Tester<Details = unknown> {
  environment: Environment<Details>;
  timeoutSeconds: number;
  /** Its values hold `passed`, and those that `metrics` name. */
  test(solution: string, problem: Problem<Details>, testing: TestContext): Promise<Score>;
  metrics?: readonly FurtherMetric[];
  /** Adds what the reply itself earns, apart from its program. A sample that is only a program has none. */
  withReply?(score: Score, reply: string | undefined): Score;
  controls?: Controls<Details>;
}

/** How the tests are checked before a run. By default each task's canonical solution must pass, and its stub must fail. */
export interface Controls<Details = unknown> {
  /** In place of the default. `batch` holds all the problems being checked, for a check that takes several at once. */
  findDefect?(
    problem: Problem<Details>,
    testing: TestContext,
    batch: readonly Problem<Details>[],
  ): Promise<Defect | undefined>;
  /** Its `reference` is Python code, in which mistakes can be found where there is no canonical solution. */
  hasPythonTests?: boolean;
  /** For tests that may pass today and fail tomorrow, so that a pass is not remembered. */
  everyRun?: boolean;
  /** Throws, with advice, where the user should mend this machine instead of losing tasks. */
  review?(findings: ControlFindings, sandbox: CheckedSandbox): void;
}

/** What a machine must have to run the tests. */
export interface Environment<Details = unknown> {
  /** The toolchains that its jobs need, where they are not in Python. */
  languages?: readonly Language[];
  /** What its Python needs installed, which `fairmark doctor --install` does. */
  packages?: Packages;
  open(options: SandboxOptions & Serving & { observer?: Observer }): Promise<CheckedSandbox>;
  /** The toolchains or modules that these problems use. */
  needs(problems: readonly Problem<Details>[]): string[];
  /** Throws, with advice, unless one of its `needs` works in the sandbox. Each worker of a queue does this for itself. */
  prove(need: string, sandbox: CheckedSandbox): Promise<void>;
}
