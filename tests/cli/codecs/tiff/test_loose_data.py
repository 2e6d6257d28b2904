"""Bytes of a TIFF that no directory refers to, and tags that carry no information."""

import io
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from photos import exiftool, jpeg, refusal, replace, segment
from PIL import Image, PngImagePlugin
from support import noise, pixweld, report, save, tags
from tiffs import build

APPENDED = "data after the end of the TIFF"

GDAL_FILES = """
import numpy as np
from osgeo import gdal

gdal.UseExceptions()
pixels = np.random.default_rng(0).integers(0, 255, (128, 128), "u1")

def updated(name, *options):
    file = gdal.GetDriverByName("GTiff").Create(f"in/{name}.tif", 128, 128, options=options)
    file.SetGeoTransform((0, 1, 0, 0, 0, -1))
    file.WriteArray(pixels)
    file = None
    return gdal.Open(f"in/{name}.tif", gdal.GA_Update)

gdal.SetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES")
for codec in ["NONE", "DEFLATE", "LZW", "PACKBITS", "JPEG"]:
    for big in ["NO", "YES"]:
        options = f"COMPRESS={codec}", f"BIGTIFF={big}", "TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64"
        name = f"{codec}-{big}"
        updated(f"{name}-items", *options).SetMetadataItem("site", "harbour")
        updated(f"{name}-rewritten", *options).WriteArray(pixels // 128)
        updated(f"{name}-mask", *options).CreateMaskBand(gdal.GMF_PER_DATASET)
        for use in ["overviews", "deleted", "renewed"]:
            updated(f"{name}-{use}", *options).BuildOverviews("NEAREST", [2, 4])
        gdal.Open(f"in/{name}-deleted.tif", gdal.GA_Update).BuildOverviews("NONE", [])
        gdal.Open(f"in/{name}-renewed.tif", gdal.GA_Update).BuildOverviews("AVERAGE", [2, 4])
gdal.Translate("in/cog.tif", "in/LZW-NO-overviews.tif", format="COG")
"""


def append(path, data):
    Path(path).write_bytes(Path(path).read_bytes() + data)


def warnings_by_name():
    files = report("", "in", "-o", "out")["files"]
    return {Path(file["input"]).stem: file["warnings"] for file in files}


def write_ordinary_files():
    """Writes valid TIFFs from several writers, which end with different parts of the file's structure."""
    stack = noise((5, 30, 40))
    save("in/plain.tif")
    save("in/big.tif", bigtiff=True, byteorder=">")
    save("in/tiles.tif", noise((40, 40)), tile=(16, 16), compression="zlib")
    tifffile.imwrite("in/imagej.tif", stack, imagej=True)
    tifffile.imwrite("in/one directory.tif", stack, imagej=True, truncate=True)
    note = [(65000, "s", 0, "repeated for each page")]
    tifffile.imwrite("in/stack.tif", stack, resolution=(3.14159, 2.71828), rowsperstrip=7, extratags=note)
    tifffile.imwrite("in/ome.tif", stack, ome=True)
    with tifffile.TiffWriter("in/pyramid.tif") as file:
        file.write(stack[0], subifds=1)
        file.write(stack[0, ::2, ::2], subfiletype=1)
    first, *others = map(Image.fromarray, stack)
    first.save("in/pages.tif", save_all=True, append_images=others)
    first.save("in/libtiff.tif", compression="tiff_lzw")
    first.save("in/exiftool.tif")
    tags_of_camera = ["-ExposureTime=0.01", "-GPSLatitude=12", "-overwrite_original"]
    subprocess.run(["exiftool", "-q", *tags_of_camera, "in/exiftool.tif"], check=True)
    # Photoshop puts EXIF's directory last.
    build("in/exif.tif", (2, 4), [bytes(8)], {34665: 0})
    size = Path("in/exif.tif").stat().st_size
    build("in/exif.tif", (2, 4), [bytes(8)], {34665: size})
    append("in/exif.tif", struct.pack("<HHHIII", 1, 36867, 2, 20, size + 18, 0) + b"2020:01:02 03:04:05\0")


@pytest.mark.parametrize("data", [b"signed by the survey office", jpeg()], ids=["text", "picture"])
def test_appended_data_is_a_loss(data):
    write_ordinary_files()
    for path in Path("in").iterdir():
        append(path, data)
    for name, warnings in warnings_by_name().items():
        assert APPENDED in str(warnings), name
    assert APPENDED in refusal("invert()", "in/plain.tif")


@pytest.mark.parametrize("name", ["plain", "libtiff"])
def test_appended_bytes_of_no_known_kind_are_a_loss(name):
    write_ordinary_files()
    append(f"in/{name}.tif", bytes(100) + noise(50).tobytes())
    assert APPENDED in refusal("invert()", f"in/{name}.tif")


@pytest.mark.parametrize("padding", [b"", b"\1\2\3", bytes(5000), b"\xff" * 99], ids=len)
def test_ordinary_files_and_padding_are_silent(padding):
    write_ordinary_files()
    for path in Path("in").iterdir():
        append(path, padding)
    assert {name: found for name, found in warnings_by_name().items() if found} == {}


def test_the_remains_of_gdals_updates_are_silent():
    Path("in").mkdir()
    python = Path("/usr/bin/python3")
    if not python.exists() or subprocess.run([python, "-c", "import osgeo"], capture_output=True).returncode:
        pytest.skip("GDAL's Python module (python3-gdal) is not installed")
    subprocess.run([python, "-c", GDAL_FILES], check=True)
    for name, item in {"shorter": "", "longer": "quay" * 99}.items():
        profile = {
            "width": 9,
            "height": 9,
            "count": 1,
            "dtype": "uint8",
            "transform": rasterio.Affine.scale(2),
        }
        with rasterio.open(f"in/{name}.tif", "w", **profile) as file:
            file.write(noise((1, 9, 9)))
            file.update_tags(site="harbour" * 20)
        with rasterio.open(f"in/{name}.tif", "r+") as file:
            file.update_tags(site=item)
    assert {name: found for name, found in warnings_by_name().items() if found} == {}


@pytest.mark.parametrize("options", [{}, {"bigtiff": True}, {"imagej": True, "truncate": True}])
def test_private_numbers_that_point_to_nothing_private_are_kept(options):
    numbers = tuple(range(0, 9000, 7))
    private = [(65000, "I", 1, 42, True), (65001, "I", len(numbers), numbers, True)]
    tifffile.imwrite("a.tif", noise((5, 20, 30)), extratags=private, **options)
    replace("invert()", "a.tif")
    assert (tags("a.tif")[65000], tuple(tags("a.tif")[65001])) == (42, numbers)


def test_a_private_number_within_an_abandoned_directory_is_kept():
    save("a.tif", extratags=[(65000, "I", 1, 42)])
    data = Path("a.tif").read_bytes()
    table = data[8 : 14 + 12 * data[8]]
    Path("a.tif").write_bytes(data[:4] + struct.pack("<I", len(data)) + data[8:] + table)
    replace("invert()", "a.tif")
    assert tags("a.tif")[65000] == 42


@pytest.mark.parametrize("offset", [16, 20])
def test_a_private_tag_that_points_to_private_data_is_a_loss(offset):
    build("a.tif", (2, 4), [bytes(8) + b"calibration 1.25"], {279: 8, 65000: [3, offset], 65001: 12})
    assert "65000" in refusal("", "a.tif")
    assert "65001" not in pixweld("run", "", "a.tif", "-o", "b.tif").stderr
    assert {65000, 65001} & tags("b.tif").keys() == {65001}


def test_private_numbers_in_exif_are_judged_alike():
    for name, value in {"number": 12, "offset": 26}.items():
        block = b"II*\0" + struct.pack("<IHHHIII", 8, 1, 65000, 4, 1, value, 0) + b"private data"
        Path(f"{name}.jpg").write_bytes(jpeg(segment(0xE1, b"Exif\0\0" + block)))
    assert Image.open(io.BytesIO(replace("invert()", "number.jpg"))).getexif()[65000] == 12
    assert "65000" in refusal("invert()", "offset.jpg")


@pytest.mark.parametrize("extension", ["npy", "pgm", "txt"])
def test_a_placeholder_resolution_and_the_software_go_in_silence(extension):
    pixels = noise((6, 8))
    save("in/default.tif", pixels)
    save("in/square.tif", pixels, resolution=(72, 72), resolutionunit=1)
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", "Paint")
    text.add(b"pHYs", struct.pack(">IIB", 1, 1, 0))
    Image.fromarray(pixels).save("in/paint.png", pnginfo=text)
    save("in/stated inches.tif", pixels, resolution=(300, 300), resolutionunit=2)
    save("in/stated shape.tif", pixels, resolution=(2, 1), resolutionunit=1)
    tifffile.imwrite("in/stated microns.tif", pixels, imagej=True, resolution=(4, 4), metadata={"unit": "um"})
    for path in Path("in").iterdir():
        messages = pixweld("run", "resize(5, 9)", path, "-o", f"{path.stem}.{extension}").stderr
        assert "resolution" in messages if "stated" in path.name else messages == "", path


def test_the_software_stays_where_it_has_a_place():
    save("a.tif", np.zeros((4, 4), "u1"), software="Scan 2")
    for name in ["b.tif", "b.png", "b.jpg"]:
        pixweld("run", "invert()", "a.tif", "-o", name)
        assert exiftool("-Software", name) == [{"Software": "Scan 2"}]
