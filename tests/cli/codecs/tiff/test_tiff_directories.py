"""Which directories of a TIFF are pages, and what happens to the others and to microscopes' records."""

import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from support import assert_pages, assert_same, noise, pixweld, tags
from tiffs import build


def write_all(path, *images):
    with tifffile.TiffWriter(path) as file:
        for pixels, options in images:
            file.write(pixels, metadata=None, **options)


def assert_lost(path, *parts):
    """Checks that a warning names each of `parts` as lost, and that they make --in-place fail."""
    before = Path(path).read_bytes()
    warnings = pixweld("run", "invert()", path, "-o", "out.tif").stderr
    error = pixweld("run", "invert()", path, "--in-place", status=1).stderr
    for part in parts:
        assert part in warnings
        assert part in error
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize("in_sub_directory", [False, True])
def test_a_thumbnail_goes_without_a_word(in_sub_directory):
    pixels = noise((90, 70), "u2")
    first = {"subifds": 1} if in_sub_directory else {}
    write_all("a.tif", (pixels, first), (noise((12, 16, 3)), {"subfiletype": 1}))
    assert pixweld("run", "invert()", "a.tif", "--in-place").stderr == ""
    assert_pages("a.tif", [65535 - pixels])
    assert 330 not in tags("a.tif")


@pytest.mark.parametrize("shape", [(40, 60), (20, 30), (50, 7)])
def test_an_image_of_its_own_in_a_sub_directory_is_content(shape):
    write_all("a.tif", (noise((40, 60)), {"subifds": 1}), (noise(shape), {}))
    assert_lost("a.tif", "further image")


def test_sub_directories_that_loop_or_lead_nowhere_end():
    build("a.tif", (2, 2), [bytes(4)], {330: [12, 12, 9999]})
    assert_lost("a.tif", "further image")


@pytest.mark.parametrize(("entries", "is_content"), [([(513, 4, 1, 8)], False), ([(65000, 3, 1, 7)], True)])
def test_a_directory_without_an_image_is_no_page(entries, is_content):
    build("a.tif", (2, 2), [bytes(4)], {})
    first = Path("a.tif").read_bytes()
    second = struct.pack("<H", len(entries)) + b"".join(struct.pack("<HHII", *entry) for entry in entries)
    Path("a.tif").write_bytes(first[:-4] + struct.pack("<I", len(first)) + second + bytes(4))
    if is_content:
        assert_lost("a.tif", "further directory")
    else:
        assert pixweld("run", "invert()", "a.tif", "--in-place").stderr == ""
        assert_pages("a.tif", [np.full((2, 2), 255, "u1")])


def test_a_mask_of_another_size_is_content():
    mask = {"subfiletype": 4, "photometric": "mask"}
    write_all("a.tif", (noise((40, 60)), {}), (noise((30, 60)) > 99, mask))
    assert_lost("a.tif", "mask")


def test_a_display_table_stays_with_its_grey_image():
    table = np.outer([0, 257, 100], np.arange(256)).ravel()
    build("a.tif", (4, 4), [bytes(range(16))], {320: table})
    assert pixweld("run", "median(3)", "a.tif", "--in-place").stderr == ""
    assert tags("a.tif")[262] == 1
    assert np.ravel(tags("a.tif")[320]).tolist() == table.tolist()


def test_a_palette_of_the_wrong_length_is_a_loss():
    build("a.tif", (4, 4), [bytes(range(16))], {262: 3, 320: list(range(48))})
    assert_lost("a.tif", "palette")


def test_the_tags_of_white_is_zero_samples_stay_while_they_are_stored_so():
    scale = '<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.5</Item></GDALMetadata>'
    build("a.tif", (4, 4), [bytes(range(16))], {262: 0, 42112: scale})
    assert pixweld("run", "flip(vertical)", "a.tif", "--in-place").stderr == ""
    assert (tags("a.tif")[262], "0.5" in tags("a.tif")[42112]) == (0, True)
    pixweld("run", "", "a.tif", "-o", "b.tif", "--compress", "jpeg")
    assert (tags("b.tif")[262], "0.5" in tags("b.tif").get(42112, "")) == (1, False)


def metamorph_stack(path, planes, stated):
    """Writes a stack as MetaMorph does, with the directory after the planes and the records."""
    body = planes.tobytes()

    def place(data):
        nonlocal body
        body += data + bytes(len(data) % 2)
        return 8 + len(body) - len(data) - len(data) % 2

    numbers = range(stated)
    size, unit = place(struct.pack("<II", 13, 20)), place(struct.pack("<I", 3) + b"um\0")
    description = b"".join(b"Exposure: %d ms\0" % (n + 1) for n in numbers)
    records = b"".join(struct.pack("<6I", 1, 2, 2451576, 54362783 + n, 2451576, 0) for n in numbers)
    height, width = planes.shape[1:]
    shorts = {256: width, 257: height, 258: 16, 259: 1, 262: 1, 278: height}
    entries = [(tag, 3, 1, value) for tag, value in shorts.items()] + [
        (270, 2, len(description), place(description)),
        (273, 4, 1, 8),
        (279, 4, 1, planes[0].nbytes),
        (33628, 4, 4, place(struct.pack("<8I", 3, 1, 4, size, 5, size, 6, unit))),
        (33629, 5, stated, place(records)),
        (33630, 5, stated, place(b"".join(struct.pack("<II", 488 + n, 1) for n in numbers))),
    ]
    table = b"".join(struct.pack("<HHII", *entry) for entry in sorted(entries))
    header = b"II" + struct.pack("<HI", 42, 8 + len(body))
    Path(path).write_bytes(header + body + struct.pack("<H", len(entries)) + table + bytes(4))


def test_the_planes_of_a_metamorph_stack_are_pages():
    planes = noise((5, 30, 40), "u2")
    metamorph_stack("a.stk", planes, 5)
    with tifffile.TiffFile("a.stk") as file:
        assert_same(file.asarray(), planes)
        times = file.stk_metadata["DatetimeCreated"].astype("M8[ms]")
    assert_lost("a.stk", "MetaMorph")
    assert_same(tifffile.imread("out.tif"), 65535 - planes)
    with tifffile.TiffFile("out.tif") as file:
        for n, page in enumerate(file.pages):
            facts = dict(line.split(": ") for line in page.description.splitlines())
            assert (facts["Exposure"], facts["Z distance"]) == (f"{n + 1} ms", "0.5")
            assert (np.datetime64(facts["Created"]), facts["Wavelength"]) == (times[n], str(488 + n))
            assert page.get_resolution("micrometer") == pytest.approx((1 / 0.65, 1 / 0.65))

    metamorph_stack("cut.stk", planes[:3], 5)
    assert "3 of the 5 images" in pixweld("run", "", "cut.stk", "-o", "b.tif", status=1).stderr


def test_zeiss_lsm_keeps_its_samples_and_its_pixel_size():
    pixels = noise((2, 20, 30)) // 64
    info = struct.pack("<10i3d", 0x0400494C, 224, 30, 20, 1, 2, 1, 1, 0, 0, 2e-7, 4e-7, 1e-6).ljust(
        224, b"\0"
    )
    # The file labels its two channels RGB, and its byte counts are the sizes before compression.
    fields = {258: [8, 8], 259: 5, 262: 2, 277: 2, 279: [600, 600], 284: 2, 34412: info}
    build("a.lsm", (20, 30), [imagecodecs.lzw_encode(plane.tobytes()) for plane in pixels], fields)
    assert_lost("a.lsm", "Zeiss LSM")
    with tifffile.TiffFile("out.tif") as file:
        assert_same(file.asarray(), 255 - pixels)
        assert file.pages[0].get_resolution("micrometer") == pytest.approx((5, 2.5))


def test_micro_managers_blocks_outside_the_tags_are_named():
    summary, comments = b'{"Frames": 1, "z-step_um": 2}', b'{"Summary": "Well B2"}'
    marks = (54773648, 0, 483765892, 0, 99384722, 40 + len(summary), 2355492, len(summary))
    blocks = struct.pack("<8I", *marks) + summary + struct.pack("<II", 84720485, len(comments)) + comments
    fields = {273: 8 + len(blocks), 279: 16, 51123: '{"ElapsedTime-ms": 7}'}
    build("a.tif", (4, 4), [blocks + bytes(16)], fields)
    assert_lost("a.tif", "Micro-Manager summary", "Micro-Manager comments")
    assert "display settings" not in pixweld("run", "", "a.tif", "-o", "b.tif").stderr


def test_the_levels_and_the_label_of_a_slide_are_no_pages():
    pixels, label = noise((256, 384, 3)), noise((40, 30, 3), seed=1)
    tiled = {"tile": (64, 64), "description": "Aperio Image Library v12\r\n|AppMag = 20"}
    write_all(
        "a.svs",
        (pixels, tiled),
        (pixels[::8, ::8], {"description": "Aperio Image Library v12"}),
        (pixels[::4, ::4], tiled),
        (label, {"subfiletype": 1, "description": "Aperio Image Library v12\r\nlabel 30x40"}),
    )
    pixweld("run", "invert() | crop(0, 0, 320, 200)", "a.svs", "-o", "b.tif")
    with tifffile.TiffFile("b.tif") as file:
        assert [page.shape[:2] for page in file.pages] == [(200, 320), (25, 40), (50, 80), (40, 30)]
        assert_same(file.pages[0].asarray(), 255 - pixels[:200, :320])
        assert_same(file.pages[3].asarray(), label)
