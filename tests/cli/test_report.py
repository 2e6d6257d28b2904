"""`run --report`, read as markup. test_browser.py looks at it in a browser."""

import base64
import html
import io
import os
import re
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from support import assert_same, exposed, files_in, load, noise, piped, pixweld, report, save, y4m


def sheet(*arguments, status=0):
    pixweld("run", *arguments, "--report", "report.html", status=status)
    return Path("report.html").read_text()


def rows(page, table):
    body = re.search(f'<table id="{table}">.*?<tbody>(.*?)</tbody>', page, re.DOTALL)[1]
    cells = [re.findall("<td>(.*?)</td>", row) for row in body.strip().splitlines()]
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in cells]


def pictures(page):
    files = [
        base64.b64decode(text, validate=True) for text in re.findall('src="data:.*?;base64,(.*?)"', page)
    ]
    return [np.array(Image.open(io.BytesIO(file)))[..., :3] for file in files]


def shares(before, after, lowest=0, highest=255):
    low, high = (np.atleast_3d(after) == lowest).any(2), (np.atleast_3d(after) == highest).any(2)
    was = np.isin(np.atleast_3d(before), [lowest, highest]).any(2)
    return [f"{mask.mean():.2%}" for mask in (was, low | high, low, high)]


def test_pictures_failures_clipping_and_times():
    dark = save("in/a.tif", noise((30, 40, 3)) // 4)
    bright = save("in/b.tif", noise((30, 40, 3)))
    Path("in/c.tif").write_bytes(Path("in/a.tif").read_bytes()[:999])
    facts = report("exposure(1.5)", "in", "-o", "out", "--report", "out/more/report.html", status=1)
    page = Path("out/more/report.html").read_text()

    for shown, expected in zip(pictures(page), [dark, exposed(dark), bright, exposed(bright)], strict=True):
        assert_same(shown, expected)
    assert [": ".join(row) for row in rows(page, "failures")] == [facts["files"][2]["error"]]
    assert rows(page, "clipping") == [
        ["in/b.tif", *shares(bright, exposed(bright))],
        ["in/a.tif", *shares(dark, exposed(dark))],
    ]
    stages = [float(row[1]) for row in rows(page, "stages")]
    assert stages[:3] == pytest.approx(
        [facts["stage_ms"][key] for key in ("decode", "compute", "encode")], abs=0.06
    )
    assert sorted(row[:2] for row in rows(page, "slowest")) == [["in/a.tif", "1200"], ["in/b.tif", "1200"]]
    assert not re.search(r'<script|<link|url\(|(src|href)="(?!data:|#)', page)


@pytest.mark.parametrize(
    "pipeline",
    [
        "box(9, border=wrap)",
        "crop(100, 300, 480, 240)",
        "resize(scale=0.5, filter=nearest)",
        "rotate(90) | invert()",
    ],
)
def test_every_pixel_counts_once_and_the_output_is_unchanged(pipeline):
    ramp = np.add.outer(np.arange(960) // 3, np.arange(720) // 8) - 60
    pixels = save(
        "a.tif", np.dstack([ramp, ramp[::-1], ramp // 2]).clip(0, 255).astype("u1"), compression="zlib"
    )
    pixweld("run", pipeline, "a.tif", "-o", "plain.tif")
    page = sheet(pipeline, "a.tif", "-o", "b.tif", "--memory", "8M")
    result = load("b.tif")
    assert Path("b.tif").read_bytes() == Path("plain.tif").read_bytes()
    assert rows(page, "clipping")[0][1:] == shares(pixels, result)
    for shown, whole in zip(pictures(page), [pixels, result], strict=True):
        assert max(shown.shape) == 240
        expected = np.array(Image.fromarray(whole).resize(shown.shape[1::-1], Image.Resampling.BOX))
        assert np.abs(shown.astype(int) - expected).mean() < 2


def test_thumbnails_are_bounded_and_spread():
    for n in range(300):
        save(f"in/{n:03}.tif", noise((2, 2)))
    page = sheet("", "in", "-o", "out")
    shown = [int(number) for number in re.findall(r"<h3>in/(\d+)", page)]
    assert len(pictures(page)) == 2 * len(shown) == 240
    assert set(np.diff(shown)) == {2, 3}
    assert "Showing 120 of 300 images" in page
    assert len(rows(page, "clipping")) == 300
    assert "Showing 0 of 0 images" in sheet("", "in", "-o", "out", "--skip-existing")


def test_before_survives_work_in_place_and_is_upright():
    pixels = save("a.tif", extratags=[(274, "H", 1, 6)])
    before, after = pictures(sheet("invert()", "a.tif", "-o", "a.tif", "--in-place"))
    assert_same(before, np.rot90(pixels, -1))
    assert_same(after, 255 - before)


def test_types_alpha_and_pages():
    signed = save("in/a.tif", noise((20, 20, 5), "i2"))
    save("in/b.tif", noise((20, 20), "f4"))
    opaque = save("in/c.tif", np.full((4, 4, 4), [9, 9, 9, 255], "u1"), photometric="rgb", extrasamples=[2])
    stack = noise((5, 10, 10))
    tifffile.imwrite("in/d.tif", stack, photometric="minisblack")
    page = sheet("exposure(1.5)", "in", "-o", "out")
    table = {row[0]: row[1:] for row in rows(page, "clipping")}
    assert table["in/a.tif"] == shares(signed, exposed(signed), -32768, 32767)
    assert table["in/b.tif"] == ["–"] * 4
    assert table["in/c.tif"] == shares(opaque[..., :3], exposed(opaque[..., :3]))
    assert table["in/d.tif"] == shares(np.vstack(stack), exposed(np.vstack(stack)))
    assert "bands 0, 1, 2 of 5; display stretch" in page
    assert_same(pictures(sheet("", "in/d.tif", "-o", "e.tif", "--page", "3"))[0][..., 0], stack[3])


def test_video_through_pipes_shows_its_first_frame():
    frames = [bytes([luma] * 64 + [128] * 32) for luma in (235, 16)]
    piped("invert()", y4m("W8 H8 F25:1 C420", frames), "--report", "report.html")
    before, after = pictures(Path("report.html").read_text())
    assert (before == 255).all()
    assert (after == 0).all()


def test_gpu_stages(emulator):
    pixels = save("a.tif")
    page = sheet("exposure(1.5)", "a.tif", "-o", "b.tif", "--device", "gpu")
    assert [row[0] for row in rows(page, "stages")][:5] == [
        "Decode",
        "Upload",
        "Kernels",
        "Download",
        "Encode",
    ]
    assert_same(pictures(page)[1], exposed(pixels))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("other.tif", "name of an image"),
        ("link.html", "name of an image"),
        ("scan", "replace the input scan"),
        ("hard.html", "replace the input in/a.tif"),
        ("kernel", "replace the kernel file"),
        ("notes.md", "does not end in .html"),
        ("out", "in the way of the output"),
        ("out/scan", "in the way of the output"),
        ("in", "not a regular file"),
        ("-", "must name a file"),
        ("", "must name a file"),
        ("scan/report.html", "Not a directory"),
    ],
)
def test_the_report_replaces_no_data(name, cause):
    for image in ["in/a.tif", "other.tif", "scan"]:
        save(image)
    Path("kernel").write_text("1\n")
    Path("notes.md").write_text("flown on a clear day\n")
    os.symlink("other.tif", "link.html")
    os.link("in/a.tif", "hard.html")
    before = {file: Path(file).read_bytes() for file in files_in(".")}
    result = pixweld("run", "convolve('kernel')", "in", "scan", "-o", "out", "--report", name, status=2)
    assert cause in result.stderr
    assert {file: Path(file).read_bytes() for file in files_in(".")} == before
