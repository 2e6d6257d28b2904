"""The state that pixweld keeps on GPUs."""

from . import _native


def release_gpu_memory() -> None:
    """Frees the GPU memory and the pinned memory that pixweld caches for later calls.

    Other threads may be running pipelines. It synchronises the GPU, so none may be capturing a CUDA graph.
    """
    _native.release_gpu_memory()
