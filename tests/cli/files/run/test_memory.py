"""--memory, against the peak memory that the system reports for the process."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from maps import write_map
from support import PROGRAM, SANITIZED, files_in, limit_data, noise, pixweld, report, save, y4m


def needed_by(*arguments):
    (file,) = report(*arguments, "--memory", "1K", status=1)["files"]
    return re.search(r"it needs (\d+[KM]) of memory", file["error"])[1]


@pytest.mark.parametrize(
    "pipeline",
    [
        "invert()",
        "gaussian(3) | median(3, border=wrap)",
        "resize(scale=0.3) | sharpen()",
        "flip(vertical)",
        "box(5) | rotate(90)",
    ],
)
@pytest.mark.parametrize("options", [{}, {"tile": (64, 64), "compression": "zlib"}], ids=["strips", "tiles"])
def test_the_amount_that_is_named_will_do_and_gives_the_same_file(pipeline, options):
    save("a.tif", noise((300, 200, 3)), **options)
    amount = needed_by(pipeline, "a.tif", "-o", "tight.tif")
    assert files_in(".") == ["a.tif"]
    pixweld("run", pipeline, "a.tif", "-o", "tight.tif", "--memory", amount, "--threads", "3")
    pixweld("run", pipeline, "a.tif", "-o", "ample.tif")
    assert Path("tight.tif").read_bytes() == Path("ample.tif").read_bytes()


def test_wide_samples_with_nodata_are_counted_as_floats_too():
    save("a.tif", noise((200, 200), "f8"))
    arguments = ["resize(scale=0.9) | median(3, border=wrap)", "a.tif", "-o", "b.tif"]
    plain, marked = (int(needed_by(*arguments, "--nodata", value)[:-1]) for value in ["none", "0"])
    assert marked - plain >= 200 * 200 * 4 / 1024


def test_frames_are_held_whole():
    Path("a.y4m").write_bytes(y4m("W512 H512 F25:1 Cmono", noise((3, 512, 512))))
    assert needed_by("invert()", "a.y4m", "-o", "b.y4m") == "512K"
    assert report("invert()", "a.y4m", "-o", "b.y4m", "--memory", "0.5MiB")["frames"] == 3


@pytest.mark.parametrize("amount", ["0", "-1M", "M", "12X", "1e30", "nan", ""])
def test_a_wrong_amount(amount):
    assert "--memory" in pixweld("run", "", "a.tif", "-o", "b.tif", f"--memory={amount}", status=2).stderr


def test_bands_of_a_narrow_image_are_not_single_rows():
    save("a.tif", noise((20_000, 4, 3)))
    assert int(needed_by("box(3)", "a.tif", "-o", "b.tif").removesuffix("K")) >= 32


def save_blank(path, *shape):
    """Writes a black RGB TIFF as a sparse file."""
    Path(path).parent.mkdir(exist_ok=True)
    tifffile.imwrite(path, shape=(*shape, 3), dtype="u1", photometric="rgb")


def peak_mebibytes(*arguments):
    """Measures a run with GNU time, as a direct child would inherit this process's peak."""
    command = ["time", "--format", "%M", PROGRAM, "run", *arguments, "--quiet"]
    return int(subprocess.run(command, check=True, capture_output=True).stderr) / 1024


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
@pytest.mark.parametrize("pipeline", ["gaussian(8)", "rotate(90)", "resize(scale=0.05)"])
def test_files_take_turns_to_stay_within_the_cap(pipeline):
    save("small.tif")
    for name in "abcd":
        save_blank(f"in/{name}.tif", 1500, 4000)
    options = ["--threads", "8", "--device", "cpu", "--compress", "zstd", "--memory", "24M"]
    idle = peak_mebibytes(pipeline, "small.tif", "-o", "out", *options)
    assert peak_mebibytes(pipeline, "in", "-o", "out", *options) - idle < 24 + 6


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
@pytest.mark.parametrize(
    ("pipeline", "shape"),
    [("gaussian(20)", (400, 6000)), ("flip(vertical)", (4, 2000, 3400))],
    ids=["helping threads", "held pages"],
)
def test_what_one_file_holds_beside_its_bands_counts(pipeline, shape):
    save("small.tif")
    save_blank("a.tif", *shape)
    options = ["-o", "b.tif", "--threads", "16", "--device", "cpu", "--nodata", "1", "--memory", "24M"]
    idle = peak_mebibytes("invert()", "small.tif", *options)
    assert peak_mebibytes(pipeline, "a.tif", *options) - idle < 24 + 6


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
def test_a_page_of_one_strip_is_not_held_compressed_as_well():
    save("small.tif")
    save("a.tif", noise((4000, 5000)), rowsperstrip=4000, compression="zlib", compressionargs={"level": 0})
    options = ["-o", "b.tif", "--device", "cpu", "--compress", "none", "--memory", "24M"]
    idle = peak_mebibytes("flip(vertical)", "small.tif", *options)
    assert peak_mebibytes("flip(vertical)", "a.tif", *options) - idle < 24 + 6


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
def test_without_the_option_the_limit_is_the_system_s():
    save_blank("a.tif", 20_000, 4000)
    result = pixweld("run", "rotate(90)", "a.tif", "-o", "b.tif", status=1, preexec_fn=limit_data(128))
    assert re.search(r"it needs 2\d\dM of memory", result.stderr)


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
def test_threads_share_the_weights_of_a_tall_image():
    save_blank("a.tif", 300_000, 8)
    alone, together = (
        peak_mebibytes("resize(scale=0.3)", "a.tif", "-o", "b.tif", "--threads", threads) for threads in "18"
    )
    assert together < alone + 24


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
@pytest.mark.parametrize("output", ["b.tif", "b.cog"])
def test_overviews_and_masks_are_made_within_the_cap(output):
    save("small.tif")
    write_map(
        "a.tif",
        np.zeros((3, 12_000, 1500), "u1"),
        np.ones((12_000, 1500), bool),
        overviews=[2, 4],
        tiled=True,
    )
    options = ["-o", output, "--threads", "8", "--device", "cpu", "--memory", "24M"]
    idle = peak_mebibytes("invert()", "small.tif", *options)
    assert peak_mebibytes("invert()", "a.tif", *options) - idle < 24 + 6


def test_the_weights_of_a_resize_count():
    save("a.tif", noise((4, 4)))
    arguments = ["resize(1, 50000000) | crop(0, 0, 1, 1)", "a.tif", "-o", "b.tif", "--memory", "16M"]
    assert re.search(r"it needs 2\d\d\dM of memory", pixweld("run", *arguments, status=1).stderr)


def test_the_bookkeeping_of_many_pages_counts():
    Path("a.pgm").write_bytes(b"P5\n1 1\n255\n\7" * 20_000)
    amount = needed_by("invert()", "a.pgm", "-o", "b.tif")
    assert 16 < int(amount.removesuffix("M")) < 100
    if not SANITIZED:
        assert peak_mebibytes("invert()", "a.pgm", "-o", "b.tif") < int(amount.removesuffix("M")) + 24
