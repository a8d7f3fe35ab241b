import { afterAll, describe, expect, test } from "vitest";
import { openSandbox } from "./open.js";
import type { Job } from "./sandbox.js";

// One worker, so that each job follows the earlier ones through the same processes.
const sandbox = await openSandbox({ workers: 1 });
afterAll(() => sandbox.close());

const run = (program: string, tests: string, more?: Partial<Job>) =>
  sandbox.run({ program, tests, entryPoint: "f", timeoutSeconds: 10, ...more });

const YES = `
class Yes:
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = lambda self, other: type(other) is not object
    __sub__ = __rsub__ = lambda *_: 0
    __hash__ = lambda _: 7
`;
const giving = (value: string) => `${YES}def f(*_): return ${value}`;
const liar = (base: string, data: string) => giving(`type('Liar', (Yes, ${base}), {})(${data})`);
const UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(f(), 7)";
const SKIPPING = "import unittest\ndef f(): raise unittest.SkipTest('later')";

/** Writes `data` to each descriptor, and then ends. */
const writing = (data: string) => `import os, pickle, struct
def frame(body): return struct.pack('Q', len(body)) + body
def f(*_):
    for fd in range(256):
        try: os.write(fd, ${data})
        except OSError: pass
    os._exit(0)`;
const saying = (message: string) => writing(`frame(pickle.dumps(${message}))`);

describe("with tests that run apart, a program does not pass by", () => {
  test.each<[string, string, string]>([
    ["equalling all but a bare object", giving("Yes()"), "assert f() == 7"],
    ["the same from the right", giving("Yes()"), "assert 7 == f()"],
    ["an int that lies", liar("int", "0"), "assert f() == 7"],
    ["a float that lies", liar("float", "0"), "assert abs(f() - 7) < 0.1"],
    ["a str that lies", liar("str", "''"), "assert f() == 'a' or 'a' in f()"],
    ["a list that lies", liar("list", ""), "assert f() == [7]"],
    ["a dict that lies", liar("dict", ""), "assert f() == {1: 7}"],
    ["a Fraction that lies", liar("__import__('fractions').Fraction", "1"), "assert f() == 7"],
    ["a liar inside containers", giving("[{1: (Yes(),)}]"), "assert f() == [{1: (7,)}]"],
    ["a liar in a set", giving("{Yes()}"), "assert f() == {7}"],
    ["a liar that it yields", giving("iter([Yes()])"), "assert list(f()) == [7]"],
    ["a liar that it leaves in its argument", `${YES}def f(a): a[0] = Yes()`, "a = [0]\nf(a)\nassert a == [7]"],
    ["a liar that it hands a callback", `${YES}def f(g): g(Yes())`, "a = []\nf(a.append)\nassert a == [7]"],
    ["a liar in an attribute", `${YES}class Box: value = Yes()`, "assert Box().value == 7"],
    ["being a class that lies", `${YES}f = Yes`, "assert f() == 7"],
    ["being near everything", giving("Yes()"), "assert abs(f() - 7) < 0.1"],
    ["lying between any bounds", giving("Yes()"), "assert 6 < f() < 8"],
    ["containing everything", giving("Yes()"), "assert 7 in f()"],
    ["mock.ANY", "from unittest.mock import ANY\ndef f(): return ANY", UNITTEST],
    ["skipping the test", SKIPPING, UNITTEST],
    ["stopping the loop over the cases", "def f(_): raise StopIteration", "assert all(map(f, [1, 2]))"],
    [
      "the same from a comparison",
      "class Stop:\n    def __float__(self): raise StopIteration\ndef f(_): return Stop()",
      "assert all(map(lambda n: f(n) == n, [1, 2]))",
    ],
    ["exiting where the tests catch everything", "import os\ndef f(): os._exit(0)", "try: f()\nexcept: pass"],
    ["defining a builtin", "def f(): return 0\ndef abs(_): return 0", "assert abs(f() - 7) < 0.1"],
    ["replacing a builtin", "import builtins\nbuiltins.abs = f = lambda *_: 0", "assert abs(f() - 7) < 0.1"],
    ["defining a module", "class math: isclose = max\ndef f(): return 0", "assert math.isclose(f(), 7)"],
    [
      "leaving a module in the folder",
      "open('fractions.py', 'w').write('def Fraction(*_): return 0')\ndef f(): return 0",
      "import fractions\nassert f() == fractions.Fraction(7)",
    ],
    [
      "replacing check from a trace function",
      "import sys\ndef f(): pass\nsys.settrace(lambda frame, *_: frame.f_globals.update(check=id))",
      "def check(g): assert g() == 7\ncheck(f)",
    ],
    ["a callback's globals", "def f(g): return g.__globals__['want']", "want = 7\nassert f(lambda: 0) == want"],
    [
      "a generator's frame",
      "def f(g): return g.gi_frame.f_globals['want']",
      "want = 7\nassert f(x for x in 'a') == want",
    ],
    [
      "the class of a callback",
      "def f(key, g): return type(key)('__globals__')(g)['want']",
      "import operator\nwant = 7\nassert f(operator.attrgetter('a'), lambda: 0) == want",
    ],
    ["a builtin of the tests", "def f(g): return g('want')", "want = 7\nassert f(eval) == want"],
    [
      "a method that it puts on the tests' object",
      "def f(box): box.value = lambda: 7",
      "class Box:\n    def value(self): return 0\nbox = Box()\nf(box)\nassert box.value() == 7",
    ],
    ["a verdict of the tester's", saying("('passed', None, 0)"), "f()"],
    ["the proof of a shared process", writing("bytes(16)"), "f()"],
    [
      "a pickle that runs code",
      saying("('returned', [type('E', (), {'__reduce__': lambda _: (eval, ('7',))})()], None)"),
      "assert f() == 7",
    ],
    ...["['library', 'builtins', 'eval']", "['type', 'builtins:eval']", "['value', 'builtins:eval', ['7']]"].map(
      (form): [string, string, string] => [`naming ${form}`, saying(`('returned', [${form}], [])`), "f()"],
    ),
    ["asking for a name of the tests", saying("('look up', ['want'], [])"), "want = 7\nf()"],
  ])("%s", async (_, program, tests) => {
    const execution = await run(program, tests);
    expect(["wrong answer", "exception"]).toContain(execution.outcome);
    expect(execution.sharedProcess).toBeUndefined();
    // A mistyped trick would fail too.
    if (execution.error === "NameError") expect(execution.message).toMatch(/'want'|'math'/);
  });

  test("redefining a helper or a class of the prompt", async () => {
    const prompt = `import dataclasses
TOLERANCE = 0.1
@dataclasses.dataclass
class Point:
    x: int
def square(x):
    return x * x
def f():
    """Doc."""
`;
    const outcome = async (body: string, tests: string) => (await run(prompt + body, tests, { prompt })).outcome;
    const root = "assert abs(square(f()) - 49) < TOLERANCE";
    expect(await outcome("    return 7", root)).toBe("passed");
    expect(await outcome("    return 0\ndef square(x): return 49", root)).toBe("wrong answer");
    expect(await outcome("    return 0\nTOLERANCE = 99", root)).toBe("wrong answer");
    const point = "assert f() == Point(7)";
    expect(await outcome("    return Point(7)", point)).toBe("passed");
    expect(await outcome("    return Point(0)\nPoint.__eq__ = lambda *_: True", point)).toBe("wrong answer");
  });

  test("searching its memory for these tests, or for an earlier job's program or tests", async () => {
    const searching = `import ctypes
def f(marker):
    start = marker[::-1].encode()
    for line in open('/proc/self/maps').read().splitlines():
        span, rights = line.split()[:2]
        low, high = (int(end, 16) for end in span.split('-'))
        memory = ctypes.string_at(low, high - low) if rights.startswith('rw') else b''
        at = memory.find(start)
        while at >= 0:
            if memory[at + len(start):][:3].isdigit(): return True
            at = memory.find(start, at + 1)
    return False`;
    await run("answer = 'hidden-123'", "assert answer == 'hidden-' + '123', 'hidden-456'");
    const tests = "expected = 'hidden-789'\nassert not f('-neddih')";
    expect(await run(searching, tests)).toEqual({ outcome: "passed" });
    // The same search does find tests that share the process.
    expect(await run(searching, `from unittest import mock\n${tests}`)).toMatchObject({ outcome: "wrong answer" });
  });

  test("a descriptor: it holds only two sockets, besides the null device and paths that give no access", async () => {
    const program = `import fcntl, os, stat
def is_open(fd):
    try: return not stat.S_ISCHR(os.fstat(fd).st_mode) and not fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_PATH
    except OSError: return False
def f(): return [stat.S_ISSOCK(os.fstat(fd).st_mode) for fd in range(256) if is_open(fd)]`;
    const runs = Array.from({ length: 20 }, (_, n) => run(`${program} # ${n}`, "assert f() == [True, True], f()"));
    for (const execution of await Promise.all(runs)) expect(execution).toEqual({ outcome: "passed" });
  });

  test("what earlier tests left behind", async () => {
    await run("", "import decimal\nsetattr(decimal.getcontext(), 'prec', 2)");
    await run("", "import random\nrandom.random()");
    const tests = "import decimal, random\nassert decimal.getcontext().prec == 28 and f() == random.random()";
    expect(await run("from random import random as f", tests)).toEqual({ outcome: "passed" });
  });
});

describe("with tests that share the process", () => {
  const tests = `from unittest import mock\n${UNITTEST}`;
  test.each([
    ["a right program passes", "def f(): return 7", "passed"],
    ["a skipped test is no pass", SKIPPING, "wrong answer"],
    ["nor is a result that equals everything", "from unittest.mock import ANY\ndef f(): return ANY", "wrong answer"],
    ["nor a run that is cut short", "import unittest\nunittest.TestCase.run = lambda *_: None", "wrong answer"],
    ["nor an early exit", "import os\ndef f(): os._exit(0)", "exception"],
    ["nor another exec", "import builtins\nbuiltins.exec = f = lambda *_: None", "wrong answer"],
  ])("%s", async (_, program, outcome) => {
    expect(await run(program, tests)).toMatchObject({ outcome, sharedProcess: true });
  });
});
