"""Injects faults of the operating system into one process. Each fault is a `preexec_fn` for subprocess."""

import ctypes
import errno
import os
import platform
import resource
import signal
import struct
import subprocess

import pytest

LIBC = ctypes.CDLL(None, use_errno=True)
SET_FILTER, DROP_CAPABILITY, NO_NEW_PRIVILEGES = 22, 24, 38
CALLS = {
    "x86_64": {"openat": 257, "pread": 17, "pwrite": 18, "fdatasync": 75, "linkat": 265, "symlink": 88},
    "aarch64": {"openat": 56, "pread": 67, "pwrite": 68, "fdatasync": 83, "linkat": 37, "symlink": 36},
}
LOAD, IS_EQUAL, IS_AT_LEAST, HAS_BITS, RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
ALLOW, FAIL, KILL = 0x7FFF0000, 0x00050000, 0x80000000


def control(option, *values):
    """Calls prctl, and raises if it fails."""
    if LIBC.prctl(option, *map(ctypes.c_ulong, (*values, 0, 0, 0)[:4])) != 0:
        raise OSError(ctypes.get_errno(), "prctl")


def if_possible(prepare):
    """Returns `prepare`, or skips the test if this system does not allow it."""
    try:
        subprocess.run(["true"], preexec_fn=prepare, check=True)
    except subprocess.SubprocessError:
        pytest.skip("this system does not let the fault be injected")
    return prepare


def answer(call, verdict, argument=0, test=IS_AT_LEAST, value=0):
    """Returns a seccomp filter: each system call `call` whose `argument` passes the test gets `verdict`."""
    if platform.machine() not in CALLS:
        pytest.skip("the system calls of this processor are not listed")
    steps = [
        (LOAD, 0, 0, 0),
        (IS_EQUAL, 0, 3, CALLS[platform.machine()][call]),
        (LOAD, 0, 0, 16 + 8 * argument),
        (test, 0, 1, value),
        (RETURN, 0, 0, verdict),
        (RETURN, 0, 0, ALLOW),
    ]

    def prepare():
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        control(NO_NEW_PRIVILEGES, 1)
        control(SET_FILTER, 2, ctypes.addressof(program))

    return if_possible(prepare)


def disk_full_from(offset):
    return answer("pwrite", FAIL | errno.ENOSPC, 3, IS_AT_LEAST, offset)


def killed_from(offset):
    """Kills the process when it writes at or past `offset`, with SIGSYS but as abruptly as SIGKILL."""
    return answer("pwrite", KILL, 3, IS_AT_LEAST, offset)


def disk_unreadable_from(offset):
    return answer("pread", FAIL | errno.EIO, 3, IS_AT_LEAST, offset)


def failing(call, code):
    """Makes every system call named `call` fail with the errno `code`."""
    return answer(call, FAIL | code)


def no_unnamed_files():
    """Makes O_TMPFILE fail, as on NFS."""
    return answer("openat", FAIL | errno.EOPNOTSUPP, 2, HAS_BITS, os.O_TMPFILE & ~os.O_DIRECTORY)


def no_symbolic_links():
    """Makes symlink fail, as on FAT."""
    return failing("symlink", errno.EPERM)


def unable_to_give_files_away():
    """Drops CAP_CHOWN."""
    return if_possible(lambda: control(DROP_CAPABILITY, 0))


def bound_by_permissions():
    """Makes root obey file permissions, by dropping CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH."""

    def prepare():
        for overrides_permissions in [1, 2] if os.geteuid() == 0 else []:
            control(DROP_CAPABILITY, overrides_permissions)

    return if_possible(prepare)


def default_signals():
    """Restores the default signal actions. A job in the background or under nohup ignores some signals."""

    def prepare():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for number in [signal.SIGINT, signal.SIGHUP, signal.SIGQUIT]:
            signal.signal(number, signal.SIG_DFL)

    return prepare


def together(*faults):
    """Combines several faults into one."""
    return lambda: [prepare() for prepare in faults]
