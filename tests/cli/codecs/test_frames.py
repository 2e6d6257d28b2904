"""Raw frames and Y4M: their tags, how their YUV is interpreted, and which format is written."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from support import assert_pages, files_in, noise, piped, pixweld, report, save, save_pages, y4m

# The size in bytes of a 5x3 frame in each Y4M colour space.
SPACES = {"420jpeg": 27, "420mpeg2": 27, "420paldv": 27, "420": 27, "422": 33, "444": 45, "mono": 15}
SPACES |= {"420p10": 54, "422p10": 66, "444p10": 90, "mono16": 30, "420p12": 54, "444p16": 90, "mono10": 30}


def header_after(pipeline, header, *options):
    return piped(pipeline, y4m(header), *options)[0].decode().removeprefix("YUV4MPEG2 ").rstrip()


def test_a_copy_keeps_every_byte_of_every_colour_space():
    Path("in").mkdir()
    for space, size in SPACES.items():
        header = f"C{space} W5 H3 XUNKNOWN=1 F30000:1001 Im A128:117 XCOLORRANGE=FULL"
        Path(f"in/{space}.y4m").write_bytes(y4m(header, noise((3, size)) & 3, ["", " Itii XA=b", " I1pp"]))
    result = report("", "in", "-o", "out")
    assert (result["images"], result["frames"], result["pixels"]) == (14, 42, 42 * 15)
    for name in files_in("in"):
        assert Path("out", name).read_bytes() == Path("in", name).read_bytes()


@pytest.mark.parametrize(
    ("pipeline", "options", "before", "after"),
    [
        ("resize(scale=0.5)", "", "W8 H4 A2:2", "W4 H2 A2:2"),
        ("resize(1920, 1080)", "", "W1440 H1080 A4:3", "W1920 H1080 A1:1"),
        ("resize(width=854)", "", "W1920 H1080 A1:1", "W854 H480 A1280:1281"),
        ("crop(0, 0, 6, 4) | rotate(90)", "", "W8 H4 A16:15", "W4 H6 A15:16"),
        ("resize(3, 3)", "", "W8 H4 A0:0", "W3 H3 A0:0"),
        ("", "--out-range full", "W8 H4", "W8 H4 XCOLORRANGE=FULL"),
        ("", "--range limited", "W8 H4 XCOLORRANGE=FULL", "W8 H4 XCOLORRANGE=LIMITED"),
        ("", "--raw-out yuv422p10", "W8 H4 C420jpeg XYSCSS=420JPEG", "W8 H4 C422p10 XYSCSS=422P10"),
        ("", "--raw-out yuv420p", "W8 H4 C444", "W8 H4 C420mpeg2"),
        ("gray()", "--raw-out gray", "W8 H4 C444 XYSCSS=444", "W8 H4 Cmono XCOLORRANGE=FULL"),
        ("channels([0, 0, 0])", "", "W8 H4 Cmono XCOLORRANGE=FULL", "W8 H4 C444 XCOLORRANGE=LIMITED"),
        ("flip(vertical)", "", "W8 H4 It", "W8 H4 Ib"),
        ("flip(vertical)", "", "W8 H5 It", "W8 H5 It"),
        ("crop(0, 1, 8, 4)", "", "W8 H8 Ib", "W8 H4 It"),
        ("box(3)", "--progressive", "W8 H4 It", "W8 H4 Ip"),
    ],
)
def test_tags_stay_true(pipeline, options, before, after):
    assert header_after(pipeline, before, "--format", "y4m", *options.split()) == after


@pytest.mark.parametrize("step", ["median(3)", "resize(4, 4, nearest)", "rotate(90)"])
def test_steps_that_would_mix_fields_are_refused(step):
    assert "--progressive" in piped(step, y4m("W8 H8 It"), status=1)[1]


@pytest.mark.parametrize(
    ("pipeline", "rows"),
    [("", slice(None)), ("flip(vertical)", slice(None, None, -1)), ("crop(0, 3, 4, 7)", slice(3, 10))],
)
def test_the_fields_of_420_keep_their_own_colours(pipeline, rows):
    # Red in one field and blue in the other, with the values that BT.601 gives them.
    planes = [np.repeat(np.tile(pair, count), width) for pair, count, width in
              [((81, 41), 6, 4), ((90, 240), 3, 2), ((240, 110), 3, 2)]]  # fmt: skip
    stream = y4m("W4 H12 It C420mpeg2", [np.concatenate(planes).astype("u1")])
    data, _ = piped(pipeline, stream, "--raw-out", "rgb24", "--matrix", "601")
    expected = np.tile([[[255, 0, 0]], [[0, 0, 255]]], (6, 4, 1))[rows]
    np.testing.assert_allclose(np.frombuffer(data, "u1").reshape(expected.shape), expected, atol=1)
    assert piped("flip(horizontal)", stream)[0] == stream


@pytest.mark.parametrize(
    ("tag", "options", "expected", "words"),
    [
        ("", [], [0, 255], "matrix 601 (assumed), range limited (assumed), chroma linear (assumed)"),
        (" XCOLORRANGE=FULL", [], [16, 235], "range full (from the stream)"),
        (" XCOLORRANGE=FULL", ["--range", "limited"], [0, 255], "range limited (as asked)"),
    ],
)
def test_the_range_is_the_users_or_the_streams_or_assumed(tag, options, expected, words):
    Path("a.y4m").write_bytes(y4m("W2 H1 C422" + tag, [[16, 235, 128, 128]]))
    assert words in str(report("", "a.y4m", "-o", "b", "--raw-out", "rgb24", *options)["notes"])
    assert list(Path("b").read_bytes()[::3]) == expected


def test_the_matrix_describes_the_end_that_is_yuv():
    to_yuv = ["--raw", "rgb24:1x1", "--raw-out", "yuv444p"]
    data, summary = piped("", [255, 0, 0], *to_yuv, "--matrix", "601")
    assert list(data) == [81, 90, 240]
    assert "YUV output: matrix 601 (as asked)" in summary
    assert list(piped("", [255, 0, 0], *to_yuv, "--matrix", "709")[0]) == [63, 102, 240]
    data, _ = piped("", [81, 90, 240], "--raw", "yuv444p:1x1", "--matrix", "601", "--out-matrix", "709")
    np.testing.assert_allclose(list(data), [63, 102, 240], atol=1)


@pytest.mark.parametrize(
    ("space", "options", "expected"),
    [
        ("420mpeg2", [], [100, 120, 140, 140]),
        ("420jpeg", [], [100, 110, 130, 140]),
        ("420jpeg", ["--chroma", "nearest"], [100, 100, 140, 140]),
    ],
)
def test_chroma_is_read_at_the_streams_siting(space, options, expected):
    stream = y4m(f"W4 H1 C{space}", [[128] * 4 + [100, 140, 128, 128]])
    assert list(piped("", stream, "--raw-out", "yuv444p", *options)[0][4:8]) == expected


def test_frames_keep_their_format_where_it_holds_the_result():
    assert list(piped("channels([0])", [1, 2, 3], "--raw", "bgr24:1x1")[0]) == [3, 3, 3]
    data, summary = piped("channels([0, 0, 0])", [7], "--raw", "gray:1x1")
    assert list(data) == [7, 7, 7]
    assert "written as rgb24:1x1" in summary
    stream = piped("", [1, 2, 3, 4, 5, 6, 7, 8], "--raw", "nv12:4x1", "--format", "y4m")[0]
    header = "W4 H1 F25:1 Ip A0:0 C420mpeg2 XCOLORRANGE=LIMITED"
    assert stream == y4m(header, [[1, 2, 3, 4, 5, 7, 6, 8]])


@pytest.mark.parametrize("count", [1, 3])
def test_frames_become_pages_and_pages_frames(count):
    frames = noise((count, 5, 6, 4))
    Path("b.tif").write_bytes(piped("", frames, "--raw", "argb:6x5", "--format", "tif")[0])
    assert_pages("b.tif", np.roll(frames, -1, 3))
    with tifffile.TiffFile("b.tif") as file:
        assert (file.is_bigtiff, file.pages[0].photometric, file.pages[0].extrasamples) == (
            count > 1,
            2,
            (2,),
        )
    pixweld("run", "", "b.tif", "-o", "c", "--raw-out", "argb")
    assert Path("c").read_bytes() == bytes(frames)


def test_grey_with_nodata_becomes_y4m_and_loses_its_tag():
    pixels = save("a.tif", noise((4, 6)), extratags=[(42113, "s", 0, "0")])
    assert "no nodata (0)" in pixweld("run", "", "a.tif", "-o", "a.y4m").stderr
    assert Path("a.y4m").read_bytes().endswith(b"Cmono XCOLORRANGE=FULL\nFRAME\n" + pixels.tobytes())


def test_pages_must_be_alike_to_become_frames():
    pages = save_pages("a.tif", [4, 6], 5, description="Flight 12")
    assert "page 1 gives 5x6" in pixweld("run", "", "a.tif", "-o", "b.y4m", status=1).stderr
    result = pixweld("run", "crop(0, 0, 5, 4)", "a.tif", "-o", "b", "--raw-out", "grayf32")
    assert "no description" in result.stderr
    assert Path("b").read_bytes() == b"".join(bytes(page[:4]) for page in pages)


def test_names_in_a_folder_follow_the_format():
    for name in ["a.nv12", "b.nv12"]:
        Path(name).write_bytes(bytes(6))
    for options in [[], ["--raw-out", "rgb24"], ["--format", "y4m"]]:
        pixweld("run", "", "a.nv12", "b.nv12", "-o", "out", "--raw", "nv12:2x2", *options)
    assert files_in("out") == [f"{stem}.{end}" for stem in "ab" for end in ["nv12", "raw", "y4m"]]


def test_what_is_damaged_or_not_handled_is_refused_by_name():
    whole = y4m("W4 H2 Cmono", [bytes(8)] * 2)
    streams = {
        "C411 is not supported": y4m("W4 H2 C411"),
        "C420p11 is not supported": y4m("W4 H2 C420p11"),
        "no height": y4m("W4"),
        "W0 is not a width": y4m("W0 H2"),
        "H99999999999 is not": y4m("W4 H99999999999"),
        "F25 is not a ratio": y4m("W4 H2 F25"),
        "Ix is not": y4m("W4 H2 Ix"),
        "limit of 8 GiB": y4m("W100000 H100000", [b""]),
        "--max-pixels": y4m("W2000 H2000"),
        "expected 3750000000 bytes": y4m("W50000 H50000", [b"x"]),
        "expected 8 bytes for gray at 4x2, got 7": whole[:-1],
        "ends within the line before frame 1": whole[:-11],
        "ends within its header": whole[:15],
        "frame 1 does not start with FRAME": whole.replace(b"W4", b"W3"),
        "longer than 4096": y4m("W4 H2 X" + "x" * 5000),
    }
    Path("in").mkdir()
    for n, stream in enumerate(streams.values()):
        Path(f"in/{n:02}.y4m").write_bytes(stream)
    result = report("", "in", "-o", "out", "--max-pixels", "1000000", status=1)
    for words, file in zip(streams, result["files"], strict=True):
        assert words in file["error"]
    assert files_in("out") == []


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("a.raw -o b --raw nv12", 2, "FORMAT:WxH"),
        ("a.raw -o b --raw nv13:2x2", 2, "unknown memory format"),
        ("a.raw -o b --raw gray:2x-2", 2, "at least 1x1"),
        ("a.raw -o b --raw gray:4x4", 1, "expected 16 bytes for gray at 4x4, got 12"),
        ("a.raw -o b --raw nv12:2x2 --type f32", 1, "--raw-out"),
        ("a.raw -o b.txt --raw gray:2x2", 1, "holds one frame"),
        ("a.y4m -o b --raw gray:1x1", 1, "leave out --raw"),
        ("a.y4m -o b.tif", 1, "no frames"),
        ("a.y4m -o b.y4m --raw-out nv12", 2, "Y4M cannot hold nv12"),
        ("a.y4m -o b.tif --raw-out rgb24", 2, "--type"),
        ("a.y4m a.tif -o -", 2, "one input"),
        ("a.y4m -o /dev/stdout --json", 2, "standard output"),
        ("a.tif -o b.yuv", 1, "--raw-out"),
        (". -o b --raw gray:2x2", 2, "folder"),
    ],
)
def test_what_cannot_be_meant_is_refused(arguments, status, words):
    Path("a.raw").write_bytes(bytes(12))
    Path("a.y4m").write_bytes(y4m("W4 H2"))
    save("a.tif")
    assert words in pixweld("run", "", *arguments.split(), status=status).stderr
    assert files_in(".") == ["a.raw", "a.tif", "a.y4m"]


def test_info_explain_and_formats():
    Path("a.y4m").write_bytes(y4m("W2 H1 F24:1 C422p10", [bytes(8)] * 3, [" X" + "x" * 20] * 3))
    Path("a.raw").write_bytes(bytes(24))
    text = " ".join(pixweld("info", "a.y4m").stdout.split())
    assert "yuv422p10" in text
    assert "size: 2x1 channels: 3 type: u10 frames: 3 tags: W2 H1 F24:1" in text
    assert "frames: 4" in " ".join(pixweld("info", "a.raw", "--raw", "nv12:2x2").stdout.split())
    text = pixweld("explain", "resize(scale=2)", "a.raw", "--raw", "nv12:2x2", "--raw-out", "rgb24").stdout
    for words in ["result: 4x4", "read    nv12", "matrix 601 (assumed)"]:
        assert words in text
    assert "v210 YUV 4:2:2, 10 bits" in " ".join(pixweld("formats").stdout.split())
