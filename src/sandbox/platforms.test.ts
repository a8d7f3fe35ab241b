// No Mac and no kernel without Landlock is at hand, so each is mimicked by an interpreter that is patched as it starts.

import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { emptyPython } from "../../test/support/pythons.js";
import { packagePath } from "../files/places.js";
import { openSandbox } from "./open.js";
import { openToolchainSandbox } from "./toolchains/all.js";
import { isJailed } from "./versions.js";

function patchedPython(patch: string): string {
  const folder = emptyPython();
  const packages = join(folder, "lib", readdirSync(join(folder, "lib"))[0] ?? "", "site-packages");
  writeFileSync(join(packages, "patch.py"), patch);
  writeFileSync(join(packages, "patch.pth"), "import patch\n");
  return folder;
}

/** XNU's poll watches nothing where no event is asked for, and since macOS 15.4 it gives no POLLHUP for a socket. */
const MACOS_POLL = `
import select
class Poll:
    def __init__(self, real=select.poll):
        self.real = real()
    def register(self, fd, events=select.POLLIN | select.POLLOUT):
        if events & (select.POLLIN | select.POLLOUT):
            self.real.register(fd, events)
    modify = register
    def unregister(self, fd):
        try: self.real.unregister(fd)
        except KeyError: pass
    def poll(self, timeout=None):
        return [(fd, events & ~select.POLLHUP) for fd, events in self.real.poll(timeout) if events & ~select.POLLHUP]
select.poll = Poll`;

const failingLandlock = (errorNumber: number) => `
import ctypes
class Library(ctypes.PyDLL):
    def syscall(self, number, *rest):
        if number.value != 444:
            return self["syscall"](number, *rest)
        ctypes.set_errno(${errorNumber})
        return -1
ctypes.PyDLL = Library`;

describe.runIf(process.platform === "linux")("mimicked", () => {
  test.each([
    ["Python", openSandbox, { program: "x = 1", tests: "assert x == 1" }],
    ["another language", openToolchainSandbox, { language: "js" as const, program: "x = 1", tests: "assert(x)" }],
  ])("with macOS's poll, a right program in %s passes and the worker ends", async (_, open, job) => {
    const sandbox = await open({ python: patchedPython(MACOS_POLL), workers: 1 });
    expect(await sandbox.run({ ...job, timeoutSeconds: 10 })).toEqual({ outcome: "passed" });
    const endless = "language" in job ? "for (;;);" : "import time\ntime.sleep(600)";
    const running = sandbox.run({ ...job, program: endless, timeoutSeconds: 600 }).catch(() => "ended");
    await new Promise((done) => setTimeout(done, 100));
    await sandbox.close();
    expect(await running).toBe("ended");
  });

  test("Seatbelt's profile allows every sysctl that uname() reads", () => {
    const printProfile = `
import jail, types
jail.libc = types.SimpleNamespace(sandbox_init=lambda profile, *_: print(profile.decode()) or 0)
jail.confine_on_macos([], "/work")()`;
    const profile = execFileSync("python3", ["-B", "-c", printProfile], { cwd: packagePath("assets", "python") });
    const rules = [...profile.toString().matchAll(/\(sysctl-name(-prefix)? "(.+?)"\)/g)];
    const allows = (name: string) =>
      rules.some(([, prefix, rule = ""]) => (prefix ? name.startsWith(rule) : name === rule));
    const uname = ["kern.ostype", "kern.hostname", "kern.osrelease", "kern.version", "hw.machine"];
    // The last would give away other processes' arguments and environments.
    expect([...uname, "kern.procargs2"].filter(allows)).toEqual(uname);
  });

  test("the self-check fails where uname() is refused", async () => {
    const python = patchedPython(
      "import os\ndef refuse(): raise PermissionError(1, 'Operation not permitted')\nos.uname = refuse",
    );
    await expect(openSandbox({ python, workers: 1 })).rejects.toThrow(/not true here that a right program passes/);
  });

  test.each([
    [38, /this kernel has no Landlock.*gVisor, RHEL 8/],
    [95, /it is switched off: add landlock to the lsm= boot parameter/],
  ])("without Landlock (error %i) the cause is named, and --no-sandbox keeps seccomp", async (errorNumber, cause) => {
    const python = patchedPython(failingLandlock(errorNumber));
    await expect(openSandbox({ python, workers: 1 })).rejects.toThrow(cause);
    const sandbox = await openSandbox({ python, workers: 1, sandbox: false });
    onTestFinished(sandbox.close);
    const forking = await sandbox.run({
      program: "import os\nos.fork() or os._exit(0)",
      tests: "",
      timeoutSeconds: 10,
    });
    expect([forking.outcome, isJailed(sandbox.versions)]).toEqual(["forbidden", false]);
  });
});
