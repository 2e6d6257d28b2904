"""Geometry against Pillow, in its mode F, which keeps the precision of float32."""

import numpy as np
import pytest
from PIL import Image
from support import assert_same, load, noise, pixweld, save

FILTERS = {
    "lanczos": Image.Resampling.LANCZOS,
    "cubic": Image.Resampling.BICUBIC,
    "linear": Image.Resampling.BILINEAR,
    "area": Image.Resampling.BOX,
    "nearest": Image.Resampling.NEAREST,
}


def resized(band, size, name):
    return np.asarray(Image.fromarray(band.astype("f4")).resize(size, FILTERS[name]), "f8")


def run_on_all(pipeline, images, **options):
    for n, image in enumerate(images):
        save(f"in/{n}.tif", image, **options)
    pixweld("run", pipeline, "in", "-o", "out")
    return [load(f"out/{n}.tif") for n in range(len(images))]


@pytest.mark.parametrize("name", FILTERS)
def test_resize_of_floats(name):
    # With odd sides, no centre lies on the edge of a pixel, where Pillow's nearest depends on rounding.
    width, height = 37, 23
    sizes = [(1, 1), (3, 5), (37, 23), (39, 21), (37, 511), (111, 69), (1081, 7), (101, 77)]
    images = [noise(size[::-1], "f4") for size in sizes]
    for image, result in zip(images, run_on_all(f"resize({width}, {height}, {name})", images), strict=True):
        source = image
        if name == "area":
            # Pillow's box filter takes a pixel whole or not at all, so it equals `area` only at whole ratios.
            source = image.repeat(height, 0).repeat(width, 1)
        expected = resized(source, (width, height), name)
        tolerance = 0 if name == "nearest" else 1e-5 * abs(expected).max()
        np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance, err_msg=f"from {image.shape}")


def test_resize_of_integers_rounds_once():
    images = [noise((96, 128, 3), "u1"), noise((9, 12, 3), "u2")]
    for image, result in zip(images, run_on_all("resize(width=44)", images), strict=True):
        expected = np.dstack([resized(image[..., n], (44, 33), "lanczos") for n in range(3)])
        assert result.dtype == image.dtype
        tolerance = 0.51 if image.dtype == "u1" else 1
        np.testing.assert_allclose(
            result, expected.clip(0, np.iinfo(image.dtype).max), rtol=0, atol=tolerance
        )


def test_resize_weighs_colour_by_alpha():
    image = noise((40, 50, 4))
    image[::2, :, 3] = 0
    (result,) = run_on_all("resize(17, 13, linear)", [image], photometric="rgb", extrasamples=(2,))
    alpha = resized(image[..., 3], (17, 13), "linear")
    colours = [
        resized(image[..., n] * image[..., 3].astype(int), (17, 13), "linear") / alpha for n in range(3)
    ]
    np.testing.assert_allclose(result, np.dstack([*colours, alpha]), rtol=0, atol=0.51)


@pytest.mark.parametrize(
    ("step", "method"),
    [
        ("flip(horizontal)", Image.Transpose.FLIP_LEFT_RIGHT),
        ("flip(vertical)", Image.Transpose.FLIP_TOP_BOTTOM),
        # Pillow rotates anticlockwise.
        ("rotate(90)", Image.Transpose.ROTATE_270),
        ("rotate(180)", Image.Transpose.ROTATE_180),
        ("rotate(270)", Image.Transpose.ROTATE_90),
    ],
)
def test_crop_flip_and_rotate(step, method):
    image = noise((70, 90, 3))
    (result,) = run_on_all(f"crop(3, 5, 81, 60) | {step}", [image])
    assert_same(result, np.asarray(Image.fromarray(image).crop((3, 5, 84, 65)).transpose(method)))
