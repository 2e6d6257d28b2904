"""What `auto` does while a GPU opens, with a driver that opens only when the test lets it."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from support import PROGRAM, files_in, noise, pixweld, save

PIPELINE = "bilateral(3, 2, 0.1)"
# A driver that waits for the test. It is linked with the emulator, which provides all other symbols.
HELD_DRIVER = """
#include <dlfcn.h>
#include <unistd.h>
extern "C" int cuInit(unsigned flags) {
    while (access("go", F_OK) != 0) usleep(1000);
    return reinterpret_cast<int (*)(unsigned)>(dlsym(dlopen(EMULATOR, RTLD_NOW), "cuInit"))(flags);
}
"""


@pytest.fixture
def _held_driver(emulator, monkeypatch):
    library = os.environ["PIXWELD_CUDA_DRIVER"]
    Path("held.cpp").write_text(HELD_DRIVER)
    options = ["-shared", "-fPIC", f'-DEMULATOR="{library}"', "-Wl,--no-as-needed", library]
    subprocess.run(["c++", "held.cpp", *options, "-o", "held.so"], check=True)
    monkeypatch.setenv("PIXWELD_CUDA_DRIVER", str(Path("held.so").resolve()))
    monkeypatch.setenv("PIXWELD_EMULATOR_TALLY", "tally")


def run_before_the_gpu_opens(count, threads, **options):
    """Returns the summary of a batch of `count` images, and the milliseconds until they were written."""
    for n in range(count):
        save(f"in/{n}.tif", noise((600, 800, 3), seed=n))
    # This file makes the batch look heavy, and costs no time as it is not an image.
    with open("in/heavy.tif", "wb") as file:
        file.truncate(1 << 36)
    command = [PROGRAM, "run", PIPELINE, "in", "-o", "out", "--threads", str(threads), "--json"]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            while not all(Path(f"out/{n}.tif").exists() for n in range(count)):
                assert time.monotonic() - start < 120, "the CPU waits for the GPU"
                time.sleep(0.001)
            elapsed = time.monotonic() - start
            # There is no sign of when the batch has counted its last file, so wait a while.
            time.sleep(0.5)
        finally:
            Path("go").touch()
        output, errors = process.communicate(timeout=120)
    assert process.returncode == 1, errors
    assert b"Sanitizer" not in errors, errors
    return json.loads(output), 1000 * elapsed


@pytest.mark.usefixtures("_held_driver")
def test_a_gpu_that_is_no_longer_needed_gets_no_context():
    summary, _ = run_before_the_gpu_opens(1, threads=1)
    assert summary["notes"] == []
    assert "gpu" not in summary["device"]
    calls = Path("tally").read_text()
    assert "cuInit" in calls
    assert "cuDevicePrimaryCtxRetain" not in calls


@pytest.mark.usefixtures("_held_driver")
def test_the_cpu_works_on_half_of_its_cores_while_the_gpu_opens():
    cores = sorted(os.sched_getaffinity(0))[:2]
    summary, elapsed = run_before_the_gpu_opens(8, 4, preexec_fn=lambda: os.sched_setaffinity(0, cores))
    assert 0 < summary["stage_ms"]["compute"] < elapsed
    pixweld("run", PIPELINE, "in", "-o", "cpu", "--device", "cpu", status=1)
    for name in files_in("cpu"):
        assert Path("out", name).read_bytes() == Path("cpu", name).read_bytes()


def estimates(pipeline):
    text = pixweld("explain", pipeline, "a.tif", "--threads", "1").stdout
    return map(float, re.search(r"estimated: (\S+) ms on the CPU, (\S+) ms on a GPU", text).groups())


def test_a_filter_is_expected_to_run_far_faster_on_a_gpu():
    save("a.tif", noise((1000, 1000, 3)))
    _, opening = estimates("")
    cpu, gpu = estimates("bilateral(40, 20, 0.1)")
    assert 0 < gpu - opening < cpu / 200


@pytest.mark.usefixtures("emulator")
def test_a_filter_is_judged_at_the_size_that_reaches_it(monkeypatch):
    save("a.tif", noise((1000, 1000, 3)))
    heavy = "bilateral(40, 20, 0.1)"
    monkeypatch.setenv("PIXWELD_EMULATOR_TALLY", "tally")
    pixweld("run", f"resize(scale=0.05) | {heavy}", "a.tif", "-o", "b.tif", "--threads", "1")
    assert not Path("tally").exists()

    plain, _ = estimates(heavy)
    enlarged, _ = estimates(f"resize(scale=4) | {heavy}")
    assert enlarged == pytest.approx(16 * plain, rel=0.1)
