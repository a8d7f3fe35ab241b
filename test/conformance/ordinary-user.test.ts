import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/files/places.js";
import { start } from "../support/command.js";

const NOBODY = 65534;
const NOT_NEEDED = /^(?:\.|dist|node_modules\/onnxruntime)/;

// As anyone else, `npm test` has shown this already.
test.runIf(process.getuid?.() === 0)("the sandbox's tests pass for an ordinary user too", async () => {
  const copy = mkdtempSync(join(tmpdir(), "fairmark-user-"));
  onTestFinished(() => rmSync(copy, { recursive: true, force: true }));
  const filter = (path: string) => !NOT_NEEDED.test(relative(packagePath(), path));
  cpSync(packagePath(), copy, { recursive: true, verbatimSymlinks: true, filter });
  // Root's own Node and Python may lie where nobody else can reach them.
  cpSync(process.execPath, join(copy, "node"));
  execFileSync("chown", ["-R", `${NOBODY}`, copy]);
  const args = ["node_modules/vitest/vitest.mjs", "run", "--project", "unit", "src/sandbox"];
  const env = { HOME: copy, PATH: "/usr/bin:/bin", NO_COLOR: "1" };
  const { status, stdout, stderr } = await start(join(copy, "node"), args, { cwd: copy, env, uid: NOBODY, gid: NOBODY })
    .ended;
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/Tests +\d+ passed/);
});
