"""Measures the ms from moving a slider of `pixweld preview` to the new picture, for a 4K image in Chromium.

The program, the browser and this script share two cores. Arguments are passed to `pixweld preview`.
"""

import io
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import FloatRect, Page, sync_playwright

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/pixweld"
PIPELINE = "median(3) | exposure(1.5) | sharpen()"
MOVES = 40
TARGET = 100

# Each time runs from the mouse event until the browser begins the frame after the one with the new picture.
STOPWATCH = """
window.times = [];
let moved, asked;
addEventListener('pointermove', event => moved = event.timeStamp, true);
const {fetch} = window, {putImageData} = CanvasRenderingContext2D.prototype;
window.fetch = (address, ...rest) => {
    if (address.startsWith('view')) asked = moved;
    return fetch(address, ...rest);
};
CanvasRenderingContext2D.prototype.putImageData = function(...pixels) {
    putImageData.apply(this, pixels);
    const start = asked;
    if (this.canvas.parentElement?.id !== 'after') return;
    requestAnimationFrame(() => requestAnimationFrame(() => times.push(performance.now() - start)));
};
"""


def settle(page: Page) -> None:
    page.wait_for_selector("#stage[aria-busy=false]")
    time.sleep(0.2)


def box_of(page: Page, selector: str) -> FloatRect:
    box = page.locator(selector).bounding_box()
    assert box
    return box


def check(page: Page, source: Path) -> None:
    """The right half of the stage must have the pixels that `run` writes."""
    result = source.with_name("result.npy")
    subprocess.run([PROGRAM, "run", page.input_value("#text"), source, "-o", result, "--quiet"], check=True)
    shown = np.array(Image.open(io.BytesIO(page.locator("#stage").screenshot())).convert("RGB"))
    height, width = shown.shape[:2]
    top, left = (2160 - height) // 2, (3840 - width) // 2
    expected = np.load(result)[top : top + height, left : left + width]
    if not np.array_equal(shown[50:, width // 2 + 20 :], expected[50:, width // 2 + 20 :]):
        sys.exit("the preview shows a wrong result")


def move_slider(page: Page, *, waits: bool) -> list[float]:
    box = box_of(page, "input[type=range][aria-label='exposure gain']")
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 30, y)
    page.mouse.down()
    times: list[float] = []
    # A continuous drag is timed by its last move, which has to wait for the previous picture.
    for move in range(MOVES):
        settle(page)
        page.evaluate("times.length = 0")
        for pixel in range(1 if waits else 8):
            page.mouse.move(box["x"] + 40 + move % 2 * 20 + 2 * pixel, y)
        time.sleep(0.15)
        settle(page)
        times.append(page.evaluate("times.at(-1)"))
    page.mouse.up()
    return times


def rows(page: Page, source: Path) -> Iterator[tuple[str, list[float]]]:
    settle(page)
    page.click("#actual")
    settle(page)
    check(page, source)
    yield "preview/slider", move_slider(page, waits=True)
    check(page, source)
    yield "preview/slider-dragged", move_slider(page, waits=False)
    page.click("#fit")
    yield "preview/slider-fit", move_slider(page, waits=True)


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        source = Path(folder, "frame.npy")
        np.save(source, np.random.default_rng(0).integers(0, 256, (2160, 3840, 3), np.uint8))
        command = [str(PROGRAM), "preview", str(source), PIPELINE, "--no-open", *sys.argv[1:]]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as preview:
            try:
                assert preview.stdout
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1920, "height": 1080})
                page.add_init_script(STOPWATCH)
                page.goto(preview.stdout.readline())
                print(
                    f"{'row':<26}{'median':>8}{'slowest':>9}   the page's last figures (target: {TARGET} ms)"
                )
                for row, times in rows(page, source):
                    figures = page.inner_text("#timing")
                    print(
                        f"{row:<26}{statistics.median(times):>8.1f}{max(times):>9.1f}   {figures}", flush=True
                    )
            finally:
                preview.terminate()


if __name__ == "__main__":
    main()
