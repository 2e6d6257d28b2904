# Written by docs/generator/steps.py from the schemas in src/steps. Change those, and run it again.
"""A function for each step, which gives a pipeline of that step alone."""

from os import PathLike
from typing import Literal

from numpy.typing import ArrayLike

from ._pipeline import Pipeline, step

__all__ = [
    "abs",
    "bilateral",
    "box",
    "channels",
    "clamp",
    "color_matrix",
    "convolve",
    "correlate",
    "crop",
    "dilate",
    "erode",
    "exposure",
    "flip",
    "gamma",
    "gaussian",
    "gray",
    "invert",
    "laplacian",
    "linear",
    "median",
    "normalize",
    "resize",
    "rotate",
    "sharpen",
    "sobel",
    "threshold",
    "to_rgb",
    "to_yuv",
    "transfer",
    "unsharp",
]


def abs() -> Pipeline:
    """The absolute value."""
    return step("abs")


def bilateral(
    radius: float,
    sigma_space: float,
    sigma_color: float,
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """Smooths and keeps edges: a mean whose weights fall with distance and with the Euclidean difference
    in colour, each as a Gaussian.

    radius: a number that is whole and from 0 to 127; the radius of the square window
    sigma_space: a number above 0; the standard deviation of distance, in pixels
    sigma_color: a number above 0; the standard deviation of colour, as a level
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step(
        "bilateral",
        radius=radius,
        sigma_space=sigma_space,
        sigma_color=sigma_color,
        border=border,
        fill=fill,
        units=units,
    )


def box(
    size: int | tuple[int, int] | list[int],
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """The mean of a window. Alpha is filtered too, and colour is weighted by alpha.

    size: a number that is odd and from 1 to 255, or a list of two: width and height; the side of the
        window, in pixels
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("box", size=size, border=border, fill=fill, units=units)


def channels(order: ArrayLike) -> Pipeline:
    """Picks, repeats and reorders channels, alpha included, and copies their samples exactly.

    order: a list of numbers counting channels from 0; the source of each channel of the result
    """
    return step("channels", order=order)


def clamp(
    low: float = 0,
    high: float | None = None,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """Clips to a range. NaN stays NaN.

    low: a number, inf or -inf; the lowest level kept
    high: a number, inf or -inf; the highest level kept; white if left out, in any units
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("clamp", low=low, high=high, units=units)


def color_matrix(
    matrix: ArrayLike,
    offset: ArrayLike = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """Mixes the colour channels: each row of the matrix makes one channel of the result.

    matrix: a list of equally long lists of numbers; a column for each colour channel of the input
    offset: a number, or a list with one for each colour channel; the level added to the result, where a
        list has one for each row
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("color_matrix", matrix=matrix, offset=offset, units=units)


def convolve(
    kernel: ArrayLike | PathLike[str],
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """Convolves as scipy.ndimage does, even sizes too: a single dot becomes the kernel. The kernel is not
    normalised.

    kernel: a list of equally long lists of numbers, or the name of a text file, up to 255x255; the
        weights, row by row from the top
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("convolve", kernel=kernel, border=border, fill=fill, units=units)


def correlate(
    kernel: ArrayLike | PathLike[str],
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """Correlates as scipy.ndimage does: convolve, with the kernel rotated by 180 degrees.

    kernel: a list of equally long lists of numbers, or the name of a text file, up to 255x255; the
        weights, row by row from the top
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("correlate", kernel=kernel, border=border, fill=fill, units=units)


def crop(x: float, y: float, width: float, height: float) -> Pipeline:
    """Keeps a rectangle, which must lie within the image.

    x: a number that is whole and from 0 to 2147483647; the first column, counted from 0
    y: a number that is whole and from 0 to 2147483647; the first row, counted from 0
    width: a number that is whole and from 1 to 2147483647; in pixels
    height: a number that is whole and from 1 to 2147483647; in pixels
    """
    return step("crop", x=x, y=y, width=width, height=height)


def dilate(
    size: float,
    shape: Literal["square", "cross", "disk"] = "square",
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """The highest sample of a window, in every channel, alpha too. A NaN in the window gives NaN.

    size: a number that is odd and from 1 to 31; the side of the window, in pixels
    shape: one of square, cross, disk; a disk of radius r has the cells with dx^2 + dy^2 <= r^2 + r
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("dilate", size=size, shape=shape, border=border, fill=fill, units=units)


def erode(
    size: float,
    shape: Literal["square", "cross", "disk"] = "square",
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """The lowest sample of a window, in every channel, alpha too. A NaN in the window gives NaN.

    size: a number that is odd and from 1 to 31; the side of the window, in pixels
    shape: one of square, cross, disk; a disk of radius r has the cells with dx^2 + dy^2 <= r^2 + r
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("erode", size=size, shape=shape, border=border, fill=fill, units=units)


def exposure(gain: float) -> Pipeline:
    """Brightens or darkens: x * gain.

    gain: a number; the factor; 2 is one stop brighter
    """
    return step("exposure", gain=gain)


def flip(direction: Literal["horizontal", "vertical"]) -> Pipeline:
    """Mirrors the image.

    direction: one of horizontal, vertical; horizontal swaps left and right
    """
    return step("flip", direction=direction)


def gamma(g: float) -> Pipeline:
    """Raises to the power 1/g. For negative values, the curve is mirrored.

    g: a number above 0; the gamma; above 1 lifts the shadows
    """
    return step("gamma", g=g)


def gaussian(
    sigma: float,
    radius: float | Literal["auto"] = "auto",
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """A Gaussian blur, sampled and normalised. Alpha is filtered too, and colour is weighted by alpha.

    sigma: a number above 0 and up to 200; the standard deviation, in pixels
    radius: a number that is whole and from 0 to 1000, or auto; the radius at which the weights end; auto
        is ceil(3 sigma)
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("gaussian", sigma=sigma, radius=radius, border=border, fill=fill, units=units)


def gray(weights: Literal["bt601", "bt709", "mean"] = "bt601") -> Pipeline:
    """Replaces the first three channels by their weighted sum and keeps the rest. Grey input passes
    through.

    weights: one of bt601, bt709, mean; bt601 is 0.299 R + 0.587 G + 0.114 B
    """
    return step("gray", weights=weights)


def invert() -> Pipeline:
    """The negative: 1 - x."""
    return step("invert")


def laplacian(
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """The kernel [[0, 1, 0], [1, -4, 1], [0, 1, 0]]. The result is signed, so an unsigned output keeps its
    positive half.

    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("laplacian", border=border, fill=fill, units=units)


def linear(
    scale: ArrayLike,
    offset: ArrayLike = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """Multiplies and adds: x * scale + offset.

    scale: a number, or a list with one for each colour channel; the factor
    offset: a number, or a list with one for each colour channel; the level added
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("linear", scale=scale, offset=offset, units=units)


def median(
    size: float,
    shape: Literal["square", "cross", "disk"] = "square",
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """The median of a window, in every channel, alpha too. A NaN in the window gives NaN.

    size: a number that is odd and from 1 to 31; the side of the window, in pixels
    shape: one of square, cross, disk; a disk of radius r has the cells with dx^2 + dy^2 <= r^2 + r
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("median", size=size, shape=shape, border=border, fill=fill, units=units)


def normalize(
    mean: ArrayLike,
    std: ArrayLike,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """Computes (x - mean) / std, as a model expects its input. The result is f32, unless a type is named
    or the output holds only integers.

    mean: a number, or a list with one for each colour channel; the level that becomes 0
    std: a number other than 0, or a list with one for each colour channel; the difference of levels that
        becomes 1
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("normalize", mean=mean, std=std, units=units)


def resize(
    width: float | Literal["auto"] = "auto",
    height: float | Literal["auto"] = "auto",
    filter: Literal["lanczos", "cubic", "linear", "area", "nearest"] = "lanczos",
    scale: float | Literal["auto"] = "auto",
) -> Pipeline:
    """Changes the size, at any ratio on each axis. The filter widens when it reduces, so nothing aliases.
    Alpha is filtered too, and colour is weighted by alpha.

    width: a number that is whole and from 1 to 2147483647, or auto; in pixels; auto keeps the aspect ratio
    height: a number that is whole and from 1 to 2147483647, or auto; in pixels; auto keeps the aspect
        ratio
    filter: one of lanczos, cubic, linear, area, nearest; cubic is Catmull-Rom, area the exact coverage,
        and nearest copies samples
    scale: a number above 0, or auto; the factor for both sides, in place of a size
    """
    return step("resize", width=width, height=height, filter=filter, scale=scale)


def rotate(degrees: float) -> Pipeline:
    """Rotates the image clockwise.

    degrees: a number that is 90, 180 or 270; the angle, clockwise
    """
    return step("rotate", degrees=degrees)


def sharpen(
    amount: float = 1,
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """Sharpens by subtracting the Laplacian: x - amount * laplacian.

    amount: a number; the strength; 0 changes nothing
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("sharpen", amount=amount, border=border, fill=fill, units=units)


def sobel(
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """The strength of edges: sqrt(gx^2 + gy^2) of the 3x3 Sobel pair, not normalised.

    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("sobel", border=border, fill=fill, units=units)


def threshold(t: float, units: Literal["auto", "fraction", "stored"] = "auto") -> Pipeline:
    """Gives white where x > t, and 0 elsewhere. NaN stays NaN.

    t: a number; the highest level that gives 0
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("threshold", t=t, units=units)


def to_rgb(matrix: float = 709, range: Literal["limited", "full"] = "limited") -> Pipeline:
    """The inverse of to_yuv.

    matrix: a number that is 601, 709 or 2020; the ITU-R recommendation
    range: one of limited, full; limited has Y from 16/255 to 235/255
    """
    return step("to_rgb", matrix=matrix, range=range)


def to_yuv(matrix: float = 709, range: Literal["limited", "full"] = "limited") -> Pipeline:
    """Turns the first three channels into Y, U and V, with U and V centred on 128/255. YUV memory formats
    need no such step: steps see them as RGB.

    matrix: a number that is 601, 709 or 2020; the ITU-R recommendation
    range: one of limited, full; limited has Y from 16/255 to 235/255
    """
    return step("to_yuv", matrix=matrix, range=range)


def transfer(
    source: Literal["linear", "srgb", "bt709", "pq", "hlg"],
    target: Literal["linear", "srgb", "bt709", "pq", "hlg"],
) -> Pipeline:
    """Converts between transfer curves. bt709 is the camera curve, linear 1 is 10,000 cd/m2 for pq, and
    hlg has no OOTF. For negative values, the curve is mirrored.

    source: one of linear, srgb, bt709, pq, hlg; the input's curve
    target: one of linear, srgb, bt709, pq, hlg; the result's curve
    """
    return step("transfer", source=source, target=target)


def unsharp(
    sigma: float,
    amount: float = 1,
    border: Literal["replicate", "reflect", "mirror", "wrap", "constant"] = "replicate",
    fill: float = 0,
    units: Literal["auto", "fraction", "stored"] = "auto",
) -> Pipeline:
    """Sharpens by x + amount * (x - gaussian), on each colour channel alone.

    sigma: a number above 0 and up to 200; the standard deviation, in pixels
    amount: a number; the strength; 0 changes nothing
    border: one of replicate, reflect, mirror, wrap, constant; what lies beyond the image
    fill: a number; the level of a constant border
    units: one of auto, fraction, stored; the units of the levels: in a fraction white is 1, and stored
        means the input's stored values; auto is fraction, but refuses a level far beyond the range of an
        integer image
    """
    return step("unsharp", sigma=sigma, amount=amount, border=border, fill=fill, units=units)
