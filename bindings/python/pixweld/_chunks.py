"""Runs a pipeline on Dask arrays. Each chunk of the result is computed from just the input that it needs.

Dask is optional, so the functions import it themselves. A caller with a Dask array has loaded it already.
"""

import bisect
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _arrays, _native
from ._errors import UsageError
from ._images import ImageArray, record_of
from ._keywords import sample_type, translate_call_keywords
from ._libraries import library_of

Span = tuple[int, int]  # A begin and an end along one axis.
Part = tuple[int, int, int]  # Along one axis: a chunk's index, and a begin and an end within that chunk.

_WRONG_CHUNK_MESSAGE = "a chunk does not have the shape or the type that its Dask array states"
_MIN_CHUNK_BYTES = 32 << 20  # Smaller input chunks count as this large when limits are derived from them.
_WARNING_BYTES = 1 << 30  # A task that reads no more input than this never causes a warning.


@functools.lru_cache(maxsize=16)
def cached_pipeline(text: str) -> _native.Pipeline:
    """Parses `text` once, as a worker receives it with every task and should not plan again for each."""
    return _native.Pipeline(text.encode())


def _check_keywords_state_metadata(chunk: Any, keywords: Mapping[str, Any]) -> None:
    """Raises unless the keywords repeat all the metadata of an ImageArray chunk.

    Dask drops the metadata whenever it joins chunks, so only the keywords can be relied on.
    """
    if (record := record_of(chunk)) is None:
        return
    metadata, given = record.metadata, {name for name, value in keywords.items() if value is not None}
    missing = []
    if metadata.channels_first and not given & {"channels_first", "format"}:
        missing.append("channels_first=True")
    if metadata.alpha != "none" and not given & {"alpha", "format"}:
        missing.append(f"alpha={metadata.alpha!r}")
    if metadata.nodata is not None and "nodata" not in given:
        missing.append(f"nodata={metadata.nodata!r}")
    if metadata.custom_white or (record.valid is not None and keywords.get("nodata") != "none"):
        raise UsageError(
            f"Dask cannot carry the {'white' if metadata.custom_white else 'mask'} that the array remembers: "
            "call the pipeline on the array itself, or give Dask numpy.asarray(array) to do without"
        )
    if missing:
        raise UsageError(f"Dask cannot carry what the array remembers: give {' and '.join(missing)}")


@dataclass(frozen=True)
class _Work:
    """What the tasks of one result share. It is pickled for the workers, so it holds the pipeline as text."""

    text: str
    keywords: Mapping[str, Any]
    shape: tuple[int, ...]
    type: str

    def chunking(self) -> _native.Chunking:
        return _native.Chunking(
            cached_pipeline(self.text), translate_call_keywords(self.keywords), self.shape, self.type
        )

    def compute(self, rows: Span, columns: Span, pieces: list[list[Any]]) -> Any:
        """Computes one chunk of the result from the grid of input pieces that it needs."""
        chunking = self.chunking()
        axis = chunking.input.row_axis
        for piece in itertools.chain.from_iterable(pieces):
            _check_keywords_state_metadata(piece, self.keywords)
        joined = _join_pieces(pieces, axis)
        if type(joined) is ImageArray:
            joined = np.asarray(joined)
        expected_shape = [_length(spans) for spans in chunking.input_ranges(rows, columns)]
        if list(joined.shape[axis : axis + 2]) != expected_shape or sample_type(joined.dtype) != self.type:
            raise UsageError(_WRONG_CHUNK_MESSAGE)
        pipeline, top, left = chunking.chunk_pipeline(rows, columns)
        # Fix the order of the axes to that of the whole array, as a chunk's own shape may be ambiguous.
        keywords = {
            **self.keywords,
            "size": None,
            "channels_first": bool(self.keywords.get("channels_first")),
        }
        (result,), _ = _arrays.run(pipeline, translate_call_keywords(keywords), [joined])
        window = slice(top, top + rows[1] - rows[0]), slice(left, left + columns[1] - columns[0])
        return _piece(chunking.result.row_axis, *window, result)


def _join_pieces(pieces: list[list[Any]], row_axis: int) -> Any:
    """Joins a grid of pieces into one array. Concatenating row by row would need an extra copy in memory."""
    first = pieces[0][0]
    if len(pieces) == len(pieces[0]) == 1:
        return first
    rows = _boundaries([line[0].shape[row_axis] for line in pieces])
    columns = _boundaries([piece.shape[row_axis + 1] for piece in pieces[0]])
    shape = (*first.shape[:row_axis], rows[-1], columns[-1], *first.shape[row_axis + 2 :])
    joined = np.empty_like(first, shape=shape, order="C")
    for down, line in zip(itertools.pairwise(rows), pieces, strict=True):
        for across, piece in zip(itertools.pairwise(columns), line, strict=True):
            place = joined[(slice(None),) * row_axis + (slice(*down), slice(*across))]
            if piece.shape != place.shape or not np.can_cast(piece.dtype, place.dtype, "equiv"):
                raise UsageError(_WRONG_CHUNK_MESSAGE)
            place[...] = piece
    return joined


def _piece(row_axis: int, rows: slice, columns: slice, chunk: Any) -> Any:
    """Cuts a rectangle out of a chunk, with all its images and channels."""
    piece = chunk[(slice(None),) * row_axis + (rows, columns)]
    # Copy a small piece, since a view would keep its whole chunk in memory.
    if 2 * piece.size >= chunk.size:
        return piece
    return piece.copy() if type(piece) is ImageArray else library_of(piece).copy(piece)


def _boundaries(sizes: Sequence[int]) -> list[int]:
    return [0, *itertools.accumulate(sizes)]


def _spans(boundaries: Sequence[int], longest: int) -> list[Span]:
    """The spans between the boundaries. One that exceeds `longest` is divided into equal parts."""
    spans: list[Span] = []
    for begin, end in itertools.pairwise(boundaries):
        count = -(-(end - begin) // longest)  # Division that rounds up.
        spans += itertools.pairwise(begin + (end - begin) * n // max(count, 1) for n in range(count + 1))
    return spans


def _parts(spans: Sequence[Span], boundaries: Sequence[int]) -> Iterator[Part]:
    """Yields the part of each chunk that the spans cover, in order."""
    for begin, end in spans:
        for index in range(bisect.bisect_right(boundaries, begin) - 1, bisect.bisect_left(boundaries, end)):
            if boundaries[index] < boundaries[index + 1]:
                yield (
                    index,
                    max(begin, boundaries[index]) - boundaries[index],
                    min(end, boundaries[index + 1]) - boundaries[index],
                )


def _sizes(spans: Sequence[Span]) -> tuple[int, ...]:
    return tuple(end - begin for begin, end in spans)


def _length(spans: Sequence[Span]) -> int:
    return sum(_sizes(spans))


def _key_maker(name: str, layout: _native.ArrayLayout) -> Callable[[int, int, int], tuple[Any, ...]]:
    """Returns a function from a chunk's image, row and column index to its key. Channels are never split."""
    before = (0,) * (layout.row_axis - layout.batched)
    after = (0,) * (len(layout.shape) - layout.row_axis - 2)
    if layout.batched:
        return lambda image, row, column: (name, image, *before, row, column, *after)
    return lambda _, row, column: (name, *before, row, column, *after)


class _Graph:
    """Builds the Dask tasks of one result."""

    def __init__(self, work: _Work, chunking: _native.Chunking, array: Any) -> None:
        from dask.base import tokenize

        self.work, self.chunking, self.array = work, chunking, array
        self.name = f"pixweld-{tokenize(work.text, work.keywords, array)}"
        self.tasks: dict[Any, Any] = {}
        self.max_input_pixels = 0  # The most that any task reads of one image.

        source = chunking.input
        # The heights of the input's rows of chunks, and the widths of its columns of chunks.
        self.sides = array.chunks[source.row_axis : source.row_axis + 2]
        boundaries = [_boundaries(sizes) for sizes in self.sides]
        # Many tasks need the same parts and the same cuts, so each is made once.
        self.parts = functools.cache(lambda axis, spans: list(_parts(spans, boundaries[axis])))
        self.slicer = functools.cache(
            lambda *ends: functools.partial(_piece, source.row_axis, slice(*ends[:2]), slice(*ends[2:]))
        )
        self.chunk_key = _key_maker(array.name, source)
        self.piece_name = f"piece-{self.name}"

    def piece_key(self, image: int, down: Part, across: Part) -> tuple[Any, ...]:
        """The key of a piece of an input chunk. Unless it is the whole chunk, this adds the task that cuts
        it.
        """
        (row, top, bottom), (column, left, right) = down, across
        chunk = self.chunk_key(image, row, column)
        if bottom - top == self.sides[0][row] and right - left == self.sides[1][column]:
            return chunk
        # A separate task runs on the worker that has the chunk, so that only the piece is transferred.
        key = (self.piece_name, image, *down, *across)
        self.tasks[key] = (self.slicer(top, bottom, left, right), chunk)
        return key

    def add_chunks(self, rows: Sequence[Span], columns: Sequence[Span]) -> None:
        """Adds a task for each chunk of the result, whose grid has these rows and columns."""
        result_key = _key_maker(self.name, self.chunking.result)
        images = range(self.array.numblocks[0] if self.chunking.input.batched else 1)
        for (row, row_span), (column, column_span) in itertools.product(enumerate(rows), enumerate(columns)):
            down, across = self.chunking.input_ranges(row_span, column_span)
            self.max_input_pixels = max(self.max_input_pixels, _length(down) * _length(across))
            row_parts, column_parts = self.parts(0, tuple(down)), self.parts(1, tuple(across))
            compute = functools.partial(self.work.compute, row_span, column_span)
            for image in images:
                pieces = [[self.piece_key(image, y, x) for x in column_parts] for y in row_parts]
                self.tasks[result_key(image, row, column)] = (compute, pieces)


def _pixel_bytes(layout: _native.ArrayLayout) -> int:
    return np.dtype(layout.dtype).itemsize * (
        layout.shape[layout.channel_axis] if layout.channel_axis >= 0 else 1
    )


def _lazy_result(work: _Work, array: Any, warnings: list[str]) -> Any:
    """Returns the Dask array of the result for one input, and appends to `warnings`."""
    import dask.array
    from dask.highlevelgraph import HighLevelGraph

    chunking = work.chunking()
    source, result = chunking.input, chunking.result
    warnings += chunking.warnings
    meta = np.empty_like(array._meta, dtype=result.dtype, shape=(0,) * len(result.shape))
    if 0 in result.shape:
        return dask.array.from_array(np.empty_like(meta, shape=result.shape))
    if source.channel_axis >= 0:
        array = array.rechunk({source.channel_axis: -1})

    # Limit the result's chunks, as an enlargement could otherwise make them too large for memory.
    chunk_bytes = max(math.prod(array.chunksize) * array.itemsize, _MIN_CHUNK_BYTES)
    sides = array.chunks[source.row_axis : source.row_axis + 2]
    longest = 2 * max(*sides[0], *sides[1], 256)
    rows, columns = (_spans(each, longest) for each in chunking.result_grid(*map(_boundaries, sides)))
    chunks: list[tuple[int, ...]] = [(size,) for size in result.shape]
    chunks[result.row_axis : result.row_axis + 2] = _sizes(rows), _sizes(columns)
    if source.batched:
        image_bytes = max(_sizes(rows)) * max(_sizes(columns)) * _pixel_bytes(result)
        chunks[0] = _sizes(_spans(_boundaries(array.chunks[0]), max(4 * chunk_bytes // image_bytes, 1)))
        array = array.rechunk({0: chunks[0]})

    graph = _Graph(work, chunking, array)
    graph.add_chunks(rows, columns)
    read = graph.max_input_pixels * _pixel_bytes(source) * (array.chunksize[0] if source.batched else 1)
    if read > max(_WARNING_BYTES, 16 * chunk_bytes):
        warnings.append(
            f"a chunk of the result needs {read / (1 << 30):.1f} GiB of the input at once: "
            "reduce in two calls, or with the area filter"
        )
    layers = HighLevelGraph.from_collections(graph.name, graph.tasks, dependencies=[array])
    return dask.array.Array(layers, graph.name, tuple(chunks), meta=meta)


def run_lazily(text: str, keywords: Mapping[str, Any], arrays: Sequence[Any]) -> tuple[list[Any], list[str]]:
    """Returns the results as lazy Dask arrays, and the warnings."""
    import dask.array

    if keywords.get("white") is not None:
        raise UsageError("a Dask array has the white of its type, so white= does not apply")
    # Dask already runs a task on each core, so each task gets one thread by default.
    keywords = {**keywords, "threads": keywords.get("threads") or 1}
    results: list[Any] = []
    warnings: list[str] = []
    for array in arrays:
        if not isinstance(array, dask.array.Array):
            raise TypeError("the arrays of a list must be of one library")
        if any(np.isnan(array.shape)):
            raise UsageError("the sizes of the chunks are unknown: call compute_chunk_sizes() first")
        library_of(array._meta)  # Raises if pixweld cannot use chunks of this type.
        _check_keywords_state_metadata(array._meta, keywords)
        work = _Work(text, keywords, tuple(map(operator.index, array.shape)), sample_type(array.dtype))
        results.append(_lazy_result(work, array, warnings))
    return results, warnings
