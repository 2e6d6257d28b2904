"""Dask on a real local cluster of several processes."""

import os
import signal
import threading
from pathlib import Path

import pixweld as pw
import pytest
from reference import PHOTO, by_command, contents
from support import assert_same, noise, report, save, tags

distributed = pytest.importorskip("distributed")
da = pytest.importorskip("dask.array")

photo = pw.Pipeline(PHOTO)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Starts a cluster whose workers have a different working folder from the tests."""
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "local_directory": tmp_path_factory.mktemp("dask"),
    }
    with (
        distributed.LocalCluster(n_workers=3, threads_per_worker=1, processes=True, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_an_array(client):
    text, pixels = "median(3) | resize(scale=0.7)", noise((200, 300, 3))
    lazy = pw.Pipeline(text)(da.from_array(pixels, (64, 100, 3)))
    assert_same(client.compute(lazy).result(120), by_command(text, pixels))


def test_the_reports_are_merged(client):
    for n in range(20):
        save(f"in/{n % 3}/{n:02}.tif", noise((20 + 7 * n, 30, 3), seed=n))
    Path("in/bad.tif").write_bytes(b"II*\0")
    Path("in/0/03.tfw").write_text("2\n0\n0\n-2\n101\n199\n")
    Path("in/notes.txt").touch()
    for folder in ("expected", "out"):
        save(f"{folder}/1/01_x.tif")
    options = "--recursive", "--suffix", "_x", "--type", "u16", "--skip-existing"
    expected = report(PHOTO, "in", "-o", "expected", *options, status=1)
    with pytest.warns(pw.DataWarning, match="1 of 21 files failed"):
        found = photo.run(
            "in", "out", client=client, recursive=True, suffix="_x", dtype="u16", skip_existing=True
        )
    assert Path("out/0/03_x.tfw").exists()
    assert contents("out") == contents("expected")
    for key in ("images", "failed", "skipped", "pixels", "device", "kernel_ms", "notes", "passed_over"):
        assert getattr(found, key) == expected[key]
    for file, wanted in zip(found.files, expected["files"], strict=True):
        assert (str(file.input), file.status, file.warnings) == (
            wanted["input"],
            wanted["status"],
            wanted["warnings"],
        )
        assert str(file.output) == wanted["output"].replace("expected", "out")
        assert wanted["error"] == (file.error and f"{file.input}: {file.error}")
    assert found.stage_ms["decode"] > 0


def test_workers_name_keywords_in_their_messages(client):
    save("in/a.tif", noise((4, 4), "f4"))
    with pytest.warns(pw.DataWarning, match='choose dtype="u8"'):
        pw.Pipeline().run("in", "out", client=client, format="png")


def test_files_that_name_each_other_know_their_neighbours_on_any_worker(client):
    planes = "".join(
        f'<TiffData FirstZ="{n}" PlaneCount="1"><UUID FileName="{n}.ome.tif">urn:uuid:{n}</UUID></TiffData>'
        for n in range(6)
    )
    sizes = 'SizeX="14" SizeY="9" SizeZ="6" SizeC="1" SizeT="1"'
    pixels = f'<Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint8" {sizes}>{planes}</Pixels>'
    for n in range(6):
        start = f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{n}">'
        save(
            f"in/{n}.ome.tif",
            noise((9, 14)),
            description=f'{start}<Image ID="Image:0">{pixels}</Image></OME>',
        )
    report("invert()", "in", "-o", "expected", "--suffix", "_x")
    pw.Pipeline("invert()").run("in", "out", client=client, suffix="_x")
    assert 'FileName="5_x.ome.tif"' in tags("out/0_x.ome.tif")[270]
    assert contents("out") == contents("expected")


def test_the_whole_batch_is_checked_before_any_part_runs(client):
    save("a/same.tif"), save("b/same.tif")
    before = contents(".")
    with pytest.raises(pw.UsageError, match="same.tif"):
        photo.run(["a", "b"], "out", client=client)
    with pytest.raises(pw.UsageError, match="done twice"):
        photo.run("a", "a", client=client, in_place=True)
    with pytest.raises(pw.UsageError, match="pipe"):
        photo.run("a/same.tif", "-", client=client)
    with pytest.raises(pw.DeviceError):
        photo.run("a", "out", client=client, device="gpu:63")
    with pytest.raises(TypeError, match="Client"):
        photo.run("a", "out", client="localhost")
    assert contents(".") == before
    photo.run("a/same.tif", "one.png", client=client)
    assert_same(pw.read("one.png"), by_command(PHOTO, pw.read("a/same.tif")))


def is_writing(process, folder):
    try:
        return any(os.readlink(link).startswith(folder) for link in Path(f"/proc/{process}/fd").iterdir())
    except FileNotFoundError:
        return False


def test_every_output_is_whole_after_a_worker_is_killed(client):
    text = "median(9) | exposure(1.5)"
    for n in range(36):
        save(f"in/{n:02}.tif", noise((900, 400), seed=n))
    report(text, "in", "-o", "expected", "--device", "cpu")
    workers, folder = list(client.run(os.getpid).values()), str(Path("out").resolve())
    killed, finished = [], threading.Event()

    def kill_one_in_the_middle_of_a_file():
        while not killed and not finished.wait(0.001):
            if len(list(Path(folder).glob("*.tif"))) >= 6:
                killed.extend([process for process in workers if is_writing(process, folder)][:1])
        for process in killed:
            os.kill(process, signal.SIGKILL)

    killer = threading.Thread(target=kill_one_in_the_middle_of_a_file)
    killer.start()
    try:
        found = pw.Pipeline(text).run("in", "out", client=client, device="cpu", memory="2M")
    finally:
        finished.set()
        killer.join()
    assert len(killed) == 1
    assert killed[0] not in client.run(os.getpid).values()
    assert (found.images, found.failed, found.pixels) == (36, 0, 36 * 900 * 400)
    assert contents("out") == contents("expected")
