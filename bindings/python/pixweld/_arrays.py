"""Running a pipeline on arrays in memory: where the results go, and on which stream."""

from collections.abc import Sequence
from typing import Any

from . import _native
from ._errors import UsageError
from ._libraries import Library, Stream, library_of, wait_for


def _common_library(arrays: Sequence[Any]) -> Library:
    library = library_of(arrays[0])
    for array in arrays[1:]:
        if library_of(array) is not library:
            raise TypeError("the arrays of a list must be of one library")
    return library


def _stream_of(library: Library, arrays: Sequence[Any]) -> Stream | None:
    for array in arrays:
        if stream := library.stream(array):
            return stream
    return None


def _add_input(call: _native.Call, library: Library, array: Any) -> tuple[list[int], str]:
    exported = library.export(array)
    result = None if exported is None else call.add_input(exported)
    if result is None:
        result = call.add_input(library.export(library.copy(array)))
    assert result is not None
    return result


def run(
    pipeline: _native.Pipeline, keywords: _native.Keywords, arrays: Sequence[Any]
) -> tuple[list[Any], list[str]]:
    """Gives new arrays, and the warnings."""
    library = _common_library(arrays)
    call = _native.Call(pipeline, keywords)
    results = []
    for array in arrays:
        result = library.empty(array, *_add_input(call, library, array))
        call.add_output(library.export(result))
        results.append(result)
    stream = _stream_of(library, arrays)
    warnings = call.run(stream[1] if stream else 0, False)
    if library.hides_streams:
        wait_for(stream)
    return results, warnings


def run_into(
    pipeline: _native.Pipeline, keywords: _native.Keywords, arrays: Sequence[Any], outputs: Sequence[Any]
) -> list[str]:
    """Gives the warnings."""
    if len(arrays) != len(outputs):
        raise UsageError(f"there are {len(arrays)} arrays, but {len(outputs)} in out")
    source, target = _common_library(arrays), _common_library(outputs)
    call = _native.Call(pipeline, keywords)
    detours = []
    for array, output in zip(arrays, outputs, strict=True):
        _add_input(call, source, array)
        target.prepare_output(output)
        exported = target.export(output)
        if exported is None or not call.add_output(exported):
            detours.append((output, target.copy(output)))
            call.add_output(target.export(detours[-1][1]))

    reading, writing = _stream_of(source, arrays), _stream_of(target, outputs)
    # Neither library knows that the other's stream is using its memory.
    crosses = source is not target and reading is not None and writing is not None
    if crosses:
        wait_for(writing)
    stream = reading or writing
    warnings = call.run(stream[1] if stream else 0, True)
    if crosses:
        wait_for(stream)
    for output, detour in detours:
        target.assign(output, detour)
    return warnings
