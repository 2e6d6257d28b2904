"""Crop, resize, flip and rotate on files, which are processed in bands."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from support import (
    SANITIZED,
    assert_pages,
    assert_same,
    files_in,
    limit_data,
    load,
    noise,
    pixweld,
    report,
    save,
    save_pages,
    tags,
)

# A band of this width has 32 rows or so, and a page has several.
WIDTH = 2048


def rolled(pixels):
    return ndimage.correlate1d(pixels, [1, 0, 0], axis=0, mode="wrap")


@pytest.mark.parametrize(
    ("pipeline", "reference"),
    [
        ("crop(3, 41, 2000, 50)", lambda pixels: pixels[41:91, 3:2003]),
        ("flip(vertical) | crop(0, 5, 2048, 80)", lambda pixels: pixels[::-1][5:85]),
        ("rotate(270)", np.rot90),
        ("resize(scale=0.2, filter=nearest)", None),
        ("flip(horizontal) | correlate([[1], [0], [0]], wrap)", lambda pixels: rolled(pixels[:, ::-1])),
    ],
)
def test_pages_of_different_sizes(pipeline, reference):
    def nearest(pixels):
        places = [(2 * np.arange(to := round(side / 5)) + 1) * side // (2 * to) for side in pixels.shape]
        return pixels[np.ix_(*places)]

    pages = save_pages("a.tif", [100, 91, 130], WIDTH, compression="zlib", rowsperstrip=7)
    pixweld("run", pipeline, "a.tif", "-o", "b.tif", "--threads", "3", "--compress", "none")
    assert_pages("b.tif", map(reference or nearest, pages))


@pytest.mark.parametrize(
    ("pipeline", "layout"),
    [
        ("resize(100, 37)", {}),
        ("box(3) | rotate(90) | erode(3, border=wrap)", {}),
        ("resize(150, 700, cubic)", {"tile": (48, 64)}),
        ("crop(0, 9, 2048, 250) | erode(3) | resize(scale=0.3, filter=area) | sharpen()", {"tile": (16, 16)}),
    ],
)
def test_bands_give_the_bytes_of_the_whole_image(pipeline, layout):
    # The TIFF is wide enough for several bands. The raw frame, the reference, is processed whole.
    pixels = save("a.tif", noise((300, WIDTH), "f4"), **layout)
    Path("a.raw").write_bytes(pixels)
    pixweld("run", pipeline, "a.tif", "-o", "b.tif", "--threads", "3")
    pixweld("run", pipeline, "a.raw", "-o", "b.raw", "--raw", f"grayf32:{WIDTH}x300")
    assert bytes(load("b.tif")) == Path("b.raw").read_bytes()
    assert tags("b.tif").get(323) == tags("a.tif").get(323)


def test_a_text_matrix():
    np.savetxt("a.txt", pixels := noise((40, 30)), "%d")
    pixweld("run", "crop(1, 20, 5, 6) | rotate(180)", "a.txt", "-o", "b.txt")
    assert_same(np.loadtxt("b.txt", "u1"), pixels[20:26, 1:6][::-1, ::-1])


@pytest.mark.parametrize("pipeline", ["crop(0, 30, 8, 4)", "crop(0, 30, 8, 4) | rotate(90)"])
def test_damage_to_rows_that_are_not_needed_is_still_an_error(pipeline):
    for strip in [0, 7]:
        save(f"in/{strip}.tif", noise((64, 64)), compression="zlib", rowsperstrip=8)
        with open(f"in/{strip}.tif", "r+b") as file:
            file.seek(tags(file.name)[273][strip] + 100)
            file.write(bytes(8))
    errors = [file["error"] for file in report(pipeline, "in", "-o", "out", status=1)["files"]]
    assert "strip 0" in errors[0]
    assert "strip 7" in errors[1]


def test_a_size_that_does_not_suit_fails_that_file_alone():
    for name, side in [("a", 4), ("b", 10), ("c", 40)]:
        save(f"in/{name}.tif", noise((side, side)))
    steps = "resize(scale=2) | crop(0, 0, 10, 10)"
    small, good, large = report(steps, "in", "-o", "out", "--max-pixels", "2000", status=1)["files"]
    assert "reaches beyond the image, which is 8x8" in small["error"]
    assert "80x80 is more than 2000 pixels" in large["error"]
    assert (good["status"], files_in("out")) == ("ok", ["b.tif"])


def test_nodata_passes_where_samples_are_copied():
    pixels = save("a.tif", noise((4, 6), "i4"), extratags=[(42113, "s", 0, "-9999")])
    pixweld("run", "rotate(90) | resize(scale=2, filter=nearest)", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), np.rot90(pixels, -1).repeat(2, 0).repeat(2, 1))
    assert tags("b.tif")[42113] == "-9999"


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
@pytest.mark.parametrize(
    ("pipeline", "mebibytes"),
    [("resize(width=20, filter=area)", 80), ("crop(1, 1, 1990, 19990)", 80), ("rotate(90)", 210)],
)
def test_memory_holds_the_page_once_at_most(pipeline, mebibytes):
    # A sparse file of 120 MB.
    tifffile.imwrite("a.tif", shape=(20_000, 2000, 3), dtype="u1", photometric="rgb")
    options = ["--threads", "2", "--compress", "zstd", "--device", "cpu"]
    pixweld("run", pipeline, "a.tif", "-o", "b.tif", *options, preexec_fn=limit_data(mebibytes))
    assert load("b.tif").max() == 0
