"""ImageJ's description, display ranges, lookup tables and regions, as tifffile reads them."""

import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from support import assert_same, noise, pixweld

LUTS = [noise((3, 256), seed=seed) for seed in range(2)]
DISPLAY = {"min": 1, "max": 200, "Ranges": (1.0, 200.0, 2.0, 100.0)}
CALIBRATION = {"cf": 0, "c0": 1, "c1": 514, "vunit": "K"}


def write(dtype="u1", order="<", **facts):
    stack = noise((3, 2, 12, 16), dtype)
    tifffile.imwrite("a.tif", stack, imagej=True, byteorder=order, metadata={"axes": "ZCYX", **facts})
    return stack


def run(pipeline, *options):
    warnings = pixweld("run", pipeline, "a.tif", "-o", "b.tif", *options).stderr
    with tifffile.TiffFile("b.tif") as file:
        return warnings, file.imagej_metadata


@pytest.mark.parametrize("order", "<>")
def test_all_that_stays_true_is_kept(order):
    facts = {
        "Labels": ["één", *"23456"],
        "Info": "a lens",
        "unit": "um",
        "spacing": 2,
        **DISPLAY,
        **CALIBRATION,
    }
    write(order=order, LUTs=LUTS, xorigin=4, **facts)
    warnings, after = run("median(3) | crop(2, 1, 6, 6) | resize(scale=2)")
    assert warnings == ""
    assert {key: after[key] for key in facts} == facts
    assert np.array_equal(after["LUTs"], LUTS)
    assert (after["xorigin"], after["yorigin"]) == (4, -2)
    assert tifffile.imread("b.tif").shape == (3, 2, 12, 12)


def test_a_change_of_tones_takes_ranges_and_calibration_away_also_in_place():
    write("u2", LUTs=LUTS, unit="um", **DISPLAY, **CALIBRATION)
    warnings, after = run("exposure(16)")
    assert "calibration of values" in warnings
    assert after.keys() & {"LUTs", "unit", *DISPLAY, *CALIBRATION} == {"LUTs", "unit"}
    write("u2", **DISPLAY)
    assert pixweld("run", "exposure(16)", "a.tif", "-o", "a.tif", "--in-place").stderr == ""


def test_a_change_of_type_scales_ranges_and_calibration():
    write(**DISPLAY, **CALIBRATION)
    warnings, after = run("", "--type", "u16")
    assert warnings == ""
    assert (after["max"], after["Ranges"]) == (200 * 257, tuple(257 * x for x in DISPLAY["Ranges"]))
    assert (after["c0"], after["c1"], after["vunit"]) == (1, 2, "K")


def test_one_page_has_its_own_label_range_table_and_overlay():
    overlays = [region(1, (0, 0, 2, 2), position=position) for position in [0, 3, 4]]
    stack = write(Labels=list("abcdef"), LUTs=LUTS, Overlays=overlays, unit="um", **DISPLAY)
    warnings, after = run("", "--page", "3")
    assert warnings == ""
    assert_same(tifffile.imread("b.tif"), stack[1, 1])
    assert (after["Labels"], after["min"], after["max"], after["unit"]) == ("d", 2, 100, "um")
    assert_same(after["LUTs"], LUTS[1])
    assert after["Overlays"] == [overlays[0]] * 2


@pytest.mark.parametrize(
    ("page", "ranges", "level"), [(3, (1, 200, 0, 65535), 200), (2, (0, 65535, 2, 100), None)]
)
def test_changing_one_page_in_place_keeps_the_ranges_of_the_other_channels(page, ranges, level):
    write("u2", **DISPLAY)
    assert pixweld("run", "exposure(16)", "a.tif", "--in-place", "--page", str(page)).stderr == ""
    with tifffile.TiffFile("a.tif") as file:
        assert (file.imagej_metadata["Ranges"], file.imagej_metadata.get("max")) == (ranges, level)


def region(kind, bounds, xs=(), ys=(), floats=(0, 0, 0, 0), path=(), position=0, subtype=0):
    """A region in ImageJ's .roi format. `bounds` are left, top, right and bottom."""
    left, top, right, bottom = bounds
    data = struct.pack(">4shBx5h4f", b"Iout", 228, kind, top, left, bottom, right, len(xs), *floats)
    data += struct.pack(">2xi8xh6xi4x", len(path), subtype, position)
    offsets = [x - left for x in xs] + [y - top for y in ys]
    return data + struct.pack(f">{len(offsets)}h{len(path)}f", *offsets, *path)


@pytest.mark.parametrize("order", "<>")
def test_regions_move_with_the_pixels(order):
    overlays = [
        region(0, (2, 2, 8, 5), [2, 8, 4], [2, 3, 5]),
        region(3, (2, 1, 6, 3), floats=(2, 1, 5, 2)),
        region(1, (2, 1, 6, 3), path=(0, 2, 1, 1, 6, 3, 4)),
    ]
    write(order=order, ROI=region(2, (4, 2, 10, 6)), Overlays=overlays)
    # The corner (x, y) of a pixel goes to (2 (11 - y), 2 (x - 2)).
    warnings, after = run("crop(2, 1, 10, 10) | rotate(90) | resize(scale=2)")
    assert warnings == ""
    assert after["ROI"] == region(2, (10, 4, 18, 16))
    assert after["Overlays"][0] == region(0, (12, 0, 18, 12), [18, 16, 12], [0, 12, 4])
    assert struct.unpack_from(">4f", after["Overlays"][1], 18) == (18.5, 0.5, 16.5, 6.5)
    assert after["Overlays"][2] == region(1, (16, 0, 20, 8), path=(0, 20, 0, 1, 16, 8, 4))


@pytest.mark.parametrize("overlay", [region(1, (0, 0, 2, 2), subtype=4), b"Iout"], ids=["picture", "damaged"])
def test_a_region_that_cannot_follow_keeps_the_file_from_being_replaced(overlay):
    write(Overlays=[overlay], Info="a lens")
    before = Path("a.tif").read_bytes()
    assert "overlay" in pixweld("run", "rotate(90)", "a.tif", "-o", "a.tif", "--in-place", status=1).stderr
    assert Path("a.tif").read_bytes() == before
    _, after = run("rotate(90)")
    assert after.keys() & {"Overlays", "Info"} == {"Info"}


def test_units_stay_when_a_palette_becomes_colours():
    facts = {"axes": "ZYX", "unit": "um", "spacing": 2, "min": 3, "max": 90, **CALIBRATION}
    colormap = noise((3, 256)) * np.uint16(256)
    tifffile.imwrite("a.tif", noise((2, 6, 8)), imagej=True, colormap=colormap, metadata=facts)
    warnings, after = run("box(3)")
    assert "calibration" in warnings
    assert tifffile.imread("b.tif").shape == (2, 6, 8, 3)
    assert facts.keys() & after.keys() == {"unit", "spacing"}


def test_one_page_of_a_stack_cannot_change_its_size_in_place():
    stack = write(unit="um")
    command = ["run", "crop(0, 0, 4, 4)", "a.tif", "--in-place", "--page", "5"]
    assert "ImageJ description" in pixweld(*command, status=1).stderr
    pixweld(*command, "--allow-loss")
    assert_same(tifffile.imread("a.tif", series=1), stack[2, 1, :4, :4])
