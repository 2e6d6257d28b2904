"""Maker notes read the same in the output, wherever their values are stored, and lose their previews."""

import struct
from pathlib import Path

import pytest
from photos import exiftool, jpeg, replace, segment
from support import pixweld

PREVIEW = jpeg(seed=7, size=(16, 16))
NOTE = 200  # Where each note starts in its EXIF block.


def directory(order, *entries):
    """Packs a TIFF directory. Each entry is a tag number, a type, a count and a 32-bit value."""
    packed = b"".join(struct.pack(order + "HHII", *entry) for entry in entries)
    return struct.pack(order + "H", len(entries)) + packed + bytes(4)


def photo(order, make, note, elsewhere=None):
    """Returns a JPEG whose EXIF has the maker note `note`. `elsewhere` maps offsets to further bytes."""
    pieces = {
        0: (b"II*\0" if order == "<" else b"MM\0*") + struct.pack(order + "I", 8),
        8: directory(order, (271, 2, len(make) + 1, 100), (34665, 4, 1, 50)),
        50: directory(order, (37500, 7, len(note), NOTE)),
        100: make + b"\0",
        NOTE: note,
        **(elsewhere or {}),
    }
    block = bytearray(max(offset + len(data) for offset, data in pieces.items()))
    for offset, data in pieces.items():
        block[offset : offset + len(data)] = data
    return jpeg(segment(0xE1, b"Exif\0\0" + block))


@pytest.mark.parametrize("order", "<>")
def test_values_outside_the_stated_length_are_kept(order):
    note = b"OLYMP\0\1\0" + directory(order, (0x207, 2, 6, 900), (0x209, 7, 12, 160), (0x1004, 4, 1, 1))
    elsewhere = {900: b"SX351\0", 160: b"my own camera", 700: b"no part of the note"}
    Path("a.jpg").write_bytes(photo(order, b"OLYMPUS", note, elsewhere))
    outputs = {"b.jpg": [], "b.png": [], "b.tif": [], "deep.tif": ["--type", "u16"]}
    for name, options in outputs.items():
        assert "maker note" not in pixweld("run", "invert()", "a.jpg", "-o", name, *options).stderr
        assert b"no part" not in Path(name).read_bytes()
    assert pixweld("run", "", "deep.tif", "-o", "back.png").stderr == ""
    before, *after = exiftool("-MakerNotes:all", "-Warning", "a.jpg", *outputs, "back.png")
    assert (before["CameraType"], before["CameraID"]) == ("SX351", "my own camer")
    assert after == [before] * 5


def test_previews_are_erased_with_their_pointers():
    size = len(PREVIEW)
    nikon = (
        b"Nikon\0\2\x10\0\0MM\0*\0\0\0\x08" + directory(">", (4, 2, 5, 38), (0x11, 4, 1, 44)) + b"FINE\0\0"
    )
    nikon += directory(">", (0x201, 4, 1, 74), (0x202, 4, 1, size)) + PREVIEW
    olympus = b"OLYMP\0\1\0" + directory("<", (0x100, 7, size, 400), (0x207, 2, 6, 238)) + b"SX351\0"

    def canon(start):
        record = struct.pack("<12I", 24, 2, size, 16, 16, start, *[0] * 6)
        return directory("<", (9, 2, 4, 0x6F6A), (0xB6, 4, 12, 230)) + record

    # Canon's preview follows the image. The EXIF block starts 12 bytes into the file.
    image_size = len(photo("<", b"Canon", canon(0)))
    files = {
        "nikon.jpg": photo("<", b"NIKON", nikon),
        "olympus.jpg": photo("<", b"OLYMPUS", olympus, {400: PREVIEW}),
        "canon.jpg": photo("<", b"Canon", canon(image_size - 12)) + PREVIEW,
    }
    for name, data in files.items():
        Path(name).write_bytes(data)
    wanted = ["-b", "-PreviewImage", "-ThumbnailImage", "-Warning", "-Quality", "-CameraType", "-OwnerName"]
    assert all({"PreviewImage", "ThumbnailImage"} & file.keys() for file in exiftool(*wanted, *files))
    for name in files:
        assert PREVIEW[-60:] not in replace("invert()", name)
    after = [{name: value for name, value in file.items() if value} for file in exiftool(*wanted, *files)]
    assert after == [{"Quality": "FINE"}, {"CameraType": "SX351"}, {"OwnerName": "jo"}]
    assert [file.get("PreviewImageLength") for file in exiftool("-PreviewImageLength", *files)] == [
        0,
        None,
        0,
    ]


def test_a_note_that_must_move_has_its_offsets_corrected():
    note = b"OLYMP\0\1\0" + directory("<", (0x207, 2, 6, 900))
    Path("a.jpg").write_bytes(photo("<", b"OLYMPUS", note, {900: b"SX351\0"}))
    assert pixweld("run", "", "a.jpg", "-o", "b.tif", "--format", "cog").stderr == ""
    assert Path("b.tif").read_bytes().index(b"OLYMP\0") != NOTE
    assert pixweld("run", "", "b.tif", "-o", "c.jpg").stderr == ""
    assert exiftool("-CameraType", "b.tif", "c.jpg") == [{"CameraType": "SX351"}] * 2


@pytest.mark.parametrize("name", ["reported/nikon_maker_note.jpg", "reported/olympus_maker_note.jpg"])
def test_real_notes(corpus, name):
    outputs = ["b.jpg", "b.png", "b.tif"]
    for output in outputs:
        assert "maker note" not in pixweld("run", "resize(scale=0.5)", corpus / name, "-o", output).stderr
    before, *after = exiftool("-u", "-b", "-MakerNotes:all", corpus / name, *outputs)
    assert len(before) > 30
    assert after == [before] * 3
