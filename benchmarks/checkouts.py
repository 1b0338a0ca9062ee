"""Runs a checkout's commands in fresh processes, and measures what they cost."""

import dataclasses
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


@dataclasses.dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    processor_seconds: float
    peak_gigabytes: float


@dataclasses.dataclass(frozen=True)
class Checkout:
    name: str
    folder: Path
    python: str

    def run(self, *arguments):
        """The cost of one command, in a fresh process."""
        environment = os.environ | {"PYTHONPATH": str(self.folder)}
        command = [self.python, "-P", "-m", "qe_tf", *arguments]
        with tempfile.TemporaryFile("w+") as output:
            start = time.perf_counter()
            process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            if status:
                output.seek(0)
                sys.exit(f"{self.name} failed:\n{output.read()}")
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)


def file_flags(segments, folder, sides):
    """Writes each side's text in a new folder, and returns the flags that name the files."""
    folder.mkdir()
    for side in sides:
        text = "".join(f"{line}\n" for line in getattr(segments, side))
        (folder / side).write_text(text, encoding="utf-8")
    return [f"--{side}={folder / side}" for side in sides]


def processor():
    """The processor's name, and whether it has 8-bit instructions, as Linux gives them."""
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    vnni = "with" if "vnni" in info else "without"
    cores = len(os.sched_getaffinity(0))
    return f"{name[1] if name else platform.machine()}, {vnni} VNNI, {cores} cores"
