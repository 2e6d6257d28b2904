"""Batches that are sharded, resumed, full of links, oddly named or large."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import (
    PROGRAM,
    SANITIZED,
    assert_same,
    exposed,
    files_in,
    limit_data,
    load,
    noise,
    pixweld,
    report,
    save,
)


def inputs_of(result, status=None):
    return [file["input"] for file in result["files"] if status in (None, file["status"])]


def save_numbered(count, pattern="in/{}.tif"):
    names = [pattern.format(n) for n in range(count)]
    pixels = save(names[0])
    for name in names[1:]:
        shutil.copy(names[0], name)
    return sorted(names), pixels


@pytest.mark.parametrize("count", [1, 3, 13])
def test_shards_do_each_file_once_whatever_is_added_between_them(count):
    names, _ = save_numbered(11)
    done = []
    for index in range(count):
        # Neither the spelling and order of the arguments nor the other files matter.
        inputs = [f"./in/{name}" for name in files_in("in")][::-1] if index % 2 else ["in"]
        result = report("", *inputs, "-o", "out", "--shard", f"{index}/{count}")
        done += [name.removeprefix("./") for name in inputs_of(result, "ok") if "added" not in name]
        shutil.copy(names[0], f"in/0_added_{index}.tif")
    assert sorted(done) == names


def test_shards_are_even_and_the_same_in_every_version():
    def key(name):
        value = 0xCBF29CE484222325
        for byte in name.encode():
            value = (value ^ byte) * 0x100000001B3 % 2**64
        for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
            value = (value ^ value >> shift) * factor % 2**64
        return value ^ value >> 31

    names, _ = save_numbered(400, "in/day/IMG_{:03}0.tif")
    for index in range(4):
        found = inputs_of(report("", "in", "-o", "out", "--recursive", "--shard", f"{index}/4"))
        assert found == [name for name in names if key(name.removeprefix("in/")) % 4 == index]
        assert 70 < len(found) < 130


@pytest.mark.parametrize(
    "shard", ["2/2", "0/0", "-1/2", "1", "1/", "/2", "0/2/3", "a/b", "0.5/2", "0/" + "9" * 30]
)
def test_a_wrong_shard_is_a_wrong_command(shard):
    save("a.tif")
    assert "--shard" in pixweld("run", "", "a.tif", "-o", "out", f"--shard={shard}", status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("shard", ["0/1", "0/4", "2/4", "3/4"])
def test_every_shard_refuses_outputs_that_collide(shard):
    for name in ["a.jpg", "a.png", "b.tif"]:
        save(f"in/{name}")
    error = pixweld("run", "", "in", "-o", "out", "--format", "tif", "--shard", shard, status=2).stderr
    assert "in/a.jpg and in/a.png would both be written to out/a.tif" in error
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "options", "output", "start"),
    [
        ("a.tif", "--format pfm --type f32", "a.pfm", b"PF"),
        ("a.tif", "--format PPM", "a.ppm", b"P6"),
        ("a.ppm", "--format pnm", "a.ppm", b"P6"),
        ("a.pfm", "--format pnm", "a.pnm", b"P6"),
    ],
)
def test_an_output_of_the_pnm_family_gets_the_name_that_was_asked_for(name, options, output, start):
    save(name)
    pixweld("run", "", name, "-o", "out", *options.split())
    assert Path("out", output).read_bytes().startswith(start)


def test_an_output_cannot_be_the_folder_of_another():
    save("in/a.png")
    save("in/a.tif/deeper/b.tif")
    error = pixweld("run", "", "in", "-o", "out", "--format", "tif", "--recursive", status=2).stderr
    assert "out/a.tif, which must be a folder" in error


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        (["-o", "in/out/", "--recursive"], "in/out/{}.tif"),
        (["-o", "in", "--suffix", "_x"], "in/{}_x.tif"),
        (["-o", "in", "--in-place"], "in/{}.tif"),
    ],
)
def test_shards_do_not_read_what_the_others_write(options, pattern, together):
    names, pixels = save_numbered(10)
    processes = []
    for index in range(4):
        command = [PROGRAM, "run", "exposure(1.5)", "in", *options, "--shard", f"{index}/4", "--quiet"]
        processes.append(subprocess.Popen(command))
        if not together:
            processes[-1].wait()
    assert [process.wait() for process in processes] == [0] * 4
    outputs = [pattern.format(n) for n in range(10)]
    assert [f"in/{name}" for name in files_in("in")] == sorted({*names, *outputs})
    for output in outputs:
        assert_same(load(output), exposed(pixels))


@pytest.mark.parametrize("named", [False, True])
def test_a_batch_that_writes_beside_its_inputs_resumes(named):
    for name in ["a", "a_x_x", "b", "c_x"]:
        pixels = save(f"in/{name}.tif")
    Path("in/a_x.tif").write_text("older")
    inputs = [f"./in/{name}" for name in files_in("in")] if named else ["in"]
    command = ["exposure(1.5)", *inputs, "-o", "in", "--suffix", "_x"]
    # pixweld cannot know whether a_x.tif is an older output or an original.
    for options in [[], ["--shard", "0/2"]]:
        assert "resume with --skip-existing" in pixweld("run", *command, *options, status=2).stderr

    result = report(*command, "--skip-existing")
    assert (result["images"], result["skipped"]) == (3, 1)
    assert "a_x.tif was not read" in result["notes"][0]
    assert Path("in/a_x.tif").read_text() == "older"
    for name in ["a_x_x_x", "b_x", "c_x_x"]:
        assert_same(load(f"in/{name}.tif"), exposed(pixels))
    assert report(*command, "--skip-existing")["skipped"] == 4
    assert len(files_in("in")) == 8


def test_an_input_that_an_output_links_to_is_not_taken_for_an_output():
    save_numbered(2)
    Path("out").mkdir()
    Path("out/0.tif").symlink_to("../in/1.tif")
    error = pixweld("run", "", "in", "-o", "out", "--skip-existing", status=2).stderr
    assert "would replace the input in/1.tif" in error


def test_a_folder_is_read_once_and_under_its_own_name():
    for name in ["in/real/a.tif", "in/z.tif", "elsewhere/b.tif", "beside.tif", "out/deeper/old.tif"]:
        save(name)
    links = {
        "alias": "real",
        "far": "../elsewhere",
        "far2": "../elsewhere",
        "real/up": "../..",
        "self": "self",
    }
    for link, target in (links | {"results": "../out/deeper"}).items():
        Path("in", link).symlink_to(target)
    result = report("", "in", "-o", "out", "--recursive")
    assert inputs_of(result, "ok") == ["in/far/b.tif", "in/real/a.tif", "in/z.tif"]
    assert "and 2 more were not followed" in " ".join(result["notes"])
    assert "in/results is in the output folder" in " ".join(result["notes"])


def test_an_input_folder_may_lie_within_the_output():
    save("data/raw/deeper/a.tif")
    pixweld("run", "", "data/raw", "-o", "data", "--recursive")
    assert files_in("data") == ["deeper/a.tif", "raw/deeper/a.tif"]


def test_any_name_goes_through_and_is_shown_as_text():
    shown = {
        b"a b 'c' \"d\" {0} %s": None,
        "снимок صورة 写真 🙂".encode(): None,
        "\u202efit\u2066\u2028\x85".encode(): r"\xe2\x80\xaefit\xe2\x81\xa6\xe2\x80\xa8\xc2\x85",
        b"\x1b]0;title\x07\r": r"\x1b]0;title\x07\x0d",
        # Invalid UTF-8: an overlong form, a surrogate, a code point past U+10FFFF, and a truncated sequence.
        b"\xe0\x80\x9b\xed\xa0\x80\xf4\x90\x80\x80\xe6": r"\xe0\x80\x9b\xed\xa0\x80\xf4\x90\x80\x80\xe6",
    }
    pixels = save("in/plain.tif")
    for name in map(os.fsdecode, shown):
        Path("in", name).mkdir()
        shutil.copy("in/plain.tif", f"in/{name}/{name}.tif")
        Path(f"in/{name}.tif").touch()
    errors = pixweld("run", "", "in", "-o", "out", "--recursive", status=1).stderr
    for name, text in shown.items():
        assert f"in/{text or name.decode()}.tif: the file is empty" in errors
        assert_same(load(os.fsdecode(b"out/%s/%s.tif" % (name, name))), pixels)
    result = report("", "in", "-o", "out", "--recursive", status=1)
    assert inputs_of(result, "failed") == [
        f"in/{name.decode(errors='replace')}.tif" for name in sorted(shown)
    ]


def test_a_name_may_be_as_long_as_the_file_system_allows():
    stem = "n" * (os.pathconf(".", "PC_NAME_MAX") - len(".tif"))
    pixels = save(f"in/{stem}.tif")
    save("in/short.tif")
    for _ in ["new", "replaced"]:
        pixweld("run", "", "in", "-o", "out")
    assert_same(load(f"out/{stem}.tif"), pixels)
    assert "File name too long" in pixweld("run", "", "in", "-o", "more", "--suffix", "_x", status=1).stderr
    assert files_in("more") == ["short_x.tif"]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
def test_a_large_batch_takes_little_memory_and_few_lines():
    save("in/0.tif", noise((2, 2, 4)), photometric="rgb", extrasamples=[2])
    for n in range(1, 5000):
        os.link("in/0.tif", f"in/{n}.tif")
    options = ["--type", "u16", "--keep-values", "--json", "--threads", "1"]
    result = pixweld("run", "", "in", "-o", "out", *options, preexec_fn=limit_data(24))
    assert result.stdout.count('"ok"') == len(os.listdir("out")) == 5000
    (line,) = result.stderr.splitlines()
    assert "and 4997 more: " in line
