"""The GPU rows as Python calls, and the description of a peer that is timed on one of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pixweld as pw

Shape = tuple[int, ...]
# A function that takes lists of input and output tensors, and returns the call to time. That call fills the
# outputs, or replaces them in their list.
Binder = Callable[[list[Any], list[Any]], Callable[[], object]]

HEIGHT, WIDTH = 2160, 3840
RGB = (HEIGHT, WIDTH, 3)
HALF = (HEIGHT // 2, WIDTH // 2, 3)
BGRA = (HEIGHT, WIDTH, 4)
YUV = (HEIGHT * 3 // 2, WIDTH)
AERIALS: list[Shape] = [(side, side, 3) for side in [512] * 12 + [1024] * 25 + [2250]]
MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
# No step of a chain clips these values, so a peer with 8 bits between its steps differs only by rounding.
MIDTONES = (104, 140)


@dataclass(frozen=True)
class Row:
    pipeline: pw.Pipeline
    inputs: list[Shape]
    outputs: list[Shape]
    keywords: dict[str, Any] = field(default_factory=dict)
    types: tuple[str, str] = ("uint8", "uint8")
    # The range of input values for comparing results. Timing uses the full range.
    checked_range: tuple[int, int] = (0, 256)

    def bind(self, inputs: list[Any], outputs: list[Any]) -> Callable[[], object]:
        source, target = (inputs, outputs) if len(inputs) > 1 else (inputs[0], outputs[0])
        return lambda: self.pipeline(source, out=target, **self.keywords)


@dataclass(frozen=True)
class Peer:
    row: str
    name: str
    bind: Binder
    # The largest allowed difference from pixweld's samples. None if the peer's work is too different.
    tolerance: float | None
    remark: str = ""
    # The part of the result that is compared.
    part: Any = ...


def random_weights(side: int) -> np.ndarray[Any, np.dtype[np.float32]]:
    weights = np.random.default_rng(side).random((side, side))
    return np.asarray(weights / weights.sum(), np.float32)


def all_rows() -> dict[str, Row]:
    def on_rgb(text: str, value_range: tuple[int, int] = (0, 256)) -> Row:
        return Row(pw.Pipeline(text), [RGB], [RGB], checked_range=value_range)

    def on_bgra(text: str) -> Row:
        return Row(pw.Pipeline(text), [BGRA], [BGRA], bgra)

    def correlation(side: int) -> Row:
        square: list[Shape] = [(4096, 4096)]
        return Row(pw.correlate(random_weights(side)), square, square, types=("float32", "float32"))

    def converted(steps: pw.Pipeline, source: Shape, target: Shape, **keywords: Any) -> Row:
        types = ("uint8", "float32" if keywords.get("out_format") == "rgbpf32" else "uint8")
        return Row(steps, [source], [target], keywords, types, MIDTONES)

    bgra = {"format": "bgra", "alpha": "premultiplied"}
    # CV-CUDA has limited range only with BT.601. Another matrix would change the constants, but not the work.
    nv12 = {"format": "nv12", "chroma": "nearest", "matrix": "601"}
    yuv420p = {"out_format": "yuv420p", "chroma": "nearest", "out_matrix": "601"}
    video = pw.Pipeline("gaussian(1, radius=2) | exposure(1.5) | sharpen()")
    tensor = pw.resize(640, 360, "area") | pw.normalize(MEAN, DEVIATION)
    return {
        "exposure": on_rgb("exposure(1.5)"),
        "gray": Row(pw.Pipeline("gray() | channels([0])"), [BGRA], [(HEIGHT, WIDTH)], bgra),
        "mixed": Row(pw.exposure(1.5), AERIALS, AERIALS),
        "box3": on_bgra("box(3)"),
        "laplacian": on_bgra("laplacian()"),
        "sharpen": on_rgb("sharpen()"),
        "median3-bgra": on_bgra("median(3)"),
        "median3": on_rgb("median(3)"),
        "median5": on_rgb("median(5)"),
        "gauss5": on_rgb("gaussian(1, radius=2)"),
        "gauss13": on_rgb("gaussian(2)"),
        "bilateral": on_rgb("bilateral(3, 2, 0.1)", MIDTONES),
        "conv15": correlation(15),
        "conv63": correlation(63),
        "photo": on_rgb("median(3) | exposure(1.5) | sharpen()", MIDTONES),
        "to-yuv": converted(pw.Pipeline(""), RGB, YUV, **yuv420p),
        "from-yuv": converted(pw.Pipeline(""), YUV, RGB, out_format="rgb24", **nv12),
        "down": converted(pw.resize(WIDTH // 2, HEIGHT // 2), RGB, HALF),
        "up": converted(pw.resize(WIDTH, HEIGHT, "cubic"), HALF, RGB),
        "video": converted(video, YUV, YUV, **(nv12 | yuv420p)),
        "tensor": converted(
            tensor, (32, 1620, 1920), (32, 3, 360, 640), batch=True, out_format="rgbpf32", **nv12
        ),
    }
