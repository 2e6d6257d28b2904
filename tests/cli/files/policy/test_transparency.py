"""A format that cannot store alpha or gamma gets the picture as a viewer would have shown it."""

import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from support import assert_same, noise, pixweld

RGBA = noise((16, 24, 4))


def composited(pixels, background):
    alpha = pixels[..., -1:] / 255
    return pixels[..., :-1] * alpha + np.array(background) * (1 - alpha)


@pytest.mark.parametrize(
    ("options", "background"),
    [([], 255), (["--background", "black"], 0), (["--background", "#2080ff"], (32, 128, 255))],
)
@pytest.mark.parametrize("channels", [2, 4])
def test_alpha_is_composited_on_the_background(options, background, channels):
    Image.fromarray(RGBA[..., -channels:]).save("in.png")
    assert "no transparency" in pixweld("run", "", "in.png", "-o", "out.pnm", *options).stderr
    actual = np.atleast_3d(Image.open("out.pnm"))
    np.testing.assert_allclose(actual, composited(RGBA[..., -channels:], background), atol=0.501)


def test_the_steps_come_first_and_their_result_is_clipped():
    Image.fromarray(RGBA).save("in.png")
    for output in (["out.png"], ["out.ppm", "--background", "black"]):
        pixweld("run", "invert() | exposure(3) | resize(40, 30)", "in.png", "-o", *output)
    np.testing.assert_allclose(
        Image.open("out.ppm"), composited(np.asarray(Image.open("out.png")), 0), atol=1.5
    )


@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_a_colour_under_alpha_0_does_not_show(mode):
    Image.new("RGBA", (16, 16), (255, 0, 0, 0)).convert(mode).save("in.png")
    pixweld("run", "", "in.png", "-o", "out.jpg")
    assert (np.asarray(Image.open("out.jpg")) == 255).all()
    pixweld("run", "", "in.png", "-o", "out.y4m")
    assert Path("out.y4m").read_bytes().endswith(bytes([235] * 256 + [128] * 512))


def test_numpy_keeps_alpha_as_a_channel():
    Image.fromarray(RGBA).save("in.png")
    pixweld("run", "", "in.png", "-o", "out.npy")
    assert_same(np.load("out.npy"), RGBA)


@pytest.mark.parametrize(
    ("pipeline", "gamma", "expected"), [("", 1, 137), ("transfer(linear, srgb)", 1, 137), ("", 0.45455, 64)]
)
def test_a_png_looks_the_same_as_a_jpeg_whatever_its_gamma(pipeline, gamma, expected):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", round(gamma * 100_000)))
    Image.new("RGB", (16, 16), (64, 64, 64)).save("in.png", pnginfo=chunks)
    pixweld("run", pipeline, "in.png", "-o", "out.jpg")
    np.testing.assert_allclose(Image.open("out.jpg"), expected, atol=1)


def test_the_gpu_composites_alike(emulator):
    Image.fromarray(RGBA).save("in.png")
    for device in ("cpu", "gpu"):
        pixweld("run", "exposure(2)", "in.png", "-o", f"{device}.ppm", "--device", device)
    assert Path("gpu.ppm").read_bytes() == Path("cpu.ppm").read_bytes()
