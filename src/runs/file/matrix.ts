// From a file's entries to its runs.

import { basename } from "node:path";
import { itemAt } from "../../core/collections.js";
import type { Option } from "../../core/options.js";
import type { CheckpointPlace } from "../../core/summary.js";
import { bareName } from "../../models/names.js";
import { labelledOptions } from "../series.js";
import { type FileCommand, libraryOptions, type Values } from "./commands.js";
import { withAbsolutePaths } from "./paths.js";
import { type Entry, errorAt, type Setting, type Settings } from "./read.js";

export interface ListedSetting extends Setting {
  key: string;
  option: Option;
  /** Those that its value names. */
  paths: string[];
}

export interface ListedRun {
  command: FileCommand;
  where: string;
  /** For messages. */
  label: string;
  settings: ListedSetting[];
  /** Its values of the matrix, as they are written. */
  matrix?: Values;
  checkpoint?: CheckpointPlace;
}

const MAX_RUNS = 1000;
const SHOWN_CHARACTERS = 40;
const NAME_CHARACTERS = 200;

export const valuesOf = ({ settings }: Pick<ListedRun, "settings">): Values =>
  Object.fromEntries(settings.map(({ key, value }) => [key, value]));

function shortened(text: string, most: number): string {
  const characters = [...text.replace(/[\s\p{Cc}]+/gu, " ").trim()];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
}

/** The shortest texts that tell an axis's values apart. */
function labelsOf(axis: readonly Setting[], { names, placeholder }: Option): string[] {
  const texts = axis.map(({ value = "default" }) =>
    [value].flat().map((item) => (typeof item === "string" ? item : JSON.stringify(item))),
  );
  const isPath = names === "path" || placeholder === "<file>";
  const last = (text: string) =>
    names === "model" ? bareName(text.replace(/\/$/, "")) : isPath ? basename(text) : text;
  const labelled = (form: (text: string) => string) =>
    texts.map((items) => shortened(items.map(form).join("+"), SHOWN_CHARACTERS));
  return (
    [labelled(last), labelled(String)].find((labels) => new Set(labels).size === axis.length) ??
    labelled(last).map((label, at) => `${label} #${at + 1}`)
  );
}

/** One value of one axis. */
interface Choice {
  key: string;
  setting: Setting;
  label: string;
  place: number;
}

/** The last axis varies fastest. */
function combinationsOf({ matrix, command }: Entry): Choice[][] {
  return Object.entries(matrix).reduce<Choice[][]>(
    (combinations, [key, axis]) => {
      const labels = labelsOf(axis, command.keys[key] as Option);
      const choices = axis.map((setting, place) => ({ key, setting, place, label: itemAt(labels, place) }));
      return combinations.flatMap((earlier) => choices.map((choice) => [...earlier, choice]));
    },
    [[]],
  );
}

/** A model speaks for itself, where that makes a name that a run may have. */
const spelt = (choices: readonly Choice[]) =>
  choices
    .map(({ key, label }) => (key === "model" && /^(?!-|latest$)./.test(label) ? label : `${key}=${label}`))
    .join(", ");

function checkComplete({ command, where }: Entry, settings: Settings): void {
  const isGiven = (key: string) => (settings[key]?.value ?? false) !== false;
  for (const [key, { required, help, conflicts = [] }] of Object.entries(command.keys)) {
    if (required && !isGiven(key)) throw errorAt({ where }, `A ${command.name} run needs "${key}": ${help}.`);
    const rival = isGiven(key) && conflicts.map((name) => (name === "command" ? "program" : name)).find(isGiven);
    if (rival) throw errorAt(settings[rival] as Setting, `${rival} cannot stand beside ${key}.`);
  }
}

/** Runs that differ in nothing would be ranked as if the axis had been measured. */
function checkAxesCount({ command, matrix }: Entry, runs: readonly ListedRun[]): void {
  const unusedIn = runs.map((run) => [...(command.unused?.(libraryOptions(valuesOf(run))) ?? [])]);
  for (const [key, axis] of Object.entries(matrix)) {
    const reasons = unusedIn.map((unused) => unused.find(([options]) => key in options)?.[1]);
    if (reasons.every(Boolean)) throw errorAt(itemAt(axis, 0), `${key} has no effect: ${reasons[0]}.`);
  }
}

async function runsOf(entry: Entry, folder: string): Promise<ListedRun[]> {
  const { command, where, hasCheckpoints } = entry;
  const combinations = combinationsOf(entry);
  const varies = Object.keys(entry.matrix).length > 0;
  const shared = await listedSettings(command, entry.settings, folder);
  const { name, out } = valuesOf({ settings: shared }) as { name?: string; out?: string };
  const suffixes = combinations.map((choices) => choices.map(({ label }) => label.replace(/\.$/, "")).join("-"));
  const labelled = varies ? await labelledOptions({ name, out }, suffixes) : [{ name, out }];
  const runs: ListedRun[] = [];
  for (const [at, choices] of combinations.entries()) {
    const own = itemAt(labelled, at);
    const label = varies ? shortened(own.name ?? spelt(choices), NAME_CHARACTERS) : name;
    const settings: Settings = {
      ...entry.settings,
      ...Object.fromEntries(choices.map(({ key, setting }) => [key, setting])),
      name: { where, value: label },
      out: { where: entry.settings.out?.where ?? where, value: own.out },
    };
    checkComplete(entry, settings);
    const model = hasCheckpoints ? choices.at(-1) : undefined;
    const line = [name, spelt(choices.slice(0, -1))].filter(Boolean).join(", ");
    runs.push({
      ...{ command, where, label: label ?? `${command.name} (${where})` },
      settings: await listedSettings(command, settings, folder),
      matrix: varies ? Object.fromEntries(choices.map(({ key, setting }) => [key, setting.value ?? null])) : undefined,
      checkpoint: model && { line, label: model.label, place: model.place },
    });
  }
  checkAxesCount(entry, runs);
  return runs;
}

function listedSettings({ keys }: FileCommand, settings: Settings, folder: string): Promise<ListedSetting[]> {
  return Promise.all(
    Object.entries(settings)
      .filter(([, { value }]) => value !== undefined)
      .map(async ([key, { value, where }]) => {
        const option = keys[key] as Option;
        return { key, option, where, ...(await withAbsolutePaths(key, option, value, folder)) };
      }),
  );
}

/** One run for each combination of each entry's matrix, in the file's order. */
export async function listedRuns(entries: readonly Entry[], folder: string): Promise<ListedRun[]> {
  const runs: ListedRun[] = [];
  for (const entry of entries) {
    const count = Object.values(entry.matrix).reduce((product, { length }) => product * length, 1);
    if (runs.length + count > MAX_RUNS)
      throw errorAt(entry, `A file makes at most ${MAX_RUNS} runs, and this matrix makes ${count}.`);
    runs.push(...(await runsOf(entry, folder)));
  }
  return runs;
}
