"""Data that follows the image in a JPEG or a PNG: further pictures, gain maps, videos and other bytes."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest
from photos import XMP_MARK, exiftool, jpeg, packet, png, refusal, replace, segment
from PIL import Image
from support import ROOT, assert_same, noise, piped, pixweld, report, write_inputs

VIDEO = b"\0\0\0\x18ftypmp42" + jpeg(seed=3) + noise(200000).tobytes()
LARGE_THUMBNAIL, STEREO, UNTYPED = 0x010001, 0x020002, 0


def with_pictures(pictures, *segments):
    """Returns a JPEG with a little-endian MPF index of `pictures`, each a pair of a type and its bytes."""

    def first(size):
        entries, offset = struct.pack("<3I2H", 0x20030000, size, 0, 0, 0), size - 10
        for kind, data in pictures:
            entries += struct.pack("<3I2H", kind, len(data), offset % 2**32, 0, 0)
            offset += len(data)
        count = len(pictures) + 1
        fields = [0xB000, 7, 4, 0x30303130, 0xB001, 4, 1, count, 0xB002, 7, 16 * count, 50]
        index = b"II*\0\x08\0\0\0" + struct.pack("<H" + "HHII" * 3 + "I", 3, *fields, 0) + entries
        return jpeg(segment(0xE2, b"MPF\0" + index), *segments)

    return first(len(first(0))) + b"".join(data for _, data in pictures)


@pytest.mark.parametrize("options", [[], ["--progressive"]])
def test_an_mpo_keeps_its_pictures(options):
    left, right = (Image.fromarray(noise((24, 40, 3), seed=seed)) for seed in (1, 2))
    left.save("a.mpo", save_all=True, append_images=[right])
    Path("b.mpo").write_bytes(piped("invert()", Path("a.mpo").read_bytes() + b"last words", *options)[0])
    before, after = Image.open("a.mpo"), Image.open("b.mpo")
    assert np.abs(255 - np.asarray(before, int) - np.asarray(after)).mean() < 5
    before.seek(1)
    after.seek(1)
    assert_same(np.asarray(after), np.asarray(before))
    assert Path("b.mpo").read_bytes().endswith(b"\xff\xd9last words")
    assert "further pictures" in pixweld("run", "", "a.mpo", "-o", "b.tif").stderr


def test_a_large_thumbnail_goes_and_the_index_follows():
    thumbnail, partner = jpeg(seed=1), jpeg(seed=2)
    Path("a.jpg").write_bytes(with_pictures([(LARGE_THUMBNAIL, thumbnail), (STEREO, partner)]))
    output = replace("crop(0, 0, 8, 8)", "a.jpg")
    assert thumbnail not in output
    (index,) = exiftool("-MPF:all", "a.jpg")
    assert (index["NumberOfImages"], index["MPImageType"]) == (2, STEREO)
    assert output[index["MPImageStart"] :] == partner
    assert index["MPImageLength"] == len(partner)

    Path("a.jpg").write_bytes(with_pictures([(LARGE_THUMBNAIL, thumbnail)]) + bytes(500))
    output = replace("invert()", "a.jpg")
    assert (b"MPF" in output, thumbnail in output) == (False, False)


def test_a_gain_map_stays_while_it_lines_up():
    items = "".join(
        f'<rdf:li rdf:parseType="Resource"><Container:Item Item:Semantic="{kind}"/></rdf:li>'
        for kind in ("Primary", "GainMap", "MotionPhoto")
    )
    xmp = packet(
        'hdrgm:Version="1.0" GCamera:MotionPhoto="1"',
        f"<Container:Directory><rdf:Seq>{items}</rdf:Seq></Container:Directory>",
    )
    gain_map = jpeg(segment(0xE1, XMP_MARK + packet('hdrgm:GainMapMax="2"')), size=(10, 6))
    Path("a.jpg").write_bytes(with_pictures([(UNTYPED, gain_map)], segment(0xE1, XMP_MARK + xmp)) + VIDEO)
    output = replace("resize(scale=0.5) | exposure(1.1)", "a.jpg")
    assert output.endswith(gain_map + VIDEO)
    assert xmp in output

    assert "gain map" in refusal("flip(horizontal)", "a.jpg")
    pixweld("run", "flip(horizontal)", "a.jpg", "-o", "b.jpg")
    assert Path("b.jpg").read_bytes().endswith(b"\xff\xd9" + VIDEO)
    assert gain_map not in Path("b.jpg").read_bytes()
    assert "video" in pixweld("run", "", "a.jpg", "-o", "c.tif").stderr
    flipped, other = exiftool("-XMP:all", "-MPF:all", "b.jpg", "c.tif")
    assert flipped.keys() == {"MotionPhoto", "DirectoryItemSemantic"}
    assert re.findall(rb'Semantic="(\w+)', Path("b.jpg").read_bytes()) == [b"Primary", b"MotionPhoto"]
    assert other == {}


@pytest.mark.parametrize(
    ("name", "image"),
    {"a.jpg": jpeg(), "b.jpg": jpeg(progressive=True), "a.png": png({})}.items(),
    ids=range(3),
)
def test_a_trailer_is_kept_and_padding_is_nothing(name, image):
    Path(name).write_bytes(image)
    plain = replace("rotate(90)", name)
    Path(name).write_bytes(image + VIDEO)
    assert replace("rotate(90)", name) == plain + VIDEO
    Path(name).write_bytes(image + bytes(100000) + b"\xff\n")
    assert replace("rotate(90)", name) == plain


def test_a_depth_map_in_the_trailer_must_line_up():
    part = struct.pack("<HHI", 0, 0xAB1, 19) + b"DualShot_DepthMap_1" + bytes(range(60))
    index = b"SEFH" + struct.pack("<IIHHII", 106, 1, 0, 0xAB1, len(part), len(part))
    trailer = part + index + struct.pack("<I", len(index)) + b"SEFT"
    Path("a.jpg").write_bytes(jpeg() + trailer)
    assert replace("invert()", "a.jpg").endswith(trailer)
    assert "DepthMapData" in exiftool("-DepthMapData", "a.jpg")[0]
    assert "depth map" in refusal("rotate(180)", "a.jpg")


def test_damage_to_metadata_spoils_no_other_file():
    random = np.random.default_rng(0)
    seeds = ROOT / "tests/fuzz/seeds"
    originals = [
        (seeds / "jpeg" / name).read_bytes() for name in ("further-pictures", "extended-xmp-and-paths")
    ]
    originals += [
        jpeg(segment(0xE1, b"Exif\0\0" + path.read_bytes())) for path in sorted(seeds.glob("exif/note-*"))
    ]
    files = {"whole": originals[0]}
    for n in range(200):
        data = np.frombuffer(originals[n % len(originals)], "u1").copy()
        end = data.tobytes().rindex(b"\xff\xe0\0\x10JFIF")
        data[random.integers(12, end, 4)] = random.choice([0, 1, 4, 7, 13, 48, 128, 255], 4)
        files[n] = data.tobytes()
    write_inputs("jpg", files)
    results = report("crop(1, 1, 6, 4) | rotate(90)", "in", "-o", "out", status=None)["files"]
    written = [file["output"] for file in results if not file.get("error")]
    assert len(results) == len(files)
    assert len(written) > 150
    assert report("", *written, "-o", "back")["images"] == len(written)


def test_segments_stay_unless_they_show_or_measure_the_old_picture():
    settings, preview = segment(0xE5, b"Maker\0settings"), segment(0xE3, jpeg(seed=1, size=(8, 8)))
    thermal = segment(0xE4, bytes(range(256)) * 200)
    late = segment(0xFE, b"after the scan")
    Path("a.jpg").write_bytes(jpeg(settings, preview, thermal)[:-2] + late + b"\xff\xd9")
    output = replace("invert() | resize(scale=0.5)", "a.jpg")
    assert [each in output for each in (settings, thermal, late, preview)] == [True, True, True, False]
    assert "APP4" in refusal("crop(1, 1, 8, 8)", "a.jpg")
