"""Overviews show the new picture at every zoom, and a Cloud-Optimised GeoTIFF passes GDAL's validator."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from maps import assert_cloud_optimized, block_means, factors_of, read_map, write_map
from rasterio.enums import Resampling
from support import assert_same, files_in, noise, pixweld, report, save


def assert_levels_show(path, bands, factors):
    assert factors_of(path) == factors
    for level, factor in enumerate(factors):
        # Each level is computed from the previous one, so it adds one more rounding error.
        np.testing.assert_allclose(
            read_map(path, level)[0], block_means(bands, factor), atol=0.501 * (level + 1)
        )


@pytest.mark.parametrize(
    "storage",
    [{}, {"compress": "lzw", "predictor": 2}, {"tiled": True, "compress": "deflate", "interleave": "band"}],
)
def test_overviews_are_rebuilt(storage):
    bands = write_map("in.tif", noise((3, 288, 320)), overviews=[2, 4, 16], **storage)
    assert report("invert()", "in.tif", "--in-place")["files"][0]["warnings"] == []
    assert_same(read_map("in.tif")[0], 255 - bands)
    assert_levels_show("in.tif", 255 - bands, [2, 4, 16])


def test_an_overview_file_moves_into_the_tiff():
    bands = write_map("in.tif", noise((1, 64, 96)))
    with rasterio.Env(TIFF_USE_OVR=True), rasterio.open("in.tif", "r+") as file:
        file.build_overviews([2, 4], Resampling.average)
    assert files_in(".") == ["in.tif", "in.tif.ovr"]
    pixweld("run", "invert()", "in.tif", "--in-place")
    assert files_in(".") == ["in.tif"]
    assert_levels_show("in.tif", 255 - bands, [2, 4])


def test_an_overview_of_odd_sides_covers_the_whole_image():
    ramp = np.broadcast_to(np.arange(101, dtype="f4") + 0.5, (1, 37, 101))
    write_map("in.tif", ramp, overviews=[3])
    pixweld("run", "", "in.tif", "-o", "out.tif")
    overview = read_map("out.tif", 0)[0]
    assert overview.shape == (1, 13, 34)
    np.testing.assert_allclose(
        overview[0], np.broadcast_to((np.arange(34) + 0.5) * 101 / 34, (13, 34)), atol=0.05
    )


@pytest.mark.parametrize("kind", ["nodata", "mask"])
def test_overviews_average_only_valid_pixels(kind):
    valid = (noise((64, 96)) > 100) & (np.arange(96) >= 16)
    heights = np.where(valid, noise((64, 96), seed=1) + 700.0, -9999).astype("i2")[None]
    write_map("in.tif", heights, overviews=[2, 4], **{"mask": valid} if kind == "mask" else {"nodata": -9999})
    pixweld("run", "", "in.tif", "-o", "out.tif")
    for level, factor in enumerate([2, 4]):
        overview, overview_valid = read_map("out.tif", level)
        assert_same(overview_valid, block_means(valid[None], factor)[0] > 0)
        means = (
            block_means(heights * valid, factor)[0, overview_valid]
            / block_means(valid[None], factor)[0, overview_valid]
        )
        # A level gives equal weight to the previous level's pixels, however many valid pixels each covers.
        np.testing.assert_allclose(overview[0, overview_valid], means, atol=0.5 if level == 0 else 128)


def test_overviews_of_classes_have_only_those_classes():
    classes = np.array([11, 41, 95], "u1")[noise((1, 64, 96)) % 3]
    write_map("in.tif", classes, colors={11: (0, 0, 255), 41: (0, 128, 0), 95: (9, 9, 9)}, overviews=[2, 4])
    pixweld("run", "flip(vertical)", "in.tif", "--in-place")
    assert_same(read_map("in.tif", 1)[0], classes[:, ::-1][:, ::4, ::4])


@pytest.mark.parametrize("dtype", ["u1", "i4"])
def test_classes_need_no_palette_to_stay_classes(dtype):
    classes = write_map("in.tif", np.array([11, 41, 90], dtype)[noise((1, 300, 600)) % 3])
    pixweld("run", "", "in.tif", "-o", "out.cog")
    assert_same(read_map("out.cog", 1)[0], classes[:, ::4, ::4])


def test_a_picture_that_starts_flat_is_averaged_all_the_same():
    bands = write_map("in.tif", noise((1, 600, 300)) * (np.arange(600) > 590)[:, None])
    pixweld("run", "", "in.tif", "-o", "out.cog")
    assert_levels_show("out.cog", bands, [2, 4])


def test_overviews_that_picked_their_pixels_go_on_doing_so():
    bands = write_map("in.tif", noise((1, 64, 96)), overviews=[2], resampling=Resampling.nearest)
    for _ in range(2):
        pixweld("run", "invert()", "in.tif", "--in-place")
    assert_same(read_map("in.tif", 0)[0], bands[:, ::2, ::2])


def test_a_pyramid_in_sub_directories_stays_one():
    planes = noise((2, 64, 96), "u2")
    with tifffile.TiffWriter("in.ome.tif") as file:
        file.write(planes, subifds=2, tile=(32, 32), metadata={"axes": "CYX"})
        for factor in (2, 4):
            file.write(planes[:, ::factor, ::factor], subfiletype=1, tile=(32, 32))
    pixweld("run", "invert()", "in.ome.tif", "--in-place")
    with tifffile.TiffFile("in.ome.tif") as file:
        for level, factor in zip(file.series[0].levels, (1, 2, 4), strict=True):
            np.testing.assert_allclose(level.asarray(), block_means(65535 - planes, factor), atol=1)


@pytest.mark.parametrize("compression", [[], ["--compress", "none"], ["--compress", "jpeg"]])
@pytest.mark.parametrize("masked", [False, True])
def test_format_cog_passes_the_validator(compression, masked):
    rows, columns = np.mgrid[:600, :1100]
    bands = np.stack([rows // 3, columns // 5, (rows + columns) // 7]).astype("u1")
    valid = columns >= (400 if masked else 0)
    write_map("in.tif", bands, valid if masked else None)
    pixweld("run", "", "in.tif", "-o", "out", "--format", "cog", *compression)
    assert_cloud_optimized("out/in.tif")
    assert factors_of("out/in.tif") == [2, 4, 8]
    for level, factor in [(None, 1), (0, 2), (1, 4)]:
        actual, actual_valid = read_map("out/in.tif", level)
        assert_same(actual_valid, valid[::factor, ::factor])
        inside = np.s_[:, :, 400 // factor + 16 :]
        tolerance = 4 if "jpeg" in compression else 0 if level is None else 1
        np.testing.assert_allclose(actual[inside], block_means(bands, factor)[inside], atol=tolerance)


def test_a_cog_stays_one():
    bands = write_map("in.tif", noise((1, 600, 1040)), driver="COG", blocksize=256)
    pixweld("run", "invert()", "in.tif", "--in-place")
    assert_cloud_optimized("in.tif")
    assert_levels_show("in.tif", 255 - bands, [2, 4, 8])


def test_a_cog_holds_one_page():
    tifffile.imwrite("in.tif", noise((2, 8, 8)), metadata=None)
    assert "--page" in pixweld("run", "", "in.tif", "-o", "out.cog", status=1).stderr


@pytest.mark.parametrize("output", ["tif", "cog"])
def test_the_file_is_the_same_however_it_is_cut_into_bands(output):
    write_map("in.tif", noise((3, 900, 700)), noise((900, 700)) > 9, overviews=[2, 4], compress="deflate")
    pixweld("run", "box(3)", "in.tif", "-o", f"one.{output}", "--threads", "1", "--memory", "12M")
    pixweld("run", "box(3)", "in.tif", "-o", f"many.{output}", "--threads", "4")
    assert Path(f"one.{output}").read_bytes() == Path(f"many.{output}").read_bytes()


@pytest.mark.parametrize(("channels", "quality"), [(1, 95), (3, 95), (3, 75), (4, 95), (6, 95)])
def test_compress_jpeg(channels, quality):
    rows, columns = np.mgrid[:333, :201]
    pixels = np.stack([(rows + n * columns) // 6 for n in range(channels)], 2).astype("u1")
    save("in.tif", pixels.squeeze())
    pixweld("run", "", "in.tif", "-o", "out.tif", "--compress", "jpeg", "--quality", str(quality))
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].compression == tifffile.COMPRESSION.JPEG
    assert np.abs(read_map("out.tif")[0].transpose(1, 2, 0) - pixels.astype("i2")).mean() < 1


def test_compress_jpeg_needs_8_bits():
    save("in.tif", noise((8, 8), "u2"))
    assert "--type u8" in pixweld("run", "", "in.tif", "-o", "out.tif", "--compress", "jpeg", status=1).stderr
