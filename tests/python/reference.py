"""The references that the Python package's results are compared with."""

import tempfile
from pathlib import Path

import numpy as np
from support import pixweld

PHOTO = "median(3) | exposure(1.5) | sharpen()"


def by_command(pipeline, pixels, *options):
    """Returns the command line's result for an H x W or H x W x C array, computed on the CPU."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.npy"), Path(folder, "out.npy")
        np.save(source, np.ascontiguousarray(pixels))
        pixweld("run", str(pipeline), source, "-o", result, "--device", "cpu", *options)
        return np.load(result)


def raw_by_command(pipeline, data, raw, *options):
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.raw"), Path(folder, "out.raw")
        source.write_bytes(data.tobytes())
        pixweld("run", pipeline, source, "-o", result, "--raw", raw, "--device", "cpu", *options)
        return result.read_bytes()


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }
