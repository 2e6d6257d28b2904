"""What all the Python tests share: running pixweld, and writing and reading simple images."""

import json
import os
import resource
import struct
import subprocess
from pathlib import Path

import numpy as np
import tifffile

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("PIXWELD_BUILD", "build")
PROGRAM = BUILD / "bin/pixweld"
SANITIZED = BUILD.name == "sanitize"


def pixweld(*arguments, status=0, **options):
    """Runs the program and checks its exit status, unless `status` is None. A sanitizer's report fails."""
    result = subprocess.run(
        [PROGRAM, *arguments], capture_output=True, text=True, errors="replace", timeout=120, **options
    )
    assert "Sanitizer" not in result.stderr, result.stderr
    assert "runtime error" not in result.stderr, result.stderr
    assert status is None or result.returncode == status, result.stderr
    return result


def report(*arguments, **options):
    """Runs `pixweld run`, and returns its JSON report."""
    return json.loads(pixweld("run", *arguments, "--json", **options).stdout)


def run_numbered(extension, contents, *options, pipeline="", status=0):
    """Runs a file for each of `contents` into `out`, and returns their results."""
    names = [f"{n}.{extension}" for n in range(len(contents))]
    for name, content in zip(names, contents, strict=True):
        Path(name).write_bytes(content)
    return report(pipeline, *names, "-o", "out", *options, status=status)["files"]


def write_inputs(extension, files):
    """Writes `files`, which maps stems to bytes, into the new folder `in`."""
    Path("in").mkdir()
    for name, data in files.items():
        Path(f"in/{name}.{extension}").write_bytes(data)


def assert_all_refused(extension, cases, pipelines=("",)):
    """Checks that every file fails. `cases` maps each name to its bytes and part of its error message."""
    write_inputs(extension, {name: data for name, (data, _) in cases.items()})
    for pipeline in pipelines:
        files = report(pipeline, "in", "-o", "out", status=1)["files"]
        for file in files:
            assert cases[Path(file["input"]).stem][1] in file["error"], file
        assert len(files) == len(cases)
        assert files_in("out") == []


def noise(shape, dtype="u1", seed=0):
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return random.normal(0.5, 1, shape).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def save(path, pixels=None, **options):
    """Writes a plain TIFF and returns its pixels."""
    pixels = noise((9, 14, 3)) if pixels is None else pixels
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if pixels.ndim == 3:
        options.setdefault("planarconfig", "contig")
    options.setdefault("photometric", "rgb" if pixels.shape[2:] == (3,) else "minisblack")
    options.setdefault("metadata", None)
    tifffile.imwrite(path, pixels, **options)
    return pixels


def load(path):
    return tifffile.imread(path, key=0)


def tags(path):
    with tifffile.TiffFile(path) as file:
        return {tag.code: tag.value for tag in file.pages[0].tags}


def exposed(pixels, gain=1.5):
    """Returns the expected result of `exposure(gain)`."""
    if pixels.dtype.kind == "f":
        return (pixels.astype("f4") * np.float32(gain)).astype(pixels.dtype)
    limits = np.iinfo(pixels.dtype)
    return np.clip(np.rint(pixels.astype("f8") * gain), limits.min, limits.max).astype(pixels.dtype)


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if not path.is_dir())


def forge(path, fields, data=b""):
    """Writes a TIFF by hand: `data` at offset 8, and then a directory of single numbers."""
    entries = [struct.pack("<HHII", tag, 4, 1, value) for tag, value in sorted(fields.items())]
    directory = struct.pack("<H", len(entries)) + b"".join(entries) + bytes(4)
    Path(path).write_bytes(b"II*\0" + struct.pack("<I", 8 + len(data)) + data + directory)


def whole_numbers(shape, seed=0):
    """Returns float32 noise of whole numbers, on which filters with whole weights are exact."""
    return noise(shape, seed=seed).astype("f4")


def save_pages(path, heights, width, **options):
    """Writes a TIFF with a page of `whole_numbers` for each of `heights`, and returns the pages."""
    pages = [whole_numbers((height, width), height) for height in heights]
    with tifffile.TiffWriter(path) as file:
        for pixels in pages:
            file.write(pixels, metadata=None, **options)
    return pages


def assert_pages(path, expected):
    with tifffile.TiffFile(path) as file:
        for page, pixels in zip(file.pages, expected, strict=True):
            assert_same(page.asarray(), pixels)


def limit_data(mebibytes):
    """Returns a `preexec_fn` that limits the process's data memory."""
    return lambda: resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20, mebibytes << 20))


def y4m(header, frames=(), tags=None):
    """Returns a Y4M stream. `tags` has the text that follows the word FRAME for each frame."""
    marks = [f"FRAME{each}\n".encode() for each in tags or [""] * len(frames)]
    body = b"".join(mark + bytes(frame) for mark, frame in zip(marks, frames, strict=True))
    return f"YUV4MPEG2 {header}\n".encode() + body


def piped(pipeline, data, *options, status=0):
    """Runs from standard input to standard output, and returns the bytes and the messages."""
    command = [PROGRAM, "run", pipeline, "-", "-o", "-", *options]
    result = subprocess.run(command, input=bytes(data), capture_output=True, timeout=120)
    messages = result.stderr.decode()
    assert result.returncode == status, messages
    assert "Sanitizer" not in messages, messages
    return result.stdout, messages
