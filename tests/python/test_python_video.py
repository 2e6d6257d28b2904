"""Frames in Python: padded pixels, the matrix, chroma and sizes."""

from pathlib import Path

import numpy as np
import pixweld as pw
import pytest
from PIL import Image
from support import assert_same, noise, y4m


def flat_nv12(width, height, y, u, v):
    return np.vstack([np.full((height, width), y), np.tile([u, v], (height // 2, width // 2))]).astype("u1")


@pytest.mark.parametrize(
    ("name", "rgb", "unused"),
    [("rgb0", [0, 1, 2], 3), ("bgr0", [2, 1, 0], 3), ("0rgb", [1, 2, 3], 0), ("0bgr", [3, 2, 1], 0)],
)
def test_padded_pixels(name, rgb, unused):
    pixels = noise((6, 8, 4))
    expected = pixels[:, ::-1].copy()
    expected[..., unused] = 255
    flip = pw.flip("horizontal")
    assert_same(flip(pixels, format=name), expected)
    assert_same(flip(pixels, format=name, out_format="rgb24"), expected[..., rgb])
    assert_same(flip(pixels[..., rgb], out_format=name), expected)
    assert pw.gray()(pixels, format=name).shape == (6, 8)
    pw.write("a.png", pixels, format=name)
    assert_same(np.asarray(Image.open("a.png")), pixels[..., rgb])
    with pytest.raises(ValueError, match="has no alpha"):
        flip(pixels, format=name, alpha="straight")


def test_padded_pixels_in_chunks():
    dask = pytest.importorskip("dask.array")
    pixels = np.tile(np.array([10, 20, 30, 0], "u1"), (12, 16, 1))
    result = pw.resize(8, 6)(dask.from_array(pixels, (5, 7, 4)), format="bgr0").compute()
    assert_same(result, np.tile(np.array([10, 20, 30, 255], "u1"), (6, 8, 1)))


def test_each_frame_of_a_list_has_the_matrix_of_its_size():
    # These are the code values of (191, 0, 0) by BT.601 and by BT.709.
    frames = [flat_nv12(16, 2, 65, 100, 212), flat_nv12(1280, 2, 51, 109, 212)]
    for pixels in pw.Pipeline()(frames, format="nv12", out_format="rgb24"):
        assert np.abs(pixels.astype(int) - (191, 0, 0)).max() <= 2
    assert_same(pw.resize(1280, 2)(frames[0], format="nv12"), flat_nv12(1280, 2, 65, 100, 212))
    assert_same(pw.resize(1280, 2)(np.array([[[191, 0, 0]]], "u1"), out_format="nv12"), frames[1])


def test_a_flip_keeps_chroma_and_a_derived_side_is_even():
    frame = noise((27, 22))
    assert_same(pw.flip("vertical")(frame, format="nv12"), np.vstack([frame[17::-1], frame[:17:-1]]))
    assert pw.resize(height=6)(frame, format="nv12").shape == (9, 8)
    assert pw.resize(height=6)(noise((18, 22, 3)), out_format="nv12").shape == (9, 8)


def test_read_expands_grey_of_limited_range():
    Path("a.y4m").write_bytes(y4m("W2 H1 Cmono XCOLORRANGE=LIMITED", [[16, 235]]))
    assert pw.read("a.y4m").tolist() == [[0, 255]]
