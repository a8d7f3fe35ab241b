import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type CheckedSandbox, openSandbox } from "./open.js";

/** Bodies of `f`. Unproved, each would outlast the test's own limit. */
const ENDLESS = {
  "a state that stays": "n = 5\nwhile n > 1:\n    n = n * 1",
  "a state that goes round": "a = [3, 1, 2]\nwhile a != sorted(a, reverse=True):\n    a.insert(0, a.pop())",
  "counters that decide nothing": "n, odd = -7, 0\nwhile n:\n    if n % 2:\n        odd += 1\n    n //= 10\nreturn odd",
  "a helper and an inner loop":
    "def g(s):\n    return ''.join(c for c in s)\ns = 'ab'\nwhile len(s) < 3:\n    for _ in range(3):\n        s = g(s)",
  "a loop inside a for": "for x in [1, 2]:\n    while x > 0:\n        print(x)",
};

const ROUNDS = 3_000_000;

/** Each looks for a long time as if its variables stood still, and then ends. */
const ENDING = {
  "a for around it": `for _ in [0] * ${ROUNDS}:\n    i = 0\n    while i < 2:\n        i += 1`,
  "a for inside it": `while True:\n    for _ in [0] * ${4 * ROUNDS}:\n        pass\n    break`,
  "a comprehension in its test": `while not [c for c in 'a' * ${4 * ROUNDS} if c != 'a'] + [1]:\n    pass`,
  "an iterator": `items = iter([1] * ${2 * ROUNDS} + [0])\nwhile items.__next__():\n    pass`,
  "a bound method": `take = ([0] + [1] * ${2 * ROUNDS}).pop\nwhile take():\n    pass`,
  "a counter that it reads": `n = 0\nwhile n < ${2 * ROUNDS}:\n    n += 1`,
  "a counter that a helper reads": `n = 0\nmore = lambda: n < ${ROUNDS}\nwhile more():\n    n += 1`,
  "a global": `global n\nn = 0\ndef more():\n    global n\n    n += 1\n    return n < ${ROUNDS}\nwhile more():\n    pass`,
  "a default argument": `def more(n=[0]):\n    n[0] += 1\n    return n[0] < ${ROUNDS}\nwhile more():\n    pass`,
  "a function's attribute": `def more():\n    more.n += 1\n    return more.n < ${ROUNDS}\nmore.n = 0\nwhile more():\n    pass`,
  "an object": `class Box: n = 0\nbox = Box()\nwhile box.n < ${ROUNDS}:\n    box.n += 1`,
  "a list that grows": `seen = []\nwhile len(seen) < ${ROUNDS}:\n    seen.append(0)`,
  "the clock": "end = time.process_time() + 0.2\nwhile time.process_time() < end:\n    pass",
  "a builtin that was replaced":
    "end = time.process_time() + 0.2\nbuiltins.oct = time.process_time\nwhile oct() < end:\n    pass",
  "a thread": "box = [1]\nthreading.Timer(0.3, box.clear).start()\nwhile box:\n    pass",
  "an alarm":
    "box = [1]\nsignal.signal(signal.SIGALRM, lambda *_: box.clear())\nsignal.setitimer(0, 0.3)\nwhile box:\n    pass",
  "a caller that calls it again": `def g():\n    i = 0\n    while i < 3:\n        i += 1\nfor _ in range(${ROUNDS / 3}):\n    g()`,
};

// Bytecode differs between versions: `TEST_PYTHONS` names more interpreters, with commas between them.
describe.each(["python3", ...(process.env.TEST_PYTHONS?.split(",") ?? [])])("%s", (python) => {
  let sandbox: CheckedSandbox;
  beforeAll(async () => {
    sandbox = await openSandbox({ python });
  });
  afterAll(() => sandbox.close());

  async function outcomeOf(body: string) {
    const program = `import builtins, signal, threading, time\ndef f():\n${body.replace(/^/gm, "    ")}`;
    return (await sandbox.run({ program, tests: "f()", timeoutSeconds: 15 })).outcome;
  }

  test.each(Object.entries(ENDLESS))(
    "a loop with %s is a timeout without the wait",
    { timeout: 10_000 },
    async (_, body) => {
      expect(await outcomeOf(body)).toBe("timeout");
    },
  );

  test.concurrent.each(Object.entries(ENDING))("a slow loop that hangs on %s passes", async (_, body) => {
    expect(await outcomeOf(body)).toBe("passed");
  });
});
