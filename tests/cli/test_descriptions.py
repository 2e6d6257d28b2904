"""The descriptions of tifffile, ImageJ and OME, as tifffile reads them."""

import numpy as np
import pytest
import tifffile
from support import assert_same, noise, pixweld, tags


def run(pipeline, *options):
    return pixweld("run", pipeline, "a.tif", "-o", "b.tif", *options).stderr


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
