"""Metadata under crop, resize, flip and rotate.

Each pixel holds the position of its own centre, so the result shows where each of its pixels came from.
"""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from rasterio.control import GroundControlPoint
from rasterio.rpc import RPC as Coefficients
from rasterio.transform import Affine, GCPTransformer, RPCTransformer
from support import load, noise, pixweld, report, save, tags

SCALE, TIEPOINT, TRANSFORMATION, KEYS, RPC = 33550, 33922, 34264, 34735, 50844
POSITIONS = np.dstack(np.meshgrid(np.arange(24) + 0.5, np.arange(18) + 0.5)).astype("f4")
GRID = {SCALE: (30, 20, 0), TIEPOINT: (2, 3, 0, 500000, 4649776, 0)}
KINDS = {
    "grid": GRID,
    "rotated": {TRANSFORMATION: (17, 5, 0, 100, 10, -8, 0, 200, 0, 0, 0, 0, 0, 0, 0, 1)},
    "control points": {TIEPOINT: (0, 0, 0, 1, 2, 0, 24, 1, 0, 9, 3, 0, 5, 18, 0, 2, -7, 0)},
}


def doubles(fields):
    return [(code, "d", len(values), values) for code, values in fields.items()]


def on_the_ground(fields, positions):
    """Maps raster positions to ground coordinates, as the GeoTIFF standard defines it."""
    raster = positions.reshape(-1, 2) - (0.5 if fields[KEYS][7] == 2 else 0)
    if SCALE in fields:
        assert TRANSFORMATION not in fields
        assert min(fields[SCALE][:2]) > 0
        tiepoint = np.array(fields[TIEPOINT])
        return tiepoint[3:5] + (raster - tiepoint[:2]) * fields[SCALE][:2] * (1, -1)
    if TRANSFORMATION in fields:
        matrix = np.reshape(fields[TRANSFORMATION], (4, 4))
        return raster @ matrix[:2, :2].T + matrix[:2, 3]
    points = np.reshape(fields[TIEPOINT], (3, 6))
    return np.c_[raster, np.ones(len(raster))] @ np.linalg.solve(
        np.c_[points[:, :2], [1] * 3], points[:, 3:5]
    )


def seen_at(coefficients, terms):
    """Returns the raster position of a ground point by RPC00B. `terms` are its 20 polynomial terms."""
    line, line_divisor, sample, sample_divisor = np.reshape(coefficients[12:], (4, 20)) @ terms
    row = coefficients[2] + coefficients[7] * line / line_divisor
    return np.array([coefficients[3] + coefficients[8] * sample / sample_divisor, row]) + 0.5


@pytest.mark.parametrize(
    "pipeline",
    [
        "crop(3, 2, 12, 10) | resize(4, 5, area)",
        "flip(horizontal)",
        "resize(8, 9, area) | rotate(90) | crop(1, 2, 6, 4)",
        "crop(0, 6, 24, 12) | rotate(180) | resize(scale=0.5, filter=area)",
    ],
)
def test_every_pixel_stays_where_it_is_on_the_ground(pipeline):
    coefficients = noise(92, "f8") + 2
    for kind, fields in KINDS.items():
        for raster_type in [1, 2]:
            keys = (KEYS, "H", 8, (1, 1, 0, 1, 1025, 0, 1, raster_type))
            extras = [*doubles(fields | {RPC: coefficients}), keys]
            save(f"in/{kind} {raster_type}.tif", POSITIONS, extratags=extras)
    for file in report(pipeline, "in", "-o", "out")["files"]:
        before, after, sources = tags(file["input"]), tags(file["output"]), load(file["output"]).astype("f8")
        centres = POSITIONS[: sources.shape[0], : sources.shape[1]].astype("f8")
        np.testing.assert_allclose(on_the_ground(after, centres), on_the_ground(before, sources), atol=1e-3)
        assert file["warnings"] == []

        terms = noise(20, "f8", 1)
        steps = np.array([sources[0, 1] - sources[0, 0], sources[1, 0] - sources[0, 0]])
        source = sources[0, 0] + (seen_at(after[RPC], terms) - 0.5) @ steps
        np.testing.assert_allclose(source, seen_at(before[RPC], terms), atol=1e-3)


def test_a_crop_moves_the_corner_and_a_malformed_tag_is_dropped():
    save("a.tif", POSITIONS, extratags=doubles(GRID | {RPC: (1, 2, 3)}))
    assert "RPC" in pixweld("run", "crop(4, 8, 5, 5)", "a.tif", "-o", "b.tif").stderr
    assert tags("b.tif")[TIEPOINT] == (0, 0, 0, 500060, 4649676, 0)
    assert RPC not in tags("b.tif")


def test_the_picture_keeps_its_size_on_paper():
    save("a.tif", noise((10, 40)), resolution=(300, 100), extratags=[(286, "2I", 1, (1, 2))])
    pixweld("run", "resize(10, 5) | rotate(90)", "a.tif", "-o", "b.tif")
    assert [np.divide(*tags("b.tif")[code]) for code in [282, 283]] == [50, 75]


def test_what_states_a_size_is_updated_or_dropped():
    statistics = '<GDALMetadata><Item name="STATISTICS_MEAN" sample="0">7</Item></GDALMetadata>'
    save("in/shaped.tif", noise((3, 3, 3, 3)), metadata={}, photometric="rgb")
    save("in/shaped planes.tif", noise((3, 3, 3)), metadata={}, planarconfig="separate")
    save("in/plain.tif", description="Flight 12", extratags=[(42112, "s", 0, statistics)])
    save("in/dropped ome.tif", description='<OME><Pixels SizeX="14"/></OME>')
    save("in/dropped slide.tif", description="Scanned at 14x9")
    save("in/dropped xmp.tif", extratags=[(700, "B", 20, b'tiff:ImageWidth="14"')])
    for file in report("crop(0, 0, 2, 1)", "in", "-o", "out")["files"]:
        dropped = Path(file["input"]).name.startswith("dropped")
        assert bool(file["warnings"]) == dropped == (not {270, 700} & set(tags(file["output"])))
    assert tags("out/shaped.tif")[270] == '{"shape": [3, 1, 2, 3]}'
    assert tifffile.imread("out/shaped planes.tif").shape == (3, 1, 2)
    assert 42112 not in tags("out/plain.tif")


MOVES = [
    "exposure(1)",
    "crop(3, 2, 12, 10)",
    "resize(8, 9, area)",
    "flip(vertical)",
    "rotate(90) | crop(1, 2, 6, 4)",
]


def matrix_of(transform):
    return np.reshape(tuple(transform), (3, 3))


def ground_by_gdal(file, positions):
    columns, rows = positions.reshape(2, -1).astype("f8")
    if file.rpcs:
        with RPCTransformer(file.rpcs, RPC_PIXEL_ERROR_THRESHOLD=1e-6) as transformer:
            return transformer.xy(rows, columns, offset="ul")
    if file.gcps[0]:
        with GCPTransformer(file.gcps[0]) as transformer:
            return transformer.xy(rows, columns, offset="ul")
    return (matrix_of(file.transform) @ [columns, rows, np.ones_like(rows)])[:2]


def save_by_gdal(path, area_or_point="Area", **options):
    Path(path).parent.mkdir(exist_ok=True)
    with rasterio.open(path, "w", "GTiff", 24, 18, 2, dtype="float32", nodata=-9999, **options) as file:
        file.update_tags(AREA_OR_POINT=area_or_point)
        file.write(np.moveaxis(POSITIONS, 2, 0))


@pytest.mark.parametrize("pipeline", MOVES)
def test_gdal_finds_every_pixel_where_it_was(pipeline):
    points = [GroundControlPoint(*point) for point in [(0, 0, 1, 2), (1, 24, 9, 3), (18, 5, 2, -7)]]
    for kind in ["Area", "Point"]:
        save_by_gdal(f"in/grid {kind}.tif", kind, crs="EPSG:32633", transform=Affine(30, 0, 5e5, 0, -20, 4e6))
        save_by_gdal(
            f"in/slanted {kind}.tif", kind, crs="EPSG:3857", transform=Affine(17, 5, 100, 10, -8, 200)
        )
        save_by_gdal(f"in/points {kind}.tif", kind, crs="EPSG:4326", gcps=points)
    offsets = {"height_off": 0, "lat_off": 40, "long_off": 10, "line_off": 9, "samp_off": 12}
    scales = {"height_scale": 1, "lat_scale": 1, "long_scale": 1, "line_scale": 9, "samp_scale": 12}
    terms = {
        "line_num": [0, 0.1, -1],
        "samp_num": [0, 1, 0.2],
        "line_den": [1, 0, 0],
        "samp_den": [1, 0.01, 0],
    }
    polynomials = {f"{name}_coeff": first + [0] * 17 for name, first in terms.items()}
    save_by_gdal("in/rpc.tif", rpcs=Coefficients(**offsets, **scales, **polynomials))

    for file in report(pipeline, "in", "-o", "out")["files"]:
        with rasterio.open(file["input"]) as before, rasterio.open(file["output"]) as after:
            assert (after.crs, after.gcps[1], after.nodata, file["warnings"]) == (
                before.crs,
                before.gcps[1],
                -9999,
                [],
            )
            assert after.tags() == before.tags()
            centres = np.moveaxis(POSITIONS[: after.height, : after.width], 2, 0)
            np.testing.assert_allclose(
                ground_by_gdal(after, centres), ground_by_gdal(before, after.read()), atol=1e-3, rtol=0
            )


@pytest.mark.parametrize("pipeline", [*MOVES, "flip(horizontal)"])
def test_a_negative_y_scale_is_read_as_gdal_reads_it(pipeline):
    save("a.tif", POSITIONS, extratags=doubles(GRID | {SCALE: (30, -20, 0)}))
    pixweld("run", pipeline, "a.tif", "-o", "b.tif")
    with rasterio.open("a.tif") as before, rasterio.open("b.tif") as after:
        centres = np.moveaxis(POSITIONS[: after.height, : after.width], 2, 0)
        np.testing.assert_allclose(
            ground_by_gdal(after, centres), ground_by_gdal(before, after.read()), atol=1e-3, rtol=0
        )


def test_gdal_finds_a_file_that_was_stored_rotated_where_it_was():
    save("a.tif", POSITIONS, extratags=[*doubles(GRID), (274, "H", 1, 6)])
    pixweld("run", "", "a.tif", "-o", "b.tif")
    assert tags("b.tif")[274] == 1
    with rasterio.open("a.tif") as before, rasterio.open("b.tif") as after:
        assert after.shape == (24, 18)
        centres = np.mgrid[:24, :18][::-1] + 0.5
        np.testing.assert_allclose(
            ground_by_gdal(after, centres), ground_by_gdal(before, after.read()), rtol=1e-12
        )


@pytest.mark.parametrize("name", ["rio_RGB.byte.tif", "rio_rotated.tif"])
def test_real_georeferencing_is_not_lost(corpus, name):
    with rasterio.open(corpus / "tiff" / name) as before:
        for pipeline, move in {
            "exposure(1.5)": Affine.identity(),
            "crop(2, 3, 5, 6)": Affine.translation(2, 3),
            "resize(7, 4)": Affine.scale(before.width / 7, before.height / 4),
        }.items():
            pixweld("run", pipeline, before.name, "-o", "b.tif")
            with rasterio.open("b.tif") as after:
                assert (after.crs, after.nodata) == (before.crs, before.nodata)
                np.testing.assert_allclose(
                    matrix_of(after.transform), matrix_of(before.transform) @ matrix_of(move), rtol=1e-12
                )
                assert "STATISTICS_MEAN" not in after.tags(1)


def check_fresh_layout(path):
    pixweld("run", "crop(16, 32, 200, 100)", path, "-o", "b.tif")
    with rasterio.open(path) as before, rasterio.open("b.tif") as after:
        assert (bool(before.overviews(1)), after.overviews(1)[:2]) == (True, [2, 4])
        assert (after.crs, after.colorinterp, after.block_shapes) == (
            before.crs,
            before.colorinterp,
            before.block_shapes,
        )
        assert np.abs(np.dstack(after.read()).astype(int) - load(path)[32:132, 16:216]).max() <= 2
        assert after.tags(ns="IMAGE_STRUCTURE").keys() <= {"COMPRESSION", "INTERLEAVE", "LAYOUT", "PREDICTOR"}
    assert (tags("b.tif")[259], tags("b.tif")[262]) == (8, 2)
    assert not {330, 347, 529, 530, 532} & tags("b.tif").keys()


def test_the_layout_of_a_cloud_optimized_file_is_made_anew():
    place = {"crs": "EPSG:3857", "transform": Affine(2, 0, 100, 0, -2, 200)}
    with rasterio.open(
        "a.tif", "w", "COG", 300, 200, 3, dtype="uint8", compress="jpeg", blocksize=128, **place
    ) as file:
        file.write(noise((3, 200, 300)))
    check_fresh_layout("a.tif")


def test_the_layout_of_a_real_cloud_optimized_file_is_made_anew(corpus):
    check_fresh_layout(corpus / "tiff/rio_cogeo.tif")
