"""past_2_31.py FOLDER DEVICE...: runs the pixweld on the PATH on a 30000x30000 RGB TIFF.

Offsets pass 2^31 in the input, and 2^32 in the 16-bit output, which must be BigTIFF. It needs 5.4 GB in
FOLDER for each device. It reads and writes TIFF itself, so that NumPy is all that must be installed.
"""

import struct
import subprocess
import sys
from pathlib import Path

import numpy as np

SIDE = 30_000
ROW_BYTES = 3 * SIDE
# The rows with data: the first, the last, and those around byte 2^31 at either bit depth.
MARKED_ROWS = [0, 2**30 // ROW_BYTES, 2**31 // ROW_BYTES, 2**31 // ROW_BYTES + 1, SIDE - 1]


def input_row(y):
    if y not in MARKED_ROWS:
        return np.zeros((SIDE, 3), "i8")
    return np.random.default_rng(y).integers(0, 256, (SIDE, 3))


def write_input(path):
    """Writes a TIFF of one strip, as a sparse file in which only the marked rows have data."""
    start = 256
    fields = {
        256: SIDE,
        257: SIDE,
        258: 8,
        259: 1,
        262: 2,
        273: start,
        277: 3,
        278: SIDE,
        279: SIDE * ROW_BYTES,
    }
    with open(path, "wb") as file:
        file.write(b"II*\0" + struct.pack("<IH", 8, len(fields)))
        for tag, value in fields.items():
            file.write(struct.pack("<HHII", tag, 4, 1, value))
        for y in MARKED_ROWS:
            file.seek(start + y * ROW_BYTES)
            file.write(input_row(y).astype("u1").tobytes())


def read_fields(data, big):
    """Returns the integer tags of the first directory."""
    word, count_type = (np.dtype("<u8"),) * 2 if big else (np.dtype("<u4"), np.dtype("<u2"))

    def numbers(kind, place, count=1):
        return np.frombuffer(data, kind, count, place).tolist()

    (directory,) = numbers(word, word.itemsize)
    fields = {}
    for n in range(numbers(count_type, directory)[0]):
        entry = directory + count_type.itemsize + n * (4 + 2 * word.itemsize)
        tag, kind = numbers("<u2", entry, 2)
        count, pointer = numbers(word, entry + 4, 2)
        if size := {3: 2, 4: 4, 16: 8}.get(kind):
            place = entry + 4 + word.itemsize if size * count <= word.itemsize else pointer
            fields[tag] = numbers(f"<u{size}", place, count)
    return fields


def check(path, dtype, big, expected_row):
    data = np.memmap(path, "u1", "r")
    assert bytes(data[:4]) == (b"II+\0" if big else b"II*\0")
    assert len(data) > (2**32 if big else 2**31)
    fields = read_fields(data, big)
    assert fields[256] == fields[257] == [SIDE]
    assert sum(fields[279]) == SIDE * ROW_BYTES * np.dtype(dtype).itemsize
    for y in sorted(
        {min(max(marked + step, 0), SIDE - 1) for marked in MARKED_ROWS for step in range(-2, 3)}
    ):
        strip, row = divmod(y, fields[278][0])
        samples = np.frombuffer(data, dtype, (row + 1) * ROW_BYTES, fields[273][strip])[-ROW_BYTES:]
        assert np.abs(samples.reshape(SIDE, 3) - expected_row(y)).max() <= 0.51, f"row {y} is wrong"


def inverted(y):
    return 255 - input_row(y)


def blurred_and_widened(y):
    return sum(input_row(min(max(y + step, 0), SIDE - 1)) for step in (-1, 0, 1)) * 257 / 3


def main(folder, *devices):
    source = Path(folder, "large.tif")
    write_input(source)
    for pipeline, name, dtype, big, expected_row in [
        ("invert()", "u8", "u1", False, inverted),
        ("box([1, 3])", "u16", "<u2", True, blurred_and_widened),
    ]:
        outputs = [Path(folder, f"large-{n}.tif") for n in range(len(devices))]
        # The runs go in parallel, as each mostly waits for its one file to be written.
        runs = [
            subprocess.Popen(
                ["pixweld", "run", pipeline, source, "-o", output, "--type", name, "--device", device]
            )
            for device, output in zip(devices, outputs, strict=True)
        ]
        try:
            assert [run.wait() for run in runs] == [0] * len(runs)
            check(outputs[0], dtype, big, expected_row)
            for other in outputs[1:]:
                subprocess.run(["cmp", outputs[0], other], check=True)
        finally:
            for output in outputs:
                output.unlink(missing_ok=True)
        print(f"the marks are there, on {' and '.join(devices)}: {pipeline}, to {name}", flush=True)
    source.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
