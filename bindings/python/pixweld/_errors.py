"""pixweld's exceptions and warnings."""

import sys
import traceback
import warnings
from collections.abc import Iterable
from itertools import takewhile


class Error(Exception):
    """The base of pixweld's exceptions."""

    __module__ = "pixweld"


class UsageError(Error, ValueError):
    """The request is invalid. Nothing was written."""

    __module__ = "pixweld"


class PipelineError(UsageError):
    """A mistake in the text of a pipeline, at `column`, counted from 1."""

    __module__ = "pixweld"

    def __init__(self, message: str, column: int = 0) -> None:
        super().__init__(message)
        self.column = column


class FileError(Error, OSError):
    """A file cannot be read or written, is damaged, or is of a kind that is not supported."""

    __module__ = "pixweld"


class DeviceError(Error, RuntimeError):
    """There is no usable GPU, or the GPU failed."""

    __module__ = "pixweld"


class DataWarning(UserWarning):
    """Something was lost, such as precision or metadata, or a file of a batch failed."""

    __module__ = "pixweld"


def warn(messages: Iterable[str]) -> None:
    """Issues a DataWarning for each message, attributed to the user's line that called pixweld."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    depth = sum(1 for _ in takewhile(lambda name: name.startswith(("pixweld.", "torch._dynamo.")), modules))
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=depth + 1)
