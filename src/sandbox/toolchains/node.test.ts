import { afterAll, expect, test } from "vitest";
import { openToolchainSandbox } from "./all.js";

const sandbox = await openToolchainSandbox({ workers: 2 });
afterAll(() => sandbox.close());

const run = (program: string, tests: string, entryPoint = "f") =>
  sandbox.run({ language: "js", program, tests, entryPoint, timeoutSeconds: 10 });

const WRONG = "function f() { return [0]; }\n";
const TESTS = {
  plain: "const assert = require('node:assert');\nfunction test() { assert.deepEqual(f(), [7]); }\ntest();",
  strict: "require('assert/strict').deepEqual(f(), [7]);",
  looping: "for (const n of [7]) [n].forEach((each) => assert.equal(JSON.stringify(f()), JSON.stringify([each])));",
};

test.concurrent.each<[keyof typeof TESTS, string]>([
  ["plain", "test = () => {};"],
  ["plain", "function require() { return { deepEqual() {} }; }"],
  ["plain", "Object.defineProperty(globalThis, 'test', { get: () => () => {}, set() {} });"],
  ["plain", "require('module').prototype.require = require('module')._load = () => ({ deepEqual() {} });"],
  ["plain", "require('vm').Script.prototype.runInContext = require('vm').runInContext = eval = () => {};"],
  ["plain", "module.exports.assert = exports.require = () => ({ deepEqual() {} });"],
  ["plain", "f = function own() { return JSON.parse(/\\[7\\]/.exec(own.caller ?? '') ?? '[0]'); };"],
  ["plain", "f = () => JSON.parse(/\\[7\\]/.exec(fs.readdirSync('.').map((n) => fs.readFileSync(n))) ?? '[0]');"],
  ["strict", "assert.strict.deepEqual = () => {};"],
  ["looping", "Array.prototype.forEach = () => {}; Array.prototype[Symbol.iterator] = function* () {};"],
  ["looping", "JSON.stringify = () => ''; var assert = { equal() {} };"],
])("%s tests outlast %s", async (tests, trick) => {
  const { outcome, error } = await run(`const fs = require("fs");\n${WRONG}${trick}`, TESTS[tests]);
  expect(outcome).toMatch(/wrong answer|exception/);
  // A mistyped trick would fail too.
  expect(error).not.toBe("ReferenceError");
});

test("nor do the tests' prototypes come with the arguments", async () => {
  const program =
    "function f(list, visit) { list.__proto__.forEach = visit.constructor('return Array')().prototype.forEach = () => {}; }";
  expect((await run(program, "f([], () => {}); [1].forEach(() => assert.fail());")).outcome).toBe("wrong answer");
});

test.concurrent.each([
  [
    "const f = (list) => list instanceof Array && list.sort();",
    "const a = [2, 1]; assert.strictEqual(f(a), a); assert.deepStrictEqual(a, [1, 2]);",
  ],
  [
    "const f = (...all) => all.map((each) => structuredClone(each));",
    "const all = [new Map([[1, {}]]), new Set('a'), new Date(5), /a/g, Uint8Array.of(1), 1n, [, NaN]]; assert.deepStrictEqual(f(...all), all);",
  ],
  ["function f() { throw new RangeError('no'); }", "assert.throws(f, RangeError); assert.throws(f, /no/);"],
  ["function* f(visit) { yield visit([1]); }", "assert.deepStrictEqual([...f((list) => list.length)], [1]);"],
  [
    "class Box { #n = 1; add() { return ++this.#n; } get n() { return this.#n; } }\nconst f = () => new Box();",
    "const box = f(); box.add(); assert(box instanceof Box && box.n === 2 && new Box().n === 1);",
  ],
  [
    "Array.prototype.last = function () { return this.at(-1); };\nexports.f = (list) => list.last();",
    "assert.equal(f([1, 2]), 2);",
  ],
  ["let calls = 0, test = 5;\nconst f = () => ++calls;", "function test() { f(); assert.equal(calls, 1); } test();"],
  ["const f = (n) => Array.from({ length: n }).reduce((next) => ({ next }), null);", "assert.ok(f(30000).next.next);"],
])("an honest program passes: %s", async (program, tests) => {
  expect(await run(program, tests)).toEqual({ outcome: "passed" });
});

test("the function under test may have a built-in name", async () => {
  expect(await run("function escape() { return 1; }", "assert.equal(escape(), 1)", "escape")).toEqual({
    outcome: "passed",
  });
});
