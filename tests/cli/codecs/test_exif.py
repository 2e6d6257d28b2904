"""EXIF and GPS between JPEG, PNG and TIFF, with Pillow as the reference."""

import itertools
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.TiffImagePlugin import IFDRational
from support import noise, pixweld, report, tags

CAMERA, GPS, INTEROPERABILITY, NOTE = 34665, 34853, 40965, 37500
SETTINGS = {33434: IFDRational(1, 251), 36867: "2019:05:04 10:11:12", 37380: IFDRational(-2, 3), 34855: 200}
PLACE = {1: "N", 2: (IFDRational(48), IFDRational(51), IFDRational(4123456789, 100000007)), 5: b"\1"}
FORMATS = ["jpg", "png", "tif"]


def block_of(order="<", first=None, camera=None):
    exif = Image.Exif()
    exif.endian = order
    exif.update({271: "Maker", 274: 1, **(first or {})})
    exif[CAMERA] = SETTINGS | {40962: 40, 40963: 24, INTEROPERABILITY: {1: "R98"}} | (camera or {})
    exif[GPS] = PLACE
    return exif.tobytes()


def save_photo(path, block, **options):
    Path(path).parent.mkdir(exist_ok=True)
    Image.fromarray(noise((24, 40, 3))).save(path, exif=block, **options)


def exif_of(path):
    """Returns four directories: IFD0, the camera's, the GPS directory and the interoperability directory."""
    with Image.open(path) as image:
        exif = image.getexif()
        camera = exif.get_ifd(CAMERA)
        rest = exif.get_ifd(INTEROPERABILITY) if INTEROPERABILITY in camera else {}
        return dict(exif), camera, exif.get_ifd(GPS), rest


def fractions(values):
    return [(each.numerator, each.denominator) for each in values]


def stream_of(path):
    """Returns the file's bytes from its TIFF header on."""
    data = Path(path).read_bytes()
    return data[min(at for mark in [b"II*\0", b"MM\0*"] if (at := data.find(mark)) >= 0) :]


@pytest.mark.parametrize("order", "<>")
def test_exif_and_gps_come_through_every_pair_of_formats(order):
    save_photo("a.jpg", block_of(order, {282: IFDRational(720001, 10000), 283: IFDRational(72), 296: 2}))
    for middle, last in itertools.product(FORMATS, FORMATS):
        assert pixweld("run", "exposure(1.5)", "a.jpg", "-o", f"b.{middle}").stderr == ""
        assert pixweld("run", "", f"b.{middle}", "-o", f"c.{last}").stderr == ""
        first, camera, place, interoperability = exif_of(f"c.{last}")
        assert (first[271], first[274], interoperability) == ("Maker", 1, {1: "R98"})
        assert {code: camera[code] for code in SETTINGS} == SETTINGS
        assert place == PLACE
        assert fractions([camera[33434], place[2][2]]) == [(1, 251), (4123456789, 100000007)]
        if middle == "tif" == last:
            assert fractions([first[282]]) == [(720001, 10000)]


@pytest.mark.parametrize("extension", FORMATS)
def test_the_orientation_is_applied_once(extension):
    xmp = b'<x:xmpmeta><rdf:Description tiff:Orientation="6" tiff:ImageWidth="40"/></x:xmpmeta>'
    save_photo("a.jpg", block_of(first={274: 6}), xmp=xmp)
    pixweld("run", "", "a.jpg", "-o", f"b.{extension}")
    first, camera, *_ = exif_of(f"b.{extension}")
    assert (first[274], camera[40962], camera[40963]) == (1, 24, 40)
    assert b'tiff:Orientation="1" tiff:ImageWidth="24"' in Path(f"b.{extension}").read_bytes()


def test_what_speaks_of_places_follows_the_pixels():
    places = {41486: IFDRational(3000), 41487: IFDRational(1000), 37396: (10, 4, 8, 6), 41492: (39, 0)}
    save_photo("a.jpg", block_of(camera=places))
    result = pixweld("run", "crop(0, 0, 20, 24) | resize(10, 8) | rotate(90)", "a.jpg", "-o", "b.jpg")
    camera = exif_of("b.jpg")[1]
    assert (camera[40962], camera[40963]) == (8, 10)
    assert fractions([camera[41486], camera[41487]]) == [(1000, 3), (1500, 1)]
    assert camera[37396] == (6, 5, 2, 4)
    assert 41492 not in camera
    assert "Subject" in result.stderr


@pytest.mark.parametrize("order", "<>")
def test_a_maker_note_keeps_its_offset_and_byte_order(order):
    note = struct.pack(order + "HHHII", 1, 6, 2, 20, 999) + bytes(4) + b"a lens, by its offset"
    save_photo("a.jpg", block_of(order, {270: "x" * 300}, {NOTE: note}))
    before = stream_of("a.jpg")
    for source, target in itertools.pairwise(["a.jpg", "b.tif", "c.png", "d.jpg"]):
        assert pixweld("run", "resize(scale=0.5)", source, "-o", target).stderr == ""
        assert stream_of(target)[:2] == before[:2]
        assert stream_of(target).find(note) == before.find(note)
        assert exif_of(target)[1][NOTE] == note
    # Samples of 16 bits are always little-endian.
    moved = "maker note" in pixweld("run", "", "a.jpg", "-o", "e.tif", "--type", "u16").stderr
    assert moved == (order == ">")
    assert exif_of("e.tif")[1][NOTE] == note


def test_the_thumbnail_is_dropped():
    block = bytearray(block_of())
    link = 6 + 8 + 2 + 12 * struct.unpack_from("<H", block, 14)[0]
    struct.pack_into("<I", block, link, len(block) - 6)
    block += struct.pack("<HHHIIHHIII", 2, 513, 4, 1, len(block) + 24, 514, 4, 1, 9, 0) + b"old thumb"
    save_photo("a.jpg", bytes(block))
    assert pixweld("run", "invert()", "a.jpg", "-o", "b.jpg").stderr == ""
    assert b"old thumb" not in Path("b.jpg").read_bytes()
    assert exif_of("b.jpg")[2] == PLACE


def test_what_a_jpeg_has_no_room_for_is_named():
    save_photo("a.png", block_of(camera={37510: bytes(70000)}))
    assert "UserComment" in pixweld("run", "", "a.png", "-o", "b.jpg").stderr
    assert exif_of("b.jpg")[1][36867] == SETTINGS[36867]
    assert "no EXIF, no GPS" in pixweld("run", "", "a.png", "-o", "b.npy").stderr


def test_loops_and_wild_offsets_spoil_only_themselves():
    block = block_of()
    pointer = block.index(struct.pack("<HHI", CAMERA, 4, 1)) + 8
    for name, offset in {"loop": 8, "header": 3, "past": 0xFFFFFFF0, "end": len(block) - 7}.items():
        save_photo(f"in/{name}.jpg", block[:pointer] + struct.pack("<I", offset) + block[pointer + 4 :])
    save_photo(
        "in/count.jpg", block.replace(struct.pack("<HHI", 36867, 2, 20), struct.pack("<HHi", 36867, 2, -2))
    )
    for file in report("", "in", "-o", "out", "--format", "tif")["files"]:
        assert "damaged" in str(file["warnings"])
        assert tags(file["output"])[271] == "Maker"
        assert exif_of(file["output"])[2] == PLACE


def test_a_block_with_any_damage_leaves_the_picture():
    random = np.random.default_rng(1)
    for n in range(60):
        block = np.frombuffer(block_of("<>"[n % 2], camera={NOTE: bytes(range(40))}), "u1").copy()
        block[random.integers(10, len(block), 12)] = random.choice([0, 1, 2, 5, 13, 16, 128, 255], 12)
        save_photo(f"in/{n}.jpg", block[: len(block) - n % 3 * n].tobytes())
    assert report("resize(7, 5)", "in", "-o", "out", "--format", "tif")["images"] == 60
    assert report("", "out", "-o", "back", "--format", "jpg")["images"] == 60


@pytest.mark.parametrize(
    "name", ["jpeg/pil_flower.jpg", "tiff/pic_dscf0013.tif", "tiff/lt_custom_dir_EXIF_GPS.tiff"]
)
@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_real_cameras(corpus, name, extension):
    pixweld("run", "exposure(1.2)", corpus / name, "-o", f"b.{extension}", "--page", "0")
    (_, camera, place, _), (_, camera_after, place_after, _) = (
        exif_of(corpus / name),
        exif_of(f"b.{extension}"),
    )
    for code in camera.keys() - {INTEROPERABILITY, 40962, 40963}:
        assert repr(camera_after[code]) == repr(camera[code])
    assert camera
    assert repr(place_after) == repr(place)
