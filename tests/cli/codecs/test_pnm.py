"""PBM, PGM, PPM, PAM and PFM. The references are Pillow, and NumPy code after the formats' definitions."""

import io
import resource
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from support import (
    SANITIZED,
    assert_pages,
    assert_same,
    files_in,
    limit_data,
    load,
    noise,
    piped,
    pixweld,
    report,
    run_numbered,
    save,
    tags,
)

# The first samples are a newline, a space and "#", which could be mistaken for part of the header.
GREY = np.array([[10, 32, 35], [13, 255, 10]], "u1")
RAW = GREY.tobytes()

SPELLINGS = {
    "usual": b"P5\n3 2\n255\n" + RAW,
    "one line": b"P5 3 2 255 " + RAW,
    "any white space": b"P5\t\v 003\f\n\n2\r255\t" + RAW,
    "a long gap": b"P5" + b" " * 20000 + b"3 2 255\n" + RAW,
    "CR": b"P5\r3 2\r255\r" + RAW,
    "CRLF": b"P5\r\n3 2\r\n255\r\n" + RAW,
    "CRLF, but only at the last": b"P5 3 2 255\r\n" + RAW,
    "CRLF, and another at the end": b"P5\r\n3 2\r\n255\r\n" + RAW + b"\r\n",
    "a line end at the end": b"P5\n3 2\n255\n" + RAW + b"\n",
    "a trailing space": b"P5 \n3 2 \n255 \n" + RAW,
    "comments": b"P5#a\n3#b\r2 # 7 7\n#\n255#c\n" + RAW,
    "a last comment": b"P5\n3 2\n255\n# made by hand\n" + RAW,
    "a last comment and a line end": b"P5\n3 2\n255#c\n\n" + RAW,
    "a comment within a number": b"P5\n3 2\n25#c\n5\n" + RAW,
    "plain": b"P2\n3 2\n255\n10 32 35\n13 255 10",
    "plain, with comments": b"P2 3 2 255 #a\r\n010 32#b\r\n35\t13\r\n\r\n255 10\r\n# the end",
    "PAM": b"P7\n# a\nHEIGHT 2\nWIDTH 3\nDEPTH 1\nMAXVAL 255\nTUPLTYPE GRAYSCALE\nENDHDR\n" + RAW,
}

FAULTS = [
    (b"P5\n3 2\n255\n" + RAW[:-1], "truncated PNM: 3x2 needs 6 bytes of samples, but 5 are left"),
    (b"P5\r\n3 2\r\n255\r\n" + RAW[:-1], "but 5 are left"),
    (b"P4\n9 2\nabc", "needs 4 bytes"),
    (b"PF\n1 1\n-1\nabcd", "needs 12 bytes"),
    (b"P2\n3 2\n255\n100 100 100 100 100\n", "truncated PNM: it ends before its last sample"),
    (b"P2\n3 3\n", "truncated PNM: it ends in its header, at the maxval"),
    (b"P5", "truncated PNM"),
    (b"P5 3 2 255\n" + RAW + b"P5 3 2 255\nabc", "page 1: truncated"),
    (b"P5 3 2 255\n" + RAW + b"P", "page 1: truncated"),
    (b"P5 3 2 254\n" + RAW, "the sample at byte 15 is above the maxval, 254"),
    (b"P5 1 2 1000\n\3\xe8\3\xe9", "the sample at byte 14 is above the maxval, 1000"),
    (b"P2 2 1 9\n9 10\n", "above the maxval, 9"),
    (b"P1 2 1\n0 2\n", "above the maxval, 1"),
    (b"P2 2 1 9\n1 -2\n", "byte 11 is not a whole number"),
    (b"P2 2 1 9\n1 2.5\n", "byte 11 is not a whole number"),
    (b"P2 2 1 9\n1 2 3\n", "more samples than the 2x1"),
    (b"P5\r\n3 2\r\n255\r\n" + b"ab\r\ndef", "copied as text"),
    (b"P5 0 2 255\n", "the width is '0'"),
    (b"P5 3 -2 255\n", "the height is '-2'"),
    (b"P5 3 2\n\xff\0abcd\n", "the maxval is '??abcd'"),
    (b"P5 1 1 65536\nab", "maxval, 65536, is past the limit of 65535"),
    (b"P6 4294967296 4294967296 255\n", "past the limit of 2 GiB a row"),
    (b"Pf 1 1 0\nabcd", "the scale is '0'"),
    (b"Pf 1 1 nan\nabcd", "the scale is 'nan'"),
    (b"P7\nWIDTH 1\nHEIGHT 1\nMAXVAL 1\nENDHDR\n\0", "needs all of"),
    (b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 257\n", "depth, 257, is past the limit"),
    (b"P7 332\n#END_OF_COMMENTS\n1 1 255\na", "XV thumbnails are not supported"),
]


def raw(pixels, maxval=255):
    header = f"P{3 + pixels.ndim}\n{pixels.shape[1]} {pixels.shape[0]}\n{maxval}\n"
    return header.encode() + pixels.astype(">u2" if maxval > 255 else "u1").tobytes()


def plain(pixels, maxval):
    header = f"P{pixels.ndim}\n{pixels.shape[1]} {pixels.shape[0]}\n{maxval}\n"
    return (header + " ".join(map(str, pixels.flat)) + "\n").encode()


def pfm(pixels, scale="-1.0"):
    header = f"P{'f' if pixels.ndim == 2 else 'F'}\n{pixels.shape[1]} {pixels.shape[0]}\n{scale}\n"
    return header.encode() + pixels[::-1].astype("<f4" if scale[0] == "-" else ">f4").tobytes()


def pam(pixels, kind):
    height, width, depth = pixels.shape
    header = f"P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {depth}\nMAXVAL 255\nTUPLTYPE {kind}\nENDHDR\n"
    return header.encode() + pixels.tobytes()


def test_headers_are_read_as_programs_write_them():
    for spelling, file in zip(
        SPELLINGS, run_numbered("pnm", SPELLINGS.values(), "--format", "tif"), strict=True
    ):
        assert np.array_equal(load(file["output"]), GREY), spelling
        assert file["warnings"] == [], spelling


def test_damage_is_an_error_with_its_cause():
    files = run_numbered("pnm", [content for content, _ in FAULTS], status=1)
    for (content, words), file in zip(FAULTS, files, strict=True):
        assert words in (file["error"] or ""), content
    assert files_in("out") == []


def test_damage_shows_in_rows_that_a_crop_leaves_out():
    [file] = run_numbered("pnm", [b"P5 1 3 100\n\1\2\xff"], pipeline="crop(0, 0, 1, 1)", status=1)
    assert "above the maxval" in file["error"]


def test_a_header_without_samples_fails_before_any_allocation():
    limit = None if SANITIZED else lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    for kind in "123456fF":
        Path(f"{kind}{ord(kind)}.pnm").write_text(f"P{kind}\n100000 100000\n1\n")
    files = report("", ".", "-o", "out", status=1, preexec_fn=limit)["files"]
    assert ["truncated PNM: 100000x100000 needs" in file["error"] for file in files] == [True] * 8


@pytest.mark.parametrize("spell", [raw, plain])
def test_any_maxval_is_scaled_to_the_nearest_code_in_png(spell):
    maxvals = [1, 2, 6, 100, 255, 256, 1023, 4095, 65534, 65535]
    ramps = [np.linspace(0, maxval, 1200).astype(int).reshape(20, 20, 3) for maxval in maxvals]
    files = run_numbered("pnm", list(map(spell, ramps, maxvals)), "--format", "png")
    for maxval, ramp, file in zip(maxvals, ramps, files, strict=True):
        dtype, white = ("u2", 65535) if maxval > 255 else ("u1", 255)
        np.testing.assert_allclose(imagecodecs.imread(file["output"]), ramp * white / maxval, atol=0.505)
        assert imagecodecs.imread(file["output"]).dtype == dtype


def test_in_a_bitmap_one_is_black():
    bitmaps = [noise((5, width), seed=width) % 2 for width in [1, 7, 8, 9, 67]]
    contents = [b"P4 %d 5\n" % bits.shape[1] + (~np.packbits(1 - bits, 1)).tobytes() for bits in bitmaps]
    contents += [b"P1 %d 5\n" % bits.shape[1] + (bits + ord("0")).tobytes() for bits in bitmaps]
    for bits, content, file in zip(bitmaps * 2, contents, run_numbered("pnm", contents), strict=True):
        assert_same(np.asarray(Image.open(file["output"])), bits == 0)
        assert_same(np.asarray(Image.open(io.BytesIO(content)).convert("L")), 255 - 255 * bits)


def test_tall_images_go_in_and_out_in_bands():
    images = [
        noise((900, 301, 3)),
        noise((900, 401), "u2"),
        noise((700, 101, 3), "f4"),
        noise((900, 201), "f4"),
    ]
    contents = [raw(images[0]), raw(images[1], 65535), pfm(images[2]), pfm(images[3])]
    for pixels, content, file in zip(
        images, contents, run_numbered("pnm", contents, "--format", "tif"), strict=True
    ):
        assert_same(load(file["output"]), pixels)
        pixweld("run", "", file["output"], "-o", "back.pnm")
        assert Path("back.pnm").read_bytes() == content
    assert_same(np.asarray(Image.open("back.pnm")), images[3])
    assert piped("", contents[2])[0] == contents[2]


def test_the_last_rows_can_be_read_first():
    pixels = noise((1500, 200))
    shift = "correlate([[1], [0], [0]], border=wrap)"
    files = run_numbered(
        "pnm", [raw(pixels), plain(pixels, 255), pfm(pixels)], "--format", "tif", pipeline=shift
    )
    for file in files:
        assert np.array_equal(load(file["output"]), np.roll(pixels, 1, 0))


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need more address space")
def test_a_pfm_is_not_held_in_memory_to_flip_it():
    with open("a.pfm", "wb") as file:
        file.write(b"Pf\n4096 8192\n-1.0\n" + np.float32(7).tobytes())
        file.truncate(file.tell() - 4 + (128 << 20))
    pixweld("run", "exposure(2)", "a.pfm", "-o", "b.pfm", "--threads", "2", preexec_fn=limit_data(96))
    assert np.fromfile("b.pfm", "<f4", 2, offset=18).tolist() == [14, 0]


def test_the_scale_of_a_pfm_is_kept_and_not_applied():
    pixels = noise((4, 5), "f4")
    pixels[0, :3] = [np.inf, -0.0, 1e-42]
    files = run_numbered("pnm", [pfm(pixels, "2.5"), pfm(pixels, "-1,000000")])
    assert [Path(file["output"]).read_bytes() for file in files] == [pfm(pixels, "-2.5"), pfm(pixels)]
    assert "no PFM scale (2.5)" in pixweld("run", "", "0.pnm", "-o", "a.npy").stderr
    assert "no PFM scale (2.5)" in pixweld("run", "", "0.pnm", "-o", "a.tif").stderr
    assert_same(load("a.tif"), pixels)


def test_several_images_are_pages():
    pages = [noise((2, 3)), noise((4, 1, 3), "u2"), noise((3, 2), "f4"), noise((1, 5, 3))]
    whole = raw(pages[0]) + raw(pages[1], 65535) + pfm(pages[2]) + raw(pages[3])
    Path("a.pnm").write_bytes(
        plain(pages[0], 255) + raw(pages[1], 65535) + b"\n" + pfm(pages[2]) + raw(pages[3])
    )
    pixweld("run", "", "a.pnm", "-o", "b.tif")
    assert_pages("b.tif", pages)
    pixweld("run", "", "b.tif", "-o", "c.pnm")
    assert Path("c.pnm").read_bytes() == whole
    assert "P2, plain, maxval 255" in pixweld("info", "a.pnm").stdout
    frames = piped("", RAW * 3, "--raw", "gray:3x2", "--format", "pnm")[0]
    assert frames == raw(GREY) * 3


def test_what_follows_the_last_image_is_named():
    [file] = run_numbered("pnm", [raw(GREY) + b"extra"])
    assert "lacks the 5 bytes after its last image" in file["warnings"][0]
    assert Path(file["output"]).read_bytes() == raw(GREY)


def test_comments_are_the_description_and_stay_text():
    description = "a scan\n9 9\r1\r\n\n  # ENDHDR, café"
    save("a.tif", GREY, description=description.encode())
    pixweld("run", "", "a.tif", "-o", "b.pgm")
    assert_same(np.asarray(Image.open("b.pgm")), GREY)
    pixweld("run", "", "b.pgm", "-o", "c.tif")
    assert tags("c.tif")[270] == "\n".join(description.splitlines())
    assert "no description" in pixweld("run", "", "b.pgm", "-o", "d.pfm", "--type", "f32").stderr

    comments = [b'{"shape": [6, 1]}', b"ImageJ=1.53", b"a\0b", b"a" * (2 << 20)]
    for file in run_numbered(
        "pnm", [b"P5\n#" + text + b"\n3 2 255\n" + RAW for text in comments], "--format", "tif"
    ):
        assert "none of its comments" in file["warnings"][0]
        assert_same(tifffile.imread(file["output"]), GREY)


def test_pam_states_what_its_channels_are():
    kinds = {"GRAYSCALE_ALPHA": 2, "RGB": 3, "RGB_ALPHA": 4, "CMYK": 4, "SPECTRUM": 5}
    images = [noise((3, 4, depth)) for depth in kinds.values()]
    files = run_numbered("pnm", list(map(pam, images, kinds)), "--format", "tif")
    meanings = [(1, (2,)), (2, None), (2, (2,)), (5, None), (1, (0,) * 4)]
    for pixels, meaning, file in zip(images, meanings, files, strict=True):
        assert_same(load(file["output"]), pixels)
        assert (tags(file["output"])[262], tags(file["output"]).get(338)) == meaning
    assert files[-1]["warnings"] == ["the result has no tuple type (SPECTRUM), as pixweld cannot carry it"]
    for file in files[:-1]:
        pixweld("run", "", file["output"], "-o", "back.pam")
        pixweld("run", "", file["input"], "-o", "same")
        assert Path("back.pam").read_bytes() == Path(file["input"]).read_bytes()
        assert Path("same", file["input"]).read_bytes() == Path(file["input"]).read_bytes()
    assert "no transparency" in pixweld("run", "", "2.pnm", "-o", "a.ppm").stderr
    opacity = images[2][..., 3:] / 255
    np.testing.assert_allclose(Image.open("a.ppm"), 255 - (255 - images[2][..., :3]) * opacity, atol=0.501)


def test_an_output_holds_the_type_that_its_name_promises():
    save("bytes.tif")
    save("floats.tif", noise((2, 3), "f4"))
    assert "choose --type f32" in pixweld("run", "", "bytes.tif", "-o", "a.pfm", status=1).stderr
    for name in ["a.pgm", "a.pam"]:
        assert "choose --type u8 or u16" in pixweld("run", "", "floats.tif", "-o", name, status=1).stderr
    assert files_in(".") == ["bytes.tif", "floats.tif"]


def test_real_files_keep_their_picture(corpus):
    files = report("exposure(1)", corpus / "pnm", "-o", "out")["files"]
    assert len(files) >= 8
    for file in files:
        assert_same(np.asarray(Image.open(file["output"])), np.asarray(Image.open(file["input"])))
