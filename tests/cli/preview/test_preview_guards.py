"""Whom the preview lets in, and what it refuses."""

import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from previewing import DISPLAY, VIEW, previewing
from support import PROGRAM, SANITIZED, assert_same, files_in, forge, noise, pixweld, save

JSON = {"Content-Type": "application/json"}
not_sanitized = pytest.mark.skipif(SANITIZED, reason="it would take minutes under the sanitizers")


@pytest.fixture
def preview():
    save("a.tif")
    with previewing("a.tif") as running:
        yield running


def raw_status(preview, request):
    with socket.create_connection(("127.0.0.1", preview.port), timeout=30) as connection:
        connection.sendall(request.encode())
        answer = connection.makefile("rb").readline().split()
    return int(answer[1]) if answer else None


def test_the_address_gives_a_page_that_loads_nothing(preview):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}", preview.address)
    page = preview.fetch(
        "GET", f"/?{preview.query}", headers={"Range": "bytes=900000-", "Accept-Encoding": "br"}
    )
    assert (page.status, page.getheader("Content-Type")) == (200, "text/html; charset=utf-8")
    assert "default-src 'none'" in page.getheader("Content-Security-Policy")
    assert page.body.endswith(b"</html>\n")
    assert not re.search(rb"https?:|src=|\{\{", page.body)
    with previewing("a.tif") as other:
        assert other.query != preview.query


def test_it_listens_on_the_loopback_alone(preview):
    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6")]
    rows = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()]
    listening = [row[1] for row in rows if row[1].endswith(f":{preview.port:04X}") and row[3] == "0A"]
    assert listening == [f"0100007F:{preview.port:04X}"]


def test_every_route_needs_the_token(preview):
    wrong = preview.query[:-1] + ("0" if preview.query[-1] != "0" else "1")
    for query in ["", "token=", wrong, preview.query + "0", preview.query[:-1], f"{wrong}&{preview.query}"]:
        assert preview.fetch("GET", f"/?{query}").status == 403
        for route in ["start", "outline", "view", "pixel", "thumbnail", "download", "other"]:
            assert preview.fetch("POST", f"/{route}?{query}", "{}", JSON).status == 403


def test_host_and_origin(preview):
    def status(**headers):
        return preview.fetch("POST", f"/start?{preview.query}", "{}", {**JSON, **headers}).status

    own = f"127.0.0.1:{preview.port}"
    for host in [own, "localhost:9000", "[::1]:9000"]:
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 200
    for host in [f"site.test:{preview.port}", "127.0.0.1.site.test", "localhost:1@site.test", ""]:
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 403
    for origin in [
        "http://site.test",
        "null",
        "http://127.0.0.1:1",
        f"https://{own}",
        f"http://{own}.site.test",
    ]:
        assert status(Origin=origin) == 403
    assert raw_status(preview, f"GET /?{preview.query} HTTP/1.0\r\n\r\n") == 403


def test_only_its_own_files_are_served():
    save("in/a.tif")
    save("private.tif")
    with previewing("in") as preview:
        save("in/later.tif")
        assert preview.post("start")["files"] == ["a.tif"]
        for path in ["/a.tif", "/in/a.tif", "/../private.tif", "/%2e%2e/private.tif", "/view/"]:
            assert preview.fetch("GET", f"{path}?{preview.query}").status == 404
        for file in [1, -1, 0.5, "private.tif", None]:
            assert "file must be" in preview.post("download", 400, file=file, pipeline="")["error"]
        os.remove("in/a.tif")
        os.symlink("../private.tif", "in/a.tif")
        for route in ["view", "thumbnail", "download"]:
            assert "another file" in preview.post(route, 422, **VIEW, **DISPLAY, pipeline="")["error"]


def test_the_page_names_only_the_kernel_files_of_the_command_line():
    pixels = save("a.tif")
    Path("known.txt").write_text("1\n")
    Path("other.txt").write_text("7 secret\n")
    with previewing("a.tif", "convolve('known.txt')") as preview:
        Path("known.txt").write_text("0\n")
        assert_same(preview.view("correlate('known.txt')")["after"]["rgba"][..., :3], pixels)
        for route in ["outline", "view", "pixel", "download"]:
            answers = [
                preview.post(route, 422, **VIEW, **DISPLAY, pipeline=f"convolve('{name}')")
                for name in ["other.txt", "missing.txt", "./known.txt"]
            ]
            assert answers[0] == answers[1] == answers[2]
            assert "cannot open kernel files" in answers[0]["error"]


def test_the_size_of_a_request_is_bounded(preview):
    target = f"/outline?{preview.query}"
    head = f"POST {target} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    assert preview.fetch("POST", target, " " * 3_000_000, JSON).status == 413
    assert raw_status(preview, f"{head}Content-Length: {10**30}\r\n\r\n") == 413
    assert raw_status(preview, f"{head}\r\n") == 411
    assert raw_status(preview, f"{head}Transfer-Encoding: chunked\r\n\r\n") == 400
    assert raw_status(preview, f"{head}Content-Encoding: gzip\r\nContent-Length: 2\r\n\r\n{{}}") == 400
    assert raw_status(preview, head + "Padding: 0\r\n" * 5000) == 400
    assert raw_status(preview, "GET /" + "a" * 100_000) is None
    assert preview.fetch("POST", target, "{}", {"Content-Type": "text/plain"}).status == 415
    assert preview.fetch("PUT", target, "{}", JSON).status == 405
    for body in ["", "[]", "{", '{"pipeline": 1}', '{"pipeline": ' + "[" * 50000 + "]" * 50000 + "}"]:
        assert preview.fetch("POST", target, body, JSON).status == 400
    for wrong in [{"width": 0}, {"width": 9000}, {"width": 8000, "height": 8000}, {"zoom": 1e9}, {"x": -1}]:
        preview.view("", status=400, **wrong)
    assert preview.view("")["after"]


@not_sanitized
def test_the_cost_of_a_request_is_bounded():
    save("a.tif", noise((1000, 1000, 3)))
    Path("wide.txt").write_text(("1 " * 255 + "\n") * 255)
    slow = " | ".join(["bilateral(127, 9, 1)"] * 5)
    with previewing("a.tif", "convolve('wide.txt')", "--threads", "1") as preview:
        assert "100 steps" in preview.post("outline", 422, pipeline="|".join(["abs()"] * 101))["error"]
        assert (
            "weights"
            in preview.post("outline", 422, pipeline="|".join(["convolve('wide.txt')"] * 9))["error"]
        )
        assert "limit is 10 s" in preview.view(slow)["error"]
        assert "limit is 10 s" in preview.post("pixel", 422, pipeline=slow, file=0, page=0, x=0, y=0)["error"]
        assert "limit is 100 s" in preview.post("download", 422, pipeline=slow, file=0)["error"]
        assert "4 GiB" in preview.post("download", 422, pipeline="resize(scale=50)", file=0)["error"]
        for large in [
            "resize(30000000, 1) | resize(9, 9)",
            "resize(scale=250) | resize(9, 9)",
            "resize(2000000000, 2000000000)",
        ]:
            assert re.search("limit|past", preview.view(large, zoom=None)["error"])
        # Its bands are quick enough, but not their number.
        assert re.search("limit is (10|30) s", preview.view("resize(1, 2000000000)", zoom=None)["error"])
        # Only what is visible counts.
        assert preview.view("resize(scale=250)")["after"]["image"] == [250000, 250000]


def test_a_page_must_fit_in_memory():
    save("in/a.tif", noise((1000, 1000, 3)))
    forge("in/b.tif", {256: 100000, 257: 100000, 258: 8, 262: 1, 273: 8, 279: 10}, bytes(10))
    with previewing("in", "--memory", "1M") as preview:
        assert "--memory allows 1M" in preview.view("", status=422)["error"]
        assert preview.view("", file=1, status=422)["error"]


def processor_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")")[-1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@not_sanitized
def test_work_ends_when_its_request_is_dropped():
    save("a.tif", noise((3000, 1000, 3)))
    request = {**VIEW, **DISPLAY, "zoom": None, "pipeline": "bilateral(7, 5, 0.1)"}
    with previewing("a.tif", "--threads", "1") as preview:
        preview.post("view", **request)
        whole = processor_seconds(preview.process)
        stale = [preview.begin("view", **request) for _ in range(5)]
        while processor_seconds(preview.process) < whole + 0.03:
            time.sleep(0.005)
        for connection in stale:
            connection.close()
        preview.view("")
        assert processor_seconds(preview.process) - whole < whole / 2


def test_a_wrong_command_serves_nothing(preview):
    Path("empty").mkdir()
    Path("notes.tif").write_text("no image")
    for arguments, status, cause in [
        (["missing.tif"], 1, "missing.tif"),
        (["notes.tif"], 1, "notes.tif"),
        (["empty"], 2, "no images"),
        (["-"], 2, "is a pipe"),
        (["a.tif", "median(4)"], 2, "column 8"),
        (["a.tif", "convolve('none.txt')"], 2, "none.txt"),
        (["a.tif", "--device", "gpu"], 2, "no usable GPU"),
        (["a.tif", "--port", "70000"], 2, "--port"),
        (["a.tif", "--port", str(preview.port)], 2, "already in use"),
    ]:
        result = pixweld("preview", *arguments, status=status)
        assert cause in result.stderr
        assert result.stdout == ""


def test_the_second_program_is_taken_only_from_beside_the_first(monkeypatch):
    save("a.tif")
    Path("alone").mkdir()
    alone = Path(shutil.copy(PROGRAM, "alone")).resolve()
    Path("pixweld-preview").symlink_to(PROGRAM.with_name("pixweld-preview"))
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")

    def run_alone(*arguments):
        return subprocess.run([alone, *arguments], capture_output=True, text=True, timeout=30)

    result = run_alone("preview", "a.tif", "--no-open")
    assert (result.returncode, result.stdout) == (2, "")
    assert f"cannot run {alone}-preview: No such file" in result.stderr
    assert "--no-open" in run_alone("preview", "--help").stdout
    assert run_alone("run", "", "a.tif", "-o", "b.tif").returncode == 0


def test_a_link_to_the_program_finds_the_second_one():
    save("a.tif")
    Path("link").symlink_to(PROGRAM)
    with previewing("a.tif", program="./link") as preview:
        assert preview.post("start")["files"] == ["a.tif"]


def test_only_the_preview_loads_the_http_library():
    libraries = subprocess.check_output(["ldd", PROGRAM], text=True)
    assert not re.search("httplib|libssl|libcrypto", libraries)


def test_the_browser_is_opened_unless_told_not_to(monkeypatch):
    save("a.tif")
    Path("browser").write_text('#!/bin/sh\necho "$@" >>opened\n')
    Path("browser").chmod(0o755)
    monkeypatch.setenv("BROWSER", "./browser")
    for name in ["DISPLAY", "WAYLAND_DISPLAY"]:
        monkeypatch.delenv(name, raising=False)
    with previewing("a.tif") as quiet:
        quiet.post("download", file=0, pipeline="")
    with previewing("a.tif", "--port", str(quiet.port), opens=True) as preview:
        assert preview.port == quiet.port
        for _ in range(1000):
            if Path("opened").exists() and Path("opened").read_text():
                break
            time.sleep(0.01)
    assert Path("opened").read_text() == preview.address + "\n"
    assert files_in(".") == ["a.tif", "browser", "opened"]
