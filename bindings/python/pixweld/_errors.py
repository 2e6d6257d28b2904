"""What pixweld raises, and warns of."""

import warnings
from collections.abc import Iterable


class Error(Exception):
    """The base of pixweld's exceptions."""

    __module__ = "pixweld"


class UsageError(Error, ValueError):
    """The request is wrong, and nothing was written."""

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
    """There is no usable GPU, or it failed."""

    __module__ = "pixweld"


class DataWarning(UserWarning):
    """Something was lost, such as precision or metadata, or a file of a batch failed."""

    __module__ = "pixweld"


def warn(messages: Iterable[str]) -> None:
    """For a function that the user calls, whose line the warning then names."""
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=3)
