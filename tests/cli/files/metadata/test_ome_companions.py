"""A .companion.ome file is carried along with the TIFFs that it names, whether or not they name it."""

from pathlib import Path

import pytest
import tifffile
from support import assert_same, files_in, pixweld, report, tags
from test_ome import STACK, contents, document, image, root_of, save, values, write_set, write_single

MEMBERS = ["a.ome.tif", "b.ome.tif"]
COMPANION = "set.companion.ome"


def write_plain_set():
    write_set("companion")
    for name, planes in zip(MEMBERS, STACK, strict=True):
        tifffile.imwrite(name, planes, photometric="minisblack", metadata=None, ome=False)


def test_the_companion_of_plain_tiffs_is_carried():
    write_plain_set()
    assert pixweld("run", "resize(scale=0.5)", *MEMBERS, "-o", "out", "--suffix", "_x").stderr == ""
    root = root_of("out/set_x.companion.ome")
    assert values(root, "UUID", "FileName") == ["a_x.ome.tif", "b_x.ome.tif"]
    assert (values(root, "Pixels", "SizeX"), values(root, "Pixels", "PhysicalSizeX")) == (["4"], ["1"])
    assert 270 not in tags("out/a_x.ome.tif")


def test_a_plain_tiff_without_the_rest_of_its_set_describes_itself():
    write_plain_set()
    assert "only its own planes" in pixweld("run", "invert()", "b.ome.tif", "-o", "x.ome.tif").stderr
    assert values(root_of("x.ome.tif"), "Channel", "Name") == ["GFP"]
    assert_same(tifffile.imread("x.ome.tif"), ~STACK[1])


def test_in_place_the_companion_of_plain_tiffs_stays_true():
    write_plain_set()
    before = contents()
    for inputs in [MEMBERS, MEMBERS[1:]]:
        assert "OME set" in pixweld("run", "resize(scale=0.5)", *inputs, "--in-place", status=1).stderr
        assert contents() == before
    assert pixweld("run", "exposure(16)", ".", "--in-place").stderr == ""
    assert values(root_of(COMPANION), "Pixels", "SignificantBits") == [None]


def test_the_companion_of_one_tiff_is_replaced_with_it():
    save("c.tif", STACK, None)
    Path(COMPANION).write_text(document(9, image([("c.tif", 1)] * 2)))
    assert pixweld("run", "resize(scale=0.5)", "c.tif", "--in-place").stderr == ""
    assert values(root_of(COMPANION), "Pixels", "SizeX") == ["4"]


def test_a_companion_beside_a_files_own_xml_follows_too():
    write_single()
    Path(COMPANION).write_text(document(9, image([("c.ome.tif", 1)] * 2)))
    for folder, options in [("out", ["-o", "out"]), (".", ["--in-place"])]:
        assert pixweld("run", "resize(scale=0.5)", "c.ome.tif", *options).stderr == ""
        own, companion = (root_of(f"{folder}/{name}") for name in ["c.ome.tif", COMPANION])
        assert values(own, "Pixels", "PhysicalSizeX") == values(companion, "Pixels", "PhysicalSizeX") == ["1"]
        assert companion.find(".//{*}UUID").text == own.get("UUID")


@pytest.mark.parametrize("write", [write_plain_set, lambda: write_set("companion")], ids=["plain", "linked"])
@pytest.mark.parametrize("named", [False, True], ids=["folder", "pattern"])
def test_only_a_companion_of_no_input_is_counted_and_a_missing_one_is_redone(write, named):
    write()
    Path("other.companion.ome").write_text(document(8, image([("gone.tif", 1)] * 2)))
    command = ["invert()", *(files_in(".") if named else ["."]), "-o", "out"]
    assert report(*command)["passed_over"] == {"sidecar": 1}
    assert {file["status"] for file in report(*command, "--skip-existing")["files"]} == {"skipped"}
    Path("out", COMPANION).unlink()
    report(*command, "--skip-existing")
    assert files_in("out") == [*MEMBERS, COMPANION]
