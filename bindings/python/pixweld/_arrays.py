"""Running a pipeline on arrays in memory: where the results go, and on which stream."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _native
from ._errors import UsageError
from ._images import (
    ImageArray,
    Mask,
    Meaning,
    Record,
    forget,
    image_array,
    mask_bytes,
    meaning_from,
    record_of,
    remember,
)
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


def _add_known_input(
    call: _native.Call, library: Library, array: Any, record: Record
) -> tuple[list[int], str]:
    mask = mask_bytes(record.valid)
    exported = library.export(array)
    result = None if exported is None else call.add_known_input(exported, record.meaning, mask)
    if result is None:
        result = call.add_known_input(library.copy(array), record.meaning, mask)
    assert result is not None
    return result


def _meaning_of_result(call: _native.Call) -> tuple[Meaning | None, Mask | None]:
    """For the call's latest output. The call fills the mask when it runs."""
    fields, mask_shape = call.describe_result()
    valid = None
    if mask_shape is not None:
        valid = np.empty(mask_shape, bool)
        call.add_result_mask(valid.view(np.uint8))
    return None if fields is None else meaning_from(fields), valid


def _add_known(call: _native.Call, library: Library, array: Any, record: Record) -> Any:
    """Gives the new array for its result."""
    result = np.empty(*_add_known_input(call, library, array, record))
    call.add_output(result)
    meaning, valid = _meaning_of_result(call)
    return result if meaning is None else image_array(result, meaning, valid)


def _prepare_meaning(call: _native.Call, output: ImageArray) -> Callable[[], object]:
    """Gives the function that makes `output` mean what the latest result does, once the call has run."""
    meaning, valid = _meaning_of_result(call)
    record = record_of(output)
    if record and record.meaning.matches(meaning or Meaning()):
        own = record.valid
        if own is not None and (valid is not None or record.is_slice):
            return lambda: np.copyto(own, True if valid is None else valid)
        if own is None and valid is None:
            return lambda: None
    if record and record.is_slice:
        raise UsageError(
            "out is a slice of an array with another alpha, nodata, mask or white than the result has: "
            "pass numpy.asarray(out) to write only the samples"
        )
    return lambda: forget(output) if meaning is None else remember(output, meaning, valid)


def run(
    pipeline: _native.Pipeline, keywords: _native.Keywords, arrays: Sequence[Any]
) -> tuple[list[Any], list[str]]:
    """Gives new arrays, and the warnings."""
    library = _common_library(arrays)
    call = _native.Call(pipeline, keywords)
    results = []
    for array in arrays:
        if type(array) is ImageArray and (record := record_of(array)):
            result = _add_known(call, library, array, record)
        else:
            result = library.empty(array, *_add_input(call, library, array))
            call.add_output(library.export_new(result))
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
    updates = []
    loses_mask = False
    for array, output in zip(arrays, outputs, strict=True):
        if type(array) is ImageArray and (record := record_of(array)):
            _add_known_input(call, source, array, record)
        else:
            _add_input(call, source, array)
        exported = target.export(output)
        target.prepare_output(output)
        if exported is None or not call.add_output(exported):
            detours.append((output, target.copy(output)))
            call.add_output(target.export(detours[-1][1]))
        if type(output) is ImageArray:
            updates.append(_prepare_meaning(call, output))
        elif type(array) is ImageArray:
            loses_mask |= call.describe_result()[1] is not None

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
    for update in updates:
        update()
    if loses_mask:
        warnings.append("the result has no mask of valid pixels, as out is not an array from pixweld.read")
    return warnings
