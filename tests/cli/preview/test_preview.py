"""What the preview's server computes, against the files of `run` and against NumPy."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from maps import write_map
from PIL import Image
from previewing import previewing, window
from support import (
    PROGRAM,
    SANITIZED,
    assert_same,
    exposed,
    files_in,
    load,
    noise,
    pixweld,
    save,
    save_pages,
    y4m,
)

CHAINS = [
    "",
    "median(3) | exposure(1.5) | sharpen()",
    "gaussian(4, border=wrap) | box(5, border=mirror)",
    "crop(31, 7, 450, 333) | rotate(90) | unsharp(2, border=constant, fill=0.5)",
    "median(5) | resize(width=777) | flip(horizontal) | sharpen(border=wrap)",
]
PLACES = [(0, 0), (0.43, 0.61), (1, 1)]


def written(pipeline, source, *options):
    pixweld("run", pipeline, source, "-o", "expected.npy", "--device", "cpu", *options)
    return np.load("expected.npy")


def check_views(preview, pipeline, expected):
    for x, y in PLACES:
        after = preview.view(pipeline, width=120, height=90, x=x, y=y)["after"]
        assert after["image"] == [expected.shape[1], expected.shape[0]]
        assert_same(after["rgba"][..., : expected.shape[2]], window(expected, after))
        assert max(after["pixels"]) <= 121
    return after


def test_every_view_at_full_size_has_the_pixels_of_run():
    save("a.tif", noise((400, 520, 3)))
    with previewing("a.tif") as preview:
        for pipeline in CHAINS:
            assert check_views(preview, pipeline, written(pipeline, "a.tif"))["device"].startswith("cpu")


@pytest.mark.parametrize("pipeline", ["flip(vertical)", "invert() | box(3)"])
def test_palettes_low_depths_and_inks_are_shown_as_pictures(pipeline):
    picture = Image.fromarray(noise((100, 130, 3)))
    for name, mode in [("palette.png", "P"), ("scan.tif", "1"), ("inks.tif", "CMYK")]:
        picture.convert(mode).save(name)
        pixweld("run", pipeline, name, "-o", "expected.png")
        expected = np.asarray(Image.open("expected.png").convert("RGB"))
        with previewing(name) as preview:
            check_views(preview, pipeline, expected)


def test_a_mask_is_shown_as_transparent():
    valid = noise((60, 80)) > 50
    write_map("a.tif", noise((3, 60, 80)), valid)
    with previewing("a.tif") as preview:
        for pipeline in ("", "box(3)"):
            after = preview.view(pipeline, width=80, height=60)["after"]
            assert_same(after["rgba"][..., 3] > 0, valid)


def test_the_source_goes_to_the_gpu_once(emulator, monkeypatch):
    pixels = save("a.tif", noise((200, 260, 3)))
    pipeline = "exposure(1.5) | box(3, border=wrap)"
    expected = written(pipeline, "a.tif")
    with previewing("a.tif", "--device", "gpu") as preview:
        assert check_views(preview, pipeline, expected)["device"].startswith("gpu:0")
        assert preview.post("pixel", pipeline=pipeline, file=0, page=0, x=0, y=199)["after"] == [
            str(sample) for sample in expected[199, 0]
        ]
    # Any upload after the first fails.
    monkeypatch.setenv("PIXWELD_EMULATOR_FAIL", "cuMemcpyHtoDAsync:2")
    with previewing("a.tif", "--device", "gpu") as preview:
        for gain in (0.5, 2):
            assert_same(preview.view(f"exposure({gain})")["after"]["rgba"][..., :3], exposed(pixels, gain))


def test_under_auto_the_cpu_takes_over_from_a_gpu_that_fails(emulator, monkeypatch):
    monkeypatch.setenv("PIXWELD_EMULATOR_FAIL", "cuLaunchKernelEx:1")
    save("a.tif", noise((300, 400, 3)))
    with previewing("a.tif", "--threads", "1") as preview:
        assert preview.view("exposure(2)")["after"]["remarks"] == []
        heavy = " | ".join(["gamma(1.01)"] * 60)
        after = preview.view(f"gray() | channels([0, 0, 0]) | {heavy}")["after"]
    assert after["device"].startswith("cpu")
    assert "meant for a GPU" in after["remarks"][0]


@pytest.mark.parametrize("orientation", [3, 6, 7])
def test_before_lines_up_with_after(orientation):
    pixels = noise((50, 70, 3))
    save("a.tif", pixels, extratags=[(274, "H", 1, orientation)])
    upright = {3: pixels[::-1, ::-1], 6: np.rot90(pixels, -1), 7: np.rot90(pixels, -1)[::-1]}[orientation]
    with previewing("a.tif") as preview:
        view = preview.view("invert() | crop(3, 4, 40, 30) | flip(vertical)")
    assert_same(view["before"]["rgba"][..., :3], upright[4:34, 3:43][::-1])
    assert_same(view["after"]["rgba"][..., :3], 255 - upright[4:34, 3:43][::-1])


def test_a_fitted_view_reduces_the_whole_result_and_counts_every_pixel():
    save("a.tif", noise((2100, 2800, 3)))
    pipeline = "sharpen(0.2) | exposure(1.1)"
    expected = written(pipeline, "a.tif")
    with previewing("a.tif") as preview:
        after = preview.view(pipeline, zoom=None)["after"]
        odd = preview.view(pipeline, zoom=None, width=333)["after"]
    assert np.abs(after["rgba"][..., :3] - expected.reshape(300, 7, 400, 7, 3).mean((1, 3))).max() < 0.51
    low, high = (expected == 0).any(2), (expected == 255).any(2)
    shares = {"low": low.mean(), "high": high.mean(), "either": (low | high).mean()}
    assert after["clipped"] == odd["clipped"] == pytest.approx(shares, abs=1e-12)


def test_the_histogram_and_the_before_that_is_not_sent_twice():
    pixels = save("a.tif", noise((60, 80, 3)))
    with previewing("a.tif") as preview:
        first = preview.view("invert()")
        assert "before" not in preview.view("exposure(2)", known=first["before"]["key"])
        assert "before" in preview.view("flip(vertical)", known=first["before"]["key"])
        changed = save("a.tif", noise((61, 80, 3), seed=1))
        assert_same(preview.view("", known=first["before"]["key"])["before"]["rgba"][..., :3], changed)
    counts = [np.bincount(255 - pixels[..., color].ravel(), minlength=256).tolist() for color in range(3)]
    assert first["after"]["histogram"] == {"low": 0, "high": 255, "colors": counts}


def stretched(pixels, low, high):
    return np.clip((pixels.astype("f8") - low) / (high - low), 0, 1) * 255


@pytest.mark.parametrize("dtype", ["u2", "i2", "u4", "f2", "f4", "f8"])
def test_deep_samples_are_stretched_by_the_source_and_say_so(dtype):
    pixels = save("a.tif", (1000 + np.arange(10000).reshape(100, 100) // 50).astype(dtype))
    with previewing("a.tif") as preview:
        view = preview.view("exposure(1.0625)")
        far = preview.view("exposure(2)")["after"]
        plain = preview.view("", stretch="none")["after"]
        values = preview.post("pixel", pipeline="exposure(2)", file=0, page=0, x=60, y=3)
    assert view["before"]["label"] == "display stretch 1002 to 1197"
    assert view["after"]["label"] == "display stretch 1002 to 1197, as the source"
    assert np.abs(view["before"]["rgba"][..., 1] - stretched(pixels, 1002, 1197)).max() < 0.51
    result = written("exposure(1.0625)", "a.tif")
    assert np.abs(view["after"]["rgba"][..., 1] - stretched(result, 1002, 1197)).max() < 0.51
    assert far["label"] == "beyond the source's values, so its own display stretch 2004 to 2394"
    assert plain["label"].startswith("no stretch: 0 to ")
    assert values == {"before": ["1007"], "after": ["2014"]}
    assert (far["clipped"] is None) == dtype.startswith("f")


def test_no_steps_show_no_difference_in_a_shadow():
    pixels = noise((400, 500), "u2") // 2 + 20000
    pixels[:30, :40] //= 100
    save("a.tif", pixels)
    with previewing("a.tif") as preview:
        view = preview.view("", width=30, height=20, x=0, y=0)
    assert_same(view["after"]["rgba"], view["before"]["rgba"])


def test_a_gain_shows_on_a_flat_image():
    save("a.tif", np.full((8, 8), 1000, "u2"))
    with previewing("a.tif") as preview:
        assert (preview.view("exposure(1.2)")["after"]["rgba"][..., 0] == 153).all()


def test_transparent_pixels_and_the_lack_of_black_ink_are_not_clipped():
    pixels = np.array([[[0, 0, 0, 0], [9, 9, 9, 0], [9, 9, 9, 255], [9, 255, 9, 9]]], "u1")
    save("in/a.tif", pixels, photometric="rgb", extrasamples=["unassalpha"])
    save("in/b.tif", pixels, photometric="separated")
    with previewing("in") as preview:
        assert preview.view("")["after"]["clipped"] == {"low": 0, "high": 0.5, "either": 0.5}
        assert preview.view("", file=1)["after"]["clipped"] == {"low": 0.25, "high": 0.5, "either": 0.75}


def test_bands_can_be_chosen_around_alpha():
    pixels = noise((20, 30, 6))
    save("a.tif", pixels, photometric="rgb", extrasamples=["unassalpha", "unspecified", "unspecified"])
    with previewing("a.tif") as preview:
        view = preview.view("", red=4, green=3, blue=0, stretch="none")
        assert "display stretch" in preview.view("")["after"]["label"]
    assert view["bands"] == 5
    assert view["after"]["label"].startswith("bands 4, 3, 0 of 5")
    assert_same(view["after"]["rgba"], pixels[..., [5, 4, 0, 3]])


def test_nodata_and_nan_are_clear_and_set_no_range():
    heights = np.tile(np.linspace(100, 200, 50, dtype="f4"), (40, 1))
    heights[:10], heights[-1] = -32767, np.nan
    save("a.tif", heights)
    colors = save("b.tif", np.array([[[0, 0, 0], [0, 9, 200], [90, 90, 90], [2, 9, 9]]], "u1"))
    with previewing("a.tif", "--nodata", "-32767") as preview:
        after = preview.view("")["after"]
        assert preview.post("pixel", pipeline="", file=0, page=0, x=0, y=0)["after"] == ["nodata"]
    assert after["label"].startswith("display stretch 100 to 200")
    assert_same(after["rgba"][..., 3] == 255, heights > 0)
    with previewing("b.tif", "--nodata", "0") as preview:
        view = preview.view("exposure(0.2)")
    assert_same(view["before"]["rgba"], np.dstack([colors, np.array([[0, 255, 255, 255]], "u1")]))
    assert (view["before"]["clipped"]["either"], view["after"]["clipped"]["either"]) == (0, 1 / 3)


def test_options_of_run_change_the_view():
    save("a.tif", noise((40, 50, 4), "u2"), photometric="rgb", extrasamples=["assocalpha"])
    options = ["--type", "u8", "--format", "png"]
    pixweld("run", "gamma(2)", "a.tif", "-o", "b.png", *options)
    with previewing("a.tif", *options) as preview:
        after = preview.view("gamma(2)")["after"]
        assert preview.post("download", pipeline="gamma(2)", file=0) == Path("b.png").read_bytes()
    assert_same(after["rgba"], np.array(Image.open("b.png")))
    assert after["label"] == ""
    assert "rescaled to u8" in after["remarks"][0]


def test_pages_and_frames():
    pages = save_pages("a.tif", [5, 7], 9)
    Path("b.y4m").write_bytes(y4m("W32 H20 F25:1 C420mpeg2", noise((3, 960))))
    with previewing("a.tif") as preview:
        view = preview.view("", page=1)
        assert (view["image"]["pages"], view["image"]["size"]) == (2, [9, 7])
        assert preview.post("pixel", pipeline="", file=0, page=1, x=2, y=6)["after"] == [
            f"{pages[1][6, 2]:g}"
        ]
        assert "there is no page 2" in preview.view("", page=2, status=422)["error"]
    pixweld("run", "median(3) | resize(scale=2)", "b.y4m", "-o", "c.y4m")
    with previewing("b.y4m") as preview:
        after = preview.view("median(3) | resize(scale=2)", page=2)["after"]
        assert (
            preview.post("download", pipeline="median(3) | resize(scale=2)", file=0)
            == Path("c.y4m").read_bytes()
        )
    assert_same(after["rgba"][..., :3], written("", "c.y4m", "--page", "2"))


def test_a_folder_has_thumbnails_and_a_damaged_file_spoils_nothing():
    pixels = save("in/a.tif", noise((240, 480, 3)), compression="zlib", tile=(64, 64))
    Path("in/b.tif").write_bytes(Path("in/a.tif").read_bytes()[:5000])
    save("in/sub/c.tif", noise((6, 8)), extratags=[(274, "H", 1, 6)])
    Path("in/notes.txt").write_text("1 2\n")
    with previewing("in", "--recursive") as preview:
        assert preview.post("start")["files"] == ["a.tif", "b.tif", "sub/c.tif"]
        assert (
            np.abs(preview.thumbnail(0)[..., :3] - pixels.reshape(80, 3, 160, 3, 3).mean((1, 3))).max() < 0.51
        )
        assert "truncated" in preview.view("", file=1, status=422)["error"]
        assert "truncated" in preview.post("thumbnail", 422, file=1)["error"]
        assert "truncated" in preview.post("download", 422, file=1, pipeline="")["error"]
        assert_same(preview.thumbnail(2)[..., 0], np.rot90(load("in/sub/c.tif"), -1))


def test_steps_that_do_not_suit_the_image_leave_the_source_on_show():
    pixels = save("a.tif")
    with previewing("a.tif") as preview:
        for pipeline, cause in [
            ("abs() | channels([5])", "step 2, channels"),
            ("crop(9, 0, 9, 9)", "beyond"),
        ]:
            view = preview.view(pipeline)
            assert cause in view["error"]
            assert view["after"] is None
            assert_same(view["before"]["rgba"][..., :3], pixels)


def test_the_outline_has_the_text_as_it_was_typed():
    save("a.tif")
    with previewing("a.tif") as preview:
        text = "resize( scale = .50 ,filter='area' )|\n box([3, 5]) | crop(0, 0, 9, 9)"
        steps = preview.post("outline", pipeline=text, width=14, height=10)["steps"]
        mistake = preview.post("outline", 422, pipeline="abs() | median(4)")
    assert steps[0]["text"] == "resize( scale = .50 ,filter='area' )"
    assert [step["values"] for step in steps[:2]] == [["", "", "'area'", ".50"], ["[3, 5]", "", "", ""]]
    assert [step["size"] for step in steps] == [[14, 10], [7, 5], [7, 5]]
    assert "beyond" in steps[2]["error"]
    assert mistake == {
        "column": 16,
        "error": "median: size must be a number that is odd and from 1 to 31, not 4",
    }


def test_every_slider_stays_within_what_its_step_accepts():
    save("a.tif")
    with previewing("a.tif") as preview:
        for step in preview.post("start")["steps"]:
            values = preview.post("outline", pipeline=step["example"])["steps"][0]["values"]
            given = {
                each["name"]: value for each, value in zip(step["parameters"], values, strict=True) if value
            }
            for parameter in step["parameters"]:
                if not (slider := parameter["slider"]):
                    assert parameter["default"] or parameter["kind"] in ("choice", "list", "matrix", "kernel")
                    continue
                others = {name: value for name, value in given.items() if name not in slider["excludes"]}
                for value in slider["stops"] or [
                    slider["low"],
                    slider["low"] + slider["step"],
                    slider["high"],
                ]:
                    arguments = {**({} if step["name"] == "clamp" else others), parameter["name"]: value}
                    text = ", ".join(f"{name}={value}" for name, value in arguments.items())
                    preview.post("outline", pipeline=f"{step['name']}({text})")


NAMES = [
    "a b.tif",
    "it's.tif",
    "-x.tif",
    "$(touch no) `a` \"!\\'.tif",
    "=~*é.tif",
    "a\nb\t\udcff1.tif",
    "[1]",
]


@pytest.mark.parametrize("name", NAMES)
def test_the_command_runs_in_a_shell_and_writes_what_the_download_has(name):
    save("a.tif", noise((20, 30), "u2"), compression="zlib")
    os.rename("a.tif", name)
    Path("k's.txt").write_text("1 2\n3 4\n")
    save("output/precious.tif")
    pipeline = 'convolve("k\'s.txt") |\n exposure(0.1)'
    options = ["--type", "f32", "--keep-values", "--nodata", "-1"]
    with previewing(*options, "--", name, pipeline) as preview:
        command = preview.post("outline", pipeline=pipeline)["command"]
        download = preview.post("download", pipeline=pipeline, file=0)
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    subprocess.run(["bash", "-c", command], env={**os.environ, "PATH": path}, check=True)
    assert files_in(".") == sorted([name, "k's.txt", "output/precious.tif", f"output-2/{name}"])
    assert Path("output-2", name).read_bytes() == download
    assert tifffile.imread(io.BytesIO(download)).dtype == "f4"


def test_a_second_command_does_not_take_the_results_of_the_first_as_input():
    pixels = save("a.tif")
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    with previewing(".", "--recursive") as preview:
        for pipeline in ("invert()", "exposure(1.5)"):
            command = preview.post("outline", pipeline=pipeline)["command"]
            subprocess.run(["sh", "-c", command], env={**os.environ, "PATH": path}, check=True)
    assert files_in(".") == ["a.tif", "output/a.tif"]
    assert_same(load("output/a.tif"), exposed(pixels))


def test_the_corpus_is_shown_as_run_writes_it(corpus):
    pipeline = "median(3) | exposure(1.2)"
    compared = 0
    for folder in ("png", "jpeg", "pnm", "tiff"):
        with previewing(corpus / folder) as preview:
            for file, name in list(enumerate(preview.post("start")["files"]))[:: 25 if SANITIZED else 3]:
                run = pixweld(
                    "run", pipeline, corpus / folder / name, "-o", "a.npy", "--page", "0", status=None
                )
                view = preview.view(pipeline, 422 if run.returncode else 200, file=file, width=64, height=48)
                # An array gets the inks of CMYK, which is shown as RGB.
                if run.returncode == 0 and view["after"]["label"] == "" and "CMYK" not in run.stderr:
                    expected = np.atleast_3d(np.load("a.npy"))
                    colors = 1 if expected.shape[2] < 3 else 3
                    # Elsewhere premultiplied colour is shown straight.
                    opaque = view["after"]["rgba"][..., 3] == 255
                    assert_same(
                        view["after"]["rgba"][opaque, :colors],
                        window(expected, view["after"])[opaque, :colors],
                    )
                    compared += 1
    assert compared > 5
