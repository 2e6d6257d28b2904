"""Frames through pipes: in order, without delay, in bounded memory, and ending properly."""

import contextlib
import io
import json
import os
import select
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from support import (
    PROGRAM,
    SANITIZED,
    assert_same,
    files_in,
    limit_data,
    noise,
    piped,
    pixweld,
    report,
    save,
    y4m,
)

PATIENCE = 60
GRAY = ["--raw", "gray:4x2"]


@contextlib.contextmanager
def running(*arguments, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    with subprocess.Popen([PROGRAM, "run", *arguments], bufsize=0, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def receive(pipe, count):
    data = b""
    while len(data) < count:
        assert select.select([pipe], [], [], PATIENCE)[0], "nothing came"
        part = os.read(pipe.fileno(), count - len(data))
        assert part, "the pipe was closed"
        data += part
    return data


@pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="ffmpeg is not installed")
def test_between_two_ffmpeg_commands():
    source = "ffmpeg -v error -f lavfi -i testsrc2=s=96x64:r=30000/1001 -frames 6 -pix_fmt yuv444p"
    steps = "crop(8, 4, 64, 48) | rotate(90) | invert()"
    # Within the limited range, the inverse of RGB has 251 - Y, 256 - U and 256 - V.
    inverse = ":".join(f"clip({top}-p(X\\,Y)\\,0\\,255)" for top in [251, 256, 256])
    filters = f"crop=64:48:8:4,transpose=clock,geq={inverse}:i=n"
    script = f"""{source} -f yuv4mpegpipe - | "{PROGRAM}" run "{steps}" - -o - |
                     ffmpeg -v error -i - -f yuv4mpegpipe ours.y4m
                 {source} -vf 'format=yuv444p,{filters}' theirs.y4m"""
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], check=True, stdin=subprocess.DEVNULL)
    assert b"W48 H64 F30000:1001 Ip A1:1 C444" in Path("ours.y4m").read_bytes()[:80]
    assert Path("ours.y4m").read_bytes() == Path("theirs.y4m").read_bytes()


@pytest.mark.parametrize(("device", "threads"), [("cpu", "1"), ("cpu", "5"), ("gpu", "2")])
def test_frames_keep_their_order_and_nothing_else_is_written(device, threads, request):
    if device == "gpu":
        request.getfixturevalue("emulator")
    frames = noise((41, 9, 7, 3))
    data, summary = piped("invert()", frames, "--raw", "rgb24:7x9", "--device", device, "--threads", threads)
    assert data == bytes(255 - frames)
    assert "(41 frames): 2583 pixels" in summary
    assert f"device: {device}" in summary


def test_each_frame_is_passed_on_before_the_next_arrives():
    with running("invert()", "-", "-o", "-") as process:
        for n, frame in enumerate(noise((6, 2, 4))):
            header = y4m("W4 H2 Cmono") if n == 0 else b""
            for byte in header + b"FRAME\n" + bytes(frame):
                process.stdin.write(bytes([byte]))
            expected = header + b"FRAME\n" + bytes(255 - frame)
            assert receive(process.stdout, len(expected)) == expected
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


def test_named_pipes_whose_reader_comes_first():
    os.mkfifo("in")
    os.mkfifo("out")
    stream = y4m("W4 H2 Cmono", noise((3, 8)))
    with running("", "in", "-o", "out", "--json") as process, open("out", "rb") as output:
        Path("in").write_bytes(stream)
        assert output.read() == stream
        assert json.load(process.stdout)["frames"] == 3


def test_named_pipes_that_one_program_opens_before_it_writes():
    os.mkfifo("a.y4m")
    os.mkfifo("b.y4m")
    stream = y4m("W4 H2 Cmono", noise((3, 8)))
    with running("", "a.y4m", "b.y4m", "-o", "out", "--threads", "4") as process:
        script = "exec 3>a.y4m 4>b.y4m; tee /dev/fd/3 >&4"
        subprocess.run(["sh", "-c", script], input=stream, check=True, timeout=PATIENCE)
        assert process.wait(PATIENCE) == 0
    assert Path("out/a.y4m").read_bytes() == Path("out/b.y4m").read_bytes() == stream


def test_a_socket_can_be_both_ends():
    ours, theirs = socket.socketpair()
    with ours, theirs, running("invert()", "-", "-o", "-", *GRAY, stdin=theirs, stdout=theirs) as process:
        ours.sendall(bytes(8))
        assert receive(ours, 8) == b"\xff" * 8
        ours.close()
        assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize("names", [("-", "-"), ("/dev/stdin", "/dev/stdout"), ("/dev/fd/0", "/dev/fd/1")])
def test_files_that_the_shell_has_opened_are_used_where_they_stand(names):
    Path("in").write_bytes(b"skip" + bytes(16))
    Path("out").write_bytes(b"older")
    with open("in", "rb", buffering=0) as source, open("out", "ab") as target:
        source.seek(4)
        with running("invert()", names[0], "-o", names[1], *GRAY, stdin=source, stdout=target) as process:
            assert process.wait(PATIENCE) == 0
    assert Path("out").read_bytes() == b"older" + b"\xff" * 16


def test_an_input_is_not_written_through_a_standard_stream():
    Path("a").write_bytes(bytes(8))
    with open("a", "ab") as target, running("", "a", "-o", "-", *GRAY, stdout=target) as process:
        assert process.wait(PATIENCE) == 2
    with open("a") as source:
        assert "replace the input" in pixweld("run", "", "-", "-o", "a", *GRAY, stdin=source, status=2).stderr
    assert Path("a").read_bytes() == bytes(8)


def test_a_short_last_frame_is_an_error_after_the_whole_ones():
    data, error = piped("", bytes(range(43)), *GRAY, status=1)
    assert data == bytes(range(40))
    assert "frame 5 is short: expected 8 bytes for gray at 4x2, got 3" in error
    Path("out.raw").write_text("older")
    pixweld("run", "", "-", "-o", "out.raw", *GRAY, input="x" * 43, status=1)
    assert Path("out.raw").read_text() == "older"


@pytest.mark.parametrize("sent", [b"", y4m("W4 H2 Cmono", [bytes(8)])], ids=["header", "frame"])
def test_a_closed_output_ends_it_quietly_while_the_input_is_idle(sent):
    with running("", "-", "-o", "-") as process:
        process.stdin.write(sent)
        assert receive(process.stdout, len(sent)) == sent
        process.stdout.close()
        assert process.wait(PATIENCE) == 0
        assert process.stderr.read() == b""


@pytest.mark.parametrize("end", ["close", "interrupt"])
def test_an_endless_stream_ends_while_its_output_is_full(end):
    with running("", "/dev/zero", "-o", "-", "--raw", "gray:2000x1000") as process:
        receive(process.stdout, 1)
        process.stdout.close() if end == "close" else process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == (0 if end == "close" else -signal.SIGINT)
        assert (b"interrupted" in process.stderr.read()) == (end == "interrupt")


def test_an_interruption_ends_a_wait_for_input_and_leaves_no_file():
    with running("", "-", "-o", "out.raw", "--raw", "gray:2000x1000") as process:
        # This is more than a pipe holds, so pixweld is reading when the write returns.
        process.stdin.write(bytes(4_000_000))
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
    assert files_in(".") == []


def test_a_failed_write_ends_a_wait_for_input():
    with running("", "-", "-o", "/dev/full", *GRAY) as process:
        process.stdin.write(bytes(8))
        assert process.wait(PATIENCE) == 1
        assert b"No space left" in process.stderr.read()


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
def test_memory_does_not_grow_with_the_stream():
    arguments = ["", "/dev/zero", "-o", "-", "--raw", "gray:2000x1000", "--threads", "2"]
    with running(*arguments, preexec_fn=limit_data(80)) as process:
        for _ in range(150):
            receive(process.stdout, 2_000_000)


@pytest.mark.skipif(SANITIZED, reason="a heavy stream takes the sanitizers too long")
@pytest.mark.usefixtures("emulator")
def test_auto_turns_to_the_gpu_once_a_stream_has_proved_heavy(monkeypatch):
    monkeypatch.setenv("PIXWELD_EMULATOR_FAIL", "cuInit:1")
    arguments = [
        "|".join(["gamma(1.001)"] * 100),
        "-",
        "-o",
        "b",
        "--raw",
        "gray16:200x100",
        "--threads",
        "1",
    ]
    for frames, tries in [(2, False), (200, True)]:
        result = report(*arguments, input="\0" * 40_000 * frames)
        assert result["frames"] == frames
        assert ("no usable GPU" in result["notes"][0]) == tries


def test_a_tiff_or_a_text_matrix_passes_through_too():
    pixels = save("a.tif", noise((300, 1000)), compression="zlib")
    data, _ = piped("correlate([[1], [0], [0]], wrap)", Path("a.tif").read_bytes())
    assert_same(tifffile.imread(io.BytesIO(data)), np.roll(pixels, 1, 0))
    assert piped("rotate(90)", b"1 2\n3 4\n", "--format", "csv")[0] == b"3,1\n4,2\n"


def test_frames_that_lack_their_format_are_refused_without_being_stored():
    assert "--raw FORMAT:WxH" in pixweld("run", "", "/dev/zero", "-o", "b.y4m", status=1).stderr
    for options in [[], GRAY]:
        assert "empty" in piped("", b"", *options, status=1)[1]
