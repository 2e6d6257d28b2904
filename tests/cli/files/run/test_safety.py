"""Whatever goes wrong, inputs and older outputs survive, and nothing partial appears."""

import functools
import os
import resource
import signal
import subprocess
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from support import (
    PROGRAM,
    SANITIZED,
    assert_same,
    exposed,
    files_in,
    forge,
    limit_data,
    load,
    noise,
    pixweld,
    report,
    save,
    tags,
)


@pytest.mark.parametrize("output", ["in/a.tif", "in", "new/../in", "link", "soft.tif", "hard.tif"])
def test_an_input_is_not_overwritten_under_any_name(output):
    pixels = save("in/a.tif")
    Path("link").symlink_to("in")
    Path("soft.tif").symlink_to("in/a.tif")
    os.link("in/a.tif", "hard.tif")
    assert "--in-place" in pixweld("run", "invert()", "in/a.tif", "-o", output, status=2).stderr
    assert_same(load("in/a.tif"), pixels)


def test_in_place_replaces_only_a_files_own_input():
    pixels = save("in/a.tif", noise((600, 600, 3)))
    Path("link.tif").symlink_to("in/a.tif")
    pixweld("run", "exposure(1.5)", "link.tif", "-o", "link.tif", "--in-place")
    assert Path("link.tif").is_symlink()
    assert_same(load("in/a.tif"), exposed(pixels))

    save("in/a_x.tif")
    result = pixweld("run", "", "in", "-o", "in", "--suffix", "_x", "--in-place", status=2)
    assert "would replace the input in/a_x.tif" in result.stderr


def test_a_failed_write_leaves_the_older_output():
    save("in/large.tif", noise((600, 600, 3)))
    save("in/small.tif")
    older = save("out/large.tif")
    result = pixweld(
        *["run", "", "in", "-o", "out"],
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
    )
    assert "in/large.tif: cannot write the output: File too large" in result.stderr
    assert files_in("out") == ["large.tif", "small.tif"]
    assert_same(load("out/large.tif"), older)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_write_leaves_the_older_output(interruption):
    save("a.tif", noise((4000, 1000), "u2"))
    older = save("out/a.tif")
    slow = "|".join(["gamma(1.001)"] * (10 if SANITIZED else 1000))
    with subprocess.Popen(
        [PROGRAM, "run", slow, "a.tif", "-o", "out", "--device", "cpu", "--threads", "1"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:

        def has_written():
            try:
                files = Path(f"/proc/{process.pid}/fd").iterdir()
                return any("/out/" in os.readlink(file) and file.stat().st_size > 1000 for file in files)
            except FileNotFoundError:
                return False

        while process.poll() is None and not has_written():
            time.sleep(0.005)
        process.send_signal(interruption)
    assert process.returncode == -interruption
    assert_same(load("out/a.tif"), older)
    # A kill may leave a hidden temporary file, but only on a file system without O_TMPFILE.
    left = [name for name in files_in("out") if interruption != signal.SIGKILL or not name.startswith(".")]
    assert left == ["a.tif"]


@pytest.mark.parametrize("layout", [{}, {"compression": "lzw"}, {"compression": "jpeg", "tile": (16, 16)}])
def test_a_file_cut_anywhere_is_an_error(layout):
    with tifffile.TiffWriter("whole.tif") as file:
        for seed in range(2):
            file.write(noise((32, 32, 3), seed=seed), metadata=None, **layout)
    whole = Path("whole.tif").read_bytes()
    Path("in").mkdir()
    for size in [*range(1, len(whole), 41), len(whole) - 1]:
        Path(f"in/{size}.tif").write_bytes(whole[:size])
    assert report("", "in", "-o", "out", status=1)["images"] == 0
    assert files_in("out") == []


def test_damage_to_a_deflate_strip_never_gives_a_wrong_picture():
    pixels = save("whole.tif", noise((64, 64)) // 64, compression="zlib", rowsperstrip=16)
    whole = Path("whole.tif").read_bytes()
    start, size = tags("whole.tif")[273][2], tags("whole.tif")[279][2]
    Path("in").mkdir()
    for place in range(start, start + size):
        Path(f"in/{place}.tif").write_bytes(whole[:place] + bytes([whole[place] ^ 0x12]) + whole[place + 1 :])
    result = report("", "in", "-o", "out", status=1)
    assert result["failed"] > size * 0.95
    for file in result["files"]:
        if file["error"]:
            assert "strip 2" in file["error"]
        else:
            assert_same(load(file["output"]), pixels)


def test_a_jpeg_strip_that_ends_early_is_an_error():
    save("a.tif", noise((64, 64, 3)), compression="jpeg")
    data = bytearray(Path("a.tif").read_bytes())
    data[-600:-598] = b"\xff\xd9"
    Path("a.tif").write_bytes(data)
    assert "damaged TIFF" in pixweld("run", "", "a.tif", "-o", "b.tif", status=1).stderr
    assert not Path("b.tif").exists()


@pytest.mark.parametrize("rows_per_strip", [1, 100_000])
@pytest.mark.parametrize("compression", [1, 5, 7, 8])
def test_a_header_that_promises_what_the_file_lacks_is_an_error(compression, rows_per_strip):
    fields = {
        256: 100_000,
        257: 100_000,
        258: 8,
        259: compression,
        262: 1,
        273: 8,
        278: rows_per_strip,
        279: 16,
    }
    forge("a.tif", fields, bytes(16))
    limit = None if SANITIZED else lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    error = pixweld("run", "", "a.tif", "-o", "b.tif", status=1, preexec_fn=limit).stderr
    assert "a.tif" in error
    assert "memory" not in error
    assert files_in(".") == ["a.tif"]


@pytest.mark.parametrize("wrong", [{257: 9, 278: 9}, {266: 7}, {274: 99}, {259: 8, 317: 70000}])
def test_what_libtiff_would_guess_at_is_an_error(wrong):
    data = zlib.compress(bytes(64)).ljust(64, b"\0")
    forge("a.tif", {256: 8, 257: 8, 258: 8, 259: 1, 262: 1, 273: 8, 278: 8, 279: 64} | wrong, data)
    assert "damaged TIFF" in pixweld("run", "", "a.tif", "-o", "b.tif", status=1).stderr


@pytest.mark.parametrize("threads", ["2", "8"])
def test_a_failure_in_a_file_that_threads_share_ends_it_cleanly(threads):
    save("a.tif", noise((3000, 500, 3)), compression="zlib", rowsperstrip=50)
    arguments = ["run", "gamma(2)", "a.tif", "-o", "b.tif", "--compress", "none", "--threads", threads]
    for size in range(500_000, 4_000_000, 700_000):
        limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
        assert "File too large" in pixweld(*arguments, status=1, preexec_fn=limit).stderr
    with open("a.tif", "r+b") as file:
        file.seek(tags("a.tif")[273][40] + 100)
        file.write(bytes(8))
    assert "strip 40" in pixweld(*arguments, status=1).stderr
    assert files_in(".") == ["a.tif"]


def test_a_deflate_strip_that_is_padded_past_the_image_is_read():
    stream = zlib.compress(bytes(range(64))).ljust(100, b"\0")
    forge("a.tif", {256: 8, 257: 5, 258: 8, 259: 8, 262: 1, 273: 8, 278: 8, 279: len(stream)}, stream)
    pixweld("run", "", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), np.arange(40, dtype="u1").reshape(5, 8))


def test_any_damage_to_a_directory_is_survived():
    geo = [(33550, "d", 3, (1, 1, 0)), (42113, "s", 0, "0"), (34675, 7, 4, b"icc!")]
    layouts = [
        {"rowsperstrip": 7},
        {"compression": "zlib", "predictor": 2},
        {"compression": "lzw", "tile": (16, 16)},
    ]
    random = np.random.default_rng(1)
    Path("in").mkdir()
    for n, layout in enumerate(layouts):
        save("whole.tif", noise((20, 20, 4), "u2"), photometric="rgb", extratags=geo, **layout)
        whole = Path("whole.tif").read_bytes()
        for round in range(300):
            data = bytearray(whole)
            for place in random.integers(4, 300, 2):
                data[place] = random.choice([0, 1, 2, 3, 255, data[place] ^ 1, random.integers(256)])
            Path(f"in/{n}-{round}.tif").write_bytes(data)
    result = report("", "in", "-o", "out", "--max-pixels", "1000000", status=1)
    assert result["images"] + result["failed"] == 900
    assert len(files_in("out")) == result["images"]
    assert report("", "out", "-o", "again")["images"] == result["images"]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
def test_memory_does_not_grow_with_the_image():
    # A sparse file with one uncompressed strip of 300 MB.
    side = 10_000
    tifffile.imwrite("a.tif", shape=(side, side, 3), dtype="u1", photometric="rgb", rowsperstrip=side)
    pixweld(
        *["run", "invert()", "a.tif", "-o", "b.tif", "--threads", "2", "--compress", "zstd"],
        preexec_fn=limit_data(80),
    )
    assert load("b.tif").min() == 255
