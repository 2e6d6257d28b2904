"""Masks act as nodata in every channel, and GDAL finds the same valid pixels in the output."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from maps import read_map, write_map
from support import assert_same, exposed, files_in, noise, piped, pixweld, report

RIGHT_HALF = np.broadcast_to(np.arange(64) >= 32, (48, 64))
SCATTERED = noise((48, 64), seed=5) > 40


def write_masked(kind, bands, valid):
    if kind == "values":
        return write_map("in.tif", bands * valid, items={"NODATA_VALUES": " ".join("0" * len(bands))})
    return write_map("in.tif", bands * valid, valid, internal_mask=kind == "internal")


@pytest.mark.parametrize("kind", ["internal", "file", "values"])
@pytest.mark.parametrize("output", ["out.tif", "out.png"])
def test_a_resize_leaves_no_fringe(kind, output):
    color = np.array([0, 120, 200], "u1")[:, None, None]
    write_masked(kind, np.broadcast_to(color, (3, 48, 64)), RIGHT_HALF)
    assert report("resize(scale=0.5)", "in.tif", "-o", output)["files"][0]["warnings"] == []
    bands, valid = read_map(output)
    assert_same(valid, RIGHT_HALF[::2, ::2])
    assert (bands[:, :, 16:] == color).all()


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4", "f4", "f8"])
def test_copies_move_the_mask_and_keep_what_lies_under_it(dtype):
    bands = write_map("in.tif", noise((2, 48, 64), dtype), SCATTERED)
    pixweld("run", "crop(3, 5, 40, 30) | rotate(90) | exposure(1)", "in.tif", "--in-place")
    actual, valid = read_map("in.tif")
    assert_same(actual, np.rot90(bands[:, 5:35, 3:43], -1, (1, 2)))
    assert_same(valid, np.rot90(SCATTERED[5:35, 3:43], -1))


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "f4"])
def test_valid_pixels_get_the_values_that_they_would_without_a_mask(dtype):
    bands = write_map("in.tif", noise((3, 48, 64), dtype), SCATTERED)
    pixweld("run", "exposure(1.5)", "in.tif", "-o", "out.tif")
    actual, valid = read_map("out.tif")
    assert_same(valid, SCATTERED)
    assert_same(actual[:, valid], exposed(bands)[:, valid])


@pytest.mark.parametrize("pipeline", ["gaussian(2, border=wrap)", "median(3)", "resize(23, 31) | gray()"])
def test_filters_treat_a_mask_as_they_do_nodata(pipeline):
    bands = noise((3, 48, 64), "u2") // 2 + 5000
    write_map("mask.tif", bands, SCATTERED)
    write_map("nodata.tif", bands * SCATTERED, nodata=0)
    pixweld("run", pipeline, "mask.tif", "nodata.tif", "-o", "out")
    for actual, expected in zip(read_map("out/mask.tif"), read_map("out/nodata.tif"), strict=True):
        assert_same(actual, expected)


@pytest.mark.parametrize("bands", [1, 3])
@pytest.mark.parametrize("output", ["out.png", "out.tif"])
def test_the_transparent_colour_of_a_map_is_its_nodata(bands, output):
    write_map("in.png", np.full((bands, 48, 64), 700, "u2") * RIGHT_HALF, driver="PNG", nodata=0)
    assert b"tRNS" in Path("in.png").read_bytes()
    for pipeline in ("crop(0, 0, 64, 48)", "gaussian(1)"):
        pixweld("run", pipeline, "in.png", "-o", output)
        for actual, expected in zip(read_map(output), read_map("in.png"), strict=True):
            assert_same(actual, expected)


@pytest.mark.parametrize("output", [["--in-place"], ["-o", "in.png"], ["-o", "out.tif"]])
def test_the_mask_that_gdal_appends_to_a_jpeg(output):
    valid = noise((401, 333)) > 99
    write_map("source.tif", noise((3, 401, 333)), valid)
    rasterio.shutil.copy("source.tif", "in.jpg", driver="JPEG")
    (file,) = report("exposure(1.1) | crop(1, 9, 330, 390)", "in.jpg", *output)["files"]
    assert file["warnings"] == []
    assert_same(read_map(file["output"])[1], valid[9:399, 1:331])


def test_an_output_without_a_mask_still_gets_the_picture():
    bands = write_map("in.tif", noise((1, 48, 64)), RIGHT_HALF, photometric="miniswhite")
    pixweld("run", "", "in.tif", "-o", "out.pam")
    assert Path("out.pam").read_bytes().endswith((255 - bands).tobytes())


def test_a_mask_alone_decides():
    bands = write_map("in.tif", np.zeros((1, 48, 64), "u1"), RIGHT_HALF, nodata=0)
    pixweld("run", "invert()", "in.tif", "-o", "out.tif")
    actual, valid = read_map("out.tif")
    assert_same(valid, RIGHT_HALF)
    assert_same(actual[:, valid], 255 - bands[:, valid])


def test_a_valid_pixel_that_takes_on_the_nodata_values_stays_valid():
    write_masked("values", np.full((3, 48, 64), 255, "u1"), RIGHT_HALF)
    pixweld("run", "invert()", "in.tif", "--in-place")
    assert_same(read_map("in.tif")[1], RIGHT_HALF)


def test_a_mask_file_that_moves_into_the_tiff_is_removed():
    write_masked("file", noise((1, 48, 64)), RIGHT_HALF)
    pixweld("run", "flip(horizontal)", "in.tif", "--in-place")
    assert files_in(".") == ["in.tif"]
    assert_same(read_map("in.tif")[1], ~RIGHT_HALF)


@pytest.mark.parametrize("output", [["out.jpg"], ["out.tif", "--compress", "jpeg"]])
def test_lossy_compression_keeps_nodata_as_a_mask(output):
    write_map("in.tif", (noise((3, 48, 64)) | 1) * SCATTERED, nodata=0)
    pixweld("run", "", "in.tif", "-o", *output)
    assert_same(read_map(output[0])[1], SCATTERED)


def test_an_output_without_a_place_for_the_mask_says_so():
    write_masked("internal", noise((1, 48, 64)), RIGHT_HALF)
    assert "no mask of valid pixels" in pixweld("run", "", "in.tif", "-o", "out.npy").stderr
    assert "no mask of valid pixels" in piped("", Path("in.tif").read_bytes(), "--format", "png")[1]


def test_nodata_none_sets_the_mask_aside():
    bands = write_map("in.tif", noise((1, 48, 64)), RIGHT_HALF)
    pixweld("run", "invert()", "in.tif", "--in-place", "--nodata", "none")
    with rasterio.open("in.tif") as file:
        assert_same(file.read(), 255 - bands)
        assert file.read_masks().all()


def test_the_gpu_gives_the_same_file(emulator):
    write_map("in.tif", noise((3, 48, 64)), SCATTERED)
    for device in ("cpu", "gpu"):
        pixweld("run", "exposure(1.5)", "in.tif", "-o", f"{device}.tif", "--device", device)
    assert Path("gpu.tif").read_bytes() == Path("cpu.tif").read_bytes()
