"""The type that `normalize` gives, and what a change of type does to the numbers."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from maps import read_map, write_map
from PIL import Image
from support import assert_same, files_in, load, noise, piped, pixweld, report, save, y4m

MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
IMAGENET = f"normalize({MEAN}, {DEVIATION})"
LABELS = np.array([[0, 3, 15]])


def normalized(pixels):
    return ((pixels / 255 - MEAN) / DEVIATION).astype("f4")


def assert_close(actual, expected, tolerance=1e-5):
    assert actual.dtype == expected.dtype
    np.testing.assert_allclose(actual, expected, atol=tolerance)


def converted(pipeline, *options):
    pixweld("run", pipeline, "in.tif", "-o", "out.tif", *options)
    return load("out.tif")


def error_of(pipeline, *options):
    error = report(pipeline, "in.tif", "-o", "refused/a.tif", *options, status=1)["files"][0]["error"]
    assert files_in("refused") == []
    return error


def test_normalize_gives_floats_where_the_output_holds_them():
    pixels = save("in.tif")
    assert report(f"{IMAGENET} | flip(vertical)", "in.tif", "-o", "out.npy")["notes"] == []
    assert_close(np.load("out.npy"), normalized(pixels)[::-1])
    pixweld("run", f"{IMAGENET} | channels([0])", "in.tif", "-o", "out.txt")
    assert_close(np.loadtxt("out.txt", "f4"), normalized(pixels)[..., 0])
    pixweld("run", IMAGENET, "in.tif", "-o", "out.pfm")
    assert Path("out.pfm").read_bytes().startswith(b"PF")
    assert converted(IMAGENET, "--type", "f16").dtype == "f2"
    pixweld("run", IMAGENET, "in.tif", "--in-place")
    assert_close(load("in.tif"), normalized(pixels))


def test_normalize_keeps_the_type_where_the_output_holds_only_integers():
    pixels = save("in.tif")
    expected = np.clip(2 * pixels.astype(int) - 128, 0, 255).astype("u1")
    stretch = "normalize(64, 127.5, units=stored)"
    for name in ["out.png", "out.ppm"]:
        pixweld("run", stretch, "in.tif", "-o", name)
        assert_same(np.asarray(Image.open(name)), expected)
    assert_same(converted(stretch, "--type", "u8"), expected)
    assert converted(stretch, "--compress", "jpeg").dtype == "u1"
    assert piped(stretch, pixels.tobytes(), "--raw", "rgb24:14x9")[0] == expected.tobytes()
    assert piped(stretch, Path("out.ppm").read_bytes())[0].startswith(b"P6")


def test_a_frame_of_video_is_normalized_into_an_array():
    Path("in.y4m").write_bytes(y4m("W2 H1 F25:1 Ip C444", [[16, 235, 128, 128, 128, 128]]))
    pixweld("run", IMAGENET, "in.y4m", "-o", "out.npy")
    assert_close(np.load("out.npy"), normalized(np.array([[[0] * 3, [255] * 3]])))


def test_normalize_sees_colours_and_leaves_alpha():
    pixels = noise((9, 14, 4))
    Image.fromarray(pixels).save("in.png")
    pixweld("run", IMAGENET, "in.png", "-o", "out.npy")
    assert_close(
        np.load("out.npy"), np.dstack([normalized(pixels[..., :3]), pixels[..., 3] / np.float32(255)])
    )

    indexed = Image.fromarray(pixels[..., :3]).quantize(16)
    indexed.save("in.png")
    pixweld("run", "normalize(0, 1)", "in.png", "-o", "out.tif")
    assert_close(load("out.tif"), np.asarray(indexed.convert("RGB")) / np.float32(255))

    save("in.tif", pixels, photometric="separated")
    light = 1 - pixels / 255
    # The RGB that the inks convert to is rounded to u8 first.
    assert_close(converted(IMAGENET), normalized(255 * light[..., :3] * light[..., 3:]), 0.01)


@pytest.mark.parametrize(("dtype", "nodata", "written"), [("i2", -9999, -9999), ("f8", -1e300, np.nan)])
def test_normalize_keeps_nodata(dtype, nodata, written):
    write_map("in.tif", np.array([[[500, nodata, 2000]]], dtype), nodata=nodata)
    assert_close(converted("normalize(1000, 500, units=stored)"), np.array([[-1, written, 2]], "f4"))
    with rasterio.open("out.tif") as file:
        assert file.read_masks(1).tolist() == [[255, 0, 255]]


@pytest.mark.parametrize(
    ("source", "target", "name"),
    [("u1", "i4", "i32"), ("i4", "u1", "u8"), ("i2", "f4", "f32"), ("i1", "u4", "u32")],
)
def test_signed_and_wide_integers_need_a_choice(source, target, name):
    save("in.tif", LABELS.astype(source))
    error = error_of("median(1)", "--type", name)
    assert "--keep-values" in error
    assert "--rescale" in error
    assert_same(converted("", "--type", name, "--keep-values"), LABELS.astype(target))
    white = 1 if target == "f4" else np.iinfo(target).max
    scaled = LABELS * (white / np.iinfo(source).max)
    expected = scaled if target == "f4" else np.rint(scaled)
    np.testing.assert_allclose(converted("", "--type", name, "--rescale"), expected, rtol=1e-6)
    mask = converted("threshold(3, units=stored) | flip(vertical)", "--type", name)
    np.testing.assert_allclose(mask, [[0, 0, white]], rtol=1e-6)


def test_contradictory_or_idle_options_are_a_wrong_command():
    save("in.tif")
    for options, words in [(["--type", "i16", "--keep-values"], "contradict"), ([], "needs --type")]:
        assert words in pixweld("run", "", "in.tif", "-o", "out", "--rescale", *options, status=2).stderr
    assert files_in(".") == ["in.tif"]


def test_heights_are_not_clipped_to_white():
    heights = save("in.tif", np.linspace(100, 2500, 120, dtype="f4").reshape(10, 12))
    for pipeline in ["", "gaussian(1) | rotate(90)"]:
        assert "--keep-values" in error_of(pipeline, "--type", "u16")
    assert_same(converted("", "--type", "u16", "--keep-values"), np.rint(heights).astype("u2"))
    anyway = error_of("", "--type", "u8", "--keep-values").split("end the pipeline with ")[1]
    assert_same(
        converted(anyway, "--type", "u8", "--keep-values"), np.rint(heights.clip(0, 255)).astype("u1")
    )
    assert (converted("exposure(2)", "--type", "u16") == 65535).all()
    pixweld("run", "", "in.tif", "--in-place", "--type", "u16", status=1)
    assert_same(load("in.tif"), heights)


@pytest.mark.parametrize(
    ("dtype", "beyond", "options"),
    [("f4", 1.01, []), ("f2", -0.01, []), ("i2", -200, ["--rescale"]), ("u4", 256, ["--keep-values"])],
)
def test_exactly_half_may_be_clipped(dtype, beyond, options):
    save("in.tif", np.array([[0, 1, beyond, beyond]], dtype))
    converted("", "--type", "u8", *options)
    save("in.tif", np.array([[0, 1, beyond, beyond, beyond]], dtype))
    assert "more than half" in error_of("", "--type", "u8", *options)


@pytest.mark.parametrize(("source", "target", "beyond"), [("f4", "f16", 1e5), ("f8", "f32", -1e300)])
def test_overflow_counts_as_clipping_but_an_infinity_does_not(source, target, beyond):
    save("in.tif", np.array([[0.5, beyond, beyond]], source))
    assert "choose a wider --type" in error_of("", "--type", target)
    save("in.tif", np.array([[0.5, beyond, np.inf, -np.inf, np.inf]], source))
    assert np.isinf(converted("", "--type", target)).sum() == 4


def test_negative_samples_are_offered_a_type_that_holds_them():
    save("in.tif", np.full((2, 2), -50, "i2"))
    for option in ("--keep-values", "--rescale"):
        assert "a signed or a float --type" in error_of("", "--type", "u16", option)


@pytest.mark.parametrize("source", ["u1", "i1", "u2", "i2"])
@pytest.mark.parametrize(("target", "white"), [("i32", 2**31 - 1), ("u32", 2**32 - 1)])
def test_white_becomes_the_white_of_32_bits(source, target, white):
    save("in.tif", np.array([[0, np.iinfo(source).max]], source))
    assert converted("", "--type", target, "--rescale").tolist() == [[0, white]]


def test_labels_become_bytes_without_a_warning():
    save("in.tif", np.array([[0, 3, 15]], "i4"))
    for pipeline, target, warns in [("", "u8", False), ("", "f32", True), ("abs()", "u8", True)]:
        result = report(pipeline, "in.tif", "-o", "out.tif", "--type", target, "--keep-values")
        assert bool(result["files"][0]["warnings"]) == warns
        assert load("out.tif").tolist() == [[0, 3, 15]]


def test_only_valid_samples_count():
    few = np.array([[[-9999] * 5 + [0.5]]], "f4")
    valid = few[0] > 0
    for marks in [{"nodata": -9999}, {"mask": valid}]:
        options = ["--type", "u8", "--out-nodata", "0"]
        write_map("in.tif", few, **marks)
        assert converted("", *options)[0, 5] == 128
        assert_same(read_map("out.tif")[1], valid)
    write_map("in.tif", np.where(valid, 7, -5).astype("i4")[None], valid)
    assert converted("", "--type", "u32", "--keep-values")[0, 5] == 7
    for fill, marks in [(0, {"nodata": 0}), (0, {"mask": valid}), (np.nan, {})]:
        write_map("in.tif", np.where(valid, np.float32(700), np.float32(fill))[None], **marks)
        assert "more than half" in error_of("", "--type", "u8")
    save(
        "in.tif", np.dstack([np.full((2, 2), 700), np.ones((2, 2))]).astype("f4"), extrasamples=["unassalpha"]
    )
    assert "more than half" in error_of("", "--type", "u8")


def test_floats_near_a_rounded_nodata_tag_do_not_count():
    write_map("in.tif", np.array([[[np.finfo("f4").min] * 3 + [0.5]]], "f4"), nodata=-3.40282e38)
    assert converted("", "--type", "u8", "--out-nodata", "0").tolist() == [[0, 0, 0, 128]]


def test_only_samples_that_reach_the_result_count():
    pixels = np.full((12, 12, 3), 700, "f4")
    pixels[..., 1] = pixels[:4, :4] = 0.5
    save("in.tif", pixels)
    for pipeline in ["channels([1])", "flip(vertical) | crop(0, 8, 4, 4)"]:
        assert (converted(pipeline, "--type", "u8") == 128).all()
    save("in.tif", np.where(pixels == 700, np.float32(0.5), np.float32(700)))
    assert "more than half" in error_of("crop(0, 0, 4, 4)", "--type", "u8")


@pytest.mark.parametrize("pipeline", ["box(3, border=wrap)", "resize(400, 5, nearest)"])
def test_clipping_is_judged_over_the_whole_file_however_it_is_split(pipeline):
    # Exactly half of the samples are clipped, so one more sample in the third page makes the run fail.
    pages = np.zeros((3, 300, 400), "f4")
    pages[0] = pages[2, :, :200] = 2
    for status in [0, 1]:
        tifffile.imwrite("in.tif", pages, photometric="minisblack", rowsperstrip=7, metadata=None)
        for options in [["--threads", "1", "--memory", "400K"], ["--threads", "3"]]:
            result = pixweld(
                "run", pipeline, "in.tif", "-o", "out.tif", "--type", "u8", *options, status=status
            )
            assert ("more than half" in result.stderr) == bool(status)
        pages[2, 101, 300] = 2
