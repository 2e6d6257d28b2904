"""Reading, writing and inspecting single files."""

import os
from dataclasses import dataclass
from typing import Any, Unpack

from . import _native
from ._compiling import uncompiled
from ._errors import UsageError, warn
from ._images import ImageArray, image_array, mask_bytes, record_of
from ._keywords import Alpha, InfoKeywords, ReadKeywords, WriteKeywords, translate
from ._libraries import library_of, wait_for

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]


@dataclass(frozen=True)
class Info:
    """A description of a file's first page."""

    format: str
    width: int
    height: int
    channels: int  # As stored: a palette image has one, although `read` returns its colours.
    type: str  # The stored sample type, such as "u12".
    pages: int
    alpha: Alpha
    nodata: float | None
    georeferenced: bool


def path_bytes(path: AnyPath) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise UsageError("a file's name cannot have a zero byte")
    return name


def info(path: AnyPath, **keywords: Unpack[InfoKeywords]) -> Info:
    """Describes a file, as `pixweld info` does."""
    return Info(**_native.inspect(path_bytes(path), translate(InfoKeywords, keywords)))


@uncompiled
def read(path: AnyPath, **keywords: Unpack[ReadKeywords]) -> ImageArray:
    """Reads a file's pixels, turned upright, as H x W or H x W x C. A file of several pages needs `page`.

    The array remembers the file's alpha, nodata, mask and white.
    """
    data, shape, dtype, metadata, mask, warnings = _native.read(
        path_bytes(path), translate(ReadKeywords, keywords)
    )
    warn(warnings)
    valid = None if mask is None else mask.view(bool).reshape(shape[:2])
    return image_array(data.view(dtype).reshape(shape), metadata, valid)


@uncompiled
def write(path: AnyPath, array: Any, **keywords: Unpack[WriteKeywords]) -> None:
    """Writes an array in the file format that the extension names. The file appears whole or not at all."""
    name, options, library = path_bytes(path), translate(WriteKeywords, keywords), library_of(array)
    record = record_of(array)
    metadata, mask = (record.metadata, mask_bytes(record.valid)) if record else (None, None)

    def attempt(candidate: Any) -> list[str] | None:
        exported = library.export(candidate)
        wait_for(library.stream(candidate))
        return None if exported is None else _native.write(name, exported, options, metadata, mask)

    warnings = attempt(array)
    if warnings is None:
        warnings = attempt(library.copy(array))
    assert warnings is not None
    warn(warnings)
