"""Metadata tied to the values or the positions of pixels: levels, colour, paths, layers and planes."""

import io
import json
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from photos import exiftool, jpeg, png, refusal, replace, segment
from PIL import Image, ImageCms
from support import noise, pixweld, save, tags
from tiffs import build


def resource(number, data, name=b""):
    head = b"8BIM" + struct.pack(">HB", number, len(name)) + name + bytes(1 - len(name) % 2)
    return head + struct.pack(">I", len(data)) + data + bytes(len(data) % 2)


def path_through(x, y):
    knot = struct.pack(">H6i", 2, *[round(y * 2**24), round(x * 2**24)] * 3)
    return struct.pack(">H24x", 6) + struct.pack(">HH22x", 0, 1) + knot


def test_levels_stay_while_values_keep_their_meaning():
    save("a.tif", noise((8, 8, 3), "u2"), extratags=[(50714, "H", 3, (64, 65, 66)), (50717, "I", 1, 100)])
    replace("median(3) | resize(scale=2) | channels([2, 1, 0])", "a.tif")
    assert (tags("a.tif")[50714], tags("a.tif")[50717]) == ((66, 65, 64), 100)
    assert "no black level, no white level" in pixweld("run", "exposure(2)", "a.tif", "--in-place").stderr
    assert not {50714, 50717} & tags("a.tif").keys()


def test_colour_metadata_ends_with_a_new_transfer_curve():
    chunks = {b"gAMA": struct.pack(">I", 45455), b"cICP": bytes([1, 13, 0, 1])}
    Path("a.png").write_bytes(png(chunks))
    output = replace("exposure(1.2) | gamma(2)", "a.png")
    assert all(kind + data in output for kind, data in chunks.items())
    exif = Image.Exif()
    exif[34665] = {40961: 1, 34855: 200}
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Path("a.jpg").write_bytes(jpeg(exif=exif, icc_profile=profile))
    pixweld("run", "transfer(srgb, linear)", "a.png", "a.jpg", "--in-place")
    assert not any(kind in Path("a.png").read_bytes() for kind in chunks)
    assert "icc_profile" not in Image.open("a.jpg").info
    assert Image.open("a.jpg").getexif().get_ifd(34665) == {34855: 200}


def test_a_profile_for_another_colour_model_is_ignored():
    Path("a.jpg").write_bytes(jpeg(icc_profile=bytes(16) + b"CMYK" + bytes(108)))
    assert "another colour model" in pixweld("run", "invert()", "a.jpg", "--in-place").stderr
    assert "icc_profile" not in Image.open("a.jpg").info


P3 = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)


@pytest.mark.parametrize(
    ("chunks", "color", "shown"),
    [
        ({b"gAMA": struct.pack(">I", 100000)}, (55, 55, 55), (128, 128, 128)),
        ({b"gAMA": struct.pack(">I", 100000)}, 55, (128, 128, 128)),
        ({b"cICP": bytes([12, 13, 0, 1])}, (234, 51, 35), (255, 0, 0)),
        ({b"cHRM": P3}, (234, 51, 35), (255, 0, 0)),
    ],
)
def test_colour_chunks_become_a_profile(chunks, color, shown):
    Path("a.png").write_bytes(png(chunks, np.full((4, 4, *np.shape(color)), color, "u1")))
    assert pixweld("run", "", "a.png", "-o", "b.tif").stderr == ""
    image = Image.open("b.tif")
    own = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
    seen = ImageCms.profileToProfile(image, own, ImageCms.createProfile("sRGB"), outputMode="RGB")
    assert seen.getpixel((0, 0)) == pytest.approx(shown, abs=3)


def test_sizes_and_positions_follow_the_pixels():
    Path("a.png").write_bytes(
        png({b"sCAL": b"\1" + b"0.5\0" + b"0.25", b"oFFs": struct.pack(">2iB", 6, -8, 0)})
    )
    output = replace("crop(4, 2, 20, 20) | resize(scale=0.5) | rotate(90)", "a.png")
    assert b"sCAL\1" + b"0.5\0" + b"1" in output
    assert b"oFFs" + struct.pack(">2iB", -3, 5, 0) in output
    save("a.tif", resolution=(10, 10), extratags=[(286, "2I", 1, (1, 1)), (287, "2I", 1, (2, 1))])
    replace("crop(5, 0, 4, 4)", "a.tif")
    assert (tags("a.tif")[286], tags("a.tif")[287]) == ((3, 2), (2, 1))
    build("a.tif", (2, 4), [bytes(8)], {286: 0, 287: 0})
    replace("crop(1, 0, 1, 1)", "a.tif")
    assert 286 not in tags("a.tif")


def test_a_clipping_path_follows_and_a_thumbnail_goes():
    lasting = resource(2999, b"\4Path") + resource(0x40B, b"http://example.org") + resource(4001, b"plug-in")
    resources = resource(0x40C, b"old thumbnail") + resource(2000, path_through(0.25, 0.5), b"Path") + lasting
    Path("a.jpg").write_bytes(jpeg(segment(0xED, b"Photoshop 3.0\0" + resources)))
    output = replace("invert() | resize(scale=2)", "a.jpg")
    assert resource(2000, path_through(0.25, 0.5), b"Path") + lasting in output
    assert b"old thumbnail" not in output
    output = replace("crop(10, 12, 40, 16) | rotate(90)", "a.jpg")
    assert resource(2000, path_through(0.25, 0.25), b"Path") + lasting in output
    output = replace("flip(horizontal)", "a.jpg")
    assert resource(2000, path_through(0.75, 0.25), b"Path") + lasting in output


def test_captions_go_through_png():
    resources = resource(0x404, b"\x1c\x02\x78\x00\x04pier") + resource(0x40B, b"http://example.org")
    Path("a.jpg").write_bytes(jpeg(segment(0xED, b"Photoshop 3.0\0" + resources)))
    for source, target in ("a.jpg", "b.png"), ("b.png", "c.jpg"):
        assert pixweld("run", "invert()", source, "-o", target).stderr == ""
    expected = {"Caption-Abstract": "pier", "URL": "http://example.org"}
    assert exiftool("-Caption-Abstract", "-URL", "-Warning", "b.png", "c.jpg") == [expected] * 2


def test_layers_stay_only_with_the_samples():
    layers = b"Adobe Photoshop Document Data Block\0MIB8ryaL" + bytes(range(40))
    save("a.tif", extratags=[(37724, 7, len(layers), layers)])
    assert layers in replace("", "a.tif")
    assert "Photoshop layers" in refusal("invert()", "a.tif")


def test_each_plane_keeps_its_time_and_stage_position():
    fixed = {"Width": 40, "Height": "20", "PixelSizeUm": 0.5, "PixelType": "GRAY16", "ROI": "100-50-40-20"}
    with tifffile.TiffWriter("a.tif") as file:
        for plane in range(3):
            record = json.dumps(fixed | {"ElapsedTime-ms": plane * 10.5, "XPositionUm": -3})
            file.write(noise((20, 40), "u2"), metadata=None, extratags=[(51123, "s", 0, record)])
    pixweld("run", "crop(4, 2, 20, 10) | resize(scale=0.5)", "a.tif", "--in-place", "--type", "u8")
    now = {"Width": 10, "Height": "5", "PixelSizeUm": 1, "PixelType": "GRAY8", "ROI": "104-52-20-10"}
    with tifffile.TiffFile("a.tif") as file:
        records = [page.tags[51123].value for page in file.pages]
    assert records == [now | {"ElapsedTime-ms": plane * 10.5, "XPositionUm": -3} for plane in range(3)]
