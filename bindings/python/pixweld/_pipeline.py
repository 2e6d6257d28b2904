"""The Pipeline class, which runs steps on arrays and on files."""

import numbers
import os
from collections.abc import Iterable
from typing import Any, TypeVar, Unpack, overload

# No import is deferred, because a forked child would wait for ever for one that the fork interrupted.
from . import _arrays, _batches, _chunks, _cluster, _native
from ._batches import Report
from ._compiling import is_being_compiled, uncompiled
from ._errors import UsageError, warn
from ._files import AnyPath, path_bytes
from ._images import ImageArray
from ._keywords import CallKeywords, RunKeywords, translate, translate_call_keywords
from ._libraries import is_instance

_Array = TypeVar("_Array")
_Output = TypeVar("_Output")
_DEFAULTS = translate(CallKeywords, {})


class Pipeline:
    """A sequence of steps, such as Pipeline("median(3) | exposure(1.5)").

    It is immutable, and any number of threads may call it. It caches its plans and kernels, so keep it.
    """

    __module__ = "pixweld"
    __slots__ = ("__weakref__", "_native_pipeline")

    def __init__(self, text: "str | Pipeline" = "") -> None:
        if not isinstance(text, str | Pipeline):
            raise TypeError(f"a pipeline is made from text, not from {type(text).__name__}")
        self._native_pipeline: _native.Pipeline = (
            _native.Pipeline(os.fsencode(text)) if isinstance(text, str) else text._native_pipeline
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

        The result is an array of the same library, on the same device. On a GPU the work is queued on the
        current stream. The result for a Dask array is lazy. An array from `read` brings its alpha, nodata,
        mask and white; keywords override them, and the result remembers them.

        out: an array, or a list of arrays, that receives the result. It may be the input.
        channels_first: whether the shape is C x H x W.
        batch: whether the first axis counts images.
        format, out_format: the memory formats of the input and the result, such as "bgr24" or "nv12".
        size: the input's (width, height), for a format whose array shape does not determine it.
        white: the stored number that means 1, such as 4095 for 12-bit values in uint16.
        dtype: the result's type.
        keep_values, rescale: whether a change of type keeps the numbers, or maps white to white. Rescaling
            is the default between uint8, uint16 and floats. Other types need one of the two.
        alpha, nodata, out_nodata, matrix, range, chroma, out_matrix, out_range, device, threads: the same as
            the options of `pixweld run`.
        """
        if isinstance(array, (ImageArray, list, tuple)) or type(out) is ImageArray or is_being_compiled():
            return self._call_uncompiled(array, out, keywords)
        return self._call(array, out, keywords)

    def _call(self, array: Any, out: Any, keywords: dict[str, Any]) -> Any:
        options = translate_call_keywords(keywords) if keywords else _DEFAULTS
        is_list = isinstance(array, (list, tuple))
        arrays = array if is_list else (array,)
        if out is not None and is_list != isinstance(out, (list, tuple)):
            raise TypeError("out must be a list if the input is one, and else an array")
        if not arrays and not out:
            return [] if out is None else out
        if out is not None:
            warnings = _arrays.run_into(self._native_pipeline, options, arrays, out if is_list else (out,))
        elif is_instance(arrays[0], "dask.array", "Array"):
            results, warnings = _chunks.run_lazily(str(self), keywords, arrays)
        else:
            results, warnings = _arrays.run(self._native_pipeline, options, arrays)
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
        """Runs the steps on files and folders, as `pixweld run` does.

        The command's options are keywords, such as suffix="_clean".
        A file that fails does not stop the others: it is recorded in the report, and causes a DataWarning.
        With in_place=True, `output` may be left out.
        With a dask.distributed `client`, the files are divided among its workers.
        """
        inputs = [
            path_bytes(path) for path in ([files] if isinstance(files, str | bytes | os.PathLike) else files)
        ]
        runner = _native.Runner(self._native_pipeline, translate(RunKeywords, keywords))
        target = b"" if output is None else path_bytes(output)
        if client is None:
            report = _batches.run_locally(runner, inputs, target, bool(keywords.get("in_place")))
        else:
            report = _cluster.run_on_cluster(client, runner, str(self), keywords, inputs, target)
        warn(_batches.problems_of(report))
        return report

    def __or__(self, other: "Pipeline | str") -> "Pipeline":
        if not isinstance(other, Pipeline | str):
            return NotImplemented
        joined = object.__new__(Pipeline)
        joined._native_pipeline = self._native_pipeline.then(Pipeline(other)._native_pipeline)
        return joined

    def __ror__(self, other: str) -> "Pipeline":
        return Pipeline(other) | self if isinstance(other, str) else NotImplemented

    def __str__(self) -> str:
        """The steps with every default spelled out, and a kernel file's numbers in place of its name."""
        return self._native_pipeline.text()

    def __repr__(self) -> str:
        return f"Pipeline({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other) if isinstance(other, Pipeline) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[type["Pipeline"], tuple[str]]:
        return Pipeline, (str(self),)


def _literal(value: Any, depth: int = 0) -> str:
    """Writes a Python value in the syntax of a pipeline's text."""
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
    """A pipeline of one step. Arguments that are None are left out, and the parser checks the others."""
    given = (f"{keyword}={_literal(value)}" for keyword, value in arguments.items() if value is not None)
    return Pipeline(f"{name}({', '.join(given)})")
