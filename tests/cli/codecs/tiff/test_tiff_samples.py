"""TIFFs of every bit depth and colour model are decoded to the picture that they represent."""

import itertools
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image
from support import assert_same, noise, pixweld, report, save, tags
from tiffs import build, copy_all, packed, picture


def narrowest(codes, bits, kind="u"):
    return codes.astype(f"{kind}{1 if bits <= 8 else 2 if bits <= 16 else 4}")


def codes_of(shape, bits, kind="u"):
    least = -(2 ** (bits - 1)) if kind == "i" else 0
    codes = np.random.default_rng(bits).integers(least, least + 2**bits, shape)
    codes.flat[:2] = least, least + 2**bits - 1
    return codes


def read_with_gdal(path):
    with rasterio.open(path) as file:
        return file.read().transpose(1, 2, 0)


@pytest.mark.parametrize("kind", ["u", "i"])
def test_every_odd_depth_in_every_layout(kind):
    expected = {}
    for bits in {*range(1 if kind == "u" else 2, 32)} - {8, 16}:
        codes = codes_of((19, 21, 3), bits, kind)
        fields = {258: [bits] * 3, 262: 2, 277: 3, 339: [1 if kind == "u" else 2] * 3}
        strips = [packed(codes[:10], bits), packed(codes[10:], bits)]
        build(f"in/{bits}-strips.tif", codes.shape, strips, fields | {278: 10}, ">")
        planes = [zlib.compress(packed(codes[..., n], bits)) for n in range(3)]
        mirrored = [imagecodecs.bitorder_decode(plane) for plane in planes]
        build(f"in/{bits}-planes.tif", codes.shape, mirrored, fields | {259: 8, 266: 2, 284: 2})
        padded = np.pad(codes, ((0, 13), (0, 11), (0, 0)))
        tiles = [packed(padded[y : y + 16, x : x + 16], bits) for y in (0, 16) for x in (0, 16)]
        build(f"in/{bits}-tiles.tif", codes.shape, tiles, fields | {322: 16, 323: 16})
        expected[bits] = narrowest(codes, bits, kind)
    files = copy_all()
    assert len(files) == 3 * len(expected)
    for name, file in files.items():
        bits = int(name.split("-")[0])
        # GDAL cannot read signed samples of an odd depth, so pixweld writes those in whole bytes.
        assert tags(file["output"])[258] == (bits if kind == "u" else 8 * expected[bits].itemsize,) * 3
        assert_same(read_with_gdal(file["output"]), expected[bits])
    assert f"{kind}5" in pixweld("info", "in/5-tiles.tif").stdout


@pytest.mark.parametrize("bits", [3, 12, 13, 24])
def test_depths_and_nodata_as_gdal_writes_them(bits):
    codes = narrowest(codes_of((1, 20, 30), bits), bits)
    options = {"nbits": bits, "nodata": 5, "compress": "lzw"}
    with rasterio.open("a.tif", "w", "GTiff", 30, 20, 1, dtype=codes.dtype, **options) as file:
        file.write(codes)
    assert "warning" not in pixweld("run", "", "a.tif", "-o", "b.tif").stderr
    assert_same(read_with_gdal("b.tif")[..., 0], codes[0])
    assert (tags("b.tif")[258], tags("b.tif")[42113]) == (bits, "5")


def test_nodata_follows_shades_of_grey_that_are_stretched():
    build("a.tif", (1, 4), [b"\x05\xf3"], {258: 4, 42113: "5"})
    pixweld("run", "invert()", "a.tif", "-o", "b.tif")
    assert (picture("b.tif").tolist(), tags("b.tif")[42113]) == ([[255, 85, 0, 204]], "85")


def test_nodata_may_have_a_decimal_comma():
    build("a.tif", (1, 2), [np.float32([-99.5, 3]).tobytes()], {258: 32, 339: 3, 42113: "-99,5"})
    pixweld("run", "exposure(2)", "a.tif", "-o", "b.tif")
    with rasterio.open("a.tif") as before, rasterio.open("b.tif") as after:
        assert (after.nodata, after.read(1).tolist()) == (before.nodata, [[-99.5, 6]])


def test_floats_of_24_bits():
    values = noise((6, 7), "f4")
    values.flat[:5] = 0, np.inf, -np.inf, np.nan, 2.0**-70
    values = imagecodecs.float24_decode(imagecodecs.float24_encode(values)).reshape(6, 7)
    for name, order in [("little", "<"), ("big", ">")]:
        data = imagecodecs.float24_encode(values, byteorder=order)
        build(f"in/{name}.tif", (6, 7), [data], {258: 24, 339: 3}, order)
    parts = np.frombuffer(data, "u1").reshape(6, 7, 3).transpose(0, 2, 1).reshape(6, 21)
    differences = zlib.compress(np.diff(parts, prepend=np.uint8(0)).tobytes())
    build("in/predicted.tif", (6, 7), [differences], {258: 24, 259: 8, 317: 3, 339: 3})
    for file in copy_all().values():
        assert_same(picture(file["output"]), values)


def test_a_palette_opens_as_rgb_of_the_depth_that_its_colours_have():
    expected = {}
    for bits, factor in itertools.product([1, 4, 8, 16], [1, 256, 257, None]):
        colors = noise((3, 2**bits), "u1" if factor else "u2")
        indices = codes_of((5, 11), bits)
        fields = {258: bits, 262: 3, 320: colors.ravel().astype(int) * (factor or 1)}
        build(f"in/{bits}-{factor}.tif", (5, 11), [packed(indices, bits)], fields, ">")
        expected[f"{bits}-{factor}"] = colors.T[indices]
    for name, file in copy_all("--palette", "colors").items():
        assert_same(picture(file["output"]), expected[name])
        assert (tags(file["output"])[262], file["warnings"]) == (2, [])


def test_a_palette_keeps_its_extra_samples_and_its_nodata_becomes_alpha():
    colors, stored = noise((3, 256)), noise((5, 11, 3)) // 32
    indices = stored[..., 0]
    fields = {262: 3, 320: colors.ravel().astype(int) * 257, 42113: "3"}
    build("in/alone.tif", (5, 11), [indices.tobytes()], fields)
    build("in/extras.tif", (5, 11), [stored.tobytes()], fields | {258: [8] * 3, 277: 3, 338: [2, 0]})
    copy_all()
    assert_same(picture("out/extras.tif"), stored)
    assert [tags("out/extras.tif")[code] for code in (262, 338, 42113)] == [3, (2, 0), "3"]
    for file in copy_all("--palette", "colors").values():
        assert 42113 not in tags(file["output"])
    assert (indices == 3).any()
    assert_same(picture("out/alone.tif"), np.dstack([colors.T[indices], (indices != 3) * np.uint8(255)]))
    alpha = stored[..., 1] * (indices != 3)
    assert_same(picture("out/extras.tif"), np.dstack([colors.T[indices], alpha, stored[..., 2]]))
    assert (tags("out/alone.tif")[338], tags("out/extras.tif")[338]) == ((2,), (2, 0))


@pytest.mark.parametrize("bits", [1, 4, 8, 12, 16, 32])
def test_white_is_zero_stays_under_copies_and_tone_steps_see_the_picture(bits):
    codes = narrowest(codes_of((5, 11), bits), bits)
    build("a.tif", (5, 11), [packed(codes, bits)], {258: bits, 262: 0, 42113: "1"}, ">")
    pixweld("run", "flip(horizontal)", "a.tif", "-o", "b.tif")
    assert_same(read_with_gdal("b.tif")[..., 0], codes[:, ::-1])
    assert (tags("b.tif")[262], tags("b.tif")[42113]) == (0, "1")
    pixweld("run", "exposure(0.5)", "a.tif", "-o", "c.tif", "--type", "f32", "--rescale", "--nodata", "none")
    assert tags("c.tif")[262] == 1
    np.testing.assert_allclose(picture("c.tif"), (1 - codes / (2**bits - 1)) / 2, atol=1e-6)


@pytest.mark.parametrize(("dtype", "bands"), [("f2", 1), ("f4", 1), ("f8", 1), ("i2", 1), ("u2", 2)])
def test_white_is_zero_keeps_its_samples_of_any_type(dtype, bands):
    pixels = save("a.tif", noise((5, 11, bands), dtype).squeeze(), photometric="miniswhite")
    pixweld("run", "crop(1, 1, 9, 3)", "a.tif", "--in-place")
    assert_same(picture("a.tif"), pixels[1:4, 1:10])


@pytest.mark.parametrize(("dtype", "bands"), [("u1", 1), ("f4", 1), ("i2", 1), ("u2", 2)])
def test_filters_keep_the_numbers_and_the_nodata_of_white_is_zero(dtype, bands):
    pixels = ((noise((5, 11, bands)) > 99) * 50).astype(dtype).squeeze()
    save("a.tif", pixels, photometric="miniswhite")
    pixweld("run", "box(3)", "a.tif", "-o", "b.tif", "--nodata", "0")
    np.testing.assert_allclose(picture("b.tif"), pixels, atol=1e-4)
    assert (tags("b.tif")[262], tags("b.tif")[42113]) == (0, "0")


def test_white_is_zero_is_resolved_for_tone_steps():
    expected = {}
    options = {"photometric": "miniswhite", "extratags": [(42113, "s", 0, "1")]}
    for dtype, result in [("f2", "f4"), ("f4", "f4"), ("f8", "f8")]:
        expected[dtype] = 1 - save(f"in/{dtype}.tif", noise((5, 11), dtype), **options).astype(result), 0
    pixels = save("in/alpha.tif", noise((5, 11, 2)), extrasamples=[2], **options)
    expected["alpha"] = np.dstack([255 - pixels[..., 0], pixels[..., 1]]), 254
    for file in report("clamp(-9, 9, units=fraction)", "in", "-o", "out")["files"]:
        name = Path(file["input"]).stem
        np.testing.assert_allclose(picture(file["output"]), expected[name][0], atol=1e-6, strict=True)
        assert tags(file["output"])[262] == 1
        assert float(tags(file["output"])[42113]) == expected[name][1]


def test_nodata_that_no_sample_has_does_not_come_to_mark_white():
    build("a.tif", (1, 2), [b"\x0f"], {258: 4, 42113: "255"})
    pixweld("run", "abs()", "a.tif", "-o", "b.tif")
    with rasterio.open("b.tif") as file:
        assert (file.read(1).tolist(), file.read_masks().all()) == ([[0, 255]], True)


def test_inks_and_extra_samples():
    pixels = noise((5, 11, 5))
    fields = {258: [8] * 5, 277: 5}
    cases = {
        "cmyk": ({262: 5, 338: 2}, 5, (2,), ""),
        "inks": ({262: 5, 332: 2}, 1, (0, 0, 0, 0), "not CMYK"),
        "unmarked": ({262: 2}, 2, (0, 0), ""),
        "alphas": ({262: 2, 338: [2, 1]}, 2, (2, 0), "first of its alpha channels"),
        "unturned": ({262: 2, 338: [0, 0], 274: 0}, 2, (0, 0), ""),
    }
    for name, (more, *_) in cases.items():
        build(f"in/{name}.tif", (5, 11), [pixels.tobytes()], fields | more)
    for name, file in copy_all().items():
        _, photometric, extras, warning = cases[name]
        assert_same(picture(file["output"]), pixels)
        assert (tags(file["output"])[262], tags(file["output"])[338]) == (photometric, extras)
        assert warning in str(file["warnings"])


def rgb_of(ycbcr, weights=(0.299, 0.587, 0.114), levels=None):
    white = np.iinfo(ycbcr.dtype).max
    black, top = np.reshape(levels or [0, white] + [white // 2 + 1, white] * 2, (3, 2)).T
    y, cb, cr = np.moveaxis((ycbcr - black) * [white, white // 2, white // 2] / (top - black), 2, 0)
    red, blue = y + cr * (2 - 2 * weights[0]), y + cb * (2 - 2 * weights[2])
    return np.dstack([red, (y - weights[0] * red - weights[2] * blue) / weights[1], blue]).clip(0, white)


def save_ycbcr(path, shape, across, down, dtype, planar, fields, strip_rows=8):
    """Writes a TIFF with subsampled YCbCr, and returns the Y, Cb and Cr of each pixel."""
    height, width = shape
    chroma = noise((-(-height // down), -(-width // across), 2), dtype)
    luma = noise((len(chroma) * down, chroma.shape[1] * across), dtype, 1)
    units = luma.reshape(len(chroma), down, -1, across).swapaxes(1, 2).reshape(*chroma.shape[:2], -1)
    planes = [(luma[:height, :width], 1), (chroma[..., 0], down), (chroma[..., 1], down)]
    blocks = [
        plane[y // rows : (y + strip_rows) // rows].tobytes()
        for plane, rows in (planes if planar else [(np.dstack([units, chroma]), down)])
        for y in range(0, height, strip_rows)
    ]
    if fields.get(259) == 8:
        blocks = [zlib.compress(block, 1) for block in blocks]
    layout = {258: [8 * luma.itemsize] * 3, 262: 6, 277: 3, 278: strip_rows, 284: 1 + planar}
    build(path, shape, blocks, layout | {530: [across, down]} | fields)
    return np.dstack([luma, chroma.repeat(down, 0).repeat(across, 1)])[:height, :width]


def test_ycbcr_of_any_subsampling_opens_as_rgb():
    studio = {529: [0.2126, 0.7152, 0.0722], 532: [16.0, 235, 128, 240, 128, 240]}
    expected = {}
    for n, (factors, planar, (dtype, fields)) in enumerate(
        itertools.product(
            [(1, 1), (2, 1), (2, 2), (4, 2), (4, 4), (1, 2)],
            [False, True],
            [("u1", {}), ("u1", studio | {259: 8}), ("u2", {259: 8})],
        )
    ):
        ycbcr = save_ycbcr(f"in/{n}.tif", (19, 21), *factors, dtype, planar, fields)
        # libtiff's lookup tables, which GDAL uses too, truncate each channel.
        tolerance = 3.5 if 532 in fields else 1
        expected[str(n)] = rgb_of(ycbcr, fields.get(529, (0.299, 0.587, 0.114)), fields.get(532)), tolerance
    for name, file in copy_all().items():
        assert np.abs(picture(file["output"]) - expected[name][0]).max() <= expected[name][1], name
        assert (tags(file["output"])[262], file["warnings"]) == (2, [])
    assert_same(picture("out/13.tif"), read_with_gdal("in/13.tif")[..., :3])


@pytest.mark.parametrize("planar", [False, True])
def test_bands_may_part_the_rows_that_share_chroma(planar):
    ycbcr = save_ycbcr("a.tif", (1001, 701), 4, 4, "u1", planar, {}, strip_rows=1004)
    pixweld("run", "crop(0, 3, 701, 997)", "a.tif", "-o", "b.tif")
    assert np.abs(picture("b.tif") - rgb_of(ycbcr)[3:1000]).max() <= 1


def test_jpeg_in_planes_or_with_its_own_coefficients():
    y, x = np.mgrid[:38, :42]
    ycbcr = np.dstack([60 + 3 * x, 100 + y, 150 - x // 2]).astype("u1")
    fields = {258: [8] * 3, 259: 7, 262: 6, 277: 3}
    weights = [0.2126, 0.7152, 0.0722]
    for step in (1, 2):
        planes = [ycbcr[..., 0], ycbcr[::step, ::step, 1], ycbcr[::step, ::step, 2]]
        blocks = [imagecodecs.jpeg8_encode(plane.copy(), 100) for plane in planes]
        more = {529: weights, 530: [step, step]}
        build(f"in/planes{step}.tif", x.shape, blocks, fields | more | {284: 2})
        options = {"colorspace": "ycbcr", "outcolorspace": "ycbcr", "subsampling": (step, step)}
        build(
            f"in/whole{step}.tif", x.shape, [imagecodecs.jpeg8_encode(ycbcr, 100, **options)], fields | more
        )
    for name, file in copy_all().items():
        assert np.abs(picture(file["output"]) - rgb_of(ycbcr, weights)).max() <= 5, name


def test_jpeg_whose_directory_names_the_colours_that_went_in():
    pixels = noise((16, 16, 3))
    expected = {}
    for name, options in {
        "full": {"subsampling": "444"},
        "halved": {},
        "rgb": {"outcolorspace": "rgb"},
    }.items():
        data = imagecodecs.jpeg8_encode(pixels, 90, **options)
        build(f"in/{name}.tif", (16, 16), [data], {258: [8] * 3, 259: 7, 262: 2, 266: 2, 277: 3})
        expected[name] = imagecodecs.jpeg8_decode(data)
    for name, file in copy_all().items():
        assert_same(picture(file["output"]), expected[name])


def test_the_table_of_a_grey_image_is_kept_beside_it():
    build("a.tif", (1, 2), [b"\0\1"], {320: list(range(768))})
    pixweld("run", "", "a.tif", "-o", "b.tif")
    assert (tags("b.tif")[262], list(tags("b.tif")[320].flat)) == (1, list(range(768)))
    assert picture("b.tif").tolist() == [[0, 1]]


@pytest.mark.parametrize("orientation", range(2, 9))
def test_the_orientation_is_applied(orientation):
    save("a.tif", extratags=[(274, "H", 1, orientation)])
    pixweld("run", "", "a.tif", "-o", "b.tif")
    with Image.open("a.tif") as upright:
        upright.load()
        assert_same(tifffile.imread("b.tif"), np.asarray(upright))
