"""The package on emulated machines with other GPUs, and in CUDA graphs on a real GPU."""

import os
import subprocess
import sys

import pixweld as pw
import pytest
from reference import by_command
from support import BUILD, assert_same, noise
from test_python_libraries import make

# This script acts as a host program that has made GPU 3 current, as torch.cuda.set_device(3) does.
ON_GPU_3 = """
import ctypes, os, numpy as np, pixweld as pw
cuda = ctypes.CDLL(os.environ["PIXWELD_CUDA_DRIVER"])
count = lambda name: cuda.pixweld_emulator_calls(name.encode())
context = ctypes.c_void_p()
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 3)
cuda.cuCtxPushCurrent_v2(context)

pixels = np.full((48, 64, 3), 100, np.uint8)
heavy = pw.bilateral(4, 2, 0.1)
try:
    heavy(pixels, device="gpu")
    raise SystemExit("the compiler was meant to fail")
except pw.DeviceError:
    assert count("sm_89 by NVRTC 13000") == 1
for _ in range(3):
    assert (heavy(pixels, out=pixels, threads=1) == 100).all()
assert count("sm_89 by NVRTC 13000") == 2
pw.write("a.tif", pixels)
try:
    heavy.run("a.tif", "b.tif", device="gpu")
except pw.DeviceError:
    pass
assert [count(f"contexts of GPU {n}") for n in range(4)] == [0, 0, 0, 1]

assert count("device bytes") > 0
pw.release_gpu_memory()
assert count("device bytes") == count("pinned bytes") == 0
"""


def test_the_threads_gpu_is_used_and_the_cpu_takes_over_when_it_fails():
    emulator = BUILD / "lib/libpixweld-emulator.so"
    if not emulator.exists():
        pytest.skip("there is no emulator in this build")
    settings = {
        "PIXWELD_CUDA_DRIVER": str(emulator),
        "PIXWELD_NVRTC": str(emulator),
        "PIXWELD_CACHE_DIR": "cache",
        "PIXWELD_EMULATOR_GPUS": "86,86,86,89",
        "PIXWELD_EMULATOR_FAIL": "nvrtcCompileProgram:1",
    }
    subprocess.run([sys.executable, "-c", ON_GPU_3], env=os.environ | settings, check=True)


@pytest.mark.parametrize(
    "text",
    ["gamma(1.7) | invert()", "median(3) | resize(33, 21) | rotate(90)", "box(5) | gaussian(3, border=wrap)"],
)
def test_torch_captures_a_first_call_and_replays_it(text):
    library = make("torch-cuda")
    torch, pipeline = library.module, pw.Pipeline(text)
    # The batch has too many images for a launch's parameters.
    source, graph = library.put(noise((150, 50, 70, 3))), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = pipeline(source, batch=True)
    del pipeline
    for seed in [1, 2]:
        pw.release_gpu_memory()
        pw.resize(20 + seed, 20)(source, batch=True)
        images = noise((150, 50, 70, 3), seed=seed)
        source.copy_(library.put(images))
        graph.replay()
        assert_same(library.get(result[-1]), by_command(text, images[-1]))
        assert_same(library.get(result), pw.Pipeline(text)(images, batch=True, device="cpu"))


def test_torch_is_given_its_memory_back():
    library = make("torch-cuda")
    free = library.module.cuda.mem_get_info
    pipeline, pixels = pw.Pipeline("box(5) | gaussian(3, border=wrap)"), noise((3000, 4000, 3))
    pipeline(pixels, device="gpu")
    pw.release_gpu_memory()
    before, _ = free()
    pipeline(pixels, device="gpu")
    assert free()[0] < before - 2 * pixels.nbytes
    pw.release_gpu_memory()
    assert free()[0] > before - (8 << 20)
