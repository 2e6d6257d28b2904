"""TIFF round trips: whatever the input holds is written to the output, or is named in a message."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import tifffile
from support import assert_same, exposed, files_in, load, noise, pixweld, report, save, tags

GEO = [
    (33550, "d", 3, (30.0, 30.0, 0.0)),
    (33922, "d", 6, (0, 0, 0, 500000.25, 4649776.125, 0)),
    (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32633)),
    (34737, "s", 0, "WGS 84 / UTM zone 33N|"),
]


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"])
def test_every_layout_and_compression_keeps_its_samples(dtype):
    predictor = 3 if dtype[0] == "f" else 2
    codecs = [(None, None), ("lzw", None), ("lzw", predictor), ("zlib", None), ("zlib", predictor)]
    codecs += [("zstd", None), ("packbits", None)]
    blocks = [{"rowsperstrip": 5}, {"rowsperstrip": 37}, {"tile": (16, 32)}]
    bands = [(1, None), (3, "contig"), (5, "separate")]
    originals = {}
    for n, ((codec, predicted), block, (count, planar), order) in enumerate(
        itertools.product(codecs, blocks, bands, "<>")
    ):
        if predicted == 3 and order == ">":
            continue  # Writers disagree on the byte order of big-endian predicted floats.
        shape = {None: (37, 45), "contig": (37, 45, count), "separate": (count, 37, 45)}[planar]
        options = {"compression": codec, "predictor": predicted, "byteorder": order, "bigtiff": n % 5 == 0}
        originals[f"{n}.tif"] = save(
            f"in/{n}.tif", noise(shape, dtype, n), planarconfig=planar, **options, **block
        )

    assert pixweld("run", "exposure(1)", "in", "-o", "out").stderr == ""
    for name, pixels in originals.items():
        assert_same(load(f"out/{name}"), pixels)
        before, after = tags(f"in/{name}"), tags(f"out/{name}")
        for tag in [259, 262, 317, 322, 323]:
            assert after.get(tag) == before.get(tag), (name, tag)


@pytest.mark.parametrize(
    "layout", [{"rowsperstrip": 1}, {"rowsperstrip": 700, "compression": "lzw"}, {"tile": (48, 64)}]
)
@pytest.mark.parametrize("planar", ["contig", "separate"])
def test_bands_of_rows_cross_blocks(layout, planar):
    pixels = noise((900, 201, 3) if planar == "contig" else (3, 900, 201), "u2")
    save("a.tif", pixels, photometric="rgb", planarconfig=planar, **layout)
    pixweld("run", "exposure(1.5)", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), exposed(pixels))


@pytest.mark.parametrize("bands", [17, 256])
def test_every_band_is_processed(bands):
    pixels = save("a.tif", noise((5, 70, bands), "f4"))
    pixweld("run", "exposure(1.5)", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), exposed(pixels))


@pytest.mark.parametrize(("bands", "dtype"), [(50, "u1"), (250, "u2"), (7, "f8")])
@pytest.mark.parametrize("layout", [{"compression": "zlib"}, {"tile": (16, 32)}])
def test_many_planes_keep_their_order(bands, dtype, layout):
    pixels = save("a.tif", noise((bands, 37, 45), dtype), planarconfig="separate", **layout)
    pixweld("run", "", "a.tif", "-o", "b.tif")
    assert_same(load("b.tif"), pixels)


def test_many_planes_do_not_get_tiny_strips():
    save("a.tif", np.zeros((250, 64, 256), "u1"), planarconfig="separate", compression="zlib")
    pixweld("run", "", "a.tif", "-o", "b.tif")
    assert tags("b.tif")[278] * 256 >= 8192


def test_every_page_is_processed_and_keeps_its_overview():
    pages = [noise((40, 30, 3)), noise((20, 50), "u2"), noise((8, 8), "f4")]
    with tifffile.TiffWriter("a.tif") as file:
        for pixels in pages:
            file.write(pixels, metadata=None, extratags=GEO)
            file.write(pixels[::2, ::2], metadata=None, subfiletype=1)
    assert pixweld("run", "exposure(1.5)", "a.tif", "-o", "b.tif").stderr == ""
    with tifffile.TiffFile("b.tif") as file:
        for page, overview, pixels in zip(file.pages[::2], file.pages[1::2], pages, strict=True):
            assert_same(page.asarray(), exposed(pixels))
            assert page.tags[33550].value == GEO[0][3]
            assert overview.shape == pixels[::2, ::2].shape


@pytest.mark.parametrize(
    ("choice", "code"), [(None, 8), ("none", 1), ("lzw", 5), ("deflate", 8), ("zstd", 50000)]
)
def test_lossy_input_is_written_without_further_loss(choice, code):
    save("a.tif", noise((40, 40, 3)), compression="jpeg")
    pixweld("run", "", "a.tif", "-o", "b.tif", *(["--compress", choice] if choice else []))
    assert (tags("b.tif")[259], tags("b.tif")[262]) == (code, 2)
    assert np.abs(load("b.tif").astype(int) - load("a.tif")).max() <= 2


@pytest.mark.parametrize(
    ("extras", "options", "expected", "marks"),
    [
        ((2,), [], [55, 155, 205, 220], (2,)),
        ((1,), [], [20, 120, 170, 220], (1,)),
        ((0,), [], [55, 155, 205, 35], (0,)),
        ((2, 0), [], [55, 155, 205, 220, 248], (2, 0)),
        ((2,), ["--alpha", "none"], [55, 155, 205, 35], (0,)),
        ((0,), ["--alpha", "premultiplied"], [20, 120, 170, 220], (1,)),
    ],
)
def test_only_a_band_marked_as_alpha_is_alpha(extras, options, expected, marks):
    pixels = np.array([[[200, 100, 50, 220, 7][: 3 + len(extras)]]], "u1")
    save("a.tif", pixels, photometric="rgb", extrasamples=extras)
    pixweld("run", "invert()", "a.tif", "-o", "b.tif", *options)
    assert load("b.tif").ravel().tolist() == expected
    assert tags("b.tif")[338] == marks


@pytest.mark.parametrize(
    ("pipeline", "photometric", "marks"),
    [
        ("gray()", 1, (0, 2)),
        ("channels([3, 0, 1])", 2, None),
        ("channels([0, 4, 1, 2])", 1, (2, 0, 0)),
        ("channels([4, 0, 1, 2])", 2, (0,)),
    ],
)
def test_the_colour_model_follows_the_channels(pipeline, photometric, marks):
    save("a.tif", noise((4, 4, 5)), photometric="rgb", extrasamples=(0, 2))
    pixweld("run", pipeline, "a.tif", "-o", "b.tif")
    assert (tags("b.tif")[262], tags("b.tif").get(338)) == (photometric, marks)


def test_metadata_is_kept_or_named():
    kept = [*GEO, (315, "s", 0, "Survey office"), (700, "B", 6, b"<xmp/>"), (34675, 7, 8, b"profile!")]
    lost = [(65000, 7, 8, bytes(range(8))), (281, "H", 3, (9, 9, 9))]
    save("a.tif", description="Flight 12", resolution=(300, 150), resolutionunit=3, extratags=kept + lost)
    warnings = pixweld("run", "exposure(1.5)", "a.tif", "-o", "b.tif").stderr
    before, after = tags("a.tif"), tags("b.tif")
    for code in [270, 282, 283, 296, *(tag[0] for tag in kept)]:
        assert after[code] == before[code]
        assert str(code) not in warnings
    for code, *_ in lost:
        assert code not in after
    assert "65000" in warnings


def test_arithmetic_on_wide_samples_warns():
    save("a.tif", noise((4, 4), "f8"))
    assert "float32" in pixweld("run", "exposure(1.5)", "a.tif", "-o", "b.tif").stderr


def test_what_is_not_handled_is_refused_by_name():
    save("in/ITU Lab.tif", photometric="itulab")
    save("in/12-bit JPEG.tif", noise((16, 16), "u2") >> 4, bitspersample=12, compression="jpeg")
    save("in/64-bit.tif", noise((4, 4), "u8"))
    save("in/complex.tif", np.ones((4, 4), "c8"))
    save("in/predictor.tif", compression="packbits", predictor=True)
    save("in/a predictor.tif", compression="packbits", predictor=True, bigtiff=True, byteorder=">")
    save("in/257 bands.tif", noise((2, 2, 257)))
    save("in/--max-pixels.tif", noise((40, 40)))
    for file in report("", "in", "-o", "out", "--max-pixels", "1000", status=1)["files"]:
        assert Path(file["input"]).stem in file["error"].removeprefix(file["input"])
    assert files_in("out") == []
