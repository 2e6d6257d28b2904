"""Real files, from the folder that PIXWELD_CORPUS names.

Each output must have the picture that other programs read from the input, unless the input is of a kind that
pixweld refuses with a message that names the kind.
"""

import json
import re
import subprocess
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import rasterio
import tifffile
from maps import assert_cloud_optimized
from PIL import Image, ImageOps
from rasterio.enums import ColorInterp, Compression
from support import assert_same, exposed, load, pixweld, report, tags
from tifffile import PHOTOMETRIC

REFUSED = ("LogLuv", "64-bit samples", "12-bit JPEG")
# These tags describe how the input was encoded, so they are dropped without a warning.
ENCODING_TAGS = {254, 255, 266, 278, 292, 293, 317, 320, 326, 327, 328, 332, 334, 338, 347, 433}
ENCODING_TAGS |= {*range(512, 522), *range(529, 533), *range(32995, 32999)}
# The encoding tags by exiftool's names, and the values that it derives. IFD1 is the thumbnail.
OF_THE_ENCODING = re.compile(
    "(System|File|JFIF|Adobe|IFD1):.*|ExifIFD:ExifImage(Width|Height)"
    "|IFD0:(Orientation|YCbCrPositioning|ReferenceBlackWhite|Image(Width|Height)|BitsPerSample|SamplesPerPixel"
    "|PhotometricInterpretation)|PNG:(Interlace|BitDepth|ColorType|Transparency|Palette|PaletteHistogram)"
)


def test_the_main_job_on_real_aerials(corpus):
    pixweld("run", "exposure(1.5)", corpus / "aerials", "-o", "output", "--suffix", "_exposure")
    originals = sorted((corpus / "aerials").iterdir())
    assert originals
    for path in originals:
        assert_same(load(f"output/{path.stem}_exposure.tiff"), exposed(load(path)))


def passed_through(folder, *options):
    """Runs the folder's files, and returns the report's entries of those written. Nearly all must be."""
    files = report("exposure(1)", *sorted(folder.iterdir()), "-o", "out", *options, status=None)["files"]
    for file in files:
        assert file["status"] == "ok" or any(kind in file["error"] for kind in REFUSED), file
    written = [file for file in files if file["status"] == "ok"]
    assert len(written) > 0.9 * len(files)
    assert options or [file for file in written if file["warnings"]] == []
    return written


def upright(pixels, orientation):
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def picture_of(page, path):
    """Returns the page's picture with white at 1, and the tolerance for a faithful copy."""
    if page.photometric == PHOTOMETRIC.YCBCR and page.compression != tifffile.COMPRESSION.JPEG:
        with rasterio.open(f"GTIFF_DIR:{page.index + 1}:{path}") as file:
            # GDAL converts YCbCr with integer lookup tables, so it may be off by one.
            return file.read((1, 2, 3)).transpose(1, 2, 0) / 255, 1.01 / 255
    pixels = page.asarray().transpose(1, 2, 0) if page.axes == "SYX" else np.atleast_3d(page.asarray())
    if page.photometric == PHOTOMETRIC.PALETTE:
        colors = page.colormap.T
        white = 255 if colors.max() < 256 else 65535 if (colors % 256).any() else 65280
        picture = colors[pixels[..., 0].astype(int)] / white
    else:
        kind = pixels.dtype.kind
        picture = pixels / np.float64(1 if kind == "f" else 2 ** (page.bitspersample - (kind == "i")) - 1)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        picture = 1 - picture
    return upright(picture, page.tags.valueof(274, 1)), 1e-15


def full_pages(file):
    return [page for page in file.pages if page.index == 0 or not (page.is_reduced or page.is_mask)]


def test_every_tiff(corpus):
    for file in passed_through(corpus / "tiff"):
        with tifffile.TiffFile(file["input"]) as source, tifffile.TiffFile(file["output"]) as result:
            assert len(result.pages) == len(source.pages), file
            for before, after in zip(full_pages(source), full_pages(result), strict=True):
                picture, tolerance = picture_of(before, file["input"])
                actual = picture_of(after, file["output"])[0]
                np.testing.assert_allclose(
                    actual, picture, rtol=0, atol=tolerance, strict=True, err_msg=file["input"]
                )
                assert after.is_tiled == before.is_tiled, file

        before, after = tags(file["input"]), tags(file["output"])
        for code in [33550, 33922, 34264, 34735, 34736, 34737, 34675, 42113]:
            assert after.get(code) == before.get(code), (file, code)
        encoding = ENCODING_TAGS | ({273, 279} if 322 in before else set())
        assert before.keys() - encoding <= after.keys(), file


def test_gdal_finds_the_same_maps(corpus):
    def facts_of(file):
        colors = file.colormap(1) if file.colorinterp[0] == ColorInterp.palette else None
        return (
            file.crs,
            file.transform,
            file.gcps[1],
            str(file.nodatavals),
            file.scales,
            file.overviews(1),
            colors,
        )

    maps = 0
    for file in passed_through(corpus / "tiff"):
        if not tags(file["input"]).keys() & {33922, 34264}:
            continue
        maps += 1
        with rasterio.open(file["input"]) as source, rasterio.open(file["output"]) as result:
            assert facts_of(result) == facts_of(source), file
            assert_same(result.read_masks(), source.read_masks())
            # JPEG decoders differ in how they upsample chroma.
            if source.compression != Compression.jpeg:
                assert_same(result.read(), source.read())
            if source.tags(ns="IMAGE_STRUCTURE").get("LAYOUT") == "COG":
                assert_cloud_optimized(file["output"])
    assert maps > 10


@pytest.mark.parametrize("folder", ["jpeg", "reported", "png"])
def test_exiftool_finds_the_same_metadata(corpus, folder):
    def metadata_in(folder):
        command = ["exiftool", "-json", "-groupNames1", "-unknown", "-n", folder]
        entries = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        return {Path(entry.pop("SourceFile")).name: entry for entry in entries}

    written = passed_through(corpus / folder)
    before, after = metadata_in(corpus / folder), metadata_in("out")
    for name in (Path(file["output"]).name for file in written):
        assert after[name].get("ExifTool:Warning") in (None, before[name].pop("ExifTool:Warning", None)), name
        changed = {key for key, value in before[name].items() if after[name].get(key) != value}
        assert {key for key in changed if not OF_THE_ENCODING.fullmatch(key)} == set(), name


@pytest.mark.parametrize("folder", ["png", "photos"])
def test_every_png(corpus, folder):
    for file in passed_through(corpus / folder):
        assert_same(imagecodecs.imread(file["output"]), imagecodecs.imread(file["input"]))


def test_every_jpeg(corpus):
    def picture(path):
        return np.asarray(ImageOps.exif_transpose(Image.open(path)))

    for file in passed_through(corpus / "jpeg", "--format", "tif", "--compress", "none"):
        assert_same(load(file["output"]), picture(file["input"]))
    for file in passed_through(corpus / "jpeg"):
        assert np.abs(picture(file["output"]) - picture(file["input"]).astype("i2")).mean() < 2.5, file


def test_every_pnm_and_text_matrix(corpus):
    def picture(path):
        return np.asarray(Image.open(path))

    for file in passed_through(corpus / "pnm"):
        assert_same(picture(file["output"]), picture(file["input"]))
    for file in passed_through(corpus / "text"):
        assert_same(np.loadtxt(file["output"], "f4"), np.loadtxt(file["input"], "f4"))
