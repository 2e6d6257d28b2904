"""TIFF strips and tiles: every codec, decoded on many threads or as a stream, sparse or damaged."""

import lzma
import resource
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image
from support import SANITIZED, assert_pages, assert_same, files_in, limit_data, noise, pixweld, save, tags
from tiffs import build, copy_all, picture

ENCODERS = {
    5: imagecodecs.lzw_encode,
    8: lambda data: zlib.compress(data, 1),
    32773: imagecodecs.packbits_encode,
    34925: lambda data: lzma.compress(data, preset=0),
    50000: imagecodecs.zstd_encode,
}


def patches(shape):
    """Returns noise, runs and repeated rows, so that the codecs use both short and long matches."""
    pixels = noise(shape) // 16
    pixels[shape[0] // 4 : shape[0] // 2] = 7
    pixels[shape[0] // 2 : -shape[0] // 4] = pixels[0]
    return pixels


def test_every_codec_of_libtiff():
    pixels, page = patches((70, 90, 3)), patches((70, 90)) > 7
    expected = {}
    for codec in ["group3", "group4", "tiff_ccitt"]:
        Image.fromarray(page).save("a.tif", compression=codec, strip_size=200)
        Path("in").mkdir(exist_ok=True)
        Path("a.tif").rename(f"in/{codec}.tif")
        expected[codec] = page
    for codec in ["webp", "lerc", "lerc_deflate", "lzma", "jpeg"]:
        for name, layout in [(codec, {"blockysize": 16}), (f"{codec}-tiled", {"tiled": True})]:
            options = {"compress": codec, "webp_lossless": True, "dtype": "uint8"} | layout
            with rasterio.open(f"in/{name}.tif", "w", "GTiff", 90, 70, 3, **options) as file:
                file.write(pixels.transpose(2, 0, 1))
            expected[name] = picture(f"in/{name}.tif") if codec == "jpeg" else pixels
    # ThunderScan codes: a raw sample; the deltas +1, none and -1; the deltas +3 and -2; and a run of two.
    build("in/thunder.tif", (1, 7), [bytes([0xC3, 0b01011011, 0b10011110, 2])], {258: 4, 259: 32809})
    expected["thunder"] = np.array([[3, 4, 3, 6, 4, 4, 4]], "u1")
    files = copy_all()
    for name, pixels in expected.items():
        assert_same(picture(files[name]["output"]), pixels)


def test_lzw_from_before_tiff_6():
    pixels = noise((30, 40))
    stream, position, width = 256, 9, 9
    for count, code in enumerate([*pixels.ravel().tolist(), 257]):
        stream |= code << position
        position += width
        width += 258 + count == 1 << width
    data = stream.to_bytes(position // 8 + 1, "little")
    assert imagecodecs.lzw_decode(data) == pixels.tobytes()
    build("a.tif", pixels.shape, [data], {259: 5})
    assert pixweld("run", "", "a.tif", "-o", "b.tif").stderr == ""
    assert_same(picture("b.tif"), pixels)


@pytest.mark.parametrize(
    "layout",
    [
        {"compression": "lzw", "rowsperstrip": 1, "predictor": True},
        {"compression": "zlib", "tile": (256, 128)},
        {"compression": "zstd", "tile": (16, 16)},
        {"compression": "jpeg", "rowsperstrip": 64},
    ],
)
def test_threads_share_the_blocks_of_all_pages(layout):
    with tifffile.TiffWriter("a.tif") as file:
        for shape in [(1100, 700, 3), (40, 50, 3), (300, 1500, 3)]:
            file.write(patches(shape), metadata=None, **layout)
    with tifffile.TiffFile("a.tif") as file:
        pages = [page.asarray() for page in file.pages]
    for threads in ["1", "8"]:
        pixweld("run", "invert()", "a.tif", "-o", "b.tif", "--threads", threads, "--compress", "none")
        assert_pages("b.tif", [255 - page for page in pages])


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more memory")
@pytest.mark.parametrize("codec", [5, 8, 50000])
def test_a_huge_strip_streams(codec):
    pixels = np.zeros((8000, 8000), "u1")
    pixels[:, 100], pixels[-60:] = np.arange(8000) % 251, noise((60, 8000))
    build("a.tif", pixels.shape, [ENCODERS[codec](pixels.tobytes())], {259: codec})
    arguments = ["run", "crop(90, 1, 20, 7999)", "a.tif", "-o", "b.tif", "--threads", "1"]
    pixweld(*arguments, preexec_fn=limit_data(48))
    assert_same(picture("b.tif"), pixels[1:, 90:110])


@pytest.mark.parametrize("codec", [1, *ENCODERS])
def test_large_blocks_stream_when_memory_is_short(codec):
    pixels = patches((1000, 1100, 2))
    encode = ENCODERS.get(codec, bytes)
    padded = np.pad(pixels, ((0, 24), (0, 948), (0, 0)))
    tiles = [encode(padded[:, x : x + 1024, n].tobytes()) for n in (0, 1) for x in (0, 1024)]
    build("a.tif", pixels.shape, tiles, {258: [8, 8], 259: codec, 277: 2, 284: 2, 322: 1024, 323: 1024})
    memory = "4M" if codec in (1, 5, 8, 32773) else "8M"
    pixweld("run", "crop(0, 301, 1100, 600)", "a.tif", "-o", "b.npy", "--memory", memory)
    assert_same(np.load("b.npy"), pixels[301:901])


def test_the_checksum_of_a_stream_is_checked_though_its_rows_are_not_wanted():
    data = bytearray(zlib.compress(bytes(6000 * 6000), 1))
    data[-1] ^= 1
    build("a.tif", (6000, 6000), [bytes(data)], {259: 8})
    assert "strip 0" in pixweld("run", "crop(0, 0, 9, 9)", "a.tif", "-o", "b.tif", status=1).stderr


def test_a_block_with_too_little_or_too_much_is_an_error():
    pixels = patches((39, 50)).tobytes() + bytes(50)
    for codec, encode in ENCODERS.items():
        data = encode(pixels)
        build(f"in/cut-{codec}.tif", (40, 50), [data[: len(data) * 3 // 4]], {259: codec, 278: 40})
        build(f"in/short-{codec}.tif", (41, 50), [data], {259: codec, 278: 41})
    for codec in [5, 32773]:
        build(
            f"in/long-{codec}.tif", (40, 50), [ENCODERS[codec](pixels + pixels[-1:])], {259: codec, 278: 40}
        )
    Image.fromarray(patches((70, 90)) > 7).save("a.tif", compression="group4")
    start, size = tags("a.tif")[273][0], tags("a.tif")[279][0]
    build("in/fax.tif", (70, 90), [Path("a.tif").read_bytes()[start : start + size // 2]], {258: 1, 259: 4})
    for name, file in copy_all(status=1).items():
        assert "cannot decode strip 0" in str(file["error"]), name
    assert files_in("out") == []


def test_a_lone_strip_of_a_wrong_stated_size_is_read_if_it_is_all_there():
    pixels = noise((6, 8), "u2")
    for size in [0, 48, 9600]:
        build(f"in/whole-{size}.tif", (6, 8), [pixels.tobytes()], {258: 16, 279: size})
        build(f"in/short-{size}.tif", (6, 8), [pixels.tobytes()[:-2]], {258: 16, 279: size})
    for name, file in copy_all(status=1).items():
        if name.startswith("whole"):
            assert_same(picture(file["output"]), pixels)
            assert "StripByteCounts" in str(file["warnings"])
        else:
            assert "damaged" in file["error"]


def test_lerc_with_nan_in_interleaved_bands_is_read_or_named():
    pixels = noise((3, 9, 14), "f4")
    pixels[:, 2:4] = np.nan
    with rasterio.open("a.tif", "w", "GTiff", 14, 9, 3, dtype="float32", compress="lerc") as file:
        file.write(pixels)
    result = pixweld("run", "", "a.tif", "-o", "b.tif", status=None)
    if result.returncode == 0:
        assert_same(picture("b.tif"), pixels.transpose(1, 2, 0))
    else:
        assert "LERC with NaN" in result.stderr


def test_a_last_strip_that_is_padded_is_read():
    pixels = patches((16, 50))
    for codec, encode in ENCODERS.items():
        strips = [encode(pixels[:8].tobytes()), encode(pixels[8:].tobytes())]
        build(f"in/{codec}.tif", (11, 50), strips, {259: codec, 278: 8})
    for file in copy_all().values():
        assert_same(picture(file["output"]), pixels[:11])


def test_blocks_that_gdal_leaves_out_are_nodata_or_zero():
    Path("in").mkdir()
    tiles = {"tiled": True, "blockxsize": 16, "blockysize": 16}
    cases = {
        "tiles": ("i2", -9999, tiles | {"compress": "deflate"}),
        "planes": ("f4", np.nan, tiles | {"interleave": "band"}),
        "strips": ("u1", None, {"blockysize": 4}),
        "jpeg": ("u1", None, tiles | {"compress": "jpeg"}),
        "empty": ("u2", 7, tiles),
    }
    for name, (dtype, nodata, layout) in cases.items():
        options = {"dtype": np.dtype(dtype), "nodata": nodata, "sparse_ok": True} | layout
        with rasterio.open(f"in/{name}.tif", "w", "GTiff", 70, 60, 2, **options) as file:
            for top in [] if name == "empty" else [0, 40]:
                file.write(np.full((8, 30), 100, dtype), 2, window=((top, top + 8), (20, 50)))
    for name, file in copy_all().items():
        # A nodata value shows that GDAL wrote the file, and has left the blocks out on purpose.
        assert ("sparse" in str(file["warnings"])) == (cases[name][1] is None)
        with rasterio.open(file["input"]) as original:
            assert_same(picture(file["output"]), original.read().transpose(1, 2, 0))


def test_damage_does_not_pass_for_sparseness():
    wrong = {
        "no size": {279: [100, 0, 100, 100], 259: 32773},
        "no offset": {273: [8, 0, 208, 308]},
        "wiped": {273: [8, 0, 208, 308], 279: [100, 0, 100, 100]},
        "all wiped": {273: [0] * 4, 279: [0] * 4},
        "short lists": {257: 20},
    }
    for name, fields in wrong.items():
        build(f"in/{name}.tif", (8, 50), [bytes(100)] * 3 + [bytes(2000)], {278: 2} | fields)
    tiles = {322: 4096, 323: 4096, 259: 8, 42113: "0"}
    build("in/promise.tif", (100_000, 100_000), [None] * 625, tiles)
    for name, file in copy_all(status=1).items():
        assert "damaged TIFF" in str(file["error"]), name


@pytest.mark.parametrize("codec", [3, 4, 32809, 34887, 50001])
def test_an_empty_promise_fails_whatever_the_codec(codec):
    build("a.tif", (100_000, 100_000), [bytes(16)], {258: 1 if codec < 5 else 8, 259: codec})
    limit = None if SANITIZED else lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    assert "memory" not in pixweld("run", "", "a.tif", "-o", "b.tif", status=1, preexec_fn=limit).stderr


@pytest.mark.parametrize("options", [{"imagej": True, "byteorder": ">"}, {"photometric": "minisblack"}])
def test_a_stack_with_one_directory_is_read_as_pages(options):
    stack = noise((3, 2, 9, 14), "u2")
    tifffile.imwrite("a.tif", stack, truncate=True, **options)
    pixweld("run", "invert()", "a.tif", "-o", "b.tif")
    assert_pages("b.tif", 65535 - stack.reshape(6, 9, 14))
    assert_same(tifffile.imread("b.tif").ravel(), 65535 - stack.ravel())

    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:-300])
    assert "4 of the 6 images" in pixweld("run", "", "a.tif", "-o", "c.tif", status=1).stderr


def test_one_image_with_the_description_of_a_stack_is_one_image():
    pixels = save("a.tif", noise((9, 14)), description="ImageJ=1.54f\nimages=6\nslices=6\n")
    pixweld("run", "", "a.tif", "-o", "b.tif")
    assert "images=6" not in tags("b.tif").get(270, "")
    assert_pages("b.tif", [pixels])
