"""Each piece of metadata is kept, brought up to date, or dropped with a warning."""

import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image
from support import assert_same, noise, pixweld, report, save, tags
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
        (65003, "I", 1, 2**31),
    ]
    kept += [(318, "2I", 2, (3127, 10000, 3290, 10000)), (33432, "s", 0, "Ærø".encode())]
    lost = [(65010, "I", 1, 200), (65011, 7, 8, struct.pack("<II", 8, 16)), (281, "H", 3, (9, 9, 9))]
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
    for file in report("invert()", "in", "-o", "out", "--type", "u16")["files"]:
        assert (tags(file["output"])[34675], file["warnings"]) == (tags(file["input"])[34675], [])
    for file in report("channels([0])", "in", "-o", "out")["files"]:
        assert 34675 not in tags(file["output"])
        assert "ICC profile" in str(file["warnings"])


@pytest.mark.parametrize(
    ("shape", "axes", "options", "pipeline", "expected", "axes_after"),
    [
        ((2, 3, 6, 8), "TZYX", {"photometric": "minisblack"}, "rotate(90)", (2, 3, 8, 6), "TZYX"),
        ((2, 6, 8, 3), "TYXS", {"photometric": "rgb"}, "gray()", (2, 6, 8), "TYX"),
        (
            (2, 3, 6, 8),
            "TSYX",
            {"photometric": "rgb", "planarconfig": 2},
            "channels([0, 1])",
            (2, 2, 6, 8),
            "TSYX",
        ),
        ((2, 6, 8), "ZYX", {}, "channels([0, 0, 0]) | resize(4, 3)", (2, 3, 4, 3), "ZYXS"),
        ((2, 6, 8), "ZYX", {"colormap": noise((3, 256), "u2")}, "", (2, 6, 8, 3), "ZYXS"),
        ((2, 6, 8), "ZYX", {"description": "Plot 7"}, "resize(4, 3)", (2, 3, 4), "ZYX"),
    ],
)
def test_tifffile_finds_the_new_shape(shape, axes, options, pipeline, expected, axes_after):
    tifffile.imwrite("a.tif", noise(shape), metadata={"axes": axes, "site": "north"}, **options)
    assert run(pipeline) == ""
    with tifffile.TiffFile("b.tif") as file:
        assert (file.series[0].asarray().shape, file.series[0].axes) == (expected, axes_after)
        assert file.shaped_metadata[0]["site"] == "north"
        assert file.pages[0].description.startswith(options.get("description", "{"))


@pytest.mark.parametrize("kind", ["shaped", "imagej", "ome"])
def test_one_page_of_a_stack_is_not_described_as_a_stack(kind):
    stack = noise((5, 6, 8), "u2")
    tifffile.imwrite("a.tif", stack, metadata={"axes": "ZYX"}, **{kind: True})
    assert ("ImageDescription" in run("", "--page", "0")) == (kind == "ome")
    assert_same(tifffile.imread("b.tif"), stack[0])
    assert "images=" not in tags("b.tif").get(270, "")


def test_a_later_page_has_what_the_first_says_of_the_stack():
    stack = noise((2, 6, 8), "u2")
    facts = {"axes": "CYX", "unit": "um", "min": 3, "max": 90, "Labels": ["a", "b"]}
    tifffile.imwrite("a.tif", stack, imagej=True, metadata=facts)
    assert "ImageJ metadata" in run("", "--page", "1")
    with tifffile.TiffFile("b.tif") as file:
        assert_same(file.asarray(), stack[1])
        assert (file.imagej_metadata["unit"], "max" in file.imagej_metadata) == ("um", False)

    tifffile.imwrite("a.tif", stack, ome=True)
    assert "ImageDescription" in run("", "--page", "1")

    with tifffile.TiffWriter("a.tif") as file:
        file.write(stack, metadata={"site": "north"})
        file.write(stack, metadata={"site": "south"})
    assert run("", "--page", "3") == ""
    with tifffile.TiffFile("b.tif") as file:
        assert file.shaped_metadata == ({"shape": [6, 8], "site": "south"},)


def test_imagej_keeps_its_units_when_a_lookup_table_is_resolved():
    facts = {"axes": "ZYX", "unit": "um", "spacing": 2, "min": 3, "max": 90, "cf": 0, "c0": 1, "c1": 2}
    tifffile.imwrite(
        "a.tif", noise((2, 6, 8)), imagej=True, colormap=noise((3, 256)) * np.uint16(256), metadata=facts
    )
    assert "calibration" in run("")
    with tifffile.TiffFile("b.tif") as file:
        assert (file.series[0].axes, file.asarray().shape) == ("ZYXS", (2, 6, 8, 3))
        assert facts.keys() & file.imagej_metadata.keys() == {"unit", "spacing"}


def test_tags_that_only_libtiff_minds_are_kept_in_silence():
    build("a.tif", (2, 4), [bytes(8)], {271: "Acme\0\0\0", 305: "Scan\0v2", 296: 0, 297: [1, 2, 3]})
    assert run("") == ""
    assert b"Scan\0v2" in Path("b.tif").read_bytes()
    assert (tags("b.tif")[271], tags("b.tif")[297]) == ("Acme", (1, 2, 3))
    # ImageJ gives 16-bit samples a table of 256 colours.
    build("a.tif", (2, 2), [bytes(8)], {258: 16, 320: [0] * 768})
    assert run("").endswith("a.tif: tags not kept: ColorMap (320)\n")
    assert run("").count("\n") == 1


def test_ome_follows_size_and_type():
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 200, "PhysicalSizeYUnit": "nm"}
    metadata = {"axes": "CYX", "Channel": {"Name": ["DAPI", "GFP"]}, "SignificantBits": 12, **sizes}
    tifffile.imwrite("a.tif", noise((2, 6, 8), "u2"), ome=True, metadata=metadata)
    assert run("resize(4, 2) | rotate(90)", "--type", "f32") == ""
    with tifffile.TiffFile("b.tif") as file:
        assert (file.series[0].kind, file.series[0].asarray().shape) == ("ome", (2, 4, 2))
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [pixels[key] for key in ["SizeX", "SizeY", "Type"]] == [2, 4, "float"]
    assert [pixels[f"PhysicalSize{key}"] for key in ["X", "XUnit", "Y"]] == [600, "nm", 1]
    assert [channel["Name"] for channel in pixels["Channel"]] == ["DAPI", "GFP"]
    assert "SignificantBits" not in pixels
    assert "ImageDescription" in run("channels([0, 0])")
    assert "ImageDescription" in run("", "--type", "f16")


def test_ome_goes_if_another_of_its_images_changes():
    with tifffile.TiffWriter("a.tif", ome=True) as file:
        file.write(noise((6, 8)))
        file.write(noise((6, 8), "u2"))
    assert (run("invert()"), tags("b.tif")[270]) == ("", tags("a.tif")[270])
    assert "ImageDescription" in run("", "--type", "u8")
    assert 270 not in tags("b.tif")


def test_pages_that_all_point_to_one_large_tag_are_refused():
    fields = [(256, 4, 1, 1), (257, 4, 1, 1), (258, 3, 1, 8), (262, 3, 1, 1), (273, 4, 1, 8), (279, 4, 1, 1)]
    entries = b"".join(struct.pack("<HHII", *field) for field in [*fields, (65000, 12, 1 << 19, 8)])
    start, size = 8 + (4 << 20), len(entries) + 6
    links = [*range(start + size, start + 5000 * size, size), 0]
    directories = b"".join(b"\7\0" + entries + struct.pack("<I", link) for link in links)
    Path("a.tif").write_bytes(b"II*\0" + struct.pack("<I", start) + bytes(4 << 20) + directories)
    assert "256 MiB of metadata" in pixweld("run", "", "a.tif", "-o", "b.tif", status=1).stderr


@pytest.mark.parametrize("order", "<>")
def test_imagej_keeps_its_labels_and_follows_size_and_type(order):
    extras = {"Labels": ["één", "two"], "Info": "a lens", "Ranges": (1.0, 200.0, 2.0, 100.0)}
    facts = {"axes": "CYX", "unit": "um", "min": 0, "max": 255, "xorigin": 4, "cf": 0, "c0": 1, "c1": 2}
    tifffile.imwrite("a.tif", noise((2, 6, 8)), imagej=True, byteorder=order, metadata=extras | facts)
    assert run("crop(2, 0, 6, 6) | resize(scale=2)") == ""
    with tifffile.TiffFile("b.tif") as file:
        after = file.imagej_metadata
        assert file.asarray().shape == (2, 12, 12)
    assert {key: after[key] for key in extras} == extras
    assert (after["unit"], after["xorigin"], after["c1"]) == ("um", 4, 2)

    assert "calibration" in run("", "--type", "u16")
    with tifffile.TiffFile("b.tif") as file:
        assert (file.imagej_metadata["max"], "cf" in file.imagej_metadata) == (65535, False)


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
    assert "Photoshop" in run("invert()")
    assert tags("b.tif")[34377] == caption


def save_bands():
    with rasterio.open("a.tif", "w", "GTiff", 8, 6, 3, dtype="uint16") as file:
        file.write(noise((3, 6, 8), "u2"))
        file.descriptions = ("red", "near <infrared>", "heat")
        file.scales, file.offsets, file.units = (0.1, 0.2, 0.3), (1, 2, 3), ("%", "%", "K")
        file.update_tags(MISSION="Flight 12")
        file.update_tags(ns="GEOLOCATION", PIXEL_STEP="1")
        for band in file.indexes:
            file.update_tags(band, WAVELENGTH=band * 400, STATISTICS_MEAN=band)


def bands_after(pipeline, *options):
    warnings = run(pipeline, *options)
    with rasterio.open("b.tif") as file:
        assert file.tags()["MISSION"] == "Flight 12"
        items = [file.tags(band) for band in file.indexes]
        return list(
            zip(file.descriptions, file.scales, file.offsets, file.units, items, strict=True)
        ), warnings


def test_gdal_metadata_loses_only_its_statistics():
    name = '<Item name="DESCRIPTION" sample="0" role="description">red</Item>'
    mean = '<Item name="STATISTICS_MEAN" sample="0">7</Item>'
    save("a.tif", extratags=[(42112, "s", 0, f"<GDALMetadata>{mean}{name}{mean}</GDALMetadata>")])
    for arguments in [["exposure(1.5)"], ["", "--nodata", "0"]]:
        run(*arguments)
        assert tags("b.tif")[42112] == f"<GDALMetadata>{name}</GDALMetadata>"


def test_gdal_band_items_follow_their_bands():
    save_bands()
    red = ("red", 0.1, 1, "%", {"WAVELENGTH": "400"})
    heat = ("heat", 0.3, 3, "K", {"WAVELENGTH": "1200"})
    assert bands_after("channels([2, 0, 2]) | box(3)") == ([heat, red, heat], "")
    assert bands_after("channels([2])")[0][0][4] == {"WAVELENGTH": "1200", "STATISTICS_MEAN": "3"}
    assert bands_after("channels([0])", "--type", "f32", "--keep-values")[0][0][:4] == red[:4]

    bands, warnings = bands_after("resize(scale=0.5)")
    assert (bands[0], bands[1][0]) == (red, "near <infrared>")
    assert "GEOLOCATION" in warnings

    bands, warnings = bands_after("", "--type", "u8")
    assert bands[2] == ("heat", 1, 0, None, heat[4])
    assert "scales" in warnings

    bands, warnings = bands_after("gray()")
    assert bands == [(None, 1, 0, None, {})]
    assert "mixed bands" in warnings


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
