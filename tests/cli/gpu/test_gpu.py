"""The batch runner on the emulated GPU."""

import os
from itertools import groupby
from pathlib import Path

import pytest
from support import assert_same, exposed, load, noise, pixweld, report, save

pytestmark = pytest.mark.usefixtures("emulator")


def test_the_gpu_writes_the_cpus_files_and_times_its_kernels():
    pixels = save("in/a.tif", noise((1100, 700, 3)))
    save("in/b.tif", noise((30, 30)), tile=(16, 16), compression="lzw")
    pixweld("run", "exposure(1.5)", "in", "-o", "cpu", "--device", "cpu")
    result = report("exposure(1.5)", "in", "-o", "gpu", "--device", "gpu")
    assert_same(load("gpu/a.tif"), exposed(pixels))
    for name in ["a.tif", "b.tif"]:
        assert Path("gpu", name).read_bytes() == Path("cpu", name).read_bytes()
    assert result["device"] == "gpu:0 (emulated GPU)"
    assert result["kernel_ms"] == 2 * result["kernel_ms_per_image"] > 0
    assert (
        "ms per image" in pixweld("run", "exposure(1.5)", "in/b.tif", "-o", "gpu", "--device", "gpu:0").stdout
    )
    assert "gpu:0: emulated GPU, compute capability 9.0" in pixweld("devices").stdout


def test_a_profiler_sees_every_stage(monkeypatch):
    save("a.tif")
    monkeypatch.setenv("NVTX_INJECTION64_PATH", os.environ["PIXWELD_CUDA_DRIVER"])
    result = pixweld("run", "", "a.tif", "-o", "b.tif", "--device", "gpu", "--threads", "1")
    ranges = result.stderr.replace("range: ", "").split()
    stages = ["decode", "upload", "kernel", "download", "encode"]
    assert [name for name, _ in groupby(name for name in ranges if name in stages)][-5:] == stages


def test_kernels_come_from_the_disk_cache_unless_it_is_damaged(monkeypatch):
    pixels = save("a.tif")
    command = ["a.tif", "-o", "b.tif", "--device", "gpu"]
    pixweld("run", "exposure(2)", *command)
    (entry,) = Path(".cache/kernels").iterdir()

    with monkeypatch.context() as broken:
        broken.setenv("PIXWELD_EMULATOR_FAIL", "nvrtcCompileProgram:1")
        pixweld("run", "exposure(1.5)", *command)
        assert_same(load("b.tif"), exposed(pixels))
        entry.write_bytes(entry.read_bytes()[:-1])
        assert "NVRTC" in pixweld("run", "exposure(1.5)", *command, status=2).stderr
    pixweld("run", "exposure(0.5)", *command)
    assert_same(load("b.tif"), exposed(pixels, 0.5))


@pytest.mark.parametrize(
    ("failure", "device", "status", "words"),
    [
        ("cuInit:1", "gpu", 2, "no usable GPU"),
        ("", "gpu:1", 2, "there is no GPU 1"),
        ("cuLaunchKernelEx:2", "gpu", 1, "a.tif: cuLaunchKernelEx failed"),
    ],
)
def test_a_gpu_that_was_asked_for_has_no_fallback(monkeypatch, failure, device, status, words):
    save("a.tif")
    monkeypatch.setenv("PIXWELD_EMULATOR_FAIL", failure)
    assert words in pixweld("run", "", "a.tif", "-o", "b.tif", "--device", device, status=status).stderr
    assert not Path("b.tif").exists()


def test_auto_opens_the_gpu_for_heavy_work_only_and_survives_its_failure(monkeypatch):
    monkeypatch.setenv("PIXWELD_EMULATOR_FAIL", "cuInit:1")
    pixels = save("in/a.tif", noise((1000, 1000), "u2"))
    assert report("exposure(1.5)", "in", "-o", "out")["notes"] == []

    # These files of the same size make the batch look heavy, and cost no time as they are not images.
    for n in range(400):
        with open(f"in/b{n}.tif", "wb") as file:
            file.truncate(2_000_000)
    result = report("gamma(1) | " * 4 + "exposure(1.5)", "in", "-o", "out", "--threads", "1", status=1)
    assert "no usable GPU" in result["notes"][0]
    assert result["kernel_ms"] is None
    assert_same(load("out/a.tif"), exposed(pixels))
