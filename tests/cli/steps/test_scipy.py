"""The filters against scipy.ndimage, in float64."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from support import assert_same, load, noise, pixweld, save, tags

# For each border, its name in SciPy and in numpy.pad.
BORDERS = {
    "replicate": ("nearest", "edge"),
    "reflect": ("reflect", "symmetric"),
    "mirror": ("mirror", "reflect"),
    "wrap": ("wrap", "wrap"),
    "constant": ("constant", "constant"),
}
FILL = 0.25


@dataclass
class Filter:
    name: str
    arguments: list
    reach: int
    function: Callable  # It takes one channel, and SciPy's `mode` and `cval`.

    def text(self, border):
        return f"{self.name}({', '.join(map(str, [*self.arguments, f'border={border}', f'fill={FILL}']))})"

    def apply(self, band, border):
        mode, padding = BORDERS[border]
        if self.reach < min(band.shape):
            return self.function(band, mode=mode, cval=FILL)
        # SciPy's own borders are not reliable once a window reaches across the whole image.
        fill = {"constant_values": FILL} if border == "constant" else {}
        inner = slice(self.reach, -self.reach)
        return self.function(np.pad(band, self.reach, padding, **fill))[inner, inner]


def weighted(name, kernel):
    kernel = np.array(kernel)
    function = getattr(ndimage, name)
    return Filter(
        name, [kernel.tolist()], max(kernel.shape) // 2, lambda x, **edge: function(x, kernel, **edge)
    )


def box(width, height):
    reach = max(width, height) // 2
    return Filter(
        "box", [[width, height]], reach, lambda x, **edge: ndimage.uniform_filter(x, (height, width), **edge)
    )


def gaussian(sigma, radius=None):
    reach = radius or ceil(3 * sigma)
    arguments = [sigma, radius] if radius else [sigma]
    return Filter(
        "gaussian",
        arguments,
        reach,
        lambda x, **edge: ndimage.gaussian_filter(x, sigma, radius=reach, **edge),
    )


def unsharp(sigma, amount):
    blur = gaussian(sigma)
    return Filter(
        "unsharp", [sigma, amount], blur.reach, lambda x, **edge: x + amount * (x - blur.function(x, **edge))
    )


def laplacian():
    return Filter("laplacian", [], 1, ndimage.laplace)


def sharpen(amount):
    return Filter("sharpen", [amount], 1, lambda x, **edge: x - amount * ndimage.laplace(x, **edge))


def sobel():
    def strength(x, mode="constant", cval=0):
        # SciPy's second pass would pad with the fill value, where the fill's derivative is needed.
        if mode == "constant":
            return strength(np.pad(x, 1, constant_values=cval), "nearest")[1:-1, 1:-1]
        return np.hypot(ndimage.sobel(x, 0, mode=mode), ndimage.sobel(x, 1, mode=mode))

    return Filter("sobel", [], 1, strength)


def rank(name, size, shape):
    r = size // 2
    dy, dx = np.mgrid[-r : r + 1, -r : r + 1]
    cells = {"square": np.ones((size, size), bool), "cross": dx * dy == 0, "disk": dx**2 + dy**2 <= r * r + r}
    functions = {
        "median": ndimage.median_filter,
        "erode": ndimage.grey_erosion,
        "dilate": ndimage.grey_dilation,
    }
    return Filter(
        name, [size, shape], r, lambda x, **edge: functions[name](x, footprint=cells[shape], **edge)
    )


def white(pixels):
    return 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max


def expected(pixels, chain):
    """Returns SciPy's result of the steps, unclipped and with white at 1."""
    bands = list(np.moveaxis(np.atleast_3d(pixels).astype("f8") / white(pixels), 2, 0))
    for step, border in chain:
        bands = [step.apply(band, border) for band in bands]
    return np.dstack(bands).reshape(pixels.shape)


def check(chain, images):
    for n, pixels in enumerate(images):
        save(f"in/{n}.tif", pixels)
    pipeline = " | ".join(step.text(border) for step, border in chain)
    pixweld("run", pipeline, *[f"in/{n}.tif" for n in range(len(images))], "-o", "out")
    for n, pixels in enumerate(images):
        actual, wanted = load(f"out/{n}.tif"), expected(pixels, chain)
        assert actual.dtype == pixels.dtype
        if pixels.dtype.kind == "f":
            # If all terms cancel, as in a one-pixel image, the tolerance is relative to the input.
            allowed = 1e-5 * (
                abs(wanted).max() if wanted.size > 6 else max(abs(wanted).max(), abs(pixels).max())
            )
        else:
            wanted = np.clip(wanted * white(pixels), np.iinfo(pixels.dtype).min, white(pixels))
            allowed = 0.51 if pixels.itemsize == 1 else 1
        message = f"{pipeline[:400]} on {pixels.dtype} {pixels.shape}"
        np.testing.assert_allclose(actual, wanted, rtol=0, atol=allowed, err_msg=message)


def assorted_images(seed=0):
    kinds = [
        ((23, 37, 3), "u1"),
        ((19, 70), "u2"),
        ((17, 16), "i2"),
        ((20, 21, 2), "f4"),
        ((3, 2), "f4"),
        ((1, 6), "u2"),
        ((1, 1), "u1"),
    ]
    return [noise(shape, dtype, seed) for shape, dtype in kinds]


def random_kernel(random):
    kernel = random.uniform(-0.5, 1, random.integers(1, 9, 2))
    return np.round(kernel / abs(kernel).sum(), 4)


EVEN = [[0.3, -0.1, 0, 0.2], [0.1, 0.4, 0.25, -0.15]]
FILTERS = [
    weighted("convolve", EVEN),
    weighted("correlate", EVEN),
    box(7, 3),
    gaussian(1.7),
    laplacian(),
    sobel(),
    sharpen(0.6),
    unsharp(1.2, 1.5),
    rank("median", 5, "square"),
    rank("erode", 7, "disk"),
    rank("dilate", 5, "cross"),
]


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("step", FILTERS, ids=lambda step: step.name)
def test_each_filter_at_each_border(step, border):
    check([(step, border)], assorted_images())


def random_filter(random):
    size, other = (int(side) for side in random.choice([3, 3, 5, 5, 7, 11], 2))
    sigma, amount = round(random.uniform(0.4, 3), 2), round(random.uniform(0.1, 0.6), 2)
    shape = random.choice(["square", "cross", "disk"])
    choices = [
        *(weighted(name, random_kernel(random)) for name in ["convolve", "correlate"]),
        *(rank(name, size, shape) for name in ["median", "erode", "dilate"]),
        box(size, other),
        gaussian(sigma),
        gaussian(sigma, size // 2),
        laplacian(),
        sobel(),
        sharpen(amount),
        unsharp(sigma, amount),
    ]
    return choices[random.integers(len(choices))]


@pytest.mark.parametrize("seed", range(20))
def test_random_chains(seed):
    random = np.random.default_rng(seed)
    count = random.integers(2, 5)
    borders = random.choice(list(BORDERS), count if seed % 2 else 1)
    check([(random_filter(random), borders[n % len(borders)]) for n in range(count)], assorted_images(seed))


@pytest.mark.parametrize(
    ("step", "border", "shape"),
    [
        (box(255, 255), "mirror", (130, 140)),
        (gaussian(60), "reflect", (8, 400)),
        (gaussian(60), "constant", (400, 8)),
        (rank("median", 31, "disk"), "wrap", (33, 40)),
    ],
)
def test_wide_windows(step, border, shape):
    ramp = np.linspace(0, 32767, shape[0] * shape[1]).reshape(shape).astype("u2")
    check([(step, border)], [ramp + noise(shape, "u2") // 2])


def test_every_band_is_filtered():
    check(
        [(gaussian(1), "replicate"), (rank("median", 3, "square"), "replicate")], [noise((9, 14, 17), "f4")]
    )


def test_an_unspecified_band_is_not_taken_for_alpha():
    pixels = noise((9, 14, 4))
    pixels[2:7, 3:9, 3] = 0
    save("a.tif", pixels, photometric="rgb", extrasamples=["unspecified"])
    pixweld("run", "box(3)", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), np.rint(255 * expected(pixels, [(box(3, 3), "replicate")])).astype("u1"))
    assert tags("b.tif")[338] == (tifffile.EXTRASAMPLE.UNSPECIFIED,)
