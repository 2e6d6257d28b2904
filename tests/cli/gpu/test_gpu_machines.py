"""Machines unlike the one that pixweld is developed on: other GPUs, drivers and copies of NVRTC."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import PROGRAM, SANITIZED, assert_same, exposed, load, pixweld, report, save

pytestmark = pytest.mark.usefixtures("emulator")

ON_THE_GPU = ["exposure(1.5)", "a.tif", "-o", "b.tif", "--device", "gpu"]


@pytest.fixture
def machine(monkeypatch):
    """Returns a function that sets the emulator's variables.

    That function returns another, which reads the emulator's call counts of the last run.
    """

    def stage(**settings):
        for name, value in {**settings, "tally": "tally"}.items():
            monkeypatch.setenv(f"PIXWELD_EMULATOR_{name.upper()}", str(value))
        return lambda: dict(line.rsplit(":", 1) for line in Path("tally").read_text().splitlines())

    return stage


def install_nvrtc(path):
    """Copies the emulator to `path`. As NVRTC, it reports the major version in its file's name."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(os.environ["PIXWELD_CUDA_DRIVER"], path)


def test_an_old_first_gpu_is_skipped_for_one_that_is_newer_than_nvrtc(machine, monkeypatch):
    pixels = save("a.tif")
    library = Path("cuda.so").resolve()
    install_nvrtc(library)
    monkeypatch.setenv("PIXWELD_CUDA_DRIVER", str(library))
    monkeypatch.setenv("PIXWELD_NVRTC", str(library))
    tally = machine(gpus="61,120", driver=12080, nvrtc=12040)
    assert report(*ON_THE_GPU)["device"] == "gpu:1 (emulated GPU)"
    assert_same(load("b.tif"), exposed(pixels))
    assert "compute_90 by NVRTC 12040" in tally()
    assert "contexts of GPU 0" not in tally()
    assert "gpu:0" not in pixweld("devices").stdout
    assert "device: gpu:1" in pixweld("explain", "invert()", "a.tif", "--device", "gpu").stdout
    assert "compute capability 6.1" in pixweld("run", *ON_THE_GPU[:-1], "gpu:0", status=2).stderr

    # A cached kernel needs no NVRTC, until its file is replaced by another version.
    pixweld("run", *ON_THE_GPU)
    assert not [call for call in tally() if call.startswith("nvrtc")]
    library.touch()
    machine(nvrtc=12060, fail="nvrtcCompileProgram:1")
    assert "NVRTC could not compile" in pixweld("run", *ON_THE_GPU, status=2).stderr


def test_a_t4_runs_the_cubins_of_a_newer_nvrtc_under_the_oldest_driver(machine):
    pixels = save("a.tif")
    tally = machine(gpus=75, driver=12000, nvrtc=12090, pools=0)
    pixweld("run", *ON_THE_GPU)
    assert_same(load("b.tif"), exposed(pixels))
    assert "sm_75 by NVRTC 12090" in tally()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"driver": 11080}, "the NVIDIA driver is for CUDA 11.8"),
        ({"driver": 12040, "nvrtc": 13000}, "too new for the NVIDIA driver, which is for CUDA 12.4"),
        ({"driver": 12040, "nvrtc": 13000, "gpus": "61,86"}, "pip install nvidia-cuda-nvrtc-cu12"),
        ({"nvrtc": 11080}, "is too old"),
        ({"gpus": "61,70"}, "compute capability 6.1"),
        ({"driver": 12040, "nvrtc": 12060, "gpus": 120}, "cannot compile for compute capability 12.0"),
    ],
)
def test_a_gpu_that_would_fail_is_not_listed(machine, settings, words):
    machine(**settings)
    listing = pixweld("devices").stdout
    assert "gpu:" not in listing.replace("gpu: no", "")
    assert words in listing


@pytest.mark.skipif(SANITIZED, reason="the sanitizer refuses a second copy of the emulator")
@pytest.mark.parametrize(
    ("variable", "value", "folders"),
    [
        ("LD_LIBRARY_PATH", "lib", ["lib", "lib"]),
        ("CUDA_HOME", "cuda", ["cuda/lib64", "cuda/lib64"]),
        ("CONDA_PREFIX", "conda", ["conda/lib", "conda/lib"]),
        ("PYTHONPATH", "site", ["site/nvidia/cuda_nvrtc/lib", "site/nvidia/cu13/lib"]),
        (
            "VIRTUAL_ENV",
            "venv",
            [f"venv/lib/python3.12/site-packages/nvidia/{name}/lib" for name in ["cuda_nvrtc", "cu13"]],
        ),
    ],
)
def test_the_nvrtc_that_suits_the_driver_is_found(machine, monkeypatch, variable, value, folders):
    if subprocess.run(["sh", "-c", "/sbin/ldconfig -p | grep -q libnvrtc.so.12"]).returncode == 0:
        pytest.skip("this machine's own NVRTC 12 would be found first")
    save("a.tif")
    for major, folder in zip([12, 13], folders, strict=True):
        install_nvrtc(f"{folder}/libnvrtc.so.{major}")
    for other in ["PIXWELD_NVRTC", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "PYTHONPATH"]:
        monkeypatch.delenv(other, raising=False)
    monkeypatch.setenv(variable, str(Path(value).resolve()))
    machine(driver=12040, fail="nvrtcCompileProgram:1")
    assert "emulated NVRTC 12000 error" in pixweld("run", *ON_THE_GPU, status=2).stderr
    if variable == "LD_LIBRARY_PATH":
        machine(driver=13000)
        assert "emulated NVRTC 13000 error" in pixweld("run", *ON_THE_GPU, status=2).stderr


def test_the_real_nvrtc_finds_its_builtins_outside_of_the_loaders_path(machine, monkeypatch):
    toolkit = next(Path("/usr/local/cuda/lib64").glob("libnvrtc.so.1[23]"), None)
    if toolkit is None:
        pytest.skip("there is no NVRTC in /usr/local/cuda")
    save("a.tif")
    monkeypatch.setenv("PIXWELD_NVRTC", str(toolkit))
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    # The emulator cannot run a real cubin, so the run ends where it would load one.
    machine(gpus=86, fail="cuModuleLoadData:1")
    loader = ["/lib64/ld-linux-x86-64.so.2", "--inhibit-cache"]
    result = subprocess.run([*loader, PROGRAM, "run", *ON_THE_GPU], capture_output=True, text=True)
    assert "cuModuleLoadData failed" in result.stderr
    (entry,) = Path(".cache/kernels").iterdir()
    assert b"\0\x7fELF" in entry.read_bytes()
