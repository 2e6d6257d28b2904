"""The pipeline, and everything that can be asked of it."""

import numbers
import os
from collections.abc import Iterable
from typing import Any, TypeVar, Unpack, overload

# No import is put off, as a child would wait forever for one that a fork has interrupted.
from . import _arrays, _batches, _chunks, _cluster, _native
from ._batches import Report
from ._compiling import is_being_compiled, uncompiled
from ._errors import UsageError, warn
from ._files import AnyPath, path_bytes
from ._images import ImageArray
from ._keywords import CallKeywords, RunKeywords, for_call, translate
from ._libraries import is_instance

_Array = TypeVar("_Array")
_Output = TypeVar("_Output")
_DEFAULTS = translate(CallKeywords, {})


class Pipeline:
    """A chain of steps, such as Pipeline("median(3) | exposure(1.5)").

    It never changes, and any number of threads may call it. It remembers its plans and kernels, so keep it.
    """

    __module__ = "pixweld"
    __slots__ = ("__weakref__", "_engine")

    def __init__(self, text: "str | Pipeline" = "") -> None:
        if not isinstance(text, str | Pipeline):
            raise TypeError(f"a pipeline is made from text, not from {type(text).__name__}")
        self._engine: _native.Pipeline = (
            _native.Pipeline(os.fsencode(text)) if isinstance(text, str) else text._engine
        )

    @overload
    def __call__(
        self, array: tuple[_Array, ...], /, *, out: None = None, **keywords: Unpack[CallKeywords]
    ) -> list[_Array]: ...
    @overload
    def __call__(self, array: _Array, /, *, out: None = None, **keywords: Unpack[CallKeywords]) -> _Array: ...
    @overload
    def __call__(self, array: Any, /, *, out: _Output, **keywords: Unpack[CallKeywords]) -> _Output: ...
    def __call__(self, array: Any, /, *, out: Any = None, **keywords: Any) -> Any:
        """Runs the steps on an H x W or H x W x C array, or on a list of them.

        The result is of the same library and on the same device. On a GPU the work is queued on the current
        stream, and on a Dask array it is lazy. An array from `read` brings its alpha, nodata, mask and white,
        which keywords override and the result remembers.

        out: an array or a list for the result, which may be the input.
        channels_first, batch: whether the shape is C x H x W; the first axis counts images.
        format, out_format, size: memory formats such as "bgr24" or "nv12", and (width, height).
        white: the stored number that means 1, such as 4095 for counts of 12 bits in uint16.
        dtype, keep_values, rescale: the result's type, with the same numbers or so that white stays white.
        The latter is the default between uint8, uint16 and floats; other types need the choice.
        alpha, nodata, out_nodata, matrix, range, chroma, out_matrix, out_range, device, threads: as the
        options of `pixweld run`.
        """
        if isinstance(array, (ImageArray, list, tuple)) or type(out) is ImageArray or is_being_compiled():
            return self._call_uncompiled(array, out, keywords)
        return self._call(array, out, keywords)

    def _call(self, array: Any, out: Any, keywords: dict[str, Any]) -> Any:
        options = for_call(keywords) if keywords else _DEFAULTS
        is_list = isinstance(array, (list, tuple))
        arrays = array if is_list else (array,)
        if out is not None and is_list != isinstance(out, (list, tuple)):
            raise TypeError("out must be a list if the input is one, and else an array")
        if not arrays and not out:
            return [] if out is None else out
        if out is not None:
            warnings = _arrays.run_into(self._engine, options, arrays, out if is_list else (out,))
        elif is_instance(arrays[0], "dask.array", "Array"):
            results, warnings = _chunks.run_lazily(str(self), keywords, arrays)
        else:
            results, warnings = _arrays.run(self._engine, options, arrays)
        if warnings:
            warn(warnings)
        return out if out is not None else results if is_list else results[0]

    _call_uncompiled = uncompiled(_call)

    def run(
        self,
        files: AnyPath | Iterable[AnyPath],
        output: AnyPath | None = None,
        *,
        client: Any = None,
        **keywords: Unpack[RunKeywords],
    ) -> Report:
        """Does what `pixweld run` does with files and folders. Its options are keywords: suffix="_clean".

        A file that fails does not stop the rest: it is in the report, and there is a DataWarning.
        With in_place=True, `output` may be left out.
        With a dask.distributed `client`, its workers share the files.
        """
        inputs = [
            path_bytes(path) for path in ([files] if isinstance(files, str | bytes | os.PathLike) else files)
        ]
        runner = _native.Runner(self._engine, translate(RunKeywords, keywords))
        target = b"" if output is None else path_bytes(output)
        if client is None:
            report = _batches.run_here(runner, inputs, target, bool(keywords.get("in_place")))
        else:
            report = _cluster.run_on(client, runner, str(self), keywords, inputs, target)
        warn(_batches.problems_of(report))
        return report

    def __or__(self, other: "Pipeline | str") -> "Pipeline":
        if not isinstance(other, Pipeline | str):
            return NotImplemented
        joined = object.__new__(Pipeline)
        joined._engine = self._engine.then(Pipeline(other)._engine)
        return joined

    def __ror__(self, other: str) -> "Pipeline":
        return Pipeline(other) | self if isinstance(other, str) else NotImplemented

    def __str__(self) -> str:
        """With every default spelled out, and the numbers of a kernel file in place of its name."""
        return self._engine.text()

    def __repr__(self) -> str:
        return f"Pipeline({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other) if isinstance(other, Pipeline) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[type["Pipeline"], tuple[str]]:
        return Pipeline, (str(self),)


def _literal(value: Any, depth: int = 0) -> str:
    if isinstance(value, str | os.PathLike):
        text = os.fsdecode(value)
        # A pipeline's strings have no escapes.
        quote = '"' if "'" in text else "'"
        if quote in text:
            raise UsageError(f"a pipeline cannot hold a string with both kinds of quote: {text}")
        return quote + text + quote
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return str(value) if isinstance(value, int) else repr(float(value))
    if isinstance(value, list | tuple | range) and depth < 8:
        return f"[{', '.join(_literal(item, depth + 1) for item in value)}]"
    raise TypeError(f"a step takes numbers, strings and lists of numbers, not {type(value).__name__}")


def step(name: str, /, **arguments: Any) -> Pipeline:
    """The parser checks the arguments. None leaves one out."""
    given = (f"{keyword}={_literal(value)}" for keyword, value in arguments.items() if value is not None)
    return Pipeline(f"{name}({', '.join(given)})")
