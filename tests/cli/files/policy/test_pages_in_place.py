"""Steps change only the pages that they are meant for, and the other pages are kept."""

from pathlib import Path

import numpy as np
import tifffile
from support import assert_pages, assert_same, noise, pixweld, report, y4m


def test_one_page_changes_and_the_others_stay():
    pages = noise((5, 12, 16))
    tifffile.imwrite("in.tif", pages, photometric="minisblack")
    assert report("invert()", "in.tif", "--in-place", "--page", "2")["files"][0]["warnings"] == []
    pages[2] = 255 - pages[2]
    assert_same(tifffile.imread("in.tif"), pages)


def test_the_other_pages_keep_their_type_size_polarity_and_orientation():
    pages = [noise((12, 16), "u2"), noise((12, 16)), noise((5, 7), "f8"), noise((9, 9)) > 99]
    with tifffile.TiffWriter("in.tif") as file:
        for pixels in pages:
            photometric = "minisblack" if pixels.dtype.kind == "f" else "miniswhite"
            file.write(pixels, photometric=photometric, extratags=[(274, "H", 1, 3)], metadata=None)
    pixweld("run", "crop(0, 0, 4, 3)", "in.tif", "--in-place", "--page", "1", "--type", "u8")
    assert_pages("in.tif", [pages[0], pages[1][::-1, ::-1][:3, :4], *pages[2:]])
    with tifffile.TiffFile("in.tif") as file:
        assert [page.tags.valueof(274) for page in file.pages] == [3, 1, 3, 3]
        assert [page.photometric for page in file.pages] == [0, 0, 1, 0]


def test_one_page_cannot_move_under_a_world_file_that_places_all():
    tifffile.imwrite("in.tif", noise((3, 12, 16)), photometric="minisblack", metadata=None)
    Path("in.tfw").write_text("10\n0\n0\n-10\n5\n95\n")
    pixweld("run", "invert()", "in.tif", "--in-place", "--page", "2")
    assert (
        "world file"
        in pixweld("run", "resize(scale=0.5)", "in.tif", "--in-place", "--page", "2", status=1).stderr
    )


def test_the_images_of_a_pnm_are_pages_too():
    Path("in.pgm").write_bytes(b"".join(b"P5\n1 1\n255\n" + bytes([n]) for n in (1, 2, 3)))
    pixweld("run", "invert()", "in.pgm", "--in-place", "--page", "1")
    assert Path("in.pgm").read_bytes() == b"".join(b"P5\n1 1\n255\n" + bytes([n]) for n in (1, 253, 3))


def test_one_frame_does_not_replace_a_video():
    video = y4m("W2 H2 F25:1 Cmono", [bytes(4)] * 3)
    Path("in.y4m").write_bytes(video)
    assert (
        "other frames" in pixweld("run", "invert()", "in.y4m", "--in-place", "--page", "1", status=1).stderr
    )
    assert Path("in.y4m").read_bytes() == video


def test_a_slide_keeps_its_label_as_it_is():
    slide, label = noise((64, 96, 3)), noise((20, 20, 3), seed=1)
    heading = "Aperio Image Library v12.0.5\n"
    with tifffile.TiffWriter("in.svs") as file:
        file.write(slide, tile=(32, 32), description=heading + "96x64 (32x32)|MPP = 0.5", metadata=None)
        file.write(slide[::8, ::8], description=heading + "96x64 -> 12x8", metadata=None)
        file.write(slide[::4, ::4], tile=(32, 32), description=heading + "96x64 -> 24x16", metadata=None)
        file.write(label, subfiletype=1, description=heading + "label 20x20", metadata=None)
    pixweld("run", "invert() | crop(0, 0, 64, 64)", "in.svs", "-o", "out.svs")
    with tifffile.TiffFile("out.svs") as file:
        assert_same(file.pages[0].asarray(), 255 - slide[:, :64])
        assert [series.name for series in file.series] == ["Baseline", "Thumbnail", "Label"]
        assert [level.shape for level in file.series[0].levels] == [(64, 64, 3), (16, 16, 3)]
        assert_same(file.series[2].asarray(), label)
    assert "label" in pixweld("run", "", "in.svs", "-o", "out.npy").stderr
    assert_same(np.load("out.npy"), slide)
