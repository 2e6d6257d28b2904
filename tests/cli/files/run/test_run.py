"""Which files a batch takes, where they go, and what it reports."""

import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import PROGRAM, assert_same, exposed, files_in, load, noise, pixweld, report, save


def test_the_main_job():
    rgb = save("in/2.1.01.tiff", noise((700, 512, 3)), byteorder=">", rowsperstrip=700)
    gray = save("in/B.TIF", noise((40, 30)))
    for ignored in ["._B.TIF", "notes.txt", "notes.md", "deeper/c.tif"]:
        save(f"in/{ignored}")
    summary = pixweld("run", "exposure(1.5)", "in", "-o", "out/new", "--suffix", "_exposure").stdout
    assert files_in("out") == ["new/2.1.01_exposure.tiff", "new/B_exposure.TIF"]
    assert_same(load("out/new/2.1.01_exposure.tiff"), exposed(rgb))
    assert_same(load("out/new/B_exposure.TIF"), exposed(gray))
    for words in ["2 images", "359600 pixels", "device: cpu", "decode", "compute", "encode"]:
        assert words in summary


def test_one_bad_file_does_not_stop_the_rest():
    good = save("in/b.tif")
    Path("in/a.tif").write_text("not an image")
    Path("in/c.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    Path("in/d.tif").touch()
    Path("in/e.tif").symlink_to("nowhere")
    os.mkfifo("in/f.tif")
    save("in/g.tif", noise((4, 4)))
    result = report("linear([1.5, 1.5, 1.5])", "in", "missing.tif", "-o", "out", status=1)
    assert (result["images"], result["failed"], result["skipped"], result["pixels"]) == (1, 7, 0, 126)
    assert result["kernel_ms"] is None
    assert result["seconds"] > 0
    causes = [
        "not TIFF",
        None,
        "truncated",
        "empty",
        "No such file",
        "not a regular",
        "1 colour",
        "No such file",
    ]
    for file, cause in zip(result["files"], causes, strict=True):
        assert file["status"] == ("failed" if cause else "ok")
        assert (cause in file["error"] and file["input"] in file["error"]) if cause else not file["error"]
    assert files_in("out") == ["b.tif"]
    assert_same(load("out/b.tif"), exposed(good))


@pytest.mark.parametrize("threads", ["1", "2", "9"])
def test_threads_that_share_a_file_keep_its_rows_in_order(threads):
    pixels = save("a.tif", noise((2100, 500, 3)), compression="zlib", rowsperstrip=100)
    pixweld("run", "exposure(1.5)", "a.tif", "-o", "b.tif", "--threads", threads, "--compress", "none")
    assert_same(load("b.tif"), exposed(pixels))


def test_the_output_is_a_file_only_for_one_input_and_an_image_extension():
    save("a.tif")
    save("b.tif")
    save("[2024]/c.tif")
    Path("out/folder.tif").mkdir(parents=True)
    pixweld("run", "", "a.tif", "-o", "out/new/one.TIFF")
    pixweld("run", "", "a.tif", "-o", "out/v1.2")
    pixweld("run", "", "a.tif", "-o", "out/folder.tif")
    pixweld("run", "", "a.tif", "b.tif", "-o", "out/two.tif")
    pixweld("run", "", "[2024]", "-o", "out", "--suffix", "[x]")
    expected = [
        "c[x].tif",
        "folder.tif/a.tif",
        "new/one.TIFF",
        "two.tif/a.tif",
        "two.tif/b.tif",
        "v1.2/a.tif",
    ]
    assert files_in("out") == expected


def test_recursion_mirrors_the_tree_and_stays_out_of_loops_and_the_output():
    for name in ["a.tif", "x/y/a.tif", ".hidden/a.tif", "out/old.tif"]:
        save(f"in/{name}")
    Path("in/x/loop").symlink_to("..")
    assert "in/out is the output folder" in pixweld("run", "", "in", "-o", "in/out", "--recursive").stdout
    assert files_in("in/out") == ["a.tif", "old.tif", "x/y/a.tif"]


def test_existing_outputs_are_replaced_or_skipped():
    pixels = save("in/a.tif")
    save("in/b.tif")
    Path("out").mkdir()
    Path("out/a.tif").write_text("older")
    result = report("", "in", "-o", "out", "--skip-existing")
    assert [file["status"] for file in result["files"]] == ["skipped", "ok"]
    assert Path("out/a.tif").read_text() == "older"
    assert pixweld("run", "", "in", "-o", "out", "--quiet").stdout == ""
    assert_same(load("out/a.tif"), pixels)


def test_a_change_of_type_rescales_and_says_so():
    pixels = save("a.tif")
    assert "255 became 1" in pixweld("run", "", "a.tif", "-o", "b.tif", "--type", "f32").stdout
    assert_same(load("b.tif"), pixels / np.float32(255))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["exposre(2)", "a.tif", "-o", "out"], "column 1: unknown step 'exposre'; did you mean 'exposure'"),
        (["", "a.tif"], "give one with -o"),
        (["", "a.tif", "-o", "out", "--nonsense"], "--nonsense"),
        (["", "a.tif", "-o", "out", "--type", "u9"], "use one of u8"),
        (["", "a.tif", "-o", "out", "--threads", "0"], "--threads"),
        (["", "a.tif", "-o", "out", "--compress", "webp"], "use none, lzw"),
        (["", "a.tif", "-o", "out", "--device", "gpu"], "no usable GPU"),
        (["", "a.tif", "-o", "out", "--suffix", "/../x"], "--suffix"),
        (["", "a.tif", "-o", "out", "--format", "gif"], "'gif' is not supported"),
        (["", "a.tif", "-o", "b.png", "--format", "jpg"], "contradicts"),
        (["", "a.tif", "-o", "-", "--json"], "standard output"),
        (["", "-", "-o", "out"], "standard input"),
        (["", "a.tif", "a.tif", "-o", "out"], "would both be written"),
        (["", "a.tif", "b.tif", "-o", "a.tif"], "must be a folder"),
        (["", "a.tif", "-o", "a.tif/out"], "Not a directory"),
        (["", "a.tif", "-o", "a.tif", "--in-place", "--skip-existing"], "cannot resume"),
        (["", "empty", "-o", "out"], "no images"),
    ],
)
def test_a_wrong_command_writes_nothing(arguments, words):
    save("a.tif")
    Path("empty").mkdir()
    result = pixweld("run", *arguments, status=2)
    assert words in result.stderr
    assert result.stdout == ""
    assert sorted(os.listdir()) == ["a.tif", "empty"]


def test_names_stay_text():
    save("in/spaces and 文字.tif")
    Path("in/\x1b[31m\n.tif").write_text("bad")
    Path(os.fsdecode(b"in/\xff.tif")).write_text("bad")
    errors = pixweld("run", "", "in", "-o", "out", status=1).stderr
    assert r"in/\x1b[31m\x0a.tif" in errors
    assert r"in/\xff.tif" in errors
    names = {file["input"] for file in report("", "in", "-o", "out", status=1)["files"]}
    assert names == {"in/spaces and 文字.tif", "in/\x1b[31m\n.tif", "in/\ufffd.tif"}


def test_progress_is_drawn_on_a_terminal_only(monkeypatch):
    save("a.tif")
    monkeypatch.setenv("TERM", "xterm")
    assert pixweld("run", "", "a.tif", "-o", "out").stderr == ""
    reader, writer = pty.openpty()
    subprocess.run([PROGRAM, "run", "", "a.tif", "-o", "out"], stderr=writer, check=True)
    os.close(writer)
    assert b"100%  1/1 files" in os.read(reader, 1000)
    os.close(reader)
