import { expect, it } from "vitest";
import { checkOptions, count, flagsGiven, record, settingsOf, stored, text, toggle } from "./options.js";

const DECLARED = {
  topK: stored(count("how many")),
  cache: stored(toggle("use it", { helpOff: "do not" })),
  headers: text("<header>", "may hold a key", { flag: "--header" }),
};

it("checks an option under its flag's name", () => {
  expect(() => checkOptions(DECLARED, { topK: 0 })).toThrow("--top-k must be a whole number, at least 1; got 0.");
});

it.each([
  ["top_k", "topK"],
  ["topk", "topK"],
  ["header", "headers"],
  ["noCache", "cache"],
  ["--no-cache", "cache"],
])("refuses %s, which is meant for %s", (key, name) => {
  expect(() => checkOptions(DECLARED, { [key]: 1 })).toThrow(`"${key}" would be ignored. Did you mean "${name}"?`);
});

it("leaves alone the options of other declarations, and those that are not set", () => {
  const given = { topK: 1, topP: 1, notes: 1, top_k: undefined };
  expect(() => checkOptions(DECLARED, given)).not.toThrow();
});

it("stores only the options that are declared as stored, false ones too", () => {
  const given = { topK: undefined, cache: false, headers: "Key: secret" };
  expect(settingsOf(DECLARED, given)).toStrictEqual({ cache: false });
});

it("names the flags that were given as the user wrote them", () => {
  const given = { topK: 2, cache: false, headers: "a" };
  expect(flagsGiven(DECLARED, given)).toEqual(["--top-k", "--no-cache", "--header"]);
  expect(flagsGiven(DECLARED, given, { topK: {} })).toEqual(["--no-cache", "--header"]);
});

it("adds a record's entries to the earlier ones, and refuses a second value for one name", () => {
  const lengths = record("<word>", "by first letter", (word) => [[word.charAt(0), word.length]]);
  expect(lengths.parse?.("be", { a: 1 })).toEqual({ a: 1, b: 2 });
  expect(() => lengths.parse?.("an", { a: 1 })).toThrow('"a" has another value already');
});
