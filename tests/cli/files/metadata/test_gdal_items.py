"""GDAL's metadata items, as GDAL reads them."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
from sidecars import aux_xml, save_geotiff, seen
from support import noise, pixweld, save, tags


def run(pipeline, *options):
    return pixweld("run", pipeline, "a.tif", "-o", "b.tif", *options).stderr


def save_bands():
    with rasterio.open("a.tif", "w", "GTiff", 8, 6, 3, dtype="uint16") as file:
        file.write(noise((3, 6, 8), "u2"))
        file.descriptions = ("red", "near <infrared>", "heat")
        file.scales, file.offsets, file.units = (0.1, 0.2, 0.3), (1, 2, 3), ("%", "%", "K")
        file.update_tags(MISSION="Flight 12")
        file.update_tags(ns="GEOLOCATION", PIXEL_OFFSET="4", PIXEL_STEP="1", LINE_OFFSET="0", LINE_STEP="3")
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
    with rasterio.open("b.tif") as file:
        steps = {"PIXEL_OFFSET": "2", "PIXEL_STEP": "0.5", "LINE_OFFSET": "0", "LINE_STEP": "1.5"}
        assert (file.tags(ns="GEOLOCATION"), warnings) == (steps, "")

    bands, warnings = bands_after("", "--type", "u8")
    assert bands[2] == ("heat", pytest.approx(0.3 * 257), 3, "K", heat[4])

    bands, warnings = bands_after("gray()")
    assert bands == [(None, 1, 0, None, {})]
    assert "mixed bands" in warnings


def measurements(path):
    with rasterio.open(path) as file:
        return file.read(1).astype("f8") * file.scales[0] + file.offsets[0]


@pytest.mark.parametrize("place", ["tag", "aux.xml", "vertical system"])
def test_scale_and_offset_follow_the_values(place):
    crs = "EPSG:32633+5773" if place == "vertical system" else "EPSG:32633"
    save_geotiff("a.tif", "uint16", crs=crs, scaling=None if place == "aux.xml" else (0.0001, -5)).close()
    assert (42112 in tags("a.tif")) == (place == "tag")
    if place == "aux.xml":
        Path("a.tif.aux.xml").write_text(aux_xml(band="<Offset>-5</Offset><Scale>0.0001</Scale>"))
    before = measurements("a.tif")
    assert before.max() < 2

    for pipeline, options, expected in [
        ("flip(vertical)", [], before[::-1]),
        ("crop(1, 2, 3, 4)", ["--type", "f32"], before[2:6, 1:4]),
        ("rotate(180)", ["--type", "f32"], before[::-1, ::-1]),
    ]:
        assert "warning" not in run(pipeline, *options)
        np.testing.assert_allclose(measurements("b.tif"), expected, atol=1e-5)
    pixweld("run", "", "a.tif", "-o", "b.png")
    np.testing.assert_allclose(measurements("b.png"), before)

    options = ["--in-place", "--type", "f32", "--keep-values"]
    assert "no scale" in pixweld("run", "linear(0.0001)", "a.tif", "-o", "a.tif", *options).stderr
    np.testing.assert_allclose(measurements("a.tif"), before + 5, atol=1e-5)


def test_a_default_scale_goes_without_a_word():
    with save_geotiff("a.tif", "uint16", count=2) as file:
        file.scales = [1, 2]
    assert "warning" not in run("channels([0]) | exposure(2)")
    assert seen("b.tif", "scales") == (1,)
