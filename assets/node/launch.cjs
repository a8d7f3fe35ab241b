// Runs a program and its tests in the jail. assets/python/steps.py describes the token.
const { readFileSync, readSync, writeSync } = require("node:fs");
const { runInThisContext } = require("node:vm");

const token = Buffer.alloc(32);
readSync(0, token);
const source = readFileSync("problem.js", "utf8");
const exit = process.reallyExit.bind(process);
Object.freeze(require("node:assert"));
const ownModule = { exports: {} };
Object.assign(globalThis, { require, module: ownModule, exports: ownModule.exports });
writeSync(0, "+");

try {
  // As a script, since in a module a bare `return` would skip the tests.
  runInThisContext(source, "problem.js");
} catch (error) {
  writeSync(2, `\nUncaught ${error?.name}: ${error?.message}\n`);
  exit(1);
}
writeSync(0, token);
exit(0);
