"""How the options and the output's format change a picture: pages, orientation, bit depths and inks."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from support import assert_pages, assert_same, load, noise, pixweld, report, save, save_pages, tags, y4m

ORIENTATION = 274


def opened(path):
    return np.asarray(Image.open(path))


def error_of(*arguments):
    (file,) = report(*arguments, status=1)["files"]
    assert not Path(file["output"]).exists()
    return file["error"]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_steps_see_the_picture_upright(orientation):
    pixels = save("a.tif", noise((5, 8, 3)), extratags=[(ORIENTATION, "H", 1, orientation, True)])
    image = Image.fromarray(pixels)
    image.getexif()[ORIENTATION] = orientation
    upright = np.asarray(ImageOps.exif_transpose(image))
    pixweld("run", "crop(1, 0, 3, 4)", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), upright[:4, 1:4])
    assert tags("b.tif").get(ORIENTATION, 1) == 1
    pixweld("run", "", "a.tif", "-o", "b.raw", "--raw-out", "rgb24")
    assert Path("b.raw").read_bytes() == upright.tobytes()
    assert f"size:           {upright.shape[1]}x{upright.shape[0]}" in pixweld("info", "a.tif").stdout


def test_one_page():
    pages = save_pages("a.tif", [3, 4, 5], 6, compression="zlib")
    for number, pixels in enumerate(pages):
        result = report("flip(vertical)", "a.tif", "-o", "b.tif", "--page", str(number))
        assert_pages("b.tif", [pixels[::-1]])
        assert result["pixels"] == pixels.size
    pixweld("run", "", "a.tif", "-o", "b.npy", "--page", "1")
    assert_same(np.load("b.npy"), pages[1])
    assert "no page 3: it has 3" in error_of("", "a.tif", "-o", "c.tif", "--page", "3")
    for name in ["c.png", "c.jpg", "c.npy", "c.txt"]:
        assert "--page" in error_of("", "a.tif", "-o", name, "--type", "u8")
    pixweld("run", "", "a.tif", "-o", "c.tif", "--page", "-1", status=2)


def test_one_frame():
    frames = noise((4, 2, 6))
    Path("a.y4m").write_bytes(y4m("W6 H2 F25:1 Cmono", frames))
    pixweld("run", "invert()", "a.y4m", "-o", "b.png", "--page", "2")
    assert_same(opened("b.png"), 255 - frames[2])
    assert "no frame 4: it has 4" in error_of("", "a.y4m", "-o", "c.png", "--page", "4")
    assert "--page" in error_of("", "a.y4m", "-o", "c.png")


@pytest.mark.parametrize(
    ("dtype", "name"), [("u2", "b.jpg"), ("f4", "b.png"), ("i2", "b.png"), ("i2", "b.ppm"), ("f8", "b.pfm")]
)
def test_a_type_that_the_format_cannot_hold_names_the_flag(dtype, name):
    save("a.tif", noise((4, 4, 3), dtype))
    assert "--type" in error_of("", "a.tif", "-o", name)
    pixweld("run", "clamp()", "a.tif", "-o", name, "--type", "f32" if name == "b.pfm" else "u8", "--rescale")


def test_bands_and_alpha_that_the_format_cannot_hold():
    pixels = save("a.tif", noise((4, 4, 4)), photometric="rgb", extrasamples=["unspecified"])
    assert "--alpha straight" in error_of("", "a.tif", "-o", "b.png")
    assert "channels()" in error_of("", "a.tif", "-o", "b.jpg")
    pixweld("run", "", "a.tif", "-o", "b.png", "--alpha", "straight")
    assert_same(opened("b.png"), pixels)
    assert "no transparency" in pixweld("run", "", "b.png", "-o", "c.ppm", "--background", "black").stderr
    np.testing.assert_allclose(opened("c.ppm"), pixels[..., :3] * (pixels[..., 3:] / 255), atol=0.501)

    save("a.tif", np.array([[[10, 20, 51, 51]]], "u1"), photometric="rgb", extrasamples=["assocalpha"])
    pixweld("run", "", "a.tif", "-o", "b.png")
    assert opened("b.png").tolist() == [[[50, 100, 255, 51]]]


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_odd_depths_are_kept_in_tiff_and_scaled_elsewhere(bits):
    white = 2**bits - 1
    pixels = save("a.tif", noise((6, 7), "u2") >> (16 - bits), bitspersample=bits)
    pixweld("run", "invert() | exposure(2)", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), np.minimum(2 * (white - pixels), white))
    assert tags("b.tif")[258] == bits
    assert (
        f"u{bits} samples were rescaled to u16: {white} became 65535"
        in pixweld("run", "", "a.tif", "-o", "b.png").stdout
    )
    np.testing.assert_allclose(opened("b.png"), pixels * (65535 / white), atol=0.51)
    pixweld("run", "", "a.tif", "-o", "b.npy", "--type", "u16", "--keep-values")
    assert_same(np.load("b.npy"), pixels)


def test_cmyk_stays_cmyk_where_it_can():
    inks = save("a.tif", noise((6, 7, 4)), photometric="separated")
    pixweld("run", "flip(vertical)", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), inks[::-1])
    assert tags("b.tif")[262] == tifffile.PHOTOMETRIC.SEPARATED
    assert "RGB, made without a colour profile" in pixweld("run", "", "a.tif", "-o", "b.png").stderr
    light = 255.0 - inks
    np.testing.assert_allclose(opened("b.png"), light[..., :3] * light[..., 3:] / 255, atol=0.51)
    assert "no longer CMYK" in pixweld("run", "channels([3])", "a.tif", "-o", "b.tif").stderr
    assert_same(load("b.tif"), 255 - inks[..., 3])


def test_faint_float_inks_come_through_exactly():
    inks = save("a.tif", noise((3, 4, 4), "f4") * np.float32(1e-9), photometric="separated")
    pixweld("run", "exposure(1) | rotate(180)", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), inks[::-1, ::-1])
