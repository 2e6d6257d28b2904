"""The sidecars that an output needs, and what happens to those of older outputs and of other files."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
import rasterio
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.transform import Affine
from rasterio.warp import transform
from sidecars import (
    HALF,
    PLACE,
    UTM,
    WORLD_FILE,
    assert_placed,
    aux_xml,
    contents_of,
    save_geotiff,
    save_plain,
    seen,
)
from support import PROGRAM, files_in, piped, pixweld, report

TWICE = Affine.scale(2)
PROJECTIONS = [
    "tmerc +lat_0=40 +lon_0=9.5 +k=0.9999375 +ellps=bessel +towgs84=598,73,418,0.2,0.04,-2.4,6.7",
    "lcc +lat_1=33 +lat_2=45 +lat_0=39 +lon_0=9 +x_0=300000 +datum=NAD83 +units=us-ft",
    "lcc +lat_1=44 +lat_0=44 +lon_0=9 +k_0=0.99987742 +ellps=intl +pm=paris",
    "aea +lat_1=29.5 +lat_2=45.5 +lat_0=23 +lon_0=6 +datum=WGS84",
    "laea +lat_0=52 +lon_0=11 +x_0=4321000 +ellps=GRS80",
    "stere +lat_0=90 +lat_ts=71 +lon_0=5 +datum=WGS84",
    "stere +lat_0=90 +k=0.99 +lon_0=5 +datum=WGS84",
    "stere +lat_0=40 +k=0.99 +lon_0=5 +datum=WGS84",
    "sterea +lat_0=52 +lon_0=5 +k=0.9999079 +datum=WGS84",
    "merc +lat_ts=20 +lon_0=3 +datum=WGS84",
    "merc +k=0.99 +lon_0=3 +datum=WGS84",
    "omerc +lat_0=46 +lonc=7 +alpha=53 +gamma=50 +k=0.9998 +x_0=100 +datum=WGS84",
    "omerc +no_uoff +lat_0=46 +lonc=7 +alpha=53 +gamma=50 +k=0.9998 +x_0=100 +datum=WGS84",
    "eqdc +lat_0=30 +lat_1=33 +lat_2=45 +lon_0=3 +datum=WGS84",
    "eqc +lat_ts=30 +lon_0=3 +datum=WGS84",
    "cea +lat_ts=31 +lon_0=3 +datum=WGS84",
    "sinu +R=6371007.181",
    "moll +lon_0=3 +datum=WGS84",
    "longlat +a=6378000 +rf=300",
    *(f"{name} +lat_0=40 +lon_0=3 +datum=WGS84" for name in ["aeqd", "cass", "poly", "ortho", "gnom"]),
    *(f"{name} +lon_0=3 +datum=WGS84" for name in ["robin", "mill", "vandg"]),
]


@pytest.mark.parametrize(("extension", "world_file"), [("png", "pgw"), ("jpg", "jgw"), ("ppm", "wld")])
def test_a_geotiff_keeps_its_place_in_another_format(extension, world_file):
    slanted = Affine(17, 5, 100, 10, -8, 200)
    with save_geotiff("a.tif", count=3, nodata=9, transform=slanted) as file:
        file.update_tags(AREA_OR_POINT="Point", NOTE='a < b & "c"')
        file.scales, file.descriptions = (1, 2, 3), ("x", "y", "z")
    assert pixweld("run", HALF, "a.tif", "-o", f"out/a.{extension}").stderr.count("warning") == 0
    assert set(files_in("out")) - {"a.jpg.msk"} == {
        f"a.{end}" for end in [extension, f"{extension}.aux.xml", world_file, "prj"]
    }
    assert_placed(f"out/a.{extension}", slanted, TWICE)
    assert CRS.from_wkt(Path("out/a.prj").read_text()) == UTM
    with rasterio.open(f"out/a.{extension}") as file:
        assert (file.crs, file.nodatavals, file.scales) == (UTM, (9, 9, 9), (1, 2, 3))
        assert (file.descriptions, file.tags()["NOTE"]) == (("x", "y", "z"), 'a < b & "c"')


def test_every_coordinate_system_is_translated():
    codes = ["4326", "3857", "2263", "27700", "4807", "27572", "4979", "32633+5773"]
    systems = [f"EPSG:{code}" for code in codes] + [f"+proj={text}" for text in PROJECTIONS]
    for n, crs in enumerate([*systems, 'LOCAL_CS["plant",UNIT["metre",1]]', None]):
        save_geotiff(f"in/{n}.tif", crs=crs).close()
    for file in report("", "in", "-o", "out", "--format", "png")["files"]:
        before, after = seen(file["input"], "crs"), seen(file["output"], "crs")
        assert (after, file["warnings"]) == (before, [])
        if before and before.is_projected:
            places = [transform("EPSG:4326", crs, [10], [45]) for crs in [before, after]]
            np.testing.assert_allclose(*places, rtol=0, atol=1e-4)


def test_control_points_go_beside_a_png():
    points = [GroundControlPoint(*point) for point in [(0, 0, 1, 2), (2, 12, 9, 3), (8, 4, 2, -7)]]
    save_geotiff("a.tif", gcps=points, crs="EPSG:4326").close()
    pixweld("run", HALF, "a.tif", "-o", "b.png")
    pixweld("run", "", "b.png", "-o", "c.tif")
    for name in ["b.png", "c.tif"]:
        found, crs = seen(name, "gcps")
        assert [(p.row * 2, p.col * 2, p.x, p.y) for p in found] == [(p.row, p.col, p.x, p.y) for p in points]
        assert crs == CRS.from_epsg(4326)


def test_pipes_and_arrays_have_no_sidecars():
    save_geotiff("a.tif").close()
    _, messages = piped("", Path("a.tif").read_bytes(), "--format", "png")
    assert "no position on the ground" in messages
    assert "no position on the ground" in pixweld("run", "", "a.tif", "-o", "a.npy").stderr
    assert files_in(".") == ["a.npy", "a.tif"]

    save_plain("b.tif", ("b.tfw", WORLD_FILE), ("b.prj", UTM.to_wkt()))
    with open("c.tif", "wb") as pipe:
        subprocess.run([PROGRAM, "run", HALF, "b.tif", "-o", "-"], stdout=pipe, check=True)
    assert_placed("c.tif", PLACE, TWICE)
    assert seen("c.tif", "crs") == UTM


def test_a_replaced_output_keeps_none_of_its_sidecars():
    endings = ["pgw", "PNGW", "wld", "prj", "png.aux.xml", "png.ovr", "png.msk", "png.msk.ovr", "png.vat.dbf"]
    save_plain("out/a.png", *[(f"a.{ending}", WORLD_FILE) for ending in endings], ("a.txt", "notes"))
    save_plain("a.png")
    assert "warning" not in pixweld("run", "", "a.png", "-o", "out").stderr
    assert files_in("out") == ["a.png", "a.txt"]


def test_the_sidecars_of_other_files_are_never_changed():
    theirs = [("a.shp", "shapes"), ("a.prj", CRS.from_epsg(4326).to_wkt()), ("a.wld", "1\n0\n0\n-1\n0\n0\n")]
    save_plain("out/a.jpg", *theirs)
    before = contents_of("out")
    save_geotiff("a.tif").close()
    for _ in range(2):
        assert "warning" not in pixweld("run", HALF, "a.tif", "-o", "out/a.png").stderr
        assert before.items() <= contents_of("out").items()
        assert_placed("out/a.png", PLACE, TWICE)
        assert seen("out/a.png", "crs") == UTM
    save_plain("plain.png")
    assert "belongs to another file" in pixweld("run", "", "plain.png", "-o", "out/a.png").stderr
    assert files_in("out") == sorted([*before, "a.png"])


@pytest.mark.parametrize("output", ["a.png", "a.tiff"])
def test_an_output_beside_its_input_leaves_the_sidecars_of_the_input_alone(output):
    save_plain("a.tif", ("a.tfw", WORLD_FILE), ("a.wld", WORLD_FILE), ("a.prj", UTM.to_wkt()))
    before = contents_of(".")
    for _ in range(2):
        assert "warning" not in pixweld("run", HALF, "a.tif", "-o", output).stderr
        assert before.items() <= contents_of(".").items()
        assert_placed(output, PLACE, TWICE)


def test_images_that_share_a_world_file_each_get_their_own():
    save_plain("in/a.png", ("a.wld", WORLD_FILE))
    save_plain("in/a.jpg")
    pixweld("run", HALF, "in/a.png", "-o", "in", "--in-place")
    assert_placed("in/a.png", PLACE, TWICE)
    assert_placed("in/a.jpg", PLACE)


def test_a_replacement_through_a_link_leaves_no_stale_sidecar():
    save_plain("real/a.tif", ("a.tfw", WORLD_FILE), ("a.tif.aux.xml", aux_xml()))
    Path("a.tif").symlink_to("real/a.tif")
    assert (
        "sidecars of its own" in pixweld("run", HALF, "a.tif", "-o", "a.tif", "--in-place", status=1).stderr
    )
    for name in ["a.tfw", "a.tif.aux.xml"]:
        Path(name).symlink_to(f"real/{name}")
    pixweld("run", HALF, "a.tif", "-o", "a.tif", "--in-place")
    for name in ["a.tif", "real/a.tif"]:
        assert_placed(name, PLACE, TWICE)
