"""The array that `read` returns, which remembers what its samples mean for as long as that stays true."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ._compiling import uncompiled
from ._keywords import Alpha

Mask = NDArray[np.bool_]


class Meaning(NamedTuple):
    """What a file said of its samples. The compiled module and pickles hold the fields in this order."""

    channels_first: bool = False
    alpha: Alpha = "none"
    alpha_channel: int = -1  # The last, unless this says otherwise.
    nodata: float | None = None
    bits: int = 0  # Of 9 to 15, where a TIFF's samples have so many.
    maximum: int = 0  # White, where that is less than the type's largest number.
    nodata_pixel: tuple[float, ...] = ()  # GDAL's NODATA_VALUES, which masked pixels get.

    @property
    def unusual_white(self) -> int:
        """0 where white is that of the type."""
        return self.maximum or (1 << self.bits) - 1

    def matches(self, other: "Meaning") -> bool:
        """Here NaN is the same as NaN."""
        return repr(self) == repr(other)


def meaning_from(fields: Any) -> Meaning:
    return Meaning._make((*fields[:-1], tuple(fields[-1])))


@dataclass(slots=True)
class _Samples:
    """An array and its slices share their samples, so they also share the news that those have changed."""

    keep_their_meaning: bool = True


@dataclass(slots=True)
class Record:
    meaning: Meaning
    valid: Mask | None
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    is_slice: bool = False
    samples: _Samples = field(default_factory=_Samples)


@uncompiled
def record_of(array: object) -> Record | None:
    """None for any other array, and for one whose meaning no longer holds."""
    if type(array) is not ImageArray or (record := array._record) is None:
        return None
    # NumPy lets a shape or a type be assigned.
    is_true = record.samples.keep_their_meaning and (array.shape, array.dtype) == (record.shape, record.dtype)
    return record if is_true else None


def forget(array: object) -> None:
    """For an array that is changed in place. If it is a slice, the whole keeps its meaning."""
    if type(array) is not ImageArray or array._record is None:
        return
    if not array._record.is_slice:
        array._record.samples.keep_their_meaning = False
    array._record = None


def remember(array: "ImageArray", meaning: Meaning, valid: Mask | None) -> "ImageArray":
    """Replaces the meaning of a whole array. Its earlier slices forget theirs."""
    forget(array)
    array._record = Record(meaning, valid, array.shape, array.dtype)
    return array


def image_array(pixels: NDArray[Any], fields: Any, valid: Mask | None) -> "ImageArray":
    """A view of a plain array, with the fields of a Meaning. Pickles name this function."""
    return remember(pixels.view(ImageArray), meaning_from(fields), valid)


def mask_bytes(valid: Mask | None) -> NDArray[np.uint8] | None:
    """As the compiled module takes a mask."""
    return None if valid is None else np.ascontiguousarray(valid).view(np.uint8)


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, ImageArray) else value


def _without_blanks(result: Any) -> Any:
    """NumPy gives new arrays the class of their source, although they remember nothing."""
    if type(result) in (list, tuple):
        return type(result)(map(_without_blanks, result))
    return _plain(result) if record_of(result) is None else result


def _slices_in(key: Any, axes: int) -> list[slice] | None:
    """One for each axis, or None if the key holds anything else."""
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
        # NumPy does not say how the array was derived, so only the methods below pass a meaning on.
        self._record = None

    @property
    def alpha(self) -> Alpha:
        return record.meaning.alpha if (record := record_of(self)) else "none"

    @property
    def nodata(self) -> float | None:
        return record.meaning.nodata if (record := record_of(self)) else None

    @property
    def valid(self) -> Mask | None:
        """The mask, as H x W booleans that are true where a pixel holds data. None if there is no mask."""
        return record.valid if (record := record_of(self)) else None

    @property
    def white(self) -> int:
        """The stored number that means 1, such as 4095 for 12 bits."""
        if (record := record_of(self)) and record.meaning.unusual_white:
            return record.meaning.unusual_white
        return int(np.iinfo(self.dtype).max) if self.dtype.kind in "iu" else 1

    @uncompiled
    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        record = record_of(self)
        if record is None or (slices := _slices_in(key, self.ndim)) is None:
            return part
        if self.ndim == 3:
            axis = 0 if record.meaning.channels_first else 2
            channels = range(self.shape[axis])
            # Dask describes an array by an empty slice of it, which must show that there is a meaning.
            if channels[slices.pop(axis)] != channels and any(part.shape):
                return part
        valid = None if record.valid is None else record.valid[tuple(slices)]
        result = part.view(ImageArray)
        result._record = Record(record.meaning, valid, part.shape, part.dtype, True, record.samples)
        return result

    @uncompiled
    def copy(self, order: Any = "C") -> Any:
        pixels, record = np.asarray(self).copy(order), record_of(self)
        if record is None:
            return pixels
        return image_array(pixels, record.meaning, None if record.valid is None else record.valid.copy())

    def byteswap(self, inplace: bool = False) -> Any:
        if inplace:
            forget(self)
        return np.asarray(self).byteswap(inplace)

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, memo: Any, /) -> Any:
        return self.copy("K")

    def __reduce__(self) -> Any:
        if (record := record_of(self)) is None:
            return np.asarray, (np.asarray(self),)
        return image_array, (np.asarray(self), tuple(record.meaning), record.valid)

    def __reduce_ex__(self, protocol: SupportsIndex, /) -> Any:
        return self.__reduce__()

    @uncompiled
    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        changed = inputs[:1] if method == "at" else keywords.get("out", ())
        if "out" in keywords:
            keywords["out"] = tuple(map(_plain, keywords["out"]))
        result = getattr(ufunc, method)(*map(_plain, inputs), **{k: _plain(v) for k, v in keywords.items()})
        for array in changed:
            forget(array)
        return result

    @uncompiled
    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.copy:
            given = dict(zip(("a", "order", "subok"), arguments, strict=False)) | keywords
            if given.get("subok"):
                return self.copy(given.get("order", "K"))
        result = super().__array_function__(function, types, arguments, keywords)
        forget(keywords.get("out"))
        return _without_blanks(result)


def _on_plain_array(name: str, changes_samples: bool) -> Callable[..., Any]:
    method = getattr(np.ndarray, name)

    @functools.wraps(method)
    def call(self: ImageArray, /, *arguments: Any, **keywords: Any) -> Any:
        result = method(np.asarray(self), *arguments, **keywords)
        forget(self if changes_samples else keywords.get("out"))
        return _plain(result)

    return call


# These do not go through a ufunc or through indexing, and would return the subclass.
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
