"""The defaults for video: matrix, chroma, sizes and bit depth, with FFmpeg as the reference."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from previewing import previewing
from scipy import ndimage
from support import assert_same, load, noise, piped, pixweld, report, y4m

pytestmark = pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="ffmpeg is not installed")

RED = (191, 0, 0)
# Y, U and V of that red, by the equations of the standards.
CODES = {"601": (65, 100, 212), "709": (51, 109, 212), "601 full": (57, 96, 224)}


def ffmpeg(arguments):
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *arguments.split()]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=120).stdout


def frame_of(stream):
    return stream.split(b"\n", 2)[2]


def flat_420(width, height, codes):
    return np.repeat(np.array(codes, "u1"), np.array([4, 1, 1]) * (width * height // 4))


def assert_colour(pixels, colour, tolerance=2):
    assert np.abs(np.reshape(pixels, (-1, len(colour))).astype(int) - colour).max() <= tolerance


def test_standard_definition_has_the_colours_that_ffmpeg_gives_it():
    ffmpeg("-f lavfi -i color=0xbf0000:s=640x480,format=rgb24 -frames 1 -pix_fmt yuv420p theirs.y4m")
    pixweld("run", "", "theirs.y4m", "-o", "red.png")
    assert_colour(Image.open("red.png"), RED)
    pixweld("run", "", "red.png", "-o", "ours.y4m")
    assert_colour(np.frombuffer(ffmpeg("-i ours.y4m -pix_fmt rgb24 -f rawvideo -"), "u1"), RED)


@pytest.mark.parametrize(
    ("width", "height", "tags", "matrix"),
    [
        (1278, 2, "C420mpeg2", "601"),
        (1280, 2, "C420mpeg2", "709"),
        (2, 576, "C420jpeg", "601"),
        (2, 578, "C420jpeg", "709"),
        (1280, 2, "C420jpeg XCOLORRANGE=FULL", "601 full"),
    ],
)
def test_the_matrix_follows_the_size(width, height, tags, matrix):
    stream = y4m(f"W{width} H{height} {tags}", [flat_420(width, height, CODES[matrix])])
    data, summary = piped("", stream, "--raw-out", "rgb24")
    assert_colour(list(data), RED)
    assert f"matrix {matrix[:3]} (assumed)" in summary
    assert piped("exposure(1)", stream)[0] == stream


@pytest.mark.parametrize(
    ("options", "matrix"),
    [("", "709"), ("--raw-out yuv420p", "601"), ("--matrix 601", "601"), ("--out-matrix 601", "601")],
)
def test_y4m_from_a_guessed_matrix_gets_that_of_its_own_size(options, matrix):
    stream = y4m("W4 H400", [flat_420(4, 400, CODES["601"])])
    data, summary = piped("resize(scale=2)", stream, *options.split())
    planes = np.frombuffer(data[-9600:], "u1")
    np.testing.assert_allclose(planes, flat_420(8, 800, CODES[matrix]), atol=1)
    assert ("YUV output: matrix 709" in summary) == (matrix == "709")


def test_rgb_gets_the_matrix_of_the_results_size():
    data, _ = piped("resize(1280, 2)", RED, "--raw", "rgb24:1x1", "--raw-out", "yuv420p")
    assert_same(np.frombuffer(data, "u1"), flat_420(1280, 2, CODES["709"]))


@pytest.mark.parametrize(
    ("name", "order"), [("yuv420p", "prog"), ("yuv420p", "tff"), ("yuv422p12le", "prog")]
)
def test_copies_keep_every_sample(name, order):
    steps = {
        "crop(16, 16, 32, 24)": "crop=32:24:16:16",
        "flip(horizontal)": "hflip",
        "flip(vertical)": "vflip",
        "rotate(180)": "hflip,vflip",
        "exposure(1)": "null",
    }
    if (name, order) == ("yuv420p", "prog"):
        steps["rotate(90)"] = "transpose=clock"
    outputs = "".join(f" -vf {theirs} -f rawvideo {n}.raw" for n, theirs in enumerate(steps.values()))
    source = f"testsrc2=s=96x64:d=0.04,format={name},setfield={order}"
    ffmpeg(f"-f lavfi -i {source} -strict -1 in.y4m{outputs}")
    for n, ours in enumerate(steps):
        stream, summary = piped(ours, Path("in.y4m").read_bytes())
        assert frame_of(stream) == Path(f"{n}.raw").read_bytes(), ours
        assert "chroma not filtered" in summary


def test_a_change_of_depth_does_not_filter_chroma():
    planes = noise(8 * 6 * 3 // 2)
    stream, _ = piped("", y4m("W8 H6 C420jpeg", [planes]), "--raw-out", "yuv420p10", "--format", "y4m")
    assert_same(np.frombuffer(frame_of(stream), "u2"), planes.astype("u2") * 4)


@pytest.mark.parametrize("height", [6, 10])
def test_the_fields_of_420_stay_apart_at_a_height_that_is_no_multiple_of_4(height):
    # Red in one field and blue in the other, with the values that BT.601 gives them.
    shapes = [(height, 4), (height // 2, 2), (height // 2, 2)]
    pairs = [(81, 41), (90, 240), (240, 110)]
    planes = [
        np.repeat(np.resize(pair, rows), width) for pair, (rows, width) in zip(pairs, shapes, strict=True)
    ]
    stream = y4m(f"W4 H{height} It C420mpeg2", [np.concatenate(planes).astype("u1")])
    expected = np.tile([[[255, 0, 0]], [[0, 0, 255]]], (height // 2, 4, 1))
    flipped = piped("flip(vertical)", stream)[0]
    for source, steps, rows in [
        (stream, "", expected),
        (flipped, "", expected[::-1]),
        (stream, "crop(0, 3, 4, 1)", expected[3:4]),
    ]:
        data, summary = piped(steps, source, "--raw-out", "rgb24")
        np.testing.assert_allclose(list(data), rows.ravel(), atol=1)
        assert "warning" not in summary
    noisy = y4m(f"W4 H{height} It", [noise(6 * height)])
    assert piped("exposure(1)", noisy)[0] == noisy


@pytest.mark.parametrize(
    ("steps", "before", "options", "after"),
    [
        ("resize(height=480)", "W1280 H720 A1:1", "", "W854 H480 A1280:1281"),
        ("resize(height=480) | crop(0, 0, 854, 2)", "W1280 H720 C422", "", "W854 H2 C422"),
        ("resize(scale=0.25)", "W1366 H770", "", "W342 H192"),
        ("resize(853, 481)", "W1280 H720", "", "W853 H481"),
        ("resize(height=480)", "W1280 H720 C444", "", "W853 H480 C444"),
        ("resize(height=480)", "W1280 H720 C444", "--raw-out yuv422p", "W854 H480 C422"),
    ],
)
def test_a_derived_side_is_even_where_chroma_is_subsampled(steps, before, options, after):
    assert piped(steps, y4m(before), "--format", "y4m", *options.split())[0] == y4m(after)


def test_the_preview_has_the_same_even_sides():
    Path("a.y4m").write_bytes(y4m("W22 H18", [noise(22 * 27)]))
    with previewing("a.y4m") as preview:
        view = preview.view("resize(height=6)")
        size = {"width": 22, "height": 18, "even": view["image"]["even"]}
        steps = preview.post("outline", pipeline="resize(height=6) | abs()", **size)["steps"]
    assert view["before"]["image"] == view["after"]["image"] == steps[1]["size"] == [8, 6]


def test_deep_y4m_in_both_directions():
    names = ["yuv420p9", "yuv420p12", "yuv422p14", "yuv444p12", "yuv420p16", "gray9", "gray10", "gray12"]
    outputs = "".join(f" -pix_fmt {name}le -strict -1 {name}.y4m" for name in names)
    ffmpeg(f"-f lavfi -i testsrc2=s=32x16:d=0.04,format=gbrp16le,gblur{outputs}")
    report("flip(horizontal)", *(f"{name}.y4m" for name in names), "-o", "out")
    inputs = "".join(f"-i out/{name}.y4m " for name in names)
    ffmpeg(inputs + " ".join(f"-map {n} -vf hflip -f rawvideo {name}.raw" for n, name in enumerate(names)))
    for name in names:
        assert Path(f"{name}.raw").read_bytes() == frame_of(Path(f"{name}.y4m").read_bytes()), name
    pixweld("run", "", "gray12.y4m", "-o", "gray.npy")
    assert np.load("gray.npy").tobytes() == Path("gray12.raw").read_bytes()


def test_deep_input_keeps_its_depth_in_y4m():
    pixels = noise((4, 6, 3), "u2")
    stream, _ = piped("", pixels, "--raw", "rgb48:6x4", "--format", "y4m")
    assert b" C444p16 " in stream
    Path("a.y4m").write_bytes(stream)
    pixweld("run", "", "a.y4m", "-o", "a.tif")
    np.testing.assert_allclose(load("a.tif").astype(int), pixels, atol=2)
    assert b" C422p16 " in piped("", bytes(8), "--raw", "p216:2x1", "--format", "y4m")[0]


def test_grey_of_limited_range_has_black_at_16():
    stream = y4m("W4 H1 Cmono XCOLORRANGE=LIMITED", [[16, 89, 235, 250]])
    assert list(piped("", stream, "--format", "pnm")[0][-4:]) == [0, 85, 255, 255]
    assert list(piped("", stream, "--raw-out", "yuv444p")[0][:4]) == [16, 89, 235, 250]
    assert piped("", stream)[0] == stream
    assert piped("exposure(2)", stream)[0] == y4m("W4 H1 Cmono XCOLORRANGE=LIMITED", [[16, 162, 255, 255]])
    full = "W4 H1 Cmono XCOLORRANGE=FULL"
    assert piped("", stream, "--out-range", "full")[0] == y4m(full, [[0, 85, 255, 255]])
    assert piped("", stream, "--range", "full")[0] == y4m(full, [[16, 89, 235, 250]])
    deep = y4m("W2 H1 Cmono10 XCOLORRANGE=LIMITED", [np.array([64, 940], "u2")])
    assert list(piped("", deep, "--raw-out", "gray")[0]) == [0, 255]


def test_the_unused_byte_reaches_no_step_and_is_written_as_opaque():
    pixels = np.tile(np.array([10, 20, 30, 0], "u1"), 16)
    assert list(piped("resize(1, 1)", pixels, "--raw", "bgr0:4x4")[0]) == [10, 20, 30, 255]
    assert list(piped("invert()", pixels[:4], "--raw", "0rgb:1x1", "--raw-out", "rgba")[0]) == [
        235,
        225,
        255,
        255,
    ]
    assert "no channel 3" in piped("channels([3])", pixels, "--raw", "bgr0:4x4", status=1)[1]


def test_ranks_of_padded_pixels_are_those_of_their_colours():
    pixels = noise((9, 14, 4))
    expected = np.full_like(pixels, 255)
    expected[..., 1:] = ndimage.median_filter(pixels[..., :3], (3, 3, 1), mode="nearest")
    assert piped("median(3)", pixels, "--raw", "bgr0:14x9", "--raw-out", "0bgr")[0] == expected.tobytes()


def test_a_long_header_loses_what_is_redundant_and_then_digits_of_its_aspect():
    tags = "F24000:1001 Ip A1:1 C420mpeg2 XYSCSS=420MPEG2 XCOLORRANGE=LIMITED"
    header, summary = piped("resize(width=1998)", y4m(f"W4096 H2160 {tags}"))
    assert header == y4m("W1998 H1054 F24000:1001 Ip A134912:134865 C420mpeg2 XCOLORRANGE=LIMITED")
    assert "warning" not in summary
    header, summary = piped("resize(width=1998)", y4m(f"W4096 H2160 {tags} XCAMERA=NUMBER_7"))
    assert len(header) <= 96
    assert b" XCAMERA=NUMBER_7" in header
    across, down = header.split(b" A")[1].split()[0].split(b":")
    assert int(across) / int(down) == pytest.approx(134912 / 134865, rel=1e-4)
    assert "warning" not in summary


def test_ffmpeg_reads_the_result_whatever_tags_came_in():
    frames = noise((2, 12))
    header = f"W4 H2 F25:1 C420JPEG Note=Wide XSHORT X{'a' * 70} XCOLORRANGE=FULL"
    original = y4m(header, frames, [f" XSHORT X{'b' * 70}", ""])
    Path("a.y4m").write_bytes(original)
    messages = pixweld("run", "", "a.y4m", "-o", "b.y4m").stderr
    assert "lacks the tag Xaaa" in messages
    assert "lacks tags of some frames" in messages
    assert Path("b.y4m").read_bytes().count(b" XSHORT") == 2
    assert ffmpeg("-i b.y4m -f rawvideo -") == frames.tobytes()
    pixweld("run", "invert()", "a.y4m", "--in-place", status=1)
    assert Path("a.y4m").read_bytes() == original
