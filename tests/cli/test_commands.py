"""The commands that write no image: help, steps, info, explain and devices."""

import re

from support import ROOT, noise, pixweld, save


def test_help_and_version():
    assert re.fullmatch(r"pixweld \d+\.\d+\.\d+\n", pixweld("--version").stdout)
    for command in ["run", "preview", "info", "steps", "formats", "explain", "devices"]:
        assert command in pixweld("--help").stdout
        assert f"Example:\n  pixweld {command}" in pixweld(command, "--help").stdout
    assert "Usage" in pixweld(status=2).stderr
    assert "frobnicate" in pixweld("frobnicate", status=2).stderr


def test_steps():
    text = pixweld("steps", "clamp").stdout
    assert text.startswith("clamp(low=0, high=1, units=auto)\n")
    assert "example: clamp(" in text
    assert "did you mean 'clamp'" in pixweld("steps", "clmap", status=2).stderr


def test_the_manual_has_every_option():
    names = re.findall(r"--[a-z-]{3,}", pixweld("run", "--help").stdout)
    assert len(names) >= 12
    manual = (ROOT / "docs/command-line.md").read_text()
    assert [name for name in names if name not in manual] == []


def test_info():
    extras = [(42113, "s", 0, "-9999"), (33922, "d", 6, (0,) * 6)]
    save("a.tif", noise((20, 30, 4), "i2"), photometric="rgb", extrasamples=(1,), extratags=extras)
    save("b.tif", noise((4, 4), "u2") >> 4, bitspersample=12)
    result = pixweld("info", "a.tif", "missing.tif", "b.tif", status=1)
    text = " ".join(result.stdout.split())
    assert "size: 30x20 channels: 4 type: i16 pages: 1 alpha: premultiplied nodata: -9999" in text
    assert "georeferencing: GeoTIFF b.tif" in text
    assert "type: u12" in text
    assert "missing.tif: cannot open" in result.stderr


def test_explain():
    save("a.tif", noise((10, 20, 3)))
    text = pixweld("explain", "exposure(1.5) | gray() | gamma(2)", "a.tif", "--type", "u16").stdout
    for words in [
        "node 1 of 1: pointwise",
        "halo 0",
        "bytes moved: 1000 (600 read, 400 written)",
        "device: cpu",
    ]:
        assert words in text
    assert "kernel" not in text
    assert "a.tif: step 1" in pixweld("explain", "channels([3])", "a.tif", status=1).stderr


def test_explain_shows_the_plan_of_the_device_that_would_run(emulator, monkeypatch):
    save("a.tif", noise((1000, 1000, 3)))
    light, heavy = "median(3)", "bilateral(40, 20, 0.1)"

    def device_and_plan(steps, *options):
        text = pixweld("explain", steps, "a.tif", "--threads", "1", *options).stdout
        return re.search(r"^device: (cpu|gpu)", text, re.M)[1], set(re.findall(r"^(\w+) \d+ of ", text, re.M))

    assert device_and_plan(light) == ("cpu", {"node"})
    assert device_and_plan(light, "--device", "gpu") == ("gpu", {"kernel"})
    assert device_and_plan(heavy) == ("gpu", {"kernel"})
    assert device_and_plan(heavy, "--device", "cpu") == ("cpu", {"node"})
    monkeypatch.setenv("PIXWELD_EMULATOR_FAIL", "cuInit:1")
    assert device_and_plan(heavy) == ("cpu", {"node"})


def test_devices(monkeypatch):
    monkeypatch.setenv("PIXWELD_CPU", "baseline")
    text = pixweld("devices").stdout
    assert "using baseline" in text
    assert re.search("no usable GPU: .*(driver|toolkit)", text)
