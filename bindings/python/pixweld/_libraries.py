"""Adapters for NumPy, PyTorch, CuPy and JAX. Only NumPy is imported here; the user imports the others."""

import functools
import sys
from typing import Any

import numpy as np

from . import _native
from ._errors import UsageError
from ._keywords import SAMPLE_TYPES, sample_type

Shape = list[int]
Stream = tuple[int, int]  # The GPU, and the stream's handle.


class Library:
    """The adapter for NumPy, and the base class of the others."""

    # True if the library does not expose its streams. pixweld must then finish before returning a result.
    hides_streams = False

    def __init__(self, module: Any) -> None:
        self.module = module
        self.dtypes = {name: np.dtype(name) for name in SAMPLE_TYPES}
        self.supported = set(self.dtypes.values())

    def export(self, array: Any) -> Any:
        """Returns an object that DLPack can import, or None if the array must be copied first."""
        if array.dtype in self.supported:
            has_whole_strides = array.flags.aligned or all(
                stride % array.itemsize == 0 for stride in array.strides
            )
            return array if has_whole_strides else None
        # Raises, unless the type is supported and only its byte order is not native.
        sample_type(array.dtype)
        return None

    def export_new(self, array: Any) -> Any:
        """Like `export`, for an array that `empty` has just made, which needs fewer checks."""
        return array

    def check_class(self, kind: type) -> None:
        """Raises unless arrays of this class can have memory of their own."""

    def copy(self, array: Any) -> Any:
        """A contiguous copy on the same device, which `export` accepts."""
        return self.module.array(array, dtype=array.dtype.name, order="C")

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        """A new array on the device of `like`, to be filled with a result."""
        return np.empty(shape, dtype)

    def stream(self, array: Any) -> Stream | None:
        """The stream on which the library would queue work on the array, or None for an array on the host."""
        return None

    def prepare_output(self, array: Any) -> None:
        """Raises unless the array may be written."""
        if not array.flags.writeable:
            raise UsageError("out is read-only")

    def assign(self, target: Any, source: Any) -> None:
        target[...] = source


def _storage_size(tensor: Any) -> int:
    """The bytes of a tensor's storage, or 0 if it has no memory.

    The tensor's own pointer cannot show this, as a slice adds its offset to a null pointer.
    """
    try:
        storage = tensor.untyped_storage()
        size: int = storage.nbytes() if storage.data_ptr() else 0
    except RuntimeError as error:
        raise TypeError(
            "the tensor has no memory to read: call pixweld outside of vmap, grad, functionalize and the "
            "other transforms of torch.func"
        ) from error
    return size


def _bytes_reached(tensor: Any) -> int:
    """How many bytes of its storage a tensor needs, counted from the start of the storage."""
    count: int = tensor.numel()
    if count == 0:
        return 0
    if not tensor.is_contiguous():
        count = 1 + sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    reached: int = (tensor.storage_offset() + count) * tensor.element_size()
    return reached


def _is_fx_tracing() -> bool:
    tracing = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return tracing is not None and tracing.get_proxy_mode() is not None


class _Torch(Library):
    def __init__(self, module: Any) -> None:
        self.module = module
        self.dtypes = {name: getattr(module, name) for name in SAMPLE_TYPES if hasattr(module, name)}
        self.supported = set(self.dtypes.values())
        self.unpack_dual = module.autograd.forward_ad.unpack_dual
        self.has_function_mode = module.overrides.has_torch_function_unary
        self.count_dispatch_modes = getattr(module._C, "_len_torch_dispatch_stack", lambda: 1)
        # Tensor.__dlpack__ and torch.cuda.current_stream each take longer than a launch.
        self.to_dlpack = module.utils.dlpack.to_dlpack
        self.current_stream = getattr(
            module._C, "_cuda_getCurrentRawStream", lambda gpu: module.cuda.current_stream(gpu).cuda_stream
        )

    def check_class(self, kind: Any) -> None:
        if kind.__torch_dispatch__ is not self.module.Tensor.__torch_dispatch__:
            raise TypeError(
                f"a {kind.__name__} has no memory that pixweld can read: pass the plain tensor that it "
                "stands for, and call pixweld outside of torch.export, make_fx and FakeTensorMode"
            )

    def export(self, array: Any) -> Any:
        if array.dtype not in self.supported:
            sample_type(array.dtype)
        if not (array.is_cuda or array.is_cpu) or array.layout is not self.module.strided or array.is_nested:
            raise UsageError("a tensor must be dense, and on the CPU or on an NVIDIA GPU")
        if self.module.jit.is_tracing():
            raise TypeError("torch.jit.trace cannot record pixweld: call it outside of the traced model")
        if _bytes_reached(array) > _storage_size(array):
            raise UsageError("the tensor has no memory to read: its storage was freed or has shrunk")
        if array.requires_grad and self.module.is_grad_enabled():
            raise UsageError("pixweld has no gradients: pass tensor.detach(), or use torch.no_grad()")
        if self.unpack_dual(array).tangent is not None:
            raise UsageError("pixweld has no gradients, so the tangent would be lost: pass tensor.detach()")
        # Tracing sets a function mode or a dispatch mode, which are far quicker to query than the tracer.
        if (self.has_function_mode(array) or self.count_dispatch_modes()) and _is_fx_tracing():
            raise TypeError(
                "make_fx and torch.export cannot record pixweld: call it outside of the traced model"
            )
        # DLPack cannot express PyTorch's lazy negation.
        return None if array.is_neg() else self.to_dlpack(array)

    def export_new(self, array: Any) -> Any:
        # Under a mode or a transform, even a new tensor may have no memory. These two raise if so.
        library_of(array)
        _storage_size(array)
        return self.to_dlpack(array)

    def copy(self, array: Any) -> Any:
        return self.empty(array, list(array.shape), str(array.dtype).removeprefix("torch.")).copy_(array)

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        return self.module.empty(shape, dtype=self.dtypes[dtype], device=like.device)

    def stream(self, array: Any) -> Stream | None:
        if not array.is_cuda:
            return None
        gpu = array.get_device()
        return gpu, self.current_stream(gpu)

    def prepare_output(self, array: Any) -> None:
        # Autograd must notice if a tensor that it has saved is overwritten.
        if not array.is_inference():
            self.module.autograd.graph.increment_version(array)


class _CuPy(Library):
    def export(self, array: Any) -> Any:
        if array.dtype not in self.supported:
            sample_type(array.dtype)
        # stream=-1 tells DLPack not to synchronise, as pixweld queues its work on CuPy's own stream.
        if array.device.id == self.module.cuda.runtime.getDevice():
            return array.__dlpack__(stream=-1)
        with array.device:
            return array.__dlpack__(stream=-1)

    export_new = export

    def copy(self, array: Any) -> Any:
        with array.device:
            return array.copy(order="C")

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        with like.device:
            return self.module.empty(shape, self.dtypes[dtype])

    def stream(self, array: Any) -> Stream | None:
        gpu = array.device.id
        return gpu, self.module.cuda.get_current_stream(gpu).ptr

    def prepare_output(self, array: Any) -> None:
        pass

    def assign(self, target: Any, source: Any) -> None:
        with target.device:
            target[...] = source


class _Jax(Library):
    hides_streams = True

    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.allocator = functools.lru_cache(maxsize=256)(self.make_allocator)

    def make_allocator(self, shape: tuple[int, ...], dtype: str, sharding: Any) -> Any:
        """Compiles an allocation, as calling jax.numpy.zeros directly takes several times as long."""
        return self.module.jit(lambda: self.module.numpy.zeros(shape, dtype), out_shardings=sharding)

    def export(self, array: Any) -> Any:
        library_of(array)  # Under jit, even a new array is traced.
        if array.dtype not in self.supported:
            sample_type(array.dtype)
        if array.is_deleted():
            raise UsageError("the array has no memory to read: it was deleted or donated")
        if len(array.devices()) > 1:
            raise UsageError("the array is spread over several devices: pass one shard at a time")
        if self.stream(array):
            return array.__dlpack__(stream=_DLPACK_DEFAULT_STREAM)
        return array.block_until_ready().__dlpack__()

    export_new = export

    def copy(self, array: Any) -> Any:
        return array.reshape(-1).reshape(array.shape)

    def empty(self, like: Any, shape: Shape, dtype: str) -> Any:
        if self.module.dtypes.canonicalize_dtype(dtype) != dtype:
            raise UsageError(f"JAX has no {dtype} unless jax_enable_x64 is set")
        # No other code has seen this buffer yet, so filling it does not break JAX's immutability.
        return self.allocator(tuple(shape), dtype, like.sharding)()

    def stream(self, array: Any) -> Stream | None:
        kind, gpu = array.__dlpack_device__()
        return (gpu, 0) if kind == _DLPACK_CUDA else None

    def prepare_output(self, array: Any) -> None:
        raise UsageError("a JAX array cannot be changed, so it cannot be out")


_DLPACK_CUDA = 2
_DLPACK_DEFAULT_STREAM = 1
# For each library: its module, its array class, and its adapter.
_CANDIDATES = (
    ("numpy", "ndarray", Library),
    ("torch", "Tensor", _Torch),
    ("cupy", "ndarray", _CuPy),
    ("jax", "Array", _Jax),
)
_by_name: dict[str, Library] = {}
_by_type: dict[type, Library] = {}


def is_instance(array: object, module: str, kind: str) -> bool:
    """isinstance for a class of an optional module, without importing that module."""
    return isinstance(array, getattr(sys.modules.get(module), kind, ()))


def library_of(array: object) -> Library:
    """The adapter for an array's library. Raises a TypeError for an array that pixweld cannot use."""
    if library := _by_type.get(type(array)):
        return library
    if is_instance(array, "numpy.ma", "MaskedArray"):
        raise TypeError("the mask would be lost: pass array.filled(value) with nodata=value")
    if is_instance(array, "jax.core", "Tracer"):
        raise TypeError("JAX cannot trace pixweld: call it outside of jit, or through jax.pure_callback")
    if is_instance(array, "dask.array", "Array"):
        raise TypeError("a Dask array has no place here: compute() it, or store() the lazy result of a call")
    for name, kind, make in _CANDIDATES:
        if is_instance(array, name, kind):
            if name not in _by_name:
                _by_name[name] = make(sys.modules[name])
            _by_name[name].check_class(type(array))
            return _by_type.setdefault(type(array), _by_name[name])
    raise TypeError(f"expected an array of NumPy, PyTorch, CuPy or JAX, not {type(array).__name__}")


def wait_for(stream: Stream | None) -> None:
    if stream is not None:
        _native.wait_for_stream(*stream)
