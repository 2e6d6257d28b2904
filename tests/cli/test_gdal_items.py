"""GDAL's metadata items, as GDAL reads them."""

import rasterio
from support import noise, pixweld, save, tags


def run(pipeline, *options):
    return pixweld("run", pipeline, "a.tif", "-o", "b.tif", *options).stderr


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
