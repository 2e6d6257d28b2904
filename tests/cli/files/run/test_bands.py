"""Filters on files, which are processed in bands, against SciPy on whole images.

The filters here are exact on integers, so a single wrong row of a halo shows.
"""

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from support import (
    SANITIZED,
    assert_pages,
    assert_same,
    limit_data,
    load,
    noise,
    pixweld,
    save,
    save_pages,
    whole_numbers,
)

MODES = {
    "replicate": "nearest",
    "reflect": "reflect",
    "mirror": "mirror",
    "wrap": "wrap",
    "constant": "constant",
}


def chain(*stages):
    """Returns a pipeline and its SciPy reference, with a step for each pair of a halo and a border.

    Each step is a weighted sum of the first, the middle and the last row of its window.
    """
    kernels = [np.r_[1, [0] * (halo - 1), 2, [0] * (halo - 1), -3].astype(int)[:, None] for halo, _ in stages]
    steps = [f"correlate({k.tolist()}, {border})" for k, (_, border) in zip(kernels, stages, strict=True)]

    def reference(pixels):
        for kernel, (_, border) in zip(kernels, stages, strict=True):
            pixels = ndimage.correlate1d(pixels, kernel[:, 0], axis=0, mode=MODES[border])
        return pixels

    return " | ".join(steps), reference


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize(
    "stages",
    [[(3, border)] for border in MODES]
    + [[(2, "wrap"), (1, "mirror")], [(1, "constant"), (1, "wrap"), (1, "reflect")]],
    ids=str,
)
def test_every_border_on_pages_that_end_all_around_a_band(stages, threads):
    # A band of this width has 32 or 64 rows.
    pages = save_pages("a.tif", [1, 2, 64, 65, 67, 68, 70, 71, 130, 200], 1024)
    pipeline, reference = chain(*stages)
    pixweld("run", pipeline, "a.tif", "-o", "b.tif", "--threads", threads)
    assert_pages("b.tif", map(reference, pages))


@pytest.mark.parametrize("border", ["wrap", "reflect"])
def test_a_halo_taller_than_the_usual_band_or_the_page(border):
    # Without a halo, a band of this width has 16 rows.
    pages = save_pages("a.tif", [7, 345, 400], 4096)
    pipeline, reference = chain((20, border))
    pixweld("run", pipeline, "a.tif", "-o", "b.tif", "--threads", "4")
    assert_pages("b.tif", map(reference, pages))


@pytest.mark.parametrize(
    "layout",
    [
        {"tile": (48, 64)},
        {"tile": (160, 16), "compression": "zlib"},
        {"rowsperstrip": 37, "compression": "lzw"},
    ],
    ids=str,
)
def test_tiles_and_compressed_strips_in_place(layout):
    pages = save_pages("a.tif", [200, 170], 1000, **layout)
    pipeline, reference = chain((2, "wrap"), (1, "replicate"))
    pixweld("run", pipeline, "a.tif", "-o", "a.tif", "--in-place", "--threads", "2")
    assert_pages("a.tif", map(reference, pages))


def test_text_that_wraps_around():
    pixels = whole_numbers((300, 500))
    np.savetxt("a.txt", pixels, "%d")
    pipeline, reference = chain((4, "wrap"))
    pixweld("run", pipeline, "a.txt", "-o", "b.txt")
    assert_same(np.loadtxt("b.txt", "f4"), reference(pixels))


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_a_batch_of_colour_images(device, request):
    if device == "gpu":
        request.getfixturevalue("emulator")
    # The first image has two bands even on a GPU, whose bands are larger.
    images = {"a.tif": noise((1030, 700, 3)), "b.tif": noise((20, 30, 3))}
    for name, pixels in images.items():
        save(f"in/{name}", pixels)
    pixweld("run", "erode(3, border=wrap)", "in", "-o", "out", "--device", device, "--threads", "4")
    for name, pixels in images.items():
        assert_same(load(f"out/{name}"), ndimage.minimum_filter(pixels, (3, 3, 1), mode="wrap"))


def test_a_filter_of_one_row_does_not_run_in_place():
    pixels = save("a.tif", whole_numbers((100, 2000)))
    pixweld("run", "correlate([[1, 0, 0, 0, 2]])", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), ndimage.correlate(pixels, [[1, 0, 0, 0, 2]], mode="nearest"))


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
def test_memory_does_not_grow_with_the_height():
    # A sparse file of 120 MB.
    tifffile.imwrite("a.tif", shape=(20_000, 2000, 3), dtype="u1", photometric="rgb")
    pixweld(
        *["run", "invert() | gaussian(2, border=wrap)", "a.tif", "-o", "b.tif"],
        *["--threads", "2", "--compress", "zstd", "--device", "cpu"],
        preexec_fn=limit_data(80),
    )
    assert load("b.tif").min() == 255
