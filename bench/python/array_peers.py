"""The rows exposure, photo and conv15, as a user of torch.compile or of CuPy would write them."""

import importlib
from collections.abc import Callable
from typing import Any

from gpu_rows import SHARPEN, Binder, Peer, random_weights


def torch_peers(torch: Any) -> list[Peer]:
    torch.backends.cudnn.benchmark = True
    weights = torch.from_numpy(random_weights(15)).cuda()[None, None]

    def to_uint8(image: Any) -> Any:
        return image.round().clamp(0, 255).to(torch.uint8)

    def neighbours(image: Any) -> list[list[Any]]:
        height, width = image.shape[:2]
        rows = torch.arange(-1, height + 1, device=image.device).clamp(0, height - 1)
        columns = torch.arange(-1, width + 1, device=image.device).clamp(0, width - 1)
        padded = image[rows[:, None], columns]
        return [[padded[y : y + height, x : x + width] for x in range(3)] for y in range(3)]

    def sort3(a: Any, b: Any, c: Any) -> tuple[Any, Any, Any]:
        low, high = a.minimum(b), a.maximum(b)
        return low.minimum(c), low.maximum(high.minimum(c)), high.maximum(c)

    def exposure(image: Any) -> Any:
        return to_uint8(image.float() * 1.5)

    def photo(image: Any) -> Any:
        # torch.compile fuses minima and maxima, but not torch.median.
        top, middle, bottom = [sort3(*row) for row in neighbours(image)]
        low = sort3(top[0], middle[0], bottom[0])[2]
        centre = sort3(top[1], middle[1], bottom[1])[1]
        high = sort3(top[2], middle[2], bottom[2])[0]
        above, level, below = neighbours(sort3(low, centre, high)[1].float() * 1.5)
        return to_uint8(5 * level[1] - above[1] - level[0] - level[2] - below[1])

    def conv15(image: Any) -> Any:
        padded = torch.nn.functional.pad(image[None, None], (7, 7, 7, 7), mode="replicate")
        return torch.nn.functional.conv2d(padded, weights)[0, 0]

    def compiled(function: Callable[[Any], Any]) -> Binder:
        # With layout optimisation, cuDNN gets a layout in which a single channel takes many times as long.
        fast = torch.compile(function, fullgraph=True, dynamic=False, options={"layout_optimization": False})

        def bind(inputs: list[Any], outputs: list[Any]) -> Callable[[], None]:
            # Keep each result, so that the outputs rotate through memory as the inputs do, without a copy.
            def call() -> None:
                outputs[0] = fast(inputs[0])

            return call

        return bind

    return [
        Peer("exposure", "torch.compile", compiled(exposure), 0),
        Peer("photo", "torch.compile", compiled(photo), 0),
        Peer("conv15", "torch.compile", compiled(conv15), 1e-3, "conv2d, which may use TF32"),
    ]


def cupy_peers(torch: Any) -> list[Peer]:
    cupy = importlib.import_module("cupy")
    ndimage = importlib.import_module("cupyx.scipy.ndimage")
    cupy.cuda.Stream.from_external(torch.cuda.current_stream()).use()
    expose = cupy.ElementwiseKernel("T x", "uint8 y", "y = fminf(fmaxf(rintf(x * 1.5f), 0), 255)", "expose")
    sharpen = cupy.asarray(SHARPEN[:, :, None])
    weights = cupy.asarray(random_weights(15))

    def exposure(source: Any, target: Any) -> Callable[[], object]:
        return lambda: expose(source, target)

    def photo(source: Any, target: Any) -> Callable[[], object]:
        median, sharp = cupy.empty_like(source), cupy.empty(source.shape, "float32")

        # The gain comes last, where it shares a pass with the rounding.
        def call() -> None:
            ndimage.median_filter(source, size=(3, 3, 1), output=median, mode="nearest")
            ndimage.correlate(median, sharpen, output=sharp, mode="nearest")
            expose(sharp, target)

        return call

    def conv15(source: Any, target: Any) -> Callable[[], object]:
        return lambda: ndimage.correlate(source, weights, output=target, mode="nearest")

    def on_arrays(bind: Callable[[Any, Any], Callable[[], object]]) -> Binder:
        return lambda inputs, outputs: bind(cupy.from_dlpack(inputs[0]), cupy.from_dlpack(outputs[0]))

    return [
        Peer("exposure", "CuPy", on_arrays(exposure), 0),
        Peer("photo", "CuPy", on_arrays(photo), 0),
        Peer("conv15", "CuPy", on_arrays(conv15), 1e-5),
    ]
