"""Runs a pipeline on arrays in memory: allocates the results, carries metadata, and chooses the stream."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _native
from ._errors import UsageError
from ._images import (
    ImageArray,
    Mask,
    Metadata,
    Record,
    drop_metadata,
    image_array,
    mask_bytes,
    metadata_from,
    record_of,
    set_metadata,
)
from ._libraries import Library, Stream, library_of, wait_for


def _common_library(arrays: Sequence[Any]) -> Library:
    library = library_of(arrays[0])
    for array in arrays[1:]:
        if library_of(array) is not library:
            raise TypeError("the arrays of a list must be of one library")
    return library


def _stream_of(library: Library, arrays: Sequence[Any]) -> Stream | None:
    """The stream of the first array that is on a GPU, or None if all are on the host."""
    for array in arrays:
        if stream := library.stream(array):
            return stream
    return None


def _add_input(call: _native.Call, library: Library, array: Any) -> tuple[list[int], str]:
    """Adds `array`, or a copy if its strides need one, and returns the shape and dtype of its result."""
    exported = library.export(array)
    result = None if exported is None else call.add_input(exported)
    if result is None:
        result = call.add_input(library.export(library.copy(array)))
    assert result is not None
    return result


def _add_input_with_metadata(
    call: _native.Call, library: Library, array: Any, record: Record
) -> tuple[list[int], str]:
    """Like `_add_input`, for an ImageArray whose metadata is in `record`."""
    mask = mask_bytes(record.valid)
    exported = library.export(array)
    result = None if exported is None else call.add_input_with_metadata(exported, record.metadata, mask)
    if result is None:
        result = call.add_input_with_metadata(library.copy(array), record.metadata, mask)
    assert result is not None
    return result


def _result_metadata(call: _native.Call) -> tuple[Metadata | None, Mask | None]:
    """The metadata and mask of the call's latest output. The mask is filled when the call runs."""
    fields, mask_shape = call.describe_result()
    valid = None
    if mask_shape is not None:
        valid = np.empty(mask_shape, bool)
        call.add_result_mask(valid.view(np.uint8))
    return None if fields is None else metadata_from(fields), valid


def _add_image_array(call: _native.Call, library: Library, array: Any, record: Record) -> Any:
    """Adds an ImageArray and a new array for its result, and returns that new array."""
    result = np.empty(*_add_input_with_metadata(call, library, array, record))
    call.add_output(result)
    metadata, valid = _result_metadata(call)
    return result if metadata is None else image_array(result, metadata, valid)


def _prepare_metadata_update(call: _native.Call, output: ImageArray) -> Callable[[], object]:
    """Returns a function that gives `output` the latest result's metadata. Call it after the call has run."""
    metadata, valid = _result_metadata(call)
    record = record_of(output)
    if record and record.metadata.matches(metadata or Metadata()):
        own = record.valid
        # The mask is updated in place, since a slice shares it with the whole array.
        if own is not None and (valid is not None or record.is_slice):
            return lambda: np.copyto(own, True if valid is None else valid)
        if own is None and valid is None:
            return lambda: None
    if record and record.is_slice:
        raise UsageError(
            "out is a slice of an array with another alpha, nodata, mask or white than the result has: "
            "pass numpy.asarray(out) to write only the samples"
        )
    return lambda: drop_metadata(output) if metadata is None else set_metadata(output, metadata, valid)


def run(
    pipeline: _native.Pipeline, keywords: _native.Keywords, arrays: Sequence[Any]
) -> tuple[list[Any], list[str]]:
    """Returns the results as new arrays, and the warnings."""
    library = _common_library(arrays)
    call = _native.Call(pipeline, keywords)
    results = []
    for array in arrays:
        if type(array) is ImageArray and (record := record_of(array)):
            result = _add_image_array(call, library, array, record)
        else:
            result = library.empty(array, *_add_input(call, library, array))
            call.add_output(library.export_new(result))
        results.append(result)
    stream = _stream_of(library, arrays)
    warnings = call.run(stream[1] if stream else 0, False)  # New outputs cannot overlap an input.
    if library.hides_streams:
        wait_for(stream)
    return results, warnings


def run_into(
    pipeline: _native.Pipeline, keywords: _native.Keywords, arrays: Sequence[Any], outputs: Sequence[Any]
) -> list[str]:
    """Writes the results into `outputs`, through a temporary copy where needed. Returns the warnings."""
    if len(arrays) != len(outputs):
        raise UsageError(f"there are {len(arrays)} arrays, but {len(outputs)} in out")
    source, target = _common_library(arrays), _common_library(outputs)
    call = _native.Call(pipeline, keywords)
    staged_outputs = []
    updates = []
    loses_mask = False
    for array, output in zip(arrays, outputs, strict=True):
        if type(array) is ImageArray and (record := record_of(array)):
            _add_input_with_metadata(call, source, array, record)
        else:
            _add_input(call, source, array)
        exported = target.export(output)
        target.prepare_output(output)
        if exported is None or not call.add_output(exported):
            staged_outputs.append((output, target.copy(output)))
            call.add_output(target.export(staged_outputs[-1][1]))
        if type(output) is ImageArray:
            updates.append(_prepare_metadata_update(call, output))
        elif type(array) is ImageArray:
            loses_mask |= call.describe_result()[1] is not None

    reading, writing = _stream_of(source, arrays), _stream_of(target, outputs)
    # Neither library knows that the other's stream is using its memory, so we synchronise them.
    spans_two_libraries = source is not target and reading is not None and writing is not None
    if spans_two_libraries:
        wait_for(writing)
    stream = reading or writing
    warnings = call.run(stream[1] if stream else 0, True)  # The user's outputs may overlap an input.
    if spans_two_libraries:
        wait_for(stream)
    for output, staging in staged_outputs:
        target.assign(output, staging)
    for update in updates:
        update()
    if loses_mask:
        warnings.append("the result has no mask of valid pixels, as out is not an array from pixweld.read")
    return warnings
