"""Reading, writing and running files from Python, with the command line as the reference."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pixweld as pw
import pytest
import tifffile
from PIL import Image
from reference import PHOTO, by_command, contents, raw_by_command
from support import assert_same, files_in, noise, pixweld, report, save, save_pages, tags, y4m
from tiffs import build, packed

photo = pw.Pipeline(PHOTO)


@pytest.mark.parametrize(
    ("shape", "dtype"), [((700, 900, 3), "u1"), ((9, 14), "f4"), ((9, 14, 6), "i2"), ((1, 1), "f8")]
)
def test_tiff_both_ways(shape, dtype):
    pixels = save("a.tif", noise(shape, dtype), compression="zlib", byteorder=">")
    found = pw.read("a.tif")
    assert_same(found, pixels)
    assert found.flags.writeable
    pw.write(Path("new/b.tif"), pixels[::-1], compress="deflate")
    assert_same(tifffile.imread("new/b.tif"), pixels[::-1])
    assert tags("new/b.tif")[259] == 8


@pytest.mark.parametrize(
    ("mode", "shape"), [("L", (9, 14)), ("LA", (9, 14, 2)), ("RGB", (9, 14, 3)), ("RGBA", (9, 14, 4))]
)
def test_png_both_ways(mode, shape):
    pw.write("a.png", pixels := noise(shape))
    with Image.open("a.png") as image:
        assert image.mode == mode
        assert_same(np.asarray(image), pixels)
    assert_same(pw.read(b"a.png"), pixels)


@pytest.mark.parametrize("extension", ["tif", "png", "jpg", "ppm", "pam", "npy", "y4m"])
def test_write_makes_the_commands_file(extension):
    np.save("a.npy", pixels := noise((40, 50, 3)))
    pixweld("run", "", "a.npy", "-o", f"expected.{extension}", *["--quality", "80"] * (extension == "jpg"))
    pw.write(f"a.{extension}", pixels, quality=80)
    pw.write(f"b.{extension}", np.moveaxis(pixels[..., ::-1], -1, 0).copy(), format="bgrp", quality=80)
    expected = Path(f"expected.{extension}").read_bytes()
    assert Path(f"a.{extension}").read_bytes() == Path(f"b.{extension}").read_bytes() == expected


def test_write_converts_and_marks():
    pw.write("a.tif", heights := noise((9, 14), "i2"), dtype="f32", keep_values=True, nodata=-32768)
    assert_same(tifffile.imread("a.tif"), heights.astype("f4"))
    assert pw.info("a.tif") == pw.Info("TIFF", 14, 9, 1, "f32", 1, "none", -32768, False)
    pw.write("b.tif", noise((9, 14, 4)), alpha="premultiplied")
    assert tags("b.tif")[338] == (1,)
    with pytest.warns(pw.DataWarning, match="no transparency"):
        pw.write("c.jpg", noise((9, 14, 4)), alpha="straight")
    pw.write("d.npy", frame := noise((9, 12)), format="nv12", matrix=601)
    assert np.load("d.npy").tobytes() == raw_by_command(
        "", frame, "nv12:12x6", "--raw-out", "rgb24", "--matrix", "601"
    )


def test_yuv_goes_into_y4m_exactly():
    pw.write("a.y4m", frame := noise((9, 12)), format="yuv420p", range="full")
    header, data = Path("a.y4m").read_bytes().split(b"\nFRAME\n", 1)
    assert data == frame.tobytes()
    assert {b"W12", b"H6", b"XCOLORRANGE=FULL"} <= set(header.split())


def test_read_warns_of_what_an_array_cannot_say():
    np.save("first.npy", noise((3, 9, 14)))
    with pytest.warns(pw.DataWarning, match="channels-first"):
        pw.read("first.npy")


def test_read_gives_counts_as_they_are_and_inks_as_rgb():
    counts = noise((6, 7), "u2") >> 4
    build("counts.tif", counts.shape, [packed(counts, 12)], {258: 12})
    assert_same(pw.read("counts.tif"), counts)
    save("inks.tif", np.array([[[0, 255, 255, 0], [0, 0, 0, 255]]], "u1"), photometric="separated")
    assert pw.read("inks.tif").tolist() == [[[255, 0, 0], [0, 0, 0]]]


def test_read_sets_a_picture_upright():
    pixels = save("a.tif", extratags=[(274, "H", 1, 6)])
    assert_same(pw.read("a.tif"), np.rot90(pixels, -1))


def test_pages_and_frames_are_never_dropped_silently():
    pages = save_pages("a.tif", [4, 7], 5)
    frames = noise((2, 9, 12))
    Path("a.y4m").write_bytes(y4m("W12 H6 C420mpeg2", frames))
    assert_same(pw.read("a.tif", page=1), pages[1])
    assert pw.read("a.y4m", page=1).tobytes() == raw_by_command(
        "", frames[1], "yuv420p:12x6", "--raw-out", "rgb24"
    )
    for name in ("a.tif", "a.y4m"):
        with pytest.raises(pw.FileError, match=f"{name}: .*choose one"):
            pw.read(name)
        with pytest.raises(pw.FileError, match="there is no"):
            pw.read(name, page=2)


def test_bad_files_are_errors_that_name_them():
    pw.write("whole.png", noise((50, 50, 3)))
    name = os.fsdecode(b"cut-\xff.png")
    Path(name).write_bytes(Path("whole.png").read_bytes()[:3000])
    for path, words in [
        (name, r"cut-\\xff.png: .*truncated"),
        ("none.tif", "none.tif: .*No such file"),
        (".", "folder"),
    ]:
        with pytest.raises(OSError, match=words):
            pw.read(path)
    with pytest.raises(pw.FileError, match="more than 100 pixels"):
        pw.read("whole.png", max_pixels=100)
    for call in (
        pw.read,
        pw.info,
        lambda path: pw.write(path, noise((2, 2))),
        lambda path: photo.run(path, "out"),
    ):
        with pytest.raises(ValueError, match="zero byte"):
            call("whole.png\0.tif")


def test_a_failed_write_leaves_the_older_file():
    Path("a.png").write_text("older")
    Path("folder.png").mkdir()
    for name, pixels, error, words in [
        ("a.png", noise((3, 4), "f4"), OSError, "PNG cannot hold f32"),
        ("a.png", noise((0, 4)), ValueError, "without pixels"),
        ("a.png", noise((2, 3, 4, 3)), ValueError, "expected the shape"),
        ("a.bmp", noise((3, 4)), ValueError, "extension"),
        ("folder.png", noise((3, 4)), OSError, "not a regular file"),
    ]:
        with pytest.raises(error, match=words):
            pw.write(name, pixels)
    assert contents(".") == {"a.png": b"older"}


def test_run_does_what_the_command_does():
    for n, name in enumerate(["in/a.tif", "in/deep/b.tif", os.fsdecode(b"in/\xff.tif")]):
        save(name, noise((20, 30, 3), seed=n), description="kept")
    Path("in/bad.tif").write_bytes(b"II*\0")
    Path("in/notes.txt").touch()
    options = "--recursive", "--suffix", "_x", "--type", "u16", "--compress", "lzw", "--memory", "64M"
    expected = report(PHOTO, "in", "-o", "expected", *options, status=1)
    with pytest.warns(pw.DataWarning, match="1 of 4 files failed, such as in/bad.tif"):
        found = photo.run(
            "in", Path("out"), recursive=True, suffix="_x", dtype=np.uint16, compress="lzw", memory="64M"
        )
    assert contents("out") == contents("expected")
    expected["notes"] = [note.replace("--keep-values", "keep_values=True") for note in expected["notes"]]
    for key in expected.keys() - {"files", "seconds", "stage_ms"}:
        assert getattr(found, key) == expected[key]
    assert [file.status for file in found.files] == [file["status"] for file in expected["files"]]
    assert all(file.output.exists() == (file.error is None) for file in found.files)
    assert found.passed_over == {".txt": 1}
    assert found.seconds > 0


def test_kernel_time_is_shared_among_the_images_and_frames_that_were_written():
    def result(status, frames):
        return pw.FileResult(Path("a"), Path("b"), status, None, [], 1, frames)

    files = [result("ok", 0), result("ok", 3), result("failed", 0), result("skipped", 0)]
    assert pw.Report(files, 1, "gpu", {"kernel": 8}).kernel_ms_per_image == 2


@pytest.mark.filterwarnings("ignore:.*not kept")
def test_run_takes_lists_shards_and_single_files():
    pixels = [save(f"in/{n}.tif", noise((9, 14, 3), seed=n)) for n in range(7)]
    expected = report(PHOTO, "in", "-o", "expected", "--shard", "1/2", "--format", "npy")["images"]
    assert 0 < photo.run(Path("in").glob("*.tif"), "out", shard=(1, 2), format="npy").images == expected < 7
    assert files_in("out") == files_in("expected")
    resumed = photo.run(["in"], "out", skip_existing=True, format="npy")
    assert (resumed.images, resumed.skipped) == (7 - expected, expected)
    photo.run("in/2.tif", "one.npy")
    assert_same(np.load("one.npy"), by_command(PHOTO, pixels[2]))


def test_in_place_needs_no_output():
    pixels = save("in/a.tif")
    with pytest.raises(pw.UsageError, match="the output has no name"):
        pw.invert().run("in")
    with pytest.raises(pw.UsageError, match="applies to no file"):
        pw.invert().run("in", "out", allow_loss=True)
    assert pw.invert().run("in", in_place=True, allow_loss=True).images == 1
    assert_same(tifffile.imread("in/a.tif"), 255 - pixels)


def test_a_palette_is_read_as_indices_or_as_colours():
    codes, colors = noise((9, 14)), noise((256, 3), seed=1)
    image = Image.fromarray(codes)
    image.putpalette(colors.tobytes())
    image.save("a.png")
    assert_same(pw.read("a.png", palette="indices"), codes)
    assert_same(pw.read("a.png", palette="colors"), colors[codes])
    pw.Pipeline().run("a.png", "b.tif", palette="colors")
    assert_same(tifffile.imread("b.tif"), colors[codes])


@pytest.mark.filterwarnings("ignore::pixweld.DataWarning")
def test_write_takes_a_background_and_the_ways_of_jpeg():
    clear = np.zeros((16, 16, 4), "u1")
    pw.write("a.ppm", clear, alpha="straight", background="#102030")
    with Image.open("a.ppm") as image:
        assert image.getpixel((3, 3)) == (0x10, 0x20, 0x30)
    pw.write("a.jpg", clear[..., :3], progressive=True)
    with Image.open("a.jpg") as image:
        assert image.info["progressive"]
    pw.write("a.tif", clear[..., :3], compress="jpeg")
    assert tags("a.tif")[259] == 7


def test_write_leaves_a_protected_file():
    Path("a.png").write_text("older")
    os.chmod("a.png", 0o444)
    with pytest.raises(pw.FileError, match="write-protected"):
        pw.write("a.png", noise((3, 4)))
    assert contents(".") == {"a.png": b"older"}


def test_run_refuses_what_the_command_refuses():
    save("in/a.tif")
    before = contents(".")
    with pytest.raises(pw.UsageError, match="would replace the input"):
        photo.run("in", "in")
    with pytest.raises(pw.UsageError, match="no images"):
        photo.run([], "out")
    with pytest.raises(pw.DeviceError):
        photo.run("in", "out", device="gpu:63")
    with pytest.raises(TypeError, match="channels_first"):
        photo.run("in", "out", channels_first=True)
    with pytest.raises(TypeError, match="in_place"):
        photo.run("in", "in", in_place="no")
    with pytest.raises(TypeError):
        photo.run([3], "out")
    assert contents(".") == before


def test_ctrl_c_stops_a_batch_and_names_the_replaced_inputs():
    pixels = noise((600, 600))
    for n in range(200):
        save(f"in/{n:03}.tif", pixels)
    first = Path("in/000.tif").stat().st_ino
    script = "import pixweld as pw; pw.median(15).run('in', 'in', in_place=True, threads=1, device='cpu')"
    # A shell makes its background jobs ignore SIGINT, so restore the handler.
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); " + script
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as process:
        while Path("in/000.tif").stat().st_ino == first and process.poll() is None:
            pass
        process.send_signal(signal.SIGINT)
        messages = process.communicate(timeout=120)[1]
    assert "KeyboardInterrupt" in messages
    replaced = [name for name in files_in("in") if not np.array_equal(tifffile.imread(f"in/{name}"), pixels)]
    assert [
        line.removeprefix("written: in/") for line in messages.splitlines() if line.startswith("written")
    ] == replaced
    assert 0 < len(replaced) < len(files_in("in")) == 200
