"""Memory formats and colour against FFmpeg: it reads what pixweld writes, and writes what pixweld reads."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from support import assert_same, load, noise, pixweld, save

pytestmark = pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="ffmpeg is not installed")

# FFmpeg treats these two formats as codecs of yuv422p10.
CODECS = {"v210": "v210", "uyvp": "bitpacked"}
EXACT = "flags=neighbor+accurate_rnd+full_chroma_int+full_chroma_inp+bitexact"


@cache
def abilities():
    """Maps each pixel format to its flags: I if FFmpeg converts from it, and O if it converts to it."""
    listing = subprocess.check_output(["ffmpeg", "-v", "error", "-pix_fmts"], text=True)
    rows = [line.split() for line in listing.partition("-----")[2].strip().splitlines()]
    return {row[1]: row[0][:2] for row in rows} | dict.fromkeys(CODECS, "IO")


def their_name(name):
    return f"{name}le" if f"{name}le" in abilities() else name


class Conversions:
    """Collects conversions of raw frames for one run of ffmpeg, which is slow to start."""

    def __init__(self, size):
        self.size = size
        self.inputs = []
        self.outputs = []

    def add(self, source, source_format, target, target_format, scaling=""):
        def describe(name):
            pixels = "yuv422p10le" if name in CODECS else their_name(name)
            return ["-c:v", CODECS.get(name, "rawvideo"), "-pix_fmt", pixels]

        if source_format == "v210":
            self.inputs.append(["-f", "v210"])
        elif source_format == "uyvp":
            self.inputs.append(["-f", "bitpacked", "-pixel_format", "yuv422p10le"])
        else:
            self.inputs.append(["-f", "rawvideo", "-pixel_format", their_name(source_format)])
        self.inputs[-1] += ["-video_size", self.size, "-i", source]
        self.outputs += ["-map", str(len(self.inputs) - 1), "-vf", f"scale={EXACT}{scaling}"]
        self.outputs += [*describe(target_format), "-f", "rawvideo", target]

    def run(self):
        command = ["ffmpeg", "-nostdin", "-v", "error", *sum(self.inputs, []), *self.outputs]
        subprocess.run(command, check=True, timeout=120)


def convert(source, source_format, size, target, target_format, *options):
    pixweld(
        "run",
        "",
        source,
        "--raw",
        f"{source_format}:{size}",
        "--raw-out",
        target_format,
        "-o",
        target,
        *options,
    )


def assert_near(actual, expected, tolerance, name):
    np.testing.assert_allclose(
        actual.ravel(), expected.ravel().astype(float), rtol=0, atol=tolerance, err_msg=name
    )


@pytest.mark.parametrize(
    ("planar", "names"),
    [
        ("yuv420p", ["nv12", "nv21"]),
        ("yuv422p", ["yuyv422", "uyvy422"]),
        ("yuv422p", ["nv16"]),
        ("yuv420p10", ["p010"]),
        ("yuv422p10", ["y210", "v210", "uyvp"]),
    ],
)
def test_yuv_layouts(planar, names):
    if "I" not in abilities()[their_name(names[0])]:
        pytest.skip(f"this FFmpeg cannot convert {names[0]}")
    # The width is no multiple of v210's groups, and FFmpeg 5.1 decodes nothing of fewer than 4 rows of it.
    size = "50x8"
    count = 50 * 8 * (3 if "420" in planar else 4) // 2
    # FFmpeg clips v210 to avoid the code values that SDI reserves.
    planes = noise(count, "u2") % 1016 + 4 if planar.endswith("10") else noise(count)
    planes.tofile("planes")
    ffmpeg = Conversions(size)
    for name in names:
        convert("planes", planar, size, f"our_{name}", name)
        ffmpeg.add(f"our_{name}", name, f"their_reading_{name}", planar)
        if "O" in abilities()[their_name(name)]:
            ffmpeg.add("planes", planar, f"their_{name}", name)
    ffmpeg.run()
    for name in names:
        assert_near(np.fromfile(f"their_reading_{name}", planes.dtype), planes, 0, name)
        # If FFmpeg cannot write a format, use pixweld's file, which FFmpeg has just read correctly.
        source = f"their_{name}" if Path(f"their_{name}").exists() else f"our_{name}"
        assert Path(source).read_bytes() == Path(f"our_{name}").read_bytes(), name
        convert(source, name, size, "our_reading", planar)
        assert_near(np.fromfile("our_reading", planes.dtype), planes, 0, name)


def test_p216():
    # In the limited range, a 16-bit code value is exactly 64 times the 10-bit one.
    planes = noise(50 * 3 * 2, "u2") >> 6
    planes.tofile("planes10")
    (planes << 6).tofile("planes16")
    convert("planes10", "yuv422p10", "50x3", "ours", "p216", "--chroma", "nearest")
    ffmpeg = Conversions("50x3")
    ffmpeg.add("ours", "p216", "their_reading", "yuv422p16")
    ffmpeg.add("planes16", "yuv422p16", "theirs", "p216")
    ffmpeg.run()
    convert("theirs", "p216", "50x3", "our_reading", "yuv422p10", "--chroma", "nearest")
    assert_same(np.fromfile("their_reading", "u2"), planes << 6)
    assert_same(np.fromfile("our_reading", "u2"), planes)


@pytest.mark.parametrize(
    ("plain", "dtype", "channels", "names", "tolerance"),
    [
        ("gray", "u1", 1, ["gray"], 0),
        ("gray16be", ">u2", 1, ["gray16"], 0),
        ("grayf32", "f4", 1, ["grayf32"], 0),
        ("rgb24", "u1", 3, ["rgb24", "bgr24", "gbrp", "rgb0", "bgr0", "0rgb", "0bgr"], 0),
        ("rgba", "u1", 4, ["rgba", "bgra", "argb"], 0),
        ("rgb48be", ">u2", 3, ["rgb48"], 0),
        ("rgba64be", ">u2", 4, ["rgba64"], 0),
        # FFmpeg converts this format through 8-bit YUV, in which two pixels share their chroma.
        ("rgb24", "u1", 3, ["x2rgb10"], 5),
    ],
)
def test_rgb_and_grey_layouts(plain, dtype, channels, names, tolerance):
    pixels = noise((5, 20, channels), dtype.lstrip(">")).squeeze()
    if names == ["x2rgb10"]:
        pixels[:, 1::2] = pixels[:, ::2]
    save("picture.tif", pixels, **({"photometric": "rgb", "extrasamples": (2,)} if channels == 4 else {}))
    pixels.astype(dtype).tofile("plain")
    ffmpeg = Conversions("20x5")
    for name in names:
        pixweld("run", "", "picture.tif", "--raw-out", name, "-o", f"our_{name}")
        ffmpeg.add(f"our_{name}", name, f"their_reading_{name}", plain)
        ffmpeg.add("plain", plain, f"their_{name}", name)
    ffmpeg.run()
    for name in names:
        assert_near(np.fromfile(f"their_reading_{name}", dtype), pixels, tolerance, name)
        depth = ["--type", "u8"] if name == "x2rgb10" else []
        pixweld("run", "", f"their_{name}", "--raw", f"{name}:20x5", "-o", "our_reading.tif", *depth)
        assert_near(load("our_reading.tif"), pixels, tolerance, name)


def test_planar_yuv_has_the_same_colours():
    # The sides are odd, and the gradients so gentle that the choice of chroma filter hardly matters.
    y, x = np.mgrid[:35, :51]
    pixels = np.dstack([220 - x, 30 + x, 20 + y]).astype("u1")
    pixels.tofile("rgb")
    cases = [
        ("yuv420p", "709", "limited"),
        ("yuv422p", "601", "full"),
        ("yuv444p", "2020", "limited"),
        ("yuv420p10", "2020", "full"),
        ("yuv422p10", "601", "limited"),
        ("yuv444p10", "709", "full"),
    ]
    ffmpeg = Conversions("51x35")
    for name, matrix, span in cases:
        convert("rgb", "rgb24", "51x35", f"our_{name}", name, "--matrix", matrix, "--range", span)
        meaning = f":{{0}}_color_matrix=bt{matrix}:{{0}}_range={span}"
        ffmpeg.add(f"our_{name}", name, f"their_reading_{name}", "rgb24", meaning.format("in"))
        ffmpeg.add("rgb", "rgb24", f"their_{name}", name, meaning.format("out"))
    ffmpeg.run()
    for name, matrix, span in cases:
        convert(f"their_{name}", name, "51x35", "our_reading", "rgb24", "--matrix", matrix, "--range", span)
        assert_near(np.fromfile(f"their_reading_{name}", "u1"), pixels, 3, name)
        assert_near(np.fromfile("our_reading", "u1"), pixels, 3, name)
