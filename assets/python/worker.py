"""A warm interpreter that has each sample run in a jailed process, and holds it to its limits.

Tests run apart from their program wherever they can: the spawner forks the program's process, and the tester runs
the tests. Tests that must share the program's process run with it in a child of this one.

It speaks JSON lines with src/sandbox/worker.ts: the settings, then batches of jobs, each answered by its results.
"""

import functools
import gc
import json
import os
import select
import sys
import time
import types

import endless
import folder
import jail
import sample
import spawner
import watch
import wire

# Imported once here, and not once in each sample.
PRELOADED = "typing math re collections itertools functools operator string heapq bisect copy random".split()
# Their versions differ between environments that are alike for any sample.
INSTALLERS = ("pip", "setuptools", "wheel")
OWN_FOLDER = sys.path.pop(0)
TICK_MS = 20
MAX_REPORT_BYTES = 65536
NO_SPACE = "[Errno 28]"
# Tests that call their program very often get further time for that, up to this many times the limit.
MOST_ALLOWANCE = 5
SIGKILL = 9

uninstalled = set()


class Worker:
    def __init__(self, settings, commands, replies):
        self.limits = settings["limits"]
        self.commands = commands
        self.jail = jail.Jail(settings, os.getcwd())
        self.private_fds = (commands.fileno(), replies.fileno(), os.dup(2))
        self.spawner = self.tester = self.programs = None

    def prepare(self):
        """Once the streams are silenced, and before any job is read."""
        self.spawner = spawner.start(self.jail, self.private_fds)
        preload(["test_plan", "tester"])

    def run_batch(self, batch):
        return [self.run(job, batch["tests"][job["tests"]]) for job in batch["jobs"]]

    def close(self):
        self.drop_tester()
        self.spawner.close()

    def inherited_fds(self):
        return self.private_fds + self.spawner.descriptors()

    def drop_tester(self):
        tester, self.tester = self.tester, None
        return tester and tester.close()

    def run_whole(self, job, tests):
        preload(["programs"])
        programs = sys.modules["programs"]
        self.programs = self.programs or programs.ProgramRunner(self.jail, self.commands)
        timeless = {**self.limits, **job.get("limits", {})}
        limits = {**timeless, "cpuSeconds": job["timeoutSeconds"]}
        try:
            programs.write_files(job)
            return self.programs.run(job, tests, spawner.Script(self.spawner, job, timeless), limits)
        except OSError as error:
            return {"fault": str(error)}
        finally:
            folder.empty(".")

    def run(self, job, tests):
        if "io" in job or "script" in job:
            return self.run_whole(job, tests)
        drivers = job.get("preload", [])
        plan = sys.modules["test_plan"].plan_of(tests, job.get("prompt", ""), job.get("entryPoint"), bool(drivers))
        if "error" in plan:
            return {"failed": plan["error"]}
        if preload(drivers + (["class_tests"] if plan["tests"] else []) + (["pytest"] if plan["pytest"] else [])):
            self.drop_tester()
        limits = {**self.limits, **job.get("limits", {}), "cpuSeconds": job["timeoutSeconds"]}
        result = self.run_planned(job, plan, drivers, limits)
        passed, total = result.pop("passedTests", 0), plan["total"]
        if "runAll" not in job:
            return result
        # A driver's caller knows the total. A shared process counts nothing, since the program could change its count.
        if not drivers:
            total = max(total, 1)
            passed = total if "passed" in result else min(passed, total - 1)
        return {**result, "tests": {"passed": passed, "total": total}}

    def run_planned(self, job, plan, drivers, limits):
        run = self.run_shared if plan["shared"] else functools.partial(self.run_apart, job.get("runAll"))
        attempt = functools.partial(run, job["program"], plan, limits)
        if "file" not in job:
            watched = not drivers and endless.is_worth_watching(job["program"])
            result = attempt(None, watched) or attempt(None, False)
            return {**result, "sharedProcess": True} if plan["shared"] and not drivers else result
        try:
            attachment = open(job["file"]["path"], "wb" if job["file"]["access"] == "write" else "rb")
        except OSError as error:
            return {"fault": str(error)}
        with attachment:
            return attempt(attachment.fileno(), False)

    def run_shared(self, program, plan, limits, attachment, watched):
        def run(channel):
            sample.run_with_tests(self.jail, limits, program, plan, attachment, channel.fileno(), watched)

        self.drop_tester()
        pid, ours = wire.fork_connected(self.jail, self.inherited_fds(), run)
        try:
            report, exceeded = self.read_to_end(ours, watch.Watcher(pid, limits))
        finally:
            os.kill(pid, SIGKILL)
            _, status, usage = os.wait4(pid, 0)
        if usage.ru_utime + usage.ru_stime > limits["cpuSeconds"]:
            exceeded = exceeded or "cpu"
        return self.conclude(sample.read_report(report, status, may_pass=True), report, exceeded, limits, watched)

    def run_apart(self, runs_all, program, plan, limits, attachment, watched):
        # These processes are made before their job is known. Only macOS has the kernel limit their time.
        timeless = {name: limit for name, limit in limits.items() if name != "cpuSeconds"}
        most_seconds = limits["cpuSeconds"] * (1 + MOST_ALLOWANCE)
        if not self.tester or not self.tester.suits(timeless):
            self.drop_tester()
            inherited = self.inherited_fds() + (() if attachment is None else (attachment,))
            self.tester = sys.modules["tester"].Tester(self.jail, inherited, timeless)
        tester, tests_began = self.tester, self.tester.cpu_seconds
        child = self.spawner.take(timeless if self.jail.linux else {**limits, "cpuSeconds": most_seconds})
        tester.start(program, plan, watched, child.link, attachment, runs_all)
        child.link.close()
        measure = functools.partial(watch.measure_with_tester, tester.pid, tests_began)
        watcher = watch.Watcher(child.pid, dict(limits), measure)
        word, detail, first_failure = "allow", 0, None
        while word in ("allow", "going on"):
            if word == "allow":
                watcher.limits["cpuSeconds"] = min(watcher.limits["cpuSeconds"] + detail, most_seconds)
            else:
                first_failure = detail
            exceeded = self.wait(tester.channel, watcher)
            word, detail = ("stopped", None) if exceeded else tester.receive()
        os.kill(child.pid, SIGKILL)
        if word == "stopped":
            self.drop_tester()
        report, _ = self.read_to_end(child.report, watch.Watcher(child.pid, {**limits, "cpuSeconds": most_seconds}))
        if word == "program ended":
            result = sample.read_report(report, self.spawner.status_of(child), may_pass=False)
        elif word == "died":
            result = watch.ending_of(self.drop_tester())
        else:
            result = {word: detail or True}
        if word == "fault" or not plan["tidy"] or (word == "failed" and detail[0] == "memory"):
            self.drop_tester()
        result = self.conclude(result, report, exceeded, limits, watched)
        if result and first_failure and "fault" not in result:
            result = {"failed": first_failure}
        return result and {**result, "passedTests": tester.passed_tests[0]}

    def read_to_end(self, channel, watcher):
        """What a child says until it ends or passes a limit, and that limit. The channel is closed."""
        report = b""
        while True:
            exceeded = self.wait(channel, watcher)
            said = b"" if exceeded else receive(channel)
            if not said:
                channel.close()
                return report, exceeded
            report = (report + said)[:MAX_REPORT_BYTES]

    def conclude(self, result, report, exceeded, limits, watched):
        """Clears the folder. Gives the result, or None where watching may have changed it."""
        failure = "".join(result.get("failed", ()))
        left_files = bool(os.listdir("."))
        starved = (left_files or NO_SPACE in failure) and folder.disk_is_full(".")
        if left_files:
            exceeded = exceeded or folder.exceeded(".", limits)
            folder.empty(".")
        if watched and report.endswith(endless.LOOKING + endless.PROVED):
            return {"exceeded": exceeded or "cpu"}
        # With a full stack, the look fails before it can say that it has begun.
        if watched and (endless.LOOKING in report or "RecursionError" in failure):
            return None
        if exceeded:
            return {"exceeded": exceeded}
        return {"fault": f"the disk of {os.getcwd()} is full"} if starved and "passed" not in result else result

    def wait(self, channel, watcher):
        """Until the channel can be read or has closed, or a limit is passed, which is then returned."""
        events = select.poll()
        # No command comes during a batch, so one that can be read is the end of input.
        events.register(self.commands, select.POLLIN)
        events.register(channel, select.POLLIN)
        while True:
            ready = dict(events.poll(TICK_MS))
            if self.commands.fileno() in ready:
                sys.exit()
            # A channel that is never quiet must not put off the look.
            if not ready or time.monotonic() - watcher.looked_at > TICK_MS / 1000:
                exceeded = watcher.exceeded() or folder.exceeded(".", watcher.limits)
                if exceeded:
                    return exceeded
            if ready:
                return None


def receive(channel):
    try:
        return channel.recv(MAX_REPORT_BYTES)
    except OSError:
        return b""


def preload(names):
    """Whether any is new. One that is not installed is left for the tests to miss."""
    new = [name for name in names if name not in sys.modules and name not in uninstalled]
    for name in new:
        sys.path.insert(0, OWN_FOLDER)
        try:
            __import__(name)
        except ModuleNotFoundError:
            uninstalled.add(name)
        sys.path.remove(OWN_FOLDER)
        # The collector would touch, and so copy, every page in each child.
        gc.freeze()
    return bool(new)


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


def serve(worker_class, settings, commands, replies):
    def reply(message):
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    try:
        worker = worker_class(settings, commands, replies)
    except OSError as error:
        return reply({"unavailable": str(error)})
    errors = sample.silence_streams(worker.private_fds[2])
    if settings["kind"] != "steps":
        worker.prepare()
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


def close_inherited():
    """Node passes on what it was started with, such as a shell's `200>lock`, and no jail guards an open file."""
    for fd in map(int, os.listdir("/dev/fd")):
        if fd > 2:
            os.closerange(fd, fd + 1)


def main():
    close_inherited()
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
        if "core" in settings and hasattr(os, "sched_setaffinity"):
            cores = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(0, {cores[settings["core"] % len(cores)]})
        kind = settings["kind"]
        modules = PRELOADED if kind == "python" else ["random", kind]
        prepare_interpreter(os.path.realpath(os.path.join(root, "work")), modules)
        serve(Worker if kind == "python" else sys.modules[kind].WORKER, settings, commands, replies)
    finally:
        folder.empty(root)
        os.rmdir(root)
    os._exit(0)


main()
