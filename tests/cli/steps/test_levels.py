"""Levels in stored units, and the error for a level that looks like a stored number."""

import re
from pathlib import Path

import numpy as np
import pytest
import rasterio
import scipy.ndimage
from maps import read_map, write_map
from PIL import Image
from support import assert_same, files_in, load, noise, piped, pixweld, report, save, y4m

CODES = np.arange(256, dtype="u1").reshape(16, 16)


def result_of(pipeline, name="in.tif", *options):
    pixweld("run", pipeline, name, "-o", "out.npy", *options)
    return np.load("out.npy")


def offers_for(pipeline, name="in.tif", *options):
    """Returns the three calls that the error suggests: in stored units, as a fraction, and literally."""
    error = report(pipeline, name, "-o", "refused.npy", *options, status=1)["files"][0]["error"]
    assert not Path("refused.npy").exists()
    return re.search(r"write (\w+\(.*\)) or (\w+\(.*\))\. If .* write (\w+\(.*\))$", error).groups()


def test_a_threshold_on_a_code_parts_it_from_the_next_at_every_type():
    types = ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"]
    for dtype in types:
        save(f"in/{dtype}.tif", np.array([[0, 112, 113, 114]], dtype))
    pixweld("run", "threshold(113, units=stored)", "in", "-o", "out")
    for dtype in types:
        white = 1 if dtype[0] == "f" else np.iinfo(dtype).max
        assert_same(load(f"out/{dtype}.tif"), np.array([[0, 0, 0, white]], dtype))


@pytest.mark.parametrize(
    ("pipeline", "expected"),
    [
        ("threshold(127)", (CODES > 127) * 255),
        ("clamp(16, 235)", CODES.clip(16, 235)),
        ("linear(1, offset=-50)", CODES.clip(50) - 50),
        ("color_matrix([[1]], offset=[20])", CODES.clip(0, 235) + 20),
        (
            "erode(3, border=constant, fill=114)",
            scipy.ndimage.minimum_filter(CODES, 3, mode="constant", cval=114),
        ),
    ],
)
def test_both_offered_spellings_give_the_right_picture(pipeline, expected):
    save("in.tif", CODES)
    stored, fraction, literal = offers_for(pipeline)
    assert stored.endswith("units='stored')")
    assert "units" not in fraction
    assert_same(result_of(stored), expected.astype("u1"))
    assert_same(result_of(fraction), expected.astype("u1"))
    assert (result_of(literal) != expected).any()


def test_heights_take_an_offset_and_a_floor_in_metres():
    heights = save("in.tif", np.array([[-400, 0, 8000, 32000]], "i2"))
    assert_same(result_of(offers_for("linear(1, offset=50)")[0]), heights + 50)
    assert_same(result_of("clamp(100, units=stored)"), heights.clip(100))
    save("in.tif", heights.astype("f4"))
    assert "give high" in pixweld("run", "clamp(100, units=stored)", "in.tif", "-o", "a.tif", status=1).stderr


def test_differences_of_levels_are_in_stored_units_too():
    pixels = save("in.tif", noise((9, 14), "u2") // 64)
    stored = offers_for("normalize(500, 250)")[0]
    np.testing.assert_allclose(result_of(stored), (pixels - 500.0) / 250, atol=1e-5)
    stored = offers_for("bilateral(2, 2, 200)")[0]
    assert_same(result_of(stored), result_of(f"bilateral(2, 2, {200 / 65535})"))


@pytest.mark.parametrize(
    ("before", "passing", "refused"),
    [
        ("exposure(0.1)", 2, 2.1),
        ("exposure(100)", 200, 201),
        ("exposure(100) | clamp()", 2, 3),
        ("exposure(-50) | abs() | gamma(2)", 14, 15),
        ("linear([100, 1, 1]) | channels([1])", 2, 3),
        ("normalize(0.5, 0.1)", 10, 11),
        ("color_matrix([[3, 4, -1]], offset=1)", 16, 17),
        ("laplacian()", 8, 9),
        ("sobel()", 8.9, 9),
        ("sharpen(2)", 18, 19),
        ("unsharp(1, 3)", 8, 9),
        ("convolve([[1, 2, 1], [2, 4, 2], [1, 2, 1]])", 32, 33),
        ("gaussian(2) | box(5) | median(3) | resize(5, 5, area)", 2, 3),
        ("resize(scale=2)", 3, 4),
        ("box(3, border=constant, fill=40, units=fraction)", 80, 81),
    ],
)
def test_a_level_may_be_twice_what_can_reach_its_step(before, passing, refused):
    save("in.tif")
    pixweld("explain", f"{before} | clamp({-passing}, {passing})", "in.tif")
    error = pixweld("explain", f"{before} | threshold({-refused})", "in.tif", status=1).stderr
    assert f"threshold({-refused}, units='stored')" in error


def test_only_finite_levels_in_use_on_integers_are_doubtful():
    save("in.tif", CODES)
    assert_same(result_of("clamp(-inf, inf) | dilate(3, fill=114) | exposure(1000)")[0, :1], np.uint8([255]))
    save("in.tif", CODES.astype("f4"))
    assert_same(result_of("threshold(127)"), (CODES > 127).astype("f4"))


def write_depth(bits):
    return write_map("in.tif", CODES[None].astype("u2" if bits > 8 else "u1") % 2**bits, nbits=bits)[0]


def write_pgm():
    Path("in.tif").write_bytes(b"P5 16 16 1000\n" + CODES.astype(">u2").tobytes())
    return CODES


def write_indices():
    return write_map("in.tif", CODES[None], colors={n: (n * 7 % 256, 0, n, 255) for n in range(256)})[0]


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (lambda: write_depth(4), []),
        (lambda: write_depth(12), []),
        (write_pgm, []),
        (write_indices, ["--palette", "indices"]),
    ],
)
def test_stored_means_the_numbers_of_the_file(write, options):
    codes = write()
    stored, fraction, _ = offers_for("clamp(5, 11)", "in.tif", *options)
    assert (result_of(stored, "in.tif", *options) == codes.clip(5, 11)).all()
    assert (result_of(fraction, "in.tif", *options) == codes.clip(5, 11)).all()


def test_a_transparent_colour_leaves_the_codes_of_a_low_depth():
    bits = CODES % 3 == 0
    Image.fromarray(bits).save("in.png", transparency=0)
    assert_same(result_of("linear(-1, offset=1, units=stored)", "in.png")[..., 0] > 0, ~bits)


def test_a_mask_does_not_make_floats_of_integers():
    valid = CODES % 5 > 0
    write_map("in.tif", CODES[None], valid)
    assert "units=stored" in pixweld("run", "threshold(127)", "in.tif", "-o", "out.tif", status=1).stderr
    assert files_in(".") == ["in.tif"]
    pixweld("run", "threshold(127, units=stored)", "in.tif", "-o", "out.tif")
    assert_same(read_map("out.tif")[0][0][valid], np.uint8(255) * (CODES[valid] > 127))


def test_video_of_10_bits_counts_to_1023():
    luma = np.array([99, 100, 600, 1000], "<u2")
    stream = y4m("W2 H2 F25:1 Ip C444p10 XCOLORRANGE=FULL", [np.r_[luma, [512] * 8].astype("<u2").tobytes()])
    assert "white is 1023" in piped("clamp(100, 700)", stream, status=1)[1]
    result = np.frombuffer(piped("clamp(100, 700, units=stored)", stream)[0][-24:], "<u2")
    assert_same(result[:4], luma.clip(100, 700))


def test_the_advice_suits_what_reaches_the_step():
    save("a.tif", CODES)
    error = pixweld("run", "normalize(0.5, 0.5) | clamp(-3, 3)", "a.tif", "-o", "b.tif", status=1).stderr
    assert re.findall(r"clamp\(.*?\)", error)[0] == "clamp(-3, 3, units='fraction')"
    assert "clamp(16, units='stored')" in pixweld("run", "clamp(16)", "a.tif", "-o", "b.tif", status=2).stderr


def test_a_fill_keeps_all_its_digits_under_a_rank():
    save("a.tif", np.zeros((2, 2), "i4"))
    pixweld("run", "dilate(3, border=constant, fill=1073741827, units=stored)", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), np.full((2, 2), 1073741827, "i4"))


def test_steps_are_numbered_as_typed_whatever_a_file_adds():
    Path("a.y4m").write_bytes(b"YUV4MPEG2 W2 H2 F25:1 Cmono XCOLORRANGE=LIMITED\nFRAME\n" + bytes(4))
    save("a.tif", noise((4, 6)), extratags=[(274, "H", 1, 5)])
    for name in ("a.y4m", "a.tif"):
        for step in ("threshold(127)", "channels([3])"):
            assert "step 2, " in pixweld("run", f"abs() | {step}", name, "-o", "b.png", status=1).stderr


def test_a_stored_offset_keeps_the_scale_and_unit_of_a_map():
    write_map("in.tif", CODES[None].astype("i2"))
    with rasterio.open("in.tif", "r+") as file:
        file.scales, file.units = [0.5], ["m"]
    pixweld("run", "linear(1, offset=50, units=stored)", "in.tif", "--in-place")
    with rasterio.open("in.tif") as file:
        assert (file.scales, file.units, file.read(1)[0, 0]) == ((0.5,), ("m",), 50)
