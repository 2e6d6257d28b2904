"""The ImageDescription texts of tifffile, Aperio, MetaMorph and others, as tifffile reads them."""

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
        ((2, 6, 8), "ZYX", {"colormap": noise((3, 256), "u2")}, "box(3)", (2, 6, 8, 3), "ZYXS"),
        ((2, 6, 8), "ZYX", {"description": "Plot 7"}, "resize(4, 3)", (2, 3, 4), "ZYX"),
    ],
)
def test_tifffile_finds_the_new_shape(shape, axes, options, pipeline, expected, axes_after):
    tifffile.imwrite("a.tif", noise(shape), metadata={"axes": axes, "site": "north"}, **options)
    assert "description" not in run(pipeline)
    with tifffile.TiffFile("b.tif") as file:
        assert (file.series[0].asarray().shape, file.series[0].axes) == (expected, axes_after)
        assert file.shaped_metadata[0]["site"] == "north"
        assert file.pages[0].description.startswith(options.get("description", "{"))


def test_a_shape_among_the_users_own_facts_is_left_alone():
    tifffile.imwrite("a.tif", noise((2, 6, 8)), metadata={"mask": {"shape": [1, 2], "axes": "YX"}})
    assert run("resize(4, 3)") == ""
    with tifffile.TiffFile("b.tif") as file:
        assert file.shaped_metadata == ({"mask": {"shape": [1, 2], "axes": "YX"}, "shape": [2, 3, 4]},)


@pytest.mark.parametrize("kind", ["shaped", "imagej", "ome"])
@pytest.mark.parametrize("page", [0, 3])
def test_one_page_of_a_stack_is_not_described_as_a_stack(kind, page):
    stack = noise((5, 6, 8), "u2")
    tifffile.imwrite("a.tif", stack, metadata={"axes": "ZYX"}, **{kind: True})
    assert run("", "--page", str(page)) == ""
    with tifffile.TiffFile("b.tif") as file:
        assert file.series[0].kind == kind
        assert_same(file.asarray(), stack[page])


def test_a_later_page_has_what_the_first_of_its_own_array_says():
    with tifffile.TiffWriter("a.tif") as file:
        for site in ["north", "south"]:
            file.write(noise((2, 6, 8), "u2"), metadata={"site": site})
    assert run("", "--page", "3") == ""
    with tifffile.TiffFile("b.tif") as file:
        assert file.shaped_metadata == ({"shape": [6, 8], "site": "south"},)


def describe(text, pipeline, *options):
    """Runs a 64x32 image whose description is `text`. Returns the warnings and the output's description."""
    tifffile.imwrite("a.tif", noise((32, 64), "u2"), description=text, metadata=None, tile=(16, 16))
    return run(pipeline, *options), tags("b.tif").get(270)


def test_aperio_follows_a_crop_and_a_resize():
    text = "Aperio Image Library v12\r\n70x40 [0,8 64x32] (16x16) JPEG/RGB Q=30"
    text += "|AppMag = 40|MPP = 0.2500|Left = 10.5|Top = 20|User = a=b"
    warnings, result = describe(text, "crop(8, 4, 40, 20) | resize(scale=0.5)")
    assert warnings == ""
    assert result.split("|") == [
        "Aperio Image Library v12\r\n20x10 [0,0 20x10] (16x16)",
        *["AppMag = 20", "MPP = 0.5", "Left = 10.502", "Top = 19.999", "User = a=b"],
    ]
    assert describe(text, "invert()") == ("", text.replace(" JPEG/RGB Q=30", ""))
    warnings, result = describe(text, "resize(32, 32)")
    assert "size of a pixel" in warnings
    assert "MPP" not in result


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("Aperio|AppMag=20|MPP=0.5", "Aperio|AppMag=10|MPP=1"),
        ("Aperio v1 64x32|mpp = 0.5\n", "Aperio v1 32x16 [0,0 32x16] (16x16)|mpp = 1"),
        ("Aperio\nliver, 20x|MPP = 0.5", "Aperio\nliver, 20x|MPP = 1"),
        ("Aperio|MPP = 0.5 um|User = a", "Aperio|User = a"),
        ("Aperio\nMPP = 0.5", None),
    ],
)
def test_a_terse_aperio_description_is_never_stale(text, result):
    assert describe(text, "resize(scale=0.5)")[1] == result


@pytest.mark.parametrize(
    "text",
    [
        "ImageJ=\nmin=0\nmax=100\nunit=um",
        "ImageJ\r\nmin=0\r\nmax=100\r\nunit=um",
        "\n  ImageJ = 1.53\n  min = 0\n  max = 100\n  unit=um\n",
        "SCIFIO=0.4\nmin=0\nmax=100\nunit=um",
    ],
)
def test_a_terse_imagej_description_loses_its_display_range_with_the_levels(text):
    warnings, result = describe(text, "exposure(16)")
    assert (warnings, "max" in result, "unit=um" in result) == ("", False, True)


@pytest.mark.parametrize(
    "text",
    [
        '<OME><Image><Pixels SizeX="64" SizeY="32" PhysicalSizeX="0.5"/></Image></OME>',
        "<OME><Image><Pixels SizeX='64' PhysicalSizeX='.5'><TiffData><UUID FileName='a.tif'/></TiffData>"
        "</Pixels></Image></OME>",
    ],
)
def test_terse_ome_xml_is_updated(text):
    warnings, result = describe(text, "resize(scale=0.5)")
    assert (warnings, "a.tif" in result) == ("", False)
    assert 'SizeX="32"' in result
    assert 'PhysicalSizeX="1"' in result


def test_ome_xml_without_an_image_stays_only_while_it_must_be_true():
    text = '<OME><Pixels SizeX="64" SizeY="32"/></OME>'
    assert describe(text, "invert()") == ("", text)
    assert describe(text, "resize(scale=0.5)")[1] is None
    assert describe('<OME><UUID FileName="a.tif"/></OME>', "invert()")[1] is None


def test_metamorph_follows_the_scale_and_the_values():
    numbers = {"pixel-size-x": 64, "pixel-size-y": 32, "bits-per-pixel": 16, "scale-max": 2570}
    numbers |= {"spatial-calibration-x": 0.5, "spatial-calibration-y": 0.25, "z-position": 7}
    properties = "".join(f'<prop id="{key}" type="float" value="{value}"/>' for key, value in numbers.items())

    def after(*arguments):
        warnings, result = describe(f"<MetaData><PlaneInfo>{properties}</PlaneInfo></MetaData>", *arguments)
        assert warnings == ""
        return tifffile.tifffile.metaseries_description_metadata(result)["PlaneInfo"]

    assert after("median(3)") == numbers
    assert after("resize(16, 32) | rotate(90)") == numbers | {
        **{"pixel-size-x": 32, "pixel-size-y": 16},
        **{"spatial-calibration-x": 0.25, "spatial-calibration-y": 2},
    }
    assert after("", "--type", "u8") == pytest.approx(numbers | {"bits-per-pixel": 8, "scale-max": 10})
    assert numbers.keys() - after("exposure(16)").keys() == {"scale-max"}


@pytest.mark.parametrize(
    ("text", "stays_under_crop", "stays_under_resize"),
    [
        ("Plot 164x320, see <OME> at noon", True, True),
        ('{"shape": "round"}', True, True),
        ("Scanned at 64 x 32", False, False),
        ("<Scan><ImageWidth>64</ImageWidth></Scan>", False, False),
        ('{"PixelSize_um": 0.65}', True, False),
        ("Scanner|MPP=0.5", True, False),
        ('{"mpp_x": 0.5}', True, False),
        ("Stamp page 3, campp 4", True, True),
    ],
)
def test_any_other_description_stays_while_it_is_true(text, stays_under_crop, stays_under_resize):
    assert describe(text, "flip(vertical) | invert()") == ("", text)
    for pipeline, stays in [("crop(0, 0, 9, 9)", stays_under_crop), ("resize(9, 9)", stays_under_resize)]:
        warnings, result = describe(text, pipeline)
        assert (result, "no description" in warnings) == ((text, False) if stays else (None, True))
