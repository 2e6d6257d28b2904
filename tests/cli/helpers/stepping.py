"""Runs pixweld one system call at a time, with ptrace.

The state of the disk at each stop is what a kill at that point would leave.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
from pathlib import Path

import faults
from support import PROGRAM

TRACE_ME, DETACH, TO_NEXT_CALL = 0, 17, 24


def trace(request, process=0):
    if faults.LIBC.ptrace(ctypes.c_long(request), ctypes.c_long(process), None, None) != 0:
        raise OSError(ctypes.get_errno(), "ptrace")


def is_at_call_on(process, name):
    """Whether the stopped process is at a call whose first or second argument is a path with `name` in it."""
    with open(f"/proc/{process}/mem", "rb", buffering=0) as memory:
        for address in Path(f"/proc/{process}/syscall").read_text().split()[1:3]:
            with contextlib.suppress(OSError, OverflowError):  # The argument may not be an address.
                if name in os.pread(memory.fileno(), 1024, int(address, 16)).partition(b"\0")[0]:
                    return True
    return False


def run_in_steps(arguments, at_stop, fault=lambda: None):
    """Runs pixweld, and returns its exit status and its messages.

    `at_stop(pid)` is called before and after each system call, until it returns True.
    """
    command = [PROGRAM, "run", *arguments, "--threads", "1", "--device", "cpu", "--quiet"]
    prepare = faults.together(fault, lambda: trace(TRACE_ME))
    # LeakSanitizer needs ptrace itself, so it must be off.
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
