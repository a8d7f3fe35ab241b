import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, extname, resolve } from "node:path";
import { checkChoice } from "../core/checks.js";
import { itemAt } from "../core/collections.js";
import { usageError } from "../core/errors.js";
import type { OptionsOf } from "../core/options.js";
import { checkOutputPath, isStream, writeOutput } from "../files/output.js";
import { formatFor } from "../files/output-format.js";
import { checkEncoding } from "../files/text.js";
import type { Evidence } from "../question-sets/question-set.js";
import { assembleReport } from "../report/html/assemble.js";
import { reportFile } from "../report/html/file.js";
import type { Grouping, Source } from "../report/html/groups.js";
import { distinctEndings } from "../report/html/paths.js";
import { GENERATOR } from "../report/html/view.js";
import { junitReport } from "../report/junit.js";
import { markdownReport } from "../report/markdown.js";
import { whyNotComparable } from "../report/pairing.js";
import type { Control } from "../run/loop.js";
import { withResources } from "../runner/complete.js";
import { checkApartFrom } from "../runner/run-paths.js";
import { openRun } from "../store/catalog.js";
import { checkNotOutdated } from "../store/order.js";
import type { Run } from "../store/run.js";
import type { REPORT_OPTIONS } from "./options.js";
import { runSource } from "./report-source.js";

export interface ReportOptions extends OptionsOf<typeof REPORT_OPTIONS>, Control {
  /** Each is a run, or the path of a question set. */
  runs: readonly string[];
}

export interface WrittenReport {
  path: string;
  bytes: number;
  /** The runs' ids, and the question sets' paths. */
  runs: string[];
}

const FORMATS = { html: reportFile, markdown: markdownReport, junit: junitReport };
type Format = keyof typeof FORMATS;
const ENDINGS: Record<string, Format> = {
  "": "html",
  ".html": "html",
  ".htm": "html",
  ".md": "markdown",
  ".markdown": "markdown",
  ".xml": "junit",
};

export interface RenderOptions extends Omit<ReportOptions, "runs" | "out"> {
  /** The default is `html`. */
  format?: Format;
}

const NAMED_IN_FILE_NAME = 3;
const HEAD_BYTES = 200;

const isFile = (name: string) => existsSync(name) && statSync(name).isFile();

/** A run, or else a file. The run comes first, since a file that happens to be called `latest` is seldom meant. */
function open(name: string): Run | string {
  if (name.trim() === "") throw usageError('A run\'s name is empty. "fairmark runs" lists the runs.');
  try {
    return openRun(name);
  } catch (error) {
    if (isFile(name)) return name;
    const isPath = /[\\/]|\.(?:jsonl?|[ct]sv|xlsx|txt)$/i.test(name);
    throw isPath ? usageError(`"${name}" is neither a run nor a question set's file.`, error) : error;
  }
}

/** Gives `work` the runs and files, each once. */
function withInputs<Result>(names: readonly string[], work: (inputs: (Run | string)[]) => Promise<Result>) {
  return withResources(async (own) => {
    if (!Array.isArray(names) || names.length === 0)
      throw usageError("A report needs a list of runs or question sets.");
    const inputs = new Map<string, Run | string>();
    for (const name of names) {
      const input = open(name);
      inputs.set(typeof input === "string" ? resolve(input) : own(input).header.id, input);
    }
    return work([...inputs.values()]);
  });
}

/** CI may gate on these formats, so they must not pass, or leave the gate out, where `compare` refuses the two runs. */
function checkGate(names: readonly string[], sources: readonly Source[], format: Format): void {
  const [a, b = a] = sources.map(({ measured }) => measured);
  if (format === "html" || names.length !== 2 || !a || !b || sources.some(({ measured }) => !measured)) return;
  checkNotOutdated(itemAt(names, 1), b.run.header.id);
  // Markdown says itself that runs cannot be compared.
  if (format !== "junit" || a.run.header.kind !== b.run.header.kind) return;
  if (a === b)
    throw usageError(`${names.join(" and ")} are both run ${a.run.header.id}, so there is no gate to report.`);
  const reason = whyNotComparable(a, b);
  if (reason) throw usageError(`Runs ${names.join(" and ")} ${reason}. Write a report for each.`);
}

async function render(
  names: readonly string[],
  inputs: readonly (Run | string)[],
  { format = "html", metrics, ...reading }: RenderOptions,
  out?: string,
  file?: Grouping["file"],
): Promise<string> {
  checkChoice("format", format, Object.keys(FORMATS));
  if (metrics && (inputs.length !== 2 || inputs.some((input) => typeof input === "string"))) {
    throw usageError("--metrics goes with a report on two runs.");
  }
  const { docs, encoding } = reading;
  if (docs !== undefined && !inputs.some((input) => typeof input === "string")) {
    throw usageError("--docs goes with a report on a question set. A run has checked its own.");
  }
  await checkEncoding(encoding);
  const sources: Source[] = [];
  const labels = distinctEndings(
    inputs.flatMap((input) => (typeof input === "string" ? resolve(input) : [])),
    1,
  );
  for (const input of inputs) {
    if (typeof input === "string") {
      const { questionSetSource } = await import("../report/html/questions.js");
      const { locateInDocuments } = await import("../kinds/corpus/locate.js");
      const locate =
        docs === undefined ? undefined : (quotes: Evidence[]) => locateInDocuments(quotes, { ...reading, docs, out });
      sources.push(await questionSetSource(input, labels.get(resolve(input)) ?? input, encoding, locate));
    } else sources.push(await runSource(input, file?.warnings.get(input.header.id)));
  }
  if (!file) checkGate(names, sources, format);
  return FORMATS[format](assembleReport(sources, { metrics, file }));
}

/** The report on runs or question sets, as the text of one file that needs nothing else. */
export const renderReport = (runs: readonly string[], options: RenderOptions = {}): Promise<string> =>
  withInputs(runs, (inputs) => render(runs, inputs, options));

function defaultName(ids: readonly string[]): string {
  const more = ids.length - NAMED_IN_FILE_NAME;
  const stems = ids.slice(0, NAMED_IN_FILE_NAME).map((id) => basename(id, extname(id)));
  return `report-${stems.join("-")}${more > 0 ? `-and-${more}-more` : ""}.html`;
}

/** A slip must not replace what a user wrote: a file of another kind, such as a model card, or a page among a run's documents. */
function checkReplaceable(path: string, inputs: readonly (Run | string)[]): void {
  const documents = inputs.flatMap((input) =>
    typeof input === "string" ? [] : ((input.header.settings as { docs?: string[] }).docs ?? []),
  );
  checkApartFrom(documents, path);
  if (!isFile(path) || statSync(path).size === 0) return;
  const real = realpathSync(path);
  const holdsIt = (source: string) => existsSync(source) && realpathSync(source) === real;
  const isPage = /\.html?$/i.test(path);
  if (isPage && !documents.some(holdsIt)) return;
  if (readFileSync(path).subarray(0, HEAD_BYTES).includes(GENERATOR)) return;
  const why = isPage ? "it is among the documents of a run" : "it exists, and is no report";
  throw usageError(`Cannot write ${path}: ${why}. Choose another name.`);
}

/** Fails now, before any spending, where `out` could not take a report later. */
export async function checkReportPath(
  out: string,
  files: readonly string[],
  inputs: readonly (Run | string)[] = [],
): Promise<Format> {
  const path = resolve(out);
  const format = formatFor(path, ENDINGS);
  await checkOutputPath(out, files);
  if (!(await isStream(path))) checkReplaceable(path, inputs);
  return format;
}

export const writeReport = (options: ReportOptions): Promise<WrittenReport> => writeReportOf(options);

/** With `file`, the runs are those of a file of runs. */
export function writeReportOf(
  { runs, out, ...options }: ReportOptions,
  file?: Grouping["file"],
): Promise<WrittenReport> {
  return withInputs(runs, async (inputs) => {
    const ids = inputs.map((input) => (typeof input === "string" ? input : input.header.id));
    const path = resolve(out ?? defaultName(ids));
    const format = await checkReportPath(out ?? path, ids, inputs);
    const text = await render(runs, inputs, { ...options, format }, path, file);
    await writeOutput(path, text);
    return { path, bytes: Buffer.byteLength(text), runs: ids };
  });
}
