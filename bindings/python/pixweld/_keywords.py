"""The keyword arguments of pixweld's functions, and their translation into the options of `pixweld run`."""

import functools
import operator
import os
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

import numpy as np

from . import _native

Alpha = Literal["none", "straight", "premultiplied"]
Matrix = Literal[601, 709, 2020, "601", "709", "2020"]
Range = Literal["limited", "full"]

SAMPLE_TYPES = {
    "uint8": "u8",
    "int8": "i8",
    "uint16": "u16",
    "int16": "i16",
    "uint32": "u32",
    "int32": "i32",
    "float16": "f16",
    "float32": "f32",
    "float64": "f64",
}
# The keywords that are True or False.
_FLAGS = {
    "keep_values",
    "rescale",
    "recursive",
    "skip_existing",
    "in_place",
    "allow_loss",
    "progressive",
    "batch",
    "channels_first",
}
# The keywords that describe an array, and are not options of `pixweld run`. For `run`, `format` is such an
# option.
_LAYOUT = {"format", "out_format", "size", "channels_first", "batch", "white"}


class _TypeKeywords(TypedDict, total=False):
    dtype: Any
    keep_values: bool
    rescale: bool


class _SampleKeywords(_TypeKeywords, total=False):
    alpha: Alpha | None
    nodata: float | Literal["none"] | None
    out_nodata: float | None
    matrix: Matrix | None
    range: Range | None
    chroma: Literal["auto", "linear", "nearest"] | None
    threads: int | None


class _PipelineKeywords(_SampleKeywords, total=False):
    out_matrix: Matrix | None
    out_range: Range | None
    device: str | None


class _LayoutKeywords(TypedDict, total=False):
    format: str | None
    size: tuple[int, int] | None
    channels_first: bool | None
    white: int | None


class _CodecKeywords(TypedDict, total=False):
    compress: Literal["none", "lzw", "deflate", "zstd", "jpeg"] | None
    quality: int | None
    progressive: bool
    background: str | None  # "white", "black" or "#rrggbb".


class InfoKeywords(TypedDict, total=False):
    axes: Literal["hwc", "chw", "pages"] | None


class ReadKeywords(InfoKeywords, _TypeKeywords, total=False):
    page: int | None
    palette: Literal["indices", "colors"] | None
    out_nodata: float | None
    max_pixels: int | None
    threads: int | None


class CallKeywords(_PipelineKeywords, _LayoutKeywords, total=False):
    out_format: str | None
    batch: bool


class WriteKeywords(_SampleKeywords, _LayoutKeywords, _CodecKeywords, total=False):
    pass


class RunKeywords(_PipelineKeywords, _CodecKeywords, ReadKeywords, total=False):
    suffix: str
    recursive: bool
    format: str | None
    skip_existing: bool
    in_place: bool
    allow_loss: bool
    shard: tuple[int, int] | str | None
    memory: int | str | None
    raw: str | None
    raw_out: str | None


def sample_type(dtype: Any) -> str:
    """pixweld's name for a dtype of any array library. Its own names pass through, so "u8" means 8 bits."""
    if isinstance(dtype, str) and dtype in SAMPLE_TYPES.values():
        return dtype
    is_torch = type(dtype).__module__ == "torch"
    name = str(dtype).removeprefix("torch.") if is_torch else np.dtype(dtype).name
    if name not in SAMPLE_TYPES:
        raise TypeError(f"samples of {name} are not supported: use one of {', '.join(SAMPLE_TYPES)}")
    return SAMPLE_TYPES[name]


def _text(name: str, value: Any) -> str:
    """A keyword's value as it would be written on the command line."""
    if name in _FLAGS:
        return ""
    if name == "dtype":
        return sample_type(value)
    if name == "shard" and isinstance(value, tuple | list):
        return "/".join(map(str, value))
    if name.endswith("nodata") and not isinstance(value, str):
        return repr(float(value))
    return str(value)


def _set_layout(keywords: _native.Keywords, layout: Mapping[str, Any]) -> None:
    size = layout.get("size")
    try:
        if size is not None:
            width, height = map(operator.index, size)
            size = width, height
    except (TypeError, ValueError):
        raise TypeError(f"size must be (width, height), not {size!r}") from None
    source, target = (str(layout[name]) if name in layout else None for name in ("format", "out_format"))
    channels_first = bool(layout["channels_first"]) if "channels_first" in layout else None
    white = operator.index(layout["white"]) if "white" in layout else None
    keywords.set_layout(source, target, size, channels_first, bool(layout.get("batch")), white)


def _option_of(keyword: str) -> str:
    return "type" if keyword == "dtype" else keyword.replace("_", "-")


@functools.cache
def _speller(kind: Any) -> _native.KeywordSpeller:
    """Makes messages spell options as the keywords of `kind`, and omit options that `kind` does not have."""
    names = [name for name in kind.__annotations__ if name not in _LAYOUT or kind is RunKeywords]
    options = {_option_of(name): name for name in names}
    if kind is CallKeywords:
        options["raw-out"] = "out_format"
    return _native.KeywordSpeller(
        {option: f"{name}=True" if name in _FLAGS else f"{name}=" for option, name in options.items()}
    )


def call_speller() -> _native.KeywordSpeller:
    """The native module calls this to spell the options in messages from calls on arrays."""
    return _speller(CallKeywords)


def translate(kind: Any, given: Mapping[str, Any]) -> _native.Keywords:
    """Checks and converts keywords. `kind` is the TypedDict that lists those that the function accepts."""
    keywords = _native.Keywords(_speller(kind))
    layout = {}
    for name, value in given.items():
        if name not in kind.__annotations__:
            known = ", ".join(sorted(kind.__annotations__))
            raise TypeError(f"unexpected keyword argument {name!r}: there are {known}")
        if name in _FLAGS and value not in (True, False, None):
            raise TypeError(f"{name} must be True or False, not {value!r}")
        if value is None or (name in _FLAGS and not value and name not in _LAYOUT):
            continue
        if name in _LAYOUT and kind is not RunKeywords:
            layout[name] = value
        else:
            keywords.set(_option_of(name), os.fsencode(_text(name, value)))
    _set_layout(keywords, layout)
    return keywords


@functools.lru_cache(maxsize=256, typed=True)
def _translate_cached(**given: Any) -> _native.Keywords:
    return translate(CallKeywords, given)


def translate_call_keywords(given: Mapping[str, Any]) -> _native.Keywords:
    """`translate` for a call on arrays. It is cached, because translating takes longer than a small call."""
    try:
        return _translate_cached(**given)
    except TypeError:
        pass  # Either a value is not hashable, or there is a mistake, which `translate` raises again.
    return translate(CallKeywords, given)
