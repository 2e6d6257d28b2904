"""The axes of .npy arrays, with NumPy and SciPy as the references."""

import io
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from support import assert_same, files_in, noise, piped, pixweld, report, run_numbered, save


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def results(steps, arrays, *options):
    files = run_numbered("npy", list(map(saved, arrays)), *options, pipeline=steps)
    return [np.load(file["output"]) for file in files]


def test_an_ambiguous_shape_is_refused_until_its_axes_are_named():
    shapes = [(5, 128, 128), (3, 20, 17), (16, 17, 17), (2, 3, 4, 5)]
    for file in run_numbered("npy", [saved(noise(shape)) for shape in shapes], status=1):
        assert "say which axis" in file["error"]
        assert "--axes chw" in file["error"]
    assert files_in("out") == []
    assert "cannot be run: say which axis" in " ".join(pixweld("info", "0.npy").stdout.split())
    described = " ".join(pixweld("info", "1.npy", "--axes", "pages").stdout.split())
    assert "size: 17x20 channels: 1 type: u8 pages: 3" in described
    assert "image: 17x20" in pixweld("explain", "", "1.npy", "--axes", "chw").stdout

    plain = [noise(shape) for shape in [(5, 20, 16), (20, 20, 30), (20, 30, 20), (30, 20, 40)]]
    for array, result in zip(plain, results("flip(horizontal)", plain), strict=True):
        assert_same(result, array[:, ::-1])


@pytest.mark.parametrize(
    ("axes", "shapes", "row_axes"),
    [
        ("hwc", [(5, 30, 20), (9, 7), (3, 9, 7, 2), (3, 9, 7, 1)], [0, 0, 1, 1]),
        (
            "chw",
            [(5, 30, 20), (9, 7), (1, 9, 7), (3, 2, 9, 7), (1, 1, 9, 7), (2, 700, 90)],
            [1, 0, 1, 2, 2, 1],
        ),
        ("pages", [(5, 30, 20), (9, 7), (1, 9, 7), (3, 9, 7, 2), (300, 200, 6)], [1, 0, 1, 1, 1]),
    ],
)
def test_the_output_keeps_the_order(axes, shapes, row_axes):
    ways = [("u1", "C"), (">i2", "F"), ("f4", "F"), (">f8", "C")]
    cases = [(shape, rows, *way) for shape, rows in zip(shapes, row_axes, strict=True) for way in ways]
    arrays = [noise(shape).astype(dtype, order=order) for shape, _, dtype, order in cases]
    found = results("rotate(90)", arrays, "--axes", axes)
    for (_, rows, _, _), array, result in zip(cases, arrays, found, strict=True):
        assert_same(result, np.rot90(array, -1, (rows, rows + 1)).astype(array.dtype.newbyteorder("<")))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("axes", ["chw", "pages"])
def test_slices_are_filtered_apart_in_bands(axes, order):
    array = np.asarray(noise((3, 1500, 300), "u2"), order=order)
    [result] = results("dilate(3, border=wrap)", [array], "--axes", axes, "--memory", "2M", "--threads", "2")
    assert_same(result, ndimage.maximum_filter(array, (1, 3, 3), mode="wrap"))


def test_planes_go_through_pipes():
    array = noise((3, 40, 50))
    assert piped("flip(horizontal)", saved(array), "--axes", "chw")[0] == saved(array[..., ::-1].copy())


def test_one_channel_or_one_page():
    array = noise((3, 20, 30))
    assert_same(results("channels([1])", [array], "--axes", "chw")[0], array[1:2])
    assert_same(results("", [array], "--axes", "pages", "--page", "2")[0], array[2])
    assert_same(results("channels([0, 0])", [array], "--axes", "pages")[0], np.stack([array] * 2, -1))

    pixweld("run", "invert()", "0.npy", "--in-place", "--axes", "pages", "--page", "1")
    array[1] = 255 - array[1]
    assert_same(np.load("0.npy"), array)
    resize = ["resize(scale=2)", "0.npy", "--in-place", "--axes", "pages", "--page", "1"]
    assert "pages of an array are all alike" in pixweld("run", *resize, status=1).stderr
    assert_same(np.load("0.npy"), array)


@pytest.mark.parametrize(("axes", "pages"), [("chw", 1), ("pages", 5)])
def test_to_tiff_and_back(axes, pages):
    array = noise((5, 20, 30), "u2")
    np.save("a.npy", array)
    pixweld("run", "", "a.npy", "-o", "a.tif", "--axes", axes)
    with tifffile.TiffFile("a.tif") as file:
        assert len(file.pages) == pages
        assert_same(file.asarray(), array)
    pixweld("run", "", "a.tif", "-o", "b.npy", "--axes", axes)
    assert_same(np.load("b.npy"), array)


def test_a_result_that_will_need_its_axes_named_gets_a_note():
    bands = save("a.tif", noise((4, 30, 20)))
    assert "--axes hwc" in report("", "a.tif", "-o", "a.npy")["notes"][0]
    assert_same(np.load("a.npy"), bands)
    assert report("", "a.npy", "-o", "b.npy", "--axes", "hwc")["notes"] == []


def test_wrong_uses_of_the_option():
    save("a.tif")
    assert (
        "--axes applies to no file"
        in pixweld("run", "", "a.tif", "-o", "b.tif", "--axes", "chw", status=2).stderr
    )
    assert "hwc, chw or pages" in pixweld("run", "", "a.tif", "-o", "b.npy", "--axes", "xy", status=2).stderr
    Path("a.npy").write_bytes(saved(noise((300, 2, 2))))
    assert "--axes pages" in pixweld("run", "", "a.npy", "-o", "b.npy", "--axes", "chw", status=1).stderr
    Path("a.npy").write_bytes(saved(noise((2, 3, 20, 20))))
    assert "--axes chw" in pixweld("run", "", "a.npy", "-o", "b.npy", "--axes", "pages", status=1).stderr
