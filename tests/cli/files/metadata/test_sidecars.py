"""The sidecars of an input are carried to the output, in which GDAL must see the same map."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest
import rasterio
from rasterio.crs import CRS
from rasterio.transform import Affine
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
from support import files_in, pixweld, report, tags

ELSEWHERE = Affine(2, 0, 10, 0, -2, 50)
AUX_PLACE = f"<SRS>{UTM.to_wkt()}</SRS><GeoTransform>10, 2, 0, 50, 0, -2</GeoTransform>"
TWICE = Affine.scale(2)


def warnings_of(*arguments):
    return [warning for file in report(*arguments)["files"] for warning in file["warnings"]]


@pytest.mark.parametrize(
    ("pipeline", "move"),
    [
        (HALF, TWICE),
        ("crop(2, 3, 6, 4)", Affine.translation(2, 3)),
        ("rotate(90)", Affine(0, 1, 0, -1, 0, 8)),
    ],
)
def test_world_files_follow_the_steps(pipeline, move):
    names = {"a.tif": "a.tfw", "b.tif": "b.tifw", "c.TIF": "c.TFW", "d.tiff": "D.Tfw", "e.png": "e.pgw"}
    names |= {"f.jpg": "f.jgw", "g.jpeg": "g.jpegw", "h.png": "h.wld", "i.pgm": "i.wld"}
    for image, world_file in names.items():
        save_plain(f"in/{image}", (world_file, WORLD_FILE), (f"{image[0]}.prj", UTM.to_wkt()))
        assert_placed(f"in/{image}", PLACE)
    before = contents_of("in")
    assert warnings_of(pipeline, "in", "-o", "out") == []
    assert contents_of("in") == before
    assert warnings_of(pipeline, "in", "-o", "in", "--in-place") == []
    for folder in ["in", "out"]:
        assert sorted(map(str.lower, files_in(folder))) == sorted(map(str.lower, before))
        for image in names:
            assert_placed(f"{folder}/{image}", PLACE, move)
            assert Path(folder, f"{image[0]}.prj").read_text() == UTM.to_wkt()


def test_a_world_file_may_be_saved_in_any_way():
    ways = [
        ("\ufeff" + WORLD_FILE).encode(),
        WORLD_FILE.encode("utf-16"),
        WORLD_FILE.replace("\n", ",0\r\n\r\n  "),
        WORLD_FILE.replace("\n", "\r").strip(),
        "+3.0E+01 \n0.\n-0\n-20 m\n500015\n3999990\nmade by hand\n",
    ]
    for n, way in enumerate(ways):
        save_plain(f"in/{n}.tif", (f"{n}.tfw", way))
    assert warnings_of(HALF, "in", "-o", "out") == []
    for n in range(len(ways)):
        assert_placed(f"out/{n}.tif", PLACE, TWICE)


@pytest.mark.parametrize("extension", ["tif", "png", "jpg"])
def test_the_source_that_gdal_believes_counts(extension):
    for kind in ["tif", "png", "jpg"]:
        save_plain(
            f"in/{kind}.{kind}", (f"{kind}.wld", WORLD_FILE), (f"{kind}.{kind}.aux.xml", aux_xml(AUX_PLACE))
        )
    save_geotiff("in/tags.tif", transform=ELSEWHERE).close()
    Path("in/tags.tfw").write_text(WORLD_FILE)
    save_geotiff("in/aux.tif", crs="EPSG:4326").close()
    Path("in/aux.tif.aux.xml").write_text(aux_xml(AUX_PLACE))
    for file in report(HALF, "in", "-o", "out", "--format", extension)["files"]:
        assert_placed(file["output"], seen(file["input"], "transform"), TWICE)
        assert (seen(file["output"], "crs"), file["warnings"]) == (UTM, [])


def test_overridden_sources_stay_true():
    save_geotiff("a.tif").close()
    Path("a.tif.aux.xml").write_text(aux_xml(AUX_PLACE))
    pixweld("run", HALF, "a.tif", "-o", "a.tif", "--in-place")
    assert_placed("a.tif", ELSEWHERE, TWICE)
    Path("a.tif.aux.xml").unlink()
    assert_placed("a.tif", PLACE, TWICE)


def test_a_tiff_made_of_a_png_holds_its_position_itself():
    band = "<NoDataValue>7</NoDataValue><Scale>0.5</Scale>"
    save_plain("a.png", ("a.pgw", WORLD_FILE), ("a.png.aux.xml", aux_xml(f"<SRS>{UTM.to_wkt()}</SRS>", band)))
    pixweld("run", HALF, "a.png", "-o", "out/a.tif")
    Path("out/a.tif").rename("alone.tif")
    assert_placed("alone.tif", PLACE, TWICE)
    assert seen("alone.tif", "crs", "nodata", "scales") == [UTM, 7, (0.5,)]

    unregistered = CRS.from_proj4("+proj=laea +lat_0=12 +lon_0=3 +datum=WGS84")
    Path("a.png.aux.xml").write_text(aux_xml(f"<SRS>{unregistered.to_wkt()}</SRS>"))
    pixweld("run", HALF, "a.png", "-o", "b.tif")
    assert seen("b.tif", "crs") == unregistered


def test_a_cloud_optimized_file_holds_its_position_itself():
    save_plain("a.tif", ("a.tfw", WORLD_FILE), ("a.prj", UTM.to_wkt()))
    pixweld("run", "", "a.tif", "-o", "out", "--format", "cog")
    Path("out/a.tif").rename("alone.tif")
    assert_placed("alone.tif", PLACE)
    assert seen("alone.tif", "crs") == UTM


def test_an_aux_xml_follows_the_steps():
    points = (
        f"<GCPList Projection='{UTM.to_wkt()}'><GCP Id='A' Pixel='4' Line='6' X='1' Y='2' Z='3'/></GCPList>"
    )
    notes = '<Metadata><MDI key="NOTE">a &amp; b</MDI></Metadata>'
    statistics = '<Metadata><MDI key="STATISTICS_MEAN">9</MDI></Metadata><Histograms><HistItem/></Histograms>'
    band = "<Description>heat</Description><NoDataValue>3.0E+00</NoDataValue><UnitType>K</UnitType>"
    band += f"<Offset>4</Offset><Scale>0.5</Scale>{statistics}"
    save_plain("a.png", ("a.png.aux.xml", aux_xml(points + notes, band)))
    assert warnings_of(HALF, "a.png", "-o", "b.png") == []
    with rasterio.open("b.png") as file:
        (point,), crs = file.gcps
        assert (point.id, point.col, point.row, point.x, point.y, point.z, crs) == ("A", 2, 3, 1, 2, 3, UTM)
        assert (file.descriptions, file.nodata, file.units) == (("heat",), 3, ("K",))
        assert (file.scales, file.offsets, file.tags()["NOTE"], file.tags(1)) == ((0.5,), (4,), "a & b", {})
    assert "Histograms" not in Path("b.png.aux.xml").read_text()


def test_nodata_in_an_aux_xml_overrides_the_tag_and_reaches_the_steps():
    with save_geotiff("a.tif", nodata=1) as file:
        file.write(np.tile(np.uint8([200, 100]), (1, 8, 6)))
    Path("a.tif.aux.xml").write_text(aux_xml(band="<NoDataValue>200</NoDataValue>"))
    assert re.search("nodata: +200", pixweld("info", "a.tif").stdout)
    pixweld("run", "box(3)", "a.tif", "-o", "a.tif", "--in-place")
    with rasterio.open("a.tif") as file:
        assert (file.nodata, file.read(1)[0, :4].tolist()) == (200, [200, 100, 200, 100])


@pytest.mark.parametrize("extension", ["tif", "png"])
def test_a_mask_and_overviews_beside_an_image_are_made_anew(extension):
    valid = np.tile(np.arange(12) >= 4, (8, 1))
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False, TIFF_USE_OVR=True):
        with save_geotiff("in/a.tif") as file:
            file.write_mask(valid)
        with rasterio.open("in/a.tif", "r+") as file:
            file.build_overviews([2, 4])
    assert {"a.tif.msk", "a.tif.ovr"} <= set(files_in("in"))
    pipeline = "flip(horizontal) | box(3, border=wrap)"
    assert warnings_of(pipeline, "in", "-o", "in", "--in-place", "--format", extension) == []
    with rasterio.open(f"in/a.{extension}") as file:
        np.testing.assert_array_equal(file.read_masks(1) > 0, valid[:, ::-1])
        assert file.overviews(1) == ([2, 4] if extension == "tif" else [])
    assert extension != "tif" or files_in("in") == ["a.tif"]


@pytest.mark.parametrize("extension", ["tif", "png"])
def test_nodata_values_mask_whole_pixels(extension):
    pixels = np.tile(np.uint8([[1, 2, 3], [1, 2, 4]]).T[:, None], (1, 8, 6))
    for name in ["tag", "aux"]:
        with save_geotiff(f"in/{name}.tif", count=3) as file:
            file.write(pixels)
            file.update_tags(**{"NODATA_VALUES": "1 2 3"} if name == "tag" else {})
    Path("in/aux.tif.aux.xml").write_text(
        aux_xml('<Metadata><MDI key="NODATA_VALUES">1 2 3</MDI></Metadata>')
    )
    for result in report("exposure(2)", "in", "-o", "out", "--format", extension)["files"]:
        with rasterio.open(result["output"]) as file:
            assert (file.read_masks(1)[0, :2].tolist(), result["warnings"]) == ([0, 255], [])


def test_classes_keep_their_names_while_they_keep_their_codes():
    fields = "".join(
        f'<FieldDefn index="{n}"><Name>{name}</Name><Type>0</Type><Usage>{usage}</Usage></FieldDefn>'
        for n, (name, usage) in enumerate([("Value", 5), ("Count", 1), ("Owner", 0)])
    )
    row = '<Row index="0"><F>11</F><F>96</F><F>42</F></Row>'
    band = "<CategoryNames><Category/><Category>water</Category></CategoryNames>"
    band += '<ColorTable><Entry c1="1" c2="2" c3="3" c4="255"/></ColorTable>'
    band += f"<GDALRasterAttributeTable>{fields}{row}</GDALRasterAttributeTable>"
    columns = b"".join(struct.pack("<11sc4xB15x", name, b"N", 4) for name in [b"Value", b"Count"])
    table = struct.pack("<4xIHH20x", 1, 97, 9) + columns + b"\r" + b"   11  96"
    save_plain("a.tif", ("a.tif.aux.xml", aux_xml(band=band)), ("a.tif.vat.dbf", table))

    assert warnings_of("crop(1, 1, 4, 4)", "a.tif", "-o", "b.tif") == []
    kept = Path("b.tif.aux.xml").read_text()
    assert "<Category/><Category>water" in kept
    assert "<F>11</F><F>42</F></Row>" in kept
    assert Path("b.tif.vat.dbf").read_bytes() == table[:-4] + b"    "
    with rasterio.open("b.tif") as file:
        assert file.colormap(1)[0] == (1, 2, 3, 255)

    (warning,) = warnings_of("invert()", "a.tif", "-o", "a.tif", "--in-place")
    assert all(part in warning for part in ["category names", "attribute table", "colour table"])
    assert not list(Path().glob("a.tif.*"))


def test_rpc_files_follow_the_steps():
    offsets = {"height_off": 0, "lat_off": 40, "long_off": 10, "line_off": 3, "samp_off": 5}
    scales = {"height_scale": 1, "lat_scale": 1, "long_scale": 1, "line_scale": 4, "samp_scale": 6}
    names = ["line_num", "line_den", "samp_num", "samp_den"]
    terms = {f"{name}_coeff": list(np.arange(20.0) + n) for n, name in enumerate(names)}
    rpcs = rasterio.rpc.RPC(**offsets, **scales, **terms, err_bias=1, err_rand=2)
    save_geotiff("in/tag.tif", rpcs=rpcs).close()
    save_geotiff("in/rpb.tif", rpcs=rpcs, profile="BASELINE", rpb="YES").close()
    save_geotiff("in/text.tif", rpcs=rpcs, profile="BASELINE", rpctxt="YES").close()
    assert {"rpb.RPB", "text_RPC.TXT"} <= set(files_in("in"))
    for extension in ["tif", "png"]:
        assert warnings_of("rotate(90) | " + HALF, "in", "-o", extension, "--format", extension) == []
        for name in ["tag", "rpb", "text"]:
            assert seen(f"{extension}/{name}.{extension}", "rpcs") == seen("tif/tag.tif", "rpcs") != rpcs
    assert warnings_of("flip(vertical)", "png", "-o", "again", "--format", "tif") == []
    pixweld("run", "flip(vertical)", "tif/tag.tif", "-o", "flipped.tif")
    assert tags("again/rpb.tif")[50844] == tags("flipped.tif")[50844]


def test_a_mapinfo_table_follows_the_steps():
    points = [(PLACE.c + 30 * x, PLACE.f - 20 * y, x, y) for x, y in [(0, 0), (12, 0), (12, 8), (0, 8)]]
    lines = ",\n".join('  ({},{}) ({},{}) Label "Pt"'.format(*point) for point in points)
    start = '!table\n!version 300\n\nDefinition Table\n  File "a.tif"\n  Type "RASTER"\n'
    save_plain("a.tif", ("a.tab", start + lines + "\n  CoordSys Earth Projection 1, 104\n"))
    assert warnings_of(HALF, "a.tif", "-o", "b.tif") == []
    assert_placed("b.tif", PLACE, TWICE)
    assert 'File "b.tif"' in Path("b.tab").read_text()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.tfw", "30\n0\n0\n", "position on the ground (sidecar .tfw: not six numbers"),
        ("a.tif.aux.xml", "<PAMDataset><SRS>", "sidecar .aux.xml: malformed"),
        ("a.tif.msk", "II*", "mask (sidecar .msk"),
        ("a.RPB", "lineOffset = 1;", "RPC sensor model (sidecar .RPB: incomplete"),
        ("a.IMD", "numRows = 8;", "satellite scene metadata (sidecar .IMD)"),
        ("a.aux", "EHFA_HEADER_TAG", "ERDAS metadata (sidecar .aux)"),
    ],
)
def test_a_sidecar_that_cannot_follow_is_named_and_stops_a_replacement(name, content, words):
    save_plain("in/a.tif", (name, content))
    before = contents_of("in")
    assert words in pixweld("run", HALF, "in", "-o", "out").stderr
    assert words in pixweld("run", HALF, "in", "-o", "in", "--in-place", status=1).stderr
    assert contents_of("in") == before
    pixweld("run", HALF, "in", "-o", "in", "--in-place", "--allow-loss")
    assert files_in("in") == files_in("out") == ["a.tif"]


def test_files_that_only_look_like_sidecars_are_left_alone():
    others = [("a.tab", "area\tmean\n"), ("a.aux", "\\relax\n"), ("a.xmp", "<x/>"), ("a.cr2", "raw")]
    save_plain("in/a.tif", *others)
    assert warnings_of(HALF, "in/a.tif", "-o", "in", "--in-place") == []
    assert all(Path("in", name).read_text() == content for name, content in others)


def test_info_names_the_sources():
    save_plain("a.png", ("a.pgw", WORLD_FILE), ("a.prj", UTM.to_wkt()))
    assert "georeferencing: a.pgw, a.prj" in pixweld("info", "a.png").stdout
    assert "warning" not in pixweld("explain", HALF, "a.png").stdout


def test_sidecars_are_found_in_a_folder_too_large_to_list():
    save_plain("in/a.tif", ("a.TFW", WORLD_FILE))
    for n in range(1200):
        Path(f"in/{n}").touch()
    pixweld("run", HALF, "in/a.tif", "-o", "in/a.tif", "--in-place")
    assert_placed("in/a.tif", PLACE, TWICE)
