"""Confines a forked child: Landlock and seccomp on Linux, Seatbelt on macOS.

All that can be prepared is prepared once, in the worker, since the child pays for each page that it touches.
"""

import ctypes
import json
import os
import resource
import struct
import sys
from ctypes import c_long

# PyDLL keeps the interpreter's lock during a call, which a bare fork needs.
libc = ctypes.PyDLL(None, use_errno=True)

LANDLOCK_CREATE_RULESET, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
REMOVE_DIR, REMOVE_FILE, MAKE_DIR, MAKE_REGULAR, MAKE_SYMLINK = 1 << 4, 1 << 5, 1 << 7, 1 << 8, 1 << 12
REFER, TRUNCATE = 1 << 13, 1 << 14
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
OWN_FOLDER_RIGHTS = (WRITE_FILE | READ_FILE | READ_DIR | REMOVE_DIR | REMOVE_FILE) | (
    MAKE_DIR | MAKE_REGULAR | MAKE_SYMLINK | REFER | TRUNCATE
)
PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 1, 22, 38, 2
PR_SET_CHILD_SUBREAPER = 36
CAPABILITY_VERSION_3, CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
SIGKILL = 9


class FilterProgram(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_void_p)]


def checked(what, result):
    if result < 0:
        raise OSError(f"{what}: {os.strerror(ctypes.get_errno())}")
    return result


def longs(*values):
    """Arguments for a C function that takes any number of them, which ctypes would pass as 32 bits."""
    return tuple(c_long(value) if isinstance(value, int) else value for value in values)


def lower_limit(kind, value):
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def library_folders():
    """Where Python's modules are. Other entries of sys.path, such as editable installs, are the user's own folders."""
    own = [
        os.path.join(prefix, name) for prefix in (sys.base_prefix, sys.base_exec_prefix) for name in ("lib", "lib64")
    ]
    sys.path[:] = [
        path
        for path in sys.path
        if os.path.basename(path) in ("site-packages", "dist-packages")
        or path.startswith(tuple(top + "/" for top in own))
    ]
    return own + sys.path


def landlock_ruleset(readable, work_folder, further_rights=0):
    abi = checked("Landlock", libc.syscall(*longs(LANDLOCK_CREATE_RULESET, 0, 0, 1)))
    handled = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
    attributes = struct.pack("Q", handled)
    ruleset = checked("Landlock", libc.syscall(*longs(LANDLOCK_CREATE_RULESET, attributes, len(attributes), 0)))
    grants = [(path, READ_FILE | READ_DIR | further_rights) for path in readable]
    grants += [(os.devnull, READ_FILE | WRITE_FILE | TRUNCATE), (work_folder, OWN_FOLDER_RIGHTS | further_rights)]
    for path, rights in grants:
        fd = os.open(path, os.O_PATH)
        rule = struct.pack("=Qi", rights & handled & (-1 if os.path.isdir(path) else FILE_RIGHTS), fd)
        checked(f"Landlock on {path}", libc.syscall(*longs(LANDLOCK_ADD_RULE, ruleset, 1, rule, 0)))
        os.close(fd)
    return ruleset, abi


def drop_capabilities():
    """Root keeps only the right to pass file modes when reading, for an interpreter in another user's home."""
    header, sets = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION_3, 0)), (ctypes.c_uint32 * 6)()
    checked("capget", libc.capget(header, sets))
    kept = sets[1] & CAP_DAC_READ_SEARCH
    checked("capset", libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))


def seccomp_arguments(instructions):
    program = FilterProgram(len(instructions) // 8, ctypes.addressof(instructions))
    return longs(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0)


def filter_buffer(hexadecimal):
    return ctypes.create_string_buffer(bytes.fromhex(hexadecimal), len(hexadecimal) // 2)


def confine_worker(hexadecimal_filter):
    drop_capabilities()
    checked("no_new_privs", libc.prctl(*longs(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
    shared = filter_buffer(hexadecimal_filter)
    checked("seccomp", libc.prctl(*seccomp_arguments(shared)))


def confine_on_linux(seccomp, readable, work_folder, further_rights=0):
    ruleset, abi = landlock_ruleset(readable, work_folder, further_rights)
    prctl, syscall = libc.prctl, libc.syscall
    own, pid_offsets = filter_buffer(seccomp["instructions"]), seccomp["pidOffsets"]
    restrict, install = longs(LANDLOCK_RESTRICT_SELF, ruleset, 0), seccomp_arguments(own)

    def confine():
        checked("Landlock", syscall(*restrict))
        os.close(ruleset)
        for offset in pid_offsets:
            struct.pack_into("I", own, offset, os.getpid())
        checked("seccomp", prctl(*install))

    return confine, f"Landlock {abi} and seccomp"


def confine_on_macos(readable, work_folder, further_rules=""):
    def subpaths(paths):
        return " ".join(f"(subpath {json.dumps(os.path.realpath(path), ensure_ascii=False)})" for path in paths)

    profile = f"""(version 1) (deny default) {further_rules}
        (allow file-read-metadata) (allow signal (target self))
        (allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os") (sysctl-name "kern.version"))
        (allow file-read* file-map-executable {subpaths(readable)})
        (allow file-read* file-write-data (literal "/dev/null"))
        (allow file-read* file-write-data file-write-create file-write-unlink {subpaths([work_folder])})""".encode()

    def confine():
        error = ctypes.c_char_p()
        if libc.sandbox_init(profile, ctypes.c_uint64(0), ctypes.byref(error)) != 0:
            raise OSError(f"Seatbelt: {error.value}")

    return confine, "Seatbelt"


class Jail:
    def __init__(self, settings, work_folder):
        self.linux = sys.platform == "linux"
        self.worker_pid = os.getpid()
        self.die_with_worker = longs(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
        lower_limit(resource.RLIMIT_CORE, 0)
        lower_limit(resource.RLIMIT_NOFILE, settings["limits"]["openFiles"])
        self.confine, self.description = lambda: None, "none"
        if not settings["isolated"]:
            return
        readable = [path for path in settings["readable"] + library_folders() if os.path.exists(path)]
        if self.linux:
            self.confine, self.description = confine_on_linux(settings["seccomp"]["sample"], readable, work_folder)
            confine_worker(settings["seccomp"]["shared"])
        else:
            self.confine, self.description = confine_on_macos(readable, work_folder)

    def fork(self):
        # os.fork also resets locks and reseeds `random`, which a worker with one thread does not need.
        return checked("fork", libc.fork())

    def enter(self, limits):
        lower_limit(resource.RLIMIT_FSIZE, limits["diskBytes"])
        if self.linux:
            lower_limit(resource.RLIMIT_DATA, limits["memoryBytes"])
            # Shared mappings are not counted as data. Libraries reserve far more than they use.
            lower_limit(resource.RLIMIT_AS, 4 * limits["memoryBytes"])
            checked("prctl", libc.prctl(*self.die_with_worker))
            if os.getppid() != self.worker_pid:
                os._exit(1)
        elif "cpuSeconds" in limits:
            lower_limit(resource.RLIMIT_CPU, int(limits["cpuSeconds"]) + 2)
        self.confine()


class CommandJail(Jail):
    """The same jail for a child that goes on to exec. Each step of a job names what it may read and run."""

    def __init__(self, settings, work_folder):
        super().__init__(settings, work_folder)
        self.settings, self.work_folder = settings, work_folder
        if self.linux:
            # So that what a killed compiler leaves behind is reaped here.
            checked("prctl", libc.prctl(*longs(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)))

    def enter_step(self, step, limits):
        os.setpgid(0, 0)
        if step["role"] == "build":
            # Its children do not die with the worker, so the kernel must end them.
            lower_limit(resource.RLIMIT_CPU, int(limits["cpuSeconds"]) + 2)
        if self.settings["isolated"]:
            self.confine = self.confinement(step["role"] == "build", step["readable"])
        self.enter(limits)

    def confinement(self, may_fork, readable):
        readable = readable + [path for path in self.settings["readable"] if os.path.exists(path)]
        if self.linux:
            seccomp = self.settings["seccomp"]["build" if may_fork else "sample"]
            return confine_on_linux(seccomp, readable, self.work_folder, EXECUTE)[0]
        rules = '(allow process-exec file-map-executable) (allow file-read-data (literal "/"))'
        return confine_on_macos(readable, self.work_folder, rules + " (allow process-fork)" * may_fork)[0]
