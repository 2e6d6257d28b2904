"""Shapes, strides, formats and keywords, on NumPy. The other libraries share all of that code."""

import multiprocessing
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pixweld as pw
import pytest
from reference import PHOTO, by_command, raw_by_command
from support import assert_same, noise

photo = pw.Pipeline(PHOTO)


@pytest.mark.filterwarnings("ignore:.*float32, which keeps 24 bits")
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize("shape", [(13, 17), (13, 17, 3), (1, 1, 5)])
def test_the_commands_bytes(dtype, shape):
    pixels = noise(shape, dtype)
    assert_same(photo(pixels), by_command(PHOTO, pixels))


def test_lost_precision_is_a_warning_at_the_callers_line():
    with pytest.warns(pw.DataWarning, match="24 bits") as caught:
        photo(noise((3, 3), "f8"))
    assert [warning.filename for warning in caught] == [__file__]


IN_PLACE_VIEWS = {
    "window": lambda x: x[3:-2, 5:-7],
    "every other row": lambda x: x[::2],
    "bottom-up": lambda x: x[::-1],
    "one column": lambda x: x[:, 4:5],
    "planes": lambda x: np.moveaxis(np.moveaxis(x, -1, 0).copy(), 0, -1),
    "planes backwards": lambda x: np.moveaxis(np.moveaxis(x, -1, 0).copy(), 0, -1)[::-1, 2:, ::-1],
    "lines": lambda x: x.swapaxes(1, 2).copy().swapaxes(1, 2),
    "misaligned": lambda x: np.frombuffer(bytearray(b"\0" + x.tobytes()), x.dtype, offset=1).reshape(x.shape),
}
COPIED_VIEWS = {
    "every other column": lambda x: x[:, ::2],
    "mirrored": lambda x: x[:, ::-1],
    "some channels": lambda x: x[..., :3],
    "channels backwards": lambda x: x[..., ::-1],
    "one channel": lambda x: x[..., 1],
    "transposed": lambda x: x.swapaxes(0, 1),
    "Fortran": np.asfortranarray,
    "big-endian": lambda x: x.astype(">u2"),
    "a field": lambda x: np.rec.fromarrays([x.astype("u1"), x])["f1"],
}


@pytest.mark.parametrize("view", (IN_PLACE_VIEWS | COPIED_VIEWS).values(), ids=IN_PLACE_VIEWS | COPIED_VIEWS)
def test_strided_views_in_and_out(view):
    pixels = view(noise((20, 31, 5), "u2"))
    expected = by_command(PHOTO, pixels)
    assert_same(photo(pixels), expected)

    whole = np.zeros((20, 31, 5), "u2")
    out = view(whole)
    assert photo(pixels, out=out) is out
    assert_same(out.astype("u2"), expected)
    out[...] = 0
    assert not whole.any()


@pytest.mark.parametrize("view", IN_PLACE_VIEWS.values(), ids=IN_PLACE_VIEWS)
def test_rows_and_planes_are_not_copied(view):
    pixels, out = (view(noise((4000, 31, 5), "u2")) for _ in range(2))
    tracemalloc.start()
    photo(pixels, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < pixels.nbytes / 4


def test_read_only_and_repeated_inputs():
    row, plane = noise((1, 9, 3)), noise((7, 9, 1))
    windows = np.lib.stride_tricks.sliding_window_view(noise(20), 9)
    for pixels in (np.broadcast_to(row, (7, 9, 3)), np.broadcast_to(plane, (7, 9, 3)), windows):
        assert_same(photo(pixels), by_command(PHOTO, pixels))
        with pytest.raises(ValueError, match="read-only"):
            photo(pixels, out=pixels)


def test_channels_first_and_batches():
    text = "gaussian(1) | resize(width=9) | channels([2, 0])"
    pipeline, images = pw.Pipeline(text), noise((4, 10, 15, 3))
    expected = np.stack([by_command(text, image) for image in images])
    first = np.moveaxis(images, -1, 1)
    assert_same(pipeline(images, batch=True), expected)
    assert_same(pipeline(images[::-2], batch=True), expected[::-2])
    for layout in (first, first.copy()):
        assert_same(pipeline(layout, batch=True, channels_first=True), np.moveaxis(expected, -1, 1))
        assert_same(pipeline(layout[1], channels_first=True), np.moveaxis(expected[1], -1, 0))
    grey = images[..., 0]
    assert_same(photo(grey, batch=True), np.stack([by_command(PHOTO, image) for image in grey]))


def test_the_axis_of_a_lone_channel():
    assert pw.gray()(noise((4, 5, 3))).shape == (4, 5)
    assert pw.gray()(noise((4, 5, 1))).shape == (4, 5, 1)
    assert pw.gray()(noise((3, 4, 5)), channels_first=True).shape == (1, 4, 5)
    assert pw.channels([0, 0])(noise((4, 5)), channels_first=True).shape == (2, 4, 5)
    out = np.empty((4, 5, 1), "u1")
    assert_same(pw.gray()(noise((4, 5, 3)), out=out)[..., 0], by_command("gray()", noise((4, 5, 3))))


def test_a_list_is_a_batch_of_any_sizes_and_types():
    images = [noise((9, 14, 3)), noise((30, 2), "f4"), noise((0, 4, 3)), noise((5, 5, 3))[:, ::-1]]
    results, outs = photo(images), [np.empty_like(image) for image in images]
    assert photo(images, out=outs) is outs
    for image, result, out in zip(images, results, outs, strict=True):
        assert_same(result, by_command(PHOTO, image) if image.size else image)
        assert_same(out, result)
    assert photo([]) == []
    assert photo(noise((0, 4, 5, 3)), batch=True).shape == (0, 4, 5, 3)


def test_in_place():
    pixels = noise((2, 40, 50, 3))
    expected = np.stack([by_command(PHOTO, image) for image in pixels])
    assert_same(photo(pixels, out=pixels, batch=True), expected)


def test_slices_of_one_volume_in_place():
    volume = noise((8, 20_000, 8))
    slices = volume.transpose(1, 0, 2)
    pw.invert()(slices, batch=True, out=slices)
    assert_same(volume, ~noise((8, 20_000, 8)))


def test_overlaps_are_found_as_numpy_finds_them():
    random, memory, refusals = np.random.default_rng(1), np.zeros(400, "u1"), 0
    for _ in range(1000):
        views = [
            np.lib.stride_tricks.as_strided(memory[random.integers(100, 300) :], (3, 4), (step, 1))
            for step in random.choice([-40, -8, 4, 8, 9, 40], 6)
        ]
        inputs = views[:3]
        outputs = [inputs[n] if random.random() < 0.3 else views[3 + n] for n in range(3)]
        if any(np.shares_memory(a, b) and a is not b for a, b in zip(inputs, outputs, strict=True)):
            continue
        others = [
            (outputs[a], each[b]) for a in range(3) for b in range(3) if a != b for each in (inputs, outputs)
        ]
        if any(np.shares_memory(*pair) for pair in others):
            refusals += 1
            with pytest.raises(pw.UsageError, match="overlaps"):
                photo(inputs, out=outputs)
        else:
            photo(inputs, out=outputs)
    assert 100 < refusals < 700


def test_planes_one_pixel_wide_in_padded_rows():
    pixels, padded = noise((4, 1, 3)), np.zeros((8, 2), "u1")
    pw.Pipeline()(pixels, out_format="yuv420p", out=padded[:, 0])
    assert padded[:, 0].tobytes() == raw_by_command("", pixels, "rgb24:1x4", "--raw-out", "yuv420p")
    assert not padded[:, 1].any()


def test_other_overlaps_are_refused():
    pixels = noise((3, 8, 8))
    a, b, c = pixels
    for source, out, batch in [
        (a[1:], a[:-1], False),
        ([a, b], [b, a], False),
        ([a, b], [c, c], False),
        (pixels[1:], pixels[:-1], True),
    ]:
        with pytest.raises(pw.UsageError, match="overlaps"):
            photo(source, out=out, batch=batch)
    assert_same(pixels, noise((3, 8, 8)))
    photo([a[:, :4], a[:, :4]], out=[b[:, :4], b[:, 4:]])
    assert_same(b[:, 4:], by_command(PHOTO, a[:, :4]))


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        ({"dtype": np.float32}, "--type f32"),
        ({"dtype": "u8"}, "--type u8"),
        ({"dtype": "int32", "keep_values": True}, "--type i32 --keep-values"),
        ({"alpha": "straight"}, "--alpha straight"),
        ({"alpha": "premultiplied", "threads": 1, "device": "cpu"}, "--alpha premultiplied"),
        ({"nodata": np.uint16(0)}, "--nodata 0"),
        ({"nodata": 0, "out_nodata": np.nan, "dtype": "f4"}, "--nodata 0 --out-nodata nan --type f32"),
        ({"dtype": None, "keep_values": False, "size": [14, 9]}, ""),
    ],
)
def test_keywords_are_the_commands_options(keywords, options):
    pixels = noise((9, 14, 4), "u2") & 0xE000
    text = "gaussian(1) | exposure(1.2)"
    assert_same(pw.Pipeline(text)(pixels, **keywords), by_command(text, pixels, *options.split()))


@pytest.mark.parametrize(
    ("name", "shape", "dtype"),
    [
        ("bgra", (6, 12, 4), "u1"),
        ("argb", (6, 12, 4), "u1"),
        ("gbrp", (3, 6, 12), "u1"),
        ("rgbpf32", (3, 6, 12), "f4"),
        ("nv12", (9, 12), "u1"),
        ("yuv420p", (9, 12), "u1"),
        ("p010", (9, 12), "u2"),
        ("yuv444p", (18, 12), "u1"),
        ("yuyv422", (6, 24), "u1"),
        ("uyvp", (6, 30), "u1"),
        ("x2rgb10", (6, 48), "u1"),
    ],
)
def test_memory_formats(name, shape, dtype):
    pixels, rgb = noise(shape, dtype), noise((6, 12, 3))
    text = "linear([1, 0.5, 0.2]) | box(3)"
    pipeline = pw.Pipeline(text)
    same = pipeline(pixels, format=name)
    assert (same.shape, same.tobytes()) == (shape, raw_by_command(text, pixels, f"{name}:12x6"))
    written = pipeline(rgb, out_format=name, matrix=601)
    assert (written.shape, written.dtype) == (shape, dtype)
    assert written.tobytes() == raw_by_command(text, rgb, "rgb24:12x6", "--raw-out", name, "--matrix", "601")


def test_frames_to_a_tensor():
    text, frames = "resize(4, 3, area) | normalize(0.5, 0.25)", noise((2, 9, 16))
    keywords = {"format": "nv12", "out_format": "rgbpf32", "range": "full", "chroma": "nearest"}
    options = "--raw-out", "rgbpf32", "--range", "full", "--chroma", "nearest"
    # The rows are padded, as those of a video decoder's surfaces are.
    tensor = pw.Pipeline(text)(frames[..., :12], batch=True, **keywords)
    assert tensor.shape == (2, 3, 3, 4)
    assert tensor.tobytes() == raw_by_command(text, frames[..., :12], "nv12:12x6", *options)


@pytest.mark.parametrize(("name", "size", "count"), [("nv12", (5, 3), 27), ("v210", (7, 2), 256)])
def test_frames_whose_shape_cannot_tell_their_size(name, size, count):
    data = noise(count)
    result = pw.invert()(data, format=name, size=size)
    assert result.tobytes() == raw_by_command("invert()", data, f"{name}:{size[0]}x{size[1]}")
    with pytest.raises(ValueError, match="give size="):
        pw.invert()(data, format=name)


@pytest.mark.parametrize(
    ("array", "keywords", "error", "words"),
    [
        (noise(5), {}, ValueError, "expected the shape"),
        (np.array(1, "u1"), {"batch": True}, ValueError, "a batch needs"),
        (noise((2, 3, 4, 3)), {}, ValueError, "batch=True"),
        (noise((3, 4, 300)), {}, ValueError, "channels_first=True"),
        (noise((3, 4, 0)), {}, ValueError, "0 channels"),
        (noise((3, 4), "i8"), {}, TypeError, "int64"),
        (np.zeros((3, 4), bool), {}, TypeError, "bool"),
        (np.zeros((3, 4), complex), {}, TypeError, "complex"),
        (np.zeros((3, 4), object), {}, TypeError, "object"),
        (np.ma.zeros((3, 4)), {}, TypeError, "mask"),
        ("a.tif", {}, TypeError, "not str"),
        ([[1, 2], [3, 4]], {}, TypeError, "not list"),
        (None, {}, TypeError, "NoneType"),
        (noise((3, 4)), {"dtype": "int64"}, TypeError, "int64"),
        (noise((3, 4)), {"dtipe": "u8"}, TypeError, "dtipe"),
        (noise((3, 4, 3)), {"batch": "no"}, TypeError, "True or False"),
        (noise((3, 4)), {"size": 3}, TypeError, "width, height"),
        (noise((3, 4)), {"size": (3, 4)}, ValueError, "contradicts"),
        (noise((3, 4)), {"device": "tpu"}, ValueError, "unknown device"),
        (noise((3, 4)), {"device": "gpu:63"}, RuntimeError, "GPU"),
        (noise((3, 4)), {"threads": 0}, ValueError, "threads"),
        (noise((3, 4)), {"out_nodata": 0}, ValueError, "needs nodata"),
        (noise((3, 4), "f4"), {"nodata": -9999, "dtype": "u8"}, ValueError, "nodata value"),
        (noise((3, 4, 3)), {"format": "rgba"}, ValueError, "4 x uint8"),
        (noise((3, 4, 4)), {"format": "argb", "alpha": "none"}, ValueError, "starts with alpha"),
        (noise((3, 4, 3)), {"format": "rgb"}, ValueError, "unknown memory format"),
        (noise((3, 4, 3)), {"format": "yuv444p"}, ValueError, "give size="),
        (noise((3, 4), "u2"), {"format": "nv12"}, ValueError, "array of uint8"),
        (noise((3, 4)), {"format": "nv12", "size": (4, 4)}, ValueError, "has 24 bytes"),
        (noise((3, 4)), {"format": "nv12", "size": (-4, -2)}, ValueError, "not a possible size"),
        (noise((3, 4)), {"format": "nv12", "dtype": "f4"}, ValueError, "out_format"),
        (noise((3, 4)), {"out": noise((4, 3))}, ValueError, r"shape \(3, 4\), but out has \(4, 3\)"),
        (noise((3, 4)), {"out": noise((3, 4), "f4")}, ValueError, "dtype= converts"),
        (noise((3, 4)), {"out": [noise((3, 4))]}, TypeError, "list"),
        ([noise((3, 4))], {"out": []}, ValueError, "1 arrays, but 0"),
    ],
)
def test_wrong_calls(array, keywords, error, words):
    with pytest.raises(error, match=words):
        photo(array, **keywords)


def test_a_result_too_large_for_memory_is_an_error():
    with pytest.raises(MemoryError):
        pw.resize(2**24, 2**24, "nearest")(noise((1, 1)))


def test_other_threads_run_during_a_call():
    pixels, out = np.ones((1500, 1500), "u1"), np.zeros((1500, 1500), "u1")
    call = threading.Thread(target=lambda: pw.median(15)(pixels, out=out, threads=1, device="cpu"))
    call.start()
    seen_half_done = False
    while call.is_alive():
        seen_half_done |= bool(out[0, 0] and not out[-1, -1])
    assert seen_half_done


def test_python_may_exit_while_a_daemon_thread_is_in_a_call():
    script = """
import threading, time, numpy, pixweld
def loop(pipeline=pixweld.median(3)):
    while True: pipeline(numpy.zeros((300, 300), "u1"))
for _ in range(3): threading.Thread(target=loop, daemon=True).start()
time.sleep(0.1)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


def test_threads_share_a_pipeline():
    images = [noise((20 + n, 30, 2 + n % 4), seed=n) for n in range(8)]
    expected = [by_command(PHOTO, image) for image in images]
    with ThreadPoolExecutor(4) as pool:
        for n, result in enumerate(pool.map(pw.Pipeline(PHOTO), images * 20)):
            assert_same(result, expected[n % 8])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers():
    pixels = noise((600, 800, 3))
    assert_same(photo(pixels, threads=4), expected := by_command(PHOTO, pixels))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for result in pool.map_async(photo, [pixels] * 6).get(120):
            assert_same(result, expected)


def test_a_fork_among_busy_threads_never_hangs():
    script = """
import os, signal, threading, numpy, pixweld
pipeline = pixweld.Pipeline("resize(scale=0.6) | box(3)")
def call(n):
    pixels = numpy.full((3 + n % 61, 3 + n % 997, 1 + n % 5), 9, "u1")
    return pipeline(pixels, nodata=10 + n % 200, device="cpu")
def keep_busy(start):
    for n in range(start, 10**9, 3): call(n)
for start in range(3): threading.Thread(target=keep_busy, args=[start], daemon=True).start()
for n in range(25):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        os._exit(int((call(n) != 9).any()))
    assert os.waitpid(child, 0)[1] == 0
"""
    assert subprocess.run([sys.executable, "-W", "ignore", "-c", script], timeout=120).returncode == 0
