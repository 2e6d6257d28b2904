"""Draws the picture that the manual shows the steps on: gradients, colours, edges, detail and salt noise.

It avoids functions whose last bit varies between machines, such as a sine, so its pixels are reproducible.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 240, 150
HORIZON = 96
OVERSAMPLING = 3

Field = NDArray[np.float64]
Mask = NDArray[np.bool_]
Color = tuple[int, int, int]

CREAM: Color = (252, 244, 226)
RED: Color = (214, 48, 49)
INK: Color = (24, 22, 42)


class Drawing:
    def __init__(self) -> None:
        rows, columns = np.indices((HEIGHT * OVERSAMPLING, WIDTH * OVERSAMPLING))
        self.x: Field = (columns + 0.5) / OVERSAMPLING
        self.y: Field = (rows + 0.5) / OVERSAMPLING
        self.colors: Field = np.zeros((*rows.shape, 3))

    def box(self, left: float, top: float, right: float, bottom: float) -> Mask:
        return (self.x >= left) & (self.x < right) & (self.y >= top) & (self.y < bottom)

    def disk(self, x: float, y: float, radius: float) -> Mask:
        return np.square(self.x - x) + np.square(self.y - y) < radius * radius

    def below(self, xs: Sequence[float], ys: Sequence[float]) -> Mask:
        """The area below the polyline through these points."""
        return (self.y > interpolate(self.x, xs, ys)) & (self.x >= xs[0]) & (self.x <= xs[-1])

    def paint(self, where: Mask, color: Color) -> None:
        self.colors[where] = color

    def shade(self, where: Mask, stops: dict[int, Color]) -> None:
        """Paints a vertical gradient. `stops` maps y coordinates to colours."""
        for channel in range(3):
            values = [color[channel] for color in stops.values()]
            self.colors[where, channel] = interpolate(self.y[where], list(stops), values)

    def pixels(self) -> NDArray[np.uint8]:
        cells = np.rint(self.colors).reshape(HEIGHT, OVERSAMPLING, WIDTH, OVERSAMPLING, 3)
        means: Field = cells.mean(axis=(1, 3))
        return np.rint(means).astype(np.uint8)


def interpolate(at: Field, xs: Sequence[float], ys: Sequence[float]) -> Field:
    """Interpolates like numpy.interp, which is avoided because its rounding depends on the compiler."""
    result = np.full(at.shape, float(ys[0]))
    for n in range(1, len(xs)):
        result += np.clip((at - xs[n - 1]) / (xs[n] - xs[n - 1]), 0, 1) * (ys[n] - ys[n - 1])
    return result


def draw_landscape(d: Drawing) -> None:
    d.shade(d.y < HORIZON, {0: (30, 58, 138), 36: (128, 96, 176), 62: (240, 128, 112), 88: (255, 204, 112)})
    d.shade(d.disk(104, 68, 19), {49: (255, 250, 214), 87: (255, 214, 110)})
    d.shade(
        d.below([0, 22, 38, 58, 96, 124, 150, 240], [72, 58, 70, 62, 88, 86, 74, 92]),
        {58: (112, 70, 134), HORIZON: (168, 98, 132)},
    )
    d.paint(d.below([0, 16, 44, 78], [80, 76, 88, HORIZON]), (62, 50, 104))
    water = d.y >= HORIZON
    d.shade(water, {HORIZON: (58, 150, 172), HEIGHT: (14, 62, 106)})
    # The ripples have low contrast, to show filters that smooth small differences and keep large ones.
    d.colors[water & ((d.x + 7 * (d.y // 2)) % 18 < 9) & (d.y % 4 < 2)] += 16
    glitter = abs(d.x - 104) < 6 + (d.y // 4 * 7) % 11
    d.shade(water & glitter & (d.y % 4 >= 2) & (d.y < 132), {HORIZON: (255, 226, 150), 132: (110, 150, 150)})


def draw_lighthouse(d: Drawing) -> None:
    tower = (abs(d.x - 196) < 7 + (d.y - 46) / 12) & (d.y >= 46) & (d.y < 122)
    d.paint(tower, CREAM)
    d.paint(tower & ((d.y - 46) % 24 >= 12), RED)
    d.paint(d.box(194, 73, 198, 79) | d.box(193, 106, 199, 120), INK)
    d.paint(d.box(190, 30, 203, 44), (255, 232, 96))
    railing = d.box(184, 38, 209, 44) & ((d.x % 3 >= 1) & (d.x % 3 < 2) | (d.y < 39))
    d.paint(railing | d.box(184, 44, 209, 46), INK)
    d.paint(d.below([187, 196.5, 206], [30, 20, 30]) & (d.y < 30), RED)
    d.shade(
        d.below([132, 158, 176, 214, 240], [HEIGHT, 128, 118, 116, 122]),
        {116: (96, 168, 72), HEIGHT: (22, 74, 56)},
    )
    d.paint(d.box(168, 130, 240, 141) & ((d.x % 4 < 1) | (d.y // 1 == 133)), CREAM)


def draw_boat(d: Drawing) -> None:
    d.paint(d.below([24, 45], [127, 90]) & (d.y < 127), CREAM)
    d.paint(d.below([48, 63], [97, 127]) & (d.y < 127), (255, 190, 50))
    d.paint(d.box(46, 86, 47, 130), INK)
    d.paint((abs(d.x - 44) < 23 - (d.y - 129)) & (d.y >= 129) & (d.y < 136), RED)


def scene() -> NDArray[np.uint8]:
    drawing = Drawing()
    for draw in (draw_landscape, draw_lighthouse, draw_boat):
        draw(drawing)
    pixels = drawing.pixels()
    # A generator's raw bits are the same in every NumPy version, unlike the distributions made from them.
    stars = np.random.PCG64(1).random_raw(36) % (WIDTH * 48)
    pixels.reshape(-1, 3)[stars] = 255
    return pixels
