"""A warm interpreter that forks a jailed child for each sample. It never runs a sample itself.

It speaks JSON lines with src/sandbox/worker.ts: the settings, then batches of jobs, each answered by its results.
"""

import _socket
import gc
import json
import os
import select
import sys
import types

import endless
import folder
import jail
import sample
import watch

# Imported once here, and not once in each sample.
PRELOADED = "typing math re collections itertools functools operator string heapq bisect copy random".split()
# Their versions differ between environments that are alike for any sample.
INSTALLERS = ("pip", "setuptools", "wheel")
OWN_FOLDER = sys.path.pop(0)
TICK_MS = 20
MAX_REPORT_BYTES = 65536
NO_SPACE = b"[Errno 28]"
SIGKILL = 9


class Worker:
    def __init__(self, settings, commands, replies):
        self.limits = settings["limits"]
        self.commands = commands
        self.jail = jail.Jail(settings, os.getcwd())
        self.private_fds = (commands.fileno(), replies.fileno(), os.dup(2))
        self.events = select.poll()
        # Asking for no event still reports a hang-up.
        self.events.register(commands, 0)

    def run_batch(self, batch):
        tests = [sample.compile_tests(source) for source in batch["tests"]]
        return [self.run(job, tests[job["tests"]]) for job in batch["jobs"]]

    def close(self):
        pass

    def run(self, job, tests):
        limits = {**self.limits, **job.get("limits", {}), "cpuSeconds": job["timeoutSeconds"]}
        preload(job.get("preload", ()))
        if "file" not in job:
            watched = "preload" not in job and endless.is_worth_watching(job["program"])
            result = self.run_child(job["program"], tests, limits, None, watched)
            return result or self.run_child(job["program"], tests, limits, None)
        try:
            with open(job["file"]["path"], "wb" if job["file"]["access"] == "write" else "rb") as attachment:
                return self.run_child(job["program"], tests, limits, attachment.fileno())
        except OSError as error:
            return {"fault": str(error)}

    def run_child(self, program, tests, limits, attachment, watched=False):
        """The result, or None where watching may have changed it."""
        ours, theirs = _socket.socketpair()
        pid = self.jail.fork()
        if pid == 0:
            try:
                for fd in (ours.fileno(), *self.private_fds):
                    os.close(fd)
                sample.run(self.jail, limits, program, tests, attachment, theirs.fileno(), watched)
            finally:
                os._exit(1)
        theirs.close()
        status, cpu_seconds, exceeded = self.wait(pid, ours, limits)
        try:
            report = ours.recv(MAX_REPORT_BYTES, _socket.MSG_DONTWAIT)
        except OSError:
            report = b""
        ours.close()
        left_files = bool(os.listdir("."))
        starved = (left_files or NO_SPACE in report) and folder.disk_is_full(".")
        if left_files:
            exceeded = exceeded or folder.exceeded(".", limits)
            folder.empty(".")
        if watched and report.endswith(endless.LOOKING + endless.PROVED):
            return {"exceeded": exceeded or "cpu"}
        # With a full stack, the look fails before it can say that it has begun.
        if watched and (endless.LOOKING in report or b"RecursionError" in report):
            return None
        if cpu_seconds > limits["cpuSeconds"]:
            exceeded = exceeded or "cpu"
        if exceeded:
            return {"exceeded": exceeded}
        result = sample.read_report(report, status)
        return {"fault": f"the disk of {os.getcwd()} is full"} if starved and "passed" not in result else result

    def wait(self, pid, channel, limits):
        """Until the child ends, closes its channel or passes a limit. It is dead afterwards."""
        watcher = exceeded = None
        reaped = 0
        self.events.register(channel, 0)
        try:
            while not reaped and not exceeded:
                hung_up = self.events.poll(TICK_MS)
                if any(fd == self.commands.fileno() for fd, _ in hung_up):
                    sys.exit()
                if hung_up:
                    break
                watcher = watcher or watch.Watcher(pid, limits)
                exceeded = watcher.exceeded() or folder.exceeded(".", limits)
                reaped, status, usage = os.wait4(pid, os.WNOHANG)
        finally:
            self.events.unregister(channel)
            if not reaped:
                os.kill(pid, SIGKILL)
                _, status, usage = os.wait4(pid, 0)
        return status, usage.ru_utime + usage.ru_stime, exceeded


def preload(names):
    for name in names:
        if name in sys.modules:
            continue
        sys.path.insert(0, OWN_FOLDER)
        __import__(name)
        del sys.path[0]
        # The collector would touch, and so copy, every page in each child.
        gc.freeze()


def installed_packages():
    folders = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    names = {name.lower() for path in folders if os.access(path, os.R_OK) for name in os.listdir(path)}
    records = [name for name in names if name.endswith((".dist-info", ".egg-info"))]
    return sorted(name for name in records if name.partition("-")[0] not in INSTALLERS)


def prepare_interpreter(work_folder, modules):
    preload(modules)
    # A sample that draws random numbers, or whose tests do, gets the same verdict in every run.
    sys.modules["random"].seed(0)
    sys.modules["__main__"] = types.ModuleType("__main__")
    os.environ.pop("LD_LIBRARY_PATH", None)
    os.environ.update(HOME=work_folder, TMPDIR=work_folder)
    os.chdir(work_folder)


def serve(settings, commands, replies):
    def reply(message):
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    try:
        worker = (sys.modules["steps"].StepWorker if settings["steps"] else Worker)(settings, commands, replies)
    except OSError as error:
        return reply({"unavailable": str(error)})
    errors = sample.silence_streams(worker.private_fds[2])
    reply({"isolation": worker.jail.description, "packages": installed_packages()})
    try:
        for line in commands:
            results = worker.run_batch(json.loads(line))
            # Raises if a cleaner has removed the folder, which would fail samples. A new worker runs them again.
            os.getcwd()
            reply(results)
    finally:
        worker.close()
        sys.stderr = errors


def main():
    # Ctrl-C is for the main process, whose end is then seen here as a hang-up.
    os.setpgid(0, 0)
    commands, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    settings = json.loads(commands.readline())
    root = settings["folder"]
    os.mkdir(root, 0o700)
    try:
        os.mkdir(os.path.join(root, "work"))
        # The self-check tries to reach this file.
        open(os.path.join(root, "outside"), "w").close()
        modules = ["random", "steps"] if settings["steps"] else PRELOADED
        prepare_interpreter(os.path.realpath(os.path.join(root, "work")), modules)
        serve(settings, commands, replies)
    finally:
        folder.empty(root)
        os.rmdir(root)
    os._exit(0)


main()
