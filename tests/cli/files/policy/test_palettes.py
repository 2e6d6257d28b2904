"""Palettes: class indices survive steps that only copy, and a microscope's display table survives all."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from maps import read_map, write_map
from PIL import Image
from support import assert_same, exposed, load, noise, pixweld, report, save

COLORS = {11: (70, 107, 159), 41: (104, 171, 95), 42: (28, 95, 44)}
CLASSES = np.array(list(COLORS), "u1")[noise((20, 30)) % 3]
GREEN_RAMP = np.outer([0, 257, 0], np.arange(256)).astype("u2")
COPIES = {
    "crop(2, 3, 10, 8)": CLASSES[3:11, 2:12],
    "rotate(90) | exposure(1) | median(1)": np.rot90(CLASSES, -1),
    "resize(scale=2, filter=nearest) | linear([1, 1, 1])": CLASSES.repeat(2, 0).repeat(2, 1),
    "resize(scale=1) | channels([0, 1, 2])": CLASSES,
}


def table():
    colors = np.zeros((43, 3), "u1")
    colors[list(COLORS)] = list(COLORS.values())
    return colors


def save_png(path, **options):
    image = Image.fromarray(CLASSES, "P")
    image.putpalette(table().tobytes())
    image.save(path, **options)


@pytest.mark.parametrize("pipeline", COPIES)
@pytest.mark.parametrize("extension", ["tif", "png"])
def test_copies_keep_codes_and_colours(pipeline, extension):
    write_map("map.tif", CLASSES[None], colors=COLORS)
    save_png("picture.png")
    for file in report(pipeline, "map.tif", "picture.png", "-o", "out", "--format", extension)["files"]:
        assert file["warnings"] == []
        with rasterio.open(file["output"]) as result:
            assert_same(result.read(1), COPIES[pipeline])
            assert {code: result.colormap(1)[code][:3] for code in COLORS} == COLORS


def test_a_nodata_class_stays_nodata():
    write_map("in.tif", CLASSES[None], colors=COLORS, nodata=11)
    for source, target in [("in.tif", "a.tif"), ("a.tif", "b.png"), ("b.png", "c.tif")]:
        pixweld("run", "", source, "-o", target)
        codes, valid = read_map(target)
        assert_same(codes[0], CLASSES)
        assert_same(valid, CLASSES != 11)


def test_translucent_entries_stay_in_png_and_become_alpha_in_tiff():
    save_png("in.png", transparency=bytes(range(200, 243)))
    expected = np.asarray(Image.open("in.png").convert("RGBA"))
    for output, mode in [("out.png", "P"), ("out.tif", "RGBA")]:
        pixweld("run", "", "in.png", "-o", output)
        assert Image.open(output).mode == mode
        assert_same(np.asarray(Image.open(output).convert("RGBA")), expected)


def test_tone_steps_see_the_colours():
    save_png("in.png")
    assert report("exposure(1.5)", "in.png", "--in-place")["files"][0]["warnings"] == []
    assert_same(np.asarray(Image.open("in.png")), exposed(table()[CLASSES]))


def test_a_map_does_not_lose_its_classes_in_place_unless_asked():
    write_map("in.tif", CLASSES[None], colors=COLORS)
    before = Path("in.tif").read_bytes()
    assert "class codes" in pixweld("run", "box(3)", "in.tif", "--in-place", status=1).stderr
    assert Path("in.tif").read_bytes() == before
    pixweld("run", "", "in.tif", "--in-place", "--palette", "colors")
    assert_same(load("in.tif"), table()[CLASSES])


def test_a_wider_type_keeps_the_codes_only_if_it_keeps_the_values():
    write_map("in.tif", CLASSES[None], colors=COLORS)
    assert "class codes" in pixweld("run", "", "in.tif", "--in-place", "--type", "u16", status=1).stderr
    pixweld("run", "", "in.tif", "--in-place", "--type", "u16", "--keep-values")
    with rasterio.open("in.tif") as result:
        assert_same(result.read(1), CLASSES.astype("u2"))
        assert result.colormap(1)[41][:3] == COLORS[41]


def test_palette_indices_lets_any_step_work_on_the_codes():
    save_png("in.png")
    pixweld("run", "dilate(31) | dilate(31)", "in.png", "-o", "out.png", "--palette", "indices")
    assert_same(np.asarray(Image.open("out.png")), np.full_like(CLASSES, 42))
    assert Image.open("out.png").getpalette() == list(table().flat)
    pixweld("run", "", "in.png", "-o", "out.npy", "--palette", "indices")
    assert_same(np.load("out.npy"), CLASSES)
    assert (
        "43 colours"
        in pixweld("run", "invert()", "in.png", "-o", "x.png", "--palette", "indices", status=1).stderr
    )


@pytest.mark.parametrize("levels", [GREEN_RAMP, GREEN_RAMP // 257 * 256])
def test_a_display_table_stays_under_any_step(levels):
    counts = save("in.tif", noise((20, 30)), photometric="palette", colormap=levels)
    assert report("exposure(1.5)", "in.tif", "--in-place")["files"][0]["warnings"] == []
    with tifffile.TiffFile("in.tif") as file:
        assert_same(file.asarray(), exposed(counts))
        assert_same(file.pages[0].colormap, levels)


def test_a_display_table_is_applied_where_it_cannot_be_held():
    counts = save("in.tif", noise((20, 30)), photometric="palette", colormap=GREEN_RAMP)
    green = np.dstack([0 * counts, 255 - counts, 0 * counts])
    for output in ("out.png", "out.ppm"):
        pixweld("run", "invert()", "in.tif", "-o", output)
        assert_same(np.asarray(Image.open(output).convert("RGB")), green)
    pixweld("run", "invert()", "in.tif", "-o", "out.npy")
    assert_same(np.load("out.npy"), 255 - counts)
    pixweld("run", "invert()", "in.tif", "-o", "colors.tif", "--palette", "colors")
    assert_same(load("colors.tif"), green | np.array([255, 0, 255], "u1"))


def test_a_display_table_follows_a_change_of_type():
    counts = save("in.tif", noise((20, 30)), photometric="palette", colormap=GREEN_RAMP)
    pixweld("run", "", "in.tif", "-o", "out.tif", "--type", "u16")
    with tifffile.TiffFile("out.tif") as file:
        assert_same(file.asarray(), counts.astype("u2") * 257)
        assert_same(file.pages[0].colormap, np.outer([0, 1, 0], np.arange(65536)).astype("u2"))
