"""JPEG in and out, with Pillow as the reference."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, IptcImagePlugin
from support import (
    assert_all_refused,
    assert_same,
    load,
    noise,
    piped,
    pixweld,
    report,
    save,
    tags,
    write_inputs,
)

END = b"\xff\xd9"
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/">harbour</x:xmpmeta>'


def picture(mode="RGB", size=(45, 37)):
    coarse = noise((9, 9, Image.getmodebands(mode)))
    return Image.frombytes(mode, (9, 9), coarse.tobytes()).resize(size)


def encode(image=None, **options):
    file = io.BytesIO()
    (image or picture()).save(file, "JPEG", **options)
    return file.getvalue()


def decode(data):
    return np.asarray(Image.open(io.BytesIO(data)))


def segment(marker, data):
    return struct.pack(">2BH", 0xFF, marker, len(data) + 2) + data


def with_segments(data, *segments):
    return data[:2] + b"".join(segments) + data[2:]


def patched(data, after, offset, new):
    start = data.index(after) + offset
    return data[:start] + new + data[start + len(new) :]


def test_every_kind_is_read_as_pillow_reads_it():
    files = {
        f"{mode}-{subsampling}-{progressive}": encode(
            picture(mode), subsampling=subsampling, progressive=progressive
        )
        for mode in ("L", "RGB", "CMYK")
        for subsampling in (0, 1, 2)
        for progressive in (False, True)
    }
    files["rgb"] = encode(keep_rgb=True)
    files["ycck"] = patched(encode(picture("CMYK")), b"Adobe", 11, b"\2")
    files["restarts"] = encode(restart_marker_blocks=2)
    files["one pixel"] = encode(picture(size=(1, 1)))
    write_inputs("jpg", files)
    pixweld("run", "exposure(1)", "in", "-o", "out", "--format", "tif")
    for name, data in files.items():
        assert_same(load(f"out/{name}.tif"), decode(data))
    assert tags("out/ycck.tif")[262] == 5


def test_harmless_oddities_pass():
    good = encode()
    files = {
        "between segments": good.replace(b"\xff\xdb", b"stray bytes, and many of them\xff\xff\xdb", 1),
        "few before the end": good[:-2] + b"stray bytes" + END,
        "padded scan": good[:-2] + bytes(300) + END,
        "version": patched(good, b"JFIF", 5, b"\3"),
        "scan parameters": patched(good, b"\xff\xda", 12, b"\0"),
        "trailer": good + b"a video",
    }
    write_inputs("jpg", files)
    messages = pixweld("run", "", "in", "-o", "out", "--format", "tif").stderr
    assert messages.count("data that follows the image") == messages.count("\n") == 1
    for name in files:
        assert_same(load(f"out/{name}.tif"), decode(good))


def test_a_repair_gives_a_warning_and_is_refused_in_place():
    good, restarts = encode(), encode(restart_marker_rows=1)
    spare = bytes(range(1, 200))
    files = {
        "before the end": good[:-2] + spare + END,
        "before a restart": restarts.replace(b"\xff\xd0", spare + b"\xff\xd0", 1),
        "no end": good[:-2] + spare,
        "no end, and a picture": good[:-2] + spare + good,
    }
    write_inputs("jpg", files)
    for file in report("", "in", "-o", "out", "--format", "tif")["files"]:
        assert "may be damaged" in str(file["warnings"])
        assert_same(load(file["output"]), decode(good))
    for file in report("", "in", "--in-place", status=1)["files"]:
        assert Path(file["input"]).read_bytes() == files[Path(file["input"]).stem]


@pytest.mark.parametrize(("mode", "quality"), [("L", 95), ("RGB", 80), ("CMYK", 95)])
def test_progressive_output_has_the_same_pixels(mode, quality):
    picture(mode, (701, 533)).save("a.tif")
    pixweld("run", "", "a.tif", "-o", "b.jpg", "--quality", str(quality))
    pixweld("run", "", "a.tif", "-o", "c.jpg", "--quality", str(quality), "--progressive")
    assert Image.open("c.jpg").info["progressive"]
    assert_same(np.asarray(Image.open("c.jpg")), np.asarray(Image.open("b.jpg")))


def test_the_coefficients_of_progressive_output_count_as_memory():
    save("a.tif", np.zeros((2000, 1000), "u1"))
    pixweld("run", "", "a.tif", "-o", "b.jpg", "--memory", "3M")
    result = pixweld("run", "", "a.tif", "-o", "c.jpg", "--memory", "3M", "--progressive", status=1)
    assert "memory" in result.stderr


def test_silent_damage():
    image = picture(size=(200, 200))
    good, progressive = encode(image), encode(image, progressive=True)
    restarts = encode(image, restart_marker_rows=1)
    scans = progressive.split(b"\xff\xda")
    cases = {
        "half": (good[: len(good) // 2], "truncated"),
        "half progressive": (progressive[: len(progressive) // 2], "truncated"),
        "header": (good[:100], "truncated"),
        "no end": (good[:-2], "truncated"),
        "closed early": (good[:-200] + END, "premature end"),
        "filled up": (good[: len(good) // 2] + bytes(len(good) * 4), "truncated"),
        "cut before a trailer": (good[: len(good) // 2] + good, "premature end"),
        "lost restart": (restarts.replace(b"\xff\xd3", b"\xff\xd5", 1), "instead of RST3"),
        "lost scan": (b"\xff\xda".join(scans[:1] + scans[2:]), "progression"),
        "no image": (good[:20] + END, "ends before any image data"),
    }
    assert_all_refused("jpg", cases, ["", "crop(0, 0, 4, 4)"])


def test_empty_promise_and_kinds_that_are_refused_by_name():
    good, frame = encode(), b"\xff\xc0"
    huge = struct.pack(">2H", 65500, 65500)
    # A flat grey image, whose DC scan can be repeated.
    flat = patched(encode(Image.new("L", (8, 8), 128), progressive=True), b"\xff\xda", 9, b"\0")
    head, scan = flat[: flat.index(b"\xff\xc4", flat.index(b"\xff\xda"))].split(b"\xff\xda")
    cases = {
        "promise": (patched(good, frame, 5, huge), "cannot hold 65500x65500"),
        "progressive": (patched(encode(progressive=True), b"\xff\xc2", 5, huge), "cannot hold 65500x65500"),
        "scans": (head + (b"\xff\xda" + scan) * 600 + END, "limit of 500 scans"),
        "deep": (patched(good, frame, 4, b"\x0c"), "12-bit JPEG"),
        "lossless": (patched(good, frame, 1, b"\xc3"), "lossless JPEG"),
        "hierarchical": (patched(good, frame, 1, b"\xc5"), "hierarchical JPEG"),
        "height": (patched(good, frame, 5, b"\0\0"), "DNL"),
    }
    assert_all_refused("jpg", cases)


@pytest.mark.parametrize(("mode", "quality"), [("L", 95), ("RGB", 90), ("RGB", 89), ("CMYK", 60)])
def test_pieces_join_into_the_picture_that_pillow_would_write(mode, quality):
    image = picture(mode, (1501, 333))
    image.save("a.tif")
    options = ["--format", "jpg", "--quality", str(quality)]
    pixweld("run", "", "a.tif", "-o", "b.jpg", "--threads", "1", *options)
    written = Path("b.jpg").read_bytes()
    assert (
        piped("flip(vertical) | flip(vertical)", Path("a.tif").read_bytes(), "--threads", "4", *options)[0]
        == written
    )
    expected = encode(image, quality=quality, subsampling=2 if mode == "RGB" and quality < 90 else 0)
    assert_same(decode(written), decode(expected))
    assert len(written) < 1.01 * len(expected)
    assert_same(decode(piped("", written, "--format", "tif")[0]), decode(expected))


def test_a_side_is_at_most_65500():
    save("a.tif", np.zeros((1, 65501), "u1"))
    assert "at most 65500" in pixweld("run", "", "a.tif", "-o", "b.jpg", status=1).stderr
    pixweld("run", "crop(0, 0, 65500, 1)", "a.tif", "-o", "b.jpg")
    assert Image.open("b.jpg").size == (65500, 1)


def test_rotated_twice():
    exif = Image.Exif()
    exif[274] = 6
    data = encode(exif=exif)
    output, _ = piped("exposure(1)", data)
    upright = Image.fromarray(np.rot90(decode(data), -1))
    assert_same(decode(output), decode(encode(upright, quality=95, subsampling=0)))
    assert Image.open(io.BytesIO(output)).getexif()[274] == 1


def test_metadata_is_kept_through_jpeg_and_tiff():
    profile = noise(140000).tobytes()
    exif = Image.Exif()
    exif[272] = "Model"
    exif.get_ifd(0x8769)[36867] = "2001:02:03 04:05:06"
    record = b"\x1c\x02\x78\x00\x04pier"
    resources = b"8BIM\x04\x0c\1a\0\0\0\3old\0" + b"8BIM\4\4\0\0\0\0\0\x09" + record + b"\0"
    data = encode(icc_profile=profile, exif=exif, dpi=(300, 200), comment="a remark", xmp=XMP)
    Path("a.jpg").write_bytes(with_segments(data, segment(0xED, b"Photoshop 3.0\0" + resources)))
    for source, target in ("a.jpg", "b.jpg"), ("a.jpg", "c.tif"), ("c.tif", "d.jpg"):
        assert not report("", source, "-o", target)["files"][0].get("warnings")
    assert [tags("c.tif")[number] for number in (270, 700, 34675)] == ["a remark", XMP, profile]
    assert Image.open("b.jpg").info["comment"] == b"a remark"
    assert Image.open("d.jpg").getexif()[270] == "a remark"
    assert Image.open("d.jpg").info["photoshop"][0x40C] == b"old"

    assert pixweld("run", "resize(90, 74)", "a.jpg", "-o", "e.jpg").stderr == ""
    assert 0x40C not in Image.open("e.jpg").info["photoshop"]
    for name, dpi in ("b.jpg", (300, 200)), ("d.jpg", (300, 200)), ("e.jpg", (600, 400)):
        image = Image.open(name)
        assert (image.info["icc_profile"], image.info["xmp"], image.info["dpi"]) == (profile, XMP, dpi)
        assert image.getexif()[272] == "Model"
        assert image.getexif().get_ifd(0x8769)[36867] == "2001:02:03 04:05:06"
        assert IptcImagePlugin.getiptcinfo(image) == {(2, 120): b"pier"}


@pytest.mark.parametrize(("mode", "dpi"), [("RGB", 37.5), ("L", 250000), ("CMYK", 300)])
def test_exif_has_the_resolution_that_jfif_cannot(mode, dpi):
    picture(mode).save("a.tif", dpi=(dpi, dpi))
    pixweld("run", "", "a.tif", "-o", "b.jpg")
    assert Image.open("b.jpg").getexif()[282] == dpi
    pixweld("run", "", "b.jpg", "-o", "c.tif")
    assert Image.open("c.tif").info["dpi"] == (dpi, dpi)


def test_segments_are_kept_while_they_are_true_and_named_when_not():
    kept = [segment(0xE5, b"Maker\0settings"), segment(0xFE, b"first"), segment(0xFE, b"second")]
    stale = [segment(0xE2, b"MPF\0offsets"), segment(0xE2, b"ICC_PROFILE\0\1\2half")]
    data = with_segments(encode(xmp=XMP), *kept, *stale)
    output, messages = piped("invert()", data)
    assert all(each in output for each in kept)
    assert not any(each in output for each in stale)
    assert "ICC profile" in messages
    for other in "png", "tif":
        assert "APP5 Maker" in piped("", data, "--format", other)[1]


def test_what_does_not_fit_a_segment_is_named():
    save("a.tif", extratags=[(700, "B", 70000, b" " * 70000, True)])
    assert "XMP" in pixweld("run", "", "a.tif", "-o", "b.jpg").stderr
    assert "xmp" not in Image.open("b.jpg").info
