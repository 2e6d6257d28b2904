"""Keeps torch.compile from tracing into pixweld, as it cannot follow DLPack or a subclass of ndarray."""

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def is_being_compiled() -> bool:
    """Whether torch.compile is tracing the caller's code."""
    compiler: Any = getattr(sys.modules.get("torch"), "compiler", None)
    return hasattr(compiler, "is_dynamo_compiling") and compiler.is_dynamo_compiling()


def uncompiled(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Makes `function` a graph break for torch.compile.

    torch.compile gives up on a caller that holds an ImageArray, but still traces the functions that this
    caller calls. Checking `is_being_compiled` in the caller does not protect those.
    """
    disabled: Callable[_Parameters, _Result] | None = None

    @functools.wraps(function)
    def call(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        nonlocal disabled
        if "torch._dynamo" not in sys.modules:
            return function(*arguments, **keywords)
        if disabled is None:
            disabled = sys.modules["torch"].compiler.disable(function)
        return disabled(*arguments, **keywords)

    return call
