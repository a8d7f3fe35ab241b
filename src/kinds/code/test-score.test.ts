import { expect, test } from "vitest";
import { describeFailure } from "./test-score.js";

test.each([
  ["no such key\nin the table", "LookupError: no such key"],
  ["\n*****\n  Resource \u001b[93mpunkt\u001b[0m not found.\n*****", "LookupError: Resource punkt not found."],
  ["()", "LookupError: ()"],
  [undefined, "LookupError"],
])("a failure is told by the first line of %j that says something", (message, told) => {
  const detail = { error: "LookupError", message };
  expect(describeFailure({ values: { passed: 0 }, label: "exception", detail })).toBe(told);
});
