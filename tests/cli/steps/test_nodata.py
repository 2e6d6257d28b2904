"""The nodata rule, against masked arithmetic in float64."""

from math import ceil

import numpy as np
import pytest
import rasterio
from PIL import Image
from scipy import ndimage
from support import assert_same, load, pixweld, report, save, tags

NODATA = 42113
LARGEST_F32 = float(np.finfo("f4").max)
LARGEST_F64 = float(np.finfo("f8").max)
SQUARE = np.ones((3, 3), bool)
BANDS = {"photometric": "minisblack", "planarconfig": "contig"}
KINDS = [
    ("u1", 0),
    ("u2", 65535),
    ("i2", -9999),
    ("f4", -32767),
    ("f4", np.nan),
    ("f4", -LARGEST_F32),
    ("i4", -(2**31)),
    ("u4", 2**32 - 1),
    ("f8", -LARGEST_F64),
]


def save_with(path, pixels, nodata, **options):
    return save(path, np.asarray(pixels), extratags=[(NODATA, "s", 0, str(nodata), True)], **options)


def run(pipeline, pixels, nodata, *options, **saving):
    save_with("a.tif", pixels, nodata, **saving)
    pixweld("run", pipeline, "a.tif", "-o", "b.tif", *options)
    return load("b.tif")


def white_of(dtype):
    return 1 if np.dtype(dtype).kind == "f" else np.iinfo(dtype).max


def scene(shape, dtype, nodata, seed=0):
    """Returns an image and its nodata mask.

    Valid samples are from 0.3 to 0.6 of white. There are single nodata samples and a block of them.
    """
    random = np.random.default_rng(seed)
    pixels = (random.uniform(0.3, 0.6, shape) * white_of(dtype)).astype(dtype)
    holes = random.random(shape) < 0.03
    holes[2:9, 3:11] = True
    holes[5, 7] = False
    pixels[holes] = nodata
    return pixels, holes


def check(result, values, holes, nodata):
    """Checks that `result` is nodata exactly at `holes`, and elsewhere near `values`, whose white is 1."""
    assert_same(np.isnan(result) if np.isnan(nodata) else result == result.dtype.type(nodata), holes)
    white = white_of(result.dtype)
    np.testing.assert_allclose(
        result[~holes] / white, values[~holes], rtol=0, atol=1e-5 + (white > 1) * 0.51 / white
    )


def units(pixels, holes):
    return np.where(holes, 0, pixels) / float(white_of(pixels.dtype))


def each_band(function, image):
    return np.stack([function(image[..., n]) for n in range(image.shape[2])], -1)


def mean_of_valid(function, values, holes, fill=0):
    weights = each_band(lambda band: function(band, 1), (~holes).astype("f8"))
    with np.errstate(all="ignore"):
        return each_band(lambda band: function(band, fill), values) / weights, weights


def windows(image, window, mode="edge", fill=0):
    """Returns the samples in each sample's window, along a new last axis."""
    reach = [(side // 2, side // 2) for side in window.shape] + [(0, 0)] * (image.ndim - 2)
    padded = np.pad(image, reach, mode, **({"constant_values": fill} if mode == "constant" else {}))
    return np.lib.stride_tricks.sliding_window_view(padded, window.shape, (0, 1))[..., window]


def ranked(values, holes, window, place, mode="edge", fill=0):
    """A rank filter that ignores nodata. `place` is 0 for the lowest valid sample and 1 for the highest."""
    cells, absent = windows(values, window, mode, fill), windows(holes, window, mode)
    in_order = np.take_along_axis(cells, np.lexsort((cells, absent)), -1)
    index = (place * np.maximum((~absent).sum(-1, keepdims=True) - 1, 0)).astype(int)
    return np.take_along_axis(in_order, index, -1)[..., 0]


def with_centre(values, holes, kernel, mode="edge", fill=0):
    every = np.ones(np.shape(kernel), bool)
    cells = np.where(windows(holes, every, mode), values[..., None], windows(values, every, mode, fill))
    return cells @ np.ravel(kernel)


def disk(size):
    dy, dx = np.indices((size, size)) - size // 2
    return dx**2 + dy**2 <= size // 2 * (size // 2 + 1)


def gaussian(sigma, mode="nearest"):
    return lambda band, fill: ndimage.gaussian_filter(
        band, sigma, mode=mode, cval=fill, radius=ceil(3 * sigma)
    )


def resize(size, method):
    return lambda band, _: np.asarray(Image.fromarray(band.astype("f4")).resize(size, method), "f8")


def nearest(image, size):
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new) for new, old in zip(size[::-1], image.shape, strict=False)
    )
    return image[rows][:, columns]


@pytest.mark.parametrize(("dtype", "nodata"), KINDS)
def test_each_kind_of_step_at_each_type(dtype, nodata):
    pixels, holes = scene((21, 30, 3), dtype, nodata)
    values = units(pixels, holes)
    check(run("exposure(1.5) | linear(1, -0.2)", pixels, nodata), 1.5 * values - 0.2, holes, nodata)
    assert float(tags("b.tif")[NODATA]) == pytest.approx(nodata, nan_ok=True)
    check(run("gaussian(1.2)", pixels, nodata), mean_of_valid(gaussian(1.2), values, holes)[0], holes, nodata)
    check(run("median(3)", pixels, nodata), ranked(values, holes, SQUARE, 0.5), holes, nodata)
    if dtype != "u1":
        check(run("gray(mean)", pixels, nodata), values.mean(2), holes.any(2), nodata)
    means, weights = mean_of_valid(resize((19, 13), Image.LANCZOS), values, holes)
    means = np.where(weights < 0.25, nearest(values, (19, 13)), means)
    check(run("resize(19, 13)", pixels, nodata), means, nearest(holes, (19, 13)), nodata)
    assert_same(run("exposure(1) | flip(vertical)", pixels, nodata), pixels[::-1])


@pytest.mark.parametrize(
    "pipeline", ["box(3)", "gaussian(2)", "resize(7, 3)", "resize(3, 1, cubic)", "resize(2, 1, area)"]
)
def test_nodata_does_not_bleed(pipeline):
    result = run(pipeline, np.array([[100, 100, -32767, 100]], "f4"), -32767)
    assert 100 in result
    assert set(result.flat) <= {100, -32767}


@pytest.mark.parametrize(
    ("border", "mode"), [("wrap", "wrap"), ("mirror", "mirror"), ("constant", "constant")]
)
def test_a_blur_counts_its_border_as_valid(border, mode):
    pixels, holes = scene((12, 14, 5), "f4", -9999)
    blur = lambda band, fill: ndimage.uniform_filter(band, (3, 5), mode=mode, cval=fill)  # noqa: E731
    means, _ = mean_of_valid(blur, units(pixels, holes), holes, 0.25)
    check(run(f"box([5, 3], border={border}, fill=0.25)", pixels, -9999), means, holes, -9999)


@pytest.mark.parametrize(
    ("size", "name", "method"),
    [
        ((9, 7), "lanczos", Image.LANCZOS),
        ((70, 45), "cubic", Image.BICUBIC),
        ((6, 50), "linear", Image.BILINEAR),
    ],
)
def test_a_resize_takes_the_nearest_source_where_few_are_valid(size, name, method):
    pixels, _ = scene((21, 30, 2), "f4", 0.5)
    holes = np.random.default_rng(1).random(pixels.shape) < 0.7
    pixels[holes] = -1
    values = units(pixels, holes)
    means, weights = mean_of_valid(resize(size, method), values, holes)
    assert ((weights < 0.25) & ~nearest(holes, size)).any() or name == "cubic"
    means = np.where(weights < 0.25, nearest(values, size), means)
    check(run(f"resize({size[0]}, {size[1]}, {name})", pixels, -1), means, nearest(holes, size), -1)


LAPLACE = np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]])
SOBEL = np.outer([1, 2, 1], [-1, 0, 1])


@pytest.mark.parametrize(
    ("dtype", "nodata"), [("u1", 0), ("u2", 65535), ("i2", -9999), ("f4", np.nan), ("f8", -1)]
)
@pytest.mark.parametrize("share", [0.02, 0.6])
def test_ranks_take_the_valid_samples(dtype, nodata, share):
    pixels, holes = scene((24, 70), dtype, nodata)
    holes |= np.random.default_rng(2).random(holes.shape) < share
    pixels[holes] = nodata
    for pipeline, window, place, mode in [
        ("median(5)", np.ones((5, 5), bool), 0.5, "edge"),
        ("median(7, disk, border=wrap)", disk(7), 0.5, "wrap"),
        ("median(13, border=mirror)", np.ones((13, 13), bool), 0.5, "reflect"),
        ("erode(7)", np.ones((7, 7), bool), 0, "edge"),
        ("dilate(5, disk)", disk(5), 1, "edge"),
    ]:
        expected = np.where(holes, pixels, ranked(pixels, holes, window, place, mode))
        assert_same(run(pipeline, pixels, nodata), expected)


def test_a_constant_border_is_valid_even_where_it_has_the_value_of_nodata():
    pixels = np.array([[9, 0, 7, 8], [9, 9, 9, 9], [9, 9, 9, 9]], "u1")
    assert run("erode(3, border=constant)", pixels, 0).tolist() == [[1, 0, 1, 1], [1, 7, 7, 1], [1, 1, 1, 1]]
    assert run("sharpen(border=constant)", pixels, 0)[0].tolist() == [27, 0, 11, 24]


@pytest.mark.parametrize(("dtype", "nodata"), [("i2", -9999), ("f4", -9999), ("f4", np.nan)])
def test_kernels_put_the_centre_in_place_of_nodata(dtype, nodata):
    pixels, holes = scene((17, 19, 3), dtype, nodata)
    values = units(pixels, holes)
    laplacian = with_centre(values, holes, LAPLACE)
    kernel = np.random.default_rng(1).uniform(-0.005, 0.01, (19, 21)).round(4)
    for pipeline, expected in [
        ("laplacian()", laplacian),
        ("sharpen(0.2)", values - 0.2 * laplacian),
        ("exposure(0.5) | sobel()", np.hypot(*(with_centre(values / 2, holes, k) for k in (SOBEL, SOBEL.T)))),
        ("convolve([[1, 0, 0]])", with_centre(values, holes, [[0, 0, 1]])),
        (f"correlate({kernel.tolist()}, border=wrap)", with_centre(values, holes, kernel, "wrap")),
        (
            f"correlate({kernel.tolist()}, border=constant, fill=0.5)",
            with_centre(values, holes, kernel, "constant", 0.5),
        ),
    ]:
        check(run(pipeline, pixels, nodata), expected, holes, nodata)


@pytest.mark.parametrize(("dtype", "nodata"), [("u2", 0), ("f4", -9999)])
def test_unsharp_and_bilateral_take_the_valid_samples(dtype, nodata):
    pixels, holes = scene((17, 19, 3), dtype, nodata)
    values = units(pixels, holes)
    for border, mode in [("replicate", "nearest"), ("constant, fill=0.5", "constant")]:
        blur = mean_of_valid(gaussian(1, mode), values, holes, 0.5)[0]
        check(run(f"unsharp(1, 0.5, {border})", pixels, nodata), values + (values - blur) / 2, holes, nodata)

    window = np.ones((5, 5), bool)
    valid = ~windows(holes, window) & ~holes[..., None]
    differences = (windows(values, window) - values[..., None]) * valid
    space = ((np.indices(window.shape) - 2) ** 2).sum(0).ravel()
    weights = valid * np.exp(-space / 8 - (differences**2).sum(2, keepdims=True) / 0.02)
    means = values + (weights * differences).sum(3) / np.maximum(weights.sum(3), 1e-30)
    check(run("bilateral(2, 2, 0.1)", pixels, nodata), means, holes, nodata)


@pytest.mark.parametrize(("dtype", "nodata"), [("u1", 0), ("i2", -9999), ("f4", np.nan), ("i4", -(2**31))])
def test_nodata_survives_tone_steps_between_filters(dtype, nodata):
    pixels, holes = scene((21, 30, 3), dtype, nodata)
    middle = np.clip(ranked(units(pixels, holes), holes, SQUARE, 0.5) ** 0.5 * 1.1, 0, 0.8)
    result = run("median(3) | gamma(2) | exposure(1.1) | clamp(0, 0.8) | erode(3)", pixels, nodata)
    check(result, ranked(middle, holes, SQUARE, 0), holes, nodata)


def test_a_kernel_tells_nodata_from_nan():
    pixels = np.array([[1, np.nan, -9, 2, -9, np.inf, 3]], "f4")
    expected = np.array([[np.nan, np.nan, -9, 4, -9, np.inf, np.inf]], "f4")
    assert_same(run("correlate([[1, 0, 1]])", pixels, -9), expected)


@pytest.mark.parametrize("nodata", [0, 255])
def test_an_8_bit_rgb_pixel_is_nodata_only_where_all_three_are(nodata):
    pixels = np.full((6, 8, 3), [nodata, 120, 90], "u1")
    pixels[2:4, 3:5] = nodata
    holes = (pixels == nodata).all(2)
    gray = round(0.299 * nodata + 0.587 * 120 + 0.114 * 90)
    assert_same(run("gray()", pixels, nodata), np.where(holes, nodata, gray).astype("u1"))
    valid = np.array([abs(nodata - 1), 120, 90], "u1")
    assert_same(run("bilateral(2, 2, 2)", pixels, nodata), np.where(holes[..., None], pixels, valid))
    back = run("to_yuv() | to_rgb()", pixels, nodata)
    assert_same(back, np.where(holes[..., None], pixels, valid))


@pytest.mark.parametrize("nodata", [0, 255])
def test_the_steps_before_a_mixture_take_the_same_samples_for_valid(nodata):
    pixels, holes = scene((12, 14, 6), "u1", nodata)
    pixels[::3, ::2, 0] = nodata
    rgb, luma = pixels[..., :3], [0.299, 0.587, 0.114]
    holes = (rgb == nodata).all(2)
    values, spread = rgb / 255, np.dstack([holes] * 3)
    for before, expected in [
        ("invert()", 1 - values),
        ("exposure(0.5) | flip(vertical) | flip(vertical)", values / 2),
        ("median(3)", ranked(values, spread, SQUARE, 0.5)),
        ("gaussian(1)", mean_of_valid(gaussian(1), values * ~spread, spread)[0]),
    ]:
        check(run(f"{before} | gray()", rgb, nodata), expected @ luma, holes, nodata)
        picked = run(f"{before} | channels([5, 4, 3]) | gray()", pixels[..., ::-1], nodata, **BANDS)
        check(picked, expected @ luma, holes, nodata)

    save_with("a.tif", np.full((2, 2, 3), [nodata, 120, 90], "u1"), nodata)
    pixweld("run", "invert()", "a.tif", "-o", "b.yuv", "--raw-out", "yuv444p", "--range", "full")
    assert abs(np.fromfile("b.yuv", "u1")[0] - np.dot([255 - nodata, 135, 165], luma)) < 1.3


def test_infrared_beside_rgb_is_nodata_alone():
    pixels = np.array([[[0, 120, 90, 200], [0, 120, 90, 0], [0, 0, 0, 200]]], "u1")
    assert run("gray()", pixels, 0, **BANDS).tolist() == [[[81, 200], [81, 0], [0, 200]]]
    assert run("color_matrix([[0.5, 0.5, 0, 0]])", pixels, 0, **BANDS).tolist() == [[60, 60, 0]]
    assert run("color_matrix([[0.5, 0.5, 0, 0.1]])", pixels, 0, **BANDS).tolist() == [[80, 0, 0]]
    smooth = run("bilateral(1, 1, 1)", pixels, 0, **BANDS)
    assert smooth.tolist() == [[[1, 120, 90, 200], [1, 120, 90, 0], [0, 0, 0, 200]]]
    # A missing infrared sample must not become a valid colour.
    false_color = "color_matrix([[0, 0, 0, 1], [1, 0, 0, 0], [0, 1, 0, 0]]) | gray(mean)"
    assert run(false_color, pixels, 0, **BANDS).tolist() == [[107, 0, 0]]


def test_compositing_takes_alpha_as_it_is_stored():
    pixels = np.array([[[255, 10, 10, 255], [9, 9, 9, 0], [255, 255, 255, 255]]], "u1")
    save_with("a.tif", pixels, 255, photometric="rgb", extrasamples=["unassalpha"])
    pixweld("run", "", "a.tif", "-o", "b.ppm", "--background", "black")
    assert np.asarray(Image.open("b.ppm")).tolist() == [[[254, 10, 10], [0, 0, 0], [255, 255, 255]]]


def gdal_holes(path):
    with rasterio.open(path) as file:
        return file.read_masks(1) == 0


@pytest.mark.parametrize(
    ("dtype", "tag"),
    [
        ("f4", "-9999"),
        ("f4", "1"),
        ("f4", "-3.40282e+38"),
        ("f8", "-9999"),
        ("f8", "-1.7976931348623157e308"),
    ],
)
def test_a_float_tag_matches_what_gdal_masks(dtype, tag):
    with np.errstate(over="ignore"):
        near = (float(tag) * (1 + np.arange(-24, 25) * 4e-8)).astype(dtype)
    samples = np.concatenate([near[np.isfinite(near)], [-LARGEST_F32, -1e33, -1e30]]).astype(dtype)
    pixels = np.full((3, len(samples)), 100, dtype)
    pixels[1] = samples
    for pipeline in ["box([1, 3])", "dilate(3)", "erode(3)"]:
        result = run(pipeline, pixels, tag)
        holes = gdal_holes("a.tif")
        assert holes.sum() > 5
        assert_same(gdal_holes("b.tif"), holes)
        assert pipeline == "erode(3)" or (result[0][holes[1]] == 100).all()

    # Valid results at or near the nodata value are moved out of the range that GDAL takes for nodata.
    with np.errstate(over="ignore"):
        smaller = (near / 2**40).astype("f4")[None]
    if np.isfinite(smaller).any():
        run(f"exposure({2**40})", smaller.astype(dtype), tag)
        assert not gdal_holes("b.tif").any()


def test_a_real_scene_keeps_its_nodata_and_gets_no_more(corpus):
    path = corpus / "tiff/rio_RGB.byte.tif"
    holes = load(path) == 0
    for pipeline in ["unsharp(3)", "median(5) | sharpen()", "sobel()", "erode(9)"]:
        pixweld("run", pipeline, path, "-o", "b.tif")
        assert_same(load("b.tif") == 0, holes)


def test_a_matrix_takes_nodata_from_the_channels_that_it_uses():
    pixels = np.array([[[9, 20, 30], [10, 9, 30], [10, 20, 9]]], "u2")
    result = run("color_matrix([[1, 1, 0], [0, 0, 2]])", pixels, 9)
    assert result.tolist() == [[[9, 60], [9, 60], [30, 9]]]


@pytest.mark.parametrize(
    ("dtype", "nodata", "samples", "pipeline", "expected"),
    [
        ("u1", 0, [0, 1, 2, 200], "exposure(0.1)", [0, 1, 1, 20]),
        ("u1", 0, [0, 1, 255], "invert()", [0, 254, 1]),
        ("u1", 255, [255, 170, 254], "exposure(1.5)", [255, 254, 254]),
        ("u1", 10, [10, 37, 38, 39, 40, 41, 42, 43], "exposure(0.25)", [10, 9, 9, 9, 11, 11, 11, 11]),
        ("u1", 11, [11, 42, 43, 44, 45, 46], "exposure(0.25)", [11, 10, 10, 12, 12, 12]),
        ("u1", 10, [10, 5], "exposure(2) | exposure(3)", [10, 30]),
        ("i2", -32768, [-32768, -30000, 5], "exposure(2)", [-32768, -32767, 10]),
        ("i4", -9999, [-9999, -19998, -19997], "exposure(0.5)", [-9999, -9998, -9998]),
        ("i4", -(2**31), [-(2**31), 1 - 2**31, 4], "exposure(2)", [-(2**31), 1 - 2**31, 8]),
        ("u4", 2**32 - 1, [2**32 - 1, 2**32 - 2], "exposure(0.5)", [2**32 - 1, 2**31]),
        ("f4", 4, [4, 2], "exposure(2)", [4, 4 + 5 * 2**-21]),
        ("f4", 0, [0, -1], "clamp()", [0, 2**-149]),
        ("f2", 4, [4, 2, 8], "exposure(1.9999)", [4, 4 - 2**-9, 16]),
    ],
)
def test_a_valid_sample_steps_aside(dtype, nodata, samples, pipeline, expected):
    assert_same(run(pipeline, np.array([samples], dtype), nodata), np.array([expected], dtype))


def test_an_undeclared_nan_spreads_and_is_not_nodata():
    pixels = np.array([[1, np.nan, 1, 1, 1, -9, 1, 1]], "f4")
    nan = np.nan
    assert_same(run("box(3)", pixels, -9), np.array([[nan, nan, nan, 1, 1, -9, 1, 1]], "f4"))
    assert_same(run("median(3)", pixels, -9), np.array([[nan, nan, nan, 1, 1, -9, 1, 1]], "f4"))
    assert run("", pixels, -9, "--type", "i8", "--rescale").tolist() == [
        [127, 0, 127, 127, 127, -9, 127, 127]
    ]
    assert run("", pixels, -9, "--type", "i8", "--rescale", "--out-nodata", "0").tolist() == [
        [127, 1, 127, 127, 127, 0, 127, 127]
    ]


@pytest.mark.parametrize(
    "pipeline", ["gaussian(1)", "gaussian(1, border=constant, fill=0.5)", "resize(15, 12, linear)"]
)
def test_colour_is_weighed_by_the_alpha_of_its_valid_samples(pipeline):
    pixels, holes = scene((20, 24, 4), "f4", -1)
    values = units(pixels, holes)
    function = (
        resize((15, 12), Image.BILINEAR)
        if "resize" in pipeline
        else gaussian(1, "constant" if "fill" in pipeline else "nearest")
    )
    alpha = values[..., 3:] * ~holes
    sums, weights = mean_of_valid(
        function, np.dstack([values[..., :3] * alpha[..., :3], alpha]), holes[..., [0, 1, 2, 0, 1, 2, 3]], 0.5
    )
    sums[..., :3] = mean_of_valid(function, values[..., :3] * alpha[..., :3], holes[..., :3], 0.25)[0]
    with np.errstate(all="ignore"):
        means = np.dstack([np.nan_to_num(sums[..., :3] / sums[..., 3:6]), sums[..., 6]])
    if "resize" in pipeline:
        means = np.where(
            weights[..., 3:] < 0.25,
            nearest(np.dstack([values[..., :3] * (alpha[..., :3] > 0), values[..., 3]]), (15, 12)),
            means,
        )
        holes = nearest(holes, (15, 12))
    check(run(pipeline, pixels, -1, photometric="rgb", extrasamples=["unassalpha"]), means, holes, -1)


def test_tones_on_premultiplied_colour():
    pixels = np.array([[[0, 51, 102, 153], [0, 0, 0, 0], [20, 0, 20, 255]]], "u1")
    result = run("invert()", pixels, 0, photometric="rgb", extrasamples=["assocalpha"])
    assert result.tolist() == [[[0, 102, 51, 153], [0, 0, 0, 0], [235, 0, 235, 255]]]


def test_the_most_bands():
    pixels, holes = scene((12, 13, 256), "u2", 0)
    result = run("box(3) | resize(26, 24)", pixels, 0, extrasamples=[0] * 254 + [2])
    assert_same(result == 0, holes.repeat(2, 0).repeat(2, 1))


def test_keep_values_and_out_nodata():
    heights = np.array([[1500, -32768, -3, 0]], "i2")
    assert_same(run("", heights, -32768, "--type", "f32", "--keep-values"), heights.astype("f4"))
    assert (
        "rescaled" not in pixweld("run", "", "a.tif", "-o", "b.tif", "--type", "f32", "--keep-values").stdout
    )
    assert_same(
        run("", heights, -32768, "--type", "f64", "--rescale")[0, :2],
        np.array([np.float32(1500) / 32767, -32768], "f8"),
    )

    refused = pixweld("run", "", "a.tif", "-o", "c.tif", "--type", "u16", "--keep-values", status=1)
    assert "u16 cannot hold the nodata value -32768" in refused.stderr
    assert "--out-nodata" in refused.stderr
    assert run("", heights, -32768, "--type", "u16", "--keep-values", "--out-nodata", "0").tolist() == [
        [1500, 0, 1, 1]
    ]
    result = run("", heights, -32768, "--type", "f32", "--keep-values", "--out-nodata", "nan")
    assert_same(result, np.array([[1500, np.nan, -3, 0]], "f4"))
    with rasterio.open("b.tif") as file:
        assert file.read_masks(1).tolist() == [[255, 0, 255, 255]]


def test_warnings_where_the_options_may_not_do_what_is_meant():
    save("plain.tif")
    assert "has no effect" in pixweld("run", "", "plain.tif", "-o", "b.tif", "--out-nodata", "7").stderr

    save_with("a.tif", np.full((1, 1, 4), 255, "u1"), 255, photometric="rgb", extrasamples=["unassalpha"])
    deepen = ["run", "", "a.tif", "-o", "b.tif", "--type", "u16"]
    assert "changes its opacity" in pixweld(*deepen).stderr
    assert pixweld(*deepen, "--out-nodata", "65535").stderr == ""


def test_the_option_overrides_the_tag():
    pixels = np.array([[0, 10, 20]], "u1")
    assert run("exposure(2)", pixels, 10, "--nodata", "20").tolist() == [[0, 21, 20]]
    assert tags("b.tif")[NODATA] == "20"
    assert run("exposure(2)", pixels, 10, "--nodata", "none").tolist() == [[0, 20, 40]]
    assert NODATA not in tags("b.tif")
    assert "expected a number" in pixweld("run", "", "a.tif", "-o", "b.tif", "--nodata", "x", status=2).stderr


def test_the_tag_is_parsed_as_a_double_and_then_cast():
    for text, value in [
        ("-3.40282346638529e+38", -LARGEST_F32),
        ("-9999.9", -9999.9),
        (" -1.#QNAN", np.nan),
        ("-inf", -np.inf),
    ]:
        assert_same(run("box(3)", np.array([[2, value]], "f4"), text), np.array([[2, value]], "f4"))
    # A u8 sample can be neither -9999 nor 1.5.
    for text in ["-9999", "1.5"]:
        assert run("exposure(2)", np.array([[241, 0, 1]], "u1"), text).tolist() == [[255, 0, 2]]
        assert tags("b.tif")[NODATA] == text
    save_with("a.tif", np.zeros((1, 1), "u1"), "void")
    assert (
        "'void', is not a number" in report("invert()", "a.tif", "-o", "b.tif", status=1)["files"][0]["error"]
    )


def test_bands_and_threads_change_nothing():
    pixels, _ = scene((700, 300, 3), "i2", -9999)
    pipeline = "gaussian(1.5) | resize(scale=0.7) | sharpen()"
    whole = run(pipeline, pixels, -9999, "--threads", "1")
    assert_same(run(pipeline, pixels, -9999, "--threads", "3", "--memory", "1M"), whole)
