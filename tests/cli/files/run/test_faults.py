"""Injected faults of the disk, of permissions and of signals."""

import errno
import os
import signal
import subprocess
import time
from pathlib import Path

import faults
import pytest
from support import PROGRAM, assert_same, exposed, files_in, load, noise, pixweld, report, save, y4m

OUTPUTS = ["tif", "tif --compress deflate", "png", "jpg", "pgm", "pfm --type f32", "npy", "txt"]
OUTPUTS += ["y4m", "raw --raw-out gray"]


def command_over_an_older(output):
    extension, *options = output.split()
    # A frame is written in one piece, so these formats need two frames.
    for height in [300, 300] if extension in ("y4m", "raw") else [1500]:
        save("a.tif", noise((height, 1000)), append=True)
    older = Path(f"out/b.{extension}")
    older.parent.mkdir()
    older.write_text("older")
    return ["run", "", "a.tif", "-o", older, *options], older


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_full_disk_or_a_kill_in_mid_write_leaves_the_older_output(output):
    command, older = command_over_an_older(output)
    full = faults.disk_full_from(50_000)
    for fault in [full, faults.together(full, faults.no_unnamed_files())]:
        assert "No space left on device" in pixweld(*command, status=1, preexec_fn=fault).stderr
        assert files_in("out") == [older.name]
    pixweld(*command, status=-signal.SIGSYS, preexec_fn=faults.killed_from(50_000))
    assert older.read_text() == "older"
    # A kill may leave a hidden temporary file, but only on a file system without O_TMPFILE.
    assert [name for name in files_in("out") if not name.startswith(".")] == [older.name]


@pytest.mark.parametrize("call", ["fdatasync", "linkat"])
def test_a_disk_that_is_found_full_at_the_very_end(call):
    command, older = command_over_an_older("tif")
    error = pixweld(*command, status=1, preexec_fn=faults.failing(call, errno.EDQUOT)).stderr
    assert "quota exceeded" in error
    assert files_in("out") == [older.name]
    assert older.read_text() == "older"


@pytest.mark.parametrize("extension", ["tif", "png", "jpg", "pgm", "npy", "txt"])
def test_a_disk_that_fails_under_an_input(extension):
    save("a.tif", noise((1500, 1000)))
    pixweld("run", "", "a.tif", "-o", f"b.{extension}")
    fault = faults.disk_unreadable_from(50_000)
    error = pixweld("run", "", f"b.{extension}", "-o", "out", status=1, preexec_fn=fault).stderr
    assert "Input/output error" in error
    assert files_in("out") == []


def test_outputs_are_written_and_replaced_without_unnamed_files():
    pixels = save("a.tif")
    for gain in [0.5, 1.5]:
        pixweld("run", f"exposure({gain})", "a.tif", "-o", "out", preexec_fn=faults.no_unnamed_files())
        assert_same(load("out/a.tif"), exposed(pixels, gain))
    assert files_in("out") == ["a.tif"]


def test_what_may_not_be_read_or_written_fails_alone():
    names = ["closed/a.tif", "good.tif", "listed/b.tif", "listed/below/c.tif", "secret.tif", "target/d.tif"]
    for name in names:
        save(f"in/{name}")
    Path("out/target").mkdir(parents=True)
    modes = {"in/closed": 0, "in/listed": 0o444, "in/secret.tif": 0, "out/target": 0o555}
    for path, mode in modes.items():
        os.chmod(path, mode)
    try:
        result = report(
            "", "in", "-o", "out", "--recursive", status=1, preexec_fn=faults.bound_by_permissions()
        )
    finally:
        for path in modes:
            os.chmod(path, 0o755)
    denied = [file["input"] for file in result["files"] if "Permission denied" in (file["error"] or "")]
    assert denied == ["in/closed", "in/listed/b.tif", "in/listed/below", "in/secret.tif", "in/target/d.tif"]
    assert files_in("out") == ["good.tif"]


def start_writing(*arguments, **options):
    """Starts a run, and returns its process once that has a temporary file in `out`."""
    fault = faults.together(faults.no_unnamed_files(), faults.default_signals())
    command = [PROGRAM, "run", *arguments, "--device", "cpu", "--threads", "1"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=fault, **options)
    while not list(Path("out").glob(".pixweld-*")):
        assert process.poll() is None
        time.sleep(0.002)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_a_signal_leaves_no_temporary_file_and_the_batch_resumes(number):
    pixels = noise((9, 14, 3))
    os.mkfifo("b.raw")
    Path("a.raw").write_bytes(pixels.tobytes())
    arguments = ["invert()", "a.raw", "b.raw", "-o", "out", "--raw", "rgb24:14x9"]
    pixweld("run", "invert()", "a.raw", "-o", "out/a.raw", "--raw", "rgb24:14x9")
    with open("b.raw", "r+b", buffering=0) as pipe:
        pipe.write(pixels.tobytes())
        with start_writing(*arguments, "--skip-existing") as process:
            process.send_signal(number)
    assert process.returncode == -number
    assert files_in("out") == ["a.raw"]

    Path("b.raw").unlink()
    Path("b.raw").write_bytes(pixels.tobytes())
    assert [file["status"] for file in report(*arguments, "--skip-existing")["files"]] == ["skipped", "ok"]
    assert Path("out/b.raw").read_bytes() == (255 - pixels).tobytes()


@pytest.mark.parametrize("again", [False, True])
def test_a_signal_does_not_wait_for_a_band_that_takes_hours(again):
    pixels = save("out/a.tif", noise((1000, 1000), "f4"))
    endless = "|".join(["bilateral(15, 9, 0.5)"] * 900)
    # A run with --in-place waits to print its report, unless it gets a second signal.
    output = ["out/a.tif", "--in-place"] if again else ["out/b.tif"]
    with start_writing(endless, "out/a.tif", "-o", *output) as process:
        try:
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            while again and process.poll() is None:
                time.sleep(0.05)
                process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
    assert files_in("out") == ["a.tif"]
    assert_same(load("out/a.tif"), pixels)


def test_interrupted_work_in_place_lists_what_it_replaced():
    # The larger file goes first, and the pipe keeps the batch from ending.
    pixels = save("out/a.tif")
    os.mkfifo("b.y4m")
    with open("b.y4m", "r+b", buffering=0) as pipe:
        pipe.write(y4m("W2 H2 Cmono", [bytes(4)]))
        first = Path("out/a.tif").stat().st_ino
        with start_writing("exposure(1.5)", "out/a.tif", "b.y4m", "-o", "out", "--in-place") as process:
            while Path("out/a.tif").stat().st_ino == first:
                time.sleep(0.002)
            process.send_signal(signal.SIGTERM)
            assert "written: out/a.tif" in process.stderr.read()
    assert files_in("out") == ["a.tif"]
    assert_same(load("out/a.tif"), exposed(pixels))
