"""PNG in and out, with libpng (through imagecodecs) and Pillow as the references."""

import io
import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from support import (
    SANITIZED,
    assert_all_refused,
    assert_same,
    limit_data,
    load,
    noise,
    piped,
    pixweld,
    report,
    save,
    tags,
    write_inputs,
)

CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
DEPTHS = {0: (1, 2, 4, 8, 16), 2: (8, 16), 3: (1, 2, 4, 8), 4: (8, 16), 6: (8, 16)}
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
XMP = '<x:xmpmeta xmlns:x="adobe:ns:meta/">Zoë</x:xmpmeta>'


def chunk(kind, data=b""):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def chunks_of(path):
    data, offset, found = Path(path).read_bytes(), 8, []
    while offset < len(data):
        size, kind = struct.unpack_from(">I4s", data, offset)
        found.append((kind, data[offset + 8 : offset + 8 + size]))
        offset += size + 12
    return found


def scanlines(samples, depth):
    """Returns PNG's filtered scanlines. Successive rows cycle through the five filter types."""
    height, _, channels = samples.shape
    if depth < 8:
        rows = np.packbits(np.unpackbits(samples, axis=2)[..., -depth:].reshape(height, -1), axis=1)
    else:
        rows = np.ascontiguousarray(samples, f">u{depth // 8}").view("u1").reshape(height, -1)
    step = max(1, channels * depth // 8)
    padded = np.pad(rows.astype("i2"), ((1, 0), (step, 0)))
    near = np.stack([padded[1:, :-step], padded[:-1, step:], padded[:-1, :-step]])
    left, above, corner = near
    paeth = np.choose(abs(left + above - corner - near).argmin(axis=0), near)
    filters = (np.arange(height)[:, None] + 4) % 5
    predicted = np.choose(filters, [0 * left, left, above, (left + above) // 2, paeth])
    return np.hstack([filters, rows - predicted]).astype("u1").tobytes()


def assemble(size, stream, kind=2, depth=8, interlaced=False, before=b"", after=b"", split=8192):
    header = chunk(b"IHDR", struct.pack(">2I5B", *size, depth, kind, 0, 0, interlaced))
    data = b"".join(chunk(b"IDAT", stream[n : n + split]) for n in range(0, len(stream), split))
    return b"\x89PNG\r\n\x1a\n" + header + before + data + after + chunk(b"IEND")


def encode(samples, kind=2, depth=8, interlaced=False, **options):
    passes = [samples[y::down, x::across] for x, y, across, down in ADAM7] if interlaced else [samples]
    stream = zlib.compress(b"".join(scanlines(each, depth) for each in passes if each.size), 1)
    return assemble(samples.shape[1::-1], stream, kind, depth, interlaced, **options)


def decode(path):
    return imagecodecs.png_decode(Path(path).read_bytes())


def test_every_kind_is_read_and_written_again():
    files = {}
    for kind, depth in [(kind, depth) for kind, depths in DEPTHS.items() for depth in depths]:
        for height, width, interlaced in (11, 13, False), (11, 13, True), (1, 1, True), (3, 2, True):
            samples = noise((height, width, CHANNELS[kind]), "u2" if depth == 16 else "u1") >> -depth % 8
            palette = chunk(b"PLTE", noise(3 << depth).tobytes()) if kind == 3 else b""
            clear = b"\0\x80" if kind == 3 else samples[0, 0].astype(">u2").tobytes()
            name = f"{kind}-{depth}-{width}-{interlaced}"
            files[name] = encode(samples, kind, depth, interlaced, before=palette)
            if kind < 4 and width > 2:
                before = palette + chunk(b"tRNS", clear)
                files[f"{name}-clear"] = encode(samples, kind, depth, interlaced, before=before)
    write_inputs("png", files)
    pixweld("run", "", "in", "-o", "npy", "--format", "npy")
    pixweld("run", "exposure(1)", "in", "-o", "png")
    for name in files:
        expected = decode(f"in/{name}.png")
        assert_same(np.load(f"npy/{name}.npy"), expected)
        assert_same(decode(f"png/{name}.png"), expected)
        depth_and_kind = np.s_[24:26]
        assert Path(f"png/{name}.png").read_bytes()[depth_and_kind] == files[name][depth_and_kind]


def test_the_stream_may_be_cut_anywhere_and_have_more_than_the_rows():
    pixels = noise((150, 300, 3)) // 16
    lines = scanlines(pixels, 8)
    files = {
        "interlaced": encode(pixels, interlaced=True, split=777),
        "short chunks": encode(pixels, split=7, before=chunk(b"IDAT"), after=chunk(b"IDAT")),
        "extra row": assemble((300, 150), zlib.compress(lines + bytes(901))),
        "extra bytes": assemble((300, 150), zlib.compress(lines) + b"more") + b"trailer",
    }
    # Empty deflate blocks move the checksum across the end of the reader's second 64 KiB.
    packer = zlib.compressobj(1)
    body = packer.compress(lines) + packer.flush(zlib.Z_SYNC_FLUSH)
    for shift in range(8):
        blocks, spare = divmod((128 << 10) - len(body) - 6 + shift, 5)
        last = b"\1" + struct.pack("<2H", spare, 0xFFFF - spare) + bytes(spare)
        checksum = struct.pack(">I", zlib.adler32(lines + bytes(spare)))
        files[f"shift {shift}"] = assemble(
            (300, 150), body + b"\0\0\0\xff\xff" * (blocks - 1) + last + checksum
        )
    write_inputs("png", files)
    pixweld("run", "", "in", "-o", "out", "--format", "tif")
    for name in files:
        assert_same(load(f"out/{name}.tif"), pixels)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_the_file_is_the_same_however_the_work_is_shared(dtype):
    pixels = noise((330, 400, 3), dtype)
    pixels[100:250] = pixels[100:250, :1] // 64
    Path("a.png").write_bytes(imagecodecs.png_encode(pixels, level=1))
    pixweld("run", "", "a.png", "-o", "b.png", "--threads", "1")
    pixweld("run", "convolve([[0],[0],[1],[0],[0]], border=wrap)", "a.png", "-o", "c.png", "--threads", "4")
    down_a_pipe, _ = piped("flip(vertical) | flip(vertical)", Path("a.png").read_bytes())
    assert Path("b.png").read_bytes() == Path("c.png").read_bytes() == down_a_pipe
    assert_same(decode("b.png"), pixels)
    zlib.decompress(b"".join(data for kind, data in chunks_of("b.png") if kind == b"IDAT"))


def test_files_are_not_much_larger_than_libpngs():
    photo = np.asarray(Image.fromarray(noise((9, 9, 3)) // 2).resize((300, 200))) + noise((200, 300, 3)) % 16
    few_colours = noise((16, 3))[noise((200, 300)) % 16]
    write_inputs(
        "png", {"photo": imagecodecs.png_encode(photo), "few": imagecodecs.png_encode(few_colours, filter=8)}
    )
    pixweld("run", "", "in", "-o", "out")
    for name, allowance in ("photo.png", 1.1), ("few.png", 1.5):
        assert Path("out", name).stat().st_size < allowance * Path("in", name).stat().st_size


def test_silent_damage():
    pixels = noise((300, 300, 3)) // 32
    good, lines = encode(pixels), scanlines(pixels, 8)
    stream = zlib.compress(lines, 1)

    def flipped(data, offset):
        return data[:offset] + bytes([data[offset] ^ 4]) + data[offset:][1:]

    cases = {
        "half": (good[: len(good) // 2], "truncated"),
        "no end": (good[:-12], "truncated"),
        "last byte": (good[:-1], "truncated"),
        "signature": (good.replace(b"\r\n", b"\n", 1), "text mode"),
        "header": (flipped(good, 18), "IHDR chunk at byte 8 fails its checksum"),
        "late bit": (flipped(good, -100), "fails its checksum"),
        "last crc": (flipped(good, -13), "IDAT chunk"),
        "text": (flipped(encode(pixels, after=chunk(b"tEXt", b"a\0bc")), -17), "tEXt chunk"),
        "adler": (assemble((300, 300), flipped(stream, -1)), "image data fails its checksum"),
        "no adler": (assemble((300, 300), stream[:-4]), "cut short"),
        "not zlib": (assemble((300, 300), flipped(stream, 0)), "not a valid zlib stream"),
        "few rows": (assemble((300, 301), stream), "ends before its last row"),
        "filter": (assemble((300, 300), zlib.compress(lines[:-901] + b"\5" * 901, 1)), "unknown filter"),
        "no palette": (encode(pixels[..., :1], 3), "palette is missing"),
        "index": (encode(pixels[..., :1], 3, before=chunk(b"PLTE", bytes(6))), "of a palette of 2"),
        "depth": (assemble((300, 300), stream, depth=4), "no colour type 2 of 4 bits"),
        "essential": (encode(pixels, before=chunk(b"NEWS")), "essential chunk NEWS"),
    }
    assert_all_refused("png", cases, ["", "crop(0, 0, 4, 4)"])


@pytest.mark.parametrize("interlaced", [False, True])
def test_empty_promise(interlaced):
    Path("a.png").write_bytes(assemble((100000, 100000), zlib.compress(b""), interlaced=interlaced))
    assert "cannot hold 100000x100000" in pixweld("run", "", "a.png", "-o", "b.png", status=1).stderr


def test_an_interlaced_image_is_not_held():
    if SANITIZED:
        pytest.skip("the sanitizers need more memory")
    width, height = 2048, 16384
    size = sum((width // across // 8 + 1) * (height // down) for _, _, across, down in ADAM7)
    palette = chunk(b"PLTE", b"\1\2\3")
    Path("a.png").write_bytes(assemble((width, height), zlib.compress(bytes(size)), 3, 1, True, palette))
    pixweld(
        "run", "crop(0, 16380, 2048, 4)", "a.png", "-o", "b.png", "--threads", "1", preexec_fn=limit_data(32)
    )
    assert_same(decode("b.png"), np.full((4, width, 3), (1, 2, 3), "u1"))


def test_a_side_may_pass_a_million():
    Path("a.png").write_bytes(encode(pixels := noise((2, 1_000_008, 1)) >> 7, 0, 1))
    pixweld("run", "", "a.png", "-o", "b.png")
    assert_same(np.asarray(Image.open("b.png")), pixels[..., 0] == 1)


def test_animation_is_refused_by_name():
    first, second = (Image.fromarray(noise((4, 4, 3), seed=seed)) for seed in (1, 2))
    first.save("a.png", save_all=True, append_images=[second])
    assert "animated PNG" in pixweld("run", "", "a.png", "-o", "b.png", status=1).stderr


@pytest.mark.parametrize("as_text", [False, True])
def test_rotated_twice(as_text):
    exif = Image.Exif()
    exif[274] = 6
    block = exif.tobytes()
    text = f"Raw profile type exif\0\nexif\n{len(block):8}\n{block.hex()}\n".encode()
    pixels = noise((5, 8, 3))
    Path("a.png").write_bytes(
        encode(pixels, after=chunk(b"tEXt", text) if as_text else chunk(b"eXIf", block[6:]))
    )
    pixweld("run", "exposure(1)", "a.png", "-o", "b.png")
    assert_same(decode("b.png"), np.rot90(pixels, -1))
    assert Image.open("b.png").getexif()[274] == 1


def test_metadata_is_kept_through_png_jpeg_and_tiff():
    profile = noise(70000).tobytes()
    text = PngImagePlugin.PngInfo()
    text.add_text("Description", "Zoë's harbour", zip=True)
    text.add_itxt("XML:com.adobe.xmp", XMP)
    exif = Image.Exif()
    exif[271] = "Maker"
    exif.get_ifd(0x8825)[1] = "N"
    Image.fromarray(noise((8, 8, 3))).save(
        "a.png", icc_profile=profile, dpi=(300, 150), pnginfo=text, exif=exif
    )
    for source, target in ("a.png", "b.tif"), ("b.tif", "c.jpg"), ("c.jpg", "d.png"), ("a.png", "e.png"):
        assert not report("invert()", source, "-o", target)["files"][0].get("warnings")
    stored = tags("b.tif")
    assert [stored[number] for number in (270, 282, 283, 34675)] == [
        "Zoë's harbour",
        (300, 1),
        (150, 1),
        profile,
    ]
    for name in "d.png", "e.png":
        image = Image.open(name)
        assert image.info["icc_profile"] == profile
        assert image.info["dpi"] == Image.open("a.png").info["dpi"]
        assert image.info["Description"] == "Zoë's harbour"
        assert image.info["XML:com.adobe.xmp"] == XMP
        assert image.getexif()[271] == "Maker"
        assert image.getexif().get_ifd(0x8825)[1] == "N"


def test_chunks_are_kept_while_they_are_true_and_named_when_not():
    lasting = {b"gAMA": struct.pack(">I", 45455), b"prVt": b"mine", b"iTXt": b"Title\0\0\0de\0Titel\0Hafen"}
    before = b"".join(chunk(*each) for each in lasting.items()) + chunk(b"sBIT", b"\5\6\5")
    before += chunk(b"PLTE", b"abcdef") + chunk(b"tRNS", b"\0") + chunk(b"bKGD", b"\1") + chunk(b"prVT", b"?")
    after = chunk(b"tEXt", b"Comment\0late")
    Path("a.png").write_bytes(encode(noise((4, 4, 1)) % 2, 3, before=before, after=after))
    lasting |= {b"tEXt": b"Comment\0late", b"bKGD": b"\0d\0e\0f"}

    assert "prVT" in pixweld("run", "", "a.png", "-o", "b.png").stderr
    assert (lasting | {b"sBIT": b"\5\6\5", b"bKGD": b"\1"}).items() <= dict(chunks_of("b.png")).items()
    assert b"prVT" not in dict(chunks_of("b.png"))
    assert "sBIT" in pixweld("run", "invert()", "a.png", "-o", "c.png").stderr
    assert lasting.items() <= dict(chunks_of("c.png")).items()
    assert b"sBIT" not in dict(chunks_of("c.png"))
    for other in "d.tif", "d.jpg":
        assert "PNG text Comment" in pixweld("run", "", "a.png", "-o", other).stderr


def test_the_shape_of_a_pixel_follows_a_resize():
    Path("a.png").write_bytes(encode(noise((8, 8, 3)), before=chunk(b"pHYs", struct.pack(">2IB", 1, 1, 0))))
    pixweld("run", "resize(4, 2)", "a.png", "-o", "b.png")
    assert dict(chunks_of("b.png"))[b"pHYs"] == struct.pack(">2IB", 2, 1, 0)


def test_a_description_of_the_layout_does_not_outlive_it():
    save("a.tif", noise((8, 8, 3)), metadata={})
    pixweld("run", "", "a.tif", "-o", "b.png")
    pixweld("run", "crop(0, 0, 4, 2)", "b.png", "-o", "c.tif")
    assert "8, 8" not in tags("c.tif").get(270, "")


def test_metadata_that_cannot_be_kept_does_not_cost_the_picture():
    pixels = noise((4, 4, 3))
    before = chunk(b"iCCP", b"name\0\0not zlib") + chunk(b"tEXt", b"a\0b") * 1001
    output, messages = piped("", encode(pixels, before=before))
    assert "ICC profile" in messages
    assert "lacks 2 of its chunks" in messages
    assert_same(np.asarray(Image.open(io.BytesIO(output))), pixels)
