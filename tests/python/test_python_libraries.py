"""PyTorch, CuPy and JAX, on the CPU and on a GPU where there is one."""

import importlib
import multiprocessing
import os

import numpy as np
import pixweld as pw
import pytest
from reference import PHOTO, by_command, raw_by_command
from support import assert_same, noise

photo = pw.Pipeline(PHOTO)
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def unavailable(reason):
    (pytest.fail if os.environ.get("PIXWELD_REQUIRE_GPU") else pytest.skip)(reason)


def imported(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        unavailable(f"{name} is not installed")


class Torch:
    def __init__(self, device):
        self.module, self.device = imported("torch"), device
        if device == "cuda" and not self.module.cuda.is_available():
            unavailable("PyTorch has no GPU")

    def put(self, pixels):
        return self.module.from_numpy(pixels.copy()).to(self.device)

    def get(self, tensor):
        return tensor.cpu().numpy()


class CuPy:
    def __init__(self, _):
        self.module = imported("cupy")
        self.put, self.get = self.module.array, self.module.asnumpy


class Jax:
    def __init__(self, device):
        self.module = imported("jax")
        if device == "cuda" and self.module.default_backend() == "cpu":
            unavailable("JAX has no GPU")
        self.put = lambda pixels: self.module.device_put(pixels, self.module.devices(device)[0])
        self.get = np.asarray


def make(name):
    library, device = name.split("-")
    return {"torch": Torch, "cupy": CuPy, "jax": Jax}[library](device)


def on(*names):
    return pytest.mark.parametrize("library", names, indirect=True)


@pytest.fixture
def library(request):
    return make(request.param)


MUTABLE = "torch-cpu", "torch-cuda", "cupy-cuda"
ALL = *MUTABLE, "jax-cpu", "jax-cuda"


@on(*ALL)
@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "f2", "f4"])
def test_the_same_kind_on_the_same_device(library, dtype):
    pixels = noise((37, 53, 3), dtype)
    array = library.put(pixels)
    result = photo(array)
    assert (type(result), result.device) == (type(array), array.device)
    assert_same(library.get(result), by_command(PHOTO, pixels))
    assert_same(library.get(array), pixels)


@on(*ALL)
def test_batches_lists_and_formats(library):
    text, images = "gaussian(2) | resize(width=20)", noise((3, 3, 30, 41))
    pipeline = pw.Pipeline(text)
    expected = [by_command(text, np.moveaxis(image, 0, -1), "--type", "f32") for image in images]
    batch = pipeline(
        library.put(images), batch=True, channels_first=True, dtype=library.put(expected[0]).dtype
    )
    assert_same(library.get(batch), np.moveaxis(np.stack(expected), -1, 1))

    # Two images have the same shape, and their results must not share a buffer.
    mixed = [noise((9, 14, 3), seed=1), noise((9, 14, 3), seed=2), noise((50, 3), "f4")]
    for image, result in zip(mixed, photo([library.put(image) for image in mixed]), strict=True):
        assert_same(library.get(result), by_command(PHOTO, image))

    frame = noise((45, 40))
    tensor = pipeline(library.put(frame), format="nv12", out_format="rgbpf16")
    assert library.get(tensor).tobytes() == raw_by_command(text, frame, "nv12:40x30", "--raw-out", "rgbpf16")


@on(*ALL)
def test_strided_views(library):
    pixels = noise((40, 50, 4), "i2")
    views = [np.s_[3:-2, 5:-7], np.s_[::2], np.s_[:, ::3], np.s_[..., :3], np.s_[..., 1], np.s_[:1, :1]]
    if not isinstance(library, Torch):
        views += [np.s_[::-1], np.s_[:, ::-1], np.s_[..., ::-1]]
    for view in views:
        expected = by_command(PHOTO, pixels[view])
        assert_same(library.get(photo(library.put(pixels)[view])), expected)
        if not isinstance(library, Jax):
            whole, wanted = library.put(np.zeros_like(pixels)), np.zeros_like(pixels)
            photo(library.put(pixels)[view], out=whole[view])
            wanted[view] = expected
            assert_same(library.get(whole), wanted)
    planes = library.put(np.moveaxis(pixels, -1, 0)).swapaxes(0, 2).swapaxes(0, 1)
    assert_same(library.get(photo(planes)), by_command(PHOTO, pixels))


@on(*MUTABLE)
def test_out_in_place_and_across_the_bus(library):
    pixels = noise((60, 70, 3))
    expected, array = by_command(PHOTO, pixels), library.put(pixels)
    assert_same(photo(array, out=np.empty_like(pixels)), expected)
    assert photo(array, out=array) is array
    assert_same(library.get(array), expected)
    assert_same(library.get(photo(pixels, out=library.put(pixels))), expected)


@on(*ALL)
def test_write(library):
    pixels = noise((9, 14, 3))
    pw.write("a.npy", library.put(pixels)[:, ::2])
    pw.write("b.npy", library.put(pixels))
    assert_same(np.load("a.npy"), pixels[:, ::2])
    assert_same(np.load("b.npy"), pixels)


@on(*ALL)
def test_wrong_calls(library):
    with pytest.raises(TypeError, match="bool"):
        photo(library.put(np.zeros((3, 4), bool)))
    with pytest.raises(ValueError, match="expected the shape"):
        photo(library.put(noise(4)))
    with pytest.raises(TypeError, match="one library"):
        photo([noise((3, 4)), library.put(noise((3, 4)))])
    assert photo(library.put(noise((0, 4)))).shape == (0, 4)


@on("torch-cpu", "torch-cuda")
def test_autograd_is_not_misled(library):
    torch, pixels = library.module, noise((5, 6), "f4")
    weights = library.put(pixels).requires_grad_()
    with pytest.raises(ValueError, match="no gradients"):
        photo(weights)
    with torch.no_grad():
        assert_same(library.get(photo(weights)), by_command(PHOTO, pixels))
    saved = library.put(pixels)
    loss = (weights * saved).sum()
    photo(saved, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        tensor = library.put(pixels).clone()
        assert_same(library.get(photo(tensor, out=tensor)), by_command(PHOTO, pixels))


@on("torch-cpu", "torch-cuda")
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_compiling_breaks_the_graph_and_tracing_is_refused(library):
    torch = library.module
    compiled = torch.compile(lambda tensor: ~photo(~tensor, threads=1), backend="eager")
    for seed in range(2):
        pixels = noise((9, 14, 3), seed=seed)
        assert_same(library.get(compiled(library.put(pixels))), ~by_command(PHOTO, ~pixels))
    with pytest.raises(TypeError, match="cannot record"):
        torch.jit.trace(lambda tensor: photo(tensor), library.put(pixels))


@on("torch-cpu")
def test_unusual_tensors(library):
    torch, pixels = library.module, noise((5, 1), "f4")
    negated = torch.complex(*[library.put(pixels)] * 2).conj().imag
    assert_same(library.get(photo(negated)), by_command(PHOTO, -pixels))
    with pytest.raises(TypeError, match="bfloat16"):
        photo(library.put(pixels).bfloat16())
    for tensor in (library.put(pixels).to_sparse(), library.put(pixels).to("meta")):
        with pytest.raises(ValueError, match="must be dense"):
            photo(tensor)


@on("jax-cpu", "jax-cuda")
def test_what_jax_cannot_do(library):
    jax, pixels = library.module, noise((5, 6), "f4")
    array = library.put(pixels)
    with pytest.raises(ValueError, match="cannot be changed"):
        photo(array, out=array)
    with pytest.raises(ValueError, match="jax_enable_x64"):
        photo(array, dtype="f64")
    with pytest.raises(TypeError, match="pure_callback"):
        jax.jit(lambda x: photo(x))(array)
    with pytest.raises(TypeError, match="pure_callback"):
        jax.jit(lambda: photo(array))()
    traced = jax.jit(lambda x: jax.pure_callback(lambda y: photo(np.asarray(y)), x, x))
    assert_same(library.get(traced(array)), by_command(PHOTO, pixels))


# The next tests fill the input only after a long kernel, so that work on any other stream reads it too soon.


@on("torch-cuda")
@pytest.mark.parametrize("text", [PHOTO, "gaussian(30) | rotate(90)"])
def test_torchs_current_stream(library, text):
    torch, pipeline, pixels = library.module, pw.Pipeline(text), noise((500, 700, 3))
    source = library.put(pixels)
    for stream in (torch.cuda.Stream(), torch.cuda.default_stream(), torch.cuda.Stream()):
        late = torch.zeros_like(source)
        with torch.cuda.stream(stream):
            pipeline(source).clone()  # A warm-up, so that nothing is left to compile or allocate.
            torch.cuda.synchronize()
            torch.cuda._sleep(500_000_000)
            result = pipeline(late.copy_(source)).clone()
            assert not stream.query()
            assert_same(library.get(result), by_command(text, pixels))


@on("torch-cuda")
def test_a_cuda_graph(library):
    torch, pixels = library.module, noise((50, 70, 3))
    source, graph = library.put(np.zeros_like(pixels)), torch.cuda.CUDAGraph()
    photo(source)
    with torch.cuda.graph(graph):
        result = photo(source)
    source.copy_(library.put(pixels))
    graph.replay()
    assert_same(library.get(result), by_command(PHOTO, pixels))


def keep_busy(cupy):
    source = 'extern "C" __global__ void spin() { for (auto t = clock64(); clock64() - t < 500000000;); }'
    cupy.RawKernel(source, "spin")((1,), (1,), ())


@on("cupy-cuda")
def test_cupys_current_stream(library):
    cupy, pixels = library.module, noise((500, 700, 3))
    source = library.put(pixels)
    for stream in (cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream.null, cupy.cuda.Stream.ptds):
        late = cupy.zeros_like(source)
        with stream:
            photo(source).copy()
            cupy.cuda.Device().synchronize()
            keep_busy(cupy)
            late[...] = source
            result = photo(late).copy()
            assert not stream.done
            assert_same(library.get(result), by_command(PHOTO, pixels))


@on("jax-cuda")
def test_jaxs_own_streams(library):
    jax, pixels = library.module, noise((500, 700, 3))

    @jax.jit
    def late(image, matrix):
        matrix = jax.lax.fori_loop(0, 200, lambda _, each: each @ each, matrix)
        return image + matrix[0, 1].astype(image.dtype)

    # The filter is slow enough that JAX would read the result too soon if it did not wait.
    text, identity = "median(21)", jax.numpy.eye(4096)
    expected, pipeline = by_command(text, pixels), pw.Pipeline(text)
    for _ in range(3):
        assert_same(library.get(pipeline(late(library.put(pixels), identity)) ^ 255), expected ^ 255)


@on("cupy-cuda")
def test_from_one_librarys_stream_to_anothers(library):
    cupy, torch, pixels = library.module, make("torch-cuda").module, noise((500, 700, 3))
    source, out = torch.from_numpy(pixels).cuda(), cupy.empty(pixels.shape, "u1")
    late = torch.zeros_like(photo(source))
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        keep_busy(cupy)
        out[...] = 0
        torch.cuda._sleep(100_000_000)
        photo(late.copy_(source), out=out)
        assert_same(out.get(), by_command(PHOTO, pixels))


@on("cupy-cuda")
def test_host_arrays_on_the_gpu_and_gpu_arrays_nowhere_else(library):
    pixels = noise((900, 1700, 3))
    assert_same(photo(pixels, device="gpu"), by_command(PHOTO, pixels))
    with pytest.raises(ValueError, match="on GPU 0"):
        photo(library.put(pixels), device="cpu")


def in_a_fork(pixels):
    with pytest.raises(pw.DeviceError, match="forked"):
        photo(pixels, device="gpu")
    return pw.median(9)(pixels, threads=1)


@on("cupy-cuda")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_of_a_process_that_uses_the_gpu_takes_the_cpu(library):
    pixels = noise((600, 800, 3))
    photo(library.put(pixels))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same(pool.apply_async(in_a_fork, [pixels]).get(60), by_command("median(9)", pixels))


@on("cupy-cuda")
def test_dask_chunks_stay_on_the_gpu(library):
    text, pixels = "median(3, border=wrap) | resize(scale=0.7) | sharpen() | rotate(90)", noise((300, 410, 3))
    lazy = pw.Pipeline(text)(
        imported("dask.array").from_array(library.put(pixels), (128, 150, 3), asarray=False)
    )
    result = lazy.compute()
    assert type(result) is type(lazy._meta) is library.module.ndarray
    assert_same(library.get(result), by_command(text, pixels))
