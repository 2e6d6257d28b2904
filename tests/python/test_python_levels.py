"""Levels and types in calls on arrays."""

import pickle
import re
from pathlib import Path

import numpy as np
import pixweld as pw
import pytest

da = pytest.importorskip("dask.array")

CODES = np.arange(256, dtype="u1").reshape(16, 16)
MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def test_the_offered_spellings_are_python():
    with pytest.raises(pw.UsageError) as refusal:
        pw.box(1, "constant", 114)(CODES)
    assert "box(1, border='constant', fill=114, units='stored')" in str(refusal.value)
    with pytest.raises(pw.UsageError) as refusal:
        pw.threshold(127)(CODES)
    for call in re.search(r"write (.*) or (.*)\. If", str(refusal.value)).groups():
        assert (eval(call, vars(pw))(CODES) == 255 * (CODES > 127)).all()


def test_units_survive_text_pickles_and_joining():
    def copied(pipeline):
        return pickle.loads(pickle.dumps(pw.Pipeline() | pipeline))

    assert str(pw.threshold(127)) == "threshold(127)"
    with pytest.raises(pw.UsageError, match="stored"):
        copied(pw.threshold(127))(CODES)
    assert not copied(pw.threshold(127, units="fraction"))(CODES).any()
    assert (copied(pw.clamp(16, units="stored"))(CODES) == CODES.clip(16)).all()
    chunked = pw.clamp(16, 235, units="stored")(da.from_array(CODES, chunks=8))
    assert (chunked.compute() == CODES.clip(16, 235)).all()


def test_normalize_gives_float32():
    prepare = pw.resize(4, 4) | pw.normalize(MEAN, DEVIATION)
    image = np.full((8, 8, 3), (100, 100, 200), "u1")
    expected = (image[:4, :4] / 255 - MEAN) / DEVIATION
    results = [
        prepare(image),
        prepare(da.from_array(image, chunks=(4, 4, 3))).compute(),
        prepare(image[..., ::-1], format="bgr24")[..., ::-1],
    ]
    for result in results:
        assert result.dtype == "f4"
        np.testing.assert_allclose(result, expected, atol=1e-5)
    white = np.array([[235] * 2] * 2 + [[128] * 2], "u1")
    assert pw.normalize(0.5, 0.25)(white, format="nv12") == pytest.approx(np.full((2, 2, 3), 2), abs=1e-5)
    assert (pw.normalize(0, 1)(white, format="nv12", out_format="nv12") == white).all()


def test_out_names_the_type_of_normalize():
    stretch = pw.normalize(64, 127.5, units="stored")
    assert (stretch(CODES, out=np.empty((16, 16), "f2")) == ((CODES - 64.0) / 127.5).astype("f2")).all()
    image = CODES.copy()
    stretch(image, out=image)
    assert (image == np.clip(2 * CODES.astype(int) - 128, 0, 255)).all()


def test_labels_need_a_choice():
    labels, copy = np.array([[0, 3, 15]], "u1"), pw.Pipeline()
    with pytest.raises(pw.UsageError, match=r"keep.values.*rescale"):
        copy(labels, dtype="i4")
    with pytest.raises(pw.UsageError, match="contradict"):
        copy(labels, dtype="i4", keep_values=True, rescale=True)
    assert copy(labels, dtype="i4", keep_values=True).tolist() == [[0, 3, 15]]
    assert copy(labels, dtype="i2", rescale=True).tolist() == [[0, 385, 1927]]
    pw.write("a.npy", labels, dtype="i2", rescale=True)
    assert np.load("a.npy").tolist() == [[0, 385, 1927]]


def test_clipping_is_checked_for_files_only():
    heights = np.full((2, 2), 700, "f4")
    assert (pw.Pipeline()(heights, dtype="u2") == 65535).all()
    with pytest.raises(pw.FileError, match=r"keep.values"):
        pw.write("a.tif", heights, dtype="u2")


def test_an_array_from_a_file_has_the_white_of_the_file():
    Path("a.pgm").write_bytes(b"P5 16 16 1000\n" + CODES.astype(">u2").tobytes())
    counts = pw.read("a.pgm")
    with pytest.raises(pw.UsageError, match="white is 1000"):
        pw.threshold(127)(counts)
    assert (pw.threshold(127, units="stored")(counts) == 1000 * (CODES > 127)).all()
    np.testing.assert_allclose(pw.normalize(0, 1)(counts), CODES / 1000, atol=1e-6)
