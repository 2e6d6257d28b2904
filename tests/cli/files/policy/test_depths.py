"""Bit depths that are not a whole number of bytes keep their code values."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
from maps import write_map
from PIL import Image
from support import assert_same, load, noise, pixweld, report, tags
from tiffs import build, packed

INK = noise((700, 501)) > 200


@pytest.mark.parametrize("compression", ["group4", "group3", "tiff_ccitt", "packbits", "raw"])
@pytest.mark.parametrize("photometric", [0, 1])
def test_a_scan_stays_bilevel_with_its_compression(compression, photometric):
    Image.fromarray(INK).save("in.tif", compression=compression, tiffinfo={262: photometric})
    before, picture, codes = tags("in.tif"), np.asarray(Image.open("in.tif")), load("in.tif")
    assert report("rotate(180)", "in.tif", "--in-place")["files"][0]["warnings"] == []
    after = tags("in.tif")
    assert (after[258], after[259], after[262]) == (1, before[259], before[262])
    assert_same(np.asarray(Image.open("in.tif")), picture[::-1, ::-1])
    assert_same(load("in.tif"), codes[::-1, ::-1])


@pytest.mark.parametrize("source", ["tif", "png", "pbm"])
@pytest.mark.parametrize("target", ["tif", "png", "pbm"])
def test_bilevel_goes_between_formats(source, target):
    Image.fromarray(INK).save(f"in.{source}")
    pixweld("run", "flip(horizontal)", f"in.{source}", "-o", f"out.{target}")
    assert_same(np.asarray(Image.open(f"out.{target}")), INK[:, ::-1])


def test_a_filtered_scan_gets_shades_of_grey():
    Image.fromarray(INK[:, :500]).save("in.tif", compression="group4")
    pixweld("run", "resize(scale=0.5, filter=area)", "in.tif", "--in-place")
    expected = 255 * INK[:, :500].reshape(350, 2, 250, 2).mean((1, 3))
    np.testing.assert_allclose(np.asarray(Image.open("in.tif")), expected, atol=0.5)


@pytest.mark.parametrize("pipeline", ["crop(0, 0, 30, 20)", "erode(3)"])
@pytest.mark.parametrize("output", ["out.tif", "out.png", "out.npy"])
def test_the_classes_of_a_4_bit_map_stay(pipeline, output):
    classes = write_map("in.tif", np.broadcast_to(np.arange(5, dtype="u1").repeat(6), (1, 20, 30)), nbits=4)[
        0
    ]
    expected = classes if "crop" in pipeline else np.hstack([classes[:, :1], classes[:, :-1]])
    pixweld("run", pipeline, "in.tif", "-o", output)
    if output.endswith("npy"):
        return assert_same(np.load(output), expected)
    with rasterio.open(output) as file:
        assert_same(file.read(1), expected)
        assert file.tags(1, "IMAGE_STRUCTURE")["NBITS"] == "4"


@pytest.mark.parametrize("bits", range(9, 16))
def test_counts_keep_their_numbers(bits):
    counts = noise((6, 7), "u2") >> (16 - bits)
    build("in.tif", counts.shape, [packed(counts, bits)], {258: bits})
    doubled = np.minimum(2 * counts, 2**bits - 1)
    for extension in ("tif", "pgm", "npy", "txt"):
        pixweld("run", "exposure(2)", "in.tif", "-o", f"out.{extension}")
    with rasterio.open("out.tif") as file:
        assert_same(file.read(1), doubled)
    assert Path("out.pgm").read_bytes() == b"P5\n7 6\n%d\n" % (2**bits - 1) + doubled.astype(">u2").tobytes()
    assert_same(np.load("out.npy"), doubled)
    assert_same(np.loadtxt("out.txt", "u2"), doubled)

    pixweld("run", "", "in.tif", "-o", "kept.png", "--keep-values")
    assert_same(np.asarray(Image.open("kept.png")), counts)
    pixweld("run", "", "in.tif", "-o", "scaled.png")
    np.testing.assert_allclose(
        np.asarray(Image.open("scaled.png")), counts * (65535 / (2**bits - 1)), atol=0.51
    )


@pytest.mark.parametrize("maximum", [15, 100, 1000, 4095])
def test_the_maximum_of_a_pnm_is_its_white(maximum):
    stored = ">u2" if maximum > 255 else "u1"
    counts = (noise((6, 7), "u2") % (maximum + 1)).astype(stored)
    header = b"P5\n7 6\n%d\n" % maximum
    Path("in.pgm").write_bytes(header + counts.tobytes())
    pixweld("run", "", "in.pgm", "-o", "out.tif")
    np.testing.assert_array_equal(np.asarray(Image.open("out.tif")), counts)
    assert tags("out.tif")[281] == maximum
    assert report("invert() | exposure(2)", "in.pgm", "--in-place")["files"][0]["warnings"] == []
    expected = np.minimum(2 * (maximum - counts.astype(int)), maximum).astype(stored)
    assert Path("in.pgm").read_bytes() == header + expected.tobytes()
