"""Rank filters on the types that float32 cannot hold, against SciPy."""

import numpy as np
import pytest
from scipy import ndimage
from support import assert_same, load, pixweld, save


def crowded(dtype, shape=(19, 70, 2)):
    """Returns samples that float32 cannot distinguish, and samples at the type's limits."""
    random = np.random.default_rng(0)
    if dtype == "f8":
        pixels = 1 + random.random(shape) * 1e-12
        pixels[::5, ::7] = random.choice([-1e300, 1e300, 1e-300, -np.inf], pixels[::5, ::7].shape)
        return pixels
    limits = np.iinfo(dtype)
    return (random.choice([limits.min, 2**24, limits.max - 9], shape) + random.integers(0, 10, shape)).astype(
        dtype
    )


def run(pipeline, pixels):
    save("a.tif", pixels)
    assert pixweld("run", pipeline, "a.tif", "-o", "b.tif").stderr == ""
    return load("b.tif")


@pytest.mark.parametrize("dtype", ["u4", "i4", "f8"])
def test_each_rank_picks_a_stored_sample(dtype):
    pixels = crowded(dtype)
    for step, reference in [
        ("median", ndimage.median_filter),
        ("erode", ndimage.minimum_filter),
        ("dilate", ndimage.maximum_filter),
    ]:
        for size in [3, 5, 11]:
            expected = reference(pixels, (size, size, 1), mode="mirror")
            assert_same(run(f"{step}({size}, border=mirror)", pixels), expected)


@pytest.mark.parametrize("dtype", ["i4", "f8"])
def test_copies_between_ranks_keep_them_exact(dtype):
    pixels = crowded(dtype)
    middle = np.rot90(ndimage.median_filter(pixels[1:, 2:, 1], 3, mode="nearest"), -1)
    result = run(
        "crop(2, 1, 68, 18) | channels([1]) | median(3) | exposure(1) | rotate(90) | dilate(3)", pixels
    )
    assert_same(result, ndimage.maximum_filter(middle, 3, mode="nearest"))


def test_a_fill_is_exact_and_a_nan_spreads():
    assert run("erode(3, border=constant, fill=0.1)", np.ones((1, 2))).tolist() == [[0.1, 0.1]]
    pixels = np.array([[np.nan, 1, 2, 3]])
    for step, rest in [("erode", [1, 2]), ("median", [2, 3]), ("dilate", [3, 3])]:
        assert_same(run(f"{step}(3)", pixels), np.array([[np.nan, np.nan, *rest]]))
