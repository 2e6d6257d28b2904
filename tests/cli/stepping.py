"""Runs the command one system call at a time. What is on the disk at a stop is what a kill there leaves."""

import ctypes
import os
import signal
import subprocess

import faults
from support import PROGRAM

TRACE_ME, DETACH, TO_NEXT_CALL = 0, 17, 24


def trace(request, process=0):
    if faults.LIBC.ptrace(ctypes.c_long(request), ctypes.c_long(process), None, None) != 0:
        raise OSError(ctypes.get_errno(), "ptrace")


def run_in_steps(arguments, at_stop, fault=lambda: None):
    """Calls `at_stop(pid)` before and after each call until it returns True. Gives the status and errors."""
    command = [PROGRAM, "run", *arguments, "--threads", "1", "--device", "cpu", "--quiet"]
    prepare = faults.together(fault, lambda: trace(TRACE_ME))
    # The leak checker traces the process itself.
    environment = os.environ | {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=prepare, env=environment
    ) as process:
        try:
            while os.WIFSTOPPED(status := os.waitpid(process.pid, 0)[1]):
                assert os.WSTOPSIG(status) == signal.SIGTRAP
                trace(DETACH if at_stop(process.pid) else TO_NEXT_CALL, process.pid)
        except BaseException:
            process.kill()
            raise
        process.returncode = os.waitstatus_to_exitcode(status)
        return process.returncode, process.stderr.read()
