"""A GPU that is busy, full or failing, and a kernel cache that is unusable."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import faults
import pytest
from support import PROGRAM, SANITIZED, assert_same, exposed, files_in, load, noise, pixweld, report, save

pytestmark = pytest.mark.usefixtures("emulator")

# This pipeline is exact, and its estimated cost is high enough for `auto` to choose a GPU.
PIPELINE = "gamma(1) | " * 4 + "exposure(1.5)"
BUSY = 46


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return tmp_path_factory.mktemp("kernels")


@pytest.fixture(autouse=True)
def _with_one_cache(_in_a_scratch_folder, kernels, monkeypatch):
    monkeypatch.setenv("PIXWELD_CACHE_DIR", str(kernels))


def run_automatically():
    """Runs a.tif with `auto`, and the same bytes again once the GPU has opened or has failed to."""
    if not Path("late.tif").exists():
        os.mkfifo("late.tif")
        # This file makes the batch look heavy, and costs no time as it is not an image.
        with open("heavy.tif", "wb") as file:
            file.truncate(1 << 36)
    shutil.rmtree("out", ignore_errors=True)
    command = [PROGRAM, "run", PIPELINE, "heavy.tif", "a.tif", "late.tif", "-o", "out", "--threads", "1"]
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        with open("late.tif", "wb") as pipe:
            while len(os.listdir(f"/proc/{process.pid}/task")) > 1:
                time.sleep(0.001)
            pipe.write(Path("a.tif").read_bytes())
        output, errors = process.communicate(timeout=120)
    assert process.returncode == 1, errors
    assert b"Sanitizer" not in errors, errors
    result = json.loads(output)
    assert [file["status"] for file in result["files"]] == ["failed", "ok", "ok"]
    return result


def failures(run, monkeypatch):
    """Makes each driver call of `run` fail in turn, and yields the call and the use that fails.

    That is its first and its last use, or every use if PIXWELD_TEST_EFFORT is above 1.
    """
    run()
    with monkeypatch.context() as counting:
        counting.setenv("PIXWELD_EMULATOR_TALLY", "tally")
        run()
    tallies = dict(
        line.split(":") for line in Path("tally").read_text().splitlines() if line.startswith("cu")
    )
    assert {"cuInit", "cuMemAlloc_v2", "cuMemcpyDtoHAsync_v2", "cuLaunchKernelEx"} <= tallies.keys()
    # The first three calls only release things, and pixweld carries on if the other three fail.
    harmless = ["cuCtxPopCurrent_v2", "cuEventDestroy_v2", "cuStreamDestroy_v2"]
    for call in [*harmless, "cuCtxGetDevice", "cuCtxGetId", "cuThreadExchangeStreamCaptureMode"]:
        tallies.pop(call, None)
    thorough = int(os.environ.get("PIXWELD_TEST_EFFORT", "1")) > 1
    for call, count in tallies.items():
        for use in range(1, int(count) + 1) if thorough else {int(count) if SANITIZED else 1, int(count)}:
            monkeypatch.setenv("PIXWELD_EMULATOR_FAIL", f"{call}:{use}")
            yield call, use


def test_the_cpu_takes_over_at_any_failing_call(monkeypatch):
    pixels = save("a.tif")
    assert "gpu:0" in run_automatically()["device"]
    for call, use in failures(run_automatically, monkeypatch):
        notes = " ".join(run_automatically()["notes"])
        # How often the GPU is used depends on whether it opens before a.tif is done.
        assert "the CPU did work meant for a GPU" in notes or use > 1, call
        for name in ["a.tif", "late.tif"]:
            assert_same(load(f"out/{name}"), exposed(pixels))


def test_a_gpu_that_was_asked_for_fails_at_any_failing_call(monkeypatch):
    save("a.tif")
    command = ["run", PIPELINE, "a.tif", "-o", "out/b.tif", "--device", "gpu", "--threads", "1"]
    for call, _ in failures(lambda: pixweld(*command), monkeypatch):
        Path("out/b.tif").write_text("older")
        result = pixweld(*command, status=None)
        assert result.returncode in (1, 2), call
        assert "CUDA_ERROR_" in result.stderr, call
        assert Path("out/b.tif").read_text() == "older"
        assert files_in("out") == ["b.tif"]


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("PIXWELD_EMULATOR_FAIL", f"cuDevicePrimaryCtxRetain:1:{BUSY}", "the GPU is busy"),
        ("PIXWELD_EMULATOR_MEMORY", "0", "out of memory"),
        ("PIXWELD_NVRTC", "no-such-nvrtc.so", "NVRTC, which compiles the kernels, is not installed"),
    ],
)
def test_a_gpu_that_cannot_be_had_says_why(monkeypatch, variable, value, words):
    pixels = save("a.tif")
    monkeypatch.setenv(variable, value)
    assert words in pixweld("run", PIPELINE, "a.tif", "-o", "out", "--device", "gpu", status=2).stderr
    assert not Path("out").exists()
    result = run_automatically()
    assert words in result["notes"][0]
    assert result["kernel_ms"] is None
    assert_same(load("out/late.tif"), exposed(pixels))


@pytest.mark.parametrize(
    "pipeline", [PIPELINE, "box([1, 5], border=mirror)", "resize(scale=0.75, filter=linear)"]
)
def test_an_image_goes_through_a_gpu_with_less_memory(monkeypatch, pipeline):
    save("a.tif", noise((300, 208, 3)))
    pixweld("run", pipeline, "a.tif", "-o", "cpu.tif", "--device", "cpu")
    monkeypatch.setenv("PIXWELD_EMULATOR_MEMORY", "100000")
    assert "cpu" not in report(pipeline, "a.tif", "-o", "gpu.tif", "--device", "gpu")["device"]
    assert Path("gpu.tif").read_bytes() == Path("cpu.tif").read_bytes()


def test_threads_take_turns_on_a_gpu_that_has_room_for_one(monkeypatch):
    images = [save(f"in/{n}.tif", noise((50, 208, 3), seed=n)) for n in range(8)]
    monkeypatch.setenv("PIXWELD_EMULATOR_MEMORY", "40000")
    pixweld("run", PIPELINE, "in", "-o", "out", "--device", "gpu", "--threads", "4")
    for n, pixels in enumerate(images):
        assert_same(load(f"out/{n}.tif"), exposed(pixels))


def test_a_cache_that_is_read_only_or_damaged_is_no_error(kernels, monkeypatch):
    pixels = save("a.tif")
    command = ["run", PIPELINE, "a.tif", "-o", "b.tif", "--device", "gpu"]
    pixweld(*command)
    shutil.copytree(kernels, "cache")
    monkeypatch.setenv("PIXWELD_CACHE_DIR", "cache")
    entries = list(Path("cache/kernels").iterdir())
    for path in [*entries, Path("cache/kernels")]:
        path.chmod(0o555)
    unwritable = faults.bound_by_permissions()
    with monkeypatch.context() as broken:
        broken.setenv("PIXWELD_EMULATOR_FAIL", "nvrtcCompileProgram:1")
        pixweld(*command, preexec_fn=unwritable)

    for entry in entries:
        entry.chmod(0o644)
        data = bytearray(entry.read_bytes())
        data[len(data) // 2] ^= 1
        entry.write_bytes(data)
    Path("b.tif").unlink()
    assert pixweld(*command, preexec_fn=unwritable).stderr == ""
    assert_same(load("b.tif"), exposed(pixels))
    Path("cache/kernels").chmod(0o755)
