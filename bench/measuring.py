"""Timing a command, with the memory of all its processes."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.25


def command(*words, module="pipeline_studio"):
    """Seconds, start-up included, and the peak sum of its processes' proportional set sizes in MB."""
    peak, started = 0, time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, words)], stdout=output, stderr=subprocess.PIPE
        )
        while True:
            try:
                errors = process.communicate(timeout=_SECONDS_BETWEEN_SAMPLES)[1]
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, megabytes_of(process.pid))
        seconds = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            sys.exit(f"{words} failed: {errors.decode()[-500:]} {output.read(500).decode()}")
    return seconds, peak


def megabytes_of(pid):
    """With its descendants. 0 if one of them ends meanwhile."""
    with suppress(psutil.Error):
        family = [parent := psutil.Process(pid), *parent.children(recursive=True)]
        return sum(each.memory_full_info().pss for each in family) / 1e6
    return 0


def report(what, jobs, seconds, megabytes=0):
    memory = f"{megabytes:5.0f} MB" if megabytes else ""
    print(f"{what:<44}{seconds:8.2f} s {jobs / seconds:9,.0f} jobs/s {memory}", flush=True)
    return seconds


def milliseconds(action):
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000
