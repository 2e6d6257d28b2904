"""Dask arrays, with the command line on the whole image as the reference."""

import numpy as np
import pixweld as pw
import pytest
from reference import PHOTO, by_command
from support import assert_same, noise

da = pytest.importorskip("dask.array")

PIPELINES = [
    "",
    "exposure(1.5) | gray()",
    PHOTO,
    "gaussian(12, border=mirror) | box([1, 9], border=constant, fill=0.5)",
    "median(5, border=wrap) | unsharp(2, border=wrap)",
    "resize(scale=0.37)",
    "resize(3, 2)",
    "sharpen() | resize(201, 30, cubic) | sobel(border=wrap)",
    "resize(scale=1.7, filter=nearest) | resize(width=50, filter=area)",
    "crop(11, 7, 60, 45) | box(5, border=wrap) | flip(vertical)",
    "rotate(90) | resize(height=40) | bilateral(2, 2, 0.1) | rotate(180)",
]


def computed(lazy):
    """Computes a Dask array, and checks that each chunk has the shape and the type that it declared."""
    for index in np.ndindex(lazy.numblocks):
        block = lazy.blocks[index]
        found = block.compute(scheduler="sync")
        assert (found.shape, found.dtype) == (block.shape, block.dtype)
    return lazy.compute()


@pytest.mark.parametrize("text", PIPELINES)
@pytest.mark.parametrize("chunks", [(32, 40, 3), ((1, 50, 0, 10), (80, 2, 1), 1), -1])
def test_the_bytes_of_the_whole(text, chunks):
    pixels = noise((61, 83, 3), "u2")
    lazy = pw.Pipeline(text)(da.from_array(pixels, chunks))
    assert isinstance(lazy, da.Array)
    assert_same(computed(lazy), by_command(text, pixels))


def test_big_endian_chunks():
    pixels = noise((20, 30), "u2").astype(">u2")
    assert_same(computed(pw.Pipeline(PHOTO)(da.from_array(pixels, 9))), by_command(PHOTO, pixels))


def test_keywords():
    text, images = "gaussian(1.5) | resize(scale=0.6)", noise((3, 4, 30, 41)) & 0xC0
    keywords = {"alpha": "straight", "nodata": 64, "out_nodata": -1, "dtype": "f4", "size": (41, 30)}
    options = "--alpha", "straight", "--nodata", "64", "--out-nodata=-1", "--type", "f32"
    array = da.from_array(images, (2, 3, 16, 16))
    lazy = pw.Pipeline(text)(array, batch=True, channels_first=True, **keywords)
    assert lazy.chunks[:2] == ((2, 1), (4,))
    for image, result in zip(images, computed(lazy), strict=True):
        assert_same(np.moveaxis(result, 0, -1), by_command(text, np.moveaxis(image, 0, -1), *options))

    grey, planes = images[0, 0], np.moveaxis(images[0, :3], 0, -1)
    results = pw.Pipeline(text)([da.from_array(grey, 16), da.from_array(planes, 16)], out_format="rgbp")
    assert_same(results[0].compute(), np.stack([by_command(text, grey)] * 3))
    assert_same(results[1].compute(), np.moveaxis(by_command(text, planes), -1, 0))


def test_chunks_follow_the_inputs():
    array = da.zeros((1000, 700), dtype="u1", chunks=(400, 500))
    assert pw.Pipeline(PHOTO)(array).chunks == array.chunks
    assert pw.resize(scale=0.5)(array).chunks == ((200, 200, 100), (250, 100))
    assert pw.rotate(90)(array).chunks == ((500, 200), (200, 400, 400))
    assert max(pw.resize(scale=20)(array).chunksize) <= 1000


def test_tasks_stay_small_or_warn():
    thumbnails = da.ones((50_000, 32, 32, 3), dtype="u1", chunks=(40_000, -1, -1, -1))
    enlarged = pw.resize(224, 224)(thumbnails, batch=True, dtype="f4")
    assert enlarged.blocks[0].nbytes <= 4 * thumbnails.blocks[0].nbytes
    assert sum(enlarged.chunks[0]) == 50_000
    with pytest.warns(pw.DataWarning, match="GiB of the input at once"):
        pw.resize(16, 16)(da.ones((200_000, 200_000), dtype="u2", chunks=4000))


def test_a_batch_that_is_split_keeps_its_order():
    text, images = "resize(500, 500, nearest)", noise((140, 2, 2), "f4")
    lazy = pw.Pipeline(text)(da.from_array(images), batch=True)
    assert lazy.numblocks[0] > 1
    assert_same(lazy[:, ::250, ::250].compute(), images)


@pytest.mark.parametrize(
    ("text", "block", "needed"),
    [
        ("exposure(2)", (5, 5), {(5, 5)}),
        ("box([3, 1])", (5, 5), {(5, 4), (5, 5), (5, 6)}),
        ("resize(scale=0.5, filter=area)", (5, 5), {(5, 5)}),
        ("resize(scale=0.5)", (0, 0), {(0, 0), (0, 1), (1, 0), (1, 1)}),
        ("rotate(90)", (0, 0), {(9, 0)}),
        ("resize(scale=0.5, filter=area) | box([3, 1], border=wrap)", (2, 0), {(2, 9), (2, 0), (2, 1)}),
    ],
)
def test_it_is_lazy_and_reads_only_the_footprint(text, block, needed):
    read = set()

    def source(chunk, block_id=None):
        read.add(block_id)
        return chunk

    array = da.zeros((200, 200), dtype="u1", chunks=20).map_blocks(source, meta=np.empty((0, 0), "u1"))
    lazy = pw.Pipeline(text)(array)
    assert not read
    lazy.blocks[block].compute(scheduler="sync")
    assert read == needed


def test_a_corner_of_an_image_far_larger_than_memory():
    tile = noise((300, 300))
    array = da.zeros((400_000, 400_000), dtype="u1", chunks=10_000)
    array[:300, :300] = tile
    corner = pw.Pipeline("median(3) | resize(scale=0.5)")(array)[:100, :100].compute()
    assert_same(corner, by_command("median(3) | resize(scale=0.5)", tile)[:100, :100])


@pytest.mark.parametrize("change", [lambda chunk: chunk[1:], lambda chunk: chunk.astype("f4")])
def test_chunks_that_are_not_as_stated(change):
    array = da.ones((12, 12), dtype="u1", chunks=6).map_blocks(change, meta=np.empty((0, 0), "u1"))
    with pytest.raises(pw.UsageError, match="that its Dask array states"):
        pw.resize(scale=0.5)(array).compute()


def test_equal_work_has_equal_names():
    array = da.ones((8, 8), dtype="u1")
    names = [pw.gamma(2)(array), pw.gamma(2)(array), pw.gamma(3)(array), pw.gamma(2)(array, dtype="f4")]
    assert [each.name == names[0].name for each in names] == [True, True, False, False]


def test_mistakes_show_before_anything_is_computed():
    array = da.ones((12, 12), dtype="u1", chunks=6)
    for call, error, words in [
        (lambda: pw.crop(5, 5, 9, 9)(array), ValueError, "beyond the image"),
        (lambda: pw.gray()(array.astype("i8")), TypeError, "int64"),
        (lambda: pw.gray()(array, format="nv12"), ValueError, "chunks"),
        (lambda: pw.gray()(array[array[:, 0] > 0]), ValueError, "compute_chunk_sizes"),
        (lambda: pw.gray()(array, out=np.empty((12, 12), "u1")), TypeError, "Dask"),
        (lambda: pw.gray()(da.ma.masked_equal(array, 0)), TypeError, "mask"),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert pw.gray()(array[:0]).compute().shape == (0, 12)
