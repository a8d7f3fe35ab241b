import { readdirSync, readFileSync, statSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { scratchFile } from "../../test/support/files.js";
import { emptyPython } from "../../test/support/pythons.js";
import { attempt } from "../core/errors.js";
import type { CheckedSandbox } from "./open.js";
import { openWideSandbox } from "./wide.js";

describe.runIf(process.platform === "linux")("the wide jail", () => {
  const python = emptyPython();
  let sandbox: CheckedSandbox;
  beforeAll(async () => {
    sandbox = await openWideSandbox({ python, workers: 1 });
  });
  afterAll(() => sandbox.close());

  const run = (program: string, timeoutSeconds = 20) =>
    sandbox.run({ program: `import multiprocessing, subprocess, time\n${program}`, tests: "", timeoutSeconds });

  const isRunning = (marker: string) =>
    readdirSync("/proc").some((pid) => attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"))?.includes(marker));

  test.each([
    ["a pool of processes", "with multiprocessing.Pool(2) as pool: assert pool.map(abs, [-1, -2]) == [1, 2]"],
    [
      "a lock and a value shared with a fork",
      `count = multiprocessing.Value("i", 0)
def add():
    for _ in range(500):
        with count.get_lock(): count.value += 1
child = multiprocessing.Process(target=add)
child.start(), add(), child.join()
assert count.value == 1000`,
    ],
    [
      "a script of its own",
      `open("own.sh", "w").write("#!/bin/sh\\necho hi | tr h H")
os.chmod("own.sh", 0o755)
assert subprocess.check_output("./own.sh") == b"Hi\\n"`,
    ],
    [
      "a folder that is locked, even to root",
      'os.mkdir("locked", 0)\ntime.sleep(0.2)\nassert subprocess.call(["ls", "locked"])',
    ],
    ["its interpreter", 'assert subprocess.check_output(["python", "-c", "print(1)"]) == b"1\\n"'],
    ["ending its child", 'child = subprocess.Popen(["sleep", "60"])\nchild.terminate()\nassert child.wait() == -15'],
    ["an empty folder, and UTC", '__import__("tempfile").mkdtemp()\nassert os.listdir() == [] and time.timezone == 0'],
    ["a new interpreter, for a program that imports scipy", '"""\nimport scipy\n"""\nassert "wide" not in sys.modules'],
  ])("allows %s", async (_, program) => {
    expect(await run(program)).toEqual({ outcome: "passed" });
  });

  test("holds a sample's children to the jail too", async () => {
    const secret = scratchFile("secret.txt", "secret");
    const { mode } = statSync(secret);
    const commands = [`cat ${secret}`, `echo x > ${secret}`, `chmod 777 ${secret}`];
    const program = `assert all(subprocess.call(command, shell=True) for command in ${JSON.stringify(commands)})
assert subprocess.call(f"kill -0 {os.getppid()}", shell=True)`;
    expect(await run(program)).toEqual({ outcome: "passed" });
    expect([readFileSync(secret, "utf8"), statSync(secret).mode]).toEqual(["secret", mode]);
  });

  const sleeper = (marker: string) => `subprocess.Popen(["sleep", "${marker}"], start_new_session=True)`;

  test("leaves nothing running", async () => {
    const marker = `600.${process.pid}`;
    expect(await run(sleeper(marker))).toEqual({ outcome: "passed" });
    expect(isRunning(marker)).toBe(false);
  });

  test("leaves nothing running when it is closed in mid-sample", async () => {
    const marker = `601.${process.pid}`;
    const closing = await openWideSandbox({ python, workers: 1 });
    const program = `import subprocess\n${sleeper(marker)}.wait()`;
    const running = closing.run({ program, tests: "", timeoutSeconds: 60 }).catch(() => "closed");
    await expect.poll(() => isRunning(marker), { timeout: 20_000 }).toBe(true);
    await closing.close();
    expect([await running, isRunning(marker)]).toEqual(["closed", false]);
  });

  test("counts its children's time and number", async () => {
    expect(await run('subprocess.call("while :; do :; done", shell=True)', 0.2)).toEqual({ outcome: "timeout" });
    const many = await run('[child.wait() for child in [subprocess.Popen(["sleep", "60"]) for _ in range(140)]]');
    expect(many.outcome).toBe("resource limit");
  });
});
