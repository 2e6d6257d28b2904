"""Tensors and arrays without memory to read, such as tracers, raise an exception wherever they go in."""

import ctypes
from pathlib import Path

import numpy as np
import pixweld as pw
import pytest
from support import assert_same, noise

pytestmark = pytest.mark.filterwarnings("ignore")

invert = pw.invert()
REFUSALS = (TypeError, pw.UsageError)


def assert_refused(array, real, words):
    for call in (
        lambda: invert(array),
        lambda: invert([real, array]),
        lambda: invert(array, out=np.zeros((4, 6), "f4")),
        lambda: invert(np.zeros((4, 6), "f4"), out=array),
        lambda: pw.write("a.tif", array),
    ):
        with pytest.raises(REFUSALS, match=words):
            call()
    assert not Path("a.tif").exists()
    return array


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_torch_tensors_without_memory(torch):
    class Wrapper(torch.Tensor):
        @classmethod
        def __torch_dispatch__(cls, *_):
            raise NotImplementedError

    real = torch.ones(4, 6)
    assert_refused(torch.Tensor._make_wrapper_subclass(Wrapper, (4, 6)), real, "no memory")
    assert_refused(real.to("meta"), real, "must be dense")
    assert_refused(real.to_sparse_csr(), real, "must be dense")
    assert_refused(torch.nested.nested_tensor([real, real[1:]]), real, "must be dense")
    assert_refused(torch.quantize_per_tensor(real, 1, 0, torch.quint8), real, "quint8")
    for view, size in [(np.s_[:4], 0), (np.s_[1:], 0), (np.s_[1:], 116), (np.s_[1:, ::2], 112)]:
        freed = torch.ones(5, 6)[view]
        freed.untyped_storage().resize_(size)
        assert_refused(freed, real, "no memory")
    with torch._subclasses.FakeTensorMode():
        assert_refused(torch.ones(5, 6)[1:], real, "no memory")
        with pytest.raises(TypeError, match="no memory"):
            invert(real)


def test_torch_transforms_and_tracers(torch):
    from torch.fx.experimental.proxy_tensor import make_fx

    real = torch.ones(4, 6)

    def refuse(tensor):
        return assert_refused(tensor[1:], real, "no memory|cannot record").sum()

    torch.vmap(refuse)(torch.ones(2, 5, 6))
    torch.func.grad(refuse)(torch.ones(5, 6))
    torch.func.functionalize(refuse)(torch.ones(5, 6))
    for mode in ("real", "fake"):
        make_fx(refuse, tracing_mode=mode)(torch.ones(5, 6))
    with torch.autograd.forward_ad.dual_level():
        assert_refused(torch.autograd.forward_ad.make_dual(real, real), real, "tangent")
        assert not invert(real).any()


def test_torch_cannot_record_a_backward_pass(torch):
    from torch.fx.experimental.proxy_tensor import make_fx

    class Inverting(torch.autograd.Function):
        forward = staticmethod(lambda _, tensor: tensor * 1)
        backward = staticmethod(lambda _, gradient: invert(gradient))

    def gradient_of(tensor):
        source = tensor.detach().requires_grad_()
        return torch.autograd.grad(Inverting.apply(source), source, tensor)[0]

    assert not gradient_of(torch.ones(4, 6)).any()
    with pytest.raises(TypeError, match="cannot record"):
        make_fx(gradient_of)(torch.ones(4, 6))


def test_torch_compiles_around_arrays_from_files(torch):
    pixels = noise((4, 6, 4))
    pw.write("a.png", pixels)
    inverted = np.dstack([~pixels[..., :3], pixels[..., 3]])
    for function, expected in [
        (lambda _: torch.from_numpy(pw.read("a.png")) * 1, pixels),
        (lambda image: torch.from_numpy(invert(image)) * 1, inverted),
        (lambda image: torch.from_numpy(invert(image[2:].copy())) * 1, inverted[2:]),
        (lambda image: torch.from_numpy(invert([image])[0]) * 1, inverted),
        (lambda image: torch.from_numpy(image.astype("u1") + image.white), pixels - 1),
    ]:
        assert_same(torch.compile(function, backend="eager")(pw.read("a.png")).numpy(), expected)


def test_torch_subclasses_with_memory_work(torch):
    class Picture(torch.Tensor):
        pass

    pixels = noise((4, 6))
    for tensor in (
        torch.nn.Parameter(torch.tensor(pixels), False),
        torch.tensor(pixels).as_subclass(Picture),
    ):
        assert_same(invert(tensor).numpy(), ~pixels)
        assert_same(invert(tensor, out=tensor).numpy(), ~pixels)
    with torch.device("meta"):
        assert_same(invert(torch.from_numpy(pixels)).numpy(), ~pixels)


def test_jax_arrays_without_memory():
    jax = pytest.importorskip("jax")
    real, deleted = (jax.device_put(np.ones((4, 6), "f4")) for _ in range(2))
    deleted.delete()
    assert_refused(deleted, real, "deleted")
    jax.eval_shape(lambda traced: assert_refused(traced, real, "cannot trace"), real)


def test_a_null_pointer():
    class Lying(np.ndarray):
        def __dlpack__(self, **_):
            capsule = np.asarray(self).__dlpack__()
            prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
            tensor = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
            ctypes.c_void_p.from_address(tensor).value = None
            return capsule

    real = np.zeros((4, 6), "f4")
    assert_refused(real.view(Lying), real, "pointer is null")
