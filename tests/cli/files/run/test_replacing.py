"""What a replaced file keeps, and which files are never replaced."""

import errno
import os
import stat
import struct
from pathlib import Path

import faults
import pytest
from stepping import run_in_steps
from support import assert_same, files_in, load, noise, pixweld, report, save

ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"
OWNER, USER, GROUP, MASK, OTHERS = 0x01, 0x02, 0x04, 0x10, 0x20
WORLD = "2\n0\n0\n-2\n101\n199\n"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")


def acl(user, group, others=0):
    """Packs a POSIX ACL in which the owner may read and write, and user 4321 has an entry of its own."""
    rights = [
        (OWNER, 6, -1),
        (USER, user, 4321),
        (GROUP, group, -1),
        (MASK, user | group, -1),
        (OTHERS, others, -1),
    ]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in rights)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as error:
        if error.errno != errno.EOPNOTSUPP:
            raise
        pytest.skip(f"this file system has no {name}")


def access_to(path):
    status = os.stat(path)
    attributes = {
        name: os.getxattr(path, name) for name in os.listxattr(path) if not name.startswith("security.")
    }
    return stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid, attributes


@pytest.mark.parametrize("unnamed", [True, False])
def test_the_acl_and_the_attributes_stay(unnamed):
    pixels = save("a.tif")
    set_attribute("a.tif", ACL, acl(user=6, group=0))
    set_attribute("a.tif", "user.origin", b"survey\0 7")
    set_attribute("a.tif", "user.empty", b"")
    if os.geteuid() == 0:
        os.chown("a.tif", 1234, 5678)
    before = access_to("a.tif")
    pixweld(
        "run", "invert()", "a.tif", "--in-place", preexec_fn=None if unnamed else faults.no_unnamed_files()
    )
    assert_same(load("a.tif"), 255 - pixels)
    assert access_to("a.tif") == before


def test_a_folders_default_acl_opens_only_new_files():
    save("out/a.tif"), save("in/a.tif"), save("in/b.tif")
    os.chmod("out/a.tif", 0o640)
    set_attribute("out", DEFAULT_ACL, acl(user=6, group=4))
    before = access_to("out/a.tif")
    pixweld("run", "", "in", "-o", "out")
    assert access_to("out/a.tif") == before
    assert os.getxattr("out/b.tif", ACL) == acl(user=6, group=4)


@as_root
@pytest.mark.parametrize(("before", "after"), [(0o660, 0o600), (0o664, 0o644), (0o604, 0o600)])
def test_a_group_that_cannot_be_kept_passes_its_rights_to_no_other(before, after):
    for name in ["a.tif", "b.tif"]:
        save(name)
        os.chown(name, 0, 5678)
    os.chmod("a.tif", before)
    set_attribute("b.tif", ACL, acl(user=6, group=before >> 3 & 7, others=before & 7))
    pixweld("run", "", "a.tif", "b.tif", "--in-place", preexec_fn=faults.unable_to_give_files_away())
    assert access_to("a.tif") == (after, 0, os.getegid(), {})
    assert os.getxattr("b.tif", ACL) == acl(user=6, group=after >> 3 & 7, others=after & 7)


def test_a_private_image_and_its_new_sidecars_are_never_open_to_others():
    save("a.tif"), save("out/a.tif")
    Path("a.tfw").write_text(WORLD)
    os.chmod("out/a.tif", 0o600)
    modes = set()

    def look(_):
        modes.update(stat.S_IMODE(path.stat().st_mode) for path in Path("out").rglob("*") if path.is_file())

    fault = faults.together(faults.no_unnamed_files(), lambda: os.umask(0))
    assert run_in_steps(["", "a.tif", "-o", "out"], look, fault) == (0, "")
    assert files_in("out") == ["a.tfw", "a.tif"]
    assert modes == {0o600}


@pytest.mark.parametrize("protected", ["a.tif", "a.tfw"])
def test_a_write_protected_file_fails_alone(protected):
    pixels = save("in/a.tif")
    save("in/b.tif")
    Path("in/a.tfw").write_text(WORLD)
    os.chmod(f"in/{protected}", 0o444)
    first, second = report("resize(scale=0.5)", "in", "--in-place", status=1)["files"]
    assert f"{protected} is write-protected" in first["error"]
    assert second["status"] == "ok"
    assert_same(load("in/a.tif"), pixels)
    assert Path("in/a.tfw").read_text() == WORLD


def replace(pixels):
    save("newer.tif", pixels)
    os.replace("newer.tif", "in/a.tif")


def rewrite_and_hide_it(pixels):
    before = os.stat("in/a.tif")
    # A file system's timestamps may be coarse.
    while os.stat("in/a.tif").st_ctime_ns == before.st_ctime_ns:
        save("in/a.tif", pixels)
        os.utime("in/a.tif", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("output", [["--in-place"], ["-o", "in/b.tif"]])
@pytest.mark.parametrize(("change", "cause"), [(replace, "replaced"), (rewrite_and_hide_it, "changed")])
def test_an_input_that_changes_during_the_run_fails(change, cause, output):
    save("in/a.tif")
    newer = noise((9, 14, 3), seed=1)

    def change_once_the_output_is_open(_):
        if list(Path("in").glob(".pixweld-*")):
            change(newer)
            return True

    arguments = ["invert()", "in/a.tif", *output]
    status, errors = run_in_steps(arguments, change_once_the_output_is_open, faults.no_unnamed_files())
    assert status == 1
    assert f"in/a.tif: it was {cause} during the run" in errors
    assert files_in("in") == ["a.tif"]
    assert_same(load("in/a.tif"), newer)


def test_each_hard_link_is_processed_once_and_others_keep_the_old_content():
    pixels = save("backup.tif", noise((300, 300)))
    Path("in").mkdir()
    for n in range(8):
        os.link("backup.tif", f"in/{n}.tif")
    assert "hard links" in report("invert()", "in", "--in-place", "--threads", "4")["notes"][0]
    for n in range(8):
        assert_same(load(f"in/{n}.tif"), 255 - pixels)
    assert_same(load("backup.tif"), pixels)


def test_an_output_that_is_a_link_updates_the_sidecars_of_its_target():
    save("store/a.tif", noise((8, 12)))
    Path("store/a.tfw").write_text(WORLD)
    for ending in ["tif", "tfw"]:
        Path(f"link.{ending}").symlink_to(f"store/a.{ending}")
    pixweld("run", "resize(scale=0.5)", "link.tif", "--in-place")
    assert load("store/a.tif").shape == (4, 6)
    assert [float(Path(name).read_text().split()[0]) for name in ["link.tfw", "store/a.tfw"]] == [4, 4]


def test_a_camera_raw_file_is_never_overwritten():
    pixels = save("a.NEF")
    save("b.tif")
    Path("link.tif").symlink_to("a.NEF")
    for arguments in [["a.NEF", "--in-place", "--allow-loss"], ["b.tif", "-o", "link.tif"]]:
        assert "never overwritten" in pixweld("run", "invert()", *arguments, status=1).stderr
    assert "camera raw" in pixweld("run", "invert()", "b.tif", "-o", "a.NEF", status=2).stderr
    assert_same(load("a.NEF"), pixels)
    pixweld("run", "", "a.NEF", "-o", "out")
    assert files_in("out") == ["a.tif"]


def test_skip_existing_redoes_what_is_empty_or_older_than_its_input():
    for name in ["done", "empty", "missing", "stale"]:
        pixels = save(f"in/{name}.tif")
        os.utime(f"in/{name}.tif", (2000, 2000))
    Path("out").mkdir()
    for name, content, time in [("done", "kept", 2000), ("empty", "", 3000), ("stale", "older", 1999)]:
        Path(f"out/{name}.tif").write_text(content)
        os.utime(f"out/{name}.tif", (time, time))
    files = report("", "in", "-o", "out", "--skip-existing")["files"]
    assert [file["status"] for file in files] == ["skipped", "ok", "ok", "ok"]
    assert Path("out/done.tif").read_text() == "kept"
    for name in ["empty", "stale"]:
        assert_same(load(f"out/{name}.tif"), pixels)
