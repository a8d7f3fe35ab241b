// An option is declared once. Its flag, help, type, check, stored setting and key in a file of runs follow from that.
// Declarations load whenever the command starts, so their files import next to nothing, not even a schema library.

import { COUNT, checkChoice, checkNumber, type Range } from "./checks.js";
import { usageError } from "./errors.js";

/** The part of JSON Schema that options need. */
export interface ValueSchema {
  type?: "string" | "number" | "integer" | "boolean" | "array" | "object";
  enum?: string[];
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  items?: ValueSchema;
  properties?: Record<string, ValueSchema>;
  required?: string[];
  additionalProperties?: ValueSchema | boolean;
  anyOf?: ValueSchema[];
}

export const STRING: ValueSchema = { type: "string" };
export const STRINGS: ValueSchema = { type: "array", items: STRING };
export const byName = (item: ValueSchema): ValueSchema => ({ type: "object", additionalProperties: item });

export interface Option<Value = unknown> {
  /** What stands after the flag in the help, such as `<file>`. A switch has none. */
  placeholder?: string;
  help?: string;
  /** The help of `--no-FLAG`, which gives `false`. An option with neither help has no flag: only the library takes it. */
  helpOff?: string;
  /** Where it is not the name in kebab case. */
  flag?: string;
  short?: string;
  /** What it stands under in the help. */
  heading?: string;
  /** The flag works, and the help does not list it. */
  hidden?: boolean;
  /** The command does not start without it. */
  required?: boolean;
  /** The options whose flags cannot stand beside this one. */
  conflicts?: string[];
  /** The flag may be given more than once, and `parse` adds each value to the earlier ones. */
  repeatable?: boolean;
  /** A run keeps it among its settings as it was given, so it must hold no secret. */
  stored?: boolean;
  /** It may name a file or an `hf:` model's folder, which a stored run follows when its project is moved. */
  names?: "path" | "model";
  /** Its value in a file of runs. An option with none is no key there. */
  schema?: ValueSchema;
  /** From the command line's text. It checks only the form, since the library's callers need `check` too. */
  parse?(text: string, earlier?: Value): Value;
  check?(flag: string, value: Value): void;
}

export type Declarations = Record<string, Option>;

/** The library's options for these declarations. */
export type OptionsOf<Declared extends Declarations> = {
  -readonly [Name in keyof Declared]?: Declared[Name] extends Option<infer Value> ? Value : never;
};

/** The part of them that a run keeps. */
export type SettingsOf<Declared extends Declarations> = OptionsOf<{
  [Name in keyof Declared as Declared[Name] extends { stored: true } ? Name : never]: Declared[Name];
}>;

export function parseNumber(text: string): number {
  if (text.trim() === "" || Number.isNaN(Number(text))) throw usageError("It must be a number.");
  return Number(text);
}

export const commaSeparated = (text: string): string[] => text.split(",").map((item) => item.trim());

/** Text on the command line. The library may take a wider `Value`, such as a model as a function. */
export function text(placeholder: string, help: string, more?: Option<string>): Option<string>;
export function text<Value>(placeholder: string, help: string, more?: Option<Value>): Option<Value>;
export function text(placeholder: string, help: string, more?: Option): Option {
  return { placeholder, help, schema: STRING, ...more };
}

export const toggle = (help: string | undefined, more?: Option<boolean>): Option<boolean> => ({
  help,
  schema: { type: "boolean" },
  ...more,
});

export const number = (placeholder: string, help: string, range: Range, more?: Option<number>) =>
  text<number>(placeholder, help, {
    parse: parseNumber,
    schema: {
      type: range.whole ? "integer" : "number",
      minimum: range.min,
      exclusiveMinimum: range.above,
      maximum: range.max,
    },
    check: (flag, value) => checkNumber(flag, value, range),
    ...more,
  });

export const count = (help: string, range?: Range) => number("<count>", help, { ...COUNT, ...range });

export const choice = <Choice extends string>(placeholder: string, help: string, choices: readonly Choice[]) =>
  text<Choice>(placeholder, help, {
    schema: { type: "string", enum: [...choices] },
    check: (flag, value) => checkChoice(flag, value, choices),
  });

/** One item in each flag, commas and all. */
export const repeated = (placeholder: string, help: string, more?: Option<readonly string[]>) =>
  text<readonly string[]>(placeholder, `${help}; may be repeated`, {
    repeatable: true,
    schema: STRINGS,
    parse: (given, earlier = []) => [...earlier, given],
    ...more,
  });

/** Items between commas, in one flag or several. */
export const list = <Value>(placeholder: string, help: string, item: (text: string) => unknown = String) =>
  text<Value>(placeholder, help, {
    repeatable: true,
    schema: item === parseNumber ? { type: "array", items: { type: "number" } } : STRINGS,
    parse: (items, earlier) => [...((earlier ?? []) as unknown[]), ...commaSeparated(items).map(item)] as Value,
  });

/** Values by name, in one flag or several. `entriesIn` reads one flag's text. */
export const record = <Item>(
  placeholder: string,
  help: string,
  entriesIn: (text: string) => [name: string, item: Item][],
  more?: Option<Record<string, Item>>,
) =>
  text<Record<string, Item>>(placeholder, `${help}; may be repeated`, {
    repeatable: true,
    schema: { type: "object" },
    parse: (given, earlier = {}) =>
      entriesIn(given).reduce((all, [name, item]) => {
        if (Object.hasOwn(all, name) && JSON.stringify(all[name]) !== JSON.stringify(item)) {
          throw usageError(`"${name}" has another value already. Give it once.`);
        }
        return Object.fromEntries([...Object.entries(all), [name, item]]);
      }, earlier),
    ...more,
  });

export const stored = <Value>(option: Option<Value>): Option<Value> & { stored: true } => ({ ...option, stored: true });

/** An option as another command explains it. */
export const reworded = <Value>(
  option: Option<Value>,
  help: string | undefined,
  more?: Option<Value>,
): Option<Value> => ({
  ...option,
  help,
  heading: undefined,
  ...more,
});

/** Puts those that have no heading yet under this one. */
export const under = <Declared extends Declarations>(heading: string, declared: Declared): Declared =>
  Object.fromEntries(
    Object.entries(declared).map(([name, option]) => [name, { ...option, heading: option.heading ?? heading }]),
  ) as Declared;

export const pick = <Source extends object, Name extends keyof Source>(source: Source, ...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, source[name]])) as Pick<Source, Name>;

/** What the command line and messages call the option. */
export function flagOf(name: string, { flag, help, helpOff }: Option): string {
  if (flag !== undefined || (help ?? helpOff) === undefined) return flag ?? name;
  return name.length === 1 ? `-${name}` : `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

const givenOf = (declared: Declarations, options: object) =>
  Object.entries(declared).flatMap(([name, option]) => {
    const value = (options as Record<string, unknown>)[name];
    return value === undefined ? [] : { name, option, value };
  });

/** The flags of those of the declared options that were given, but for those in `except`. */
export const flagsGiven = (declared: Declarations, options: object, except: Declarations = {}): string[] =>
  givenOf(declared, options)
    .filter(({ name }) => !(name in except))
    .map(({ name, option, value }) =>
      flagOf(name, option).replace("--", value === false && option.helpOff ? "--no-" : "--"),
    );

/** An option's name or flag without its case, "-", "_" and leading "no". */
export const plainKey = (key: string): string => key.replace(/^-*no(?:[-_]|(?=[A-Z]))|[-_]/g, "").toLowerCase();

/** The options' names, by the `plainKey` of each name and flag. */
export const namesByPlainKey = (declared: Declarations): Map<string, string> =>
  new Map(
    Object.entries(declared).flatMap(([name, option]) =>
      [flagOf(name, option), name].map((key) => [plainKey(key), name] as const),
    ),
  );

/** `options` may hold others than the declared ones, but not these under another spelling, which would be ignored. */
export function checkOptions<Declared extends Declarations>(declared: Declared, options: OptionsOf<Declared>): void {
  const names = namesByPlainKey(declared);
  for (const [key, value] of Object.entries(options)) {
    const name = names.get(plainKey(key)) ?? key;
    if (name !== key && value !== undefined) throw usageError(`"${key}" would be ignored. Did you mean "${name}"?`);
  }
  for (const { name, option, value } of givenOf(declared, options)) option.check?.(flagOf(name, option), value);
}

export const settingsOf = <Declared extends Declarations>(declared: Declared, options: SettingsOf<Declared>) =>
  Object.fromEntries(
    givenOf(declared, options).flatMap(({ name, option, value }) => (option.stored ? [[name, value]] : [])),
  ) as SettingsOf<Declared>;
