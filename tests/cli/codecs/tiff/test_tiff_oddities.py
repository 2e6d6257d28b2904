"""TIFFs that other programs read, though they are old, flawed or not in RGB."""

import io
import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from support import assert_same, files_in, noise, pixweld, save, tags
from tiffs import build, copy_all, picture

EOL = "000000000001"
WHITE_RUNS = {0: "00110101", 3: "1000", 5: "1100", 8: "10011", 11: "01000", 16: "101010"}
BLACK_RUNS = {2: "11", 5: "0011", 8: "000101"}


def assert_fails_in_place(path, cause):
    before = Path(path).read_bytes()
    assert cause in pixweld("run", "invert()", path, "--in-place", status=1).stderr
    assert Path(path).read_bytes() == before


def bilevel(path):
    return np.asarray(Image.open(path).convert("L"))


def fax_codes(runs):
    return "".join((BLACK_RUNS if n % 2 else WHITE_RUNS)[run] for n, run in enumerate(runs))


def save_fax(path, height, bits, fields=None):
    """Writes a Group 3 fax page that is 16 pixels wide."""
    data = np.packbits([int(bit) for bit in bits]).tobytes()
    build(path, (height, 16), [data], {258: 1, 259: 3, 262: 0} | (fields or {}))


def fax(path, lines):
    """Writes a fax. Each of `lines` is a list of run lengths, starting with a white run."""
    save_fax(path, len(lines), "".join(EOL + fax_codes(runs) for runs in lines) + EOL * 6)


def test_a_lone_strip_with_a_byte_count_of_zero_is_read_but_not_replaced():
    pixels = noise((30, 40)) > 200
    Image.fromarray(pixels).save("a.tif", compression="group4")
    start, size = tags("a.tif")[273][0], tags("a.tif")[279][0]
    group4 = Path("a.tif").read_bytes()[start : start + size]
    build("in/4.tif", pixels.shape, [group4], {258: 1, 259: 4, 279: 0})
    grey = pixels * np.uint8(255)
    for codec, encode in {1: bytes, 5: imagecodecs.lzw_encode, 8: imagecodecs.zlib_encode}.items():
        build(f"in/{codec}.tif", pixels.shape, [encode(grey.tobytes())], {259: codec, 279: 0})
    for file in copy_all().values():
        assert_same(bilevel(file["output"]), grey)
        assert "StripByteCounts" in str(file["warnings"])
    assert_fails_in_place("in/4.tif", "StripByteCounts")

    build("cut.tif", pixels.shape, [group4[: size // 2]], {258: 1, 259: 4, 279: 0})
    assert "damaged" in pixweld("run", "", "cut.tif", "-o", "b.tif", status=1).stderr


@pytest.mark.parametrize("bad", [(3, 5), (11, 8)])
def test_a_fax_line_of_the_wrong_length_is_read_as_pillow_reads_it(bad):
    lines = [(3, 5, 8), (16,), (8, 8), (0, 5, 11)] * 5
    fax("a.tif", [*lines[:7], bad, *lines[7:]])
    assert "damaged lines" in pixweld("run", "", "a.tif", "-o", "b.tif").stderr
    assert_same(bilevel("b.tif"), bilevel("a.tif"))
    assert_fails_in_place("a.tif", "damaged lines")

    fax("a.tif", [bad] * 10 + lines)
    assert "too many" in pixweld("run", "", "a.tif", "-o", "c.tif", status=1).stderr


@pytest.mark.parametrize("damaged", [[7], [3, 20, 30]])
def test_a_fax_that_has_lost_marks_between_lines_ends_in_white_lines(damaged):
    lines = [(3, 5, 8), (16,), (8, 8), (0, 5, 11)] * 10
    marks = ["000001000001" if n in damaged else EOL for n in range(len(lines))]
    save_fax("a.tif", 40, "".join(mark + fax_codes(runs) for mark, runs in zip(marks, lines, strict=True)))
    fax("left.tif", [runs for n, runs in enumerate(lines) if n not in damaged] + [(16,)] * len(damaged))
    assert "damaged lines" in pixweld("run", "", "a.tif", "-o", "b.tif").stderr
    assert_same(bilevel("b.tif"), bilevel("left.tif"))
    assert_fails_in_place("a.tif", "damaged lines")


def test_a_lost_mark_leaves_the_other_strips_of_a_fax_alone():
    line = EOL + fax_codes((3, 5, 8))
    strips = [line * 5 + "1" + line[1:] + line * 4, line * 10, line * 10]
    blocks = [np.packbits([int(bit) for bit in bits]).tobytes() for bits in strips]
    build("a.tif", (30, 16), blocks, {258: 1, 259: 3, 262: 0, 278: 10})
    fax("left.tif", [(3, 5, 8)] * 9 + [(16,)] + [(3, 5, 8)] * 20)
    assert "damaged lines" in pixweld("run", "", "a.tif", "-o", "b.tif", "--threads", "1").stderr
    assert_same(bilevel("b.tif"), bilevel("left.tif"))


def test_a_fax_that_is_cut_short_is_an_error():
    line = EOL + fax_codes((3, 5, 8))
    save_fax("in/many lines.tif", 40, line * 35)
    save_fax("in/within a line.tif", 40, line * 38 + EOL + fax_codes((3, 5)))
    save_fax("in/stated length.tif", 40, line * 39, {279: 4000})
    save_fax("in/no length.tif", 40, line * 30, {279: 0})
    for name, file in copy_all(status=1).items():
        assert file["status"] != "ok", name


@pytest.mark.parametrize(("mode", "subsampling"), [("L", 0), ("RGB", 0), ("RGB", 1), ("RGB", 2)])
def test_old_style_jpeg_is_read_as_pillow_reads_it(mode, subsampling):
    stream = io.BytesIO()
    Image.fromarray(noise((37, 45, 3))).convert(mode).save(stream, "JPEG", subsampling=subsampling)
    data = stream.getvalue()
    fields = {259: 6, 512: 1, 513: 8, 514: len(data)}
    build("a.tif", (37, 45), [data], fields | ({258: [8] * 3, 262: 6, 277: 3} if mode == "RGB" else {}))
    assert pixweld("run", "", "a.tif", "-o", "b.tif").stderr == ""
    assert_same(picture("b.tif"), np.asarray(Image.open("a.tif" if mode == "RGB" else stream)))

    build(
        "cut.tif", (37, 45), [data[:-300]], fields | {514: len(data) - 300} | {258: [8] * 3, 262: 6, 277: 3}
    )
    assert "damaged" in pixweld("run", "", "cut.tif", "-o", "c.tif", status=1).stderr


def test_spare_bytes_in_jpeg_data_are_a_repair():
    marker = b"\xff\xd9"
    data = imagecodecs.jpeg8_encode(noise((16, 24)))
    build("a.tif", (16, 24), [data.replace(marker, b"\1" * 12 + marker)], {259: 7})
    assert "spare bytes" in pixweld("run", "", "a.tif", "-o", "b.tif").stderr
    assert_same(picture("b.tif"), imagecodecs.jpeg8_decode(data))
    assert_fails_in_place("a.tif", "spare bytes")


def test_lab_becomes_srgb_as_in_little_cms():
    lab, srgb = ImageCms.createProfile("LAB"), ImageCms.createProfile("sRGB")
    signed = noise((20, 300, 3))
    signed[..., 1:] = signed[..., 1:].view("i1") // 8
    signed[..., 0] = signed[..., 0] // 3 + 100
    offset = signed ^ np.array([0, 128, 128], "u1")
    profile = [(34675, 7, None, ImageCms.ImageCmsProfile(lab).tobytes())]
    save("in/cie.tif", signed, photometric="cielab", extratags=profile)
    save("in/icc.tif", offset.transpose(2, 0, 1), photometric="icclab", planarconfig="separate")
    save("in/cie16.tif", signed * np.array([257, 256, 256], "u2"), photometric="cielab", compression="lzw")
    save("in/icc16.tif", offset * np.uint16(256), photometric="icclab", byteorder=">")
    save("in/alpha.tif", np.dstack([signed, signed[..., 0]]), photometric="cielab", extrasamples=[2])
    expected = np.asarray(ImageCms.profileToProfile(Image.open("in/cie.tif"), lab, srgb, outputMode="RGB"))
    for name, file in copy_all().items():
        result = picture(file["output"])
        if name.endswith("16"):
            # Little CMS is exact for 16 bits, and interpolates for 8.
            assert np.abs(result / 257 - expected).max() < 4
            assert np.abs(np.mean(result / 257 - expected)) < 0.2
        else:
            assert_same(result[..., :3], expected)
        assert tags(file["output"])[262] == 2
        assert 34675 not in tags(file["output"])
        assert len(file["warnings"]) == 1
    assert_same(picture("out/alpha.tif")[..., 3], signed[..., 0])
    assert_fails_in_place("in/cie.tif", "Lab")


def test_sound_files_beyond_the_limits_are_not_called_damaged():
    for bits, dtype in [(8, "u1"), (16, "u2")]:
        data = imagecodecs.jpeg8_encode(noise((8, 8), dtype), lossless=True, bitspersample=bits)
        build(f"in/lossless JPEG.{bits}.tif", (8, 8), [data], {258: bits, 259: 7})
    many = [(55000 + n, "H", 1, 1) for n in range(4100)]
    save("in/4,096 tags.first.tif", extratags=many)
    with tifffile.TiffWriter("in/4,096 tags.later.tif", bigtiff=True, byteorder=">") as file:
        file.write(noise((4, 4)))
        file.write(noise((4, 4)), extratags=many)
    for name, file in copy_all(status=1).items():
        cause = file["error"].removeprefix(file["input"])
        assert name.split(".")[0] in cause
        assert "damaged" not in cause
    assert files_in("out") == []

    Path("a.tif").write_bytes(b"II" + struct.pack("<HIH", 42, 8, 4100) + noise((60000,)).tobytes())
    assert "damaged" in pixweld("run", "", "a.tif", "-o", "b.tif", status=1).stderr
