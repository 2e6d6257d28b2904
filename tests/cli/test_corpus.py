"""Real files, from the folder that PIXWELD_CORPUS names. Each comes through with the picture that other
programs find in it, or is of a kind that is refused by name."""

import imagecodecs
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image, ImageOps
from support import assert_same, exposed, load, pixweld, report, tags
from tifffile import PHOTOMETRIC

REFUSED = ("LogLuv", "64-bit samples", "12-bit JPEG")
# They say how the input was encoded, so they go without a warning.
ENCODING_TAGS = {254, 255, 266, 278, 292, 293, 317, 320, 326, 327, 328, 332, 334, 338, 347}
ENCODING_TAGS |= {*range(529, 533), *range(32995, 32999)}


def test_the_main_job_on_real_aerials(corpus):
    pixweld("run", "exposure(1.5)", corpus / "aerials", "-o", "output", "--suffix", "_exposure")
    originals = sorted((corpus / "aerials").iterdir())
    assert originals
    for path in originals:
        assert_same(load(f"output/{path.stem}_exposure.tiff"), exposed(load(path)))


def passed_through(folder, *options):
    """The report's entries of the files that were written, which must be nearly all."""
    files = report("exposure(1)", *sorted(folder.iterdir()), "-o", "out", *options, status=None)["files"]
    for file in files:
        assert file["status"] == "ok" or any(kind in file["error"] for kind in REFUSED), file
    written = [file for file in files if file["status"] == "ok"]
    assert len(written) > 0.9 * len(files)
    return written


def upright(pixels, orientation):
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def picture_of(page, path):
    """With white at 1, and how far from that a faithful copy may be."""
    if page.photometric == PHOTOMETRIC.YCBCR and page.compression != tifffile.COMPRESSION.JPEG:
        with rasterio.open(f"GTIFF_DIR:{page.index + 1}:{path}") as file:
            # GDAL converts with tables of integers.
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
    rescaled = page.bitspersample in (3, 5, 6, 7)
    return upright(picture, page.tags.valueof(274, 1)), 0.5 / 255 if rescaled else 1e-15


def test_every_tiff(corpus):
    for file in passed_through(corpus / "tiff"):
        with tifffile.TiffFile(file["input"]) as source, tifffile.TiffFile(file["output"]) as result:
            pages = [
                page for page in source.pages if page.index == 0 or not (page.is_reduced or page.is_mask)
            ]
            assert len(result.pages) == len(pages), file
            for before, after in zip(pages, result.pages, strict=True):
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
        for code in before.keys() - after.keys() - encoding:
            assert str(code) in " ".join(file["warnings"]), (file, code)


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
        image = Image.open(path)
        return np.asarray(image.convert("L") if image.mode == "1" else image)

    for file in passed_through(corpus / "pnm"):
        assert_same(picture(file["output"]), picture(file["input"]))
    for file in passed_through(corpus / "text"):
        assert_same(np.loadtxt(file["output"], "f4"), np.loadtxt(file["input"], "f4"))
