"""Compiles and runs each program from cold, on all cores, with MultiPL-E's commands. Prints the verdicts as JSON."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

# One of the samples allocates without end.
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
job = json.load(open(sys.argv[1]))


def passes(program):
    with tempfile.TemporaryDirectory() as folder:
        with open(os.path.join(folder, job["file"]), "w") as file:
            file.write(program)
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        try:
            for command in job["commands"]:
                subprocess.run(command, cwd=folder, env={"PATH": job["path"]}, timeout=15, check=True, **quiet)
        except subprocess.SubprocessError:
            return False
        return True


with ThreadPoolExecutor(os.cpu_count()) as pool:
    print(json.dumps(list(pool.map(passes, job["programs"]))))
