"""How a TIFF is written, as tifffile and GDAL read it."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from support import assert_same, exposed, load, noise, pixweld, save, tags

LAYOUTS = [
    {},
    {"tile": (32, 48)},
    {"planarconfig": "separate"},
    {"planarconfig": "separate", "tile": (16, 16)},
]


def save_as(path, pixels, layout, **options):
    planar = layout.get("planarconfig") == "separate"
    save(path, np.moveaxis(pixels, 2, 0) if planar else pixels, **layout, **options)


def seen_by_gdal(path):
    with rasterio.open(path) as file:
        return np.moveaxis(file.read(), 0, 2)


@pytest.mark.parametrize("codec", [None, "zlib", "lzw", "zstd", "packbits"])
def test_the_file_is_the_same_whatever_the_threads_and_bands(codec):
    pixels = noise((330, 250, 3), "u2") >> 6
    pixels[200:] = 7
    for n, layout in enumerate([{}, {"tile": (256, 64)}, {"planarconfig": "separate"}]):
        predictor = codec not in [None, "packbits"]
        save_as(f"in/{n}.tif", pixels, layout, photometric="rgb", compression=codec, predictor=predictor)
    pipeline = "resize(250, 660, nearest)"
    pixweld("run", pipeline, "in", "-o", "one", "--threads", "1")
    pixweld("run", pipeline, "in", "-o", "many", "--threads", "5")
    for file in Path("in").iterdir():
        assert Path("one", file.name).read_bytes() == Path("many", file.name).read_bytes()
        assert_same(seen_by_gdal(f"one/{file.name}"), pixels.repeat(2, 0))
        assert tags(f"one/{file.name}")[259] == tags(file)[259]


@pytest.mark.parametrize("codec", ["zlib", "lzw", "zstd", "packbits", "lzma"])
def test_samples_that_grow_when_compressed_still_fit(codec):
    shapes = [(1, 1), (3000, 1), (2, 70001)]
    originals = [save(f"in/{n}.tif", noise(shape), compression=codec) for n, shape in enumerate(shapes)]
    pixweld("run", "", "in", "-o", "out")
    for n, pixels in enumerate(originals):
        assert_same(load(f"out/{n}.tif"), pixels)


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_packed_depths_stay_packed(bits):
    pixels = noise((37, 53, 3), "u2") >> 16 - bits
    for n, (tiled, interleave, codec) in enumerate(
        itertools.product([False, True], ["pixel", "band"], ["none", "deflate"])
    ):
        options = {
            "tiled": tiled,
            "blockxsize": 32,
            "blockysize": 16,
            "interleave": interleave,
            "compress": codec,
        }
        Path("in").mkdir(exist_ok=True)
        with rasterio.open(
            f"in/{n}.tif", "w", "GTiff", 53, 37, 3, dtype="uint16", nbits=bits, **options
        ) as file:
            file.write(np.moveaxis(pixels, 2, 0))
    pixweld("run", "exposure(2)", "in", "-o", "out")
    for file in Path("out").iterdir():
        assert tags(file)[258] == (bits,) * 3
        assert_same(seen_by_gdal(file), np.minimum(pixels * 2, 2**bits - 1))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cmyk_stays_cmyk_with_its_alpha(layout):
    pixels = noise((40, 50, 5))
    save_as("a.tif", pixels, layout, photometric="separated", extrasamples=[2])
    pixweld("run", "flip(horizontal)", "a.tif", "-o", "b.tif")
    assert (tags("b.tif")[262], tags("b.tif")[332], tags("b.tif")[338]) == (5, 1, (2,))
    assert_same(load("b.tif"), np.flip(load("a.tif"), 2 if "planarconfig" in layout else 1))


def test_a_small_bigtiff_becomes_classic():
    pixels = save("a.tif", bigtiff=True, byteorder=">")
    pixweld("run", "exposure(1.5)", "a.tif", "-o", "b.tif")
    assert Path("b.tif").read_bytes()[:4] == b"II*\0"
    assert_same(load("b.tif"), exposed(pixels))


def test_a_tile_far_larger_than_the_result_is_cut_down():
    pixels = save("a.tif", noise((20, 3000)), tile=(16, 4096))
    pixweld("run", "crop(0, 0, 30, 20)", "a.tif", "-o", "b.tif")
    assert (tags("b.tif")[322], tags("b.tif")[323]) == (1024, 16)
    assert_same(load("b.tif"), pixels[:, :30])


def test_the_pages_of_an_imagej_stack_lie_back_to_back():
    stack = noise((3, 2, 301, 455), "u1")
    tifffile.imwrite("a.tif", stack, imagej=True, metadata={"axes": "ZCYX"})
    assert pixweld("run", "invert()", "a.tif", "-o", "b.tif").stderr == ""
    with tifffile.TiffFile("b.tif") as file:
        assert file.series[0].axes == "ZCYX"
        start = file.pages[0].dataoffsets[0]
    assert Path("b.tif").read_bytes()[start : start + stack.size] == (255 - stack).tobytes()
