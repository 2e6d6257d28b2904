"""The command line as a user meets it, with tifffile and NumPy as the references."""

import os
from pathlib import Path

import pytest
from support import BUILD


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PIXWELD_CACHE_DIR", str(tmp_path / ".cache"))
    # Even on a machine with a GPU, a test finds none unless it uses the `emulator` fixture.
    monkeypatch.setenv("PIXWELD_CUDA_DRIVER", "no-such-driver.so")


@pytest.fixture
def emulator(monkeypatch):
    library = BUILD / "lib/libpixweld-emulator.so"
    if not library.exists():
        pytest.skip("this build has no CUDA backend")
    monkeypatch.setenv("PIXWELD_CUDA_DRIVER", str(library))
    monkeypatch.setenv("PIXWELD_NVRTC", str(library))


@pytest.fixture
def corpus():
    if not os.environ.get("PIXWELD_CORPUS"):
        pytest.skip("PIXWELD_CORPUS is not set")
    return Path(os.environ["PIXWELD_CORPUS"])
