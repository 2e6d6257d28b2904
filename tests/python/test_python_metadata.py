"""The metadata that arrays from pw.read carry, and the axes of other arrays, against GDAL and NumPy."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pixweld as pw
import pytest
import rasterio
import tifffile
from maps import write_map
from PIL import Image
from support import assert_same, noise, pixweld, save, tags
from tiffs import build, packed

pytestmark = pytest.mark.filterwarnings("error::pixweld.DataWarning")

VALID = np.add.outer(np.arange(20), np.arange(30)) % 11 > 2
COUNTS = noise((20, 30), "u2") >> 4
HEIGHTS = np.where(VALID, 100, -9999).astype("f4")


def with_alpha():
    Image.fromarray(noise((20, 30, 4))).save("a.png")
    return "a.png"


def premultiplied():
    pixels = noise((20, 30, 4))
    save("a.tif", np.minimum(pixels, pixels[..., 3:]), photometric="rgb", extrasamples=["assocalpha"])
    return "a.tif"


def with_nodata():
    write_map("a.tif", HEIGHTS[None], nodata=-9999)
    return "a.tif"


def masked():
    write_map("a.tif", noise((3, 20, 30)), VALID)
    return "a.tif"


def with_nodata_pixel():
    write_map("a.tif", np.where(VALID, noise((3, 20, 30)), np.uint8(7)), items={"NODATA_VALUES": "7 7 7"})
    return "a.tif"


def twelve_bits():
    build("a.tif", COUNTS.shape, [packed(COUNTS, 12)], {258: 12})
    return "a.tif"


def with_maximum(maximum=1000):
    codes = (COUNTS % (maximum + 1)).astype(">u2" if maximum > 255 else "u1")
    Path("a.pgm").write_bytes(b"P5 30 20 %d\n" % maximum + codes.tobytes())
    return "a.pgm"


def with_low_maximum():
    return with_maximum(100)


KINDS = [with_alpha, premultiplied, with_nodata, masked, with_nodata_pixel, twelve_bits]
KINDS += [with_maximum, with_low_maximum]


def as_gdal_reads(path):
    with rasterio.open(path) as file:
        depth = file.tags(1, "IMAGE_STRUCTURE").get("NBITS")
        return file.read().tolist(), file.read_masks().tolist(), file.dtypes, file.nodata, depth


@pytest.mark.parametrize("make", KINDS)
@pytest.mark.parametrize(
    "text", ["invert() | exposure(1.5)", "gaussian(1) | resize(17, 9)", "crop(3, 2, 9, 8)"]
)
def test_reading_calling_and_writing_give_what_run_gives(make, text):
    name = make()
    suffix = Path(name).suffix
    pixweld("run", text, name, "-o", "expected" + suffix)
    pw.write("found" + suffix, pw.Pipeline(text)(pw.read(name)))
    assert as_gdal_reads("found" + suffix) == as_gdal_reads("expected" + suffix)
    if suffix == ".tif":
        assert tags("found.tif").get(338) == tags("expected.tif").get(338)
    else:
        assert Path("found" + suffix).read_bytes() == Path("expected" + suffix).read_bytes()


def test_the_values_by_hand():
    pixels = noise((20, 30, 4))
    assert_same(pw.invert()(pw.read(with_alpha())), np.dstack([~pixels[..., :3], pixels[..., 3]]))
    np.testing.assert_allclose(pw.gaussian(2)(pw.read(with_nodata())), HEIGHTS, rtol=1e-6)
    counts = pw.read(twelve_bits())
    assert_same(pw.invert()(counts), 4095 - COUNTS)
    assert_same(pw.Pipeline("clamp(0, 2000, units=stored)")(counts), np.minimum(COUNTS, 2000))
    assert_same(pw.exposure(2)(pw.read(with_maximum(4095))), np.minimum(2 * COUNTS, 4095))
    assert (counts.white, pw.invert()(counts).white, pw.invert()(counts, dtype="u8").white) == (
        4095,
        4095,
        255,
    )

    write_map("b.tif", np.where(VALID, 200, 0).astype("u1")[None], VALID)
    blurred = pw.gaussian(2)(pw.flip("vertical")(pw.read("b.tif")))
    assert_same(blurred.valid, VALID[::-1])
    assert set(blurred[blurred.valid]) == {200}


def test_keywords_override():
    assert_same(pw.invert()(pw.read(with_alpha()), alpha="none"), ~noise((20, 30, 4)))
    heights = pw.read(with_nodata())
    assert pw.box(3)(heights, nodata="none").nodata is None
    assert_same(pw.invert()(heights, nodata=100), np.where(VALID, HEIGHTS, 1 - HEIGHTS))
    assert_same(np.isnan(pw.box(3)(heights, out_nodata=np.nan)), ~VALID)
    with pytest.raises(pw.UsageError, match="out_nodata"):
        pw.box(3)(heights, dtype="u8")
    pw.write("b.tif", heights, nodata=100)
    assert as_gdal_reads("b.tif")[3] == 100
    unmasked = pw.invert()(pw.read(masked()), nodata="none")
    assert unmasked.valid is None
    assert_same(unmasked, np.moveaxis(~noise((3, 20, 30)), 0, -1))


def test_other_layouts():
    image, planes = pw.read(masked()), noise((3, 20, 30))
    first = pw.invert()(image, out_format="rgbpf32")
    np.testing.assert_allclose(first, np.where(VALID, 1 - planes / 255, 0), atol=1e-6)
    turned = pw.flip("horizontal")(first[:, 2:])
    assert_same(turned, np.asarray(first)[:, 2:, ::-1])
    assert_same(turned.valid, VALID[2:, ::-1])
    pw.write("b.tif", turned)
    assert_same(np.array(as_gdal_reads("b.tif")[1][0]) > 0, VALID[2:, ::-1])
    assert_same(pw.Pipeline()(image, format="bgr24", out_format="rgb24"), np.moveaxis(planes[::-1], 0, -1))
    for keywords in ({"channels_first": True}, {"batch": True}):
        with pytest.raises(pw.UsageError, match="other axes"):
            pw.invert()(image, **keywords)


def test_copies_and_slices_remember():
    write_map("a.tif", noise((3, 20, 30)), VALID, nodata=5)
    image = pw.read("a.tif")
    copies = [image.copy(), copy.copy(image), copy.deepcopy(image), np.copy(image, subok=True)]
    for each in [*copies, *(pickle.loads(pickle.dumps(image, protocol)) for protocol in (2, 5))]:
        assert not np.shares_memory(each, image)
        assert (each.nodata, each.tolist(), each.valid.tolist()) == (5, image.tolist(), VALID.tolist())
    for key in (np.s_[2:9], np.s_[:, ::-2], np.s_[3:, 1:7], np.s_[::3, ...], np.s_[..., 4:, :], np.s_[5:5]):
        result = pw.flip("vertical")(image[key])
        assert_same(result.valid, np.dstack([VALID] * 3)[key][::-1, :, 0])
        assert_same(result, np.asarray(image)[key][::-1])


DERIVATIONS = """
x[0]; x[..., :3]; x[..., ::-1]; x[..., 0]; x[None]; x[[1, 0]]; x[x > 9]; x.T; x.swapaxes(0, 1);
x.reshape(30, 20, 4); x.view('i1'); x.astype('u1'); x + 1; ~x; x.max(axis=2); x.mean(axis=0); x.argmax(2);
x.clip(1, 2); x.repeat(2, 0); x.take([0], 2); x.cumsum(0); x.byteswap(); np.sort(x, 0); np.roll(x, 1);
np.rot90(x); np.zeros_like(x); np.tile(x, 2); np.concatenate([x, x]); np.copy(x); np.where(x > 1, x, 0);
np.pad(x, 1); np.split(x, 2, 2)[0]; np.expand_dims(x, 0)
"""


def test_anything_else_is_plain():
    image = pw.read(with_alpha())
    for expression in map(str.strip, DERIVATIONS.split(";")):
        result = eval(expression, {"np": np, "x": image})
        assert type(result) is np.ndarray, expression
        assert_same(result, eval(expression, {"np": np, "x": noise((20, 30, 4))}))
    assert image.alpha == "straight"


@pytest.mark.parametrize(
    "statement",
    [
        "x *= 2",
        "np.clip(x, 0, 1, out=x)",
        "np.add.at(x, 0, 1)",
        "x.sort()",
        "x.shape = 30, 20",
    ],
)
def test_a_change_in_place_leaves_no_stale_meaning(statement):
    heights = pw.read(with_nodata())
    part, kept = heights[1:], heights.copy()
    exec(statement, {"np": np, "x": heights})
    assert (heights.nodata, kept.nodata) == (None, -9999)
    assert part.nodata == (-9999 if "shape" in statement else None)


def test_arithmetic_on_a_part_leaves_the_whole_its_meaning():
    heights = pw.read(with_nodata())
    heights[4:6, 0:2] += 1
    assert pw.gaussian(1)(heights)[VALID].min() == pytest.approx(100)


def test_a_result_that_is_not_rgb_is_plain():
    for name in ("bgr24", "gbrp", "0rgb", "nv12"):
        with pytest.warns(pw.DataWarning, match="no mask"):
            assert type(pw.invert()(pw.read(masked()), out_format=name)) is np.ndarray


def test_infrared_does_not_become_alpha():
    save("a.tif", noise((20, 30, 4)), photometric="rgb", extrasamples=["unspecified"])
    with pytest.raises(pw.FileError, match='alpha="straight"'):
        pw.write("b.png", pw.read("a.tif"))


def test_reading_takes_a_nodata_for_the_new_type():
    heights = pw.read(with_nodata(), dtype="u8", keep_values=True, out_nodata=0)
    assert (heights.nodata, heights.tolist()) == (0, (100 * VALID).tolist())


def test_each_array_of_a_list_has_its_own_meaning():
    images = [pw.read(masked()), COUNTS, pw.read(twelve_bits()), pw.read(with_alpha())]
    results = pw.invert()(images)
    assert_same(results[0], np.moveaxis(np.where(VALID, ~noise((3, 20, 30)), np.uint8(0)), 0, -1))
    assert_same(results[1], ~COUNTS)
    assert_same(results[2], 4095 - COUNTS)
    assert_same(results[3][..., 3], noise((20, 30, 4))[..., 3])
    assert type(results[1]) is np.ndarray


def test_out_takes_the_meaning_of_the_result():
    image = pw.read(masked())
    part = image[4:9]
    assert pw.flip("horizontal")(part, out=part) is part
    assert_same(image.valid, np.vstack([VALID[:4], VALID[4:9, ::-1], VALID[9:]]))
    with pytest.warns(pw.DataWarning, match="no mask"):
        pw.invert()(image, out=np.empty_like(image))

    counts = pw.read(twelve_bits())
    part = counts[:5]
    with pytest.raises(pw.UsageError, match="slice of an array"):
        pw.invert()(COUNTS[:5], out=part)
    assert_same(pw.invert()(counts, out=counts), 4095 - COUNTS)
    assert part.white == 4095
    pw.invert()(COUNTS, out=counts)
    assert counts.white == part.white == 65535


def test_white_can_be_stated_or_overridden():
    counts = pw.read(twelve_bits())
    assert_same(pw.invert()(COUNTS, white=4095), 4095 - COUNTS)
    assert_same(pw.exposure(2)(COUNTS, white=5000), np.minimum(2 * COUNTS, 5000))
    np.testing.assert_allclose(pw.Pipeline()(COUNTS, white=4095, dtype="f32"), COUNTS / 4095, 1e-6)
    for white in (16383, 65535):
        inverted = pw.invert()(counts, white=white)
        assert_same(inverted, white - COUNTS)
        assert inverted.white == white
    save("c.tif", COUNTS)
    assert_same(pw.invert()(pw.read("c.tif"), format="gray12"), 4095 - COUNTS)
    assert pw.invert()(pw.read("c.tif"), out_format="gray10").white == 1023
    for depth in ({"white": 4095}, {"format": "gray12"}):
        with pytest.raises(pw.UsageError, match="nodata value 65535 is above white"):
            pw.box(3)(COUNTS, nodata=65535, **depth)
    pw.write("b.tif", COUNTS, white=4095)
    assert as_gdal_reads("b.tif") == as_gdal_reads("a.tif")
    for array, keywords in [(HEIGHTS, {}), (COUNTS[None], {"batch": True}), (noise((20, 30)), {})]:
        with pytest.raises(pw.UsageError, match="white"):
            pw.invert()(array, white=4095, **keywords)


@pytest.mark.parametrize("make", [twelve_bits, with_maximum, with_low_maximum])
def test_a_sample_above_white_is_not_written(make):
    image = pw.read(make())
    image[3, 4] = image.white + 1
    for name in ("b.tif", "b.pgm"):
        with pytest.raises(pw.UsageError, match=f"is {image.white + 1}, above"):
            pw.write(name, image)
        assert not Path(name).exists()


def test_dask_needs_the_meaning_as_keywords():
    da = pytest.importorskip("dask.array")
    for make, words in [(with_alpha, "alpha='straight'"), (masked, "mask"), (twelve_bits, "white")]:
        with pytest.raises(pw.UsageError, match=words):
            pw.invert()(da.from_array(pw.read(make()), chunks=8))
    heights = pw.read(with_nodata())
    np.testing.assert_allclose(pw.box(5)(da.from_array(heights, 8), nodata=-9999).compute(), HEIGHTS, 1e-6)
    with pytest.raises(pw.UsageError, match="nodata=-9999"):
        pw.box(5)(da.from_array(heights, 8, meta=np.ndarray)).compute()


def test_ambiguous_axes_are_refused():
    flip, pixels = pw.flip("horizontal"), noise((3, 18, 20))
    for call in (
        lambda **keywords: flip(pixels, **keywords),
        lambda **keywords: flip([pixels], **keywords)[0],
        lambda **keywords: flip(pixels[None], batch=True, **keywords)[0],
        lambda **keywords: flip(pixels, out=np.empty_like(pixels), **keywords),
    ):
        with pytest.raises(pw.UsageError, match="channels_first=True.*channels_first=False"):
            call(channels_first=None)
        assert_same(call(channels_first=True), pixels[..., ::-1])
        assert_same(call(channels_first=False), pixels[:, ::-1])
    assert_same(flip(pixels, format="rgbp"), pixels[..., ::-1])
    assert_same(flip(pixels, batch=True), pixels[..., ::-1])
    assert_same(flip(pixels[..., :16]), pixels[:, ::-1, :16])

    with pytest.raises(pw.UsageError, match="which axis"):
        pw.write("a.tif", pixels)
    pw.write("a.tif", pixels, channels_first=False)
    pw.write("b.tif", flip(flip(pw.read("a.tif")[:2].copy())))
    assert_same(tifffile.imread("b.tif"), pixels[:2])


def test_the_axes_of_a_dask_array_are_those_of_the_whole():
    da = pytest.importorskip("dask.array")
    flip, pixels = pw.flip("horizontal"), noise((24, 18, 20))
    assert_same(flip(da.from_array(pixels, (3, 9, 20))).compute(), pixels[:, ::-1])
    with pytest.raises(pw.UsageError, match="which axis"):
        flip(da.from_array(pixels[:3]))
