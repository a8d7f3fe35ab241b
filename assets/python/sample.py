"""What happens inside the child: the program, its tests, and the report of how they ended."""

import _ast
import collections
import functools
import io
import itertools
import os
import sys

import endless
import watch

TOKEN_BYTES = 16
MAX_MESSAGE_CHARACTERS = 2000
# No program can write this name.
GUARD = "<guard>"
PLAIN_TYPES = frozenset([type(None), bool, int, float, complex, str, bytes])
SEQUENCES = frozenset([list, tuple])
CONTAINERS = (list, tuple, set, frozenset, collections.deque)


class EqualsEverything(BaseException):
    """Not an Exception, so that a test's own `except` lets it through."""


def is_plain_table(value):
    """Lists and tuples of plain values, one or two deep. A result can hold millions, so no loop here is in Python."""
    if type(value) not in SEQUENCES:
        return False
    kinds = set(map(type, value))
    if kinds <= SEQUENCES:
        kinds = set(map(type, itertools.chain.from_iterable(value)))
    return kinds <= PLAIN_TYPES


def guard(result):
    """Passes on a value that the tests got, unless it is or holds an object that equals everything."""
    if type(result) in PLAIN_TYPES or is_plain_table(result):
        return result
    unseen, seen = [result], set()
    while unseen:
        value = unseen.pop()
        if type(value) in PLAIN_TYPES or id(value) in seen:
            continue
        seen.add(id(value))
        try:
            equal = bool(value == object())
        except Exception:
            equal = False
        if equal:
            raise EqualsEverything("the result equals any object")
        for kind in CONTAINERS:
            if isinstance(value, kind):
                unseen.extend(kind.__iter__(value))
        if isinstance(value, dict):
            unseen.extend(dict.keys(value))
            unseen.extend(dict.values(value))
    return result


def add_guards(node):
    """Sends the result of each call, and each attribute that is compared, through the guard."""
    for field in node._fields:
        value = getattr(node, field, None)
        if type(value) is list:
            value[:] = [guarded(item, node) for item in value]
        elif isinstance(value, _ast.AST):
            setattr(node, field, guarded(value, node))


def guarded(node, parent):
    kind = type(node)
    if kind is _ast.Constant or not isinstance(node, _ast.AST):
        return node
    add_guards(node)
    compared = kind is _ast.Attribute and type(parent) is _ast.Compare and node.attr != "ANY"
    if not compared and (kind is not _ast.Call or type(parent) is _ast.Expr):
        return node
    place = {name: getattr(node, name) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset")}
    return _ast.Call(_ast.Name(GUARD, _ast.Load(), **place), [node], [], **place)


@functools.lru_cache(maxsize=1024)
def compile_tests(source):
    """A code object, or the error that the child then reports. Compiling runs nothing."""
    try:
        tree = compile(source, "<tests>", "exec", _ast.PyCF_ONLY_AST)
        add_guards(tree)
        return compile(tree, "<tests>", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error


class Discard(io.RawIOBase):
    def writable(self):
        return True

    def write(self, data):
        return len(data)


def silence_streams(error_fd):
    """Output is dropped and reading input raises, as in human-eval. Returns a stream for the worker's own errors."""
    null = os.open(os.devnull, os.O_RDWR)
    for fd in (0, 1, 2):
        os.dup2(null, fd)
    os.close(null)
    discarded = io.TextIOWrapper(io.BufferedWriter(Discard()), "utf-8", "backslashreplace")
    sys.stdin = sys.stdout = sys.stderr = discarded
    return open(error_fd, "w")


def failure_report(error, compiled):
    if isinstance(error, MemoryError):
        outcome = "memory"
    elif not compiled:
        outcome = "syntax error"
    else:
        outcome = "wrong answer" if isinstance(error, (AssertionError, EqualsEverything)) else "exception"
    test_line, frame = "", error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == "<tests>":
            test_line = str(frame.tb_lineno)
        frame = frame.tb_next
    try:
        message = str(error)[:MAX_MESSAGE_CHARACTERS]
    except BaseException:
        message = ""
    module = error.name if isinstance(error, ModuleNotFoundError) else None
    return f"{outcome}\0{type(error).__name__}\0{test_line}\0{module or ''}\0{message}".encode("utf-8", "replace")


def announce_token(channel):
    token = os.urandom(TOKEN_BYTES)
    os.write(channel, b"+" + token)
    return token


def run(jail, limits, source, tests, attachment, channel, watched, write=os.write, leave=os._exit, execute=exec):
    """The last three are bound now because a sample can replace what modules hold."""
    try:
        jail.enter(limits)
    except OSError as error:
        write(channel, b"-" + str(error).encode())
        leave(1)
    compiled = False
    names = {GUARD: guard, "__attachment__": attachment}
    if watched:
        endless.watch(names, channel)

    def program():
        nonlocal compiled
        if isinstance(tests, Exception):
            raise tests
        code = compile(source + "\n", "<string>", "exec")
        compiled = True
        return code

    try:
        # The proof of a pass is the token said a second time. Until then it lives only on the interpreter's
        # value stack, in no variable that the sample could look up, and an exception drops it.
        write(channel, (announce_token(channel), execute(program(), names), execute(tests, names))[0])
    except BaseException as error:
        if isinstance(error, MemoryError):
            error.__traceback__ = None
            names.clear()
        write(channel, failure_report(error, compiled))
    leave(0)


def read_report(report, status):
    """In the worker. What follows the first token may have been written by the sample."""
    if report[:1] != b"+":
        return {"fault": report[1:].decode("utf-8", "replace") or "the child ended before it entered the jail"}
    token, rest = report[1 : 1 + TOKEN_BYTES], report[1 + TOKEN_BYTES :]
    if rest.endswith(token):
        return {"passed": True}
    if rest.count(b"\0") >= 4:
        return {"failed": rest.decode("utf-8", "replace").split("\0", 4)}
    return watch.ending_of(status)
