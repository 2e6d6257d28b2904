"""ImageArray, the array that `read` returns. It keeps its file's metadata for as long as that stays true."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ._compiling import uncompiled
from ._keywords import Alpha

Mask = NDArray[np.bool_]


class Metadata(NamedTuple):
    """How to interpret an image's samples. The native module and pickles rely on the order of the fields."""

    channels_first: bool = False
    alpha: Alpha = "none"
    alpha_channel: int = -1  # -1 for the last channel.
    nodata: float | None = None
    bits: int = 0  # The bit depth of a TIFF whose samples have 9 to 15 bits, else 0.
    maximum: int = 0  # The value of white if it is below the type's largest number, else 0.
    nodata_pixel: tuple[float, ...] = ()  # GDAL's NODATA_VALUES: the samples that masked pixels are given.

    @property
    def custom_white(self) -> int:
        """The value of white, or 0 if it is the type's usual one."""
        return self.maximum or (1 << self.bits) - 1

    def matches(self, other: "Metadata") -> bool:
        """Like ==, except that a nodata of NaN equals NaN."""
        return repr(self) == repr(other)


def metadata_from(fields: Any) -> Metadata:
    """Makes a Metadata from its fields in order, of which the last may be a list."""
    return Metadata._make((*fields[:-1], tuple(fields[-1])))


@dataclass(slots=True)
class _SharedSamples:
    """Shared by an array and its slices, so that changing the array in place invalidates their metadata."""

    match_metadata: bool = True


@dataclass(slots=True)
class Record:
    """An ImageArray's metadata and mask, with the shape and dtype that they were recorded for."""

    metadata: Metadata
    valid: Mask | None
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_slice: bool = False  # The array is a view of a larger ImageArray, whose mask it shares.
    samples: _SharedSamples = field(default_factory=_SharedSamples)


@uncompiled
def record_of(array: object) -> Record | None:
    """The record of an ImageArray. None for any other object, and if the metadata no longer holds."""
    if type(array) is not ImageArray or (record := array._record) is None:
        return None
    # NumPy allows assigning to `shape` and `dtype`, which invalidates the metadata.
    is_current = record.samples.match_metadata and (array.shape, array.dtype) == (record.shape, record.dtype)
    return record if is_current else None


def drop_metadata(array: object) -> None:
    """Call this when an array is changed in place. If it is a slice, the whole array keeps its metadata."""
    if type(array) is not ImageArray or array._record is None:
        return
    if not array._record.is_slice:
        array._record.samples.match_metadata = False
    array._record = None


def set_metadata(array: "ImageArray", metadata: Metadata, valid: Mask | None) -> "ImageArray":
    """Replaces the metadata of a whole array. Slices that were taken earlier lose theirs."""
    drop_metadata(array)
    array._record = Record(metadata, valid, array.shape, array.dtype)
    return array


def image_array(pixels: NDArray[Any], fields: Any, valid: Mask | None) -> "ImageArray":
    """Views a plain array as an ImageArray, given the fields of a Metadata. Pickles name this function."""
    return set_metadata(pixels.view(ImageArray), metadata_from(fields), valid)


def mask_bytes(valid: Mask | None) -> NDArray[np.uint8] | None:
    """Converts a mask to the contiguous bytes that the native module takes."""
    return None if valid is None else np.ascontiguousarray(valid).view(np.uint8)


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, ImageArray) else value


def _plain_unless_annotated(result: Any) -> Any:
    """Makes plain arrays of results without metadata, as NumPy gives a new array the class of its source."""
    if type(result) in (list, tuple):
        return type(result)(map(_plain_unless_annotated, result))
    return _plain(result) if record_of(result) is None else result


def _slices_in(key: Any, axes: int) -> list[slice] | None:
    """Expands an index into one slice for each axis. None if it holds anything but slices and an Ellipsis."""
    parts = list(key) if isinstance(key, tuple) else [key]
    if not all(isinstance(part, slice) or part is Ellipsis for part in parts):
        return None
    given = [part for part in parts if part is not Ellipsis]
    gap = parts.index(Ellipsis) if len(given) < len(parts) else len(parts)
    return given[:gap] + [slice(None)] * (axes - len(given)) + given[gap:]


class ImageArray(np.ndarray[Any, np.dtype[Any]]):
    """A NumPy array that remembers its file's alpha, nodata, mask and white, for calls and for `write`.

    Copies and slices of rows and columns remember too. Anything else gives a plain array, as does
    numpy.asarray.
    """

    __module__ = "pixweld"
    __slots__ = ("_record",)
    _record: Record | None

    def __array_finalize__(self, source: Any) -> None:
        # NumPy does not say how the array was derived, so only the methods below pass the metadata on.
        self._record = None

    @property
    def alpha(self) -> Alpha:
        """The kind of alpha: "none", "straight" or "premultiplied"."""
        return record.metadata.alpha if (record := record_of(self)) else "none"

    @property
    def nodata(self) -> float | None:
        """The value of samples that hold no data, or None."""
        return record.metadata.nodata if (record := record_of(self)) else None

    @property
    def valid(self) -> Mask | None:
        """The mask, as H x W booleans that are true where a pixel holds data. None if there is no mask."""
        return record.valid if (record := record_of(self)) else None

    @property
    def white(self) -> int:
        """The stored number that means 1, such as 4095 for 12 bits."""
        if (record := record_of(self)) and record.metadata.custom_white:
            return record.metadata.custom_white
        return int(np.iinfo(self.dtype).max) if self.dtype.kind in "iu" else 1

    @uncompiled
    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        record = record_of(self)
        if record is None or (slices := _slices_in(key, self.ndim)) is None:
            return part
        if self.ndim == 3:
            axis = 0 if record.metadata.channels_first else 2
            channels = range(self.shape[axis])
            # Dask describes an array by an empty slice of it, so such a slice must keep the metadata.
            if channels[slices.pop(axis)] != channels and any(part.shape):
                return part
        valid = None if record.valid is None else record.valid[tuple(slices)]
        result = part.view(ImageArray)
        result._record = Record(record.metadata, valid, part.shape, part.dtype, True, record.samples)
        return result

    @uncompiled
    def copy(self, order: Any = "C") -> Any:
        pixels, record = np.asarray(self).copy(order), record_of(self)
        if record is None:
            return pixels
        return image_array(pixels, record.metadata, None if record.valid is None else record.valid.copy())

    def byteswap(self, inplace: bool = False) -> Any:
        if inplace:
            drop_metadata(self)
        return np.asarray(self).byteswap(inplace)

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, memo: Any, /) -> Any:
        return self.copy("K")

    def __reduce__(self) -> Any:
        if (record := record_of(self)) is None:
            return np.asarray, (np.asarray(self),)
        return image_array, (np.asarray(self), tuple(record.metadata), record.valid)

    def __reduce_ex__(self, protocol: SupportsIndex, /) -> Any:
        return self.__reduce__()

    @uncompiled
    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        changed = inputs[:1] if method == "at" else keywords.get("out", ())
        if "out" in keywords:
            keywords["out"] = tuple(map(_plain, keywords["out"]))
        result = getattr(ufunc, method)(*map(_plain, inputs), **{k: _plain(v) for k, v in keywords.items()})
        for array in changed:
            drop_metadata(array)
        return result

    @uncompiled
    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.copy:
            given = dict(zip(("a", "order", "subok"), arguments, strict=False)) | keywords
            if given.get("subok"):
                return self.copy(given.get("order", "K"))
        result = super().__array_function__(function, types, arguments, keywords)
        drop_metadata(keywords.get("out"))
        return _plain_unless_annotated(result)


def _on_plain_array(name: str, changes_samples: bool) -> Callable[..., Any]:
    """Wraps the ndarray method `name` so that it runs on a plain array and returns one."""
    method = getattr(np.ndarray, name)

    @functools.wraps(method)
    def call(self: ImageArray, /, *arguments: Any, **keywords: Any) -> Any:
        result = method(np.asarray(self), *arguments, **keywords)
        drop_metadata(self if changes_samples else keywords.get("out"))
        return _plain(result)

    return call


# These methods bypass ufuncs and indexing, so they would return an ImageArray unless they were wrapped.
_DERIVING_METHODS = (
    "argmax argmin argpartition argsort astype choose compress diagonal dot flatten getfield nonzero ravel "
    "repeat reshape round squeeze swapaxes take trace transpose view"
)
for _name in _DERIVING_METHODS.split():
    setattr(ImageArray, _name, _on_plain_array(_name, changes_samples=False))
for _name in ("partition", "sort"):
    setattr(ImageArray, _name, _on_plain_array(_name, changes_samples=True))
for _name in ("T", "mT"):
    setattr(ImageArray, _name, property(lambda self, name=_name: getattr(np.asarray(self), name)))  # type: ignore[misc]
