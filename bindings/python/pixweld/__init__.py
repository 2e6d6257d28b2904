"""Image processing with the same bytes out on a GPU and on the CPU.

clean = pixweld.Pipeline("median(3) | exposure(1.5)")  # Or pixweld.median(3) | pixweld.exposure(1.5).
result = clean(array)  # A NumPy, PyTorch, CuPy, JAX or Dask array.
report = clean.run("aerials", "output")
"""

try:
    from . import _native
except ImportError as error:
    error.add_note(
        "pixweld uses the system's libtiff, libjpeg and others: docs/install.md lists the packages"
    )
    raise

from . import _steps
from ._batches import FileResult, Report
from ._errors import DataWarning, DeviceError, Error, FileError, PipelineError, UsageError
from ._files import Info, info, read, write
from ._gpus import release_gpu_memory
from ._images import ImageArray
from ._pipeline import Pipeline
from ._steps import *  # noqa: F403

__version__ = _native.version

__all__ = [
    "DataWarning",
    "DeviceError",
    "Error",
    "FileError",
    "FileResult",
    "ImageArray",
    "Info",
    "Pipeline",
    "PipelineError",
    "Report",
    "UsageError",
    "info",
    "read",
    "release_gpu_memory",
    "write",
]
__all__ += _steps.__all__
