// A file's entries, with every key and value checked against its option's declaration.

import { closest, distance } from "fastest-levenshtein";
import { fromJSONSchema } from "zod";
import { messageOf, usageError } from "../../core/errors.js";
import { type Declarations, namesByPlainKey, type Option, plainKey, type ValueSchema } from "../../core/options.js";
import { SECRET_NAME } from "../../models/storable.js";
import { BARRED, canVary, FILE_COMMANDS, type FileCommand, takesCheckpoints } from "./commands.js";
import { WHOLE_FILE_OPTIONS } from "./options.js";
import { schemaOf } from "./schema.js";
import { type Placed, readYaml, SECOND_COMMAND } from "./yaml.js";

export type Setting = Pick<Placed, "value" | "where">;
export type Settings = Record<string, Setting>;

export interface Entry {
  command: FileCommand;
  where: string;
  settings: Settings;
  /** A value that is `undefined` leaves the option out. */
  matrix: Record<string, Setting[]>;
  /** The models of its matrix are in the order of their training. */
  hasCheckpoints: boolean;
}

const MOST_TYPOS = 2;

export const errorAt = ({ where }: { where: string }, message: string, cause?: unknown): Error =>
  usageError(`${where}: ${message}`, cause);

function adviceOn(key: string, keys: Declarations, others: readonly string[]): string {
  const meant = namesByPlainKey(keys);
  for (const name of [...others, ...Object.keys(BARRED)]) meant.set(plainKey(name), name);
  const nearest = closest(plainKey(key), [...meant.keys()]);
  const name = distance(plainKey(key), nearest) <= Math.min(MOST_TYPOS, key.length / 3) && meant.get(nearest);
  const owners = FILE_COMMANDS.filter((command) => Object.hasOwn(command.keys, key)).map((command) => command.name);
  if (owners.length > 0 && name !== key) return `It goes with a run of ${owners.join(" or ")}.`;
  if (name) return BARRED[name] ?? `Did you mean "${name}"?`;
  if (SECRET_NAME.test(key)) return "Keys stay in the environment, or in .env.";
  return `The keys are ${[...others, ...Object.keys(keys)].join(", ")}.`;
}

/** `others` are the keys that may stand there and are no options. */
function optionNamed(key: string, at: Placed, keys: Declarations, others: readonly string[] = []): Option {
  if (Object.hasOwn(keys, key)) return keys[key] as Option;
  throw errorAt(at, `"${key}" is no key here. ${adviceOn(key, keys, others)}`);
}

function described({ type, anyOf, items, properties, additionalProperties: item }: ValueSchema): string {
  if (anyOf) return anyOf.map(described).join(" or ");
  if (items) return `a list (each item ${described(items)})`;
  if (properties) return `{ ${Object.keys(properties).join(", ")} }`;
  if (type === "object") return typeof item === "object" ? `a mapping from names to ${described(item)}` : "a mapping";
  return type === "string" ? "text" : type === "boolean" ? "true or false" : "a number";
}

/** The option's own check goes first where it can, since it names the range or the choices. */
function checkedValue(key: string, option: Option, { value, where }: Setting): Setting {
  const { schema = {}, parse, check } = option;
  const fits = fromJSONSchema(schemaOf(option) as Record<string, unknown>).safeParse(value).success;
  try {
    if (value === null) throw usageError(`${key} has no value.`);
    const isLone = fits && schema.items && !Array.isArray(value);
    const whole = !isLone ? value : parse && typeof value === "string" ? parse(value) : [value];
    if (fits || typeof value === (schema.type === "integer" ? "number" : schema.type)) check?.(key, whole);
    if (fits) return { value: whole, where };
  } catch (error) {
    throw errorAt({ where }, messageOf(error), error);
  }
  const hint = Array.isArray(value)
    ? !schema.items && canVary(key) && " For a run with each value, put the list under matrix."
    : schema.type === "string" && " Put it in quotes.";
  throw errorAt({ where }, `${key} takes ${described(schema)}.${hint || ""}`);
}

function axisOf(key: string, option: Option, list: Placed): Setting[] {
  const items = list.items();
  if (!items?.length) throw errorAt(list, `Here ${key} takes a list, with a value for each run.`);
  const seen = new Set<string | undefined>();
  return items.map((item) => {
    const setting = item.value === null ? { where: item.where, value: undefined } : checkedValue(key, option, item);
    if (seen.has(JSON.stringify(setting.value))) throw errorAt(item, `A value of ${key} is listed twice.`);
    seen.add(JSON.stringify(setting.value));
    return setting;
  });
}

function settingsIn(fields: Map<string, Placed>, keys: Declarations, others: readonly string[]): Settings {
  return Object.fromEntries(
    [...fields]
      .filter(([key]) => !others.includes(key))
      .map(([key, field]) => [key, checkedValue(key, optionNamed(key, field, keys, others), field)]),
  );
}

function matrixOf(placed: Placed | undefined, keys: Declarations): Entry["matrix"] {
  if (!placed) return {};
  const fields = placed.fields();
  if (!fields)
    throw errorAt(placed, "matrix takes options with their lists of values, such as chunkSize: [300, 1000].");
  return Object.fromEntries(
    [...fields].map(([key, list]) => {
      if (key === "command" || !canVary(key)) throw errorAt(list, `${key} cannot vary. Put it beside matrix.`);
      return [key, axisOf(key, optionNamed(key, list, keys), list)];
    }),
  );
}

function entryOf(placed: Placed): Entry {
  const fields = placed.fields();
  const named = fields?.get("command");
  const command = FILE_COMMANDS.find(({ name }) => name === named?.value);
  if (!fields || !command) {
    throw errorAt(
      named ?? placed,
      `Each run needs a command: ${FILE_COMMANDS.map(({ name }) => name).join(", ")}. ${SECOND_COMMAND}`,
    );
  }
  const { keys } = command;
  const settings = settingsIn(fields, keys, [
    "command",
    "matrix",
    ...(takesCheckpoints(command) ? ["checkpoints"] : []),
  ]);
  const matrix = matrixOf(fields.get("matrix"), keys);
  const checkpoints = fields.get("checkpoints");
  if (checkpoints && (settings.model || matrix.model))
    throw errorAt(checkpoints, "checkpoints takes the place of model. Give one of them.");
  const models = checkpoints && { model: axisOf("checkpoints", keys.model as Option, checkpoints) };
  return { command, where: placed.where, settings, matrix: { ...matrix, ...models }, hasCheckpoints: !!checkpoints };
}

export async function readEntries(path: string): Promise<{ entries: Entry[]; settings: Settings }> {
  const file = await readYaml(path);
  const fields = file.fields() ?? new Map<string, Placed>();
  const settings = settingsIn(fields, WHOLE_FILE_OPTIONS, ["runs", "$schema"]);
  const runs = fields.get("runs")?.items();
  if (!runs?.length)
    throw errorAt(fields.get("runs") ?? file, 'The file needs "runs:", a list whose items start with "- command:".');
  return { entries: runs.map(entryOf), settings };
}
