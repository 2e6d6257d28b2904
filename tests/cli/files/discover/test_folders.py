"""Which files a command finds, how it names their outputs, and which commands are refused."""

import io
from pathlib import Path

import numpy as np
import pytest
import rasterio
from PIL import Image
from support import assert_same, files_in, load, noise, pixweld, report, save, y4m

WORLD = "2\n0\n0\n-2\n101\n199\n"


def save_picture(path, format):
    Path(path).parent.mkdir(exist_ok=True)
    Image.fromarray(noise((9, 14, 3))).save(path, format)


def test_whole_families_are_taken_and_keep_their_extensions():
    endings = ["svs", "LSM", "stk", "gtiff", "cog", "btf", "tf8", "ndpi", "scn", "qptiff"]
    tiffs = [f"in/{end}.{end}" for end in endings]
    jpegs = [f"in/{end}.{end}" for end in ["mpo", "jpe", "JFIF"]]
    for name in tiffs:
        pixels = save(name)
    for name in jpegs:
        save_picture(name, "JPEG")
    summary = report("invert()", "in", "-o", "out")
    assert summary["passed_over"] == {}
    assert [file["input"] for file in summary["files"] if file["warnings"]] == ["in/ndpi.ndpi"]
    assert files_in("out") == files_in("in")
    for name in tiffs:
        # Read from memory, as tifffile would infer a vendor's format from the file's extension alone.
        assert_same(load(io.BytesIO(Path(name.replace("in/", "out/")).read_bytes())), 255 - pixels)
    for name in jpegs:
        with Image.open(name.replace("in/", "out/")) as image:
            assert image.format == "JPEG"


def test_an_image_that_cannot_be_read_fails_unless_only_its_name_is_wrong():
    save("in/a.tif")
    save_picture("in/really_jpeg.webp", "JPEG")
    for name in ["a.heic", "a.JP2", "b.czi"]:
        Path("in", name).write_text("1 2\n3 4\n")
    result = report("", "in", "-o", "out", "--format", "png", status=1)
    errors = [file["error"] for file in result["files"] if file["error"]]
    for error, name in zip(errors, ["JPEG 2000", "HEIC", "Zeiss"], strict=True):
        assert name in error
    assert files_in("out") == ["a.png", "really_jpeg.png"]


def test_all_else_is_counted_by_kind():
    for name in ["a.tif", "a.nef", "b.CR2", ".b.tif", "gone.tif.ovr", "below/c.tif", "d.tif/e.tif"]:
        save(f"in/{name}")
    for name in ["a.txt", "b.TXT", "c.mp4", "README", "below/e.txt"]:
        Path("in", name).touch()
    Path("in/a.tfw").write_text(WORLD)
    kinds = {".mp4": 1, ".txt": 2, "camera raw": 2, "hidden": 1, "no extension": 1, "sidecar": 1}
    assert report("", "in", "-o", "out")["passed_over"] == kinds | {"subfolder": 2}
    assert report("", "in", "-o", "out", "--recursive")["passed_over"] == kinds | {".txt": 3}
    summary = pixweld("run", "", "in", "-o", "out").stdout
    assert (
        "passed over: 2 .txt files, 2 camera raw files, 2 subfolders, 1 .mp4 file, 1 hidden file" in summary
    )
    Path("in/a.tif").unlink()
    assert "2 camera raw files" in pixweld("run", "", "in", "-o", "out", status=2).stderr


@pytest.mark.parametrize("named", [False, True], ids=["folder", "pattern"])
def test_only_a_sidecar_that_goes_with_an_input_is_not_counted(named):
    save("in/a.tif"), save("in/b.gtif")
    np.save("in/c.npy", noise((2, 2)))
    strays = ["a.old.tfw", "a.jgw", "a.2019.tif.ovr", "a.v2.prj", "a.aux", "A.TIF.aux.xml", "c.wld"]
    for name in [*strays, "a.TFW", "b.gtifw"]:
        Path("in", name).write_text(WORLD)
    inputs = [f"in/{name}" for name in files_in("in")] if named else ["in"]
    assert report("", *inputs, "-o", "out")["passed_over"] == {"sidecar": len(strays)}
    assert files_in("out") == ["a.TFW", "a.tif", "b.gtif", "b.gtifw", "c.npy"]


def test_sidecars_that_a_pattern_of_the_shell_names_are_no_inputs():
    save("a.tif", noise((8, 12))), save("a.tif.ovr", noise((4, 6))), save("b.tif.msk")
    Path("a.tfw").write_text(WORLD)
    Path("matrix.tab").write_text("1\t2\n3\t4\n")
    result = report("invert()", *files_in("."), "-o", "out")
    assert [file["input"] for file in result["files"]] == ["a.tif", "matrix.tab"]
    assert result["passed_over"] == {"sidecar": 1}
    assert "only 1 sidecar" in pixweld("run", "", "a.tif.ovr", "-o", "c.tif", status=2).stderr


@pytest.mark.parametrize(
    ("name", "options", "output"),
    [
        ("c.ome.tif", "--suffix _x", "c_x.ome.tif"),
        ("c.1.OME.TIFF", "--suffix _x --format tif", "c.1_x.OME.TIFF"),
        ("c.ome.btf", "--format npy", "c.npy"),
        ("c.ome.tiff", "--format cog", "c.ome.tif"),
        ("c.tiff", "--format cog", "c.tif"),
        ("c.svs", "--format tif", "c.tif"),
        ("c.some.tif", "--suffix _x", "c.some_x.tif"),
    ],
)
def test_the_name_of_a_result(name, options, output):
    save(name)
    pixweld("run", "", name, "-o", "out", *options.split())
    assert files_in("out") == [output]


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("shards", [1, 5])
def test_outputs_of_one_stem_do_not_take_each_others_sidecars(shards):
    names = ["near/a.tif", "far/a.tiff", "plain/a.TIF"]
    for name in names:
        save(name)
    Path("near/a.tfw").write_text(WORLD)
    Path("far/a.tfw").write_text(WORLD.replace("101", "901"))
    for index in range(shards):
        pixweld("run", "", *names, "-o", "out", "--shard", f"{index}/{shards}")
    for name in names:
        with rasterio.open(name) as source, rasterio.open(f"out/{Path(name).name}") as result:
            assert result.transform == source.transform


def test_in_place_needs_no_output():
    names = ["a.tif", "in/b.tiff", "in/below/c.tif", "other/b.tiff"]
    for name in names:
        pixels = save(name)
    assert "--in-place" in pixweld("run", "invert()", "a.tif", status=2).stderr
    assert "no name" in pixweld("run", "invert()", "a.tif", "--in-place", "-o", "", status=2).stderr
    assert "pipe" in pixweld("run", "invert()", "-", "--in-place", status=2, input="").stderr
    pixweld("run", "invert()", "a.tif", "in", "other/b.tiff", "--in-place", "--recursive", "--format", "cog")
    assert files_in(".") == names
    for name in names:
        assert_same(load(name), 255 - pixels)


@pytest.mark.parametrize("name", ["hero.heic", "hero.WEBP", "clip.mp4", "page.pdf"])
def test_an_output_that_cannot_be_written_is_no_folder(name):
    save("in/a.tif")
    for source in ["in/a.tif", "in"]:
        assert "not supported" in pixweld("run", "", source, "-o", name, status=2).stderr
    assert not Path(name).exists()
    for spelling in [f"{name}/", name]:
        pixweld("run", "", "in/a.tif", "-o", spelling)
    assert files_in(name) == ["a.tif"]


@pytest.mark.parametrize(
    ("option", "wrong", "right"),
    [
        ("--quality 95", "a.tif b.png -o out", "a.tif c.jpg -o out"),
        ("--quality 80", "c.jpg -o out.tif", "jpeg.tif -o out"),
        ("--compress lzw", "a.tif -o out --format png", "a.tif b.png -o out"),
        ("--progressive", "a.tif -o out", "a.tif -o out.jpg"),
        ("--progressive", "c.jpg -o out.png", "d.y4m -o out.tif"),
        ("--matrix 601", "c.jpg -o out", "a.tif -o out.y4m"),
        ("--range full", "a.tif -o out", "d.y4m -o out.png"),
        ("--chroma nearest", "a.tif -o out", "d.y4m -o out"),
        ("--out-range full", "d.y4m -o out.png", "d.y4m -o out"),
        ("--background black", "b.png -o out", "b.png -o out.jpg"),
        ("--palette colors", "c.jpg -o out", "b.png -o out"),
        ("--suffix _x", "a.tif -o out.tif", "a.tif -o out"),
        ("--allow-loss", "a.tif -o out", "a.tif --in-place"),
    ],
)
def test_an_option_that_applies_to_no_file_is_a_wrong_command(option, wrong, right):
    save("a.tif")
    for name, format in [("b.png", "PNG"), ("c.jpg", "JPEG"), ("jpeg.tif", "JPEG")]:
        save_picture(name, format)
    Path("d.y4m").write_bytes(y4m("W2 H2 C420mpeg2", [bytes(6)]))
    error = pixweld("run", "", *wrong.split(), *option.split(), status=2).stderr
    assert f"{option.split()[0]} applies to no file" in error
    assert list(Path().glob("out*")) == []
    pixweld("run", "", *right.split(), *option.split())


def test_an_option_need_not_apply_to_a_file_of_each_shard():
    save("in/a.tif")
    save_picture("in/b.jpg", "JPEG")
    for index in range(8):
        pixweld("run", "", "in", "-o", "out", "--quality", "80", "--shard", f"{index}/8")
    assert files_in("out") == ["a.tif", "b.jpg"]
