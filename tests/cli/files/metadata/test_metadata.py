"""Each piece of metadata is kept, brought up to date, or dropped with a warning."""

import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image
from support import noise, pixweld, report, save, tags
from tiffs import build


def run(pipeline, *options):
    return pixweld("run", pipeline, "a.tif", "-o", "b.tif", *options).stderr


def profile(space):
    return (34675, 7, 128, bytes(16) + space + bytes(108))


@pytest.mark.parametrize("options", [{}, {"byteorder": ">"}, {"bigtiff": True}])
def test_private_tags_are_kept_unless_they_may_be_offsets(options):
    kept = [
        (65000, "s", 0, "Plot 7"),
        (65001, "d", 2, (0.1, -3)),
        (65002, "H", 3, (1, 2, 3)),
        (65003, "I", 3, (42, 200, 2**31)),
    ]
    kept += [(318, "2I", 2, (3127, 10000, 3290, 10000)), (33432, "s", 0, "Ærø".encode())]
    lost = [(65011, 7, 8, struct.pack("<II", 8, 16))]
    save("a.tif", extratags=kept + lost, **options)
    warnings = run("exposure(1.5)")
    for code, *_ in kept:
        assert tags("b.tif")[code] == tags("a.tif")[code]
        assert str(code) not in warnings
    for code, *_ in lost:
        assert code not in tags("b.tif")
        assert str(code) in warnings


def test_a_private_pixel_size_goes_with_a_resize():
    save("a.tif", extratags=[(65000, "s", 0, "Plot 7"), (65001, "s", 0, "PixelWidth=3e-9")])
    assert "65001" in run("resize(scale=2)")
    assert {65000, 65001} & tags("b.tif").keys() == {65000}


def test_a_profile_stays_with_its_colour_model():
    save("in/rgb.tif", extratags=[profile(b"RGB ")])
    save("in/cmyk.tif", noise((4, 4, 4)), photometric="separated", extratags=[profile(b"CMYK")])
    save(
        "in/palette.tif",
        noise((4, 4)),
        photometric="palette",
        colormap=noise((3, 256), "u2"),
        extratags=[profile(b"RGB ")],
    )
    for file in report("flip(vertical)", "in", "-o", "out", "--type", "u16")["files"]:
        assert (tags(file["output"])[34675], file["warnings"]) == (tags(file["input"])[34675], [])
    for file in report("channels([0])", "in", "-o", "out")["files"]:
        assert 34675 not in tags(file["output"])
        assert "ICC profile" in str(file["warnings"])


def test_tags_that_only_libtiff_minds_are_kept_in_silence():
    build("a.tif", (2, 4), [bytes(8)], {271: "Acme\0\0\0", 305: "Scan\0v2", 296: 0, 297: [1, 2, 3]})
    assert run("") == ""
    assert b"Scan\0v2" in Path("b.tif").read_bytes()
    assert (tags("b.tif")[271], tags("b.tif")[297]) == ("Acme", (1, 2, 3))
    # ImageJ gives 16-bit samples a table of 256 colours.
    build("a.tif", (2, 2), [bytes(8)], {258: 16, 320: [0] * 768})
    assert run("") == ""
    assert np.size(tags("b.tif")[320]) == 768


def test_pages_that_all_point_to_one_large_tag_are_refused():
    fields = [(256, 4, 1, 1), (257, 4, 1, 1), (258, 3, 1, 8), (262, 3, 1, 1), (273, 4, 1, 8), (279, 4, 1, 1)]
    entries = b"".join(struct.pack("<HHII", *field) for field in [*fields, (65000, 12, 1 << 19, 8)])
    start, size = 8 + (4 << 20), len(entries) + 6
    links = [*range(start + size, start + 5000 * size, size), 0]
    directories = b"".join(b"\7\0" + entries + struct.pack("<I", link) for link in links)
    Path("a.tif").write_bytes(b"II*\0" + struct.pack("<I", start) + bytes(4 << 20) + directories)
    assert "256 MiB of metadata" in pixweld("run", "", "a.tif", "-o", "b.tif", status=1).stderr


XMP = """<?xpacket begin="" id="W5M0"?><x:xmpmeta xmlns:x="x" xmlns:rdf="r" xmlns:tiff="t" xmlns:exif="e"
 xmlns:drone-dji="d" xmlns:mwg-rs="m" xmlns:dc="c" xmlns:GPano="g">
 <rdf:Description drone-dji:GimbalYawDegree="+12.5"
  tiff:ImageWidth = '40' tiff:XResolution="300/1" tiff:YResolution="100/1" GPano:FullPanoWidthPixels="80"
  drone-dji:CalibratedFocalLength="30" drone-dji:CalibratedOpticalCenterX="21" dc:source='a "b" > c'>
 <!-- <tiff:ImageWidth> --><exif:PixelYDimension>20</exif:PixelYDimension>
 <dc:title>tiff:ImageWidth="40" &amp; more</dc:title>
 <mwg-rs:Regions><rdf:Bag><rdf:li>a face</rdf:li></rdf:Bag></mwg-rs:Regions>
</rdf:Description></x:xmpmeta>"""


def xmp_after(pipeline):
    save("a.tif", noise((20, 40)), extratags=[(700, "B", len(XMP), XMP.encode())])
    warnings = run(pipeline)
    description = ElementTree.fromstring(tags("b.tif")[700])[0]
    properties = description.attrib | {child.tag: child.text for child in description}
    return {key.split("}")[1]: value for key, value in properties.items()}, warnings


def test_xmp_follows_property_by_property():
    original, warnings = xmp_after("invert()")
    assert (tags("b.tif")[700], warnings) == (XMP.encode(), "")

    halved = {"ImageWidth": "20", "PixelYDimension": "10", "XResolution": "150/1", "YResolution": "50/1"}
    halved |= {"FullPanoWidthPixels": "40", "CalibratedFocalLength": "15", "CalibratedOpticalCenterX": "10.5"}
    assert xmp_after("resize(scale=0.5)") == (original | halved, "")

    turned, warnings = xmp_after("rotate(90)")
    assert [turned[key] for key in ["ImageWidth", "XResolution", "CalibratedOpticalCenterY"]] == [
        "20",
        "100/1",
        "21",
    ]
    assert original.keys() - turned.keys() == {"Regions", "FullPanoWidthPixels", "CalibratedOpticalCenterX"}
    assert "Regions" in warnings
    assert "GPano" in warnings


def test_photoshop_keeps_its_captions_and_loses_its_thumbnail():
    caption, thumbnail = (b"8BIM" + struct.pack(">HHI", code, 0, 3) + b"abc\0" for code in [0x404, 0x40C])
    save("a.tif", extratags=[(34377, "B", 32, thumbnail + caption)])
    assert (run(""), tags("b.tif")[34377]) == ("", thumbnail + caption)
    assert run("invert()") == ""
    assert tags("b.tif")[34377] == caption


@pytest.mark.parametrize(
    "text", ["<a", '<a b="', "<Item sample='0'>", "<OME><ROI>" * 9999, "<" * 99999, '{"shape": ['], ids=len
)
def test_malformed_markup_fails_no_file(text):
    save("a.tif", description=text, extratags=[(700, "B", len(text), text.encode()), (42112, "s", 0, text)])
    run("resize(3, 2) | gray()")
    assert tifffile.imread("b.tif", key=0).shape == (2, 3)


def test_what_a_tiff_cannot_hold_is_named():
    Image.fromarray(np.zeros((8, 8), "u1")).save("a.jpg", extra=b"\xff\xe9\0\x08Vendor")
    assert "APP9" in pixweld("run", "", "a.jpg", "-o", "b.tif").stderr
    assert b"Vendor" not in Path("b.tif").read_bytes()
