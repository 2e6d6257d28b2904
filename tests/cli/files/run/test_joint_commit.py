"""An image and its sidecars are replaced atomically together, at whatever point a run is killed."""

import errno
import os
import shutil
import signal
import subprocess
from pathlib import Path

import faults
import pytest
import tifffile
from stepping import is_at_call_on, run_in_steps
from support import PROGRAM, files_in, load, noise, pixweld, report, save

WORLD = "2\n0\n0\n-2\n101\n199\n"
HALVE = "resize(scale=0.5)"
COMMANDS = {
    "in place": [HALVE, "maps/a.tif", "--in-place"],
    "over an older output": [HALVE, "source.tif", "-o", "maps/a.tif"],
    "over one with other sidecars": [HALVE, "plain.tif", "-o", "maps/a.tif"],
    "a new output": [HALVE, "source.tif", "-o", "maps/b.tif"],
}


@pytest.fixture(autouse=True)
def _maps(_in_a_scratch_folder):
    for seed, stem in enumerate(["maps/a", "source"]):
        save(f"{stem}.tif", noise((8, 12), seed=seed))
        Path(f"{stem}.tfw").write_text(WORLD)
    save("maps/a.tif.ovr", noise((4, 6)))
    save("plain.tif", noise((8, 12)))


def visible(folder):
    """Returns the name and the bytes of each file that a reader finds in the folder."""
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*") if path.exists()}


def entries(folder):
    return sorted((str(path), path.lstat().st_ino, path.lstat().st_size) for path in Path(folder).rglob("*"))


def moments_of(arguments, *fault):
    """Traces a run, and returns a copy of the folder `maps` in each state that it goes through."""
    states, copies = [], []

    def copy_if_changed(_):
        if (state := entries("maps")) not in states[-1:]:
            states.append(state)
            copies.append(shutil.copytree("maps", f"moments/{len(copies)}", symlinks=True))

    assert run_in_steps(arguments, copy_if_changed, *fault) == (0, "")
    return copies


def assert_tidy(folder):
    assert [path for path in Path(folder).iterdir() if path.is_symlink() or "commit" in path.name] == []


def settle(copy, name):
    """Makes pixweld clean up after a killed commit of `name`, and returns the visible files.

    The run that does so writes nothing itself, as its input is empty.
    """
    Path("empty.tif").touch()
    pixweld("run", "", "empty.tif", "-o", f"{copy}/{name}", status=1)
    assert_tidy(copy)
    return visible(copy)


@pytest.mark.parametrize("case", COMMANDS)
def test_a_kill_at_any_call_leaves_all_old_or_all_new(case):
    old = visible("maps")
    copies = moments_of(COMMANDS[case])
    new = visible("maps")
    assert len({name for name, _ in old.items() ^ new.items()}) > 1
    assert files_in("maps") == sorted(new)
    found = [visible(copy) for copy in copies]
    assert found == [old] * found.count(old) + [new] * found.count(new)
    for copy, state in zip(copies, found, strict=True):
        assert settle(copy, "b.tif" if "b.tif" in new else "a.tif") == state


@pytest.mark.parametrize("case", ["in place", "a new output"])
def test_without_links_no_image_ever_has_the_sidecars_of_the_other(case):
    old = visible("maps")
    copies = moments_of(COMMANDS[case], faults.no_symbolic_links())
    new = visible("maps")
    name = "b.tif" if "b.tif" in new else "a.tif"
    assert files_in("maps") == sorted(new)
    for copy in copies:
        found = visible(copy)
        whole = new if found.get(name) == new[name] else old
        assert found.items() <= whole.items()
        assert settle(copy, name) == whole


def test_a_batch_resumes_from_any_kill_and_takes_no_leftover_for_an_input():
    arguments = [HALVE, "maps", "-o", "maps", "--suffix", "_x"]
    copies = moments_of(arguments)
    for copy in copies:
        result = report(HALVE, copy, "-o", copy, "--suffix", "_x", "--skip-existing")
        assert result["images"] + result["skipped"] == 1
        assert_tidy(copy)
        assert visible(copy) == visible("maps")


def test_a_signal_waits_for_the_commit():
    def interrupt(process):
        if Path("maps/a.tif").is_symlink():
            os.kill(process, signal.SIGQUIT)
            return True

    assert run_in_steps(COMMANDS["in place"], interrupt, faults.default_signals())[0] == -signal.SIGQUIT
    assert_tidy("maps")
    assert load("maps/a.tif").shape == (4, 6)
    assert float(Path("maps/a.tfw").read_text().split()[0]) == 4


@pytest.mark.parametrize("call", ["symlink", "linkat", "fdatasync"])
def test_a_full_disk_leaves_all_old(call):
    old = visible("maps")
    fault = faults.failing(call, errno.ENOSPC)
    assert "No space left" in pixweld("run", *COMMANDS["in place"], status=1, preexec_fn=fault).stderr
    assert visible("maps") == old
    assert files_in("maps") == sorted(old)
    assert_tidy("maps")


def test_an_image_whose_sidecars_stay_takes_one_rename():
    Path("maps/a.tif.ovr").unlink()
    world = Path("maps/a.tfw").stat()
    copies = moments_of(["invert()", "maps/a.tif", "--in-place"])
    assert [path for copy in copies for path in Path(copy).rglob("*") if path.is_symlink()] == []
    assert len({visible(copy)["a.tif"] for copy in copies}) == 2
    # The commit's folder is only a lock here, and stays empty.
    assert [path for copy in copies for path in Path(copy).glob(".pixweld-commit-*/*")] == []
    states = {
        frozenset((path.name, path.read_bytes()) for path in Path(copy).iterdir() if path.is_file())
        for copy in copies
    }
    assert len(states) == 3  # Before the commit, with a temporary name, and after it.
    assert Path("maps/a.tfw").stat().st_mtime_ns == world.st_mtime_ns


def test_runs_that_write_the_same_image_at_once_leave_one_of_their_images():
    results = []
    commands = [
        [PROGRAM, "run", f"resize({n}, 4)", "source.tif", "-o", "out/a.tif", "--quiet"] for n in range(2, 8)
    ]
    for command in commands:
        subprocess.run(command, check=True)
        results.append(visible("out"))
    processes = [subprocess.Popen(command) for command in commands]
    assert [process.wait() for process in processes] == [0] * len(commands)
    assert_tidy("out")
    assert Path("out/a.tif").read_bytes() in [result["a.tif"] for result in results]


@pytest.fixture
def commit_folder():
    """Returns the hidden folder that a commit of maps/a.tif uses, by watching one such commit."""
    copies = moments_of(COMMANDS["in place"])
    (name,) = {path.name for copy in copies for path in Path(copy).glob(".pixweld-commit-*")}
    return Path("maps", name)


def assert_halved_twice():
    assert_tidy("maps")
    assert load("maps/a.tif").shape == (2, 3)
    assert float(Path("maps/a.tfw").read_text().split()[0]) == 8


def test_other_runs_may_make_the_folder_as_soon_as_it_is_gone(commit_folder):
    made = []

    def make_the_folder(_):
        if not commit_folder.exists():
            made.append(commit_folder.mkdir())
        return len(made) == 10

    assert run_in_steps(COMMANDS["in place"], make_the_folder) == (0, "")
    assert len(made) == 10
    assert_halved_twice()


def test_a_killed_run_may_leave_its_folder_in_place_of_one_not_yet_locked(commit_folder):
    def swap_the_folder(_):
        if commit_folder.exists():
            commit_folder.rmdir()
            (commit_folder / "old").mkdir(parents=True)
            return True

    assert run_in_steps(COMMANDS["in place"], swap_the_folder) == (0, "")
    assert_halved_twice()


def test_a_folder_that_cannot_be_removed_is_an_error_with_its_cause(commit_folder):
    old = visible("maps")
    (commit_folder / "old/0").mkdir(parents=True)
    (commit_folder / "old").chmod(0o555)
    result = pixweld("run", *COMMANDS["in place"], status=1, preexec_fn=faults.bound_by_permissions())
    assert f"{commit_folder.name}: Permission denied" in result.stderr
    assert visible("maps") == old


@pytest.mark.parametrize(("rival", "output"), [("finished", "old"), ("killed", "old"), ("finished", "new")])
def test_another_commit_between_any_two_calls_leaves_an_image_with_its_own_sidecar(rival, output):
    """An older output already has this run's world file. The rival run writes a different one."""
    Path("maps/a.tif.ovr").unlink()
    arguments = ["invert()", "source.tif", "-o", "maps/a.tif"]
    pixweld("run", *arguments)
    ours = visible("maps")
    shutil.copytree("maps", "start", ignore=shutil.ignore_patterns("*") if output == "new" else None)
    copies = moments_of(COMMANDS["over an older output"])
    theirs = visible("maps")
    linked = [copy for copy in copies if all(Path(copy, name).is_symlink() for name in ours)]
    rivals_state = copies[-1] if rival == "finished" else linked[-1]

    def with_rival_at(moment):
        """Returns at how many points the rival could have committed without waiting."""
        shutil.rmtree("maps")
        shutil.copytree("start", "maps")
        moments = 0

        def commit_as_the_rival(process):
            nonlocal moments
            if not is_at_call_on(process, b"maps") or any(Path("maps").glob(".pixweld-commit-*")):
                return False
            moments += 1
            if moments != moment:
                return False
            for path in sorted(
                Path(shutil.copytree(rivals_state, f"rival-{moment}", symlinks=True)).iterdir()
            ):
                path.replace(Path("maps", path.name))
            return True

        assert run_in_steps(arguments, commit_as_the_rival) == (0, "")
        assert settle("maps", "a.tif") in [ours, theirs]
        assert files_in("maps") == sorted(ours)
        return moments

    moments = with_rival_at(0)
    assert moments > 10
    for moment in range(1, moments + 1):
        with_rival_at(moment)


def test_outputs_that_share_a_sidecar_write_it_at_once():
    names = [f"{n}.ome.tif" for n in range(24)]
    start = '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{}">'
    planes = "".join(
        f'<TiffData FirstZ="{n}" PlaneCount="1"><UUID FileName="{name}">urn:uuid:{n}</UUID></TiffData>'
        for n, name in enumerate(names)
    )
    sizes = f'SizeX="12" SizeY="8" SizeZ="{len(names)}" SizeC="1" SizeT="1"'
    pixels = f'<Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint8" {sizes}>{planes}</Pixels>'
    Path("set.companion.ome").write_text(f'{start.format(99)}<Image ID="Image:0">{pixels}</Image></OME>')
    for n, name in enumerate(names):
        text = start.format(n) + '<BinaryOnly MetadataFile="set.companion.ome" UUID="urn:uuid:99"/></OME>'
        tifffile.imwrite(name, noise((8, 12)), description=text, metadata=None)
    for width in range(2, 6):
        command = [PROGRAM, "run", f"resize({width}, 4)", *names, "-o", "out", "--threads", "4", "--quiet"]
        processes = [subprocess.Popen([*command, "--shard", f"{index}/3"]) for index in range(3)]
        assert [process.wait() for process in processes] == [0] * 3
        assert_tidy("out")
        assert files_in("out") == sorted([*names, "set.companion.ome"])
        assert f'SizeX="{width}"' in Path("out/set.companion.ome").read_text()
