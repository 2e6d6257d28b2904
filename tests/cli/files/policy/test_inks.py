"""CMYK: tone steps work on RGB. Little CMS, through Pillow, is the reference for ICC profiles."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms
from support import assert_same, exposed, load, noise, pixweld, report, save, tags

SRGB = ImageCms.createProfile("sRGB")
INKS = noise((20, 30, 4))


def lookup_tag(table):
    """Packs an ICC lut8Type tag. `table` has an axis for each input, and a last one for the outputs."""
    inputs, outputs = table.ndim - 1, table.shape[-1]
    identity = struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).flat)
    head = b"mft1" + bytes(4) + bytes([inputs, outputs, len(table), 0]) + identity
    return (
        head
        + bytes(range(256)) * inputs
        + np.rint(table).astype("u1").tobytes()
        + bytes(range(256)) * outputs
    )


def press_profile(separates=True):
    """Returns the ICC profile of an invented press, whose black is not black and whose inks are dull."""
    cyan, magenta, yellow, black = np.mgrid[:2, :2, :2, :2]
    light = (1 - 0.3 * cyan) * (1 - 0.4 * magenta) * (1 - 0.1 * yellow) * (1 - 0.8 * black)
    to_lab = np.stack(
        [255 * light, 128 + light * (60 * magenta - 40 * cyan), 128 + light * (70 * yellow - 40 * cyan)], -1
    )
    light, a, b = np.mgrid[:2, :2, :2]
    to_inks = np.stack([(1 - a) * (1 - light), a * (1 - light), b * (1 - light), 1 - light], -1) * 255
    entries = {b"wtpt": b"XYZ " + struct.pack(">4i", 0, 63190, 65536, 54061), b"A2B0": lookup_tag(to_lab)}
    if separates:
        entries[b"B2A0"] = lookup_tag(to_inks)
    index, body = struct.pack(">I", len(entries)), b""
    for name, data in entries.items():
        index += name + struct.pack(">II", 132 + 12 * len(entries) + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    header = struct.pack(">I4xI", 128 + len(index + body), 0x02100000) + b"prtrCMYKLab " + bytes(12) + b"acsp"
    return (header.ljust(68, b"\0") + entries[b"wtpt"][8:]).ljust(128, b"\0") + index + body


def through(pixels, source, target):
    modes = ["RGB" if profile is SRGB else "CMYK" for profile in (source, target)]
    source, target = (each if each is SRGB else io.BytesIO(each) for each in (source, target))
    image = Image.frombytes(modes[0], pixels.shape[1::-1], pixels.tobytes())
    intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
    return np.asarray(ImageCms.profileToProfile(image, source, target, intent, modes[1], flags=flags))


def save_inks(pixels=INKS, **options):
    return save("in.tif", pixels, photometric="separated", **options)


@pytest.mark.parametrize(
    ("inks", "pipeline", "expected"),
    [
        ((0, 255, 255, 0), "exposure(0.5)", (128, 0, 0)),
        ((0, 255, 255, 0), "invert()", (0, 255, 255)),
        ((0, 255, 255, 0), "linear([0.2, 1, 1])", (51, 0, 0)),
        ((0, 0, 0, 255), "gray()", 0),
        ((0, 0, 0, 255), "invert()", (255, 255, 255)),
    ],
)
@pytest.mark.parametrize("output", ["out.png", "out.tif"])
def test_tone_steps_see_rgb(inks, pipeline, expected, output):
    save_inks(np.full((4, 4, 4), inks, "u1"))
    pixweld("run", pipeline, "in.tif", "-o", output)
    result = Image.open(output)
    assert result.mode == ("L" if expected == 0 else "CMYK" if output == "out.tif" else "RGB")
    np.testing.assert_allclose(result.convert("RGB").getpixel((0, 0)), expected, atol=0)


@pytest.mark.parametrize("depth", ["u1", "u2"])
def test_rgb_output_goes_through_the_profile(depth):
    scale = np.iinfo(depth).max // 255
    save_inks(INKS.astype(depth) * scale, iccprofile=press_profile())
    pixweld("run", "", "in.tif", "-o", "out.png", "--type", "u8")
    result = Image.open("out.png")
    assert "icc_profile" not in result.info
    np.testing.assert_allclose(np.asarray(result), through(INKS, press_profile(), SRGB), atol=1)


def test_the_result_is_separated_anew_with_a_warning_and_not_in_place():
    profile = press_profile()
    save_inks(iccprofile=profile)
    assert "recomputed" in pixweld("run", "exposure(1.5)", "in.tif", "-o", "out.tif").stderr
    expected = through(exposed(through(INKS, profile, SRGB)), SRGB, profile)
    np.testing.assert_allclose(load("out.tif"), expected, atol=2)
    assert tags("out.tif")[34675] == profile

    before = Path("in.tif").read_bytes()
    assert "--allow-loss" in pixweld("run", "exposure(1.5)", "in.tif", "--in-place", status=1).stderr
    assert Path("in.tif").read_bytes() == before
    pixweld("run", "exposure(1.5)", "in.tif", "--in-place", "--allow-loss")
    assert_same(load("in.tif"), load("out.tif"))


def test_copies_and_filters_keep_the_inks():
    save_inks(iccprofile=press_profile())
    assert report("rotate(180) | linear([1, 1, 1])", "in.tif", "--in-place")["files"][0]["warnings"] == []
    assert_same(load("in.tif"), INKS[::-1, ::-1])
    save_inks(np.full((8, 8, 4), (0, 0, 0, 255), "u1"))
    pixweld("run", "resize(4, 4)", "in.tif", "--in-place")
    assert (load("in.tif") == (0, 0, 0, 255)).all()


def test_a_background_goes_through_the_profile():
    save_inks(np.zeros((8, 8, 5), "u1"), iccprofile=press_profile(), extrasamples=["unassalpha"])
    pixweld("run", "", "in.tif", "-o", "out.jpg", "--background", "black")
    np.testing.assert_allclose(
        Image.open("out.jpg"), through(np.zeros((8, 8, 3), "u1"), SRGB, press_profile()), atol=2
    )


def test_a_profile_for_another_colour_model_is_ignored():
    save_inks(iccprofile=ImageCms.ImageCmsProfile(SRGB).tobytes())
    pixweld("run", "", "in.tif", "-o", "out.png")
    expected = (255 - INKS[..., :3].astype(float)) * (255 - INKS[..., 3:]) / 255
    np.testing.assert_allclose(np.asarray(Image.open("out.png")), expected, atol=0.5)


def test_a_profile_that_cannot_make_inks_leaves_rgb():
    save_inks(iccprofile=press_profile(separates=False))
    assert "is sRGB" in pixweld("run", "invert()", "in.tif", "-o", "out.tif").stderr
    np.testing.assert_allclose(load("out.tif"), 255 - through(INKS, press_profile(False), SRGB), atol=1)


def test_a_damaged_profile_is_named():
    save_inks(iccprofile=press_profile()[:200])
    assert "profile is damaged" in pixweld("run", "", "in.tif", "-o", "out.png").stderr
