"""NumPy's arrays, with NumPy as the reference."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from support import (
    SANITIZED,
    assert_same,
    files_in,
    limit_data,
    load,
    noise,
    piped,
    pixweld,
    run_numbered,
    save,
    tags,
)

TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"]


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def forged(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def header_for(shape, order=False):
    return forged(str({"descr": "|u1", "fortran_order": order, "shape": shape}))


def test_every_type_in_any_order_comes_out_as_numpy_would_save_it():
    arrays = [noise(shape, dtype) for dtype in TYPES for shape in [(5, 7), (6, 4, 3)]]
    arrays += [noise(shape) for shape in [(1, 1), (1, 9), (9, 1), (5, 2, 256)]]
    ways = [("<", "C", (1, 0)), (">", "C", (2, 0)), ("<", "F", (3, 0)), (">", "F", (1, 0))]
    contents = [
        saved(array.astype(array.dtype.newbyteorder(bytes_), order=order), version)
        for array in arrays
        for bytes_, order, version in ways
    ]
    for n, file in enumerate(run_numbered("npy", contents)):
        assert Path(file["output"]).read_bytes() == saved(arrays[n // len(ways)])
        assert file["warnings"] == []
    assert piped("", contents[-1])[0] == saved(arrays[-1])


def test_channels_are_colours_but_never_alpha():
    arrays = [noise((5, 6, channels)) for channels in [2, 3, 4, 5]] + [noise((5, 6, 1))]
    files = run_numbered("npy", list(map(saved, arrays)), "--format", "tif")
    meanings = [(1, (0,)), (2, None), (2, (0,)), (1, (0,) * 4), (1, None)]
    for array, meaning, file in zip(arrays, meanings, files, strict=True):
        assert_same(load(file["output"]), array.squeeze())
        assert (tags(file["output"])[262], tags(file["output"]).get(338)) == meaning


@pytest.mark.parametrize("order", ["C", "F"])
def test_large_arrays_go_through_in_bands(order):
    arrays = [noise((4100, 70, 2)), noise((1100, 90), "f8"), noise((3, 50001), "i2"), noise((1203, 99), "i4")]
    contents = [saved(np.asarray(array, order=order)) for array in [*arrays[:3], arrays[3].astype("i8")]]
    for array, file in zip(arrays, run_numbered("npy", contents), strict=True):
        assert_same(np.load(file["output"]), array)
    pixweld("run", "correlate([[1], [0], [0]], border=wrap)", "0.npy", "-o", "wrapped.npy")
    assert_same(np.load("wrapped.npy"), np.roll(arrays[0], 1, 0))
    pixweld("run", "crop(3, 1001, 50, 90)", "1.npy", "-o", "cropped.npy")
    assert_same(np.load("cropped.npy"), arrays[1][1001:1091, 3:53])


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need more address space")
def test_fortran_order_is_not_held_in_memory_to_transpose_it():
    array = np.lib.format.open_memmap("a.npy", "w+", "f8", (16384, 1024), fortran_order=True)
    array[-1, 5] = 7
    array.flush()
    pixweld("run", "", "a.npy", "-o", "b.npy", "--threads", "2", preexec_fn=limit_data(96))
    assert_same(np.load("b.npy", "r")[-1].view(np.ndarray), array[-1].view(np.ndarray))


def test_bool_is_black_and_white():
    mask = noise((4, 9)) > 100
    [file] = run_numbered("npy", [saved(mask)])
    assert_same(np.load(file["output"]), mask.astype("u1") * 255)


def test_64_bit_integers_become_a_type_that_holds_them():
    cases = [
        ([0, 255], "<i8", "i4"),
        ([-(2**31), 2**31 - 1], ">i8", "i4"),
        ([0, 2**31], "<i8", "u4"),
        ([1, 2**32 - 1], ">u8", "u4"),
        ([-1, 2**31], "<i8", "f8"),
        ([-(2**63), 2**53 - 1], "<i8", "f8"),
        ([2**63, 2**64 - 2**11], "<u8", "f8"),
    ]
    files = run_numbered("npy", [saved(np.array([values], stored)) for values, stored, _ in cases])
    for (values, _, dtype), file in zip(cases, files, strict=True):
        assert_same(np.load(file["output"]), np.array([values], dtype))
        assert f"64-bit integers are read as {dtype[0]}{8 * int(dtype[1])}" in file["warnings"][0]


def test_headers_of_other_writers():
    headers = [
        "{'descr': '<u1', 'fortran_order': False, 'shape': (2L, 3L), }\n",
        '{"shape":(2,3,),"fortran_order":False,"descr":"u1"}',
        " { 'descr' : '=u1' ,\n 'fortran_order' : False , 'shape' : ( 2 , 3 ) }  ",
    ]
    for content, file in zip(
        contents := [forged(each, b"abcdef") for each in headers], run_numbered("npy", contents), strict=True
    ):
        assert_same(np.load(file["output"]), np.frombuffer(content[-6:], "u1").reshape(2, 3))


def test_what_is_no_image_is_refused_by_name_and_damage_by_its_cause():
    good = saved(noise((2, 3)))
    faults = [
        (saved(np.array([[None]])), "object arrays"),
        (saved(np.zeros((2, 2), [("r", "u1"), ("é核", "f4")]), (3, 0)), "structured arrays"),
        (saved(np.zeros((2, 2), "c8")), "complex arrays ('<c8') are not supported: save np.abs"),
        (saved(np.array([["a"]])), "string arrays"),
        (saved(np.zeros((2, 2), "M8[s]")), "datetime arrays"),
        (good.replace(b"'|u1', ", b"'<f16',"), "f128 arrays"),
        (saved(np.array([[0, 2**53 + 1]])), "64-bit integers are not supported where"),
        (saved(np.array([[2**64 - 1]], "u8")), "64-bit integers are not supported where"),
        (saved(np.array(1.0)), "0-dimensional"),
        (saved(np.zeros(6)), "1-dimensional arrays, such as this of shape (6,), are not supported: reshape"),
        (saved(np.zeros((1, 1, 2, 2, 3))), "5-dimensional"),
        (saved(np.zeros((3, 2, 257))), "channels-first, give --axes chw"),
        (saved(np.zeros((0, 3))), "the array is empty"),
        (good[:-1], "truncated NumPy file: the shape (2, 3) needs 6 bytes, but 5 are left"),
        (good[:50], "it ends in its header"),
        (good[:7], "it ends in its header"),
        (header_for((100000, 100000)), "truncated"),
        (header_for((100000, 100000), True), "truncated"),
        (header_for((2**32, 2**32)), "past the limit"),
        (header_for((2**64, 1)), "expected the length of a side"),
        (header_for((-2, 3)), "expected the length of a side"),
        (header_for((2, 3), 1), "expected 'False'"),
        (forged("{'descr': '|u1', 'shape': (1, 1)}", b"a"), "it needs all of"),
        (good.replace(b"v\0", b"w\0", 1) + b"a", "expected its end"),
        (good.replace(b"\1", b"\4", 1), "version 4.0"),
    ]
    files = run_numbered("npy", [content for content, _ in faults], status=1)
    for (content, words), file in zip(faults, files, strict=True):
        assert words in (file["error"] or ""), content
    assert files_in("out") == []
    assert "cannot be run: complex arrays" in " ".join(pixweld("info", "2.npy").stdout.split())


def test_what_may_be_meant_otherwise_is_named():
    files = run_numbered("npy", [saved(noise((3, 16, 16))), saved(noise((2, 3))) * 2])
    assert "if it is channels-first" in files[0]["warnings"][0]
    assert "the 134 bytes after its array" in files[1]["warnings"][0]


def test_what_an_array_cannot_hold():
    tifffile.imwrite("pages.tif", noise((2, 5, 6)), photometric="minisblack")
    assert "--page" in pixweld("run", "", "pages.tif", "-o", "a.npy", status=1).stderr
    assert not Path("a.npy").exists()
    pixels = save("a.tif", noise((3, 3, 4)), photometric="rgb", extrasamples=[2], description="a scan")
    warnings = pixweld("run", "", "a.tif", "-o", "a.npy").stderr
    assert "cannot mark channel 3 as straight alpha" in warnings
    assert "no description" in warnings
    assert_same(np.load("a.npy"), pixels)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (saved(np.array([[1, 2]], "i8")), "64-bit integers"),
        (saved(np.array([[True, False]])), "booleans"),
        (saved(np.zeros((2, 2), "u1")) * 2, "after its array"),
    ],
    ids=["long", "bool", "two arrays"],
)
def test_an_array_that_would_not_come_back_is_not_replaced(content, words):
    Path("a.npy").write_bytes(content)
    assert words in pixweld("run", "", "a.npy", "-o", "a.npy", "--in-place", status=1).stderr
    assert Path("a.npy").read_bytes() == content
