"""Text keeps the numbers that float32 would round. Python's Decimal and NumPy are the references."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from support import assert_same, load, noise, piped, pixweld, report, run_numbered, save

CELLS = np.array(
    [
        ["20240131", "0.1", "500000.123456", "0.30000000000000004"],
        ["9007199254740993", "9007199254740992", "18446744073709551615", "-9223372036854775807"],
        ["1e-60", "1e+300", "1e-400", "3.14159265358979323846264338327950288"],
        ["1152921504606846976", "10000000000000000", "nan", "0." + "123456789" * 30],
    ]
)
COPIES = {
    "": CELLS,
    "exposure(1) | channels([0])": CELLS,
    "crop(1, 1, 3, 2)": CELLS[1:3, 1:],
    "flip(vertical) | flip(horizontal)": CELLS[::-1, ::-1],
    "rotate(90)": np.rot90(CELLS, -1),
    "resize(scale=2, filter=nearest)": CELLS.repeat(2, 0).repeat(2, 1),
}


def text_of(cells, separator=","):
    return "".join(separator.join(row) + "\n" for row in cells)


def decimals_in(path):
    return [[Decimal(cell) for cell in line.split()] for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize("steps", COPIES)
def test_copying_steps_keep_every_number(steps):
    Path("a.csv").write_text(text_of(CELLS))
    for options in [[], ["--type", "f64"], ["--nodata", "nan"], ["--nodata", "0.1"]]:
        [file] = report(steps, "a.csv", "-o", "b.txt", *options)["files"]
        assert Path("b.txt").read_text() == text_of(COPIES[steps], " ")
        assert all("nodata" in warning for warning in file["warnings"])
    assert pixweld("run", steps, "a.csv", "--in-place").stderr == ""
    assert Path("a.csv").read_text() == text_of(COPIES[steps])


@pytest.mark.usefixtures("emulator")
def test_a_gpu_keeps_every_number():
    Path("a.csv").write_text(text_of(CELLS))
    pixweld("run", "rotate(90)", "a.csv", "-o", "b.csv", "--device", "gpu")
    assert Path("b.csv").read_text() == text_of(COPIES["rotate(90)"])


def test_long_cells_are_written_in_the_dialect_of_the_output():
    Path("a.csv").write_text('+9007199254740993;0,12345678901234567890123\n"1,234567890123456789012D+05";2\n')
    pixweld("run", "", "a.csv", "-o", "b.txt")
    assert decimals_in("b.txt") == [
        [9007199254740993, Decimal("0.12345678901234567890123")],
        [Decimal("123456.7890123456789012"), 2],
    ]
    pixweld("run", "crop(1, 0, 1, 2)", "a.csv", "--in-place")
    assert Path("a.csv").read_text() == '"0,12345678901234567890123"\n2\n'


def test_many_identifiers_go_through_threads_and_a_pipe():
    identifiers = noise((6000, 12), "u8")
    output, _ = piped("flip(vertical)", text_of(identifiers.astype(str), " ").encode(), "--threads", "3")
    assert output.decode() == text_of(identifiers[::-1].astype(str), " ")


def test_doubles_that_are_printed_with_spare_digits_stay_the_same_doubles():
    numbers = noise((30, 30), "u8").view("f8")
    numbers[np.isnan(numbers)] = 0.1
    for name, style in {"a.txt": "%.18e", "b.txt": "%.17g"}.items():
        np.savetxt(name, numbers, style)
        assert pixweld("run", "rotate(180)", name, "--in-place").stderr == ""
        assert_same(np.loadtxt(name), numbers[::-1, ::-1])


@pytest.mark.parametrize(
    ("step", "rank"), [("median", ndimage.median_filter), ("dilate", ndimage.maximum_filter)]
)
def test_ranks_pick_whole_cells(step, rank):
    numbers = 20240131 + noise((9, 11), "f8")
    np.savetxt("a.txt", numbers)
    assert pixweld("run", f"{step}(3, border=wrap)", "a.txt", "--in-place").stderr == ""
    assert_same(np.loadtxt("a.txt"), rank(numbers, 3, mode="wrap"))


@pytest.mark.parametrize("dtype", ["f8", "i4", "u4"])
def test_wide_types_go_to_text_and_back(dtype):
    pixels = save("a.tif", noise((20, 30), dtype))
    name = f"{dtype[0]}{8 * int(dtype[1])}"
    assert pixweld("run", "", "a.tif", "-o", "a.csv").stderr == ""
    assert_same(np.loadtxt("a.csv", dtype, delimiter=","), pixels)
    back = pixweld("run", "flip(horizontal)", "a.csv", "-o", "b.tif", "--type", name, "--keep-values")
    assert back.stderr == ""
    assert_same(load("b.tif"), pixels[:, ::-1])


def test_numbers_are_kept_from_one_wide_type_to_another_around_nodata():
    save("a.tif", np.array([[2**24 + 1, -1, 2**31 - 1, 7.25, 6.75]]))
    nodata = ["--nodata", "-1", "--out-nodata", "7"]
    pixweld("run", "", "a.tif", "-o", "b.tif", "--type", "i32", "--keep-values", *nodata)
    assert_same(load("b.tif"), np.array([[2**24 + 1, 7, 2**31 - 1, 8, 6]], "i4"))
    pixweld("run", "", "b.tif", "-o", "c.tif", "--out-nodata", "-9")
    assert_same(load("c.tif"), np.array([[2**24 + 1, -9, 2**31 - 1, 8, 6]], "i4"))


def test_large_whole_numbers_are_written_with_their_own_digits():
    np.save("a.npy", np.array([[123456792, 2**30]], "f4"))
    np.save("b.npy", np.array([[2**60, 10**18]], "f8"))
    pixweld("run", "", "a.npy", "b.npy", "-o", "out", "--format", "txt")
    assert decimals_in("out/a.txt") + decimals_in("out/b.txt") == [[123456792, 2**30], [2**60, 10**18]]


def test_other_outputs_get_f64_only_where_f32_would_change_more_than_decimals():
    floats = ["0.1", "16777218", "1e20", "1.2345678e+10", "1.000000014901161194e-01", "0.123456789012"]
    doubles = ["20240131", "123456790", "2.024013100000000000e+07", "1700000000.25", "1e-60", "-1e300"]
    summary = report("", *write_cells(floats + doubles), "-o", "out", "--format", "npy")
    for cell, file in zip(floats + doubles, summary["files"], strict=True):
        assert_same(np.load(file["output"]), np.array([[1, float(cell)]], "f4" if cell in floats else "f8"))
        assert file["warnings"] == []
    assert ["--type f64" in note for note in summary["notes"]] == [True]
    assert "type: f64" in " ".join(pixweld("info", f"{len(floats)}.txt").stdout.split())


def write_cells(cells):
    names = [f"{n}.txt" for n in range(len(cells))]
    for name, cell in zip(names, cells, strict=True):
        Path(name).write_text(f"1 {cell}\n")
    return names


@pytest.mark.parametrize(
    ("steps", "cell", "options", "words"),
    [
        ("abs()", "20240131", [], "is rounded to float32, in which the steps compute"),
        ("", "20240131", ["--type", "f32"], "is rounded to float32"),
        ("", "20240131", ["--format", "pfm"], "is rounded to float32"),
        ("", "9007199254740993", ["--format", "tif"], "is rounded to f64"),
        ("", "1152921504606846977", ["--format", "npy"], "is rounded to f64"),
        ("dilate(3)", "9007199254740993", [], "is rounded to f64"),
    ],
)
def test_a_whole_number_is_never_rounded_in_silence(steps, cell, options, words):
    [file] = run_numbered("txt", [f"1 2\n3 {cell}\n".encode()], *options, pipeline=steps)
    assert f"line 2: '{cell}' {words}" in file["warnings"][0]


def test_arithmetic_refuses_a_number_beyond_float32():
    [file] = run_numbered("txt", [b"1 1e39\n"], pipeline="gaussian(1)", status=1)
    assert "line 1: '1e39' is beyond the range of float32" in file["error"]
