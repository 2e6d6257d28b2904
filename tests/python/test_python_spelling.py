"""Messages name the keywords of the function that was called, and never the command's flags."""

import re
from pathlib import Path

import numpy as np
import pixweld as pw
import pytest
import tifffile
from support import ROOT, assert_same, noise, pixweld, save

STRINGS = re.compile(r"""//[^\n]*|'(?:[^'\\]|\\.)'|(?:"(?:[^"\\\n]|\\.)*"\s*)+""")
MARK = re.compile(r"`--([a-z-]+|\{\})(?: [^ `]+)?`")
# These files hold flags that are not messages: NVRTC's arguments, and the command's own spelling.
NOT_MESSAGES = {"src/gpu/jit/compiler.cpp", "src/core/spelling.cpp"}


def test_every_flag_in_a_message_is_marked_and_has_a_keyword():
    names = set()
    for path in [*ROOT.glob("src/**/*.?pp"), *ROOT.glob("bindings/python/native/*.?pp")]:
        if str(path.relative_to(ROOT)) in NOT_MESSAGES:
            continue
        for literal in STRINGS.findall(path.read_text()):
            text = re.sub(r'"\s*"', "", literal) if literal.startswith('"') else ""
            names.update(MARK.findall(text))
            assert not re.search(r"(?<![-!])--[a-z{]", MARK.sub("", text)), (
                f"{path}: see core/spelling.hpp: {text}"
            )
    assert len(names) > 15
    with pytest.raises(TypeError) as refusal:
        pw.invert().run("a.tif", "out", unknown=1)
    keywords = str(refusal.value).split("there are ")[1].split(", ")
    assert {"dtype" if name == "type" else name.replace("-", "_") for name in names - {"{}"}} <= set(keywords)


def message_of(call, *arguments, **keywords):
    with pytest.raises(pw.Error) as failure:
        call(*arguments, **keywords)
    return str(failure.value)


def test_calls_on_arrays_and_single_files():
    labels = noise((4, 4))
    assert "either keep_values=True, which keeps the numbers, or rescale=True" in message_of(
        pw.Pipeline(), labels, dtype="i32"
    )
    assert message_of(pw.Pipeline(), labels, alpha="opaque").startswith("alpha: ")
    assert 'choose dtype="u8" or dtype="u16", or write' in message_of(pw.write, "a.png", noise((4, 4), "f4"))
    tifffile.imwrite("pages.tif", noise((2, 5, 6)), photometric="minisblack")
    assert message_of(pw.read, "pages.tif").endswith("choose one with page=")


def test_the_axes_of_an_array_file():
    planes = noise((3, 20, 30))
    np.save("a.npy", planes)
    assert 'axes="chw" for (channels' in message_of(pw.read, "a.npy")
    assert_same(np.asarray(pw.read("a.npy", axes="chw")), np.moveaxis(planes, 0, -1))
    assert_same(np.asarray(pw.read("a.npy", axes="pages", page=2)), planes[2])
    assert pw.info("a.npy", axes="pages").pages == 3
    pw.flip("vertical").run("a.npy", "b.npy", axes="chw")
    assert_same(np.load("b.npy"), planes[:, ::-1])


def test_text_is_read_with_the_digits_that_are_asked_for():
    Path("a.csv").write_text("500000.123456,0.1\n")
    Path("b.csv").write_text("20240131,0.1\n")
    assert_same(np.asarray(pw.read("a.csv")), np.array([[500000.123456, 0.1]], "f4"))
    assert_same(np.asarray(pw.read("a.csv", dtype="f64")), np.array([[500000.123456, 0.1]]))
    assert_same(np.asarray(pw.read("b.csv")), np.array([[20240131, 0.1]]))
    assert_same(np.asarray(pw.read("b.csv", dtype="i32", keep_values=True)), np.array([[20240131, 0]], "i4"))


def test_advice_is_left_out_where_the_function_has_no_such_keyword():
    Path("a; b.bin").write_bytes(bytes(range(256)))
    for call in [pw.read, pw.info]:
        message = message_of(call, "a; b.bin")
        assert message.startswith("a; b.bin: not TIFF")
        assert "raw" not in message
    with pytest.warns(pw.DataWarning, match='raw frames need raw="FORMAT:WxH"'):
        pw.invert().run("a; b.bin", "out")
    assert message_of(pw.write, "a.jpg", np.zeros((1, 70000), "u1")).endswith("at most 65500")


def test_reports_and_the_names_of_files():
    name = "a --type u8 --page.tif"
    save(name, noise((4, 4), "f4"))
    save("b.tif", noise((4, 4), "u2"))
    with pytest.warns(pw.DataWarning) as warnings:
        report = pw.Pipeline().run([name, "b.tif"], "out", format="png", out_nodata=1, threads=2)
    assert 'choose dtype="u8"' in report.files[0].error
    assert report.files[1].warnings == [
        "out_nodata= has no effect, as no nodata is declared: nodata= names one"
    ]
    assert f"such as {name}: PNG" in str(warnings[-1].message)
    Path("c.csv").write_text("500000.123456\n")
    assert '(dtype="f64" keeps them)' in pw.Pipeline().run("c.csv", "c.tif").notes[0]
    refusal = message_of(pw.Pipeline().run, name, name)
    assert f"{name}: choose another output or a suffix=, or allow it with in_place=True" in refusal
    assert "choose --type u8 or u16, or" in pixweld("run", "", name, "-o", "a.png", status=1).stderr
