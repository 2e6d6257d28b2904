"""The GPU rows as CV-CUDA's operators, or chains of them. Buffers are wrapped before the timing."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from gpu_rows import DEVIATION, HEIGHT, MEAN, RGB, SHARPEN, Binder, Peer, Shape, random_weights

# A function that takes a target and a source, as PyTorch tensors, and returns the call of one operator.
Stage = Callable[[Any, Any], Callable[[], object]]

COLOUR = np.s_[..., :3]
LUMA = np.s_[:HEIGHT]
INTERIOR = np.s_[8:-8, 8:-8]


class Operators:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.cvcuda = importlib.import_module("cvcuda")
        self.stream = self.cvcuda.as_stream(torch.cuda.current_stream().cuda_stream)

    def as_tensor(self, array: Any, layout: str = "NHWC") -> Any:
        """Accepts H x W, H x W x C, N x H x W or four axes. A third axis longer than 4 is taken for the
        width.
        """
        if array.ndim == 2 or (array.ndim == 3 and array.shape[2] > 4):
            array = array[..., None]
        return self.cvcuda.as_tensor(array if array.ndim == 4 else array[None], layout)

    def stage(self, name: str, *arguments: Any, layout: str = "NHWC", **keywords: Any) -> Stage:
        def bind(target: Any, source: Any) -> Callable[[], object]:
            tensors = self.as_tensor(target, layout), self.as_tensor(source)
            operator = getattr(self.cvcuda, f"{name}_into")
            return partial(operator, *tensors, *arguments, **keywords, stream=self.stream)

        return bind

    def convert(self, code: str) -> Stage:
        return self.stage("cvtcolor", getattr(self.cvcuda.ColorConversion, code))

    def correlate(self, weights: Any) -> Stage:
        """This operator takes only batches of images."""

        def bind(target: Any, source: Any) -> Callable[[], object]:
            cvcuda, torch = self.cvcuda, self.torch
            batches = [
                cvcuda.as_images([each]) for each in (target, source, torch.from_numpy(weights).cuda())
            ]
            centre = cvcuda.as_tensor(torch.tensor([[-1, -1]], dtype=torch.int32).cuda(), "NC")
            return partial(cvcuda.conv2d_into, *batches, centre, cvcuda.Border.REPLICATE, stream=self.stream)

        return bind

    def expose_batch(self, inputs: list[Any], outputs: list[Any]) -> Callable[[], object]:
        batches = self.cvcuda.as_images(outputs), self.cvcuda.as_images(inputs)
        return partial(self.cvcuda.brightness_contrast_into, *batches, 1.5, 1.0, 0.0, 0.0, stream=self.stream)

    def chain(self, *stages: Stage, between: list[tuple[Shape, str]] | None = None) -> Binder:
        """`between` has the shape and the type of each buffer, unless all are 4K RGB."""

        def bind(inputs: list[Any], outputs: list[Any]) -> Callable[[], None]:
            middle = [
                inputs[0].new_empty(shape, dtype=getattr(self.torch, dtype))
                for shape, dtype in between or [(RGB, "uint8")] * (len(stages) - 1)
            ]
            sources, targets = inputs + middle, middle + outputs
            calls = [stage(*pair) for stage, *pair in zip(stages, targets, sources, strict=True)]

            def call() -> None:
                for each in calls:
                    each()

            return call

        return bind


def cvcuda_peers(torch: Any) -> list[Peer]:
    operators = Operators(torch)
    cvcuda, stage, convert, chain = operators.cvcuda, operators.stage, operators.convert, operators.chain
    border, interpolation = cvcuda.Border.REPLICATE, cvcuda.Interp

    exposure = stage("convertto", 1.5)
    sharpen = operators.correlate(SHARPEN)
    median3 = stage("median_blur", (3, 3))
    gauss5 = stage("gaussian", (5, 5), (1.0, 1.0), border)
    from_yuv, to_yuv = convert("YUV2RGB_NV12"), convert("RGB2YUV_I420")
    small = (32, 360, 640, 3)
    tensor = chain(
        from_yuv,
        stage("resize", interpolation.AREA),
        stage("convertto", 1 / 255),
        stage("normalize", MEAN, [1 / each for each in DEVIATION]),
        stage("reformat", layout="NCHW"),
        between=[((32, 1080, 1920, 3), "uint8"), (small, "uint8"), (small, "float32"), (small, "float32")],
    )

    def peer(row: str, bind: Binder, tolerance: float | None, remark: str = "", part: Any = ...) -> Peer:
        return Peer(row, "CV-CUDA", bind, tolerance, remark, part)

    # CV-CUDA has several resize operators. Each is timed, as the fastest is the one to beat.
    def resizer(row: str, name: str, *arguments: Any, remark: str = "", **keywords: Any) -> Peer:
        bind = chain(stage(name, *arguments, **keywords))
        return Peer(row, f"CV-CUDA {name}", bind, None if remark else 2, remark, INTERIOR)

    rounds = "8 bits between steps"
    return [
        peer("exposure", chain(exposure), 1),
        peer("gray", chain(convert("BGRA2GRAY")), 1),
        peer("mixed", operators.expose_batch, 1),
        peer("box3", chain(stage("averageblur", (3, 3), (-1, -1), border)), 1),
        peer("laplacian", chain(stage("laplacian", 1, 1.0, border)), 0, "filters alpha too", COLOUR),
        peer("sharpen", chain(sharpen), 0),
        peer("median3-bgra", chain(median3), 0),
        peer("median3", chain(median3), 0),
        peer("median5", chain(stage("median_blur", (5, 5))), 0),
        peer("gauss5", chain(gauss5), 1),
        peer("gauss13", chain(stage("gaussian", (13, 13), (2.0, 2.0), border)), 1),
        peer("bilateral", chain(stage("bilateral_filter", 7, 25.5, 2.0, border)), None, "a disk, L1 colours"),
        peer("conv15", chain(operators.correlate(random_weights(15))), 1e-5),
        peer("photo", chain(median3, exposure, sharpen), 5, rounds),
        peer("to-yuv", chain(to_yuv), 1, "its own chroma filter", LUMA),
        peer("from-yuv", chain(from_yuv), 1),
        resizer("down", "hq_resize", antialias=True, interpolation=interpolation.LANCZOS),
        resizer("down", "pillowresize", cvcuda.Format.RGB8, interpolation.LANCZOS),
        resizer("up", "hq_resize", interpolation=interpolation.CUBIC),
        resizer("up", "resize", interpolation.CUBIC, remark="a sharper cubic"),
        peer("video", chain(from_yuv, gauss5, exposure, sharpen, to_yuv), 12, rounds, LUMA),
        peer("tensor", tensor, 0.03, rounds),
        peer("conv63", chain(operators.correlate(random_weights(63))), 1e-4),
    ]
