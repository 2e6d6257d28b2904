"""Builds TIFFs byte by byte, for the cases that no library writes."""

import struct
from pathlib import Path

import numpy as np
import tifffile
from support import report

SHORTS = {258, 259, 262, 266, 274, 277, 284, 317, 320, 332, 338, 339, 512, 530}


def entry_of(tag, value):
    """Returns the TIFF type number, the count and the array for a tag's value. Floats become rationals."""
    if isinstance(value, str):
        return 2, len(value) + 1, np.frombuffer(value.encode() + b"\0", "u1")
    if isinstance(value, bytes):
        return 1, len(value), np.frombuffer(value, "u1")
    values = np.atleast_1d(value)
    if values.dtype.kind == "f":
        return 5, len(values), np.stack([np.rint(values * 10000), values * 0 + 10000], 1).astype("u4")
    return (3, len(values), values.astype("u2")) if tag in SHORTS else (4, len(values), values.astype("u4"))


def build(path, shape, blocks, fields, order="<"):
    """Writes a TIFF, grey and of one strip unless `fields` say otherwise. A block of None is left out."""
    sizes = [len(block or b"") for block in blocks]
    offsets = [8 + sum(sizes[:n]) if size else 0 for n, size in enumerate(sizes)]
    body = b"".join(block or b"" for block in blocks)
    body += bytes(len(body) % 2)
    places = {324: offsets, 325: sizes} if 322 in fields else {273: offsets, 279: sizes}
    fields = {256: shape[1], 257: shape[0], 258: 8, 259: 1, 262: 1} | places | fields
    entries = b""
    for tag, value in sorted(fields.items()):
        kind, count, values = entry_of(tag, value)
        data = values.astype(values.dtype.newbyteorder(order)).tobytes()
        if len(data) > 4:
            data, body = struct.pack(order + "I", 8 + len(body)), body + data + bytes(len(data) % 2)
        entries += struct.pack(order + "HHI", tag, kind, count) + data.ljust(4, b"\0")
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(body))
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(header + body + struct.pack(order + "H", len(fields)) + entries + bytes(4))


def packed(codes, bits):
    """Packs samples of `bits` bits, the most significant bit first, with each row padded to whole bytes."""
    digits = codes.astype("i8").reshape(len(codes), -1, 1) >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(codes), -1).astype("u1"), axis=1).tobytes()


def picture(path):
    """Returns the first page with its channels interleaved."""
    with tifffile.TiffFile(path) as file:
        page = file.pages[0]
        return page.asarray().transpose(1, 2, 0) if page.axes == "SYX" else page.asarray()


def copy_all(*options, status=0):
    """Copies the folder `in` to `out`, and returns the report's entry of each file, by the file's stem."""
    files = report("", "in", "-o", "out", "--compress", "none", *options, status=status)["files"]
    return {Path(file["input"]).stem: file for file in files}
